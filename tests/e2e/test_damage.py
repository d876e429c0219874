"""A history file with a zeroed page or a flipped bit."""
import contextlib
import json
import shutil
import sqlite3
import time

import pytest

from harness.history import HOUR, await_sealed, cgroups_of, hours_ago, replica, send
from harness.objects import node, report, save, stamp
from harness.programs import Programs, by, eventually, run

PAGE = 8192
PODS = [f"app{i}" for i in range(40)]
BEGAN = hours_ago(4)
SINCE = {"from": stamp(BEGAN)}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A folder with a cluster's file, and a history of its pods."""
    folder = tmp_path_factory.mktemp("whole")
    pods = [replica(name, name, BEGAN - HOUR, requests={"cpu": "1"}, namespace=name) for name in PODS]
    save(folder / "cluster.yaml", node("n"), *pods)
    with Programs(folder) as programs:
        aggregator = programs.start("allot-aggregator", "--db", folder / "allot.db", "-f", folder / "cluster.yaml")
        for step in range(120):
            cgroups = [each for i, name in enumerate(PODS) for each in cgroups_of(name, 100 + i * step % 97)]
            kills = [{"id": f"k{step}-{i}", "time": stamp(BEGAN + 60 * step)} for i in range(8)]
            send(aggregator, report("n", BEGAN + 60 * step, cgroups, intervalSeconds=60, kills=kills))
        await_sealed(aggregator)
    return folder


@pytest.fixture
def file(whole, tmp_path):
    return shutil.copy(whole / "allot.db", tmp_path / "damaged.db")


def start(programs, whole, file):
    return programs.start("allot-aggregator", "--db", file, "-f", whole / "cluster.yaml")


def query(file, sql, *values):
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        return db.execute(sql, values).fetchall()


def zero(file, page):
    with open(file, "r+b") as out:
        out.seek((page - 1) * PAGE)
        out.write(bytes(PAGE))


def leaves_of(file, table):
    return [row[0] for row in query(file, "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf'", table)]


def codes(answer):
    return {each["code"] for each in answer["notices"]}


def check_reported(aggregator, file):
    eventually(lambda: aggregator.items("storage")[0]["state"] == "damaged")
    assert aggregator.metric("allot_history_damaged") == 1
    (finding,) = eventually(lambda: aggregator.items("findings", type="history-damaged"))
    for text in finding["message"], aggregator.log:
        assert f"allot verify {file} --salvage" in text


def verify(*arguments):
    done = run("allot", "verify", *arguments, "-o", "json")
    return done.returncode, json.loads(done.stdout)["items"][0]


def test_a_whole_file_is_left_in_peace(programs, whole, file, tmp_path):
    assert verify(file) == (0, {"file": str(file), "damaged": False, "problems": [], "salvagedTo": None, "tables": []})
    assert verify(file, "--salvage", tmp_path / "new.db")[0] == 0
    for (table,) in query(file, "SELECT name FROM sqlite_schema WHERE type = 'table'"):
        sql = f"SELECT * FROM {table} ORDER BY 1, 2"
        assert query(tmp_path / "new.db", sql) == query(file, sql), table
    aggregator = start(programs, whole, tmp_path / "new.db")
    assert "history-damaged" not in codes(aggregator.get("usage", **SINCE))
    assert (aggregator.items("storage")[0]["state"], aggregator.metric("allot_history_damaged")) == ("ok", 0)


