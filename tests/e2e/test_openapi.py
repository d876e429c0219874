"""Holds docs/openapi.yaml to the server: the same routes and parameters, and no field that it doesn't describe."""
import json
import re
import time

import jsonschema
import pytest
import yaml

from harness.objects import report, stamp
from harness.programs import ROOT, eventually, run
from harness.tree import Tree

DOCUMENT = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, item in DOCUMENT["paths"].items()
    for method, operation in item.items()
    if method != "parameters"
}


def strict(schema):
    """With references resolved, and each object closed to fields that it doesn't list."""
    if isinstance(schema, list):
        return [strict(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        _, _, section, name = schema["$ref"].split("/")
        return strict(DOCUMENT["components"][section][name])
    closed = {"additionalProperties": False} if "properties" in schema else {}
    return {**closed, **{key: strict(value) for key, value in schema.items()}}


def check(method, path, status, body):
    responses = OPERATIONS[method, path]["responses"]
    jsonschema.validate(
        body, strict(responses.get(str(status)) or responses["default"])["content"]["application/json"]["schema"]
    )


@pytest.fixture
def aggregator(programs):
    return programs.aggregator("-f", ROOT / "examples/cluster.yaml")


def test_routes_and_parameters_are_the_same(aggregator):
    assert aggregator.get("openapi.json") == DOCUMENT
    served = set(re.findall(r"^([A-Z]{3,}) +(/\S*)$", aggregator.request("GET", "/")[1], re.M))
    assert served == {(method, path.replace("{name}", "")) for method, path in OPERATIONS}
    for (method, path), operation in OPERATIONS.items():
        if path.startswith("/api/"):
            message = aggregator.request(method, path.replace("{name}", "x") + "?unknown=1")[1]["error"]["message"]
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

    views = [path for method, path in OPERATIONS if method == "GET" and re.fullmatch(r"/api/v1/\w+", path)]
    for target in [*views, "/api/v1/nodes?groupBy=zone&limit=1"]:
        eventually(lambda: aggregator.request("GET", target)[1]["items"])
        check("GET", target.split("?")[0], *aggregator.request("GET", target))
    check(
        "DELETE",
        "/api/v1/extendedresources/{name}",
        *aggregator.request("DELETE", "/api/v1/extendedresources/example.com/x"),
    )
