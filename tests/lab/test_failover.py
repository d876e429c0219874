"""Two real aggregators and one Lease."""
import json
import signal
import time
from collections import Counter

import pytest

from harness.lab import KUBECONFIG, add_nodes, api, create, get, kubeconfig_of, kubectl, refusing_updates
from harness.objects import container, deployment, job, pod, policy, pool, report, schedule, seconds_of, stamp, subset
from harness.pools import PODS, await_split
from harness.programs import eventually

FLAGS = ["--leader-elect", "--emit-events"]


def at(seconds):
    return time.strftime("%S %M %H * * *", time.gmtime(seconds))


def idle(name):
    """It makes no pods."""
    made = deployment(name, 1)
    made["spec"]["paused"] = True
    return made


def size_and_writes(name):
    found = api("GET", f"/apis/apps/v1/namespaces/default/deployments/{name}")
    return found["spec"]["replicas"], found["metadata"]["generation"] - 1


def holder():
    return api("GET", "/apis/coordination.k8s.io/v1/namespaces/allot/leases/allot")["spec"]["holderIdentity"]


def kill_events():
    return sorted(it["message"].split()[1] for it in get("events", "--field-selector", "reason=OOMKilled")["items"])


@pytest.fixture
def pair(enforce, programs, tmp_path):
    """The leader, and the other. Only the other is behind the webhook, so all gating is done on the leader's word."""
    api("DELETE", "/api/v1/namespaces/default/events")
    config = kubeconfig_of("allot-aggregator", tmp_path / "first")
    first = programs.aggregator("--kubeconfig", config, "--enforce", "placement,scaling", *FLAGS)
    eventually(lambda: first.metric("allot_leader"))
    yield first, enforce(flags=FLAGS)
    if first.process.poll() is None:
        first.process.send_signal(signal.SIGCONT)
    for daemon in programs.started:
        daemon.stop()
    kubectl("delete", "lease", "allot", "-n", "allot")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=lambda how: how.name)
def test_the_other_takes_over_and_nothing_happens_twice(pair, how, figure):
    first, second = pair
    add_nodes(pool("a-1", "a"), pool("b-1", "b"))
    start = int(time.time()) + 9
    create(
        policy("web", subset("a", maxReplicas=9), subset("b")),
        *map(idle, ("before", "during", "always")),
        schedule("before", job("j", at(start), 5)),
        schedule("during", job("j", at(start + 5), 5)),
        schedule("always", job("even", "0/2 * * * * *", 2), job("odd", "1/2 * * * * *", 3)),
    )
    made = 0

    def add_pod():
        nonlocal made
        made += 1
        manifest = pod(f"web-{made}", container(requests={"cpu": "10m"}), labels={"app": "web"})
        assert api("POST", PODS, manifest)["spec"]["schedulingGates"]

    eventually(lambda: get("cronhpa", "before")["status"]["jobs"][0]["lastResult"] == "Succeed")
    kubectl("scale", "deployment", "before", "--replicas", 2)
    assert (second.metric("allot_leader"), second.request("GET", "/readyz")[0], second.items("firings")) == (0, 200, [])
    for _ in range(4):
        add_pod()
    await_split(a=4)
    for _ in range(2):  # These are under way.
        add_pod()
    first.process.send_signal(how)
    began = time.monotonic()
    while not second.metric("allot_leader"):
        assert time.monotonic() - began < 30
        add_pod()
        time.sleep(0.3)
    figure(f"took over after {time.monotonic() - began:.1f} s")
    leader, took = holder(), time.time()
    if how == signal.SIGSTOP:
        first.process.send_signal(signal.SIGCONT)
        eventually(lambda: "no longer leading" in first.log)
    else:
        assert first.process.wait(20) == (0 if how == signal.SIGTERM else -how)
        assert ("gave up the Lease" in first.log) == (how == signal.SIGTERM)
        first.start()
    for _ in range(6):
        add_pod()

    await_split(a=9, b=made - 9)
    eventually(lambda: size_and_writes("during")[0] == 5 and len(second.items("firings", name="always")) > 3)
    assert (size_and_writes("before"), size_and_writes("during")) == ((2, 2), (5, 1))
    assert (holder(), first.metric("allot_leader")) == (leader, 0)
    assert all(seconds_of(it["time"]) < took for it in first.items("firings") + first.items("decisions"))
    fired = Counter(
        (it["name"], it["time"]) for each in pair for it in each.items("firings") if it["result"] == "Succeed"
    )
    assert set(fired.values()) == {1}
    early, late = ([it["pod"] for it in each.items("decisions")] for each in pair)
    assert len(set(late)) == len(late) and len({*early, *late}) == made
    # A decision is stored before it is sent, so only one that was under way can have been made by both.
    assert set(early) & set(late) <= {"web-5", "web-6", "web-7"}


