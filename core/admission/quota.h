#pragma once

#include "core/model/kinds/builtin.h"
#include "core/model/reason.h"
#include "core/model/snapshot.h"

namespace allot {

/// The ResourceQuotas of a cluster, and how much of each its pods use. Quotas with scopes are not modelled.
class QuotaUsage {
 public:
  /// `snapshot` must outlive it.
  QuotaUsage(const Snapshot& snapshot, Gaps& gaps);

  /// Why the API server would refuse to create the pod, in its words. Empty where it wouldn't.
  std::optional<Reason> refusal(const Pod& pod) const;
  /// Counts a pod that has been created.
  void charge(const Pod& pod) { add(pod, 1); }
  /// Stops counting a pod that has been deleted.
  void refund(const Pod& pod) { add(pod, -1); }
  bool hasScoped(std::string_view ns) const;

 private:
  struct OfNamespace {
    std::vector<const ResourceQuota*> quotas;
    Amounts used;
    bool hasScoped = false;
  };

  void add(const Pod& pod, int sign);

  ByName<OfNamespace> namespaces_;
};

}  // namespace allot
