"""systemd-oomd's kills, from its marks on a cgroup and from the journal. The lab has the real one."""
import os
import shutil
import subprocess
import time

import pytest

from harness.programs import by, eventually, need
from harness.tree import Tree

DB = "/system.slice/db.service"
PRESSURE = "due to memory pressure for /system.slice being 71.00% > 60.00% for > 20s with reclaim activity"
SWAP = "due to memory used (9) / total (10) and swap used (9) / total (10) being more than 90.00%"


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path / "tree")
    for path in "/system.slice", DB, "/system.slice/old.service":
        made.add(path, used=1000)
    try:
        os.setxattr(made.root, "user.probe", b"1")
    except OSError as error:
        need(False, f"needs extended attributes in {tmp_path}: {error}")
    return made


@pytest.fixture
def journal(tmp_path):
    """A function that logs a message."""
    writer = "/lib/systemd/systemd-journal-remote"
    need(shutil.which(writer), "needs systemd-journal-remote to write a journal")
    (tmp_path / "journal").mkdir()

    def log(message, unit="systemd-oomd.service"):
        entry = (
            f"__REALTIME_TIMESTAMP={time.time_ns() // 1000}\n__MONOTONIC_TIMESTAMP={time.monotonic_ns() // 1000}\n"
            f"_BOOT_ID={'a' * 32}\n_SYSTEMD_UNIT={unit}\nMESSAGE={message}\n\n"
        )
        subprocess.run([writer, "-o", tmp_path / "journal/test.journal", "-"], input=entry, text=True, check=True)

    return log


def test_a_kill_is_found_without_the_journal_though_its_cgroup_goes_at_once(programs, tree):
    tree.count_oomd_kill("/system.slice/old.service", 1)
    aggregator = programs.aggregator()
    agent = programs.agent(aggregator, "--cgroup-root", tree.root)
    tree.count_oomd_kill(DB, 3)
    shutil.rmtree(tree.root / DB[1:])
    eventually(lambda: aggregator.items("ooms"))
    agent.wait_for_reports(2)
    (kill,) = aggregator.items("ooms")
    assert (kill["kind"], kill["cgroup"], kill["sources"], kill["inferred"]) == ("systemd-oomd", DB, ["cgroup"], True)


@pytest.mark.parametrize("words", ["Killed {} {}", "Marked {} for killing {}"])
def test_the_journal_adds_the_reason_and_the_kills_while_the_agent_was_down(programs, tree, journal, tmp_path, words):
    aggregator = programs.aggregator()
    agent = programs.agent(aggregator, "--cgroup-root", tree.root, "--journal-dir", tmp_path / "journal")
    journal(words.format("/forged", PRESSURE), unit="other.service")
    journal(words.format(DB, PRESSURE))
    eventually(lambda: aggregator.items("ooms"))
    tree.count_oomd_kill(DB, 1)
    agent.wait_for_reports(3)
    agent.kill()
    journal(words.format("/user.slice/a.scope", SWAP))
    agent.start()
    eventually(lambda: len(aggregator.items("ooms")) >= 2)
    kills = by("cgroup", aggregator.items("ooms", kind="systemd-oomd"))
    assert {path: kill["cause"] for path, kill in kills.items()} == {DB: "limit", "/user.slice/a.scope": "node"}
    assert len(aggregator.items("ooms")) == 2
