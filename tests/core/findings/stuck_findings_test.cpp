#include <fmt/core.h>

#include "tests/core/findings/run.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

/// The snapshot's time is midnight.
std::string unschedulablePod(const std::string& name, const std::string& created, const std::string& owner = "Job") {
  return pod(name, {.owner = owner,
                    .metadata = "creationTimestamp: '2027-01-03T" + created + ":00Z'",
                    .status = "phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable, message: x}]"});
}

std::string rolling(const std::string& kind, const std::string& status) {
  std::string document = workload(kind, "owner", 2);
  document.pop_back();
  return document + ", status: {" + status + "}}";
}

std::string quotaOf(const std::string& hard) {
  return object("v1", "ResourceQuota", "team", "spec: {hard: {" + hard + "}}");
}

std::string objectsOfType(std::string_view type, const CheckResults& results) {
  std::vector<std::string> objects;
  for (const Finding& finding : findings::ofType(type, results)) objects.push_back(finding.subject.object);
  return join(objects, " ");
}

}  // namespace

TEST(StuckFindings, OpenOnlyForWhatLasts) {
  struct Case {
    std::string name;
    std::string type;
    Documents cluster;
    std::string objects;
  };
  Documents manyBarePods;
  for (int i = 0; i < 11; ++i) manyBarePods.push_back(unschedulablePod(fmt::format("p{}", i), "23:00", ""));
  const std::string oneCore = pod("p", {.node = "a", .requests = "cpu: 1"});
  const std::vector<Case> cases{
      {"Pending for a minute", "pods-pending", {unschedulablePod("p", "23:59")}, ""},
      {"one finding for a workload's pods",
       "pods-pending",
       {unschedulablePod("p", "23:00"), unschedulablePod("q", "23:50")},
       "Job/default/owner"},
      {"one for a namespace full of them", "pods-pending", manyBarePods, "Namespace/default"},
      {"a queue's gate", "pods-pending", {pod("p", {.spec = "schedulingGates: [{name: kueue}]"})}, ""},
      {"an image that can't be pulled",
       "pods-pending",
       {pod("p",
            {.node = "a",
             .status = "phase: Pending, containerStatuses: [{name: c, state: {waiting: {reason: ErrImagePull}}}]"})},
       "ReplicaSet/default/owner"},
      {"a rollout under way", "rollout-stuck", {rolling("Deployment", "replicas: 3, updatedReplicas: 1")}, ""},
      {"past its deadline",
       "rollout-stuck",
       {rolling("Deployment", "conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]")},
       "Deployment/default/owner"},
      {"a StatefulSet waits for a pod",
       "rollout-stuck",
       {rolling("StatefulSet", "replicas: 2, updatedReplicas: 1"), unschedulablePod("p", "23:00", "StatefulSet")},
       "StatefulSet/default/owner"},
      {"but not for long yet",
       "rollout-stuck",
       {rolling("StatefulSet", "replicas: 2, updatedReplicas: 1"), unschedulablePod("p", "23:55", "StatefulSet")},
       ""},
      {"a quota with room", "quota-exhausted", {quotaOf("requests.cpu: 2"), oneCore}, ""},
      {"one finding for two keys",
       "quota-exhausted",
       {quotaOf("cpu: 1, pods: 1"), oneCore},
       "ResourceQuota/default/team"},
      {"a ban", "quota-exhausted", {quotaOf("requests.example.com/gpu: 0"), oneCore}, ""},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(objectsOfType(row.type, findings::runAll(snapshotOf(row.cluster))), row.objects);
  }
}

TEST(StuckFindings, AreSkippedWithoutTheirKinds) {
  for (const auto& [kind, type] : {std::pair("ResourceQuota", "quota-exhausted"), {"Deployment", "rollout-stuck"}}) {
    Snapshot snapshot = snapshotOf({node("a")});
    failKind(snapshot, kind);
    EXPECT_TRUE(findings::runAll(snapshot).skippedTypes.contains(type)) << kind;
  }
}

}  // namespace allot::test::manifest
