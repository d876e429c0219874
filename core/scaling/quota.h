#pragma once

#include "core/model/snapshot.h"

namespace allot {

/// The ResourceQuotas of a cluster, and what pods use of them. Those with scopes are not modelled.
class Quotas {
 public:
  explicit Quotas(const Snapshot& snapshot);

  /// Why the API server would refuse the pod, in its words; empty where it wouldn't.
  std::string refusal(const Pod& pod) const;
  /// `change` is 1 for a pod that has come, and -1 for one that has gone.
  void note(const Pod& pod, int change);
  bool hasScoped(std::string_view ns) const;

 private:
  struct Namespace {
    std::vector<std::pair<std::string, const ResourceQuota*>> quotas;
    Amounts used;
    bool scoped = false;
  };
  ByName<Namespace> namespaces_;
};

}  // namespace allot
