"""At random moments the power goes: each block that was written since its file's last sync may or may not be there."""
import os
import random
import subprocess
import time

import pytest

from harness.objects import node, pod, save
from harness.programs import ROOT, eventually, run
from harness.reporter import Reporter

LOSSES = int(os.environ.get("POWER_LOSSES", 30))
NODES = ["n0", "n1", "n2"]
BLOCK = 4096


def drop_unsynced_writes(rng, disk, synced):
    """Returns how many blocks it has taken back."""
    dropped = 0
    for file in disk.iterdir():
        copy = synced / file.name
        new, old = file.read_bytes(), copy.read_bytes() if copy.exists() else b""
        size, share = rng.choice([len(old), len(new)]), rng.choice([0.2, 0.8, 1])
        left = bytearray(new.ljust(size, b"\0")[:size])
        for start in range(0, size, BLOCK):
            end = min(start + BLOCK, size)
            before = old[start:end].ljust(end - start, b"\0")
            if left[start:end] != before and (start >= len(new) or rng.random() < share):
                left[start:end] = before
                dropped += 1
        for path in file, copy:
            path.write_bytes(left)
    return dropped


def lose_power(programs, folder, cleanup, losses, **env):
    rng = random.Random(int(os.environ.get("FAULT_SEED", 1)))
    disk, synced, library = folder / "disk", folder / "synced", folder / "keep_synced.so"
    synced.mkdir()
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, ROOT / "tests/harness/keep_synced.c"], check=True)
    pods = [pod("p", namespace=name, uid=f"uid-{name}", nodeName=name) for name in NODES]
    flags = ["--db", disk / "allot.db", "-f", save(folder / "cluster.yaml", *map(node, NODES), *pods)]
    env |= {"LD_PRELOAD": str(library), "SYNCED_COPIES": str(synced)}
    aggregator = programs.start("allot-aggregator", *flags, env=env)
    reporters, dropped = [Reporter(name, aggregator.url) for name in NODES], 0
    for each in reporters:
        cleanup.callback(each.abandon)
        each.start()
    for _ in range(losses):
        before = sum(each.acknowledged for each in reporters)
        eventually(lambda: sum(each.acknowledged for each in reporters) > before, 60, 0.005)
        # A long pause lets it reach a checkpoint, and the sealing of an hour.
        time.sleep(rng.uniform(0, 0.1) if rng.random() < 0.9 else 2.5)
        aggregator.kill()
        dropped += drop_unsynced_writes(rng, disk, synced)
        aggregator.start()
    for each in reporters:
        each.done = True
        each.join(60)
    return aggregator, reporters, dropped


def test_every_acknowledged_report_is_there(programs, tmp_path, cleanup, figure):
    aggregator, reporters, dropped = lose_power(programs, tmp_path, cleanup, LOSSES)
    for each in reporters:
        each.check_all_stored(aggregator)
    assert run("allot", "verify", tmp_path / "disk/allot.db").returncode == 0
    figure(f"{LOSSES} power losses took back {dropped} blocks; {sum(each.acknowledged for each in reporters)} reports")


def test_a_disk_that_lies_about_syncs_would_be_noticed(programs, tmp_path, cleanup):
    aggregator, reporters, _ = lose_power(programs, tmp_path, cleanup, 3, IGNORE_SYNCS_OF="-wal")
    with pytest.raises(AssertionError):
        for each in reporters:
            each.check_all_stored(aggregator)
