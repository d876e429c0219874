"""On a machine that can't run the lab, it says all that is missing, starts nothing, and its tests skip."""
import os
import subprocess
import sys

from harness.programs import ROOT, need


def in_lab(tmp_path, *before):
    """Runs a lab test where Kubernetes' programs are missing, and so is micromamba."""
    environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(tmp_path), "K8S_BIN": str(tmp_path / "none")}
    command = [*before, ROOT / "scripts/lab", sys.executable, "-m", "pytest", "tests/lab/test_kills.py"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and " skipped in " in done.stdout, done.stdout + done.stderr
    return done


def test_missing_programs_are_all_named(tmp_path):
    done = in_lab(tmp_path)
    for text in done.stderr, done.stdout:
        assert "kube-apiserver" in text and "kube-scheduler" in text and "K8S_BIN" in text


def test_a_host_with_only_cgroup_v2_is_named_too(tmp_path):
    need(os.geteuid() == 0, "needs root, for a mount namespace")
    script = 'mount -t tmpfs none /sys/fs/cgroup && touch /sys/fs/cgroup/cgroup.controllers && exec "$@"'
    done = in_lab(tmp_path, "unshare", "--mount", "sh", "-c", script, "sh")
    for text in done.stderr, done.stdout:
        assert "cgroup v1 (this host has only v2)" in text and "kube-apiserver" in text
