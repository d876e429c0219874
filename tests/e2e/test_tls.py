import ssl

import pytest

from harness.certificates import make_certificate
from harness.programs import allot, eventually, run
from harness.tree import Tree


@pytest.fixture
def aggregator(programs, tmp_path):
    certificate, key = make_certificate(tmp_path, names="IP:127.0.0.1,DNS:allot.example")
    return programs.aggregator("--tls-cert", certificate, "--tls-key", key)


@pytest.fixture
def tree(tmp_path):
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    return "--cgroup-root", tmp_path / "tree"


def served(url):
    host, port = url.split("//")[1].split(":")
    return ssl.get_server_certificate((host, int(port)))


def test_the_network_needs_both_tls_and_tokens(tmp_path):
    certificate, key = make_certificate(tmp_path)
    other, _ = make_certificate(tmp_path, "other")
    for flags, cause in (
        (["--listen", "0.0.0.0:0", "--tls-cert", certificate, "--tls-key", key], "needs --tokens"),
        (["--listen", "0.0.0.0:0", "--token", "t"], "needs --tls-cert"),
        (["--tls-cert", certificate], "give both"),
        (["--tls-cert", other, "--tls-key", key], f"{key} is not the unencrypted PEM key of {other}"),
        (["--tls-cert", key, "--tls-key", key], "not a usable PEM certificate"),
    ):
        done = run("allot-aggregator", "--db", tmp_path / "db", *flags)
        assert done.returncode == 2 and cause in done.stderr


def test_the_cli_checks_the_authority_and_the_name(aggregator, programs, tmp_path):
    trusting = ["--server", aggregator.url, "--ca-file", tmp_path / "tls.crt"]
    assert allot("nodes", *trusting, "--tls-server-name", "allot.example")["items"] == []
    assert allot("nodes", "--server", aggregator.url, env={"ALLOT_CA_FILE": str(tmp_path / "tls.crt")})["items"] == []
    for flags, cause in (
        (trusting[:2], "not trusted"),
        ([*trusting, "--tls-server-name", "other.example"], "hostname mismatch"),
        ([*trusting[:3], tmp_path / "tls.nope"], "tls.nope"),
        (["--server", aggregator.url.replace("https", "http")], "this port speaks HTTPS"),
        (["--server", programs.aggregator().url.replace("http", "https")], "doesn't speak HTTPS"),
    ):
        done = run("allot", "nodes", *flags)
        assert done.returncode > 1 and cause in done.stderr


def test_certificates_are_replaced_on_both_ends_without_a_restart(aggregator, programs, tree, tmp_path):
    first = (tmp_path / "tls.crt").read_text()
    (tmp_path / "authority").write_text(make_certificate(tmp_path, "next")[0].read_text())
    own = ["--tls-cert", tmp_path / "next.crt", "--tls-key", tmp_path / "next.key"]
    agent = programs.agent(aggregator, *tree, *own, "--ca-file", tmp_path / "authority", interval="200ms")
    eventually(lambda: "not trusted" in agent.log)

    (tmp_path / "next.crt").replace(tmp_path / "tls.crt")
    eventually(lambda: served(aggregator.url) == first and "keeping the old certificate" in aggregator.log)
    (tmp_path / "next.key").replace(tmp_path / "tls.key")
    eventually(lambda: served(aggregator.url) == served(agent.url) and "reporting to https" in agent.log)

    make_certificate(tmp_path)
    eventually(lambda: served(aggregator.url) == (tmp_path / "tls.crt").read_text())
    aggregator.stop()
    aggregator.start()
    eventually(lambda: agent.log.count("not trusted") == 2)
    (tmp_path / "authority").write_text((tmp_path / "tls.crt").read_text())
    eventually(lambda: agent.log.count("reporting to https") == 2)


def test_plain_http_to_a_tls_port_costs_an_agent_no_report(aggregator, programs, tree):
    agent = programs.agent(None, *tree, "--server", aggregator.url.replace("https", "http"), interval="200ms")
    eventually(lambda: "speaks HTTPS" in agent.log and agent.metric("allot_agent_spool_reports") > 2)
    assert agent.metric("allot_agent_reports_rejected_total") == 0
