#include "core/scheduler/volumes/claim_users.h"

#include <fmt/core.h>

#include "core/model/kinds/volumes.h"

namespace allot {

std::span<const ClaimUsers::User> ClaimUsers::of(std::string_view ns, std::string_view claim) {
  if (!indexed_) {
    indexed_ = true;
    for (const NodeId node : cluster_.nodes()) {
      for (const Pod* pod : cluster_.podsOn(node)) podMoved(*pod, node, 1);
    }
  }
  const std::vector<User>* users = lookup(byClaim_, fmt::format("{}/{}", ns, claim));
  return users == nullptr ? std::span<const User>() : *users;
}

void ClaimUsers::podMoved(const Pod& pod, NodeId node, int change) {
  if (!indexed_ || !pod.volumes) return;
  for (const PodVolume& volume : pod.volumes->all) {
    if (!volume.hasClaim()) continue;
    std::vector<User>& users = byClaim_[pod.ns + "/" + volume.claimIn(pod.name)];
    if (change > 0) {
      users.push_back({&pod, node});
    } else {
      std::erase_if(users, [&](const User& user) { return user.pod == &pod && user.node == node; });
    }
  }
}

}  // namespace allot
