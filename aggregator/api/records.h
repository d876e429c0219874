#pragma once

#include "aggregator/api/call.h"
#include "aggregator/store/records/decisions.h"
#include "aggregator/store/records/findings.h"
#include "aggregator/store/records/firings.h"
#include "core/model/notice_codes.h"
#include "shared/json/writer.h"

// How the records of history appear in answers.
namespace allot::api {

void writeDecision(json::Writer& out, const history::PodDecision& decision);
void writeEpisode(json::Writer& out, const history::Episode& episode);
void writeFiring(json::Writer& out, const history::FiringRecord& firing);
/// The members that a past firing shares with one that is still to come.
void writeFiringFields(json::Writer& out, const history::FiringRecord& firing);

/// The newest stored records, by `from`, `until` and `limit`. `read(db, from, until, limit)` gives them oldest first.
template <class Read, class Record>
http::Response answerNewest(const Call& call, Read read, void (*write)(json::Writer&, const Record&)) {
  const Time from = call.time("from").value_or(Time::min()), until = call.until().value_or(Time::max());
  const int64_t limit = call.count("limit", 1, 100'000).value_or(1000);
  std::vector<Record> records;
  Notices warnings;
  call.service.db.read([&](history::Database& db) { records = read(db, from, until, limit + 1); });
  if (std::ssize(records) > limit) {
    records.erase(records.begin());
    warnings.push_back({notice::kTruncated, std::nullopt, fmt::format("these are only the newest {}", limit)});
  }
  const auto items = [&](json::Writer& out) {
    for (const Record& record : records) write(out, record);
  };
  return answer(items, warnings);
}

}  // namespace allot::api
