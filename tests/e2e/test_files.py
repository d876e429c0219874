import json

import pytest
import yaml

from harness.objects import container, node, pod, save
from harness.programs import GI, MI, ROOT, allot, by, run

EXAMPLE = ROOT / "examples/cluster.yaml"
TEXT = EXAMPLE.read_text()
OBJECTS = list(yaml.safe_load_all(TEXT))
LIST = {"apiVersion": "v1", "items": OBJECTS, "kind": "List"}
POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n  containers:\n  - name: app\n"


def test_the_example_adds_up():
    a, b = allot("nodes", "-f", EXAMPLE)["items"]
    cpu, memory = a["resources"]["cpu"], a["resources"]["memory"]
    assert (a["pods"], cpu["requested"], cpu["limits"], cpu["unbounded"], cpu["free"]) == (2, 3500, 2000, 1, 400)
    assert (memory["requested"], memory["limits"], memory["overcommit"], memory["used"]) == (
        5 * GI,
        10 * GI,
        1.25,
        None,
    )
    assert b["resources"]["example.com/gpu"]["free"] == 1
    shop = by("name", allot("namespaces", "-f", EXAMPLE)["items"])["shop"]
    assert (shop["pods"], shop["pending"], shop["resources"]["cpu"]["requested"]) == (5, 3, 4250)
    web = by("name", allot("workloads", "-f", EXAMPLE)["items"])["web"]
    assert (web["kind"], web["resources"]["memory"]["requested"], web["resources"]["memory"]["limits"]) == (
        "Deployment",
        768 * MI,
        None,
    )
    (total,) = allot("cluster", "-f", EXAMPLE)["items"]
    assert (total["resources"]["cpu"]["allocatable"], total["pendingRequests"]["cpu"]) == (11800, 750)


