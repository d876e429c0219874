#include "aggregator/controllers/placement/webhook.h"

#include <vector>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/controllers/placement/patches.h"
#include "core/placement/domains.h"
#include "core/placement/enforcement.h"
#include "shared/base/log.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using Patch = std::vector<runtime::PatchOperation>;

bool createsPod(const json::Value& request) {
  return request["kind"]["kind"].text() == "Pod" && request["operation"].text() == "CREATE" &&
         request["subResource"].text().empty();
}

AffinityPresent affinityPresentIn(const json::Value& pod) {
  const json::Value affinity = pod["spec"]["affinity"];
  if (!affinity) return AffinityPresent::Nothing;
  return affinity["nodeAffinity"] ? AffinityPresent::NodeAffinity : AffinityPresent::Affinity;
}

void confineToDomains(Patch& patch, const Snapshot& snapshot, const Pod& pod, const json::Value& object) {
  const DomainMutation mutation = mutationFor(domainsOf(snapshot), *pod.constraints);
  if (mutation.toStockScheduler) {
    Labels annotations = object["metadata"]["annotations"].stringMap();
    annotations[std::string(kSchedulerAnnotation)] = pod.constraints->schedulerName;
    patch.push_back(setSchedulerName(kDefaultScheduler));
    patch.push_back(setAnnotations(annotations));
  }
  if (mutation.nodeAffinity)
    patch.push_back(setRequiredNodeAffinity(*mutation.nodeAffinity, affinityPresentIn(object)));
}

Patch patchFor(const Snapshot& snapshot, const WebhookOptions& options, const json::Value& request) {
  if (!createsPod(request)) return {};
  const json::Value object = request["object"];
  Pod pod = readPodWithoutRequests(object);
  pod.ns = request["namespace"].string();
  if (isExempt(pod, options.ownNamespace)) return {};

  Patch patch;
  if (options.gatePods && !pod.gated() && policyFor(snapshot.all<Policy>().seenSoFar(), pod) != nullptr)
    patch.push_back(addGate(pod));
  if (options.enforceDomains) confineToDomains(patch, snapshot, pod, object);
  return patch;
}

}  // namespace

http::Response admitPod(const Snapshot& snapshot, const WebhookOptions& options, std::string_view review) {
  json::Parser parser;
  const json::Value request = parser.parse(review)["request"].required();
  Patch patch;
  try {
    patch = patchFor(snapshot, options, request);
  } catch (const Error& error) {
    log::warning("webhook: letting a pod through unchanged: {}", error.what());
  }
  return http::jsonResponse(encodeAdmissionResponse(request["uid"].string(), patch));
}

}  // namespace allot
