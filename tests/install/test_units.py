"""The packaged units, under a real systemd as process 1 of a guest."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.guest import INIT, Guest, copy_programs
from harness.manual import blocks
from harness.programs import ROOT, eventually

SYSTEMD = Path("/lib/systemd")
EARLY = "[Unit]\nDefaultDependencies=no\n"
# The guest's own shell goes on as a service, and the journal is all that the system has besides.
UNITS = {
    "shell.service": EARLY
    + "Wants=systemd-journald.service\nAfter=systemd-journald.service\n"
    + "[Service]\nExecStart=/bin/sh /shell\nStandardInput=tty\nTTYPath=/dev/ttyS0\n",
    "sysinit.target": EARLY,
    "basic.target": EARLY,
}


@pytest.mark.parametrize("daemon", ["agent", "aggregator"])
def test_systemd_analyze_passes_it_and_gives_the_manuals_score(unpacked, daemon, tmp_path):
    unit = tmp_path / f"allot-{daemon}.service"
    text = (unpacked / "usr/lib/systemd/system" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=", f"ExecStart={unpacked}/usr/bin/"))
    env = {"PATH": "/usr/bin:/bin", "MANPATH": unpacked / "usr/share/man"}
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, env=env)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    report = subprocess.check_output(["systemd-analyze", "security", "--offline=true", unit], text=True)
    score = re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]
    assert f"| `{unit.name}` | {score} |" in (ROOT / "docs/install.md").read_text()


@pytest.fixture
def host(unpacked, tmp_path):
    root = tmp_path / "root"
    copy_programs(root, SYSTEMD / "systemd", SYSTEMD / "systemd-journald", "/bin/systemctl", "/bin/journalctl")
    copy_programs(root, "/bin/systemd-sysusers", "/bin/install", next(Path("/lib").glob("*/libseccomp.so.2")))
    shutil.copytree(unpacked, root, symlinks=True, dirs_exist_ok=True, ignore=shutil.ignore_patterns("share"))
    units = root / "etc/systemd/system"
    units.mkdir(parents=True)
    for name in ("systemd-journald.service", "systemd-journald.socket"):
        (units / name).write_text((SYSTEMD / "system" / name).read_text().replace(f"={SYSTEMD}/", "=/bin/"))
    for name, text in UNITS.items():
        (units / name).write_text(text)
    shutil.copy("/etc/os-release", root / "etc")
    (root / "etc/machine-id").write_text("1" * 32 + "\n")
    (root / "etc/hostname").write_text("db1\n")
    (root / "etc/hosts").write_text("127.0.0.1 allot.example.com\n")
    for name, steps in zip(("serve", "join"), blocks("install.md", "Several hosts"), strict=True):
        (root / name).write_text(steps)
    (root / "usr/lib/sysusers.d/base.conf").write_text("u root 0\ng systemd-journal\n")
    (root / "shell").write_text(INIT[INIT.index("stty") :])
    with Guest(tmp_path) as guest:
        guest.sh("mkdir -p /run /var/tmp /var/lib && chmod 755 / && systemd-sysusers && sysctl kernel.dmesg_restrict=1")
        guest.sh("exec /bin/systemd --unit shell.service --show-status=no")
        yield guest
        print(guest.sh("journalctl --no-pager -n 40 -o cat | cat", check=False))


def test_the_units_start_catch_a_kill_and_are_watched(host):
    def shown(daemon, name):
        return host.sh(f"systemctl show --value -p {name} allot-{daemon} | cat")

    host.sh("timeout 90 systemctl start allot-aggregator allot-agent")
    node = eventually(lambda: host.json("allot nodes -o json")["items"][0], 60, 1)
    assert (node["name"], node["usedSource"]) == ("db1", "agent")
    for daemon in ("agent", "aggregator"):
        status = host.sh(f"cat /proc/{shown(daemon, 'MainPID')}/status")
        assert re.search(r"Seccomp:\s+2", status) and not re.search(r"Uid:\s+0", status)
        first = shown(daemon, "WatchdogTimestampMonotonic")
        eventually(lambda: shown(daemon, "WatchdogTimestampMonotonic") != first, 60, 1)

    hog = "[Service]\\nType=oneshot\\nMemoryMax=16M\\nExecStart=/bin/dd if=/dev/zero of=/dev/null bs=64M count=1\\n"
    host.sh(f"printf '{hog}' >/etc/systemd/system/hog.service; ! systemctl start hog")
    (kill,) = eventually(lambda: host.json("allot ooms -o json")["items"], 60, 1)
    assert (kill["process"], kill["cgroup"]) == ("dd", "/system.slice/hog.service")
    assert "kernel-log" in kill["sources"]

    host.sh("systemctl stop allot-agent allot-aggregator")
    assert [shown(daemon, "Result") for daemon in ("agent", "aggregator")] == ["success"] * 2

    host.sh("sh -e /serve && cp /etc/allot/tls/ca.crt . && awk '{print $3 >$2}' /etc/allot/tokens && mv db1 token")
    remote = "-o json --server https://allot.example.com:7740 --ca-file ca.crt --token-file me"
    assert len(host.json(f"allot ooms {remote}")["items"]) == 1
    host.sh("sh -e /join")
    connected = "wget -qO- http://127.0.0.1:7741/metrics | grep '^allot_agent_connected.*https.* 1$'"
    eventually(lambda: host.sh(connected), 60, 1)