FORMS = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "helm": ("---\n# Source: a.yaml\n---\n\n---\n" + TEXT + "---\n# Source: empty.yaml\n").encode(),
    "unknown kinds": (
        TEXT + "---\n{apiVersion: longhorn.io/v1, kind: Node, metadata: {name: x}, status: 3}\n"
    ).encode(),
    "yaml list": yaml.safe_dump(LIST).encode(),
    "json list": json.dumps(LIST, indent=4).encode(),
    "json array": json.dumps(OBJECTS).encode(),
    "json lines": "\n".join(map(json.dumps, OBJECTS)).encode(),
    "json documents": "\n---\n".join(map(json.dumps, OBJECTS)).encode(),
    "list by another name": json.dumps({**LIST, "kind": "LIST"}).encode(),
    "nested list": json.dumps({"kind": "List", "items": [LIST]}).encode(),
    "typed lists": "".join(
        json.dumps({"kind": each["kind"] + "List", "items": [{**each, "kind": None}]}) for each in OBJECTS
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(form, tmp_path):
    (tmp_path / "saved").write_bytes(FORMS[form])
    for view in ("nodes", "pods"):
        assert allot(view, "-f", tmp_path / "saved") == allot(view, "-f", EXAMPLE)


def test_folders_standard_input_and_repeats(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "notes.txt").write_text("not: [a manifest")
    save(tmp_path / "deep/nodes.yml", *OBJECTS[:2])
    assert allot("nodes", "-f", tmp_path, "-f", "-", stdin=json.dumps(OBJECTS[2:])) == allot("nodes", "-f", EXAMPLE)
    twice = allot("nodes", "-f", EXAMPLE, "-f", EXAMPLE)
    assert twice["items"] == allot("nodes", "-f", EXAMPLE)["items"] and "given again" in twice["warnings"][0]


def test_a_long_list_is_read_whole_and_its_errors_are_placed(tmp_path):
    pods = [pod(f"p{i}", container(requests={"cpu": "1m"}), uid=f"u{i}", nodeName="n") for i in range(9000)]
    assert (
        allot("nodes", "-f", "-", stdin=json.dumps([node("n"), *pods]))["items"][0]["resources"]["cpu"]["requested"]
        == 9000
    )
    pods[7000]["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "lots"
    assert "items[7000]: Pod default/p7000: spec" in run("allot", "nodes", "-f", "-", stdin=json.dumps(pods)).stderr


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 9}x]\n" for i in range(1, 12))
BAD = {
    "quantity": (
        POD + "    resources: {limits: {memory: 1GB}}",
        "Pod shop/web: spec.containers[0].resources.limits.memory",
    ),
    "negative": (POD + "    resources: {requests: {cpu: -1}}", "requests.cpu"),
    "misplaced": (POD + "    limits: {cpu: 1}", "spec.containers[0].limits: belongs under"),
    "misspelt": (POD + "    resources: {request: {cpu: 1}}", "resources.request: unknown field"),
    "no resource": (POD + "    resources: {requests: {mem: 1Gi}}", "requests.mem: is no resource"),
    "wrong case": (POD + "    Resources: {}", 'did you mean "resources"'),
    "wrong kind": (POD.replace("Pod", "pod"), 'did you mean "Pod"'),
    "wrong type": (POD.replace("- name", "  name"), "spec.containers: must be a list"),
    "broken yaml": (POD + "   image: [", "line 7"),
    "lone comma": (",", "line 1"),
    "alias bomb": (BOMB, "alias"),
    "deep": ("[" * 100000, "limit"),
    "cut off": (json.dumps(LIST)[:-40], "cut off"),
    "table": ("NAME   STATUS\nnode-1 Ready\n", "-o yaml"),
    "prose": ("hello", "not a Kubernetes object"),
    "replicas": (TEXT.replace("replicas: 3", "replicas: 2000000000"), "Deployment shop/web: spec.replicas"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_is_named(case, tmp_path):
    text, cause = BAD[case]
    (tmp_path / "bad.yaml").write_text(text)
    done = run("allot", "pods", "-f", tmp_path / "bad.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.yaml: " in done.stderr and cause in done.stderr


def test_what_the_cluster_would_refuse_is_answered_with_a_warning(tmp_path):
    unequal = container(requests={"example.com/ysj": "200Mi"}, limits={"example.com/ysj": "300Mi"})
    answer = allot("pods", "-f", save(tmp_path / "p.yaml", pod("p", unequal)))
    assert answer["items"][0]["resources"]["example.com/ysj"]["requested"] == 200 * MI
    assert "the cluster would refuse it" in answer["warnings"][0]


def test_what_is_passed_over_is_said():
    assert "input is empty" in allot("pods", "-f", "-", stdin="# nothing\n")["warnings"][0]
    assert "Fleet shop/web" in allot("pods", "-f", "-", stdin=TEXT.replace("Deployment", "Fleet"))["warnings"][0]


def test_the_examples_are_valid():
    assert [item["valid"] for item in allot("check", "-f", ROOT / "examples")["items"]] == [True] * 6


def test_a_workload_with_pods_plans_none(tmp_path):
    running = pod("web-1", container(requests={"cpu": "1"}), namespace="shop", labels={"app": "web"}, uid="u")
    web = by("name", allot("workloads", "-f", save(tmp_path / "all.yaml", OBJECTS[-1], running))["items"])["web"]
    assert (web["pods"], web["resources"]["cpu"]["requested"]) == (1, 1000)


def test_a_dump_shows_its_kills_and_crash_loops(tmp_path):
    def ended(name, reason):
        end = {
            "reason": reason,
            "exitCode": 137,
            "containerID": f"containerd://{name}",
            "finishedAt": "2026-01-01T00:00:00Z",
        }
        return pod(
            name,
            container(limits={"cpu": "1", "memory": "64Mi"}),
            uid=name,
            nodeName="n",
            status={
                "containerStatuses": [
                    {
                        "name": "main",
                        "restartCount": 4,
                        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
                        "lastState": {"terminated": end},
                    }
                ]
            },
        )

    dump = save(tmp_path / "dump.yaml", node("n"), ended("oom", "OOMKilled"), ended("sigkill", "Error"))
    assert [(k["pod"], k["limit"], k["cause"]) for k in allot("ooms", "-f", dump)["items"]] == [
        ("oom", 64 * MI, "limit")
    ]
    assert {f["object"]: f["evidence"]["oom"] for f in allot("findings", "-f", dump)["items"]} == {
        "Pod/default/oom": True,
        "Pod/default/sigkill": False,
    }


@pytest.mark.parametrize("severity, code", [("info", 1), ("warning", 1), ("critical", 0), ("fatal", 2)])
def test_fail_on(severity, code):
    assert run("allot", "findings", "-f", EXAMPLE, "--fail-on", severity).returncode == code
