"""A cgroup v2 tree in plain files, for the states that a kernel won't hold still."""
import os


class Tree:
    def __init__(self, root):
        self.root = root
        self.set(
            "/",
            **{
                "cgroup.controllers": "cpu memory",
                "cpu.stat": "usage_usec 0",
                "memory.stat": "anon 1000\nfile 500\ninactive_file 300",
            },
        )

    def set(self, path, **files):
        folder = self.root / path.lstrip("/")
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / "draft").write_text(f"{text}\n")
            os.replace(folder / "draft", folder / name)

    def add(self, path, used=0, limit="max", weight=100, quota="max", populated=True):
        self.set(
            path,
            **{
                "cgroup.events": f"populated {int(populated)}",
                "cpu.weight": weight,
                "cpu.max": f"{quota} 100000",
                "cpu.stat": "usage_usec 0",
                "memory.max": limit,
                "memory.current": used,
                "memory.stat": "inactive_file 0",
                "memory.events": "oom 0\noom_kill 0",
            },
        )

    def count_kills(self, path, kills):
        self.set(path, **{"memory.events": f"oom {kills}\noom_kill {kills}"})

    def count_oomd_kill(self, path, processes):
        """As systemd-oomd marks its victim."""
        for name, count in ("user.oomd_ooms", 1), ("user.oomd_kill", processes):
            os.setxattr(self.root / path.lstrip("/"), name, str(count).encode())
