#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/scheduler/simulation.h"
#include "shared/base/error.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

std::string configuration(const std::string& members) {
  return "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, " + members + "}";
}
std::string withPlugins(const std::string& plugins) {
  return configuration("profiles: [{plugins: {" + plugins + "}}]");
}
std::string withPluginConfig(const std::string& plugin, const std::string& args) {
  return configuration("profiles: [{pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]}]");
}

/// "VERDICT: CODES OF NOTICES"
std::string outcomeOf(const Snapshot& snapshot, const PodFields& fields) {
  const PodPtr subject = snapshotOf({pod("subject", fields)}).pods().at(0);
  Gaps gaps;
  const bool fits = Simulation(snapshot, gaps).selectNode(*subject).has_value();
  Notices notices;
  gaps.addTo(notices);
  return std::string(nameOf(gaps.verdict(fits))) + (notices.empty() ? "" : ": " + codesOf(notices));
}

}  // namespace

TEST(Profiles, SayWhichScoresRun) {
  struct Case {
    std::string name, plugins, expected;
  };
  const std::string onlyTaints = "multiPoint: {disabled: [{name: '*'}], enabled: [{name: TaintToleration, weight: 7}]}";
  const std::vector<Case> cases{
      {"the defaults", "", "ImageLocality=0 NodeResourcesFit=97 TaintToleration=300"},
      {"one is disabled", "score: {disabled: [{name: ImageLocality}]}", "NodeResourcesFit=97 TaintToleration=300"},
      {"all but one", "score: {disabled: [{name: '*'}], enabled: [{name: NodeResourcesFit, weight: 2}]}",
       "NodeResourcesFit=194"},
      {"a weight that is left out is 1", "multiPoint: {enabled: [{name: TaintToleration}]}",
       "ImageLocality=0 NodeResourcesFit=97 TaintToleration=100"},
      {"multiPoint's weight", onlyTaints, "TaintToleration=700"},
      {"score's weight wins", onlyTaints + ", score: {enabled: [{name: TaintToleration, weight: 2}]}",
       "TaintToleration=200"},
  };
  const PodPtr subject = snapshotOf({pod("subject", {.owner = ""})}).pods().at(0);
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({node("a"), withPlugins(row.plugins)});
    Gaps gaps;
    const auto scores = Simulation(snapshot, gaps).scoresOf(*subject);
    std::vector<std::string> found;
    for (const auto& [plugin, score] : scores.at("a")) found.push_back(plugin + "=" + std::to_string(score));
    EXPECT_EQ(join(found, " "), row.expected) << row.name;
  }
}

