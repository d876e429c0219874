"""Kubernetes' largest cluster: realistic objects in a stand-in API server, and a TLS connection for each agent."""
import contextlib
import http.client
import multiprocessing
import os
import queue
import random
import resource
import socket
import statistics
import time
from collections import deque

from bench.machine import memory_of, total_cpu
from bench.recorded import Player, load_tracks
from bench.table import record
from bench.wire import Connection
from harness.api_server import ApiServer, GeneratedList
from harness.certificates import make_certificate
from harness.history import HOUR
from harness.programs import MI, Programs, eventually
from harness.realistic import PODS_PER_NODE, REPLICAS, make_node, make_pod, make_workload, uid_of

WARM_ROUNDS, ROUNDS = 3, 12
VIEWS_PER_SECOND, STALLED_READERS = 5, 40
READER = {"authorization": "Bearer reader-0123456789"}
WORKLOAD_PATHS = "/apis/apps/v1/deployments", "/apis/apps/v1/replicasets", "/apis/policy/v1/poddisruptionbudgets"


def serve_cluster(nodes):
    server, pods = ApiServer(), PODS_PER_NODE * nodes
    server.PAGE = 500
    server.lists["/api/v1/nodes"] = GeneratedList(nodes, make_node)
    server.lists["/api/v1/pods"] = GeneratedList(pods, lambda index: make_pod(index, nodes))
    for kind, path in enumerate(WORKLOAD_PATHS):
        server.lists[path] = GeneratedList(pods // REPLICAS, lambda number, kind=kind: make_workload(number)[kind])
    server.events["/api/v1/nodes"] = queue.Queue()
    return server


class Churn:
    """At full size ten pods come each second, and each goes again. Each kubelet posts its status every five minutes."""

    def __init__(self, server, nodes):
        self.server, self.nodes, self.pods_made, self.statuses_posted = server, nodes, 0, 0

    def extra_pod(self, number):
        pod = make_pod(7 * number % (PODS_PER_NODE * self.nodes), self.nodes)
        pod["metadata"] |= {"name": f"{pod['metadata']['generateName']}x{number}", "uid": uid_of("extra", number)}
        return pod

    def catch_up(self, seconds):
        while self.pods_made < seconds * self.nodes / 500:
            self.server.pod_events.put({"type": "ADDED", "object": self.extra_pod(self.pods_made)})
            if self.pods_made >= 100:
                self.server.pod_events.put({"type": "DELETED", "object": self.extra_pod(self.pods_made - 100)})
            self.pods_made += 1
        while self.statuses_posted < seconds * self.nodes / 300:
            posted = make_node(self.statuses_posted % self.nodes)
            self.server.events["/api/v1/nodes"].put({"type": "MODIFIED", "object": posted})
            self.statuses_posted += 1


def make_players(tracks, nodes):
    rng, players = random.Random(1), []
    for number in range(nodes):
        pods = [make_pod(index, nodes) for index in range(number, PODS_PER_NODE * nodes, nodes)]
        players.append(Player(f"node-{number}", pods, tracks, rng))
        players[-1].series.clear()  # The labels take much memory, and only remote write needs them.
    return players


def run_agents(aggregator, tracks, nodes, pipe):
    """Spread over the interval, as the aggregator asks. The first round is two hours old, so that it gets sealed."""
    os.nice(10)  # Real agents have cores of their own.
    players, connections, waiting = make_players(tracks, nodes), [None] * nodes, deque()
    pipe.send("ready")
    began = pipe.recv()
    for step in range(WARM_ROUNDS + ROUNDS):
        due = began + 10 * step
        for i, player in enumerate(players):
            body = player.report(step, due - (step == 0) * 2 * HOUR, player.values(step))
            time.sleep(max(due + 9 * i / nodes - time.time(), 0))
            if not connections[i]:
                token = f"authorization: Bearer {i:016}\r\n"
                connections[i] = Connection(aggregator.url, "/api/v1/reports", token, aggregator.tls)
            connections[i].send(body)
            waiting.append(connections[i])
            if len(waiting) > min(400, nodes // 2):
                waiting.popleft().receive()
    while waiting:
        waiting.popleft().receive()


def connect(aggregator):
    return http.client.HTTPSConnection(aggregator.url.split("//")[1], context=aggregator.tls, timeout=600)


def time_view(connection, query=""):
    """In milliseconds, until the last byte is read."""
    asked = time.monotonic()
    connection.request("GET", "/api/v1/nodes" + query, headers=READER)
    response = connection.getresponse()
    assert response.status == 200, response.read()
    while response.read(MI):
        pass
    return 1000 * (time.monotonic() - asked)


def read_views(aggregator, pipe):
    """In a process of its own, so that it never waits for the stand-in API server to let go of the interpreter."""
    reader, times, ends = connect(aggregator), [], time.monotonic() + 10 * ROUNDS
    while (asked := time.monotonic()) < ends:
        times.append(time_view(reader))
        time.sleep(max(asked + 1 / VIEWS_PER_SECOND - time.monotonic(), 0))
    pipe.send(times)


def stall_readers(aggregator):
    """Returns how much the aggregator grows, and the size of all the answers, both in MiB."""
    before, answers = memory_of(aggregator.process.pid)["VmRSS"], []
    with contextlib.ExitStack() as stack:
        for _ in range(STALLED_READERS):
            connection = stack.enter_context(contextlib.closing(connect(aggregator)))
            connection.connect()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.request("GET", "/api/v1/nodes", headers=READER)
            answers.append(connection.getresponse())
            assert answers[-1].status == 200
        grown = memory_of(aggregator.process.pid)["VmRSS"] - before
        return max(grown, 0), sum(answer.length for answer in answers) / MI


def start_aggregator(programs, server, nodes):
    folder = programs.folder
    certificate, key = make_certificate(folder)
    lines = [f"node node-{i} {i:016}\n" for i in range(nodes)]
    (folder / "tokens").write_text("".join(lines) + f"reader bench {READER['authorization'].split()[1]}\n")
    access = "--tls-cert", certificate, "--tls-key", key, "--tokens", folder / "tokens"
    aggregator = programs.aggregator("--kubeconfig", server.kubeconfig(folder / "kubeconfig"), *access)
    aggregator.headers = READER
    return aggregator


def await_listed(server, aggregator):
    def is_watched(wanted):
        return any(path == wanted and "watch" in query for _, path, query in server.requests)

    eventually(lambda: all(map(is_watched, server.lists)), 1200, 1)
    eventually(lambda: aggregator.items("history", node="node-0"), 600, 1)


def run_cluster(folder, tracks, nodes):
    with serve_cluster(nodes) as server, Programs(folder) as programs:
        aggregator = start_aggregator(programs, server, nodes)
        pid, (pipe, agents_end) = aggregator.process.pid, multiprocessing.Pipe()
        agents = multiprocessing.Process(target=run_agents, args=(aggregator, tracks, nodes, agents_end), daemon=True)
        agents.start()
        agents_end.close()
        await_listed(server, aggregator)
        pipe.recv()
        began = int(time.time()) + 10
        pipe.send(began)
        time.sleep(began + 10 * WARM_ROUNDS - time.time())

        churn, (results, readers_end) = Churn(server, nodes), multiprocessing.Pipe()
        multiprocessing.Process(target=read_views, args=(aggregator, readers_end), daemon=True).start()
        readers_end.close()
        before, started = total_cpu(pid), time.monotonic()
        while not results.poll(1 / VIEWS_PER_SECOND):
            churn.catch_up(time.monotonic() - started)
        times = results.recv()
        cores = (total_cpu(pid) - before) / (time.monotonic() - started)
        agents.join(10)
        kept_up = agents.exitcode == 0 and not any(each["stale"] for each in aggregator.items("nodes"))
        agents.join()
        assert aggregator.metric("allot_reports_total") == nodes * (WARM_ROUNDS + ROUNDS)
        memory, cuts = memory_of(pid)["VmHWM"], statistics.quantiles(times, n=100)
        grown, unread = stall_readers(aggregator)
        past = time_view(connect(aggregator), "?at=1m")
        assert len(aggregator.items("nodes", at="1m")) == nodes

    def row(what, ours, target, met, theirs=""):
        work = f"{nodes:,} agents, {PODS_PER_NODE * nodes:,} pods: {what}"
        record("scale", work, ours, theirs, *((target, met) if nodes == 5000 else ()))

    row("CPU", f"{cores:.2f} cores{'' if kept_up else ', and fell behind'}", "one core", kept_up and cores <= 1)
    row("peak memory", f"{memory:.0f} MiB", "1 GiB", memory <= 1024)
    row("the nodes view", f"p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms", "50 ms at p99", cuts[98] <= 50)
    ratio = past / cuts[49]
    row("the same with `at`", f"{past / 1000:.2f} s, {ratio:.0f} times the live view", "10 times", ratio <= 10)
    copies = f"their answers come to {unread:.0f} MiB"
    row(f"{STALLED_READERS} stalled readers", f"{grown:.0f} MiB more", "a tenth", grown <= unread / 10, copies)


def bench_scale(folder, sizes=(5000, 500)):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    tracks = load_tracks(folder)
    for nodes in sizes:
        run_cluster(folder, tracks, nodes)
