import pytest

from harness.api_server import ApiServer
from harness.objects import container, node, pod
from harness.programs import MI, allot, by, eventually, run


def running(name, cpu="100m", version="10"):
    each = pod(name, container(requests={"cpu": cpu}), uid=name, nodeName="n")
    each["metadata"]["resourceVersion"] = version
    return each


@pytest.fixture
def api():
    server = ApiServer()
    server.lists["/api/v1/nodes"] = [node("n")]
    server.lists["/api/v1/pods"] = [running(name) for name in "abcde"]
    yield server
    server.shutdown()


@pytest.fixture
def config(api, tmp_path):
    return api.kubeconfig(tmp_path / "config")


def names(aggregator):
    return "".join(item["name"] for item in aggregator.items("pods"))


def once(fault, when):
    pending = [fault]
    return lambda path, query: pending.pop() if pending and path == "/api/v1/pods" and when(query) else None


def test_an_expired_page_starts_the_list_again(api, config):
    api.fault = once((410, {}), lambda query: query.get("continue") == "4")
    assert len(allot("pods", "-A", "--kubeconfig", config)["items"]) == 5
    assert [query.get("continue") for _, query in api.pod_requests()] == [None, "2", "4", None, "2", "4"]


def test_retry_after_is_honoured(api, config):
    api.fault = once((429, {"Retry-After": "2"}), lambda query: True)
    assert len(allot("pods", "-A", "--kubeconfig", config)["items"]) == 5
    (refused, _), (retried, _), *_ = api.pod_requests()
    assert retried - refused >= 2


def test_a_watch_resumes_at_its_bookmark_and_lists_again_on_410(api, config, programs):
    aggregator = programs.aggregator("--kubeconfig", config)
    for event in (
        {"type": "DELETED", "object": running("a", version="11")},
        {"type": "ADDED", "object": running("f", version="12")},
        {"type": "BOOKMARK", "object": {"metadata": {"resourceVersion": "77"}}},
        None,
    ):
        api.pod_events.put(event)
    eventually(lambda: api.pod_requests()[-1][1]["resourceVersion"] == "77")
    assert names(aggregator) == "bcdef"

    api.lists["/api/v1/pods"] = [running("x")]
    api.pod_events.put({"type": "ERROR", "object": {"kind": "Status", "code": 410}})
    eventually(lambda: names(aggregator) == "x")


@pytest.mark.parametrize(
    "user",
    [{"tokenFile": "token"}, {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin"}}],
    ids=["file", "plugin"],
)
def test_a_rotated_token_is_picked_up(user, api, programs, tmp_path):
    (tmp_path / "plugin").write_text(
        '#!/bin/sh\nprintf \'{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential",'
        f'"status":{{"token":"%s"}}}}\' "$(cat {tmp_path}/token)"\n'
    )
    (tmp_path / "plugin").chmod(0o755)
    (tmp_path / "token").write_text("first\n")
    aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config", user))
    assert names(aggregator) == "abcde"
    (tmp_path / "token").write_text("second\n")
    api.token = "second"
    api.pod_events.put(None)
    api.pod_events.put({"type": "ADDED", "object": running("f")})
    eventually(lambda: names(aggregator) == "abcdef")


def test_one_odd_object_is_a_warning(api, config, programs):
    api.lists["/api/v1/pods"][1] = running("b", cpu="lots")
    aggregator = programs.aggregator("--kubeconfig", config)
    assert names(aggregator) == "acde"
    assert (
        "Pod default/b is left out: spec.containers[0].resources.requests.cpu" in aggregator.get("nodes")["warnings"][0]
    )
    api.pod_events.put({"type": "MODIFIED", "object": running("b")})
    eventually(lambda: names(aggregator) == "abcde" and not aggregator.get("nodes")["warnings"])


@pytest.mark.parametrize(
    "status, only, code",
    [(404, [], 0), (500, [], 4), (500, ["--type", "policy-conflict"], 4), (500, ["--type", "drift"], 0)],
)
def test_findings_are_no_all_clear_while_a_check_is_skipped(status, only, code, api, config):
    api.fault = lambda path, query: path.endswith("/resourcepolicies") and (status, {})
    done = run("allot", "findings", "--kubeconfig", config, "--fail-on", "critical", *only)
    assert done.returncode == code, done.stderr


def test_no_empty_answer_before_the_first_list(api, config, programs):
    api.fault = lambda path, query: (403, {})
    aggregator = programs.aggregator("--kubeconfig", config)
    status, answer = aggregator.request("GET", "/api/v1/nodes")
    assert (status, aggregator.request("GET", "/readyz")[0]) == (503, 503) and "fault 403" in answer["error"]["message"]
    api.fault = lambda path, query: None
    eventually(lambda: names(aggregator) == "abcde")


def test_without_an_agent_use_comes_from_the_metrics_api(api, config, programs):
    api.lists["/apis/metrics.k8s.io/v1beta1/nodes"] = [
        {"metadata": {"name": "n"}, "usage": {"cpu": "250000000n", "memory": "2048Ki"}}
    ]
    api.lists["/apis/metrics.k8s.io/v1beta1/pods"] = [
        {
            "metadata": {"namespace": "default", "name": "a"},
            "containers": [{"name": "main", "usage": {"cpu": "1500u", "memory": "1Mi"}}],
        }
    ]
    aggregator = programs.aggregator("--kubeconfig", config)
    eventually(lambda: aggregator.items("nodes")[0]["usedSource"] == "metrics.k8s.io")
    assert aggregator.items("nodes")[0]["resources"]["cpu"]["used"] == 250
    pods = by("name", aggregator.items("pods"))
    assert [pods[name]["resources"]["memory"]["used"] for name in "ab"] == [MI, None]
    eventually(lambda: aggregator.items("history", node="n")[-1]["resources"]["memory"]["used"] == 2 * MI)
