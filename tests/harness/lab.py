"""The real cluster that tests/lab/cluster starts. These work only inside `cluster exec`."""
import contextlib
import functools
import http.client
import json
import os
import re
import select
import ssl
import subprocess
import threading
from fractions import Fraction
from pathlib import Path

import yaml

from harness.programs import ROOT, eventually, need

LAB = Path(os.environ.get("IN_LAB", "/nonexistent"))
KUBECONFIG = LAB / "kubeconfig"
SUFFIXES = {
    "": 1,
    "m": Fraction(1, 1000),
    "k": 10**3,
    "M": 10**6,
    "G": 10**9,
    "Ki": 2**10,
    "Mi": 2**20,
    "Gi": 2**30,
}


@functools.cache
def lacks(part):
    """What this machine lacks for the "cluster" or for the "worker"; empty if nothing."""
    done = subprocess.run([ROOT / "tests/lab/lacks", part], capture_output=True, text=True)
    return "; ".join(done.stdout.splitlines())


def need_lab():
    if not KUBECONFIG.exists():
        missing = lacks("cluster")
        need(False, f"the lab lacks {missing}" if missing else "the lab is not running: scripts/lab starts it")


def kubectl(*args, stdin=None, check=True):
    done = subprocess.run(["kubectl", *map(str, args)], input=stdin, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout if check else done


def get(*args):
    return json.loads(kubectl("get", *args, "-o", "json"))


def create(*objects):
    kubectl("create", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


def runtime_class(handler):
    return {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": handler}, "handler": handler}


def local_volume(folder):
    """A PersistentVolume on node-1, in place of a provisioner."""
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


def await_ready(*names, namespace="default"):
    kubectl("wait", "-n", namespace, "--for", "condition=Ready", "--timeout", "90s", *[f"pod/{name}" for name in names])


def cluster(*args):
    subprocess.run([ROOT / "tests/lab/cluster", *map(str, args)], check=True)


def worker(*args, stdin=None):
    done = subprocess.run([ROOT / "tests/lab/worker", *map(str, args)], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def await_api_server():
    eventually(lambda: kubectl("get", "--raw", "/readyz"), 90, 0.5)


def amount(resource, text):
    number, suffix = re.fullmatch(r"([\d.]+(?:e-?\d+)?)(\w*)", text).groups()
    return Fraction(number) * SUFFIXES[suffix] * (1000 if resource == "cpu" else 1)


def described(node):
    """{resource: (requests, limits)} as `kubectl describe node` adds them up."""
    table = kubectl("describe", "node", node).split("Allocated resources:")[1].split("Events:")[0]
    rows = [re.sub(r"\(.*?\)", "", line).split() for line in table.strip().splitlines()[3:]]
    return {name: (amount(name, requests), amount(name, limits)) for name, requests, limits in rows}


CONNECTIONS = threading.local()


def api(method, path, body=None):
    """Far quicker than kubectl, where there are thousands of calls."""
    if not hasattr(CONNECTIONS, "token"):
        CONNECTIONS.token = yaml.safe_load(KUBECONFIG.read_text())["users"][0]["user"]["token"]
        context = ssl.create_default_context(cafile=LAB / "tls.crt")
        CONNECTIONS.server = http.client.HTTPSConnection("127.0.0.1", 6443, context=context)
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    headers = {"authorization": f"Bearer {CONNECTIONS.token}", "content-type": kind}
    idle = CONNECTIONS.server.sock
    if idle and select.select([idle], [], [], 0)[0]:  # The server has closed it.
        CONNECTIONS.server.close()
    CONNECTIONS.server.request(method, path, body and json.dumps(body), headers)
    response = CONNECTIONS.server.getresponse()
    answer = json.load(response)
    assert response.status < 300, answer
    return answer


def add_nodes(*nodes):
    """Nodes without a kubelet. The real scheduler binds pods to them once their not-ready taint is gone."""
    for each in nodes:
        each["metadata"]["labels"]["paper"] = "yes"
        api("POST", "/api/v1/nodes", each)
        taints = each.get("spec", {}).get("taints", [])
        api("PATCH", f"/api/v1/nodes/{each['metadata']['name']}", {"spec": {"taints": taints}})


def remove_nodes():
    api("DELETE", "/api/v1/nodes?labelSelector=paper")


class Scheduler:
    """A second real kube-scheduler, with profiles of its own."""

    def __init__(self, folder, config, *flags):
        self.log = folder / "scheduler.log"
        connection = {"kubeconfig": str(KUBECONFIG), "qps": 1000, "burst": 1000}
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            **config,
            "clientConnection": connection,
            "leaderElection": {"leaderElect": False},
        }
        (folder / "scheduler.yaml").write_text(yaml.safe_dump(config))
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [
                    "kube-scheduler",
                    "--config",
                    folder / "scheduler.yaml",
                    "--bind-address",
                    "127.0.0.1",
                    "--secure-port",
                    "10260",
                    *flags,
                ],
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def kubeconfig_of(account, path):
    kubectl("apply", "-f", ROOT / "examples/rbac.yaml")
    config = yaml.safe_load(KUBECONFIG.read_text())
    config["users"][0]["user"]["token"] = kubectl("create", "token", account, "-n", "allot").strip()
    path.write_text(yaml.safe_dump(config))
    return path


@contextlib.contextmanager
def refusing_updates(group, resource, unless, is_refused):
    """An admission policy refuses each update for which the CEL expression `unless` is false."""
    common = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "refusing"}}
    rule = {"apiGroups": [group], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": [resource]}
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": unless}]}
    binding = {"policyName": "refusing", "validationActions": ["Deny"]}
    create(
        {**common, "kind": "ValidatingAdmissionPolicy", "spec": policy},
        {**common, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding},
    )
    try:
        eventually(is_refused)
        yield
    finally:
        kubectl("delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "refusing")
