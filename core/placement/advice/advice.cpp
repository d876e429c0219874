#include "core/placement/advice/advice.h"

#include <algorithm>
#include <array>

#include "core/placement/advice/culprits.h"
#include "core/placement/advice/node_labels.h"
#include "core/placement/advice/taints.h"
#include "core/placement/advice/trial.h"

namespace allot {
namespace {

constexpr size_t kMaxNodesTried = 20;
constexpr size_t kMaxSteps = 5;
constexpr size_t kMaxPodsToMove = 3;

constexpr std::array<std::string_view, 5> kPluginsWithRemedies{"VolumeRestrictions", "NodeVolumeLimits",
                                                               "VolumeBinding", "VolumeZone", "DynamicResources"};

using Changes = std::vector<ProposedChange>;

bool hasReason(const std::vector<Obstacle>& obstacles, std::string_view code) {
  return std::ranges::any_of(obstacles, [&](const Obstacle& obstacle) { return obstacle.reason.code == code; });
}

/// Memory in whole mebibytes is what people write.
Amount roundedDown(std::string_view resource, Amount amount) {
  constexpr int64_t kMebibyte = 1 << 20;
  const bool isBytes = resource == kMemory || resource == "ephemeral-storage";
  return isBytes && amount.value > kMebibyte ? Amount(amount.value - amount.value % kMebibyte) : amount;
}

/// Takes what is missing from the container that requests most.
std::optional<change::LowerRequest> loweringFor(const Pod& pod, const Node& node, const Obstacle& obstacle) {
  const std::string& resource = obstacle.reason.subject;
  const std::vector<Container>& containers = pod.effective->containers;
  if (containers.empty() || pod.effective->hasPodResources) return std::nullopt;
  const Container& largest =
      *std::ranges::max_element(containers, {}, [&](const Container& it) { return amountIn(it.requests, resource); });
  const Amount from = amountIn(largest.requests, resource);
  if (from <= obstacle.missing) return std::nullopt;
  const Amount to = roundedDown(resource, from - obstacle.missing);
  // Nobody cuts a request to a sliver because the nodes are full. One that exceeds the whole node may be a slip.
  constexpr double kSmallestShare = 0.25;
  if (to / from < kSmallestShare && from <= amountIn(node.allocatable, resource)) return std::nullopt;
  return change::LowerRequest{largest.name, containers.size() == 1, resource, from, to};
}

class Adviser {
 public:
  Adviser(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod, const std::vector<RankedNode>& nodes)
      : snapshot_(snapshot), simulation_(simulation), pod_(pod), nodes_(nodes), culprits_(simulation.cluster(), pod) {
    selectsNoNode_ =
        std::ranges::all_of(nodes, [](const RankedNode& it) { return hasReason(it.obstacles, reason::kNodeAffinity); });
  }

  std::optional<Advice> advise() {
    if (nodes_.empty()) return std::nullopt;
    if (std::optional<Advice> advice = afterCorrectingTypos()) return advice;

    std::optional<Advice> advice = onNearestPossible(nodes_, {});
    if (advice) {
      // Where a toleration or a repair is enough, nobody would buy a node.
      const auto& obstacles = std::ranges::find(nodes_, advice->node, &RankedNode::id)->obstacles;
      if (!hasReason(obstacles, reason::kUntoleratedTaint) && !hasReason(obstacles, reason::kUnschedulable)) {
        advice->newNode = newNodeLike(advice->node);
      }
      return advice;
    }
    for (size_t i = 0; i < std::min(nodes_.size(), kMaxNodesTried); ++i) {
      if (auto newNode = newNodeLike(nodes_[i].id)) return Advice{.node = nodes_[i].id, .newNode = std::move(newNode)};
    }
    return std::nullopt;
  }

 private:
  const Node& nodeOf(NodeId id) const { return simulation_.cluster().node(id); }

  /// Empty where one of the changes can't be made.
  std::optional<std::vector<Obstacle>> obstaclesAfter(const Changes& changes, NodeId node) {
    Trial trial(snapshot_, simulation_, pod_, node);
    for (const ProposedChange& change : changes) {
      if (!trial.apply(change)) return std::nullopt;
    }
    return trial.obstacles();
  }

  bool fitsAfter(const Changes& changes, NodeId node) {
    const auto obstacles = obstaclesAfter(changes, node);
    return obstacles && obstacles->empty();
  }

