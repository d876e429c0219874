#include <algorithm>

#include "aggregator/api/call.h"
#include "aggregator/api/records.h"
#include "core/model/notice_codes.h"

namespace allot::api {

static constexpr int64_t kMaxClosed = 10'000;

static std::vector<history::Episode> openEpisodes(const Call& call, Notices& warnings) {
  if (!call.isPast()) {
    const Snapshot snapshot = call.snapshot();
    warnings = snapshot.notices;
    return call.service.findings.update(snapshot);
  }
  std::vector<history::Episode> episodes;
  const Time at = call.present();
  call.service.db.read([&](history::Database& db) {
    checkRecorded(db, at);
    addGaps(db, at, at, warnings);
    episodes = history::episodesAt(db, at);
  });
  for (history::Episode& episode : episodes) episode.closed.reset();
  return episodes;
}

http::Response getFindings(const Call& call) {
  const std::string state = call.choice("state", {"open", "closed", "all"});
  const std::string ns = call.text("namespace"), node = call.text("node"), type = call.text("type");
  const Severity least = call.text("severity").empty()
                             ? Severity::Info
                             : within("severity", [&] { return parseSeverity(call.text("severity")); });
  const Time from = call.time("from").value_or(Time::min()), until = call.until().value_or(Time::max());

  Notices warnings;
  std::vector<history::Episode> episodes = openEpisodes(call, warnings);
  if (state == "closed") episodes.clear();
  if (state == "closed" || state == "all") {
    call.service.db.read([&](history::Database& db) {
      const auto closed = history::closedEpisodes(db, from, until, kMaxClosed);
      const Time present = call.isPast() ? call.present() : Time::max();
      std::ranges::copy_if(closed, std::back_inserter(episodes),
                           [&](const history::Episode& it) { return it.closed <= present; });
      if (std::ssize(closed) == kMaxClosed)
        warnings.push_back({notice::kTruncated, std::nullopt,
                            fmt::format("only the last {} closed findings were read: narrow the range", kMaxClosed)});
    });
  }
  std::erase_if(episodes, [&](const history::Episode& episode) {
    const Finding& it = episode.finding;
    return it.severity < least || episode.opened >= until || (!ns.empty() && it.subject.ns != ns) ||
           (!node.empty() && it.subject.node != node) || (!type.empty() && it.type != type);
  });
  std::ranges::stable_sort(episodes, std::greater(), [](const history::Episode& episode) {
    return std::pair(!episode.closed, episode.finding.severity);
  });
  const auto items = [&](json::Writer& out) {
    for (const auto& episode : episodes) writeEpisode(out, episode);
  };
  return answer(items, warnings);
}

}  // namespace allot::api
