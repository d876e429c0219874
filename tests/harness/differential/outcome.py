"""What the cluster has made of a change. Nothing here sees Allot's answer."""
from harness.differential.mirror import name_of
from harness.differential.random_changes import HPA

WORKLOAD_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Job")


def wanted_pods(view, workload):
    spec = workload["spec"]
    if workload["kind"] == "Pod":
        return 1
    if workload["kind"] == "Job":
        return min(spec["parallelism"], spec["completions"])
    if workload["kind"] == "DaemonSet":
        return workload["status"]["desiredNumberScheduled"]
    hpa = view.find(HPA, name_of(workload))
    if hpa and spec["replicas"] > 0:
        return min(max(spec["replicas"], hpa["spec"]["minReplicas"]), hpa["spec"]["maxReplicas"])
    return spec["replicas"]


def updated_pods(view, workload):
    if workload["kind"] in ("Pod", "Job") or workload["spec"].get("updateStrategy", {}).get("type") == "OnDelete":
        return len(view.pods_of(name_of(workload)))
    return workload["status"].get("updatedNumberScheduled" if workload["kind"] == "DaemonSet" else "updatedReplicas", 0)


def shortfall(view, kind, name):
    """What keeps a workload from being complete, or None."""
    workload = view.find(kind, name)
    if not workload:
        return f"{kind} {name} does not exist"
    wanted, updated = wanted_pods(view, workload), updated_pods(view, workload)
    existing, bound = len(view.pods_of(name)), len(view.bound_pods_of(name))
    if kind == "StatefulSet":  # A pod that waits to be scaled away doesn't stand in for one that is missing.
        existing = len({name_of(pod) for pod in view.pods_of(name)} & {f"{name}-{i}" for i in range(wanted)})
    if wanted == existing == bound == updated:
        return None
    return f"{kind} {name} wants {wanted} pods: {existing} exist, {bound} are bound and {updated} are up to date"


def displaced_pods(before, after):
    """The pods that ran before, and that have been evicted, preempted or scaled away."""
    left = {pod["metadata"]["uid"] for pod in after.all("Pod")}
    return [pod for pod in before.all("Pod") if "nodeName" in pod["spec"] and pod["metadata"]["uid"] not in left]


def has_controller(pod):
    return bool(pod["metadata"].get("ownerReferences"))


def pods_to_evict(view, nodes):
    def is_daemon(pod):
        return any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", []))

    return [pod for pod in view.all("Pod") if pod["spec"].get("nodeName") in nodes and not is_daemon(pod)]


def failures(change, before, after):
    """Why the real outcome is no. It is yes if there is nothing."""
    found = [shortfall(after, each["kind"], name_of(each)) for each in change.workloads]
    found += [f"{name_of(pod)} is still on its node" for pod in pods_to_evict(after, change.drain)]
    must_return = [
        pod
        for pod in displaced_pods(before, after)
        # Nobody misses a preempted pod whose priority is below zero. A drained one must come back.
        if has_controller(pod) and (pod["spec"]["priority"] >= 0 or pod["spec"]["nodeName"] in change.drain)
    ]
    changed = {name_of(each) for each in change.workloads}
    for app in sorted({pod["metadata"]["labels"]["app"] for pod in must_return} - changed):
        had, has = len(before.bound_pods_of(app)), len(after.bound_pods_of(app))
        if has < had:
            found.append(f"{app} had {had} bound pods, and has {has}")
    return [each for each in found if each]