TEST(Profiles, SayWhichFiltersRunAndInWhatOrder) {
  struct Case {
    std::string name;
    std::string configuration;
    PodFields pod;
    std::string expected;
  };
  const auto naming = [](const std::string& fields) {
    return PodFields{.requests = "cpu: 9",
                     .spec =
                         "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                         "{nodeSelectorTerms: [{matchFields: [" +
                         fields + "]}]}}}"};
  };
  const std::string isA = "{key: metadata.name, operator: In, values: [a]}";
  const std::string cordoned = "1 node(s) were unschedulable";
  const PodFields gpu{.requests = "acme.dev/gpu: 1"};
  const std::vector<Case> cases{
      {"the defaults", withPlugins(""), {.requests = "cpu: 9"}, "1 Insufficient cpu, " + cordoned},
      {"one comes first",
       withPlugins("filter: {enabled: [{name: NodeResourcesFit}]}"),
       {.requests = "cpu: 9"},
       "2 Insufficient cpu"},
      {"one is disabled", withPlugins("filter: {disabled: [{name: NodeUnschedulable}]}"), {}, ""},
      {"an ignored resource", withPluginConfig("NodeResourcesFit", "ignoredResources: [acme.dev/gpu]"), gpu, cordoned},
      {"an ignored group", withPluginConfig("NodeResourcesFit", "ignoredResourceGroups: [acme.dev]"), gpu, cordoned},
      {"cpu can't be ignored",
       withPluginConfig("NodeResourcesFit", "ignoredResources: [cpu]"),
       {.requests = "cpu: 9"},
       "1 Insufficient cpu, " + cordoned},
      {"an added affinity",
       withPluginConfig("NodeAffinity",
                        "addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
                        "[{matchExpressions: [{key: pool, operator: Exists}]}]}}"),
       {},
       "1 node(s) didn't match scheduler-enforced node affinity, " + cordoned},
      {"a default constraint",
       withPluginConfig("PodTopologySpread",
                        "defaultingType: List, defaultConstraints: [{topologyKey: zone, maxSkew: 1, "
                        "whenUnsatisfiable: DoNotSchedule}]"),
       {.labels = "app: web"},
       "1 node(s) didn't match pod topology spread constraints (missing required label), " + cordoned},
      {"nodes that the pod doesn't name meet no filter", withPlugins(""), naming(isA),
       "1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity]"},
      {"names that conflict", withPlugins(""), naming(isA + ", {key: metadata.name, operator: In, values: [b]}"),
       "pod affinity terms conflict"},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({node("a"), node("b", {"", "unschedulable: true"}), row.configuration});
    const PodPtr subject = snapshotOf({pod("subject", row.pod)}).pods().at(0);
    Gaps gaps;
    EXPECT_EQ(formatReasons(Simulation(snapshot, gaps).diagnose(*subject).summary()), row.expected) << row.name;
  }
}

TEST(Profiles, ServeThePodsOfTheirName) {
  const Snapshot snapshot = snapshotOf(
      {node("a"), configuration("profiles: [{schedulerName: batch, plugins: {postFilter: {disabled: [{name: '*'}]}}}]"),
       pod("batch", {.spec = "schedulerName: batch"}), pod("plain")});
  Gaps gaps;
  const Simulation simulation(snapshot, gaps);
  EXPECT_TRUE(simulation.hasProfile("batch"));
  EXPECT_TRUE(simulation.hasProfile("default-scheduler"));
  EXPECT_FALSE(simulation.hasProfile("other"));
  EXPECT_FALSE(simulation.mayPreempt(*snapshot.pod("default", "batch")));
  EXPECT_TRUE(simulation.mayPreempt(*snapshot.pod("default", "plain")));
}

TEST(Profiles, NoteWhatAllotDoesNotModel) {
  struct Case {
    std::string name;
    std::string configuration;
    PodFields pod;
    std::string expected;
  };
  const std::string filter = withPlugins("filter: {enabled: [{name: Acme}]}");
  const std::string postFilter = withPlugins("postFilter: {enabled: [{name: Acme}]}");
  const std::string gpuExtender =
      configuration("extenders: [{filterVerb: f, managedResources: [{name: acme.dev/gpu, ignoredByScheduler: true}]}]");
  const std::string unknown = "unknown: not-modelled";
  const std::vector<Case> cases{
      {"a filter", filter, {}, unknown},
      {"a filter can't turn a no", filter, {.requests = "cpu: 9"}, "no: not-modelled"},
      {"a pod that bypasses the scheduler", filter, {.node = "a"}, "yes"},
      {"another profile's filter",
       configuration("profiles: [{schedulerName: batch, plugins: {multiPoint: {enabled: [{name: Acme}]}}}]"),
       {},
       "yes"},
      {"a permit", withPlugins("permit: {enabled: [{name: Acme}]}"), {}, unknown},
      {"a filter without its preFilter", withPlugins("preFilter: {disabled: [{name: NodePorts}]}"), {}, unknown},
      {"a score", withPlugins("score: {enabled: [{name: Acme}]}"), {}, "yes: not-modelled"},
      {"a postFilter, for a pod that fits", postFilter, {}, "yes"},
      {"a postFilter, for one that doesn't", postFilter, {.requests = "cpu: 9"}, unknown},
      {"an extender", configuration("extenders: [{filterVerb: f}]"), {}, unknown},
      {"an extender that only scores", configuration("extenders: [{prioritizeVerb: p}]"), {}, "yes: not-modelled"},
      {"an extender of other pods", gpuExtender, {}, "yes"},
      {"an extender of this pod", gpuExtender, {.requests = "acme.dev/gpu: 1"}, unknown},
  };
  for (const Case& row : cases) {
    EXPECT_EQ(outcomeOf(snapshotOf({node("a"), node("b"), row.configuration}), row.pod), row.expected) << row.name;
  }
}

TEST(Profiles, AFailingListMattersOnlyToThePodsThatNeedIt) {
  struct Case {
    std::string name;
    std::string failing;
    std::string more;
    PodFields pod;
    std::string expected;
  };
  const auto term = [](const std::string& side, const std::string& namespaces) {
    return "affinity: {" + side +
           ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: "
           "{matchLabels: {app: web}}, namespaceSelector: {" +
           namespaces + "}}]}}";
  };
  const std::string team = "matchLabels: {team: a}";
  const std::string avoidsTeam = pod("x", {.node = "a", .spec = term("podAntiAffinity", team)});
  const std::string hardDefault = withPluginConfig(
      "PodTopologySpread", "defaultingType: List, defaultConstraints: [{topologyKey: zone, maxSkew: 1}]");
  const std::string unknown = "unknown: kind-incomplete";
  const std::vector<Case> cases{
      {"no term", "Namespace", node("c"), {}, "yes"},
      {"all namespaces", "Namespace", node("c"), {.spec = term("podAntiAffinity", "")}, "yes"},
      {"its anti-affinity", "Namespace", node("c"), {.spec = term("podAntiAffinity", team)}, unknown},
      {"its affinity", "Namespace", node("c"), {.spec = term("podAffinity", team)}, unknown},
      {"a term that may select it", "Namespace", avoidsTeam, {.labels = "app: web"}, unknown},
      {"a term that can't", "Namespace", avoidsTeam, {.labels = "app: db"}, "yes"},
      {"Services weigh in a score", "Service", node("c"), {}, "yes: kind-incomplete"},
      {"Services weigh in a filter", "Service", hardDefault, {.labels = "app: web"}, unknown},
  };
  for (const Case& row : cases) {
    Snapshot snapshot = snapshotOf({node("a"), node("b"), row.more});
    failKind(snapshot, row.failing);
    EXPECT_EQ(outcomeOf(snapshot, row.pod), row.expected) << row.name;
  }
}

TEST(Profiles, ABadConfigurationNamesItsField) {
  const auto strategy = [](const std::string& members) {
    return withPluginConfig("NodeResourcesFit", "scoringStrategy: {" + members + "}");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {configuration("profile: []"), "profile: unknown field"},
      {configuration("profiles: [{}, {schedulerName: a}]"), "profiles[0].schedulerName: is required"},
      {configuration("profiles: [{schedulerName: a}, {schedulerName: a}]"), "has two profiles"},
      {withPlugins("scores: {}"), "plugins.scores: unknown field"},
      {withPlugins("score: {enabled: [{name: NodePorts}]}"), "doesn't work at this extension point"},
      {withPlugins("score: {enabled: [{name: ImageLocality, weight: -1}]}"), "weight: must be from 0"},
      {strategy("type: MostRequested"), "type: must be one of LeastAllocated"},
      {strategy("resources: [{name: cpu, weight: 101}]"), "weight: must be from 0 to 100"},
      {strategy("type: RequestedToCapacityRatio"), "needs at least one point"},
      {strategy("type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{score: 1}, {score: 2}]}"),
       "shape[1].utilization: must be higher"},
      {withPluginConfig("PodTopologySpread", "defaultConstraints: [{topologyKey: zone}]"), "must be List"},
  };
  for (const auto& row : cases) {
    EXPECT_THAT([&] { snapshotOf({row.first}); }, testing::ThrowsMessage<Error>(testing::HasSubstr(row.second)));
  }
}

}  // namespace allot::test::manifest
