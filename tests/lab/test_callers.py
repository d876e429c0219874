"""--kubernetes-auth, against the real API server and its RBAC."""
import json
import time

import pytest

from harness.lab import LAB, add_nodes, await_api_server, cluster, create, kubeconfig_of, kubectl
from harness.objects import container, deployment, job, pod, policy, pool, report, schedule, stamp, subset
from harness.programs import eventually
from harness.roles import TABLE, TENANTS, bearer, departures, routes_of, status_of

OURS = ["resourcepolicies", "cronhorizontalpodautoscalers", "schedulerdomains", "extendedresources"]
APPS = ["deployments", "statefulsets", "daemonsets", "replicasets"]
READ = [
    {"apiGroups": [""], "resources": ["nodes", "pods", "events", "resourcequotas", "limitranges"], "verbs": ["list"]},
    {"apiGroups": ["apps"], "resources": APPS, "verbs": ["list"]},
    {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["list"]},
    {"apiGroups": ["autoscaling"], "resources": ["horizontalpodautoscalers"], "verbs": ["list"]},
    {"apiGroups": ["policy"], "resources": ["poddisruptionbudgets"], "verbs": ["list"]},
    {"apiGroups": ["allot.dev"], "resources": [*OURS, "pricelists"], "verbs": ["list"]},
]
WRITE = [
    {"apiGroups": ["allot.dev"], "resources": OURS, "verbs": ["create", "patch", "delete"]},
    {"apiGroups": [""], "resources": ["pods"], "verbs": ["patch"]},
    {"apiGroups": ["allot.dev"], "resources": ["backups"], "verbs": ["get"]},
    {"apiGroups": ["allot.dev"], "resources": ["notifications"], "verbs": ["create"]},
]
RBAC = "rbac.authorization.k8s.io"


def account(name, rules, namespace=None):
    """A service account with these rights in one namespace, or in all."""
    labels = {"name": name, "labels": {"callers": "yes"}}
    return [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {**labels, "namespace": "shop"}},
        {"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole", "metadata": labels, "rules": rules},
        {
            "apiVersion": f"{RBAC}/v1",
            "kind": "RoleBinding" if namespace else "ClusterRoleBinding",
            "metadata": {**labels, **({"namespace": namespace} if namespace else {})},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": "shop"}],
        },
    ]


def token_of(name, *flags, namespace="shop"):
    return kubectl("create", "token", name, "-n", namespace, *flags).strip()


def pods_token(name, account_name, namespace, node):
    """What the kubelet would project into a pod on that node."""
    create(pod(name, namespace=namespace, nodeName=node, serviceAccountName=account_name))
    flags = ["--audience", "allot", "--bound-object-kind", "Pod", "--bound-object-name", name]
    return token_of(account_name, *flags, namespace=namespace)


@pytest.fixture
def aggregator(crds, programs, tmp_path):
    config = kubeconfig_of("allot-aggregator", tmp_path / "config")
    for name in "shop", "bank":
        kubectl("create", "namespace", name, check=False)
        eventually(lambda: kubectl("get", "serviceaccount", "default", "-n", name))
    tls = ["--tls-cert", LAB / "tls.crt", "--tls-key", LAB / "tls.key"]
    return programs.aggregator("--kubeconfig", config, "--kubernetes-auth", *tls, "--log-level", "debug")


@pytest.fixture
def tokens(aggregator):
    accounts = {
        "stranger": ([], None),
        "tenant": (READ, "shop"),
        "editor": (READ + WRITE, "shop"),
        "reader": (READ, None),
        "administrator": (READ + WRITE, None),
    }
    create(*[each for name, rights in accounts.items() for each in account(name, *rights)])
    yield {"node": pods_token("agent", "allot-agent", "allot", "node-1"), **{name: token_of(name) for name in accounts}}
    await_api_server()
    kubectl("delete", "serviceaccounts,clusterroles,rolebindings,clusterrolebindings", "-n", "shop", "-l", "callers")


