#include "core/accounting/extended.h"

#include <algorithm>

#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

bool appliesTo(const Registration& registration, const Node& node) {
  return !registration.removed && includes(node.labels, registration.nodeSelector);
}

/// The registration of `resource` that is in effect on `node`, or null. Where several match, the oldest wins.
const Registration* effectiveRegistration(const std::vector<const Registration*>& oldestFirst, const Node& node,
                                          std::string_view resource) {
  for (const Registration* registration : oldestFirst) {
    if (registration->resource == resource && appliesTo(*registration, node)) return registration;
  }
  return nullptr;
}

/// Whether it is safe to remove `resource` from a node that no registration of it matches. It is not where a
/// registration may merely be out of sight.
bool isSafeToRemove(const Snapshot& snapshot, std::string_view resource) {
  const Index<Registration> registrations = snapshot.all<Registration>().seenSoFar();
  // The list that is on its way may hold a registration that wants it.
  if (snapshot.all<Registration>().health().state == Health::State::Pending) return false;
  // A registration that can't be read may be of this resource.
  if (!registrations.invalid().empty()) return false;
  for (const Registration& registration : registrations) {
    if (registration.resource == resource) return true;
  }
  return registrationsAreListed(snapshot);
}

std::optional<Amount> optionalIn(const Amounts& amounts, std::string_view resource) {
  const Amount* found = lookup(amounts, resource);
  return found == nullptr ? std::nullopt : std::optional(*found);
}

Amount requestedOn(const Snapshot& snapshot, const Node& node, std::string_view resource) {
  Amount total;
  for (const Pod* pod : snapshot.podsOn(node.name)) {
    if (!pod->finished()) total += amountIn(pod->effective->requests, resource);
  }
  return total;
}

Amounts setByAgentFlags(const Node& node) {
  Amounts flags;
  for (const auto& [name, owned] : node.state.owned) {
    if (owned.fromFlag) flags[name] = owned.amount;
  }
  return flags;
}

std::string_view progressOf(const ResourceOnNode& resource) {
  if (!resource.wanted) return "removing";
  return resource.applied == resource.wanted && resource.allocatable == resource.wanted ? "ready" : "pending";
}

ResourceOnNode stateOn(const Snapshot& snapshot, const Node& node, const std::string& resource,
                       std::optional<Amount> wanted) {
  const CapacityPlan plan = planCapacity(node.state, setByAgentFlags(node), instructionFor(snapshot, node));
  ResourceOnNode onNode{.node = node.name,
                        .wanted = wanted,
                        .applied = optionalIn(node.state.capacity, resource),
                        .allocatable = optionalIn(node.allocatable, resource),
                        .requested = requestedOn(snapshot, node, resource),
                        .patch = plan.operations};
  const bool waitsForAgent = onNode.applied != wanted;
  const Observation* agent = snapshot.freshObservation(node.name);
  const std::string* failure = lookup(plan.refused, resource);
  if (failure == nullptr && waitsForAgent && agent != nullptr) {
    failure = lookup(agent->measurement().resourceErrors, resource);
  }
  if (failure != nullptr) {
    onNode.state = "failed";
    onNode.error = *failure;
    return onNode;
  }
  onNode.state = progressOf(onNode);
  if (waitsForAgent && agent == nullptr) onNode.error = "no agent of this node reports here";
  return onNode;
}

ResourceView viewOfRegistration(const Snapshot& snapshot, const std::vector<const Registration*>& oldestFirst,
                                const Registration& registration, Notices& notices) {
  ResourceView view{.resource = registration.resource, .registration = &registration};
  int64_t shadowedNodes = 0;
  for (const auto& entry : snapshot.nodes()) {
    const Node& node = *entry.second;
    if (!appliesTo(registration, node)) continue;
    if (effectiveRegistration(oldestFirst, node, view.resource) == &registration) {
      view.nodes.push_back(stateOn(snapshot, node, view.resource, registration.amount));
    } else {
      ++shadowedNodes;
    }
  }
  if (shadowedNodes > 0) {
    notices.push_back({notice::kRegistrationShadowed, registration.meta.ref(),
                       fmt::format("{}: an older registration of {} wins on {}", registration.meta.name, view.resource,
                                   counted(shadowedNodes, "node"))});
  } else if (view.nodes.empty()) {
    notices.push_back({notice::kNoNodeMatches, registration.meta.ref(),
                       fmt::format("{}: no Kubernetes node matches", view.resource)});
  }
  return view;
}

