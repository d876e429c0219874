import pytest

from harness.guest import Guest
from harness.programs import eventually

BASE = "/sys/fs/cgroup"
V1_CONTROLLERS = "cpu,cpuacct memory cpuset blkio"


class Host(Guest):
    """A guest with cgroup v1 or v2 mounted, and an aggregator."""

    def __init__(self, folder, version):
        super().__init__(folder)
        self.agent_running = False
        self.v2 = version == "v2"
        self.folders = [BASE] if self.v2 else [f"{BASE}/{name}" for name in V1_CONTROLLERS.split()]

    def set_up(self):
        if self.v2:
            self.sh(f"mount -t cgroup2 none {BASE}")
        else:
            self.sh(
                f"mount -t tmpfs none {BASE}; for c in {V1_CONTROLLERS}; do mkdir {BASE}/$c;"
                f" mount -t cgroup -o $c none {BASE}/$c; done; echo 1 >{BASE}/cpuset/cgroup.clone_children"
            )
        self.sh("allot-aggregator --db /tmp/db >/tmp/aggregator.log 2>&1 & echo -1000 >/proc/$!/oom_score_adj")
        eventually(lambda: "listening on" in self.sh("cat /tmp/aggregator.log"), 60, 0.5)

    def file(self, path, name):
        folder = {"cpu": 0, "cpuacct": 0, "memory": 1, "cpuset": 2}.get(name.split(".")[0], 0)
        return f"{self.folders[0 if self.v2 else folder]}{path}/{name}"

    def making(self, path, memory=None, cores=None, quota=None, shares=None, group=False):
        """The command that makes a cgroup, whose parent must exist."""
        parent = path.rsplit("/", 1)[0]
        steps = [f"echo +cpu +cpuset +memory +io >{self.file(parent, 'cgroup.subtree_control')}"] if self.v2 else []
        steps.append("mkdir " + " ".join(folder + path for folder in self.folders))
        settings = (
            {
                "memory.max": memory,
                "cpu.max": quota and quota * 100,
                "memory.oom.group": group and 1,
                "cpu.weight": shares and 1 + (shares - 2) * 9999 // 262142,
            }
            if self.v2
            else {"memory.limit_in_bytes": memory, "cpu.cfs_quota_us": quota and quota * 100, "cpu.shares": shares}
        )
        steps += [
            f"echo {value} >{self.file(path, name)}"
            for name, value in {**settings, "cpuset.cpus": cores}.items()
            if value
        ]
        return " && ".join(steps)

    def make(self, path, **settings):
        self.sh(self.making(path, **settings))

    def inside(self, path, script):
        joins = "; ".join(f"echo $$ >{folder}{path}/cgroup.procs" for folder in self.folders)
        return f"sh -c '{joins}; {script}'"

    def removing(self, path):
        return "; ".join(f"until rmdir {folder}{path} 2>/dev/null; do :; done" for folder in self.folders)

    def start_agent(self, flags=""):
        self.sh("rm -f /tmp/agent.log")  # The last agent's log must not pass for this one's.
        self.agent_running = True
        self.sh(
            f"allot-agent --node-name vm --interval 2s --state-dir /tmp/state {flags} >/tmp/agent.log 2>&1 & agent=$!;"
            " echo -1000 >/proc/$agent/oom_score_adj"
        )
        eventually(lambda: "reporting to" in self.sh("cat /tmp/agent.log"), 60, 0.5)

    def stop_agent(self, how="TERM"):
        self.sh(f"kill -{how} $agent; wait $agent", check=False)
        self.agent_running = False

    def kernel_kill_count(self):
        return int(self.sh("awk '/^oom_kill / {print $2}' /proc/vmstat"))

    def kills(self):
        return self.json("allot ooms -o json")["items"]


class SharedGuest:
    """Booting takes long, so the tests of one cgroup version share a guest until one of them fails."""

    def __init__(self, version, tmp_path_factory):
        self.version = version
        self.tmp_path_factory = tmp_path_factory
        self.host = None

    def get(self):
        if self.host is None:
            self.host = Host(self.tmp_path_factory.mktemp("guest"), self.version)
            self.host.set_up()
        return self.host

    def discard(self):
        if self.host is not None:
            self.host.close()
        self.host = None


@pytest.fixture(scope="session", params=["v2", "v1"])
def shared_guest(request, tmp_path_factory):
    shared = SharedGuest(request.param, tmp_path_factory)
    yield shared
    shared.discard()


@pytest.fixture
def host(shared_guest, request):
    """A failed test may leave anything behind, even a command that hangs, so the next test gets a new guest."""
    failures = request.session.testsfailed
    reusable = False
    try:
        host = shared_guest.get()
        yield host
        if request.session.testsfailed == failures:
            if host.agent_running:
                host.stop_agent()
            reusable = True
    finally:
        if not reusable:
            shared_guest.discard()
