#include "aggregator/controllers/placement/webhook.h"

#include <vector>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/decode/sizing.h"
#include "aggregator/controllers/placement/patches.h"
#include "aggregator/controllers/sizing/patches.h"
#include "core/placement/domains.h"
#include "core/placement/enforcement.h"
#include "core/sizing/live/targets.h"
#include "shared/base/log.h"
#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using Patch = std::vector<runtime::PatchOperation>;

bool createsPod(const json::Value& request) {
  return request["kind"]["kind"].text() == "Pod" && request["operation"].text() == "CREATE" &&
         request["subResource"].text().empty();
}

bool isProbe(const json::Value& request) {
  return request["dryRun"].boolean() && request["object"]["metadata"]["labels"][kWebhookProbeLabel];
}

std::string answerToProbe(const json::Value& request) {
  const json::Tree status{{"code", 400}, {"reason", kWebhookReached}, {"message", "the probe has arrived"}};
  const json::Tree response{{"uid", request["uid"].text()}, {"allowed", false}, {"status", status}};
  return json::encode(
      json::Tree{{"apiVersion", "admission.k8s.io/v1"}, {"kind", "AdmissionReview"}, {"response", response}});
}

AffinityPresent affinityPresentIn(const json::Value& pod) {
  const json::Value affinity = pod["spec"]["affinity"];
  if (!affinity) return AffinityPresent::Nothing;
  return affinity["nodeAffinity"] ? AffinityPresent::NodeAffinity : AffinityPresent::Affinity;
}

void confineToDomains(Patch& patch, const Snapshot& snapshot, const Pod& pod, const json::Value& object,
                      Labels& annotations) {
  const DomainMutation mutation = mutationFor(domainsOf(snapshot), *pod.constraints);
  if (mutation.toStockScheduler) {
    annotations[std::string(kSchedulerAnnotation)] = pod.constraints->schedulerName;
    patch.push_back(setSchedulerName(kDefaultScheduler));
  }
  if (mutation.nodeAffinity)
    patch.push_back(setRequiredNodeAffinity(*mutation.nodeAffinity, affinityPresentIn(object)));
}

void sizePod(Patch& patch, const Snapshot& snapshot, const json::Value& request, Labels& annotations) {
  if (snapshot.all<SizingPolicy>().seenSoFar().inNamespace(request["namespace"].text()).empty()) return;
  Pod pod = readPod(request["object"]);
  pod.ns = request["namespace"].string();
  const Workload* controller =
      workloadsOfKind(snapshot, pod.scheduling.controllerKind).seenSoFar().find(pod.ns, pod.scheduling.controllerName);
  if (controller != nullptr && controller->controller) pod.owner = *controller->controller;
  const std::optional<ResizeRecord> record = sizeAtAdmission(snapshot, pod);
  if (!record) return;
  std::ranges::move(sizing::setResources(pod, record->wanted), std::back_inserter(patch));
  annotations[std::string(kSizingAnnotation)] = formatResizeRecord(*record);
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
  const Labels given = object["metadata"]["annotations"].stringMap();
  Labels annotations = given;
  if (options.enforceDomains) confineToDomains(patch, snapshot, pod, object, annotations);
  if (options.sizePods) sizePod(patch, snapshot, request, annotations);
  if (annotations != given) patch.push_back(setAnnotations(annotations));
  return patch;
}

}  // namespace

http::Response admitPod(const Snapshot& snapshot, const WebhookOptions& options, std::string_view review) {
  json::Parser parser;
  const json::Value request = parser.parse(review)["request"].required();
  Patch patch;
  try {
    if (isProbe(request)) return http::jsonResponse(answerToProbe(request));
    patch = patchFor(snapshot, options, request);
  } catch (const Error& error) {
    log::warning("webhook: letting a pod through unchanged: {}", error.what());
  }
  return http::jsonResponse(encodeAdmissionResponse(request["uid"].string(), patch));
}

}  // namespace allot
