"""The nodes view beside the tools that operators have."""
import json
import random
import statistics
import subprocess
import tempfile
import time

from bench.measure import BASELINE, median_run, run_once
from bench.table import record
from harness import realistic
from harness.lab import KUBECONFIG, add_nodes, api
from harness.objects import container, node, pod
from harness.programs import BIN, DIRECT, MI, Programs, eventually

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
            subprocess.run(command, stdout=out, check=True)
            times.append(time.monotonic() - started)
            out.seek(0)
            text = out.read()
    return statistics.median(times), json.loads(text)


def nodes_command(programs, source):
    return [programs / "allot", "nodes", "-f", source, "-o", "json"]


def record_memory(layout, dump, expected, piped=False):
    ours = run_once(nodes_command(BIN, "-" if piped else dump), piped=dump if piped else None)
    assert ours.answer["items"] == expected
    size = dump.stat().st_size / MI
    work = f"the same as {layout}, {size:,.0f} MiB{', through a pipe' if piped else ''}"
    figures = f"{ours.peak_mib:.0f} MiB, {ours.seconds:.1f} s"
    record("dump", work, figures, "", "a third of the file", 3 * ours.peak_mib <= size)


def record_against_baseline(layout, dump):
    ours, theirs = (run_once(nodes_command(programs, dump)) for programs in (BIN, BASELINE))
    figures = [f"{run.peak_mib:,.0f} MiB, {run.seconds:.1f} s" for run in (ours, theirs)]
    record("dump", f"500 realistic nodes as {layout}", figures[0], f"release 0.1.0 {figures[1]}")


def bench_dump(folder):
    nodes = 2000
    dump = realistic.write_json_cluster(folder / "dump.json", nodes)
    ours = median_run(nodes_command(BIN, dump), 3)
    theirs = run_once(["jq", "-c", JQ, dump])
    view = ours.answer["items"]
    figures = [(resource, figure) for figure in ("requested", "limits") for resource in ("cpu", "memory")]
    assert {it["name"]: [it["resources"][a][b] for a, b in figures] for it in view} == theirs.answer
    peer = f"`jq` {theirs.seconds:.0f} s, {theirs.seconds / ours.seconds:.1f} times as long"
    work = "`allot nodes -f`, 2,000 realistic nodes"
    record("dump", work, f"{ours.seconds:.1f} s", peer, "10 times", theirs.seconds >= 10 * ours.seconds)

    record_memory("compact JSON", dump, view)
    record_memory("compact JSON", dump, view, piped=True)
    record_memory("indented JSON", realistic.write_json_cluster(dump, nodes, realistic.indented_json), view)
    dump.unlink()
    as_list, as_documents = realistic.write_yaml_cluster(folder / "list.yaml", folder / "documents.yaml", nodes)
    record_memory("a YAML List", as_list, view)
    record_memory("YAML documents", as_documents, view, piped=True)
    if BASELINE:
        record_against_baseline("compact JSON", realistic.write_json_cluster(dump, 500))
        record_against_baseline("a YAML List", realistic.write_yaml_cluster(as_list, as_documents, 500)[0])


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
