#include "core/scheduler/indexes/existing_terms.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot {
namespace {

/// Calls `visit(role, weight, term)` for each term of pod affinity and anti-affinity.
template <class Visit>
void forEachTerm(const Constraints& constraints, Visit visit) {
  using enum ExistingTerm::Role;
  for (const PodAffinityTerm& term : constraints.affinity) visit(Affinity, 0, term);
  for (const PodAffinityTerm& term : constraints.antiAffinity) visit(AntiAffinity, 0, term);
  for (const WeightedPodAffinityTerm& each : constraints.preferredPods) visit(Preference, each.weight, each.term);
}

Labels labelsThatTermsRead(const Pod& pod) {
  Labels read;
  const auto add = [&](const std::vector<std::string>& keys) {
    for (const std::string& key : keys) {
      if (const std::string* value = lookup(pod.labels, key)) read.emplace(key, *value);
    }
  };
  forEachTerm(*pod.constraints, [&](ExistingTerm::Role, int64_t, const PodAffinityTerm& term) {
    add(term.matchLabelKeys);
    add(term.mismatchLabelKeys);
  });
  return read;
}

}  // namespace

size_t ExistingTerms::idOf(ExistingTerm::Role role, int64_t weight, const PodAffinityTerm& term, const Pod& owner) {
  PodMatcher matcher(term, owner);
  std::string key = fmt::format("{}|{}|{}|{}", static_cast<int>(role), weight, term.topologyKey, matcher.key());
  const auto [entry, isNew] = byKey_.try_emplace(std::move(key), terms_.size());
  if (isNew) {
    if (const auto& selector = matcher.selector()) bySelector_.add(*selector, terms_.size());
    terms_.push_back({role, weight, std::move(matcher), term.topologyKey});
  }
  return entry->second;
}

const std::vector<size_t>& ExistingTerms::idsOf(const Pod& pod) {
  Known& known = byConstraints_[pod.constraints][pod.ns];
  Labels labels = labelsThatTermsRead(pod);
  if (!known.ids.empty() && known.labels == labels) return known.ids;

  known = {.labels = std::move(labels)};
  forEachTerm(*pod.constraints, [&](ExistingTerm::Role role, int64_t weight, const PodAffinityTerm& term) {
    known.ids.push_back(idOf(role, weight, term, pod));
  });
  return known.ids;
}

void ExistingTerms::podMoved(const Pod& pod, NodeId node, int change) {
  const Constraints& constraints = *pod.constraints;
  if (constraints.affinity.empty() && constraints.antiAffinity.empty() && constraints.preferredPods.empty()) return;
  for (const size_t id : idsOf(pod)) {
    std::vector<ExistingTerm::Owners>& owners = terms_[id].owners;
    auto onNode = std::ranges::lower_bound(owners, node, {}, &ExistingTerm::Owners::node);
    if (onNode == owners.end() || onNode->node != node) onNode = owners.insert(onNode, {node, 0});
    onNode->count += change;
    if (onNode->count == 0) owners.erase(onNode);
    if (std::optional<DomainTally>& byDomain = terms_[id].ownersByDomain) byDomain->add(node, change);
  }
}

void ExistingTerms::dropDomainTallies() {
  for (const size_t id : withDomainTally_) terms_[id].ownersByDomain.reset();
  withDomainTally_.clear();
}

const DomainTally& ExistingTerms::ownersByDomain(ExistingTerm& term) {
  constexpr size_t kMaxDomainTallies = 256;  // Each may have an entry for every node.
  if (term.ownersByDomain) return *term.ownersByDomain;
  if (withDomainTally_.size() >= kMaxDomainTallies) dropDomainTallies();
  withDomainTally_.push_back(&term - terms_.data());
  DomainTally& tally = term.ownersByDomain.emplace(cluster_.sharedTopology(term.topologyKey));
  for (const ExistingTerm::Owners& owners : term.owners) tally.add(owners.node, owners.count);
  return tally;
}

}  // namespace allot
