#include "core/admission/quota.h"

#include <gtest/gtest.h>

#include "core/admission/applied.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

std::string quotaOf(const std::string& hard, const std::string& moreSpec = "", const std::string& used = "") {
  return object("v1", "ResourceQuota", "team",
                "spec: {hard: {" + hard + "}, " + moreSpec + "}, status: {used: {" + used + "}}");
}

std::string classScope(const std::string& rest) {
  return "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, " + rest + "}]}";
}

Pod newPod(const PodFields& fields = {}) { return *snapshotOf({pod("new", fields)}).pods().at(0); }

std::string textOrNothing(const std::optional<Reason>& refusal) { return refusal ? refusal->text : ""; }

/// How many pods of one core the quotas let in.
int roomForCores(QuotaUsage& usage) {
  const Pod core = newPod({.requests = "cpu: 1"});
  int admitted = 0;
  for (; admitted < 100 && !usage.refusal(core); ++admitted) usage.charge(core);
  return admitted;
}

}  // namespace

TEST(Quota, ScopesChooseThePods) {
  struct Case {
    std::string scopes;
    PodFields inside, outside;
  };
  const PodFields high{.spec = "priorityClassName: high"}, deadline{.spec = "activeDeadlineSeconds: 60"};
  const PodFields burstable{.requests = "cpu: 1"};
  const std::string term = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: z";
  const std::vector<Case> cases{
      {"scopes: [BestEffort]", {}, burstable},
      {"scopes: [NotBestEffort]", burstable, {}},
      {"scopes: [Terminating]", deadline, {}},
      {"scopes: [NotTerminating]", {}, deadline},
      {"scopes: [NotTerminating, NotBestEffort]", burstable, {}},
      {"scopes: [CrossNamespacePodAffinity]", {.spec = term + ", namespaceSelector: {}}]}}"}, {.spec = term + "}]}}"}},
      {classScope("operator: In, values: [high]"), high, {.spec = "priorityClassName: low"}},
      {classScope("operator: NotIn, values: [high]"), {}, high},
      {classScope("operator: Exists"), high, {}},
      {classScope("operator: DoesNotExist"), {}, high},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({quotaOf("pods: 1", row.scopes), pod("outside", row.outside)});
    Gaps gaps;
    QuotaUsage usage(snapshot, gaps);
    EXPECT_FALSE(usage.refusal(newPod(row.inside))) << row.scopes;
    usage.charge(newPod(row.inside));
    EXPECT_TRUE(usage.refusal(newPod(row.inside))) << row.scopes;
    EXPECT_FALSE(usage.refusal(newPod(row.outside))) << row.scopes;
  }
}

TEST(Quota, RefusesInTheApiServersWords) {
  struct Case {
    std::string hard;
    std::string requests;
    std::string refusal;
  };
  const std::vector<Case> cases{
      {"requests.cpu: 8, memory: 1Gi, pods: 9", "cpu: 1, memory: 2Gi",
       "exceeded quota: team, requested: memory=2Gi,requests.cpu=1, used: memory=0,requests.cpu=7500m, "
       "limited: memory=1Gi,requests.cpu=8"},
      {"limits.cpu: 9, requests.memory: 1Gi", "cpu: 1",
       "failed quota: team: must specify limits.cpu for: c; requests.memory for: c"},
      {"requests.acme.dev/gpu: 0", "acme.dev/gpu: 1",
       "exceeded quota: team, requested: requests.acme.dev/gpu=1, used: requests.acme.dev/gpu=0, "
       "limited: requests.acme.dev/gpu=0"},
      {"requests.acme.dev/gpu: 0, ephemeral-storage: 0, hugepages-2Mi: 0", "cpu: 1", ""},
      {"cpu: 1", "cpu: 0", ""},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({quotaOf(row.hard), pod("running", {.requests = "cpu: 7500m"})});
    Gaps gaps;
    EXPECT_EQ(textOrNothing(QuotaUsage(snapshot, gaps).refusal(newPod({.requests = row.requests}))), row.refusal);
  }
}

