#include <gtest/gtest.h>

#include "core/scheduler/simulation.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

struct Case {
  std::string name;
  Documents cluster;
  PodFields pod;
  /// Each node in order of name: just its name if the pod fits, or NAME:CODE,CODE with all its obstacles.
  std::string expected;
};

void check(std::string_view plugin, const std::vector<Case>& cases) {
  for (const Case& row : cases) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = snapshotOf(row.cluster);
    const PodPtr subject = snapshotOf({pod("subject", row.pod)}).pods().at(0);
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    const Diagnosis diagnosis = simulation.diagnose(*subject);
    const auto obstacles = diagnosis.obstacles();

    std::vector<std::string> found;
    NodeSet withoutObstacles;
    for (size_t i = 0; i < obstacles.size(); ++i) {
      const NodeId node = diagnosis.nodes()[i];
      std::vector<std::string> codes;
      for (const Obstacle& obstacle : obstacles[i]) {
        codes.push_back(obstacle.reason.code);
        EXPECT_EQ(obstacle.plugin.name, plugin);
      }
      found.push_back(simulation.cluster().node(node).name + (codes.empty() ? "" : ":" + join(codes, ",")));
      if (codes.empty()) withoutObstacles.push_back(node);
    }
    EXPECT_EQ(join(found, " "), row.expected);
    EXPECT_EQ(simulation.feasibleNodes(*subject), withoutObstacles);
  }
}

std::string domain(const std::string& members) {
  return object("allot.dev/v1alpha1", "SchedulerDomain", "batch",
                "spec: {schedulerNames: [batch], nodeSelector: ['pool:batch']" + members + "}");
}

std::string nodeAffinity(const std::string& terms) {
  return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms +
         "]}}}";
}

/// `kind` is podAffinity or podAntiAffinity. The term selects `app: web`.
std::string podTerm(const std::string& kind, const std::string& key, const std::string& more = "") {
  return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key +
         ", labelSelector: {matchLabels: {app: web}}" + more + "}]}}";
}

std::string spread(const std::string& members, const std::string& when = "DoNotSchedule") {
  return "topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: " + when +
         ", labelSelector: {matchLabels: {app: web}}, " + members + "}]";
}

/// Nodes a1 and a2 in zone a, and b1 in zone b.
Documents zonesWith(Documents more) {
  more.insert(more.end(), {node("a1", {"zone: a"}), node("a2", {"zone: a"}), node("b1", {"zone: b"})});
  return more;
}

}  // namespace

TEST(Plugins, SchedulerDomain) {
  const std::string a = node("a", {"pool: batch"});
  const std::string b = node("b");
  const std::string exclusive = domain(", exclusive: true");
  check("SchedulerDomain",
        {
            {"a member stays inside", {a, b, domain("")}, {.spec = "schedulerName: batch"}, "a b:outside-domain"},
            {"others may use a shared domain", {a, b, domain("")}, {}, "a b"},
            {"others stay out of an exclusive one", {a, b, exclusive}, {}, "a:reserved-for-domain b"},
            {"a DaemonSet's pod may enter it", {a, b, exclusive}, {.owner = "DaemonSet"}, "a b"},
            {"so may a pod that names its node", {a, exclusive}, {.node = "a"}, "a"},
        });
}

TEST(Plugins, NodeUnschedulable) {
  const std::string cordoned =
      node("a", {.spec = "unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"});
  check("NodeUnschedulable",
        {
            {"a cordon counts once, not again as a taint", {cordoned, node("b")}, {}, "a:node-unschedulable b"},
            {"it can be tolerated", {cordoned}, {.spec = "tolerations: [{operator: Exists}]"}, "a"},
            {"the kubelet ignores it", {cordoned}, {.node = "a"}, "a"},
        });
}

TEST(Plugins, NodeName) {
  check("NodeName", {
                        {"only the named node", {node("a"), node("b")}, {.node = "b"}, "a:node-name b"},
                        {"a node that doesn't exist", {node("a")}, {.node = "gone"}, "a:node-name"},
                    });
}

