import json
import shutil
import time

import pytest

from harness.programs import DIRECT, MI, eventually, run
from harness.tree import Tree


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path / "tree")
    made.add("/system.slice")
    made.add("/system.slice/db.service", used=30 * MI, limit=64 * MI, quota=50000)
    return made


@pytest.fixture
def aggregator(programs):
    return programs.aggregator()


def test_a_plain_host_shows_its_services_then_goes_stale(programs, aggregator, tree):
    agent = programs.agent(aggregator, "--cgroup-root", tree.root, interval="200ms")
    (host,) = eventually(lambda: aggregator.items("nodes"))
    memory = host["resources"]["memory"]
    assert (host["kind"], memory["requested"], memory["limits"], memory["used"]) == ("host", None, 64 * MI, 1200)
    (service,) = aggregator.items("cgroups", kind="service")
    assert (service["cpuLimit"], service["memoryUsed"]) == (500, 30 * MI)
    assert aggregator.items("history", cgroup=service["path"])[0]["resources"]["memory"]["used"] == 30 * MI
    assert agent.request("GET", "/readyz")[0] == 200

    shutil.rmtree(tree.root / "system.slice/db.service")
    eventually(lambda: not aggregator.items("cgroups", kind="service"))
    agent.kill()
    eventually(lambda: aggregator.items("nodes")[0]["stale"])
    assert aggregator.items("nodes")[0]["resources"]["memory"]["used"] is None


def test_v1_with_controllers_together_or_apart(tmp_path):
    for layout, cpu, accounting in (("together", "cpu,cpuacct", "cpu,cpuacct"), ("apart", "cpu", "cpuacct")):
        for folder, name, text in (
            (cpu, "cpu.shares", 204),
            (cpu, "cpu.cfs_quota_us", -1),
            (accounting, "cpuacct.usage", 10**9),
            ("memory", "memory.limit_in_bytes", 9223372036854771712),
            ("memory", "memory.usage_in_bytes", 900),
            ("memory", "memory.stat", "inactive_file 1\ntotal_inactive_file 1000"),
        ):
            (tmp_path / layout / folder / "a").mkdir(parents=True, exist_ok=True)
            (tmp_path / layout / folder / "a" / name).write_text(f"{text}\n")
        done = run("allot-agent", "--once", "--interval", "100ms", "--cgroup-root", tmp_path / layout)
        (cgroup,) = json.loads(done.stdout)["cgroups"]
        assert [cgroup[key] for key in ("cpuShares", "cpuLimit", "memoryLimit", "memoryUsed", "cpuSeconds")] == [
            204,
            None,
            None,
            0,
            1,
        ]
    assert "holds no cgroups" in run("allot-agent", "--once", "--cgroup-root", tmp_path).stderr


def test_the_backlog_outlives_the_agent_and_kills_go_first(programs, aggregator, tree, tmp_path):
    aggregator.kill()
    agent = programs.agent(aggregator, "--cgroup-root", tree.root, "--no-kernel-log", interval="100ms")
    eventually(lambda: agent.metric("allot_agent_spool_reports") >= 20)
    agent.kill()
    tree.count_kills("/system.slice", 1)
    tree.count_kills("/system.slice/db.service", 1)
    spooled = sorted((tmp_path / "state-host/spool").glob("m-*.zst"))
    spooled[0].write_bytes(b"damaged")
    agent.start()
    eventually(lambda: agent.metric("allot_agent_kills_total") == 1)

    aggregator.start()
    eventually(lambda: aggregator.items("nodes"))
    (kill,) = aggregator.items("ooms")
    assert (kill["cgroup"], kill["cause"], kill["limit"]) == ("/system.slice/db.service", "limit", 64 * MI)
    eventually(lambda: not any(path.exists() for path in spooled))
    assert agent.metric("allot_agent_reports_rejected_total") == 1
    first = aggregator.items("history", node="host")[0]["time"]
    assert first[:19] <= time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(int(spooled[1].name.split("-")[1]) // 1000))


def test_each_of_two_servers_gets_the_reports(programs, aggregator, tree):
    second = programs.aggregator()
    second.kill()
    agent = programs.agent(aggregator, "--server", second.url, "--cgroup-root", tree.root)
    first = eventually(lambda: aggregator.items("history", node="host"))[0]["time"]
    second.start()
    eventually(lambda: second.items("history", node="host")[0]["time"] == first)
    eventually(lambda: agent.metric("allot_agent_spool_reports") == 0)


def test_a_wrong_token_keeps_the_reports(programs, tree):
    aggregator = programs.aggregator("--token", "right")
    agent = programs.agent(aggregator, "--token", "wrong", "--cgroup-root", tree.root, interval="100ms")
    eventually(lambda: "token is wrong" in agent.log and agent.metric("allot_agent_spool_reports") > 3)
    assert agent.metric("allot_agent_reports_rejected_total") == 0


def test_the_stream_resumes_and_filters(programs, aggregator, tree):
    programs.agent(aggregator, "--cgroup-root", tree.root, "--no-kernel-log")
    tree.count_kills("/system.slice/db.service", 3)
    eventually(lambda: len(aggregator.items("ooms")) == 3)
    page = aggregator.get("ooms", limit=2)
    assert aggregator.items("ooms", **{"continue": page["continue"]}) + page["items"] == aggregator.items("ooms")
    assert aggregator.items("ooms", cause="node") == aggregator.items("ooms", node="other") == []
    with DIRECT.open(aggregator.url + "/api/v1/ooms/stream?after=2", timeout=10) as stream:
        tree.count_kills("/system.slice/db.service", 4)
        ids = (line for line in stream if line.startswith(b"id: "))
        assert [next(ids), next(ids)] == [b"id: 3\n", b"id: 4\n"]
