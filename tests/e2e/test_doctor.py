"""`allot doctor` on an aggregator at a URL. tests/lab/test_connect.py stages the faults that need a cluster."""
import json
import time

import pytest

from harness.api_server import ApiServer
from harness.faults import WallClock, fill, small_disk
from harness.objects import report, stamp
from harness.programs import eventually, run


def doctor(*flags):
    """The exit code, and the diagnoses that are neither ok nor skipped, by their check."""
    done = run("allot", "doctor", *flags, "-o", "json")
    answer = json.loads(done.stdout)
    assert answer["warnings"] == []
    found = {item["check"]: item for item in answer["items"] if item["state"] in ("fault", "unknown")}
    assert all(item["remedy"] for item in found.values())
    return done.returncode, found


def send(aggregator, name="alder", age=0, headers=None, **more):
    measured = report(name, time.time() - age, intervalSeconds=600, **{"readsKernelLog": True, **more})
    return aggregator.request("POST", "/api/v1/reports", measured, headers)[0]


@pytest.fixture
def aggregator(programs):
    started = programs.aggregator("--no-cluster")
    assert send(started) == 200
    return started


def test_a_sound_installation_passes(aggregator):
    assert doctor("--server", aggregator.url) == (0, {})
    lines = [line.split()[:2] for line in run("allot", "doctor", "--server", aggregator.url).stdout.splitlines()]
    checks = "aggregator rights agents kernel-log clock disk".split()
    assert all(["ok", check] in lines for check in checks) and ["skipped", "webhook"] in lines


def test_a_silent_agent_is_a_fault(aggregator):
    send(aggregator, "birch", age=7200)
    code, found = doctor("--server", aggregator.url)
    assert (code, list(found)) == (1, ["agents"]) and "birch" in found["agents"]["message"]


def test_an_agent_that_doesnt_read_the_kernel_log_is_a_fault(aggregator, programs):
    agent = programs.agent(aggregator, "--no-kernel-log", node="birch")
    agent.wait_for_reports(1)
    found = eventually(lambda: doctor("--server", aggregator.url)[1]["kernel-log"])
    assert found["state"] == "fault" and "birch" in found["message"] and "CAP_SYSLOG" in found["remedy"]


def test_what_an_older_agent_doesnt_say_is_unknown(aggregator):
    send(aggregator, "birch", readsKernelLog=None)
    code, found = doctor("--server", aggregator.url)
    assert (code, found["kernel-log"]["state"]) == (4, "unknown")


def test_a_wrong_clock_of_an_agent_is_a_fault(aggregator):
    send(aggregator, "birch", age=3600, headers={"allot-sent-at": stamp(time.time() - 3600)})
    code, found = doctor("--server", aggregator.url)
    assert code == 1 and "birch" in found["clock"]["message"] and "NTP" in found["clock"]["remedy"]


def test_a_wrong_clock_of_the_aggregator_is_a_fault(programs, tmp_path):
    clock = WallClock(tmp_path)
    clock.set(-7200)
    code, found = doctor("--server", programs.aggregator("--no-cluster", env=clock.env).url)
    assert code == 1 and "behind this machine's" in found["clock"]["message"]


def test_a_disk_is_a_fault_before_it_is_full_and_after(programs, tmp_path):
    with small_disk(tmp_path / "disk") as disk:
        aggregator = programs.start("allot-aggregator", "--no-cluster", "--db", disk / "allot.db")
        assert "disk" not in doctor("--server", aggregator.url)[1]
        fill(disk / "ballast")
        assert "nearly full" in doctor("--server", aggregator.url)[1]["disk"]["message"]
        eventually(lambda: send(aggregator) == 507)
        code, found = doctor("--server", aggregator.url)
        assert code == 1 and "no history is being stored" in found["disk"]["message"]
        aggregator.stop()


def test_what_cant_be_reached_is_no_diagnosis(aggregator):
    aggregator.stop()
    done = run("allot", "doctor", "--server", aggregator.url)
    assert (done.returncode, done.stdout) == (3, "")


def test_a_cluster_without_allot_is_told_to_install_it(tmp_path):
    with ApiServer() as server:
        config = server.kubeconfig(tmp_path / "config")
        code, found = doctor("--kubeconfig", config)
        assert code == 1 and "Install the chart" in found["installation"]["remedy"]
        server.fault = lambda path, query: (403, {})
        assert doctor("--kubeconfig", config)[0] == 4
