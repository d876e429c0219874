import csv
import io
import os
import pty
import re
import signal
import socket
import subprocess

import pytest

from harness.objects import container, node, pod, save
from harness.programs import BIN, ENVIRONMENT, ROOT, allot, eventually, run

EXAMPLE = ROOT / "examples/cluster.yaml"


def on_terminal(*args, **env):
    ours, theirs = pty.openpty()
    subprocess.run([BIN / "allot", *args], stdout=theirs, env={**ENVIRONMENT, "COLUMNS": "100", **env}, check=True)
    text = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return text


@pytest.mark.parametrize("view", ["nodes", "cluster", "pods", "namespaces", "workloads"])
def test_json_is_the_routes_own_answer(view, programs):
    aggregator = programs.aggregator("-f", EXAMPLE)
    assert allot(view, "-f", EXAMPLE) == allot(view, "--server", aggregator.url) == aggregator.get(view)


@pytest.mark.parametrize("view", ["nodes", "pods", "pods -c", "workloads", "findings"])
def test_tables_fit_100_columns(view, tmp_path):
    long_node = "ip-10-120-33-201.eu-central-1.compute.internal"
    file = save(
        tmp_path / "long.yaml",
        node(long_node),
        pod(
            "checkout-service-7c9d8f6b5d-x2x9q",
            container("istio-proxy", {"cpu": "250m"}, {"memory": "12Gi"}),
            namespace="payments-production",
            nodeName=long_node,
        ),
    )
    text = re.sub(r"\x1b\[\d+m", "", on_terminal(*view.split(), "-f", file))
    assert max(map(len, text.splitlines())) <= 100
    assert "x2x9q" in text or "internal" in text


def test_bars_and_colour_are_for_terminals():
    assert re.search("\x1b\\[33m▒+", on_terminal("nodes", "-f", EXAMPLE))
    assert "\x1b" not in on_terminal("nodes", "-f", EXAMPLE, NO_COLOR="1")
    assert run("allot", "nodes", "-f", EXAMPLE).stdout.isascii()


def test_names_stay_text(tmp_path):
    file = save(tmp_path / "odd.yaml", pod('=SUM(1,"2")'), pod("a\x1b[2Jb\nc"))
    assert "\x1b" not in run("allot", "pods", "-f", file).stdout + run("allot", "findings", "-f", file).stdout
    rows = list(csv.DictReader(io.StringIO(run("allot", "pods", "-f", file, "-o", "csv").stdout)))
    assert {row["name"] for row in rows} == {'\'=SUM(1,"2")', "a\\x1b[2Jb\\x0ac"}
    assert (rows[0]["resource"], rows[0]["requested"], rows[0]["limits"]) == ("cpu", "0", "")


@pytest.mark.parametrize(
    "args, names",
    [
        ("pods -n ml", ["train"]),
        ("pods -A -l app!=web,app", ["cache", "db-0"]),
        ("pods --node node-b", ["train"]),
        ("pods --workload deployment/web --limit 2", ["web-0", "web-1"]),
        ("nodes -l disk=ssd", ["node-a"]),
        ("nodes --group-by disk", ["ssd", None]),
        ("nodes --sort -cpu.free", ["node-b", "node-a"]),
    ],
)
def test_filters(args, names):
    assert [item["name"] for item in allot(*args.split(), "-f", EXAMPLE)["items"]] == names


@pytest.mark.parametrize(
    "args, rule",
    [
        ("resource add ysj 1", "needs a domain"),
        ("resource add a.kubernetes.io/x 1", "reserved"),
        ("resource add example.com/x 100m", "whole numbers"),
        ("resource add example.com/x 1GB", "1GB"),
        ("resource add example.com/x 1", "--dry-run"),
        ("nodes -l a=b=c", "label"),
        ("nodes --sort size", "RESOURCE.FIGURE"),
        ("nodes -o xml", "table, json or csv"),
        ("history", "--server"),
        ("nodez", "nodez"),
        ("resource", "--help"),
    ],
)
def test_bad_usage_gives_the_rule(args, rule):
    done = run("allot", *args.split(), "-f", EXAMPLE)
    assert done.returncode == 2 and rule in done.stderr


def test_an_absent_server_is_exit_3():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert run("allot", "nodes", "--server", f"http://127.0.0.1:{closed.getsockname()[1]}").returncode == 3


def test_the_run_script_shows_this_host_and_stops_both(tmp_path):
    with open(tmp_path / "out", "w") as out:
        script = subprocess.Popen(
            ["env", "--ignore-signal=INT", ROOT / "scripts/run"],
            stdout=out,
            env={**os.environ, "ALLOT_RUN_DIR": str(tmp_path), "ALLOT_LISTEN": "127.0.0.1:0"},
        )
    try:
        url = eventually(
            lambda: re.search(r"(?s)(http://[\d.:]+).*memory.*Also try", (tmp_path / "out").read_text())[1], 600
        )
        assert allot("nodes", "--server", url)["items"][0]["resources"]["memory"]["used"] > 0
    finally:
        script.send_signal(signal.SIGINT)
    assert script.wait(20) == 0
    assert subprocess.run(["pgrep", "-f", str(tmp_path)]).returncode == 1
