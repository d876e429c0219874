#include "core/placement/neighbours.h"

#include <climits>

namespace allot {

/// Each kept count is brought up to date for every pod that is placed, so only so many are kept.
static constexpr size_t kMaxTallies = 256;

std::string Neighbours::Match::key() const {
  return (nothing ? "!" : formatSelector(selector)) + "|" + join(namespaces, ",") +
         (namespaceSelector ? "|" + formatSelector(*namespaceSelector) : "");
}

Neighbours::Match Neighbours::resolve(const PodAffinityTerm& term, const Pod& owner) {
  Match match{term.selector.value_or(Selector()), term.namespaces, term.namespaceSelector, !term.selector};
  if (match.namespaces.empty() && !match.namespaceSelector) match.namespaces.push_back(owner.ns);
  for (const auto& [keys, op] : {std::pair(&term.matchLabelKeys, Requirement::Operator::In),
                                 std::pair(&term.mismatchLabelKeys, Requirement::Operator::NotIn)}) {
    for (const auto& key : *keys) {
      if (const std::string* value = lookup(owner.labels, key)) match.selector.push_back({key, op, {*value}});
    }
  }
  return match;
}

bool Neighbours::meets(const Match& match, const Pod& pod) const {
  const bool listed = std::ranges::count(match.namespaces, pod.ns) > 0;
  if (match.nothing || (!listed && !match.namespaceSelector) || !matches(match.selector, pod.labels)) return false;
  if (listed) return true;
  const Namespace* known = namespaces_.find("", pod.ns);
  Labels labels = known == nullptr ? Labels() : known->labels;
  labels["kubernetes.io/metadata.name"] = pod.ns;
  return matches(*match.namespaceSelector, labels);
}

bool Neighbours::counts(const Tally& tally, const Pod& pod) const {
  return !(tally.skipTerminating && pod.terminating) &&
         std::ranges::all_of(tally.all, [&](const Match& match) { return meets(match, pod); });
}

void Neighbours::note(const Pod& pod, size_t node, int change) {
  for (auto& entry : tallies_) {
    if (counts(entry.second, pod)) entry.second.onNode[node] += change;
  }
  for (const PodAffinityTerm& term : pod.constraints->antiAffinity) {
    Match match = resolve(term, pod);
    Shy& shy = shy_[term.topologyKey + "|" + match.key()];
    if (shy.onNode.empty()) shy = {std::move(match), term.topologyKey, std::vector<int>(nodes_.size())};
    shy.onNode[node] += change;
  }
}

const std::vector<int>& Neighbours::tally(std::vector<Match> all, bool skipTerminating) {
  std::string key = skipTerminating ? "live" : "";
  for (const Match& match : all) key += ";" + match.key();
  if (const Tally* known = lookup(tallies_, key)) return known->onNode;
  if (tallies_.size() >= kMaxTallies) tallies_.clear();
  Tally& made = tallies_[key] = {std::move(all), skipTerminating, std::vector<int>(nodes_.size())};
  for (size_t node = 0; node < nodes_.size(); ++node) {
    for (const Pod* pod : podsOn_[node]) made.onNode[node] += counts(made, *pod) ? 1 : 0;
  }
  return made.onNode;
}

const Neighbours::Topology& Neighbours::topology(const std::string& key) {
  const auto [at, isNew] = topologies_.try_emplace(key);
  if (!isNew) return at->second;
  ByName<int> numbers;
  for (const Node* node : nodes_) {
    const std::string* value = lookup(node->labels, key);
    at->second.zoneOf.push_back(value == nullptr ? -1 : numbers.emplace(*value, numbers.size()).first->second);
  }
  at->second.zones = numbers.size();
  return at->second;
}

Neighbours::Fence Neighbours::occupied(std::string_view reason, const std::string& key,
                                       const std::vector<int>& onNode) {
  const Topology& zones = topology(key);
  Fence fence{reason, false, &zones.zoneOf, std::vector<char>(zones.zones)};
  for (size_t node = 0; node < nodes_.size(); ++node) {
    if (onNode[node] > 0 && zones.zoneOf[node] >= 0) fence.closed[zones.zoneOf[node]] = 1;
  }
  return fence;
}

Neighbours::Fence Neighbours::spreadFence(const Pod& pod, const Constraints& constraints,
                                          const TopologySpreadConstraint& spread) {
  Match match = resolve(spread.term, pod);
  const int self = meets(match, pod) ? 1 : 0;
  match.nothing = match.nothing || match.selector.empty();  // Here kube-scheduler counts no pod for an empty selector.
  const std::vector<int>& onNode = tally({match}, true);
  const Topology& zones = topology(spread.term.topologyKey);
  std::vector<const std::vector<int>*> others;
  for (const TopologySpreadConstraint& each : constraints.spread)
    others.push_back(&topology(each.term.topologyKey).zoneOf);
  const bool selects =
      spread.honorsNodeAffinity && (!constraints.nodeSelector.empty() || !constraints.nodeAffinity.empty());

  std::vector<int> inZone(zones.zones, -1);  // -1: it has no node that counts.
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = *nodes_[i];
    if (std::ranges::any_of(others, [&](const auto* zoneOf) { return (*zoneOf)[i] < 0; })) continue;
    if (selects && !selectsNode(constraints, node.name, node.labels)) continue;
    if (spread.honorsNodeTaints && !toleratesAll(constraints.tolerations, node.taints)) continue;
    int& count = inZone[zones.zoneOf[i]];
    count = std::max(count, 0) + onNode[i];
  }
  int least = INT_MAX;
  for (const int count : inZone) least = count < 0 ? least : std::min(least, count);
  if (std::ranges::count_if(inZone, [](int count) { return count >= 0; }) < spread.minDomains) least = 0;

