#include <gtest/gtest.h>

#include "core/admission/admit.h"
#include "core/admission/applied.h"
#include "core/model/kinds/admission.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

UnadmittedPod templateWithSpec(const std::string& spec) {
  const std::string members = "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, ";
  return workloadsOf({object("apps/v1", "Deployment", "web", members + "spec: {" + spec + "}}}")})
      .at(0)
      .tasks.at(0)
      .podTemplate;
}

std::string oneContainer(const std::string& resources = "") {
  return "containers: [{name: c, resources: {" + resources + "}}]";
}

std::string limitRangeOf(const std::string& item) {
  return object("v1", "LimitRange", "bounds", "spec: {limits: [{" + item + "}]}");
}

std::string priorityClass(const std::string& name, const std::string& members) {
  return object("scheduling.k8s.io/v1", "PriorityClass", name, members);
}

std::string defaultNamespace(const std::string& metadata) {
  return "{apiVersion: v1, kind: Namespace, metadata: {name: default, " + metadata + "}}";
}

std::string enforcing(const std::string& level, const std::string& version = "latest") {
  return defaultNamespace("labels: {pod-security.kubernetes.io/enforce: " + level +
                          ", pod-security.kubernetes.io/enforce-version: " + version + "}");
}

/// Each kind that has objects is complete.
Snapshot listedSnapshot(const Documents& documents, Origin origin = Origin::Cluster) {
  Snapshot snapshot = snapshotOf(documents);
  snapshot.origin = origin;
  auto kinds = std::make_shared<ByName<KindSnapshotPtr>>(*snapshot.kinds);
  for (auto& entry : *kinds) {
    auto listed = std::make_shared<KindSnapshot>(*entry.second);
    listed->health = {Health::State::Listed};
    entry.second = listed;
  }
  snapshot.kinds = kinds;
  return snapshot;
}

std::string firstRefusalOf(const AdmittedPod& admitted) {
  return admitted.refusals.empty() ? "" : admitted.refusals.front().code + ": " + admitted.refusals.front().text;
}

}  // namespace

