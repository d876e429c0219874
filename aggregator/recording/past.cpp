#include "aggregator/recording/past.h"

#include "aggregator/recording/deleted_nodes.h"
#include "aggregator/store/records/runs.h"
#include "aggregator/store/records/specs.h"
#include "core/model/notice_codes.h"
#include "shared/base/cancellation.h"
#include "shared/base/error.h"

namespace allot {
namespace {

/// Shorter ones are restarts, in which little is missed.
constexpr Duration kNotableGap = 5s;
constexpr size_t kMaxGaps = 3;
constexpr Duration kKeepMomentFor = 1min;

}  // namespace

void checkRecorded(history::Database& db, Time time) {
  const auto oldest = history::oldestMoment(db);
  if (oldest && time >= *oldest) return;
  fail(Fault::NotFound, "nothing is recorded for {}{}", formatTime(time),
       oldest ? ": history begins at " + formatTime(*oldest) : "");
}

void addGaps(history::Database& db, Time from, Time until, Notices& warnings) {
  size_t added = 0;
  for (const history::Gap& gap : history::gapsIn(db, from, until)) {
    if (gap.until - gap.from < kNotableGap || ++added > kMaxGaps) continue;
    warnings.push_back({notice::kHistoryGap, std::nullopt,
                        fmt::format("changes to nodes and pods between {} and {} were not seen", formatTime(gap.from),
                                    formatTime(gap.until))});
  }
  if (added > kMaxGaps)
    warnings.push_back({notice::kMoreNotices, std::nullopt,
                        fmt::format("and {} like that", counted(static_cast<int64_t>(added - kMaxGaps), "more gap"))});
}

Snapshot PastSnapshots::at(Time time, const history::UsageScope& scope, const Snapshot& present) {
  std::unique_lock lock(mutex_, std::defer_lock);
  // TSan doesn't see a lock that is taken with a deadline of the steady clock, as `try_lock_for` does.
  while (!lock.try_lock_until(std::chrono::system_clock::now() + 100ms)) throwIfCancelled();
  Snapshot snapshot;
  db_.read([&](history::Database& db) {
    if (!kept_ || kept_->time != time) {
      kept_.reset();
      checkRecorded(db, time);
      kept_ = objects_.at(db, time, present.origin);
      if (db.metDamage()) {
        kept_->notices.push_back(
            {notice::kInputIncomplete, std::nullopt, "the history is damaged, so objects of that time may be missing"});
      }
      kept_->time = time;
      kept_->timeZone = present.timeZone;
      kept_->nodesAutoscale = present.nodesAutoscale;
    }
    used_ = now();
    snapshot = *kept_;
    // Gaps are not kept with the rest, because one becomes known only when it ends.
    addGaps(db, time, time, snapshot.notices);
    history::readUseAt(db, scope, snapshot);
    dropDeletedNodes(db, snapshot);
  });
  return snapshot;
}

void PastSnapshots::forgetIfUnused() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || std::chrono::abs(now() - used_) <= kKeepMomentFor) return;
  kept_.reset();
  objects_.forget();
}

}  // namespace allot
