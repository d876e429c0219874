"""The fault run: kill -9, a full disk, API outages and clock steps, all under load, through the public API alone.

FAULT_KILLS sets the number of kills, and FAULT_SEED the order of the faults.
"""
import contextlib
import os
import random
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from harness.api_server import ApiServer
from harness.faults import WallClock, fill, small_disk
from harness.objects import node, pod
from harness.programs import Programs, eventually
from harness.reporter import Reporter
from harness.tree import Tree

KILLS = int(os.environ.get("FAULT_KILLS", 200))
NODES = ["n0", "n1", "n2", "n3"]


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk") as folder:
        yield folder


def test_no_acknowledged_report_is_lost_or_doubled(disk, tmp_path, figure, cleanup):
    rng = random.Random(int(os.environ.get("FAULT_SEED", 1)))
    api = cleanup.enter_context(ApiServer())
    api.lists["/api/v1/nodes"] = [node(name) for name in NODES]
    api.lists["/api/v1/pods"] = [pod("p", namespace=name, uid=f"uid-{name}", nodeName=name) for name in NODES]
    clock = WallClock(tmp_path)
    env = clock.env
    Tree(tmp_path / "tree").add("/a.service", 5, 10)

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
                clock.set(rng.choice([-3 * 3600, -90, 0, 90, 3 * 3600, 25 * 3600]))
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
        clock.set(0)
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
            each.check_all_stored(aggregator)
    with contextlib.closing(sqlite3.connect(disk / "allot.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    figure(
        f"{KILLS} kills, {', '.join(f'{count} {name}' for name, count in faults.items())}; "
        f"{sum(each.acknowledged for each in reporters)} reports, of which {total('duplicate')} were stored by a "
        "process that died before it answered"
    )
