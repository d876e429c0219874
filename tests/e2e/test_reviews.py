"""--kubernetes-auth against a stand-in for the API server. The lab's test_callers.py does this with real RBAC."""
import json

import pytest

from harness.api_server import ApiServer, Handler
from harness.objects import node, pod
from harness.programs import eventually
from harness.roles import bearer

TENANT = {"username": "tenant", "uid": "7", "groups": ["shoppers"], "extra": {"scopes": ["a", "b"]}}
USERS = {"tenant-token": TENANT, "reader-token": {"username": "reader"}}


class Reviewer(Handler):
    """The reader may do everything, and the tenant everything in the namespace shop."""

    def do_POST(self):
        spec = json.loads(self.rfile.read(int(self.headers["content-length"])))["spec"]
        self.server.reviews.append(spec)
        if self.path.endswith("/tokenreviews"):
            status = {"authenticated": spec["token"] in USERS, "user": USERS.get(spec["token"])}
        else:
            status = {"allowed": spec["user"] == "reader" or spec["resourceAttributes"]["namespace"] == "shop"}
        self.reply(201, {"status": status})


@pytest.fixture
def api():
    with ApiServer() as server:
        server.RequestHandlerClass, server.reviews = Reviewer, []
        server.lists["/api/v1/nodes"] = [node("hidden")]
        server.lists["/api/v1/pods"] = [pod("web", namespace="shop", uid="1"), pod("hidden", namespace="bank", uid="2")]
        yield server


@pytest.fixture
def ask(api, programs, tmp_path):
    aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"), "--kubernetes-auth")
    eventually(lambda: aggregator.request("GET", "/readyz")[0] == 200)
    return lambda who, target: aggregator.request("GET", f"/api/v1/{target}", None, bearer(f"{who}-token"))


def test_reviews_carry_the_whole_user_and_are_cached(api, ask):
    assert [ask("tenant", "pods?namespace=shop")[0] for _ in range(3)] == [200] * 3
    user = {"user": "tenant", "uid": "7", "groups": ["shoppers"], "extra": {"scopes": ["a", "b"]}}
    listing = {"verb": "list", "group": "", "subresource": "", "name": ""}
    assert api.reviews == [
        {"token": "tenant-token", "audiences": []},
        user | {"resourceAttributes": listing | {"resource": "pods", "namespace": "shop"}},
        user | {"resourceAttributes": listing | {"resource": "nodes", "namespace": ""}},
    ]


def test_a_tenant_gets_the_limited_view_and_nothing_more(ask):
    assert "agent-blind-spot" in [notice["code"] for notice in ask("reader", "ooms?namespace=shop")[1]["notices"]]
    status, answer = ask("tenant", "ooms?namespace=shop")
    assert (status, answer["warnings"], answer["notices"]) == (200, [], [])
    assert [item["name"] for item in ask("tenant", "pods?namespace=shop")[1]["items"]] == ["web"]
    for target in "pods", "pods?namespace=bank", "nodes?namespace=shop", "history?namespace=shop&node=hidden":
        assert (ask("tenant", target)[0], ask("reader", target)[0]) == (403, 200), target
    assert ask("stranger", "whoami")[0] == 401
