#pragma once

#include <string>
#include <vector>

#include "core/model/snapshot.h"

namespace allot {

/// Pods as our own writes left them, kept until the watch shows as much. Without this, a pod that has just been
/// released would still look gated, and its place in its subset would be given away a second time.
class OwnWrites {
 public:
  /// A write to `before` was made, and left the pod as `after`.
  void noteWritten(const Pod& before, PodPtr after);
  /// A write to `before` met a conflict or got no answer, so what the pod is like now must be read.
  void noteUncertain(const Pod& before);
  void noteRead(const std::string& uid, PodPtr pod);

  /// Puts our versions into `snapshot`, and forgets those that the watch has caught up with. Returns the pods that are
  /// still uncertain. Nothing may be decided while there are any.
  std::vector<PodPtr> applyTo(Snapshot& snapshot);

 private:
  struct Entry {
    std::vector<std::string> staleVersions;  ///< The resource versions that we wrote to.
    PodPtr pod;                              ///< Null while it is uncertain.
  };

  static bool watchIsBehind(const Pod& watched, const Entry& entry);

  ByName<Entry> byUid_;
};

}  // namespace allot
