"""Work stops when its caller leaves, when a deadline passes, and when the aggregator stops."""
import json
import os
import pty
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api_server import ApiServer, Handler
from harness.objects import container, deployment, node, pod, policy, save, subset
from harness.programs import BIN, ENVIRONMENT, eventually, run
from harness.roles import bearer

WHY = "/api/v1/namespaces/default/pods/stuck/why"
FIRST, SECOND = "first-0123456789", "second-0123456789"


class SlowHandler(Handler):
    """It holds back lists of Events, which `why` waits for, and writes, until the test releases them."""

    def hold(self):
        self.server.held.append(self)
        self.server.released.wait()

    def do_GET(self):
        if "/events" not in self.path:
            return super().do_GET()
        self.hold()
        if not self.client_has_left():
            self.reply(200, {"items": []})

    def do_PATCH(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.hold()
        self.reply(200, body)

    do_POST = do_PUT = do_PATCH


@pytest.fixture
def api():
    with ApiServer() as server:
        server.RequestHandlerClass, server.held, server.released = SlowHandler, [], threading.Event()
        server.lists["/api/v1/nodes"] = [node("n")]
        server.lists["/api/v1/pods"] = [pod("stuck", container(requests={"cpu": "64"}), uid="1")]
        server.lists["/apis/allot.dev/v1alpha1/resourcepolicies"] = []
        yield server
        server.released.set()


@pytest.fixture
def start(api, programs, tmp_path):
    return lambda *flags: programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"), *flags)


def start_why(*flags, **options):
    # A shell has its background jobs ignore Ctrl-C.
    command = ["env", "--default-signal=INT", BIN / "allot", "why", "default/stuck", *flags]
    return subprocess.Popen(command, env=ENVIRONMENT, **options)


def failure_of(answer):
    status, body = answer
    return status, body["error"]["reason"]


def test_the_shorter_deadline_counts_and_the_answer_says_whose_it_was(api, start):
    aggregator = start("--request-timeout", "1s")
    for asked, reason in ("200ms", "caller-deadline"), ("1h", "server-deadline"):
        assert failure_of(aggregator.request("GET", WHY, headers={"Allot-Timeout": asked})) == (504, reason)
        assert reason in aggregator.log
    for asked in "soon", "0s":
        assert aggregator.request("GET", WHY, headers={"Allot-Timeout": asked})[0] == 400
    for flags, remedy in (["--timeout", "200ms"], "raise --timeout"), ([], "--request-timeout"):
        done = run("allot", "why", "default/stuck", "--server", aggregator.url, *flags)
        assert done.returncode == 3 and "deadline" in done.stderr and remedy in done.stderr
        assert done.stderr.count("\n") == 1 and "\r" not in done.stderr and "\x1b" not in done.stderr


def test_one_caller_gets_half_of_the_slots_and_frees_them_by_leaving(api, start, tmp_path):
    (tmp_path / "tokens").write_text(f"reader first {FIRST}\nreader second {SECOND}\n")
    aggregator = start("--tokens", tmp_path / "tokens")
    waiting = [start_why("--server", aggregator.url, "--token", FIRST) for _ in range(8)]
    try:
        eventually(lambda: len(api.held) == 8)
        assert failure_of(aggregator.request("GET", "/api/v1/usage", headers=bearer(FIRST))) == (503, "busy")
        assert aggregator.request("GET", "/api/v1/usage", headers=bearer(SECOND))[0] == 200
    finally:
        for process in waiting:
            process.send_signal(signal.SIGINT)
    assert {process.wait(20) for process in waiting} == {-signal.SIGINT}
    eventually(lambda: aggregator.log.count("caller-left") == 8)
    api.released.set()
    assert aggregator.request("GET", WHY, headers=bearer(FIRST))[0] == 200


def test_sigterm_cancels_a_question_and_nothing_cuts_a_change(api, start):
    aggregator = start()
    with ThreadPoolExecutor() as callers:
        target = "/api/v1/namespaces/default/resourcepolicies/web"
        change = callers.submit(aggregator.request, "PUT", target, policy("web", subset("a")), {"Allot-Timeout": "1ms"})
        question = callers.submit(aggregator.request, "GET", WHY)
        try:
            eventually(lambda: len(api.held) == 2)
            aggregator.process.send_signal(signal.SIGTERM)
            assert failure_of(question.result()) == (503, "shutting-down")
        finally:
            api.released.set()
        assert change.result()[0] == 200
    assert aggregator.process.wait(20) == 0


def test_a_simulation_stops_at_its_deadline_with_or_without_an_aggregator(programs, tmp_path):
    cluster = save(tmp_path / "cluster.yaml", node("n", labels={"kubernetes.io/hostname": "n"}))
    workloads = []
    for number in range(20):
        rule = {"labelSelector": {"matchLabels": {"app": f"w{number}"}}, "topologyKey": "kubernetes.io/hostname"}
        rule |= {"maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
        workloads.append(deployment(f"w{number}", 5000, topologySpreadConstraints=[rule]))
    change = save(tmp_path / "new.yaml", *workloads), "--like", "n", "--add-nodes", 1000
    aggregator = programs.aggregator("-f", cluster)
    for source in ["-f", cluster], ["--server", aggregator.url]:
        done = run("allot", "place", *change, *source, "--timeout", "100ms")
        assert (done.returncode, done.stdout) == (3, "") and "raise --timeout" in done.stderr, done.stderr
    eventually(lambda: "cancelled POST /api/v1/placements" in aggregator.log)


@pytest.mark.parametrize("plural", ["pods", "deployments"])
def test_the_deadline_ends_a_wait_for_the_api_server(plural, api, tmp_path):
    api.fault = lambda path, query: path.endswith(plural) and (429, {"Retry-After": "300"})
    done = run("allot", "why", "-A", "--kubeconfig", api.kubeconfig(tmp_path / "config"), "--timeout", "500ms")
    assert (done.returncode, done.stdout) == (3, "") and "raise --timeout" in done.stderr


@pytest.mark.parametrize("in_process", [False, True], ids=["aggregator", "in-process"])
def test_a_terminal_shows_progress_and_the_line_is_wiped(in_process, api, start, tmp_path):
    source = ["--kubeconfig", api.kubeconfig(tmp_path / "config")] if in_process else ["--server", start().url]
    ours, theirs = pty.openpty()
    with start_why(*source, stdout=subprocess.PIPE, stderr=theirs) as process, open(ours, "rb", 0) as terminal:
        os.close(theirs)
        shown = b""
        try:
            while (b"Working out the answer (" if in_process else b"Waiting for http://127.0.0.1") not in shown:
                shown += terminal.read(4096)
        finally:
            api.released.set()
        assert b"Insufficient cpu" in process.stdout.read() and process.wait() == 1
        last_line = (shown + terminal.read(1 << 16)).rsplit(b"\r\x1b[K")[-1]
    assert b"Working" not in last_line and b"Waiting" not in last_line
