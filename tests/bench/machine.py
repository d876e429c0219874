"""Real cgroups with real processes, and what a process costs."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path


def memory_of(pid):
    """In MiB, by the names of /proc/PID/status."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {line.split(":")[0]: int(line.split()[1]) / 1024 for line in lines if line.endswith("kB")}


def total_cpu(pid):
    """In ticks' worth of seconds, with the threads that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Cgroups(contextlib.AbstractContextManager):
    """A tree of its own. `view` is a cgroup root that shows it and nothing else."""

    def __init__(self, folder):
        lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().split()]
        own = {name: path.rstrip("/") for _, names, path in lines for name in names.split(",")}
        self.v1, self.processes, name = "memory" in own, [], f"allot-bench-{os.getpid()}"
        if self.v1:
            self.view = folder / "cgroups"
            self.view.mkdir()
            own["unified"] = own.get("")
            for controller in "memory", "cpu", "cpuacct", "blkio", "unified":
                if Path("/sys/fs/cgroup", controller).exists():
                    (self.view / controller).symlink_to(f"/sys/fs/cgroup/{controller}{own[controller]}/{name}")
            self.roots = {link.resolve() for link in self.view.iterdir()}
        else:
            self.view = Path("/sys/fs/cgroup") / name
            self.roots = {self.view}
        self.make("")
        if not self.v1:
            (self.view / "cgroup.subtree_control").write_text("+cpu +memory +io")

    def make(self, name):
        for root in self.roots:
            (root / name).mkdir()

    def remove(self, name):
        for root in self.roots:
            (root / name).rmdir()

    def run(self, name, script, **options):
        self.make(name)
        joins = "".join(f"echo $$ >{root / name}/cgroup.procs; " for root in self.roots)
        process = subprocess.Popen(
            ["bash", "-c", joins + script], stdin=subprocess.PIPE, start_new_session=True, **options
        )
        self.processes.append((name, process))

    def sampled_files(self):
        names = ["cpuacct.usage", "memory.usage_in_bytes"] if self.v1 else ["cpu.stat", "memory.current"]
        return [path for root in self.roots for name in [*names, "memory.stat"] for path in root.rglob(name)]

    def __exit__(self, *_):
        for _, process in self.processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        time.sleep(1)
        for name, _ in self.processes:
            self.remove(name)
        self.remove("")
