"""Warnings, reasons and errors as data: each has a code, and docs/reference.md lists every code."""
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.objects import container, deployment, domain, job, node, pod, policy, save, schedule, subset
from harness.openapi import OPERATIONS
from harness.programs import ROOT, run

TOO_LARGE = container(requests={"cpu": "64"})
NEW_FIELDS = {"notices", "causes", "limitedByCauses", "code"}


def documented(heading):
    section = (ROOT / "docs/reference.md").read_text().split(f"\n### {heading}\n")[1].split("\n#")[0]
    return set(re.findall(r"^\| `([a-z-]+)` \|", section, re.M))


def defined(header, pattern):
    return set(re.findall(pattern, (ROOT / header).read_text()))


def error_reasons():
    """Each is given to an Error as `{.reason = ...}`, either as a literal or as a constant."""
    paths = [path for folder in ("aggregator", "core", "shared") for path in (ROOT / folder).rglob("*")]
    source = "".join(path.read_text() for path in paths if path.suffix in (".h", ".cpp"))
    constants = dict(re.findall(r'constexpr \S+ (k\w+)(?: = |\{)"([a-z-]+)"', source))
    given = " ".join(re.findall(r"(?:Error\(|\{Fault::)[^;]*?\{\.reason = ([^,}]+)", source))
    named = {constants[name] for name in re.findall(r"\bk[A-Z]\w+", given)}
    of_cancelling = defined("shared/http/deadline.h", r'string_view k(?!TimeoutHeader)\w+ = "([^"]+)"')
    return set(re.findall(r'"([a-z-]+)"', given)) | named | of_cancelling


@pytest.fixture
def cluster(tmp_path):
    """It has something to warn of on most routes."""
    return save(
        tmp_path / "cluster.yaml",
        node("a"),
        pod("large", TOO_LARGE),
        pod("bare", nodeName="a"),
        pod("stray", nodeName="gone"),
        deployment("web", 0, TOO_LARGE),
        policy("web", subset("half", maxReplicasRatio=0.5)),
        domain("empty", "zone:nowhere"),
        schedule("web", job("up", "0 0 * * * *", 2)),
        schedule("lost", job("up", "0 0 * * * *", 2)),
    )


@pytest.fixture
def aggregator(programs, cluster):
    return programs.aggregator("-f", cluster)


def codes_of(answer):
    assert [notice["text"] for notice in answer["notices"]] == answer["warnings"]
    codes = {notice["code"] for notice in answer["notices"]}
    assert codes <= documented("Notices")
    return codes


def test_the_reference_lists_every_code():
    assert documented("Notices") == defined("core/model/notice_codes.h", r'NoticeCode k\w+\{\s*"([^"]+)"')
    assert documented("Reasons") == defined("core/model/reason.h", r'string_view k\w+ =\s*"([^"]+)"')
    assert documented("Errors") == error_reasons()


def test_each_warning_of_a_route_has_its_notice(aggregator):
    views = [path for method, path in OPERATIONS if method == "GET" and re.fullmatch(r"/api/v1/\w+", path)]
    seen = set()
    for path in set(views) - {"/api/v1/backup", "/api/v1/slow"}:
        status, answer = aggregator.request("GET", path)
        assert status == 200, (path, answer)
        seen |= codes_of(answer)
    assert seen >= {"unlisted-nodes", "agent-missing", "policy-problem", "domain-problem", "schedule-target-missing"}
    lost = [each for each in aggregator.get("schedule")["notices"] if each["code"] == "schedule-target-missing"]
    assert [each["object"] for each in lost] == ["CronHorizontalPodAutoscaler/default/lost"]


def test_commands_without_a_route_have_notices_too(cluster, tmp_path):
    assert "policy-problem" in codes_of(json.loads(run("allot", "check", "-f", cluster, "-o", "json").stdout))
    made = run("allot", "certificate", "--dir", tmp_path, "--hosts", "localhost", "-o", "json")
    assert codes_of(json.loads(made.stdout)) == set()


def test_each_reason_has_its_cause(aggregator):
    lacks_cpu = {"code": "insufficient-resource", "subject": "cpu", "text": "Insufficient cpu"}
    assert aggregator.items("namespaces/default/pods/large/why")[0]["causes"] == [lacks_cpu]

    def place(query):
        return aggregator.request("POST", f"/api/v1/placements?{query}", deployment("api", 1, TOO_LARGE))[1]

    assert place("")["items"][0]["pending"][0]["causes"] == [lacks_cpu | {"nodes": 1}]
    assert place("max")["items"][0]["limitedByCauses"] == [lacks_cpu | {"nodes": 1}]
    assert [(each["object"], each["code"]) for each in place("drain=a")["blockers"]] == [
        ("Pod/default/bare", "no-controller")
    ]
    firing = aggregator.items("forecast", name="web", until="1h")[0]
    assert {cause["text"] for cause in firing["causes"]} == set(firing["reasons"]) != set()
    assert {cause["code"] for cause in firing["causes"]} <= documented("Reasons") - {"unknown"}


@pytest.fixture
def without_codes(aggregator):
    """The URL of a server that answers as release 0.1.0 did, without any of the fields that hold codes."""

    def strip(members):
        return {key: value for key, value in members.items() if key not in NEW_FIELDS}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, answer = aggregator.request(self.command, self.path, body or None)
            if status == 200:
                answer = json.loads(json.dumps(answer), object_hook=strip)
            else:
                answer = {"error": {key: answer["error"][key] for key in ("code", "message")}}
            text = json.dumps(answer, separators=(",", ":")).encode()
            self.send_response(status)
            self.send_header("content-length", len(text))
            self.end_headers()
            self.wfile.write(text)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_cli_needs_no_codes_from_its_aggregator(aggregator, without_codes):
    for command, code in (
        ("nodes", 0),
        ("why default/large", 1),
        ("why default/none", 2),
        ("place --drain a", 1),
        ("place --workload web --max", 1),
        ("forecast --from 2040-01-01 --until 2h", 1),
    ):
        new, old = (run("allot", *command.split(), "--server", url) for url in (aggregator.url, without_codes))
        assert (old.returncode, old.stdout, old.stderr) == (code, new.stdout, new.stderr), command
