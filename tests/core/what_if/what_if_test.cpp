#include "core/placement/what_if/what_if.h"

#include <gtest/gtest.h>

#include "tests/core/what_if/summary.h"

namespace allot::test::manifest {
namespace {

std::string budget(const std::string& name, const std::string& members, const std::string& status = "") {
  return object("policy/v1", "PodDisruptionBudget", name,
                "spec: {selector: {matchLabels: {app: web}}, " + members + "}, status: {" + status + "}");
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
      {"an unready pod goes while the budget is met",
       {web("w", "a", "cpu: 1", kUnready), web("x", "b"), budget("one", "minAvailable: 1")},
       "-w +b"},
      {"but not while it isn't",
       {web("w", "a", "cpu: 1", kUnready), budget("one", "minAvailable: 1")},
       "-w +b !budget-exhausted"},
      {"unless the budget always allows it",
       {web("w", "a", "cpu: 1", kUnready), budget("one", "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow")},
       "-w +b"},
      {"a pod that has not started passes any budgets",
       {web("w", "a", "cpu: 1", "phase: Pending"), budget("one", "minAvailable: 1"), budget("two", "minAvailable: 1")},
       "-w +b"},
      {"a pod comes back from its controller's current template",
       {web("w", "a"), workload("ReplicaSet", "owner", 1, {.requests = "cpu: 5"})},
       "-w ?insufficient-resource"},
      {"and meets admission again",
       {web("w", "a"), object("v1", "LimitRange", "small", "spec: {limits: [{type: Container, min: {cpu: 2}}]}")},
       "-w ?limit-range"},
      {"two budgets",
       {web("w", "a"), budget("one", "maxUnavailable: 1"), budget("two", "maxUnavailable: 1")},
       "-w +b !several-budgets"},
  };
  for (Case row : cases) {
    row.objects.insert(row.objects.end(), {node("a"), node("b")});
    EXPECT_EQ(summaryOf(whatIf(snapshotOf(row.objects), {.drain = {"a"}})), row.expected) << row.name;
  }
}

TEST(WhatIf, ADrainSaysThatItHasNotSeenAllBudgets) {
  Snapshot snapshot = snapshotOf({node("a"), node("b"), web("w", "a")});
  EXPECT_TRUE(whatIf(snapshot, {.drain = {"a"}}).gaps.empty());
  failKind(snapshot, "PodDisruptionBudget");
  Notices notices;
  whatIf(snapshot, {.drain = {"a"}}).gaps.addTo(notices);
  EXPECT_EQ(codesOf(notices), "kind-incomplete");
}

TEST(WhatIf, ADrainThatDependsOnLuckIsUnknown) {
  const auto answer = [](const Documents& objects) { return answerOf(whatIf(snapshotOf(objects), {.drain = {"a"}})); };
  // The large pod fits only on b, which the small one takes if it comes first.
  EXPECT_EQ(answer({node("a"), node("b", {.allocatable = "cpu: 3, pods: 9"}),
                    node("c", {.allocatable = "cpu: 1, pods: 9"}), web("large", "a", "cpu: 3"), web("small", "a")}),
            "unknown -large -small +b +c (depends-on-order)");
  EXPECT_EQ(answer({node("a"), node("b"), web("w", "a"), web("x", "a", "cpu: 1", kUnready),
                    budget("one", "minAvailable: 1")}),
            "unknown -w -x +b +b (not-modelled)");
}

TEST(WhatIf, ADrainNamesWhatHoldsAnAutoscaler) {
  const auto annotated = [](const std::string& name, const std::string& annotation) {
    return pod(name, {.node = "a", .metadata = "annotations: {" + annotation + "}"});
  };
  const Outcome outcome =
      whatIf(snapshotOf({node("a"), node("b"), node("c"), annotated("k", "karpenter.sh/do-not-disrupt: 'true'"),
                         annotated("s", "cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'"),
                         annotated("t", "cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'")}),
             {.drain = {"b", "a"}});
  EXPECT_EQ(answerOf(outcome), "yes -k -s -t +c +c +c");
  std::vector<std::string> holds;
  holds.reserve(outcome.holds.size());
  for (const Reason& hold : outcome.holds) holds.push_back(hold.subject + " " + hold.code);
  EXPECT_EQ(join(holds, ", "), "Pod/default/k do-not-disrupt, Pod/default/s not-safe-to-evict");
}

TEST(WhatIf, AGangThatFitsInAnotherOrderSaysSo) {
  const auto task = [](const std::string& name, int cores) {
    return "{name: " + name + ", replicas: 1, template: {spec: {containers: [{name: c, resources: {requests: {cpu: " +
           std::to_string(cores) + "}}}]}}}";
  };
  const std::string job = object("batch.volcano.sh/v1alpha1", "Job", "train",
                                 "spec: {tasks: [" + task("ps", 1) + ", " + task("worker", 4) + "]}");
  const Snapshot snapshot = snapshotOf({node("a"), node("b", {.allocatable = "cpu: 1, memory: 8Gi, pods: 9"})});
  EXPECT_EQ(answerOf(whatIf(snapshot, {workloadsOf({job})})),
            "no ?gang-incomplete ?insufficient-resource (depends-on-order)");
}

TEST(WhatIf, NewNodesOfSeveralKindsBesideAHopelessPod) {
  const auto needing = [](const std::string& name, int replicas, const std::string& pool) {
    return workload("Deployment", name, replicas, {.requests = "cpu: 4", .spec = "nodeSelector: {pool: " + pool + "}"});
  };
  const Snapshot snapshot = snapshotOf({node("a", {"pool: a"}), node("b", {"pool: b"}), node("c", {"pool: c"})});
  const Outcome outcome = whatIf(
      snapshot, {.workloads = workloadsOf({needing("one", 4, "a"), needing("two", 2, "b"), needing("lost", 1, "none")}),
                 .like = {"a", "b", "c"}});
  EXPECT_EQ(outcome.nodesNeeded, (ByName<int64_t>{{"a", 3}, {"b", 1}, {"c", 0}}));
  EXPECT_EQ(outcome.verdict(), Verdict::No);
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
       {policy({{"first"}, {"second"}}), web("w", "b", "cpu: 3"), web("x", "a", "cpu: 3")},
       {webOf(1)},
       "-w"},
      {"a DaemonSet has a pod on each node",
       {fullB},
       {workload("DaemonSet", "logs", 1, {.requests = "cpu: 1"})},
       "+a ?insufficient-resource"},
      {"a whole gang fits", {}, {volcanoJob("minAvailable: 3, ")}, "+b +a +a"},
      {"no pod of a gang runs unless its minimum does",
       {fullB},
       {volcanoJob("minAvailable: 3, ")},
       "?gang-incomplete ?insufficient-resource ?gang-incomplete"},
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
      {"so does one that has no pod yet", {workload("DaemonSet", "logs", 1, {.requests = "cpu: 1"})}, 4, "cpu: 2", 2},
      {"and so does a static pod",
       {pod("proxy-a", {.node = "a",
                        .requests = "cpu: 1",
                        .owner = "",
                        .metadata = "annotations: {kubernetes.io/config.mirror: hash}"})},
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
        .like = {"a"}};
    const Outcome outcome = whatIf(snapshotOf(row.objects), scenario);
    EXPECT_EQ(outcome.nodesNeeded ? std::optional(outcome.nodesNeeded->at("a")) : std::nullopt, row.expected)
        << row.name;
    EXPECT_EQ(std::ssize(outcome.added), row.expected.value_or(0)) << row.name;
    EXPECT_EQ(outcome.placements.at(0).pending.empty(), row.expected.has_value()) << row.name;
  }
}

}  // namespace allot::test::manifest
