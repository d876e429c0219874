#include "core/model/index.h"

#include <algorithm>

namespace allot {

std::span<const ObjectPtr> KindSnapshot::inNamespace(std::string_view ns) const {
  const auto namespaceOf = [](const ObjectPtr& object) { return std::string_view(object->meta.ns); };
  const auto first = std::ranges::lower_bound(objects, ns, namespaceBefore, namespaceOf);
  return {first, std::ranges::upper_bound(first, objects.end(), ns, namespaceBefore, namespaceOf)};
}

const ObjectPtr* KindSnapshot::find(std::string_view ns, std::string_view name) const {
  const auto found = std::ranges::partition_point(objects, [&](const ObjectPtr& object) {
    const Meta& meta = object->meta;
    return meta.ns == ns ? meta.name < name : namespaceBefore(meta.ns, ns);
  });
  return found != objects.end() && (*found)->meta.name == name && (*found)->meta.ns == ns ? &*found : nullptr;
}

ObjectPtr KindSnapshot::findAny(std::string_view ns, std::string_view name) const {
  if (const ObjectPtr* usable = find(ns, name)) return *usable;
  for (const ObjectPtr& object : invalid) {
    if (object->meta.ns == ns && object->meta.name == name) return object;
  }
  return nullptr;
}

}  // namespace allot
