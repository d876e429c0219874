"""Connections, slow clients, and the daemons' start and end."""
import contextlib
import http.client
import json
import resource
import select
import signal
import socket
import time

import pytest

from harness.certificates import make_certificate
from harness.objects import report
from harness.programs import MI, cpu_seconds, eventually, need
from harness.tree import Tree

REPORT = b"POST /api/v1/reports HTTP/1.1\r\ncontent-length: %d\r\n\r\n"
PROBE = b"GET /healthz HTTP/1.1\r\n\r\n"
AS_CALLER = b"GET /api/v1/%s HTTP/1.1\r\nauthorization: Bearer %016d\r\n\r\n"


@pytest.fixture
def connect():
    with contextlib.ExitStack() as stack:

        def opened(daemon, first=b"", source="127.0.0.1"):
            host, port = daemon.url.split("//")[1].split(":")
            connection = socket.create_connection((host, int(port)), 20, (source, 0))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection = stack.enter_context(
                daemon.tls.wrap_socket(connection, server_hostname=host) if daemon.tls else connection
            )
            connection.sendall(first)
            return connection

        yield opened


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def resident(daemon):
    with open(f"/proc/{daemon.process.pid}/statm") as statm:
        return int(statm.read().split()[1]) * resource.getpagesize()


def test_slow_clients_are_told_and_hold_up_nobody(programs, connect):
    aggregator = programs.aggregator()
    connected = time.monotonic()
    silent, dripping = connect(aggregator), connect(aggregator, b"GET /healthz HTTP/1.1\r\nx: ")
    # These take all the memory for reports' bodies.
    for _ in range(8):
        connect(aggregator, REPORT % (8 * MI))
    assert aggregator.items("nodes") == []
    queued = connect(aggregator, REPORT % 2 + b"{}")
    assert aggregator.request("POST", "/api/v1/checks", b"{}")[0] != 503
    while time.monotonic() < connected + 8:  # Stop before the server's limit, however slow the steps above were.
        dripping.sendall(b"y")
        time.sleep(1)
    status, text = answer_on(dripping)
    assert status == 408 and "limit of 10s" in text
    assert silent.recv(1) == b""
    status, text = answer_on(queued)
    assert status == 503 and "64 MiB" in text


def test_a_report_that_waits_for_memory_gets_its_turn(programs, connect):
    aggregator = programs.aggregator()
    large = [connect(aggregator, REPORT % (8 * MI)) for _ in range(8)]
    aggregator.items("nodes")
    body = json.dumps(report("n", time.time())).encode()
    queued = connect(aggregator, REPORT % len(body) + body)
    assert not select.select([queued], [], [], 0.3)[0], "it was answered while no memory was free"
    assert aggregator.items("nodes") == []
    large[0].close()
    assert answer_on(queued)[0] == 200


@pytest.fixture
def guarded(programs, tmp_path):
    """An aggregator whose callers have the tokens 0 to 2, and which takes 256 connections."""
    (tmp_path / "tokens").write_text("".join(f"reader r{i} {i:016}\n" for i in range(3)))
    aggregator = programs.aggregator("--tokens", tmp_path / "tokens")
    aggregator.stop()
    aggregator.command[:0] = "prlimit", "--nofile=512"
    aggregator.start()
    return aggregator


def has_closed(connection):
    return bool(select.select([connection], [], [], 0)[0]) and connection.recv(1) == b""


def test_a_newcomer_is_refused_only_when_nobody_has_two_connections(programs, connect, tmp_path):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    agent = programs.agent(programs.aggregator(), "--cgroup-root", tmp_path / "tree")
    held = []
    for number in [*[2] * 64, *range(3, 66)]:
        held.append(connect(agent, PROBE, source=f"127.0.0.{number}"))
        assert answer_on(held[-1])[0] == 200
    eventually(lambda: [has_closed(each) for each in held] == [True] * 63 + [False] * 64)
    status, text = answer_on(connect(agent, PROBE))
    assert status == 503 and "64 connections are open" in text
    held[-1].close()
    eventually(lambda: agent.request("GET", "/healthz")[0] == 200)


@pytest.mark.parametrize("greedy", [PROBE, AS_CALLER % (b"whoami", 0)], ids=["anonymous", "known"])
def test_one_caller_can_not_take_the_connections_of_others_at_its_address(greedy, guarded, connect):
    def ask(connection, request):
        connection.sendall(request)
        assert answer_on(connection)[0] == 200
        return connection

    earlier = [ask(connect(guarded), AS_CALLER % (b"whoami", 1)) for _ in range(10)]
    taken = [ask(connect(guarded), greedy) for _ in range(300)]
    for connection in [*earlier, connect(guarded)]:
        ask(connection, AS_CALLER % (b"whoami", 2))
    eventually(lambda: sum(map(has_closed, taken)) == 10 + 300 + 1 - 256)