TEST(Quota, CountsTheSteadyState) {
  struct Case {
    std::string name;
    Documents objects;
    int room;
  };
  const std::string running = pod("running", {.requests = "cpu: 2"});
  const std::string leaving =
      pod("leaving", {.requests = "cpu: 3", .metadata = "deletionTimestamp: '2027-01-04T00:00:00Z'"});
  const std::vector<Case> cases{
      {"its pods", {quotaOf("cpu: 10"), running}, 8},
      {"a status that its pods explain", {quotaOf("cpu: 10", "", "cpu: 2"), running}, 8},
      {"a status that lags", {quotaOf("cpu: 10", "", "cpu: 0"), running}, 8},
      {"a dump without the pods", {quotaOf("cpu: 10", "", "cpu: 7500m")}, 2},
      {"a terminating pod will go", {quotaOf("cpu: 10", "", "cpu: 5"), running, leaving}, 8},
      {"a finished pod is still an object", {quotaOf("count/pods: 3"), pod("done", {.status = "phase: Failed"})}, 2},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf(row.objects);
    Gaps gaps;
    QuotaUsage usage(snapshot, gaps);
    EXPECT_EQ(roomForCores(usage), row.room) << row.name;
  }

  const Snapshot snapshot = snapshotOf({quotaOf("cpu: 10", "", "cpu: 5"), running, leaving});
  Gaps gaps;
  QuotaUsage usage(snapshot, gaps);
  for (const PodPtr& each : snapshot.pods()) usage.refund(*each);
  EXPECT_EQ(roomForCores(usage), 10) << "a terminating pod is not given back twice";
}

TEST(Quota, AnAppliedQuotaKeepsItsStatus) {
  Snapshot snapshot = snapshotOf({quotaOf("cpu: 10", "", "cpu: 7")});
  snapshot.putObjects({asApplied(snapshot, snapshotOf({quotaOf("cpu: 12")}).kindNamed("ResourceQuota").objects.at(0))});
  Gaps gaps;
  QuotaUsage usage(snapshot, gaps);
  EXPECT_EQ(roomForCores(usage), 5);
}

TEST(Quota, BoundsClaims) {
  struct Case {
    std::string rule;
    std::string refusal;
  };
  const std::string gold = "gold.storageclass.storage.k8s.io/";
  const std::vector<Case> cases{
      {quotaOf("requests.storage: 6Ki, persistentvolumeclaims: 2"), ""},
      {quotaOf("requests.storage: 5Ki"),
       "exceeded quota: team, requested: requests.storage=2Ki, used: requests.storage=4Ki, "
       "limited: requests.storage=5Ki"},
      {quotaOf(gold + "requests.storage: 2Ki, tin.storageclass.storage.k8s.io/persistentvolumeclaims: 0"), ""},
      {quotaOf(gold + "persistentvolumeclaims: 0"),
       "exceeded quota: team, requested: " + gold + "persistentvolumeclaims=1, used: " + gold +
           "persistentvolumeclaims=0, limited: " + gold + "persistentvolumeclaims=0"},
      {object("v1", "LimitRange", "sizes", "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Ki}}]}"),
       "maximum storage usage per PersistentVolumeClaim is 1Ki, but request is 2Ki"},
  };
  const std::string existing = object("v1", "PersistentVolumeClaim", "old",
                                      "spec: {storageClassName: tin, resources: {requests: {storage: 4Ki}}}");
  for (const Case& row : cases) {
    const Snapshot snapshot = snapshotOf({row.rule, existing});
    Gaps gaps;
    EXPECT_EQ(textOrNothing(QuotaUsage(snapshot, gaps).refusal("default", {"new", "gold", Amount(2048)})), row.refusal);
  }
}

