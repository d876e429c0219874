"""The chart from a registry, on node-1 with cgroup v1 and on node-2 with v2. The tests share one release."""
import json
from collections import Counter

import pytest

from harness.chart import CHART, helm
from harness.dashboard import check_in_browser
from harness.kubeconfigs import KINDS, Person
from harness.lab import KUBECONFIG, cluster, create, get, kubectl, local_volume, runtime_class, worker
from harness.live_sizing import LARGE, SHRUNK, is_paused, pod_of, runs_with, sizing_policy, start_growers, status_of
from harness.live_sizing import workload
from harness.objects import container, pod
from harness.programs import MI, by, eventually, run
from harness.registry import REGISTRY, TRUST, released

HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1"
LIMIT = {"memory": "48Mi"}
# node-2 is emulated, and shares two cores with the other suites.
PATIENCE = 900


def soon(check):
    return eventually(check, PATIENCE, 2)


def allot(*args, config=KUBECONFIG):
    return run("allot", *args, env={"KUBECONFIG": config})


def items(*args, config=KUBECONFIG):
    """Those of an answer from the aggregator. One from the API server alone would come with a note."""
    done = allot(*args, "-o", "json", config=config)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr or done.stdout
    return json.loads(done.stdout)["items"]


def on_node_2(name, *containers, **spec):
    return pod(name, *containers, nodeName="node-2", automountServiceAccountToken=False, **spec)


@pytest.fixture(autouse=True)
def clean_cluster(release):
    """Takes the place of the lab's own, which would remove the release after each test."""


