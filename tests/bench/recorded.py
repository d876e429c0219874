"""Samples of real processes, recorded by the real agent and played again as the reports of many pods."""
import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from bench.machine import Cgroups
from harness.objects import stamp
from harness.programs import MI, ROOT, Programs

KEPT = ROOT / "build/recorded-samples.json"
SECONDS, COPIES = 600, 8
PYTHON = "exec /usr/bin/python3 -c '{}'".format
PAUSE = "sleep $((RANDOM % {})).$((RANDOM % 10))".format
# PORT stands for one of its own, in a network namespace that all of them share.
KINDS = {
    "web": "/usr/bin/python3 -m http.server -b 127.0.0.1 -d /usr/share/doc PORT & while :; do"
    f" curl -s 127.0.0.1:PORT/?[0-$((RANDOM % 3))]; {PAUSE(6)}; done",
    "cache": PYTHON(
        "import os, random, time\nheld = {}\nwhile True:\n time.sleep(random.expovariate(5))\n"
        " for _ in range(20): held[random.randrange(3000)] = os.urandom(random.randrange(20000))\n"
        " if random.random() < 0.002: held.clear()"
    ),
    "database": PYTHON(
        'import os, random, sqlite3, time\ndb = sqlite3.connect("PORT.db")\ndb.execute("CREATE TABLE t (a, b)")\n'
        "while True:\n time.sleep(random.expovariate(2))\n"
        ' db.executemany("INSERT INTO t VALUES (?, ?)", [(random.random(), os.urandom(99)) for _ in range(20)])\n'
        ' if random.random() < 0.1: db.execute("SELECT * FROM t ORDER BY a").fetchall(); db.commit()'
    ),
    "batch": f"while :; do {PAUSE(60)}; head -c $((RANDOM * 50)) /usr/bin/python3 | gzip | sort | sha256sum; done",
    "etcd": "exec etcd --data-dir PORT --listen-client-urls http://127.0.0.1:PORT"
    " --advertise-client-urls http://127.0.0.1:PORT --listen-peer-urls http://127.0.0.2:PORT",
    "prometheus": "echo '{scrape_configs: [{job_name: a, scrape_interval: 15s, static_configs: [{targets:"
    ' ["127.0.0.1:PORT"]}]}]}\' >PORT.yaml; exec prometheus --config.file PORT.yaml --storage.tsdb.path PORT'
    " --web.listen-address 127.0.0.1:PORT",
    "sidecar": "while :; do read -rt 5; done",
    "idle": "exec sleep infinity",
}


PRESSURE = "cpu", "memory", "io", "cpuFull", "memoryFull", "ioFull"
ACTIVITY = "swap", "ioRead", "ioWrite", "limitHits", "refaults"


def figures_of(cgroup):
    """Millicores, bytes, pressure in thousandths, and activity."""
    pressure = [1000 * (cgroup["pressure"][name] or 0) for name in PRESSURE]
    return cgroup["cpuUsed"], cgroup["memoryUsed"], *pressure, *(cgroup["activity"].get(name, 0) for name in ACTIVITY)


def record_samples(folder):
    """{kind: [[figures for each second] for each copy]}"""
    samples = {}

    class Collector(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            for it in json.loads(self.rfile.read(int(self.headers["content-length"]))).get("cgroups", []):
                samples.setdefault(it["path"][1:], []).append(figures_of(it))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"items":[]}')

    server = HTTPServer(("127.0.0.1", 0), Collector)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    network = subprocess.Popen(["unshare", "--net", "sh", "-c", "ip link set lo up; exec cat"], stdin=subprocess.PIPE)
    time.sleep(1)
    with Cgroups(folder) as cgroups, Programs(folder) as programs:
        for number, (kind, script) in enumerate(list(KINDS.items()) * COPIES):
            (folder / f"{number}.sh").write_text(script.replace("PORT", str(20000 + number)))
            options = {
                "cwd": folder,
                "stdout": subprocess.DEVNULL,
                "stderr": subprocess.DEVNULL,
                "env": {"PATH": os.defpath},
            }
            cgroups.run(f"{kind}-{number}", f"exec nsenter -n -t {network.pid} bash {number}.sh", **options)
        time.sleep(30)
        assert all(process.poll() is None for _, process in cgroups.processes), "a process did not start"
        programs.agent(SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}"), "--cgroup-root", cgroups.view)
        time.sleep(SECONDS + 12)
    network.communicate()
    return {kind: [own[1:] for name, own in samples.items() if name.startswith(kind)] for kind in KINDS}


def load_tracks(folder, with_stalls=False):
    """For each kind, over four hours of reports' figures: (cpu, its peak, memory, its peak), and perhaps the stalls.

    Its copies play one after another, and three recorded seconds make a report. None is used twice: a store that finds
    repeats would gain from that.
    """
    if not KEPT.exists():
        print(f"Recording real processes for {SECONDS} s", flush=True)
        (folder / "recording").mkdir()
        KEPT.write_text(json.dumps(record_samples(folder / "recording")))
    tracks = {}
    for kind, copies in json.loads(KEPT.read_text()).items():
        track = tracks[kind] = []
        for seconds in copies:
            for first in range(0, len(seconds) - 2, 3):
                cpu, memory, *stalls = zip(*seconds[first : first + 3])
                use = round(sum(cpu) / 3), max(cpu), round(sum(memory) / 3 / 4096) * 4096, max(memory)
                track.append(use + tuple(round(sum(each) / 3) for each in stalls if with_stalls))
    return tracks


