import json
import threading
from collections import Counter

import pytest

from harness.objects import container, deployment, domain, job, pod, policy, pool, save, schedule, subset
from harness.programs import allot, eventually, run

CORE = container(requests={"cpu": "1"})
POOLS = [pool("fixed-1", "fixed", cpu="2"), pool("elastic-1", "elastic", cpu="64")]


def count(key, entries):
    return Counter(entry[key] for entry in entries)


def running(name, node, owner="web", kind="ReplicaSet", **spec):
    made = pod(name, CORE, uid=name, nodeName=node, labels={"app": owner}, **spec)
    made["metadata"]["ownerReferences"] = [{"kind": kind, "name": owner, "controller": True}]
    return made


@pytest.mark.parametrize("replicas, a, b", [(1, 1, 0), (2, 2, 0), (3, 2, 1), (4, 3, 1), (5, 3, 2), (10, 6, 4)])
def test_ratios(ask, replicas, a, b):
    ratios = policy("web", subset("a", maxReplicasRatio="0.6"), subset("b", maxReplicasRatio=0.4))
    (web,) = ask([pool("a-1", "a"), pool("b-1", "b"), ratios], [deployment("web", 1)], "--replicas", replicas)["items"]
    assert count("subset", web["add"]) == Counter(a=a, b=b) and not web["pending"]


@pytest.mark.parametrize(
    "fixed, added, pending",
    [
        ({"maxReplicas": 1}, {"fixed": 1, "elastic": 5}, {}),
        ({"maxReplicas": 4}, {"fixed": 2, "elastic": 4}, {}),
        ({"maxReplicas": 0}, {"elastic": 6}, {}),
        ({"maxReplicas": 4, "whenNotReachMax": "DoNotSchedule"}, {"fixed": 2}, {"fixed": 2, None: 2}),
        ({"maxReplicas": 3, "provisionTimeout": "1m"}, {"fixed": 2, "elastic": 3}, {"fixed": 1}),
    ],
)
def test_subsets_fill_in_order(ask, fixed, added, pending):
    rules = {
        **policy("web", subset("fixed", **fixed), subset("elastic")),
        "apiVersion": "scheduling.vke.volcengine.com/v1beta1",
    }
    (web,) = ask([*POOLS, rules], [deployment("web", 6, CORE)])["items"]
    assert (count("subset", web["add"]), count("subset", web["pending"])) == (added, pending)


def test_scale_in_goes_outside_then_backward_and_frees_room_for_earlier_workloads(ask):
    cluster = [
        *POOLS,
        pool("stray-1", "none"),
        policy("web", subset("fixed"), subset("elastic")),
        running("a", "fixed-1"),
        running("b", "elastic-1"),
        running("c", "stray-1"),
        running("d", "fixed-1"),
    ]
    waiting, web = ask(cluster, [pod("waiting", CORE, nodeSelector={"pool": "fixed"}), deployment("web", 1, CORE)])[
        "items"
    ]
    assert [(each["pod"], each["subset"]) for each in web["remove"]] == [("c", None), ("b", "elastic"), ("d", "fixed")]
    assert waiting["add"] == [{"node": "fixed-1", "subset": None}]


def test_strategies_spread_and_pack(ask):
    nodes = [pool(name, "p") for name in "ab"]
    for strategy, expected in (("least-requested", "ababab"), ("most-requested", "aaaabb")):
        (web,) = ask(nodes, [deployment("web", 6, CORE)], "--strategy", strategy)["items"]
        assert "".join(each["node"] for each in web["add"]) == expected


def test_each_kind_of_workload(ask):
    cordoned = {**pool("b", "p"), "spec": {"unschedulable": True}}
    template = deployment("x", 1)["spec"]["template"]
    batch = {"parallelism": 3, "completions": 2, "template": template}
    objects = [
        deployment("agent", None, kind="DaemonSet"),
        deployment("db", 2, kind="StatefulSet"),
        {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "once"}, "spec": batch},
        {
            "apiVersion": "batch/v1",
            "kind": "CronJob",
            "metadata": {"name": "nightly"},
            "spec": {"jobTemplate": {"spec": batch}},
        },
        pod("disk", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}]),
    ]
    answer = ask([pool("a", "p"), cordoned, pool("c", "p", [{"key": "k", "effect": "NoSchedule"}])], objects)
    assert ["".join(each["node"] for each in item["add"]) for item in answer["items"]] == ["ab", "aa", "aa", "aa", "a"]
    assert "relies on volumes" in answer["warnings"][0]


