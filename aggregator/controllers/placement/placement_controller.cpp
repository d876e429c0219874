#include "aggregator/controllers/placement/placement_controller.h"

#include <algorithm>
#include <set>
#include <utility>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/controllers/placement/decisions.h"
#include "aggregator/controllers/placement/patches.h"
#include "core/model/kinds/builtin.h"
#include "core/model/kinds/domain.h"
#include "shared/base/log.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using runtime::Action;
using runtime::Instant;
using runtime::Outcome;
using runtime::Reconciled;
using runtime::Result;
using runtime::Verb;

constexpr size_t kBatchSize = 128;
/// Timeouts, such as a subset's `provisionTimeout`, run out without any change in the cluster.
constexpr Duration kResyncPeriod = 500ms;
constexpr Duration kPassOverFor = 5min;
constexpr Duration kFirstReplacementPause = 30s;
constexpr Duration kMaxReplacementPause = 30min;

PodPtr asTerminating(Pod pod) {
  pod.terminating = true;
  return std::make_shared<const Pod>(std::move(pod));
}

/// Null where the body is no pod that we can read.
PodPtr parsePod(const std::string& body) {
  try {
    json::Parser parser;
    return std::make_shared<const Pod>(readPod(parser.parse(body)));
  } catch (const Error&) {
    return nullptr;
  }
}

Action withReport(Action action, DecisionReport report) {
  action.decision = std::move(report.record);
  action.eventOnSuccess = std::move(report.event);
  return action;
}

}  // namespace

bool hasKindsForPlacement(const Snapshot& snapshot) {
  return snapshot.all<Policy>().ifComplete() && snapshot.all<Domain>().ifComplete() &&
         snapshot.all<Namespace>().ifComplete();
}

Reconciled PlacementController::reconcile(const Snapshot& watched, Instant now) {
  sent_.clear();
  if (!watched.current() || !hasKindsForPlacement(watched)) {
    progress_.noteStopped();
    return {.requeueAfter = kResyncPeriod, .wakeOnChange = true};
  }
  Snapshot snapshot = watched;
  const std::vector<PodPtr> uncertain = ownWrites_.applyTo(snapshot);
  unreadable_.forgetIf([&](const std::string& uid) { return std::ranges::count(uncertain, uid, &Pod::uid) == 0; });
  if (!uncertain.empty()) return readUncertainPods(uncertain, now);

  const PlacementActions planned = decide(snapshot, now);
  forgetFailuresNotIn(planned);
  Reconciled work = waitForChange(now);
  addPatches(work, planned, now);
  // Until the webhook gates again, a replacement would slip past its policy.
  if (options_.replaceWaitingPods && !work.hasWork() && progress_.keepsUp(now.steady))
    addReplacements(work, planned, now);
  reportNewHolds(work, planned, now.wall);
  if (!work.hasWork() && failed_.empty()) progress_.noteCaughtUp(now.steady);
  return work;
}

void PlacementController::add(Reconciled& work, const Pod& pod, Action action) {
  sent_.push_back({.pod = pod, .verb = action.verb});
  work.actions.push_back(std::move(action));
}

Reconciled PlacementController::readUncertainPods(const std::vector<PodPtr>& pods, Instant now) {
  Reconciled work{.requeueAfter = unreadable_.timeUntilReady(now.steady, kResyncPeriod), .wakeOnChange = true};
  for (const PodPtr& pod : pods) {
    if (!unreadable_.isBackingOff(pod->uid, now.steady)) add(work, *pod, readPodAgain(*pod));
  }
  return work;
}

PlacementActions PlacementController::decide(const Snapshot& snapshot, Instant now) {
  std::erase_if(passedOverUntil_, [&](const auto& entry) { return entry.second < now.steady; });
  std::set<std::string> passedOver;
  for (const auto& entry : passedOverUntil_) passedOver.insert(entry.first);
  // Pods that are backing off keep their places, but must not use up the batch.
  const size_t limit = kBatchSize + refused_.size() + failed_.size();
  PlacementActions planned = placementActionsFor(snapshot, std::move(passedOver), limit);
  hasBacklog_ = planned.releases.size() == limit;
  for (const auto& subset : planned.passedOver) passedOverUntil_.emplace(subset, now.steady + kPassOverFor);
  return planned;
}

void PlacementController::forgetFailuresNotIn(const PlacementActions& planned) {
  if (failed_.empty() && refused_.empty()) return;
  std::set<std::string_view> wanted;
  for (const auto& release : planned.releases) wanted.insert(release.pod->uid);
  for (const auto& cost : planned.costs) wanted.insert(cost.first->uid);
  for (const auto& replacement : planned.replacements) wanted.insert(replacement.first->uid);
  const auto isObsolete = [&](const std::string& uid) { return !wanted.contains(uid); };
  failed_.forgetIf(isObsolete);
  refused_.forgetIf(isObsolete);
}

bool PlacementController::isBackingOff(const Pod& pod, Instant now) const {
  return failed_.isBackingOff(pod.uid, now.steady) || refused_.isBackingOff(pod.uid, now.steady);
}

void PlacementController::addPatches(Reconciled& work, const PlacementActions& planned, Instant now) {
  for (const PlacementActions::Release& release : planned.releases) {
    if (work.actions.size() == kBatchSize) hasBacklog_ = true;
    if (work.actions.size() == kBatchSize || isBackingOff(*release.pod, now)) continue;
    add(work, *release.pod, withReport(releasePod(release, now.wall), reportRelease(release, now.wall)));
  }
  for (const auto& [pod, cost] : planned.costs) {
    if (work.actions.size() < kBatchSize && !isBackingOff(*pod, now)) add(work, *pod, setDeletionCost(*pod, cost));
  }
}

