"""Clusters for plans, as lists of objects."""
import random

from harness.objects import container, node, pod

HOST, ZONE, TYPE = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "node.kubernetes.io/instance-type"


def machine(name, cpu=4, memory="16Gi", zone="a", kind="small", labels=None, **more):
    return node(name, str(cpu), memory, {HOST: name, ZONE: zone, TYPE: kind, **(labels or {})}, **more)


def replica(name, on, cpu, memory="64Mi", kind="ReplicaSet", annotations=None, requests=None, **spec):
    """Its controller and its label `app` are named after what its name has before the last dash."""
    app = name.rpartition("-")[0] or name
    wanted = container(requests={"cpu": str(cpu), "memory": memory, **(requests or {})})
    made = pod(name, wanted, labels={"app": app}, **({"nodeName": on} if on else {}), **spec)
    owner = {"apiVersion": "apps/v1", "kind": kind, "name": app, "uid": app, "controller": True}
    made["metadata"] |= {"ownerReferences": [owner] * bool(kind), "annotations": annotations or {}}
    return made


def price_list(name="default", resources=None, currency="USD", **by_type):
    nodes = [{"matchLabels": {TYPE: kind}, "perHour": price} for kind, price in by_type.items()]
    spec = {"currency": currency, "nodes": nodes, "resources": resources or {}}
    return {"apiVersion": "allot.dev/v1alpha1", "kind": "PriceList", "metadata": {"name": name}, "spec": spec}


def budget(app, **bound):
    spec = {"selector": {"matchLabels": {"app": app}}, **bound}
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": app}, "spec": spec}


def spread_thin(seed, fewest, sizes, nodes=None):
    """Pods that fill exactly `fewest` nodes of 16 cores beside a DaemonSet, strewn over two and a half times as many.

    `sizes` are millicores. The last pod of each full node takes what is left of it.
    """
    rng, room = random.Random(seed), 15_500
    free = {f"n{index}": room for index in range(nodes or fewest * 5 // 2)}
    objects = [machine(name, 16, "64Gi", "abc"[index % 3]) for index, name in enumerate(free)]
    objects += [replica(f"agent-{name}", name, "500m", kind="DaemonSet") for name in free]
    pods = []
    for _ in range(fewest):
        left = room
        while left:
            pods.append(min(rng.choice(sizes), left))
            left -= pods[-1]
    names = list(free)
    for index, cpu in enumerate(sorted(pods, reverse=True)):
        while free[name := rng.choice(names)] < cpu:
            pass
        free[name] -= cpu
        objects.append(replica(f"app{index // 10}-{index}", name, f"{cpu}m", f"{cpu * rng.choice([1, 2, 3])}Mi"))
    return objects
