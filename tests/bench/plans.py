"""How close a consolidation comes to the best, and what it costs."""
import csv
import json
import os
import time
from pathlib import Path

from bench.measure import run_once
from bench.placement import GPU, seconds_to_drain, settled_aggregator, trace_objects
from bench.table import record
from harness import realistic
from harness.plan_clusters import spread_thin
from harness.programs import BIN, Programs

MIXES = {"five sizes": [250, 500, 1000, 2000, 4000], "odd sizes": [100, 350, 700, 1300, 2900, 6100]}
FEWEST = 400


def consolidate(path, objects):
    path.write_text(json.dumps(objects))
    return run_once([BIN / "allot", "plan", "consolidate", "-f", path, "-o", "json"]).answer


def bench_known_best(folder):
    for name, sizes in MIXES.items():
        kept = max(len(consolidate(folder / "c.json", spread_thin(seed, FEWEST, sizes))["kept"]) for seed in range(3))
        work = f"consolidate 1,000 nodes with pods of {name}, the worst of three"
        record("plans", work, f"keeps {kept}", f"the best is {FEWEST}", "5% more", kept <= 1.05 * FEWEST)


def freed_by_autoscaler(nodes, pods):
    """The cluster autoscaler's rule. A node goes if it is below half full and its pods fit elsewhere, first fit. A node
    with GPUs goes by those alone. Both map names to amounts, and a pod also has its node."""
    free = {name: list(amounts) for name, amounts in nodes.items()}
    held = {name: [] for name in nodes}

    def move(pod, name, sign):
        free[name] = [left - sign * wanted for left, wanted in zip(free[name], pod)]
        held[name].append(pod) if sign > 0 else held[name].remove(pod)

    def fullness(name):
        shares = [1 - left / whole if whole else 0 for left, whole in zip(free[name], nodes[name])]
        return shares[2] if nodes[name][2] else max(shares[:2])

    def remove(name):
        moves = []
        for pod in held[name]:
            to = next((n for n in free if n != name and all(a >= b for a, b in zip(free[n], pod))), None)
            if not to:
                for each in moves:
                    move(*each, -1)
                return False
            move(pod, to, 1)
            moves.append((pod, to))
        del free[name]
        return True

    for pod, name in pods:
        move(pod, name, 1)
    while [name for name in sorted(free, key=fullness) if fullness(name) < 0.5 and remove(name)]:
        pass
    return len(nodes) - len(free)


def bench_trace_plan(folder, data):
    """The pods that the trace lists as running, placed as the default scheduler would."""
    nodes, pods = trace_objects(data)
    with open(data / "alibaba-gpu-v2023/openb_pod_list_default.csv") as rows:
        running = {row["name"] for row in csv.DictReader(rows) if row["pod_phase"] == "Running"}
    pods = {pod["metadata"]["name"]: pod for pod in pods if pod["metadata"]["name"] in running}
    (folder / "nodes.json").write_text(json.dumps(nodes))
    (folder / "pods.json").write_text(json.dumps(list(pods.values())))
    command = [BIN / "allot", "place", folder / "pods.json", "-f", folder / "nodes.json", "-o", "json"]
    placed = []
    for item in run_once(command, exit_codes=(0, 1)).answer["items"]:
        for added in item["add"]:
            pod, name = pods[item["name"]], item["name"]
            pod["spec"]["nodeName"] = added["node"]
            owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": name, "uid": name, "controller": True}
            pod["metadata"]["ownerReferences"] = [owner]
            placed.append(pod)

    def amounts(of, gpus):
        return (
            int(of["cpu"].removesuffix("m")),
            int(of["memory"].removesuffix("Mi")),
            int(gpus[GPU]),
            int(of.get("pods", 1)),
        )

    def wanted(pod):
        resources = pod["spec"]["containers"][0]["resources"]
        return amounts(resources["requests"], resources["limits"]), pod["spec"]["nodeName"]

    sizes = {each["metadata"]["name"]: amounts(*[each["status"]["capacity"]] * 2) for each in nodes}
    theirs = freed_by_autoscaler(sizes, map(wanted, placed))
    answer = consolidate(folder / "c.json", nodes + placed)
    ours, bound = len(nodes) - len(answer["kept"]), len(nodes) - answer["lowerBound"]["nodes"]
    work = f"consolidate a production trace: {len(placed):,} pods on {len(nodes):,} nodes"
    peer = f"the cluster autoscaler's rule frees {theirs}"
    record("plans", work, f"frees {ours}; the bound is {bound}", peer, "more", ours > theirs)


def bench_plans(folder):
    bench_known_best(folder)
    if "TRACE_DATA" in os.environ:
        bench_trace_plan(folder, Path(os.environ["TRACE_DATA"]))
    with Programs(folder) as programs:
        aggregator = settled_aggregator(programs, realistic.write_json_cluster(folder / "dump.json", 5000))
        drain = seconds_to_drain(aggregator, 5000)
        started = time.monotonic()
        text = aggregator.open("POST", "/api/v1/plans?kind=consolidate", b"", seconds=600).read()
        seconds = time.monotonic() - started
        outages = aggregator.open("POST", "/api/v1/plans?kind=outage&by=zone", b"", seconds=600).read()
        outage_seconds = time.monotonic() - started - seconds
    pending = sum(len(each["pending"]) for each in json.loads(outages)["items"])
    ours = f"{outage_seconds:.1f} s, with {pending:,} pods Pending in all"
    record("plans", "an outage of each zone of 5,000 realistic nodes", ours)
    answer = json.loads(text)
    assert answer["verdict"] == "yes", text[:1000]
    ours = f"{seconds:.1f} s; keeps {len(answer['kept']):,}, and the bound is {answer['lowerBound']['nodes']:,}"
    peer = f"a drain of half of them {drain:.2f} s"
    record("plans", "consolidate 5,000 realistic nodes", ours, peer, "ten times", seconds <= 10 * drain)
