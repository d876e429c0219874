#pragma once

#include <vector>

#include "core/model/kinds/scheduler.h"
#include "core/model/snapshot.h"
#include "core/scheduler/framework/selector_index.h"

namespace allot {

/// Works out which pods a profile's default topology spread constraints count: those that share a pod's Services, and
/// its ReplicaSet, StatefulSet or ReplicationController.
class DefaultSelectors {
 public:
  /// `snapshot` must outlive it.
  explicit DefaultSelectors(const Snapshot& snapshot) : snapshot_(snapshot) {}

  /// Empty for a pod that has neither.
  Selector of(const Pod& pod);

 private:
  struct NamespaceServices {
    std::vector<const Service*> all;
    SelectorIndex index;
  };

  const NamespaceServices& servicesIn(const std::string& ns);

  const Snapshot& snapshot_;
  ByName<NamespaceServices> services_;
};

}  // namespace allot
