#include <algorithm>
#include <optional>
#include <set>

#include "core/scheduler/indexes/node_memo.h"
#include "core/scheduler/plugins/make_plugin.h"

namespace allot {
namespace {

using NodeNames = std::set<std::string>;

/// The names to which a term's `matchFields` limit it. Empty where they don't.
std::optional<NodeNames> nodesNamedBy(const NodeSelectorTerm& term) {
  std::optional<NodeNames> named;
  for (const Requirement& field : term.fields) {
    if (field.key != "metadata.name" || field.op != Requirement::Operator::In) continue;
    NodeNames names(field.values.begin(), field.values.end());
    if (named) std::erase_if(names, [&](const std::string& name) { return !named->contains(name); });
    named = std::move(names);
  }
  return named;
}

/// The scheduler looks at no other nodes than these, as for the pod of a DaemonSet. Empty where a term names none.
std::optional<NodeNames> nodesNamedBy(const PodToPlace& pod) {
  if (pod.constraints->nodeAffinity.empty() || pod.bypassesScheduler()) return std::nullopt;
  NodeNames all;
  for (const NodeSelectorTerm& term : pod.constraints->nodeAffinity) {
    std::optional<NodeNames> named = nodesNamedBy(term);
    if (!named) return std::nullopt;
    all.merge(*named);
  }
  return all;
}

int64_t weightOfMatching(const std::vector<PreferredNodeTerm>& terms, const Node& node) {
  int64_t sum = 0;
  for (const PreferredNodeTerm& term : terms) {
    const NodeSelectorTerm& wanted = term.preference;
    if (wanted.labels.empty() && wanted.fields.empty()) continue;
    if (!matches(wanted.labels, node.labels)) continue;
    if (wanted.fields.empty() || matches(wanted.fields, {{"metadata.name", node.name}})) sum += term.weight;
  }
  return sum;
}

}  // namespace

/// Keeps a pod on the nodes that match its nodeSelector and its required node affinity, and scores a node by the
/// preferred terms that it matches. The pod's profile may add terms of both sorts.
class NodeAffinity final : public Plugin {
 public:
  explicit NodeAffinity(const PluginContext& context) : Plugin(context, {.name = "NodeAffinity", .isStatic = true}) {}

  void preFilter(const PodToPlace& pod, Candidates& candidates) override {
    const std::optional<NodeNames> named = nodesNamedBy(pod);
    if (!named) return;
    if (named->empty()) return candidates.rejectPod(Reason(reason::kNodeAffinity, "", "pod affinity terms conflict"));
    candidates.ruleOut(
        [&](NodeId node) { return !named->contains(cluster().node(node).name); },
        [] { return Reason(reason::kNodeAffinity, "", "node(s) didn't satisfy plugin(s) [NodeAffinity]"); });
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    applyAddedAffinity(profileOf(pod).addedAffinity, candidates);
    if (pod.constraints->nodeSelector.empty() && pod.constraints->nodeAffinity.empty()) return;
    const std::optional<NodeNames> named = nodesNamedBy(pod);
    const auto isUnselected = [&](NodeId id) {
      const Node& node = cluster().node(id);
      const bool isRuledOutAlready = named && !named->contains(node.name);
      return !isRuledOutAlready && !selectsNode(*pod.constraints, node.name, node.labels);
    };
    candidates.ruleOut(isUnselected, [] {
      return Reason(reason::kNodeAffinity, "", "node(s) didn't match Pod's node affinity/selector");
    });
  }

  void score(const PodToPlace& pod, Scores& scores) override {
    const std::vector<PreferredNodeTerm>& own = pod.constraints->preferredNodes;
    const std::vector<PreferredNodeTerm>& added = profileOf(pod).addedPreferences;
    if (own.empty() && added.empty()) return;
    const std::vector<int>& weights = weights_.of(pod.constraints, cluster(), [&](const Node& node) {
      return weightOfMatching(own, node) + weightOfMatching(added, node);
    });
    const int highest = highestAmong(scores.nodes(), weights);
    if (highest == 0) return scores.giveAll(0);
    scores.give([&](NodeId node) { return kMaxScore * weights[node] / highest; });
  }

  void nodeAdded(NodeId /*node*/) override { weights_.clear(); }

 private:
  void applyAddedAffinity(const std::vector<NodeSelectorTerm>& terms, Candidates& candidates) const {
    if (terms.empty()) return;
    const auto isUnselected = [&](NodeId id) {
      const Node& node = cluster().node(id);
      return !matchesAny(terms, node.name, node.labels);
    };
    candidates.ruleOut(isUnselected, [] {
      return Reason(reason::kNodeAffinity, "addedAffinity", "node(s) didn't match scheduler-enforced node affinity");
    });
  }

  NodeMemo weights_;
};

template std::unique_ptr<Plugin> makePlugin<NodeAffinity>(const PluginContext&);

}  // namespace allot