@pytest.mark.parametrize(
    "minimum, tasks, placed",
    [
        (None, [(3, None), (2, None)], 0),
        (4, [(3, None), (2, None)], 4),
        (5, [(3, None), (2, None)], 0),
        (3, [(9, 1), (2, 2)], 4),
    ],
)
def test_a_gang_is_placed_whole_or_not_at_all(ask, minimum, tasks, placed):
    template = deployment("x", 1, CORE)["spec"]["template"]
    train = {
        "apiVersion": "batch.volcano.sh/v1alpha1",
        "kind": "Job",
        "metadata": {"name": "train"},
        "spec": {
            "minAvailable": minimum,
            "tasks": [
                {"name": f"t{i}", "replicas": replicas, "minAvailable": least, "template": template}
                for i, (replicas, least) in enumerate(tasks)
            ],
        },
    }
    gang, after = ask([pool("a", "p")], [train, pod("after", CORE)])["items"]
    assert (len(gang["add"]), len(after["add"])) == (placed, 0 if placed else 1)


def test_max_says_what_runs_out(ask):
    (web,) = ask(
        [pool("a", "p"), pool("b", "p", pods="2"), running("old", "a")], [deployment("web", 1, CORE)], "--max"
    )["items"]
    assert (web["max"], web["limitedBy"]) == (5, {"Insufficient cpu": 1, "Too many pods": 1})


def test_a_drain_names_what_blocks_it(ask):
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "web"},
        "spec": {"maxUnavailable": "30%", "selector": {"matchLabels": {"app": "web"}}},
    }
    cluster = [
        pool("a", "old"),
        *[running(f"web-{i}", "a") for i in range(3)],
        running("agent", "a", "agent", "DaemonSet"),
        budget,
    ]
    assert ask([*cluster, pool("b", "new", cpu="3")], None, "--drain", "pool=old")["fits"]
    answer = ask([*cluster, pool("b", "new", cpu="1"), pod("bare", nodeName="a")], None, "--drain", "a")
    assert [each["object"] for each in answer["blockers"]] == ["Pod/default/bare", "PodDisruptionBudget/default/web"]
    assert [(item["name"], len(item["add"]), len(item["pending"])) for item in answer["items"]] == [
        ("bare", 1, 0),
        ("web", 1, 2),
    ]


def test_new_nodes_pay_for_their_daemons(ask, tmp_path):
    cluster, web = [pool("a", "p"), running("agent", "a", "agent", "DaemonSet")], [deployment("web", 13, CORE)]
    answer = ask(cluster, web, "--like", "a", "--add-nodes", 1)
    assert (answer["nodesNeeded"], len(answer["items"][0]["pending"])) == (4, 7)
    answer = ask(cluster, web, "--like", save(tmp_path / "big.yaml", pool("big", "p", cpu="6")))
    assert (answer["fits"], answer["addedNodes"]) == (True, ["big-new-1", "big-new-2"])
    assert ask(cluster, [pod("huge", container(requests={"cpu": "5"}))], "--like", "a")["nodesNeeded"] is None


def volcano(name, program, *args):
    return deployment(name, 1, container(image=f"volcanosh/{program}:v1", command=None, args=list(args)))


def test_domains_hold_pods_in_and_out(ask):
    cluster = [
        pool("a", "a100"),
        pool("b", "h100"),
        pool("c", "cpu", cpu="1"),
        domain("gpu", "pool:a100", "pool:h100", exclusive=True),
    ]
    inside, outside = ask(cluster, [deployment("train", 9, CORE, schedulerName="gpu"), deployment("web", 2, CORE)])[
        "items"
    ]
    assert (count("node", inside["add"]), count("node", outside["add"])) == ({"a": 4, "b": 4}, {"c": 1})
    assert outside["pending"][0]["reasons"] == {
        "Insufficient cpu": 1,
        "node(s) were reserved for scheduler domain gpu": 2,
    }
    (gpu,) = ask(cluster, None, name="domains")["items"]
    assert (gpu["nodes"], gpu["resources"]["cpu"]["allocatable"]) == (["a", "b"], 8000)


