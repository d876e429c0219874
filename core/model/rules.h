#pragma once

#include <variant>

#include "core/model/schedule.h"

namespace allot {

struct Workload;

struct Meta {
  std::string kind, ns, name, uid;
  std::string apiVersion;
  Time created;
  Store store = Store::Cluster;
  std::string spec, status;  ///< As JSON, for our own kinds.

  std::string fingerprint;  ///< Where set, an update that leaves it the same changes nothing that we use.

  /// One from a manifest is dated to the end of time, after all that were.
  bool wasCreated() const { return created < Time::max() - 48h; }
  std::string qualifiedName() const { return ns.empty() ? name : ns + "/" + name; }
  std::string key() const { return kind + "/" + qualifiedName(); }
};

/// A decimal in [0, 1], in units of 10^-18, so that it compares exactly.
struct Ratio {
  static constexpr int64_t kOne = 1'000'000'000'000'000'000;
  int64_t parts = 0;

  double roughly() const { return static_cast<double>(parts) / 1e18; }
};

struct Subset {
  std::string name;
  std::optional<int64_t> maxReplicas;
  std::optional<Ratio> ratio;
  bool mustFill = false;  ///< whenNotReachMax: DoNotSchedule
  std::optional<Duration> provisionTimeout;
  Selector nodes;
  std::vector<Toleration> tolerations;
};

struct Policy {
  Meta meta;
  Labels selector;
  std::vector<Subset> subsets;
  bool keepRatio = false;

  bool selects(const Pod& pod) const { return pod.ns == meta.ns && includes(pod.labels, selector); }
  std::string key() const { return meta.ns + "/" + meta.name; }
};

struct Domain {
  Meta meta;
  std::vector<std::string> schedulerNames;
  std::vector<std::pair<std::string, std::string>> labels;  ///< A node needs any one. With none, every node belongs.
  bool exclusive = false;
  bool enforce = false;
  bool volcano = false;              ///< A Volcano scheduler serves it.
  std::vector<std::string> dropped;  ///< Entries of --node-selector that Volcano ignores.

  bool holds(const Labels& node) const;
  bool serves(std::string_view schedulerName) const;
};

/// A PodDisruptionBudget.
struct DisruptionBudget {
  Meta meta;
  std::optional<Selector> selector;
  std::string minAvailable, maxUnavailable;  ///< A number or a percentage.
  std::optional<int64_t> allowed;            ///< From its status.
};

struct NamespaceLabels {
  Labels labels;
};
struct LimitRange {
  Requirements defaults;
};
struct RuntimeClass {
  Quantities overhead;
  Labels nodeSelector;
  std::vector<Toleration> tolerations;
};
struct PodEvent {
  std::string pod, source, reason, message;
  std::optional<Time> time;
};
/// One of our own objects that can't be used.
struct Invalid {
  std::string why;
};

/// One of the small objects that bear on where pods go and how many there are.
struct Rule {
  Meta meta;
  std::variant<Invalid, Policy, Domain, DisruptionBudget, NamespaceLabels, LimitRange, RuntimeClass, PodEvent, Schedule,
               Hpa, ResourceQuota, std::shared_ptr<const Workload>>
      body;
};
using RulePtr = std::shared_ptr<const Rule>;

/// Rules, sorted by kind.
struct Rules {
  ByName<RulePtr> all;
  std::vector<Policy> policies;  ///< Oldest first.
  std::vector<Domain> domains;
  std::vector<DisruptionBudget> budgets;
  std::vector<const Rule*> schedules;
  std::vector<const Rule*> invalid;
  ByName<Labels> namespaces;
  ByName<Requirements> defaults;  ///< By namespace.
  ByName<RuntimeClass> runtimes;

  /// The oldest that selects `pod`, or null. None governs a DaemonSet's or a static pod.
  const Policy* policyFor(const Pod& pod) const;
};
Rules makeRules(ByName<RulePtr> all);

}  // namespace allot
