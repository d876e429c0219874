import socket
import sqlite3
import time

import pytest

from harness.objects import container, node, pod, report, save, stamp
from harness.programs import ROOT, run


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("-f", ROOT / "examples/cluster.yaml")


def status_of_raw(daemon, request):
    host, port = daemon.url.removeprefix("http://").split(":")
    with socket.create_connection((host, int(port)), 10) as connection:
        connection.sendall(request)
        return int(connection.recv(100).split()[1])


@pytest.mark.parametrize("sort", ["name", "-name", "cpu.requested", "-memory.limits", "state", "-node"])
def test_pages_join_up_to_the_sorted_whole(sort, programs, tmp_path):
    pods = [pod(f"p{i}", container(requests={"cpu": i % 3}, limits={"memory": i % 4 or "0"})) for i in range(23)]
    aggregator = programs.aggregator("-f", save(tmp_path / "pods.yaml", node("n"), *pods))
    paged, token = [], ""
    while token is not None:
        page = aggregator.get("pods", sort=sort, limit=5, **{"continue": token})
        paged += page["items"]
        token = page.get("continue")
    assert paged == aggregator.items("pods", sort=sort) and len(paged) == 23
    if sort == "-memory.limits":
        assert [each["resources"]["memory"]["limits"] for each in paged] == [3] * 5 + [2] * 6 + [1] * 6 + [None] * 6


def test_namespaces_sort_by_the_number_of_pending_pods(programs, tmp_path):
    pending = {"few": 2, "many": 10, "some": 9}
    pods = [pod(f"p{i}", namespace=name) for name, count in pending.items() for i in range(count)]
    aggregator = programs.aggregator("-f", save(tmp_path / "pods.yaml", *pods))
    assert [each["name"] for each in aggregator.items("namespaces", sort="-pending")] == ["many", "some", "few"]


def test_kills_are_counted_for_each_victim(programs):
    """One service on two hosts is two victims."""
    aggregator, now = programs.aggregator("--no-cluster"), time.time()
    for host, ages in {"a": [30, 10, 20], "b": [5]}.items():
        same = {"kind": "oom-kill", "scope": "own", "sources": ["cgroup"], "cgroup": "/db.service"}
        kills = [{"id": f"{host}{age}", "time": stamp(now - age), **same} for age in ages]
        assert aggregator.request("POST", "/api/v1/reports", report(host, now, kills=kills))[0] == 200

    def listed(**query):
        answer = aggregator.get("ooms", **query)
        return answer["total"], [(each["id"], each.get("kills")) for each in answer["items"]]

    assert listed(groupBy="victim") == (2, [("b5", 1), ("a10", 3)])
    assert listed(groupBy="victim", sort="-kills", limit=1) == (2, [("a10", 3)])
    assert listed(groupBy="victim", until=stamp(now - 15)) == (1, [("a20", 2)])
    assert listed(sort="time", offset=1, limit=2) == (4, [("a20", None), ("a10", None)])
    assert listed(offset=9) == (4, [])


@pytest.mark.parametrize(
    "method, path, body, status, cause",
    [
        ("GET", "/api/v1/nodes?lables=a", None, 400, "labelSelector"),
        ("GET", "/api/v1/pods?limit=0", None, 400, "limit"),
        ("GET", "/api/v1/nodes?sort=state", None, 400, "must be name, pods or"),
        ("GET", "/api/v1/ooms?offset=1&continue=1~1", None, 400, "continue"),
        ("GET", "/api/v1/findings?groupBy=type&continue=1~1~k", None, 400, "continue"),
        ("GET", "/api/v1/history?from=yesterday", None, 400, "from"),
        ("GET", "/api/v1/history?from=400d&step=1s", None, 400, "longer step"),
        ("GET", "/api/v1/nope", None, 404, "no route"),
        ("PUT", "/api/v1/nodes", None, 405, "GET"),
        ("POST", "/api/v1/reports", b"{", 400, "JSON"),
        ("POST", "/api/v1/reports", b"[" * 10000 + b"]" * 10000, 400, "nested"),
        ("POST", "/api/v1/reports", report("n", 0, [{"path": "/a", "memoryUsed": -1}]), 400, "cgroups[0].memoryUsed"),
        ("POST", "/api/v1/reports", b" " * (9 << 20), 413, "8 MiB"),
        (
            "POST",
            "/api/v1/extendedresources",
            {"resource": "a.io/b", "quantity": 1, "selector": {}},
            400,
            "unknown field",
        ),
    ],
    ids=range(14),
)
def test_bad_requests_are_named_and_stop_nothing(aggregator, method, path, body, status, cause):
    got, answer = aggregator.request(method, path, body)
    assert got == status and cause in answer["error"]["message"]
    assert aggregator.request("POST", "/api/v1/reports", report("n", time.time()))[0] == 200