TEST(Plugins, TaintToleration) {
  const auto tainted = [](const std::string& effect) {
    return Documents{node("a", {.spec = "taints: [{key: gpu, value: big, effect: " + effect + "}]"})};
  };
  const auto tolerating = [](const std::string& members) {
    return PodFields{.spec = "tolerations: [{" + members + "}]"};
  };
  check("TaintToleration",
        {
            {"no toleration", tainted("NoSchedule"), {}, "a:untolerated-taint"},
            {"PreferNoSchedule is no filter", tainted("PreferNoSchedule"), {}, "a"},
            {"the same value", tainted("NoSchedule"), tolerating("key: gpu, value: big"), "a"},
            {"another value", tainted("NoSchedule"), tolerating("key: gpu, value: small"), "a:untolerated-taint"},
            {"any value", tainted("NoExecute"), tolerating("key: gpu, operator: Exists"), "a"},
            {"another effect", tainted("NoExecute"), tolerating("key: gpu, operator: Exists, effect: NoSchedule"),
             "a:untolerated-taint"},
            {"the kubelet ignores NoSchedule", tainted("NoSchedule"), {.node = "a"}, "a"},
            {"but not NoExecute", tainted("NoExecute"), {.node = "a"}, "a:untolerated-taint"},
        });
}

TEST(Plugins, NodeAffinity) {
  const Documents nodes{node("a", {"disk: ssd, cores: '8'"}), node("b", {"disk: hdd, cores: '2'"}), node("c")};
  const std::string ssd = "{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}";
  const std::string noDisk = "{matchExpressions: [{key: disk, operator: DoesNotExist}]}";
  check("NodeAffinity",
        {
            {"a nodeSelector", nodes, {.spec = "nodeSelector: {disk: hdd}"}, "a:node-affinity b c:node-affinity"},
            {"any one term", nodes, {.spec = nodeAffinity(ssd + ", " + noDisk)}, "a b:node-affinity c"},
            {"both the selector and a term",
             nodes,
             {.spec = "nodeSelector: {disk: hdd}, " + nodeAffinity(ssd)},
             "a:node-affinity b:node-affinity c:node-affinity"},
            {"NotIn matches a node without the label",
             nodes,
             {.spec = nodeAffinity("{matchExpressions: [{key: disk, operator: NotIn, values: [ssd]}]}")},
             "a:node-affinity b c"},
            {"Gt compares numbers",
             nodes,
             {.spec = nodeAffinity("{matchExpressions: [{key: cores, operator: Gt, values: ['4']}]}")},
             "a b:node-affinity c:node-affinity"},
            {"a field",
             nodes,
             {.spec = nodeAffinity("{matchFields: [{key: metadata.name, operator: In, values: [c]}]}")},
             "a:node-affinity b:node-affinity c"},
        });
}

TEST(Plugins, NodePorts) {
  const auto port = [](const std::string& more) { return "ports: [{containerPort: 1, hostPort: " + more + "}]"; };
  const auto inUse = [&](const std::string& more, const std::string& status = "") {
    return Documents{node("a"), node("b"), pod("other", {.node = "a", .container = port(more), .status = status})};
  };
  check(
      "NodePorts",
      {
          {"the same port", inUse("80"), {.container = port("80")}, "a:host-port b"},
          {"another port", inUse("80"), {.container = port("81")}, "a b"},
          {"another protocol", inUse("80"), {.container = port("80, protocol: UDP")}, "a b"},
          {"another address", inUse("80, hostIP: 10.0.0.1"), {.container = port("80, hostIP: 10.0.0.2")}, "a b"},
          {"all addresses", inUse("80, hostIP: 10.0.0.1"), {.container = port("80, hostIP: 0.0.0.0")}, "a:host-port b"},
          {"a finished pod holds none", inUse("80", "phase: Succeeded"), {.container = port("80")}, "a b"},
      });
}

TEST(Plugins, NodeResourcesFit) {
  const Documents busy{node("a"), pod("other", {.node = "a", .requests = "cpu: 3, memory: 6Gi"})};
  const Documents overfull{node("a"), pod("other", {.node = "a", .requests = "cpu: 5"})};
  const Documents onePod{node("a", {.allocatable = "cpu: 4, pods: 1"}), pod("other", {.node = "a"})};
  const Documents gpus{node("a"), node("b", {.allocatable = "cpu: 4, pods: 9, acme.dev/gpu: 1"})};
  check(
      "NodeResourcesFit",
      {
          {"exactly what is left", busy, {.requests = "cpu: 1, memory: 2Gi"}, "a"},
          {"a millicore more", busy, {.requests = "cpu: 1001m"}, "a:insufficient-resource"},
          {"two resources", busy, {.requests = "cpu: 2, memory: 3Gi"}, "a:insufficient-resource,insufficient-resource"},
          {"no request fits an overfull node", overfull, {.requests = "cpu: 0, memory: 1Gi"}, "a"},
          {"the number of pods", onePod, {}, "a:insufficient-resource"},
          {"an extended resource", gpus, {.requests = "acme.dev/gpu: 1"}, "a:insufficient-resource b"},
          {"a node that states no pods", {node("a", {.allocatable = "cpu: 4"})}, {}, "a"},
          {"a node that states nothing", {node("a", {.allocatable = ""})}, {}, "a:insufficient-resource"},
          {"an absurd request", {node("a")}, {.requests = "memory: 7Ei"}, "a:insufficient-resource"},
      });
}

