#include "aggregator/cluster/kinds/stored_fields.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <boost/pfr/core.hpp>
#include <set>
#include <tuple>

#include "aggregator/cluster/decode/volcano.h"
#include "aggregator/cluster/decode/workload.h"
#include "aggregator/cluster/kinds/kinds.h"
#include "core/model/kinds/admission.h"
#include "core/model/kinds/builtin.h"
#include "core/model/kinds/devices.h"
#include "core/model/kinds/price_list.h"
#include "core/model/kinds/registration.h"
#include "core/model/kinds/schedule.h"
#include "core/model/kinds/scheduler.h"
#include "core/model/kinds/sizing_policy.h"
#include "core/model/kinds/volumes.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

template <class T>
bool same(const T& a, const T& b);

template <class... Members>
bool sameMembers(const std::tuple<Members...>& a, const std::tuple<Members...>& b) {
  return std::apply(
      [&](const auto&... left) {
        return std::apply([&](const auto&... right) { return (same(left, right) && ...); }, b);
      },
      a);
}

/// Compares all members, also those that a struct gains later, and follows pointers.
template <class T>
bool same(const T& a, const T& b) {
  if constexpr (requires { *a; }) {
    return a && b ? same(*a, *b) : !a && !b;
  } else if constexpr (requires {
                         a.second;
                         a.first;
                         typename T::first_type;
                       }) {
    return same(a.first, b.first) && same(a.second, b.second);
  } else if constexpr (requires { a.begin(); }) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) { return same(x, y); });
  } else if constexpr (requires { a == b; }) {
    return a == b;
  } else {
    return sameMembers(boost::pfr::structure_tie(a), boost::pfr::structure_tie(b));
  }
}

/// Expects `read` to make the same of an object as of its stored fields, and those to hold no "SECRET".
template <class Read>
void expectSameWhenStored(std::string_view kind, const std::string& yaml, Read read) {
  fromYaml(yaml, [&](const json::Value& live) {
    const std::string text = storedFieldsOf(live, kind);
    json::Parser parser;
    EXPECT_TRUE(sameMembers(read(live), read(parser.parse(text)))) << kind << " was stored as " << text;
    EXPECT_FALSE(contains(text, "SECRET")) << text;
    return 0;
  });
}

const std::string kMetadata = R"(metadata: {name: a, namespace: b, uid: c, creationTimestamp: "2026-01-01T00:00:00Z",
  labels: {pod-template-hash: 5d}, deletionTimestamp: "2026-01-02T00:00:00Z",
  ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}],
  managedFields: [{manager: argo, time: "2026-01-03T00:00:00Z", fieldsV1: {"f:spec": {"f:replicas": {}, "f:minReplicas": {}}}},
                  {manager: SECRET, fieldsV1: {"f:status": {}}}],
  annotations: {kubectl.kubernetes.io/last-applied-configuration: SECRET, kubernetes.io/config.mirror: hash,
    allot.dev/placement: '{"policy": "p", "subset": "s"}', allot.dev/scheduler-name: mine, allot.dev/deletion-cost: "1",
    controller.kubernetes.io/pod-deletion-cost: "1", allot.dev/extended-resources: '{"a.b/c": {"quantity": "1"}}'}})";

const std::string kPodSpec =
    R"(spec: {nodeName: 'n', priority: 7, schedulerName: other, hostNetwork: true, runtimeClassName: kata,
  overhead: {cpu: 10m}, resources: {limits: {memory: 1Gi}}, nodeSelector: {a: b}, schedulingGates: [{name: gate}],
  tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 5}], resourceClaims: [{name: gpu, resourceClaimName: c}],
  topologySpreadConstraints: [{topologyKey: zone, maxSkew: 2, labelSelector: {matchLabels: {a: b}}}],
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}},
  volumes: [{name: h, hostPath: {path: SECRET}}, {name: p, persistentVolumeClaim: {claimName: data}},
    {name: e, emptyDir: {sizeLimit: 1Mi}}, {name: c, csi: {driver: d, volumeAttributes: {a: SECRET}}}],
  initContainers: [{name: proxy, restartPolicy: Always, args: [SECRET], ports: [{containerPort: 81}], resources: {requests: {cpu: 0.1}}}],
  containers: [
    {name: volcano, image: acme/svc-payments, command: [SECRET], args: [SECRET], env: [{name: A, value: SECRET}],
     ports: [{hostPort: 80, hostIP: 10.0.0.1, protocol: UDP}], resources: {requests: {cpu: 1}, limits: {memory: 1Mi}}},
    {name: s, image: "volcanosh/vc-scheduler:v1", args: [--token=SECRET, --scheduler-name, "a,b", "--node-selector=pool:x"]}]})";

