#include "core/admission/applied.h"

#include "core/model/kinds/admission.h"
#include "core/model/kinds/builtin.h"

namespace allot {

ObjectPtr asApplied(const Snapshot& before, ObjectPtr object) {
  const Meta& meta = object->meta;
  if (const auto* quota = as<ResourceQuota>(*object)) {
    const ResourceQuota* live = before.all<ResourceQuota>().seenSoFar().find(meta.ns, meta.name);
    if (live == nullptr) return object;
    auto applied = std::make_shared<ResourceQuota>(*quota);
    applied->used = live->scopes == quota->scopes ? live->used : Quantities();
    return applied;
  }
  if (const auto* ns = as<Namespace>(*object)) {
    const Namespace* live = before.all<Namespace>().seenSoFar().find("", meta.name);
    if (live == nullptr) return object;
    auto applied = std::make_shared<Namespace>(*ns);
    applied->labels.insert(live->labels.begin(), live->labels.end());
    applied->terminating = live->terminating;
    return applied;
  }
  return object;
}

}  // namespace allot