TEST(Plugins, NodeResourcesFitScores) {
  struct ScoreCase {
    std::string name;
    Documents pods;
    Strategy strategy;
    std::string expected;
  };
  const std::string oneCoreOnA = pod("x", {.node = "a", .requests = "cpu: 1, memory: 1Gi"});
  const std::vector<ScoreCase> cases{
      {"a tie goes to the first by name", {}, Strategy::LeastRequested, "a"},
      {"the emptier node", {oneCoreOnA}, Strategy::LeastRequested, "b"},
      {"the fuller node",
       {oneCoreOnA, pod("z", {.node = "b", .requests = "cpu: 2, memory: 1Gi"})},
       Strategy::MostRequested,
       "b"},
      {"memory counts as much as CPU",
       {pod("x", {.node = "a", .requests = "cpu: 0, memory: 6Gi"}),
        pod("z", {.node = "b", .requests = "cpu: 2, memory: 0"})},
       Strategy::LeastRequested,
       "b"},
      {"a pod without requests has weight", {pod("x", {.node = "a"})}, Strategy::LeastRequested, "b"},
  };
  const PodPtr subject = snapshotOf({pod("subject", {.requests = "cpu: 1, memory: 1Gi"})}).pods().at(0);
  for (ScoreCase row : cases) {
    row.pods.insert(row.pods.end(), {node("a"), node("b")});
    const Snapshot snapshot = snapshotOf(row.pods);
    Gaps gaps;
    Simulation simulation(snapshot, gaps, row.strategy);
    EXPECT_EQ(simulation.selectNode(*subject), simulation.cluster().find(row.expected)) << row.name;
  }
}

TEST(Plugins, PodTopologySpread) {
  const std::string webOnA = pod("x", {.node = "a1", .labels = "app: web"});
  const std::string webOnB = pod("z", {.node = "b1", .labels = "app: web"});
  const auto web = [](const std::string& spec) { return PodFields{.labels = "app: web", .spec = spec}; };
  const std::string onlyB = "a1:topology-spread a2:topology-spread b1";
  const std::string taintedC = node("c1", {"zone: c", "taints: [{key: k, effect: NoSchedule}]"});
  const std::string tolerant = ", tolerations: [{operator: Exists}]";
  check("PodTopologySpread",
        {
            {"an even cluster", zonesWith({webOnA, webOnB}), web(spread("maxSkew: 1")), "a1 a2 b1"},
            {"one zone is ahead", zonesWith({webOnA}), web(spread("maxSkew: 1")), onlyB},
            {"a larger skew", zonesWith({webOnA}), web(spread("maxSkew: 2")), "a1 a2 b1"},
            {"a soft constraint", zonesWith({webOnA}), web(spread("maxSkew: 1", "ScheduleAnyway")), "a1 a2 b1"},
            {"a pod that isn't selected adds nothing", zonesWith({webOnA}), {.spec = spread("maxSkew: 1")}, "a1 a2 b1"},
            {"another namespace", zonesWith({pod("x", {.node = "a1", .labels = "app: web", .ns = "other"})}),
             web(spread("maxSkew: 1")), "a1 a2 b1"},
            {"a terminating pod",
             zonesWith({pod(
                 "x", {.node = "a1", .labels = "app: web", .metadata = "deletionTimestamp: '2027-01-01T00:00:00Z'"})}),
             web(spread("maxSkew: 1")), "a1 a2 b1"},
            {"a node without the label", zonesWith({node("c1")}), web(spread("maxSkew: 1")),
             "a1 a2 b1 c1:topology-label-missing"},
            {"too few domains", zonesWith({webOnA, webOnB}), web(spread("maxSkew: 1, minDomains: 3")),
             "a1:topology-spread a2:topology-spread b1:topology-spread"},
            {"an empty zone holds the minimum down", zonesWith({webOnA, webOnB, taintedC}),
             web(spread("maxSkew: 1") + tolerant), "a1:topology-spread a2:topology-spread b1:topology-spread c1"},
            {"matchLabelKeys leaves out another revision",
             zonesWith({pod("x", {.node = "a1", .labels = "app: web, revision: old"})}),
             {.labels = "app: web, revision: new", .spec = spread("maxSkew: 1, matchLabelKeys: [revision]")},
             "a1 a2 b1"},
        });
}

