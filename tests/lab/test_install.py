"""The chart, from install to uninstall, with the images built here."""
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from harness.chart import CHART, SWITCHES, helm, settings
from harness.lab import KUBECONFIG, add_nodes, cluster, create, get, kubectl, local_volume
from harness.manual import blocks, lines
from harness.objects import container, deployment, job, node, pod, policy, pool, save, schedule, stamp, subset
from harness.pools import GATE, admitted, await_split
from harness.programs import BIN, MI, ROOT, allot, eventually, run

PAGES = (
    "connect.md how-to.md moving-over.md kills.md findings.md extended-resources.md policies.md schedules.md"
).split()
HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1"
DONGLE = "example.com/dongle"
OURS = "--selector=app.kubernetes.io/name=allot"


@pytest.fixture
def lab(clean_cluster, tmp_path):
    """The values that this cluster needs."""
    cluster("images")
    cluster("services")
    kubectl("create", "namespace", "allot", check=False)
    named = "serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"  # Those of examples/rbac.yaml.
    kubectl("delete", "-n", "allot", named, "allot-agent", "allot-aggregator", "--ignore-not-found")
    kubectl("delete", "-n", "allot", "lease", "allot", "--ignore-not-found")
    create(local_volume(tmp_path / "history-0"), local_volume(tmp_path / "history-1"))
    yield settings(f"agent.stateDir={tmp_path}/agent", "agent.interval=1s")
    print(kubectl("get", "pods,pvc,pv", "-A"), kubectl("get", "events", "-n", "allot"))
    print(kubectl("logs", "-n", "allot", OURS, "--prefix", check=False).stdout)
    helm("uninstall", "allot", "--no-hooks", "--ignore-not-found")
    kubectl("delete", "pods,jobs,pvc", "-n", "allot", "--all", "--force")
    kubectl("delete", "pv", "--all")
    kubectl("delete", "-f", CHART / "crds", "--ignore-not-found")
    kubectl("delete", "clusterrolebinding", "reader", "administrator", "--ignore-not-found")
    cluster("services", "off")


def caller(role, folder):
    """The CLI's flags for someone who has one of the chart's roles."""
    kubectl("create", "serviceaccount", role, check=False)
    kubectl("create", "clusterrolebinding", role, f"--clusterrole=allot-{role}", f"--serviceaccount=default:{role}")
    (folder / role).write_text(kubectl("create", "token", role))
    (folder / "ca.crt").write_text(get("configmap", "allot-ca", "-n", "allot")["data"]["ca.crt"])
    address = get("service", "allot-aggregator", "-n", "allot")["spec"]["clusterIP"]
    return [
        *("--server", f"https://{address}:7740", "--tls-server-name", "allot-aggregator.allot.svc"),
        *("--ca-file", folder / "ca.crt", "--token-file", folder / role),
    ]


def process(program):
    """Its folder in /proc. The lab's PID namespace has only the lab's."""
    return next(path.parent for path in Path("/proc").glob("[0-9]*/comm") if path.read_text().strip() == program[:15])


def status(program):
    return dict(line.split(":\t") for line in (process(program) / "status").read_text().splitlines() if ":\t" in line)


