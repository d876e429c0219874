#include "core/placement/room.h"

#include "core/placement/domains.h"
#include "shared/base/error.h"

namespace allot {
namespace {

using Kind = Obstacle::Kind;

constexpr size_t kMaxStandings = 1024;
/// No sum of these overflows, even times 100. A larger request fits no real node either way.
constexpr int64_t kHuge = int64_t{1} << 55;
const std::string kPodCount(kPods);

std::string lackOf(const std::string& resource) {
  return resource == kPods ? "Too many pods" : "Insufficient " + resource;
}

int64_t bounded(Amount amount) { return std::min(amount.value, kHuge); }

/// Wraps round, so that taking a pod off always undoes putting it on.
void addTo(int64_t& total, int64_t amount) {
  total = static_cast<int64_t>(static_cast<uint64_t>(total) + static_cast<uint64_t>(amount));
}

}  // namespace

Room::Room(const Snapshot& snapshot, Gaps& gaps, Strategy strategy)
    : strategy_(strategy),
      domains_(domainsOf(snapshot)),
      neighbours_(nodes_, podsOn_, snapshot.all<Namespace>().notingGap(gaps)) {
  for (const auto& entry : snapshot.nodes()) {
    nodes_.push_back(entry.second.get());
    loads_.push_back({0, 0, bounded(amountIn(entry.second->allocatable, kCpu)),
                      bounded(amountIn(entry.second->allocatable, kMemory))});
  }
  podsOn_.resize(size());
  for (size_t i = 0; i < size(); ++i) {
    for (const Pod* pod : snapshot.podsOn(nodes_[i]->name)) {
      if (!pod->finished()) add(*pod, i);
    }
  }
}

std::optional<size_t> Room::numberOf(std::string_view name) const {
  const auto found =
      std::partition_point(nodes_.begin(), nodes_.end(), [&](const Node* node) { return node->name < name; });
  return found != nodes_.end() && (*found)->name == name ? std::optional(found - nodes_.begin()) : std::nullopt;
}

std::vector<int64_t>& Room::freeOf(const std::string& resource) {
  const auto [at, isNew] = free_.try_emplace(resource);
  for (size_t i = 0; isNew && i < size(); ++i) {
    // Every real node states its pods; one in a file that doesn't is taken to have room for any number.
    const bool unstated =
        resource == kPods && !nodes_[i]->allocatable.contains(kPods) && !nodes_[i]->allocatable.empty();
    at->second.push_back(unstated ? kHuge : std::min(amountIn(nodes_[i]->allocatable, resource).value, kHuge - 1));
  }
  return at->second;
}

void Room::account(const Pod& pod, size_t node, int change) {
  for (const auto& [resource, amount] : pod.effective->requests)
    addTo(freeOf(resource)[node], -change * bounded(amount));
  freeOf(kPodCount)[node] -= change;
  addTo(loads_[node].cpu, change * bounded(pod.effective->scoredCpu));
  addTo(loads_[node].memory, change * bounded(pod.effective->scoredMemory));
  neighbours_.note(pod, node, change);
}

void Room::add(const Pod& pod, size_t node) {
  podsOn_[node].push_back(&pod);
  account(pod, node, 1);
}

void Room::remove(const Pod& pod, size_t node) {
  if (std::erase(podsOn_[node], &pod) > 0) account(pod, node, -1);
}

void Room::addStandingObstacles(const Pod& pod, const Constraints& constraints, size_t number,
                                std::vector<Obstacle>& found) const {
  const Node& node = *nodes_[number];
  // A pod that names its node never meets the scheduler, and the kubelet minds only NoExecute taints.
  const bool named = !pod.node.empty();
  if (std::string reason = named ? "" : domainObstacle(domains_, pod, node.labels); !reason.empty())
    found.push_back({Kind::Domain, std::move(reason)});
  if (!named && node.unschedulable &&
      !tolerates(constraints.tolerations, {"node.kubernetes.io/unschedulable", "", "NoSchedule"})) {
    found.push_back({Kind::Cordon, "node(s) were unschedulable"});
  }
  if (named && pod.node != node.name) found.push_back({Kind::NodeName, "node(s) didn't match the requested node name"});
  for (const Taint& taint : node.taints) {
    if (tolerates(constraints.tolerations, taint) || (named && taint.effect != "NoExecute")) continue;
    if (node.unschedulable && taint.key == "node.kubernetes.io/unschedulable") continue;  // The cordon, once more.
    found.push_back({Kind::Taint, "node(s) had untolerated taint(s)",
                     fmt::format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value, taint.effect)});
  }
  if (!selectsNode(constraints, node.name, node.labels))
    found.push_back({Kind::Affinity, "node(s) didn't match Pod's node affinity/selector"});
}

const Room::Standing& Room::standing(const Pod& pod, const Subset* subset) {
  const std::tuple key(pod.constraints.get(), subset, pod.node, pod.isDaemonOrStatic());
  if (const Standing* known = lookup(standings_, key)) return *known;
  if (standings_.size() >= kMaxStandings) standings_.clear();
  Standing& made = standings_[key] = {pod.constraints, pod.constraints};
  if (subset != nullptr) {
    auto held = std::make_shared<Constraints>(*pod.constraints);
    held->nodeAffinity = withRequirements(held->nodeAffinity, subset->nodes);
    for (const Toleration& toleration : subset->tolerations) {
      if (std::ranges::count(held->tolerations, toleration) == 0) held->tolerations.push_back(toleration);
    }
    made.constraints = std::move(held);
  }
  std::vector<Obstacle> found;
  for (uint32_t node = 0; node < size(); ++node, found.clear()) {
    addStandingObstacles(pod, *made.constraints, node, found);
    if (found.empty()) made.open.push_back(node);
  }
  return made;
}

