#include <algorithm>

#include "aggregator/api/call.h"

namespace allot::api {

static constexpr int64_t kMostClosed = 10'000;

http::Response getFindings(const Call& call) {
  const std::string state = call.choice("state", {"open", "closed", "all"});
  const std::string ns = call.text("namespace"), node = call.text("node"), type = call.text("type");
  const Severity least = call.text("severity").empty()
                             ? Severity::Info
                             : within("severity", [&] { return parseSeverity(call.text("severity")); });
  const Time from = call.time("from").value_or(Time::min()), until = call.time("until").value_or(Time::max());

  const Snapshot snapshot = call.snapshot();
  std::vector<std::string> warnings = snapshot.warnings;
  std::vector<history::Episode> episodes = call.service.findings.update(snapshot);
  if (state == "closed") episodes.clear();
  if (state == "closed" || state == "all") {
    call.service.db.transact([&] {
      const auto closed = history::closedEpisodes(call.service.db, from, until, kMostClosed);
      episodes.insert(episodes.end(), closed.begin(), closed.end());
      if (std::ssize(closed) == kMostClosed)
        warnings.push_back(fmt::format("only the last {} closed findings were read: narrow the range", kMostClosed));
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
    for (const auto& episode : episodes) out.value(episode);
  };
  return answer(items, warnings);
}

}  // namespace allot::api
