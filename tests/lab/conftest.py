import pytest

from harness.lab import KUBECONFIG, LAB, get, kubectl
from harness.programs import ROOT, eventually, need


@pytest.fixture(autouse=True)
def clean_cluster():
    need(
        KUBECONFIG.exists(), "needs the lab: root, a cgroup v1 host, and micromamba or Kubernetes' programs in K8S_BIN"
    )
    yield
    for hold in LAB.glob("*.hold"):
        hold.unlink()
    kubectl(
        "delete", "deployments,replicasets,daemonsets,limitranges,poddisruptionbudgets", "--all", "--all-namespaces"
    )
    for namespace in get("namespaces")["items"]:
        kubectl("delete", "--raw", f"/api/v1/namespaces/{namespace['metadata']['name']}/pods?gracePeriodSeconds=0")
    kubectl("delete", "--raw", "/api/v1/nodes?labelSelector=paper")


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
