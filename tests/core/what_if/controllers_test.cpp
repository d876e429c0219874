#include <gtest/gtest.h>

#include "tests/core/what_if/summary.h"

// Unless a test says otherwise, the cluster has one node "a" of four cores.
namespace allot::test::manifest {
namespace {

struct ChangeCase {
  std::string name;
  Documents cluster;
  Documents applied;
  std::string expected;
  PlanOptions options;
};

void check(std::vector<ChangeCase> cases) {
  for (ChangeCase& row : cases) {
    row.cluster.push_back(node("a"));
    const Scenario scenario{.workloads = workloadsOf(row.applied), .options = row.options};
    EXPECT_EQ(answerOf(whatIf(snapshotOf(row.cluster), scenario)), row.expected) << row.name;
  }
}

std::string deployment(const std::string& members, const std::string& requests, const std::string& podSpec = "") {
  return webWorkload("Deployment", members, requests, podSpec);
}

std::string rolling(int replicas, const std::string& surge, const std::string& unavailable) {
  return "replicas: " + std::to_string(replicas) + ", strategy: {rollingUpdate: {maxSurge: " + surge +
         ", maxUnavailable: " + unavailable + "}}";
}

std::string quota(const std::string& hard) {
  return object("v1", "ResourceQuota", "team", "spec: {hard: {" + hard + "}}");
}

std::string hpa(int min, int max) {
  return object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
                "spec: {scaleTargetRef: {kind: Deployment, name: web}, minReplicas: " + std::to_string(min) +
                    ", maxReplicas: " + std::to_string(max) + "}");
}

}  // namespace

TEST(Controllers, Deployment) {
  const Documents two{web("w", "a", "cpu: 2"), web("x", "a", "cpu: 2")};
  const std::string pending = "phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable}]";
  check({
      {"the same template changes nothing", two, {deployment("replicas: 2", "cpu: 2")}, "yes"},
      {"a request that fits no node sticks",
       {web("w", "a")},
       {deployment("replicas: 1", "cpu: 64")},
       "no ?insufficient-resource"},
      {"there is room for the surge", {web("w", "a")}, {deployment("replicas: 1", "cpu: 3")}, "yes -w +a"},
      {"the end state fits and the surge doesn't",
       two,
       {deployment(rolling(2, "1", "0"), "cpu: 1")},
       "no ?insufficient-resource (surge-does-not-fit)"},
      {"25% of two pods rounds down to none unavailable",
       two,
       {deployment("replicas: 2", "cpu: 1")},
       "no ?insufficient-resource (surge-does-not-fit)"},
      {"an old pod may leave first",
       two,
       {deployment(rolling(2, "1", "1"), "cpu: 1")},
       "yes -x -w +a +a (surge-does-not-fit)"},
      {"without a surge", two, {deployment(rolling(2, "0", "1"), "cpu: 1")}, "yes -x -w +a +a"},
      {"Recreate", two, {deployment("replicas: 2, strategy: {type: Recreate}", "cpu: 1")}, "yes -x -w +a +a"},
      {"it sticks half-way",
       {web("w", "a"), web("x", "a"), web("y", "a")},
       {deployment(rolling(3, "0", "1"), "cpu: 2")},
       "no -y -x +a ?insufficient-resource"},
      {"the surge counts against a quota",
       {web("w", "a"), quota("pods: 1")},
       {deployment("replicas: 1", "cpu: 2")},
       "no ?quota-exceeded (surge-does-not-fit)"},
      {"more replicas come from the old template first",
       {web("w", "a", "cpu: 2")},
       {deployment(rolling(2, "1", "0"), "cpu: 1")},
       "no +a ?insufficient-resource (surge-does-not-fit)"},
      {"fewer replicas make room for the surge", two, {deployment(rolling(1, "1", "0"), "cpu: 1")}, "yes -x -w +a"},
      {"a paused one stays as it is", two, {deployment("replicas: 2, paused: true", "cpu: 64")}, "yes (rollout-held)"},
      {"a pod that is Pending already takes the room that comes free",
       {web("w", "a", "cpu: 3"), pod("rival", {.requests = "cpu: 3", .status = pending})},
       {deployment("replicas: 1, strategy: {type: Recreate}", "cpu: 2")},
       "no -w ?insufficient-resource (room-taken)"},
      {"it depends on which old pod leaves first",
       {node("b", {.allocatable = "cpu: 2, pods: 9"}), web("w", "a", "cpu: 2"), web("x", "b", "cpu: 2"),
        pod("z", {.node = "a", .requests = "cpu: 1"})},
       {deployment("replicas: 1", "cpu: 2"), workload("Deployment", "api", 1, {.requests = "cpu: 3"})},
       "unknown -x ?insufficient-resource (depends-on-order)"},
      {"a selector can't change",
       {web("w", "a"),
        object("apps/v1", "Deployment", "web",
               "spec: {selector: {matchLabels: {app: web, v: '1'}}, template: {spec: {containers: [{name: c}]}}}")},
       {deployment("replicas: 1", "cpu: 1")},
       "no ?immutable-field (would-be-refused)"},
  });
}

