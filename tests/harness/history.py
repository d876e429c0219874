"""Past reports, and pods to go with them."""
import time

from harness.objects import container, pod, stamp
from harness.programs import eventually

HOUR, DAY = 3600, 86400


def hours_ago(hours):
    """The beginning of that hour."""
    return (int(time.time()) // HOUR - hours) * HOUR


def replica(name, workload="web", created=None, requests=None, limits=None, labels=None, on="n", **more):
    """A running pod of a Deployment, whose UID is its name."""
    labels = {"pod-template-hash": "5d", **(labels or {})}
    each = pod(name, container(requests=requests, limits=limits), uid=name, nodeName=on, labels=labels, **more)
    each["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": f"{workload}-5d", "controller": True}]
    return dated(each, created) if created else each


def dated(each, created):
    each["metadata"]["creationTimestamp"] = stamp(created)
    return each


def cgroups_of(uid, cpu, memory=1000, start=0, **more):
    """A pod's cgroup and its container's, which has another path for each `start`."""
    common = {"podUid": uid, "cpuUsed": cpu, "cpuPeak": 2 * cpu, "memoryUsed": memory, "memoryPeak": memory, **more}
    return [
        {"path": f"/{uid}", "kind": "pod", **common},
        {"path": f"/{uid}/c{start}", "kind": "container", "containerId": f"c{start}", "container": "main", **common},
    ]


def send(aggregator, body, **headers):
    status, answer = aggregator.request("POST", "/api/v1/reports", body, headers)
    assert status == 200, answer
    return answer["items"][0]


def await_sealed(aggregator, seconds=300):
    eventually(lambda: aggregator.items("storage")[0]["unsealedHours"] == 0, seconds)


def cpu_used(aggregator, **query):
    return [point["resources"]["cpu"]["used"] for point in aggregator.items("history", **query)]


def between(first, end):
    return {"from": stamp(first), "until": stamp(end)}
