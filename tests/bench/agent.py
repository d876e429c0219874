"""The agent beside a bare loop, netdata and cAdvisor."""
import gzip
import json
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path

import yaml

from bench.machine import Cgroups, memory_of
from bench.table import record
from harness.lab import KUBECONFIG, LAB, await_ready, create, kubectl
from harness.objects import container, pod
from harness.programs import BIN, Programs, cpu_seconds

COUNT = 250
NETDATA = """
[global]
run as user = root
update every = 1
process scheduling policy = keep
[directories]
cache = {folder}
lib = {folder}
log = {folder}
config = {folder}
[db]
mode = ram
[web]
bind to = 127.0.0.1
[health]
enabled = no
[ml]
enabled = no
[plugins]
enable running new plugins = no
{others}
[plugin:cgroups]
use unified cgroups = {unified}
path to unified cgroups = {view}
path to /sys/fs/cgroup/cpuacct = {view}/cpuacct
path to /sys/fs/cgroup/memory = {view}/memory
path to /sys/fs/cgroup/cpuset = /nonexistent
path to /sys/fs/cgroup/blkio = /nonexistent
path to /sys/fs/cgroup/devices = /nonexistent
run script to rename cgroups matching = !*
script to get cgroup network interfaces = /bin/true
"""


def start_netdata(folder, view):
    """With no network but a loopback of its own."""
    folder.mkdir()
    others = "\n".join(f"{name} = no" for name in "proc diskspace tc idlejitter statsd timex apps".split())
    unified = "no" if (view / "memory").is_dir() else "yes"
    (folder / "netdata.conf").write_text(NETDATA.format(folder=folder, view=view, others=others, unified=unified))
    (folder / ".opt-out-from-anonymous-statistics").touch()
    script = f"ip link set lo up; exec netdata -D -c {folder}/netdata.conf"
    return subprocess.Popen(["unshare", "--net", "sh", "-c", script], stderr=subprocess.DEVNULL)


def plugin_seconds(pid):
    tasks = [task for task in Path(f"/proc/{pid}/task").iterdir() if "cgroups" in (task / "comm").read_text()]
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def churn(cgroups, seconds):
    """Ten cgroups come and go each second."""
    for second in range(seconds):
        names = [f"brief-{time.monotonic_ns()}-{second}-{i}" for i in range(10)]
        for name in names:
            cgroups.make(name)
        time.sleep(1)
        for name in names:
            cgroups.remove(name)


def bench_agent(folder, seconds=60):
    with Cgroups(folder) as cgroups, Programs(folder) as programs:
        for i in range(COUNT):  # Each wakes every second, so that the agent can pass none over as idle.
            cgroups.run(f"c{i}", "while :; do read -rt 0.9; done")
        time.sleep(3)
        swept = subprocess.check_output([BIN / "allot-sweep", cgroups.view, *cgroups.sampled_files()])
        ours, bare = (1000 * float(each) for each in swept.split())
        peer = f"a bare `pread` loop {bare:.2f} ms; Allot takes {ours / bare:.2f} times that"
        record("agent", "CPU per sweep, 250 cgroups", f"{ours:.2f} ms", peer, "1.3 times", ours <= 1.3 * bare)

        agent = programs.agent(programs.aggregator(), "--cgroup-root", cgroups.view, interval="10s")
        pid, netdata = agent.process.pid, start_netdata(folder / "netdata", cgroups.view)
        try:
            time.sleep(65)  # Until the flight recorder is full.
            before = cpu_seconds(pid), plugin_seconds(netdata.pid)
            time.sleep(seconds)
            ours, theirs = (cpu_seconds(pid) - before[0]) / seconds, (plugin_seconds(netdata.pid) - before[1]) / seconds
            ask = ["nsenter", "-n", "-t", str(netdata.pid), "curl", "-s", "127.0.0.1:19999/api/v1/charts"]
            charts = json.loads(subprocess.check_output(ask))["charts"]
        finally:
            netdata.kill()
            netdata.wait()
        assert sum(name.endswith(".mem_usage") for name in charts) == agent.metric("allot_agent_cgroups") == COUNT
        peer = f"netdata's cgroups plugin {theirs:.2%}; Allot takes {ours / theirs:.2f} of that"
        record("agent", "CPU in all, 250 cgroups", f"{ours:.2%} of a core", peer, "a third", ours <= theirs / 3)

        memory = memory_of(pid)
        figures = f"{memory['RssAnon']:.1f} MiB private, {memory['VmRSS']:.1f} MiB resident"
        record(
            "agent",
            "memory, 250 cgroups",
            figures,
            "",
            "5 and 15 MiB",
            memory["RssAnon"] <= 5 and memory["VmRSS"] <= 15,
        )
        churn(cgroups, 40)
        first = memory_of(pid)["RssAnon"]
        churn(cgroups, 100)
        last = memory_of(pid)["RssAnon"]
        figures = f"{first:.2f} MiB private after 400, {last:.2f} MiB after 1,400"
        record("agent", "memory as cgroups come and go", figures, "", "flat", last <= 1.05 * first)


def numbers_in(data):
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number
            number = shift = 0


def message_in(data):
    """{field: [number or bytes]} of a protobuf message that has only those."""
    fields, stream = {}, iter(data)
    numbers = numbers_in(stream)
    for key in numbers:
        value = next(numbers)
        fields.setdefault(key >> 3, []).append(bytes(next(stream) for _ in range(value)) if key & 7 == 2 else value)
    return fields


def seconds_under(profile, package):
    """The CPU time of a Go profile's stacks that pass through `package`."""

    def repeated(values):
        return [number for each in values for number in (numbers_in(each) if isinstance(each, bytes) else [each])]

    root = message_in(gzip.decompress(profile))
    functions = {it[1][0] for it in map(message_in, root[5]) if package in root[6][it[2][0]]}
    places = {
        it[1][0] for it in map(message_in, root[4]) if any(message_in(x)[1][0] in functions for x in it.get(4, []))
    }
    return sum(repeated(it[2])[1] for it in map(message_in, root[2]) if places & set(repeated(it[1]))) / 1e9


def bench_cadvisor(folder, seconds=120):
    names = [f"sleeper-{i}" for i in range(20)]
    create(*[pod(name, container(script="while :; do sleep 1; done")) for name in names])
    await_ready(*names)
    token = yaml.safe_load(KUBECONFIG.read_text())["users"][0]["user"]["token"]
    url = f"https://127.0.0.1:6443/api/v1/nodes/node-1/proxy/debug/pprof/profile?seconds={seconds // 3}"
    request = urllib.request.Request(url, headers={"authorization": f"Bearer {token}"})
    context = ssl.create_default_context(cafile=LAB / "tls.crt")
    with Programs(folder) as programs:
        agent = programs.agent(programs.aggregator(), node="node-1", interval="10s")
        time.sleep(30)
        before, started = cpu_seconds(agent.process.pid), time.monotonic()
        profiles = [urllib.request.urlopen(request, context=context).read() for _ in range(3)]
        ours = (cpu_seconds(agent.process.pid) - before) / (time.monotonic() - started)
    kubectl("delete", "pod", *names)
    theirs = sum(seconds_under(profile, b"google/cadvisor") for profile in profiles) / seconds
    peer = f"cAdvisor in the kubelet {theirs:.2%}; Allot takes {ours / theirs:.2f} of that"
    record("cadvisor", "agent CPU in all, 20 pods", f"{ours:.2%} of a core", peer, "a third", ours <= theirs / 3)