TEST(Refusals, AreInTheApiServersWords) {
  struct Case {
    std::string name;
    Documents objects;
    std::string spec;
    std::string refusal;
  };
  const std::string sandbox = object("node.k8s.io/v1", "RuntimeClass", "sandbox",
                                     "overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {pool: a}}");
  const std::string account = object("v1", "ServiceAccount", "app", "secrets: []");
  const std::string probing = "containers: [{name: c, livenessProbe: {tcpSocket: {host: db, port: 1}}}]";
  const std::vector<Case> cases{
      {"a limit above the maximum",
       {limitRangeOf("type: Container, max: {cpu: 500m}")},
       oneContainer("limits: {cpu: 1}"),
       "limit-range: maximum cpu usage per Container is 500m, but limit is 1"},
      {"the maximum is also the default", {limitRangeOf("type: Container, max: {cpu: 500m}")}, oneContainer(), ""},
      {"a request below the minimum",
       {limitRangeOf("type: Container, min: {memory: 1Gi}")},
       oneContainer("requests: {memory: 1G}"),
       "limit-range: minimum memory usage per Container is 1Gi, but request is 1G"},
      {"a ratio at its bound",
       {limitRangeOf("type: Container, maxLimitRequestRatio: {cpu: 2}")},
       oneContainer("requests: {cpu: 1}, limits: {cpu: 2}"),
       ""},
      {"a ratio above it",
       {limitRangeOf("type: Container, maxLimitRequestRatio: {cpu: 2}")},
       oneContainer("requests: {cpu: 1}, limits: {cpu: 2500m}"),
       "limit-range: cpu max limit to request ratio per Container is 2, but provided ratio is 2.500000"},
      {"a pod's maximum gives no default",
       {limitRangeOf("type: Pod, max: {cpu: 1}")},
       oneContainer(),
       "limit-range: maximum cpu usage per Pod is 1.  No limit is specified"},
      {"a pod's maximum leaves out the overhead",
       {limitRangeOf("type: Pod, max: {cpu: 1}"), sandbox},
       "runtimeClassName: sandbox, " + oneContainer("limits: {cpu: 1}"),
       ""},
      {"a request above its limit",
       {},
       oneContainer("requests: {cpu: 2}, limits: {cpu: 1}"),
       R"(invalid-pod: spec.containers[0].resources.requests: Invalid value: "2": )"
       "must be less than or equal to cpu limit of 1"},
      {"huge pages alone",
       {},
       oneContainer("limits: {hugepages-2Mi: 2Mi}"),
       "invalid-pod: spec.containers[0].resources: Forbidden: HugePages require cpu or memory"},
      {"a pod's request below its container's",
       {},
       "resources: {requests: {cpu: 1}}, " + oneContainer("requests: {cpu: 2}"),
       R"(invalid-pod: spec.resources.requests[cpu]: Invalid value: "1": )"
       "must be greater than or equal to aggregate container requests of 2"},
      {"a missing priority class",
       {priorityClass("low", "value: 1")},
       "priorityClassName: high, " + oneContainer(),
       "priority-class-missing: no PriorityClass with name high was found"},
      {"a missing runtime class",
       {sandbox},
       "runtimeClassName: vm, " + oneContainer(),
       R"(runtime-class-missing: pod rejected: RuntimeClass "vm" not found)"},
      {"a runtime class for other nodes",
       {sandbox},
       "runtimeClassName: sandbox, nodeSelector: {pool: b}, " + oneContainer(),
       "invalid-pod: conflict: runtimeClass.scheduling.nodeSelector[pool] = a; pod.spec.nodeSelector[pool] = b"},
      {"a missing service account",
       {account},
       "serviceAccountName: web, " + oneContainer(),
       R"(service-account-missing: error looking up service account default/web: serviceaccount "web" not found)"},
      {"the default service account is always made", {account}, "serviceAccountName: default, " + oneContainer(), ""},
      {"a missing namespace",
       {object("v1", "Namespace", "other", "spec: {}")},
       oneContainer(),
       R"(namespace-missing: namespaces "default" not found)"},
      {"a terminating namespace",
       {defaultNamespace("deletionTimestamp: '2027-01-01T00:00:00Z'")},
       oneContainer(),
       "namespace-missing: unable to create new content in namespace default because it is being terminated"},
      {"a plain pod passes the baseline", {enforcing("baseline")}, oneContainer(), ""},
      {"a probe's host",
       {enforcing("baseline")},
       probing,
       R"(pod-security: violates PodSecurity "baseline:latest": )"
       R"(probe or lifecycle host (container "c" uses probe or lifecycle host "db"))"},
      {"that check is new in 1.34", {enforcing("baseline", "v1.33")}, probing, ""},
      {"the first restricted level",
       {enforcing("restricted", "v1.0")},
       oneContainer(),
       R"(pod-security: violates PodSecurity "restricted:v1.0": )"
       R"(runAsNonRoot != true (pod or container "c" must set securityContext.runAsNonRoot=true))"},
  };
  for (const Case& row : cases) {
    Gaps gaps;
    EXPECT_EQ(firstRefusalOf(admit(templateWithSpec(row.spec), listedSnapshot(row.objects), gaps)), row.refusal)
        << row.name;
    EXPECT_TRUE(gaps.empty()) << row.name;
  }
}

TEST(Refusals, FilesNeedNotHoldEveryNamespaceAndAccount) {
  const Snapshot files = listedSnapshot(
      {object("v1", "Namespace", "other", "spec: {}"), object("v1", "ServiceAccount", "app", "secrets: []")},
      Origin::Files);
  Gaps gaps;
  EXPECT_EQ(firstRefusalOf(admit(templateWithSpec("serviceAccountName: web, " + oneContainer()), files, gaps)), "");
}

