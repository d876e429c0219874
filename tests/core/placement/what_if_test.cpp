#include "core/placement/what_if.h"

#include <gtest/gtest.h>

#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

/// "+NODE" for each added pod, "-POD" for each removed one, and "?CODE" for each that stays Pending.
std::string summaryOf(const Outcome& outcome) {
  std::vector<std::string> parts;
  for (const Placement& placement : outcome.placements) {
    for (const PodPlacement& pod : placement.remove) parts.push_back("-" + pod.pod);
    for (const PodPlacement& pod : placement.add) parts.push_back("+" + pod.node);
    for (const PodPlacement& pod : placement.pending) parts.push_back("?" + pod.reasons.begin()->first.code);
  }
  for (const Reason& blocker : outcome.blockers) parts.push_back("!" + blocker.code);
  return join(parts, " ");
}

std::string budget(const std::string& name, const std::string& members, const std::string& status = "") {
  return object("policy/v1", "PodDisruptionBudget", name,
                "spec: {selector: {matchLabels: {app: web}}, " + members + "}, status: {" + status + "}");
}

std::string web(const std::string& name, const std::string& node, const std::string& requests = "cpu: 1") {
  return pod(name, {.node = node, .requests = requests, .labels = "app: web"});
}

std::string volcanoJob(const std::string& members, const std::string& workerMembers = "") {
  const std::string podTemplate = "template: {spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}";
  return object("batch.volcano.sh/v1alpha1", "Job", "train",
                "spec: {" + members + "tasks: [{name: ps, replicas: 2, minAvailable: 0, " + podTemplate +
                    "}, {name: worker, replicas: 1, " + workerMembers + podTemplate + "}]}");
}

}  // namespace

TEST(WhatIf, Drain) {
  struct Case {
    std::string name;
    Documents objects;
    std::string expected;
  };
  const std::vector<Case> cases{
      {"an empty node", {}, ""},
      {"a pod moves", {web("w", "a")}, "-w +b"},
      {"there is no room", {web("w", "a", "cpu: 3"), web("x", "b", "cpu: 2")}, "-w ?insufficient-resource"},
      {"a DaemonSet's pod stays", {pod("d", {.node = "a", .owner = "DaemonSet"})}, ""},
      {"a finished pod needs no node", {pod("f", {.node = "a", .status = "phase: Succeeded"})}, ""},
      {"a pod that tolerates the cordon doesn't come back",
       {pod("t", {.node = "a", .spec = "tolerations: [{operator: Exists}]"}), web("x", "b", "cpu: 3")},
       "-t +b"},
      {"a bare pod", {pod("p", {.node = "a", .owner = ""})}, "-p +b !no-controller"},
      {"a budget with room", {web("w", "a"), web("x", "b"), budget("one", "minAvailable: 1")}, "-w +b"},
      {"a budget without", {web("w", "a"), web("x", "b"), budget("one", "minAvailable: 2")}, "-w +b !budget-exhausted"},
      {"a percentage rounds up",
       {web("w", "a"), web("x", "b"), budget("one", "minAvailable: 51%")},
       "-w +b !budget-exhausted"},
      {"its status counts before its spec",
       {web("w", "a"), budget("one", "maxUnavailable: 1", "observedGeneration: 1, disruptionsAllowed: 0")},
       "-w +b !budget-exhausted"},
      {"a pod that runs again frees the budget for the next",
       {web("w", "a"), web("x", "a"), budget("one", "maxUnavailable: 1")},
       "-w -x +b +b"},
      {"pods that stay Pending don't",
       {web("w", "a"), web("x", "a"), pod("z", {.node = "b", .requests = "cpu: 4"}),
        budget("one", "maxUnavailable: 1")},
       "-w -x ?insufficient-resource ?insufficient-resource !budget-exhausted"},
      {"two budgets",
       {web("w", "a"), budget("one", "maxUnavailable: 1"), budget("two", "maxUnavailable: 1")},
       "-w +b !several-budgets"},
  };
  for (Case row : cases) {
    row.objects.insert(row.objects.end(), {node("a"), node("b")});
    EXPECT_EQ(summaryOf(whatIf(snapshotOf(row.objects), {.drain = "a"})), row.expected) << row.name;
  }
}

