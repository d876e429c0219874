"""`--at` and `allot diff`, on an aggregator whose files change between its runs. The lab does it on a real cluster."""
import time

import pytest

from harness.history import DAY, HOUR, await_sealed, cgroups_of, dated, hours_ago, replica, send
from harness.objects import container, deployment, domain, node, pod, report, save, stamp
from harness.openapi import check
from harness.programs import ROOT, allot, by, eventually, run

VIEWS = ["nodes", "cluster", "pods", "namespaces", "workloads", "cgroups", "domains", "policies"]


def moment():
    time.sleep(0.01)
    at = stamp(time.time())
    time.sleep(0.01)
    return at


def restart_with(aggregator, path, *objects):
    aggregator.stop()
    save(path, *objects)
    aggregator.start()


def test_every_view_and_decision_is_as_it_was(programs, tmp_path):
    stuck = pod("stuck", container(requests={"cpu": "3"}), uid="stuck")
    path = save(tmp_path / "c.yaml", node("n"), replica("a", requests={"cpu": "2"}), stuck, deployment("plan", 2))
    aggregator = programs.aggregator("-f", path, "-f", ROOT / "examples")
    new = save(tmp_path / "new.yaml", deployment("new", 30, container(requests={"cpu": "500m"})))
    assert aggregator.request("PUT", "/api/v1/schedulerdomains/mine", domain("mine", "zone:west"))[0] == 200
    assert aggregator.request("POST", "/api/v1/extendedresources", {"resource": "a.io/x", "quantity": 3})[0] == 200
    send(
        aggregator,
        report(
            "n",
            time.time(),
            cgroups_of("a", 123, namespace="default", pod="a", cpuThrottled=0.25, cpuLimit=500),
            intervalSeconds=60,
        ),
    )
    commands = [[view] for view in VIEWS] + [["resource", "list"], ["why", "default/stuck"], ["place", new]]
    commands.append(["cron", "--from", "2030-01-01"])

    def answers(*flags):
        done = [run("allot", *command, *flags, "-s", aggregator.url, "-o", "json") for command in commands]
        assert all(each.returncode in (0, 1) and '"items":[{' in each.stdout for each in done), done
        return [each.stdout.split(',"warnings"')[0] for each in done]

    aggregator.get("nodes", at="now")
    then, at = answers(), moment()
    assert aggregator.request("DELETE", "/api/v1/schedulerdomains/mine")[0] == 200
    assert aggregator.request("DELETE", "/api/v1/extendedresources/a.io/x")[0] == 200
    restart_with(aggregator, path, node("n", cpu="64"), replica("b", requests={"cpu": "1"}))
    send(aggregator, report("n", time.time(), cgroups_of("b", 5)))
    assert "a" not in by("name", aggregator.items("pods"))
    assert answers("--at", at) == then


def test_old_use_is_a_mean_and_a_silent_agent_is_stale(programs, tmp_path):
    first = hours_ago(72)
    objects = dated(node("n"), first), replica("a", created=first), replica("later", created=first + DAY)
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", *objects))
    for base in first, hours_ago(3):
        for i in range(30):
            send(aggregator, report("n", base + 10 * i, cgroups_of("a", 10 * i)))
    await_sealed(aggregator)

    def used(at):
        return [(each["resources"]["cpu"]["used"], each["stale"]) for each in aggregator.items("pods", at=stamp(at))]

    assert used(hours_ago(3) + 75) == [(70, False), (None, False)]
    assert used(hours_ago(3) + HOUR / 2) == [(None, True)] * 2
    assert used(first + 75) == [(145, False)]
    assert aggregator.get("nodes", at=stamp(first + 75))["warnings"] == ["use at that time is the mean of 5m"]
    done = run("allot", "nodes", "--at", stamp(first - 1), "-s", aggregator.url)
    assert done.returncode == 2 and "history begins at " + stamp(first).replace(".000", "") in done.stderr
    assert "only an aggregator" in run("allot", "nodes", "--at", "1h", "-f", tmp_path / "c.yaml").stderr