TEST(Quota, AManifestsClaimsCountOnce) {
  struct Case {
    std::string name;
    Documents manifest;
    std::string refused;
  };
  const auto claim = [](const std::string& name, const std::string& size) {
    return object("v1", "PersistentVolumeClaim", name, "spec: {resources: {requests: {storage: " + size + "}}}");
  };
  const std::vector<Case> cases{
      {"a new one that fills the quota", {claim("a", "6Gi")}, ""},
      {"the second of two is too much", {claim("a", "4Gi"), claim("b", "4Gi")}, "PersistentVolumeClaim/default/b"},
      {"one that is applied again", {claim("old", "4Gi"), claim("a", "6Gi")}, ""},
      {"one that grows to fill the quota", {claim("old", "10Gi")}, ""},
      {"one that grows beyond it", {claim("old", "11Gi")}, "PersistentVolumeClaim/default/old"},
  };
  for (const Case& row : cases) {
    Snapshot snapshot = snapshotOf({quotaOf("requests.storage: 10Gi"), claim("old", "4Gi")});
    const std::vector<ObjectPtr> objects = snapshotOf(row.manifest).kindNamed("PersistentVolumeClaim").objects;
    std::vector<AppliedObject> applied;
    applied.reserve(objects.size());
    for (const ObjectPtr& each : objects)
      applied.push_back({each, snapshot.kindNamed(each->meta.kind).findAny("default", each->meta.name)});
    snapshot.putObjects(objects);
    Gaps gaps;
    std::string refused;
    for (const Reason& refusal : QuotaUsage(snapshot, gaps).applyClaims(applied)) refused += refusal.subject;
    EXPECT_EQ(refused, row.refused) << row.name;
  }
}

TEST(Quota, CountsObjectsFromItsStatus) {
  const std::string key = "count/jobs.batch";
  const Snapshot snapshot = snapshotOf({quotaOf(key + ": 3", "", key + ": 2")});
  Gaps gaps;
  QuotaUsage usage(snapshot, gaps);
  const auto apply = [&](const std::string& kind) {
    return usage.apply({{kind, "default", "new"}, countsOfOneWorkload(kind)});
  };
  EXPECT_FALSE(apply("Job"));
  EXPECT_TRUE(apply("Job"));
  EXPECT_FALSE(apply("Deployment"));
}

TEST(Quota, KnowsTheKeysOfAKind) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"ConfigMap", "", "configmaps count/configmaps"},
      {"ServiceAccount", "", "count/serviceaccounts"},
      {"Endpoints", "", "count/endpoints"},
      {"Service", "serving.knative.dev", "count/services.serving.knative.dev"},
      {"Ingress", "networking.k8s.io", "count/ingresses.networking.k8s.io"},
      {"NetworkPolicy", "networking.k8s.io", "count/networkpolicies.networking.k8s.io"},
      {"Gateway", "gateway.networking.k8s.io", "count/gateways.gateway.networking.k8s.io"},
  };
  for (const auto& [kind, group, expected] : cases) {
    std::vector<std::string> keys;
    for (const auto& entry : countsOfOne(kind, group)) keys.push_back(entry.first);
    EXPECT_EQ(join(keys, " "), expected);
  }
}

TEST(Quota, AFailingListIsAGapOnlyOnceAPodIsCreated) {
  Snapshot snapshot = snapshotOf({pod("running")});
  failKind(snapshot, "ResourceQuota");
  Gaps gaps;
  QuotaUsage usage(snapshot, gaps);
  usage.refund(*snapshot.pods().at(0));
  EXPECT_TRUE(gaps.empty());
  EXPECT_FALSE(usage.refusal(newPod()));
  EXPECT_TRUE(gaps.lacks("ResourceQuota"));
}

TEST(Quota, DefaultsThatCannotBeReadCountInThePodsFavour) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"LimitRange", quotaOf("limits.cpu: 1")},
      {"LimitRange", quotaOf("pods: 0", "scopes: [BestEffort]")},
      {"PriorityClass", quotaOf("pods: 0", classScope("operator: DoesNotExist"))},
      {"PriorityClass", quotaOf("pods: 0", classScope("operator: Exists"))},
  };
  for (const auto& [kind, quota] : cases) {
    Snapshot snapshot = snapshotOf({quota});
    failKind(snapshot, kind);
    Gaps gaps;
    EXPECT_FALSE(QuotaUsage(snapshot, gaps).refusal(newPod())) << quota;
    EXPECT_TRUE(gaps.lacks(kind)) << quota;
  }
}

}  // namespace allot::test::manifest