def test_every_route_against_every_role(aggregator, tokens):
    create(pod("web", namespace="shop", nodeSelector={"no": "node"}))
    aggregator.request("POST", "/api/v1/reports", report("node-1", time.time() - 60), bearer(tokens["node"]))
    eventually(
        lambda: status_of(aggregator, "GET /api/v1/namespaces/{namespace}/pods/{name}/why", tokens["reader"]) == 200
    )
    assert departures(aggregator, {"anybody": "", **tokens}) == []

    # What a namespace's people may do ends at its edge.
    for route in routes_of(aggregator, tokens["reader"]):
        if "editor" in TABLE[route].roles and "stranger" not in TABLE[route].roles:
            for elsewhere in ("bank", "") if TABLE[route].query else ("bank",):
                assert status_of(aggregator, route, tokens["editor"], elsewhere) == 403, route

    roles = {
        name: aggregator.request("GET", "/api/v1/whoami", None, bearer(token))[1]["items"][0]["role"]
        for name, token in tokens.items()
    }
    assert roles == {**{name: name for name in tokens}, **dict.fromkeys(("stranger", "tenant", "editor"), "limited")}
    assert aggregator.request("GET", "/api/v1/nodes", None, bearer("no-such-token"))[0] == 401
    assert 'resourcepolicies/web by "system:serviceaccount:shop:editor": 200' in aggregator.log
    assert not [token for token in tokens.values() if token[-40:] in aggregator.log]


def test_a_tenant_sees_nothing_of_another_namespace_or_of_nodes(aggregator, tokens):
    add_nodes(pool("hidden-1", "a", cpu="77"))
    for namespace, name in ("shop", "web"), ("bank", "hidden"):
        objects = [
            pod(name, container(requests={"cpu": "1"}), labels={"app": name}, nodeSelector={"no": "node"}),
            deployment(name, 0),
            policy(name, subset("a")),
            schedule(name, job("j", "0/2 * * * * *", 900)),
            schedule(f"{name}-broken", job("j", "0 99 * * * *", 1)),
        ]
        create(*[{**each, "metadata": {**each["metadata"], "namespace": namespace}} for each in objects])
    users = [{"cgroup": "/hidden", "namespace": "bank", "pod": "hidden", "used": 1}]
    kills = [
        {"id": name, "time": stamp(time.time()), "namespace": namespace, "pod": name, "largest": users}
        for namespace, name in (("shop", "web"), ("bank", "hidden"))
    ]
    cgroups = [{"path": "/hidden.service", "kind": "service", "memoryUsed": 5, "cpuUsed": 5}]
    measured = report("node-1", time.time(), cgroups, kills=kills, notices=["a hidden notice"])
    assert aggregator.request("POST", "/api/v1/reports", measured, bearer(tokens["node"]))[0] == 200

    def seen(role, target):
        status, answer = aggregator.request("GET", target, None, bearer(tokens[role]))
        assert status == 200, answer
        return json.dumps(answer)

    eventually(lambda: "web" in seen("tenant", "/api/v1/firings?namespace=shop"))
    views = [
        route[4:] + "?namespace=shop" + "&pod=web" * route.endswith("/slow")
        for route in routes_of(aggregator, tokens["reader"])
        if TABLE[route].roles == TENANTS and route.startswith("GET") and not route.endswith(("stream", "}/why"))
    ]
    assert [view for view in views if "hidden" in seen("tenant", view)] == []
    assert {"/api/v1/ooms?namespace=shop", "/api/v1/cronhpas?namespace=shop"} <= {
        view for view in views if "hidden" in seen("reader", view)
    }
    for view, own in ("pods", "web"), ("ooms", "web"), ("findings", "missing-limits"), ("cronhpas", "shop/web-broken"):
        eventually(lambda: own in seen("tenant", f"/api/v1/{view}?namespace=shop"))
    findings = "/api/v1/findings?namespace=shop"
    eventually(lambda: "forecast-shortfall" in seen("reader", findings) or "invalid-object" in seen("reader", findings))
    assert "forecast-shortfall" not in seen("tenant", findings) and "invalid-object" not in seen("tenant", findings)
    with aggregator.open("GET", "/api/v1/ooms/stream?namespace=shop&after=0", None, bearer(tokens["tenant"])) as stream:
        kill = json.loads(next(line for line in stream if line.startswith(b"data:"))[5:])
        assert (kill["pod"], kill["largest"]) == ("web", [])

    for query in "pod=bank/hidden", "cgroup=/hidden.service", "node=node-1":
        assert (
            aggregator.request("GET", f"/api/v1/history?namespace=shop&{query}", None, bearer(tokens["tenant"]))[0]
            == 403
        )
    put = ("PUT", "/api/v1/namespaces/shop/resourcepolicies/web", policy("web", subset("a")))
    sums = [
        "77000" in json.dumps(aggregator.request(*put, bearer(tokens[role]))[1]) for role in ("administrator", "editor")
    ]
    assert sums == [True, False]


