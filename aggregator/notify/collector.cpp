#include "aggregator/notify/collector.h"

#include "aggregator/store/records/messages.h"
#include "aggregator/store/series/outbox.h"

namespace allot::notify {
namespace {

using history::Counter;

constexpr int64_t kKillsAtOnce = 500;
/// The checks run each second, and some kinds are listed a moment after the others.
constexpr Duration kFirstLook = 2s;
constexpr Duration kAgentsReportWithin = 2min;

Time timeIn(history::Database& db, Counter counter) { return Time(Duration(history::readCounter(db, counter))); }

}  // namespace

void Collector::begin(Time time) {
  db_.transact([&] {
    isFirstStart_ = timeIn(db_, Counter::NotifyingSince) == Time();
    if (isFirstStart_) {
      history::writeCounter(db_, Counter::NotifyingSince, floorTo(started_, 1s).time_since_epoch().count());
      history::writeCounter(db_, Counter::FindingsNotifiedUntil, time.time_since_epoch().count());
    }
    since_ = timeIn(db_, Counter::NotifyingSince);
    announcedByLastRun_ = timeIn(db_, Counter::FindingsNotifiedUntil);
    lastKill_ = history::readCounter(db_, Counter::LastNotifiedKill);
  });
  hasBegun_ = true;
}

void Collector::queue(const Event& event, Time time) {
  for (const Receiver& receiver : settings_.receivers) {
    // Alertmanager gets the findings as a state, and does its own grouping.
    const bool takesAlerts = receiver.format == Receiver::Format::Alertmanager;
    if (takesAlerts && event.kind == "finding") continue;
    history::queueEvent(db_, {receiver.name, event.id, event.topic(), time, 1, {encodeEvent(event)}},
                        takesAlerts ? 0s : settings_.groupFor);
  }
}

bool Collector::wasWrongAlready(const history::Episode& episode, Time firstChecked) const {
  if (!isFirstStart_) return false;
  const Time* firstReport = lookup(firstReports_, episode.finding.subject.node);
  const bool isMeasured = episode.finding.timeout > 0s && firstReport != nullptr;
  return episode.firstFound <= (isMeasured ? std::max(*firstReport, firstChecked) : firstChecked) + kFirstLook;
}

std::set<std::string> Collector::newFindings(Time time, std::vector<Event>& events) {
  std::set<std::string> open;
  const std::optional<Time> firstChecked = findings_.firstChecked();
  if (isFirstStart_ && time < *firstChecked + kAgentsReportWithin) {
    for (const auto& entry : caches_.usage.observations()) firstReports_.emplace(entry.first, time);
  }
  const auto isNew = [&](const history::Episode& it) {
    if (it.accepted || it.finding.severity < Severity::Warning) return false;
    // One that gets worse is announced again, but not one that gets better.
    const std::string key = keyOf(it.finding.type, it.finding.subject),
                      own = fmt::format("{} {}", key, nameOf(it.finding.severity));
    open.insert({own, key + " warning"});
    if (announced_ && announced_->contains(key + " critical")) open.insert(key + " critical");
    if (announced_ ? announced_->contains(own) : it.opened <= announcedByLastRun_) return false;
    return !wasWrongAlready(it, *firstChecked);
  };
  for (const history::Episode& episode : findings_.open(isNew)) events.push_back(eventOf(settings_, episode));
  return open;
}

void Collector::collect(Time time) {
  if (!hasBegun_) begin(time);
  std::vector<history::StoredKill> kills;
  db_.read([&](history::Database& db) { kills = history::killsAfter(db, {}, lastKill_, kKillsAtOnce); });
  std::vector<Event> events;
  for (const history::StoredKill& stored : kills) {
    if (stored.kill.time >= std::max(since_, time - 24h))
      events.push_back(eventOf(settings_, caches_.snapshotOf(stored.kill.node), stored));
  }
  std::optional<std::set<std::string>> open;
  if (findings_.firstChecked()) open = newFindings(time, events);
  const bool hasMore = open && (!announced_ || !std::ranges::includes(*announced_, *open));
  const int64_t lastKill = kills.empty() ? lastKill_ : kills.back().sequence;
  if (hasMore || !kills.empty()) {
    db_.transact([&] {
      for (const Event& event : events) queue(event, time);
      history::writeCounter(db_, Counter::LastNotifiedKill, lastKill);
      if (open) history::writeCounter(db_, Counter::FindingsNotifiedUntil, now().time_since_epoch().count());
    });
  }
  lastKill_ = lastKill;
  announced_ = std::move(open);
}

}  // namespace allot::notify
