#pragma once

#include "core/model/kinds/registration.h"
#include "core/model/snapshot.h"

namespace allot {

/// The usable registrations and the tombstones, oldest first.
std::vector<const Registration*> registrationsOf(const Snapshot& snapshot);
/// Whether the cluster's ExtendedResource objects have all been listed, so that the absence of one means something.
bool registrationsAreListed(const Snapshot& snapshot);

/// What the agent of `node` is told. A removal needs proof that the resource is not wanted there: the cluster's whole
/// list of registrations, a tombstone, or a registration that the node doesn't match.
CapacityInstruction instructionFor(const Snapshot& snapshot, const Node& node);

struct ResourceOnNode {
  std::string node;
  std::optional<Amount> wanted, applied, allocatable;
  Amount requested;
  std::string_view state;  ///< ready, pending, removing or failed
  std::string error;
  std::vector<NodePatchOperation> patch;  ///< What the agent has yet to send.
};

struct ResourceView {
  std::string resource;
  const Registration* registration = nullptr;  ///< Null where agents' flags set it, or it is on its way out.
  std::vector<ResourceOnNode> nodes;
};

std::vector<ResourceView> extendedResourcesOf(const Snapshot& snapshot, Notices& notices);

/// The nodes on which going from `before` to `after` shrinks `resource` below what their pods have requested.
std::vector<std::string> shortfalls(const Snapshot& before, const Snapshot& after, std::string_view resource);

}  // namespace allot
