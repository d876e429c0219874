#pragma once

#include "core/model/kinds/registration.h"
#include "core/model/snapshot.h"

namespace allot {

/// The usable registrations, oldest first. This includes the tombstones of those that were removed.
std::vector<const Registration*> registrationsOf(const Snapshot& snapshot);
/// Whether the cluster's ExtendedResource objects have all been listed, so that the absence of one means something.
bool registrationsAreListed(const Snapshot& snapshot);

/// Which extended resources the agent of `node` should set and remove. A removal needs proof that the resource is not
/// wanted there: the cluster's whole list of registrations, a tombstone, or a registration that the node doesn't match.
CapacityInstruction instructionFor(const Snapshot& snapshot, const Node& node);

/// How far an extended resource has got on one node.
struct ResourceOnNode {
  std::string node;
  std::optional<Amount> wanted;   ///< Empty where it is to be removed.
  std::optional<Amount> applied;  ///< In the Node's capacity.
  std::optional<Amount> allocatable;
  Amount requested;        ///< By the node's pods.
  std::string_view state;  ///< ready, pending, removing or failed
  std::string error;
  std::vector<NodePatchOperation> patch;  ///< The JSON Patch operations that the agent has yet to send.
};

struct ResourceView {
  std::string resource;
  const Registration* registration = nullptr;  ///< Null where agents' flags set it, or it is on its way out.
  std::vector<ResourceOnNode> nodes;
};

/// One view for each registration, and then one for each resource that agents have added without a registration.
std::vector<ResourceView> extendedResourcesOf(const Snapshot& snapshot, Notices& notices);

/// A sentence for each node on which the registrations of `after` would shrink `resource` below what its pods request.
std::vector<std::string> shortfalls(const Snapshot& before, const Snapshot& after, std::string_view resource);

}  // namespace allot
