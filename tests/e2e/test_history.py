import time

import pytest

from harness.objects import container, node, pod, report, save, seconds_of, stamp
from harness.programs import allot, eventually, run


@pytest.fixture
def aggregator(programs, tmp_path):
    def replica(name):
        each = pod(
            name, container(requests={"cpu": "250m"}), uid=name, nodeName="n", labels={"pod-template-hash": "5d"}
        )
        each["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "web-5d", "controller": True}]
        return each

    return programs.aggregator("-f", save(tmp_path / "cluster.yaml", node("n"), replica("old"), replica("new")))


@pytest.fixture
def start():
    return int(time.time()) // 300 * 300 - 1200


def send(aggregator, body, **headers):
    status, answer = aggregator.request("POST", "/api/v1/reports", body, headers)
    assert status == 200, answer
    return answer["items"][0]


def cgroups_of(uid, cpu):
    common = {"podUid": uid, "cpuUsed": cpu, "cpuPeak": 2 * cpu, "memoryUsed": 1000}
    return [
        {"path": f"/{uid}", "kind": "pod", **common},
        {"path": f"/{uid}/c", "kind": "container", "containerId": "c", "container": "main", **common},
    ]


def cpu_used(aggregator, **query):
    return [point["resources"]["cpu"]["used"] for point in aggregator.items("history", **query)]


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
