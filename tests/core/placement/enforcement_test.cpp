#include "core/placement/enforcement.h"

#include <gtest/gtest.h>

#include <functional>

#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

const std::string kInFirstPool =
    "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
    "[{matchExpressions: [{key: pool, operator: In, values: [first]}]}]}}}";

/// Node a has one core, and b has four.
Snapshot poolsWith(Documents objects) {
  objects.insert(objects.end(), {node("a", {"pool: first", "", "cpu: 1, pods: 9"}), node("b", {"pool: second"}),
                                 policy({{"first"}, {"second"}})});
  return snapshotOf(objects);
}

/// A pod that the controller has released into the first subset.
PodFields released(const std::string& requests) {
  return {.requests = requests,
          .labels = "app: web",
          .spec = kInFirstPool,
          .metadata = R"(annotations: {allot.dev/placement: '{"policy":"policy","subset":"first","expressions":1}'})"};
}

std::string gated(const std::string& name) {
  return pod(name,
             {.requests = "cpu: 1", .labels = "app: web", .spec = "schedulingGates: [{name: allot.dev/placement}]"});
}

}  // namespace

TEST(PlacementActions, Releases) {
  struct Case {
    std::string name;
    Documents pods;
    std::string failedKind;
    std::string expected;
  };
  const std::vector<Case> cases{
      {"each pod sees those before it", {gated("p"), gated("q")}, "", "a b"},
      {"no more than the batch", {gated("p"), gated("q"), gated("r")}, "", "a b"},
      {"a released pod keeps its room until it is bound", {pod("p", released("cpu: 1")), gated("q")}, "", "b"},
      {"none while policies are incomplete", {gated("p")}, "ResourcePolicy", ""},
      {"another incomplete kind holds no pod back", {gated("p")}, "Namespace", "a"},
  };
  for (const Case& row : cases) {
    Snapshot snapshot = poolsWith(row.pods);
    if (!row.failedKind.empty()) failKind(snapshot, row.failedKind);
    std::vector<std::string> nodes;
    for (const auto& release : placementActionsFor(snapshot, {}, 2).releases) nodes.push_back(release.node);
    EXPECT_EQ(join(nodes, " "), row.expected) << row.name;
  }
}

TEST(PlacementActions, Replacements) {
  struct Case {
    std::string name;
    std::function<void(PodFields&)> change;
    std::string failedKind;
    size_t expected;
  };
  const std::vector<Case> cases{
      {"it would run in the next subset", [](PodFields&) {}, "", 1},
      {"a Job would count the deletion as a failure", [](PodFields& pod) { pod.owner = "Job"; }, "", 0},
      {"a bare pod would not come back", [](PodFields& pod) { pod.owner = ""; }, "", 0},
      {"the scheduler has not refused it", [](PodFields& pod) { pod.status = ""; }, "", 0},
      {"it is bound", [](PodFields& pod) { pod.node = "a"; }, "", 0},
      {"it fits where it is", [](PodFields& pod) { pod.requests = "cpu: 500m"; }, "", 0},
      {"it fits nowhere", [](PodFields& pod) { pod.requests = "cpu: 5"; }, "", 0},
      {"a kind that the scheduler reads is incomplete", [](PodFields&) {}, "SchedulerDomain", 0},
  };
  for (const Case& row : cases) {
    PodFields stuck = released("cpu: 2");
    stuck.status = "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no room}]";
    row.change(stuck);
    Snapshot snapshot = poolsWith({pod("stuck", stuck)});
    if (!row.failedKind.empty()) failKind(snapshot, row.failedKind);
    EXPECT_EQ(placementActionsFor(snapshot, {}, 9).replacements.size(), row.expected) << row.name;
  }
}

TEST(PlacementActions, TheWebhookLeavesSomePodsAlone) {
  struct Case {
    std::string name;
    PodFields pod;
    bool exempt;
  };
  const std::vector<Case> cases{
      {"an ordinary pod", {}, false},
      {"one of the aggregator's namespace", {.ns = "allot"}, true},
      {"one of kube-system", {.ns = "kube-system"}, true},
      {"a DaemonSet's", {.owner = "DaemonSet"}, true},
      {"a static pod",
       {.metadata = "annotations: {kubernetes.io/config.hash: abc, kubernetes.io/config.mirror: abc}"},
       true},
      {"one that names its node", {.node = "a"}, true},
  };
  for (const Case& row : cases) {
    EXPECT_EQ(isExempt(*snapshotOf({pod("p", row.pod)}).pods().at(0), "allot"), row.exempt) << row.name;
  }
}

}  // namespace allot::test::manifest