def test_broken_http_is_refused(aggregator):
    assert status_of_raw(aggregator, b"GET /healthz HTTP/1.1\r\ncontent-length: 9999\r\n\r\n") == 400
    assert status_of_raw(aggregator, b"hello\r\n\r\n") == 400
    assert status_of_raw(aggregator, b"GET / HTTP/1.1\r\nx: " + b"y" * 20000 + b"\r\n\r\n") == 431
    assert (
        status_of_raw(aggregator, b"POST / HTTP/1.1\r\ncontent-length: 1\r\ntransfer-encoding: chunked\r\n\r\n") == 400
    )


def test_one_token_guards_all_but_the_probes(programs, tmp_path):
    (tmp_path / "token").write_text("secret\r\n")
    guarded = programs.aggregator("--token-file", tmp_path / "token")
    for headers, status in (
        ({}, 401),
        ({"authorization": "Bearer secreT"}, 401),
        ({"authorization": "Bearer secret"}, 200),
    ):
        assert guarded.request("GET", "/api/v1/nodes", headers=headers)[0] == status
    assert guarded.request("GET", "/healthz")[0] == 200


@pytest.mark.parametrize("text", [b"", b"one\ntwo", b"one\rtwo"])
def test_a_token_file_is_one_line(tmp_path, text):
    (tmp_path / "token").write_bytes(text)
    done = run("allot", "nodes", "--server", "http://127.0.0.1:1", "--token-file", tmp_path / "token")
    assert done.returncode == 2 and "token: a token file must hold one line" in done.stderr


def test_flags_come_from_the_environment_and_a_file(programs, tmp_path):
    (tmp_path / "config.yaml").write_text(f"token: from-file\nfilename: [{ROOT}/examples/cluster.yaml]\n")
    aggregator = programs.aggregator("--config", tmp_path / "config.yaml", env={"ALLOT_TOKEN": "from-env"})
    assert (
        len(aggregator.request("GET", "/api/v1/nodes", headers={"authorization": "Bearer from-env"})[1]["items"]) == 2
    )
    (tmp_path / "config.yaml").write_text("tokn: x\n")
    assert '"tokn" is no setting' in run("allot-aggregator", "--config", tmp_path / "config.yaml").stderr


@pytest.mark.parametrize(
    "setup, cause",
    [
        ("CREATE TABLE theirs (x)", "other program"),
        ("CREATE TABLE t (x); PRAGMA application_id = 0x416C6C6F; PRAGMA user_version = 999", "newer"),
    ],
)
def test_a_foreign_or_newer_file_is_left_alone(setup, cause, tmp_path):
    sqlite3.connect(tmp_path / "db").executescript(setup)
    before = (tmp_path / "db").read_bytes()
    done = run("allot-aggregator", "--db", tmp_path / "db", "--listen", "127.0.0.1:0")
    assert done.returncode == 2 and cause in done.stderr and (tmp_path / "db").read_bytes() == before


def test_names_stay_text_in_metrics_and_sql(aggregator):
    name = "a\"b\n'; DROP TABLE series; --"
    aggregator.request("POST", "/api/v1/reports", report(name, time.time()))
    assert (
        aggregator.metric("allot_node_used", node=name.replace('"', '\\"').replace("\n", "\\n"), resource="cpu") == 0.1
    )
    assert aggregator.items("history", node=name)[0]["resources"]["cpu"]["used"] == 100
