import json

import pytest

from harness.lab import KUBECONFIG, await_ready, cluster, create, get, kubeconfig_of, kubectl
from harness.objects import container, node, pod
from harness.programs import GI, ROOT, allot, eventually, run

YSJ = "example.com/ysj"


def capacity(name="node-1", resource=YSJ):
    return get("node", name)["status"]["capacity"].get(resource)


def set_capacity(name, resource, quantity):
    kubectl(
        "patch",
        "node",
        name,
        "--subresource",
        "status",
        "-p",
        json.dumps({"status": {"capacity": {resource: quantity}}}),
    )


def is_clean(name="node-1"):
    found = get("node", name)
    return "example.com" not in json.dumps([found["status"], found["metadata"].get("annotations")])


@pytest.fixture
def paper_node():
    create(node("paper", labels={"disk": "ssd"}))
    yield "paper"
    kubectl("delete", "node", "paper", "--ignore-not-found")


def test_a_pending_pod_runs_once_its_resource_is_registered(crds, aggregator, agent, cleanup):
    def resource(*args):
        return run("allot", "resource", *args, "--server", aggregator.url)

    create(pod("user", container(limits={YSJ: "200Gi"})))
    eventually(lambda: f"Insufficient {YSJ}" in get("pod", "user")["status"]["conditions"][0]["message"])
    kubectl("label", "node", "node-1", "disk=ssd", "--overwrite")
    cleanup.callback(kubectl, "label", "node", "node-1", "disk-")
    eventually(lambda: aggregator.items("nodes", labelSelector="disk=ssd"))
    assert (
        '"path":"/status/capacity/example.com~1ysj","value":"800Gi"'
        in resource("add", YSJ, "800Gi", "--dry-run").stdout
    )
    assert not get("extendedresources")["items"]

    assert resource("add", YSJ, "800Gi", "-l", "disk=ssd").returncode == 0
    assert get("extendedresources")["items"][0]["spec"] == {
        "resource": YSJ,
        "quantity": "800Gi",
        "nodeSelector": {"disk": "ssd"},
    }
    await_ready("user")
    eventually(lambda: aggregator.items("extendedresources")[0]["nodes"][0]["requested"])
    eventually(lambda: aggregator.items("extendedresources")[0]["nodes"][0]["state"] == "ready")
    (state,) = aggregator.items("extendedresources")[0]["nodes"]
    assert [state[key] for key in ("state", "wanted", "applied", "allocatable", "requested")] == [
        "ready",
        800 * GI,
        800 * GI,
        800 * GI,
        200 * GI,
    ]
    assert aggregator.items("nodes", node="node-1")[0]["resources"][YSJ]["free"] == 600 * GI
    assert agent.log.count("patched") == 1

    # With the aggregator away, and the agent just started, it is still put back.
    aggregator.kill()
    agent.kill()
    agent.start()
    set_capacity("node-1", YSJ, "0")
    eventually(lambda: capacity() == "800Gi")
    started = get("lease", "node-1", "-n", "kube-node-lease")["spec"]["renewTime"]
    cluster("restart", "kubelet")
    aggregator.start()
    eventually(lambda: get("lease", "node-1", "-n", "kube-node-lease")["spec"]["renewTime"] != started)
    agent.wait_for_reports(12)  # The kubelet writes the Node's status every ten seconds.
    eventually(lambda: capacity() == get("node", "node-1")["status"]["allocatable"][YSJ] == "800Gi")
    assert get("pod", "user")["status"]["phase"] == "Running"
    assert '"remove"' not in agent.log

    for change in (("add", YSJ, "100Gi"), ("remove", YSJ), ("add", YSJ, "800Gi", "-l", "disk=other")):
        refused = resource(*change)
        assert refused.returncode == 1 and "its pods request 200Gi" in refused.stderr
    assert resource("remove", YSJ, "--force").returncode == 0
    eventually(is_clean, 40, 0.5)
    assert resource("remove", YSJ).returncode == 0
    eventually(lambda: not aggregator.items("extendedresources"))


