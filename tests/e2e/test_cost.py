"""`allot cost`, the cost of a change, and headroom."""
import csv
import time
from decimal import Decimal

import pytest

from harness import history
from harness.history import DAY, HOUR, between, cgroups_of, dated, hours_ago, send
from harness.objects import container, deployment, job, report, save, schedule, seconds_of
from harness.openapi import check
from harness.plan_clusters import machine, price_list, replica
from harness.programs import GI, allot, by, eventually, run

GPU = "nvidia.com/gpu"
RATES = {"cpu": "0.03", "memory": "0.005", GPU: "1"}  # A node of 4 cores and 16 GiB costs 0.2.


def costs(answer, field="perHour"):
    check("GET", "/api/v1/cost", 200, answer)
    found = {item["name"]: Decimal(item[field]) for item in answer["items"]}
    assert field != "cost" and "from" in answer or sum(found.values()) == Decimal(answer["total"][field])
    return {name: str(amount) for name, amount in found.items()}


def in_namespace(name, pod, **labels):
    pod["metadata"] |= {"namespace": name, "labels": labels}
    return pod


@pytest.fixture
def cluster(tmp_path):
    shop = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"unit": "=retail"}}}
    return save(
        tmp_path / "cluster.yaml",
        machine("a"),
        machine("g", kind="gpu", **{GPU: "2"}),
        shop,
        in_namespace("shop", replica("web-1", "a", 1, "2Gi"), team="red"),
        in_namespace("system", replica("dns-1", "a", 1, "2Gi")),
        in_namespace("lab", replica("train-1", "g", 2, "4Gi", requests={GPU: "1"}), team="red"),
        replica("waiting", None, 3),
        price_list(resources=RATES, small="0.4"),
    )


def test_the_cost_of_an_hour_on_files(cluster):
    def asked(*flags):
        return costs(allot("cost", *flags, "-f", cluster))

    # Node a costs twice its rates: 2 × (0.03 + 2 × 0.005) for each pod. Node g costs 2.2: 0.06 + 0.02 + 1 for its pod.
    assert asked() == {"lab": "1.08", "shop": "0.08", "system": "0.08", "(idle)": "1.36"}
    assert asked("--group-by", "label:team,namespace-label:unit") == {
        "red/(none)": "1.08",
        "red/=retail": "0.08",
        "(none)/(none)": "0.08",
        "(idle)": "1.36",
    }
    assert asked("-n", "shop") == {"shop": "0.08", "(other)": "1.16", "(idle)": "1.36"}
    assert set(asked("--share-idle", "--share", "system")) == {"lab", "shop"}


def test_csv_has_gpus_and_keeps_labels_as_text(cluster):
    text = run("allot", "cost", "--group-by", "namespace-label:unit", "-f", cluster, "-o", "csv").stdout
    rows = by("name", csv.DictReader(text.splitlines()))
    assert "'=retail" in rows and [value for key, value in rows["(none)"].items() if GPU in key] == ["1"]


def test_a_node_without_a_price_is_named_and_not_free(tmp_path):
    objects = machine("a"), machine("odd", kind="odd"), replica("p", "odd", 1), price_list(small="0.4")
    answer = allot("cost", "-f", save(tmp_path / "c.yaml", *objects))
    assert (costs(answer), answer["unpricedNodes"]) == ({"(idle)": "0.4"}, ["odd"]) and "odd" in answer["warnings"][0]
    answer = allot("cost", "-f", save(tmp_path / "c.yaml", *objects[:-1]))
    assert answer["total"]["perHour"] is None and "no-prices" in by("code", answer["notices"])


def test_metrics_add_up(programs, cluster):
    aggregator = programs.aggregator("-f", cluster)
    assert aggregator.metric("allot_node_price_per_hour", currency="USD") == pytest.approx(2.6)
    assert aggregator.metric("allot_namespace_cost_per_hour", namespace="lab") == pytest.approx(1.08)
    assert aggregator.metric("allot_idle_cost_per_hour") == pytest.approx(1.36)