def test_one_caller_gets_half_of_the_streams(programs, connect, tmp_path):
    (tmp_path / "tokens").write_text("".join(f"reader r{i} {i:016}\n" for i in range(2)))
    aggregator = programs.aggregator("--tokens", tmp_path / "tokens")
    first, second = (AS_CALLER % (b"ooms/stream", caller) for caller in range(2))
    held = [connect(aggregator, first) for _ in range(128)]
    assert all(each.recv(12) == b"HTTP/1.1 200" for each in held)
    status, text = answer_on(connect(aggregator, first, source="127.0.0.2"))
    assert status == 503 and json.loads(text)["error"]["reason"] == "busy" and "128 streams are open" in text
    assert connect(aggregator, second).recv(12) == b"HTTP/1.1 200"


def test_requests_may_come_chunked_and_back_to_back(programs, connect):
    body = json.dumps(report("n", time.time())).encode()
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:7], body[7:], b""))
    request = b"POST /api/v1/reports HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n" + chunks
    connection = connect(programs.aggregator(), request + request + b"GET /healthz HTTP/1.0\r\n\r\n")
    text = connection.makefile("rb").read()
    assert text.index(b'"duplicate":false') < text.index(b'"duplicate":true') and text.endswith(b"ok\n")


def test_five_thousand_agents_keep_their_tls_connections(programs, connect, tmp_path, figure):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    need(most > 5500, "needs a limit of more than 5,500 open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    certificate, key = make_certificate(tmp_path)
    (tmp_path / "tokens").write_text("".join(f"node n{i} {i:016}\n" for i in range(5000)))
    aggregator = programs.aggregator("--tls-cert", certificate, "--tls-key", key, "--tokens", tmp_path / "tokens")
    requests = [b"GET /api/v1/whoami HTTP/1.1\r\nauthorization: Bearer %016d\r\n\r\n" % i for i in range(5000)]
    empty = resident(aggregator)
    connections, probed = [], time.monotonic()
    for request in requests:
        connections.append(connect(aggregator, request))
        assert answer_on(connections[-1])[0] == 200
        # On a busy machine the handshakes outlast the idle timeout, so keep in touch as agents do.
        if time.monotonic() - probed > 60:
            probed = time.monotonic()
            for connection in connections:
                connection.sendall(PROBE)
                assert answer_on(connection)[0] == 200
    before = cpu_seconds(aggregator.process.pid)
    for i, connection in enumerate(connections):
        connection.sendall(requests[i])
        assert f'"n{i}"' in answer_on(connection)[1]
    spent = cpu_seconds(aggregator.process.pid) - before
    figure(
        f"{(resident(aggregator) - empty) / 5000 / 1024:.0f} KiB a connection, {spent / 5000 * 1e6:.0f} µs a request"
    )


def test_sigterm_answers_what_is_under_way_and_takes_no_more(programs, connect):
    aggregator = programs.aggregator()
    body = json.dumps(report("n", time.time())).encode()
    idle, stream = connect(aggregator, PROBE), aggregator.open("GET", "/api/v1/ooms/stream")
    halfway = connect(aggregator, REPORT % len(body) + body[:10])
    connect(aggregator, REPORT % len(body))  # This one never ends, and is not waited for.
    assert answer_on(idle)[0] == 200 and aggregator.items("nodes") == []
    aggregator.process.send_signal(signal.SIGTERM)
    assert idle.recv(1) == b"" and stream.read().startswith(b"retry:")
    with pytest.raises(ConnectionRefusedError):
        connect(aggregator)
    halfway.sendall(body[10:])
    assert answer_on(halfway)[0] == 200 and aggregator.process.wait(20) == 0
    aggregator.start()
    assert [each["name"] for each in aggregator.items("nodes")] == ["n"]


@pytest.mark.parametrize("program", ["aggregator", "agent"])
def test_systemd_hears_of_readiness_life_and_the_end(program, programs, tmp_path):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(20)
        env = {"NOTIFY_SOCKET": "@" + manager.getsockname()[1:].decode(), "WATCHDOG_USEC": "60000000"}
        flags = ["--cgroup-root", tmp_path / "tree", "--state-dir", tmp_path, "--server", programs.aggregator().url]
        daemon = (
            programs.aggregator(env=env) if program == "aggregator" else programs.start("allot-agent", *flags, env=env)
        )
        assert [manager.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        assert daemon.stop() == 0
        assert set(iter(lambda: manager.recv(99), b"STOPPING=1")) <= {b"WATCHDOG=1"}
