#include "core/sizing/recommend.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/admission/admit.h"

namespace allot {
namespace {

/// A job that runs for a minute a day has a long history and little data. So a container must also have been measured
/// for `minHistory` divided by this.
constexpr int kHistoryPerObserved = 24 * 12;

/// Where a workload's template is not known, containers with these names count as injected.
constexpr std::string_view kUsualInjectedNames[] = {
    "istio-proxy",  "linkerd-proxy", "vault-agent",      "daprd",
    "kuma-sidecar", "queue-proxy",   "consul-dataplane", "otc-container"};

/// A Guaranteed pod stays so only while its requests equal its limits.
Size sizeFor(const Estimate& estimate, Qos qos) {
  return {qos == Qos::Guaranteed ? estimate.limit : estimate.request, estimate.limit};
}

std::optional<BackTest> backTest(const UsageHistory& history, Qos qos, double caution) {
  if (history.days.size() < 2) return std::nullopt;
  UsageHistory earlier = history;
  earlier.last = history.days.rbegin()->first;
  earlier.days.erase(earlier.last);
  const DailyUsage& heldOut = history.days.rbegin()->second;
  if (!earlier.total().hasSamples() || !heldOut.hasSamples()) return std::nullopt;

  const Size cpu = sizeFor(estimateCpu(earlier, caution), qos), memory = sizeFor(estimateMemory(earlier, caution), qos);
  const Amount highest = std::max({heldOut.memoryPeak, heldOut.memoryStartupPeak, heldOut.killedAt.value_or(Amount())});
  return BackTest{.heldOut = heldOut.observed,
                  .cpuAboveRequest = *heldOut.cpu.shareAbove(*cpu.request),
                  .memoryAboveRequest = *heldOut.memory.shareAbove(*memory.request),
                  .memoryAboveLimit = highest >= *memory.limit};
}

/// Why nothing can be recommended yet. Empty where there is enough history.
std::optional<std::string> whyNotReady(const UsageHistory& history, const DailyUsage& total, Duration minHistory) {
  if (!total.hasSamples()) return "its use has not been measured";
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

bool targets(const TargetRef& target, const Owner& workload) {
  return target.kind == workload.kind && target.name == workload.name;
}

class Recommender {
 public:
  Recommender(const Snapshot& snapshot, const SizingSubject& subject, const RecommendOptions& options)
      : snapshot_(snapshot), subject_(subject), options_(options) {
    if (subject.object == nullptr) {
      nextPod_ = subject.pods.front()->effective;
      return;
    }
    Gaps ofTrial;  // The trial of the patch meets the same ones.
    UnadmittedPod podTemplate = subject.object->tasks.front().podTemplate;
    injected_ = addInjectedContainers(podTemplate, subject.pods, snapshot, ofTrial);
    nextPod_ = admit(std::move(podTemplate), snapshot, ofTrial).pod.effective;
  }

  std::vector<Recommendation> run(const ByName<UsageHistory>& byContainer) const {
    std::vector<Recommendation> all;
    for (const Container& container : nextPod_->containers) {
      if (container.role == Role::Init) continue;
      Recommendation& it = all.emplace_back(Recommendation{container.name, container.role, isInjected(container)});
      for (const std::string_view resource : kSizedResources) it.of(resource).current = sizeOf(container).of(resource);
      const UsageHistory* history = lookup(byContainer, container.name);
      // What it used before it moved into a sandbox says too little, since the sandbox's own use now counts too.
      if (runsInSandbox()) {
        it.notes.emplace_back("it runs in a sandbox, where only the whole pod's use can be measured");
      } else {
        fillIn(it, history == nullptr ? UsageHistory() : *history);
      }
      addUpPods(it);
    }
    return all;
  }

 private:
  bool isInjected(const Container& container) const {
    if (subject_.object != nullptr) return std::ranges::count(injected_, container.name) > 0;
    return subject_.owner.kind != "Pod" && nextPod_->containers.size() > 1 &&
           std::ranges::count(kUsualInjectedNames, container.name) > 0;
  }

  bool runsInSandbox() const {
    return std::ranges::any_of(subject_.pods, [&](const Pod* pod) {
      const auto* observation = lookup(snapshot_.observations, pod->node);
      return observation != nullptr && (*observation)->runsInSandbox(*pod);
    });
  }

  SizeBounds boundsOf(std::string_view resource) const {
    SizeBounds bounds = boundsIn(snapshot_, subject_.ns, resource);
    if (const Amount most = amountIn(options_.largestNode, resource); most > Amount())
      bounds.lowerMax({most, "the largest node"});
    if (const Amount* least = lookup(options_.minAllowed, resource)) bounds.raiseMin({*least, "the policy"});
    if (const Amount* most = lookup(options_.maxAllowed, resource)) bounds.lowerMaxRequest({*most, "the policy"});
    return bounds;
  }

  void fillIn(Recommendation& it, const UsageHistory& history) const {
    const DailyUsage total = history.total();
    it.observed = total.observed;
    if (auto reason = whyNotReady(history, total, options_.minHistory)) {
      it.notes.push_back(std::move(*reason));
      return noteLimitsReached(total, it.notes);
    }
    it.ready = true;
    noteLimitsReached(total, it.notes);
    const double caution = cautionFor(options_.risk);
    for (const std::string_view resource : kSizedResources) {
      Sizing& sizing = it.of(resource);
      const Estimate& estimate =
          sizing.estimate.emplace((resource == kCpu ? estimateCpu : estimateMemory)(history, caution));
      sizing.recommended = boundsOf(resource).hold(resource, sizeFor(estimate, nextPod_->qos), it.notes);
      if (nextPod_->qos == Qos::Guaranteed) sizing.recommended.limit = sizing.recommended.request;
    }
    it.backTest = backTest(history, nextPod_->qos, caution);
    noteWorkload(it);
  }

  void noteWorkload(Recommendation& it) const {
    if (it.injected) it.notes.emplace_back("it is injected, so set its figures where its injector reads them");
    if (nextPod_->qos == Qos::Guaranteed)
      it.notes.emplace_back("requests equal limits, so that the pod stays Guaranteed");
    if (!resourcesScaledOn(snapshot_, subject_.ns, subject_.owner).empty())
      it.notes.emplace_back("its HPA measures use against the request: a smaller request makes it add replicas sooner");
    if (isManagedByVpa(snapshot_, subject_.ns, subject_.owner))
      it.notes.emplace_back("a VerticalPodAutoscaler sets the figures of its pods, whatever the template says");
  }

  /// Counts the pods that have the container, and what the recommendation would free on their nodes. During a rollout
  /// the pods may request different amounts.
  void addUpPods(Recommendation& it) const {
    for (const Pod* pod : subject_.pods) {
      const auto container = std::ranges::find(pod->effective->containers, it.container, &Container::name);
      if (container == pod->effective->containers.end()) continue;
      ++it.pods;
      if (!it.ready || pod->node.empty()) continue;
      for (const std::string_view resource : kSizedResources)
        addKnown(it.of(resource).freed,
                 {amountIn(container->requests, resource) - *it.of(resource).recommended.request});
    }
  }

  const Snapshot& snapshot_;
  const SizingSubject& subject_;
  const RecommendOptions& options_;
  std::vector<std::string> injected_;
  std::shared_ptr<const EffectiveRequests> nextPod_;
};

}  // namespace

std::vector<Recommendation> recommend(const Snapshot& snapshot, const SizingSubject& subject,
                                      const ByName<UsageHistory>& byContainer, const RecommendOptions& options) {
  return Recommender(snapshot, subject, options).run(byContainer);
}

std::vector<std::string> resourcesScaledOn(const Snapshot& snapshot, std::string_view ns, const Owner& workload) {
  std::vector<std::string> resources;
  for (const Hpa& hpa : snapshot.all<Hpa>().seenSoFar().inNamespace(ns)) {
    if (targets(hpa.target, workload))
      resources.insert(resources.end(), hpa.utilizationOf.begin(), hpa.utilizationOf.end());
  }
  return resources;
}

bool isManagedByVpa(const Snapshot& snapshot, std::string_view ns, const Owner& workload) {
  const Objects<Vpa> all = snapshot.all<Vpa>().seenSoFar().inNamespace(ns);
  return std::any_of(all.begin(), all.end(),
                     [&](const Vpa& it) { return !it.onlyAdvises && targets(it.target, workload); });
}

}  // namespace allot
