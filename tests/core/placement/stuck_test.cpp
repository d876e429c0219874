#include "core/placement/stuck/stuck.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

/// Each group as "COUNT CODE", with a question mark where it is not certain.
std::string groupsOf(const StuckReport& report) {
  std::vector<std::string> groups;
  groups.reserve(report.groups.size());
  for (const StuckGroup& group : report.groups) {
    groups.push_back(fmt::format("{} {}{}", group.count, group.cause.code, group.verdict == Verdict::No ? "" : "?"));
  }
  return join(groups, ", ");
}

std::string withStatus(std::string document, const std::string& status) {
  document.pop_back();
  return document + ", status: {" + status + "}}";
}

std::string podOf(const std::string& kind, const std::string& name, PodFields fields) {
  fields.labels = "app: web";
  fields.owner = "";
  fields.metadata +=
      (fields.metadata.empty() ? "" : ", ") + ("ownerReferences: [{kind: " + kind + ", name: web, controller: true}]");
  return pod(name, fields);
}

}  // namespace

TEST(Stuck, GroupsWhatIsStuckByCause) {
  struct Case {
    std::string name;
    Origin origin;
    Documents cluster;
    std::string workload;
    std::string groups;
  };
  const PodFields oneCore{.requests = "cpu: 1"};
  const PodFields running{.node = "a", .requests = "cpu: 1", .status = "phase: Running"};
  const std::string quota = object("v1", "ResourceQuota", "team", "spec: {hard: {requests.cpu: 1}}");
  const std::string failed = "phase: Failed, containerStatuses: [{name: c, state: {terminated: {exitCode: 1}}}]";
  const std::string overdue = "conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]";
  constexpr Origin kLive = Origin::Cluster;
  const std::vector<Case> cases{
      {"all runs", kLive, {workload("Deployment", "web", 1, oneCore), podOf("ReplicaSet", "w1", running)}, "", ""},
      {"a Pending pod that fits", kLive, {pod("p")}, "", ""},
      {"pods that fit only one at a time",
       kLive,
       {pod("p", {.requests = "cpu: 3"}), pod("q", {.requests = "cpu: 3"})},
       "",
       "1 insufficient-resource"},
      {"most pods first",
       kLive,
       {pod("p", {.requests = "cpu: 9"}), pod("q", {.spec = "nodeSelector: {x: y1}"}),
        pod("r", {.spec = "nodeSelector: {x: y1}"})},
       "",
       "2 node-affinity, 1 insufficient-resource"},
      {"an unknown scheduler", kLive, {pod("p", {.spec = "schedulerName: other"})}, "", "1 unknown-scheduler?"},
      {"a quota",
       kLive,
       {quota, workload("Deployment", "web", 3, oneCore), podOf("ReplicaSet", "w1", running)},
       "deployment/web",
       "2 quota-exceeded"},
      {"a quota in files lets some through",
       Origin::Files,
       {quota, workload("Deployment", "web", 3, oneCore)},
       "web",
       "2 quota-exceeded"},
      {"pods of a manifest that would not fit",
       Origin::Files,
       {workload("Deployment", "web", 6, oneCore)},
       "",
       "2 insufficient-resource"},
      {"a quota leaves no room for the surge",
       kLive,
       {quota, withStatus(workload("Deployment", "web", 1, oneCore), "replicas: 1, updatedReplicas: 0"),
        podOf("ReplicaSet", "w1", running)},
       "",
       "1 quota-exceeded"},
      {"a rollout that is about to make its surge",
       kLive,
       {withStatus(workload("Deployment", "web", 1, oneCore), "replicas: 1, updatedReplicas: 0"),
        podOf("ReplicaSet", "w1", running)},
       "",
       ""},
      {"a webhook that the controller reports",
       kLive,
       {withStatus(workload("Deployment", "web", 2),
                   "conditions: [{type: ReplicaFailure, status: 'True', message: x}]")},
       "",
       "2 not-created"},
      {"missing for no known reason", kLive, {workload("Deployment", "web", 2)}, "", "2 not-created?"},
      {"a StatefulSet waits for its first pod",
       kLive,
       {workload("StatefulSet", "web", 3), podOf("StatefulSet", "web-0", {.requests = "cpu: 9"})},
       "",
       "2 waits-for-earlier-pod, 1 insufficient-resource"},
      {"a StatefulSet's first pod is about to start",
       kLive,
       {workload("StatefulSet", "web", 3), podOf("StatefulSet", "web-0", {})},
       "",
       ""},
      {"a DaemonSet that doesn't fit its node",
       Origin::Files,
       {workload("DaemonSet", "web", 1, {.requests = "cpu: 9"})},
       "",
       "1 insufficient-resource"},
      {"a rollout past its deadline",
       kLive,
       {withStatus(workload("Deployment", "web", 1), "replicas: 2, updatedReplicas: 1, " + overdue),
        podOf("ReplicaSet", "w1", running), podOf("ReplicaSet", "w2", running)},
       "",
       "1 rollout-stuck"},
      {"a failed Job waits for nothing", kLive, {podOf("Job", "j", {.node = "a", .status = failed})}, "", ""},
      {"but it is an answer about that Job",
       kLive,
       {podOf("Job", "j", {.node = "a", .status = failed})},
       "job/web",
       "1 pod-failed"},
      {"another workload's trouble",
       kLive,
       {podOf("Job", "j", running), pod("p", {.requests = "cpu: 9"})},
       "job/web",
       ""},
  };
  for (Case row : cases) {
    SCOPED_TRACE(row.name);
    row.cluster.push_back(node("a"));
    Snapshot snapshot = snapshotOf(row.cluster);
    snapshot.origin = row.origin;
    const StuckReport report = findStuck(snapshot, {"default", row.workload});
    EXPECT_EQ(groupsOf(report), row.groups);
    EXPECT_EQ(nameOf(report.verdict()), row.groups.empty() ? "yes" : row.groups.ends_with('?') ? "unknown" : "no");
  }
}

TEST(Stuck, AdvisesOnBothAdmissionAndRoom) {
  const Snapshot snapshot =
      snapshotOf({node("a", {.spec = "unschedulable: true"}), workload("Deployment", "web", 1, {.requests = "cpu: 2"}),
                  object("v1", "ResourceQuota", "team", "spec: {hard: {requests.cpu: 1}}")});
  EXPECT_EQ(findStuck(snapshot, {}).groups.at(0).workloads.at(0).explanation.change,
            "raise the ResourceQuota team, or free some of it; and uncordon a");
}

TEST(Stuck, IsNoYesWithoutAListThatItNeeds) {
  for (const std::string kind : {"Deployment", "ResourceQuota", "LimitRange", "ResourcePolicy"}) {
    Snapshot snapshot = snapshotOf({node("a"), workload("Deployment", "web", 1)});
    ASSERT_EQ(findStuck(snapshot, {}).verdict(), Verdict::Yes);
    failKind(snapshot, kind);
    EXPECT_EQ(findStuck(snapshot, {}).verdict(), Verdict::Unknown) << kind;
  }
}

TEST(Stuck, NeedsNoSchedulerWhereAllRuns) {
  Snapshot snapshot = snapshotOf({node("a"), pod("p", {.node = "a"})});
  failKind(snapshot, "ResourcePolicy");
  EXPECT_EQ(findStuck(snapshot, {}).verdict(), Verdict::Yes);
}

}  // namespace allot::test::manifest
