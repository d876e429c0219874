#include "aggregator/controllers/webhook.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/decode.h"
#include "core/placement/domains.h"
#include "core/placement/enforcement.h"
#include "shared/base/log.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"
#include "shared/kube/config.h"

namespace allot {
namespace {

/// The operations of a JSON Patch.
std::vector<std::string> changesFor(const Snapshot& rules, const Admission& admission, const json::Value& request) {
  std::vector<std::string> operations;
  if (request["kind"]["kind"].text() != "Pod" || request["operation"].text() != "CREATE" ||
      !request["subResource"].text().empty())
    return operations;
  const json::Value object = request["object"], affinity = object["spec"]["affinity"];
  Pod pod = readPodWithoutRequests(object);
  pod.ns = request["namespace"].string();
  if (isExempt(pod, admission.ownNamespace)) return operations;
  const auto add = [&](std::string_view path, const std::string& value) {
    operations.push_back(fmt::format(R"({{"op":"add","path":"{}","value":{}}})", path, value));
  };

  if (admission.gate && policyFor(rules.all<Policy>().seenSoFar(), pod) != nullptr && !pod.gated()) {
    const std::string gate = json::toText(Labels{{"name", std::string(kSchedulingGateName)}});
    pod.scheduling.gates.empty() ? add("/spec/schedulingGates", "[" + gate + "]")
                                 : add("/spec/schedulingGates/-", gate);
  }
  const DomainMutation mutation =
      admission.domains ? mutationFor(domainsOf(rules), *pod.constraints) : DomainMutation{};
  if (mutation.toStockScheduler) {
    add("/spec/schedulerName", json::toText(kDefaultScheduler));
    Labels annotations = object["metadata"]["annotations"].stringMap();
    annotations[std::string(kSchedulerAnnotation)] = pod.constraints->schedulerName;
    add("/metadata/annotations", json::toText(annotations));
  }
  if (mutation.nodeAffinity) {
    constexpr std::array kPaths{"/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution",
                                "/spec/affinity/nodeAffinity", "/spec/affinity"};
    const int missing = !affinity ? 2 : !affinity["nodeAffinity"] ? 1 : 0;
    add(kPaths.at(missing), affinityText(*mutation.nodeAffinity, missing));
  }
  return operations;
}

}  // namespace

http::Response admitPod(const Snapshot& rules, const Admission& admission, std::string_view review) {
  json::Parser parser;
  const json::Value request = parser.parse(review)["request"].required();
  std::vector<std::string> operations;
  try {
    operations = changesFor(rules, admission, request);
  } catch (const Error& error) {
    log::warning("webhook: letting a pod through unchanged: {}", error.what());
  }
  return http::jsonResponse(json::objectText([&](json::Writer& out) {
    out.field("apiVersion", "admission.k8s.io/v1");
    out.field("kind", "AdmissionReview");
    out.key("response").object([&] {
      out.field("uid", request["uid"].text());
      out.field("allowed", true);
      if (operations.empty()) return;
      out.field("patchType", "JSONPatch");
      out.field("patch", kube::encodeBase64("[" + join(operations, ",") + "]"));
    });
  }));
}

}  // namespace allot