TEST(Plugins, PodTopologySpreadCountsOnlyEligibleNodes) {
  struct PolicyCase {
    std::string name;
    std::string spec;
    size_t feasible;
  };
  const std::vector<PolicyCase> cases{
      {"taints are ignored by default", spread("maxSkew: 1"), 0},
      {"nodeTaintsPolicy Honor", spread("maxSkew: 1, nodeTaintsPolicy: Honor"), 1},
      {"node affinity is honored by default", spread("maxSkew: 1") + ", nodeSelector: {zone: a}", 1},
      {"nodeAffinityPolicy Ignore", spread("maxSkew: 1, nodeAffinityPolicy: Ignore") + ", nodeSelector: {zone: a}", 0},
  };
  const Snapshot snapshot =
      snapshotOf({node("a", {"zone: a"}), node("b", {"zone: b", "taints: [{key: k, effect: NoSchedule}]"}),
                  pod("x", {.node = "a", .labels = "app: web"})});
  for (const PolicyCase& row : cases) {
    const PodPtr subject = snapshotOf({pod("subject", {.labels = "app: web", .spec = row.spec})}).pods().at(0);
    Gaps gaps;
    EXPECT_EQ(Simulation(snapshot, gaps).feasibleNodes(*subject).size(), row.feasible) << row.name;
  }
}

TEST(Plugins, InterPodAffinity) {
  const std::string webOnA = pod("x", {.node = "a1", .labels = "app: web"});
  const std::string webElsewhere = pod("x", {.node = "a1", .labels = "app: web", .ns = "other"});
  const std::string near = podTerm("podAffinity", "zone");
  const std::string apart = podTerm("podAntiAffinity", "zone");
  const std::string onlyB = "a1:pod-anti-affinity a2:pod-anti-affinity b1";
  const std::string team = "{apiVersion: v1, kind: Namespace, metadata: {name: other, labels: {team: shop}}}";
  check("InterPodAffinity",
        {
            {"affinity by zone", zonesWith({webOnA}), {.spec = near}, "a1 a2 b1:pod-affinity"},
            {"nothing to be near", zonesWith({}), {.spec = near}, "a1:pod-affinity a2:pod-affinity b1:pod-affinity"},
            {"the first of a group needs only the label",
             zonesWith({node("c1")}),
             {.labels = "app: web", .spec = near},
             "a1 a2 b1 c1:pod-affinity"},
            {"anti-affinity by zone", zonesWith({webOnA, node("c1")}), {.spec = apart}, onlyB + " c1"},
            {"anti-affinity by host",
             zonesWith({webOnA}),
             {.spec = podTerm("podAntiAffinity", "kubernetes.io/hostname")},
             "a1:pod-anti-affinity a2 b1"},
            {"its own namespace by default", zonesWith({webElsewhere}), {.spec = apart}, "a1 a2 b1"},
            {"a listed namespace",
             zonesWith({webElsewhere}),
             {.spec = podTerm("podAntiAffinity", "zone", ", namespaces: [other]")},
             onlyB},
            {"a namespace selector",
             zonesWith({webElsewhere, team}),
             {.spec = podTerm("podAntiAffinity", "zone", ", namespaceSelector: {matchLabels: {team: shop}}")},
             onlyB},
            {"a running pod's anti-affinity",
             zonesWith({pod("x", {.node = "b1", .spec = apart})}),
             {.labels = "app: web"},
             "a1 a2 b1:existing-anti-affinity"},
            {"which spares other pods", zonesWith({pod("x", {.node = "b1", .spec = apart})}), {}, "a1 a2 b1"},
        });
}

}  // namespace allot::test::manifest
