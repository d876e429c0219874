#include "aggregator/controllers/placement/placement_controller.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "aggregator/cluster/decode/api_resource.h"
#include "aggregator/controllers/placement/policy_status_controller.h"
#include "aggregator/controllers/placement/webhook.h"
#include "shared/json/value.h"
#include "shared/kube/config.h"
#include "tests/aggregator/runtime/fake_replica.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

std::string podPath(int number) { return kPodResource.path("default", fmt::format("web-{:03}", number)); }

std::string subset(const std::string& name, const std::string& more = "") {
  return fmt::format("{{name: {0}, nodeSelectorTerm: [{{key: pool, operator: In, values: [{0}]}}], {1}}}", name, more);
}

const std::string kTwoInA = subset("a", "maxReplicas: 2") + ", " + subset("b");

/// One large node in each of the pools a and b, and a controller.
struct Placement {
  explicit Placement(const std::string& subsets, int pods, PlacementController::Options options = {})
      : controller(std::in_place, options, progress) {
    for (const std::string pool : {"a", "b"}) {
      cluster.put(kNodeResource.path("", pool), "{metadata: {labels: {pool: " + pool +
                                                    "}}, status: {allocatable: {cpu: 64, memory: 64Gi, pods: 500}}}");
    }
    if (!subsets.empty()) addPolicy("web", subsets);
    for (int i = 0; i < pods; ++i) addGatedPod();
  }

  void addPolicy(const std::string& name, const std::string& subsets) {
    cluster.put(kPolicies.path("default", name), "{spec: {selector: {app: " + name + "}, subsets: [" + subsets + "]}}");
  }
  void addGatedPod() {
    cluster.put(podPath(podCount++),
                "{metadata: {labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web, controller: true}]},"
                " spec: {containers: [{name: c}], schedulingGates: [{name: allot.dev/placement}]}}");
  }
  void run(Duration duration) { replica.run(*controller, duration); }
  bool keepsUp() const { return progress.keepsUp(clock.now().steady); }

  /// A letter for each pod: its subset, G where it is gated, and a dash where it is in no subset.
  std::string subsets() {
    cluster.watchLags = false;
    const Snapshot snapshot = cluster.snapshot();
    std::string letters;
    for (const PodPtr& each : snapshot.pods()) {
      const auto& assignment = each->scheduling.assignment;
      if (each->gated()) {
        letters += 'G';
      } else {
        letters += assignment ? assignment->subset : "-";
      }
    }
    return letters;
  }

  FakeCluster cluster;
  FakeClock clock;
  FakeReplica replica{cluster, clock};
  PlacementProgress progress;
  std::optional<PlacementController> controller;
  int podCount = 0;
};

TEST(PlacementController, ReleasesGatedPodsIntoTheirSubsets) {
  const struct {
    const char* name;
    std::string policy;
    std::string subsets;
    std::string lastDecision;
    std::string lastEvent;
  } cases[] = {
      {"the first subset fills first", kTwoInA, "aab", "placed", "SubsetPlaced"},
      {"no subset may take the last", subset("a", "maxReplicas: 2"), "aaG", "held", "SubsetHeld"},
      {"a subset without nodes", subset("c"), "ccc", "waiting", "SubsetWaiting"},
      {"the policy has gone", "", "---", "lifted", "SubsetLifted"},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Placement placement(each.policy, 3);
    placement.run(2s);
    EXPECT_EQ(placement.subsets(), each.subsets);
    EXPECT_EQ(placement.replica.journal.decisions["web-002"], each.lastDecision);
    EXPECT_EQ(placement.cluster.eventReasons().size(), 3U);
    EXPECT_GE(std::ranges::count(placement.cluster.eventReasons(), each.lastEvent), 1);
    EXPECT_TRUE(placement.keepsUp());
  }
}

TEST(PlacementController, NarrowsAPodToItsSubset) {
  Placement placement(subset("a", "tolerations: [{key: spot, operator: Exists}]"), 1);
  placement.cluster.merge(podPath(0), "{spec: {schedulingGates: [{name: theirs}, {name: allot.dev/placement}]}}");
  placement.run(1s);
  EXPECT_EQ(placement.cluster.field(podPath(0), "/spec/schedulingGates"), R"([{"name":"theirs"}])");
  EXPECT_EQ(placement.cluster.field(podPath(0), "/spec/tolerations/0/key"), "spot");
  EXPECT_EQ(
      placement.cluster.field(podPath(0), "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution"),
      R"({"nodeSelectorTerms":[{"matchExpressions":[{"key":"pool","operator":"In","values":["a"]}]}]})");
}

