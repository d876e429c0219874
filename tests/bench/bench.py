"""Measures Allot beside a peer in the same run. Run it through scripts/bench."""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.dump import write_dump
from bench.placement import bench_large, bench_scheduler, bench_trace
from bench.schedules import bench_forecast, bench_idle
from harness.programs import BIN, Programs, allot, cpu_seconds

# The same sums as Allot's for this dump, whose pods have no sidecars and whose quantities are in m and Mi.
JQ = """
def amount: if . == null then 0 elif endswith("Mi") then (.[:-2] | tonumber) * 1048576 else .[:-1] | tonumber end;
def total(f): [([.containers[] | f | amount] | add), (.initContainers[]? | f | amount)] | max;
[.items[] | select(.kind == "Pod" and .status.phase != "Succeeded" and .status.phase != "Failed") | .spec
  | [.nodeName, total(.resources.requests.cpu), total(.resources.requests.memory),
     total(.resources.limits.cpu), total(.resources.limits.memory)]]
| group_by(.[0]) | map({key: .[0][0], value: (map(.[1:]) | transpose | map(add))}) | from_entries
"""


def timed(command):
    """Seconds, peak MiB and output."""
    with tempfile.TemporaryFile() as out:
        started = time.monotonic()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=out).pid, 0)
        seconds = time.monotonic() - started
        assert status == 0, command
        out.seek(0)
        return seconds, usage.ru_maxrss / 1024, json.load(out)


def bench_dump(folder):
    dump = write_dump(folder / "dump.json", nodes=5000, pods=150000)
    assert len(allot("nodes", "-f", dump)["items"]) == 5000  # This also warms the page cache.
    ours = [timed([BIN / "allot", "nodes", "-f", dump, "-o", "json"]) for _ in range(3)]
    theirs = [timed(["jq", "-c", JQ, dump])]
    sums = {
        item["name"]: [
            item["resources"][resource][figure] for figure in ("requested", "limits") for resource in ("cpu", "memory")
        ]
        for item in ours[0][2]["items"]
    }
    assert sums == theirs[0][2], "the two disagree"
    fast, slow = (statistics.median(run[0] for run in runs) for runs in (ours, theirs))
    print(
        f"dump of {dump.stat().st_size / 2**20:.0f} MiB: allot {fast:.2f} s, {ours[0][1]:.0f} MiB resident;"
        f" jq {slow:.1f} s, {theirs[0][1]:.0f} MiB; {slow / fast:.1f} times as fast"
    )


def make_cgroups(count):
    """Returns the tree's root in each hierarchy, the folders of each cgroup, and the files that a sample reads."""
    own = {
        name: path.rstrip("/")
        for _, names, path in (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().split())
        for name in names.split(",")
    }
    if "memory" in own:
        roots = {
            Path(f"/sys/fs/cgroup/{name}{own[name]}/allot-bench").resolve() for name in ("memory", "cpu", "cpuacct")
        }
        names = ("cpuacct.usage", "memory.usage_in_bytes", "memory.stat")
    else:
        roots, names = {Path("/sys/fs/cgroup/allot-bench")}, ("cpu.stat", "memory.current", "memory.stat")
    for root in roots:
        root.mkdir()
        if "memory" not in own:
            (root / "cgroup.subtree_control").write_text("+cpu +memory")
    groups = [[root / f"s{i}.service" for root in roots] for i in range(count)]
    for folder in sum(groups, []):
        folder.mkdir()
    return roots, groups, [folder / name for folder in sum(groups, []) for name in names if (folder / name).exists()]


def bench_agent(folder, seconds):
    roots, groups, files = make_cgroups(250)
    workers, view = [], folder / "cgroups"
    view.mkdir()
    for root in roots:  # The agent sees these 250 and no others.
        if root.parts[4] == root.name:
            view = root
        else:
            (view / root.parts[4]).symlink_to(root)
    try:
        for folders in groups:  # Each wakes every second, so that the agent can pass none over as idle.
            joins = "".join(f"echo $$ >{each}/cgroup.procs; " for each in folders)
            workers.append(
                subprocess.Popen(["bash", "-c", joins + "while :; do read -rt 0.9; done"], stdin=subprocess.PIPE)
            )
        with Programs(folder) as programs:
            agent = programs.agent(programs.aggregator(), "--cgroup-root", view, interval="10s")
            pid, descriptors = agent.process.pid, [os.open(file, os.O_RDONLY) for file in files]
            time.sleep(65)  # Until the flight recorder is full.
            before, bare = cpu_seconds(pid), 0
            for _ in range(seconds):
                time.sleep(1.5 - time.time() % 1)
                started = time.thread_time()
                for descriptor in descriptors:
                    os.pread(descriptor, 8192, 0)
                bare += time.thread_time() - started
            used = cpu_seconds(pid) - before
            memory = {
                line.split(":")[0]: int(line.split()[1]) / 1024
                for line in Path(f"/proc/{pid}/status").read_text().splitlines()
                if line.endswith("kB")
            }
            count = agent.metric("allot_agent_cgroups")
        print(
            f"agent at {count:.0f} cgroups: {used / seconds:.2%} of a core, {used / bare:.1f} times a bare pread loop;"
            f" {memory['RssAnon']:.1f} MiB private, {memory['VmRSS']:.1f} MiB resident"
        )
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
        for each in [*sum(groups, []), *roots]:
            each.rmdir()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=["agent", "dump", "place", "scheduler", "schedules"])
    which = parser.parse_args().which
    if which == "agent" and os.geteuid() != 0:
        sys.exit("the agent's benchmark makes cgroups, and so needs root")
    if which == "scheduler" and "IN_LAB" not in os.environ:
        sys.exit("kube-scheduler's benchmark needs the lab")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if which == "agent":
            bench_agent(folder, 60)
        if which == "dump":
            bench_dump(folder)
        if which == "place" and "TRACE_DATA" in os.environ:
            bench_trace(folder, Path(os.environ["TRACE_DATA"]))
        if which == "place":
            bench_large(folder, write_dump(folder / "dump.json", nodes=5000, pods=150000))
        if which == "scheduler":
            bench_scheduler(folder)
        if which == "schedules":
            bench_idle(folder)
            bench_forecast(folder)


if __name__ == "__main__":
    main()
