#pragma once

#include <set>
#include <vector>

#include "core/model/kinds/volumes.h"
#include "core/model/snapshot.h"
#include "core/scheduler/volumes/topology_index.h"

namespace allot {

/// Whether a volume is large enough for a claim, and has the modes that it asks for. The class is not compared.
bool satisfies(const PersistentVolume& volume, const ClaimSpec& claim);

/// The PersistentVolumes that no claim is bound to. Its index is built when it is first asked.
class FreeVolumes {
 public:
  using List = std::vector<const PersistentVolume*>;

  explicit FreeVolumes(const Snapshot& snapshot) : snapshot_(snapshot) {}

  /// The volume whose `claimRef` keeps it for this claim. `uid` is empty for a claim that is yet to be created.
  const PersistentVolume* reservedFor(const ObjectRef& claim, std::string_view uid, const ClaimSpec& spec);
  /// The smallest that a node can use, as the scheduler chooses. Those in `except` are passed over.
  const PersistentVolume* smallestOn(const Labels& node, std::string_view storageClass, const ClaimSpec& claim,
                                     const List& except);
  /// Those among which the PersistentVolume controller chooses at random: the smallest that have the fewest modes.
  List bestAnywhere(std::string_view storageClass, const ClaimSpec& claim, const List& except);

  void take(const PersistentVolume& volume) { taken_.insert(&volume); }
  void giveBack(const PersistentVolume& volume) { taken_.erase(&volume); }

 private:
  struct OfClass {
    List bySize;
    TopologyIndex<PersistentVolume> byNode;
  };

  void buildIndex();
  bool canBind(const PersistentVolume& volume, const ClaimSpec& claim, const List& except) const;

  const Snapshot& snapshot_;
  bool indexed_ = false;
  ByName<OfClass> byClass_;
  ByName<List> byClaimRef_;
  std::set<const PersistentVolume*> taken_;
};

}  // namespace allot
