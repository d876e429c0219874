"""Which workload a pod belongs to, in files, on a cluster and in history."""
import contextlib
import queue
import sqlite3
import time

import pytest

from harness.api_server import ApiServer
from harness.history import HOUR, cgroups_of, cpu_used, dated, hours_ago, send
from harness.objects import container, deployment, node, pod, report, save, stamp
from harness.programs import allot, eventually, run

JOBS, REPLICA_SETS = "/apis/batch/v1/jobs", "/apis/apps/v1/replicasets"
MIDNIGHT = 1_767_225_600


def owned(each, controller):
    kind, name = controller.split("/")
    each["metadata"]["ownerReferences"] = [{"kind": kind, "name": name, "controller": True}]
    return each


def pod_of(controller, labels=None, created=MIDNIGHT):
    name = controller.split("/")[1] + "-x"
    each = pod(name, container(requests={"cpu": "1"}), uid=name, nodeName="n", labels=labels)
    each["metadata"]["resourceVersion"] = "10"
    return dated(owned(each, controller), created)


def workload(reference, controller=None, replicas=1, **status):
    kind, name = reference.split("/")
    each = {**deployment(name, replicas, container(requests={"cpu": "1"}), kind=kind), "status": status}
    each["apiVersion"] = {
        "Job": "batch/v1",
        "ReplicationController": "v1",
        "Rollout": "argoproj.io/v1alpha1",
        "CloneSet": "apps.kruise.io/v1alpha1",
        "DeploymentConfig": "apps.openshift.io/v1",
    }.get(kind, "apps/v1")
    each["metadata"].update(namespace="default", uid=name, resourceVersion="10")
    if kind in ("ReplicationController", "DeploymentConfig"):
        each["spec"]["selector"] = {"app": name}
    return owned(each, controller) if controller else each


def owners(answer):
    return [each["workload"] for each in answer["items"]]


def moment():
    time.sleep(0.01)
    at = stamp(time.time())
    time.sleep(0.01)
    return at


@pytest.fixture
def api():
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node("n")]
        yield server


@pytest.fixture
def config(api, tmp_path):
    return api.kubeconfig(tmp_path / "config")


OWNERS = {
    "a Deployment by its hash": ([pod_of("ReplicaSet/a-5d", {"pod-template-hash": "5d"})], "Deployment/a"),
    "a Rollout by its hash": ([pod_of("ReplicaSet/a-5d", {"rollouts-pod-template-hash": "5d"})], "Rollout/a"),
    "a reference beats a name": (
        [pod_of("ReplicaSet/a-5d", {"pod-template-hash": "5d"}), workload("ReplicaSet/a-5d", "Rollout/b")],
        "Rollout/b",
    ),
    "a ReplicaSet of its own": (
        [pod_of("ReplicaSet/a-5d", {"pod-template-hash": "5d"}), workload("ReplicaSet/a-5d")],
        "ReplicaSet/a-5d",
    ),
    "a date in a Job's name": ([pod_of("Job/backup-31122025")], "Job/backup-31122025"),
    "a Job that ran at its time": ([pod_of(f"Job/backup-{MIDNIGHT // 60}")], "CronJob/backup"),
    "a Job started by hand": ([pod_of("Job/now"), workload("Job/now", "CronJob/backup")], "CronJob/backup"),
    "a DeploymentConfig": (
        [
            pod_of("ReplicationController/a-3"),
            workload("ReplicationController/a-3", "DeploymentConfig/a"),
            workload("DeploymentConfig/a"),
        ],
        "DeploymentConfig/a",
    ),
    "a CloneSet without pods": ([workload("CloneSet/a")], "CloneSet/a"),
}


@pytest.mark.parametrize("objects, owner", OWNERS.values(), ids=OWNERS)
def test_owners_in_files(objects, owner, tmp_path):
    for ordered in objects, objects[::-1]:
        assert owners(allot("pods", "-f", save(tmp_path / "c.yaml", node("n"), *ordered))) == [owner]


def test_a_rollout_takes_its_template_from_a_deployment(tmp_path):
    rollout = {**workload("Rollout/a"), "spec": {"replicas": 2, "workloadRef": {"kind": "Deployment", "name": "b"}}}
    both = save(tmp_path / "both.yaml", rollout, workload("Deployment/b", replicas=0))
    assert owners(allot("pods", "-f", both)) == ["Rollout/a"] * 2
    assert "Deployment b, which is not given" in allot("pods", "-f", save(tmp_path / "a.yaml", rollout))["warnings"][0]


def test_a_pod_and_its_job_may_come_in_either_order(api, config, programs):
    api.lists.update({"/api/v1/pods": [pod_of("Job/first")], JOBS: [workload("Job/second", "CronJob/b")]})
    api.events[JOBS] = queue.Queue()
    aggregator = programs.aggregator("--kubeconfig", config)
    assert owners(aggregator.get("pods")) == ["Job/first"]
    before = moment()
    finished = workload("Job/first", "CronJob/a", conditions=[{"type": "Complete", "status": "True"}])
    api.events[JOBS].put({"type": "ADDED", "object": finished})
    api.pod_events.put({"type": "ADDED", "object": pod_of("Job/second")})
    eventually(lambda: owners(aggregator.get("pods")) == ["CronJob/a", "CronJob/b"])
    past = aggregator.get("pods", at=moment())
    assert (owners(past), past["warnings"]) == (["CronJob/a", "CronJob/b"], [])
    assert owners(aggregator.get("pods", at=before)) == ["Job/first"]


