#pragma once

#include "core/plans/model.h"

namespace allot::plans {

/// Sorts pods so that the scheduler, which takes them one by one, packs them well: those with the fewest nodes to
/// choose from go first, and of those the largest.
class EvictionOrder {
 public:
  /// Make it before any node is cordoned.
  explicit EvictionOrder(ClusterModel& model);

  /// Its largest request, as a share of the mean node that has that resource.
  double sizeOf(const Pod& pod) const;
  void sort(std::vector<const Pod*>& pods) const;

 private:
  /// It rises by one each time that the number of nodes which the pod may use halves.
  int scarcityOf(const Pod& pod) const;

  struct Supply {
    double allocatable = 0;
    size_t nodes = 0;
  };

  size_t nodes_;
  ByName<Supply> supplies_;
  std::unordered_map<const Constraints*, size_t> allowedNodes_;
};

}  // namespace allot::plans
