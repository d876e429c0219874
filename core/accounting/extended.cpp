#include "core/accounting/extended.h"

#include <algorithm>

#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

bool appliesTo(const Registration& registration, const Node& node) {
  return !registration.removed && includes(node.labels, registration.nodeSelector);
}

/// Of several that match, the oldest.
const Registration* winner(const Snapshot& snapshot, const Node& node, std::string_view resource) {
  for (const Registration* registration : registrationsOf(snapshot)) {
    if (registration->resource == resource && appliesTo(*registration, node)) return registration;
  }
  return nullptr;
}

bool provenUnwanted(const Snapshot& snapshot, std::string_view resource) {
  const Index<Registration> registrations = snapshot.all<Registration>().seenSoFar();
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

Amounts flagsOf(const Node& node) {
  Amounts flags;
  for (const auto& [name, owned] : node.state.owned) {
    if (owned.fromFlag) flags[name] = owned.amount;
  }
  return flags;
}

ResourceOnNode stateOn(const Snapshot& snapshot, const Node& node, const std::string& resource,
                       std::optional<Amount> wanted) {
  const CapacityPlan plan = planCapacity(node.state, flagsOf(node), instructionFor(snapshot, node));
  ResourceOnNode state{node.name, wanted, optionalIn(node.state.capacity, resource),
                       optionalIn(node.allocatable, resource), requestedOn(snapshot, node, resource)};
  state.patch = plan.operations;
  const Observation* agent = snapshot.freshObservation(node.name);
  const std::string* error = lookup(plan.refused, resource);
  if (error == nullptr && agent != nullptr && state.applied != wanted)
    error = lookup(agent->measurement().resourceErrors, resource);
  state.state = error != nullptr                                         ? "failed"
                : !wanted                                                ? "removing"
                : state.applied == wanted && state.allocatable == wanted ? "ready"
                                                                         : "pending";
  if (error != nullptr) state.error = *error;
  if (error == nullptr && agent == nullptr && state.applied != wanted)
    state.error = "no agent of this node reports here";
  return state;
}

}  // namespace

std::vector<const Registration*> registrationsOf(const Snapshot& snapshot) {
  std::vector<const Registration*> registrations;
  for (const Registration& registration : snapshot.all<Registration>().seenSoFar()) {
    registrations.push_back(&registration);
  }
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
    if (appliesTo(*registration, node)) instruction.set.emplace(registration->resource, registration->amount);
  }
  for (const auto& [name, owned] : node.state.owned) {
    if (!owned.fromFlag && !instruction.set.contains(name) && provenUnwanted(snapshot, name))
      instruction.remove.push_back(name);
  }
  return instruction;
}

std::vector<ResourceView> extendedResourcesOf(const Snapshot& snapshot, Notices& notices) {
  for (const ObjectPtr& invalid : snapshot.all<Registration>().seenSoFar().invalid()) {
    notices.push_back(attributedTo(invalid->meta.ref(), {notice::kInvalidObject, std::nullopt, invalid->error}));
  }
  std::vector<ResourceView> views;
  for (const Registration* known : registrationsOf(snapshot)) {
    const Registration& registration = *known;
    if (registration.removed) continue;
    ResourceView view{registration.resource, &registration};
    int64_t lost = 0;
    for (const auto& entry : snapshot.nodes()) {
      const Node& node = *entry.second;
      if (!appliesTo(registration, node)) continue;
      if (winner(snapshot, node, view.resource) != &registration) {
        ++lost;
      } else {
        view.nodes.push_back(stateOn(snapshot, node, view.resource, registration.amount));
      }
    }
    if (lost > 0) {
      notices.push_back({notice::kRegistrationShadowed, registration.meta.ref(),
                         fmt::format("{}: an older registration of {} wins on {}", registration.meta.name,
                                     view.resource, counted(lost, "node"))});
    } else if (view.nodes.empty()) {
      notices.push_back({notice::kNoNodeMatches, registration.meta.ref(),
                         fmt::format("{}: no Kubernetes node matches", view.resource)});
    }
    views.push_back(std::move(view));
  }

  ByName<ResourceView> others;
  for (const auto& entry : snapshot.nodes()) {
    const Node& node = *entry.second;
    for (const auto& [name, owned] : node.state.owned) {
      if (winner(snapshot, node, name) != nullptr) continue;
      const bool stays = owned.fromFlag || !provenUnwanted(snapshot, name);
      others[name].resource = name;
      others[name].nodes.push_back(stateOn(snapshot, node, name, stays ? std::optional(owned.amount) : std::nullopt));
    }
  }
  for (auto& entry : others) views.push_back(std::move(entry.second));
  return views;
}

std::vector<std::string> shortfalls(const Snapshot& before, const Snapshot& after, std::string_view resource) {
  std::vector<std::string> found;
  for (const auto& entry : before.nodes()) {
    const Node& node = *entry.second;
    const OwnedResource* owned = lookup(node.state.owned, resource);
    if (owned == nullptr || owned->fromFlag) continue;
    const CapacityInstruction told = instructionFor(after, node);
    const bool stays = std::ranges::find(told.remove, resource) == told.remove.end();
    const Amount left = optionalIn(told.set, resource).value_or(stays ? owned->amount : Amount());
    const Amount requested = requestedOn(before, node, resource);
    if (left < owned->amount && left < requested) {
      found.push_back(fmt::format("{} would have {}, and its pods request {}", node.name, formatQuantity(left),
                                  formatQuantity(requested)));
    }
  }
  return found;
}

}  // namespace allot
