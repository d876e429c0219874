#include "core/placement/domains.h"

#include "aggregator/api/messages/scheduling.h"
#include "aggregator/api/scheduling/objects.h"
#include "aggregator/api/scheduling/routes.h"
#include "aggregator/api/service.h"
#include "core/accounting/nodes.h"
#include "core/findings/checks/list.h"

namespace allot::api {
namespace {

struct DomainsRequest : Request {
  using Request::Request;
  std::optional<Time> at = given.at();
};

DomainMessage describeDomain(const Snapshot& snapshot, const Domain& domain, const std::vector<NodeView>& allNodes) {
  DomainMessage message{.meta = domain.meta,
                        .schedulerNames = domain.schedulerNames,
                        .exclusive = domain.exclusive,
                        .enforce = domain.enforce && !domain.volcano,
                        .volcano = domain.volcano};
  for (const auto& [key, value] : domain.labels) message.nodeSelector.push_back(fmt::format("{}:{}", key, value));

  std::vector<NodeView> nodes;
  for (const NodeView& node : allNodes) {
    if (node.node == nullptr || !domain.contains(node.labels())) continue;
    nodes.push_back(node);
    message.nodes.push_back(node.name);
  }
  message.resources = totalOf(nodes).resources;

  for (const PodPtr& pod : snapshot.pods()) {
    if (pod->finished() || !domain.serves(pod->constraints->schedulerName)) continue;
    ++message.pods;
    if (pod->node.empty()) ++message.pending;
    for (const auto& [resource, amount] : pod->effective->requests) message.podRequests[resource] += amount;
  }
  return message;
}

Notices domainNotices(const Snapshot& snapshot) {
  Notices notices = noticesAbout(snapshot, kDomains);
  for (Notice& problem : domainProblems(snapshot)) notices.push_back(std::move(problem));
  return notices;
}

http::Response answerDomains(const Call& call, const Snapshot& snapshot,
                             const std::function<bool(const Meta&)>& isAskedFor) {
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  std::vector<DomainMessage> domains;
  for (const Domain& domain : domainsOf(snapshot)) {
    if (isAskedFor(domain.meta)) domains.push_back(describeDomain(snapshot, domain, nodes));
  }
  return call.answer(domains, domainNotices(snapshot));
}

/// The other domains are read from the flags of Volcano's schedulers.
bool isDomainObject(const Meta& meta) { return meta.kind == kDomains.kind; }

http::Response getDomains(const Call& call, const DomainsRequest& request) {
  return answerDomains(call, call.snapshot(request.at, {history::UsageScope::Parts::Nodes}),
                       [](const Meta& /*meta*/) { return true; });
}

http::Response getDomainObjects(const Call& call, const DomainsRequest& request) {
  return answerDomains(call, call.snapshot(request.at, {history::UsageScope::Parts::Nodes}), isDomainObject);
}

http::Response putDomain(const Call& call, const ObjectRequest& request) {
  putObject(call, request, kDomains);
  return answerDomains(call, call.snapshot(),
                       [&](const Meta& meta) { return isDomainObject(meta) && meta.name == request.name; });
}

http::Response deleteDomain(const Call& call, const ObjectRequest& request) {
  return deleteObject(call, request, kDomains);
}

}  // namespace

Routes domainRoutes() {
  const Access toList{Audience::Readers, {rights::toList(rights::kDomains, Right::Scope::Cluster)}};
  // The answer to a PUT shows the domain's nodes, so it has no view for limited callers.
  const Access toPut{Audience::Administrators, rights::toPut(rights::kDomains, Right::Scope::Object)};
  const Access toDelete = forObjectWriters({rights::toDelete(rights::kDomains, Right::Scope::Object)});
  return {
      {"GET", "/api/v1/domains", handledBy(getDomains), toList},
      {"GET", "/api/v1/schedulerdomains", handledBy(getDomainObjects), toList},
      {"PUT", "/api/v1/schedulerdomains/{name}", handledBy(putDomain), toPut},
      {"DELETE", "/api/v1/schedulerdomains/{name}", handledBy(deleteDomain), toDelete},
  };
}

}  // namespace allot::api
