#include "aggregator/controllers/patches.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/scheduling.h"
#include "shared/http/url.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

void addCost(Labels& annotations, int64_t cost) {
  annotations[std::string(kDeletionCostAnnotation)] = annotations[std::string(kOwnDeletionCostAnnotation)] =
      std::to_string(cost);
}

http::Request mergePatch(const Pod& pod, const Labels& annotations, const std::function<void(json::Writer&)>& spec) {
  const std::string body = json::objectText([&](json::Writer& out) {
    out.key("metadata").object([&] {
      out.field("resourceVersion", pod.scheduling.resourceVersion);
      out.field("annotations", annotations);
    });
    if (spec) out.key("spec").object([&] { spec(out); });
  });
  return {"PATCH", pathOf(pod) + "?fieldManager=allot", {{"content-type", "application/merge-patch+json"}}, body};
}

}  // namespace

std::string pathOf(const Pod& pod) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", http::escape(pod.ns), http::escape(pod.name));
}

http::Request releaseRequest(const PlacementActions::Release& release, Time time) {
  const Pod& pod = *release.pod;
  const Decision& decision = release.decision;
  const Subset* subset = decision.subset ? &decision.policy->subsets[*decision.subset] : nullptr;
  const int64_t tolerations =
      subset == nullptr ? 0 : std::ssize(release.constraints->tolerations) - std::ssize(pod.constraints->tolerations);
  Labels annotations;
  if (subset != nullptr) {
    annotations[std::string(kPlacementAnnotation)] =
        formatAssignment({decision.policy->meta.name, subset->name, static_cast<int64_t>(*decision.subset),
                          std::ssize(subset->nodes), tolerations, time});
  }
  if (release.cost) addCost(annotations, *release.cost);
  return mergePatch(pod, annotations, [&](json::Writer& out) {
    out.key("schedulingGates").array([&] {
      for (const auto& gate : pod.scheduling.gates) {
        if (gate != kSchedulingGateName) out.value(Labels{{"name", gate}});
      }
    });
    if (tolerations > 0) out.field("tolerations", release.constraints->tolerations);
    if (subset != nullptr && !subset->nodes.empty())
      out.key("affinity").raw(affinityText(release.constraints->nodeAffinity, 2));
  });
}

http::Request costRequest(const Pod& pod, int64_t cost) {
  Labels annotations;
  addCost(annotations, cost);
  return mergePatch(pod, annotations, {});
}

http::Request deleteRequest(const Pod& pod) {
  const std::string options = json::objectText([&](json::Writer& out) {
    out.field("preconditions", Labels{{"uid", pod.uid}, {"resourceVersion", pod.scheduling.resourceVersion}});
  });
  return {"DELETE", pathOf(pod), {{"content-type", "application/json"}}, options};
}

}  // namespace allot
