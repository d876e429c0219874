"""History beside VictoriaMetrics and Prometheus, on the same samples."""
import array
import contextlib
import json
import random
import sqlite3
import statistics
import tempfile
import time
import urllib.parse
from pathlib import Path

from bench.dump import make_pod
from bench.machine import total_cpu
from bench.recorded import Player, load_tracks
from bench.table import record
from bench.wire import METRICS, Connection, RemoteWrite
from harness.history import DAY, HOUR, await_sealed, between, hours_ago
from harness.programs import DIRECT, Programs
from harness.stores import prometheus, victoria


def size_of(*folders):
    return sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())


def free_bytes(path):
    """The pages that the journal has left, and that the next hour's would fill again."""
    with contextlib.closing(sqlite3.connect(path)) as db:
        [(size,)] = db.execute("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")
    return size


def feed(connections, bodies, steps):
    """All nodes' reports of one moment go at once."""
    for step in range(steps):
        for connection, body in zip(connections, bodies(step)):
            connection.send(body)
        for connection in connections:
            connection.receive()


def merge_all(store):
    store.get("/internal/force_flush")
    store.get("/internal/force_merge")
    time.sleep(5)


def bench_storage(folder, nodes=20, hours=4):
    tracks, rng = load_tracks(folder, with_stalls=True), random.Random(1)
    first, steps = hours_ago(hours + 1), hours * 360
    players = [
        Player(f"node-{n}", [make_pod(rng, 30 * n + i, 1) for i in range(30)], tracks, rng) for n in range(nodes)
    ]
    values = [[array.array("q", player.values_with_stalls(i)) for player in players] for i in range(steps)]
    writers = [RemoteWrite(player) for player in players]
    samples = steps * sum(len(writer.heads) for writer in writers)

    def write_to(store):
        connections = [Connection(store.url, "/api/v1/write", RemoteWrite.HEADERS) for _ in players]
        feed(connections, lambda i: [w.body(first + 10 * i, v) for w, v in zip(writers, values[i])], steps)

    with Programs(folder) as programs:
        aggregator = programs.start("allot-aggregator", "--db", folder / "history.db")
        connections = [Connection(aggregator.url, "/api/v1/reports") for _ in players]
        feed(connections, lambda i: [p.report(i, first + 10 * i, v) for p, v in zip(players, values[i])], steps)
        await_sealed(aggregator, 600)
        our_cpu = total_cpu(aggregator.process.pid)
        time.sleep(5)
        points = aggregator.items("history", node="node-0", step="10s", **between(first, first + hours * HOUR))
        assert [point["resources"]["memory"]["used"] for point in points] == [each[0][2] for each in values]
    our_file = sum(path.stat().st_size for path in folder.glob("history.db*"))
    our_size = our_file - free_bytes(folder / "history.db")

    with victoria(folder / "victoria") as store:
        idle = total_cpu(store.process.pid)
        write_to(store)
        store.get("/internal/force_flush")
        time.sleep(2)
        their_cpu = total_cpu(store.process.pid) - idle
        merge_all(store)
        assert int(store.query('sum(count_over_time({node!=""}[1d]) keep_metric_names)')[0]["value"][1]) == samples
    index = size_of(store.folder / "indexdb")
    their_size = size_of(store.folder / "data") + index

    with prometheus(folder / "prometheus", {}, "--web.enable-remote-write-receiver", "--web.enable-admin-api") as store:
        write_to(store)
        time.sleep(10)
        DIRECT.open(store.url + "/api/v1/admin/tsdb/snapshot", b"")
    sizes = our_size / samples, their_size / samples, size_of(store.folder / "snapshots") / samples
    peers = f"VictoriaMetrics {sizes[1]:.2f} (its index is {index / samples:.2f}), Prometheus {sizes[2]:.2f}"
    ours = f"{sizes[0]:.2f}, or {our_file / samples:.2f} with the journal's free pages"
    record("storage", "bytes per sample on disk", ours, peers, "fewer than either", sizes[0] == min(sizes))
    ours, theirs = f"{our_cpu / samples * 1e6:.2f} µs", f"VictoriaMetrics {their_cpu / samples * 1e6:.2f} µs"
    record("storage", "ingest CPU per sample", ours, theirs, "no more", our_cpu <= their_cpu)


def median_of(work, runs=15):
    times = []
    for _ in range(runs):
        started = time.monotonic()
        result = work()
        times.append(time.monotonic() - started)
    return statistics.median(times), result


def load_month(aggregator, store, player, first):
    connection = Connection(aggregator.url, "/api/v1/reports")
    for day in range(30):
        steps = range(day * 8640, (day + 1) * 8640)
        rows = [player.values(step) for step in steps]
        for step, values in zip(steps, rows):
            connection.send(player.report(step, first + 10 * step, values))
            connection.receive()
        times, names = [1000 * (first + 10 * step) for step in steps], [(a, b) for a in player.series for b in METRICS]
        lines = [
            json.dumps({"metric": {"__name__": metric, **labels}, "values": values, "timestamps": times})
            for (labels, metric), values in zip(names, zip(*rows))
        ]
        DIRECT.open(store.url + "/api/v1/import", "\n".join(lines).encode())
    await_sealed(aggregator, 600)
    merge_all(store)


def bench_query(folder, pods=20):
    rng, end = random.Random(1), hours_ago(1)
    player = Player("n", [make_pod(rng, i, 1) for i in range(pods)], load_tracks(folder), rng, containers=False)
    # In memory, since a quarter of a million commits would take long, and both answer from the page cache anyway.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name, Programs(Path(name)) as programs:
        aggregator = programs.aggregator("--retention", "31d")
        with victoria(Path(name) / "victoria") as store:
            load_month(aggregator, store, player, end - 30 * DAY)
            found = {}
            for days in 3, 30:
                first = end - days * DAY
                query = urllib.parse.urlencode({"namespace": "team-0", "step": "1h", **between(first, end)})
                span = {"start": first + HOUR - 1, "end": end - 1, "step": "1h", "nocache": 1}
                asked = [
                    f'sum({"max" if "peak" in it else "avg"}_over_time({it}{{namespace="team-0"}}[1h]))'
                    for it in METRICS
                ]
                ours, points = median_of(lambda: DIRECT.open(f"{aggregator.url}/api/v1/history?{query}").read())
                theirs, series = median_of(lambda: [store.get("/api/v1/query_range", query=it, **span) for it in asked])
                expected = json.loads(series[0])["data"]["result"][0]["values"]
                for point, (_, value) in zip(json.loads(points)["items"], expected, strict=True):
                    assert abs(point["resources"]["cpu"]["used"] - float(value)) <= 1.5, (point, value)
                found[days] = ours * 1000, theirs * 1000
    for days, (ours, theirs) in reversed(found.items()):
        target = ("twice as fast", theirs >= 2 * ours) if days == 30 else ()
        peer = f"VictoriaMetrics {theirs:.0f} ms, {theirs / ours:.1f} times as long"
        record("query", f"a namespace's use over {days} days, by the hour", f"{ours:.1f} ms", peer, *target)
