#include "aggregator/controllers/schedules/stored_status.h"

#include <utility>

#include "aggregator/cluster/kinds/kinds.h"
#include "shared/json/value.h"

namespace allot {
namespace {

constexpr Duration kStatusTimeout = 5s;

/// Takes, for each job, the record that has got further.
void adoptProgress(ScheduleProgress& ours, const ScheduleProgress& theirs) {
  bool wasBehind = false;
  for (auto& [name, job] : ours.jobs) {
    const auto* other = lookup(theirs.jobs, name);
    if (other == nullptr || other->schedule != job.schedule || other->since <= job.since) continue;
    job = *other;
    wasBehind = true;
  }
  if (!wasBehind) return;
  ours.headroom = theirs.headroom;
  ours.applied = theirs.applied;
}

bool isStillOwed(const FiringIntent& intent, const ScheduleProgress& progress) {
  const auto* job = lookup(progress.jobs, intent.job);
  return job != nullptr && job->since < intent.time;
}

}  // namespace

StoredStatus::StoredStatus(std::string watched) : stored_(std::move(watched)) { adoptStoredIntent(); }

void StoredStatus::adoptStoredIntent() {
  std::optional<StoredIntent> found = intentInStatus(stored_);
  if (!found) return;
  inFlight = std::move(found->intent);
  intentPlace_ = found->place;
}

void StoredStatus::refresh(const runtime::Apply& apply, TrackedSchedule& tracked) {
  const Meta& meta = tracked.schedule->meta;
  const runtime::Result result = apply({.path = pathOf(meta) + "/status", .timeout = kStatusTimeout});
  json::Parser parser;
  const ObjectPtr object = readObject(parser.parse(result.value()), meta.kind);
  if (object->meta.uid != meta.uid) fail(Fault::NotFound, "{} has been replaced", meta.key());
  if (object->meta.status != stored_) {
    stored_ = object->meta.status;
    adoptStoredIntent();
  }
  if (const auto* schedule = as<Schedule>(*object)) adoptProgress(tracked.progress, schedule->progress);
}

runtime::Result StoredStatus::tryWrite(const runtime::Apply& apply, const TrackedSchedule& tracked) {
  if (inFlight && !isStillOwed(*inFlight, tracked.progress)) inFlight.reset();
  runtime::Result result = compareAndSwap(apply, tracked);
  const bool intentWasPruned = result.ok() && inFlight && !intentInStatus(stored_);
  if (!intentWasPruned || intentPlace_ == IntentPlace::JobList) return result;
  intentPlace_ = IntentPlace::JobList;
  return compareAndSwap(apply, tracked);
}

runtime::Result StoredStatus::compareAndSwap(const runtime::Apply& apply, const TrackedSchedule& tracked) {
  std::optional<StoredIntent> intent;
  if (inFlight) intent = StoredIntent{*inFlight, intentPlace_};
  const Meta& meta = tracked.schedule->meta;
  // The status itself is compared, and not the object's version, which any edit of a label would change.
  runtime::Result result =
      apply({.verb = runtime::Verb::JsonPatch,
             .path = pathOf(meta) + "/status",
             .when = {.uid = meta.uid, .tests = {{.path = "/status", .value = stored_}}},
             .body = runtime::encodePatch({{.op = "add", .path = "/status", .value = statusOf(tracked, intent)}}),
             .timeout = kStatusTimeout});
  if (result.ok()) {
    json::Parser parser;
    stored_ = parser.parse(result.body)["status"].dump();  // The CRD's schema may have pruned some of it.
  }
  return result;
}

void StoredStatus::save(const runtime::Apply& apply, TrackedSchedule& tracked) {
  const runtime::Result first = tryWrite(apply, tracked);
  if (first.outcome != runtime::Outcome::Conflict) return first.throwIfFailed();
  refresh(apply, tracked);
  tryWrite(apply, tracked).throwIfFailed();
}

}  // namespace allot