TEST(Controllers, StatefulSet) {
  const auto set = [](const std::string& members, const std::string& requests) {
    return webWorkload("StatefulSet", members, requests);
  };
  const Documents two{web("web-0", "a", "cpu: 2"), web("web-1", "a", "cpu: 2")};
  check({
      {"it replaces from the highest ordinal, and needs no surge",
       two,
       {set("replicas: 2", "cpu: 1")},
       "yes -web-1 -web-0 +a +a"},
      {"it stops at the first that doesn't fit",
       two,
       {set("replicas: 2", "cpu: 3")},
       "no -web-1 ?insufficient-resource"},
      {"a partition keeps the lower ordinals",
       two,
       {set("replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}", "cpu: 1")},
       "yes -web-1 +a"},
      {"OnDelete", two, {set("replicas: 2, updateStrategy: {type: OnDelete}", "cpu: 3")}, "yes (rollout-held)"},
      {"later pods wait for an earlier one",
       {},
       {set("replicas: 3", "cpu: 3")},
       "no +a ?insufficient-resource ?waits-for-earlier-pod"},
      {"unless they start in parallel",
       {},
       {set("replicas: 3, podManagementPolicy: Parallel", "cpu: 3")},
       "no +a ?insufficient-resource ?insufficient-resource"},
      {"an unready pod holds up a scale-out",
       {web("web-0", "a", "cpu: 1", kUnready)},
       {set("replicas: 2", "cpu: 1")},
       "no ?waits-for-earlier-pod"},
      {"and a rollout",
       {web("web-0", "a", "cpu: 1", kUnready)},
       {set("replicas: 1", "cpu: 2")},
       "no ?waits-for-earlier-pod"},
      {"but not where nothing is to do",
       {web("web-0", "a", "cpu: 1", kUnready)},
       {set("replicas: 1", "cpu: 1")},
       "yes"},
      {"new ordinals come before the rollout frees room",
       two,
       {set("replicas: 3", "cpu: 1")},
       "no ?insufficient-resource"},
      {"it scales in from the highest ordinal", two, {set("replicas: 0", "cpu: 2")}, "yes -web-1 -web-0"},
  });
}

TEST(Controllers, DaemonSet) {
  const auto daemon = [](const std::string& name, const std::string& node) {
    return pod(name, {.node = node, .requests = "cpu: 3", .labels = "app: web", .owner = "DaemonSet"});
  };
  const Documents two{node("b"), daemon("on-a", "a"), daemon("on-b", "b")};
  const std::string surge = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}";
  check({
      {"each old pod leaves before its new one comes",
       two,
       {webWorkload("DaemonSet", "", "cpu: 4")},
       "yes -on-a -on-b +a +b"},
      {"it stops at the first node without room",
       two,
       {webWorkload("DaemonSet", "", "cpu: 5")},
       "no -on-a ?insufficient-resource"},
      {"with a surge both must fit",
       two,
       {webWorkload("DaemonSet", surge, "cpu: 2")},
       "no ?insufficient-resource (surge-does-not-fit)"},
      {"and here they do", two, {webWorkload("DaemonSet", surge, "cpu: 1")}, "yes -on-a -on-b +a +b"},
  });
}

