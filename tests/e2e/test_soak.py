"""Thirty simulated days in which pods and nodes come and go. SOAK_SCALE=10 runs each CronJob ten times as often."""
import contextlib
import os
import sqlite3
import statistics

from harness.churn import NAMESPACE, cron_job, record_churn
from harness.history import DAY, HOUR, between, hours_ago
from harness.objects import stamp
from harness.programs import BIN, need

DAYS, RETENTION_DAYS = 30, 5
RUN_EVERY = 60 * max(1, 30 // int(os.environ.get("SOAK_SCALE", 1)))


def test_memory_stays_flat_and_the_file_levels_off(programs, tmp_path):
    need((BIN / "allot-churn").exists(), "scripts/test builds allot-churn")
    path, end = tmp_path / "soak.db", hours_ago(0)
    jobs = [cron_job(0), cron_job(1, limits=False), cron_job(2, reason="OOMKilled")]
    settings = {"runEvery": RUN_EVERY, "reportEvery": 40, "retention": RETENTION_DAYS * DAY, "clockSkew": 45}
    days = record_churn(path, end - DAYS * DAY, end, jobs, node_lasts=5 * HOUR + 600, nodes=2, **settings)
    assert len(days) == DAYS and days[-1]["finishedPods"] == len(jobs) * DAYS * DAY // RUN_EVERY

    def growth(figure):
        """From the days just after the retention first applies, to the last ones."""
        return [statistics.median(day[figure] for day in some) for some in (days[10:15], days[25:])]

    heap, size = growth("heapBytes"), growth("fileBytes")
    pods = days[27]["finishedPods"] - days[12]["finishedPods"]
    assert heap[1] - heap[0] < 8 * pods, "less than a pointer may stay behind of each pod"
    assert size[1] < 1.05 * size[0]
    assert days[-1]["notices"] <= days[5]["notices"] + 2, "the warnings about the clocks of nodes go with the nodes"

    with contextlib.closing(sqlite3.connect(path)) as db:
        oldest = (end - (RETENTION_DAYS + 1) * DAY) * 1000
        for table in "specs", "allocations", "series", "packs":
            assert db.execute(f"SELECT count(*) FROM {table} WHERE until < ?", [oldest]).fetchone() == (0,), table
        assert db.execute("SELECT count(*) FROM nodes").fetchone()[0] < 2 * 5 * (RETENTION_DAYS + 2)
        episodes = "SELECT opened < ?, closed FROM findings WHERE type = 'missing-limits' AND container = 'main'"
        assert db.execute(episodes, [oldest]).fetchall() == [(1, None)]

    aggregator = programs.start("allot-aggregator", "--db", path, "--no-cluster")
    day = end - 4 * DAY
    usage = {each["name"]: each for each in aggregator.items("usage", groupBy="workload", **between(day, day + DAY))}
    for number in range(len(jobs)):
        assert usage[f"{NAMESPACE}/CronJob/task-{number}"]["pods"] == DAY // RUN_EVERY
    running = aggregator.items("pods", at=stamp(day + 30))
    assert sorted(pod["name"][:4] for pod in running) == ["logs"] * 2 + ["task"] * len(jobs)
    assert len(aggregator.items("ooms", workload="cronjob/task-2", **between(day, day + DAY))) >= DAY // RUN_EVERY
