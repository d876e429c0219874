"""What a kubelet and a CSI provisioner would do, at once."""
import time

from harness.control_plane import collection_of, path_of
from harness.differential.mirror import name_of, pool_of
from harness.differential.random_pool import DRIVER, ZONE, volume
from harness.objects import stamp

GONE_OR_CHANGED = [404, 409, 422]


def report_running(plane, pod, ready):
    conditions = [{"type": "PodScheduled", "status": "True"}, {"type": "Ready", "status": str(ready)}]
    for condition in conditions:
        condition["lastTransitionTime"] = stamp(time.time())
    status = {"phase": "Running", "conditions": conditions}
    status["startTime"] = pod["status"].get("startTime", stamp(time.time()))
    # The uid keeps the patch from a StatefulSet's next pod of that name.
    change = {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}
    plane.call("PATCH", path_of(pod) + "/status", change, tolerate=GONE_OR_CHANGED)


def run_pod(plane, pod):
    """Pods have no grace period, so the API server removes them without a kubelet."""
    if "nodeName" in pod["spec"] and pod["status"]["phase"] == "Pending":
        report_running(plane, pod, ready=True)


def provision(plane, claim):
    """Makes a volume in the zone of the node that the scheduler has selected."""
    annotations = claim["metadata"].get("annotations", {})
    selected = annotations.get("volume.kubernetes.io/selected-node")
    is_ours = annotations.get("volume.kubernetes.io/storage-provisioner") == DRIVER
    if not selected or not is_ours or "volumeName" in claim["spec"]:
        return
    status, node = plane.request("GET", f"/api/v1/nodes/{selected}")
    if status == 404:
        return
    pool, uid, spec = pool_of(claim), claim["metadata"]["uid"], claim["spec"]
    size = spec["resources"]["requests"]["storage"]
    made = volume(pool, f"pvc-{uid}", spec["storageClassName"], size, ZONE, node["metadata"]["labels"][ZONE])
    made["spec"]["accessModes"] = spec["accessModes"]
    made["spec"]["claimRef"] = {"namespace": pool, "name": name_of(claim), "uid": uid}
    plane.call("POST", collection_of(made), made, tolerate=[409])


def react(plane, item):
    if item["kind"] == "Pod":
        run_pod(plane, item)
    elif item["kind"] == "PersistentVolumeClaim":
        provision(plane, item)
