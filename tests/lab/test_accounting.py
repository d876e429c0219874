import json
import random
from pathlib import Path

import pytest

from harness.lab import KUBECONFIG, LAB, await_ready, create, described, get, kubectl
from harness.objects import container, node, pod, save
from harness.programs import MI, allot, by, eventually

SMALL = {"cpu": "100m", "memory": "32Mi"}


def sums(item):
    """As kubectl shows them: it has 0 for "no limit"."""
    return {
        name: (figures["requested"], figures["limits"] or 0)
        for name, figures in item["resources"].items()
        if name != "pods" and (figures["requested"] or figures["limits"])
    }


def kubectl_sums(name):
    return {resource: pair for resource, pair in described(name).items() if any(pair)}


def kernel_value(controller, path, name):
    return int(Path(f"/sys/fs/cgroup/{controller}{path}/{name}").read_text())


def test_real_pods_equal_kubectl_and_the_kernel(aggregator, agent, figure):
    create(
        pod("guaranteed", container(limits=SMALL)),
        pod("besteffort"),
        pod("busy", container(requests={"cpu": "200m"}, limits={"cpu": "200m"}, script="while :; do :; done")),
        pod(
            "staged",
            container(requests={"cpu": "50m", "memory": "16Mi"}, limits=SMALL),
            initContainers=[
                container("proxy", limits=SMALL, restartPolicy="Always"),
                container("setup", limits={"cpu": "400m", "memory": "20Mi"}, script="true"),
            ],
        ),
        pod("done", container(limits=SMALL, script="true"), restartPolicy="Never"),
    )
    save(LAB / "static-pods/static.yaml", pod("static", container(limits=SMALL)))
    try:
        eventually(lambda: get("pod", "static-node-1"), 40, 1)
        await_ready("guaranteed", "besteffort", "busy", "staged", "static-node-1")
        eventually(lambda: get("pod", "done")["status"]["phase"] == "Succeeded")

        def running():
            pods = by("name", aggregator.items("pods"))
            assert pods.pop("done")["resources"]["cpu"]["used"] is None
            assert all(p["containers"][-1]["resources"]["cpu"]["used"] is not None for p in pods.values())
            return len(pods) == 5 and pods

        pods = eventually(running)
        (ours,) = aggregator.items("nodes", node="node-1")
        assert sums(ours) == kubectl_sums("node-1")
    finally:
        (LAB / "static-pods/static.yaml").unlink()
    assert ours["pods"] == 5
    assert pods["staged"]["setByInitContainer"] == {"cpu": "setup", "memory": "setup"}

    checked = 0
    for name, item in pods.items():
        assert item["qos"] == get("pod", name)["status"]["qosClass"]
        for each in item["containers"]:
            if each["type"] == "init" or name.startswith("static"):
                continue
            path, enforced, figures = each["cgroup"], each["enforced"], each["resources"]
            quota = kernel_value("cpu", path, "cpu.cfs_quota_us")
            memory = kernel_value("memory", path, "memory.limit_in_bytes")
            assert enforced["cpuShares"] == kernel_value("cpu", path, "cpu.shares")
            assert enforced["cpuLimit"] == figures["cpu"]["limits"] == (quota // 100 if quota > 0 else None)
            assert enforced["memoryLimit"] == figures["memory"]["limits"] == (memory if memory < 2**62 else None)
            assert each["cpuUnderContention"] <= (enforced["cpuLimit"] or 10**9)
            checked += 1
    assert checked == 5

    def busy_use():
        points = aggregator.items("history", pod="busy", step="5s")[1:-1]
        cpu = points[-1]["resources"]["cpu"]
        assert cpu["used"] == pytest.approx(200, rel=0.05)  # While pods start, it may really get less.
        return cpu

    cpu = eventually(busy_use, 60, 1)
    figure(f"a busy pod limited to 200m shows {cpu['used']}m")
    assert cpu["limits"] == 200
    eventually(lambda: "Pod/default/busy" in by("object", aggregator.items("findings", type="cpu-throttling")))


def random_container(rng, name, **more):
    requests, limits = {}, {}
    for resource, unit in (
        ("cpu", rng.choice(["{}m", "0.{}", "{}e-3"])),
        ("memory", rng.choice(["{}Mi", "{}M", "{}e6"])),
        ("ephemeral-storage", "{}Ki"),
    ):
        low = rng.randint(100, 400)
        if rng.random() < 0.5:
            requests[resource] = unit.format(low)
        if rng.random() < 0.5:
            limits[resource] = unit.format(rng.choice([low, rng.randint(low, 900)]))
    if rng.random() < 0.2:
        limits["example.com/dongle"] = rng.randint(1, 3)
    if rng.random() < 0.2 and "memory" in limits:
        limits["hugepages-2Mi"] = f"{2 * rng.randint(1, 9)}Mi"
    return container(name, requests, limits, **more)


def random_pod(rng, name, node_name):
    inits = [
        random_container(rng, f"i{i}", **rng.choice([{}, {"restartPolicy": "Always"}]))
        for i in range(rng.choice([0, 0, 1, 2, 4]))
    ]
    return pod(
        name,
        *[random_container(rng, f"c{i}") for i in range(rng.randint(1, 3))],
        initContainers=inits,
        namespace=rng.choice(["default", "ranged"]),
        nodeName=node_name,
        **rng.choice([{}, {}, {"runtimeClassName": "heavy"}]),
    )


def test_random_pods_agree_raw_defaulted_and_by_kubectl(tmp_path):
    rng = random.Random(7)
    nodes = [node(f"paper-{i}", **{"example.com/dongle": "99", "hugepages-2Mi": "1Gi"}) for i in range(20)]
    context = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ranged"}},
        {
            "apiVersion": "node.k8s.io/v1",
            "kind": "RuntimeClass",
            "metadata": {"name": "heavy"},
            "handler": "runc",
            "overhead": {"podFixed": {"cpu": "25m", "memory": "7Mi"}},
        },
        {
            "apiVersion": "v1",
            "kind": "LimitRange",
            "metadata": {"name": "defaults", "namespace": "ranged"},
            "spec": {
                "limits": [
                    {
                        "type": "Container",
                        "max": {"cpu": "2"},
                        "default": {"memory": "1Gi"},
                        "defaultRequest": {"memory": "50Mi"},
                        "min": {"ephemeral-storage": "1Ki"},
                    }
                ]
            },
        },
    ]
    pods = [random_pod(rng, f"p{i}", f"paper-{i % 20}") for i in range(600)]  # More than a page of a list.
    create(*nodes, *context)
    try:
        eventually(lambda: get("serviceaccount", "default", "-n", "ranged"))
        create(*pods)
        (tmp_path / "dump.yaml").write_text(kubectl("get", "nodes,pods", "-A", "-o", "yaml"))
        sources = [
            ("-f", save(tmp_path / "raw.yaml", *pods, *context, *nodes)),
            ("-f", tmp_path / "dump.yaml"),
            ("--kubeconfig", KUBECONFIG),
        ]
        expected = {each["metadata"]["name"]: kubectl_sums(each["metadata"]["name"]) for each in nodes}
        classes = {each["metadata"]["name"]: each["status"]["qosClass"] for each in get("pods", "-A")["items"]}
        for source in sources:
            assert {n["name"]: sums(n) for n in allot("nodes", *source)["items"] if n["name"] in expected} == expected
            assert {p["name"]: p["qos"] for p in allot("pods", "-A", *source)["items"]} == classes
    finally:
        kubectl("delete", "--raw", "/api/v1/namespaces/default/pods")
        kubectl("delete", "--raw", "/api/v1/namespaces/ranged/pods")
        kubectl("delete", "node", *[each["metadata"]["name"] for each in nodes])