TEST(Refusals, APriorityComesFromItsClass) {
  struct Case {
    std::string name;
    Documents objects;
    std::string spec;
    int64_t priority;
    bool mayPreempt;
    std::string notices;
  };
  const std::string polite = priorityClass("polite", "value: 7, preemptionPolicy: Never");
  const std::vector<Case> cases{
      {"a named class", {polite}, "priorityClassName: polite, ", 7, false, ""},
      {"no class and no default", {polite}, "", 0, true, ""},
      {"the lower of two defaults",
       {priorityClass("a", "value: 9, globalDefault: true"), priorityClass("b", "value: 3, globalDefault: true")},
       "",
       3,
       true,
       ""},
      {"a system class needs no object", {}, "priorityClassName: system-node-critical, ", 2'000'001'000, true, ""},
      {"without classes the spec counts", {}, "priorityClassName: high, priority: 5, ", 5, true, "kind-not-given"},
      {"or else a pod of that class",
       {pod("running", {.spec = "priorityClassName: high, priority: 8"})},
       "priorityClassName: high, ",
       8,
       true,
       "kind-not-given"},
  };
  for (const Case& row : cases) {
    Gaps gaps;
    const AdmittedPod admitted = admit(templateWithSpec(row.spec + oneContainer()), listedSnapshot(row.objects), gaps);
    Notices notices;
    gaps.addTo(notices);
    EXPECT_EQ(firstRefusalOf(admitted), "") << row.name;
    EXPECT_EQ(admitted.pod.priority, row.priority) << row.name;
    EXPECT_EQ(admitted.pod.scheduling.mayPreempt, row.mayPreempt) << row.name;
    EXPECT_EQ(codesOf(notices), row.notices) << row.name;
  }
}

TEST(Refusals, AFailingListMattersOnlyToAPodThatDependsOnIt) {
  struct Case {
    std::string name;
    std::string kind;
    std::string spec;
    Verdict ifItFits, ifItDoesNot;
  };
  using enum Verdict;
  const std::vector<Case> cases{
      {"it names no priority class", "PriorityClass", oneContainer(), Yes, No},
      {"it might preempt", "PriorityClass", "priorityClassName: high, " + oneContainer(), Unknown, Unknown},
      {"no node is large enough", "PriorityClass", "priorityClassName: high, " + oneContainer("requests: {cpu: 64}"),
       Unknown, No},
      {"it names no account", "ServiceAccount", oneContainer(), Yes, No},
      {"it names an account", "ServiceAccount", "serviceAccountName: web, " + oneContainer(), Unknown, No},
      {"it names no runtime class", "RuntimeClass", oneContainer(), Yes, No},
      {"a runtime class may bring tolerations", "RuntimeClass", "runtimeClassName: vm, " + oneContainer(), Unknown,
       Unknown},
      {"any namespace may enforce a level", "Namespace", oneContainer(), Unknown, No},
      {"any namespace may have bounds", "LimitRange", oneContainer(), Unknown, No},
  };
  for (const Case& row : cases) {
    Snapshot snapshot = listedSnapshot({node("n"), pod("running", {.node = "n"})});
    failKind(snapshot, row.kind);
    Gaps gaps;
    EXPECT_EQ(firstRefusalOf(admit(templateWithSpec(row.spec), snapshot, gaps)), "") << row.name;
    EXPECT_EQ(gaps.verdict(true), row.ifItFits) << row.name;
    EXPECT_EQ(gaps.verdict(false), row.ifItDoesNot) << row.name;
  }
}

TEST(Refusals, APodThatIsReplacedMeetsTodaysRules) {
  struct Case {
    std::string name;
    PodFields pod;
    bool isReplaced;
    std::string code;
    int64_t millicores;
  };
  const PodFields tooSmall{.requests = "cpu: 50m"};
  const std::vector<Case> cases{
      {"a pod that stays is not checked", tooSmall, false, "", 50},
      {"its successor is", tooSmall, true, "limit-range", 50},
      {"a successor gets the defaults, and keeps its overhead", {.spec = "overhead: {cpu: 10m}"}, true, "", 110},
      {"its class has been deleted", {.spec = "priorityClassName: gone"}, true, "priority-class-missing", 100},
      {"a static pod is never refused",
       {.requests = "cpu: 50m", .owner = "", .metadata = "annotations: {kubernetes.io/config.mirror: hash}"},
       true,
       "",
       50},
  };
  for (const Case& row : cases) {
    const Snapshot snapshot = listedSnapshot(
        {limitRangeOf("type: Container, min: {cpu: 100m}"), priorityClass("low", "value: 1"), pod("old", row.pod)});
    UnadmittedPod again{*snapshot.pods().at(0)};
    again.pod.planned = row.isReplaced;
    Gaps gaps;
    const AdmittedPod admitted = admit(again, snapshot, gaps);
    EXPECT_EQ(admitted.refusals.empty() ? "" : admitted.refusals.front().code, row.code) << row.name;
    EXPECT_EQ(amountIn(admitted.pod.effective->requests, kCpu).value, row.millicores) << row.name;
  }
}

TEST(Refusals, MilliBytesGetAWarning) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"requests: {memory: 256m}",
       "Deployment default/web: container c: its memory request is 256m, which is 0.256 bytes; did you mean 256Mi?"},
      {"limits: {ephemeral-storage: 2000m}",
       "Deployment default/web: container c: its ephemeral-storage limit is 2 bytes; did you mean 2000Mi?"},
      {"requests: {memory: 1.1Gi, cpu: 256m}", ""},
      {"requests: {memory: 0}", ""},
  };
  for (const auto& [resources, warning] : cases) {
    Gaps gaps;
    admit(templateWithSpec(oneContainer(resources)), listedSnapshot({}), gaps);
    Notices notices;
    gaps.addTo(notices);
    EXPECT_EQ(join(textsOf(notices), "|"), warning);
    EXPECT_TRUE(gaps.empty());
  }
}