def test_only_the_leader_writes_events_and_instructs_agents(pair):
    first, second = pair
    create(pod("victim", nodeSelector={"no": "node"}))
    uid = get("pod", "victim")["metadata"]["uid"]

    def tell(aggregator, process, **more):
        kill = {"id": process, "time": stamp(began), "namespace": "default", "pod": "victim", "podUid": uid}
        kill |= {"process": process, "container": "main", **more}
        return aggregator.request("POST", "/api/v1/reports", report("node-1", time.time(), kills=[kill]))[1]["items"][0]

    began = time.time()
    assert tell(first, "both")["extendedResources"] is not None and tell(second, "both")["extendedResources"] is None
    # One replica heard of this from the agent first, and the other from the pod's status.
    tell(first, "renamed", time=stamp(began - 60))
    tell(second, "renamed", time=stamp(began - 60), id="status-x", sources=["kernel-log", "pod-status"])
    tell(second, "missed")
    eventually(lambda: kill_events() == ["both", "renamed"])
    time.sleep(1.5)  # Nothing signals that an Event will not be written.
    assert kill_events() == ["both", "renamed"]
    first.stop()
    eventually(lambda: "missed" in kill_events())
    assert kill_events() == ["both", "missed", "renamed"]


def test_a_status_that_another_has_moved_on_is_not_written_over(crds, programs):
    create(idle("web"), schedule("web", job("j", at(time.time() + 3600), 5)))
    programs.aggregator("--kubeconfig", KUBECONFIG, "--enforce", "scaling")
    status = eventually(lambda: get("cronhpa", "web")["status"])
    later = stamp(int(time.time()) + 7200).replace(".000", "")
    status["jobs"][0] |= {"since": later, "lastTime": later, "lastResult": "Succeed"}
    kubectl(
        "patch", "cronhpa", "web", "--subresource", "status", "--type", "merge", "-p", json.dumps({"status": status})
    )
    addition = [{"op": "add", "path": "/spec/jobs/-", "value": job("k", "0 0 0 1 1 *", 1)}]
    kubectl("patch", "cronhpa", "web", "--type", "json", "-p", json.dumps(addition))
    eventually(lambda: len(get("cronhpa", "web")["status"]["jobs"]) == 2)
    assert get("cronhpa", "web")["status"]["jobs"][0]["since"] == later


@pytest.mark.parametrize("crd", ["current", "0.1.0"])
def test_a_firing_whose_result_was_never_written_is_not_repeated(crds, programs, tmp_path, crd):
    if crd == "0.1.0":
        path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/inFlight"
        removal = json.dumps([{"op": "remove", "path": path}])
        kubectl("patch", "crd", "cronhorizontalpodautoscalers.allot.dev", "--type", "json", "-p", removal)
    create(idle("web"), schedule("probe", job("j", "0 0 0 1 1 *", 1)))
    flags = ["--kubeconfig", kubeconfig_of("allot-aggregator", tmp_path / "config"), "--enforce", "scaling"]

    def is_refused():
        status = json.dumps({"status": {"jobs": [{"lastResult": "Succeed"}]}})
        patch = ["patch", "cronhpa", "probe", "--subresource", "status", "--type", "merge", "-p", status]
        return kubectl(*patch, "--dry-run=server", check=False).returncode != 0

    has_no_result = "!object.status.jobs.exists(job, has(job.lastResult))"
    with refusing_updates("allot.dev", "cronhorizontalpodautoscalers/status", has_no_result, is_refused):
        first = programs.aggregator(*flags)
        create(schedule("web", job("j", at(time.time() + 8), 5)))
        eventually(lambda: size_and_writes("web") == (5, 1))
        first.kill()
    assert ("inFlight" in get("cronhpa", "web")["status"]) == (crd == "current")
    kubectl("scale", "deployment", "web", "--replicas", 1)

    second = programs.aggregator(*flags)
    eventually(lambda: [it.get("lastResult") for it in get("cronhpa", "web")["status"]["jobs"]] == ["Succeed"])
    assert size_and_writes("web") == (1, 2)
    assert [(it["replicasBefore"], it["replicas"]) for it in second.items("firings")] == [(1, 5)]


def test_a_leader_that_cannot_watch_hands_over(crds, programs, tmp_path):
    """The agent's account may not watch pods. Here it gets the right to hold the Lease."""
    configs = [kubeconfig_of(account, tmp_path / account) for account in ("allot-agent", "allot-aggregator")]
    binding = ["rolebinding", "cannot-watch", "-n", "allot"]
    kubectl("create", *binding, "--role", "allot-aggregator", "--serviceaccount", "allot:allot-agent")
    try:
        first = programs.aggregator("--kubeconfig", configs[0], *FLAGS)
        first_identity = eventually(holder)
        second = programs.aggregator("--kubeconfig", configs[1], *FLAGS)
        eventually(lambda: second.metric("allot_leader"), 40)
        assert holder() != first_identity and first.process.poll() is None
    finally:
        for daemon in programs.started:
            daemon.stop()
        kubectl("delete", *binding)
        kubectl("delete", "lease", "allot", "-n", "allot", "--ignore-not-found")