class Operator:
    """Someone who types the manual's commands, in a folder that has the files which it speaks of."""

    # An answer of "no" is an answer, and a watch goes on until it is stopped. Helm also gets the lab's values,
    # and the checkout's chart in place of the registry's, since the images are already on the node.
    SHELL = """
        allot() { if [[ $* == *--watch* ]]; then timeout 1 allot "$@" || (($? == 124)); else
          command allot "$@" || (($? == 1)); fi; }
        helm() {
          set -- "${@/#oci:*/chart}"
          [[ $1 != install && $1 != upgrade ]] || set -- "$@" --set image.registry=$REGISTRY --timeout 2m $VALUES
          command helm "$@"; }
        trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
        set -exo pipefail
    """

    def __init__(self, folder):
        self.folder = folder
        (folder / "bin").mkdir()
        for name, target in [("bin/kubectl-allot", BIN / "allot"), ("chart", CHART), ("examples", ROOT / "examples")]:
            (folder / name).symlink_to(target)
        self.web = deployment("web", 1, container(requests={"cpu": "10m"}, limits={"memory": "16Mi"}))
        self.web["metadata"]["namespace"] = "shop"
        save(folder / "web.yaml", self.web)
        save(folder / "big-node.yaml", node("big", cpu="64"))
        save(
            folder / "old.yaml",
            {**policy("old", subset("a")), "apiVersion": "scheduling.vke.volcengine.com/v1beta1"},
            {**schedule("old", job("j", "@yearly", 2)), "apiVersion": "autoscaling.kce.ksyun.com/v1beta1"},
        )

    def types(self, *commands, values=()):
        path = f"{BIN}:{self.folder}/bin:{os.environ['PATH']}"
        env = {"PATH": path, "HOME": self.folder, "KUBECONFIG": KUBECONFIG, "REGISTRY": "lab.local"}
        done = subprocess.run(
            ["bash", "-c", self.SHELL + "\n".join(commands)],
            cwd=self.folder,
            env={**env, "VALUES": " ".join(values)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and not re.search("^allot: ", done.stderr, re.M), done.stderr[-3000:]
        return done.stdout


def check_watching(reader):
    agent = eventually(lambda: allot("pods", "-l", "app.kubernetes.io/component=agent", *reader)["items"][0], 60)
    eventually(lambda: allot("pods", agent["name"], *reader)["items"][0]["resources"]["memory"]["used"] > MI, 60)
    assert get("pod", agent["name"], "-n", "allot")["spec"]["serviceAccountName"] == "allot-agent"
    assert status("allot-aggregator")["Uid"].split() == ["65532"] * 4
    assert int(status("allot-aggregator")["CapEff"], 16) == 0
    assert int(status("allot-agent")["CapEff"], 16) == 1 << 34  # CAP_SYSLOG


def crash_three_times(reader):
    script = f"echo >>/v/n; [ $(wc -l </v/n) -gt 3 ] && exec sleep 9999; exec {HOG}"
    looping = container(limits={"memory": "24Mi"}, script=script, volumeMounts=[{"name": "v", "mountPath": "/v"}])
    create(pod("loop", looping, volumes=[{"name": "v", "emptyDir": {}}]))
    eventually(lambda: len(allot("ooms", "-n", "default", *reader)["items"]) == 3, 120, 1)
    for kill in allot("ooms", "-n", "default", *reader)["items"]:
        assert (kill["pod"], kill["container"], kill["process"], kill["limit"]) == ("loop", "main", "dd", 24 * MI)


def check_acting(reader, administrator):
    """Leaves a pod gated, and one that uses an extended resource."""
    register = ("resource", "add", DONGLE, "4", "-l", "kubernetes.io/hostname=node-1")
    assert run("allot", *register, *reader).returncode == 3
    allot(*register, *administrator)
    create(pod("plugged", container(limits={DONGLE: "1"})))

    add_nodes(pool("a-1", "a"), pool("b-1", "b"))
    create(policy("web", subset("a", maxReplicas=2), subset("b", maxReplicas=1)), deployment("web", 0))
    eventually(lambda: admitted(pod("probe", labels={"app": "web"}))["schedulingGates"] == [GATE], 60)
    create(schedule("web", job("up", "* * * * * *", 4, runOnce=True)))
    await_split(60, a=2, b=1, gated=1, node=2)
    eventually(lambda: get("cronhpa", "web")["status"]["jobs"][0]["lastResult"] == "Succeed")
    assert get("node", "node-1")["status"]["capacity"][DONGLE] == "4"


def left_behind():
    kinds = ",".join(kubectl("api-resources", "--verbs=list", "-o", "name").split())
    return sorted(f"{each['kind']}/{each['metadata']['name']}" for each in get(kinds, "-A", OURS)["items"])


def test_from_install_to_uninstall_by_the_manual(lab, tmp_path, figure):
    user, started = Operator(tmp_path), time.monotonic()
    user.types(*blocks("install.md", "Install the chart"), values=lab)
    figure(f"ready {time.monotonic() - started:.0f} s after `helm install`")
    reader, administrator = caller("reader", tmp_path), caller("administrator", tmp_path)
    check_watching(reader)
    assert run("allot", "resource", "add", DONGLE, "4", *administrator).returncode == 3  # Every switch is off.
    crash_three_times(reader)

    # The upgrade brings new pods, a second replica and every switch. The first replica has the history.
    def first_replica():
        found = get("pod", "allot-aggregator-0", "-n", "allot")
        return found["metadata"]["uid"], [*reader, "--server", f"https://{found['status']['podIP']}:7740"]

    def finished_steps():
        span = ("--from", stamp(time.time() - 60), "--until", stamp(time.time() // 10 * 10 - 10), "--step", "10s")
        return allot("history", "--node", "node-1", *span, *reader)["items"] and span

    def past(flags):
        kills = [kill["time"] for kill in allot("ooms", "-n", "default", *flags)["items"]]
        return kills, allot("history", "--node", "node-1", *span, *flags)["items"]

    span = eventually(finished_steps, 60, 1)
    old, flags = first_replica()
    before = past(flags)
    more = settings(*SWITCHES, "aggregator.replicas=2", "agent.cgroupControllers={cpu,cpuacct,cpuset,memory}")
    user.types(*blocks("install.md", "Let it act"), values=more)
    new, flags = first_replica()
    assert new != old and past(flags) == before
    mounts = [line.split() for line in (process("allot-agent") / "mountinfo").read_text().splitlines()]
    assert [fields[5][:3] for fields in mounts if fields[4].startswith("/host/cgroup")] == ["ro,"] * 4
    for replica in get("pods", "-n", "allot", "-l", "app.kubernetes.io/component=aggregator")["items"]:
        server = f"https://{replica['status']['podIP']}:7740"
        eventually(lambda: allot("nodes", *reader, "--server", server)["items"][0]["usedSource"] == "agent", 60)
    check_acting(reader, administrator)

    kubectl("create", "namespace", "shop", check=False)
    add_nodes(node("node-3", labels={"pool": "old", "disk": "ssd"}))
    create(user.web, pod("web-0", container(requests={"cpu": "3"}), namespace="shop", nodeSelector={"disk": "none"}))
    *operating, uninstall, remove_the_rest = blocks("operations.md")
    typed = [*blocks("install.md", "Connect"), *[block for page in PAGES for block in blocks(page)], *operating]
    typed += blocks("upgrading.md")
    assert "node-1" in user.types(*typed)
    figure(f"{sum(len(lines(block)) for block in typed)} more lines of the manual ran")

    logs = kubectl("logs", "-n", "allot", "-l", "app.kubernetes.io/component in (agent,aggregator)", "--tail=-1")
    assert "forbidden" not in logs.lower()  # The roles are enough.

    with_hook, without_hook = lines(uninstall)
    assert [each for each in get("pods")["items"] if each["spec"].get("schedulingGates")]
    user.types(with_hook)
    assert [each for each in get("pods", "-A")["items"] if each["spec"].get("schedulingGates")] == []
    assert get("node", "node-1")["status"]["capacity"][DONGLE] == "4"
    helm("install", "allot", CHART, *lab, *settings("image.registry=lab.local", "cleanup.removeExtendedResources"))
    user.types(with_hook)
    remains = get("node", "node-1")
    assert DONGLE not in remains["status"]["capacity"] and "allot.dev" not in str(remains["metadata"]["annotations"])
    user.types(f"command {without_hook}")

    claims = [f"PersistentVolumeClaim/history-allot-aggregator-{i}" for i in (0, 1)]
    eventually(lambda: left_behind() == claims, 90, 1)
    assert get("resourcepolicy", "web") and (tmp_path / "history-0/allot.db").exists()
    user.types(remove_the_rest)
    assert left_behind() == []
