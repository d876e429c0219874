#pragma once

#include "core/model/index.h"
#include "core/model/pod.h"

namespace allot {

/// A decimal in [0, 1], in units of 10^-18, so that it compares exactly.
struct Ratio {
  static constexpr int64_t kOne = 1'000'000'000'000'000'000;
  int64_t parts = 0;
  double toDouble() const { return static_cast<double>(parts) / 1e18; }
};

/// One pool of nodes in a policy, and how many of the policy's pods it may take.
struct Subset {
  std::string name;
  std::optional<int64_t> maxReplicas;
  std::optional<Ratio> ratio;
  bool mustFill = false;  ///< whenNotReachMax: DoNotSchedule
  std::optional<Duration> provisionTimeout;
  Selector nodes;
  std::vector<Toleration> tolerations;
};

/// A ResourcePolicy: the pools that a workload may use, in order.
struct Policy : Object {
  static constexpr std::string_view kKind = "ResourcePolicy";

  Labels selector;
  std::vector<Subset> subsets;
  bool keepRatio = false;

  bool selects(const Pod& pod) const { return pod.ns == meta.ns && includes(pod.labels, selector); }
  std::string key() const { return meta.ns + "/" + meta.name; }
  /// Of two that were created in the same second, the first by name counts as the older.
  bool isOlderThan(const Policy& other) const;
};

/// Of two that were created in the same second, the first by NAMESPACE/NAME comes first.
std::vector<const Policy*> oldestFirst(const Index<Policy>& policies);
/// The oldest policy that selects `pod`, or null. No policy governs a DaemonSet's pod or a static pod.
const Policy* policyFor(const Index<Policy>& policies, const Pod& pod);

}  // namespace allot