def test_use_above_the_request_is_paid_by_the_hour(programs, tmp_path):
    first = hours_ago(5)
    pod = history.replica("a", created=first, requests={"cpu": "1", "memory": "2Gi"})
    objects = dated(machine("n"), first), pod, price_list(resources=RATES)
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", *objects))
    for step in range(8):
        cgroups = cgroups_of("a", 500 if step < 4 else 3000, GI)
        send(aggregator, report("n", first + 900 * (step + 1) - 1, cgroups, intervalSeconds=900))

    def cost(start, end):
        return costs(aggregator.get("cost", **between(first + start * HOUR, first + end * HOUR)), "cost")

    assert cost(0, 1) == {"default": "0.04", "(idle)": "0.16"}
    assert cost(1, 2) == {"default": "0.1", "(idle)": "0.1"}
    assert cost(0, 3) == {"default": "0.18", "(idle)": "0.42"}  # In the third hour, nothing was measured.


def test_new_prices_and_labels_leave_the_past_alone(programs, tmp_path):
    first = hours_ago(3)

    def objects(team, price):
        pod = history.replica("a", created=first, requests={"cpu": "2", "memory": "8Gi"}, labels={"team": team})
        return save(tmp_path / "c.yaml", dated(machine("n"), first), pod, price_list(small=price))

    def by_team(start, end):
        return costs(aggregator.get("cost", groupBy="label:team", **between(start, end)), "cost")

    aggregator = programs.aggregator("-f", objects("red", "1"))
    eventually(lambda: by_team(first, first + 2 * HOUR) == {"red": "1", "(idle)": "1"})
    aggregator.stop()
    objects("blue", "7200")
    aggregator.start()
    aggregator.get("nodes", at="now")
    changed = int(time.time()) + 1
    time.sleep(2.1)
    assert by_team(first, first + 2 * HOUR) == {"red": "1", "(idle)": "1"}
    assert by_team(changed, changed + 1) == {"blue": "1", "(idle)": "1"}


def test_place_and_forecast_show_their_cost(tmp_path):
    wanted = container(requests={"cpu": "3", "memory": "2Gi"})
    cluster = save(tmp_path / "c.yaml", machine("a"), price_list(resources=RATES))
    new = save(tmp_path / "new.yaml", deployment("web", 2, wanted))
    change = allot("place", new, "--like", "a", "-f", cluster)["costChange"]
    assert (change["nodesPerHour"], change["requestsPerHour"]) == ("0.2", "0.2")
    scaled = deployment("web", 0, wanted), schedule("web", job("up", "0 0 3 * * *", 1))
    firing = allot("forecast", "-f", cluster, "-f", save(new, *scaled))["items"][0]
    assert firing["costChange"]["requestsPerHour"] == "0.1"


def test_free_cpu_without_memory_is_stranded(tmp_path):
    pods = [replica(f"web-{i}", "b", 1, "1Gi") for i in range(2)] + [replica("cache", "a", 1, "16Gi")]
    (whole,) = allot("cluster", "-f", save(tmp_path / "c.yaml", machine("a"), machine("b"), *pods))["items"]
    room = whole["headroom"]
    assert (room["usualPodsThatFit"], room["resources"]["cpu"]["stranded"]) == (2, 3000)


def test_when_a_quota_runs_out(programs, tmp_path):
    first = hours_ago(6 * 24)
    pods = [history.replica(f"p{i}", created=first + i * DAY // 4, requests={"cpu": "250m"}) for i in range(24)]
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}}
    quota["spec"] = {"hard": {"requests.cpu": "9"}}
    aggregator = programs.aggregator("-f", save(tmp_path / "c.yaml", dated(machine("n", 16), first), quota, *pods))
    aggregator.get("nodes", at="now")
    answer = aggregator.get("cluster")
    check("GET", "/api/v1/cluster", 200, answer)
    (quota,) = answer["items"][0]["quotasRunningOut"]
    assert (seconds_of(quota["runsOut"]) - time.time()) / DAY == pytest.approx(3, abs=0.5)
