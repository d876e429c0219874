"""What the agent does with a report that fails: it never blocks the others, and a passing failure loses nothing."""
import json
import time

import pytest

from harness.objects import report
from harness.programs import ROOT, eventually
from harness.roles import bearer
from harness.stub_aggregator import HANG_UP, StubAggregator, refusal
from harness.tree import Tree

OLD = json.loads((ROOT / "tests/samples/0.1/refusals.json").read_text())
REJECTED = "allot_agent_reports_rejected_total"


def cases(table):
    return pytest.mark.parametrize("answer", table.values(), ids=table.keys())


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path / "tree")
    made.add("/db.service", 5, 10)
    return made


@pytest.fixture
def stub():
    with StubAggregator() as started:
        yield started


@pytest.fixture
def agent(stub, programs, tree):
    return programs.agent(stub, "--cgroup-root", tree.root, "--no-kernel-log", interval="100ms")


def wait_for_more(reports, count):
    wanted = len(reports) + count
    eventually(lambda: len(reports) >= wanted)


@cases(
    {
        "a 403 from 0.1": OLD["wrong-node"],
        "an internal error": refusal(500, "internal"),
        "a proxy's 413": {"status": 413, "body": "too large"},
        "a lost connection": HANG_UP,
        "another server's 200": {"status": 200, "body": {}},
    }
)
def test_a_kill_that_always_fails_blocks_nothing_and_is_kept(answer, stub, agent, tree):
    stub.refuse_kills(answer)
    tree.count_kills("/db.service", 1)
    eventually(lambda: len(stub.refused) >= 4)
    wait_for_more(stub.accepted, 5)
    assert agent.metric("allot_agent_connected") == 1
    stub.refuse_kills(None)
    assert len(eventually(stub.kills)) == 1
    assert agent.metric(REJECTED) == 0


@cases(
    {
        "malformed": refusal(400, "bad_request", "malformed-report"),
        "too large": refusal(413, "too_large", "malformed-report"),
        "another node's": refusal(403, "forbidden", "wrong-node"),
        "malformed for 0.1": OLD["malformed"],
        "too large for 0.1": OLD["too-large"],
    }
)
def test_a_kill_that_can_never_be_accepted_is_set_aside(answer, stub, agent, tree, tmp_path):
    stub.refuse_kills(answer)
    tree.count_kills("/db.service", 1)
    eventually(lambda: agent.metric(REJECTED) == 1)
    assert [path.name[0] for path in (tmp_path / "state-host/spool/rejected").iterdir()] == ["k"]
    wait_for_more(stub.accepted, 5)


@cases(
    {
        "another node's token": refusal(403, "forbidden", "wrong-node"),
        "a wrong token for 0.1": OLD["wrong-token"],
        "a wrong role for 0.1": OLD["wrong-role"],
        "plain HTTP on a TLS port of 0.1": OLD["plain-http-on-a-tls-port"],
    }
)
def test_a_passing_refusal_of_every_report_loses_none(answer, stub, agent, tree):
    wait_for_more(stub.accepted, 1)
    stub.refuse = lambda _: answer
    tree.count_kills("/db.service", 1)
    eventually(lambda: len(stub.refused) >= 5 and agent.metric("allot_agent_kills_total") == 1)
    assert agent.metric("allot_agent_connected") == 0
    stub.refuse = lambda _: None
    made = int(agent.metric("allot_agent_reports_total"))
    eventually(lambda: {each["sequence"] for each in stub.accepted} >= set(range(1, made + 2)))
    assert len(stub.kills()) == 1 and agent.metric(REJECTED) == 0


def test_a_kill_from_before_a_node_was_renamed_blocks_no_measurement(programs, tree, tmp_path):
    token = "node-0123456789abcd"
    (tmp_path / "tokens").write_text(f"node new {token}\nreader rita reader-0123456789ab\n")
    aggregator = programs.aggregator("--tokens", tmp_path / "tokens")
    flags = "--token", token, "--cgroup-root", tree.root, "--no-kernel-log"
    old = programs.agent(aggregator, *flags, node="old")
    tree.count_kills("/db.service", 1)
    eventually(lambda: list((tmp_path / "state-old/spool").glob("k-*.zst")))
    old.kill()
    assert aggregator.request("POST", "/api/v1/reports", report("old", time.time()), bearer(token))[0] == 403

    (tmp_path / "state-old").rename(tmp_path / "state-new")
    programs.agent(aggregator, *flags, node="new", interval="100ms")
    aggregator.headers = bearer("reader-0123456789ab")
    eventually(lambda: [node["name"] for node in aggregator.items("nodes")] == ["new"])
