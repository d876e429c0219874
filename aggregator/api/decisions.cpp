#include "aggregator/history/decisions.h"

#include "aggregator/api/call.h"
#include "aggregator/controllers/release.h"

namespace allot::api {

http::Response getDecisions(const Call& call) {
  const history::DecisionFilter filter{call.text("namespace"), call.text("pod"), call.text("policy"),
                                       call.time("from").value_or(Time::min()),
                                       call.time("until").value_or(Time::max())};
  const int64_t limit = call.count("limit", 1, 100'000).value_or(1000);
  std::vector<std::string> records, warnings;
  call.service.db.transact([&] { records = history::readDecisions(call.service.db, filter, limit + 1); });
  if (std::ssize(records) > limit) {
    records.erase(records.begin());
    warnings.push_back(fmt::format("these are only the newest {}", limit));
  }
  return answer(
      [&](json::Writer& out) { std::ranges::for_each(records, [&](const auto& record) { out.raw(record); }); },
      warnings);
}

http::Response postRelease(const Call& call) {
  if (!call.service.cluster) refuse("there is no cluster whose pods could be released");
  const Snapshot snapshot = call.snapshot();
  kube::Client client(call.service.cluster);
  std::vector<std::string> failures;
  const auto lifted = liftGates(client, snapshot, call.text("namespace"), failures);
  if (!failures.empty())
    fail(Fault::Conflict, "released {}, but not {}; {}", counted(std::ssize(lifted), "pod"), failures.size(),
         failures.front());
  const auto items = [&](json::Writer& out) {
    for (const Pod* pod : lifted) out.value(Labels{{"namespace", pod->ns}, {"name", pod->name}});
  };
  return answer(items, snapshot.warnings);
}

}  // namespace allot::api
