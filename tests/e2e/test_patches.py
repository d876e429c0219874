"""What `allot recommend` would change: that it does no harm, and how it gets into Git."""
import json
import shlex

import pytest
import yaml

from harness.history import HOUR, cgroups_of, hours_ago, replica, send
from harness.objects import container, deployment, node, report, save
from harness.openapi import check
from harness.plan_clusters import machine, price_list
from harness.programs import GI, MI, Programs, by, run

LARGE = {"cpu": "2", "memory": "2Gi"}


def limit_range(**bounds):
    spec = {"limits": [{"type": "Container", **bounds}]}
    return {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "bounds"}, "spec": spec}


def running(name, requests=LARGE, limits=None, on="n"):
    labelled = replica(f"{name}-1", name, requests=requests, limits=limits, labels={"app": name}, on=on)
    return [deployment(name, 1, container(requests=requests, limits=limits)), labelled]


def started(programs, objects, use):
    """`use` has the millicores and bytes of each container by POD or POD/CONTAINER, for 30 hours."""
    aggregator = programs.aggregator("-f", save(programs.folder / "cluster.yaml", *objects))
    nodes = {it["metadata"]["name"]: it["spec"].get("nodeName") for it in objects if it["kind"] == "Pod"}
    for hour in range(30):
        cgroups = {"n": []}
        for index, (key, figures) in enumerate(use.items()):
            name, _, part = key.partition("/")
            own = {**cgroups_of(name, *figures(hour), start=index)[1], "container": part or "main"}
            cgroups.setdefault(nodes.get(name) or "n", []).append(own)
        for name, own in cgroups.items():
            send(aggregator, report(name, hours_ago(30) + hour * HOUR, own, intervalSeconds=HOUR))
    return aggregator


def steady(cpu, memory):
    return lambda hour: (cpu, memory)


def workloads_of(aggregator, **query):
    answer = aggregator.get("recommendations", **query)
    check("GET", "/api/v1/recommendations", 200, answer)
    return by("name", answer["workloads"])


def resources_in(workload):
    return {each["name"]: each["resources"] for each in workload["patch"]["spec"]["template"]["spec"]["containers"]}


def test_figures_keep_within_a_limit_range(programs):
    bounds = limit_range(min={"memory": "64Mi"}, max={"memory": "8Gi"}, maxLimitRequestRatio={"cpu": 2})
    objects = [node("n", "16", "64Gi"), bounds, *running("tiny", limits=LARGE | {"cpu": "4"})]
    objects += running("huge", {"cpu": "1", "memory": "6Gi"}, {"cpu": "2", "memory": "7500Mi"})
    found = workloads_of(started(programs, objects, {"tiny-1": steady(100, MI), "huge-1": steady(100, 7 * GI)}))
    assert resources_in(found["tiny"])["main"] == {
        "requests": {"cpu": "126m", "memory": "64Mi"},
        "limits": {"cpu": "250m", "memory": "64Mi"},
    }
    assert [side["memory"] for side in resources_in(found["huge"])["main"].values()] == ["8192Mi", "8192Mi"]


@pytest.mark.parametrize("obstacle", ["node", "quota"])
def test_a_raise_that_would_not_roll_out_is_left_out(programs, obstacle):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}}
    quota["spec"] = {"hard": {"requests.memory": "9Gi" if obstacle == "quota" else "99Gi"}}
    objects = [node("n", "16", "8Gi" if obstacle == "node" else "64Gi"), quota, *running("web")]
    aggregator = started(programs, objects, {"web-1": steady(100, 7 * GI)})
    web = workloads_of(aggregator)["web"]
    assert (web["verdict"], resources_in(web)["main"]) == ("yes", {"requests": {"cpu": "122m"}})
    assert ("stay Pending" if obstacle == "node" else "exceeded quota") in web["notes"][0]


def test_patches_that_fit_only_one_at_a_time_are_not_both_given(programs):
    small = {"cpu": "100m", "memory": "1Gi"}
    objects = [node("n", "16", "10Gi"), *running("a", small), *running("b", small)]
    found = workloads_of(started(programs, objects, dict.fromkeys(["a-1", "b-1"], steady(85, 5 * GI))))
    assert sorted(each["verdict"] for each in found.values()) == ["no", "yes"]


def test_an_injected_sidecar_gets_advice_and_no_patch_and_the_others_one_command(programs):
    template, pod = running("web")
    template["spec"]["template"]["spec"]["containers"].append(container("log", LARGE))
    pod["spec"]["containers"] += [container("log", LARGE), container("mesh", LARGE)]
    use = dict.fromkeys(["web-1", "web-1/log", "web-1/mesh"], steady(100, 100 * MI))
    aggregator = started(programs, [node("n", "16", "64Gi"), template, pod], use)
    mesh = by("container", aggregator.items("recommendations"))["mesh"]
    assert (mesh["injected"], mesh["state"], mesh["patch"]) == (True, "ready", None)
    (line,) = run("allot", "recommend", "--patch", "-s", aggregator.url).stdout.splitlines()
    assert set(resources_in({"patch": json.loads(shlex.split(line)[6])})) == {"main", "log"}


def test_a_workload_that_is_scaled_to_zero_keeps_its_advice(programs):
    objects = [node("n", "16", "64Gi"), *running("web")]
    aggregator = started(programs, objects, {"web-1": steady(100, 100 * MI)})
    aggregator.stop()
    objects[1]["spec"]["replicas"] = 0
    save(programs.folder / "cluster.yaml", *objects[:2], deployment("never-ran", 0))
    aggregator.start()
    assert {name: each["verdict"] for name, each in workloads_of(aggregator).items()} == {"web": "yes"}


