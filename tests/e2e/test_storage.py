"""The history file: backups, formats, and running out of room."""
import gzip
import json
import os
import random
import shutil
import sqlite3
import subprocess
import threading
import time
from contextlib import closing

import pytest

from harness.history import await_sealed, between, cpu_used, hours_ago, send
from harness.objects import report
from harness.programs import MI, ROOT, eventually, need, run
from harness.storage import fields_of
from harness.tree import Tree

STORED = ROOT / "tests/history"


def pragma(path, name):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(f"PRAGMA {name}").fetchone()[0]


def test_a_backup_under_load_is_one_moment(programs, tmp_path, cleanup):
    aggregator, first, sent = programs.start("allot-aggregator", "--db", tmp_path / "live.db"), hours_ago(4), []
    done = threading.Event()

    def load():
        while not done.is_set() and len(sent) < 4000:
            sent.append(send(aggregator, report("n", first + len(sent), cpu=len(sent))))

    loader = threading.Thread(target=load)
    loader.start()
    cleanup.callback(loader.join)
    cleanup.callback(done.set)
    copies = {}
    for name, source in ("asked.db", ["-s", aggregator.url]), ("read.db", ["--db", tmp_path / "live.db"]):
        eventually(lambda: len(sent) > 50 * (len(copies) + 1))
        copies[name] = len(sent)
        assert run("allot", "backup", tmp_path / name, *source).returncode == 0
    done.set()
    loader.join()
    assert "exists already" in run("allot", "backup", tmp_path / "live.db", "-s", aggregator.url).stderr
    assert not list(tmp_path.glob("*.partial*"))
    for name, acknowledged in copies.items():
        assert pragma(tmp_path / name, "integrity_check") == "ok" and (tmp_path / name).stat().st_mode & 0o77 == 0
        found = cpu_used(
            programs.start("allot-aggregator", "--db", tmp_path / name), step="1s", **between(first, first + 4000)
        )
        assert found == list(range(len(found))) and len(found) >= acknowledged


