"""History in a real VictoriaMetrics and a real Prometheus, and in a stand-in for the answers of other stores."""
import base64
import contextlib
import random
import sqlite3
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from harness.history import HOUR, between, cgroups_of, cpu_used, dated, hours_ago, replica, send
from harness.objects import node, report, save
from harness.programs import MI, eventually, run
from harness.stores import prometheus, victoria

FIRST = hours_ago(6)
ODD = 'a"b\\c}'
SUBJECTS = [
    {},
    {"node": "n"},
    {"namespace": "default"},
    {"workload": "Deployment/web", "container": "main"},
    {"pod": "default/b"},
    {"pod": "default/b", "container": "main"},
]


@pytest.fixture
def store(tmp_path):
    with victoria(tmp_path / "victoria") as started:
        yield started


def figures(aggregator, subject, step):
    names = "used", "peak", "requested", "limits", "allocatable", "unbounded"
    points = aggregator.items("history", step=step, **subject, **between(FIRST, FIRST + 2 * HOUR))
    return {
        (point["time"], resource, name): point["resources"][resource][name]
        for point in points
        for resource in ("cpu", "memory")
        for name in names
    }


def test_history_that_left_the_file_reads_the_same_from_the_store_after_an_outage(programs, store, tmp_path):
    pods = [replica(name, created=FIRST - HOUR, requests={"cpu": "250m"}, limits={"memory": "1Gi"}) for name in "ab"]
    files = "-f", save(tmp_path / "c.yaml", dated(node("n"), FIRST - HOUR), *pods)
    remote = "--remote-write", store.url + "/api/v1/write", "--remote-read", store.url
    whole = programs.aggregator(*files)
    short = programs.aggregator(*files, *remote, "--remote-labels", "cluster=one", "--retention", "1h")
    other = programs.aggregator(*files, *remote, "--remote-labels", "cluster=two")
    rng = random.Random(1)
    for i in range(240):
        if i == 80:
            store.stop()
        if i == 160:
            eventually(lambda: "history is waiting for" in short.get("nodes")["warnings"][0])
            assert "can't be read" in short.get("history", **between(FIRST, FIRST + HOUR))["warnings"][0]
            short.kill()
            short.start()
            assert short.metric("allot_remote_write_queued_reports") >= 80
            store.start()
        use = cgroups_of("b", rng.randint(1, 900), rng.randint(9, 99) * MI, start=i // 7) + cgroups_of("a", 50) * (
            i < 45
        )
        body = report(
            "n", FIRST + 30 * i, [*use, {"path": ODD, "cpuUsed": i}], cpu=rng.randint(1, 4000), intervalSeconds=30
        )
        send(whole, body)
        send(short, body)
        send(other, {**body, "cpuUsed": 1})

    def same():
        store.get("/internal/force_flush")
        for subject in SUBJECTS:
            for step in "5m", "1h":
                expected = figures(whole, subject, step)
                assert expected and figures(short, subject, step) == pytest.approx(expected, rel=1e-4, abs=1)
        return True

    eventually(lambda: short.metric("allot_remote_write_queued_reports") == 0)
    eventually(same, pause=0.5)
    (point,) = short.items("history", cgroup=ODD, step="1h", **between(FIRST, FIRST + HOUR))
    assert point["resources"]["cpu"]["used"] in (59, 60) and point["resources"]["cpu"]["p95"] is None
    assert "waiting" not in str(short.get("nodes")["warnings"])
    assert short.metric("allot_remote_write_refused_samples_total") == 0


def test_a_wrong_url_loses_nothing_and_bad_labels_are_refused(programs, store, tmp_path):
    aggregator = programs.aggregator("--remote-write", store.url + "/wrong?authKey=hidden-key")
    send(aggregator, report("n", FIRST))
    eventually(lambda: "unsupported path" in aggregator.get("nodes")["warnings"][0])
    assert aggregator.metric("allot_remote_write_queued_reports") == 1
    assert "hidden-key" not in aggregator.log + str(aggregator.get("nodes"))
    for labels in "node=a", "a-b=c", "a", "a=":
        done = run("allot-aggregator", "--db", tmp_path / "x.db", "--remote-labels", labels)
        assert done.returncode == 2 and "--remote-labels" in done.stderr


def queued(aggregator):
    return aggregator.metric("allot_remote_write_queued_reports")


def test_late_samples_cost_no_fresh_ones_in_prometheus(programs, tmp_path):
    with prometheus(tmp_path / "prometheus", {}, "--web.enable-remote-write-receiver") as store:
        aggregator = programs.aggregator("--remote-write", store.url + "/api/v1/write")
        present = int(time.time())
        send(aggregator, report("first", present - 20))
        eventually(lambda: store.query("allot_history_cpu_used_cores"))
        store.stop()  # The next reports are then sent in one request.
        for name, age in ("a", 10), ("b", 5 * HOUR), ("b", 10), ("b", 4 * HOUR), ("c", 6 * HOUR), ("d", 10):
            send(aggregator, report(name, present - age))
        store.start()
        eventually(lambda: queued(aggregator) == 0)
        stored = {each["metric"]["node"] for each in store.query("allot_history_cpu_used_cores")}
    assert stored == {"first", "a", "b", "d"}
    assert aggregator.metric("allot_remote_write_refused_samples_total") == 3 * 5