def test_a_start_up_peak_moves_only_the_limit(programs):
    use = {"web-1": lambda hour: (100, 900 * MI if hour == 0 else 100 * MI)}
    (item,) = started(programs, [node("n", "16", "64Gi"), *running("web")], use).items("recommendations")
    memory = item["resources"]["memory"]
    assert memory["patchRequest"] < 130 * MI and memory["patchLimit"] == 1170 * MI and "started" in memory["why"]


def test_it_says_what_it_saves_in_money_and_in_nodes(programs):
    big = {"cpu": "3", "memory": "2Gi"}
    objects = [machine("n"), machine("m"), machine("spare"), price_list(small="1")]
    objects += [*running("a", big), *running("b", big, on="m")]
    aggregator = started(programs, objects, dict.fromkeys(["a-1", "b-1"], steady(420, 1717 * MI)))
    savings = aggregator.get("recommendations", requestsOnly="true")["savings"]
    # Each frees 2.474 of the 4 cores that are half of a node's price.
    assert (savings["nodes"], savings["nodesPerMonth"]) == (1, "730")
    assert float(savings["requestsPerMonth"]) == pytest.approx(2 * 2.474 / 4 * 0.5 * 730)
    assert "1 node more than today" in " ".join(run("allot", "recommend", "-s", aggregator.url).stdout.split())


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    """Its patch sets requests of 122m and 120Mi, and a limit of 130Mi."""
    with Programs(tmp_path_factory.mktemp("patches")) as programs:
        aggregator = started(programs, [node("n", "16", "64Gi"), *running("web")], {"web-1": steady(100, 100 * MI)})
        yield lambda *flags: run("allot", "recommend", *flags, "-s", aggregator.url)


WANTED = {"requests": {"cpu": "122m", "memory": "120Mi"}, "limits": {"memory": "130Mi"}}
HEAD = """# Größe: ours
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
"""


def test_kustomize_helm_and_the_table_show_what_the_patch_sets(web):
    patch = yaml.safe_load(web("-o", "kustomize").stdout)
    assert (patch["apiVersion"], patch["metadata"]) == ("apps/v1", {"name": "web", "namespace": "default"})
    assert resources_in({"patch": patch}) == {"main": WANTED}
    assert yaml.safe_load(web("-o", "helm").stdout) == {"resources": WANTED}
    assert "2 -> 122m none 1.88" in " ".join(web().stdout.split())


def test_write_keeps_every_other_byte(web, tmp_path):
    before = (
        HEAD
        + """      - name: main   # the server
        resources:
          requests:
            cpu: "2"  # a guess
            memory: 2Gi

          limits: {memory: '4Gi', example.com/gpu: 1}
---
kind: Service
"""
    )
    after = before.replace('"2"', '"122m"').replace(" 2Gi", " 120Mi").replace("4Gi", "130Mi")
    for encode in str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"):
        (tmp_path / "web.yaml").write_bytes(encode(before))
        (tmp_path / "web.yaml").chmod(0o640)
        assert web("--write", tmp_path).returncode == 0
        assert (tmp_path / "web.yaml").read_bytes() == encode(after)
        assert (tmp_path / "web.yaml").stat().st_mode & 0o777 == 0o640
        assert "Nothing to change" in web("--write", tmp_path).stdout


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "      - name: main # last line",
        HEAD + "      - name: main\n        args:\n        - |\n          text\n        image: x\n        env: []\n",
        HEAD + "      - name: main\n        resources: {}\n",
        HEAD + "      - name: main\n        resources:\n        image: x\n",
        HEAD + "      - resources: ~\n        name: main\n",
        HEAD + "      - name: main\n        resources:\n          requests:\n            cpu: 2\n",
        HEAD + "      - name: main\n        resources: &unused\n          limits:\n            memory:\n",
        HEAD + "      - {name: main, resources: {requests: {cpu: 2,}}}\n",
        json.dumps({"kind": "List", "items": [yaml.safe_load(HEAD + "      - name: main")]}, indent=2),
    ],
)
def test_write_fills_in_what_is_missing(web, tmp_path, text):
    (tmp_path / "web.yaml").write_text(text)
    assert web("--write", tmp_path / "web.yaml").returncode == 0
    load = json.loads if text.startswith("{") else yaml.safe_load
    before, after = load(text), load((tmp_path / "web.yaml").read_text())
    before.get("items", [before])[0]["spec"]["template"]["spec"]["containers"][0]["resources"] = WANTED
    assert after == before


@pytest.mark.parametrize(
    "text, words",
    [
        (HEAD + "      - {name: main, resources: &r {}}\n      - {name: b, resources: *r}\n", "anchor &r"),
        (HEAD + "      - {name: b, resources: &r {}}\n      - {name: main, resources: *r}\n", "alias"),
        (HEAD + "      - &b {name: b, resources: {}}\n      - {<<: *b, name: main}\n", "merge key"),
        (HEAD + "      - name: other\n", "no container"),
        (HEAD + "      - name: main\n---\n" + HEAD + "      - name: main\n", "in both"),
    ],
)
def test_write_leaves_what_it_cant_change_alone(web, tmp_path, text, words):
    (tmp_path / "web.yaml").write_text(text)
    done = web("--write", tmp_path)
    assert (done.returncode, (tmp_path / "web.yaml").read_text()) == (1, text) and words in done.stdout
