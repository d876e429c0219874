"""A small cluster in which some question depends on each kind that Allot reads, and every answer is yes."""
import yaml

from harness.control_plane import collection_path
from harness.differential.random_pool import DEVICES, DRIVER, HOST, claim_spec, device_request, volume
from harness.differential.stand_ins import run_pod
from harness.objects import container, deployment, hpa, job, pod, policy, pool, schedule, subset
from harness.pools import PODS
from harness.programs import ROOT, eventually

STORAGE = "storage.k8s.io/v1"
SMALL = container(requests={"cpu": "100m", "memory": "10Mi"})
BUILT_IN_WORKLOADS = ["StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"]
CUSTOM_WORKLOADS = {
    "Rollout": "argoproj.io/v1alpha1",
    "CloneSet": "apps.kruise.io/v1alpha1",
    "DeploymentConfig": "apps.openshift.io/v1",
}


def named(api_version, kind, name, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **body}


def mounting(claim):
    return {"volumes": [{"name": "files", "persistentVolumeClaim": {"claimName": claim}}]}


# What a pod's spec has beyond the usual. Each is a Pending pod, a Deployment without pods, and a schedule for that.
SPECS = {
    "plain": {},
    "account": {"serviceAccountName": "robot"},
    "priority": {"priorityClassName": "high"},
    "runtime": {"runtimeClassName": "sandbox"},
    "bound": mounting("bound"),
    "unbound": mounting("unbound"),
    "device": {"resourceClaims": [{"name": "gpu", "resourceClaimName": "gpu"}]},
    "template": {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]},
}


def workload(kind, name, replicas=0, **pod_spec):
    made = deployment(name, replicas, SMALL, kind=kind, **pod_spec)
    spec = made["spec"]
    made["apiVersion"] = {"ReplicationController": "v1", **CUSTOM_WORKLOADS}.get(kind, "apps/v1")
    if kind in ("ReplicationController", "DeploymentConfig"):
        spec["selector"] = spec["selector"]["matchLabels"]
    if kind == "DaemonSet":
        del spec["replicas"]
    if kind in ("Job", "CronJob"):
        spec["template"]["spec"]["restartPolicy"] = "Never"
        spec = {"template": spec["template"]}
        yearly = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": spec}}
        made.update(apiVersion="batch/v1", spec=spec if kind == "Job" else yearly)
    return made


def definitions():
    yield from (yaml.safe_load(path.read_text()) for path in sorted((ROOT / "chart/crds").iterdir()))
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for kind, api_version in (CUSTOM_WORKLOADS | {"VerticalPodAutoscaler": "autoscaling.k8s.io/v1"}).items():
        (group, version), plural = api_version.split("/"), kind.lower() + "s"
        versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
        made = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)
        made["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved"}  # A k8s.io group needs it.
        yield made


def storage():
    drivers = [{"name": DRIVER, "nodeID": "a-1", "allocatable": {"count": 8}}]
    return [
        named(STORAGE, "StorageClass", "disk", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"),
        named(STORAGE, "CSIDriver", DRIVER, spec={"storageCapacity": True}),
        named(STORAGE, "CSIStorageCapacity", "disk", storageClassName="disk", capacity="99Gi", nodeTopology={}),
        *[named(STORAGE, "CSINode", name, spec={"drivers": drivers}) for name in ("a-1", "a-2")],
        volume("", "bound", "disk", "1Gi", HOST, "a-1"),
        named("v1", "PersistentVolumeClaim", "bound", spec={**claim_spec("disk", "1Gi"), "volumeName": "bound"}),
        named("v1", "PersistentVolumeClaim", "unbound", spec=claim_spec("disk", "2Gi", "ReadWriteMany")),
    ]


def devices():
    spec = {
        "driver": "gpu.example.com",
        "nodeName": "a-1",
        "pool": {"name": "a-1", "generation": 1, "resourceSliceCount": 1},
        "devices": [{"name": f"gpu-{index}"} for index in range(8)],
    }
    return [
        named(DEVICES, "DeviceClass", "gpu", spec={}),
        named(DEVICES, "ResourceSlice", "a-1", spec=spec),
        named(DEVICES, "ResourceClaim", "gpu", spec=device_request("gpu", 1)),
        named(DEVICES, "ResourceClaimTemplate", "gpu", spec={"spec": device_request("gpu", 1)}),
    ]


def build(plane):
    """It stops the scheduler halfway, so that the pods that `why` is asked about fit but stay Pending."""
    for definition in definitions():
        plane.create(definition)
        spec = definition["spec"]
        plane.await_path(collection_path(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"]))
    budget = {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "running"}}}
    plane.create(
        pool("a-1", "a", cpu="64"),
        named("v1", "ServiceAccount", "robot"),
        named("scheduling.k8s.io/v1", "PriorityClass", "high", value=10),
        named("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox"),
        named("policy/v1", "PodDisruptionBudget", "running", spec=budget),
        policy("gated", subset("a")),
        *storage(),
        *devices(),
        workload("Deployment", "running", 1),
    )
    (bound,) = eventually(lambda: plane.call("GET", f"{PODS}?fieldSelector=spec.nodeName=a-1")["items"])
    run_pod(plane, {"apiVersion": "v1", "kind": "Pod", **bound})
    plane.stop("kube-scheduler")
    plane.create(pool("a-2", "a", cpu="32"), workload("Deployment", "autoscaled"), hpa("autoscaled", 2, 4))
    for kind in [*BUILT_IN_WORKLOADS, *CUSTOM_WORKLOADS]:
        plane.create(workload(kind, kind.lower()))
    for name, spec in SPECS.items():
        yearly = schedule(name, job("up", "0 0 0 1 1 *", 1))
        plane.create(pod(name, SMALL, **spec), workload("Deployment", name, **spec), yearly)
