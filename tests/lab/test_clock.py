"""Schedules under a clock that is wrong, with the real API server as the witness."""
import json
import time

import pytest

from harness.faults import WallClock
from harness.history import DAY
from harness.lab import KUBECONFIG, create, get, kubectl
from harness.objects import deployment, job, schedule, seconds_of, stamp
from harness.programs import eventually


def daily_in(seconds):
    return time.strftime("%S %M %H * * *", time.gmtime(time.time() + seconds))


def replicas():
    return get("deployment", "web")["spec"]["replicas"]


@pytest.fixture
def clock(tmp_path):
    return WallClock(tmp_path)


@pytest.fixture
def scaler(crds, programs, clock):
    create(deployment("web", 1, nodeSelector={"no": "node"}))
    return programs.aggregator("--kubeconfig", KUBECONFIG, "--enforce", "scaling", env=clock.env)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_clock_that_is_days_ahead_fires_nothing_early_and_stops_nothing(scaler, clock, restarts):
    create(schedule("web", job("soon", daily_in(14), 2), job("later", daily_in(3 * 3600), 9)))
    eventually(lambda: get("cronhpa", "web")["status"]["jobs"])
    if restarts:
        scaler.stop()
    clock.set(3 * DAY + 4 * 3600)
    if restarts:
        scaler.start()
    eventually(lambda: replicas() == 2 and scaler.metric("allot_clock_jumped"))
    clock.set(0)
    eventually(lambda: not scaler.metric("allot_clock_jumped"))
    assert [(each["job"], each["result"]) for each in scaler.items("firings")] == [("soon", "Succeed")]
    assert all(seconds_of(each["nextTime"]) <= time.time() + DAY for each in get("cronhpa", "web")["status"]["jobs"])


def test_a_missed_firing_is_caught_up_after_long_downtime(scaler, programs, clock, tmp_path):
    scaler.stop()
    database = ["--db", tmp_path / "old.db"]
    clock.set(-2 * DAY)
    before = programs.start("allot-aggregator", *database, env=clock.env)
    eventually(lambda: before.items("storage")[0]["oldest"])
    before.stop()
    create(schedule("web", job("missed", daily_in(8), 4)))
    time.sleep(8)
    programs.start("allot-aggregator", *database, "--kubeconfig", KUBECONFIG, "--enforce", "scaling")
    eventually(lambda: replicas() == 4)


def test_a_job_that_is_marked_as_done_in_the_future_fires_again(scaler):
    create(schedule("web", job("often", "*/2 * * * * *", 3)))
    eventually(lambda: replicas() == 3)
    scaler.stop()
    status = get("cronhpa", "web")["status"]
    status["jobs"][0] |= dict.fromkeys(["since", "lastTime"], stamp(int(time.time()) + 3 * DAY))
    patch = json.dumps({"status": status})
    kubectl("patch", "cronhpa", "web", "--subresource", "status", "--type", "merge", "-p", patch)
    assert seconds_of(get("cronhpa", "web")["status"]["jobs"][0]["since"]) > time.time() + DAY
    kubectl("scale", "deployment", "web", "--replicas", "1")
    scaler.start()
    eventually(lambda: replicas() == 3)