TEST(PlacementController, GivesNoPlaceAwayTwice) {
  const struct {
    const char* name;
    std::function<void(Placement&)> trouble;
  } cases[] = {
      {"the watch lags", [](Placement& /*placement*/) {}},
      {"a pod has changed",
       [](Placement& placement) { placement.cluster.merge(podPath(0), "{metadata: {labels: {edited: x}}}"); }},
      {"every answer is lost",
       [](Placement& placement) {
         placement.cluster.afterWrite = [](const http::Request& /*request*/) { fail(Fault::Unreachable, "lost"); };
       }},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Placement placement(kTwoInA, 3);
    placement.cluster.snapshot();
    placement.cluster.watchLags = true;
    each.trouble(placement);
    placement.run(3s);
    EXPECT_LE(placement.cluster.count("PATCH", "/pods/"), 4);
    EXPECT_EQ(placement.subsets(), "aab");

    placement.controller.emplace(PlacementController::Options{}, placement.progress);
    placement.addGatedPod();
    placement.run(1s);
    EXPECT_EQ(placement.subsets(), "aabb");
  }
}

TEST(PlacementController, BacksOffFromTwentyPodsThatItMayNotPatch) {
  const struct {
    const char* name;
    int status;
    bool rbacAllows;
    int maxPatchesPerPod;
    bool keepsGating;
  } cases[] = {
      {"RBAC forbids it", 403, false, 6, false},
      {"the token has expired", 401, true, 6, false},
      {"a webhook protects these pods", 403, true, 1, true},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Placement placement(subset("a"), 20);
    placement.cluster.rbacAllows = each.rbacAllows;
    placement.cluster.intercept = failing("PATCH", "/pods/", failure(each.status));
    placement.run(10s);
    EXPECT_EQ(placement.cluster.count("GET", "/"), 0);
    EXPECT_LE(placement.cluster.count("PATCH", "/pods/"), 20 * each.maxPatchesPerPod);
    EXPECT_EQ(placement.cluster.eventReasons(), Strings(20, "SubsetRefused"));
    EXPECT_TRUE(placement.replica.journal.decisions.empty());
    placement.run(2s);
    EXPECT_EQ(placement.keepsUp(), each.keepsGating);

    placement.cluster.intercept = nullptr;
    placement.clock.advance(30s);
    placement.run(1s);
    EXPECT_EQ(placement.subsets(), std::string(20, 'a'));
    EXPECT_TRUE(placement.keepsUp());
  }
}

TEST(PlacementController, AProtectedPodKeepsItsPlaceAndHoldsUpNoOther) {
  Placement placement(kTwoInA, 1);
  placement.cluster.intercept = failing("PATCH", podPath(0), failure(403));
  placement.run(20s);
  EXPECT_TRUE(placement.keepsUp());
  placement.addGatedPod();
  placement.addGatedPod();
  placement.run(1s);
  EXPECT_EQ(placement.subsets(), "Gab");
}

TEST(PlacementController, WaitsUntilEachKindIsComplete) {
  for (const char* kind : {"Node", "Pod", "Namespace", "ResourcePolicy", "SchedulerDomain"}) {
    for (const auto state : {Health::State::Pending, Health::State::Failed}) {
      SCOPED_TRACE(kind);
      Placement placement(kTwoInA, 1);
      PolicyStatusController statuses;
      placement.cluster.setHealth(kind, state);
      placement.run(1s);
      placement.replica.step(statuses);
      EXPECT_EQ(placement.cluster.count("PATCH", "/"), 0);
      EXPECT_FALSE(placement.keepsUp());
      placement.cluster.setHealth(kind, Health::State::Listed);
      placement.run(1s);
      EXPECT_EQ(placement.subsets(), "a");
    }
  }
}

TEST(PlacementController, ReplacesAWaitingPodOnlyWhenItMay) {
  const struct {
    const char* name;
    bool switchedOn;
    std::string change;
    Duration waited;
    int deletions;
  } cases[] = {
      {"after the subset's timeout", true, "{}", 70s, 1},
      {"before it", true, "{}", 50s, 0},
      {"without the switch", false, "{}", 70s, 0},
      {"a pod that nothing would make again", true, "{metadata: {ownerReferences: []}}", 70s, 0},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Placement placement(subset("c", "provisionTimeout: 1m") + ", " + subset("b"), 1,
                        {.replaceWaitingPods = each.switchedOn});
    placement.run(1s);
    ASSERT_EQ(placement.subsets(), "c");
    placement.cluster.merge(podPath(0), each.change);
    placement.cluster.merge(podPath(0), "{status: {conditions: [{type: PodScheduled, reason: Unschedulable}]}}");
    placement.clock.advance(each.waited);
    placement.run(2s);
    EXPECT_EQ(placement.cluster.count("DELETE", podPath(0)), each.deletions);
  }
}

