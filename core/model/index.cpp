#include "core/model/index.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/notice_codes.h"

namespace allot {

std::span<const ObjectPtr> KindSnapshot::inNamespace(std::string_view ns) const {
  const auto namespaceOf = [](const ObjectPtr& object) { return std::string_view(object->meta.ns); };
  const auto first = std::ranges::lower_bound(objects, ns, namespaceBefore, namespaceOf);
  return {first, std::ranges::upper_bound(first, objects.end(), ns, namespaceBefore, namespaceOf)};
}

const ObjectPtr* KindSnapshot::find(std::string_view ns, std::string_view name) const {
  const std::span<const ObjectPtr> candidates = inNamespace(ns);
  const auto found = std::partition_point(candidates.begin(), candidates.end(),
                                          [&](const ObjectPtr& object) { return object->meta.name < name; });
  return found != candidates.end() && (*found)->meta.name == name ? &*found : nullptr;
}

ObjectPtr KindSnapshot::findAny(std::string_view ns, std::string_view name) const {
  if (const ObjectPtr* usable = find(ns, name)) return *usable;
  for (const ObjectPtr& object : invalid) {
    if (object->meta.ns == ns && object->meta.name == name) return object;
  }
  return nullptr;
}

void Gaps::note(std::string_view kind, const Health& health) {
  if (!health.complete() && !kinds_.contains(kind)) kinds_.emplace(kind, health);
}

void Gaps::addTo(Notices& notices) const {
  for (const auto& entry : kinds_) {
    const ObjectRef kind{entry.first};
    const auto isAboutKind = [&](const Notice& notice) { return notice.about == kind; };
    if (std::ranges::any_of(notices, isAboutKind)) continue;
    const Health& health = entry.second;
    notices.push_back({notice::kKindIncomplete, kind,
                       fmt::format("this answer may be wrong, because the list of {} objects is incomplete", kind.kind),
                       health.state == Health::State::Pending ? "it has not come yet" : health.why});
  }
}

}  // namespace allot
