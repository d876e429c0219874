"""An aggregator whose clock is wrong for a while. tests/lab/test_clock.py does the same to schedules."""
import contextlib
import email.utils
import sqlite3
import time

import pytest

from harness.api_server import ApiServer
from harness.faults import WallClock
from harness.history import DAY, HOUR, await_sealed, between, cpu_used, hours_ago, send
from harness.objects import job, node, pod, report, save, schedule, seconds_of
from harness.programs import eventually

AHEAD = 40 * DAY


@pytest.fixture
def clock(tmp_path):
    return WallClock(tmp_path)


@pytest.fixture
def api():
    """Its `Date` is `ahead` seconds ahead."""
    with ApiServer() as server:

        class Dated(server.RequestHandlerClass):
            def date_time_string(self, _=None):
                return email.utils.formatdate(time.time() + server.ahead, usegmt=True)

        server.ahead, server.RequestHandlerClass = 0, Dated
        server.lists["/api/v1/nodes"] = [node("n")]
        yield server


def with_past(programs, clock, *flags):
    """An aggregator, and a check that a report of five hours ago is still there."""
    aggregator, past = programs.aggregator(*flags, env=clock.env), hours_ago(5)
    send(aggregator, report("n", past + 10, cpu=700))
    await_sealed(aggregator)
    return aggregator, lambda: cpu_used(aggregator, node="n", step="1h", **between(past, past + HOUR)) == [700]


def doubts(aggregator):
    answer = aggregator.get("storage")
    assert answer["items"][0]["clockInDoubt"] == ("clock-jumped" in {each["code"] for each in answer["notices"]})
    return answer["items"][0]["clockInDoubt"]


def keeps_new_reports(aggregator):
    when = time.time() - 60
    send(aggregator, report("fresh", when, cpu=300))
    return [each for each in cpu_used(aggregator, node="fresh", **between(when - 600, when + 30)) if each] == [300]


def await_upkeep(aggregator):
    """An old report is sealed only after two whole rounds."""
    send(aggregator, report("late", hours_ago(3) + 10))
    await_sealed(aggregator)


@pytest.mark.parametrize("by", [AHEAD, -AHEAD])
@pytest.mark.parametrize("when", ["while it runs", "at its start"])
@pytest.mark.parametrize("has_cluster", [False, True])
def test_one_jump_deletes_nothing(programs, clock, api, tmp_path, by, when, has_cluster):
    flags = ["--kubeconfig", api.kubeconfig(tmp_path / "config")] * has_cluster
    aggregator, has_past = with_past(programs, clock, *flags)
    if when == "at its start":
        aggregator.stop()
    clock.set(by)
    if when == "at its start":
        aggregator.start()
    eventually(lambda: doubts(aggregator) and "clock" in aggregator.log)
    if has_cluster or when == "while it runs":
        eventually(lambda: aggregator.metric("allot_clock_jumped") == 1)
        eventually(lambda: "clock-jumped" in {each["code"] for each in aggregator.get("nodes")["notices"]})
    await_upkeep(aggregator)
    clock.set(0)
    eventually(lambda: not doubts(aggregator))
    assert has_past() and keeps_new_reports(aggregator)
    aggregator.stop()
    aggregator.start()
    assert has_past() and not doubts(aggregator)


def test_a_jump_that_the_api_server_confirms_is_believed_and_so_is_its_end(programs, clock, api, tmp_path):
    aggregator, has_past = with_past(programs, clock, "--kubeconfig", api.kubeconfig(tmp_path / "config"))
    api.ahead = AHEAD
    clock.set(AHEAD)
    eventually(lambda: seconds_of(aggregator.items("storage")[0]["oldest"]) > time.time() + 9 * DAY)
    assert not doubts(aggregator)
    api.ahead = 0
    clock.set(0)
    eventually(lambda: seconds_of(aggregator.items("storage")[0]["oldest"]) <= time.time())
    assert keeps_new_reports(aggregator)


def test_a_horizon_in_the_future_is_taken_back(programs):
    """A wrong clock left one in the files of release 0.1.0."""
    aggregator = programs.aggregator()
    aggregator.stop()
    with contextlib.closing(sqlite3.connect(aggregator.command[aggregator.command.index("--db") + 1])) as db, db:
        db.executemany("REPLACE INTO horizons VALUES (?, ?)", [(i, 1000 * hours_ago(-240)) for i in range(4)])
    aggregator.start()
    send(aggregator, report("n", time.time(), cpu=300))
    eventually(lambda: 300 in cpu_used(aggregator, node="n", **{"from": "10m"}))


def test_changes_under_a_wrong_clock_are_dated_again(programs, clock, api, tmp_path):
    api.lists["/api/v1/pods"] = [pod("old", uid="old", nodeName="n")]
    aggregator, _ = with_past(programs, clock, "--kubeconfig", api.kubeconfig(tmp_path / "config"))
    api.fault = lambda path, _: time.sleep(4) if path == "/version" else None  # So nothing denies the jump.
    clock.set(AHEAD)
    for change, name in ("DELETED", "old"), ("ADDED", "new"):
        changed = pod(name, uid=name, nodeName="n")
        changed["metadata"]["resourceVersion"] = "11"
        api.pod_events.put({"type": change, "object": changed})

    def pods_now():
        return [each["name"] for each in aggregator.items("pods", at="now")]

    eventually(lambda: pods_now() == ["new"])
    clock.set(0)
    eventually(lambda: pods_now() == ["new"] and not doubts(aggregator))


def test_dry_runs_go_on_after_a_jump(programs, clock, tmp_path):
    cluster = save(tmp_path / "cluster.yaml", schedule("web", job("often", "* * * * * *", 2)))
    aggregator = programs.aggregator("-f", cluster, env=clock.env)

    def times():
        return [seconds_of(each["time"]) for each in aggregator.items("firings")]

    clock.set(3 * DAY)
    eventually(lambda: max(times()) > time.time() + DAY)
    clock.set(0)
    corrected = time.time()
    eventually(lambda: corrected + 1 < max(times()) < time.time())
