"""Answers that are long enough to be packed and compressed, and the cache behind the nodes view."""
import gzip
import http.client
import json
import queue
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.api_server import ApiServer
from harness.certificates import make_certificate
from harness.history import send
from harness.objects import container, node, pod, report
from harness.programs import allot, by, eventually, run
from harness.realistic import write_list

NAMES = [f"n{number:04}" for number in range(1000)]


@pytest.fixture
def cluster(tmp_path):
    return write_list(tmp_path / "cluster.json", [node(name, labels={"host": name}) for name in NAMES])


@pytest.mark.parametrize("path", ["/api/v1/nodes", "/api/v1/nodes?limit=20", "/metrics"])
def test_an_answer_is_the_same_in_each_encoding(path, programs, cluster):
    aggregator = programs.aggregator("-f", cluster)
    connection = http.client.HTTPConnection(aggregator.url.split("//")[1], timeout=30)

    def fetch(accepted, method="GET"):
        connection.request(method, path, headers={"accept-encoding": accepted})
        response = connection.getresponse()
        return response.headers["content-encoding"], response.read()

    def about_nodes(body):
        return [line for line in body.splitlines() if b"n0019" in line or b"n0999" in line]

    _, plain = fetch("identity")
    assert about_nodes(plain)
    for accepted in "", "br", "gzip;q=0", "*, gzip; q=0.0":
        encoding, body = fetch(accepted)
        assert encoding is None and about_nodes(body) == about_nodes(plain)
    for accepted in "gzip", "br, GZIP;q=0.5", "*":
        assert fetch(accepted, "HEAD") == ("gzip", b"")
        encoding, body = fetch(accepted)
        assert encoding == "gzip" and about_nodes(gzip.decompress(body)) == about_nodes(plain)
        assert len(body) < len(plain) / 5


def test_the_cli_reads_a_long_answer_from_files_and_as_gzip(programs, cluster, tmp_path):
    certificate, key = make_certificate(tmp_path)
    aggregator = programs.aggregator("-f", cluster, "--tls-cert", certificate, "--tls-key", key)
    answer = allot("nodes", "--server", aggregator.url, "--ca-file", certificate)
    assert [each["name"] for each in answer["items"]] == NAMES
    assert answer == allot("nodes", "-f", cluster) == aggregator.get("nodes")


@pytest.mark.parametrize("damage", [lambda body: body[:-4], lambda body: body[:-8] + bytes(8)], ids=["short", "sum"])
def test_the_cli_refuses_damaged_gzip(damage):
    class Damaging(BaseHTTPRequestHandler):
        def do_GET(self):
            body = damage(gzip.compress(b'{"items":[],"warnings":[]}'))
            self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-encoding: gzip\r\n\r\n" + body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Damaging) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        done = run("allot", "nodes", "--server", f"http://127.0.0.1:{server.server_port}")
    assert done.returncode == 3 and "compressed answer" in done.stderr


def test_readers_that_stall_hold_no_worker_and_later_get_all(programs, cluster):
    aggregator = programs.aggregator("-f", cluster)
    whole, stalled = aggregator.open("GET", "/api/v1/nodes").read(), []
    for _ in range(30):
        with socket.socket() as reader:
            reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32768)
            reader.connect(("127.0.0.1", int(aggregator.url.rsplit(":")[-1])))
            reader.sendall(b"GET /api/v1/nodes HTTP/1.1\r\n\r\n")
            stalled.append(http.client.HTTPResponse(reader))
            stalled[-1].begin()
    assert len(aggregator.items("nodes", limit=1)) == 1
    assert all(response.read() == whole for response in stalled)


def test_the_nodes_view_follows_each_thing_that_it_is_made_from(programs, tmp_path):
    with ApiServer() as api:
        api.lists["/api/v1/nodes"] = [node("a"), node("b")]
        node_events = api.events["/api/v1/nodes"] = queue.Queue()
        aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"))

        def change(events, kind, changed):
            changed["metadata"]["resourceVersion"] = "11"
            events.put({"type": kind, "object": changed})

        def nodes():
            return by("name", aggregator.items("nodes"))

        def cpu(figure):
            return nodes()["a"]["resources"]["cpu"][figure]

        assert (cpu("capacity"), cpu("requested"), cpu("used")) == (4000, 0, None)
        change(node_events, "MODIFIED", node("a", cpu="8"))
        eventually(lambda: cpu("capacity") == 8000)
        for kind, requested, seen in ("ADDED", "1", 1000), ("MODIFIED", "2", 2000), ("DELETED", "2", 0):
            change(api.pod_events, kind, pod("p", container(requests={"cpu": requested}), uid="p", nodeName="a"))
            eventually(lambda: cpu("requested") == seen)
        for used in 100, 200:
            send(aggregator, report("a", time.time(), cpu=used))
            assert cpu("used") == used
        send(aggregator, report("b", time.time()))
        change(node_events, "DELETED", node("b"))
        eventually(lambda: "b" not in nodes())
        send(aggregator, report("c", time.time()))
        assert nodes()["c"]["kind"] == "host"
        assert [each["name"] for each in aggregator.items("nodes", sort="cpu.used")] == ["c", "a"]
        assert json.loads(aggregator.open("GET", "/api/v1/nodes?search=C").read())["items"] == [nodes()["c"]]
