"""A copy of the cluster that watches keep current, sorted into pools.

A pool is one small test cluster: a namespace, and the nodes and other objects that have its name as the label `pool`.
"""
import http.client
import json
import threading
import time
from collections import defaultdict

from harness.control_plane import collection_path

KINDS = {
    "v1": "LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod ResourceQuota ServiceAccount",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "Job",
    "policy/v1": "PodDisruptionBudget",
    "resource.k8s.io/v1": "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "CSINode StorageClass",
}
SHARED = ""  # The pool of the objects that belong to none.


def name_of(item):
    return item["metadata"]["name"]


def version_of(item):
    return item["metadata"]["resourceVersion"]


def pool_of(item):
    return item["metadata"].get("namespace") or item["metadata"].get("labels", {}).get("pool", SHARED)


def progress_of(item):
    """What counts as a change. The scheduler rewords a Pending pod's condition whenever other pools' nodes change."""
    if item["kind"] != "Pod":
        return version_of(item)
    status = item["status"]
    conditions = [(each["type"], each["status"]) for each in status.get("conditions", [])]
    return item["metadata"]["uid"], item["spec"].get("nodeName"), status.get("nominatedNodeName"), conditions


class View:
    """One pool at one moment."""

    def __init__(self, objects):
        self.objects = objects

    def all(self, *kinds):
        return [item for (kind, _), item in sorted(self.objects.items()) if kind in kinds]

    def find(self, kind, name):
        return self.objects.get((kind, name))

    def pods_of(self, name):
        return [pod for pod in self.all("Pod") if pod["metadata"]["labels"]["app"] == name]

    def bound_pods_of(self, name):
        return [pod for pod in self.pods_of(name) if "nodeName" in pod["spec"]]


class Mirror:
    def __init__(self, plane, on_change):
        self.plane, self.on_change = plane, on_change
        self.lock = threading.Lock()
        self.pools = defaultdict(dict)
        self.changed_at = defaultdict(float)
        self.last_change = 0
        self.failure = None
        for api_version, kinds in KINDS.items():
            for kind in kinds.split():
                threading.Thread(target=self.follow, args=[api_version, kind], daemon=True).start()

    def view(self, pool):
        assert not self.failure, self.failure
        with self.lock:
            return View(dict(self.pools[pool]))

    def follow(self, api_version, kind):
        path = collection_path(api_version, kind)
        try:
            while True:
                listed = self.plane.call("GET", path)
                self.replace(kind, [{"apiVersion": api_version, "kind": kind, **item} for item in listed["items"]])
                for line in self.plane.open("GET", f"{path}?watch=1&resourceVersion={version_of(listed)}"):
                    event = json.loads(line)
                    if event.get("type") in ("ADDED", "MODIFIED", "DELETED"):
                        self.record(event["object"], event["type"] == "DELETED")
        except (AssertionError, OSError, ValueError, LookupError, http.client.HTTPException) as error:
            self.failure = f"watching {path}: {error!r}"  # This is also how it ends with the control plane.

    def replace(self, kind, items):
        uids = {item["metadata"]["uid"] for item in items}
        with self.lock:
            known = [item for pool in self.pools.values() for item in pool.values() if item["kind"] == kind]
        for item in known:
            if item["metadata"]["uid"] not in uids:
                self.record(item, is_deleted=True)
        for item in items:
            self.record(item, is_deleted=False)

    def record(self, item, is_deleted):
        pool, key = pool_of(item), (item["kind"], name_of(item))
        with self.lock:
            earlier = self.pools[pool].pop(key, None)
            if not is_deleted:
                self.pools[pool][key] = item
            if is_deleted or not earlier or progress_of(earlier) != progress_of(item):
                self.last_change = self.changed_at[pool] = time.monotonic()
        if not is_deleted:
            self.on_change(item)
