"""Carries out seeded plans by their own scripts, against the real scheduler, controllers and eviction API.

PLAN_CASES sets the number of plans of each kind, and PLAN_FIRST_SEED where the seeds begin.
"""
import functools
import itertools
import os
from collections import Counter

import pytest

from harness.control_plane import ControlPlane, path_of
from harness.differential.mirror import name_of
from harness.differential.plan_pool import BudgetWatch, PlanPool, is_serving
from harness.differential.random_pool import ZONE
from harness.differential.settling import retry_now, unbound_pods
from harness.differential.stand_ins import react, report_running
from harness.objects import node, stamp
from harness.programs import Programs, eventually

CASES = int(os.environ.get("PLAN_CASES", 2))
FIRST_SEED = int(os.environ.get("PLAN_FIRST_SEED", 1))
SIZES = [400, 700, 1000, 1500]


@pytest.fixture(scope="module")
def new_pool(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    with ControlPlane(folder) as plane, Programs(folder) as programs:
        # `retry_now` needs a node whose taint no pod tolerates.
        plane.create({**node("closed"), "spec": {"taints": [{"key": "closed", "effect": "NoSchedule"}]}})
        mirror = BudgetWatch(plane, functools.partial(react, plane))
        aggregator = programs.aggregator("--kubeconfig", plane.kubeconfig)
        yield functools.partial(PlanPool, plane, mirror, aggregator, folder)


def fill(pool, workloads):
    for _ in range(workloads):
        pool.add_random_workload(SIZES)
    return pool.settle()


def to_consolidate(pool):
    fill(pool, 5)
    return "consolidate", "-l", f"pool={pool.name}"


def to_replace(pool):
    fill(pool, 4)
    like = ["--like", pool.node_type(pool.rng.choice([3, 6]))] * pool.rng.randint(0, 1)
    return "replace", f"pool={pool.name},{ZONE}!={pool.zones[2]}", *like


def to_make_room(pool):
    pool.plane.create(pool.workload("small", 6, 500))
    fill(pool, 2)
    pool.plane.create(pool.workload("wanted", 1, pool.rng.choice([3000, 3400])))
    return unbound_pods(pool.settle()) and ("room", "-n", pool.name, "deployment/wanted")


def to_add_nodes(pool):
    pool.plane.create(pool.workload("large", 6, 3000))
    is_short = unbound_pods(fill(pool, 3))
    return is_short and ("nodes", "--like", pool.node_type(4), pool.node_type(8))


@pytest.mark.parametrize("prepare", [to_consolidate, to_replace, to_make_room, to_add_nodes])
def test_plans_hold_when_their_scripts_are_run(new_pool, figure, prepare):
    verdicts, actions = Counter(), Counter()
    for seed in itertools.count(FIRST_SEED):
        assert seed - FIRST_SEED < 5 * CASES + 10, f"too few plans: {verdicts}"
        with new_pool(f"{prepare.__name__.replace('_', '-')}-{seed}") as pool:
            if not (question := prepare(pool)):
                continue
            answer, before = pool.plan(*question), pool.mirror.view(pool.name)
            verdicts[answer["verdict"]] += 1
            if answer["verdict"] != "yes":
                continue
            done = pool.carry_out(pool.plan(*question, output="script"))
            assert done.returncode == 0, (pool.name, done.stdout, done.stderr, answer)
            after = pool.settle()
            may_wait = {name_of(pod) for pod in unbound_pods(before)} - {
                each.split("/")[1] for each in answer["starts"]
            }
            assert {name_of(pod) for pod in unbound_pods(after)} <= may_wait, (pool.name, answer)
            assert not pool.mirror.broken, (pool.name, answer)
            steps = Counter(step["action"] for step in answer["items"])
            assert len(after.all("Node")) == len(before.all("Node")) + steps["add"] - steps["remove"]
            actions += steps
        if verdicts["yes"] == CASES:
            break
    figure(f"verdicts: {dict(verdicts)}; steps carried out: {dict(actions)}")


def test_a_script_stops_when_a_replacement_stays_pending(new_pool):
    with new_pool("stops") as pool:
        nodes = pool.mirror.view(pool.name).all("Node")
        pool.plane.create(pool.workload("web", len(nodes), 1500))
        pool.settle()
        script = pool.plan("consolidate", "-l", f"pool={pool.name}", output="script")
        pool.plane.create(pool.workload("latecomer", len(nodes), 2000))
        pool.settle()
        done = pool.carry_out(script, pending_timeout=2)
        assert done.returncode == 1 and "stays Pending" in done.stderr, (done.stdout, done.stderr)
        assert done.stdout.count("Evicting") == 1 and len(pool.mirror.view(pool.name).all("Node")) == len(nodes)


def go_dark(pool, zone):
    """Does what the node lifecycle and taint eviction controllers do. Without a kubelet, the pods stay Terminating."""
    view = pool.mirror.view(pool.name)
    dark = [each for each in view.all("Node") if each["metadata"]["labels"][ZONE] == zone]
    taints = [{"key": "node.kubernetes.io/unreachable", "effect": each} for each in ("NoSchedule", "NoExecute")]
    for each in dark:
        pool.plane.patch(each, {"spec": {"taints": [{**taint, "timeAdded": stamp(0)} for taint in taints]}})
    for pod in view.all("Pod"):
        if pod["spec"].get("nodeName") in map(name_of, dark) and pod["metadata"]["labels"]["app"] != "daemon":
            report_running(pool.plane, pod, ready=False)
            pool.plane.call("DELETE", path_of(pod), {"gracePeriodSeconds": 3600})


def await_replacements(pool):
    def is_settled(view):
        for each in view.all("Deployment"):
            pods = [pod for pod in view.pods_of(name_of(each)) if "deletionTimestamp" not in pod["metadata"]]
            tried = [
                pod
                for pod in pods
                if is_serving(pod) or "nodeName" not in pod["spec"] and pod["status"].get("conditions")
            ]
            if len(tried) != each["spec"]["replicas"]:
                return False
        return True

    eventually(lambda: is_settled(pool.mirror.view(pool.name)))
    retry_now(pool.plane, pool.mirror.view(pool.name))
    pool.await_silence()
    return pool.mirror.view(pool.name)


def test_an_outage_is_as_told(new_pool, figure):
    verdicts = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + 2 * CASES):
        with new_pool(f"outage-{seed}") as pool:
            if unbound_pods(fill(pool, 6)):
                continue
            told = {item["name"]: item for item in pool.plan("outage", "--by", "zone")["items"]}[pool.zones[0]]
            go_dark(pool, pool.zones[0])
            view = await_replacements(pool)
            serving = {app: sum(map(is_serving, view.pods_of(app))) for app in pool.apps}
            down = {app for app in pool.apps if not serving[app]}
            budgets = view.all("PodDisruptionBudget")
            broken = {name_of(each) for each in budgets if serving[name_of(each)] < each["status"]["desiredHealthy"]}
            verdicts[told["verdict"]] += 1
            if told["verdict"] != "unknown":
                assert (told["verdict"] == "no") == bool(unbound_pods(view) or down or broken), (pool.name, told)
            if told["verdict"] != "unknown" and not unbound_pods(view):
                for field, found in ("workloadsDown", down), ("budgetsBroken", broken):
                    lasting = {each["object"].split("/")[-1] for each in told[field] if not each["recovers"]}
                    assert lasting == found, (pool.name, told)
    assert verdicts["yes"] + verdicts["no"] > 0
    figure(f"verdicts: {dict(verdicts)}")
