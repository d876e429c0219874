"""`allot why` for a namespace, a workload and a pod that has a node."""
import csv
import json

import pytest
import yaml

from harness.api_server import ApiServer
from harness.objects import container, deployment, node, pod
from harness.openapi import check
from harness.programs import run

ONE_CORE = container(requests={"cpu": "1"})
TOO_LARGE = container(requests={"cpu": "9"})
QUOTA = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "team"}, "spec": {"hard": {"pods": "1"}}}


def why(objects, *args):
    return run("allot", "why", *args, "-f", "-", stdin=yaml.safe_dump_all([node("a"), *objects]))


@pytest.mark.parametrize(
    "arguments, code, text",
    [
        ("-A", 1, "2 pods: exceeded quota"),
        ("-n default", 1, "Deployment default/web: 2 pods not created"),
        ("-n quiet", 0, "Nothing is stuck"),
        ("-n qiet", 0, 'the namespace "qiet" holds no pod and no workload'),
        ("-n other", 4, "nobody is known to serve its scheduler name mine"),
        ("deployment/web", 1, "raise the ResourceQuota team"),
        ("deploy/web", 1, "exceeded quota"),
        ("Deployments.apps/web -n default", 1, "exceeded quota"),
        ("deployment/web -n quiet", 2, 'there is no "Deployment/web" in namespace "quiet"'),
        ("sts/web", 2, "StatefulSet/web"),
        ("job/large", 1, "Insufficient cpu"),
        ("po/large -n job", 1, "Insufficient cpu"),
        ("pod/large -n job", 1, "Insufficient cpu"),
        ("raycluster/ray -n quiet", 0, "Nothing is stuck"),
        ("quiet/none", 2, 'there is no pod "none" in namespace "quiet"'),
        ("other/custom", 4, "Allot can't tell"),
        ("default/web-0", 0, "1/1 nodes"),
        ("default/web-2", 1, "The API server refuses to create it"),
        ("deployment/", 2, "KIND/NAME"),
        ("", 2, "-A"),
    ],
)
def test_each_way_to_ask(arguments, code, text):
    worker = pod("worker", namespace="quiet", uid="w", nodeName="a")
    worker["metadata"]["ownerReferences"] = [{"kind": "RayCluster", "name": "ray", "controller": True}]
    objects = [
        QUOTA,
        deployment("web", 3, ONE_CORE),
        worker,
        pod("large", TOO_LARGE, namespace="job", uid="l"),
        pod("custom", namespace="other", uid="c", schedulerName="mine"),
    ]
    done = why(objects, *arguments.split())
    assert (done.returncode, text in done.stdout + done.stderr) == (code, True), done.stdout + done.stderr


def test_json_and_csv_have_every_workload():
    objects = [pod(f"p{i}", TOO_LARGE, uid=str(i)) for i in range(12)]
    answer = json.loads(why(objects, "-A", "-o", "json").stdout)
    check("GET", "/api/v1/why", 200, answer)
    [group] = answer["items"]
    assert (group["code"], group["subject"], group["count"]) == ("insufficient-resource", "cpu", 12)
    rows = list(csv.DictReader(why(objects, "-A", "-o", "csv").stdout.splitlines()))
    assert {row["pods"] for row in rows} == {f"p{i}" for i in range(12)}
    assert "And 2 more workloads" in why(objects, "-A").stdout


@pytest.mark.parametrize("arguments", ["-A", "deployment/web", "default/web-0"])
def test_empty_input_is_unknown(arguments):
    assert run("allot", "why", arguments, "-f", "-", stdin="").returncode == 4


def test_only_a_pod_that_is_being_set_up_needs_its_events(tmp_path):
    creating = {"phase": "Pending", "containerStatuses": [{"name": "main", "state": {"waiting": {}}}]}
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node("a")]
        server.lists["/api/v1/pods"] = [
            pod("new", uid="n", nodeName="a", status=creating),
            pod("old", uid="o", nodeName="a", status={"phase": "Running"}),
        ]
        server.fault = lambda path, _: (403, {}) if path.endswith("/events") else None
        config = server.kubeconfig(tmp_path / "config")
        codes = [run("allot", "why", it, "--kubeconfig", config).returncode for it in ("new", "old", "-A")]
    assert codes == [4, 0, 4]


def test_a_cluster_s_text_stays_text():
    status = {"phase": "Pending", "containerStatuses": [{"name": "main", "state": {"waiting": {"reason": "\x1b[2J"}}}]}
    done = why([pod("p", uid="p", nodeName="a", status=status)], "-A")
    assert done.returncode == 1 and "\x1b" not in done.stdout and "x1b" in done.stdout
