#include "core/admission/claim_update.h"

#include "core/model/kinds/volumes.h"

namespace allot {
namespace {

/// Empty where there is none. A field that the manifest leaves out stays as it is.
std::string changedFixedField(const ClaimSpec& applied, const ClaimSpec& live) {
  if (applied.storageClass && live.storageClass && applied.storageClass != live.storageClass)
    return "spec.storageClassName";
  if (applied.accessModes.count() > 0 && applied.accessModes != live.accessModes) return "spec.accessModes";
  if (!applied.selector.empty() && applied.selector != live.selector) return "spec.selector";
  if (applied.block && !live.block) return "spec.volumeMode";
  if (!applied.volumeName.empty() && !live.volumeName.empty() && applied.volumeName != live.volumeName)
    return "spec.volumeName";
  return "";
}

/// Empty where the claim may get that size.
std::string objectionToSize(const Snapshot& snapshot, Amount size, const PersistentVolumeClaim& live, Gaps& gaps) {
  if (size == Amount() || size == live.spec.storage) return "";
  if (!live.state.bound) return "its size can't be changed until it is bound";
  if (size < live.spec.storage) {
    const bool takesBackExpansion = live.state.capacity && size > *live.state.capacity;
    return takesBackExpansion ? "" : "it can't be made smaller";
  }
  const std::string className = live.spec.storageClass.value_or("");
  if (className.empty()) return "it can't grow, because it has no StorageClass";
  const auto [storageClass, missing] = snapshot.all<StorageClass>().referredTo("", className, gaps);
  if (missing) return "it can't grow, because its StorageClass " + className + " does not exist";
  if (storageClass == nullptr || storageClass->allowsExpansion) return "";
  return "it can't grow, because its StorageClass " + className + " lacks allowVolumeExpansion";
}

}  // namespace

std::optional<Reason> refusalOfClaimUpdate(const Snapshot& snapshot, const Object& applied, const Object& live,
                                           Gaps& gaps) {
  const auto* wanted = as<PersistentVolumeClaim>(applied);
  const auto* claim = as<PersistentVolumeClaim>(live);
  if (wanted == nullptr || claim == nullptr || !claim->state.exists) return std::nullopt;
  const std::string field = changedFixedField(wanted->spec, claim->spec);
  const std::string objection =
      field.empty() ? objectionToSize(snapshot, wanted->spec.storage, *claim, gaps) : field + " can't be changed";
  if (objection.empty()) return std::nullopt;
  return Reason(reason::kImmutableField, applied.meta.key(), objection);
}

}  // namespace allot
