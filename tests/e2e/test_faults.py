"""The fault run: kill -9, a full disk, API outages and clock steps, all under load, through the public API alone.

FAULT_KILLS sets the number of kills, and FAULT_SEED the order of the faults.
"""
import contextlib
import errno
import http.client
import json
import os
import random
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from harness.api_server import ApiServer
from harness.objects import node, pod, report, stamp
from harness.programs import MI, Programs, eventually, need
from harness.tree import Tree

KILLS = int(os.environ.get("FAULT_KILLS", 200))
NODES = ["n0", "n1", "n2", "n3"]
FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


class Reporter(threading.Thread):
    """As an agent does, it sends each report until it is acknowledged. Each holds one kill and one CPU-second."""

    def __init__(self, name, url):
        super().__init__(daemon=True)
        self.name, self.began, self.done = name, int(time.time()) - 6 * 3600, False
        self.connection = http.client.HTTPConnection(url.split("//")[1], timeout=30)
        self.acknowledged, self.outcomes = 0, Counter()
        self.abandoned = False

    def abandon(self):
        self.abandoned = True

    def send(self, number):
        when = self.began + number
        names = {"podUid": f"uid-{self.name}", "namespace": self.name, "pod": "p", "container": "main"}
        cgroup = {"path": "/p/main", "kind": "container", "containerId": "c", "cpuUsed": 1000, "cpuSeconds": 1, **names}
        kill = {"id": f"k{number}", "time": stamp(when)}
        whole = cgroup | {"path": "/p", "kind": "pod", "containerId": None, "container": None}
        body = report(self.name, when, [whole, cgroup], sequence=number, intervalSeconds=1, kills=[kill])
        try:
            self.connection.request("POST", "/api/v1/reports", json.dumps(body).encode())
            response = self.connection.getresponse()
            answer = json.load(response)
        except (OSError, http.client.HTTPException):
            self.connection.close()
            return "cut off"
        if response.status != 200:
            return 507 if response.status == 507 else answer["error"]["message"]
        return "duplicate" if answer["items"][0]["duplicate"] else "stored"

    def run(self):
        outcome = "stored"
        while not self.abandoned and not (self.done and outcome in ("stored", "duplicate")):
            outcome = self.send(self.acknowledged + 1)
            self.outcomes[outcome] += 1
            if outcome in ("stored", "duplicate"):
                self.acknowledged += 1
            else:
                time.sleep(0.01)


@pytest.fixture
def disk(tmp_path):
    need(FAKETIME, "needs libfaketime")
    folder = tmp_path / "disk"
    folder.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "allot-test", folder], capture_output=True)
    need(mounted.returncode == 0, "needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path):
    with open(path, "ab", buffering=0) as ballast, pytest.raises(OSError) as failure:
        while True:
            ballast.write(bytes(MI))
    assert failure.value.errno == errno.ENOSPC


def kill_ids(aggregator, name):
    ids, token = [], ""
    while token is not None:
        page = aggregator.get("ooms", node=name, limit=10000, **{"continue": token})
        ids += [kill["id"] for kill in page["items"]]
        token = page.get("continue")
    return sorted(ids)


def test_no_acknowledged_report_is_lost_or_doubled(disk, tmp_path, figure, cleanup):
    rng = random.Random(int(os.environ.get("FAULT_SEED", 1)))
    api = cleanup.enter_context(ApiServer())
    api.lists["/api/v1/nodes"] = [node(name) for name in NODES]
    api.lists["/api/v1/pods"] = [pod("p", namespace=name, uid=f"uid-{name}", nodeName=name) for name in NODES]
    clock = tmp_path / "clock"
    clock.write_text("+0")
    env = {"LD_PRELOAD": str(FAKETIME), "FAKETIME_TIMESTAMP_FILE": str(clock), "FAKETIME_NO_CACHE": "1"}
    env |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}
    Tree(tmp_path / "tree").add("/a.service", 5, 10)

    def step_clock(seconds):
        (tmp_path / "draft").write_text(f"{seconds:+}")
        (tmp_path / "draft").replace(clock)

    def kill(daemon):
        assert daemon.stop(signal.SIGKILL) == -signal.SIGKILL, daemon.log
        for left in Path("/dev/shm").glob(f"*faketime_*_{daemon.process.pid}"):
            left.unlink()

    with Programs(tmp_path) as programs:
        flags = ["--db", disk / "allot.db", "--kubeconfig", api.kubeconfig(tmp_path / "config")]
        aggregator = programs.start("allot-aggregator", *flags, env=env)
        agent = programs.agent(aggregator, "--cgroup-root", tmp_path / "tree", "--no-kernel-log", interval="200ms")
        reporters = [Reporter(name, aggregator.url) for name in NODES]

        def total(outcome):
            return sum(each.outcomes[outcome] for each in reporters)

        def await_more(outcome):
            before = total(outcome)
            eventually(lambda: total(outcome) > before, 60, 0.005)

        for each in reporters:
            cleanup.callback(each.abandon)
            each.start()
        faults = Counter()
        for round_ in range(KILLS):
            if round_ % 10 == 3:
                away = rng.random() < 0.5
                faults["API outages"] += away
                api.fault = lambda *_, away=away: (500, {}) if away else None
                api.pod_events.put(None)
            await_more("stored")
            if round_ % 5 == 2:
                faults["clock steps"] += 1
                step_clock(rng.choice([-3 * 3600, -90, 0, 90, 3 * 3600, 25 * 3600]))
                await_more("stored")
            full = round_ % 20 == 10
            if full:
                faults["full disks"] += 1
                fill(disk / "ballast")
                await_more(507)
                assert aggregator.request("GET", "/healthz")[0] == 200 and aggregator.items("ooms", limit=1)
                if round_ % 40 == 10:  # It gets over it without a restart.
                    (disk / "ballast").unlink()
                    await_more("stored")
            time.sleep(rng.uniform(0, 0.08))
            kill(aggregator)
            if round_ % 10 == 7:  # Also while it recovers from the last kill.
                aggregator.process = subprocess.Popen(aggregator.command, stderr=subprocess.DEVNULL, env=env)
                time.sleep(rng.uniform(0, 0.04))
                kill(aggregator)
                kill(agent)
                agent.start()
            aggregator.start()
            (disk / "ballast").unlink(missing_ok=True)

        api.fault = lambda *_: None
        step_clock(0)
        for each in reporters:
            each.done = True
        for each in reporters:
            each.join(60)
        eventually(lambda: agent.metric("allot_agent_connected") and not agent.metric("allot_agent_spool_reports"), 60)
        assert not list((tmp_path / "state-host/spool/rejected").iterdir())
        kill(aggregator)
        aggregator.start()

        assert {outcome for each in reporters for outcome in each.outcomes} <= {"stored", "duplicate", "cut off", 507}
        for each in reporters:
            each.connection.close()
            numbers = range(1, each.acknowledged + 1)
            assert kill_ids(aggregator, each.name) == sorted(f"k{number}" for number in numbers)
            assert {each.send(number) for number in numbers} == {"duplicate"}
            (used,) = aggregator.items("usage", namespace=each.name, **{"from": stamp(each.began - 7200)})
            assert round(used["usedCoreHours"] * 3600) == each.acknowledged
    with contextlib.closing(sqlite3.connect(disk / "allot.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    figure(
        f"{KILLS} kills, {', '.join(f'{count} {name}' for name, count in faults.items())}; "
        f"{sum(each.acknowledged for each in reporters)} reports, of which {total('duplicate')} were stored by a "
        "process that died before it answered"
    )
