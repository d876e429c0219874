#include "core/placement/what_if/validation.h"

#include <algorithm>
#include <iterator>

#include "core/model/kinds/volumes.h"

namespace allot {
namespace {

bool hasFixedSelector(std::string_view kind) {
  return kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "ReplicaSet";
}

std::vector<PodVolume> claimTemplatesOf(const Workload& workload) {
  std::vector<PodVolume> templates;
  if (const auto& volumes = workload.tasks.front().podTemplate.pod.volumes) {
    std::ranges::copy_if(volumes->all, std::back_inserter(templates),
                         [](const PodVolume& volume) { return volume.source == PodVolume::Source::ClaimTemplate; });
  }
  return templates;
}

bool isSameClaimTemplate(const PodVolume& a, const PodVolume& b) {
  const ClaimSpec& left = *a.claimTemplate;
  const ClaimSpec& right = *b.claimTemplate;
  return a.name == b.name && left.storageClass == right.storageClass && left.storage == right.storage &&
         left.accessModes == right.accessModes && left.selector == right.selector && left.block == right.block;
}

/// Empty where no field has changed that must stay as it is.
std::string changedImmutableField(const Workload& workload, const Workload& live) {
  if (!live.selector.empty() && live.selector != workload.selector) return "spec.selector";
  // History lacks some of the rest, and a workload from there has no hash.
  if (!workload.fixedFields || !live.fixedFields || !live.templateHash) return "";
  const std::string& serviceName = workload.fixedFields->serviceName;
  if (!serviceName.empty() && serviceName != live.fixedFields->serviceName) return "spec.serviceName";
  if (workload.startsInOrder != live.startsInOrder) return "spec.podManagementPolicy";
  const bool hasSameClaims =
      std::ranges::equal(claimTemplatesOf(workload), claimTemplatesOf(live), isSameClaimTemplate) &&
      workload.fixedFields->claimMetadata == live.fixedFields->claimMetadata;
  return hasSameClaims ? "" : "spec.volumeClaimTemplates";
}

}  // namespace

std::optional<Reason> validationErrorOf(const Workload& workload, const Workload* live) {
  if (!hasFixedSelector(workload.meta.kind) || workload.tasks.empty()) return std::nullopt;
  if (const std::string field = live == nullptr ? "" : changedImmutableField(workload, *live); !field.empty()) {
    return Reason(reason::kImmutableField, field, field + " can't be changed");
  }
  if (!matches(workload.selector, workload.tasks.front().podTemplate.pod.labels)) {
    return Reason(reason::kInvalidPod, "spec.selector", "spec.selector doesn't match the labels of the template");
  }
  return std::nullopt;
}

}  // namespace allot
