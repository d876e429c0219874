#include "core/placement/why/bound_pod.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

constexpr std::array<std::string_view, 7> kWaitingForImage{
    "ErrImagePull",      "ImagePullBackOff",    "InvalidImageName",         "ErrImageNeverPull",
    "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed"};
constexpr std::array<std::string_view, 6> kSetupFailures{"FailedMount",     "FailedAttachVolume",
                                                         "FailedMapVolume", "FailedCreatePodSandBox",
                                                         "NetworkNotReady", "FailedPrepareDynamicResources"};
/// The kubelet gets to these only once the pod has its volumes and its network.
constexpr std::array<std::string_view, 4> kPastSetup{"Pulling", "Pulled", "Created", "Started"};
/// The kubelet repeats the Event of a lasting failure more often than this, even when its Events are throttled.
constexpr Duration kEventRepeatsWithin = 12min;

template <size_t kSize>
bool isAmong(std::string_view name, const std::array<std::string_view, kSize>& names) {
  return std::ranges::find(names, name) != names.end();
}

std::optional<Reason> failureOfNode(const Snapshot& snapshot, const Pod& pod) {
  const Node* node = snapshot.node(pod.node);
  if (node != nullptr) {
    if (node->ready.value_or(true)) return std::nullopt;
    return Reason(reason::kNodeNotReady, pod.node, fmt::format("its node {} is not ready", pod.node));
  }
  if (snapshot.origin == Origin::Cluster) {
    return Reason(reason::kNodeGone, pod.node, fmt::format("its node {} is gone", pod.node));
  }
  if (snapshot.nodes().empty()) return std::nullopt;
  return Reason(reason::kNodeGone, pod.node, fmt::format("its node {} is gone, or is not in the files", pod.node));
}

std::string howItEnded(const Termination& end) {
  return end.reason == "OOMKilled" ? "was OOM-killed" : fmt::format("exited with code {}", end.exitCode);
}

/// The last Event with which the kubelet has said why it won't run the pod.
const PodEvent* rejectionAmong(const std::vector<const PodEvent*>& events) {
  const auto found =
      std::find_if(events.rbegin(), events.rend(), [](const PodEvent* event) { return event->source == "kubelet"; });
  return found == events.rend() ? nullptr : *found;
}

Reason failureOfFailedPod(const PodEvents& events, const Pod& pod) {
  if (pod.eviction) return {reason::kPodFailed, "Evicted", "the kubelet evicted it: " + pod.eviction->message};
  bool hasRun = false;
  for (const ContainerStatus& status : pod.statuses) {
    if (!status.terminated || status.terminated->reason == "ContainerStatusUnknown") continue;
    hasRun = true;
    if (status.terminated->exitCode == 0) continue;
    return {reason::kPodFailed, status.terminated->reason,
            fmt::format("it has failed: container {} {}", status.name, howItEnded(*status.terminated))};
  }
  if (hasRun) return {reason::kPodFailed, "", "it has failed"};
  const PodEvent* rejection = rejectionAmong(events.of(pod));
  if (rejection == nullptr) return {reason::kKubeletRejected, "", "it failed before any of its containers ran"};
  return {reason::kKubeletRejected, rejection->reason,
          fmt::format("the kubelet rejected it ({}): {}", rejection->reason, rejection->message)};
}

std::optional<Reason> failureOfContainer(const Pod& pod, const ContainerStatus& status) {
  const auto container = std::ranges::find(pod.effective->containers, status.name, &Container::name);
  const bool isKnown = container != pod.effective->containers.end();
  const bool isInit = isKnown && container->role == Role::Init;
  const std::string name = (isInit ? "init container " : "container ") + status.name;
  const std::string& waiting = status.waitingReason;

  if (isAmong(waiting, kWaitingForImage)) {
    const std::string image = isKnown ? container->image : "";
    return Reason(reason::kImagePull, image, fmt::format("{} can't get its image {} ({})", name, image, waiting));
  }
  // For much of each back-off the kubelet shows the container as terminated, and not as waiting.
  const bool hasJustFailed = status.terminated && status.terminated->exitCode != 0 && (isInit || status.restarts > 0);
  if (waiting == "CrashLoopBackOff" || hasJustFailed) {
    const Boxed<Termination>& end = status.terminated ? status.terminated : status.last;
    const bool lacksMemory = end && end->reason == "OOMKilled";
    return Reason(isInit ? reason::kInitFailing : reason::kCrashLooping, lacksMemory ? "OOMKilled" : "",
                  fmt::format("{} keeps failing (CrashLoopBackOff){}", name, end ? ": it " + howItEnded(*end) : ""));
  }
  if (!status.isStuck()) return std::nullopt;
  return Reason(reason::kContainerNotCreated, waiting, fmt::format("{} can't be started ({})", name, waiting));
}

