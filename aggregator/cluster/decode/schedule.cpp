#include "aggregator/cluster/decode/schedule.h"

#include <set>

#include "aggregator/cluster/decode/policy.h"
#include "aggregator/cluster/decode/resources.h"
#include "core/scaling/calendar.h"
#include "shared/base/error.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr size_t kMaxJobs = 1000;

TargetRef readTarget(const json::Value& value) {
  return {value.required()["apiVersion"].string(), value["kind"].required().string(),
          value["name"].required().string()};
}

Job readJob(const json::Value& value) {
  refuseUnknown(value, "name schedule targetSize runOnce holdFor");
  Job job{value["name"].required().string(), value["schedule"].required().parsed(parseCron),
          *value["targetSize"].required().integer(), value["runOnce"].boolean()};
  if (job.name.empty()) value["name"].fail("is required");
  if (job.targetSize < 0 || job.targetSize > INT32_MAX)
    value["targetSize"].fail(fmt::format("{} must be from 0 to {}", job.targetSize, INT32_MAX));
  if (value["holdFor"]) job.holdFor = value["holdFor"].parsed(parseDuration);
  return job;
}

/// A status that is some other controller's, or damaged, counts as none.
ScheduleProgress readProgress(const json::Value& status) {
  try {
    ScheduleProgress progress{.applied = status["applied"].integer()};
    for (const auto& job : status["jobs"].items()) {
      progress.jobs[job["name"].string()] = {
          job["schedule"].string(), *job["since"].required().time(), job["lastTime"].time(), job["lastResult"].string(),
          job["message"].string(),  job["done"].boolean(),           job["heldUntil"].time()};
    }
    if (const json::Value headroom = status["headroom"]) {
      const auto number = [&](std::string_view key) { return *headroom[key].required().integer(); };
      progress.headroom = {{number("ownMin"), number("ownMax")}, {number("setMin"), number("setMax")}};
    }
    return progress;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Schedule readSchedule(const json::Value& object) {
  const json::Value spec = object["spec"].required();
  const json::Value jobs = spec["jobs"];
  refuseUnknown(spec, "scaleTargetRef jobs excludeDates timeZone suspend keepHeadroom startingDeadlineSeconds");
  refuseUnknown(spec["scaleTargetRef"], "apiVersion kind name");
  Schedule schedule{.target = readTarget(spec["scaleTargetRef"]),
                    .zone = spec["timeZone"].string(),
                    .suspend = spec["suspend"].boolean(),
                    .keepHeadroom = spec["keepHeadroom"].boolean(),
                    .progress = readProgress(object["status"])};
  spec["timeZone"].parsed(findZone);
  if (const auto seconds = readCount(spec["startingDeadlineSeconds"]))
    schedule.deadline = 1s * std::min<int64_t>(*seconds, INT32_MAX);
  for (const auto& days : spec["excludeDates"].items()) schedule.excluded.push_back(days.parsed(parseExcludedDays));
  if (jobs.items().empty() || jobs.items().size() > kMaxJobs)
    jobs.fail(fmt::format("must list 1 to {} jobs", kMaxJobs));
  std::set<std::string> names;
  for (const auto& value : jobs.items()) {
    const Job& job = schedule.jobs.emplace_back(readJob(value.required()));
    if (!names.insert(job.name).second)
      value["name"].fail(quote(job.name) + " is a duplicate: each job needs a name of its own");
  }
  for (const auto& entry : object["metadata"]["managedFields"].items()) {
    if (entry["fieldsV1"]["f:spec"]) schedule.edited = std::max(schedule.edited, entry["time"].time());
  }
  return schedule;
}

std::string managerOf(const json::Value& object, const std::string& field) {
  const std::string key = "f:" + field;
  std::string manager;
  for (const auto& entry : object["metadata"]["managedFields"].items()) {
    if (entry["fieldsV1"]["f:spec"][key] && (manager.empty() || manager == "allot"))
      manager = entry["manager"].string();
  }
  return manager;
}

/// An HPA that names no metric goes by the utilization of CPU.
static std::vector<std::string> utilizationIn(const json::Value& spec) {
  if (spec["metrics"].items().empty()) return {std::string(kCpu)};
  std::vector<std::string> resources;
  for (const json::Value& metric : spec["metrics"].items()) {
    const json::Value source = metric[metric["resource"] ? "resource" : "containerResource"];
    if (source["target"]["averageUtilization"] || source["targetAverageUtilization"])
      resources.push_back(source["name"].string());
  }
  return resources;
}

Hpa readHpa(const json::Value& object) {
  const json::Value spec = object["spec"];
  return {.target = readTarget(spec["scaleTargetRef"]),
          .bounds = {readCount(spec["minReplicas"]).value_or(1), *readCount(spec["maxReplicas"].required())},
          .manager = managerOf(object, "minReplicas"),
          .utilizationOf = utilizationIn(spec)};
}

}  // namespace allot
