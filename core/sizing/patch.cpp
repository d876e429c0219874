#include "core/sizing/patch.h"

#include <fmt/core.h>

#include <cstdlib>

namespace allot {
namespace {

Size changeOfOne(std::string_view resource, const Sizing& sizing, bool requestsOnly, std::vector<std::string>& notes) {
  Size size = sizing.recommended;
  const Size& current = sizing.current;
  // A CPU limit can only slow a container down, so one that has none gets none.
  if (requestsOnly || (resource == kCpu && !current.limit)) size.limit.reset();
  if (requestsOnly && current.limit && size.request > current.limit) {
    size.request = current.limit;
    notes.push_back(fmt::format("its {} request can't pass its limit, which stays as it is", resource));
  }
  // A bound may be below what it already has, and needs.
  const Amount needed = sizing.estimate.value().peak;
  if (resource == kMemory && size.limit && size.limit <= needed && (!current.limit || size.limit < current.limit)) {
    notes.emplace_back("the highest memory limit that it may have is below its peak, so its memory stays as it is");
    return {};
  }
  return size;
}

bool isGuaranteed(const std::vector<Recommendation>& recommendations) {
  const auto isEqual = [](const Size& size) { return size.limit && size.request == size.limit; };
  return std::ranges::all_of(
      recommendations, [&](const Recommendation& it) { return isEqual(it.cpu.current) && isEqual(it.memory.current); });
}

void dropEmpty(PodSize& change) {
  std::erase_if(change, [](const auto& entry) { return entry.second == ContainerSize(); });
}

}  // namespace

bool isWorthChanging(std::string_view resource, const Size& from, const Size& to, double minChange) {
  const double trifle = minChange > 0 ? (resource == kCpu ? 10 : 8 << 20) : 1;
  const auto differs = [&](std::optional<Amount> before, std::optional<Amount> after) {
    if (!before || !after) return after.has_value();
    return std::abs(approximately(*after - *before)) >= std::max(trifle, minChange * approximately(*before));
  };
  return differs(from.request, to.request) || differs(from.limit, to.limit);
}

PodSize changeFor(std::vector<Recommendation>& recommendations, const PatchOptions& options) {
  const bool mustStayAsItIs = options.requestsOnly && isGuaranteed(recommendations);
  PodSize change;
  for (Recommendation& it : recommendations) {
    if (!it.ready || it.injected) continue;
    if (mustStayAsItIs) {
      it.notes.emplace_back("a change to its requests alone would end its being Guaranteed");
      continue;
    }
    for (const std::string_view resource : kSizedResources) {
      const Sizing& sizing = it.of(resource);
      const Size size = changeOfOne(resource, sizing, options.requestsOnly, it.notes);
      if (isWorthChanging(resource, sizing.current, size, options.minChange)) change[it.container].of(resource) = size;
    }
  }
  return change;
}

PodSize onlyCuts(PodSize change, const std::vector<Recommendation>& recommendations) {
  for (const Recommendation& it : recommendations) {
    ContainerSize* size = lookup(change, it.container);
    if (size == nullptr) continue;
    for (const std::string_view resource : kSizedResources) {
      const Size& current = it.of(resource).current;
      Size& wanted = size->of(resource);
      if (wanted.request > current.request || (current.limit && wanted.limit > current.limit)) wanted = {};
    }
  }
  dropEmpty(change);
  return change;
}

std::vector<std::string_view> pathToPodSpec(std::string_view kind) {
  if (kind == "Pod") return {"spec"};
  if (kind == "CronJob") return {"spec", "jobTemplate", "spec", "template", "spec"};
  if (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet" || kind == "ReplicaSet" ||
      kind == "ReplicationController" || kind == "DeploymentConfig") {
    return {"spec", "template", "spec"};
  }
  return {};
}

}  // namespace allot
