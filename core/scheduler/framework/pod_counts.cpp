#include "core/scheduler/framework/pod_counts.h"

#include <algorithm>
#include <set>
#include <utility>

namespace allot {

/// Each kept count has an entry for every node, so their number is bounded.
static constexpr size_t kMaxKeptCounts = 256;

void PodCounts::BoundPods::remove(BoundPod pod) {
  // The pod that was bound last is the likeliest to go.
  constexpr std::ptrdiff_t kMaxSearched = 64;
  const auto end = pods_.rbegin() + std::min(kMaxSearched, std::ssize(pods_));
  if (const auto found = std::find(pods_.rbegin(), end, pod); found != end) {
    *found = pods_.back();
    pods_.pop_back();
    return;
  }
  removed_.push_back(pod);
  if (2 * removed_.size() > pods_.size()) all();
}

const std::vector<PodCounts::BoundPod>& PodCounts::BoundPods::all() {
  if (removed_.empty()) return pods_;
  std::ranges::sort(pods_);
  std::ranges::sort(removed_);
  std::vector<BoundPod> left;
  std::ranges::set_difference(pods_, removed_, std::back_inserter(left));
  pods_ = std::move(left);
  removed_.clear();
  return pods_;
}

PodCounts::PodsByValue& PodCounts::podsWithLabel(const std::string& key) {
  const auto [entry, isNew] = byLabel_.try_emplace(key);
  PodsByValue& byValue = entry->second;
  if (!isNew) return byValue;
  for (NodeId node = 0; node < pods_.size(); ++node) {
    for (const Pod* pod : pods_[node]) {
      if (const std::string* value = lookup(pod->labels, key)) byValue[*value][pod->ns].add({pod, node});
    }
  }
  return byValue;
}

PodCounts::Shortlist PodCounts::podsThatMeet(const Requirement& requirement, const PodMatcher& matcher) {
  PodsByValue& byValue = podsWithLabel(requirement.key);
  const std::set<std::string> values(requirement.values.begin(), requirement.values.end());
  Shortlist shortlist;
  for (const std::string& value : values) {
    auto* byNamespace = lookup(byValue, value);
    if (byNamespace == nullptr) continue;
    for (auto& [ns, pods] : *byNamespace) {
      if (!matcher.mayMatchIn(ns)) continue;
      shortlist.lists.push_back(&pods.all());
      shortlist.pods += shortlist.lists.back()->size();
    }
  }
  return shortlist;
}

std::optional<PodCounts::Shortlist> PodCounts::shortlistFor(const PodMatcher& matcher) {
  const std::optional<Selector>& selector = matcher.selector();
  if (!selector) return Shortlist();
  std::optional<Shortlist> shortest;
  for (const Requirement& requirement : *selector) {
    if (requirement.op != Requirement::Operator::In) continue;
    Shortlist shortlist = podsThatMeet(requirement, matcher);
    // To index another label would cost more than it could save.
    if (shortlist.pods <= pods_.size()) return shortlist;
    if (!shortest || shortlist.pods < shortest->pods) shortest = std::move(shortlist);
  }
  return shortest;
}

void PodCounts::add(Counts& counts, const Pod& pod, NodeId node, int change) const {
  if (counts.terminating == Terminating::Skip && pod.terminating) return;
  const auto selects = [&](const PodMatcher& matcher) { return matcher.matches(pod, namespaces_); };
  if (std::ranges::all_of(counts.matchers, selects)) counts.tally->add(node, change);
}

void PodCounts::countAfresh(Counts& counts) {
  if (const std::optional<Shortlist> shortlist = shortlistFor(counts.matchers.front())) {
    for (const std::vector<BoundPod>* list : shortlist->lists) {
      for (const BoundPod& bound : *list) add(counts, *bound.pod, bound.node, 1);
    }
    return;
  }
  for (NodeId node = 0; node < pods_.size(); ++node) {
    for (const Pod* pod : pods_[node]) add(counts, *pod, node, 1);
  }
}

void PodCounts::keep(Counts counts) {
  keptByKey_.emplace(counts.key, kept_.size());
  if (const auto& selector = counts.matchers.front().selector()) keptBySelector_.add(*selector, kept_.size());
  kept_.push_back(std::move(counts));
}

void PodCounts::dropUnusedCounts() {
  keptByKey_.clear();
  keptBySelector_ = {};
  for (Counts& counts : std::exchange(kept_, {})) {
    if (counts.tally.use_count() > 1) keep(std::move(counts));
  }
}

PodTallyPtr PodCounts::count(std::vector<PodMatcher> matchers, Terminating terminating) {
  std::string key = terminating == Terminating::Skip ? "live" : "";
  for (const PodMatcher& matcher : matchers) key += ";" + matcher.key();
  if (const size_t* known = lookup(keptByKey_, key)) return kept_[*known].tally;

  if (kept_.size() >= kMaxKeptCounts) dropUnusedCounts();
  keep({std::move(key), std::move(matchers), terminating, std::make_shared<PodTally>(pods_.size())});
  countAfresh(kept_.back());
  return kept_.back().tally;
}

void PodCounts::podMoved(const Pod& pod, NodeId node, int change) {
  keptBySelector_.forEachCandidate(pod.labels, [&](size_t id) { add(kept_[id], pod, node, change); });
  for (auto& [key, byValue] : byLabel_) {
    const std::string* value = lookup(pod.labels, key);
    if (value == nullptr) continue;
    BoundPods& pods = byValue[*value][pod.ns];
    if (change > 0) {
      pods.add({&pod, node});
    } else {
      pods.remove({&pod, node});
    }
  }
}

void PodCounts::nodeAdded(NodeId node) {
  for (Counts& counts : kept_) counts.tally->nodeAdded(node);
}

}  // namespace allot
