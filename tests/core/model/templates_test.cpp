#include "core/model/kinds/templates.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "shared/base/error.h"
#include "tests/core/manifests.h"

namespace allot::test {
namespace {

using manifest::Documents;

struct WorkloadText {
  std::string kind = "Deployment";
  std::string name = "web";
  std::string container = "image: 'web:1'";
  std::string podSpec, labels, spec, metadata, status;
};

std::string textOf(const WorkloadText& it) {
  const ByName<std::string> versions{{"Rollout", "argoproj.io/v1alpha1"},
                                     {"CloneSet", "apps.kruise.io/v1alpha1"},
                                     {"DeploymentConfig", "apps.openshift.io/v1"},
                                     {"Job", "batch/v1"}};
  const std::string* version = lookup(versions, it.kind);
  return fmt::format(
      "{{apiVersion: {}, kind: {}, metadata: {{name: {}, {}}}, status: {{{}}}, spec: {{template: {{metadata: {{labels: "
      "{{app: web, {}}}}}, spec: {{containers: [{{name: c, {}}}], {}}}}}, {}}}}}",
      version == nullptr ? "apps/v1" : *version, it.kind, it.name, it.metadata, it.status, it.labels, it.container,
      it.podSpec, it.spec);
}

Workload workloadOf(const WorkloadText& text) { return manifest::workloadsOf({textOf(text)}).front(); }

struct PodText {
  std::string controller = "kind: ReplicaSet, name: web-1a";
  std::string name = "web-1a-x";
  std::string container = "name: c, image: 'web:1'";
  std::string labels = "app: web, pod-template-hash: 1a";
  std::string spec;
  bool real = true;
};

std::string textOf(const PodText& it) {
  return fmt::format(
      "{{apiVersion: v1, kind: Pod, metadata: {{name: {}, uid: u, labels: {{{}}}, ownerReferences: [{{{}, controller: "
      "true}}], {}}}, spec: {{nodeName: a, containers: [{{{}}}], {}}}, status: {{{}}}}}",
      it.name, it.labels, it.controller, it.real ? "creationTimestamp: '2026-01-01T00:00:00Z'" : "", it.container,
      it.spec, it.real ? "conditions: [{type: PodScheduled, status: 'True'}]" : "");
}

TEST(TemplateHash, IgnoresOnlyWhatTheApiServerFillsIn) {
  const struct {
    const char* name;
    WorkloadText a, b;
    bool same;
  } cases[] = {
      {"defaults",
       {},
       {.container = "imagePullPolicy: IfNotPresent, image: 'web:1', resources: {}, terminationMessagePolicy: File",
        .podSpec = "dnsPolicy: ClusterFirst, restartPolicy: Always, securityContext: {}"},
       true},
      {"an image without a tag",
       {.container = "image: 'host:5000/web'"},
       {.container = "image: 'host:5000/web', imagePullPolicy: Always"},
       true},
      {"quantities",
       {.container = "resources: {limits: {cpu: 0.5, memory: 1024Mi}}"},
       {.container = "resources: {limits: {memory: 1Gi, cpu: 500m}}"},
       true},
      {"a probe",
       {.container = "livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}"},
       {.container = "livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10}"},
       true},
      {"the account's two names",
       {.podSpec = "serviceAccount: a"},
       {.podSpec = "serviceAccount: a, serviceAccountName: a"},
       true},
      {"a controller's label", {}, {.labels = "pod-template-hash: 1a"}, true},
      {"an image", {}, {.container = "image: 'web:2'"}, false},
      {"a pull policy", {}, {.container = "image: 'web:1', imagePullPolicy: Always"}, false},
      {"a variable",
       {.container = "env: [{name: A, value: '1'}]"},
       {.container = "env: [{name: A, value: '2'}]"},
       false},
      {"two values swapped",
       {.container = "env: [{name: A, value: x}, {name: B, value: z}]"},
       {.container = "env: [{name: A, value: z}, {name: B, value: x}]"},
       false},
      {"the order of arguments", {.container = "args: [a, b]"}, {.container = "args: [b, a]"}, false},
      {"a 0 with a meaning", {}, {.podSpec = "securityContext: {runAsUser: 0}"}, false},
      {"a false with a meaning", {}, {.podSpec = "automountServiceAccountToken: false"}, false},
      {"an empty label value", {}, {.podSpec = "nodeSelector: {role: ''}"}, false},
      {"a sidecar",
       {.podSpec = "initContainers: [{name: i}]"},
       {.podSpec = "initContainers: [{name: i, restartPolicy: Always}]"},
       false},
      {"an image that a trigger sets",
       {.kind = "DeploymentConfig",
        .container = "image: ' '",
        .spec = "triggers: [{imageChangeParams: {containerNames: [c]}}]"},
       {.kind = "DeploymentConfig", .spec = "triggers: [{imageChangeParams: {containerNames: [c]}}]"},
       true},
  };
  for (const auto& test : cases)
    EXPECT_EQ(workloadOf(test.a).templateHash == workloadOf(test.b).templateHash, test.same) << test.name;
}

TEST(UpdateStrategy, HasTheDefaultsAndTheRoundingOfItsKind) {
  using enum UpdateStrategy::Type;
  const struct {
    const char *kind, *spec;
    UpdateStrategy::Type type;
    int64_t surge, unavailable;  // Of 7 replicas.
    bool modelled = true;
  } cases[] = {
      {"Deployment", "", RollingUpdate, 2, 1},
      {"Deployment", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}", RollingUpdate, 0, 1},
      {"Deployment", "strategy: {type: Recreate}", Recreate},
      {"DaemonSet", "updateStrategy: {rollingUpdate: {maxUnavailable: 20%}}", RollingUpdate, 0, 2},
      {"StatefulSet", "", RollingUpdate, 0, 1},
      {"StatefulSet", "updateStrategy: {type: OnDelete}", None},
      {"ReplicaSet", "", None},
      {"CloneSet", "", RollingUpdate, 0, 2},
      {"CloneSet", "updateStrategy: {maxSurge: 1}", RollingUpdate, 1, 1},
      {"Rollout", "strategy: {canary: {steps: [{setWeight: 20}]}}", RollingUpdate, 2, 1},
      {"Rollout", "strategy: {canary: {trafficRouting: {nginx: {}}}}", BlueGreen},
      {"Rollout", "strategy: {blueGreen: {activeService: a}}", BlueGreen},
      {"Rollout", "strategy: {canary: {steps: [{experiment: {}}]}}", RollingUpdate, 2, 1, false},
      {"DeploymentConfig", "", RollingUpdate, 2, 1},
      {"DeploymentConfig", "triggers: []", None},
      {"DeploymentConfig", "strategy: {type: Recreate, recreateParams: {mid: {execNewPod: {}}}}", Recreate, 0, 0,
       false},
  };
  for (const auto& test : cases) {
    SCOPED_TRACE(fmt::format("{} {}", test.kind, test.spec));
    const Workload workload = workloadOf({.kind = test.kind, .spec = test.spec});
    EXPECT_EQ(workload.update.type, test.type);
    EXPECT_EQ(workload.unmodelled.empty(), test.modelled);
    if (test.type != RollingUpdate) continue;
    EXPECT_EQ(workload.update.surgeOf(7), test.surge);
    EXPECT_EQ(workload.update.unavailableOf(7), test.unavailable);
  }
  EXPECT_THROW(workloadOf({.spec = "strategy: {rollingUpdate: {maxSurge: many}}"}), Error);
  EXPECT_THROW(workloadOf({.spec = "strategy: {type: Rolling}"}), Error);
}

TEST(WorkloadStatus, SaysHowManyPodsAJobStillWants) {
  const struct {
    const char *spec, *status;
    int64_t wanted;
  } cases[] = {
      {"parallelism: 3, completions: 10", "succeeded: 8", 2},
      {"parallelism: 3", "", 3},
      {"parallelism: 3", "succeeded: 1", 0},
      {"suspend: true", "", 0},
      {"", "conditions: [{type: Failed, status: 'True'}]", 0},
  };
  for (const auto& test : cases)
    EXPECT_EQ(workloadOf({.kind = "Job", .spec = test.spec, .status = test.status}).status.podsStillWanted, test.wanted)
        << test.spec << ", " << test.status;
}

const std::string kSecondImage = "image: 'web:2'";
const std::string kOneCore = "image: 'web:1', resources: {requests: {cpu: 1}}";
const WorkloadText kFirstReplicaSet{.kind = "ReplicaSet", .name = "web-1a", .labels = "pod-template-hash: 1a"};
const PodText kStatefulPod{.controller = "kind: StatefulSet, name: web",
                           .name = "web-1",
                           .labels = "app: web, controller-revision-hash: web-1a"};
const PodText kClonedPod{.controller = "kind: CloneSet, name: web"};
const std::string kInPlace = "updateStrategy: {type: InPlaceIfPossible}";
const std::string kLastApplied =
    R"(annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"template": {"metadata": {"labels":)"
    R"( {"app": "web"}}, "spec": {"containers": [{"name": "c", "image": "web:1"}]}}}}'})";

TEST(IsUpToDate, TellsARolloutFromNone) {
  const struct {
    const char* name;
    std::vector<WorkloadText> live;
    PodText pod;
    WorkloadText wanted;
    bool upToDate;
  } cases[] = {
      {"unchanged, and a webhook has resized the pod", {{.container = kOneCore}}, {}, {.container = kOneCore}, true},
      {"a new variable", {{}}, {}, {.container = "image: 'web:1', env: [{name: A, value: b}]"}, false},
      {"a stuck rollout again",
       {{.container = kSecondImage}, kFirstReplicaSet},
       {},
       {.container = kSecondImage},
       false},
      {"a rollback", {{.container = kSecondImage}, kFirstReplicaSet}, {}, {}, true},
      {"a stuck rollout without its ReplicaSet",
       {{.container = kSecondImage, .status = "replicas: 2, updatedReplicas: 1"}},
       {},
       {.container = kSecondImage},
       false},
      {"another has added a variable",
       {{.container = "image: 'web:1', env: [{name: A}]", .metadata = kLastApplied}},
       {},
       {},
       true},
      {"another has set the image", {{.container = kSecondImage, .metadata = kLastApplied}}, {}, {}, false},
      {"a StatefulSet's revision",
       {{.kind = "StatefulSet", .status = "updateRevision: web-1a"}},
       kStatefulPod,
       {.kind = "StatefulSet"},
       true},
      {"a StatefulSet's older revision",
       {{.kind = "StatefulSet", .status = "updateRevision: web-2b"}},
       kStatefulPod,
       {.kind = "StatefulSet"},
       false},
      {"a DaemonSet's older generation",
       {{.kind = "DaemonSet", .metadata = "annotations: {deprecated.daemonset.template.generation: '2'}"}},
       {.controller = "kind: DaemonSet, name: web", .labels = "app: web, pod-template-generation: '1'"},
       {.kind = "DaemonSet"},
       false},
      {"an image in place",
       {{.kind = "CloneSet"}},
       kClonedPod,
       {.kind = "CloneSet", .container = kSecondImage, .spec = kInPlace},
       true},
      {"an image, but not in place",
       {{.kind = "CloneSet"}},
       kClonedPod,
       {.kind = "CloneSet", .container = kSecondImage},
       false},
      {"a request can't change in place",
       {{.kind = "CloneSet"}},
       kClonedPod,
       {.kind = "CloneSet", .container = kOneCore, .spec = kInPlace},
       false},

      {"only a pod, with what others added",
       {},
       {.container = "name: c, image: 'mirror/web:1@sha256:0', resources: {requests: {cpu: 1}}",
        .spec = "initContainers: [{name: proxy}], nodeSelector: {pool: a}, tolerations: [{key: k, operator: Exists}]"},
       {},
       true},
      {"only a pod, and a new request", {}, {}, {.container = kOneCore}, false},
      {"only a pod, and a new image", {}, {}, {.container = kSecondImage}, false},
      {"only a pod, and a new toleration", {}, {}, {.podSpec = "tolerations: [{key: k}]"}, false},
      {"only a pod, and a new priority class", {}, {}, {.podSpec = "priorityClassName: high"}, false},
      {"a hand-written pod",
       {},
       {.container = "name: main, resources: {requests: {cpu: 1}}", .labels = "", .real = false},
       {.container = kOneCore, .podSpec = "nodeSelector: {pool: a}, tolerations: [{key: k}]"},
       true},
      {"a hand-written pod on the wrong node", {}, {.real = false}, {.podSpec = "nodeSelector: {pool: b}"}, false},
      {"a hand-written pod without the request", {}, {.real = false}, {.container = kOneCore}, false},
  };
  for (const auto& test : cases) {
    Documents cluster{manifest::node("a", {.labels = "pool: a"}), textOf(test.pod)};
    for (const WorkloadText& live : test.live) cluster.push_back(textOf(live));
    const Snapshot snapshot = manifest::snapshotOf(cluster);
    const Workload wanted = workloadOf(test.wanted);
    Gaps gaps;
    EXPECT_EQ(isUpToDate(snapshot, wanted, wanted.tasks.front().podTemplate.pod, *snapshot.pods().front(), gaps),
              test.upToDate)
        << test.name;
    EXPECT_TRUE(gaps.empty()) << test.name;
  }
}

TEST(IsUpToDate, NeedsReplicaSetsOnlyWhileARolloutIsUnderWay) {
  for (const int updated : {1, 2}) {
    Snapshot snapshot = manifest::snapshotOf(
        {textOf(PodText()), textOf(WorkloadText{.status = fmt::format("replicas: 2, updatedReplicas: {}", updated)})});
    manifest::failKind(snapshot, "ReplicaSet");
    const Workload wanted = workloadOf({});
    Gaps gaps;
    EXPECT_TRUE(isUpToDate(snapshot, wanted, wanted.tasks.front().podTemplate.pod, *snapshot.pods().front(), gaps));
    EXPECT_EQ(gaps.lacks("ReplicaSet"), updated == 1);
  }
}

TEST(CurrentTemplateOf, IsThatOfThePodsOwnController) {
  const auto partitioned = [](int partition) {
    return WorkloadText{.kind = "StatefulSet",
                        .container = kSecondImage,
                        .spec = fmt::format("updateStrategy: {{rollingUpdate: {{partition: {}}}}}", partition)};
  };
  const struct {
    const char* name;
    std::vector<WorkloadText> live;
    PodText pod;
    std::string image;
  } cases[] = {
      {"its ReplicaSet", {{.container = kSecondImage}, kFirstReplicaSet}, {}, "web:1"},
      {"its Deployment", {{.container = kSecondImage}}, {}, "web:2"},
      {"nothing", {}, {}, ""},
      {"at the partition", {partitioned(1)}, kStatefulPod, "web:2"},
      {"below the partition", {partitioned(2)}, kStatefulPod, ""},
  };
  for (const auto& test : cases) {
    Documents cluster{textOf(test.pod)};
    for (const WorkloadText& live : test.live) cluster.push_back(textOf(live));
    const Snapshot snapshot = manifest::snapshotOf(cluster);
    Gaps gaps;
    const UnadmittedPod* found = currentTemplateOf(snapshot, *snapshot.pods().front(), gaps);
    EXPECT_EQ(found == nullptr ? "" : found->resources.containers.front().image, test.image) << test.name;
  }
}

TEST(ResolveWorkloadRefs, RollsARolloutOutWithItsDeployment) {
  const std::string rollout = manifest::object("argoproj.io/v1alpha1", "Rollout", "canary",
                                               "spec: {replicas: 3, workloadRef: {kind: Deployment, name: web}}");
  std::vector<Workload> applied{workloadOf({.container = kSecondImage})};
  Gaps gaps;
  resolveWorkloadRefs(manifest::snapshotOf({rollout, textOf(WorkloadText())}), applied, gaps);
  ASSERT_EQ(applied.size(), 2);
  EXPECT_EQ(applied[1].tasks.front().replicas, 3);
  EXPECT_EQ(applied[1].tasks.front().podTemplate.resources.containers.at(0).image, "web:2");
  EXPECT_TRUE(gaps.empty());

  applied = manifest::workloadsOf({rollout});
  resolveWorkloadRefs(Snapshot(), applied, gaps);
  EXPECT_EQ(manifest::codesOf(gaps.unknowns()), "not-modelled");
}

}  // namespace
}  // namespace allot::test
