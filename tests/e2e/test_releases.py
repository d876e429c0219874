"""Agents and aggregators of different releases.

For each release, tests/samples has a report, its receipt, and the aggregator's refusals. test_delivery.py plays those
refusals to the agent.
"""
import copy
import json
import re
import time

import pytest

from harness.objects import SEQUENCE, stamp
from harness.programs import ROOT, eventually
from harness.roles import bearer
from harness.stub_aggregator import StubAggregator, refusal
from harness.tree import Tree

RELEASES = sorted((ROOT / "tests/samples").glob("[0-9]*"))
# Their keys are names, not fields.
MAPS = {"resourceErrors", "set"}
REQUIRED = re.compile(
    r"node|spool|sequence|time|capacity.*|cgroups\.0\.path|kills\.0\.(id|time|memory\.0\.\w+|largest\.0\.used)"
)

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def sample(release, name):
    text = (release / f"{name}.json").read_text()
    return json.loads(re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z", stamp(time.time()), text))


def fields(value, path=()):
    """Each field's path and value. An array's first item stands for all."""
    members = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    for key, member in members:
        if isinstance(key, str):
            yield (*path, key), member
        if key not in MAPS:
            yield from fields(member, (*path, key))


def without(value, path):
    holder = value = copy.deepcopy(value)
    for key in path[:-1]:
        holder = holder[key]
    del holder[path[-1]]
    return value


def from_the_future(value):
    if isinstance(value, list):
        return [from_the_future(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {"novelty": {"of": [1, None]}} | {k: v if k in MAPS else from_the_future(v) for k, v in value.items()}


def assert_keeps(old, new):
    """Each field of `old` is still there, and where both have a value it is of the same type."""
    kinds = {bool: "boolean", int: "number", float: "number"}
    now = dict(fields(new))
    for path, value in fields(old):
        if path[:-2] in now and now[path[:-2]] == []:
            continue
        assert path in now
        assert (
            None in (value, now[path]) or len({kinds.get(type(it), type(it)) for it in (value, now[path])}) == 1
        ), path


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path / "tree")
    made.add("/db.service", 5, 10)
    return made


@each_release
def test_the_aggregator_reads_older_and_newer_reports(release, programs):
    aggregator = programs.aggregator("-f", ROOT / "examples/cluster.yaml")
    report = sample(release, "report")
    status, receipt = aggregator.request("POST", "/api/v1/reports", from_the_future(report))
    assert status == 200
    assert_keeps(sample(release, "receipt"), receipt)
    assert aggregator.items("cgroups", path="/db.service")[0]["memoryUsed"] == report["cgroups"][0]["memoryUsed"]
    assert "postgres" in [kill["process"] for kill in aggregator.items("ooms")]
    for path, _ in fields(report):
        status = aggregator.request("POST", "/api/v1/reports", without(report | {"sequence": next(SEQUENCE)}, path))[0]
        assert status == (400 if REQUIRED.fullmatch(".".join(map(str, path))) else 200), path


@each_release
def test_the_agent_writes_what_older_aggregators_read_and_takes_their_answers(release, programs, tree):
    receipt = sample(release, "receipt")
    with StubAggregator() as other:
        other.receipt = receipt
        agent = programs.agent(other, "--cgroup-root", tree.root, "--no-kernel-log", interval="100ms")
        lacking = [without(receipt, path) for path, _ in fields(receipt) if path != ("items",)]
        for other.receipt in [receipt, from_the_future(receipt), *lacking]:
            count = len(other.accepted)
            eventually(lambda: len(other.accepted) > count + 1)
        tree.count_kills("/db.service", 1)
        kills = eventually(lambda: [each["kills"] for each in other.accepted if each["kills"]])[0]
        assert agent.stop() == 0 and "keeping reports" not in agent.log
    assert len({each["sequence"] for each in other.accepted}) == len(other.accepted)
    assert_keeps(sample(release, "report"), other.accepted[0] | {"kills": kills})


def test_agents_of_release_0_1_still_recognise_each_refusal(programs, tmp_path):
    def is_malformed_for_0_1(status, text):
        """This is the rule by which those agents give a report up, and it can no longer be changed."""
        if not text.startswith('{"error":'):
            return False
        return status == 413 or (status == 400 and json.loads(text)["error"]["message"].startswith("report: "))

    node, reader = "node-0123456789abcd", "reader-0123456789ab"
    release = ROOT / "tests/samples/0.1"
    report = sample(release, "report")
    (tmp_path / "tokens").write_text(f"node {report['node']} {node}\nreader rita {reader}\n")
    aggregator = programs.aggregator("--tokens", tmp_path / "tokens")
    old = sample(release, "refusals")
    for name, body, token, malformed in (
        ("malformed", {"node": report["node"]}, node, True),
        ("too-large", b" " * (9 << 20), node, True),
        ("wrong-node", report | {"node": "another"}, node, False),
        ("wrong-role", report, reader, False),
        ("wrong-token", report, "wrong", False),
    ):
        response = aggregator.open("POST", "/api/v1/reports", body, bearer(token))
        text = response.read().decode()
        assert response.status == old[name]["status"], name
        assert json.loads(text)["error"]["code"] == old[name]["body"]["error"]["code"], name
        assert is_malformed_for_0_1(response.status, text) == malformed, name


def test_a_report_that_one_aggregator_cant_read_still_reaches_the_other(programs, tree, tmp_path):
    aggregator = programs.aggregator()
    aggregator.stop()
    with StubAggregator() as other:
        other.refuse = lambda _: refusal(400, "bad_request", "malformed-report")
        programs.agent(other, "--server", aggregator.url, "--cgroup-root", tree.root, "--no-kernel-log")
        tree.count_kills("/db.service", 1)
        eventually(lambda: list((tmp_path / "state-host/spool/rejected").glob("k-*")))
        aggregator.start()
        assert len(eventually(lambda: aggregator.items("ooms"))) == 1
