#include "core/sizing/patch.h"

namespace allot {
namespace {

/// Empty for a Job, whose template is immutable, and for a custom kind, whose layout we don't know.
std::vector<std::string_view> pathToPodSpec(std::string_view kind) {
  if (kind == "Pod") return {"spec"};
  if (kind == "CronJob") return {"spec", "jobTemplate", "spec", "template", "spec"};
  if (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "ReplicaSet" ||
      kind == "ReplicationController") {
    return {"spec", "template", "spec"};
  }
  return {};
}

bool isApplied(const Sizing& cpu, const Sizing& memory) {
  const bool cpuLimitStays = !cpu.limit || cpu.limit == cpu.recommendedLimit;
  return cpu.request == cpu.recommendedRequest && cpuLimitStays && memory.request == memory.recommendedRequest &&
         memory.limit == memory.recommendedLimit;
}

}  // namespace

std::optional<ResourcesPatch> patchFor(std::string_view kind, const Recommendation& recommendation) {
  const Sizing& cpu = recommendation.cpu;
  const Sizing& memory = recommendation.memory;
  std::vector<std::string_view> path = pathToPodSpec(kind);
  if (!recommendation.ready || path.empty() || isApplied(cpu, memory)) return std::nullopt;

  path.emplace_back(recommendation.role == Role::App ? "containers" : "initContainers");
  ResourcesPatch patch{.path = std::move(path),
                       .container = recommendation.container,
                       .cpuRequest = Millicores(cpu.recommendedRequest->value),
                       .memoryRequest = Bytes(memory.recommendedRequest->value),
                       .memoryLimit = Bytes(memory.recommendedLimit->value)};
  // A CPU limit can only slow a container down, so one that has none gets none.
  if (cpu.limit) patch.cpuLimit = Millicores(cpu.recommendedLimit->value);
  return patch;
}

}  // namespace allot
