#include "aggregator/controllers/kills/kill_event_controller.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "shared/base/log.h"
#include "shared/http/url.h"
#include "shared/json/value.h"

namespace allot {
namespace {

using runtime::Outcome;

constexpr Duration kPeriod = 250ms;
/// The API server keeps an Event for an hour, so an older kill would have none by now anyway.
constexpr Duration kMaxAge = 1h;
/// How far pod status may date a container's end from its kill. A crash loop's rounds are further apart.
constexpr Duration kSameKillWithin = 5s;

runtime::Event eventOf(const Kill& kill) {
  return {.about = {.apiVersion = "v1",
                    .kind = "Pod",
                    .ns = kill.ns,
                    .name = kill.pod,
                    .uid = kill.podUid,
                    .container = kill.container},
          .identity = kill.node + kill.id,
          .type = runtime::Event::Type::Warning,
          .reason = "OOMKilled",
          .message = describe(kill),
          .time = kill.time,
          .host = kill.node};
}

/// A kill that pod status shows too gets its ID from whichever source a replica heard first. So the last leader's Event
/// for it may have another name than ours would, and must be looked for.
bool lastLeaderAnnounced(const runtime::Apply& apply, const Kill& kill, Time started) {
  if (kill.time >= started || std::ranges::count(kill.sources, "pod-status") == 0) return false;
  const std::string selector = "source=allot,reason=OOMKilled,involvedObject.uid=" + kill.podUid;
  const runtime::Result events =
      apply({.path = http::makeTarget(runtime::eventsPath(kill.ns), {{"fieldSelector", selector}})});
  if (events.isTransient()) events.throwIfFailed();
  if (!events.ok()) return false;
  json::Parser parser;
  return std::ranges::any_of(parser.parse(events.body)["items"].items(), [&](const json::Value& event) {
    const bool beforeOurTerm = event["metadata"]["creationTimestamp"].time() < floorTo(started, 1s);
    const bool sameContainer = event["involvedObject"]["fieldPath"].text() == runtime::fieldPathOf(kill.container);
    const Duration apart = std::chrono::abs(event["firstTimestamp"].time().value_or(Time()) - kill.time);
    return beforeOurTerm && sameContainer && apart <= kSameKillWithin;
  });
}

/// Throws where another try may help. A refusal, as from a namespace that is being deleted, is only logged.
void announce(const runtime::Apply& apply, const Kill& kill, Time started) {
  if (lastLeaderAnnounced(apply, kill, started)) return;
  const runtime::Result result = apply(runtime::createEvent(eventOf(kill)));
  if (result.isTransient() || result.outcome == Outcome::Denied) result.throwIfFailed();
  if (!result.ok() && result.outcome != Outcome::Conflict)
    log::warning("no Event for Pod/{}/{}: {}", kill.ns, kill.pod, result.message());
}

}  // namespace

/// The journal gives a page at a time. Where a whole page is backing off, the kills after it get their turn.
std::vector<history::StoredKill> KillEventController::killsToTry(runtime::Instant now) {
  std::set<std::string> waiting;
  std::vector<history::StoredKill> ready;
  Time from = now.wall - kMaxAge;
  while (ready.empty()) {
    std::vector<history::StoredKill> page = journal_.unannouncedKills(from);
    if (page.empty()) {
      tried_.forgetIf([&](const std::string& key) { return !waiting.contains(key); });
      break;
    }
    from = page.back().kill.time + 1ms;
    for (history::StoredKill& stored : page) {
      const std::string key = std::to_string(stored.sequence);
      waiting.insert(key);
      if (!tried_.isBackingOff(key, now.steady)) ready.push_back(std::move(stored));
    }
  }
  return ready;
}

runtime::Reconciled KillEventController::reconcile(const Snapshot& /*snapshot*/, runtime::Instant now) {
  sent_.clear();
  runtime::Reconciled work{.requeueAfter = kPeriod};
  for (history::StoredKill& stored : killsToTry(now)) {
    sent_.push_back(stored.sequence);
    work.sequences.push_back({.key = std::to_string(stored.sequence),
                              .run = [kill = std::move(stored.kill), started = started_](const runtime::Apply& apply) {
                                announce(apply, kill, started);
                              }});
  }
  return work;
}

runtime::Reconciled KillEventController::handleResults(const std::vector<runtime::Result>& results,
                                                       runtime::Instant now) {
  runtime::Reconciled next{.requeueAfter = kPeriod};
  bool logged = false;
  for (size_t i = 0; i < results.size(); ++i) {
    const runtime::Result& result = results[i];
    if (result.ok()) next.records.announcedKills.push_back(sent_[i]);
    // An announced kill backs off too. If a full disk keeps it from being marked, it is not sent again and again.
    const int tries = tried_.retryLater(result.key, now.steady);
    if (!result.ok() && tries == 1 && !std::exchange(logged, true))
      log::warning("writing Events: {}", result.message());
  }
  return next;
}

}  // namespace allot
