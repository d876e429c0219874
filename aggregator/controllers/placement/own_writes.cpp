#include "aggregator/controllers/placement/own_writes.h"

#include <algorithm>
#include <utility>

namespace allot {

void OwnWrites::noteWritten(const Pod& before, PodPtr after) {
  Entry& entry = byUid_[before.uid];
  if (std::ranges::count(entry.staleVersions, before.scheduling.resourceVersion) == 0)
    entry.staleVersions.push_back(before.scheduling.resourceVersion);
  entry.pod = std::move(after);
}

void OwnWrites::noteUncertain(const Pod& before) { noteWritten(before, nullptr); }

void OwnWrites::noteRead(const std::string& uid, PodPtr pod) { byUid_[uid].pod = std::move(pod); }

bool OwnWrites::watchIsBehind(const Pod& watched, const Entry& entry) {
  if (std::ranges::count(entry.staleVersions, watched.scheduling.resourceVersion) > 0) return true;
  // A gate can't come back, so a version that has ours is older than any that doesn't.
  const bool mayBeReleased = !entry.pod || !entry.pod->gated() || entry.pod->terminating;
  return watched.gated() && mayBeReleased;
}

std::vector<PodPtr> OwnWrites::applyTo(Snapshot& snapshot) {
  if (byUid_.empty()) return {};
  std::vector<PodPtr> pods = snapshot.pods();
  std::vector<PodPtr> uncertain;
  ByName<Entry> kept;
  for (PodPtr& pod : pods) {
    const Entry* entry = lookup(byUid_, pod->uid);
    if (entry == nullptr || !watchIsBehind(*pod, *entry)) continue;
    kept[pod->uid] = *entry;
    if (entry->pod) {
      pod = entry->pod;
    } else {
      uncertain.push_back(pod);
    }
  }
  byUid_ = std::move(kept);
  if (!byUid_.empty()) snapshot.setPods(std::move(pods));
  return uncertain;
}

}  // namespace allot