@pytest.fixture(scope="module")
def release(node_2, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    cluster("services")
    named = "serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"  # Those of examples/rbac.yaml.
    kubectl("delete", "-n", "allot", named, "allot-agent", "allot-aggregator", "--ignore-not-found")
    kubectl("delete", "-n", "allot", "lease", "allot", "--ignore-not-found")
    create(local_volume(folder / "history"), runtime_class("crun"))
    try:
        with released(folder / "registry") as chart:
            # node-1 shares /var/lib with this machine, and has a /run of its own.
            flags = ["--timeout", f"{PATIENCE}s", "--set", "agent.stateDir=/run/allot,enforce.sizing=true"]
            helm("install", "allot", chart, "--create-namespace", "--wait", *flags, env=TRUST)
            soon(lambda: [node["usedSource"] for node in items("nodes")] == ["agent", "agent"])
            yield
    finally:
        print(kubectl("get", "pods", "-A", "-o", "wide"))
        helm("uninstall", "allot", "--no-hooks", "--ignore-not-found")
        kubectl("delete", "pods,jobs,pvc", "-n", "allot", "--all", "--force")
        kubectl("delete", "pv/history", "runtimeclass/crun")
        kubectl("delete", "-f", CHART / "crds", "--ignore-not-found")
        cluster("services", "off")


def test_both_nodes_run_the_registrys_agent_and_doctor_finds_nothing():
    agents = get("pods", "-n", "allot", "-l", "app.kubernetes.io/component=agent")["items"]
    assert sorted(agent["spec"]["nodeName"] for agent in agents) == ["node-1", "node-2"]
    for agent in agents:
        assert agent["status"]["containerStatuses"][0]["imageID"].startswith(f"{REGISTRY}/allot-agent@")
    assert worker("exec", "stat", "--file-system", "--format=%T", "/sys/fs/cgroup") == "cgroup2fs\n"
    states = {(check["check"], check["state"]) for check in soon(lambda: items("doctor"))}
    assert {("agents", "ok"), ("kernel-log", "ok"), ("rights", "ok")} <= states


def test_empty_cgroups_dont_compete_and_the_tree_fits_a_terminal(cleanup):
    guaranteed = {"cpu": "200m", "memory": "32Mi"}
    create(on_node_2("steady", container(requests=guaranteed, limits=guaranteed)))
    cleanup.callback(kubectl, "delete", "pod", "steady")

    def measured():
        cgroups = items("cgroups", "--node", "node-2")
        return next((it for it in cgroups if (it["pod"], it["container"]) == ("steady", "main")), None), cgroups

    soon(lambda: measured()[0]["cpuUnderContention"] == 200)
    assert by("path", measured()[1])["/dev-hugepages.mount"]["populated"] is False
    table = allot("cgroups", "--node", "node-2").stdout
    assert "steady" in table and "kubelet.service" in table and "cri-containerd" not in table
    assert max(len(line) for line in table.splitlines()) <= 160, table


def stage_kills():
    """Returns the kills that must follow, by pod or service."""
    once = {"restartPolicy": "Never"}
    twice = f"echo >>/v/n; [ $(wc -l </v/n) -gt 2 ] && exec sleep 9999; exec {HOG}"
    looping = container(limits=LIMIT, script=twice, volumeMounts=[{"name": "v", "mountPath": "/v"}])
    create(
        on_node_2("loop", looping, volumes=[{"name": "v", "emptyDir": {}}]),
        on_node_2("with-crun", container(limits=LIMIT, script=f"exec {HOG}"), runtimeClassName="crun", **once),
        # On cgroup v2, a child takes all of its container with it.
        on_node_2("family", container(limits=LIMIT, script=f"sleep 9999 & {HOG}; wait"), **once),
        on_node_2("no-kill", container(limits=LIMIT, script="exit 137"), **once),
    )
    survivor = ["-p", "MemoryMax=48M", "-p", "OOMPolicy=continue", "sh", "-c"]
    worker("exec", "systemd-run", "--unit=parent", *survivor, f"for i in 1 2 3 4 5; do {HOG}; done; sleep 9999")
    return Counter({"loop": 2, "with-crun": 1, "family": 1, "/system.slice/parent.service": 5})


def stage_oomd_kill():
    """A service that is held below the memory that it needs, until systemd-oomd ends it."""
    watched = ["ManagedOOMMemoryPressure=kill", "ManagedOOMMemoryPressureLimit=1%", "MemoryHigh=10M"]
    properties = [f"--property={each}" for each in (*watched, "ManagedOOMMemoryPressureDurationSec=2s")]
    writing = "sleep 5; while :; do dd if=/dev/zero of=/var/tmp/filler bs=11M count=5; done"
    worker("exec", "systemd-run", "--unit=thrash", *properties, "sh", "-c", writing)
    soon(lambda: worker("exec", "systemctl", "show", "--value", "-p", "Result", "thrash") == "oom-kill\n")
    return Counter({"/system.slice/thrash.service": 1})


def test_every_kill_of_a_mix_shows_with_each_kind_of_kubeconfig_and_in_the_dashboard(tmp_path, cleanup, figure):
    def victims(kills):
        return Counter(kill["pod"] or kill["cgroup"] for kill in kills)

    expected = stage_kills() + stage_oomd_kill()
    soon(lambda: get("pod", "loop")["status"]["containerStatuses"][0]["restartCount"] == 2)
    soon(lambda: victims(items("ooms", "--node", "node-2")) == expected)
    figure(f"{expected.total()} kills, as many records; pod status alone showed {len(items('ooms', '--direct'))}")

    reader = cleanup.enter_context(Person("rita", "allot-reader", tmp_path))
    for kind in KINDS:
        kills = soon(lambda: items("ooms", "--node", "node-2", config=reader.kubeconfig(kind)))
        assert victims(kills) == expected, kind
    for kill in kills:
        if kill["cgroup"] == "/system.slice/thrash.service":
            assert kill["kind"] == "systemd-oomd"
        else:
            assert (kill["kind"], kill["process"], kill["cause"], kill["limit"]) == ("oom-kill", "dd", "limit", 48 * MI)
    # The shell is process 1, and its end may take `sleep` along before the kernel comes to that and logs it.
    assert by("pod", kills)["family"]["processes"] in (2, 3)

    views = {"/": ["node-1", "node-2"], "/kills": ["loop", "with-crun", "family", "parent.service", "thrash.service"]}
    for kind in "token", "exec", "certificate":
        assert "note:" not in check_in_browser(tmp_path, ["--kubeconfig", reader.kubeconfig(kind)], views)


def kernel_file(name, file):
    container_id = status_of(name)["containerID"].removeprefix("containerd://")
    return worker("exec", "sh", "-c", f"cat $(find /sys/fs/cgroup -name '*{container_id}.scope')/{file}").strip()


def test_a_pod_shrinks_in_place_and_a_harmful_cut_is_undone_by_the_next_leader(cleanup):
    # Emulated, an idle pod uses more than it would, so the policy sets its figures.
    policy = sizing_policy("web", window="2m", minHistory="20s", maxAllowed=SHRUNK["requests"], lowerMemoryLimits=True)
    create(workload("web", "node-2", "/run/signals", "while :; do [ -e /signals/go ] || sleep 10; done"), policy)
    cleanup.callback(kubectl, "delete", "deployment,sizingpolicy", "web")
    soon(
        lambda: status_of("web")["resources"]["limits"]["memory"] == "64Mi"
        and kernel_file("web", "memory.max") == str(64 * MI)
    )
    soon(lambda: int(kernel_file("web", "cpu.max").split()[0]) <= 40_000)
    before = pod_of("web")["metadata"]["uid"], status_of("web")["containerID"]

    kubectl("delete", "pod", "-n", "allot", "allot-aggregator-0", "--force")
    worker("exec", "touch", "/run/signals/go")
    soon(lambda: is_paused("web") and runs_with("web", LARGE))
    assert (kernel_file("web", "cpu.max"), kernel_file("web", "memory.max")) == ("60000 100000", str(400 * MI))
    assert (pod_of("web")["metadata"]["uid"], status_of("web")["containerID"]) == before
    soon(lambda: "throttled" in items("resizes", "web")[-1]["evidence"])


def test_of_two_pods_that_grow_the_one_under_a_policy_lives(cleanup):
    start_growers("node-2")
    cleanup.callback(kubectl, "delete", "deployment", "guarded", "unguarded")
    soon(lambda: status_of("unguarded")["restartCount"] > 0)
    soon(lambda: "grown" in kubectl("logs", "deployment/guarded") or status_of("guarded")["restartCount"])
    assert status_of("guarded")["restartCount"] == 0 and int(kernel_file("guarded", "memory.max")) > 64 * MI
    raised = [f"Pod/default/{pod_of('guarded')['metadata']['name']}"]
    soon(lambda: [each["object"] for each in items("findings", "--type", "memory-limit-raised")] == raised)


def test_a_deleted_node_leaves_no_host_behind():
    """It comes last, because node-2 doesn't come back."""
    worker("down")
    soon(lambda: [node["name"] for node in items("nodes")] == ["node-1"])
    (total,) = items("cluster")
    assert total["resources"]["cpu"]["allocatable"] == items("nodes")[0]["resources"]["cpu"]["allocatable"]
    assert items("findings", "--type", "agent-silent") == []