std::optional<Reason> failureOfSetup(const Snapshot& snapshot, const std::vector<const PodEvent*>& events) {
  for (auto it = events.rbegin(); it != events.rend(); ++it) {
    const PodEvent& event = **it;
    // Files are read long after they were written.
    const bool isOver =
        snapshot.origin == Origin::Cluster && event.time && snapshot.time - *event.time > kEventRepeatsWithin;
    if (isOver || isAmong(event.reason, kPastSetup)) break;
    if (!isAmong(event.reason, kSetupFailures)) continue;
    return Reason(reason::kSetupFailing, event.reason,
                  fmt::format("the kubelet can't set it up ({}): {}", event.reason, event.message));
  }
  return std::nullopt;
}

/// What the kubelet last said about a container that it couldn't start.
void addKubeletMessage(const std::vector<const PodEvent*>& events, Explanation& explanation) {
  const PodEvent* fullest = nullptr;
  for (const PodEvent* event : events) {
    // One failed pull makes several Events, and all but the longest only repeat the waiting reason.
    if (event->reason != "Failed" && event->reason != "InspectFailed" && event->reason != "ErrImageNeverPull") continue;
    if (fullest == nullptr || event->message.size() >= fullest->message.size()) fullest = event;
  }
  if (fullest != nullptr) explanation.details.push_back("The kubelet says: " + fullest->message);
}

}  // namespace

PodEvents::PodEvents(const Snapshot& snapshot) {
  for (const PodEvent& event : snapshot.all<PodEvent>().seenSoFar()) {
    if (!event.pod.empty()) byPod_[event.meta.ns + "/" + event.pod].push_back(&event);
  }
}

std::vector<const PodEvent*> PodEvents::of(const Pod& pod) const {
  const auto* all = lookup(byPod_, pod.key());
  std::vector<const PodEvent*> events = all == nullptr ? std::vector<const PodEvent*>() : *all;
  std::erase_if(events, [&](const PodEvent* event) { return event->time && *event->time < pod.scheduling.created; });
  std::ranges::stable_sort(events, {}, &PodEvent::time);
  return events;
}

bool isBeingSetUp(const Pod& pod) {
  const auto hasBegun = [](const ContainerStatus& status) { return status.runningSince || status.terminated; };
  return !pod.node.empty() && pod.phase == "Pending" && !pod.terminating &&
         std::ranges::none_of(pod.statuses, hasBegun);
}

std::optional<Reason> startFailureOf(const Snapshot& snapshot, const PodEvents& events, const Pod& pod, Gaps& gaps) {
  if (pod.phase == "Succeeded") return std::nullopt;
  if (pod.phase == "Failed") return failureOfFailedPod(events, pod);
  if (std::optional<Reason> failure = failureOfNode(snapshot, pod)) return failure;
  if (pod.terminating) return std::nullopt;
  for (const ContainerStatus& status : pod.statuses) {
    if (std::optional<Reason> failure = failureOfContainer(pod, status)) return failure;
  }
  if (!isBeingSetUp(pod)) return std::nullopt;
  gaps.note(PodEvent::kKind, snapshot.all<PodEvent>().health());
  return failureOfSetup(snapshot, events.of(pod));
}

Explanation explainBoundPod(const Snapshot& snapshot, const PodEvents& events, const Pod& pod) {
  Explanation explanation{.isBound = true};
  explanation.cause = startFailureOf(snapshot, events, pod, explanation.gaps);
  // The answer rests on this pod and its node, so what else the input lacks doesn't matter.
  Notices relevant = snapshot.notices;
  std::erase_if(relevant, [&](const Notice& it) {
    return it.code != notice::kOutOfDate && it.about != ObjectRef{"Node", "", pod.node};
  });
  explanation.gaps.noteInput(relevant);

  if (!explanation.cause) {
    explanation.summary = "It is on node " + pod.node + ", so the scheduler is done with it.";
    if (pod.phase == "Running" && !pod.terminating && !pod.scheduling.countsAsReady()) {
      explanation.addOwnDetail("It is running, but is not ready.");
    }
    return explanation;
  }
  const std::string& code = explanation.cause->code;
  const std::string& text = explanation.cause->text;
  explanation.summary = fmt::format("It is on node {}, but {}{}", pod.node, text, text.ends_with('.') ? "" : ".");
  if (code == reason::kImagePull || code == reason::kContainerNotCreated)
    addKubeletMessage(events.of(pod), explanation);
  if (code == reason::kCrashLooping || code == reason::kInitFailing) {
    const auto isFailing = [&](const ContainerStatus& status) { return failureOfContainer(pod, status).has_value(); };
    explanation.addOwnDetail(fmt::format("Read its last output: kubectl logs -n {} {} -c {} --previous", pod.ns,
                                         pod.name, std::ranges::find_if(pod.statuses, isFailing)->name));
  }
  return explanation;
}

}  // namespace allot
