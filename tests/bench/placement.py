import csv
import json
import os
import re
import ssl
import statistics
import time
import urllib.request
from pathlib import Path

from bench.measure import median_run, run_once
from bench.table import record
from harness import realistic
from harness.lab import KUBECONFIG, LAB, Scheduler, add_nodes, api, kubectl
from harness.objects import container, node, pod
from harness.programs import BIN, Programs, cpu_seconds, eventually

GPU = "example.com/milligpu"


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


def trace_objects(data):
    """The GPU cluster trace of Weng et al., USENIX ATC 2023. GPUs are counted in thousandths."""

    def rows(name):
        return csv.DictReader(open(data / "alibaba-gpu-v2023" / name))

    nodes = [
        node(row["sn"], row["cpu_milli"] + "m", row["memory_mib"] + "Mi", **{GPU: str(1000 * int(row["gpu"]))})
        for row in rows("openb_node_list_all_node.csv")
    ]
    pods = [
        pod(
            row["name"],
            container(
                requests={"cpu": row["cpu_milli"] + "m", "memory": row["memory_mib"] + "Mi"},
                limits={GPU: int(row["num_gpu"]) * int(row["gpu_milli"])},
            ),
        )
        for row in rows("openb_pod_list_default.csv")
    ]
    return nodes, pods


def bench_trace(folder, data):
    nodes, pods = trace_objects(data)
    (folder / "nodes.json").write_text(json.dumps(nodes))
    with Programs(folder) as programs:
        seconds, placed, pending = seconds_to_place(programs.aggregator("-f", folder / "nodes.json"), pods)
    record("place", f"a production trace: {placed + pending:,} pods on {len(nodes):,} nodes", f"{seconds:.2f} s")


def new_deployment(number, replicas):
    """One like the realistic Deployment with this number, which the cluster doesn't have yet."""
    name = f"new-{number}"
    template = realistic.make_template(number, name)
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def ask(aggregator, query, objects=()):
    """The seconds of the quickest of three what-ifs, and its answer, which must be yes."""
    times = []
    for _ in range(3):
        started = time.monotonic()
        response = aggregator.open("POST", f"/api/v1/placements?{query}", json.dumps(objects).encode())
        text = response.read()
        times.append(time.monotonic() - started)
    answer = json.loads(text)
    assert answer.get("verdict") == "yes", text[:1000]
    return min(times), answer


def settled_aggregator(programs, dump):
    """It has loaded the dump, and has done recording it."""
    aggregator = programs.aggregator("-f", dump)

    def is_idle():
        before = cpu_seconds(aggregator.process.pid)
        time.sleep(1)
        return cpu_seconds(aggregator.process.pid) - before < 0.1

    eventually(is_idle, 120)
    return aggregator


def seconds_to_drain(aggregator, nodes):
    seconds, answer = ask(aggregator, "drain=half%3Da")
    moved = sum(len(item["add"]) for item in answer["items"])
    assert moved == realistic.PODS_PER_NODE * len(answer["drained"]) and abs(len(answer["drained"]) - nodes / 2) < 3
    return seconds


def bench_like(aggregator):
    """Each replica needs a node of its own, and the cluster has 500."""
    seconds = {}
    for replicas in (1250, 5000):
        seconds[replicas], answer = ask(aggregator, "like=node-0", [new_deployment(5, replicas)])
        assert answer["nodesNeeded"] == replicas - 500
    ratio = seconds[5000] / seconds[1250]
    peer = f"1,250 replicas {seconds[1250]:.2f} s; {ratio:.1f} times the cost"
    work = "`--like` for 5,000 replicas with anti-affinity, on 500 nodes"
    record("place", work, f"{seconds[5000]:.2f} s", peer, "in step: 5 times at most", ratio <= 5)


def bench_place(folder):
    if "TRACE_DATA" in os.environ:
        bench_trace(folder, Path(os.environ["TRACE_DATA"]))
    dump = folder / "dump.json"
    with Programs(folder) as programs:
        aggregator = settled_aggregator(programs, realistic.write_json_cluster(dump, 500))
        small = seconds_to_drain(aggregator, 500)
        bench_like(aggregator)

    loading = median_run([BIN / "allot", "nodes", "-f", realistic.write_json_cluster(dump, 2000), "-o", "json"], 3)
    with Programs(folder) as programs:
        middle = seconds_to_drain(settled_aggregator(programs, dump), 2000)
    peer = f"loading them {loading.seconds:.2f} s, and {loading.cpu_seconds:.2f} s of CPU"
    record("place", "drain half of 2,000 nodes", f"{middle:.2f} s", peer, "no longer", middle <= loading.seconds)

    with Programs(folder) as programs:
        aggregator = settled_aggregator(programs, realistic.write_json_cluster(dump, 5000))
        large = seconds_to_drain(aggregator, 5000)
        seconds, _ = ask(aggregator, "", [new_deployment(number, 100) for number in range(100)])
    peer = f"500 nodes {small:.2f} s; {large / small:.1f} times the cost"
    record("place", "drain half of 5,000 nodes", f"{large:.2f} s", peer, "25 times", large <= 25 * small)
    record("place", "10,000 pods on 5,000 nodes that hold 150,000", f"{seconds:.2f} s")


def pending_pod(index):
    """No controller may adopt or collect it, so it has no owner. Its Service gives it the default spread."""
    template = realistic.make_template(index // realistic.REPLICAS)
    metadata = {**template["metadata"], "name": realistic.pod_name(index)}
    spec = {**template["spec"], "schedulerName": "peer"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def add_realistic_nodes_and_services(nodes, apps):
    for index in range(nodes):
        made, name = realistic.make_node(index), f"n{index}"  # The lab's own node is called node-1.
        add_nodes({**made, "metadata": {"name": name, "labels": {**made["metadata"]["labels"], realistic.HOST: name}}})
    for name in (f"app-{number}" for number in range(apps)):
        spec = {"clusterIP": "None", "selector": {"app": name}}
        api("POST", "/api/v1/namespaces/default/services", {"metadata": {"name": name}, "spec": spec})


def bench_scheduler(folder):
    """Runs in the lab: the same 500 nodes and 2,000 pods for both."""
    pods = [pending_pod(index) for index in range(2000)]
    add_realistic_nodes_and_services(500, len(pods) // realistic.REPLICAS)
    time.sleep(10)  # The lab's controllers are still busy with the new nodes.
    with Programs(folder) as programs:
        aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
        request, placed, _ = seconds_to_place(aggregator, pods, 21)
    for each in pods:
        api("POST", "/api/v1/namespaces/default/pods", each)
    (folder / "dump.json").write_text(kubectl("get", "nodes,pods,services", "-o", "json"))
    runs = [run_once([BIN / "allot-schedule-pods", folder / "dump.json"]).answer for _ in range(9)]
    assert placed == runs[0]["placed"] == len(pods)
    ours = statistics.median(run["seconds"] for run in runs)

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
    for what, seconds, target in (("the algorithm", ours, 100), ("the whole request", request, None)):
        ratio = theirs * placed / seconds
        peer = f"kube-scheduler's algorithm {theirs * 1e6:,.0f} µs, {ratio:.0f} times as long"
        verdict = (f"{target} times", ratio >= target) if target else ()
        work = f"2,000 realistic pods on 500 nodes: {what}"
        record("scheduler", work, f"{seconds / placed * 1e6:.1f} µs a pod", peer, *verdict)
