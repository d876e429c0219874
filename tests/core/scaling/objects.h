#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/model/kinds/schedule.h"
#include "core/model/kinds/workload.h"
#include "core/model/snapshot.h"

// Builders for schedules and what they scale. Everything is in the namespace `default`.
namespace allot::test::objects {

inline Time at(std::string_view text) { return parseTime(text).value(); }

inline Job job(std::string name, std::string_view cron, int64_t size) {
  return {std::move(name), parseCron(cron), size};
}

inline Job runningOnce(Job job) {
  job.runOnce = true;
  return job;
}

inline Job holding(Job job, Duration holdFor) {
  job.holdFor = holdFor;
  return job;
}

inline const TargetRef kWebDeployment{"apps/v1", "Deployment", "web"};
inline const TargetRef kWebHpa{"autoscaling/v2", std::string(kHpaKind), "web"};

/// Gives `object` its kind and this name.
template <class Kind>
ObjectPtr named(const std::string& name, Kind object, const std::string& ns = "default") {
  object.meta.kind = Kind::kKind;
  object.meta.ns = ns;
  object.meta.name = name;
  return std::make_shared<const Kind>(std::move(object));
}

/// The HPA `web`, which scales the Deployment `web`.
inline ObjectPtr webHpa(Bounds bounds, std::string manager = "") {
  return named("web", Hpa{.target = kWebDeployment, .bounds = bounds, .manager = std::move(manager)});
}

/// The Deployment `web`, whose pods have one container with these requests.
inline ObjectPtr webDeployment(int64_t replicas, std::string manager = "", Quantities requests = {}) {
  Workload::Task task{.replicas = replicas};
  task.podTemplate.pod.ns = "default";
  task.podTemplate.pod.owner = {"Deployment", "web"};
  task.podTemplate.resources.containers = {{.name = "c", .resources = {.requests = std::move(requests)}}};
  Workload workload{.tasks = {task}, .selector = parseSelector("app=web"), .manager = std::move(manager)};
  workload.meta = {.kind = "Deployment", .ns = "default", .name = "web"};
  return std::make_shared<const Workload>(std::move(workload));
}

/// Sets the health of a kind, and keeps the objects that the snapshot has of it.
inline void setHealth(Snapshot& snapshot, std::string_view kind, Health::State state) {
  auto changed = std::make_shared<KindSnapshot>(snapshot.kindNamed(kind));
  changed->kind = kind;
  changed->health = {state};
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot.kinds);
  (*kinds)[std::string(kind)] = changed;
  snapshot.kinds = kinds;
}

inline std::vector<std::string> codesOf(const Notices& notices) {
  std::vector<std::string> codes;
  for (const Notice& notice : notices) codes.emplace_back(notice.code.name);
  return codes;
}

}  // namespace allot::test::objects