TEST(Refusals, AnAppliedNamespaceKeepsTheLevelThatItDoesNotName) {
  Snapshot snapshot = listedSnapshot({enforcing("restricted")});
  const auto refusalsAfterApplying = [&](const std::string& manifest) {
    Snapshot after = snapshot;
    after.putObjects({asApplied(snapshot, snapshotOf({manifest}).kindNamed("Namespace").objects.at(0))});
    Gaps gaps;
    return admit(templateWithSpec(oneContainer()), after, gaps).refusals.size();
  };
  EXPECT_EQ(refusalsAfterApplying(defaultNamespace("labels: {team: a}")), 1U);
  EXPECT_EQ(refusalsAfterApplying(enforcing("baseline")), 0U);
}

TEST(InjectedContainers, AreThoseBeyondThePodsOwnTemplate) {
  struct Case {
    std::string name;
    std::string oldTemplate;  ///< Empty where the cluster's Deployment is not given.
    std::string running;
    std::string injected;
    int64_t millicores;
  };
  const std::string app = "{name: c, resources: {requests: {cpu: 1}}}";
  const std::string proxy = "{name: proxy, resources: {requests: {cpu: 100m}}}";
  const std::string plain = "containers: [" + app + "]";
  const std::string withProxy = "containers: [" + app + ", " + proxy + "]";
  const std::vector<Case> cases{
      {"nothing is injected", plain, plain, "", 1000},
      {"a proxy", plain, withProxy, "proxy", 1100},
      {"the new template removes it", withProxy, withProxy, "", 1000},
      {"the old template is not known", "", withProxy, "proxy", 1100},
      {"an init container runs beside the sidecar before it", plain,
       "initContainers: [{name: mesh, restartPolicy: Always, resources: {requests: {cpu: 100m}}}, "
       "{name: setup, resources: {requests: {cpu: 2}}}], " +
           plain,
       "mesh setup", 2100},
  };
  for (const Case& row : cases) {
    Documents documents{
        "{apiVersion: v1, kind: Pod, metadata: {name: web-5d-x, uid: x, labels: {app: web, pod-template-hash: 5d}, "
        "ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}]}, spec: {" +
        row.running + "}}"};
    if (!row.oldTemplate.empty())
      documents.push_back(
          object("apps/v1", "Deployment", "web",
                 "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" +
                     row.oldTemplate + "}}}"));
    const Snapshot snapshot = listedSnapshot(documents);
    UnadmittedPod wanted = templateWithSpec(plain);
    Gaps gaps;
    EXPECT_EQ(join(addInjectedContainers(wanted, {snapshot.pods().at(0).get()}, snapshot, gaps), " "), row.injected)
        << row.name;
    EXPECT_EQ(amountIn(admit(wanted, snapshot, gaps).pod.effective->requests, kCpu).value, row.millicores) << row.name;
  }
}

}  // namespace allot::test::manifest