def test_a_namespace_needs_only_its_own_jobs_and_does_without_them(api, config):
    own_jobs = "/apis/batch/v1/namespaces/default/jobs"
    api.lists["/api/v1/namespaces/default/pods"] = [pod_of("Job/now")]
    api.lists[own_jobs] = [workload("Job/now", "CronJob/backup")]
    assert owners(allot("pods", "-n", "default", "--kubeconfig", config)) == ["CronJob/backup"]
    assert all("/namespaces/default/" in path or path.endswith("/allot-connect") for _, path, _ in api.requests)
    api.fault = lambda path, query: path == own_jobs and (403, {})
    answer = allot("pods", "-n", "default", "--kubeconfig", config)
    assert (owners(answer), answer["warnings"]) == (["Job/now"], [])


def test_a_view_of_nodes_lists_no_replica_sets(api, config):
    assert allot("nodes", "--kubeconfig", config)["warnings"] == []
    assert REPLICA_SETS not in [path for _, path, _ in api.requests]


def place(each, config, tmp_path):
    return run("allot", "place", save(tmp_path / "new.yaml", each), "--kubeconfig", config)


def test_a_forbidden_kind_troubles_only_the_answers_that_need_it(api, config, tmp_path):
    api.fault = lambda path, query: path.endswith("/rollouts") and (403, {})
    done = place(deployment("a", 1), config, tmp_path)
    assert done.returncode == 0 and "Rollout" not in done.stdout + done.stderr
    assert place(workload("Rollout/a"), config, tmp_path).returncode == 4


@pytest.mark.parametrize("groups, code", [(["apps"], 0), (["apps", "allot.dev"], 4), ([], 4)])
def test_a_forbidden_kind_that_is_not_installed_is_empty(groups, code, api, config, tmp_path):
    api.fault = lambda path, query: path.endswith("/resourcepolicies") and (403, {})
    api.documents["/apis"] = {"groups": [{"name": name} for name in groups]}
    assert place(deployment("a", 1), config, tmp_path).returncode == code


def open_history(aggregator):
    return sqlite3.connect(aggregator.command[aggregator.command.index("--db") + 1])


def test_a_replica_set_without_pods_is_not_recorded(api, config, programs):
    api.lists[REPLICA_SETS] = [workload(f"ReplicaSet/a-{i}", "Deployment/a", replicas=i) for i in (0, 1)]
    aggregator = programs.aggregator("--kubeconfig", config)
    aggregator.get("nodes")
    aggregator.get("nodes", at=moment())
    aggregator.stop()
    with contextlib.closing(open_history(aggregator)) as db:
        assert db.execute("SELECT count(*) FROM specs WHERE kind = 'ReplicaSet'").fetchone() == (1,)


def verdict_at(aggregator, at, each):
    status, answer = aggregator.request("POST", f"/api/v1/placements?at={at}", each)
    assert status == 200, answer
    return answer["verdict"], " ".join(gap["text"] for gap in answer["unknown"])


def test_a_past_moment_is_no_more_certain_than_it_was(api, config, programs):
    api.fault = lambda path, query: path.endswith("/resourcequotas") and (500, {})
    aggregator = programs.aggregator("--kubeconfig", config)
    aggregator.get("nodes")
    failing = moment()
    api.fault = lambda path, query: None
    eventually(lambda: verdict_at(aggregator, moment(), deployment("a", 1))[0] == "yes")
    verdict, why = verdict_at(aggregator, failing, deployment("a", 1))
    assert verdict == "unknown" and "ResourceQuota" in why


def test_a_kind_that_an_earlier_release_did_not_record_is_unknown(api, config, programs):
    aggregator = programs.aggregator("--kubeconfig", config)
    aggregator.get("nodes")
    at = moment()
    assert verdict_at(aggregator, at, workload("CloneSet/a"))[0] == "yes"
    aggregator.stop()
    with contextlib.closing(open_history(aggregator)) as db, db:
        db.execute("DELETE FROM specs WHERE source = 'health'")
    aggregator.start()
    verdict, why = verdict_at(aggregator, at, workload("CloneSet/a"))
    assert verdict == "unknown" and "CloneSet" in why and "ResourceQuota" not in why


@pytest.mark.parametrize(
    "controller, labels, old, new",
    [
        ("ReplicaSet/a-5d", {"rollouts-pod-template-hash": "5d"}, "ReplicaSet/a-5d", "Rollout/a"),
        ("ReplicationController/a-3", {"deploymentconfig": "a"}, "ReplicationController/a-3", "DeploymentConfig/a"),
        ("Job/backup-31122025", {}, "CronJob/backup", "Job/backup-31122025"),
    ],
)
def test_history_under_an_old_name_is_found_under_both(controller, labels, old, new, programs, tmp_path):
    first = hours_ago(1)
    each = pod_of(controller, labels, created=first - HOUR)
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", node("n"), each))
    for i in range(12):
        send(aggregator, report("n", first + 10 * i, cgroups_of(each["metadata"]["uid"], 300)))
    eventually(lambda: aggregator.items("usage", groupBy="workload")[0]["podHours"])
    aggregator.stop()
    with contextlib.closing(open_history(aggregator)) as db, db:
        for table in "series", "allocations":
            db.execute(f"UPDATE {table} SET owner_kind = ?, owner_name = ? WHERE pod != ''", old.split("/"))
    aggregator.start()

    then = {"from": stamp(first), "until": stamp(first + 120)}
    for name in old, new:
        points = aggregator.items("history", workload=name, step="5m", **then)
        assert [(it["resources"]["cpu"]["used"], it["resources"]["cpu"]["requested"]) for it in points] == [(300, 1000)]
    assert cpu_used(aggregator, workload="Rollout/other", **then) == []
    assert [it["name"] for it in aggregator.items("usage", groupBy="workload", **then)] == [f"default/{old}"]
    [advice] = aggregator.items("recommendations", workload=new, minHistory="1s")
    assert advice["resources"]["cpu"]["peak"] >= 300
