#include "core/sizing/recommend.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/model/kinds/schedule.h"

// docs/sizing.md states the rules and the factors that this file applies.
namespace allot {
namespace {

constexpr int64_t kMillicore = 1;
constexpr int64_t kMebibyte = 1 << 20;
constexpr Amount kMinCpuRequest(10);
constexpr Amount kMinMemoryRequest(16 * kMebibyte);
/// A job that runs for a minute a day has a long history and little data. So a container must also have been measured
/// for `minHistory` divided by this.
constexpr int kHistoryPerObserved = 24;

/// `amount` times `factor`, rounded up to two significant digits of `unit`. Such a figure reads well, and it stays the
/// same when use drifts a little.
Amount scaleAndRound(Amount amount, double factor, int64_t unit) {
  constexpr double kMaxAmount = 1e18;
  constexpr double kRoundingError = 1e-9;
  const double units = std::min(static_cast<double>(amount.value) * factor, kMaxAmount) / static_cast<double>(unit);
  const double digits = std::floor(std::log10(std::max(units, 1.0))) + 1;
  const double step = std::pow(10.0, std::max(digits - 2, 0.0));
  return Amount(static_cast<int64_t>(std::ceil(units / step - kRoundingError) * step) * unit);
}

/// A histogram gives the middle of a bucket, which may be more than was ever used.
Amount percentile(const Histogram& samples, double share, Amount peak) {
  return std::min(*samples.quantile(share), peak);
}

void sizeCpu(const DailyUsage& usage, Sizing& cpu) {
  const Amount p95 = percentile(usage.cpu, 0.95, usage.cpuPeak);
  const Amount throttledAt = usage.throttledAt.value_or(Amount());
  // Where it mostly ran at its limit, the percentile says only what it was given, and not what it needed.
  const bool ranAtLimit = usage.throttledAt && p95 >= scaleAndRound(throttledAt, 0.8, kMillicore);
  const Amount request =
      ranAtLimit ? scaleAndRound(std::max(throttledAt, p95), 1.5, kMillicore) : scaleAndRound(p95, 1.15, kMillicore);
  cpu.p95 = p95;
  cpu.peak = usage.cpuPeak;
  cpu.lowerBound = usage.throttledAt.has_value();
  cpu.recommendedRequest = std::max(request, kMinCpuRequest);
  cpu.recommendedLimit = std::max({scaleAndRound(usage.cpuPeak, 1.25, kMillicore),
                                   scaleAndRound(throttledAt, 2, kMillicore), *cpu.recommendedRequest});
}

void sizeMemory(const DailyUsage& usage, Sizing& memory) {
  const Amount p99 = percentile(usage.memory, 0.99, usage.memoryPeak);
  const Amount killedAt = usage.killedAt.value_or(Amount());
  memory.p95 = percentile(usage.memory, 0.95, usage.memoryPeak);
  memory.peak = usage.memoryPeak;
  memory.lowerBound = usage.kills > 0;
  memory.recommendedRequest =
      std::max({scaleAndRound(p99, 1.15, kMebibyte), scaleAndRound(killedAt, 1.25, kMebibyte), kMinMemoryRequest});
  memory.recommendedLimit = std::max({scaleAndRound(usage.memoryPeak, 1.3, kMebibyte),
                                      scaleAndRound(killedAt, 1.5, kMebibyte), *memory.recommendedRequest});
}

bool hasSamples(const DailyUsage& usage) { return usage.cpu.total() > 0 && usage.memory.total() > 0; }

/// A Guaranteed pod stays so only while its requests equal its limits.
void sizeContainer(const DailyUsage& usage, Qos qos, Sizing& cpu, Sizing& memory) {
  sizeCpu(usage, cpu);
  sizeMemory(usage, memory);
  if (qos != Qos::Guaranteed) return;
  cpu.recommendedRequest = cpu.recommendedLimit;
  memory.recommendedRequest = memory.recommendedLimit;
}

std::optional<BackTest> backTest(const UsageHistory& history, Qos qos) {
  if (history.days.size() < 2) return std::nullopt;
  const auto lastDay = std::prev(history.days.end());
  DailyUsage earlier;
  for (auto day = history.days.begin(); day != lastDay; ++day) earlier.add(day->second);
  const DailyUsage& heldOut = lastDay->second;
  if (!hasSamples(earlier) || !hasSamples(heldOut)) return std::nullopt;

  Sizing cpu;
  Sizing memory;
  sizeContainer(earlier, qos, cpu, memory);
  const Amount highestMemory = std::max(heldOut.memoryPeak, heldOut.killedAt.value_or(Amount()));
  return BackTest{.heldOut = heldOut.observed,
                  .cpuAboveRequest = *heldOut.cpu.shareAbove(*cpu.recommendedRequest),
                  .memoryAboveRequest = *heldOut.memory.shareAbove(*memory.recommendedRequest),
                  .memoryAboveLimit = highestMemory >= *memory.recommendedLimit};
}

/// Why nothing can be recommended yet. Empty where there is enough history.
std::optional<std::string> whyNotReady(const UsageHistory& history, const DailyUsage& total, Duration minHistory) {
  if (!hasSamples(total)) return "its use has not been measured";
  const Duration span = history.last - history.first;
  if (span < minHistory) {
    return fmt::format("not enough history yet: {} of the {} that are needed", formatDuration(span),
                       formatDuration(minHistory));
  }
  const Duration minObserved = minHistory / kHistoryPerObserved;
  if (total.observed < minObserved) {
    return fmt::format("it has not run for long enough yet: {} of the {} that are needed",
                       formatDuration(total.observed), formatDuration(minObserved));
  }
  return std::nullopt;
}

/// A request or a limit of 0 is the same as none.
Sizing currentSizing(const Container& container, std::string_view resource) {
  const auto ifSet = [](Amount amount) { return amount > Amount() ? std::optional(amount) : std::nullopt; };
  return {.request = ifSet(amountIn(container.requests, resource)),
          .limit = ifSet(amountIn(container.limits, resource))};
}

void noteLimitsReached(const DailyUsage& usage, std::vector<std::string>& notes) {
  if (usage.kills > 0) {
    notes.push_back(fmt::format("{} at a limit of {}: it needs more than it was seen to use",
                                counted(usage.kills, "OOM kill"), display(kMemory, usage.killedAt.value_or(Amount()))));
  }
  if (usage.throttledAt) {
    notes.push_back(fmt::format("it was throttled at a limit of {}: it would have used more CPU",
                                display(kCpu, *usage.throttledAt)));
  }
}

Recommendation recommendFor(const Container& container, Qos qos, const UsageHistory& history, Duration minHistory) {
  DailyUsage total;
  for (const auto& day : history.days) total.add(day.second);
  Recommendation recommendation{.container = container.name,
                                .role = container.role,
                                .observed = total.observed,
                                .cpu = currentSizing(container, kCpu),
                                .memory = currentSizing(container, kMemory)};
  if (auto reason = whyNotReady(history, total, minHistory)) {
    recommendation.notes.push_back(std::move(*reason));
  } else {
    recommendation.ready = true;
    sizeContainer(total, qos, recommendation.cpu, recommendation.memory);
    recommendation.backTest = backTest(history, qos);
  }
  noteLimitsReached(total, recommendation.notes);
  return recommendation;
}

/// Adds the notes that apply to each container of the workload that `pod` belongs to.
void noteWorkload(const Snapshot& snapshot, const Pod& pod, std::vector<std::string>& notes) {
  if (pod.effective->qos == Qos::Guaranteed) {
    notes.emplace_back("requests equal limits, so that the pod stays Guaranteed");
  }
  const auto scalesThePod = [&](const Hpa& hpa) {
    return hpa.target.kind == pod.owner.kind && hpa.target.name == pod.owner.name;
  };
  const Objects<Hpa> hpas = snapshot.all<Hpa>().seenSoFar().inNamespace(pod.ns);
  if (std::any_of(hpas.begin(), hpas.end(), scalesThePod)) {
    notes.emplace_back("its HPA measures use against the request: a smaller request makes it add replicas sooner");
  }
}

/// Counts the pods that have the container, and what the recommendation would free on their nodes. During a rollout the
/// pods may request different amounts.
void addUpPods(const std::vector<const Pod*>& pods, Recommendation& recommendation) {
  Sizing& cpu = recommendation.cpu;
  Sizing& memory = recommendation.memory;
  for (const Pod* pod : pods) {
    const auto container = std::ranges::find(pod->effective->containers, recommendation.container, &Container::name);
    if (container == pod->effective->containers.end()) continue;
    ++recommendation.pods;
    if (!recommendation.ready || pod->node.empty()) continue;
    addKnown(cpu.freed, {amountIn(container->requests, kCpu) - *cpu.recommendedRequest});
    addKnown(memory.freed, {amountIn(container->requests, kMemory) - *memory.recommendedRequest});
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
                                      const ByName<UsageHistory>& byContainer, Duration minHistory) {
  const Pod& newest = **std::ranges::max_element(pods, {}, [](const Pod* pod) { return pod->scheduling.created; });
  const UsageHistory noHistory;
  std::vector<Recommendation> recommendations;
  for (const Container& container : newest.effective->containers) {
    if (container.role == Role::Init) continue;
    const UsageHistory* history = lookup(byContainer, container.name);
    Recommendation recommendation =
        recommendFor(container, newest.effective->qos, history == nullptr ? noHistory : *history, minHistory);
    if (recommendation.ready) noteWorkload(snapshot, newest, recommendation.notes);
    addUpPods(pods, recommendation);
    recommendations.push_back(std::move(recommendation));
  }
  return recommendations;
}

}  // namespace allot
