#include "core/placement/advice/culprits.h"

#include <algorithm>

namespace allot {

bool holdsPort(const Pod& other, const HostPort& port) {
  return std::ranges::any_of(other.constraints->hostPorts, [&](const HostPort& held) {
    const bool sharesAddress = held.ip.empty() || port.ip.empty() || held.ip == port.ip;
    return held.port == port.port && held.protocol == port.protocol && sharesAddress;
  });
}

std::string namesOfPods(const std::vector<const Pod*>& pods) {
  constexpr size_t kMaxNamed = 3;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(pods.size(), kMaxNamed); ++i) names.push_back(pods[i]->key());
  return join(names, ", ") + (pods.size() > kMaxNamed ? " and others" : "");
}

const Culprits::ByDomain& Culprits::byDomain(const Reason& antiAffinity) {
  const auto [entry, isNew] = antiAffinities_.try_emplace(antiAffinity);
  if (!isNew) return entry->second;

  const std::string& topologyKey = antiAffinity.subject;
  std::vector<PodMatcher> unwanted;
  for (const PodAffinityTerm& term : pod_.constraints->antiAffinity) {
    if (term.topologyKey == topologyKey) unwanted.emplace_back(term, pod_.pod);
  }
  const auto isBehindIt = [&](const Pod& other) {
    if (antiAffinity.code == reason::kPodAntiAffinity) {
      return std::ranges::any_of(unwanted, [&](const PodMatcher& it) { return cluster_.matches(it, other); });
    }
    return std::ranges::any_of(other.constraints->antiAffinity, [&](const PodAffinityTerm& term) {
      return term.topologyKey == topologyKey && cluster_.matches(PodMatcher(term, other), pod_.pod);
    });
  };
  const Topology& topology = cluster_.topology(topologyKey);
  for (const NodeId node : cluster_.nodes()) {
    for (const Pod* other : cluster_.podsOn(node)) {
      if (isBehindIt(*other)) entry->second[topology.domainOf[node]].push_back(other);
    }
  }
  return entry->second;
}

std::vector<const Pod*> Culprits::behind(const Reason& reason, NodeId node) {
  std::vector<const Pod*> pods;
  if (reason.code == reason::kHostPort) {
    for (const Pod* other : cluster_.podsOn(node)) {
      const auto isHeld = [&](const HostPort& port) { return holdsPort(*other, port); };
      if (std::ranges::any_of(pod_.constraints->hostPorts, isHeld)) pods.push_back(other);
    }
  } else if (reason.code == reason::kPodAntiAffinity || reason.code == reason::kExistingAntiAffinity) {
    const int domain = cluster_.topology(reason.subject).domainOf[node];
    if (const auto* found = lookup(byDomain(reason), domain)) {
      pods.assign(found->begin(), found->begin() + std::min(std::ssize(*found), kMaxPods));
    }
  }
  return pods;
}

}  // namespace allot
