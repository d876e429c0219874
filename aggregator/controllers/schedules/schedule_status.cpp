#include "aggregator/controllers/schedules/schedule_status.h"

#include <vector>

#include "shared/json/typed.h"
#include "shared/json/value.h"

namespace allot {

static void to_json(json::Tree& out, const Headroom& headroom) {
  out["ownMax"] = headroom.own.max;
  out["ownMin"] = headroom.own.min;
  out["setMax"] = headroom.set.max;
  out["setMin"] = headroom.set.min;
}

namespace {

/// A target's size, under the names that an HPA and a workload give its parts.
struct SizeStatus {
  Scale scale;
};

void to_json(json::Tree& out, const SizeStatus& size) {
  if (const auto& hpa = size.scale.hpa) {
    out["maxReplicas"] = hpa->max;
    out["minReplicas"] = hpa->min;
  }
  out["replicas"] = size.scale.replicas.value_or(0);
}

struct JobStatus {
  std::string name;
  ScheduleProgress::OfJob progress;
  std::optional<Time> next;
};

void to_json(json::Tree& out, const JobStatus& job) {
  const ScheduleProgress::OfJob& progress = job.progress;
  if (progress.done) out["done"] = true;
  if (progress.heldUntil) out["heldUntil"] = progress.heldUntil;
  if (progress.last) {
    out["lastResult"] = progress.result;
    out["lastTime"] = progress.last;
    out["message"] = progress.message;
  }
  out["name"] = job.name;
  if (job.next) out["nextTime"] = job.next;
  out["schedule"] = progress.schedule;
  out["since"] = progress.since;
}

struct ScheduleStatus {
  std::optional<int64_t> applied;
  std::optional<Headroom> headroom;
  std::optional<StoredIntent> inFlight;
  std::vector<JobStatus> jobs;
  std::string next;
};

json::Tree encodeIntent(const FiringIntent& intent) {
  json::Tree out;
  out["after"] = SizeStatus{intent.after};
  out["before"] = SizeStatus{intent.before};
  if (intent.headroom) out["headroom"] = *intent.headroom;
  if (!intent.hpaVersion.empty()) out["hpaVersion"] = intent.hpaVersion;
  out["job"] = intent.job;
  out["target"] = intent.target;
  out["time"] = intent.time;
  out["workloadVersion"] = intent.workloadVersion;
  return out;
}

void to_json(json::Tree& out, const ScheduleStatus& status) {
  if (status.applied) out["applied"] = *status.applied;
  if (status.headroom) out["headroom"] = *status.headroom;
  const std::optional<StoredIntent>& inFlight = status.inFlight;
  if (inFlight && inFlight->place == IntentPlace::OwnField) out["inFlight"] = encodeIntent(inFlight->intent);
  out["jobs"] = status.jobs;
  if (inFlight && inFlight->place == IntentPlace::JobList) {
    json::Tree& entry = out["jobs"].emplace_back();
    entry["message"] = json::encode(encodeIntent(inFlight->intent));
    entry["since"] = inFlight->intent.time;  // A status is read only if each entry has this.
  }
  if (!status.next.empty()) out["next"] = status.next;
}

int64_t requiredNumber(const json::Value& value) { return value.required().integer().value_or(0); }

Scale readSize(const json::Value& value) {
  Scale scale{.replicas = requiredNumber(value["replicas"])};
  if (value["minReplicas"])
    scale.hpa = Bounds{.min = requiredNumber(value["minReplicas"]), .max = requiredNumber(value["maxReplicas"])};
  return scale;
}

FiringIntent readIntent(const json::Value& value) {
  FiringIntent intent{.job = value["job"].string(),
                      .time = value["time"].time().value_or(Time()),
                      .target = value["target"].string(),
                      .before = readSize(value["before"]),
                      .after = readSize(value["after"]),
                      .workloadVersion = value["workloadVersion"].string(),
                      .hpaVersion = value["hpaVersion"].string()};
  if (const json::Value kept = value["headroom"]) {
    intent.headroom = Headroom{.own = {.min = requiredNumber(kept["ownMin"]), .max = requiredNumber(kept["ownMax"])},
                               .set = {.min = requiredNumber(kept["setMin"]), .max = requiredNumber(kept["setMax"])}};
  }
  return intent;
}

}  // namespace

std::string statusOf(const TrackedSchedule& tracked, const std::optional<StoredIntent>& inFlight) {
  const ScheduleProgress& progress = tracked.progress;
  ScheduleStatus status{.applied = progress.applied, .headroom = progress.headroom, .inFlight = inFlight};
  std::optional<Time> soonest;
  for (const Job& job : tracked.schedule->jobs) {
    const std::optional<Time> next = nextDueTime(tracked, job);
    if (next && (!soonest || next < soonest)) soonest = next;
    status.jobs.push_back({.name = job.name, .progress = progress.jobs.at(job.name), .next = next});
  }
  if (soonest) status.next = formatLocal(*soonest, tracked.zone);
  return json::encode(status);
}

std::optional<StoredIntent> intentInStatus(const std::string& status) {
  try {
    json::Parser parser;
    const json::Value root = parser.parse(status);
    if (root["inFlight"]) return StoredIntent{readIntent(root["inFlight"]), IntentPlace::OwnField};
    const std::vector<json::Value> jobs = root["jobs"].items();
    if (jobs.empty() || jobs.back()["name"]) return std::nullopt;
    const std::string embedded = jobs.back()["message"].string();
    return StoredIntent{readIntent(parser.parse(embedded)), IntentPlace::JobList};
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string encodeErrorPatch(const std::string& why) {
  json::Tree patch;
  patch["status"]["error"] = why;
  patch["status"]["next"] = nullptr;
  return json::encode(patch);
}

}  // namespace allot
