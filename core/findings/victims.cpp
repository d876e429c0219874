#include "core/findings/victims.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/accounting/pods.h"

namespace allot {
namespace {

constexpr size_t kMaxNamed = 3;
/// The priorities of the built-in classes system-cluster-critical and system-node-critical.
constexpr int64_t kClusterCritical = 2'000'000'000;
constexpr int64_t kNodeCritical = 2'000'001'000;

Amount assumedUsage(const Figures& memory) {
  if (memory.used) return *memory.used;
  if (memory.limits) return *memory.limits;
  return memory.requested.value_or(Amount()) + Amount(1);
}

/// What the kubelet writes to oom_score_adj for a container with this memory request.
double oomScoreAdjustment(const Pod& pod, Amount request, Amount capacity) {
  if (pod.effective->qos == Qos::Guaranteed || pod.priority >= kNodeCritical) return -997;
  if (pod.effective->qos == Qos::BestEffort) return 1000;
  return std::clamp(1000 - 1000 * (request / capacity), 3.0, 999.0);
}

/// The highest OOM score among the pod's containers.
double oomScore(const Snapshot& snapshot, const Pod& pod, Amount capacity) {
  double highest = -1000;
  for (const ContainerView& view : containersOf(snapshot, pod)) {
    if (view.container->role == Role::Init) continue;
    const Figures& memory = *lookup(view.resources, kMemory);
    const double score =
        1000 * (assumedUsage(memory) / capacity) + oomScoreAdjustment(pod, *memory.requested, capacity);
    highest = std::max(highest, score);
  }
  return highest;
}

/// The kubelet never evicts a static pod or a critical one.
bool isEvictable(const Pod& pod) {
  const bool isStatic = pod.cgroupUid != pod.uid;
  return !isStatic && pod.priority < kClusterCritical;
}

/// The pod with the lowest rank is evicted first.
using EvictionRank = std::tuple<bool, int64_t, Amount>;

EvictionRank evictionRank(const Snapshot& snapshot, const Pod& pod) {
  const Figures memory = summaryOf(pod, usageOf(snapshot, pod).usage).at(std::string(kMemory));
  const Amount unusedRequest = *memory.requested - assumedUsage(memory);
  const bool withinRequest = unusedRequest >= Amount();
  return {withinRequest, pod.priority, unusedRequest};
}

template <class Rank>
std::vector<std::string> lowestRanked(std::vector<std::pair<Rank, std::string>> ranked) {
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(ranked.size(), kMaxNamed); ++i) names.push_back(ranked[i].second);
  return names;
}

}  // namespace

Victims firstVictims(const Snapshot& snapshot, std::string_view node, Amount capacity) {
  std::vector<std::pair<double, std::string>> kernel;
  std::vector<std::pair<EvictionRank, std::string>> kubelet;
  for (const Pod* pod : snapshot.podsOn(node)) {
    if (pod->finished()) continue;
    kernel.emplace_back(-oomScore(snapshot, *pod, capacity), pod->key());
    if (isEvictable(*pod)) kubelet.emplace_back(evictionRank(snapshot, *pod), pod->key());
  }
  return {lowestRanked(std::move(kernel)), lowestRanked(std::move(kubelet))};
}

}  // namespace allot
