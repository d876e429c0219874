"""Pods under gVisor and Kata, on trees as those leave them, and in reports as an agent of release 0.1.0 sends them."""
import time

import pytest

from harness.history import HOUR, cgroups_of, replica, send
from harness.objects import node, report, save, stamp
from harness.programs import MI, by, eventually, run
from harness.tree import Tree

POD = "/kubepods.slice/kubepods-podweb.slice"
MAIN, SANDBOX = "a" * 64, "b" * 64


@pytest.fixture
def aggregator(programs, tmp_path):
    running = {"running": {"startedAt": stamp(time.time() - 4 * HOUR)}}
    status = {"containerStatuses": [{"name": "main", "containerID": f"containerd://{MAIN}", "state": running}]}
    web = replica("web", limits={"cpu": "200m", "memory": "400Mi"}, status={"phase": "Running", **status})
    return programs.aggregator("-f", save(tmp_path / "cluster.yaml", node("n"), web))


def assert_only_the_pod_is_measured(aggregator, **query):
    (web,) = aggregator.items("pods", **query)
    (main,) = web["containers"]
    assert (web["sandboxed"], web["resources"]["memory"]["used"]) == (True, 380 * MI)
    assert (main["resources"]["memory"]["used"], main["resources"]["cpu"]["used"], main["enforced"]) == (None,) * 3
    points = aggregator.items("history", namespace="default", pod="web", container="main")
    assert {point["resources"]["memory"]["used"] for point in points} <= {None}
    (advice,) = aggregator.items("recommendations", minHistory="0s", **query)
    assert (advice["patch"], advice["resources"]["memory"]["recommendedLimit"]) == (None, None)


@pytest.mark.parametrize("runtime", ["gvisor", "kata"])
def test_the_pods_cgroup_is_the_truth(programs, aggregator, tmp_path, runtime):
    tree = Tree(tmp_path / "tree")
    tree.add("/kubepods.slice", used=380 * MI)
    tree.add(POD, used=380 * MI, limit=400 * MI, quota=20000, weight=8)
    if runtime == "gvisor":
        tree.add(f"{POD}/cri-containerd-{SANDBOX}.scope", used=380 * MI, weight=1)
        tree.add(f"{POD}/cri-containerd-{MAIN}.scope", populated=False)
    else:
        tree.add(f"{POD}/kata_{SANDBOX}", used=380 * MI)
    (tmp_path / "containers").mkdir()
    (tmp_path / f"containers/web_default_main-{MAIN}.log").symlink_to("../pods/default_web_web/main/0.log")
    programs.agent(aggregator, "--cgroup-root", tree.root, "--log-dir", tmp_path, node="n").wait_for_reports(2)

    eventually(lambda: assert_only_the_pod_is_measured(aggregator) or True)
    eventually(lambda: assert_only_the_pod_is_measured(aggregator, at=stamp(time.time())) or True)
    (near,) = eventually(lambda: aggregator.items("findings", type="memory-near-limit"))
    assert near["message"].startswith("The pod uses 380Mi of its 400Mi")
    assert aggregator.items("findings", type="drift") == []
    assert eventually(lambda: by("path", aggregator.items("cgroups"))[POD])["cpuUnderContention"] == 200
    eventually(lambda: "sandbox" in run("allot", "pods", "-c", "--server", aggregator.url).stdout)
    assert "sandbox" in run("allot", "recommend", "--server", aggregator.url).stdout


def test_an_old_agents_zeros_are_not_believed(aggregator):
    whole, main = cgroups_of("web", 50, 380 * MI, cpuLimit=200, memoryLimit=400 * MI)
    zeros = dict.fromkeys(["cpuUsed", "cpuPeak", "cpuSeconds", "memoryUsed", "memoryPeak"], 0)
    main |= {**zeros, "containerId": MAIN, "cpuLimit": None, "memoryLimit": None}
    for age in 3 * HOUR, HOUR, 0:
        send(aggregator, report("n", time.time() - age, [whole, main], intervalSeconds=600))
    assert_only_the_pod_is_measured(aggregator)


def test_the_kill_of_a_sandbox_is_one_record_with_pod_status(programs, tmp_path):
    ended = {"reason": "OOMKilled", "exitCode": 137, "containerID": "containerd://c0", "finishedAt": stamp(time.time())}
    state = {"name": "main", "containerID": f"containerd://{MAIN}", "lastState": {"terminated": ended}}
    web = replica("web", limits={"memory": "400Mi"}, status={"phase": "Running", "containerStatuses": [state]})
    aggregator = programs.aggregator("-f", save(tmp_path / "cluster.yaml", node("n"), web))
    whole, main = cgroups_of("web", 0, 0, populated=False)
    send(aggregator, report("n", time.time(), [whole, main], intervalSeconds=600))
    kill = {"id": "k", "time": ended["finishedAt"], "podUid": "web", "containerId": SANDBOX, "sources": ["cgroup"]}
    send(aggregator, report("n", time.time(), [whole, main], intervalSeconds=600, kills=[kill]))
    (record,) = aggregator.items("ooms")
    assert (record["container"], record["sources"]) == ("main", ["cgroup", "pod-status"])
