#include "core/findings/victims.h"

#include <algorithm>
#include <tuple>

#include "core/accounting/pods.h"

namespace allot {
namespace {

constexpr size_t kNamed = 3;
constexpr int64_t kClusterCritical = 2'000'000'000, kNodeCritical = 2'000'001'000;

Amount assumedUse(const Figures& memory) {
  return memory.used.value_or(memory.limits.value_or(memory.requested.value_or(Amount()) + Amount(1)));
}

/// The kubelet's oom_score_adj.
double adjustment(const Pod& pod, Amount request, Amount capacity) {
  if (pod.effective->qos == Qos::Guaranteed || pod.priority >= kNodeCritical) return -997;
  return pod.effective->qos == Qos::BestEffort ? 1000 : std::clamp(1000 - 1000 * (request / capacity), 3.0, 999.0);
}

template <class Rank>
std::vector<std::string> firstOf(std::vector<std::pair<Rank, std::string>> ranked) {
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(ranked.size(), kNamed); ++i) names.push_back(ranked[i].second);
  return names;
}

}  // namespace

Victims firstVictims(const Snapshot& snapshot, std::string_view node, Amount capacity) {
  std::vector<std::pair<double, std::string>> kernel;
  std::vector<std::pair<std::tuple<bool, int64_t, Amount>, std::string>> kubelet;
  for (const Pod* pod : snapshot.podsOn(node)) {
    if (pod->finished()) continue;
    double score = -1000;
    for (const ContainerView& view : containersOf(snapshot, *pod)) {
      if (view.container->role == Role::Init) continue;
      const Figures& memory = *lookup(view.resources, kMemory);
      score = std::max(score, 1000 * (assumedUse(memory) / capacity) + adjustment(*pod, *memory.requested, capacity));
    }
    kernel.emplace_back(-score, pod->key());

    const bool isStatic = pod->cgroupUid != pod->uid;
    if (isStatic || pod->priority >= kClusterCritical) continue;  // The kubelet never evicts these.
    const Figures memory = summaryOf(*pod, usageOf(snapshot, *pod).usage).at(std::string(kMemory));
    const Amount spare = *memory.requested - assumedUse(memory);
    kubelet.emplace_back(std::tuple(spare >= Amount(), pod->priority, spare), pod->key());
  }
  return {firstOf(std::move(kernel)), firstOf(std::move(kubelet))};
}

}  // namespace allot
