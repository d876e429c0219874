"""Tells when the control plane has nothing more to do in a pool."""
import contextlib
import time
from pathlib import Path

from harness.differential.mirror import name_of
from harness.differential.outcome import WORKLOAD_KINDS, shortfall

CALM_SECONDS = 0.1
CALM_SECONDS_UNDER_LOAD = 1
# The Job controller, the HPA controller, the volume binder and the scheduler's wait for volumes each take a second.
TIMER_SECONDS = 1.5
GIVE_UP_SECONDS = 20


def is_runnable(pid):
    for thread in Path(f"/proc/{pid}/task").glob("*/stat"):
        with contextlib.suppress(OSError):
            if thread.read_text().rpartition(") ")[2][0] == "R":
                return True
    return False


def await_calm(mirror, pids):
    """Waits until nothing changes and no program wants a CPU. On a loaded machine one always does, so a longer
    silence counts too.
    """
    began = time.monotonic()

    def silence():
        return time.monotonic() - max(began, mirror.last_change)

    while True:
        time.sleep(0.03)
        assert time.monotonic() < began + 300, "the cluster never comes to rest"
        if silence() > CALM_SECONDS:
            needed = CALM_SECONDS_UNDER_LOAD if any(map(is_runnable, pids)) else CALM_SECONDS
            if silence() > needed:
                return


def is_in_flight(pod):
    if "deletionTimestamp" in pod["metadata"]:
        return True
    if "nodeName" in pod["spec"]:
        return pod["status"]["phase"] != "Running"
    # The scheduler sets no condition on a pod whose resource claim is missing.
    is_tried = "conditions" in pod["status"] or "resourceClaims" in pod["spec"]
    return not is_tried or "nominatedNodeName" in pod["status"]


def has_work_in_flight(view):
    observed = view.all("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "PodDisruptionBudget")
    return (
        not view.find("ServiceAccount", "default")
        or any(each["status"].get("observedGeneration") != each["metadata"]["generation"] for each in observed)
        or any("used" not in quota["status"] for quota in view.all("ResourceQuota"))
        or any(map(is_in_flight, view.all("Pod")))
    )


def unbound_pods(view):
    return [pod for pod in view.all("Pod") if "nodeName" not in pod["spec"]]


def incomplete_workloads(view):
    return [each for each in view.all(*WORKLOAD_KINDS) if shortfall(view, each["kind"], name_of(each))]


def retry_now(plane, view):
    """Has the controllers and the scheduler try again, which they would do by themselves within minutes."""
    mark = f"retry-{time.monotonic_ns()}"
    short = [each for each in view.all("ReplicaSet") if each["status"]["replicas"] < each["spec"]["replicas"]]
    for each in short + [each for each in incomplete_workloads(view) if each["kind"] != "Deployment"]:
        plane.patch(each, {"metadata": {"annotations": {"retry": mark}}}, tolerate=[404])
    for pod in unbound_pods(view):
        # A new toleration requeues a pod that a taint has kept off some node, and there is always such a node.
        tolerations = [*pod["spec"]["tolerations"], {"key": mark, "operator": "Exists"}]
        plane.patch(pod, {"spec": {"tolerations": tolerations}}, tolerate=[403, 404, 409, 422])


def settle(plane, mirror, pool, silence=TIMER_SECONDS):
    """A generator that yields until the pool has settled, and returns its view. Resume it when the cluster is calm.

    A pool in which every workload is complete has settled at once. In any other, everything that is stuck is tried
    again, and then nothing may change for `silence` seconds.
    """
    retried_with, waiting_since = None, time.monotonic()
    while True:
        yield
        view = mirror.view(pool)
        silent_for = time.monotonic() - max(waiting_since, mirror.changed_at[pool])
        if has_work_in_flight(view) and silent_for < GIVE_UP_SECONDS:
            continue
        if not unbound_pods(view) and not incomplete_workloads(view):
            return view
        pods = {pod["metadata"]["uid"]: pod["spec"].get("nodeName") for pod in view.all("Pod")}
        state = pods, [quota["status"] for quota in view.all("ResourceQuota")]
        if state != retried_with:
            retry_now(plane, view)
            retried_with, waiting_since = state, time.monotonic()
        elif silent_for > silence:
            return view
