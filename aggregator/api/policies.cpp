#include "aggregator/api/listing.h"
#include "aggregator/api/objects.h"
#include "aggregator/controllers/placement/policy_status.h"
#include "core/accounting/nodes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

void writeSubset(json::Writer& out, const Subset& subset, const PolicyReport::OfSubset& held,
                 const std::vector<NodeView>& all) {
  std::vector<NodeView> nodes;
  for (const NodeView& node : all) {
    if (node.node != nullptr && matches(subset.nodes, node.labels())) nodes.push_back(node);
  }
  out.field("name", subset.name);
  out.field("maxReplicas", subset.maxReplicas);
  out.field("pods", held.pods);
  out.field("waiting", held.waiting);
  out.field("podRequests", held.requested);
  out.field("nodes", nodes.size());
  writeResources(out, totalOf(nodes).resources, Detail::Supply);
}

http::Response describe(const Snapshot& snapshot, const std::string& ns, const std::string& name) {
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  Notices warnings = warningsAbout(snapshot, kPolicies);
  const auto items = [&](json::Writer& out) {
    for (const Policy* each : oldestFirst(snapshot.all<Policy>().seenSoFar())) {
      const Policy& policy = *each;
      if ((!ns.empty() && policy.meta.ns != ns) || (!name.empty() && policy.meta.name != name)) continue;
      const PolicyReport report = reportOn(snapshot, policy);
      for (const PolicyProblem& problem : report.problems)
        warnings.push_back({notice::kPolicyProblem, policy.meta.ref(), policy.key() + ": " + problem.message});
      out.object([&] {
        out.field("namespace", policy.meta.ns);
        writeObject(out, policy.meta);
        out.key("status").raw(statusOf(policy, report));
        out.field("outside", report.outside);
        out.key("subsets").array([&] {
          for (size_t i = 0; i < policy.subsets.size(); ++i)
            out.object([&] { writeSubset(out, policy.subsets[i], report.subsets[i], nodes); });
        });
      });
    }
  };
  return answer(items, warnings);
}

}  // namespace

http::Response getPolicies(const Call& call) {
  return describe(call.snapshot(Call::Parts::Nodes), call.text("namespace"), "");
}

http::Response putPolicy(const Call& call) {
  putObject(call, kPolicies);
  return describe(call.snapshot(), call.names[0], call.names[1]);
}

http::Response deletePolicy(const Call& call) { return removeObject(call, kPolicies); }

}  // namespace allot::api
