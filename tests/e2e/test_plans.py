"""`allot plan` on files. The lab carries plans out."""
import json
import subprocess

import pytest

from harness.objects import container, deployment, job, save, schedule
from harness.openapi import check
from harness.plan_clusters import HOST, TYPE, ZONE, budget, machine, price_list, replica, spread_thin
from harness.programs import run

CODES = {"yes": 0, "no": 1, "unknown": 4}
APART = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": HOST}]}}
APART["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"][0]["labelSelector"] = {
    "matchLabels": {"app": "web"}
}
SPREAD = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"}
SPREAD["labelSelector"] = {"matchLabels": {"app": "web"}}


@pytest.fixture
def plan(tmp_path):
    def ask(objects, *args, types=()):
        (tmp_path / "cluster.json").write_text(json.dumps(objects))
        like = ["--like", save(tmp_path / "types.yaml", *types)] if types else []
        done = run("allot", "plan", *args, *like, "-f", tmp_path / "cluster.json", "-o", "json")
        assert done.stdout, done.stderr
        answer = json.loads(done.stdout)
        check("POST", "/api/v1/plans", 200, answer)
        assert done.returncode == CODES[answer["verdict"]]
        return answer

    return ask


def steps(answer, action, field="node"):
    return [step[field] for step in answer["items"] if step["action"] == action]


def holds(answer):
    return {node["node"]: [hold["code"] for hold in node["holds"]] for node in answer["kept"]}


def nodes(names, **fields):
    return [machine(name, **fields) for name in names]


def test_it_frees_the_most_nodes_and_then_moves_the_fewest_pods(plan):
    pods = [replica(f"many-{i}", "a", "500m") for i in range(3)] + [replica("x", "b", 1), replica("y", "c", 1)]
    answer = plan([*nodes("abcd"), *pods], "consolidate")
    assert [(step["action"], step["node"], step["pod"], step["to"]) for step in answer["items"]] == [
        *[("cordon", name, None, None) for name in "bcd"],
        ("evict", "b", "default/x", "a"),
        ("evict", "c", "default/y", "a"),
        *[("remove", name, None, None) for name in "bcd"],
    ]
    assert (holds(answer), answer["lowerBound"]["nodes"], answer["costChange"]) == ({"a": ["room-needed"]}, 1, None)


def test_money_comes_before_the_number_of_nodes(plan):
    cluster = [machine("big", 8, kind="large"), *nodes("ab"), replica("x", "big", 3), replica("y", "big", 3)]
    assert steps(plan(cluster, "consolidate"), "remove") == ["a", "b"]
    answer = plan([*cluster, price_list(large="1", small="0.1")], "consolidate")
    assert steps(answer, "remove") == ["big"]
    assert (answer["costChange"]["nodesPerHour"], answer["costChange"]["nodesPerMonth"]) == ("-1", "-730")
    answer = plan([*cluster, price_list(large="0.1")], "consolidate")
    assert answer["costChange"]["unpricedNodes"] == ["a", "b"] and answer["lowerBound"]["perHour"] is None


@pytest.mark.parametrize(
    "code, objects",
    [
        ("no-controller", [replica("p", "a", 1, kind="")]),
        ("do-not-disrupt", [replica("p", "a", 1, annotations={"karpenter.sh/do-not-disrupt": "true"})]),
        (
            "not-safe-to-evict",
            [replica("p", "a", 1, annotations={"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"})],
        ),
        ("budget-exhausted", [replica("web-1", "a", 1), budget("web", minAvailable=1)]),
        ("tolerates-cordon", [replica("p", "a", 1, tolerations=[{"operator": "Exists"}])]),
        ("replacement-pending", [replica("p", "a", 1, nodeSelector={HOST: "a"})]),
        ("replacement-pending", [replica(f"web-{name}", name, 1, affinity=APART) for name in "abc"]),
        ("replacement-pending", [replica("p", "a", "3600m")]),
    ],
)
def test_what_holds_a_node(plan, code, objects):
    anchors = [replica(f"anchor-{name}", name, "500m", kind="") for name in "bc"]
    answer = plan([*nodes("abc"), *anchors, *objects], "consolidate")
    assert (answer["verdict"], answer["items"], holds(answer)["a"]) == ("no", [], [code])


def test_a_plan_that_needs_one_side_of_a_tie_is_not_given(plan):
    """x scores the same on both nodes, and y can follow only if x has left it the one with a disk."""
    free = {"labels": {"pool": "kept"}}
    to_disk = {"key": "disk", "operator": "Exists"}
    rule = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": [to_disk]}]}}
    cluster = [
        machine("a", **free),
        machine("b", labels={"pool": "kept", "disk": "1"}),
        machine("old", 8, labels={"disk": "1"}),
    ]
    answer = plan(
        [*cluster, replica("x", "old", 4), replica("y", "old", 3, affinity={"nodeAffinity": rule})],
        "consolidate",
        "-l",
        "!pool",
    )
    assert steps(answer, "evict", "pod") == ["default/y", "default/x"]
    ports = container(requests={"cpu": "1"}, ports=[{"containerPort": 1, "hostPort": 1}])
    blocker, follower = replica("holder", "a", 1), replica("y", "old", 1)
    blocker["spec"]["containers"] = follower["spec"]["containers"] = [ports]
    twin = replica("twin", "b", 1)
    twin["spec"]["containers"] = [container(requests={"cpu": "1"})]
    answer = plan([*cluster, blocker, twin, replica("x", "old", 3), follower], "consolidate", "-l", "!pool")
    assert (answer["verdict"], holds(answer)["old"]) == ("unknown", ["depends-on-choice"])


