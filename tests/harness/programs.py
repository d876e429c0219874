"""Runs the three programs as their users do."""
import contextlib
import json
import os
import re
import signal
import ssl
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("PROGRAMS", ROOT / "build/bin"))
MI = 1 << 20
GI = 1 << 30
# Nothing of the caller's may point a program at a real cluster or aggregator.
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def need(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def eventually(check, seconds=30, pause=0.1):
    """What `check` returns once that is true, and it has stopped failing."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"still {result!r} after {seconds} s"
            return result
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError, OSError):
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)


def run(program, *args, stdin=None, env=None):
    return subprocess.run(
        [BIN / program, *map(str, args)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        env={**ENVIRONMENT, **(env or {})},
    )


def allot(*args, **options):
    """The JSON answer of a command that must succeed."""
    done = run("allot", *args, "-o", "json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def by(key, items):
    return {item[key]: item for item in items}


def cpu_seconds(pid):
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


class Daemon:
    def __init__(self, program, args, log, env=None):
        self.command, self.log_path, self.env = [BIN / program, *map(str, args)], log, env or {}
        self.headers = {}  # For every request.
        self.start()

    def start(self):
        with open(self.log_path, "w") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env={**ENVIRONMENT, **self.env})
        try:
            eventually(lambda: "listening on" in self.log or self.process.poll() is not None, pause=0.02)
            assert "listening on" in self.log, self.log
        except BaseException:
            self.kill()
            raise
        self.url = re.search(r"listening on (\S+)", self.log)[1]
        self.command[self.command.index("--listen") + 1] = self.url.split("//")[1]
        self.tls, self.opener = None, DIRECT
        if "--tls-cert" in self.command:
            self.tls = ssl.create_default_context(cafile=self.command[self.command.index("--tls-cert") + 1])
            self.opener = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=self.tls)
            )

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
            raise

    def kill(self):
        self.stop(signal.SIGKILL)

    def open(self, method, path, body=None, headers=None, seconds=30):
        """The response, whatever its status, with its body yet to be read."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {**self.headers, **(headers or {})}, method=method)
        try:
            return self.opener.open(request, timeout=seconds)
        except urllib.error.HTTPError as error:
            return error

    def request(self, method, path, body=None, headers=None):
        """The status and the body, parsed where it is JSON."""
        response = self.open(method, path, body, headers)
        text = response.read().decode()
        return (
            response.status,
            json.loads(text) if text and response.headers["content-type"] == "application/json" else text,
        )

    def get(self, route, **query):
        status, body = self.request("GET", f"/api/v1/{route}?{urllib.parse.urlencode(query)}")
        assert status == 200, body
        return body

    def items(self, route, **query):
        return self.get(route, **query)["items"]

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        lines = [line for line in self.request("GET", "/metrics")[1].splitlines() if re.match(name + "[ {]", line)]
        return sum(float(line.split()[-1]) for line in lines if all(f'{k}="{v}"' in line for k, v in labels.items()))

    def wait_for_reports(self, count):
        """Waits until this agent has made `count` more measurements, and has delivered everything."""
        wanted = self.metric("allot_agent_reports_total") + count
        eventually(lambda: self.metric("allot_agent_reports_total") >= wanted, 30 + count)
        eventually(lambda: self.metric("allot_agent_spool_reports") == 0)


class Programs:
    """Starts daemons on free ports. At the end it stops them all, even if one has crashed or hangs."""

    def __init__(self, folder):
        self.folder, self.started = folder, []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.ExitStack() as stack:
            for daemon in self.started:
                stack.callback(self.finish, daemon)

    @staticmethod
    def finish(daemon):
        try:
            assert daemon.stop() in (0, -signal.SIGKILL), "it crashed"
        finally:
            if "PYTEST_CURRENT_TEST" in os.environ:
                print(daemon.log[-3000:])

    def start(self, program, *args, env=None):
        log = self.folder / f"{program}-{len(self.started)}.log"
        self.started.append(Daemon(program, ["--listen", "127.0.0.1:0", *args], log, env))
        return self.started[-1]

    def aggregator(self, *args, env=None):
        return self.start("allot-aggregator", "--db", self.folder / f"{uuid.uuid4()}.db", *args, env=env)

    def agent(self, server, *args, node="host", interval="1s"):
        return self.start(
            "allot-agent",
            *(["--server", server.url] if server else []),
            "--node-name",
            node,
            "--interval",
            interval,
            "--state-dir",
            self.folder / f"state-{node}",
            *args,
        )
