#include "core/sizing/resized.h"

#include <fmt/core.h>

#include "core/admission/limit_range.h"
#include "core/admission/quantities.h"
#include "core/admission/validation.h"

namespace allot {
namespace {

Amount growthOfRequest(const Pod& before, const Pod& after, std::string_view resource) {
  return std::max(amountIn(after.effective->requests, resource) - amountIn(before.effective->requests, resource),
                  Amount());
}

}  // namespace

void setSizes(PodResourceSpec& spec, const PodSize& change) {
  for (PodResourceSpec::ContainerSpec& container : spec.containers) {
    const ContainerSize* size = lookup(change, container.name);
    if (size == nullptr) continue;
    for (const std::string_view resource : kSizedResources) {
      const auto& [request, limit] = size->of(resource);
      if (request) container.resources.requests[std::string(resource)] = quantityOf(resource, *request);
      if (limit) container.resources.limits[std::string(resource)] = quantityOf(resource, *limit);
    }
  }
}

Pod resized(Pod pod, const PodSize& change) {
  PodResourceSpec spec = resourceSpecOf(*pod.effective);
  setSizes(spec, change);
  pod.effective = std::make_shared<const EffectiveRequests>(effectiveRequestsOf(spec));
  return pod;
}

Workload resized(Workload workload, const PodSize& change) {
  setSizes(workload.tasks.front().podTemplate.resources, change);
  for (std::optional<size_t>* hash : {&workload.templateHash, &workload.appliedHash, &workload.fixedHash}) {
    if (*hash) ++**hash;
  }
  return workload;
}

std::optional<std::string> whyNotAdmitted(const Snapshot& snapshot, const Pod& pod, const PodSize& change) {
  if (pod.effective->hasPodResources) return "it has resources at pod level";
  PodResourceSpec spec = resourceSpecOf(*pod.effective);
  setSizes(spec, change);
  if (effectiveRequestsOf(spec).qos != pod.effective->qos)
    return fmt::format("it would no longer be {}", nameOf(pod.effective->qos));
  std::vector<Reason> refusals;
  validateResources(spec, refusals);
  checkLimitRanges(snapshot.all<LimitRange>().seenSoFar().inNamespace(pod.ns), spec, refusals);
  return refusals.empty() ? std::nullopt : std::optional(refusals.front().text);
}

std::optional<std::string> ResizeRoom::whyNotOnNode(const Pod& before, const Pod& after) {
  const Node* node = snapshot_.node(before.node);
  const NodePodsPtr* pods = lookup(snapshot_.podIndex->byNode, before.node);
  if (node == nullptr || pods == nullptr) return "it has no node";
  for (const std::string_view resource : kSizedResources) {
    const Amount more = growthOfRequest(before, after, resource);
    const Amount requested = amountIn((*pods)->sums().requests, resource) + amountIn(taken_[before.node], resource);
    if (more > Amount() && requested + more > amountIn(node->allocatable, resource))
      return fmt::format("its node has too little {} free", resource);
  }
  return std::nullopt;
}

std::optional<std::string> ResizeRoom::take(const Pod& pod, const PodSize& change) {
  snapshot_.all<LimitRange>().notingGap(gaps_);
  if (auto problem = whyNotAdmitted(snapshot_, pod, change)) return problem;
  const Pod after = resized(pod, change);
  if (auto problem = whyNotOnNode(pod, after)) return problem;
  const PodSize current = sizeOf(*pod.effective), wanted = sizeOf(*after.effective);
  if (atMost(wanted, current) == wanted) return std::nullopt;

  // Until the kubelet has applied a cut, a quota counts the old figure.
  const Pod during = resized(pod, atLeast(wanted, current));
  quotas_.refund(pod);
  const std::optional<Reason> refusal = quotas_.refusal(during);
  quotas_.charge(refusal ? pod : during);
  if (refusal) return refusal->text;
  for (const std::string_view resource : kSizedResources)
    taken_[pod.node][std::string(resource)] += growthOfRequest(pod, after, resource);
  return std::nullopt;
}

}  // namespace allot
