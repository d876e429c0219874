"""`allot dashboard` on files, on an aggregator at a URL, and on a cluster that has none."""
import http.client
import json
import stat
import time
from pathlib import Path

import pytest

from harness.api_server import ApiServer
from harness.dashboard import Browser, Dashboard
from harness.objects import node, pod, report, save, stamp
from harness.programs import eventually, run

TOKEN = "0123456789abcdef0123"


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "cluster.yaml", node("alder"), pod("web-0", nodeName="alder"))


def ask(dashboard, path, headers=None, method="GET", body=None):
    """The response to a request that has the secret, unless `headers` take it away."""
    connection = http.client.HTTPConnection(dashboard.url.split("//")[1], timeout=60)
    given = {"allot-secret": dashboard.secret, **(headers or {})}
    connection.request(method, path, body, {name: value for name, value in given.items() if value})
    return connection.getresponse()


def names(dashboard, route):
    return [item["name"] for item in json.load(ask(dashboard, f"/api/v1/{route}"))["items"]]


def test_the_page_opens_signed_in_and_only_by_its_link(tmp_path, files):
    with Dashboard(tmp_path, "-f", files) as dashboard, Browser(tmp_path) as browser:
        browser.open(dashboard.url)
        assert "alder" not in browser.await_text("Signed out", "open the link")
        browser.open(dashboard.opened)
        browser.await_text("alder", "Live")
        assert browser.evaluate("location.href") == f"{dashboard.url}/#/"
        assert browser.evaluate("document.cookie") == ""
        browser.open(f"{dashboard.url}/#/nodes/alder")  # As a middle click does.
        browser.await_text("web-0")


def test_the_secret_is_new_each_time_and_in_nobodys_sight(tmp_path, files):
    with Dashboard(tmp_path, "-f", files) as first, Dashboard(tmp_path, "-f", files) as second:
        assert first.url.startswith("http://127.0.0.1:") and first.secret != second.secret
        page = Path(first.opened)
        assert first.secret not in first.opened and first.link in page.read_text()
        assert stat.S_IMODE(page.parent.stat().st_mode) == 0o700
        assert first.secret not in ask(first, "/").read().decode()
        assert ask(first, "/api/v1/nodes", {"allot-secret": second.secret}).status == 401
    assert not page.parent.exists()


def test_only_its_own_page_gets_answers(tmp_path, files):
    with Dashboard(tmp_path, "-f", files) as dashboard:
        assert names(dashboard, "nodes") == ["alder"]
        for headers, status in [
            ({"allot-secret": ""}, 401),
            ({"allot-secret": dashboard.secret[:-1]}, 401),
            ({"host": "rebound.example"}, 403),
            ({"origin": "http://127.0.0.1:1"}, 403),
            ({"sec-fetch-site": "same-site"}, 403),
        ]:
            assert ask(dashboard, "/api/v1/nodes", headers).status == status, headers
        for path in "/metrics", "/%61pi/v1/nodes", "//api/v1/nodes":
            assert ask(dashboard, path, {"allot-secret": ""}).status == 404, path


def test_it_passes_requests_and_streams_on_to_an_aggregator(tmp_path, programs):
    aggregator = programs.aggregator("--no-cluster", "--token", TOKEN)
    aggregator.headers["authorization"] = f"Bearer {TOKEN}"
    refused = run("allot", "dashboard", "--server", aggregator.url)
    assert (refused.returncode, refused.stdout) == (3, "") and "needs a token" in refused.stderr
    with Dashboard(tmp_path, "--server", aggregator.url, "--token", TOKEN) as dashboard:
        stream = ask(dashboard, "/api/v1/ooms/stream?after=0")
        kill = {"id": "the-kill", "time": stamp(time.time())}
        assert aggregator.request("POST", "/api/v1/reports", report("birch", time.time(), kills=[kill]))[0] == 200
        assert "the-kill" in next(line for line in stream if line.startswith(b"data:")).decode()
        assert names(dashboard, "nodes") == ["birch"]
        dongle = json.dumps({"resource": "example.com/dongle", "quantity": 1})
        assert ask(dashboard, "/api/v1/extendedresources", method="POST", body=dongle).status in (200, 201)
        aggregator.stop()
        assert ask(dashboard, "/api/v1/nodes").status == 503
        aggregator.start()
        assert ask(dashboard, "/api/v1/nodes").status == 200


def test_without_an_aggregator_it_follows_the_cluster(tmp_path):
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] = [node("alder")]
        with Dashboard(tmp_path, "--kubeconfig", server.kubeconfig(tmp_path / "config")) as dashboard:
            assert "with no aggregator" in dashboard.errors and "note:" not in dashboard.errors
            eventually(lambda: names(dashboard, "nodes") == ["alder"])
            added = pod("late", uid="1", nodeName="alder")
            added["metadata"]["resourceVersion"] = "11"
            server.pod_events.put({"type": "ADDED", "object": added})
            eventually(lambda: names(dashboard, "pods") == ["late"])


@pytest.mark.parametrize(
    "flags, words", [(["--port", "http"], "--port"), (["-f", "/missing"], "/missing"), (["--direct"], "--direct")]
)
def test_bad_input_ends_it_at_once(flags, words):
    done = run("allot", "dashboard", *flags)
    assert done.returncode == 2 and words in done.stderr


def test_the_page_switches_between_contexts(tmp_path):
    with ApiServer() as first, ApiServer() as second:
        first.lists["/api/v1/nodes"], second.lists["/api/v1/nodes"] = [node("alder")], [node("birch")]
        config = json.loads(first.kubeconfig(tmp_path / "config").read_text())
        config["clusters"].append({"name": "d", "cluster": {"server": f"http://127.0.0.1:{second.server_port}"}})
        config["contexts"].append({"name": "other/ü", "context": {"cluster": "d", "user": "u"}})
        (tmp_path / "config").write_text(json.dumps(config))
        with Dashboard(tmp_path, "--kubeconfig", tmp_path / "config", "--direct") as dashboard:
            assert ask(dashboard, "/api/v1/nodes", {"allot-context": "none"}).status == 404
            with Browser(tmp_path) as browser:
                browser.open(dashboard.opened)
                browser.await_text("alder")
                browser.evaluate(
                    "{ const menu = document.querySelector('[aria-label=Context]');"
                    " menu.value = 'other/ü'; menu.dispatchEvent(new Event('change')); }"
                )
                assert "alder" not in browser.await_text("birch")