  /// The correction decides which nodes are near, so they are ranked again.
  std::optional<Advice> afterCorrectingTypos() {
    if (!selectsNoNode_) return std::nullopt;
    const std::vector<change::CorrectLabel> typos = likelyTypos(*pod_.constraints, simulation_.cluster());
    if (typos.empty()) return std::nullopt;
    const Changes corrections(typos.begin(), typos.end());
    std::vector<RankedNode> selected;
    {
      Trial trial(snapshot_, simulation_, pod_, nodes_.front().id);
      for (const ProposedChange& correction : corrections) {
        if (!trial.apply(correction)) return std::nullopt;
      }
      selected = nearestFirst(trial.pod(), simulation_.diagnose(trial.pod()));
    }
    std::erase_if(selected, [](const RankedNode& it) { return hasReason(it.obstacles, reason::kNodeAffinity); });
    if (std::optional<Advice> advice = onNearestPossible(selected, corrections)) return advice;

    // The advice below would be a node with the misspelt label, so one with the right label comes first.
    if (selected.empty()) return std::nullopt;
    Changes changes = corrections;
    changes.emplace_back(copyOf(selected.front().id, {}));
    if (!fitsAfter(changes, selected.front().id)) return std::nullopt;
    return Advice{selected.front().id, oneStepEach(changes)};
  }

  static std::vector<Changes> oneStepEach(const Changes& changes) {
    std::vector<Changes> steps;
    for (const ProposedChange& change : changes) steps.push_back({change});
    return steps;
  }

  std::optional<Advice> onNearestPossible(const std::vector<RankedNode>& nodes, const Changes& given) {
    for (size_t i = 0; i < std::min(nodes.size(), kMaxNodesTried); ++i) {
      if (std::optional<Advice> advice = onNode(nodes[i].id, given)) return advice;
    }
    return std::nullopt;
  }

  /// Lifts one obstacle after another, since a change may lift more than its own, or bring a new one to light.
  std::optional<Advice> onNode(NodeId node, Changes chosen) {
    Advice advice{node, oneStepEach(chosen)};
    for (auto left = obstaclesAfter(chosen, node); !left->empty(); left = obstaclesAfter(chosen, node)) {
      if (chosen.size() >= kMaxSteps) return std::nullopt;
      Changes options = optionsFor(left->front(), node);
      std::erase_if(options, [&](const ProposedChange& option) { return !lifts(chosen, option, left->front(), node); });
      if (options.empty()) return std::nullopt;
      chosen.push_back(options.front());
      advice.steps.push_back(std::move(options));
    }
    // So far only the first option of each step is known to work with the other steps.
    for (size_t step = 0; step < advice.steps.size(); ++step) {
      Changes& options = advice.steps[step];
      const auto failsInstead = [&](const ProposedChange& option) {
        Changes others = chosen;
        others[step] = option;
        return !fitsAfter(others, node);
      };
      options.erase(std::remove_if(options.begin() + 1, options.end(), failsInstead), options.end());
    }
    return advice;
  }

  bool lifts(Changes chosen, const ProposedChange& option, const Obstacle& obstacle, NodeId node) {
    chosen.push_back(option);
    const auto left = obstaclesAfter(chosen, node);
    return left && std::ranges::count(*left, obstacle.reason, &Obstacle::reason) == 0;
  }

  /// What an operator might do about it, likeliest first.
  Changes optionsFor(const Obstacle& obstacle, NodeId node) {
    const Reason& why = obstacle.reason;
    if (why.code == reason::kInsufficient) return optionsForRoom(obstacle, nodeOf(node));
    if (why.code == reason::kUntoleratedTaint) return optionsForTaint(why.subject, nodeOf(node));
    if (why.code == reason::kUnschedulable) return {change::Uncordon{}};
    if (why.code == reason::kNodeAffinity) return optionsForSelector(nodeOf(node));
    if (why.code == reason::kOutsideDomain) return {change::UseDefaultScheduler{}};
    if (why.code == reason::kTopologySpread || why.code == reason::kTopologyLabel) {
      return {change::RelaxSpread{why.subject}};
    }
    if (why.code == reason::kPodAffinity) return {relaxedAffinity()};
    if (std::ranges::count(kPluginsWithRemedies, obstacle.plugin.name) > 0) {
      std::string remedy = simulation_.remedy(pod_, node, obstacle);
      return remedy.empty() ? Changes() : Changes{change::FollowRemedy{why, std::move(remedy)}};
    }
    return optionsForOtherPods(why, culprits_.behind(why, node));
  }

  Changes optionsForRoom(const Obstacle& obstacle, const Node& node) const {
    Changes options;
    if (auto lowering = loweringFor(pod_.pod, node, obstacle)) options.emplace_back(std::move(*lowering));
    options.emplace_back(change::FreeRoom{obstacle.reason.subject, obstacle.missing});
    return options;
  }

