"""What a Node in a manifest sets off: DaemonSet pods that come or go, and evictions."""
import pytest

from harness.objects import container, deployment, node, pod

DEDICATED = {"key": "dedicated", "operator": "Exists"}


def cores(count):
    return container(requests={"cpu": str(count)})


def tainted(name, effect):
    return {**node(name), "spec": {"taints": [{"key": "dedicated", "effect": effect}]}}


def web(**spec):
    made = pod("web-1", cores(1), uid="web-1", nodeName="a", **spec)
    made["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "web", "controller": True}]
    return made


def daemon_set(**spec):
    return deployment("logs", None, cores(1), kind="DaemonSet", **spec)


@pytest.mark.parametrize("wanted, verdict", [(3, "yes"), (4, "no")])
def test_a_new_node_gets_its_daemon_set_pods_first(ask, wanted, verdict):
    cluster = [node("small", cpu="1"), daemon_set()]
    assert ask(cluster, [node("new"), pod("p", cores(wanted))])["verdict"] == verdict


def test_a_new_node_gets_no_pod_of_a_daemon_set_that_keeps_off_it(ask):
    cluster = [node("small", cpu="1"), daemon_set()]
    assert ask(cluster, [tainted("new", "NoSchedule"), pod("p", cores(4), tolerations=[DEDICATED])])["verdict"] == "yes"


def test_further_nodes_are_counted_after_those_pods(ask):
    cluster = [node("small", cpu="2"), daemon_set(nodeSelector={"logs": "yes"})]
    manifest = [node("new", labels={"logs": "yes"}), deployment("web", 3, cores(2))]
    assert len(ask(cluster, manifest, "--like", "small")["addedNodes"]) == 1


@pytest.mark.parametrize(
    "effect, tolerations, verdict",
    [
        ("NoSchedule", [], "yes"),
        ("NoExecute", [], "unknown"),
        ("NoExecute", [DEDICATED], "yes"),
        ("NoExecute", [{**DEDICATED, "effect": "NoExecute", "tolerationSeconds": 60}], "unknown"),
    ],
)
def test_a_new_taint_may_evict(ask, effect, tolerations, verdict):
    cluster = [node("a"), node("b"), web(tolerations=tolerations)]
    assert ask(cluster, [tainted("a", effect), pod("p", cores(4))])["verdict"] == verdict


def test_an_eviction_may_free_the_room_that_is_missing(ask):
    answer = ask([node("a"), web()], [tainted("a", "NoExecute"), pod("p", cores(4), tolerations=[DEDICATED])])
    assert [each["object"] for each in answer["unknown"]] == ["Node/a"]
    assert answer["verdict"] == "unknown"


def test_a_drain_shows_where_the_evicted_pods_go(ask):
    assert ask([node("a"), node("b"), web()], [tainted("a", "NoExecute")], "--drain", "a")["verdict"] == "yes"


@pytest.mark.parametrize(
    "before, after, verdict", [("no", "yes", "unknown"), ("yes", "no", "unknown"), ("no", "off", "yes")]
)
def test_a_new_label_may_start_or_stop_a_daemon(ask, before, after, verdict):
    cluster = [node("a", labels={"logs": before}), daemon_set(nodeSelector={"logs": "yes"})]
    assert ask(cluster, [node("a", labels={"logs": after}), pod("p", cores(4))])["verdict"] == verdict
