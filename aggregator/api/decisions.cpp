#include "aggregator/store/records/decisions.h"

#include "aggregator/api/call.h"
#include "aggregator/api/records.h"
#include "aggregator/controllers/placement/lift_gates.h"

namespace allot::api {

http::Response getDecisions(const Call& call) {
  const auto read = [&](history::Database& db, Time from, Time until, int64_t limit) {
    return history::readDecisions(db, {call.text("namespace"), call.text("pod"), call.text("policy"), from, until},
                                  limit);
  };
  return answerNewest(call, read, writeDecision);
}

http::Response postRelease(const Call& call) {
  if (!call.service.cluster) refuse("there is no cluster whose pods could be released");
  const Snapshot snapshot = call.snapshot();
  kube::Client client(call.service.cluster);
  const LiftedGates gates = liftGates(client, snapshot, call.text("namespace"));
  const auto& lifted = gates.lifted;
  const auto& failures = gates.failures;
  if (!failures.empty())
    fail(Fault::Conflict, "released {}, but not {}; {}", counted(std::ssize(lifted), "pod"), failures.size(),
         failures.front().text());
  const auto items = [&](json::Writer& out) {
    for (const Pod* pod : lifted) out.value(Labels{{"namespace", pod->ns}, {"name", pod->name}});
  };
  return answer(items, snapshot.notices);
}

}  // namespace allot::api