  Fence fence{"node(s) didn't match pod topology spread constraints", true, &zones.zoneOf,
              std::vector<char>(zones.zones),
              "node(s) didn't match pod topology spread constraints (missing required label)"};
  for (size_t zone = 0; zone < zones.zones; ++zone)
    fence.closed[zone] = static_cast<char>(std::max(inZone[zone], 0) + self - least > spread.maxSkew);
  return fence;
}

void Neighbours::addAffinity(const Pod& pod, const Constraints& constraints, std::vector<Fence>& fences) {
  std::vector<Match> all;
  for (const PodAffinityTerm& term : constraints.affinity) all.push_back(resolve(term, pod));
  const bool matchesItself = std::ranges::all_of(all, [&](const Match& match) { return meets(match, pod); });
  const std::vector<int>& onNode = tally(std::move(all), false);
  const size_t first = fences.size();
  bool anywhere = false;
  for (const PodAffinityTerm& term : constraints.affinity) {
    Fence& fence = fences.emplace_back(occupied("node(s) didn't match pod affinity rules", term.topologyKey, onNode));
    fence.unlabelled = fence.reason;
    anywhere = anywhere || std::ranges::count(fence.closed, 1) > 0;
  }
  // The first of a group that wants to be together may go anywhere.
  for (size_t i = first; i < fences.size(); ++i) {
    for (char& closed : fences[i].closed) closed = static_cast<char>(closed == 0 && (anywhere || !matchesItself));
  }
}

std::vector<Neighbours::Fence> Neighbours::fences(const Pod& pod, const Constraints& constraints) {
  std::vector<Fence> fences;
  for (const TopologySpreadConstraint& spread : constraints.spread)
    fences.push_back(spreadFence(pod, constraints, spread));
  if (!constraints.affinity.empty()) addAffinity(pod, constraints, fences);
  for (const PodAffinityTerm& term : constraints.antiAffinity) {
    fences.push_back(
        occupied("node(s) didn't match pod anti-affinity rules", term.topologyKey, tally({resolve(term, pod)}, false)));
  }
  for (const auto& entry : shy_) {
    const Shy& shy = entry.second;
    if (meets(shy.match, pod))
      fences.push_back(
          occupied("node(s) didn't satisfy existing pods anti-affinity rules", shy.topologyKey, shy.onNode));
  }
  return fences;
}

}  // namespace allot
