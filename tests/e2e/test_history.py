import time

import pytest

from harness.history import HOUR, await_sealed, between, cgroups_of, cpu_used, hours_ago, replica, send
from harness.objects import node, report, save, seconds_of, stamp
from harness.programs import allot, eventually, run


@pytest.fixture
def aggregator(programs, tmp_path):
    pods = [replica(name, requests={"cpu": "250m"}) for name in ("old", "new")]
    return programs.aggregator("-f", save(tmp_path / "cluster.yaml", node("n"), *pods))


@pytest.fixture
def start():
    return int(time.time()) // 300 * 300 - 1200


def test_a_report_is_stored_once_and_survives_kill_9(aggregator, start):
    first = report("n", start, cpu=100)
    assert [send(aggregator, body)["duplicate"] for body in (first, report("n", start + 10, cpu=300))] == [False, False]
    aggregator.kill()
    aggregator.start()
    assert send(aggregator, first)["duplicate"]
    assert cpu_used(aggregator, node="n") == [100, 300]
    assert cpu_used(aggregator, node="n", step="5m") == [200]
    assert seconds_of(aggregator.items("nodes")[0]["agent"]["lastReport"]) == start + 10


def test_a_range_includes_from_and_excludes_until(aggregator, start):
    for i in range(4):
        send(aggregator, report("n", start + 10 * i, cpu=i))
    points = allot(
        "history", "node/n", "--from", stamp(start + 10), "--until", stamp(start + 30), "--server", aggregator.url
    )["items"]
    assert [seconds_of(point["time"]) - start for point in points] == [10, 20]
    assert cpu_used(aggregator, step="5m", **{"from": stamp(start + 15), "until": stamp(start + 900)}) == [3]


def test_a_pod_and_its_replacement_add_up_to_one(aggregator, start):
    for i in range(60):
        send(aggregator, report("n", start + 10 * i, cgroups_of("old" if i < 15 else "new", 200)))
    for step, points in (("5m", 2), ("1m", 10)):
        for subject in (
            {"workload": "deployment/web"},
            {"namespace": "default"},
            {"workload": "web", "container": "main"},
        ):
            assert cpu_used(aggregator, step=step, **subject) == [200] * points
    (point,) = aggregator.items("history", pod="default/old", step="5m")
    assert (point["resources"]["cpu"]["used"], point["resources"]["cpu"]["peak"]) == (200, 400)
    assert 10 <= len(run("allot", "history", "deploy/web", "--server", aggregator.url).stdout.splitlines()) <= 42


def test_specs_have_a_history_without_an_agent(aggregator):
    cpu = eventually(lambda: aggregator.items("history", node="n")[-1]["resources"]["cpu"])
    assert (cpu["requested"], cpu["allocatable"], cpu["used"]) == (500, 4000, None)


def test_a_late_report_fills_history_and_leaves_the_view(aggregator):
    now = time.time()
    send(aggregator, report("n", now, cpu=700), **{"allot-sent-at": stamp(now)})
    send(aggregator, report("n", now - 600, cpu=1), **{"allot-sent-at": stamp(now)})
    assert aggregator.items("nodes")[0]["resources"]["cpu"]["used"] == 700
    assert cpu_used(aggregator, node="n") == [1, 700]


def test_only_a_backlog_is_stale_and_a_wrong_clock_is_not(aggregator):
    now = time.time()
    send(aggregator, report("late", now - 600), **{"allot-sent-at": stamp(now)})
    send(aggregator, report("slow-clock", now - 600), **{"allot-sent-at": stamp(now - 600)})
    late, _, slow = aggregator.items("nodes")
    assert (late["stale"], late["resources"]["cpu"]["used"]) == (True, None)
    assert (slow["stale"], slow["resources"]["cpu"]["used"]) == (False, 100)
    assert any("clock of slow-clock" in warning for warning in aggregator.get("nodes")["warnings"])


def test_sealing_changes_no_answer_and_a_gap_stays_until_its_reports_come(aggregator):
    first = hours_ago(5)
    reports = [report("n", first + 60 * i, cgroups_of("old", 7 * i), cpu=i) for i in range(150)]
    for body in reports[:40] + reports[100:]:
        send(aggregator, body)
    whole = between(first, first + 3 * HOUR)
    for _ in "before", "after":
        assert cpu_used(aggregator, node="n", **whole) == [*range(40), *range(100, 150)]
        assert len(cpu_used(aggregator, pod="default/old", step="5m", **whole)) == 18
        await_sealed(aggregator)
    assert [send(aggregator, body)["duplicate"] for body in reports[39:101]] == [True, *[False] * 60, True]
    for _ in "before", "after":
        assert cpu_used(aggregator, node="n", **whole) == list(range(150))
        assert cpu_used(aggregator, workload="web", step="1h", **whole) == [207, 627, 942]
        await_sealed(aggregator)


def test_a_container_is_one_thing_across_its_restarts_and_has_percentiles(aggregator, start):
    for i in range(20):
        send(aggregator, report("n", start + 10 * i, cgroups_of("old", 1000 if i == 3 else 12, start=i // 5)))
    (point,) = aggregator.items("history", pod="default/old", container="main", step="5m")
    cpu = point["resources"]["cpu"]
    assert (cpu["used"], cpu["peak"], cpu["p50"], cpu["p95"]) == (61, 2000, 12, 12) and 940 < cpu["p99"] < 1060
    assert aggregator.items("history", namespace="default", step="5m")[0]["resources"]["cpu"]["p95"] is None


def test_a_hosts_limits_have_a_history(aggregator, start):
    for i, limit in enumerate([500, 500, 900, None]):
        send(aggregator, report("host", start + 10 * i, [{"path": "/a.service", "cpuUsed": 1, "cpuLimit": limit}]))
    points = aggregator.items("history", node="host", cgroup="/a.service")
    assert [point["resources"]["cpu"]["limits"] for point in points] == [500, 500, 900, None]
    assert aggregator.items("history", node="host")[0]["resources"]["cpu"]["allocatable"] == 4000


def test_the_views_have_their_use_straight_after_a_restart(aggregator):
    send(aggregator, report("n", time.time(), cgroups_of("new", 77, cpuLimit=300)))
    before = aggregator.items("pods")
    aggregator.kill()
    aggregator.start()
    assert aggregator.items("pods") == before and before[0]["containers"][0]["enforced"]["cpuLimit"] == 300


def test_questions_and_reports_that_make_no_sense_are_refused(aggregator):
    for target, words in (
        ("history?namespace=a&pod=b/c", "not in the namespace"),
        ("history?from=1971-01-01&step=1m", "limit is 11000"),
        ("nodes?at=2999-01-01", "at: 2999-01-01T00:00:00Z is in the future"),
        ("usage?groupBy=team", "label:KEY"),
        ("recommendations?window=1h&minHistory=2h", "minHistory"),
    ):
        status, answer = aggregator.request("GET", "/api/v1/" + target)
        assert status == 400 and words in answer["error"]["message"]
    status, answer = aggregator.request("POST", "/api/v1/reports", report("n", 5e9))
    assert (status, answer["error"]["message"]) == (400, "report: time: must be between 1970 and 2109")
    assert aggregator.get("history", **{"from": "0001-01-01", "until": "9999-01-01"})["stepSeconds"] > 0


def test_agents_of_a_large_cluster_are_told_to_send_at_different_times(aggregator):
    delays = [send(aggregator, report(f"host-{i}", time.time()))["sendDelaySeconds"] for i in range(200)]
    assert set(delays[:100]) == {0} and len(set(delays[100:])) > 60 and max(delays) < 0.4
