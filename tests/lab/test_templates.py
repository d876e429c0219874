"""Allot sees a rollout in a manifest exactly when the real controllers do."""
import copy
import json

import pytest

from harness.lab import KUBECONFIG, add_nodes, get, kubectl
from harness.objects import container, deployment, node, save
from harness.programs import allot, eventually, run

ON_PAPER = {"nodeSelector": {"paper": "yes"}}


def full_of_defaults(name, kind):
    """Has as many as can be of the fields that the API server fills in, drops or rewrites."""
    main = container(
        requests={"cpu": 0.1, "memory": "0.125Gi"},
        limits={"cpu": "1000m", "memory": "1e9"},
        ports=[{"containerPort": 80}],
        env=[
            {"name": "EMPTY", "value": ""},
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
            {"name": "CPU", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}},
        ],
        livenessProbe={"httpGet": {"port": 80}, "initialDelaySeconds": 0},
        readinessProbe={"grpc": {"port": 80}},
        lifecycle={"preStop": {"httpGet": {"port": 80}}},
        volumeMounts=[{"name": "bare", "mountPath": "/a", "readOnly": False}],
        stdin=False,
    )
    volumes = [
        {"name": "bare"},
        {"name": "sized", "emptyDir": {"sizeLimit": "1024Mi"}},
        {"name": "config", "configMap": {"name": "c"}},
        {"name": "host", "hostPath": {"path": "/tmp"}},
        {"name": "token", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}},
        {"name": "facts", "downwardAPI": {"items": [{"path": "name", "fieldRef": {"fieldPath": "metadata.name"}}]}},
    ]
    spec = {"volumes": volumes, "serviceAccountName": "default", "hostNetwork": False, "tolerations": [], **ON_PAPER}
    each = deployment(name, 1, main, {"name": "untagged", "image": "lab.local/busybox"}, kind=kind, **spec)
    if kind == "DaemonSet":
        del each["spec"]["replicas"]
    return each


def await_pods(count, namespace="default"):
    eventually(lambda: sum("nodeName" in it["spec"] for it in get("pods", "-n", namespace)["items"]) >= count, 90)


def rolled_out(path, *flags):
    """The names of the workloads in which Allot sees a changed template."""
    done = run("allot", "place", path, *flags, "--kubeconfig", KUBECONFIG, "-o", "json")
    assert done.stdout, done.stderr
    return sorted(item["name"] for item in json.loads(done.stdout)["items"] if item.get("rollout"))


@pytest.fixture
def workloads(cleanup):
    add_nodes(node("paper", cpu="64", memory="256Gi"))
    cleanup.callback(kubectl, "delete", "statefulsets,jobs,cronjobs", "--all")
    return [full_of_defaults(kind.lower(), kind) for kind in ("DaemonSet", "Deployment", "StatefulSet")]


def test_only_a_changed_manifest_is_a_rollout(workloads, tmp_path):
    path = save(tmp_path / "same.yaml", *workloads)
    kubectl("create", "-f", path)  # It leaves no copy of the manifest to compare with.
    await_pods(3)
    eventually(lambda: all(it.get("status", {}).get("observedGeneration") for it in get("-f", path)["items"]))
    eventually(lambda: rolled_out(path) == [])  # A controller's first status may not count its pod yet.

    changed = copy.deepcopy(workloads)
    for each in changed:
        each["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"] = "set"
    assert rolled_out(save(tmp_path / "changed.yaml", *changed)) == ["daemonset", "deployment", "statefulset"]


@pytest.mark.parametrize("verb", ["apply", "apply --server-side"])
def test_what_others_have_added_stays_and_what_they_have_changed_does_not(verb, workloads, tmp_path):
    path = save(tmp_path / "same.yaml", full_of_defaults("web", "Deployment"))
    kubectl(*verb.split(), "-f", path)
    kubectl("patch", "deployment", "web", "-p", '{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}')

    def after(*change):
        kubectl(*change)
        generation = get("deployment", "web")["metadata"]["generation"]
        wanted = {"observedGeneration": generation, "replicas": 1, "updatedReplicas": 1}
        eventually(lambda: wanted.items() <= get("deployment", "web")["status"].items(), 60)
        return rolled_out(path)

    assert after("set", "env", "deployment/web", "ADDED=1") == []
    assert after("rollout", "restart", "deployment/web") == []
    assert after("set", "image", "deployment/web", "main=lab.local/busybox:2") == ["web"]


def test_a_stuck_rollout_is_still_one(workloads, tmp_path):
    first = save(tmp_path / "first.yaml", deployment("web", 1, container(requests={"cpu": "1"}), **ON_PAPER))
    stuck = save(tmp_path / "stuck.yaml", deployment("web", 1, container(requests={"cpu": "999"}), **ON_PAPER))
    kubectl("apply", "-f", first)
    await_pods(1)
    # No kubelet runs it, and the controller removes no other pod until this one is ready.
    ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    name = get("pods")["items"][0]["metadata"]["name"]
    kubectl("patch", "pod", name, "--subresource", "status", "-p", json.dumps(ready))
    kubectl("apply", "-f", stuck)
    eventually(lambda: get("deployment", "web")["status"]["replicas"] == 2)
    assert rolled_out(stuck) == ["web"]
    assert run("allot", "place", stuck, "--kubeconfig", KUBECONFIG).returncode == 1
    rollback = run("allot", "place", first, "--kubeconfig", KUBECONFIG)
    assert rollback.returncode == 0, rollback.stdout + rollback.stderr


def test_owners_come_from_references(workloads):
    image, command = ["--image", "lab.local/busybox:1"], ["--", "sleep", "999"]
    kubectl("create", "cronjob", "backup", *image, "--schedule", "0 0 29 2 *", *command)
    kubectl("create", "job", "by-hand", "--from", "cronjob/backup")
    kubectl("create", "job", "backup-31122025", *image, *command)
    await_pods(2)
    for scope in ["-A"], ["-n", "default"]:
        pods = allot("pods", *scope, "--kubeconfig", KUBECONFIG)["items"]
        assert {"CronJob/backup", "Job/backup-31122025"} <= {each["workload"] for each in pods}
