import json
import select
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from harness.lab import KUBECONFIG, await_ready, create, get, kubectl
from harness.objects import container, pod, seconds_of
from harness.programs import BIN, MI, allot, eventually

HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1"
LIMIT = {"memory": "24Mi"}


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("--kubeconfig", KUBECONFIG, "--emit-events")


def kernel_total():
    return int(dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())["oom_kill"])


def hog_in(name, times=1):
    kubectl("exec", name, "--", "sh", "-c", f"for i in $(seq {times}); do {HOG}; done; true")


def test_each_kill_of_a_mix_is_one_record(aggregator, agent, figure):
    before = kernel_total()
    create(
        pod(
            "evicted",
            container(limits={"ephemeral-storage": "1Mi"}, script="head -c 5000000 /dev/zero >/tmp/big; sleep 9999"),
        ),
        pod("parent", container(limits=LIMIT)),
        pod("burst", container(limits=LIMIT)),
        pod("sigkill", container(limits=LIMIT, script="sleep 9 & kill -9 $!; exit 137"), restartPolicy="Never"),
        pod("clean", container(limits=LIMIT, script="true"), restartPolicy="Never"),
        # It recovers after three rounds, so that the count holds still.
        pod(
            "loop",
            container(
                limits=LIMIT,
                volumeMounts=[{"name": "v", "mountPath": "/v"}],
                script=f"echo >>/v/n; [ $(wc -l </v/n) -gt 3 ] && exec sleep 9999; exec {HOG}",
            ),
            volumes=[{"name": "v", "emptyDir": {}}],
        ),
        *[pod(f"brief-{i}", container(limits=LIMIT, script=f"exec {HOG}"), restartPolicy="Never") for i in range(5)],
    )
    await_ready("parent", "burst")
    looping = eventually(lambda: aggregator.items("findings", type="crash-loop")[0], 90)
    assert (looping["object"], looping["evidence"]["oom"]) == ("Pod/default/loop", True)
    assert "Downward API" in looping["advice"]
    eventually(lambda: get("pod", "loop")["status"]["containerStatuses"][0]["restartCount"] == 3, 120, 1)

    hog_in("parent", 6)
    for stop in (agent.stop, agent.kill):
        stop()
        hog_in("parent", 3)
        agent.start()
    hog_in("burst", 35)
    expected = Counter({"parent": 12, "burst": 35, "loop": 3, **{f"brief-{i}": 1 for i in range(5)}})
    eventually(lambda: len(aggregator.items("ooms", kind="oom-kill")) >= expected.total())
    (eviction,) = eventually(lambda: aggregator.items("ooms", kind="eviction"), 150, 1)
    agent.wait_for_reports(3)  # A surplus record would have arrived by now.

    kills = aggregator.items("ooms", kind="oom-kill")
    by_status = allot("ooms", "--kind", "oom-kill", "--kubeconfig", KUBECONFIG)["items"]
    figure(f"{expected.total()} kills, {len(kills)} records; pod status alone showed {len(by_status)}")
    assert kernel_total() - before >= expected.total() >= 50
    assert Counter(kill["pod"] for kill in kills) == expected
    for kill in kills:
        assert (kill["node"], kill["namespace"], kill["container"], kill["process"]) == (
            "node-1",
            "default",
            "main",
            "dd",
        )
        assert (kill["cause"], kill["scope"], kill["limit"]) == ("limit", "own", 24 * MI)
        assert kill["cgroup"].startswith("/kubepods/burstable/pod")
    assert (eviction["pod"], eviction["cause"]) == ("evicted", "limit")
    assert aggregator.metric("allot_oom_kills_total", kind="oom-kill") == expected.total()

    aggregator.kill()
    aggregator.start()
    agent.wait_for_reports(3)
    assert len(aggregator.items("ooms")) == expected.total() + 1
    uids = {kill["podUid"] for kill in aggregator.items("ooms")}  # Events outlive the pods of earlier tests.

    def events_by_pod():
        events = get("events", "--field-selector", "source=allot,reason=OOMKilled")["items"]
        return Counter(it["involvedObject"]["name"] for it in events if it["involvedObject"]["uid"] in uids)

    eventually(lambda: events_by_pod().total() >= expected.total())
    assert events_by_pod() == expected
    assert "Process dd in container main was OOM-killed at its memory limit of 24Mi" in kubectl(
        "describe", "pod", "parent"
    )


def test_watch_shows_a_kill_at_once_and_events_are_opt_in(programs, figure, cleanup):
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
    programs.agent(aggregator, node="node-1", interval="1h")  # A kill doesn't wait for a report.
    create(pod("watched", container(limits=LIMIT)))
    await_ready("watched")
    time.sleep(3)  # The kill should come with some seconds of samples, and this agent sends no reports to wait for.
    command = [BIN / "allot", "ooms", "-w", "-o", "json", "--server", aggregator.url]
    cli = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    cleanup.callback(cli.kill)
    hog_in("watched")
    assert select.select([cli.stdout], [], [], 30)[0], "no kill was shown"
    kill = json.loads(cli.stdout.readline())
    figure(f"shown {time.time() - seconds_of(kill['time']):.2f} s after the kill")
    assert (kill["pod"], kill["process"]) == ("watched", "dd")
    assert len(kill["memory"]) >= 2 and kill["largest"]
    time.sleep(2)  # Nothing signals that an Event will not be written.
    assert not get("events", "--field-selector", "source=allot,involvedObject.name=watched")["items"]
