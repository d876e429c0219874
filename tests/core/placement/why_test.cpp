#include "core/placement/why/why.h"

#include <gtest/gtest.h>

#include "tests/core/manifests.h"

namespace allot::test::manifest {

namespace {

std::string taintedWith(const std::string& key) { return "taints: [{key: " + key + ", effect: NoSchedule}]"; }

std::string antiAffinityTo(const std::string& app) {
  return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
         "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " +
         app + "}}}]}}";
}

std::string containerLimits(const std::string& bounds) {
  return object("v1", "LimitRange", "limits", "spec: {limits: [{type: Container, " + bounds + "}]}");
}

Explanation explainSubject(Documents cluster, const PodFields& fields) {
  cluster.push_back(pod("subject", fields));
  const Snapshot snapshot = snapshotOf(cluster);
  return explain(snapshot, *snapshot.pod("default", "subject"));
}

}  // namespace

TEST(Why, AdvisesOnlyWhatAnOperatorWouldDoAndWhatHelps) {
  struct Case {
    std::string name;
    Documents cluster;
    PodFields pod;
    std::string nearest;
    std::string change;
  };
  const std::string twoCores = node("b", {.allocatable = "cpu: 2, memory: 8Gi, pods: 9"});
  const std::string controlPlane = node("a", {.spec = taintedWith("node-role.kubernetes.io/control-plane")});
  const std::string port = "ports: [{containerPort: 80, hostPort: 80}]";
  const std::vector<Case> cases{
      {"there are no nodes", {}, {}, "", "add a node"},
      {"the node that lacks least",
       {twoCores, node("c")},
       {.requests = "cpu: 4500m"},
       "c",
       "lower its cpu request from 4500m to 4, or add a node with 4500m of cpu free"},
      {"a lack of room is nearer than a taint",
       {node("a", {.spec = taintedWith("k")}), node("b"), pod("other", {.node = "b", .requests = "cpu: 2"})},
       {.requests = "cpu: 3"},
       "b",
       "lower its cpu request from 3 to 2, or free 1 of cpu on b, or add a node like b"},
      {"no request is cut to a sliver",
       {node("a"), pod("other", {.node = "a", .requests = "cpu: 3900m"})},
       {.requests = "cpu: 2"},
       "a",
       "free 1900m of cpu on a, or add a node like a"},
      {"a DaemonSet's room can't be freed",
       {node("a"), pod("daemon", {.node = "a", .requests = "cpu: 1", .owner = "DaemonSet"})},
       {.requests = "cpu: 4"},
       "a",
       "lower its cpu request from 4 to 3, or add a node with 4 of cpu free"},
      {"a LimitRange's minimum",
       {node("a"), pod("other", {.node = "a", .requests = "cpu: 3"}), containerLimits("min: {cpu: 1500m}")},
       {.requests = "cpu: 2"},
       "a",
       "free 1 of cpu on a, or add a node like a"},
      {"a LimitRange that allows it",
       {node("a"), pod("other", {.node = "a", .requests = "cpu: 3"}), containerLimits("min: {cpu: 500m}")},
       {.requests = "cpu: 2"},
       "a",
       "lower its cpu request from 2 to 1, or free 1 of cpu on a, or add a node like a"},
      {"a dedicated node",
       {node("a", {.spec = "taints: [{key: k, value: v, effect: NoSchedule}]"})},
       {},
       "a",
       "tolerate the taint k=v:NoSchedule"},
      {"a cordon", {node("a", {.spec = "unschedulable: true"})}, {}, "a", "uncordon a"},
      {"an unreachable node",
       {node("a", {.spec = taintedWith("node.kubernetes.io/unreachable")})},
       {},
       "a",
       "repair a, which is marked node.kubernetes.io/unreachable"},
      {"only the control plane", {controlPlane}, {}, "a", "add a node"},
      {"the next best to the control plane",
       {controlPlane, node("b", {.spec = "unschedulable: true, " + taintedWith("k")})},
       {},
       "b",
       "uncordon b; and tolerate the taint k:NoSchedule"},
      {"a node that an autoscaler is removing",
       {node("a", {.spec = taintedWith("ToBeDeletedByClusterAutoscaler")})},
       {},
       "a",
       "add a node"},
      {"a label that no node has",
       {node("a")},
       {.spec = "nodeSelector: {disk: ssd}"},
       "a",
       "stop requiring disk=ssd, or add a node with the label disk=ssd"},
      {"a misspelt value",
       {node("a", {"pool: batch"}), node("b", {"pool: general"})},
       {.spec = "nodeSelector: {pool: genral}"},
       "b",
       "select pool=general instead of pool=genral, which no node has (did you mean general?)"},
      {"a misspelt key",
       {node("a", {"disktype: ssd"})},
       {.spec = "nodeSelector: {disktpye: ssd}"},
       "a",
       "select disktype=ssd instead of disktpye=ssd, which no node has (did you mean disktype?)"},
      {"a misspelt value, and a taint behind it",
       {node("a", {"pool: general", taintedWith("k")})},
       {.spec = "nodeSelector: {pool: genral}"},
       "a",
       "select pool=general instead of pool=genral, which no node has (did you mean general?); and tolerate the taint "
       "k:NoSchedule"},
      {"another zone is no misspelling",
       {node("a", {"zone: west-a"})},
       {.spec = "nodeSelector: {zone: west-c}"},
       "a",
       "stop requiring zone=west-c, or add a node with the label zone=west-c"},
      {"the selected node is full, and another is empty",
       {node("a"), node("b", {"pool: gpu"}), pod("other", {.node = "b", .requests = "cpu: 4"})},
       {.requests = "cpu: 1", .spec = "nodeSelector: {pool: gpu}"},
       "b",
       "free 1 of cpu on b, or add a node like b"},
      {"its own anti-affinity, to a pod with nowhere to go",
       {node("a"), pod("db", {.node = "a", .labels = "app: db"})},
       {.spec = antiAffinityTo("db")},
       "a",
       "make its anti-affinity to default/db a preference, or add a node like a"},
      {"the anti-affinity of a pod that could move",
       {node("a", {"pool: web"}), node("b"), pod("db", {.node = "a", .spec = antiAffinityTo("web")})},
       {.labels = "app: web", .spec = "nodeSelector: {pool: web}"},
       "a",
       "move default/db to another node, or make the anti-affinity of default/db a preference, or add a node like a"},
      {"a DaemonSet has the port on new nodes too",
       {node("a"), pod("proxy", {.node = "a", .container = port, .owner = "DaemonSet"})},
       {.container = port},
       "a",
       "use another host port than 80, which is held by default/proxy"},
      {"somebody's gate",
       {node("a")},
       {.spec = "schedulingGates: [{name: acme.dev/wait}]"},
       "a",
       "have the owner of the gate acme.dev/wait lift it"},
      {"a gate and a cordon",
       {node("a", {.spec = "unschedulable: true"})},
       {.spec = "schedulingGates: [{name: acme.dev/wait}]"},
       "a",
       "uncordon a; and have the owner of the gate acme.dev/wait lift it"},
      {"its policy is full",
       {node("a", {"pool: first"}), policy({{"first", "maxReplicas: 1"}}),
        pod("w", {.node = "a", .labels = "app: web"})},
       {.labels = "app: web", .spec = "schedulingGates: [{name: allot.dev/placement}]"},
       "a",
       "raise a subset's bound, add a subset, or give the waiting pods a node"},
      {"it is tried in the subset that it would get",
       {node("a"), policy({{"first"}})},
       {.labels = "app: web", .spec = "schedulingGates: [{name: allot.dev/placement}]"},
       "a",
       "add a node with the label pool=first"},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.name);
    const Explanation explanation = explainSubject(row.cluster, row.pod);
    EXPECT_EQ(nameOf(explanation.verdict()), "no");
    EXPECT_EQ(explanation.nodes.empty() ? "" : explanation.nodes.front().node, row.nearest);
    EXPECT_EQ(explanation.change, row.change);
  }
}