TEST(Controllers, Replicas) {
  const Documents three{web("w", "a"), web("x", "a"), web("y", "a")};
  const auto with = [](Documents documents, const std::string& more) {
    documents.push_back(more);
    return documents;
  };
  check({
      {"an HPA's minimum", {hpa(4, 9)}, {deployment("", "cpu: 1")}, "yes +a +a +a +a"},
      {"no replicas leaves the pods as they are", with(three, hpa(2, 9)), {deployment("", "cpu: 1")}, "yes"},
      {"also without an HPA", three, {deployment("", "cpu: 1")}, "yes"},
      {"an HPA raises stated replicas",
       {hpa(2, 9)},
       {deployment("replicas: 1", "cpu: 1")},
       "yes +a +a (replicas-from-hpa)"},
      {"it leaves zero alone", {hpa(2, 9)}, {deployment("replicas: 0", "cpu: 1")}, "yes"},
      {"its maximum",
       with(three, hpa(2, 5)),
       {deployment("", "cpu: 1")},
       "no +a ?insufficient-resource",
       {.hpaMax = true}},
      {"a quota stops it",
       {web("w", "a"), quota("requests.cpu: 2500m")},
       {deployment("replicas: 3", "cpu: 1")},
       "no +a ?quota-exceeded"},
      {"and stops --max",
       {web("w", "a"), quota("requests.cpu: 2500m")},
       {deployment("", "cpu: 1")},
       "yes +a",
       {.max = true}},
      {"a quota on objects",
       {quota("count/deployments.apps: 0")},
       {deployment("", "cpu: 1")},
       "no ?quota-exceeded (would-be-refused)"},
      {"an unknown scheduler",
       {},
       {deployment("", "cpu: 1", "schedulerName: other")},
       "unknown +a (unknown-scheduler)"},
      {"a certain no beats it",
       {},
       {deployment("", "cpu: 5", "schedulerName: other")},
       "no ?insufficient-resource (unknown-scheduler)"},
      {"somebody's gate",
       {},
       {deployment("", "cpu: 1", "schedulingGates: [{name: queue}]")},
       "unknown +a (scheduling-gate)"},
  });
}

TEST(Controllers, Preemption) {
  const std::string high = object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100");
  const auto victim = [](int priority, const std::string& owner = "ReplicaSet") {
    return pod("v",
               {.node = "a", .requests = "cpu: 2", .spec = "priority: " + std::to_string(priority), .owner = owner});
  };
  const std::string small = node("b", {.allocatable = "cpu: 2, pods: 9"});
  const Documents urgent{deployment("replicas: 1", "cpu: 3", "priorityClassName: high")};
  check({
      {"the victim runs elsewhere", {high, victim(0), small}, urgent, "yes ^v +a -v +b"},
      {"its replacement stays Pending", {high, victim(0)}, urgent, "no ^v +a -v ?insufficient-resource"},
      {"a placeholder is not missed", {high, victim(-1)}, urgent, "yes ^v +a -v ?insufficient-resource"},
      {"a bare pod is gone", {high, victim(0, "")}, urgent, "yes ^v +a (preempts)"},
      {"an equal is no victim", {high, victim(100)}, urgent, "no ?insufficient-resource"},
      {"a DaemonSet's pod can't move",
       {high, victim(0, "DaemonSet"), small},
       urgent,
       "no ^v +a -v ?insufficient-resource"},
      {"a new pod that is preempted only waits again",
       {high, small},
       {workload("Deployment", "api", 1, {.requests = "cpu: 2"}), urgent[0]},
       "yes +b +a"},
  });
}

}  // namespace allot::test::manifest