/// A workload gets one round at a time, and the pause after each doubles, so no mistake of ours can become a loop.
void PlacementController::addReplacements(Reconciled& work, const PlacementActions& planned, Instant now) {
  std::erase_if(replacementRounds_,
                [&](const auto& entry) { return now.steady - entry.second.began > 2 * kMaxReplacementPause; });
  std::set<std::string> inThisRound;
  for (const auto& [pod, decision] : planned.replacements) {
    if (isBackingOff(*pod, now)) continue;
    const std::string workload = fmt::format("{}/{}/{}", pod->ns, pod->owner.kind, pod->owner.name);
    if (!inThisRound.contains(workload)) {
      ReplacementRound& round = replacementRounds_[workload];
      if (now.steady < round.began + round.pause) continue;
      round = {.began = now.steady, .pause = std::clamp(2 * round.pause, kFirstReplacementPause, kMaxReplacementPause)};
      inThisRound.insert(workload);
    }
    add(work, *pod, withReport(deletePod(*pod), reportReplacement(*pod, decision, now.wall)));
  }
}

void PlacementController::reportNewHolds(Reconciled& work, const PlacementActions& planned, Time now) {
  ByName<std::string> messages;
  for (const auto& [pod, decision] : planned.held) {
    DecisionReport report = reportHold(*pod, decision, now);
    messages[pod->uid] = report.record.message;
    if (holdMessages_[pod->uid] == report.record.message) continue;
    work.records.decisions.push_back(std::move(report.record));
    work.events.push_back(std::move(report.event));
  }
  holdMessages_ = std::move(messages);
}

Reconciled PlacementController::handleResults(const std::vector<Result>& results, Instant now) {
  // A batch holds either reads or writes.
  return sent_.front().verb == Verb::Get ? handleReadResults(results, now) : handlePatchResults(results, now);
}

Reconciled PlacementController::handleReadResults(const std::vector<Result>& results, Instant now) {
  for (size_t i = 0; i < results.size(); ++i) {
    const Pod& pod = sent_[i].pod;
    const Result& result = results[i];
    if (!result.ok() && result.outcome != Outcome::NotFound) {
      unreadable_.retryLater(pod.uid, now.steady);
      logOnce(result);
      continue;
    }
    const PodPtr found = result.ok() ? parsePod(result.body) : nullptr;
    const bool gone = !found || found->uid != pod.uid;
    ownWrites_.noteRead(pod.uid, gone ? asTerminating(pod) : found);
  }
  return {.requeueAfter = 0s, .wakeOnChange = true};
}

Reconciled PlacementController::handlePatchResults(const std::vector<Result>& results, Instant now) {
  std::vector<runtime::Event> events;
  bool anyWritten = false;
  for (size_t i = 0; i < results.size(); ++i) {
    const Pod& pod = sent_[i].pod;
    const Result& result = results[i];
    // Gated pods don't wait for deletions, so trouble with those is no reason to stop gating.
    const bool isDeletion = sent_[i].verb == Verb::Delete;
    switch (isDeletion && result.outcome == Outcome::Denied ? Outcome::Refused : result.outcome) {
      case Outcome::Succeeded:
        ownWrites_.noteWritten(pod, isDeletion ? asTerminating(pod) : parsePod(result.body));
        failed_.forget(pod.uid);
        refused_.forget(pod.uid);
        anyWritten = true;
        break;
      case Outcome::NotFound:
        ownWrites_.noteWritten(pod, asTerminating(pod));
        break;
      case Outcome::Conflict:
        ownWrites_.noteUncertain(pod);
        break;
      case Outcome::Unknown:
        ownWrites_.noteUncertain(pod);
        if (!isDeletion) failed_.retryLater(pod.uid, now.steady);
        logOnce(result);
        break;
      case Outcome::Denied:
        if (failed_.retryLater(pod.uid, now.steady) == 1)
          events.push_back(refusalEvent(pod, result.message(), now.wall));
        logOnce(result);
        break;
      case Outcome::Refused:
        // One pod that an admission rule protects must not stop the gating of all others.
        failed_.forget(pod.uid);
        if (refused_.retryLater(pod.uid, now.steady) == 1)
          events.push_back(refusalEvent(pod, result.message(), now.wall));
        break;
      case Outcome::NotSent:
        break;
    }
  }
  const bool working = anyWritten || failed_.empty();
  if (working && !hasBacklog_) progress_.noteCaughtUp(now.steady);
  if (failed_.empty()) lastLoggedCause_.reset();
  Reconciled next = working && hasBacklog_ ? Reconciled{} : waitForChange(now);
  next.events = std::move(events);
  return next;
}

Reconciled PlacementController::waitForChange(Instant now) const {
  return {.requeueAfter = failed_.timeUntilReady(now.steady, kResyncPeriod), .wakeOnChange = true};
}

/// A cause that hits many pods gets one line in the log, and not one for each pod.
void PlacementController::logOnce(const Result& failure) {
  const std::string cause = failure.error ? failure.error->cause().reason + "/" + failure.detailsKind : "";
  if (std::exchange(lastLoggedCause_, cause) != cause) log::warning("placing pods: {}", failure.message());
}

}  // namespace allot
