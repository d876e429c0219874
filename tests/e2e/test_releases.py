"""Agents and aggregators of different releases. tests/samples has a report and its answer from each release."""
import copy
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.objects import SEQUENCE, stamp
from harness.programs import ROOT, eventually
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


class OtherRelease(ThreadingHTTPServer):
    """Stands in for an aggregator of another release, and keeps what it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.reports.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            body = json.dumps(self.server.answer).encode()
            self.send_response(400 if "error" in self.server.answer else 200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.answer, self.reports, self.url = answer, [], f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)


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
    with OtherRelease(receipt) as other:
        agent = programs.agent(other, "--cgroup-root", tree.root, "--no-kernel-log", interval="100ms")
        lacking = [without(receipt, path) for path, _ in fields(receipt) if path != ("items",)]
        for other.answer in [receipt, from_the_future(receipt), *lacking]:
            count = len(other.reports)
            eventually(lambda: len(other.reports) > count + 1)
        tree.count_kills("/db.service", 1)
        kills = eventually(lambda: [each["kills"] for each in other.reports if each["kills"]])[0]
        assert agent.stop() == 0 and "keeping reports" not in agent.log
    assert len({each["sequence"] for each in other.reports}) == len(other.reports)
    assert_keeps(sample(release, "report"), other.reports[0] | {"kills": kills})


def test_a_report_that_one_aggregator_cant_read_still_reaches_the_other(programs, tree):
    aggregator = programs.aggregator()
    aggregator.stop()
    with OtherRelease({"error": {"code": "bad_request", "message": "report: too new"}}) as other:
        agent = programs.agent(other, "--server", aggregator.url, "--cgroup-root", tree.root, "--no-kernel-log")
        tree.count_kills("/db.service", 1)
        eventually(lambda: any(each["kills"] for each in other.reports) and "setting k-" in agent.log)
        aggregator.start()
        assert len(eventually(lambda: aggregator.items("ooms"))) == 1
