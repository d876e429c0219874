"""The nodes view beside the tools that operators have."""
import json
import os
import random
import statistics
import subprocess
import tempfile
import time

from bench.dump import write_dump
from bench.table import record
from harness.lab import KUBECONFIG, add_nodes, api
from harness.objects import container, node, pod
from harness.programs import BIN, DIRECT, Programs, eventually

# The same sums as Allot's for this dump, whose pods have no sidecars and whose quantities are in m and Mi.
JQ = """
def amount: if . == null then 0 elif endswith("Mi") then (.[:-2] | tonumber) * 1048576 else .[:-1] | tonumber end;
def total(f): [([.containers[] | f | amount] | add), (.initContainers[]? | f | amount)] | max;
[.items[] | select(.kind == "Pod" and .status.phase != "Succeeded" and .status.phase != "Failed") | .spec
  | [.nodeName, total(.resources.requests.cpu), total(.resources.requests.memory),
     total(.resources.limits.cpu), total(.resources.limits.memory)]]
| group_by(.[0]) | map({key: .[0][0], value: (map(.[1:]) | transpose | map(add))}) | from_entries
"""


def timed(command, runs):
    """The median of the seconds, and the output."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryFile() as out:
            started = time.monotonic()
            status = os.wait4(subprocess.Popen(command, stdout=out).pid, 0)[1]
            times.append(time.monotonic() - started)
            assert status == 0, command
            out.seek(0)
            text = out.read()
    return statistics.median(times), json.loads(text)


def bench_dump(folder):
    dump = write_dump(folder / "dump.json", nodes=5000, pods=150000)
    ours, view = timed([BIN / "allot", "nodes", "-f", dump, "-o", "json"], 3)
    theirs, expected = timed(["jq", "-c", JQ, dump], 1)
    figures = [(resource, figure) for figure in ("requested", "limits") for resource in ("cpu", "memory")]
    assert {it["name"]: [it["resources"][a][b] for a, b in figures] for it in view["items"]} == expected
    peer = f"`jq` {theirs:.0f} s, {theirs / ours:.1f} times as long"
    record(
        "dump", "`allot nodes -f`, 5,000 nodes and 150,000 pods", f"{ours:.1f} s", peer, "10 times", theirs >= 10 * ours
    )


def bench_kubectl(folder):
    rng = random.Random(1)
    add_nodes(*[node(f"n{i}", "32", "128Gi") for i in range(500)])
    for i in range(2000):
        asking = container(requests={"cpu": f"{rng.randint(1, 4)}", "memory": f"{rng.randint(1, 16)}Gi"})
        api("POST", "/api/v1/namespaces/default/pods", pod(f"p{i}", asking, nodeName=f"n{i % 500}"))
    time.sleep(60)  # The lab's controllers are still busy with the new nodes.
    theirs, listed = timed(["kubectl", "get", "nodes,pods", "-A", "-o", "json"], 9)
    direct, view = timed([BIN / "allot", "nodes", "--kubeconfig", KUBECONFIG, "-o", "json"], 9)
    assert len(listed["items"]) == len(view["items"]) + sum(each["pods"] for each in view["items"]) >= 2500
    with Programs(folder) as programs:
        aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
        eventually(lambda: aggregator.items("history"))
        served, same = timed([BIN / "allot", "nodes", "--server", aggregator.url, "-o", "json"], 41)
        times = []
        for _ in range(41):
            started = time.monotonic()
            DIRECT.open(aggregator.url + "/api/v1/nodes").read()
            times.append(time.monotonic() - started)
    assert same["items"] == view["items"]
    for how, ours, times in (
        ("`allot nodes` on a kubeconfig", direct, 3),
        ("`allot nodes` from the aggregator", served, 100),
        ("the aggregator's route alone", statistics.median(times), None),
    ):
        peer = f"`kubectl` {theirs * 1000:.0f} ms, {theirs / ours:.1f} times as long"
        target = (f"{times} times", theirs >= times * ours) if times else ()
        record("kubectl", f"500 nodes and 2,000 pods: {how}", f"{ours * 1000:.1f} ms", peer, *target)
