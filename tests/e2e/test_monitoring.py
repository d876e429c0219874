"""/metrics, the alert rules and the Grafana dashboard, with a real Prometheus."""
import json
import re
import shutil
import subprocess
import time

import pytest
import yaml

from harness.history import cgroups_of, replica, send
from harness.objects import container, deployment, job, node, report, save, schedule, stamp
from harness.programs import ROOT, eventually, need
from harness.stores import free_port, prometheus
from harness.tree import Tree

RULES = ROOT / "monitoring/alerts.yaml"


def promtool(*args, stdin=None):
    need(shutil.which("promtool"), "promtool is not installed")
    done = subprocess.run(["promtool", *args], input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def start(programs, tmp_path, pods):
    names = [f"p{i}" for i in range(pods)]
    scaled = deployment("big", 1, container(requests={"cpu": "3"})), schedule("big", job("up", "0 0 * * * *", 9))
    cluster = save(
        tmp_path / "c.yaml",
        node("n"),
        *scaled,
        *[replica(name, limits={"cpu": "10m", "memory": "9Mi"}) for name in names],
    )
    aggregator = programs.aggregator("-f", cluster, "--remote-write", f"http://127.0.0.1:{free_port()}/write")
    kills = [{"id": name, "time": stamp(time.time()), "namespace": "default", "pod": name} for name in names]
    use = [each for name in names for each in cgroups_of(name, 1)]
    send(aggregator, report("n", time.time(), use, kills=kills, intervalSeconds=600))
    return aggregator


@pytest.fixture
def targets(programs, tmp_path):
    aggregator = start(programs, tmp_path, 3)
    Tree(tmp_path / "tree").add("/a.service", 5, 10)
    return aggregator, programs.agent(aggregator, "--cgroup-root", tmp_path / "tree", "--no-kernel-log")


def test_the_number_of_series_does_not_grow_with_the_pods(programs, tmp_path):
    def series(aggregator):
        lines = aggregator.request("GET", "/metrics")[1].splitlines()
        return {line.rsplit(" ", 1)[0] for line in lines if not re.match("#|allot_findings|allot_forecast", line)}

    assert series(start(programs, tmp_path, 1)) == series(start(programs, tmp_path, 90))


def test_each_alert_has_a_test_and_they_pass():
    promtool("test", "rules", RULES.with_name("alerts_test.yaml"))
    tests = RULES.with_name("alerts_test.yaml").read_text()
    assert all(
        rule["alert"] in tests for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]
    )


def test_prometheus_scrapes_both_and_each_query_has_an_answer(targets, tmp_path):
    dashboard = (ROOT / "monitoring/grafana.json").read_text()
    scrape = {"job_name": "allot", "static_configs": [{"targets": [each.url.split("//")[1] for each in targets]}]}
    config = {"global": {"scrape_interval": "1s"}, "scrape_configs": [scrape], "rule_files": [str(RULES)]}
    with prometheus(tmp_path / "prometheus", config) as server:
        for name in set(re.findall(r"allot_\w+", RULES.read_text() + dashboard)):
            eventually(lambda: server.query(name), 60)
        for target in targets:
            promtool("check", "metrics", stdin=target.request("GET", "/metrics")[1])
        answers = {}
        for panel in json.loads(dashboard)["panels"]:
            for query in panel["targets"]:
                found = eventually(lambda: server.query(query["expr"].replace("$node", "n")))
                assert all(label in found[0]["metric"] for label in re.findall(r"{{(\w+)}}", query["legendFormat"]))
                answers[panel["title"], query["legendFormat"]] = float(found[0]["value"][1])
    assert [answers["CPU, in cores", figure] for figure in ("allocatable", "requested", "used")] == [4, 0.03, 0.1]
    assert answers["Scheduled pods that will not fit", "pods"] == 8
