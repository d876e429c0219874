"""History after 28 days of CronJobs that run each minute, beside the same history after one day."""
import contextlib
import os
import shutil
import sqlite3
import time

from bench.machine import memory_of
from bench.table import record
from harness.churn import NAMESPACE, cron_job, record_churn
from harness.history import DAY, HOUR, between, hours_ago
from harness.objects import stamp
from harness.programs import Programs, cpu_seconds

CRON_JOBS, DAYS, ROUNDS = 35, 28, 5
MAX_BYTES_PER_POD = 500


def record_days(path, end, days):
    """Returns the number of pods that have finished."""
    jobs = [cron_job(number) for number in range(CRON_JOBS)]
    return record_churn(path, end - days * DAY, end, jobs)[-1]["finishedPods"]


def repeat_earlier(path, days):
    """Puts copies of the file's packs on the days before. The times in a pack count from its `since`."""
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        (last,) = db.execute("SELECT max(id) FROM packs").fetchone()
        copy = "INSERT INTO packs SELECT NULL, content, since - ?1, until - ?1, names, data FROM packs WHERE id <= ?2"
        for day in range(1, days + 1):
            db.execute(copy, (day * DAY * 1000, last))


def questions_about(hour):
    """Each has its route, its parameters, and the number of items in its answer."""
    moment, span = stamp(hour + 30), between(hour, hour + HOUR)
    return {
        "pods --at": ("pods", {"at": moment}, 4 * CRON_JOBS),  # One runs, and the last three are kept.
        "history": ("history", {"namespace": NAMESPACE, "step": "1m", **span}, 60),
        "usage": ("usage", {"groupBy": "workload", **span}, CRON_JOBS),
        "diff": ("diff", {"since": stamp(hour + 1), "until": moment}, None),
        "recommend": ("recommendations", {"window": "1h", "at": moment}, None),
        "ooms": ("ooms", span, 0),
        "findings --at": ("findings", {"at": moment}, None),
    }


def costs_on(folder, path, hour):
    """By question: milliseconds, and the peak of memory in MiB. Each is asked of an aggregator that has just begun."""
    samples = {}
    for _ in range(ROUNDS):
        for name, (route, query, count) in questions_about(hour).items():
            with Programs(folder) as programs:
                aggregator = programs.start("allot-aggregator", "--db", path, "--no-cluster")
                pid = aggregator.process.pid
                samples.setdefault("start-up", []).append((1000 * cpu_seconds(pid), memory_of(pid)["VmHWM"]))
                started = time.monotonic()
                items = aggregator.items(route, **query)
                samples.setdefault(name, []).append((1000 * (time.monotonic() - started), memory_of(pid)["VmHWM"]))
                assert count in (None, len(items)), (name, len(items))
    return {name: [min(figures) for figures in zip(*runs)] for name, runs in samples.items()}


def bench_churn(folder):
    """With CHURN_RECORD_ALL=1 all 28 days are recorded, which takes 28 times as long. Otherwise 27 are copies."""
    # Ten minutes into an hour, the hour before is sealed and packed.
    end, day, month = hours_ago(1) + 600, folder / "day.db", folder / "month.db"
    pods = DAYS * record_days(day, end, 1)
    if os.environ.get("CHURN_RECORD_ALL") == "1":
        pods = record_days(month, end, DAYS)
    else:
        repeat_earlier(shutil.copy(day, month), DAYS - 1)
    size = month.stat().st_size / pods
    target = f"{MAX_BYTES_PER_POD} bytes", size <= MAX_BYTES_PER_POD
    record("churn", "a finished one-minute pod and its Job on disk", f"{size:.0f} bytes", "", *target)

    hour = hours_ago(1) - 12 * HOUR
    after_day, after_month = costs_on(folder, day, hour), costs_on(folder, month, hour)
    for name, ours in after_month.items():
        baseline = after_day[name]
        texts = "{:.0f} ms, {:.0f} MiB".format(*ours), "after one day {:.0f} ms, {:.0f} MiB".format(*baseline)
        met = all(late <= 2 * early for late, early in zip(ours, baseline))
        work = name if name == "start-up" else f"`{name}`"
        record("churn", f"{work}, after {DAYS} days of {CRON_JOBS} CronJobs", *texts, "at most twice that", met)