USE = '"cpuUsed":%d,"cpuPeak":%d,"memoryUsed":%d,"memoryPeak":%d'
STALLS = '"pressure":{%s},"activity":{%s}' % (
    ",".join(f'"{name}":%de-3' for name in PRESSURE),
    ",".join(f'"{name}":%d' for name in ACTIVITY),
)
NO_STALLS = '"pressure":{"cpu":0.000312,"memory":0,"io":0}'
PAUSE_USE = (0, 0, 225280, 225280)


def enforced(requests, limits):
    """The cgroup's weight and limits for amounts in m and Mi."""
    weight = 1 + (requests["cpu"] * 1024 // 1000 - 2) * 9999 // 262142
    return {"cpuWeight": weight, "cpuLimit": limits["cpu"], "memoryLimit": limits["memory"] * MI}


def enforced_for(spec):
    """Those of a pod and of each container, so that the aggregator finds no drift."""

    def amounts(container, part):
        return {name: int(amount.rstrip("mMi")) for name, amount in container["resources"][part].items()}

    def total(part):
        apps, inits = ([amounts(it, part) for it in spec.get(kind, [])] for kind in ("containers", "initContainers"))
        return {name: max([sum(it[name] for it in apps), *(it[name] for it in inits)]) for name in ("cpu", "memory")}

    own = [enforced(amounts(it, "requests"), amounts(it, "limits")) for it in spec["containers"]]
    return enforced(total("requests"), total("limits")), own


def cgroup_text(path, kind, names, settings, stalls):
    """As the agent writes it."""
    fields = {
        "path": path,
        "kind": kind,
        **dict.fromkeys("podUid containerId namespace pod container".split()),
        **names,
        "cpuShares": None,
        **(settings or {"cpuWeight": 1, "cpuLimit": None, "memoryLimit": None}),
    }
    return (
        f'{json.dumps(fields, separators=(",", ":"))[:-1]},{USE},'
        f'"cpuSeconds":1234.567891,"cpuThrottled":{0 if settings else "null"},"cpuUnderContention":250,'
        f'"memoryGrowth":null,{stalls},"oomKills":0,"gone":false,'
        '"coveredSeconds":10}'
    )


class Player:
    """One node's reports. `series` has the labels of the node and each cgroup; those of pause containers are None."""

    def __init__(self, node, pods, tracks, rng, containers=True):
        def track():
            chosen = rng.choice(list(tracks.values()))
            return chosen, rng.randrange(len(chosen))

        self.node, self.series, self.groups, texts = node, [{"node": node}], [], []
        self.width = len(tracks["web"][0])
        stalls = STALLS if self.width > 4 else NO_STALLS

        def add(path, kind, names, settings=None):
            texts.append(cgroup_text(path, kind, names, settings, stalls))
            labels = {
                "node": node,
                "cgroup": path,
                **{key: names[key] for key in ("namespace", "pod", "container") if key in names},
            }
            self.series.append(None if kind == "sandbox" else labels)

        for each in pods:
            uid = each["metadata"]["uid"]
            names = {"podUid": uid, "namespace": each["metadata"]["namespace"], "pod": each["metadata"]["name"]}
            path = f"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{uid.replace('-', '_')}.slice"
            statuses = each["status"]["containerStatuses"]
            self.groups.append(([track() for _ in statuses], containers))
            whole, parts = enforced_for(each["spec"])
            add(path, "pod", names, whole)
            pause = {"containerID": f"/{rng.getrandbits(256):064x}"}
            for status, settings in zip([*statuses, pause] * containers, [*parts, None]):
                own = {**names, "containerId": status["containerID"].rsplit("/", 1)[1]}
                own.update({"container": status["name"]} if "name" in status else {})
                add(
                    f"{path}/cri-containerd-{own['containerId']}.scope",
                    "container" if "name" in status else "sandbox",
                    own,
                    settings,
                )
        for i in range(10 * containers):
            self.groups.append(([track()], False))
            add(f"/system.slice/unit-{i}.service", "service", {})
        self.template = (
            f'{{"node":"{node}","spool":"bench","sequence":%d,"time":"%s","intervalSeconds":10,"hierarchy":"v2",'
            f'"capacity":{{"cpu":16000,"memory":68719476736}},{USE},{stalls},'
            f'"cgroups":[{",".join(texts)}],"kills":[]}}'
        ).encode()

    def values(self, step):
        """Four for each of `series`. A pod uses what its containers do, and a node what all does."""
        values = [0, 0, 0, 0]
        for tracks, containers in self.groups:
            parts = [track[(first + step) % len(track)] for track, first in tracks]
            a, b, c, d = parts[0]
            if len(parts) > 1:
                a, b, c, d = a + parts[1][0], b + parts[1][1], c + parts[1][2], d + parts[1][3]
            values[:4] = values[0] + a, values[1] + b, values[2] + c, values[3] + d
            values += (a, b, c + PAUSE_USE[2], d + PAUSE_USE[3]) if containers else (a, b, c, d)
            for part in [*parts, PAUSE_USE] if containers else ():
                values += part
        return values

    def values_with_stalls(self, step):
        """The same with the stalls. A pod's and a node's pressure is that of the part that waited most."""

        def whole(parts):
            columns = enumerate(zip(*parts))
            return [max(column) if 4 <= i < 4 + len(PRESSURE) else sum(column) for i, column in columns]

        pause, wholes, values = PAUSE_USE + (0,) * (self.width - 4), [], []
        for tracks, containers in self.groups:
            parts = [track[(first + step) % len(track)] for track, first in tracks] + [pause] * containers
            wholes.append(whole(parts))
            values += wholes[-1] + [value for part in parts * containers for value in part]
        return whole(wholes) + values

    def report(self, step, seconds, values):
        return self.template % (step + 1, stamp(seconds).encode(), *values)
