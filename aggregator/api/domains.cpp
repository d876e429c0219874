#include "core/placement/domains.h"

#include "aggregator/api/listing.h"
#include "aggregator/api/objects.h"
#include "core/accounting/nodes.h"
#include "core/findings/checks/list.h"

namespace allot::api {
namespace {

void writeDomain(json::Writer& out, const Snapshot& snapshot, const Domain& domain, const std::vector<NodeView>& all) {
  std::vector<NodeView> nodes;
  std::vector<std::string> names, labels;
  for (const NodeView& node : all) {
    if (node.node != nullptr && domain.contains(node.labels())) names.push_back(nodes.emplace_back(node).name);
  }
  for (const auto& [key, value] : domain.labels) labels.push_back(fmt::format("{}:{}", key, value));
  int64_t pods = 0, pending = 0;
  Amounts requested;
  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->finished() || !domain.serves(pod->constraints->schedulerName)) continue;
    ++pods;
    pending += pod->node.empty() ? 1 : 0;
    for (const auto& [resource, amount] : pod->effective->requests) requested[resource] += amount;
  }
  writeObject(out, domain.meta);
  out.field("schedulerNames", domain.schedulerNames);
  out.field("nodeSelector", labels);
  out.field("exclusive", domain.exclusive);
  out.field("enforce", domain.enforce && !domain.volcano);
  out.field("volcano", domain.volcano);
  out.field("nodes", names);
  out.field("pods", pods);
  out.field("pending", pending);
  out.field("podRequests", requested);
  writeResources(out, totalOf(nodes).resources, Detail::Supply);
}

http::Response describe(const Snapshot& snapshot, bool onlyObjects, const std::string& name) {
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  const auto items = [&](json::Writer& out) {
    for (const Domain& domain : domainsOf(snapshot)) {
      if ((onlyObjects && domain.meta.kind != kDomains.kind) || (!name.empty() && domain.meta.name != name)) continue;
      out.object([&] { writeDomain(out, snapshot, domain, nodes); });
    }
  };
  Notices warnings = warningsAbout(snapshot, kDomains);
  for (Notice& problem : domainProblems(snapshot)) warnings.push_back(std::move(problem));
  return answer(items, warnings);
}

}  // namespace

http::Response getDomains(const Call& call) { return describe(call.snapshot(Call::Parts::Nodes), false, ""); }
http::Response getDomainObjects(const Call& call) { return describe(call.snapshot(Call::Parts::Nodes), true, ""); }

http::Response putDomain(const Call& call) {
  putObject(call, kDomains);
  return describe(call.snapshot(), true, call.names[0]);
}

http::Response deleteDomain(const Call& call) { return removeObject(call, kDomains); }

}  // namespace allot::api