def test_headroom_survival_and_firings_keep_more_nodes(plan):
    cluster = [machine(f"{zone}{i}", zone=zone) for zone in "abc" for i in range(3)]
    cluster += [replica(f"web-{i}", each["metadata"]["name"], 1) for i, each in enumerate(cluster[:8])]

    def kept(*args, more=()):
        return holds(plan([*cluster, *more], "consolidate", *args))

    assert len(kept()) == 2
    assert list(kept("--headroom", "20%").values()) == [["headroom"]] * 3
    assert sorted(name[0] for name in kept("--survive", ZONE)) == ["a", "b", "c"]
    nightly = [deployment("batch", 0, container(requests={"cpu": "2"})), schedule("batch", job("up", "0 0 3 * * *", 4))]
    assert list(kept(more=nightly).values()) == [["scheduled-firing"]] * 4
    assert len(kept(more=[replica("waiting", None, 1)])) == 3


@pytest.mark.parametrize("sizes", [[500], [250, 500, 1000, 2000, 4000], [100, 350, 700, 1300, 2900, 6100]])
def test_it_comes_within_five_percent_of_the_best(plan, sizes):
    answer = plan(spread_thin(1, 40, sizes), "consolidate")
    assert answer["lowerBound"]["nodes"] == 40 and len(answer["kept"]) <= 42


def test_outages(plan):
    cluster = [machine(zone, zone=zone) for zone in "abcd"]
    cluster += [replica("big", "a", 4), replica("db-0", "b", 1, kind="StatefulSet"), replica("solo", "c", 1)]
    cluster += [replica("api-1", "c", 1), replica("api-2", "d", 1), budget("api", minAvailable=2)]
    answer = plan(cluster, "outage", "--by", ZONE)
    found = {item["name"]: item for item in answer["items"]}
    assert {name: item["verdict"] for name, item in found.items()} == {"a": "no", "b": "no", "c": "yes", "d": "yes"}
    assert ([each["pod"] for each in found["a"]["pending"]], found["a"]["nodesNeeded"]) == (["default/big"], 1)
    assert found["b"]["notReplaced"] == ["default/db-0"]
    assert found["b"]["workloadsDown"] == [{"object": "StatefulSet/default/db", "recovers": False}]
    assert found["c"]["workloadsDown"] == [{"object": "ReplicaSet/default/solo", "recovers": True}]
    assert found["d"]["budgetsBroken"] == [{"object": "PodDisruptionBudget/default/api", "recovers": True}]


def test_a_dark_zone_still_counts_for_spread(plan):
    cluster = [machine(zone, zone=zone) for zone in "abc"]
    cluster += [replica(f"web-{zone}", zone, 1, topologySpreadConstraints=[SPREAD]) for zone in "abc"]
    for item in plan(cluster, "outage", "--by", "zone")["items"]:
        assert (item["verdict"], item["nodesNeeded"]) == ("no", None)


def extra_nodes_at_most(answer):
    counts = [0]
    for step in answer["items"]:
        counts.append(counts[-1] + {"add": 1, "remove": -1}.get(step["action"], 0))
    return max(counts)


@pytest.mark.parametrize("cpu, surge", [(1, 0), (3, 1)])
def test_a_pool_is_replaced_with_the_least_surge_and_keeps_its_zones(plan, cpu, surge):
    cluster = [machine(zone, zone=zone) for zone in "abc"] + [replica(f"web-{zone}", zone, cpu) for zone in "abc"]
    answer = plan(cluster, "replace", f"{TYPE}=small", types=[machine("new", zone="elsewhere")])
    assert answer["surge"] == extra_nodes_at_most(answer) == answer["lowerBound"]["surge"] == surge
    assert steps(answer, "add", "zone") == steps(answer, "remove") == ["a", "b", "c"]


def test_what_blocks_a_replacement(plan):
    cluster = [*nodes("ab"), replica("big", "a", 4), replica("other", "b", 4)]
    answer = plan(cluster, "replace", f"{TYPE}=small", types=[machine("tiny", 2)])
    assert (answer["verdict"], [each["code"] for each in answer["blockers"]]) == ("no", ["replacement-pending"])
    answer = plan([*cluster, budget("big", maxUnavailable=0)], "replace", "a")
    assert [each["object"] for each in answer["blockers"]] == ["PodDisruptionBudget/default/big"]


