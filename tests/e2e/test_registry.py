"""The registry of extended resources, without a cluster."""
import json

import pytest

from harness.objects import container, node, pod, save

ROUTE = "/api/v1/extendedresources"


@pytest.mark.parametrize(
    "method, path, quantity, status",
    [
        pytest.param("POST", ROUTE, 3, 200, id="down to what is requested"),
        pytest.param("POST", ROUTE, 2, 409, id="below it"),
        pytest.param("POST", ROUTE + "?force=true", 2, 200, id="below it by force"),
        pytest.param("DELETE", ROUTE + "/a.io/x", None, 409, id="removed"),
    ],
)
def test_going_below_what_pods_request_is_refused_with_a_reason(programs, tmp_path, method, path, quantity, status):
    host = node("n", **{"a.io/x": "4"})
    host["metadata"]["annotations"] = {"allot.dev/extended-resources": json.dumps({"a.io/x": {"quantity": "4"}})}
    user = pod("user", container(limits={"a.io/x": "3"}), uid="user", nodeName="n")
    aggregator = programs.aggregator("-f", save(tmp_path / "cluster.yaml", host, user))
    assert aggregator.request("POST", ROUTE, {"resource": "a.io/x", "quantity": 4})[0] == 200

    code, answer = aggregator.request(method, path, quantity and {"resource": "a.io/x", "quantity": quantity})
    assert code == status
    assert answer.get("error", {}).get("reason") == ("below-requests" if status == 409 else None)
