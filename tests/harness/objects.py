"""Small builders of Kubernetes objects and agents' reports."""
import itertools
from datetime import datetime, timezone

import yaml

from harness.programs import GI

SEQUENCE = itertools.count(1)


def stamp(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def container(name="main", requests=None, limits=None, script="sleep 9999", **more):
    return {
        "name": name,
        "image": "lab.local/busybox:1",
        "command": ["sh", "-c", script],
        "resources": {"requests": requests or {}, "limits": limits or {}},
        **more,
    }


def pod(name, *containers, namespace="default", labels=None, uid=None, status=None, **spec):
    metadata = {"name": name, "namespace": namespace, "labels": labels or {}, **({"uid": uid} if uid else {})}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        **({"status": status} if status else {}),
        "spec": {"containers": list(containers) or [container()], "terminationGracePeriodSeconds": 0, **spec},
    }


def node(name, cpu="4", memory="8Gi", labels=None, **more):
    amounts = {"cpu": cpu, "memory": memory, "pods": "110", **more}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels or {}},
        "status": {"capacity": amounts, "allocatable": dict(amounts)},
    }


def deployment(name, replicas, *containers, kind="Deployment", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod(name, *containers, **spec)["spec"]}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template},
    }


def subset(name, **more):
    return {"name": name, "nodeSelectorTerm": [{"key": "pool", "operator": "In", "values": [name]}], **more}


def policy(name, *subsets, **more):
    return {
        "apiVersion": "allot.dev/v1alpha1",
        "kind": "ResourcePolicy",
        "metadata": {"name": name},
        "spec": {"selector": {"app": name}, "subsets": list(subsets), **more},
    }


def domain(name, *labels, **more):
    return {
        "apiVersion": "allot.dev/v1alpha1",
        "kind": "SchedulerDomain",
        "metadata": {"name": name},
        "spec": {"schedulerNames": [name], "nodeSelector": list(labels), **more},
    }


def job(name, when, size, **more):
    return {"name": name, "schedule": when, "targetSize": size, **more}


def schedule(name, *jobs, kind="Deployment", target=None, **more):
    reference = {
        "apiVersion": "autoscaling/v1" if kind.startswith("Horizontal") else "apps/v1beta2",
        "kind": kind,
        "name": target or name,
    }
    return {
        "apiVersion": "allot.dev/v1alpha1",
        "kind": "CronHorizontalPodAutoscaler",
        "metadata": {"name": name},
        "spec": {"scaleTargetRef": reference, "jobs": list(jobs), **more},
    }


def hpa(name, least, most):
    return {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name},
        "spec": {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
            "minReplicas": least,
            "maxReplicas": most,
        },
    }


# target, replicas, HPA, HPA after, replicas after
HPA_TABLE = [
    (4, 5, (5, 10), (4, 10), 5),
    (5, 6, (5, 10), (5, 10), 6),
    (4, 5, (1, 10), (4, 10), 5),
    (5, 5, (1, 10), (5, 10), 5),
    (6, 5, (1, 10), (6, 10), 6),
    (10, 5, (1, 10), (10, 10), 10),
    (11, 5, (5, 10), (11, 11), 11),
]


def pool(name, pool_name, taints=(), **more):
    """A node of the subset `pool_name`."""
    return {
        **node(name, labels={"pool": pool_name, "kubernetes.io/hostname": name}, **more),
        "spec": {"taints": list(taints)},
    }


def save(path, *objects):
    path.write_text(yaml.safe_dump_all(objects))
    return path


def report(name, time, cgroups=(), cpu=100, memory=GI, **more):
    return {
        "node": name,
        "spool": "test",
        "sequence": next(SEQUENCE),
        "time": stamp(time),
        "intervalSeconds": 10,
        "hierarchy": "v2",
        "capacity": {"cpu": 4000, "memory": 8 * GI},
        "cpuUsed": cpu,
        "cpuPeak": cpu,
        "memoryUsed": memory,
        "memoryPeak": memory,
        "cgroups": list(cgroups),
        **more,
    }
