#include "aggregator/controllers/sizing/resize_controller.h"

#include <set>

#include "aggregator/cluster/kinds/kinds.h"
#include "aggregator/controllers/sizing/patches.h"
#include "shared/base/log.h"
#include "shared/json/writer.h"

namespace allot::sizing {
namespace {

constexpr Duration kPassEvery = 1s, kAfterWrites = 100ms, kWaitForWatch = 5s, kEventsGoBack = 10min;

runtime::Event eventOf(const Pod& pod) {
  constexpr std::array kReasons{"Sized",        "Resizing",        "KillPrevented",
                                "ResizeUndone", "ResizeWithdrawn", "SizeRestored"};
  using enum ResizeRecord::Action;
  const ResizeRecord& record = *pod.sizing;
  const bool isWarning = record.action == PreventKill || record.action == Undo || record.action == Withdraw;
  const std::string change = describeChange(record.before, record.wanted);
  return {.about = {"v1", "Pod", pod.ns, pod.name, pod.uid},
          .identity = pod.uid + formatTime(record.time),
          .type = isWarning ? runtime::Event::Type::Warning : runtime::Event::Type::Normal,
          .reason = kReasons.at(static_cast<size_t>(record.action)),
          .message = change.empty() ? record.evidence : fmt::format("{}, because {}", change, record.evidence),
          .time = record.time};
}

/// It also drops the policy's pauses that have ended.
runtime::Action pauseAction(const ResizeWork::NewPause& pause, Time time) {
  const SizingPolicy& policy = *pause.policy;
  ByName<std::optional<Labels>> paused;
  for (const auto& [key, old] : policy.pauses) {
    if (time >= old.since + 2 * policy.pauseFor) paused[key] = std::nullopt;
  }
  const std::string key = SizingPolicy::keyOf(pause.workload);
  paused[key] = Labels{{"since", formatTime(time)}, {"reason", pause.reason}};
  const std::string message =
      fmt::format("{} is left alone for {}, because {}", key, formatDuration(policy.pauseFor), pause.reason);
  return {.key = policy.meta.uid + key,
          .verb = runtime::Verb::MergePatch,
          .path = pathOf(policy.meta) + "/status",
          .body = json::objectText(
              [&](json::Writer& out) { out.key("status").object([&] { out.field("paused", paused); }); }),
          .eventOnSuccess = runtime::Event{.about = runtime::involvedObject(policy.meta),
                                           .identity = policy.meta.uid + key + formatTime(floorTo(time, 1min)),
                                           .type = runtime::Event::Type::Warning,
                                           .reason = "SizingPaused",
                                           .message = message,
                                           .time = time}};
}

}  // namespace

bool ResizeController::isBehind(const Snapshot& snapshot, runtime::Instant now) const {
  return now.steady < writtenAt_ + kWaitForWatch && std::ranges::any_of(written_, [&](const Sent& it) {
           const Pod* pod = snapshot.pod(it.object.ns, it.object.name);
           return pod != nullptr && pod->scheduling.resourceVersion == it.version;
         });
}

void ResizeController::journalRecords(const Snapshot& snapshot, runtime::Reconciled& work) {
  const ByName<Time> before = std::exchange(journaled_, {});
  for (const PodPtr& pod : snapshot.pods()) {
    if (!pod->sizing) continue;
    const ResizeRecord& record = *pod->sizing;
    journaled_[pod->uid] = record.time;
    if (const Time* known = lookup(before, pod->uid); known != nullptr && *known == record.time) continue;
    work.records.resizes.push_back({pod->ns, pod->name, pod->uid, pod->node, pod->owner, record});
    if (record.action != ResizeRecord::Action::Admit && snapshot.time < record.time + kEventsGoBack)
      work.events.push_back(eventOf(*pod));
  }
}

runtime::Reconciled ResizeController::reconcile(const Snapshot& snapshot, runtime::Instant now) {
  if (!snapshot.current()) return {.requeueAfter = kPassEvery};
  if (isBehind(snapshot, now)) return {.requeueAfter = kAfterWrites};
  runtime::Reconciled work{.requeueAfter = kPassEvery};
  journalRecords(snapshot, work);
  sent_.clear();
  written_.clear();
  std::set<std::string> wanted;
  const auto send = [&](runtime::Action action, Sent sent) {
    // A new decision doesn't wait for the backoff of an old one's resize.
    action.key += action.verb == runtime::Verb::StrategicMergePatch ? " resize" : "";
    wanted.insert(action.key);
    if (failed_.isBackingOff(action.key, now.steady)) return;
    work.actions.push_back(std::move(action));
    sent_.push_back(std::move(sent));
  };
  const ResizeWork decided = decideResizes(snapshot, readKills_, prevention_);
  for (const ResizeWork::NewPause& pause : decided.pauses)
    send(pauseAction(pause, snapshot.time), {pause.policy->meta.ref()});
  for (const auto& [pod, record] : decided.records)
    send(recordOnPod(*pod, record), {pod->ref(), pod->scheduling.resourceVersion});
  for (const Pod* pod : decided.resizes)
    send(resizePod(*pod, pod->sizing->wanted), {pod->ref(), pod->scheduling.resourceVersion});
  failed_.forgetIf([&](const std::string& key) { return !wanted.contains(key); });
  return work;
}

runtime::Reconciled ResizeController::handleResults(const std::vector<runtime::Result>& results, runtime::Instant now) {
  for (size_t i = 0; i < results.size(); ++i) {
    const runtime::Result& result = results[i];
    if (result.ok() || result.outcome == runtime::Outcome::Conflict) {
      failed_.forget(result.key);
      if (!sent_[i].version.empty()) written_.push_back(sent_[i]);
    } else if (failed_.retryLater(result.key, now.steady) == 1) {
      log::warning("sizing {}: {}", sent_[i].object.key(), result.message());
    }
  }
  writtenAt_ = now.steady;
  return {.requeueAfter = kAfterWrites};
}

}  // namespace allot::sizing
