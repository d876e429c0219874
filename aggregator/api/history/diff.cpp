#include "aggregator/api/history/routes.h"
#include "aggregator/api/service.h"
#include "aggregator/store/reader/stored_history.h"
#include "aggregator/store/records/allocations.h"
#include "core/history/changes.h"
#include "core/model/notice_codes.h"

namespace allot::api {
namespace {

struct DiffRequest : Request {
  using Request::Request;
  std::string ns = given.text("namespace");
  std::string node = given.text("node");
  std::optional<Time> since = given.time("since");
  std::optional<Time> until = given.time("until");
  std::optional<Time> at = given.at();
};

void writeChange(json::Writer& out, const history::RequestChange& change) {
  out.field("podsBefore", change.before.pods);
  out.field("podsAfter", change.after.pods);
  out.key("resources").object([&] {
    for (const auto& [resource, after] : change.after.requests) {
      const Amount before = amountIn(change.before.requests, resource);
      out.field(resource, Amounts{{"before", before}, {"after", after}, {"change", after - before}});
    }
  });
}

http::Response getDiff(const Call& call, const DiffRequest& request) {
  const auto slot = call.service.takeSlot();
  const Time until = std::min(request.until.value_or(Time::max()), request.at.value_or(now()));
  Time since = request.since.value_or(until - 24h);
  if (since >= until) refuse("since: must be before until, and in the past");

  Notices notices;
  std::vector<history::RequestChange> changes;
  history::RequestChange total;
  call.service.db.read([&](history::Database& db) {
    // Compared with a time before the history begins, every workload would look new.
    const std::optional<Time> oldest = history::oldestAllocation(db);
    if (oldest && *oldest > since && *oldest <= until) {
      notices.push_back({notice::kHistoryBegins, std::nullopt,
                         fmt::format("history begins at {}, so the changes are since then", formatTime(*oldest))});
      since = *oldest;
    }
    checkRecorded(db, until);
    for (const Time time : {since, until}) addGaps(db, time, time, notices);
    changes = history::readChanges(history::StoredHistory(db), request.node, request.ns, since, until, total);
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
  return call.answer(items, std::move(notices), [&](json::Writer& out) {
    out.field("since", since);
    out.field("until", until);
    out.key("total").object([&] { writeChange(out, total); });
  });
}

}  // namespace

Routes diffRoutes() { return {{"GET", "/api/v1/diff", handledBy(getDiff), {.audience = Audience::Readers}}}; }

}  // namespace allot::api
