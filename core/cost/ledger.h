#pragma once

#include <map>
#include <set>
#include <span>

#include "core/cost/prices.h"

namespace allot {

struct CostKey {
  enum class By { Namespace, Workload, Pod, Node, Label, NamespaceLabel };
  By by = By::Namespace;
  std::string label;
};

struct CostQuestion {
  std::vector<CostKey> keys{{}};
  std::string ns;  ///< With this or a `selector`, all other pods make one item.
  Selector selector;
  bool shareIdle = false;
  std::set<std::string> sharedNamespaces;
};

struct CostItem {
  enum class Kind { Pods, OtherPods, Idle };
  /// The value of each key of the question. It is empty where a label is missing.
  using Values = std::vector<std::optional<std::string>>;

  Kind kind = Kind::Pods;
  Values values;
  Money cost;
  Money shared;             ///< The part of `cost` that it took over from what is idle or shared.
  ByName<Money> resources;  ///< The rest, by resource.
  Money requested, used;    ///< What the CPU and memory of its measured pods are worth.
};

struct CostReport {
  std::vector<CostItem> items;  ///< The highest cost first, and what is idle last. They add up to `total`.
  Money total;
  Duration span{};  ///< How long there were nodes with a price.
  std::string currency;
  std::set<std::string> unpricedNodes;
  std::set<std::string> unpricedResources;  ///< Extended resources that pods request, and that have no rate.
  Notices notices;
};

/// A pod, as it was named and labelled at some time. It is a view of its members.
struct PodIdentity {
  const std::string &ns, &name, &ownerKind, &ownerName, &node;
  const Labels &labels, &namespaceLabels;
};

/// What one pod took of its node during a period.
struct PodCharge {
  size_t account = 0;
  const Amounts* requests = nullptr;
  std::optional<Amount> cpuUsed, memoryUsed;  ///< Means.
  Duration held{};
};

/// Splits the prices of nodes among pods, one hour after another, as the OpenCost specification does.
class CostLedger {
 public:
  /// `question` must outlive it.
  explicit CostLedger(const CostQuestion& question) : question_(question) {}

  size_t accountOf(const PodIdentity& pod);
  /// `amount` is the node's price for `period`, which lies within the hour.
  void chargeNode(const NodePrice& price, Money amount, Duration period, std::span<const PodCharge> pods);
  void noteUnpriced(const std::string& node) { report_.unpricedNodes.insert(node); }
  /// Spreads what is shared over those who had a cost in this hour.
  void closeHour();
  CostReport finish();

 private:
  struct Account {
    CostItem item;
    bool isShared = false;
    bool isListed = false;  ///< In some hour it had a pod on a node with a price, and was not spread over others.
    CostItem thisHour;
  };
  using AccountKey = std::tuple<CostItem::Kind, CostItem::Values, bool>;

  void chargeResource(const NodePrice::Part& part, Money share, Duration period, std::span<const PodCharge> pods);
  void noteResourcesWithoutRate(const NodePrice& price, std::span<const PodCharge> pods);
  void spread(Money amount, Money costOfPayers);

  const CostQuestion& question_;
  std::map<AccountKey, size_t> positions_;
  std::vector<Account> accounts_;
  std::set<size_t> chargedThisHour_;
  Money idleThisHour_;
  Money idle_;
  CostReport report_;
};

}  // namespace allot