def test_the_object_follows_labels_and_a_recreated_node(crds, programs, aggregator, paper_node):
    agent = programs.agent(aggregator, "--kubeconfig", KUBECONFIG, node=paper_node)
    scratch = "example.com/scratch"
    kubectl("apply", "-f", ROOT / "examples/extended-resource.yaml")
    eventually(lambda: capacity(paper_node, scratch) == "800Gi")
    kubectl("label", "node", paper_node, "disk-")
    eventually(lambda: capacity(paper_node, scratch) is None)
    kubectl("delete", "node", paper_node)
    create(node(paper_node, labels={"disk": "ssd"}))
    eventually(lambda: capacity(paper_node, scratch) == "800Gi")

    kubectl("patch", "extendedresource", "scratch", "--type", "merge", "-p", '{"spec":{"quantity":"100m"}}')
    eventually(lambda: "whole numbers" in aggregator.get("extendedresources")["warnings"][0])
    agent.wait_for_reports(3)
    assert capacity(paper_node, scratch) == "800Gi"
    refused = kubectl(
        "patch", "extendedresource", "scratch", "--type", "merge", "-p", '{"spec":{"resource":"x"}}', check=False
    )
    assert "needs a domain" in refused.stderr
    kubectl("delete", "extendedresource", "scratch")
    eventually(lambda: capacity(paper_node, scratch) is None)


def test_without_the_crd_a_lost_database_removes_nothing(programs, aggregator, paper_node):
    agent = programs.agent(aggregator, "--kubeconfig", KUBECONFIG, node=paper_node)
    set_capacity(paper_node, "example.com/plugin", "2")
    for name in (YSJ, "example.com/plugin"):
        status, answer = aggregator.request("POST", "/api/v1/extendedresources", {"resource": name, "quantity": 4})
        assert status == 200 and "lacks the ExtendedResource CRD" in answer["warnings"][0]
    eventually(lambda: capacity(paper_node) == "4")
    assert capacity(paper_node, "example.com/plugin") == "2"
    plugin = {"resource": "example.com/plugin"}
    eventually(lambda: "device plugin" in aggregator.items("extendedresources", **plugin)[0]["nodes"][-1]["error"])

    agent.stop()
    fresh = programs.aggregator("--kubeconfig", KUBECONFIG)
    programs.agent(fresh, "--kubeconfig", KUBECONFIG, node=paper_node).wait_for_reports(4)
    assert capacity(paper_node) == "4"
    allot("resource", "remove", YSJ, "--server", fresh.url)
    eventually(lambda: capacity(paper_node) is None)
    assert capacity(paper_node, "example.com/plugin") == "2"


def test_the_flag_needs_no_aggregator(programs, paper_node, tmp_path):
    config = kubeconfig_of("allot-agent", tmp_path / "config")
    agent = programs.agent(None, "--kubeconfig", config, "--extended-resource", f"{YSJ}=3", node=paper_node)
    eventually(lambda: capacity(paper_node) == "3")
    agent.stop()
    programs.agent(None, "--kubeconfig", config, "--extended-resource", "example.com/other=1", node=paper_node)
    eventually(lambda: (capacity(paper_node), capacity(paper_node, "example.com/other")) == (None, "1"))


def test_the_api_servers_refusal_is_listed(programs, aggregator, paper_node, tmp_path):
    programs.agent(aggregator, "--kubeconfig", kubeconfig_of("allot-aggregator", tmp_path / "config"), node=paper_node)
    allot("resource", "add", YSJ, "1", "--server", aggregator.url)
    eventually(lambda: aggregator.items("extendedresources")[0]["nodes"][-1]["state"] == "failed")
    assert 'cannot patch resource "nodes/status"' in aggregator.items("extendedresources")[0]["nodes"][-1]["error"]
