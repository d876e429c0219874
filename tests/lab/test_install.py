"""The chart, from install to uninstall, with the images built here."""
import json
import time
from pathlib import Path

import pytest

from harness.chart import CHART, SWITCHES, helm, settings
from harness.lab import add_nodes, cluster, create, get, kubectl
from harness.objects import container, deployment, job, pod, policy, pool, schedule, subset
from harness.pools import GATE, admitted, await_split
from harness.programs import MI, allot, eventually, run

HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1"
DONGLE = "example.com/dongle"
OURS = "--selector=app.kubernetes.io/name=allot"


def volume(folder):
    """In place of a provisioner."""
    folder.mkdir()
    here = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node-1"]}]}
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": folder.name},
        "spec": {
            "capacity": {"storage": "10Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": str(folder)},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [here]}},
        },
    }


@pytest.fixture
def lab(clean_cluster, tmp_path):
    """The values that this cluster needs."""
    cluster("images")
    cluster("services")
    kubectl("create", "namespace", "allot", check=False)
    named = "serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"  # Those of examples/rbac.yaml.
    kubectl("delete", "-n", "allot", named, "allot-agent", "allot-aggregator", "--ignore-not-found")
    kubectl("delete", "-n", "allot", "lease", "allot", "--ignore-not-found")
    create(volume(tmp_path / "history-0"), volume(tmp_path / "history-1"))
    yield settings("image.registry=lab.local", f"agent.stateDir={tmp_path}/agent", "agent.interval=1s")
    print(kubectl("get", "pods", "-A"), kubectl("logs", "-n", "allot", OURS, "--prefix", check=False).stdout)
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


def test_install_upgrade_and_uninstall(lab, tmp_path, figure):
    started = time.monotonic()
    helm("install", "allot", CHART, "--create-namespace", "--wait", *lab)
    figure(f"ready {time.monotonic() - started:.0f} s after `helm install`")
    reader, administrator = caller("reader", tmp_path), caller("administrator", tmp_path)

    def items(*command):
        return allot(*command, *reader)["items"]

    script = f"echo >>/v/n; [ $(wc -l </v/n) -gt 3 ] && exec sleep 9999; exec {HOG}"
    looping = container(limits={"memory": "24Mi"}, script=script, volumeMounts=[{"name": "v", "mountPath": "/v"}])
    eventually(lambda: items("nodes")[0]["usedSource"] == "agent", 60)
    create(pod("loop", looping, volumes=[{"name": "v", "emptyDir": {}}]))
    used = eventually(lambda: items("pods", "-n", "allot", "-l", "app.kubernetes.io/component=agent")[0])
    eventually(lambda: items("pods", "-n", "allot", used["name"])[0]["resources"]["memory"]["used"] > MI)
    assert get("pod", used["name"], "-n", "allot")["spec"]["serviceAccountName"] == "allot-agent"
    assert status("allot-aggregator")["Uid"].split() == ["65532"] * 4
    assert int(status("allot-aggregator")["CapEff"], 16) == 0
    assert int(status("allot-agent")["CapEff"], 16) == 1 << 34  # CAP_SYSLOG
    assert run("allot", "resource", "add", DONGLE, "4", *administrator).returncode != 0  # Every switch is off.

    eventually(lambda: get("pod", "loop")["status"]["containerStatuses"][0]["restartCount"] == 3, 120, 1)
    eventually(lambda: len(items("ooms", "-n", "default")) == 3)
    kills = items("ooms", "-n", "default")
    for kill in kills:
        assert (kill["pod"], kill["container"], kill["process"], kill["limit"]) == ("loop", "main", "dd", 24 * MI)
    series = items("history", "--node", "node-1", "--from", "10m")

    # The upgrade brings new pods, a second replica and every switch.
    changes = settings(*SWITCHES, "aggregator.replicas=2", "agent.cgroupControllers={cpu,cpuacct,cpuset,memory}")
    before = get("pod", "allot-aggregator-0", "-n", "allot")["metadata"]["uid"]
    helm("upgrade", "allot", CHART, "--wait", *lab, *changes, *settings("cleanup.removeExtendedResources"))
    kubectl("rollout", "status", "-n", "allot", "statefulset/allot-aggregator", "daemonset/allot-agent")
    first = get("pod", "allot-aggregator-0", "-n", "allot")
    assert first["metadata"]["uid"] != before
    original = [*reader, "--server", f"https://{first['status']['podIP']}:7740"]
    assert [kill["time"] for kill in allot("ooms", "-n", "default", *original)["items"]] == [k["time"] for k in kills]
    print(series)
    mounts = [line.split() for line in (process("allot-agent") / "mountinfo").read_text().splitlines()]
    cgroups = [fields[5] for fields in mounts if fields[4].startswith("/host/cgroup")]
    assert len(cgroups) == 4 and all(options.startswith("ro,") for options in cgroups)
    for replica in get("pods", "-n", "allot", "-l", "app.kubernetes.io/component=aggregator")["items"]:
        server = f"https://{replica['status']['podIP']}:7740"
        eventually(lambda: allot("nodes", *reader, "--server", server)["items"][0]["usedSource"] == "agent", 60)

    register = ("resource", "add", DONGLE, "4", "-l", "kubernetes.io/hostname=node-1")
    assert run("allot", *register, *reader).returncode != 0
    allot(*register, *administrator)
    create(pod("plugged", container(limits={DONGLE: "1"})))

    add_nodes(pool("a-1", "a"), pool("b-1", "b"))
    create(policy("web", subset("a", maxReplicas=2), subset("b", maxReplicas=1)), deployment("web", 0))
    eventually(lambda: admitted(pod("probe", labels={"app": "web"}))["schedulingGates"] == [GATE], 60)
    create(schedule("web", job("up", "* * * * * *", 4, runOnce=True)))
    await_split(60, a=2, b=1, gated=1, node=2)
    assert get("cronhpa", "web")["status"]["jobs"][0]["lastResult"] == "Succeed"
    assert get("node", "node-1")["status"]["capacity"][DONGLE] == "4"

    helm("uninstall", "allot")
    assert [each for each in get("pods")["items"] if each["spec"].get("schedulingGates")] == []
    remains = get("node", "node-1")
    assert DONGLE not in remains["status"]["capacity"] and "allot.dev" not in str(remains["metadata"]["annotations"])
    kubectl("delete", "--raw", "/api/v1/nodes?labelSelector=paper")
    kinds = ",".join(kubectl("api-resources", "--verbs=list", "-o", "name").split())

    def left():
        found = json.loads(kubectl("get", kinds, "-A", OURS, "-o", "json"))["items"]
        return sorted(f"{each['kind']}/{each['metadata']['name']}" for each in found)

    eventually(lambda: left() == [f"PersistentVolumeClaim/history-allot-aggregator-{i}" for i in (0, 1)], 90, 1)
    assert get("resourcepolicy", "web") and (tmp_path / "history-0/allot.db").exists()