  static Changes optionsForTaint(const std::string& subject, const Node& node) {
    const TaintPurpose purpose = purposeOf(taintInSubject(subject));
    if (purpose == TaintPurpose::Reservation) return {};
    if (purpose == TaintPurpose::Dedication) return {change::Tolerate{subject}};
    change::RepairNode repair{node.taints};
    std::erase_if(repair.taints, [](const Taint& taint) {
      return purposeOf(taint) != TaintPurpose::Condition || taint.key == "node.kubernetes.io/unschedulable";
    });
    return {repair};
  }

  /// A selector that some node matches says where the pod is meant to run. So does what a ResourcePolicy has added.
  Changes optionsForSelector(const Node& node) const {
    const bool hasSubset = pod_.constraints != pod_.pod.constraints || pod_.pod.scheduling.assignment;
    if (!selectsNoNode_ || hasSubset) return {};
    return {change::DropRequirements{unmetRequirements(*pod_.constraints, node)}};
  }

  change::RelaxAffinity relaxedAffinity() const {
    change::RelaxAffinity relaxed;
    for (const PodAffinityTerm& term : pod_.constraints->affinity) {
      const std::string selector = formatSelector(term.selector.value_or(Selector()));
      relaxed.selectors.push_back(selector.empty() ? "any labels" : selector);
    }
    return relaxed;
  }

  Changes optionsForOtherPods(const Reason& why, const std::vector<const Pod*>& others) const {
    Changes options;
    if (!others.empty() && others.size() <= kMaxPodsToMove) options.emplace_back(change::MovePods{others});
    if (why.code == reason::kPodAntiAffinity) options.emplace_back(change::RelaxAntiAffinity{why.subject, others});
    if (why.code == reason::kExistingAntiAffinity) options.emplace_back(change::RelaxAntiAffinityOf{others});
    if (why.code == reason::kHostPort) {
      change::ChangeHostPorts ports{.holders = others};
      for (const HostPort& port : pod_.constraints->hostPorts) {
        // Without a holder on the node, it is a nominated pod that has the port.
        const auto holdsIt = [&](const Pod* other) { return holdsPort(*other, port); };
        if (others.empty() || std::ranges::any_of(others, holdsIt)) ports.ports.push_back(port.port);
      }
      options.emplace_back(std::move(ports));
    }
    return options;
  }

  /// A new node like `id`, but with `labels`, and large enough for the pod.
  change::AddNode copyOf(NodeId id, Labels labels) const {
    const Node& node = nodeOf(id);
    change::AddNode added{std::move(labels)};
    for (const auto& [resource, request] : pod_.pod.effective->requests) {
      Amount needed = request;
      for (const Pod* resident : simulation_.cluster().podsOn(id)) {
        if (resident->isDaemonOrStatic()) needed += amountIn(resident->effective->requests, resource);
      }
      if (request > Amount() && needed > amountIn(node.allocatable, resource)) added.room[resource] = request;
    }
    const auto isReserving = [](const Taint& taint) { return purposeOf(taint) == TaintPurpose::Reservation; };
    added.isAlike = added.labels.empty() && added.room.empty() && std::ranges::none_of(node.taints, isReserving);
    return added;
  }

  std::optional<change::AddNode> newNodeLike(NodeId id) {
    Labels labels;
    if (selectsNoNode_) {
      if (!likelyTypos(*pod_.constraints, simulation_.cluster()).empty()) return std::nullopt;
      for (const Requirement& unmet : unmetRequirements(*pod_.constraints, nodeOf(id))) {
        labels[unmet.key] = unmet.values.empty() ? "" : unmet.values.front();
      }
    }
    change::AddNode added = copyOf(id, std::move(labels));
    if (!fitsAfter({added}, id)) return std::nullopt;
    return added;
  }

  const Snapshot& snapshot_;
  Simulation& simulation_;
  PodToPlace pod_;
  const std::vector<RankedNode>& nodes_;
  Culprits culprits_;
  bool selectsNoNode_ = false;
};

}  // namespace

std::optional<Advice> advise(const Snapshot& snapshot, Simulation& simulation, const PodToPlace& pod,
                             const std::vector<RankedNode>& nodes) {
  return Adviser(snapshot, simulation, pod, nodes).advise();
}

std::string describeAdvice(const Advice& advice, const ClusterState& cluster) {
  const std::string& node = cluster.node(advice.node).name;
  std::vector<std::string> steps;
  for (const Changes& step : advice.steps) {
    std::vector<std::string> options;
    for (const ProposedChange& option : step) options.push_back(describeChange(option, node));
    // One remedy may answer several of a plugin's obstacles.
    if (std::string text = join(options, ", or "); std::ranges::count(steps, text) == 0) steps.push_back(text);
  }
  if (!advice.newNode) return join(steps, "; and ");
  std::string newNode = describeChange(*advice.newNode, node);
  if (steps.empty()) return newNode;
  return join(steps, "; and ") + (steps.size() == 1 ? ", or " : "; or else ") + newNode;
}

}  // namespace allot
