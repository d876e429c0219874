#include "aggregator/cluster/decode/scheduling.h"
#include "aggregator/cluster/decode/volcano.h"
#include "aggregator/cluster/kinds/field_lists.h"
#include "shared/model/extended.h"

// What history keeps of pods and nodes.
namespace allot::stored {
namespace {

using json::Value;

bool isEvicted(const Value& status) { return status["reason"].text() == "Evicted"; }
bool isReady(const Value& condition) { return condition["type"].text() == "Ready"; }
bool isScheduled(const Value& condition) { return condition["type"].text() == "PodScheduled"; }
bool datesEviction(const Value& condition) {
  return isReady(condition) || condition["type"].text() == "DisruptionTarget";
}
bool isUsedPodCondition(const Value& condition) {
  return isScheduled(condition) || datesEviction(condition) || condition["type"].text().starts_with("PodResize");
}
bool isUsedVolume(const Value& volume) {
  return !volume["projected"] && !volume["configMap"] && !volume["secret"] && !volume["downwardAPI"];
}

/// Of a Volcano container's command line, only the two flags that Allot reads are kept.
void addVolcanoFlags(json::Writer& out, const Value& container) {
  const std::optional<VolcanoFlags> flags = readVolcanoFlags(container);
  if (!flags) return;
  out.key("args").array([&] {
    for (const std::string& name : flags->schedulerNames) out.value("--scheduler-name=" + name);
    for (const std::string& label : flags->nodeSelector) out.value("--node-selector=" + label);
  });
}

Field securityContext() {
  return partOf("securityContext", {"privileged", "capabilities", "allowPrivilegeEscalation", "procMount",
                                    "runAsNonRoot", "runAsUser", "seccompProfile", "seLinuxOptions", "appArmorProfile",
                                    partOf("sysctls", {"name"}), partOf("windowsOptions", {"hostProcess"})});
}

/// An admitted pod has no need of what only admission reads.
enum class Admitted { Yes, No };

Field containers(std::string_view name, Admitted admitted) {
  Field field =
      partOf(name, {"name", "image", "restartPolicy", "resizePolicy", partOf("resources", {"requests", "limits"}),
                    partOf("ports", {"containerPort", "hostPort", "hostIP", "protocol"})});
  if (admitted == Admitted::No) {
    const Fields hosts{partOf("httpGet", {"host"}), partOf("tcpSocket", {"host"})};
    field.members.insert(
        field.members.end(),
        {securityContext(), partOf("livenessProbe", hosts), partOf("readinessProbe", hosts),
         partOf("startupProbe", hosts), partOf("lifecycle", {partOf("postStart", hosts), partOf("preStop", hosts)})});
  }
  field.addMembers = addVolcanoFlags;
  return field;
}

Field containerStatuses(std::string_view name) {
  const Field terminated = partOf("terminated", {"reason", "containerID", "exitCode", "finishedAt"});
  return partOf(
      name, {"name", "containerID", "restartCount", "allocatedResources", partOf("resources", {"requests", "limits"}),
             partOf("state", {partOf("running", {"startedAt"}), partOf("waiting", {"reason"}), terminated}),
             partOf("lastState", {terminated})});
}

Field volumes() {
  return partOf(
      "volumes",
      {"name", "persistentVolumeClaim", partOf("ephemeral", {claimTemplate("volumeClaimTemplate")}), "emptyDir",
       partOf("hostPath", {}), partOf("nfs", {}), partOf("csi", {"driver"}),
       partOf("awsElasticBlockStore", {"volumeID", "readOnly"}), partOf("gcePersistentDisk", {"pdName", "readOnly"}),
       partOf("azureDisk", {"diskURI"}), partOf("cinder", {"volumeID"}), partOf("portworxVolume", {"volumeID"}),
       partOf("iscsi", {"iqn", "readOnly"}), partOf("rbd", {"monitors", "pool", "image", "readOnly"})},
      isUsedVolume);
}

Fields podFields(Admitted admitted) {
  const Field named = annotations({"kubernetes.io/config.mirror", kSchedulerAnnotation, kPlacementAnnotation,
                                   kDeletionCostAnnotation, kOwnDeletionCostAnnotation, kDoNotDisruptAnnotation,
                                   kSafeToEvictAnnotation, kExpendableVolumesAnnotation, kSizingAnnotation});
  Field spec = partOf("spec", {"nodeName", "priority", "priorityClassName", "preemptionPolicy", "activeDeadlineSeconds",
                               "schedulerName", "schedulingGates", "nodeSelector", "tolerations", "affinity",
                               "topologySpreadConstraints", "hostNetwork", "runtimeClassName", "overhead",
                               partOf("resources", {"requests", "limits"}), "resourceClaims", volumes(),
                               containers("containers", admitted), containers("initContainers", admitted)});
  if (admitted == Admitted::No) {
    spec.members.insert(spec.members.end(), {"serviceAccountName", "serviceAccount", "hostPID", "hostIPC", "hostUsers",
                                             "os", securityContext()});
  }
  const Field conditions =
      partOf("conditions",
             {"type", "status", "reason", onlyIf(isScheduled, "message"), onlyIf(datesEviction, "lastTransitionTime")},
             isUsedPodCondition);
  return {metadata({"labels", "deletionTimestamp", named, ownerReferences()}), spec,
          partOf("status", {"phase", "reason", onlyIf(isEvicted, "message"), "resize", "startTime", "nominatedNodeName",
                            "resourceClaimStatuses", conditions, containerStatuses("containerStatuses"),
                            containerStatuses("initContainerStatuses")})};
}

}  // namespace

Fields pod() { return podFields(Admitted::Yes); }
Fields podTemplate() { return podFields(Admitted::No); }

Field claimSpec() {
  return partOf("spec",
                {"accessModes", "resources", "selector", "storageClassName", "volumeMode", "volumeName",
                 "volumeAttributesClassName", partOf("dataSource", {"kind"}), partOf("dataSourceRef", {"kind"})});
}

Field claimTemplate(std::string_view name) {
  const Field annotations = partOf("annotations", {"volume.beta.kubernetes.io/storage-class"});
  return partOf(name, {partOf("metadata", {"name", annotations}), claimSpec()});
}

/// A node's images are left out. They are many, they change often, and they only weigh in the choice among nodes.
Fields node() {
  return {partOf("metadata", {"name", "labels",
                              annotations({kOwnedAnnotation, kDoNotDisruptAnnotation, kScaleDownDisabledAnnotation})}),
          partOf("spec", {"unschedulable", partOf("taints", {"key", "value", "effect"})}),
          partOf("status", {"capacity", "allocatable", partOf("conditions", {"type", "status"}, isReady)})};
}

}  // namespace allot::stored
