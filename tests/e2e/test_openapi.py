"""Holds docs/openapi.yaml to the server: the same routes and parameters, and no field that it doesn't describe."""
import json
import re
import time

import jsonschema
import pytest

from harness.objects import deployment, domain, job, policy, report, schedule, stamp, subset
from harness.openapi import DOCUMENT, OPERATIONS, check, strict
from harness.programs import ROOT, eventually, run
from harness.tree import Tree


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("-f", ROOT / "examples/cluster.yaml")


def test_routes_and_parameters_are_the_same(aggregator):
    assert aggregator.get("openapi.json") == DOCUMENT
    served = set(re.findall(r"^([A-Z]{3,}) +(/\S*)$", aggregator.request("GET", "/api")[1], re.M))
    assert served == set(OPERATIONS)
    for (method, path), operation in OPERATIONS.items():
        if path.startswith("/api/"):
            message = aggregator.request(method, re.sub(r"{\w+}", "x", path) + "?unknown=1")[1]["error"]["message"]
            assert set(message.split("takes ")[1].split(", ")) - {"none"} == {
                p["name"] for p in operation.get("parameters", [])
            }


def test_each_answer_is_as_described(aggregator, tmp_path):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    measured = json.loads(
        run("allot-agent", "--once", "--node-name", "node-a", "--cgroup-root", tmp_path / "tree").stdout
    )
    jsonschema.validate(measured, strict({"$ref": "#/components/schemas/Report"}))
    kill = {
        "id": "k",
        "time": stamp(time.time()),
        "memory": [{"time": stamp(0), "used": 1}],
        "largest": [{"cgroup": "/a", "used": 1}],
    }
    for path, body in (
        ("reports", measured),
        ("reports", report("host", time.time(), kills=[kill])),
        ("reports", {}),
        ("extendedresources", {"resource": "example.com/x", "quantity": "1Gi"}),
    ):
        check("POST", f"/api/v1/{path}", *aggregator.request("POST", f"/api/v1/{path}", body))

    for method, path, target, body in (
        (
            "PUT",
            "namespaces/{namespace}/resourcepolicies/{name}",
            "namespaces/shop/resourcepolicies/web",
            policy("web", subset("a")),
        ),
        ("PUT", "schedulerdomains/{name}", "schedulerdomains/gpu", domain("gpu", "zone:west")),
        ("POST", "placements", "placements?drain=node-a&like=node-b&explain=true", deployment("api", 2)),
        ("POST", "placements", "placements?max=true", deployment("api", 2)),
        (
            "PUT",
            "namespaces/{namespace}/cronhpas/{name}",
            "namespaces/shop/cronhpas/web",
            schedule("web", job("j", "0/2 * * * * *", 2), excludeDates=[]),
        ),
        ("GET", "forecast", "forecast?until=1m", None),
        ("POST", "checks", "checks", policy("web")),
        ("GET", "namespaces/{namespace}/pods/{name}/why", "namespaces/shop/pods/web-0/why", None),
    ):
        status, answer = aggregator.request(method, f"/api/v1/{target}", body)
        assert status == 200 and answer["items"]
        check(method, f"/api/v1/{path}", status, answer)

    views = [path for method, path in OPERATIONS if method == "GET" and re.fullmatch(r"/api/v1/\w+", path)]
    views.remove("/api/v1/decisions")  # Only a real cluster has any; the lab checks them.
    for elsewhere in "cost", "forecast", "diff", "backup", "why", "slow", "resizes":
        views.remove("/api/v1/" + elsewhere)
    for target in [*views, "/api/v1/nodes?groupBy=zone&limit=1", "/api/v1/pods?offset=0"]:
        eventually(lambda: aggregator.request("GET", target)[1]["items"])
        check("GET", target.split("?")[0], *aggregator.request("GET", target))
    check(
        "DELETE",
        "/api/v1/extendedresources/{name}",
        *aggregator.request("DELETE", "/api/v1/extendedresources/example.com/x"),
    )
