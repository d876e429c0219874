"""`--enforce sizing` on node-1. test_two_nodes.py has the kernel's side on cgroup v2."""
import pytest

from harness.lab import KUBECONFIG, api, create, get, kubectl
from harness.live_sizing import LARGE, SHRUNK, is_paused, pod_of, runs_with, sizing_policy, workload
from harness.objects import container, pod
from harness.openapi import check
from harness.programs import allot, eventually, run


def soon(check):
    return eventually(check, 180, 0.5)


@pytest.fixture
def aggregator(enforce, programs):
    started = enforce(flags=["--enforce", "sizing"])
    programs.agent(started, "--kubeconfig", KUBECONFIG, node="node-1")
    return started


def actions(aggregator, name):
    answer = aggregator.get("resizes", workload=name)
    check("GET", "/api/v1/resizes", 200, answer)
    return [each["action"] for each in answer["items"]]


def test_from_observing_to_deleting_the_policy(aggregator, tmp_path):
    create(workload("web", "node-1", tmp_path), sizing_policy("web", mode="observe"))
    soon(
        lambda: get("sizingpolicy", "web")["status"]["workloads"][0]["containers"]["main"]["requests"]
        == SHRUNK["requests"]
    )
    assert runs_with("web", LARGE) and actions(aggregator, "web") == []

    kubectl("patch", "sizingpolicy", "web", "--type", "merge", "-p", '{"spec": {"mode": "apply"}}')
    soon(lambda: runs_with("web", SHRUNK))
    assert get("deployment", "web")["metadata"]["generation"] == 1
    soon(lambda: "cpu request 300m -> 100m" in run("allot", "resizes", "-s", aggregator.url).stdout)

    kubectl("delete", "pod", pod_of("web")["metadata"]["name"])
    admitted = {**SHRUNK, "limits": SHRUNK["limits"] | {"memory": "64Mi"}}
    assert soon(lambda: pod_of("web"))["spec"]["containers"][0]["resources"] == admitted
    soon(lambda: runs_with("web", admitted) and actions(aggregator, "web") == ["resize", "admit"])

    kubectl("delete", "sizingpolicy", "web")
    soon(lambda: runs_with("web", LARGE) and "allot.dev/sizing" not in pod_of("web")["metadata"].get("annotations", {}))
    soon(lambda: actions(aggregator, "web") == ["resize", "admit", "restore"])
    assert pod_of("web")["status"]["containerStatuses"][0]["restartCount"] == 0


def test_an_undo_that_the_node_defers_opens_a_finding(aggregator, tmp_path):
    create(workload("web", "node-1", tmp_path), sizing_policy("web"))
    soon(lambda: runs_with("web", SHRUNK))
    cpu = aggregator.items("nodes", node="node-1")[0]["resources"]["cpu"]
    create(pod("squatter", container(requests={"cpu": f"{cpu['allocatable'] - 150}m"})))
    soon(lambda: get("pod", "squatter")["status"]["phase"] == "Running")
    (tmp_path / "go").touch()
    soon(lambda: is_paused("web") and aggregator.items("findings", type="resize-undo-blocked"))
    undone = "/api/v1/namespaces/default/events?fieldSelector=reason%3DResizeUndone"
    soon(lambda: any("throttled" in each["message"] for each in api("GET", undone)["items"]))
    kubectl("delete", "pod", "squatter")
    soon(lambda: runs_with("web", LARGE))


def test_cleanup_restores_the_templates_figures(aggregator, tmp_path):
    create(workload("web", "node-1", tmp_path), sizing_policy("web"))
    soon(lambda: runs_with("web", SHRUNK))
    aggregator.stop()
    traces = allot("cleanup", "--kubeconfig", KUBECONFIG)["items"]
    assert [each["problem"] for each in traces if each["kind"] == "resize"] == [None]
    soon(lambda: runs_with("web", LARGE))
