import json
import random
import time

from bench.measure import BASELINE, median_run, run_once
from bench.table import record
from harness import realistic
from harness.objects import job, node, schedule
from harness.programs import BIN, Programs, cpu_seconds


def bench_idle(folder):
    """None of them is due for two months."""
    month = (time.gmtime().tm_mon + 2) % 12 + 1
    (folder / "none.json").write_text(json.dumps([node("n")]))
    (folder / "many.json").write_text(
        json.dumps([node("n"), *[schedule(f"s{i}", job("j", f"0 {i % 60} 9 * {month} *", 1)) for i in range(10000)]])
    )
    with Programs(folder) as programs:
        pids = [programs.aggregator("-f", folder / name).process.pid for name in ("none.json", "many.json")]
        time.sleep(5)
        before = [cpu_seconds(pid) for pid in pids]
        time.sleep(20)
        none, many = [(cpu_seconds(pid) - start) / 20 for pid, start in zip(pids, before)]
    record("schedules", "idle with 10,000 schedules", f"{many:.2%} of a core", f"with none {none:.2%}")


def daily_schedule(number):
    """It scales the realistic Deployment with this number up each morning, and back each evening."""
    rng = random.Random(number)
    up = job("up", f"0 {rng.randrange(0, 60, 10)} {rng.randint(6, 9)} * * *", rng.randint(30, 70))
    down = job("down", f"0 {rng.randrange(0, 60, 10)} {rng.randint(18, 22)} * * *", realistic.REPLICAS)
    made = schedule(f"app-{number}", up, down)
    made["metadata"]["namespace"] = realistic.namespace_of(number)
    return made


def seconds_to_forecast(programs, files):
    """The CPU seconds of a week's forecast, less those of loading the files."""
    loading = median_run([programs / "allot", "nodes", *files, "-o", "json"], 3)
    week = run_once([programs / "allot", "forecast", *files, "--from", "2030-01-07", "--until", "7d", "-o", "json"])
    firings = [(it["time"], it["name"], it["verdict"]) for it in week.answer["items"]]
    return week.cpu_seconds - loading.cpu_seconds, firings


def bench_forecast(folder):
    (folder / "schedules.json").write_text(json.dumps([daily_schedule(number) for number in range(1000)]))
    files = ["-f", realistic.write_json_cluster(folder / "dump.json", 2000), "-f", folder / "schedules.json"]
    ours, firings = seconds_to_forecast(BIN, files)
    assert len(firings) == 1000 * 2 * 7
    comparison = ()
    if BASELINE:
        theirs, same = seconds_to_forecast(BASELINE, files)
        assert sorted(same) == sorted(firings)
        comparison = (f"release 0.1.0 {theirs:.1f} s, {theirs / ours:.1f} times as long", "5 times", theirs >= 5 * ours)
    record("schedules", "a week of 1,000 schedules on 2,000 realistic nodes", f"{ours:.1f} s of CPU", *comparison)


def bench_schedules(folder):
    bench_idle(folder)
    bench_forecast(folder)