def test_basic_authentication_and_a_query_reach_victoria_metrics(programs, tmp_path):
    store, password = victoria(tmp_path / "victoria"), tmp_path / "password"
    store.command += "-httpAuth.username=allot", "-httpAuth.password=right:one"
    store.headers = {"authorization": "Basic " + base64.b64encode(b"allot:right:one").decode()}
    password.write_text("wrong-one\n")
    with store:

        def start(written, read):
            urls = f"{store.url}/api/v1/write?extra_label=tenant={written}", f"{store.url}?extra_label=tenant={read}"
            flags = "--remote-username", "allot", "--remote-password-file", password, "--retention", "1h"
            return programs.aggregator("--remote-write", urls[0], "--remote-read", urls[1], *flags)

        writer = start("a", "a")
        send(writer, report("n", FIRST + 60, cpu=700))
        eventually(lambda: "answers 401" in str(writer.get("nodes")["warnings"]))
        password.write_text("right:one\n")
        eventually(lambda: queued(writer) == 0)

        def read_back(reader):
            store.get("/internal/force_flush")
            return cpu_used(reader, node="n", step="1h", **between(FIRST, FIRST + HOUR))

        same_tenant, other_tenant = start("c", "a"), start("c", "b")
        eventually(lambda: read_back(same_tenant) == [700], pause=0.5)
        assert read_back(other_tenant) == []
    assert writer.metric("allot_remote_write_refused_samples_total") == 0 and "-one" not in writer.log


class StubStore(BaseHTTPRequestHandler):
    """It gives the server's `answers` to requests that have samples, and quotes each request in its answer."""

    def do_POST(self):
        has_samples = len(self.rfile.read(int(self.headers["content-length"]))) > 1
        status, headers = self.server.answers.pop(0) if has_samples and self.server.answers else (200, {})
        if has_samples:
            self.server.writes.append(SimpleNamespace(time=time.monotonic(), path=self.path, headers=self.headers))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(f"{self.path} {self.headers['x-api-key']} {self.headers['authorization']}".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stub():
    with ThreadingHTTPServer(("127.0.0.1", 0), StubStore) as server:
        server.url, server.answers, server.writes = f"http://127.0.0.1:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_only_429_and_5xx_are_retried_and_no_secret_is_logged(stub, programs, tmp_path):
    (tmp_path / "password").write_text("hidden-password")
    aggregator = programs.aggregator(
        *("--remote-write", stub.url + "/receive?key=hidden%2Fkey", "--log-level", "debug"),
        *("--remote-header", "X-Scope-OrgID: prod", "--remote-header", "X-Api-Key:hidden-header"),
        *("--remote-username", "me", "--remote-password-file", tmp_path / "password"),
    )
    refused = 0
    for status, is_retried in (409, False), (400, False), (413, False), (500, True), (503, True), (429, True):
        stub.answers, stub.writes = [(status, {"Retry-After": "2"} if status == 429 else {})], []
        send(aggregator, report(f"n{status}", time.time()))
        eventually(lambda: queued(aggregator) == 0)
        refused += 0 if is_retried else 5
        assert len(stub.writes) == 1 + is_retried, status
        assert aggregator.metric("allot_remote_write_refused_samples_total") == refused
    asked_to_wait, retried = stub.writes
    assert retried.time - asked_to_wait.time >= 2
    basic = base64.b64encode(b"me:hidden-password").decode()
    assert (retried.path, retried.headers["x-scope-orgid"]) == ("/receive?key=hidden%2Fkey", "prod")
    assert retried.headers["authorization"] == f"Basic {basic}"
    assert "/receive?key=*** *** Basic ***" in aggregator.log
    assert "hidden" not in aggregator.log and basic not in aggregator.log


def test_a_damaged_report_holds_up_no_other(stub, programs, tmp_path):
    stub.answers = [(503, {"Retry-After": "300"})]
    aggregator = programs.start("allot-aggregator", "--db", tmp_path / "h.db", "--remote-write", stub.url)
    for name in "ab":
        send(aggregator, report(name, time.time()))
    eventually(lambda: stub.writes)
    assert aggregator.stop() == 0
    with contextlib.closing(sqlite3.connect(tmp_path / "h.db")) as db, db:
        db.execute("UPDATE outbox SET frame = x'ff' WHERE id = (SELECT min(id) FROM outbox)")
    aggregator.start()
    eventually(lambda: queued(aggregator) == 0)
    assert len(stub.writes) == 2 and aggregator.metric("allot_remote_write_abandoned_reports_total") == 1


@pytest.mark.parametrize(
    "flags",
    [
        ["--remote-write", "http://me:hidden@127.0.0.1:1/write"],
        ["--remote-read", "http://me:hidden?@127.0.0.1:1"],
        ["--remote-write", "ftp://127.0.0.1:1/write?key=hidden"],
        ["--remote-write", "http://127.0.0.1:1/write?key=hidden value"],
        ["--remote-header", "hidden"],
        ["--remote-header", "Content-Length: hidden"],
        ["--remote-header", "X-A: hidden\r\nX-B: b"],
        ["--remote-username", "me"],
        ["--remote-header", "Authorization: hidden", "--remote-token-file", "token"],
    ],
    ids=range(9),
)
def test_bad_settings_are_refused_without_showing_them(flags, tmp_path):
    done = run("allot-aggregator", "--db", tmp_path / "x.db", "--listen", "127.0.0.1:0", *flags)
    assert done.returncode == 2 and "--remote-" in done.stderr and "hidden" not in done.stderr