TEST(PolicyStatusController, AFailingStatusHoldsUpNoOther) {
  const struct {
    const char* name;
    int status;
    int tries;
  } cases[] = {
      {"forbidden", 403, 5}, {"invalid", 422, 5}, {"the server fails", 500, 5}, {"no status subresource", 404, 1}};
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Placement placement(kTwoInA, 3);
    placement.addPolicy("troubled", subset("a"));
    placement.run(1s);
    placement.cluster.intercept = failing("PATCH", "/troubled/status", failure(each.status));
    PolicyStatusController statuses;
    placement.replica.step(statuses);
    EXPECT_EQ(placement.cluster.field(kPolicies.path("default", "web"), "/status/split"), "a=2 b=1");
    placement.replica.run(statuses, 10s);
    EXPECT_EQ(placement.cluster.count("PATCH", "/web/status"), 1);
    EXPECT_EQ(placement.cluster.count("PATCH", "/troubled/status"), each.tries);
  }
}

TEST(Webhook, PatchesOnlyWhatItMust) {
  const std::string gate = R"({"name":"allot.dev/placement"})";
  const std::string terms =
      R"({"nodeSelectorTerms":[{"matchExpressions":[{"key":"pool","operator":"In","values":["a"]}]}]})";
  const std::string toStockScheduler = R"({"op":"add","path":"/spec/schedulerName","value":"default-scheduler"},)";
  const std::string annotation =
      R"(,{"op":"add","path":"/metadata/annotations","value":{"allot.dev/scheduler-name":"batch"}}])";
  const std::string required = "requiredDuringSchedulingIgnoredDuringExecution";
  const struct {
    const char* name;
    std::string app;
    std::string spec;
    std::string patch;
    bool switchedOn = true;
  } cases[] = {
      {"a policy's pod", "web", "", R"([{"op":"add","path":"/spec/schedulingGates","value":[)" + gate + "]}]"},
      {"one with a gate of its own", "web", "schedulingGates: [{name: theirs}]",
       R"([{"op":"add","path":"/spec/schedulingGates/-","value":)" + gate + "}]"},
      {"one that is bound", "web", "nodeName: a", ""},
      {"one that can't be read", "web", "tolerations: 7", ""},
      {"another pod", "other", "", ""},
      {"while switched off", "web", "schedulerName: batch", "", false},
      {"a domain's pod", "other", "schedulerName: batch",
       "[" + toStockScheduler + R"({"op":"add","path":"/spec/affinity","value":{"nodeAffinity":{")" + required +
           "\":" + terms + "}}}" + annotation},
      {"one with a node affinity", "other", "schedulerName: batch, affinity: {nodeAffinity: {}}",
       "[" + toStockScheduler + R"({"op":"add","path":"/spec/affinity/nodeAffinity/)" + required + R"(","value":)" +
           terms + "}" + annotation},
  };
  Placement placement(kTwoInA, 0);
  placement.cluster.put(kDomains.path("", "batch"),
                        "{spec: {schedulerNames: [batch], nodeSelector: ['pool:a'], enforce: true}}");
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    const std::string review = fromYaml(
        "{request: {uid: u, kind: {kind: Pod}, operation: CREATE, namespace: default, object: {metadata: {name: p, "
        "labels: {app: " +
            each.app + "}}, spec: {containers: [{name: c}], " + each.spec + "}}}}",
        [](const json::Value& value) { return value.dump(); });
    const WebhookOptions options{.gatePods = each.switchedOn, .enforceDomains = each.switchedOn};
    json::Parser parser;
    const json::Value response = parser.parse(admitPod(placement.cluster.snapshot(), options, review).body)["response"];
    EXPECT_TRUE(response["allowed"].boolean());
    EXPECT_EQ(response["uid"].text(), "u");
    EXPECT_EQ(response["patch"].text(), kube::encodeBase64(each.patch));
  }
}

}  // namespace
}  // namespace allot::test
