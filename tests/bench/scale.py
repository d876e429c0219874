"""Kubernetes' largest cluster: a stand-in API server with pod churn, and a connection for each agent."""
import multiprocessing
import random
import resource
import statistics
import time
from collections import defaultdict, deque

from bench.dump import make_pod
from bench.machine import memory_of, total_cpu
from bench.recorded import Player, load_tracks
from bench.table import record
from bench.wire import Connection
from harness.api_server import ApiServer
from harness.history import HOUR
from harness.objects import node
from harness.programs import DIRECT, Programs, eventually

WARM_ROUNDS, ROUNDS = 3, 12


def report_all(url, players, began):
    """Spread over the interval, as the aggregator asks. The first round is two hours old, so that it gets sealed."""
    connections, waiting = [None] * len(players), deque()
    for step in range(WARM_ROUNDS + ROUNDS):
        due = began + 10 * step
        for i, player in enumerate(players):
            body = player.report(step, due - (step == 0) * 2 * HOUR, player.values(step))
            time.sleep(max(due + 9 * i / len(players) - time.time(), 0))
            connection = connections[i] = connections[i] or Connection(url, "/api/v1/reports")
            connection.send(body)
            waiting.append(connection)
            if len(waiting) > 400:
                waiting.popleft().receive()
    while waiting:
        waiting.popleft().receive()


def run_cluster(folder, tracks, nodes):
    rng, server, residents = random.Random(1), ApiServer(), defaultdict(list)
    server.PAGE = 500
    server.lists["/api/v1/nodes"] = [node(f"node-{i}", "16", "64Gi", {"zone": f"z{i % 3}"}) for i in range(nodes)]
    pods = server.lists["/api/v1/pods"] = [make_pod(rng, i, nodes) for i in range(30 * nodes)]
    for each in pods:
        each["status"]["phase"] = "Running"
        residents[each["spec"]["nodeName"]].append(each)
    players = [Player(name, own, tracks, rng) for name, own in residents.items()]
    with Programs(folder) as programs:
        aggregator = programs.aggregator("--kubeconfig", server.kubeconfig(folder / "kubeconfig"))
        pid = aggregator.process.pid
        eventually(lambda: aggregator.items("history", node="node-0"), 600, 1)
        began = int(time.time()) + 10
        agents = multiprocessing.Process(target=report_all, args=(aggregator.url, players, began))
        agents.start()
        time.sleep(began + 10 * WARM_ROUNDS - time.time())
        before, started, times, owed, made = total_cpu(pid), time.monotonic(), [], 0, len(pods)
        while time.monotonic() - started < 10 * ROUNDS:
            owed += nodes / 2500  # Ten new pods a second at full size; each goes again.
            while owed >= 1:
                server.pod_events.put({"type": "ADDED", "object": make_pod(rng, made, nodes)})
                if made - 100 >= len(pods):
                    server.pod_events.put({"type": "DELETED", "object": make_pod(rng, made - 100, nodes)})
                owed, made = owed - 1, made + 1
            asked = time.monotonic()
            DIRECT.open(aggregator.url + "/api/v1/nodes").read()
            times.append(1000 * (time.monotonic() - asked))
            time.sleep(max(asked + 0.2 - time.monotonic(), 0))
        cores = (total_cpu(pid) - before) / (time.monotonic() - started)
        agents.join(10)
        kept_up = agents.exitcode == 0 and not any(each["stale"] for each in aggregator.items("nodes"))
        agents.join()
        assert aggregator.metric("allot_reports_total") == nodes * (WARM_ROUNDS + ROUNDS)
        memory, cuts = memory_of(pid)["VmHWM"], statistics.quantiles(times, n=100)
        asked = time.monotonic()
        assert len(aggregator.items("nodes", at="1m")) == nodes
        past = time.monotonic() - asked
    server.shutdown()
    work, full = f"{nodes:,} agents, {len(pods):,} pods", nodes == 5000
    behind = "" if kept_up else ", and fell behind"
    record("scale", work + ": CPU", f"{cores:.2f} cores{behind}", "", *("one core", kept_up and cores <= 1) * full)
    record("scale", work + ": peak memory", f"{memory:.0f} MiB", "", *("1 GiB", memory <= 1024) * full)
    view = f"p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms"
    record("scale", work + ": the nodes view", view, "", *("50 ms at p99", cuts[98] <= 50) * full)
    record("scale", work + ": the same with `at`", f"{past:.1f} s")


def bench_scale(folder, sizes=(5000, 500)):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    for nodes in sizes:
        run_cluster(folder, load_tracks(folder), nodes)
