#include "aggregator/api/call.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "core/history/changes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

void writeChange(json::Writer& out, const history::RequestChange& it) {
  out.field("podsBefore", it.before.pods);
  out.field("podsAfter", it.after.pods);
  out.key("resources").object([&] {
    for (const auto& entry : it.after.requests) {
      const Amount before = amountIn(it.before.requests, entry.first);
      out.field(entry.first, Amounts{{"before", before}, {"after", entry.second}, {"change", entry.second - before}});
    }
  });
}

}  // namespace

http::Response getDiff(const Call& call) {
  const auto turn = call.service.takeTurn();
  const Time until = std::min(call.time("until").value_or(Time::max()), call.present());
  Time since = call.time("since").value_or(until - 24h);
  if (since >= until) refuse("since: must be before until, and in the past");
  Notices warnings;
  std::vector<history::RequestChange> changes;
  history::RequestChange total;
  call.service.db.read([&](history::Database& db) {
    // All that there was at first would pass for new.
    if (const auto oldest = history::oldestAllocation(db); oldest > since && oldest <= until) {
      warnings.push_back({notice::kHistoryBegins, std::nullopt,
                          fmt::format("history begins at {}, so the changes are since then", formatTime(*oldest))});
      since = *oldest;
    }
    checkRecorded(db, until);
    for (const Time time : {since, until}) addGaps(db, time, time, warnings);
    changes = history::readChanges(history::StoredHistory(db), call.text("node"), call.text("namespace"), since, until,
                                   total);
  });
  const auto items = [&](json::Writer& out) {
    for (const history::RequestChange& change : changes) {
      out.object([&] {
        out.field("namespace", change.ns);
        out.field("kind", change.workload.kind);
        out.field("name", change.workload.name);
        writeChange(out, change);
      });
    }
  };
  return answer(items, warnings, [&](json::Writer& out) {
    out.field("since", since);
    out.field("until", until);
    out.key("total").object([&] { writeChange(out, total); });
  });
}

}  // namespace allot::api
