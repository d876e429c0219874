import json

import yaml

from harness.lab import KUBECONFIG, add_nodes, create, get, kubectl
from harness.objects import container, node, pod
from harness.pools import GATE
from harness.programs import ROOT, eventually, run

DONGLE, SCRATCH, GPU = "example.com/dongle", "example.com/scratch", "vendor.example/gpu"
THEIRS = {"name": "example.com/theirs"}


def cleanup(*flags):
    """The exit code, and why each thing that it found stays."""
    done = run("allot", "cleanup", "--kubeconfig", KUBECONFIG, "-o", "json", *flags)
    return done.returncode, {item["name"]: item["problem"] for item in json.loads(done.stdout)["items"]}


def resources():
    return {name for name in get("node", "paper")["status"]["capacity"] if "/" in name}


def test_it_removes_what_is_ours_and_says_what_stays(programs):
    add_nodes(node("paper", **{GPU: "1"}))
    flags = [f"--extended-resource={name}=4" for name in (DONGLE, SCRATCH)]
    agent = programs.agent(None, "--kubeconfig", KUBECONFIG, *flags, node="paper")
    eventually(lambda: resources() == {DONGLE, SCRATCH, GPU})
    create(
        yaml.safe_load((ROOT / "examples/webhook.yaml").read_text()),
        pod("gated", schedulingGates=[THEIRS, GATE]),
        pod("user", container(limits={DONGLE: "1"}), nodeName="paper"),
    )
    in_use = "it is requested by 1 pod; --force removes it anyway"
    found = {"pods.allot.dev": None, GATE["name"]: None, SCRATCH: None, DONGLE: in_use}
    assert cleanup("--dry-run") == (1, found)
    assert len(get("pod", "gated")["spec"]["schedulingGates"]) == 2 and len(resources()) == 3

    assert cleanup("--keep-resources") == (0, {"pods.allot.dev": None, GATE["name"]: None})
    assert get("pod", "gated")["spec"]["schedulingGates"] == [THEIRS]
    assert kubectl("get", "mutatingwebhookconfigurations") == ""

    assert cleanup() == (1, {SCRATCH: "the node's agent has put it back: stop the agents first", DONGLE: in_use})
    agent.stop()
    assert cleanup() == (1, {SCRATCH: None, DONGLE: in_use}) and resources() == {DONGLE, GPU}
    done = run("allot", "cleanup", "--force", "--kubeconfig", KUBECONFIG)
    assert (done.returncode, done.stdout) == (0, f"Removed resource {DONGLE} of Node/paper\n")
    assert resources() == {GPU} and "allot.dev" not in str(get("node", "paper")["metadata"].get("annotations"))
    assert cleanup() == (0, {})