def test_pod_level_resources_are_defaulted_as_by_the_api_server(tmp_path):
    small = container(requests={"cpu": "100m"})
    pods = [
        pod("limits-only", small, resources={"limits": {"cpu": "1", "memory": "64Mi"}}),
        pod("requests-only", small, resources={"requests": {"cpu": "300m"}}),
        pod("equal", container(), resources={"limits": {"cpu": "200m", "memory": "64Mi"}}),
    ]
    create(*pods)
    raw = by("name", allot("pods", "-f", save(tmp_path / "raw.yaml", *pods))["items"])
    for live in allot("pods", "--kubeconfig", KUBECONFIG)["items"]:
        assert sums(live) == sums(raw[live["name"]])
        assert raw[live["name"]]["qos"] == get("pod", live["name"])["status"]["qosClass"]
    assert sums(raw["limits-only"]) == {"cpu": (100, 1000), "memory": (64 * MI, 64 * MI)}


@pytest.mark.parametrize(
    "requests",
    [
        "{<<: *base, cpu: 2}",
        "{cpu: 2, <<: *base}",
        "{<<: [{cpu: 3}, *base]}",
        "{cpu: 1, cpu: 4}",
        "{cpu: 010}",
        "{cpu: 0x10, memory: 1_000}",
        "{cpu: 1e-1, memory: 1.5e3}",
        "{cpu: .5, memory: 1288490188800m}",
        "{cpu: }",
    ],
)
def test_yaml_reads_as_in_kubectl(requests):
    manifest = (
        "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: ["
        "{name: a, image: i, resources: {requests: &base {cpu: 1, memory: 1Mi}}},"
        f"{{name: b, image: i, resources: {{requests: {requests}}}}}]}}}}"
    )
    manifest = "---\n" + manifest  # kubectl takes a leading brace for JSON.
    accepted = kubectl("create", "--dry-run=server", "--validate=false", "-o", "json", "-f", "-", stdin=manifest)
    assert json.loads(accepted)["metadata"]["uid"]
    theirs, ours = (allot("pods", "-f", "-", stdin=text)["items"][0]["resources"] for text in (accepted, manifest))
    assert ours == theirs
