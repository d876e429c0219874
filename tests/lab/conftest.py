import pytest

from harness.lab import KUBECONFIG, LAB, kubectl
from harness.programs import eventually, need


@pytest.fixture(autouse=True)
def clean_cluster():
    need(
        KUBECONFIG.exists(), "needs the lab: root, a cgroup v1 host, and micromamba or Kubernetes' programs in K8S_BIN"
    )
    yield
    for hold in LAB.glob("*.hold"):
        hold.unlink()
    kubectl("delete", "deployments,limitranges,pods", "--all", "--all-namespaces", "--force", "--grace-period", "0")


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("--kubeconfig", KUBECONFIG)


@pytest.fixture
def agent(programs, aggregator):
    started = programs.agent(aggregator, "--kubeconfig", KUBECONFIG, node="node-1")
    eventually(lambda: aggregator.items("nodes", node="node-1")[0]["usedSource"] == "agent")
    return started