def test_only_an_agents_token_reports_and_only_for_its_node(aggregator, tokens, programs, tmp_path):
    add_nodes(pool("node-2", "a"))

    def reporting(token, node):
        return aggregator.request("POST", "/api/v1/reports", report(node, time.time()), bearer(token))[0]

    other = pods_token("agent-2", "allot-agent", "allot", "node-2")
    assert [reporting(token, "node-2") for token in (tokens["node"], other)] == [403, 200]
    assert reporting(other, "node-1") == 403
    assert reporting(pods_token("neighbour", "default", "shop", "node-1"), "node-1") == 403
    assert reporting(token_of("allot-agent", "--audience", "allot", namespace="allot"), "node-1") == 403
    assert reporting(token_of("allot-agent", "--audience", "vault", namespace="allot"), "node-1") == 401

    (tmp_path / "token").write_text(tokens["node"])
    agent = programs.agent(aggregator, "--token-file", tmp_path / "token", "--ca-file", LAB / "tls.crt", node="node-1")
    eventually(lambda: agent.metric("allot_agent_connected"))


def test_reviews_are_remembered_briefly_and_an_outage_admits_nobody_new(aggregator, tokens):
    def reviews():
        lines = kubectl("get", "--raw", "/metrics").splitlines()
        return sum(
            float(it.split()[-1])
            for it in lines
            if it.startswith("apiserver_request_total") and 'resource="tokenreviews"' in it
        )

    def status(role, route="GET /api/v1/pods"):
        return status_of(aggregator, route, tokens[role])

    before = reviews()
    assert {status("node", "POST /api/v1/reports") for _ in range(50)} == {200} and status("tenant") == 200
    assert reviews() - before == 2
    kubectl("delete", "rolebinding", "tenant", "-n", "shop")
    eventually(lambda: status("tenant") == 403, pause=0.5)

    (LAB / "apiserver.hold").touch()
    cluster("restart", "apiserver")
    eventually(lambda: aggregator.request("GET", "/api/v1/nodes", None, bearer(f"new-{time.time()}"))[0] == 503)
    assert (status("administrator"), status("node", "POST /api/v1/reports"), status("reader", "GET /healthz")) == (
        503,
        200,
        200,
    )
    (LAB / "apiserver.hold").unlink()
    eventually(lambda: status("administrator") == 200, 90)


def test_vendors_objects_take_rights_in_their_own_groups(aggregator, tokens):
    aggregator.stop()
    aggregator.command.append("--vendor-crds")
    aggregator.start()
    status, answer = aggregator.request("GET", "/api/v1/cronhpas", None, bearer(tokens["reader"]))
    assert status == 403 and "list cronhorizontalpodautoscalers.autoscaling.kce" in answer["error"]["message"]
    route = "DELETE /api/v1/namespaces/{namespace}/resourcepolicies/{name}"
    assert [status_of(aggregator, each, tokens["editor"]) for each in (route, "GET /api/v1/pods")] == [403, 200]
