#include "core/placement/advice/node_labels.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "shared/base/spelling.h"

namespace allot {
namespace {

Selector unmetOf(Selector selector, const Labels& labels) {
  std::erase_if(selector, [&](const Requirement& requirement) { return matches({requirement}, labels); });
  return selector;
}

/// Whether the two are members of one series, as "zone-a" and "zone-c" or "m5.large" and "m6.large" are.
bool areSiblings(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  const auto isLetter = [](char it) { return std::isalpha(static_cast<unsigned char>(it)) != 0; };
  for (size_t i = 0; i < a.size(); ++i) {
    const bool isLoneLastLetter = i + 1 == a.size() && (i == 0 || !isLetter(a[i - 1]));
    if (a[i] != b[i] && (isLetter(a[i]) || isLetter(b[i])) && !isLoneLastLetter) return false;
  }
  return true;
}

/// Empty where none of `known` is likely to be meant.
std::string meantBy(const std::string& given, const std::set<std::string>& known) {
  std::string closest = closestName(given, {known.begin(), known.end()});
  if (lowercase(closest) == lowercase(given)) return closest;
  // One letter tells "cpu" from "gpu".
  constexpr size_t kShortWord = 3;
  const bool bothAreShort = given.size() <= kShortWord && closest.size() <= kShortWord;
  return bothAreShort || areSiblings(given, closest) ? "" : closest;
}

std::optional<change::CorrectLabel> correctionOf(const Requirement& wanted, const ClusterState& cluster) {
  const bool needsValue = wanted.op == Requirement::Operator::In;
  if (!needsValue && wanted.op != Requirement::Operator::Exists) return std::nullopt;

  std::set<std::string> values;
  for (const auto& entry : cluster.topology(wanted.key).domains) values.insert(entry.first);
  if (!values.empty()) {
    const auto isOnSomeNode = [&](const std::string& value) { return values.contains(value); };
    if (!needsValue || std::ranges::any_of(wanted.values, isOnSomeNode)) return std::nullopt;
    for (const std::string& value : wanted.values) {
      if (std::string meant = meantBy(value, values); !meant.empty()) return {{wanted.key, value, wanted.key, meant}};
    }
    return std::nullopt;
  }

  // No node has the key. Another key is a candidate only if it has a value that the pod wants.
  const std::string value = wanted.values.empty() ? "" : wanted.values.front();
  std::set<std::string> keys;
  for (const NodeId node : cluster.nodes()) {
    for (const auto& label : cluster.node(node).labels) {
      if (!needsValue || label.second == value) keys.insert(label.first);
    }
  }
  const std::string meant = meantBy(wanted.key, keys);
  if (meant.empty()) return std::nullopt;
  return {{wanted.key, value, meant, value}};
}

}  // namespace

Selector unmetRequirements(const Constraints& constraints, const Node& node) {
  std::optional<Selector> ofNearestTerm;
  for (const NodeSelectorTerm& term : constraints.nodeAffinity) {
    Selector ofTerm = unmetOf(term.labels, node.labels);
    if (!ofNearestTerm || ofTerm.size() < ofNearestTerm->size()) ofNearestTerm = std::move(ofTerm);
  }
  Selector unmet = unmetOf(selectorOf(constraints.nodeSelector), node.labels);
  if (ofNearestTerm) unmet.insert(unmet.end(), ofNearestTerm->begin(), ofNearestTerm->end());
  return unmet;
}

std::vector<change::CorrectLabel> likelyTypos(const Constraints& constraints, const ClusterState& cluster) {
  Selector all = selectorOf(constraints.nodeSelector);
  for (const NodeSelectorTerm& term : constraints.nodeAffinity) {
    for (const Requirement& requirement : term.labels) {
      if (std::ranges::count(all, requirement) == 0) all.push_back(requirement);
    }
  }
  std::vector<change::CorrectLabel> typos;
  for (const Requirement& requirement : all) {
    if (auto typo = correctionOf(requirement, cluster)) typos.push_back(std::move(*typo));
  }
  return typos;
}

}  // namespace allot
