"""Starting and backing up are what an operator needs when the disk is full."""
import signal
import time

import pytest

from harness.faults import fill, small_disk
from harness.history import cgroups_of, cpu_used, send
from harness.objects import node, pod, report, save
from harness.programs import eventually, run
from harness.tree import Tree


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", "24m") as folder:
        yield folder


def reports_in(aggregator):
    return len([each for each in cpu_used(aggregator, node="n", step="10s", **{"from": "3h"}) if each])


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_it_starts_and_backs_up(programs, disk, tmp_path, how):
    ended = {"terminated": {"reason": "OOMKilled", "containerID": "c://1", "finishedAt": "2026-01-01T00:00:00Z"}}
    killed = pod("p", uid="p", nodeName="n", status={"containerStatuses": [{"name": "main", "lastState": ended}]})
    cluster = save(tmp_path / "cluster.yaml", node("n"), killed)
    aggregator = programs.start("allot-aggregator", "--db", disk / "allot.db", "-f", cluster)
    began, stored = int(time.time()) // 10 * 10 - 7200, 0

    def next_report():
        return report("n", began + 10 * stored, [each for i in range(50) for each in cgroups_of(f"{stored}-{i}", 5)])

    def check_backup(name, *source):
        done = run("allot", "backup", tmp_path / name, *source)
        assert done.returncode == 0, done.stderr
        assert reports_in(programs.start("allot-aggregator", "--db", tmp_path / name)) == stored

    for stored in range(1, 21):
        send(aggregator, next_report())
    fill(disk / "ballast")
    stored += 1
    while aggregator.request("POST", "/api/v1/reports", next_report())[0] == 200:
        stored += 1
    stored -= 1
    check_backup("running.db", "--server", aggregator.url)

    aggregator.stop(how)
    (disk / "allot.db-shm").unlink(missing_ok=True)
    fill(disk / "ballast")
    check_backup("stopped.db", "--db", disk / "allot.db")
    assert run("allot", "verify", disk / "allot.db").returncode == 0
    aggregator.start()
    assert aggregator.items("storage")[0]["state"] == "full"
    assert [each["name"] for each in aggregator.items("pods")] == ["p"] and reports_in(aggregator) == stored
    check_backup("restarted.db", "--server", aggregator.url)

    (disk / "ballast").unlink()
    stored += 1
    send(aggregator, next_report())
    assert reports_in(aggregator) == stored
    eventually(lambda: aggregator.items("storage")[0]["state"] == "ok")


@pytest.mark.parametrize("has_run", [False, True])
def test_an_agent_starts_and_reports(programs, disk, tmp_path, has_run):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    aggregator = programs.aggregator()
    flags = ["--server", aggregator.url, "--node-name", "host", "--interval", "200ms", "--state-dir", disk / "agent"]
    flags += ["--cgroup-root", tmp_path / "tree", "--no-kernel-log"]
    if has_run:
        programs.start("allot-agent", *flags).stop()
    fill(disk / "ballast")
    before = aggregator.metric("allot_reports_total")
    programs.start("allot-agent", *flags)
    eventually(lambda: aggregator.metric("allot_reports_total") > before + 2)
