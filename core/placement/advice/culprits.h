#pragma once

#include <map>
#include <vector>

#include "core/scheduler/simulation.h"

namespace allot {

/// Finds the pods behind one pod's obstacles. It is a view of its arguments.
class Culprits {
 public:
  /// A zone may hold thousands of pods that an anti-affinity is about. Only so many are named.
  static constexpr std::ptrdiff_t kMaxPods = 10;

  Culprits(const ClusterState& cluster, const PodToPlace& pod) : cluster_(cluster), pod_(pod) {}

  /// The pods that hold a host port, or that an anti-affinity is about. Empty for any other reason.
  std::vector<const Pod*> behind(const Reason& reason, NodeId node);

 private:
  /// Pods by the number of their topology domain.
  using ByDomain = std::map<int, std::vector<const Pod*>>;

  const ByDomain& byDomain(const Reason& antiAffinity);

  const ClusterState& cluster_;
  PodToPlace pod_;
  std::map<Reason, ByDomain> antiAffinities_;
};

/// Whether `other` has a host port that conflicts with `port`.
bool holdsPort(const Pod& other, const HostPort& port);

/// Such as "shop/web-0, shop/web-1, shop/web-2 and others".
std::string namesOfPods(const std::vector<const Pod*>& pods);

}  // namespace allot