def test_a_slow_download_is_the_moment_at_which_it_began(programs, tmp_path):
    aggregator, first, rng = programs.aggregator(), hours_ago(0), random.Random(1)

    def fill(steps):
        for step in steps:
            send(aggregator, report("n", first + step / 1000, noise(rng, 4000)))

    fill(range(250))  # More than the sockets hold.
    download = aggregator.open("GET", "/api/v1/backup")
    begun = b""
    for step in range(250, 450, 20):  # More than it takes to start a checkpoint.
        fill(range(step, step + 20))
        begun += download.read(MI // 2)  # A client that reads nothing for long is cut off.
    (tmp_path / "copy.db").write_bytes(begun + download.read())
    assert pragma(tmp_path / "copy.db", "integrity_check") == "ok"
    with closing(sqlite3.connect(tmp_path / "copy.db")) as db:
        assert db.execute("SELECT last - first + 1 FROM receipts").fetchall() == [(250,)]


def test_there_is_a_stored_file_of_each_format(programs):
    newest = programs.aggregator().items("storage")[0]["format"]
    assert {path.name for path in STORED.glob("*.gz")} == {f"format-{i + 1}.db.gz" for i in range(newest)}


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.json")), ids=lambda path: path.stem)
def test_a_stored_file_opens_whole(programs, tmp_path, stored):
    """Beside each file are the answers that the release which wrote it gave."""
    path, then = tmp_path / "allot.db", json.loads(stored.read_text())
    path.write_bytes(gzip.decompress(stored.with_suffix(".db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as db:
        old, content = pragma(path, "user_version"), list(db.iterdump())
    aggregator = programs.start("allot-aggregator", "--db", path, "--retention", "3650d")
    for target, expected in then["answers"].items():
        items = aggregator.request("GET", target)[1]["items"]
        if "history" not in target:
            assert fields_of(items, expected) == expected
            continue
        for point, (when, *figures) in zip(items, expected, strict=True):
            found = [point["resources"][name][figure] for name in ("cpu", "memory") for figure in ("used", "peak")]
            assert (point["time"], found) == (when, pytest.approx(figures, rel=1e-4, abs=1))
    (usage,) = aggregator.items("usage", **{"from": "2026-01-01"})
    assert usage["requestedCoreHours"] == pytest.approx(usage["podHours"] / 4, abs=1e-6) and usage["podHours"] > 0
    assert send(aggregator, then["lastReport"])["duplicate"]
    assert [len(aggregator.items(view)) for view in ("schedulerdomains", "extendedresources")] == [1, 1]

    copies = list(tmp_path.glob("allot.db.format-*"))
    assert len(copies) == (old < aggregator.items("storage")[0]["format"])
    for copy in copies:
        with closing(sqlite3.connect(copy)) as db:
            assert (pragma(copy, "user_version"), list(db.iterdump())) == (old, content)


@pytest.mark.parametrize(
    "script, words",
    [
        ("CREATE TABLE theirs (a)", "some other program's database"),
        ("PRAGMA application_id = 0x416C6C6F; PRAGMA user_version = 99; CREATE TABLE later (a)", "from a newer Allot"),
    ],
)
def test_a_newer_or_foreign_file_is_left_untouched(tmp_path, script, words):
    """Also its write-ahead log, which a plain close would fold into it."""
    with closing(sqlite3.connect(tmp_path / "open.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL;" + script)
        files = [shutil.copy(tmp_path / f"open.db{end}", tmp_path / f"their.db{end}") for end in ("", "-wal")]
    before = [file.read_bytes() for file in files]
    done = run("allot-aggregator", "--db", files[0], "--listen", "127.0.0.1:0")
    assert done.returncode == 2 and words in done.stderr and [file.read_bytes() for file in files] == before


def noise(rng, count):
    return [{"path": f"/{i}", "cpuUsed": rng.randrange(9999), "memoryUsed": rng.getrandbits(40)} for i in range(count)]


def test_max_disk_holds_the_file_and_keeps_the_newest(programs, tmp_path):
    aggregator = programs.start("allot-aggregator", "--db", tmp_path / "h.db", "--max-disk", "2Mi")
    first, rng = hours_ago(40), random.Random(1)
    for minute in range(40 * 60):
        send(aggregator, report("n", first + 60 * minute, noise(rng, 100)))
    await_sealed(aggregator)
    eventually(lambda: aggregator.items("storage")[0]["fileBytes"] <= 2 * MI)
    assert len(cpu_used(aggregator, node="n", step="1s", **between(hours_ago(1), hours_ago(0)))) >= 59
    assert aggregator.items("storage")[0]["oldestSamples"] > aggregator.items("storage")[0]["oldest"]
    aggregator.stop()
    assert (tmp_path / "h.db").stat().st_size <= 2 * MI + 65536


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounted = os.geteuid() == 0 and subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "x", disk]).returncode == 0
    need(mounted, "mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_on_a_full_disk_agents_keep_their_reports_and_all_goes_on_after(small_disk, programs, tmp_path):
    aggregator = programs.start("allot-aggregator", "--db", small_disk / "h.db")
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    agent = programs.agent(aggregator, "--cgroup-root", tmp_path / "tree", "--no-kernel-log")
    eventually(lambda: aggregator.items("history"))
    with pytest.raises(OSError), open(small_disk / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    rng = random.Random(1)
    eventually(
        lambda: aggregator.request("POST", "/api/v1/reports", report("x", time.time(), noise(rng, 2000)))[0] == 507
    )
    eventually(lambda: agent.metric("allot_agent_spool_reports") >= 3)
    assert "disk is full" in agent.log and aggregator.items("storage")[0]["state"] == "full"
    assert aggregator.metric("allot_history_disk_full") == 1 and aggregator.request("GET", "/readyz")[0] == 200
    nodes = aggregator.get("nodes", node="host")
    assert not nodes["items"][0]["stale"] and "disk is full" in nodes["warnings"][0]
    assert "needs" in run("allot", "backup", small_disk / "copy.db", "--db", small_disk / "h.db").stderr

    (small_disk / "filler").unlink()
    eventually(
        lambda: agent.metric("allot_agent_spool_reports") == 0 and not aggregator.get("nodes", node="host")["warnings"]
    )
    made = agent.metric("allot_agent_reports_total")
    eventually(lambda: len(aggregator.items("history", node="host", step="1s")) >= made, 2)
    assert agent.metric("allot_agent_reports_dropped_total") == 0
    assert pragma(small_disk / "h.db", "integrity_check") == "ok"