def test_findings_and_kills_stop_at_that_time(programs, tmp_path):
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", node("n"), replica("a")))
    eventually(lambda: aggregator.items("history", workload="web"))
    found, at = aggregator.items("findings"), moment()
    kill = {"id": "k", "time": stamp(time.time()), "namespace": "default", "pod": "a"}
    send(aggregator, report("n", time.time(), kills=[kill]))
    restart_with(aggregator, tmp_path / "c.yaml", node("n"), replica("b", "other"))
    assert found and aggregator.items("findings", at=at) == found != aggregator.items("findings")
    counts = [
        len(aggregator.items("ooms", **query)) for query in ({"at": at}, {"workload": "web"}, {"workload": "other"})
    ]
    assert counts == [0, 1, 0]


def test_a_time_without_the_aggregator_says_so(programs, tmp_path):
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", node("n")))
    eventually(lambda: aggregator.items("history"))
    eventually(lambda: aggregator.items("nodes", at=moment()))
    aggregator.stop()
    at = moment()
    time.sleep(5)  # This is the outage.
    during = stamp(time.time() - 1)
    aggregator.start()
    eventually(lambda: "were not seen" in aggregator.get("nodes", at=during)["warnings"][0])
    assert len(aggregator.items("nodes", at=at)) == 1


@pytest.fixture
def changed(programs, tmp_path):
    first, cpu = hours_ago(48), {"cpu": "500m", "memory": "1Gi"}
    nodes, same = [node("n"), node("m")], replica("same", "same", first, cpu)
    before = [replica("w1", "web", first, cpu), replica("old", "old", first, {"cpu": "100m"}, on="m")]
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", *nodes, same, *before))
    eventually(lambda: aggregator.items("history"))
    after = [replica(f"w{i}", requests=cpu, on=on) for i, on in enumerate(["n", "n", "m", None])]
    restart_with(aggregator, tmp_path / "c.yaml", *nodes, same, *after)
    eventually(lambda: len(aggregator.items("diff")) == 2)
    return aggregator


def test_diff_names_the_workloads_that_moved_requests(changed):
    def moves(*flags):
        answer = allot("diff", "--since", "24h", *flags, "-s", changed.url)
        total = answer["total"]["resources"]["cpu"]
        assert total["change"] == sum(each["resources"]["cpu"]["change"] for each in answer["items"])
        return [
            (each["name"], each["podsAfter"], each["resources"]["cpu"]["change"]) for each in answer["items"]
        ], total

    requested = changed.items("cluster")[0]["resources"]["cpu"]["requested"]
    assert moves() == ([("web", 3, 1000), ("old", 0, -100)], {"before": 1100, "after": requested, "change": 900})
    assert moves("--node", "n")[0] == [("web", 2, 500)]
    table = run("allot", "diff", "-s", changed.url).stdout
    assert "1 -> 3" in table and "+2Gi" in table and "CPU went from 1.1 to 2" in table
    check("GET", "/api/v1/diff", *changed.request("GET", "/api/v1/diff"))
    early = changed.get("diff", since="7d")
    assert "history begins at" in early["warnings"][0] and len(early["items"]) == 2


def test_the_parameters_that_a_page_needs(changed):
    assert [each["name"] for each in changed.items("pods", pending="true")] == ["w3"]
    for view, part, name in ("pods", "AM", "same"), ("workloads", "e", "same"), ("nodes", "M", "m"):
        assert [each["name"] for each in changed.items(view, search=part)][0] == name
    assert changed.items("namespaces", search="nowhere") == []
    (placed,) = allot("place", "--workload", "deployment/web", "--replicas", "6", "-s", changed.url)["items"]
    assert (placed["existing"], len(placed["add"])) == (4, 2)
    assert "there is no" in run("allot", "place", "--workload", "nope", "-s", changed.url).stderr
