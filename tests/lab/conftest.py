import base64

import pytest
import yaml

from harness.lab import KUBECONFIG, LAB, await_api_server, create, get, kubeconfig_of, kubectl, lacks, need_lab, worker
from harness.objects import pod, policy, subset
from harness.pools import admitted
from harness.programs import ROOT, eventually, need


def clean_up():
    for hold in LAB.glob("*.hold"):
        hold.unlink()
    for manifest in LAB.glob("static-pods/*.yaml"):
        manifest.unlink()
    await_api_server()
    kubectl("delete", "mutatingwebhookconfigurations", "--all")
    kubectl("delete", "deployments,replicasets,daemonsets,hpa,quota,limitranges,pdb", "--all", "--all-namespaces")
    for namespace in get("namespaces")["items"]:
        kubectl("delete", "--raw", f"/api/v1/namespaces/{namespace['metadata']['name']}/pods?gracePeriodSeconds=0")
    kubectl("delete", "--raw", "/api/v1/nodes?labelSelector=paper")


@pytest.fixture(autouse=True)
def clean_cluster():
    need_lab()
    yield
    clean_up()


@pytest.fixture(scope="module")
def node_2():
    """The node with cgroup v2. It takes minutes to boot, so the tests that need it belong in one module."""
    need_lab()
    need(not lacks("worker"), f"the lab's second node lacks {lacks('worker')}")
    try:
        worker("up")
        yield "node-2"
    finally:
        clean_up()
        worker("down")


@pytest.fixture
def crds():
    kubectl("apply", "-f", ROOT / "chart/crds")
    kubectl("wait", "--for", "condition=Established", "-f", ROOT / "chart/crds")
    yield
    kubectl("delete", "-f", ROOT / "chart/crds")


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("--kubeconfig", KUBECONFIG)


@pytest.fixture
def agent(programs, aggregator):
    started = programs.agent(aggregator, "--kubeconfig", KUBECONFIG, node="node-1")
    eventually(lambda: aggregator.items("nodes", node="node-1")[0]["usedSource"] == "agent")
    return started


@pytest.fixture
def enforce(crds, programs, tmp_path):
    """Starts an aggregator with the example's rights, behind the example's webhook configuration."""

    def start(*objects, flags=()):
        if objects:
            create(*objects)
        aggregator = programs.aggregator(
            "--kubeconfig",
            kubeconfig_of("allot-aggregator", tmp_path / "config"),
            "--enforce",
            "placement,scaling,domains",
            *flags,
            "--webhook-listen",
            "127.0.0.1:7743",
            "--webhook-cert",
            LAB / "tls.crt",
            "--webhook-key",
            LAB / "tls.key",
        )
        config = yaml.safe_load((ROOT / "examples/webhook.yaml").read_text())
        config["webhooks"][0]["clientConfig"] = {
            "url": "https://127.0.0.1:7743",
            "caBundle": base64.b64encode((LAB / "tls.crt").read_bytes()).decode(),
        }
        create(config, policy("probe", subset("none")))
        eventually(lambda: admitted(pod("probe", labels={"app": "probe"}))["schedulingGates"])
        return aggregator

    yield start
    kubectl("delete", "mutatingwebhookconfiguration", "allot", "--ignore-not-found")
