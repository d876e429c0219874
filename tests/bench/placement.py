import csv
import json
import os
import random
import re
import ssl
import statistics
import time
import urllib.request
from pathlib import Path

from bench.dump import write_dump
from bench.table import record
from harness.lab import KUBECONFIG, LAB, Scheduler, add_nodes, api
from harness.objects import container, deployment, node, pod
from harness.programs import Programs, eventually


def seconds_to_place(aggregator, objects, runs=5):
    """The median of whole requests: reading, deciding, and writing the answer."""
    body, times = json.dumps(objects).encode(), []
    for _ in range(runs):
        started = time.monotonic()
        with urllib.request.urlopen(urllib.request.Request(aggregator.url + "/api/v1/placements", body)) as response:
            text = response.read()
        times.append(time.monotonic() - started)
    items = json.loads(text)["items"]
    return (
        statistics.median(times),
        sum(len(item["add"]) for item in items),
        sum(len(item["pending"]) for item in items),
    )


def bench_trace(folder, data):
    """The GPU cluster trace of Weng et al., USENIX ATC 2023. GPUs are counted in thousandths."""

    def rows(name):
        return csv.DictReader(open(data / "alibaba-gpu-v2023" / name))

    gpu = "example.com/milligpu"
    nodes = [
        node(row["sn"], row["cpu_milli"] + "m", row["memory_mib"] + "Mi", **{gpu: str(1000 * int(row["gpu"]))})
        for row in rows("openb_node_list_all_node.csv")
    ]
    pods = [
        pod(
            row["name"],
            container(
                requests={"cpu": row["cpu_milli"] + "m", "memory": row["memory_mib"] + "Mi"},
                limits={gpu: int(row["num_gpu"]) * int(row["gpu_milli"])},
            ),
        )
        for row in rows("openb_pod_list_default.csv")
    ]
    (folder / "nodes.json").write_text(json.dumps(nodes))
    with Programs(folder) as programs:
        seconds, placed, pending = seconds_to_place(programs.aggregator("-f", folder / "nodes.json"), pods)
    record("place", f"a production trace: {placed + pending:,} pods on {len(nodes):,} nodes", f"{seconds:.2f} s")


def bench_place(folder):
    if "TRACE_DATA" in os.environ:
        bench_trace(folder, Path(os.environ["TRACE_DATA"]))
    dump = write_dump(folder / "dump.json", nodes=5000, pods=150000)
    workloads = [deployment(f"new-{i}", 100, container(requests={"cpu": "500m", "memory": "1Gi"})) for i in range(100)]
    with Programs(folder) as programs:
        seconds, placed, pending = seconds_to_place(programs.aggregator("-f", dump), workloads)
    record("place", f"{placed + pending:,} pods on 5,000 nodes that hold 150,000", f"{seconds:.2f} s")


def bench_scheduler(folder):
    """Runs in the lab: the same 500 nodes and 2,000 pods for both."""
    rng = random.Random(1)
    add_nodes(*[node(f"n{i}", "32", "128Gi") for i in range(500)])
    pods = [
        pod(
            f"p{i}",
            container(requests={"cpu": f"{rng.randint(3, 6)}", "memory": f"{rng.randint(1, 16)}Gi"}),
            schedulerName="peer",
        )
        for i in range(2000)
    ]
    time.sleep(20)  # The lab's controllers are still busy with the new nodes.
    with Programs(folder) as programs:
        aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
        fresh, _, _ = seconds_to_place(aggregator, pods)
        ours, placed, _ = seconds_to_place(aggregator, pods, 41)
    for each in pods:
        api("POST", "/api/v1/namespaces/default/pods", each)

    def algorithm():
        context = ssl.create_default_context(cafile=LAB / "tls.crt")
        text = urllib.request.urlopen("https://127.0.0.1:10260/metrics", context=context).read().decode()
        total, count = (
            float(re.search(rf"scheduler_scheduling_algorithm_duration_seconds_{part} (\S+)", text)[1])
            for part in ("sum", "count")
        )
        return count >= len(pods) and total / count

    flags = [
        "--authorization-always-allow-paths",
        "/metrics",
        "--tls-cert-file",
        LAB / "tls.crt",
        "--tls-private-key-file",
        LAB / "tls.key",
    ]
    with Scheduler(folder, {"profiles": [{"schedulerName": "peer"}]}, *flags):
        theirs = eventually(algorithm, 300, 2)
    assert placed == len(pods)
    ratio = theirs * placed / ours
    peer = f"kube-scheduler {theirs * 1e6:,.0f} µs, {ratio:.0f} times as long"
    peer += f"; {theirs * placed / fresh:.0f} just after a start"
    work = "2,000 different pods on 500 nodes"
    record("scheduler", work, f"{ours / placed * 1e6:.1f} µs a pod", peer, "100 times", ratio >= 100)
