import re

import pytest

from harness.api_server import ApiServer
from harness.certificates import make_certificate
from harness.load_balancer import LoadBalancer
from harness.objects import container, node, pod
from harness.programs import MI, allot, by, eventually, run


def running(name, cpu="100m", version="10"):
    each = pod(name, container(requests={"cpu": cpu}), uid=name, nodeName="n")
    each["metadata"]["resourceVersion"] = version
    return each


@pytest.fixture
def api(tmp_path):
    server = ApiServer(make_certificate(tmp_path))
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


def pod_watches(api):
    return [query["resourceVersion"] for _, query in api.pod_requests() if "watch" in query]


def is_current(aggregator):
    return aggregator.metric("allot_source_current") == 1


def failed_watches(aggregator):
    return re.findall(r"watching /api/v1/(?:pods|nodes): .*", aggregator.log)


@pytest.mark.parametrize("resets", [False, True], ids=["FIN", "RST"])
def test_a_watch_that_is_cut_is_no_outage_but_a_lost_server_is(resets, api, programs, tmp_path):
    api.PAGE = 500
    with LoadBalancer(api.server_port, resets=resets) as balancer:
        aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config", port=balancer.port))
        api.pod_events.put({"type": "ADDED", "object": running("f", version="11")})
        eventually(lambda: names(aggregator) == "abcdef")
        balancer.idle_seconds = 1
        eventually(lambda: pod_watches(api).count("11") >= 3)
        assert failed_watches(aggregator) == [] and is_current(aggregator)
        assert len(api.pod_requests()) == len(pod_watches(api)) + 1, "it listed again"
        # A watch must end this soon for a silent connection to be noticed within a minute.
        assert max(int(query.get("timeoutSeconds", 0)) for _, query in api.pod_requests()) <= 40

        balancer.idle_seconds, balancer.has_backend = None, False
        eventually(lambda: not is_current(aggregator))
        api.pod_events.put({"type": "ADDED", "object": running("g", version="12")})
        balancer.has_backend = True
        eventually(lambda: is_current(aggregator) and names(aggregator) == "abcdefg")


@pytest.mark.parametrize("fault", [(403, {}), (429, {"Retry-After": "1"}), (200, {})], ids=lambda it: it[0])
def test_a_watch_that_never_works_never_looks_healthy_though_lists_work(fault, api, config, programs):
    """The watch with status 200 ends at once, and its one line is cut short."""
    api.fault = lambda path, query: path == "/api/v1/pods" and "watch" in query and fault
    aggregator = programs.aggregator("--kubeconfig", config)
    eventually(lambda: failed_watches(aggregator))
    tried = len(pod_watches(api))
    eventually(lambda: len(pod_watches(api)) >= tried + 2)
    assert not is_current(aggregator) and "watching /api/v1/pods again" not in aggregator.log
    assert names(aggregator) == "abcde"
    api.fault = lambda path, query: None
    eventually(lambda: is_current(aggregator))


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