TEST(Why, GivesAVerdictAndItsCause) {
  struct Case {
    std::string name;
    Documents cluster;
    PodFields pod;
    std::string verdict;
    std::string cause;
    std::string says;  ///< A part of the summary or the details.
  };
  const auto waiting = [](const std::string& why) {
    return PodFields{
        .node = "a",
        .container = "image: app:9",
        .status = "phase: Pending, containerStatuses: [{name: c, state: {waiting: {reason: " + why + "}}}]"};
  };
  const auto event = [](const std::string& why, int second) {
    return object(
        "v1", "Event", lowercase(why),
        "involvedObject: {kind: Pod, name: subject}, source: {component: kubelet}, message: its words, reason: " + why +
            ", lastTimestamp: '2027-01-03T00:00:0" + std::to_string(second) + "Z'");
  };
  const std::string nominated = "phase: Pending, nominatedNodeName: a";
  const std::vector<Case> cases{
      {"it fits", {node("a")}, {}, "yes", "", "1/1 nodes"},
      {"Allot's gate", {node("a")}, {.spec = "schedulingGates: [{name: allot.dev/placement}]"}, "yes", "", "1/1"},
      {"an unknown scheduler", {node("a")}, {.spec = "schedulerName: other"}, "unknown", "", "1/1"},
      {"an unknown scheduler and no room",
       {node("a")},
       {.requests = "cpu: 9", .spec = "schedulerName: other"},
       "no",
       "insufficient-resource",
       "0/1"},
      {"it would preempt",
       {node("a"), pod("low", {.node = "a", .requests = "cpu: 4"})},
       {.requests = "cpu: 1", .spec = "priority: 10"},
       "yes",
       "",
       "would preempt default/low on a"},
      {"it waits for its victim",
       {node("a"),
        pod("low", {.node = "a", .requests = "cpu: 4", .metadata = "deletionTimestamp: '2027-01-04T00:00:00Z'"})},
       {.requests = "cpu: 1", .spec = "priority: 10", .status = nominated},
       "yes",
       "",
       "until preemption has removed default/low"},
      {"the node is held for a nominated pod",
       {node("a"), pod("high", {.requests = "cpu: 4", .spec = "priority: 10", .status = nominated})},
       {.requests = "cpu: 1"},
       "no",
       "insufficient-resource",
       "held for the nominated pod default/high"},
      {"an anti-affinity",
       {node("a"), pod("db", {.node = "a", .spec = antiAffinityTo("web")})},
       {.labels = "app: web"},
       "no",
       "existing-anti-affinity",
       "The anti-affinity of default/db keeps it off a"},
      {"it runs", {node("a")}, {.node = "a", .status = "phase: Running"}, "yes", "", "on node a"},
      {"it is starting", {node("a")}, waiting("ContainerCreating"), "yes", "", "on node a"},
      {"its image", {node("a")}, waiting("ImagePullBackOff"), "no", "image-pull", "app:9 (ImagePullBackOff)"},
      {"its configuration",
       {node("a"), event("Failed", 1)},
       waiting("CreateContainerConfigError"),
       "no",
       "container-not-created",
       "The kubelet says: its words"},
      {"it crashes", {node("a")}, waiting("CrashLoopBackOff"), "no", "crash-loop", "kubectl logs"},
      {"its init container fails",
       {node("a")},
       {.node = "a",
        .spec = "initContainers: [{name: i}]",
        .status = "phase: Pending, initContainerStatuses: [{name: i, state: {terminated: {exitCode: 3}}}]"},
       "no",
       "init-container-failing",
       "code 3"},
      {"a volume can't be mounted",
       {node("a"), event("FailedMount", 1)},
       waiting("ContainerCreating"),
       "no",
       "pod-setup-failing",
       "its words"},
      {"the volume was mounted after all",
       {node("a"), event("FailedMount", 1), event("Pulling", 2)},
       waiting("ContainerCreating"),
       "yes",
       "",
       "on node a"},
      {"the kubelet rejected it",
       {node("a"), event("OutOfcpu", 1)},
       {.node = "a", .status = "phase: Failed, reason: OutOfcpu"},
       "no",
       "kubelet-rejected",
       "OutOfcpu"},
      {"its node is gone", {node("b")}, {.node = "a"}, "no", "node-gone", "gone"},
      {"the files hold no nodes", {}, {.node = "a"}, "yes", "", "on node a"},
      {"its node is not ready",
       {object("v1", "Node", "a", "status: {conditions: [{type: Ready, status: Unknown}]}")},
       {.node = "a", .status = "phase: Running"},
       "no",
       "node-not-ready",
       "not ready"},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.name);
    const Explanation explanation = explainSubject(row.cluster, row.pod);
    EXPECT_EQ(nameOf(explanation.verdict()), row.verdict);
    EXPECT_EQ(explanation.cause.value_or(Reason()).code, row.cause);
    const std::string text = explanation.summary + " " + join(explanation.details, " ");
    EXPECT_TRUE(contains(text, row.says)) << text;
  }
}

TEST(Why, DoubtsItselfWhereALiveSchedulerFindsNoNode) {
  Snapshot snapshot = snapshotOf(
      {node("a"), pod("subject", {.status = "conditions: [{type: PodScheduled, reason: Unschedulable, message: x}]"})});
  EXPECT_EQ(explain(snapshot, *snapshot.pods().at(0)).verdict(), Verdict::Yes);
  snapshot.origin = Origin::Cluster;
  EXPECT_EQ(explain(snapshot, *snapshot.pods().at(0)).verdict(), Verdict::Unknown);
}

TEST(Why, SaysWhichKindsItHasNotSeenWhole) {
  for (const std::string kind : {"ResourcePolicy", "SchedulerDomain"}) {
    Snapshot snapshot = snapshotOf({node("a"), pod("subject")});
    failKind(snapshot, kind);
    Notices notices;
    explain(snapshot, *snapshot.pods().at(0)).gaps.addTo(notices);
    ASSERT_EQ(codesOf(notices), "kind-incomplete") << kind;
    EXPECT_EQ(notices[0].about, ObjectRef{kind});
  }
}

}  // namespace allot::test::manifest
