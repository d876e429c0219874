// The checks of policies, scheduler domains and schedules, and what all checks do when a kind is incomplete.

#include "tests/core/scaling/objects.h"

#include <gtest/gtest.h>

#include "core/model/kinds/domain.h"
#include "core/model/kinds/policy.h"
#include "tests/core/findings/run.h"

namespace allot::test::findings {
namespace {

using objects::named;
using objects::webDeployment;
using objects::webHpa;
using Names = std::vector<std::string>;

/// The nodes `fixed` and `elastic`, each with 4 cores and in a pool of its name.
Snapshot twoPools(std::vector<PodPtr> pods, const std::vector<ObjectPtr>& others) {
  Snapshot snapshot = cluster(std::move(pods));
  ByName<NodePtr> nodes;
  for (const char* name : {"fixed", "elastic"}) {
    Node node = *snapshot.node("n");
    node.name = name;
    node.labels = {{"pool", name}};
    node.allocatable["pods"] = Amount(110);
    nodes[name] = std::make_shared<Node>(std::move(node));
  }
  snapshot.setNodes(std::move(nodes));
  snapshot.putObjects(others);
  return snapshot;
}

/// Pods of `web` that each take one core, one on each of `nodes`.
std::vector<PodPtr> webPods(const Names& nodes, const char* ownerKind = "Deployment") {
  std::vector<PodPtr> pods;
  for (const std::string& node : nodes) {
    pods.push_back(
        edited(pod(fmt::format("web-{}", pods.size()), asking("limits: {cpu: 1, memory: 1Gi}")), [&](Pod& it) {
          it.node = node;
          it.labels = {{"app", "web"}};
          it.owner = {ownerKind, "web"};
        }));
  }
  return pods;
}

Subset pool(const std::string& name, std::optional<int64_t> maxReplicas = {}) {
  return {.name = name, .maxReplicas = maxReplicas, .nodes = parseSelector("pool=" + name)};
}

Subset share(const std::string& name, int64_t tenths) {
  Subset subset = pool(name);
  subset.ratio = Ratio{Ratio::kOne / 10 * tenths};
  return subset;
}

ObjectPtr policy(std::vector<Subset> subsets, const char* name = "web") {
  return named(name, Policy{.selector = {{"app", "web"}}, .subsets = std::move(subsets)});
}

/// A domain whose scheduler has the domain's name.
ObjectPtr domain(const std::string& name, const Names& pools) {
  Domain made{.schedulerNames = {name}};
  for (const std::string& value : pools) made.labels.emplace_back("pool", value);
  return named(name, std::move(made), "");
}

PodPtr withConstraints(const char* name, const char* node, const Constraints& constraints) {
  return edited(pod(name, asking("limits: {cpu: 1, memory: 1Gi}")), [&](Pod& it) {
    it.node = node;
    it.constraints = std::make_shared<Constraints>(constraints);
  });
}

PodPtr waitingFor(const char* scheduler) { return withConstraints("waiting", "", {.schedulerName = scheduler}); }

PodPtr volcanoScheduler(Names schedulerNames, Names nodeSelector) {
  return withConstraints("volcano-scheduler", "fixed",
                         {.volcano = VolcanoFlags{true, std::move(schedulerNames), std::move(nodeSelector)}});
}

PodPtr volcanoController(Names schedulerNames) {
  return withConstraints("volcano-controller", "fixed", {.volcano = VolcanoFlags{false, std::move(schedulerNames)}});
}

ObjectPtr schedule(const TargetRef& target, int64_t size, ScheduleProgress progress = {}) {
  return named(
      "s",
      Schedule{.target = target, .jobs = {objects::job("up", "0 0 8 * * *", size)}, .progress = std::move(progress)});
}

ObjectPtr oneCoreEach() { return webDeployment(0, "", {{"cpu", Quantity::parse("1")}}); }

ObjectPtr invalidPolicy() {
  Policy invalid;
  invalid.error = "spec.subsets is missing";
  return named("broken", std::move(invalid));
}

struct Case {
  const char* name;
  std::vector<PodPtr> pods;
  std::vector<ObjectPtr> objects;
  Names expected;
  Origin origin = Origin::Cluster;
  bool nodesAutoscale = false;
};

const std::vector<Case>& cases() {
  const TargetRef& deployment = objects::kWebDeployment;
  const ScheduleProgress failed{.jobs = {{"up", {.result = "Failed"}}}};
  const ScheduleProgress setToFour{.applied = 4};
  static const std::vector<Case> kCases{
      {"a policy's split is kept",
       webPods({"fixed", "fixed", "elastic"}),
       {policy({pool("fixed", 2), pool("elastic")})},
       {}},
      {"a subset is over its maximum",
       webPods({"fixed", "fixed", "fixed"}),
       {policy({pool("fixed", 2), pool("elastic")})},
       {"policy-departure warning"}},
      {"a pod is outside all subsets",
       webPods({"fixed", "elastic"}),
       {policy({pool("fixed")})},
       {"policy-departure warning"}},
      {"an earlier subset has room",
       webPods({"fixed", "elastic"}),
       {policy({pool("fixed", 2), pool("elastic")})},
       {"policy-departure warning"}},
      {"an earlier subset has none",
       webPods({"fixed", "fixed", "fixed", "fixed", "elastic"}),
       {policy({pool("fixed", 9), pool("elastic")})},
       {}},
      {"ratios of 0.6 and 0.4 give 3 and 2",
       webPods({"fixed", "fixed", "fixed", "elastic", "elastic"}),
       {policy({share("fixed", 6), share("elastic", 4)})},
       {}},
      {"and not 1 and 4",
       webPods({"fixed", "elastic", "elastic", "elastic", "elastic"}),
       {policy({share("fixed", 6), share("elastic", 4)})},
       {"policy-departure warning"}},
      {"ratios leave a rest", {}, {policy({share("fixed", 6), share("elastic", 3)})}, {"policy-ratios warning"}},
      {"both of two policies report a conflict",
       webPods({"fixed"}),
       {policy({pool("fixed")}, "a"), policy({pool("fixed")}, "b")},
       {"policy-conflict warning", "policy-conflict warning"}},
      {"a StatefulSet ignores deletion costs",
       webPods({"fixed"}, "StatefulSet"),
       {policy({pool("fixed")})},
       {"policy-scale-in info"}},
      {"a user set a deletion cost",
       {edited(webPods({"fixed"})[0], [](Pod& it) { it.scheduling.deletionCostSetByUser = true; })},
       {policy({pool("fixed")})},
       {"policy-deletion-cost warning"}},
      {"a policy can't be used", {}, {invalidPolicy()}, {"invalid-object warning"}},

      {"separate domains", {}, {domain("a", {"fixed"}), domain("b", {"elastic"})}, {}},
      {"any one label makes an overlap",
       {},
       {domain("a", {"fixed"}), domain("b", {"gpu", "fixed"})},
       {"domain-overlap warning"}},
      {"a domain without labels has every node",
       {},
       {domain("a", {}), domain("b", {"elastic"})},
       {"domain-overlap warning"}},
      {"a domain has no node", {}, {domain("a", {"gpu"})}, {"domain-empty warning"}},
      {"Volcano drops a=b", {volcanoScheduler({"volcano"}, {"pool=fixed"})}, {}, {"volcano-selector-dropped warning"}},
      {"Volcano's controller has the name",
       {volcanoController({"batch"}), volcanoScheduler({"batch"}, {"pool:fixed"})},
       {},
       {}},
      {"it lacks the name",
       {volcanoController({"volcano"}), volcanoScheduler({"batch"}, {"pool:fixed"})},
       {},
       {"volcano-controller-name warning"}},
      {"nobody serves a name", {waitingFor("batch")}, {}, {"scheduler-unserved warning"}},
      {"the default scheduler is taken to run", {waitingFor("default-scheduler")}, {}, {}},
      {"a scheduler has looked at the pod",
       {edited(waitingFor("batch"), [](Pod& it) { it.scheduling.seenByScheduler = true; })},
       {},
       {}},
      {"a gated pod waits for its gate",
       {edited(waitingFor("batch"), [](Pod& it) { it.scheduling.gates = {"g"}; })},
       {},
       {}},
      {"Volcano serves the name", {volcanoScheduler({"batch"}, {}), waitingFor("batch")}, {}, {}},
      {"in a cluster, a domain is no proof of a scheduler",
       {waitingFor("batch")},
       {domain("batch", {})},
       {"scheduler-unserved warning"}},
      {"in files it is", {waitingFor("batch")}, {domain("batch", {})}, {}, Origin::Files},

      {"a schedule moves an HPA", {}, {schedule(objects::kWebHpa, 4, setToFour), webHpa({4, 9}), webDeployment(6)}, {}},
      {"it fights one",
       {},
       {schedule(deployment, 4, setToFour), webHpa({1, 9}), webDeployment(6)},
       {"schedule-fights-hpa warning"}},
      {"a firing fails", {}, {schedule(deployment, 4, failed), webDeployment(1)}, {"schedule-failing warning"}},
      {"replicas are as a firing set them",
       {},
       {schedule(deployment, 4, setToFour), webDeployment(4, "argocd-controller")},
       {}},
      {"Argo CD has undone that",
       {},
       {schedule(deployment, 4, setToFour), webDeployment(2, "argocd-controller")},
       {"schedule-undone warning"}},
      {"an HPA's minimum was undone",
       {},
       {schedule(objects::kWebHpa, 4, setToFour), webHpa({1, 9}, "helm"), webDeployment(4)},
       {"schedule-undone warning"}},
      {"another schedule has fired since", {}, {schedule(deployment, 4, setToFour), webDeployment(2, "allot")}, {}},
      {"eight cores hold eight pods", {}, {schedule(deployment, 8), oneCoreEach()}, {}},
      {"but not nine", {}, {schedule(deployment, 9), oneCoreEach()}, {"forecast-shortfall warning"}},
      {"unless nodes are added",
       {},
       {schedule(deployment, 9), oneCoreEach()},
       {"forecast-shortfall info"},
       Origin::Cluster,
       true},
  };
  return kCases;
}

Snapshot snapshotOf(const Case& it) {
  Snapshot snapshot = twoPools(it.pods, it.objects);
  snapshot.origin = it.origin;
  snapshot.nodesAutoscale = it.nodesAutoscale;
  return snapshot;
}

Names summarize(const CheckResults& results) {
  Names names;
  for (const Finding& finding : results.findings)
    names.push_back(fmt::format("{} {}", finding.type, nameOf(finding.severity)));
  return names;
}

TEST(Findings, OfPoliciesDomainsAndSchedules) {
  for (const Case& it : cases()) {
    const CheckResults results = runAll(snapshotOf(it));
    EXPECT_EQ(summarize(results), it.expected) << it.name;
    EXPECT_TRUE(results.notices().empty()) << it.name;
  }
}

TEST(Findings, AreSkippedOnlyWhereTheirCheckReadsAnIncompleteKind) {
  struct Gap {
    std::string_view kind;
    std::set<std::string, std::less<>> skipped;
  };
  const Gap gaps[] = {
      {Hpa::kKind, {"schedule-fights-hpa", "schedule-undone", "forecast-shortfall"}},
      {"Deployment", {"rollout-stuck", "schedule-undone", "forecast-shortfall"}},
      {"StatefulSet", {"rollout-stuck"}},
      {"Job", {}},
      {"ResourceQuota", {"quota-exhausted", "forecast-shortfall"}},
      {Schedule::kKind,
       {"schedule-failing", "schedule-fights-hpa", "schedule-undone", "forecast-shortfall", "invalid-object"}},
  };
  for (const Gap& it : gaps) {
    for (const Health::State state : {Health::State::Pending, Health::State::Failed}) {
      Snapshot snapshot = twoPools({}, {schedule(objects::kWebDeployment, 4, {.applied = 4}), webDeployment(2)});
      objects::setHealth(snapshot, it.kind, state);
      const CheckResults results = runAll(snapshot);
      EXPECT_EQ(results.skippedTypes, it.skipped) << it.kind;
      EXPECT_EQ(objects::codesOf(results.notices()), it.skipped.empty() ? Names() : Names{"checks-skipped"}) << it.kind;
    }
  }
}

TEST(Findings, ThatCompareMeasurementsWithPodsAreSkippedWhilePodsAreOutOfDate) {
  Snapshot snapshot = cluster({});
  observe(snapshot, {{.path = "/new", .kind = CgroupKind::Pod, .podUid = "new"},
                     {.path = "/db.service", .enforced = {.memoryLimit = Bytes(100)}, .usage = {.memory = Bytes(99)}}});
  snapshot.podHealth = {Health::State::Failed};
  const CheckResults results = runAll(snapshot);
  EXPECT_EQ(summarize(results), Names{"memory-near-limit warning"});
  EXPECT_TRUE(results.skippedTypes.contains("orphan-cgroup"));
}

TEST(Findings, NeitherOpenFalselyNorCloseWhileTheObjectsOfAKindAreMissing) {
  const std::string_view kinds[] = {Policy::kKind, Domain::kKind, Schedule::kKind, Hpa::kKind, "Deployment"};
  for (const Case& whole : cases()) {
    const CheckResults truth = runAll(snapshotOf(whole));
    for (const std::string_view kind : kinds) {
      Case partial = whole;
      std::erase_if(partial.objects, [&](const ObjectPtr& object) { return object->meta.kind == kind; });
      Snapshot snapshot = snapshotOf(partial);
      objects::setHealth(snapshot, kind, Health::State::Pending);

      // Each type is either skipped, or has just the findings that it has with all objects.
      const CheckResults results = runAll(snapshot);
      CheckResults expected = truth;
      std::erase_if(expected.findings, [&](const Finding& it) { return results.skippedTypes.contains(it.type); });
      EXPECT_EQ(summarize(results), summarize(expected)) << whole.name << ", without " << kind;
    }
  }
}

TEST(FindingTypes, ShowALimitedCallerOnlyWhatIsAboutTheirOwnContainers) {
  const std::pair<const char*, bool> types[] = {
      {"missing-limits", true},      {"missing-requests", true},    {"crash-loop", true},
      {"memory-near-limit", true},   {"cpu-throttling", true},      {"drift", true},
      {"memory-overcommit", false},  {"orphan-cgroup", false},      {"policy-departure", false},
      {"forecast-shortfall", false}, {"of-a-later-release", false},
  };
  for (const auto& [type, visible] : types) EXPECT_EQ(isVisibleInOwnNamespace(type), visible) << type;
}

}  // namespace
}  // namespace allot::test::findings
