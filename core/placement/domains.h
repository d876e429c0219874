#pragma once

#include "core/model/kinds/domain.h"
#include "core/model/snapshot.h"

namespace allot {

/// The SchedulerDomain objects, and what the flags of Volcano's schedulers say. One that both describe is listed once.
std::vector<Domain> domainsOf(const Snapshot& snapshot);

bool anyServes(const std::vector<Domain>& domains, std::string_view schedulerName);

/// Why `domains` keep the pod off a node with these labels; empty where they don't.
std::string domainObstacle(const std::vector<Domain>& domains, const Pod& pod, const Labels& node);

/// What the enforced domains make of a new pod, so that the stock scheduler keeps to them.
struct DomainMutation {
  std::optional<std::vector<NodeSelectorTerm>> nodeAffinity;  ///< Empty where it stays as it is.
  bool toStockScheduler = false;
};
DomainMutation mutationFor(const std::vector<Domain>& domains, const Constraints& constraints);

/// The domain's nodes as alternatives, one for each label key.
std::vector<NodeSelectorTerm> termsOf(const Domain& domain);

}  // namespace allot