const std::string kPodStatus = R"(status: {phase: Failed, reason: Evicted, message: too much, resize: InProgress,
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-04T00:00:00Z", message: SECRET},
    {type: PodScheduled, reason: Unschedulable, message: no room}, {type: PodResizePending, reason: Infeasible},
    {type: DisruptionTarget, reason: TerminationByKubelet, lastTransitionTime: "2026-01-05T00:00:00Z"}],
  initContainerStatuses: [{name: proxy, state: {running: {startedAt: "2026-01-06T00:00:00Z"}}},
    {name: other, state: {terminated: {reason: Completed}}}],
  containerStatuses: [{name: volcano, containerID: "cri://new", restartCount: 3, allocatedResources: {cpu: 3},
    resources: {requests: {cpu: 2}}, state: {waiting: {reason: CrashLoopBackOff, message: SECRET}},
    lastState: {terminated: {reason: OOMKilled, exitCode: 137, containerID: "cri://old", message: SECRET,
                             finishedAt: "2026-01-07T00:00:00Z"}}}]})";

TEST(StoredFields, APodDecodesAsTheLiveOneDoes) {
  expectSameWhenStored("Pod", fmt::format("{{{}, {}, {}}}", kMetadata, kPodSpec, kPodStatus),
                       [](const json::Value& object) { return std::tuple(readPod(object)); });
}

TEST(StoredFields, ANodeDecodesAsTheLiveOneDoes) {
  expectSameWhenStored("Node", "{" + kMetadata + R"(,
    spec: {unschedulable: true, providerID: SECRET, taints: [{key: a, value: b, effect: NoSchedule}]},
    status: {capacity: {cpu: 4}, allocatable: {cpu: 3}, conditions: [{type: Ready, status: "True", lastHeartbeatTime: SECRET}]}})",
                       [](const json::Value& object) { return std::tuple(readNode(object)); });
}

TEST(StoredFields, AWorkloadDecodesAsTheLiveOneDoes) {
  const std::string podTemplate = fmt::format("template: {{{}, {}}}", kMetadata, kPodSpec);
  const struct {
    const char *kind, *apiVersion;
    std::string spec;
  } cases[] = {
      {"Deployment", "apps/v1", "replicas: 3, selector: {matchLabels: {a: b}}, " + podTemplate},
      {"ReplicaSet", "apps/v1", podTemplate},
      {"StatefulSet", "apps/v1",
       "volumeClaimTemplates: [{metadata: {name: d}, spec: {resources: {requests: {storage: 1Gi}}, dataSource: "
       "{kind: VolumeSnapshot, name: SECRET}}}], " +
           podTemplate},
      {"Job", "batch/v1", "parallelism: 5, completions: 2, " + podTemplate},
      {"CronJob", "batch/v1", "suspend: true, jobTemplate: {spec: {" + podTemplate + "}}"},
      {"Job", "batch.volcano.sh/v1alpha1",
       "minAvailable: 2, schedulerName: mine, tasks: [{name: t, replicas: 3, minAvailable: 1, template: {spec: "
       "{containers: [{}]}}}]"},
  };
  for (const auto& test : cases) {
    expectSameWhenStored(test.kind,
                         fmt::format("{{apiVersion: {}, {}, spec: {{{}}}}}", test.apiVersion, kMetadata, test.spec),
                         [&](const json::Value& object) {
                           const Workload it = readWorkload(object, test.kind, "b");
                           return std::tuple(it.tasks, it.selector, it.gang, it.minAvailable, it.manager, it.inactive);
                         });
  }
}

