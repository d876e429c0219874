#include "core/scheduler/preemption.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/scheduler/budgets.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

/// A running pod. Its label `app` is its name's first letter, and it started `minute` minutes after some hour.
std::string resident(const std::string& name, const std::string& on, int cpu, int64_t priority, int minute = 0) {
  return pod(name, {.node = on,
                    .requests = fmt::format("cpu: {}", cpu),
                    .labels = "app: " + name.substr(0, 1),
                    .spec = fmt::format("priority: {}", priority),
                    .status = fmt::format("startTime: '2027-01-01T00:{:02}:00Z'", minute)});
}

std::string preemptor(int cpu, const std::string& spec = "", const std::string& status = "") {
  return pod("new", {.requests = fmt::format("cpu: {}", cpu), .spec = "priority: 100, " + spec, .status = status});
}

std::string budgetWith(const std::string& spec, const std::string& status = "") {
  return object("policy/v1", "PodDisruptionBudget", "budget", "spec: {" + spec + "}, status: {" + status + "}");
}

Snapshot onTwoNodes(Documents documents) {
  documents.insert(documents.end(), {node("n1"), node("n2")});
  return snapshotOf(documents);
}

/// Such as "n1: a b" for the pod "new".
std::string preemptionIn(const Snapshot& snapshot, Gaps& gaps) {
  Simulation simulation(snapshot, gaps);
  const Pod& pod = *snapshot.pod("default", "new");
  const Reasons before = simulation.diagnose(pod).summary();
  const std::optional<Preemption> found = findPreemption(snapshot, simulation, pod, gaps);
  EXPECT_EQ(simulation.diagnose(pod).summary(), before);
  if (!found) return "none";
  std::string text = simulation.cluster().node(found->node).name + ":";
  for (const Pod* victim : found->victims) text += " " + victim->name;
  return text;
}

TEST(Preemption, ChoosesTheNodeAndTheVictims) {
  const std::string full = resident("z", "n2", 4, 100);
  const std::string ofA = "selector: {matchLabels: {app: a}}";
  const std::string leaving =
      pod("a", {.node = "n1",
                .requests = "cpu: 4",
                .metadata = "deletionTimestamp: '2027-01-01T00:00:00Z'",
                .status = "conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]"});
  const std::string port = "ports: [{containerPort: 80, hostPort: 80}]";
  const struct {
    std::string name;
    Documents documents;
    std::string expected;
  } cases[] = {
      {"equal priority is safe", {preemptor(1), resident("a", "n1", 4, 100), full}, "none"},
      {"policy Never", {preemptor(1, "preemptionPolicy: Never"), resident("a", "n1", 4, 0), full}, "none"},
      {"larger than the node", {preemptor(5), resident("a", "n1", 4, 0), full}, "none"},
      {"selector rules the node out", {preemptor(1, "nodeSelector: {a: b}"), resident("a", "n1", 4, 0)}, "none"},
      {"higher priority is reprieved",
       {preemptor(2), resident("a", "n1", 2, 1), resident("b", "n1", 2, 2), full},
       "n1: a"},
      {"earlier start is reprieved",
       {preemptor(2), resident("a", "n1", 2, 1, 1), resident("b", "n1", 2, 1, 2), full},
       "n1: b"},
      {"no start time is the latest",
       {preemptor(2), pod("a", {.node = "n1", .requests = "cpu: 2"}), resident("b", "n1", 2, 0, 59), full},
       "n1: a"},
      {"a protected pod is reprieved first",
       {preemptor(2), resident("a", "n1", 2, 1), resident("b", "n1", 2, 2), full,
        budgetWith(ofA + ", minAvailable: 1")},
       "n1: b"},
      {"a budget doesn't prevent it",
       {preemptor(2), resident("a", "n1", 4, 1), full, budgetWith(ofA + ", minAvailable: 1")},
       "n1: a"},
      {"fewest violations",
       {preemptor(1), resident("a", "n1", 4, 1), resident("b", "n2", 4, 2), budgetWith(ofA + ", minAvailable: 1")},
       "n2: b"},
      {"an empty selector protects nothing",
       {preemptor(2), resident("a", "n1", 2, 1), resident("b", "n1", 2, 2), full,
        budgetWith("selector: {}, minAvailable: 2")},
       "n1: a"},
      {"a disrupted pod is paid for",
       {preemptor(1), resident("a", "n1", 4, 1), resident("b", "n2", 4, 2),
        budgetWith(ofA, "observedGeneration: 1, disruptionsAllowed: 0, disruptedPods: {a: null}")},
       "n1: a"},
      {"lowest top priority",
       {preemptor(4), resident("a", "n1", 4, 2), resident("b", "n2", 2, 1), resident("c", "n2", 2, 1)},
       "n2: b c"},
      {"lowest sum",
       {preemptor(4), resident("a", "n1", 2, 5), resident("b", "n1", 2, 4), resident("c", "n2", 2, 5),
        resident("d", "n2", 2, 3)},
       "n2: c d"},
      {"fewest victims",
       {preemptor(4), resident("a", "n1", 2, 5, 9), resident("b", "n1", 2, INT32_MIN), resident("c", "n2", 4, 5)},
       "n2: c"},
      {"latest start", {preemptor(1), resident("a", "n1", 4, 1, 1), resident("b", "n2", 4, 1, 2)}, "n2: b"},
      {"first by name", {preemptor(1), resident("b", "n1", 4, 1), resident("a", "n2", 4, 1)}, "n1: b"},
      {"a host port",
       {pod("new", {.requests = "cpu: 1", .spec = "priority: 100", .container = port}), resident("a", "n1", 1, -1),
        pod("b", {.node = "n1", .container = port}), full},
       "n1: b"},
      {"a terminating pod is a victim", {preemptor(1), leaving, full}, "n1: a"},
      {"it waits for its victims", {preemptor(1, "", "nominatedNodeName: n1"), leaving, full}, "none"},
      {"nodeName",
       {pod("new", {.node = "n1", .requests = "cpu: 1", .spec = "priority: 100"}), resident("a", "n1", 4, 0)},
       "none"},
  };
  for (const auto& each : cases) {
    Gaps gaps;
    EXPECT_EQ(preemptionIn(onTwoNodes(each.documents), gaps), each.expected) << each.name;
  }
}

