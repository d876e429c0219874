"""A Node in a manifest has the room that the real DaemonSet controller leaves on it."""
import json

from harness.lab import KUBECONFIG, add_nodes, create, get
from harness.objects import container, deployment, node, save
from harness.programs import eventually, run

CORE = container(requests={"cpu": "1"})
ON_PAPER = {"paper": "yes"}


def scheduled(app):
    """The condition PodScheduled of each pod that has one."""
    pods = get("pods", "-l", f"app={app}")["items"]
    conditions = [condition for pod in pods for condition in pod["status"].get("conditions", [])]
    return sorted(condition["status"] for condition in conditions if condition["type"] == "PodScheduled")


def test_a_new_node_gets_its_daemon_set_pods_first(tmp_path):
    logs = deployment("logs", None, CORE, kind="DaemonSet", nodeSelector=ON_PAPER)
    del logs["spec"]["replicas"]
    create(logs)
    new, web = node("paper", cpu="4", labels=dict(ON_PAPER)), deployment("web", 4, CORE, nodeSelector=ON_PAPER)

    done = run("allot", "place", save(tmp_path / "new.yaml", new, web), "--kubeconfig", KUBECONFIG, "-o", "json")
    answer = json.loads(done.stdout)
    assert (answer["verdict"], len(answer["items"][0]["add"]), len(answer["items"][0]["pending"])) == ("no", 3, 1)

    add_nodes(new)
    eventually(lambda: scheduled("logs") == ["True"], 90)
    create(web)
    eventually(lambda: scheduled("web") == ["False", "True", "True", "True"], 90)