/// The resources that agents have added to nodes on which no registration is in effect for them, by name.
ByName<ResourceView> viewsOfUnregistered(const Snapshot& snapshot,
                                         const std::vector<const Registration*>& oldestFirst) {
  ByName<ResourceView> views;
  for (const auto& entry : snapshot.nodes()) {
    const Node& node = *entry.second;
    for (const auto& [name, owned] : node.state.owned) {
      if (effectiveRegistration(oldestFirst, node, name) != nullptr) continue;
      const bool stays = owned.fromFlag || !isSafeToRemove(snapshot, name);
      ResourceView& view = views[name];
      view.resource = name;
      view.nodes.push_back(stateOn(snapshot, node, name, stays ? std::optional(owned.amount) : std::nullopt));
    }
  }
  return views;
}

/// How much of `resource` a node that has `present` is left with, once its agent has followed `instruction`.
Amount amountAfter(const CapacityInstruction& instruction, std::string_view resource, Amount present) {
  if (const Amount* set = lookup(instruction.set, resource)) return *set;
  return std::ranges::count(instruction.remove, resource) > 0 ? Amount() : present;
}

}  // namespace

std::vector<const Registration*> registrationsOf(const Snapshot& snapshot) {
  std::vector<const Registration*> registrations;
  for (const Registration& registration : snapshot.all<Registration>().seenSoFar()) {
    registrations.push_back(&registration);
  }
  // Of two that were created at the same time, the one in the database comes first.
  std::ranges::stable_sort(registrations, {}, [](const Registration* it) {
    return std::pair(it->meta.created, it->meta.store != Store::Database);
  });
  return registrations;
}

bool registrationsAreListed(const Snapshot& snapshot) {
  return snapshot.origin == Origin::Cluster && snapshot.all<Registration>().health().state == Health::State::Listed;
}

CapacityInstruction instructionFor(const Snapshot& snapshot, const Node& node) {
  CapacityInstruction instruction;
  for (const Registration* registration : registrationsOf(snapshot)) {
    // `emplace` keeps the first amount, which is that of the oldest registration.
    if (appliesTo(*registration, node)) instruction.set.emplace(registration->resource, registration->amount);
  }
  for (const auto& [name, owned] : node.state.owned) {
    if (!owned.fromFlag && !instruction.set.contains(name) && isSafeToRemove(snapshot, name))
      instruction.remove.push_back(name);
  }
  return instruction;
}

std::vector<ResourceView> extendedResourcesOf(const Snapshot& snapshot, Notices& notices) {
  for (const ObjectPtr& invalid : snapshot.all<Registration>().seenSoFar().invalid()) {
    notices.push_back(attributedTo(invalid->meta.ref(), {notice::kInvalidObject, std::nullopt, invalid->error}));
  }
  const std::vector<const Registration*> oldestFirst = registrationsOf(snapshot);
  std::vector<ResourceView> views;
  for (const Registration* registration : oldestFirst) {
    if (!registration->removed) views.push_back(viewOfRegistration(snapshot, oldestFirst, *registration, notices));
  }
  for (auto& entry : viewsOfUnregistered(snapshot, oldestFirst)) views.push_back(std::move(entry.second));
  return views;
}

std::vector<std::string> shortfalls(const Snapshot& before, const Snapshot& after, std::string_view resource) {
  std::vector<std::string> found;
  for (const auto& entry : before.nodes()) {
    const Node& node = *entry.second;
    const OwnedResource* owned = lookup(node.state.owned, resource);
    if (owned == nullptr || owned->fromFlag) continue;
    const Amount left = amountAfter(instructionFor(after, node), resource, owned->amount);
    const Amount requested = requestedOn(before, node, resource);
    if (left < owned->amount && left < requested) {
      found.push_back(fmt::format("{} would have {}, and its pods request {}", node.name, formatQuantity(left),
                                  formatQuantity(requested)));
    }
  }
  return found;
}

}  // namespace allot