def test_room_takes_the_fewest_evictions(plan):
    cluster = [*nodes("abc"), replica("mid", "b", 2), replica("fixed", "c", 2, kind=""), replica("wanted", None, 4)]
    cluster += [replica(f"small-{i}", "a", "700m") for i in range(3)]
    answer = plan(cluster, "room", "default/wanted")
    assert [(step["pod"], step["to"]) for step in answer["items"] if step["pod"]] == [("default/mid", "c")]
    assert (answer["lowerBound"]["evictions"], answer["starts"]) == (1, ["default/wanted"])
    assert answer["uncordon"] == steps(answer, "cordon") == ["b"]


def test_room_for_an_evicted_pod_is_made_first(plan):
    cluster = [machine("a"), machine("b", 8), machine("c", "2900m"), replica("mid", "a", 3), replica("low", "b", 2)]
    cluster.append(replica("fixed", "b", 5, kind=""))
    answer = plan([*cluster, replica("wanted", None, 4)], "room", "wanted")
    assert steps(answer, "evict", "pod") == ["default/low", "default/mid"]
    answer = plan(
        [*nodes("ab"), replica("x", "a", 3), replica("y", "b", 3), replica("wanted", None, 2)], "room", "wanted"
    )
    assert (answer["verdict"], answer["items"]) == ("no", [])


def test_room_for_a_workload(plan):
    cluster = [*nodes("abc"), *[replica(f"small-{name}", name, 1) for name in "abc"]]
    answer = plan([*cluster, replica("web-1", None, 4), replica("web-2", None, 4)], "room", "replicaset/web")
    assert (len(steps(answer, "evict")), answer["starts"]) == (2, ["default/web-1", "default/web-2"])


def test_the_cheapest_mix(plan):
    types = [machine("small", 2), machine("large", 8, kind="large")]
    cluster = [machine("full", 1), replica("x", "full", 1), price_list(small="0.1", large="0.3")]
    cluster += [replica(f"web-{i}", None, 1) for i in range(10)]
    answer = plan(cluster, "nodes", types=types)
    assert (steps(answer, "add", "like"), answer["costChange"]["nodesPerHour"]) == (["small", "large"], "0.4")
    assert answer["lowerBound"] == {"nodes": 2, "perHour": "0.375", "evictions": None, "surge": None}

    answer = plan([*cluster, replica("huge", None, 9)], "nodes", types=types)
    assert (answer["verdict"], [each["object"] for each in answer["blockers"]]) == ("no", ["Pod/default/huge"])
    assert len(steps(answer, "add")) == 2


def test_the_route_takes_the_nodes_of_its_body_as_types(programs, tmp_path):
    aggregator = programs.aggregator("-f", save(tmp_path / "cluster.yaml", replica("web-0", None, 1)))

    def post(*types):
        return aggregator.request("POST", "/api/v1/plans?kind=nodes", {"kind": "List", "items": types})

    assert steps(post(machine("small", 2))[1], "add", "like") == ["small"]
    assert post(machine("twice", 2), machine("twice", 8))[0] == 400


def test_the_cheapest_mix_for_the_whole_cluster(plan):
    cluster = [
        *nodes("abcd"),
        *[replica(f"web-{name}", name, 2) for name in "abcd"],
        price_list(small="0.2", large="0.3"),
    ]
    answer = plan(cluster, "nodes", "--whole-cluster", types=[machine("s"), machine("l", 8, kind="large")])
    assert (steps(answer, "add", "like"), steps(answer, "remove")) == (["l"], list("abcd"))
    assert answer["costChange"]["nodesPerHour"] == "-0.5"


@pytest.mark.parametrize(
    "args, words",
    [
        ("consolidate --headroom 0.2", "percentage"),
        ("consolidate --headroom 100%", "percentage"),
        ("consolidate --survive rack", "no node has the label"),
        ("consolidate -l pool=none", "no node has the labels"),
        ("consolidate -l ''", "empty"),
        ("outage", "by: is needed"),
        ("outage --by rack", "no node has the label"),
        ("outage --by zone -o script", "no steps"),
        ("replace", "is needed"),
        ("replace a --like nowhere", "no node"),
        ("room nobody", "there is no pod"),
        ("room p", "waits for no node"),
        ("nodes", "like: is needed"),
    ],
)
def test_what_is_refused(tmp_path, args, words):
    cluster = save(tmp_path / "cluster.yaml", machine("a"), replica("p", "a", 1))
    done = run("allot", "plan", *[word.strip("'") for word in args.split()], "-f", cluster)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr, done.stderr


def test_names_stay_text_in_a_script_and_a_no_gives_none_to_run(tmp_path):
    odd = "a'; touch hit; $(touch hit)\n touch hit"
    cluster = save(tmp_path / "cluster.yaml", machine(odd), machine("b"), replica("p", "b", 1, kind=""))
    (tmp_path / "kubectl").write_text('#!/bin/sh\n[ "$1" != cordon ] || printf %s "$3" >cordoned\n')
    (tmp_path / "kubectl").chmod(0o755)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "REMOVE_NODE": "true"}
    for more, code in ([], 0), (["-l", f"{HOST}=b"], 1):
        script = run("allot", "plan", "consolidate", *more, "-f", cluster, "-o", "script").stdout
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == code and not (tmp_path / "hit").exists(), done.stderr
    assert (tmp_path / "cordoned").read_text().startswith("a'; touch hit; $(touch hit)")
