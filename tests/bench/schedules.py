import json
import random
import time

from bench.placement import seconds_to_place
from bench.table import record
from harness.objects import container, deployment, job, node, schedule
from harness.programs import DIRECT, Programs, cpu_seconds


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


def bench_forecast(folder):
    rng = random.Random(1)
    nodes = [node(f"n{i}", "16", "64Gi") for i in range(1000)]
    asking = {
        f"w{i}": container(requests={"cpu": f"{rng.choice([250, 500, 1000])}m", "memory": "1Gi"}) for i in range(200)
    }
    schedules = [
        schedule(
            name,
            job("up", f"0 {rng.randrange(0, 60, 10)} {rng.randint(6, 9)} * * *", rng.randint(30, 70)),
            job("down", f"0 {rng.randrange(0, 60, 10)} {rng.randint(18, 22)} * * *", 5),
        )
        for name in asking
    ]
    (folder / "nodes.json").write_text(json.dumps(nodes))
    (folder / "rest.json").write_text(
        json.dumps([*schedules, *[deployment(name, 5, each) for name, each in asking.items()]])
    )
    with Programs(folder) as programs:
        aggregator = programs.aggregator("-f", folder / "nodes.json", "-f", folder / "rest.json")
        time.sleep(1)
        started = time.monotonic()
        text = DIRECT.open(aggregator.url + "/api/v1/forecast?from=2030-01-07&until=7d").read()
        ours, firings = time.monotonic() - started, json.loads(text)["items"]
        sizes, states = dict.fromkeys(asking, 5), {}
        for firing in firings:
            sizes[firing["name"]] = firing["replicas"]
            states[firing["time"]] = tuple(sizes.values())
        distinct = set(states.values())
        theirs = sum(
            seconds_to_place(
                aggregator, [deployment(name, size, asking[name]) for name, size in zip(asking, state)], 1
            )[0]
            for state in distinct
        )
    peer = f"placing its {len(distinct)} distinct states once each {theirs:.2f} s"
    record("schedules", "a week of 200 schedules on 1,000 nodes", f"{ours:.2f} s", peer, "no longer", ours <= theirs)


def bench_schedules(folder):
    bench_idle(folder)
    bench_forecast(folder)
