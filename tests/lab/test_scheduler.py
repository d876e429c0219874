"""Our answers beside the real kube-scheduler's."""
import os
import random
import re
import time
from collections import Counter

import yaml

from harness.lab import KUBECONFIG, Scheduler, add_nodes, api, create, get, kubectl, remove_nodes
from harness.objects import container, deployment, domain, pod, pool
from harness.programs import allot, eventually, run
from harness.random_cluster import random_node, random_pod

CASES = int(os.environ.get("ORACLE_CASES", 400))


def verdict(path):
    """The node that it was bound to, or the scheduler's refusal."""
    found = api("GET", path)
    return found["spec"].get("nodeName") or found["status"]["conditions"][0]["message"]


def test_fits_and_reasons_agree_with_the_scheduler(aggregator, tmp_path, figure):
    rng, outcomes = random.Random(4), Counter()
    # At this level it logs the score of each node that passed its filters.
    with Scheduler(tmp_path, {"profiles": [{"schedulerName": "oracle"}]}, "--vmodule", "schedule_one=10") as oracle:
        log = open(oracle.log)
        for case in range(CASES):
            if case % 40 == 0:
                for namespace in ("default", "kube-public"):
                    api("DELETE", f"/api/v1/namespaces/{namespace}/pods")
                remove_nodes()
                add_nodes(*[random_node(rng, f"n{case}-{i}") for i in range(12)])
                names = {"node-1", *(f"n{case}-{i}" for i in range(12))}
                eventually(lambda: {each["name"] for each in aggregator.items("nodes")} == names)
                time.sleep(1)  # The scheduler must see the nodes too, and it can't be asked.
                bound = set()
            eventually(lambda: {p["name"] for p in aggregator.items("pods") if p["node"]} == bound, pause=0.005)
            manifest = random_pod(rng, f"p{case}", "oracle")
            (ours,) = aggregator.request("POST", "/api/v1/placements?explain=true", manifest)[1]["items"]

            pods = f"/api/v1/namespaces/{manifest['metadata']['namespace']}/pods"
            api("POST", pods, manifest)
            theirs = eventually(lambda: verdict(f"{pods}/p{case}"), pause=0.005)
            if " " in theirs:
                api("DELETE", f"{pods}/p{case}")
                counts = re.findall(r"(?:: |, )(\d+) (.+?)(?=, \d+ |\. |\.$)", theirs.split(" preemption:")[0])
                assert ours["feasible"] == [], (theirs, manifest)
                assert ours["pending"][0]["reasons"] == {words: int(count) for count, words in counts}, (
                    theirs,
                    manifest,
                )
                outcomes.update(["fit nowhere"])
            else:
                scored = re.findall(rf'final score for pod" .*pod="\S+/p{case}" node="(\S+)"', log.read())
                assert set(ours["feasible"]) == set(scored or [theirs]), manifest
                bound.add(f"p{case}")
                outcomes.update(["fit"])
    figure(f"{CASES} cases agree: {dict(outcomes)}")
    assert min(outcomes["fit"], outcomes["fit nowhere"]) > CASES / 10


def test_why_and_its_smallest_change_come_true(aggregator):
    add_nodes(
        pool("small", "p", cpu="1"),
        pool("large", "p", cpu="4"),
        pool("tainted", "p", [{"key": "k", "effect": "NoSchedule"}], cpu="2"),
    )
    create(
        pod("resident", container(requests={"cpu": "1500m"}), nodeName="large"),
        pod("big", container(requests={"cpu": "3"}), nodeSelector={"pool": "p"}),
    )
    eventually(lambda: get("events", "--field-selector", "reason=FailedScheduling,involvedObject.name=big")["items"])
    api(
        "POST",
        "/api/v1/namespaces/default/events",
        {
            "metadata": {"name": "big.autoscaler"},
            "reason": "NotTriggerScaleUp",
            "message": "max node group size reached",
            "source": {"component": "cluster-autoscaler"},
            "involvedObject": {"kind": "Pod", **get("pod", "big")["metadata"]},
        },
    )
    why = eventually(lambda: aggregator.get("namespaces/default/pods/big/why"))
    events = {event["reason"]: event["message"] for event in why["events"]}
    assert get("pod", "big")["status"]["conditions"][0]["message"].startswith(why["summary"])
    assert events["NotTriggerScaleUp"] == "max node group size reached" and "FailedScheduling" in events
    assert (why["nearest"], why["items"][0]["missing"]) == ("large", {"cpu": 500})
    assert why["change"].startswith("lower its cpu request from 3 to 2500m")
    assert run("allot", "why", "default/big", "--kubeconfig", KUBECONFIG).returncode == 1

    create(pod("smaller", container(requests={"cpu": "2500m"}), nodeSelector={"pool": "p"}))
    eventually(lambda: get("pod", "smaller")["spec"]["nodeName"] == "large")


def test_a_budget_that_blocks_our_drain_blocks_kubectls():
    create(
        deployment("web", 1),
        {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": {"name": "web"},
            "spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}},
        },
    )
    eventually(lambda: get("pdb", "web")["status"]["currentHealthy"] == 1)
    add_nodes(pool("spare", "p"))
    done = run("allot", "place", "--drain", "node-1", "--kubeconfig", KUBECONFIG)
    assert done.returncode == 1 and "PodDisruptionBudget/default/web blocks" in done.stdout
    assert "disruption budget" in kubectl("drain", "node-1", "--dry-run=server", "--timeout", "2s", check=False).stderr
    kubectl("delete", "pdb", "web")
    assert allot("place", "--drain", "node-1", "--kubeconfig", KUBECONFIG)["items"][0]["add"][0]["node"] == "spare"


def test_the_printed_profiles_hold_pods_to_their_domain(crds, tmp_path):
    add_nodes(pool("inside", "batch", cpu="1"), pool("outside", "other", cpu="64"))
    create(domain("batch", "pool:batch", "rack:7"))
    config = yaml.safe_load(run("allot", "domains", "--print", "kube-scheduler", "--kubeconfig", KUBECONFIG).stdout)
    with Scheduler(tmp_path, {**config, "profiles": config["profiles"][1:]}):
        create(pod("job", container(requests={"cpu": "500m"}), schedulerName="batch"))
        assert eventually(lambda: get("pod", "job")["spec"]["nodeName"]) == "inside"
