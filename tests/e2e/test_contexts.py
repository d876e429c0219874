"""--contexts and --all-contexts, on stand-ins for API servers."""
import csv
import json
import socket

import pytest
import yaml

from harness.api_server import ApiServer
from harness.objects import container, node, pod
from harness.programs import run

SIZES = {"cpu": "100m", "memory": "64Mi"}
KILLED = {"reason": "OOMKilled", "exitCode": 137, "finishedAt": "2026-01-01T00:00:00Z", "containerID": "c://1"}


def running(name, **more):
    return pod(name, container(requests=SIZES, limits=SIZES), uid=name, nodeName="n", **more)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """All is well in east. West has a stuck pod and a kill. Blind can't list quotas, and two more give no answer."""
    with ApiServer() as east, ApiServer() as west, ApiServer() as blind, socket.socket() as closed:
        for server in east, west, blind:
            server.lists["/api/v1/nodes"] = [node("n")]
        east.lists["/api/v1/pods"] = [running("calm"), running("other", namespace="shop")]
        status = {"containerStatuses": [{"name": "main", "restartCount": 1, "lastState": {"terminated": KILLED}}]}
        large = pod("large", container(requests={"cpu": "9"}), namespace="shop", uid="large")
        west.lists["/api/v1/pods"] = [running("killed", namespace="shop", status=status), large, running("elsewhere")]
        for server, namespace in (east, "default"), (west, "shop"):
            own = [each for each in server.lists["/api/v1/pods"] if each["metadata"]["namespace"] == namespace]
            server.lists[f"/api/v1/namespaces/{namespace}/pods"] = own
        blind.fault = lambda path, query: path.endswith(("/resourcepolicies", "/deployments")) and (500, {})
        closed.bind(("127.0.0.1", 0))
        with socket.create_server(("127.0.0.1", 0)) as silent:
            ports = {"east": east.server_port, "west": west.server_port, "blind": blind.server_port}
            ports |= {"closed": closed.getsockname()[1], "silent": silent.getsockname()[1]}
            urls = {name: f"http://127.0.0.1:{port}" for name, port in ports.items()}
            config = {
                "clusters": [{"name": name, "cluster": {"server": url}} for name, url in urls.items()],
                "contexts": [
                    {"name": name, "context": {"cluster": name, "namespace": "shop" if name == "west" else ""}}
                    for name in ports
                ],
            }
            path = tmp_path_factory.mktemp("contexts") / "config"
            path.write_text(yaml.safe_dump(config))
            yield lambda command: run("allot", *command.format(**urls).split(), env={"KUBECONFIG": str(path)})


def rows(done):
    return [line.split() for line in done.stdout.splitlines()]


def test_each_output_has_the_cluster(ask):
    expected = [("west", "killed"), ("west", "large"), ("east", "calm")]
    command = "pods --contexts west,east,west"
    assert [(it["cluster"], it["name"]) for it in json.loads(ask(f"{command} -o json").stdout)["items"]] == expected
    lines = csv.DictReader(ask(f"{command} -o csv").stdout.splitlines())
    assert list(dict.fromkeys((it["cluster"], it["name"]) for it in lines)) == expected
    assert [(row[0], row[2]) for row in rows(ask(command))[:4]] == [("CLUSTER", "POD"), *expected]


@pytest.mark.parametrize("command", ["nodes", "cluster", "namespaces", "workloads -A", "ooms", "findings", "why -A"])
def test_each_command(ask, command):
    done = ask(f"{command} --contexts east,west")
    assert done.returncode == (command == "why -A") and ["west"] in [row[:1] for row in rows(done)], done.stderr
    assert done.stdout.count("CLUSTER") == {"findings": 0, "why -A": 0, "cluster": 2}.get(command, 1)
    assert "STRANDED" not in done.stdout.splitlines()[0]
    lines = list(csv.DictReader(ask(f"{command} --contexts east,west -o csv").stdout.splitlines()))
    assert lines[-1]["cluster"] == "west"


def test_a_cluster_that_gives_no_answer_is_named_and_the_rest_are_shown(ask):
    done = ask("nodes --all-contexts -o json")
    answer = json.loads(done.stdout)
    assert (done.returncode, [item["cluster"] for item in answer["items"]]) == (3, ["blind", "east", "west"])
    assert [each["name"] for each in answer["clusters"] if each["error"]] == ["closed", "silent"]
    assert "closed is left out: " in done.stderr and "gave no sign of life" in done.stderr
    assert ask("nodes --contexts silent --timeout 1s").returncode == 3


@pytest.mark.parametrize(
    "contexts, verdict, code",
    [
        ("east", "yes", 0),
        ("east,blind", "unknown", 4),
        ("east,blind,west", "no", 1),
        ("east,closed", "unknown", 3),
        ("west,closed", "no", 3),
    ],
)
def test_verdicts_combine(ask, contexts, verdict, code):
    done = ask(f"why -A --contexts {contexts} -o json")
    assert (json.loads(done.stdout)["verdict"], done.returncode) == (verdict, code)
    assert ask(f"findings --fail-on warning --contexts {contexts}").returncode == code


def test_warnings_name_their_cluster(ask):
    assert "warning: blind: " in ask("why -A --contexts east,blind").stderr
    answer = json.loads(ask("why -A --contexts east,blind -o json").stdout)
    assert {it["cluster"] for it in answer["unknown"]} == {"blind"}


@pytest.mark.parametrize(
    "command, words",
    [
        ("history --all-contexts", "work only with"),
        ("cleanup --contexts east", "work only with"),
        ("why shop/large --contexts west", "one cluster"),
        ("nodes --contexts east --all-contexts", "not both"),
        ("nodes --contexts east --context west", "go with none of"),
        ("nodes --contexts east -f x.yaml", "go with none of"),
        ("nodes --contexts east --watch", "--watch"),
        ("ooms --contexts east --watch", "--watch"),
        ("nodes --contexts east --continue x", "--continue"),
        ("nodes --contexts east,wets", '"west"'),
        ("nodes --contexts ,", "empty"),
        ("nodes --contexts east,west --sort nonsense", "sort"),
        ("nodes --server {closed} --as ada", "--as"),
    ],
)
def test_what_is_refused(ask, command, words):
    done = ask(command)
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr, done.stderr
