"""With each kind's list failing in turn, no answer that depends on it is yes, and no controller acts on it."""
import json
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from harness import every_kind
from harness.control_plane import ControlPlane, collection_path, path_of
from harness.every_kind import SMALL, SPECS, mounting, workload
from harness.failing_proxy import FailingProxy
from harness.objects import job, pod, schedule
from harness.pools import GATE
from harness.programs import Programs, eventually, run

STATUSES = [500, 403]


@dataclass
class Question:
    route: str
    command: list
    manifest: dict = None

    def ask(self, aggregator):
        method = "POST" if self.command[0] == "place" else "GET"
        status, answer = aggregator.request(method, f"/api/v1/{self.route}", self.manifest)
        assert status == 200, (self.command, answer)
        return answer

    def run(self, kubeconfig):
        return run("allot", *self.command, "--kubeconfig", kubeconfig, "-o", "json", stdin=json.dumps(self.manifest))


def place(name):
    return Question("placements", ["place", "-"], pod("new", SMALL, **SPECS[name]))


def place_with(**flags):
    command = ["place", *[f"--{flag}={value}" for flag, value in flags.items()]]
    return Question(f"placements?{urllib.parse.urlencode(flags)}", command)


def apply(kind, name=None):
    """Whether it is a rollout, and from what, depends on the workload that the cluster has."""
    manifest = workload(kind, name or kind.lower(), 1)
    manifest["spec"].pop("replicas", None)
    return Question("placements", ["place", "-"], manifest)


def why(name):
    return Question(f"namespaces/default/pods/{name}/why", ["why", f"default/{name}"])


def forecast(name):
    return Question(f"forecast?name={name}&until=366d", ["forecast", name, "--until", "366d"])


def admission(name):
    """The questions that depend on a kind that admission reads. A pod that exists is past that."""
    return [place(name), forecast(name)], why(name)


def scheduling(name):
    return [place(name), why(name), forecast(name)], place("plain")


def workloads(kind):
    return [apply(kind)], place("plain")


# For each kind: the questions that depend on it, and one that doesn't.
CASES = {
    "Node": ([place("plain"), why("plain"), forecast("plain")], None),
    "Pod": ([place("plain"), why("plain"), forecast("plain")], None),
    "Namespace": ([place("plain"), forecast("plain")], None),
    "ResourceQuota": admission("plain"),
    "LimitRange": admission("plain"),
    "ServiceAccount": admission("account"),
    "PriorityClass": admission("priority"),
    "RuntimeClass": admission("runtime"),
    "PersistentVolumeClaim": scheduling("bound"),
    "PersistentVolume": scheduling("bound"),
    "CSINode": scheduling("bound"),
    "VolumeAttachment": scheduling("bound"),
    "StorageClass": scheduling("unbound"),
    "CSIDriver": scheduling("unbound"),
    "CSIStorageCapacity": scheduling("unbound"),
    "DeviceClass": scheduling("device"),
    "ResourceSlice": scheduling("device"),
    "ResourceClaim": scheduling("device"),
    "ResourceClaimTemplate": ([place("template"), forecast("template")], place("plain")),
    "PodDisruptionBudget": ([place_with(drain="a-1")], place("plain")),
    "HorizontalPodAutoscaler": ([apply("Deployment", "autoscaled")], place("plain")),
    "Deployment": ([apply("Deployment", "running"), forecast("plain")], place("plain")),
    "ReplicaSet": workloads("ReplicaSet"),
    "ReplicationController": workloads("ReplicationController"),
    "StatefulSet": workloads("StatefulSet"),
    "DaemonSet": workloads("DaemonSet"),
    "Job": workloads("Job"),
    "CronJob": ([place_with(workload="cronjob/cronjob")], place("plain")),
    "Rollout": workloads("Rollout"),
    "CloneSet": workloads("CloneSet"),
    "DeploymentConfig": workloads("DeploymentConfig"),
    "ResourcePolicy": ([place("plain"), forecast("plain")], None),
    "SchedulerDomain": ([place("plain"), why("plain"), forecast("plain")], None),
    "CronHorizontalPodAutoscaler": ([forecast("plain")], place("plain")),
    "ExtendedResource": ([], place("plain")),
    "FindingAcceptance": ([], place("plain")),
    "PriceList": ([], place("plain")),
    "SizingPolicy": ([], place("plain")),
    "VerticalPodAutoscaler": ([], place("plain")),
    "Service": ([], place("plain")),  # Services bear only on scores.
}


def plural_of(kind):
    return collection_path("v1", kind).rpartition("/")[2]


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with ControlPlane(tmp_path_factory.mktemp("plane")) as started:
        every_kind.build(started)
        yield started


@pytest.fixture
def proxy(plane, tmp_path):
    with FailingProxy(plane, tmp_path / "kubeconfig") as started:
        yield started


def await_failure(aggregator, kind):
    eventually(lambda: f"/{plural_of(kind)}: " in aggregator.log, pause=0.05)


