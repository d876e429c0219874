#include "aggregator/controllers/stored_status.h"

#include "aggregator/cluster/decode/kinds.h"
#include "aggregator/controllers/schedule_status.h"
#include "shared/json/value.h"
#include "shared/json/writer.h"

namespace allot {
namespace {

constexpr Duration kTimeout = 5s;

/// Of each job, the record that has got further.
void adopt(ScheduleProgress& ours, const ScheduleProgress& theirs) {
  bool behind = false;
  for (auto& [name, job] : ours.jobs) {
    const auto* other = lookup(theirs.jobs, name);
    if (other == nullptr || other->schedule != job.schedule || other->since <= job.since) continue;
    job = *other;
    behind = true;
  }
  if (!behind) return;
  ours.headroom = theirs.headroom;
  ours.applied = theirs.applied;
}

}  // namespace

void StoredStatus::refresh(kube::Client& client, TrackedSchedule& followed) {
  const Meta& meta = followed.schedule->meta;
  const http::Response response = client.send({.target = pathOf(meta) + "/status"}, kTimeout);
  if (!response.ok()) throw http::errorOf(response);
  json::Parser parser;
  const ObjectPtr stored = readObject(parser.parse(response.body), meta.kind);
  if (stored->meta.uid != meta.uid) fail(Fault::NotFound, "{} has been replaced", meta.key());
  known_ = stored->meta.status;
  if (const auto* schedule = as<Schedule>(*stored)) adopt(followed.progress, schedule->progress);
}

void StoredStatus::save(kube::Client& client, TrackedSchedule& followed) {
  const Meta& meta = followed.schedule->meta;
  for (bool fresh = false;; fresh = true) {
    // The status itself is compared, not the object's version, which any edit of a label would change.
    const std::string patch = fmt::format(R"([{{"op":"test","path":"/metadata/uid","value":{}}},)"
                                          R"({{"op":"test","path":"/status","value":{}}},)"
                                          R"({{"op":"add","path":"/status","value":{}}}])",
                                          json::toText(meta.uid), known_, statusOf(followed));
    const http::Response response = client.send(
        {"PATCH", pathOf(meta) + "/status", {{"content-type", "application/json-patch+json"}}, patch}, kTimeout);
    if (response.ok()) {
      json::Parser parser;
      known_ = parser.parse(response.body)["status"].dump();
      return;
    }
    if (response.status != 422 || fresh) throw http::errorOf(response);
    refresh(client, followed);
  }
}

}  // namespace allot
