#include "aggregator/recording/upkeep.h"

#include "aggregator/store/maintenance/retention.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"
#include "shared/base/wait.h"

namespace allot {

std::optional<Notice> noticeOfDamage(const history::Database& db) {
  const std::optional<std::string> damage = db.damage();
  if (!damage) return std::nullopt;
  return Notice{notice::kHistoryDamaged, std::nullopt, "the history is damaged, so answers from it may lack something",
                *damage};
}

void Upkeep::enforceLimits(const std::stop_token& stop) {
  const Time present = believed_.now().wall;
  const auto due = [&](Time& last, Duration every) {
    if (std::chrono::abs(present - last) < every) return false;
    last = present;
    return true;
  };
  if (due(pruned_, std::min<Duration>(limits_.retention / 20, 10min)))
    history::prune(db_, present, limits_.retention, stop);
  if (!due(fitted_, 1s)) return;
  // Each hour's journal reuses the free pages of the last, so the file shrinks only once it is more than half empty.
  const history::Database::Size size = db_.size();
  if ((size.file - size.used) / size.file > 0.5) history::shrink(db_, Bytes(size.used.value / 100), stop);
  if (!limits_.maxDisk) return;
  const bool fits = size.file <= *limits_.maxDisk || history::fitInto(db_, present, *limits_.maxDisk, stop);
  if (fits) return caches_.notices.clear("max-disk");
  caches_.notices.set("max-disk", {notice::kOverMaxDisk, std::nullopt,
                                   fmt::format("the last hour of history alone is more than --max-disk, {}",
                                               display(*limits_.maxDisk))});
}

/// The hours that are due and have got no newer frame since the last round. An hour that a backlog is still filling
/// would otherwise be rewritten in each round.
std::vector<history::NodeHour> Upkeep::quietHours() {
  std::vector<history::NodeHour> quiet;
  std::set<std::pair<int64_t, Time>> newest;
  db_.read([&](history::Database& db) {
    for (const history::NodeHour& hour : history::hoursToSeal(db, now())) {
      const auto extent = history::extentOfFrames(db, hour.node, hour.begins, hour.begins + history::kSealEvery);
      if (!extent) continue;
      newest.emplace(hour.node, extent->last);
      if (newestFrames_.contains({hour.node, extent->last})) quiet.push_back(hour);
    }
  });
  newestFrames_ = std::move(newest);
  return quiet;
}

void Upkeep::run(const std::stop_token& stop) {
  if (db_.full()) {
    caches_.notices.set("disk",
                        {notice::kDiskFull, std::nullopt,
                         "the aggregator's disk is full: history is not being stored, and agents keep their reports"});
  } else {
    caches_.notices.clear("disk");
  }
  if (const std::optional<Notice> damage = noticeOfDamage(db_)) caches_.notices.set("damage", *damage);
  db_.trimLog();
  if (db_.full() || pruned_ == Time()) enforceLimits(stop);
  for (const history::NodeHour& hour : quietHours()) {
    const auto began = std::chrono::steady_clock::now();
    if (damagedHours_.contains({hour.node, hour.begins})) continue;
    if (!db_.unlessDamaged([&] { db_.transact([&] { history::seal(db_, hour); }); }))
      damagedHours_.emplace(hour.node, hour.begins);
    if (!sleepFor(std::chrono::ceil<Duration>(2 * (std::chrono::steady_clock::now() - began)), stop)) return;
    if (believed_.now().wall - fitted_ > 1min) return enforceLimits(stop);
  }
  enforceLimits(stop);
}

}  // namespace allot