def await_yes(question, aggregator):
    def yes():
        answer = question.ask(aggregator)
        assert answer["verdict"] == "yes", (question.command, answer)
        return answer

    return eventually(yes)


def is_unknown_for(kind, answer):
    return answer["verdict"] == "unknown" and any(kind.lower() in json.dumps(it).lower() for it in answer["unknown"])


def faults_while_failing(plane, folder, kind, status):
    """The aggregator has listed the kind before it fails, and the CLI never has."""
    dependent, independent = CASES[kind]
    questions = dependent + [independent] * bool(independent)
    folder.mkdir()
    with FailingProxy(plane, folder / "kubeconfig") as proxy, Programs(folder) as programs:
        aggregator = programs.aggregator("--kubeconfig", proxy.kubeconfig)
        for question in questions:
            await_yes(question, aggregator)
        with proxy.failing_kind(plural_of(kind), status):
            await_failure(aggregator, kind)
            for question in dependent:
                if not is_unknown_for(kind, answer := question.ask(aggregator)):
                    yield f"{question.route} {question.command} answers {answer}"
                done = question.run(proxy.kubeconfig)
                if kind in ("Node", "Pod"):  # Without these there is no answer at all.
                    is_right = done.returncode > 1 and not done.stdout
                else:
                    is_right = done.returncode == 4 and is_unknown_for(kind, json.loads(done.stdout))
                if not is_right:
                    yield f"{question.command} exits with {done.returncode}: {done.stdout} {done.stderr}"
            if independent and (answer := independent.ask(aggregator))["verdict"] != "yes":
                yield f"{independent.command} doesn't depend on it, but answers {answer}"


def test_every_kind_that_is_listed_has_a_case(programs, proxy):
    programs.aggregator("--kubeconfig", proxy.kubeconfig)
    assert place("plain").run(proxy.kubeconfig).returncode == 0
    assert proxy.listed == set(map(plural_of, CASES))


def test_no_answer_that_depends_on_a_failing_kind_is_yes(plane, tmp_path, figure):
    def faults(case):
        kind, status = case
        found = faults_while_failing(plane, tmp_path / f"{kind}-{status}", kind, status)
        return [f"{kind} fails with {status}: {fault}" for fault in found]

    # Most of a case's time goes by while the aggregator waits to watch again.
    with ThreadPoolExecutor(4) as threads:
        found = sum(threads.map(faults, [(kind, status) for kind in CASES for status in STATUSES]), [])
    assert not found, "\n".join(found)
    figure(f"{len(CASES)} kinds, {sum(len(dependent) for dependent, _ in CASES.values())} questions that depend on one")


def test_services_only_warn(programs, proxy):
    with proxy.failing_kind("services", 500):
        aggregator = programs.aggregator("--kubeconfig", proxy.kubeconfig)
        await_failure(aggregator, "Service")
        answer = await_yes(apply("Deployment", "new"), aggregator)
    assert any("Service" in warning for warning in answer["warnings"])


def test_no_gated_pod_is_released_by_a_guess(plane, programs, proxy):
    aggregator = programs.aggregator("--kubeconfig", proxy.kubeconfig, "--enforce", "placement")
    needed = "ResourcePolicy SchedulerDomain Namespace Node PersistentVolumeClaim PersistentVolume".split()
    for index, kind in enumerate(needed):
        gated = pod(f"gated-{index}", SMALL, labels={"app": "gated"}, schedulingGates=[GATE], **mounting("bound"))

        def is_gated():
            return "schedulingGates" in plane.call("GET", path_of(gated))["spec"]

        with proxy.failing_kind(plural_of(kind), STATUSES[index % 2]):
            await_failure(aggregator, kind)
            plane.create(gated)
            eventually(lambda: any(each["name"] == f"gated-{index}" for each in aggregator.items("pods")))
            time.sleep(1.2)  # The controller looks twice a second.
            assert is_gated(), f"released while {kind} fails"
        eventually(lambda: not is_gated())
        plane.delete(gated)


@pytest.mark.parametrize("status", STATUSES)
def test_a_schedule_scales_nothing_while_schedules_fail(plane, programs, proxy, status, cleanup):
    target, each_second = workload("Deployment", "scaled"), schedule("scaled", job("up", "* * * * * *", 1))
    target["spec"]["paused"] = True  # It makes no pod.
    plane.create(target, each_second)
    cleanup.callback(plane.delete, each_second, target)
    aggregator = programs.aggregator("--kubeconfig", proxy.kubeconfig, "--enforce", "scaling")

    def replicas():
        return plane.call("GET", path_of(target))["spec"]["replicas"]

    def failed_firings():
        return sum(firing["result"] == "Failed" for firing in aggregator.items("firings", name="scaled"))

    eventually(lambda: replicas() == 1)
    with proxy.failing_kind("cronhorizontalpodautoscalers", status):
        so_far = eventually(failed_firings)
        plane.patch(target, {"spec": {"replicas": 0}})
        eventually(lambda: failed_firings() > so_far + 1)
        assert replicas() == 0
    eventually(lambda: replicas() == 1)
