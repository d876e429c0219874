"""An agent without a Node is on a plain host, which is no room for pods, or else its Node was deleted."""
import queue
import time

import pytest

from harness.api_server import ApiServer
from harness.history import cgroups_of, send
from harness.objects import node, report, stamp
from harness.programs import by, eventually, run


@pytest.fixture
def api():
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node("kept"), node("gone")]
        server.events["/api/v1/nodes"] = queue.Queue()
        yield server


@pytest.fixture
def aggregator(programs, api, tmp_path):
    started = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"))
    eventually(lambda: started.items("history", node="gone"))
    return started


def kinds(aggregator, **query):
    return {each["name"]: each["kind"] for each in aggregator.items("nodes", **query)}


def send_last_report(aggregator, name, cgroups=()):
    """After it, the agent soon counts as silent."""
    send(aggregator, report(name, time.time(), cgroups, intervalSeconds=0.1))


def assert_only_the_plain_host_is_missed(aggregator):
    eventually(lambda: aggregator.items("findings", type="agent-silent"))
    assert kinds(aggregator) == {"host": "host", "kept": "node"}
    assert [each["node"] for each in aggregator.items("findings", type="agent-silent")] == ["host"]
    samples = [line for line in aggregator.request("GET", "/metrics")[1].splitlines() if 'node="gone"' in line]
    assert samples == []
    assert not [text for text in aggregator.get("ooms")["warnings"] if "gone" in text]
    assert aggregator.items("cluster")[0]["resources"]["cpu"]["free"] == 4000


def test_a_deleted_node_is_gone_at_once_and_stays_so(aggregator, api):
    send_last_report(aggregator, "gone")
    before = time.time()
    time.sleep(0.01)  # History has whole milliseconds.
    del api.lists["/api/v1/nodes"][1]
    deleted = node("gone")
    deleted["metadata"]["resourceVersion"] = "11"
    api.events["/api/v1/nodes"].put({"type": "DELETED", "object": deleted})
    eventually(lambda: kinds(aggregator).get("gone") != "node")

    send_last_report(aggregator, "gone")  # Its agent goes on for a while.
    assert kinds(aggregator) == {"kept": "node"}
    send_last_report(aggregator, "host")
    assert_only_the_plain_host_is_missed(aggregator)
    after = time.time()
    for _ in range(2):
        assert kinds(aggregator, at=stamp(before)) == {"gone": "node", "kept": "node"}
        assert kinds(aggregator, at=stamp(after)) == {"host": "host", "kept": "node"}
        assert aggregator.items("cluster", at=stamp(after))[0]["hosts"]["nodes"] == 1
        aggregator.stop()
        aggregator.start()
        assert_only_the_plain_host_is_missed(aggregator)


def test_a_node_that_was_deleted_while_the_aggregator_was_down(aggregator, api):
    send_last_report(aggregator, "gone")
    aggregator.stop()
    del api.lists["/api/v1/nodes"][1]
    aggregator.start()
    send_last_report(aggregator, "gone")
    send_last_report(aggregator, "never-listed", cgroups_of("uid", 100))
    send_last_report(aggregator, "host")
    assert_only_the_plain_host_is_missed(aggregator)


def test_plain_hosts_are_added_up_and_shown_apart(aggregator):
    for name in "kept", "host":
        send(aggregator, report(name, time.time(), intervalSeconds=3600))
    (total,) = aggregator.items("cluster")
    cpu = total["resources"]["cpu"]
    assert (total["nodes"], cpu["allocatable"], cpu["free"], cpu["used"]) == (2, 8000, 8000, 100)
    cpu = total["hosts"]["resources"]["cpu"]
    assert (total["hosts"]["nodes"], cpu["capacity"], cpu["free"], cpu["used"]) == (1, 4000, None, 100)
    groups = by("kind", aggregator.items("nodes", groupBy="pool"))
    assert {kind: group["resources"]["cpu"]["free"] for kind, group in groups.items()} == {"node": 8000, "host": None}
    assert max(point["resources"]["cpu"]["allocatable"] or 0 for point in aggregator.items("history")) == 8000
    assert (aggregator.metric("allot_plain_host"), aggregator.metric("allot_plain_host", node="host")) == (1, 1)

    for command in ["nodes"], ["cluster"], ["nodes", "--group-by", "pool"]:
        in_cluster, beside = run("allot", *command, "--server", aggregator.url).stdout.split("PLAIN HOST")
        assert "host" not in in_cluster and "kept" not in beside and "no room for pods" in beside


def test_without_a_cluster_the_hosts_are_the_total(programs):
    aggregator = programs.aggregator()
    send(aggregator, report("host", time.time(), intervalSeconds=3600))
    (total,) = aggregator.items("cluster")
    assert (total["nodes"], total["resources"]["cpu"]["capacity"], total["hosts"]) == (1, 4000, None)