const ConstraintsPtr& Room::within(const Pod& pod, const Subset* subset) { return standing(pod, subset).constraints; }

Room::Trial Room::prepare(const Pod& pod, const Subset* subset) {
  Trial trial{pod, standing(pod, subset), {{&kPodCount, freeOf(kPodCount).data(), 1}}};
  for (const auto& [resource, amount] : pod.effective->requests) {
    if (amount > Amount()) trial.needs.push_back({&resource, freeOf(resource).data(), bounded(amount)});
  }
  if (pod.node.empty()) trial.fences = neighbours_.fences(pod, *trial.standing.constraints);
  return trial;
}

bool Room::portsTaken(const Constraints& constraints, size_t node) const {
  for (const HostPort& wanted : constraints.hostPorts) {
    for (const Pod* other : podsOn_[node]) {
      for (const HostPort& used : other->constraints->hostPorts) {
        if (used.port == wanted.port && used.protocol == wanted.protocol &&
            (used.ip.empty() || wanted.ip.empty() || used.ip == wanted.ip))
          return true;
      }
    }
  }
  return false;
}

inline bool Room::passes(const Trial& trial, size_t node) const {
  for (const Need& need : trial.needs) {
    if (need.free[node] < need.amount) return false;
  }
  for (const auto& fence : trial.fences) {
    if (!fence.against(node).empty()) return false;
  }
  return trial.standing.constraints->hostPorts.empty() || !portsTaken(*trial.standing.constraints, node);
}

inline int64_t Room::score(const EffectiveRequests& demand, size_t node) const {
  const auto part = [&](int64_t requested, int64_t allocatable) {
    const int64_t taken = std::clamp<int64_t>(requested, 0, allocatable);
    return allocatable == 0 ? 0
                            : (strategy_ == Strategy::MostRequested ? taken : allocatable - taken) * 100 / allocatable;
  };
  const Load& load = loads_[node];
  const int64_t sum = part(load.cpu + bounded(demand.scoredCpu), load.allocatableCpu) +
                      part(load.memory + bounded(demand.scoredMemory), load.allocatableMemory);
  return load.allocatableCpu > 0 && load.allocatableMemory > 0 ? sum / 2 : sum;
}

std::optional<size_t> Room::best(const Pod& pod, const Subset* subset) {
  const Trial trial = prepare(pod, subset);
  std::optional<size_t> chosen;
  int64_t highest = -1;
  for (const uint32_t node : trial.standing.open) {
    if (!passes(trial, node)) continue;
    if (const int64_t points = score(*pod.effective, node); points > highest) {
      highest = points;
      chosen = node;
    }
  }
  return chosen;
}

std::vector<Obstacle> Room::obstaclesIn(const Trial& trial, size_t node) const {
  std::vector<Obstacle> found;
  const Constraints& constraints = *trial.standing.constraints;
  addStandingObstacles(trial.pod, constraints, node, found);
  if (portsTaken(constraints, node))
    found.push_back({Kind::Ports, "node(s) didn't have free ports for the requested pod ports"});
  for (const Need& need : trial.needs) {
    if (need.free[node] >= need.amount) continue;
    found.push_back({Kind::Resources, lackOf(*need.resource), *need.resource, Amount(need.amount - need.free[node])});
  }
  for (const auto& fence : trial.fences) {
    if (const auto reason = fence.against(node); !reason.empty())
      found.push_back({fence.isSpread ? Kind::Spread : Kind::Neighbours, std::string(reason)});
  }
  return found;
}

std::vector<Obstacle> Room::obstaclesOn(const Pod& pod, size_t node) {
  return obstaclesIn(prepare(pod, nullptr), node);
}

std::vector<std::vector<Obstacle>> Room::obstacles(const Pod& pod, const Subset* subset) {
  const Trial trial = prepare(pod, subset);
  std::vector<std::vector<Obstacle>> all;
  all.reserve(size());
  for (size_t node = 0; node < size(); ++node) all.push_back(obstaclesIn(trial, node));
  return all;
}

Reasons Room::reasons(const Pod& pod, const Subset* subset) {
  const Trial trial = prepare(pod, subset);
  Reasons reasons;
  // Most nodes only lack room, which is counted without making a string for each.
  std::vector<int64_t> lacking(trial.needs.size());
  auto open = trial.standing.open.begin();
  for (size_t node = 0; node < size(); ++node) {
    const bool isOpen = open != trial.standing.open.end() && *open == node;
    if (isOpen) ++open;
    bool counted = false;
    for (size_t i = 0; isOpen && trial.standing.constraints->hostPorts.empty() && i < lacking.size(); ++i) {
      const bool lacks = trial.needs[i].free[node] < trial.needs[i].amount;
      lacking[i] += lacks ? 1 : 0;
      counted = counted || lacks;
    }
    if (counted) continue;
    for (const auto& words : schedulerWords(obstaclesIn(trial, node))) ++reasons[{reason::kUnknown, "", words}];
  }
  for (size_t i = 0; i < lacking.size(); ++i) {
    if (lacking[i] > 0) reasons[{reason::kUnknown, "", lackOf(*trial.needs[i].resource)}] += lacking[i];
  }
  if (size() == 0) reasons[{reason::kNoNodes, "", "no nodes available to schedule pods"}] = 0;
  return reasons;
}

std::vector<std::string> schedulerWords(const std::vector<Obstacle>& obstacles) {
  std::vector<std::string> words;
  for (const Obstacle& obstacle : obstacles) {
    if (words.empty() || (obstacle.kind == Kind::Resources && obstacles.front().kind == Kind::Resources))
      words.push_back(obstacle.reason);
  }
  return words;
}

}  // namespace allot