TEST(WhatIf, ADrainSaysThatItHasNotSeenAllBudgets) {
  Snapshot snapshot = snapshotOf({node("a"), node("b"), web("w", "a")});
  EXPECT_TRUE(whatIf(snapshot, {.drain = "a"}).gaps.empty());
  failKind(snapshot, "PodDisruptionBudget");
  Notices notices;
  whatIf(snapshot, {.drain = "a"}).gaps.addTo(notices);
  EXPECT_EQ(codesOf(notices), "kind-incomplete");
}

TEST(WhatIf, Workloads) {
  struct Case {
    std::string name;
    Documents objects;
    Documents workloads;
    std::string expected;
  };
  const auto webOf = [](int replicas) { return workload("Deployment", "web", replicas, {.requests = "cpu: 3"}); };
  const std::string fullB = pod("z", {.node = "b", .requests = "cpu: 4"});
  const std::vector<Case> cases{
      {"new pods spread out", {}, {webOf(3)}, "+a +b ?insufficient-resource"},
      {"existing pods count", {web("w", "a", "cpu: 3")}, {webOf(2)}, "+b"},
      {"a later scale-in makes room for an earlier workload",
       {web("w", "a", "cpu: 3"), fullB},
       {workload("Deployment", "api", 1, {.requests = "cpu: 3"}), webOf(0)},
       "+a -w"},
      {"subsets fill in order", {policy({{"second"}, {"first"}})}, {webOf(2)}, "+b +a"},
      {"all subsets are full", {policy({{"first", "maxReplicas: 1"}})}, {webOf(2)}, "+a ?subset-full"},
      {"a subset that must fill keeps its pods waiting",
       {policy({{"first", "maxReplicas: 2, whenNotReachMax: DoNotSchedule"}, {"second"}})},
       {webOf(2)},
       "+a ?insufficient-resource"},
      {"the last subset is scaled in first",
       {policy({{"first"}, {"second"}}), web("w", "b"), web("x", "a")},
       {webOf(1)},
       "-w"},
      {"a DaemonSet has a pod on each node",
       {fullB},
       {workload("DaemonSet", "logs", 1, {.requests = "cpu: 1"})},
       "+a ?insufficient-resource"},
      {"a whole gang fits", {}, {volcanoJob("minAvailable: 3, ")}, "+a +b +a"},
      {"no pod of a gang runs unless its minimum does",
       {fullB},
       {volcanoJob("minAvailable: 3, ")},
       "?gang-incomplete ?gang-incomplete ?insufficient-resource"},
      {"a task's own minimum is placed first",
       {fullB},
       {volcanoJob("minAvailable: 2, ", "minAvailable: 1, ")},
       "+a +a ?insufficient-resource"},
  };
  for (Case row : cases) {
    row.objects.insert(row.objects.end(), {node("a", {"pool: first"}), node("b", {"pool: second"})});
    EXPECT_EQ(summaryOf(whatIf(snapshotOf(row.objects), {workloadsOf(row.workloads)})), row.expected) << row.name;
  }
}

TEST(WhatIf, NodesNeeded) {
  struct Case {
    std::string name;
    Documents objects;
    int replicas;
    std::string requests;
    std::optional<int64_t> expected;
  };
  const std::vector<Case> cases{
      {"none", {}, 2, "cpu: 2", 0},
      {"two pods to a node", {}, 13, "cpu: 2", 6},
      {"a DaemonSet takes room on each",
       {pod("d", {.node = "a", .requests = "cpu: 1", .owner = "DaemonSet"})},
       4,
       "cpu: 2",
       3},
      {"no number would do", {}, 2, "cpu: 5", std::nullopt},
      {"a node that has a new one's name stays", {node("a-new-1", {.allocatable = "cpu: 8, pods: 9"})}, 4, "cpu: 4", 1},
  };
  for (Case row : cases) {
    row.objects.push_back(node("a"));
    const Scenario scenario{
        .workloads = workloadsOf({workload("Deployment", "web", row.replicas, {.requests = row.requests})}),
        .like = "a"};
    const Outcome outcome = whatIf(snapshotOf(row.objects), scenario);
    EXPECT_EQ(outcome.nodesNeeded, row.expected) << row.name;
    EXPECT_EQ(std::ssize(outcome.added), row.expected.value_or(0)) << row.name;
    EXPECT_EQ(outcome.placements.at(0).pending.empty(), row.expected.has_value()) << row.name;
  }
}

}  // namespace allot::test::manifest
