"""The changes that Allot is asked about."""
import copy
from dataclasses import dataclass, field

from harness.differential.mirror import name_of
from harness.differential.random_pool import chance, namespaced, weighted
from harness.differential.random_workloads import change_template, random_strategy, random_workload

HPA = "HorizontalPodAutoscaler"
SORTS = {"new": 30, "scale": 15, "hpa": 7, "rollout": 24, "drain": 24}


@dataclass
class Change:
    sort: str
    manifests: list = field(default_factory=list)
    drain: list = field(default_factory=list)

    @property
    def workloads(self):
        return [each for each in self.manifests if each["kind"] != HPA]


def new_workloads(rng, pool, workloads, name):
    kinds = {"Deployment": 8, "StatefulSet": 10 if pool.has_storage else 3, "DaemonSet": 2, "Job": 2, "Pod": 3}
    names = [name, name + "b"] if chance(rng, 0.15) else [name]
    return Change("new", [random_workload(rng, pool, weighted(rng, kinds), it, list(workloads), 2400) for it in names])


def scaling(rng, workload):
    replicas = workload["spec"]["replicas"]
    workload["spec"]["replicas"] = max(0, replicas + rng.choice([-2, -1, 1, 1, 2, 2, 3, 4]))
    return Change("scale", [workload])


def autoscaling(rng, pool, workload):
    del workload["spec"]["replicas"]
    least = rng.randint(1, 4)
    target = {"apiVersion": "apps/v1", "kind": workload["kind"], "name": name_of(workload)}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": least + rng.randint(0, 3)}
    return Change("hpa", [workload, namespaced(pool.name, "autoscaling/v2", HPA, name_of(workload), spec=spec)])


def rollout(rng, pool, workload, neighbours):
    change_template(rng, pool, workload, neighbours)
    workload["spec"].update(random_strategy(rng, workload["kind"]))
    if "replicas" in workload["spec"] and chance(rng, 0.15):
        workload["spec"]["replicas"] = rng.randint(1, 4)
    return Change("rollout", [workload])


def drain(rng, pool, view):
    names = [name_of(each) for each in pool.nodes]
    busy = sorted({pod["spec"]["nodeName"] for pod in view.all("Pod") if "nodeName" in pod["spec"]})
    chosen = {rng.choice(busy or names)}
    if chance(rng, 0.15):
        chosen.add(rng.choice(names))
    return Change("drain", drain=sorted(chosen))


def random_change(rng, pool, view, workloads, name):
    """`workloads` are the manifests that have been applied, by name. A new workload is called `name`."""
    sort = weighted(rng, SORTS)
    rolling = [copy.deepcopy(each) for each in workloads.values() if each["apiVersion"] == "apps/v1"]
    scalable = [each for each in rolling if "replicas" in each["spec"]]
    if sort == "drain":
        return drain(rng, pool, view)
    if sort == "rollout" and rolling:
        return rollout(rng, pool, rng.choice(rolling), list(workloads))
    if sort == "scale" and scalable:
        return scaling(rng, rng.choice(scalable))
    if sort == "hpa":
        fresh = random_workload(rng, pool, "Deployment", name, list(workloads), 1800)
        return autoscaling(rng, pool, rng.choice([fresh, *scalable]))
    return new_workloads(rng, pool, workloads, name)
