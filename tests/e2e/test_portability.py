"""What lets Allot build with another compiler, and the CLI on another system."""
import json
import re
import subprocess

import pytest

from harness.programs import BIN, ENVIRONMENT, ROOT, run

# Asio picks epoll, eventfd and timerfd by itself, and only on Linux, so they are not in this list.
LINUX_ONLY = re.compile(
    r"\b(?:libsystemd|libcgroup|libcap|sd_\w+|cgroup_\w+|signalfd|memfd_create|inotify_\w+|klogctl|prctl|pidfd_\w+"
    r"|sendfile|fallocate|sched_[gs]etaffinity|sysinfo)\b"
)


def linux_only_in(program):
    command = ["readelf", "--dynamic", "--dyn-syms", "--wide", BIN / program]
    return set(LINUX_ONLY.findall(subprocess.run(command, capture_output=True, text=True, check=True).stdout))


def test_the_cli_needs_nothing_that_only_linux_has():
    assert {"libsystemd", "libcgroup", "sd_notify", "klogctl"} <= linux_only_in("allot-agent")
    assert linux_only_in("allot") == set()


@pytest.mark.parametrize("options, are_errors", [([], False), (["-DALLOT_TESTS=ON"], True)])
def test_warnings_are_errors_only_in_our_own_builds(options, are_errors, tmp_path):
    configure = ["cmake", "-S", ROOT, "-B", tmp_path, "-G", "Ninja", *options]
    subprocess.run(configure, check=True, capture_output=True, env=ENVIRONMENT)
    units = json.loads((tmp_path / "compile_commands.json").read_text())
    assert {"-Werror" in unit["command"].split() for unit in units} == {are_errors}


def node_in(encoding, tmp_path, tail=b""):
    text = "\ufeff{apiVersion: v1, kind: Node, metadata: {name: 'é€\U0001f600'}, status: {allocatable: {cpu: 1}}}"
    (tmp_path / "node.yaml").write_bytes(text.encode(encoding) + tail)
    return run("allot", "nodes", "-f", tmp_path / "node.yaml", "-o", "json"), len(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_read_in_either_byte_order(encoding, tmp_path):
    done, _ = node_in(encoding, tmp_path)
    assert [node["name"] for node in json.loads(done.stdout)["items"]] == ["é€\U0001f600"]


@pytest.mark.parametrize("tail", [b"\n", b"\x3d\xd8", b"\x00\xde\n\x00"], ids=["half a unit", "high only", "low only"])
def test_broken_utf_16_is_refused(tail, tmp_path):
    done, size = node_in("utf-16-le", tmp_path, tail)
    assert done.returncode == 2 and f"broken UTF-16 at byte {size}" in done.stderr
