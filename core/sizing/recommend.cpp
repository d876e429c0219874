#include "core/sizing/recommend.h"

#include <cmath>

#include "core/model/kinds/schedule.h"
#include "shared/base/error.h"

namespace allot {
namespace {

constexpr int64_t kMi = 1 << 20;
constexpr Amount kLeastCpu(10), kLeastMemory(16 * kMi);
/// A job that runs for a minute a day has a long history and little data.
constexpr int kSpanToObserved = 24;

/// Up to two digits of `unit`, so that it reads well and small drifts change nothing.
Amount scaled(Amount amount, double factor, int64_t unit) {
  const double units = std::min(static_cast<double>(amount.value) * factor, 1e18) / static_cast<double>(unit);
  const double step = std::max(1.0, std::pow(10.0, std::floor(std::log10(std::max(units, 1.0))) - 1));
  return Amount(static_cast<int64_t>(std::ceil(units / step - 1e-9) * step) * unit);
}

void sizeCpu(const DailyUsage& use, Sizing& cpu) {
  cpu.peak = use.cpuPeak;
  cpu.p95 = std::min(*use.cpu.quantile(0.95), use.cpuPeak);
  cpu.lowerBound = use.throttledAt.has_value();
  const Amount held = use.throttledAt.value_or(Amount());
  // Where it is mostly at its limit, the percentile says only what it was given.
  const bool pinned = cpu.lowerBound && *cpu.p95 >= scaled(held, 0.8, 1);
  cpu.recommendedRequest =
      std::max(pinned ? scaled(std::max(held, *cpu.p95), 1.5, 1) : scaled(*cpu.p95, 1.15, 1), kLeastCpu);
  cpu.recommendedLimit = std::max({scaled(use.cpuPeak, 1.25, 1), scaled(held, 2, 1), *cpu.recommendedRequest});
}

void sizeMemory(const DailyUsage& use, Sizing& memory) {
  const Amount killedAt = use.killedAt.value_or(Amount());
  memory.peak = use.memoryPeak;
  memory.p95 = std::min(*use.memory.quantile(0.95), use.memoryPeak);
  memory.lowerBound = use.kills > 0;
  const Amount usual = std::min(*use.memory.quantile(0.99), use.memoryPeak);
  memory.recommendedRequest = std::max({scaled(usual, 1.15, kMi), scaled(killedAt, 1.25, kMi), kLeastMemory});
  memory.recommendedLimit =
      std::max({scaled(use.memoryPeak, 1.3, kMi), scaled(killedAt, 1.5, kMi), *memory.recommendedRequest});
}

bool measured(const DailyUsage& use) { return use.cpu.total() > 0 && use.memory.total() > 0; }

std::optional<BackTest> backTest(const UsageHistory& evidence) {
  if (evidence.days.size() < 2) return std::nullopt;
  const auto last = std::prev(evidence.days.end());
  DailyUsage before;
  for (auto day = evidence.days.begin(); day != last; ++day) before.add(day->second);
  const DailyUsage& heldOut = last->second;
  if (!measured(before) || !measured(heldOut)) return std::nullopt;
  Sizing cpu, memory;
  sizeCpu(before, cpu);
  sizeMemory(before, memory);
  return BackTest{heldOut.observed, *heldOut.cpu.shareAbove(*cpu.recommendedRequest),
                  *heldOut.memory.shareAbove(*memory.recommendedRequest),
                  std::max(heldOut.memoryPeak, heldOut.killedAt.value_or(Amount())) >= *memory.recommendedLimit};
}

std::optional<Amount> setIn(const Amounts& amounts, std::string_view resource) {
  const Amount amount = amountIn(amounts, resource);
  return amount > Amount() ? std::optional(amount) : std::nullopt;
}

bool hasHpa(const Snapshot& snapshot, const Pod& pod) {
  for (const Hpa& hpa : snapshot.all<Hpa>().seenSoFar().inNamespace(pod.ns)) {
    if (hpa.target.kind == pod.owner.kind && hpa.target.name == pod.owner.name) return true;
  }
  return false;
}

void explain(const Snapshot& snapshot, const Pod& pod, const DailyUsage& use, Recommendation& it) {
  if (use.kills > 0) {
    it.notes.push_back(fmt::format("{} at a limit of {}: it needs more than it was seen to use",
                                   counted(use.kills, "OOM kill"), display(kMemory, use.killedAt.value_or(Amount()))));
  }
  if (use.throttledAt)
    it.notes.push_back(
        fmt::format("it was throttled at a limit of {}: it would have used more CPU", display(kCpu, *use.throttledAt)));
  if (!it.ready) return;
  if (pod.effective->qos == Qos::Guaranteed)
    it.notes.emplace_back("requests equal limits, so that the pod stays Guaranteed");
  if (hasHpa(snapshot, pod))
    it.notes.emplace_back("its HPA measures use against the request: a smaller request makes it add replicas sooner");
}

void addFreed(const std::vector<const Pod*>& pods, Recommendation& it) {
  for (const Pod* pod : pods) {
    const auto found = std::ranges::find(pod->effective->containers, it.container, &Container::name);
    if (found == pod->effective->containers.end()) continue;
    ++it.pods;
    if (!it.ready || pod->node.empty()) continue;
    addKnown(it.cpu.freed, {amountIn(found->requests, kCpu) - *it.cpu.recommendedRequest});
    addKnown(it.memory.freed, {amountIn(found->requests, kMemory) - *it.memory.recommendedRequest});
  }
}

}  // namespace

void DailyUsage::add(const DailyUsage& other) {
  observed += other.observed;
  cpu.add(other.cpu);
  memory.add(other.memory);
  cpuPeak = std::max(cpuPeak, other.cpuPeak);
  memoryPeak = std::max(memoryPeak, other.memoryPeak);
  throttledAt = std::max(throttledAt, other.throttledAt);
  killedAt = std::max(killedAt, other.killedAt);
  kills += other.kills;
}

std::vector<Recommendation> recommend(const Snapshot& snapshot, const std::vector<const Pod*>& pods,
                                      const ByName<UsageHistory>& byContainer, Duration least) {
  const Pod& newest = **std::ranges::max_element(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  std::vector<Recommendation> all;
  for (const Container& container : newest.effective->containers) {
    if (container.role == Role::Init) continue;
    Recommendation& it = all.emplace_back(Recommendation{container.name, container.role});
    it.cpu = {setIn(container.requests, kCpu), setIn(container.limits, kCpu)};
    it.memory = {setIn(container.requests, kMemory), setIn(container.limits, kMemory)};
    const UsageHistory none, *found = lookup(byContainer, container.name), &evidence = found == nullptr ? none : *found;
    DailyUsage use;
    for (const auto& day : evidence.days) use.add(day.second);
    const Duration span = measured(use) ? evidence.last - evidence.first : 0s;
    it.observed = use.observed;
    it.ready = measured(use) && span >= least && use.observed >= least / kSpanToObserved;
    if (it.ready) {
      sizeCpu(use, it.cpu);
      sizeMemory(use, it.memory);
      it.backTest = backTest(evidence);
    } else {
      it.notes.push_back(!measured(use) ? "its use has not been measured"
                                        : fmt::format("too little data: {} of use over {}, and it takes {} over {}",
                                                      formatDuration(use.observed), formatDuration(span),
                                                      formatDuration(least / kSpanToObserved), formatDuration(least)));
    }
    if (newest.effective->qos == Qos::Guaranteed) {
      it.cpu.recommendedRequest = it.cpu.recommendedLimit;
      it.memory.recommendedRequest = it.memory.recommendedLimit;
    }
    explain(snapshot, newest, use, it);
    addFreed(pods, it);
  }
  return all;
}

}  // namespace allot
