#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/scheduling/objects.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/controllers/placement/policy_status.h"
#include "core/accounting/nodes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

SubsetMessage describeSubset(const Subset& subset, const PolicyReport::OfSubset& report,
                             const std::vector<NodeView>& allNodes) {
  std::vector<NodeView> nodes;
  for (const NodeView& node : allNodes) {
    if (node.node != nullptr && matches(subset.nodes, node.labels())) nodes.push_back(node);
  }
  return {.name = subset.name,
          .maxReplicas = subset.maxReplicas,
          .maxReplicasRatio = subset.ratio ? std::optional(subset.ratio->toDouble()) : std::nullopt,
          .pods = report.pods,
          .waiting = report.waiting,
          .podRequests = report.requested,
          .nodes = std::ssize(nodes),
          .resources = totalOf(nodes).resources};
}

http::Response answerPolicies(const Call& call, const Snapshot& snapshot, std::string_view ns, std::string_view name) {
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  Notices notices = noticesAbout(snapshot, kPolicies);
  std::vector<PolicyMessage> policies;
  for (const Policy* policy : oldestFirst(snapshot.all<Policy>().seenSoFar())) {
    if (!isNamed(policy->meta, ns, name)) continue;
    const PolicyReport report = reportOn(snapshot, *policy);
    for (const PolicyProblem& problem : report.problems) {
      notices.push_back({notice::kPolicyProblem, policy->meta.ref(), policy->key() + ": " + problem.message});
    }
    PolicyMessage message{
        .meta = policy->meta, .status = statusOf(*policy, report), .outside = report.outside, .gated = report.gated};
    // A subset's figures are sums over nodes, which a limited caller may not see.
    if (!call.caller.limited) {
      for (size_t i = 0; i < policy->subsets.size(); ++i) {
        message.subsets.push_back(describeSubset(policy->subsets[i], report.subsets[i], nodes));
      }
    }
    policies.push_back(std::move(message));
  }
  return call.answer(policies, std::move(notices));
}

http::Response getPolicies(const Call& call, const ObjectListRequest& request) {
  return answerPolicies(call, call.snapshot(request.at, {history::UsageScope::Parts::Nodes}), request.ns, "");
}

http::Response putPolicy(const Call& call, const ObjectRequest& request) {
  putObject(call, request, kPolicies);
  return answerPolicies(call, call.snapshot(), request.ns, request.name);
}

http::Response deletePolicy(const Call& call, const ObjectRequest& request) {
  return deleteObject(call, request, kPolicies);
}

}  // namespace

Routes policyRoutes() {
  constexpr std::string_view kOnePolicy = "/api/v1/namespaces/{namespace}/resourcepolicies/{name}";
  const Access toList{Audience::Readers, {rights::toList(rights::kPolicies, Right::Scope::Cluster)}};
  const Access toPut = forObjectWriters(rights::toPut(rights::kPolicies, Right::Scope::Object));
  const Access toDelete = forObjectWriters({rights::toDelete(rights::kPolicies, Right::Scope::Object)});
  return {
      {"GET", "/api/v1/resourcepolicies", handledBy(getPolicies), toList},
      {"PUT", kOnePolicy, handledBy(putPolicy), toPut},
      {"DELETE", kOnePolicy, handledBy(deletePolicy), toDelete},
  };
}

}  // namespace allot::api