def test_a_flipped_bit_costs_one_chunk(programs, whole, file, tmp_path):
    aggregator = start(programs, whole, file)
    before = by("name", aggregator.items("usage", **SINCE))
    aggregator.stop()
    of_pod = "SELECT key, data FROM chunks WHERE key % (1 << 40) IN (SELECT id FROM series WHERE pod = 'app7')"
    chunks = query(file, of_pod)
    for key, data in chunks:
        middle = len(data) // 2
        flipped = data[:middle] + bytes([data[middle] ^ 4]) + data[middle + 1 :]
        query(file, "UPDATE chunks SET data = ? WHERE key = ?", flipped, key)

    aggregator.start()
    for answer in aggregator.get("usage", **SINCE), aggregator.get("recommendations"):
        assert "history-damaged" in codes(answer)
    after = by("name", aggregator.items("usage", **SINCE))
    used = [{name: each["usedCoreHours"] for name, each in answer.items()} for answer in (before, after)]
    assert not used[1].pop("app7") and used[0].pop("app7") and used[0] == used[1]
    check_reported(aggregator, file)
    for source in ["--server", aggregator.url], ["--db", file]:
        done = run("allot", "backup", tmp_path / "copy.db", *source)
        assert (done.returncode, list(tmp_path.glob("copy.db*"))) == (3, []) and "--salvage" in done.stderr

    aggregator.stop()
    assert verify(file)[0] == 1
    code, result = verify(file, "--salvage", tmp_path / "new.db")
    assert (code, by("name", result["tables"])["chunks"]["damagedRows"]) == (0, len(chunks))
    assert verify(tmp_path / "new.db")[0] == 0


def test_damage_is_found_although_nobody_asks_for_that_part(programs, whole, file):
    zero(file, leaves_of(file, "chunks")[1])
    check_reported(start(programs, whole, file), file)


@pytest.mark.parametrize("table", ["chunks", "kills"])
def test_a_salvage_loses_only_the_damaged_pages(whole, file, tmp_path, table):
    pages = leaves_of(file, table)[::3]
    lost = sum(query(file, "SELECT ncell FROM dbstat WHERE pageno = ?", page)[0][0] for page in pages)
    ((rows,),) = query(file, f"SELECT count(*) FROM {table}")
    for page in pages:
        zero(file, page)
    code, result = verify(file, "--salvage", tmp_path / "new.db")
    assert (code, result["damaged"], verify(tmp_path / "new.db")[0]) == (0, True, 0)
    assert query(tmp_path / "new.db", f"SELECT count(*) FROM {table}") == [(rows - lost,)] != [(0,)]


def test_no_zeroed_page_stops_the_live_views(whole, file, tmp_path):
    """It tries the first page of each table and index, and each page of the schema."""
    pages = query(file, "SELECT min(pageno) FROM dbstat GROUP BY name, iif(name = 'sqlite_schema', pageno, 0)")
    for (page,) in pages:
        damaged = shutil.copy(file, tmp_path / f"page-{page}.db")
        zero(damaged, page)
        with Programs(tmp_path) as programs:
            aggregator = start(programs, whole, damaged)
            status, answer = aggregator.request("POST", "/api/v1/reports", report("n", time.time(), cpu=1234))
            assert status == 200 or answer["error"]["reason"] == "history-damaged", page
            assert aggregator.items("nodes")[0]["resources"]["cpu"]["used"] == 1234
            assert len(aggregator.items("pods")) == len(PODS)
            assert aggregator.request("GET", "/metrics")[0] == 200
            for route in "usage", "ooms", "recommendations", "storage", "findings", "firings", "decisions":
                aggregator.get(route)
        assert run("allot", "verify", damaged).returncode == 1, page


def test_a_file_that_cannot_be_opened_is_left_alone_and_takes_no_report(programs, whole, file, tmp_path):
    zero(file, 1)
    before = file.read_bytes()
    aggregator = start(programs, whole, file)
    check_reported(aggregator, file)
    assert aggregator.request("POST", "/api/v1/reports", report("n", time.time()))[0] == 503
    aggregator.stop()
    done = run("allot", "verify", file, "--salvage", tmp_path / "new.db")
    assert (done.returncode, list(tmp_path.glob("new.db*"))) == (2, []) and "restore a backup" in done.stderr
    assert file.read_bytes() == before


def test_a_past_with_missing_objects_gives_no_yes(programs, whole, file):
    query(file, "UPDATE specs SET object = x'00' WHERE id = (SELECT max(id) FROM specs WHERE kind = 'Pod')")
    aggregator = start(programs, whole, file)

    def verdict(at):
        return aggregator.request("POST", f"/api/v1/placements?{at}", replica("new", on=""))[1]["verdict"]

    assert (verdict(f"at={stamp(BEGAN)}"), verdict("")) == ("unknown", "yes")
