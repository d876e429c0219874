"""`allot slow`, `allot unused` and the culprit of a node's kill, on reports whose figures are known."""
import time

import pytest

from harness.objects import container, node, pod, report, save, stamp
from harness.openapi import check
from harness.programs import GI, MI, allot, eventually, run

CALM = dict.fromkeys(("cpu", "memory", "io", "cpuFull", "memoryFull", "ioFull"), 0)


def measured(name, cpu, memory=100 * MI, activity=None, throttled=None, limit=None, waits=0):
    """A pod's cgroup and its container's."""
    names = {"podUid": name, "namespace": "shop", "pod": name}
    figures = {"cpuUsed": cpu, "cpuPeak": cpu, "memoryUsed": memory, "memoryPeak": memory}
    figures |= {"pressure": CALM | {"cpu": waits, "cpuFull": waits}, "activity": {"limitHits": 0} | (activity or {})}
    inner = {
        "kind": "container",
        "container": "main",
        "containerId": name,
        "cpuThrottled": throttled,
        "cpuLimit": limit,
    }
    return [
        {"path": f"/kubepods/{name}", "kind": "pod", **names, **figures},
        {"path": f"/kubepods/{name}/main", **names, **figures, **inner},
    ]


def send(aggregator, when, *pods, service=0, **more):
    cgroups = [each for cgroups in pods for each in cgroups]
    cpu, memory = (sum(cgroups[0][key] for cgroups in pods) for key in ("cpuUsed", "memoryUsed"))
    whole = {"path": "/kubepods", "kind": "kubepods", "cpuUsed": cpu, "cpuPeak": cpu, "memoryUsed": memory}
    cgroups += [whole | {"memoryPeak": memory}, {"path": "/backup.service", "kind": "other", "cpuUsed": service}]
    body = report("n", when, cgroups, cpu=cpu + service, memory=memory, pressure=CALM, **more)
    status, answer = aggregator.request("POST", "/api/v1/reports", body)
    assert status == 200, answer


@pytest.fixture
def aggregator(programs, tmp_path):
    def sized(name, cpu):
        requests = {"cpu": cpu, "memory": "1Gi"}
        return pod(name, container(requests=requests), namespace="shop", uid=name, nodeName="n")

    file = save(tmp_path / "cluster.yaml", node("n"), sized("web", "100m"), sized("hog", "500m"), sized("db", "2"))
    started = programs.aggregator("-f", file)
    eventually(lambda: len(started.items("pods")) == 3)
    return started


def lasting(aggregator, *pods, **more):
    for age in range(60, -1, -10):
        send(aggregator, time.time() - age, *pods, **more)


def test_neighbours_are_named_with_their_shares(aggregator):
    pods = measured("web", 150, waits=0.5), measured("hog", 2000), measured("db", 1000)
    lasting(aggregator, *pods, service=850)
    answer = allot("slow", "shop/web", "--server", aggregator.url)
    check("GET", "/api/v1/slow", 200, answer)
    check("GET", "/api/v1/history", 200, aggregator.get("history", pod="shop/web"))
    (slowdown,) = answer["items"]
    assert (slowdown["cause"], slowdown["cpuAfter"]) == ("neighbours", 300)
    assert slowdown["share"] == pytest.approx(0.5, abs=0.01)
    assert [(it["name"], round(it["share"], 2)) for it in slowdown["neighbours"]] == [
        ("Pod/shop/hog", 0.52),
        ("Pod/shop/db", 0.26),
        ("/backup.service", 0.22),
    ]
    assert "Pod/shop/hog" in run("allot", "slow", "shop/web", "--server", aggregator.url).stdout
    points = aggregator.items("history", pod="shop/web")
    assert {point["pressure"]["cpuFull"] for point in points if "pressure" in point} == {0.5}
    assert allot("slow", "shop/hog", "--server", aggregator.url)["items"] == []


def test_a_pod_that_its_limit_holds_blames_nobody(aggregator):
    web = measured("web", 100, activity={"throttledTime": 0.6}, throttled=1, limit=100, waits=0.8)
    lasting(aggregator, web, measured("hog", 3900))
    (slowdown,) = aggregator.items("slow", pod="shop/web")
    assert (slowdown["cause"], slowdown["neighbours"]) == ("cpu-limit", [])
    assert aggregator.items("findings", type="contention") == []


@pytest.mark.parametrize("subject", [{"pod": "shop/web"}, {"namespace": "shop", "workload": "web"}])
def test_a_pods_history_has_the_throttling_of_its_containers(aggregator, subject):
    web = measured("web", 100, throttled=0.75, limit=100)
    web[0]["cpuThrottled"] = 0
    web.append(web[1] | {"path": "/kubepods/web/side", "container": "side", "containerId": "side", "cpuThrottled": 0.1})
    lasting(aggregator, web, measured("hog", 100, throttled=1, limit=100))
    assert {point["cpuThrottled"] for point in aggregator.items("history", **subject)} == {0.75}


def test_without_measurements_it_cant_tell(aggregator):
    assert run("allot", "slow", "shop/web", "--server", aggregator.url).returncode == 4


def test_what_is_never_used_goes_by_the_peak_of_the_sum(aggregator):
    send(aggregator, time.time() - 20, measured("web", 1000), measured("hog", 100))
    send(aggregator, time.time() - 10, measured("web", 200), measured("hog", 1000))
    (unused,) = allot("unused", "--server", aggregator.url)["items"]
    assert unused["resources"]["cpu"] == {"requested": 2600, "peak": 1200, "neverUsed": 1400}


def test_a_kill_by_the_node_names_who_was_furthest_above_their_request(aggregator):
    pods = measured("web", 1, 2 * GI), measured("hog", 1, 5 * GI), measured("db", 1, GI // 2)
    send(aggregator, time.time() - 10, *pods)
    kill = {"id": "k", "time": stamp(time.time()), "namespace": "shop", "pod": "web", "scope": "node"}
    send(aggregator, time.time(), *pods, kills=[kill])
    above = aggregator.items("ooms")[0]["furthestAboveRequest"]
    assert above == {"name": "Pod/shop/hog", "used": 5 * GI, "request": GI}