TEST(Preemption, AFailingBudgetListIsAGapOnlyWhereThereAreVictims) {
  for (const int cpu : {4, 5}) {
    Snapshot snapshot = onTwoNodes({preemptor(cpu), resident("a", "n1", 4, 0), resident("b", "n2", 4, 0)});
    failKind(snapshot, DisruptionBudget::kKind);
    Gaps gaps;
    EXPECT_EQ(preemptionIn(snapshot, gaps), cpu == 4 ? "n1: a" : "none");
    EXPECT_EQ(gaps.lacks(DisruptionBudget::kKind), cpu == 4);
  }
}

TEST(Budgets, AllowWhatTheControllerWould) {
  const struct {
    std::string spec;
    std::string owner;
    int64_t allowed;
  } cases[] = {
      {"minAvailable: 1", "ReplicaSet", 2},
      {"minAvailable: 5", "ReplicaSet", 0},
      {"minAvailable: 30%", "ReplicaSet", 1},
      {"maxUnavailable: 1", "ReplicaSet", 0},
      {"maxUnavailable: 2", "ReplicaSet", 1},
      {"maxUnavailable: 9", "ReplicaSet", 3},
      {"maxUnavailable: 2", "DaemonSet", 0},
      {"maxUnavailable: 2", "", 0},
      {"minAvailable: 1", "", 2},
  };
  for (const auto& each : cases) {
    // Of four pods, one has no node.
    const PodFields running{.node = "n1", .owner = each.owner};
    const Snapshot snapshot = onTwoNodes({pod("a", running), pod("b", running), pod("c", running),
                                          pod("d", {.owner = each.owner}), budgetWith("selector: {}, " + each.spec)});
    const DisruptionBudget& budget = *snapshot.all<DisruptionBudget>().seenSoFar().begin();
    EXPECT_EQ(disruptionsAllowed(snapshot, budget), each.allowed) << each.spec << " " << each.owner;
  }
}

}  // namespace
}  // namespace allot::test::manifest
