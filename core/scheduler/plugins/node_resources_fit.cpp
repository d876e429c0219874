#include <fmt/core.h>

#include <algorithm>

#include "core/scheduler/plugins/make_plugin.h"
#include "shared/model/quantity.h"

namespace allot {
namespace {

/// Amounts are capped at this, so that a sum of them times 100 can't overflow. A larger request fits no real node.
constexpr int64_t kMaxAmount = int64_t{1} << 55;

int64_t capped(Amount amount) { return std::min(amount.value, kMaxAmount); }

/// Wraps around where a saturating sum would stick, so that evicting a pod always undoes binding it.
void addWrapping(int64_t& total, int64_t amount) {
  total = static_cast<int64_t>(static_cast<uint64_t>(total) + static_cast<uint64_t>(amount));
}

int64_t allocatableOf(const Node& node, std::string_view resource) {
  // Every real node states its number of pods. One in a file that states only other resources takes any number.
  if (resource == kPods && !node.allocatable.contains(kPods) && !node.allocatable.empty()) return kMaxAmount;
  return std::min(amountIn(node.allocatable, resource).value, kMaxAmount - 1);
}

/// Not rounded, since it may be copied into a spec.
std::string formatExactly(std::string_view resource, Amount amount) {
  if (resource != kCpu) return formatQuantity(amount);
  return amount.value % 1000 == 0 ? std::to_string(amount.value / 1000) : fmt::format("{}m", amount.value);
}

}  // namespace

/// Keeps a pod off nodes that lack room for its requests, and scores a node by how full of CPU and memory it would be.
class NodeResourcesFit final : public Plugin {
 public:
  explicit NodeResourcesFit(const PluginContext& context)
      : Plugin(context, {.name = "NodeResourcesFit", .reportsEveryReason = true}), strategy_(context.strategy) {
    for (const NodeId node : cluster().nodes()) nodeAdded(node);
    for (const NodeId node : cluster().nodes()) {
      for (const Pod* pod : cluster().podsOn(node)) podMoved(*pod, node, 1);
    }
  }

  void filter(const PodToPlace& pod, Candidates& candidates) override {
    require(kPods, 1, candidates);
    for (const auto& [resource, amount] : pod.pod.effective->requests) {
      if (amount > Amount()) require(resource, capped(amount), candidates);
    }
  }

  void score(const PodToPlace& pod, const NodeSet& nodes, std::span<int64_t> scores) override {
    const int64_t cpu = capped(pod.pod.effective->scoredCpu);
    const int64_t memory = capped(pod.pod.effective->scoredMemory);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Load& load = loads_[nodes[i]];
      const int64_t sum =
          percentage(load.cpu + cpu, load.allocatableCpu) + percentage(load.memory + memory, load.allocatableMemory);
      // It is the mean over the resources that the node has.
      scores[i] += load.allocatableCpu > 0 && load.allocatableMemory > 0 ? sum / 2 : sum;
    }
  }

  std::string remedy(const PodToPlace& pod, const Node& node, const Obstacle& obstacle) const override {
    const std::string& resource = obstacle.reason.subject;
    if (resource == kPods) return fmt::format("take {} off {}", counted(obstacle.missing.value, "pod"), node.name);

    const Amount request = amountIn(pod.pod.effective->requests, resource);
    std::vector<std::string> ways;
    if (obstacle.missing < request) {
      constexpr int64_t kMebibyte = 1 << 20;
      Amount free = request - obstacle.missing;
      if (resource == kMemory && free.value > kMebibyte) free.value -= free.value % kMebibyte;
      ways.push_back(fmt::format("lower its {} request from {} to {}", resource, formatExactly(resource, request),
                                 formatExactly(resource, free)));
    }
    if (amountIn(node.allocatable, resource) >= request) {
      ways.push_back(fmt::format("free {} of {} on {}", display(resource, obstacle.missing), resource, node.name));
    }
    if (ways.empty()) return fmt::format("add a node with {} of {}", formatExactly(resource, request), resource);
    return join(ways, ", or ");
  }

  void podMoved(const Pod& pod, NodeId node, int change) override {
    for (const auto& [resource, amount] : pod.effective->requests) {
      addWrapping(freeOf(resource)[node], -change * capped(amount));
    }
    freeOf(kPods)[node] -= change;
    addWrapping(loads_[node].cpu, change * capped(pod.effective->scoredCpu));
    addWrapping(loads_[node].memory, change * capped(pod.effective->scoredMemory));
  }

  void nodeAdded(NodeId id) override {
    const Node& node = cluster().node(id);
    setEntry(loads_, id,
             Load{.allocatableCpu = capped(amountIn(node.allocatable, kCpu)),
                  .allocatableMemory = capped(amountIn(node.allocatable, kMemory))});
    for (auto& [resource, free] : free_) setEntry(free, id, allocatableOf(node, resource));
  }

 private:
  /// What a node's score is made of. Here a container without a request counts as 100m and 200Mi.
  struct Load {
    int64_t cpu = 0;
    int64_t memory = 0;
    int64_t allocatableCpu = 0;
    int64_t allocatableMemory = 0;
  };

  /// By node. No pod on any node requests a resource that is asked for here for the first time.
  std::vector<int64_t>& freeOf(std::string_view resource) {
    if (std::vector<int64_t>* known = lookup(free_, resource)) return *known;
    std::vector<int64_t>& free = free_[std::string(resource)];
    for (NodeId id = 0; id < cluster().idLimit(); ++id) free.push_back(allocatableOf(cluster().node(id), resource));
    return free;
  }

  void require(std::string_view resource, int64_t amount, Candidates& candidates) {
    const int64_t* free = freeOf(resource).data();
    const auto why = [&] {
      const std::string name(resource);
      return Reason(reason::kInsufficient, name, resource == kPods ? "Too many pods" : "Insufficient " + name);
    };
    candidates.ruleOut([=](NodeId node) { return free[node] < amount; }, why,
                       [=](NodeId node) { return Amount(amount - free[node]); });
  }

  /// The share of one resource that would be left, or with MostRequested the share that would be taken.
  int64_t percentage(int64_t requested, int64_t allocatable) const {
    if (allocatable == 0) return 0;
    const int64_t taken = std::clamp<int64_t>(requested, 0, allocatable);
    return (strategy_ == Strategy::MostRequested ? taken : allocatable - taken) * 100 / allocatable;
  }

  Strategy strategy_;
  ByName<std::vector<int64_t>> free_;  ///< By resource, then by node.
  std::vector<Load> loads_;            ///< By node.
};

template std::unique_ptr<Plugin> makePlugin<NodeResourcesFit>(const PluginContext&);

}  // namespace allot