def test_findings_of_domains_and_policies(ask):
    cluster = [
        *POOLS,
        domain("empty", "pool:none"),
        pod("lost", schedulerName="typo"),
        volcano("one", "vc-scheduler", "--scheduler-name", "one,uno", "--node-selector=pool:fixed"),
        volcano("two", "vc-scheduler", "--node-selector=pool=elastic"),
        volcano("controller", "vc-controller-manager", "--scheduler-name=volcano", "--scheduler-name=one"),
        policy("web", subset("fixed"), subset("elastic")),
        running("spilt", "elastic-1"),
        {**policy("web", subset("fixed", maxReplicasRatio="0.5")), "metadata": {"name": "later"}},
    ]
    assert any("silently drops" in warning for warning in ask(cluster, None, name="domains")["warnings"])
    assert "web is older and wins" in ask(cluster, [deployment("web", 2)])["warnings"][0]
    assert "add up to 0.5" in ask([*POOLS, cluster[-1]], [deployment("web", 2)])["warnings"][0]
    found = {(each["type"], each["object"].split("/")[-1]) for each in ask(cluster, None, name="findings")["items"]}
    assert {each for each in found if not each[0].startswith("missing")} == {
        ("domain-empty", "empty"),
        ("domain-overlap", "one"),
        ("volcano-selector-dropped", "two"),
        ("volcano-controller-name", "one"),
        ("scheduler-unserved", "lost"),
        ("policy-departure", "web"),
        ("policy-conflict", "web"),
        ("policy-conflict", "later"),
        ("policy-ratios", "later"),
    }


@pytest.mark.parametrize(
    "manifest, field",
    [
        (policy("p", subset("a", maxReplica=2)), "spec.subsets[0].maxReplica: unknown field"),
        (policy("p", subset("a", maxReplicasRatio="60%")), "spec.subsets[0].maxReplicasRatio"),
        (policy("p", subset("a", maxReplicasRatio="1.5")), "from 0 to 1"),
        (policy("p", subset("a", maxReplicas=-1)), "spec.subsets[0].maxReplicas"),
        (policy("p", subset("a"), subset("a")), "spec.subsets[1].name"),
        (policy("p", subset("a", whenNotReachMax="Wait")), "DoNotSchedule"),
        (policy("p", subset("a"), selector={"matchLabels": {"a": "b"}}), "without matchLabels"),
        (
            policy("p", {"name": "a", "nodeSelectorTerm": [{"key": "k", "operator": "In"}]}),
            "nodeSelectorTerm[0].values",
        ),
        (domain("d", "a=b"), "spec.nodeSelector[0]"),
        ({**domain("d"), "kind": "SchedulerDomian"}, "no kind of allot.dev"),
    ],
)
def test_check_names_the_field(manifest, field, tmp_path):
    done = run("allot", "check", "-f", save(tmp_path / "bad.yaml", policy("good", subset("a")), manifest))
    assert done.returncode == 2 and "bad.yaml" in done.stderr and field in done.stderr


def test_without_a_cluster_objects_are_kept_in_the_database(programs, tmp_path):
    aggregator = programs.aggregator("-f", save(tmp_path / "cluster.yaml", *POOLS))
    path, web = "/api/v1/namespaces/default/resourcepolicies/web", json.dumps(deployment("web", 1, CORE))
    assert aggregator.request("PUT", path, policy("other", subset("fixed")))[0] == 400
    assert aggregator.request("PUT", path, policy("web", subset("fixed")))[0] == 200
    namesake = schedule("web", job("j", "@daily", 1))
    assert aggregator.request("PUT", "/api/v1/namespaces/default/cronhpas/web", namesake)[0] == 200
    aggregator.kill()
    aggregator.start()
    assert allot("place", "-", "--server", aggregator.url, stdin=web)["items"][0]["add"] == [
        {"node": "fixed-1", "subset": "fixed"}
    ]
    assert aggregator.items("resourcepolicies")[0]["subsets"][0]["resources"]["cpu"]["allocatable"] == 2000
    assert [aggregator.request("DELETE", path)[0] for _ in range(2)] == [200, 404]


def test_slow_what_ifs_leave_workers_for_the_rest(programs, tmp_path):
    (tmp_path / "big.json").write_text(json.dumps([pool(f"n{i}", "p", cpu="64") for i in range(5000)]))
    aggregator, statuses = programs.aggregator("-f", tmp_path / "big.json"), []

    def what_if():
        try:
            statuses.append(aggregator.request("POST", "/api/v1/placements?max=true", deployment("web", 1))[0])
        except OSError:
            pass  # The test has ended it.

    for _ in range(20):
        threading.Thread(target=what_if).start()
    eventually(lambda: statuses == [503] * 12)
    assert aggregator.items("nodes", node="n1") and statuses == [503] * 12
    aggregator.kill()
