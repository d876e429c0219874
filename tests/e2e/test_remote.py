"""History in a real VictoriaMetrics."""
import random

import pytest

from harness.history import HOUR, between, cgroups_of, dated, hours_ago, replica, send
from harness.objects import node, report, save
from harness.programs import MI, eventually, run
from harness.stores import victoria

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
    aggregator = programs.aggregator("--remote-write", store.url + "/wrong")
    send(aggregator, report("n", FIRST))
    eventually(lambda: "unsupported path" in aggregator.get("nodes")["warnings"][0])
    assert aggregator.metric("allot_remote_write_queued_reports") == 1
    for labels in "node=a", "a-b=c", "a", "a=":
        done = run("allot-aggregator", "--db", tmp_path / "x.db", "--remote-labels", labels)
        assert done.returncode == 2 and "--remote-labels" in done.stderr
