"""Token files: who may do what, and what the log says of it."""
import time

import pytest

from harness.objects import node, pod, policy, report, save, subset
from harness.programs import eventually, run
from harness.roles import bearer, departures
from harness.tree import Tree

TOKENS = {"reader": "reader-0123456789ab", "administrator": "admin-0123456789abc", "node": "node-0123456789abcd"}
LINES = f"reader rita {TOKENS['reader']}\nadministrator adam {TOKENS['administrator']}\nnode node-1 {TOKENS['node']}\n"


@pytest.fixture
def tokens(tmp_path):
    (tmp_path / "tokens").write_text(LINES)
    return tmp_path / "tokens"


@pytest.fixture
def aggregator(programs, tokens, tmp_path):
    cluster = save(tmp_path / "cluster.yaml", node("node-1"), pod("web", namespace="shop"))
    started = programs.aggregator("--tokens", tokens, "-f", cluster, "--log-level", "debug")
    started.request("POST", "/api/v1/reports", report("node-1", time.time() - 60), bearer(TOKENS["node"]))
    return started


def whoami(aggregator, token):
    status, answer = aggregator.request("GET", "/api/v1/whoami", None, bearer(token))
    return tuple(answer["items"][0].values()) if status == 200 else status


def test_every_route_against_every_role(aggregator):
    assert departures(aggregator, {"anybody": "", **TOKENS}, also=[("POST /api/v1/reports", "administrator")]) == []
    assert [whoami(aggregator, token) for token in (*TOKENS.values(), "other")] == [
        ("rita", "reader", False),
        ("adam", "administrator", True),
        ("node-1", "node", False),
        401,
    ]


@pytest.mark.parametrize("path", ["/%61pi/v1/nodes", "/%6detrics", "/api/v1/nope", "/api/v1/nodes/", "/apis"])
def test_no_spelling_of_a_path_goes_without_a_token(aggregator, path):
    assert aggregator.request("GET", path)[0] == aggregator.request("HEAD", path)[0] == 401


def test_the_page_needs_no_token(aggregator):
    assert (aggregator.request("GET", "/")[0], aggregator.request("POST", "/")[0]) == (200, 401)


def test_a_node_reports_only_for_itself(aggregator):
    status, answer = aggregator.request(
        "POST", "/api/v1/reports", report("node-2", time.time()), bearer(TOKENS["node"])
    )
    assert status == 403 and 'can\'t report for "node-2"' in answer["error"]["message"]
    assert (answer["error"]["reason"], answer["error"]["object"]) == ("wrong-node", "Node/node-2")
    status, answer = aggregator.request("POST", "/api/v1/reports", b"{", bearer(TOKENS["node"]))
    assert (status, answer["error"]["reason"]) == (400, "malformed-report")
    aggregator.headers = bearer(TOKENS["reader"])
    assert [each["name"] for each in aggregator.items("nodes")] == ["node-1"]


def test_a_refused_agent_keeps_its_reports_until_its_token_is_replaced(aggregator, programs, tmp_path):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    (tmp_path / "token").write_text(TOKENS["reader"])
    agent = programs.agent(
        aggregator,
        "--token-file",
        tmp_path / "token",
        "--cgroup-root",
        tmp_path / "tree",
        node="node-1",
        interval="200ms",
    )
    eventually(lambda: "rita is a reader" in agent.log and agent.metric("allot_agent_spool_reports") > 2)
    (tmp_path / "token").write_text(TOKENS["node"] + "\r\n")
    eventually(lambda: agent.metric("allot_agent_connected") and agent.metric("allot_agent_spool_reports") == 0)
    assert agent.metric("allot_agent_reports_rejected_total") == 0


def test_the_file_is_reread_and_a_broken_one_changes_nothing(aggregator, tokens):
    stream = aggregator.open("GET", "/api/v1/ooms/stream", None, bearer(TOKENS["reader"]))
    tokens.write_bytes(b"\xef\xbb\xbf# Who may\r\n\r\n  reader\tnew   new-0123456789abcdef  # Friday\r\n")
    eventually(lambda: whoami(aggregator, "new-0123456789abcdef") == ("new", "reader", False))
    assert whoami(aggregator, TOKENS["reader"]) == 401
    assert stream.read().startswith(b"retry:")  # It ends.
    tokens.write_text("oops\n")
    eventually(
        lambda: whoami(aggregator, "new-0123456789abcdef") != 401 and "line 1: must be ROLE NAME" in aggregator.log
    )
    tokens.write_text("")
    eventually(lambda: whoami(aggregator, "new-0123456789abcdef") == 401)
    assert whoami(aggregator, "") == 401


@pytest.mark.parametrize(
    "line, cause",
    [
        ("s3cret-0123456789 rita reader", "the role must be"),
        ("reader s3cret-0123456789", "must be ROLE NAME TOKEN"),
        ("reader rita s3cret", "the token must have 16"),
        (f"node other {TOKENS['node']}", "an earlier line has the same token"),
    ],
)
def test_a_bad_line_is_named_and_not_shown(tokens, line, cause, tmp_path):
    tokens.write_text(LINES + line)
    done = run("allot-aggregator", "--tokens", tokens, "--db", tmp_path / "db", "--listen", "127.0.0.1:0")
    assert done.returncode == 2 and f"{tokens}: line 4: {cause}" in done.stderr
    assert "s3cret" not in done.stderr and TOKENS["node"] not in done.stderr


def test_writes_are_logged_with_who_made_them_and_secrets_never(aggregator):
    path = "/api/v1/namespaces/shop/resourcepolicies/web"
    for token in (*TOKENS.values(), "wrong-s3cret"):
        aggregator.request("PUT", path, policy("web", subset("a")), bearer(token))
        aggregator.request("DELETE", f"/api/v1/extendedresources/a.io/b?force=1&token={token}", None, bearer(token))
    assert f'audit: PUT {path} by "adam": 200' in aggregator.log
    assert f'audit: PUT {path} by "rita": 403' in aggregator.log
    assert 'audit: DELETE /api/v1/extendedresources/a.io/b?force=1 by "adam": 400' in aggregator.log
    refused = run("allot-agent", "--server", "https://me:s3cret@127.0.0.1")
    assert refused.returncode == 2
    assert not [secret for secret in (*TOKENS.values(), "s3cret") if secret in aggregator.log + refused.stderr]


@pytest.mark.parametrize(
    "headers, status",
    [
        ({"host": "example.com"}, 403),
        ({"host": "localhost.example.com:7740"}, 403),
        ({"origin": "http://example.com"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:7740", "origin": "http://localhost:3000"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"host": "localhost:7740", "origin": "http://localhost:7740", "sec-fetch-site": "same-origin"}, 200),
        ({"host": "[::1]:7740", "sec-fetch-site": "none"}, 200),
    ],
)
def test_without_tokens_other_sites_pages_are_refused(programs, headers, status):
    aggregator = programs.aggregator()
    assert aggregator.request("GET", "/api/v1/nodes", None, headers)[0] == status
    assert aggregator.request("POST", "/api/v1/reports", report("n", time.time()), headers)[0] == status