TEST(StoredFields, EveryOtherKindDecodesAsTheLiveOneDoes) {
  std::set<std::string_view> tested(Workload::kKinds.begin(), Workload::kKinds.end());
  const auto check = [&]<class Kind, class... Members>(std::string_view kind, std::string_view yaml,
                                                       Members Kind::*... members) {
    tested.insert(kind);
    const auto definition = std::ranges::find(kindDefinitions(), kind, [](const auto& it) { return it.resource.kind; });
    const std::string metadata = definition->named ? kMetadata : "metadata: {}";
    expectSameWhenStored(kind,
                         fmt::format("{{apiVersion: {}, {}, {}}}", definition->resource.apiVersion, metadata, yaml),
                         [&](const json::Value& object) {
                           const std::shared_ptr<Object> decoded = readObject(object, kind);
                           EXPECT_EQ(decoded->error, "") << kind;
                           decoded->meta.fingerprint.clear();  // It only serves to skip updates.
                           return std::tuple(decoded->meta, static_cast<const Kind&>(*decoded).*members...);
                         });
  };
  check("ResourcePolicy", "spec: {selector: {a: b}, subsets: [{name: s}]}, status: {a: 1}", &Object::error);
  check("SchedulerDomain", "spec: {schedulerNames: [a]}", &Object::error);
  check("FindingAcceptance", "spec: {types: [drift], nodeSelector: {matchLabels: {a: b}}}", &Object::error);
  check("SizingPolicy", "spec: {selector: {}, mode: apply}", &SizingPolicy::applies);
  check("VerticalPodAutoscaler", "spec: {targetRef: {kind: A, name: b}, updatePolicy: {updateMode: 'Off'}}",
        &Vpa::target, &Vpa::onlyAdvises);
  check("PriceList", "spec: {currency: USD, resources: {cpu: '0.1'}}", &PriceList::currency, &PriceList::resources);
  check("ExtendedResource", "spec: {resource: a.b/c, quantity: 2, nodeSelector: {a: b}}", &Registration::resource,
        &Registration::amount, &Registration::nodeSelector);
  check("CronHorizontalPodAutoscaler",
        "spec: {scaleTargetRef: {kind: Deployment, name: a}, jobs: [{name: j, schedule: '@daily', targetSize: 1}]}",
        &Schedule::edited);
  check("HorizontalPodAutoscaler",
        "spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 3, "
        "metrics: [{external: SECRET}, {resource: {name: memory, target: {averageUtilization: 50}}}]}",
        &Hpa::target, &Hpa::utilizationOf, &Hpa::bounds, &Hpa::manager);
  check("ResourceQuota", "spec: {hard: {pods: 3}, scopes: [BestEffort]}", &ResourceQuota::hard, &ResourceQuota::scopes);
  check("PodDisruptionBudget",
        "spec: {selector: {}, minAvailable: 1, maxUnavailable: 5%}, status: {expectedPods: 1, disruptionsAllowed: 2}",
        &DisruptionBudget::selector, &DisruptionBudget::minAvailable, &DisruptionBudget::maxUnavailable,
        &DisruptionBudget::allowed);
  check("Namespace", "spec: {}", &Namespace::labels);
  check("LimitRange", "spec: {limits: [{type: Container, max: {cpu: 1}}]}", &LimitRange::defaults,
        &LimitRange::perContainer);
  check("RuntimeClass", "overhead: {podFixed: {cpu: 1}}, scheduling: {nodeSelector: {a: b}, tolerations: [{key: k}]}",
        &RuntimeClass::overhead, &RuntimeClass::nodeSelector, &RuntimeClass::tolerations);
  check("PriorityClass", "value: 9, globalDefault: true, preemptionPolicy: Never, description: SECRET",
        &PriorityClass::value, &PriorityClass::globalDefault, &PriorityClass::mayPreempt);
  check("ServiceAccount", "secrets: [{name: SECRET}]", &Object::error);
  check("Service", "spec: {selector: {a: b}, clusterIP: SECRET}", &Service::selector);
  check("KubeSchedulerConfiguration",
        "percentageOfNodesToScore: 20, profiles: [{schedulerName: t, percentageOfNodesToScore: 30}, "
        "{schedulerName: s, plugins: {score: {disabled: [{name: ImageLocality}]}}}], "
        "extenders: [{urlPrefix: SECRET, filterVerb: f, managedResources: [{name: a.b/c}]}]",
        &SchedulerConfiguration::profiles, &SchedulerConfiguration::extenders);
  check("PersistentVolumeClaim",
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, storageClassName: s, "
        "volumeName: v, dataSourceRef: {kind: VolumeSnapshot, name: SECRET}}, status: {phase: Bound}",
        &PersistentVolumeClaim::spec, &PersistentVolumeClaim::state);
  check("PersistentVolume",
        "spec: {capacity: {storage: 1Gi}, accessModes: [ReadOnlyMany], claimRef: {namespace: a, name: b}, "
        "csi: {driver: d, volumeHandle: h, volumeAttributes: {a: SECRET}}, mountOptions: [SECRET]}",
        &PersistentVolume::labels, &PersistentVolume::capacity, &PersistentVolume::accessModes,
        &PersistentVolume::claimRef, &PersistentVolume::csi, &PersistentVolume::deleting);
  check("StorageClass", "provisioner: p, volumeBindingMode: WaitForFirstConsumer, parameters: {a: SECRET, zone: z}",
        &StorageClass::provisioner, &StorageClass::waitsForConsumer, &StorageClass::zoneParameter);
  check("CSINode", "spec: {drivers: [{name: d, nodeID: SECRET, topologyKeys: [z], allocatable: {count: 3}}]}",
        &CsiNode::drivers);
  check("CSIDriver", "spec: {attachRequired: false, storageCapacity: true}", &CsiDriver::attachRequired,
        &CsiDriver::reportsCapacity);
  check("CSIStorageCapacity", "storageClassName: s, nodeTopology: {matchLabels: {a: b}}, capacity: 1Gi",
        &CsiStorageCapacity::storageClass, &CsiStorageCapacity::nodeTopology, &CsiStorageCapacity::capacity);
  check("VolumeAttachment", "spec: {attacher: d, nodeName: a, source: {persistentVolumeName: v}}, status: {a: SECRET}",
        &VolumeAttachment::attacher, &VolumeAttachment::node, &VolumeAttachment::volume);
  const std::string devices =
      "devices: {requests: [{name: a, exactly: {deviceClassName: gpu, count: 2}}], config: [SECRET]}";
  check("ResourceClaim", "spec: {" + devices + "}", &ResourceClaim::spec, &ResourceClaim::terminating);
  check("ResourceClaimTemplate", "spec: {spec: {" + devices + "}}", &ResourceClaimTemplate::spec);
  check("DeviceClass", "spec: {selectors: [{cel: {expression: 'true'}}], config: [SECRET]}", &DeviceClass::selectors);
  check("ResourceSlice", "spec: {driver: d, nodeName: a, pool: {name: p}, devices: [{name: a}]}",
        &ResourceSlice::driver, &ResourceSlice::pool, &ResourceSlice::nodeName, &ResourceSlice::devices);
  for (const char* event :
       {"involvedObject: {kind: Pod, name: p}, source: {component: c}, reason: r, message: m, lastTimestamp: "
        "'2026-01-01T00:00:00Z'",
        "regarding: {kind: Pod, name: p}, reportingComponent: c, note: m, eventTime: '2026-01-01T00:00:00Z'"})
    check("Event", event, &PodEvent::pod, &PodEvent::source, &PodEvent::reason, &PodEvent::message, &PodEvent::time);
  for (const KindDefinition& definition : kindDefinitions())
    EXPECT_TRUE(tested.contains(definition.resource.kind)) << definition.resource.kind << " needs a case here";
}

TEST(Volcano, IsRecognisedOnlyByTheExactNameOfItsImage) {
  const std::pair<const char*, const char*> cases[] = {
      {"volcanosh/vc-scheduler:v1.9.0", "scheduler"},
      {"vc-scheduler", "scheduler"},
      {"mirror.example:5000/team/vc-scheduler@sha256:00ff", "scheduler"},
      {"volcanosh/vc-controller-manager:v1@sha256:00ff", "controller"},
      {"acme/svc-scheduler", "none"},
      {"acme/svc-payments", "none"},
      {"acme/vc-scheduler-exporter", "none"},
      {"vc-scheduler/proxy:vc-scheduler", "none"},
      {"volcanosh/vc-webhook-manager", "none"},
  };
  for (const auto& [image, expected] : cases) {
    const auto flags = fromYaml(fmt::format("{{name: volcano-scheduler, image: '{}', args: [vc-scheduler]}}", image),
                                readVolcanoFlags);
    EXPECT_STREQ(!flags ? "none" : flags->isScheduler ? "scheduler" : "controller", expected) << image;
  }
}

}  // namespace
}  // namespace allot::test
