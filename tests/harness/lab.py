"""The real cluster that tests/lab/cluster starts. These work only inside `cluster exec`."""
import json
import os
import re
import subprocess
from fractions import Fraction
from pathlib import Path

from harness.programs import ROOT, eventually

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


def kubectl(*args, stdin=None, check=True):
    done = subprocess.run(["kubectl", *map(str, args)], input=stdin, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout if check else done


def get(*args):
    return json.loads(kubectl("get", *args, "-o", "json"))


def create(*objects):
    kubectl("create", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


def await_ready(*names, namespace="default"):
    kubectl("wait", "-n", namespace, "--for", "condition=Ready", "--timeout", "90s", *[f"pod/{name}" for name in names])


def cluster(*args):
    subprocess.run([ROOT / "tests/lab/cluster", *map(str, args)], check=True)


def await_api_server():
    eventually(lambda: kubectl("get", "--raw", "/readyz"), 90, 0.5)


def amount(resource, text):
    number, suffix = re.fullmatch(r"([\d.]+(?:e\d+)?)(\w*)", text).groups()
    return Fraction(number) * SUFFIXES[suffix] * (1000 if resource == "cpu" else 1)


def described(node):
    """{resource: (requests, limits)} as `kubectl describe node` adds them up."""
    table = kubectl("describe", "node", node).split("Allocated resources:")[1].split("Events:")[0]
    rows = [re.sub(r"\(.*?\)", "", line).split() for line in table.strip().splitlines()[3:]]
    return {name: (amount(name, requests), amount(name, limits)) for name, requests, limits in rows}
