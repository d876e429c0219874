"""`allot recommend` and `allot usage`."""
import csv
import json
import random
import shlex

import pytest

from harness.history import DAY, HOUR, await_sealed, between, cgroups_of, hours_ago, replica, send
from harness.objects import hpa, node, report, save, stamp
from harness.openapi import check
from harness.programs import GI, MI, Programs, allot, by, run

FIRST = hours_ago(72)
LARGE = {"cpu": "2", "memory": "2Gi"}


def use_at(step, rng):
    """The cgroups of each pod. `web` is replaced after a day and restarts, and `young` is new."""
    web = "web-old" if step < 96 else "web-a"
    yield from cgroups_of(web, rng.randint(150, 250), rng.randint(190, 200) * MI, start=step // 50)
    yield from cgroups_of("web-b", rng.randint(150, 250), rng.randint(190, 200) * MI)
    yield from cgroups_of("slow", 200, 50 * MI, cpuPeak=200, cpuLimit=200, cpuThrottled=0.9)
    yield from cgroups_of("killed", 10, 60 * MI)
    yield from cgroups_of("fixed", 100, 100 * MI)
    yield from cgroups_of("grows", 100 if FIRST + 900 * step < (FIRST + 287 * 900) // DAY * DAY else 900, 64 * MI)
    if step > 280:
        yield from cgroups_of("young", 10)


@pytest.fixture(scope="module")
def aggregator(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("sizing"), random.Random(1)
    web = [replica(f"web-{name}", "web", FIRST, LARGE, {"memory": "4Gi"}, {"team": "shop"}) for name in ("a", "b")]
    others = [
        replica("web-old", status={"phase": "Succeeded"}),
        replica("slow", "slow", FIRST, {"cpu": "100m"}, {"cpu": "200m"}, namespace="batch"),
        replica("killed", "killed", FIRST, {"memory": "64Mi"}, {"memory": "128Mi"}, {"team": "=cmd"}),
        replica("fixed", "fixed", FIRST, LARGE, LARGE),
        replica("grows", "grows", FIRST),
        replica("young", "young", FIRST + 70 * HOUR, {"example.com/gpu": 2}, {"example.com/gpu": 2}),
    ]
    with Programs(folder) as programs:
        started = programs.aggregator(
            "-f", save(folder / "c.yaml", node("n", "64", "64Gi"), *web, *others, hpa("web", 1, 9))
        )
        kill = {"id": "k", "time": stamp(FIRST + DAY), "namespace": "default", "pod": "killed", "container": "main"}
        for step in range(288):
            kills = [{**kill, "limit": 128 * MI}] if step == 96 else []
            send(started, report("n", FIRST + 900 * step, use_at(step, rng), intervalSeconds=900, kills=kills))
        await_sealed(started)
        yield started


def test_a_workload_is_sized_over_all_its_pods_and_restarts(aggregator):
    (web,) = allot("recommend", "deployment/web", "-s", aggregator.url)["items"]
    cpu, memory = web["resources"]["cpu"], web["resources"]["memory"]
    assert (web["state"], web["pods"], web["observedSeconds"]) == ("ready", 2, 2 * 3 * DAY)
    assert 230 <= cpu["p95"] <= 260 and 260 <= cpu["recommendedRequest"] <= 290 and cpu["recommendedLimit"] == 625
    assert (memory["recommendedRequest"], memory["recommendedLimit"]) == (pytest.approx(232 * MI, abs=4 * MI), 260 * MI)
    assert (cpu["freed"], memory["freed"]) == (
        2 * (2000 - cpu["recommendedRequest"]),
        2 * (2 * GI - memory["recommendedRequest"]),
    )
    assert not cpu["lowerBound"] and not memory["lowerBound"] and "HPA" in web["notes"][0]
    check("GET", "/api/v1/recommendations", *aggregator.request("GET", "/api/v1/recommendations"))


def test_use_that_a_limit_cut_short_is_a_lower_bound(aggregator):
    found = by("workload", aggregator.items("recommendations"))
    cpu, memory = found["slow"]["resources"]["cpu"], found["killed"]["resources"]["memory"]
    assert (cpu["lowerBound"], cpu["recommendedRequest"], cpu["recommendedLimit"], cpu["freed"]) == (
        True,
        300,
        400,
        -200,
    )
    assert (
        memory["lowerBound"] and memory["peak"] < 128 * MI < memory["recommendedRequest"] < memory["recommendedLimit"]
    )
    assert found["killed"]["notes"] == ["1 OOM kill at a limit of 128Mi: it needs more than it was seen to use"]
    (recent,) = aggregator.items("recommendations", workload="killed", window="30h")
    assert not recent["resources"]["memory"]["lowerBound"]


def test_too_little_data_is_said_and_gives_no_figures(aggregator):
    (young,) = aggregator.items("recommendations", workload="young")
    assert (young["state"], young["patch"], young["resources"]["cpu"]["recommendedRequest"]) == (
        "too-little-data",
        None,
        None,
    )
    assert young["notes"][0] == "not enough history yet: 1h30m of the 1d that are needed"
    assert aggregator.items("recommendations", workload="young", minHistory="1h")[0]["state"] == "ready"


def test_held_out_time_tells_a_steady_workload_from_one_that_changed(aggregator):
    found = {name: each["backTest"] for name, each in by("workload", aggregator.items("recommendations")).items()}
    assert (found["web"]["cpuAboveRequest"], found["web"]["memoryAboveLimit"]) == (0, False)
    assert found["grows"]["cpuAboveRequest"] == 1 and found["young"] is None


def test_the_patch_keeps_the_class_and_adds_no_cpu_limit(aggregator):
    printed = run("allot", "recommend", "--patch", "-s", aggregator.url).stdout.splitlines()
    lines = [shlex.split(line) for line in printed if not line.startswith("# ")]
    assert len(printed) == len(aggregator.items("recommendations")) > len(lines)  # A comment says why there is none.
    patches = {line[4]: json.loads(line[6])["spec"]["template"]["spec"]["containers"][0]["resources"] for line in lines}
    assert len(patches) == 5 and patches["deployment/web"]["limits"] == {"memory": "260Mi"}
    assert patches["deployment/fixed"] == dict.fromkeys(("requests", "limits"), {"cpu": "250m", "memory": "130Mi"})
    table = run("allot", "recommend", "-s", aggregator.url).stdout
    assert "100m -> 300m+" in table and "Together these would free" in table


def test_recommendations_come_in_pages(aggregator):
    first = aggregator.get("recommendations", limit=4)
    rest = aggregator.get("recommendations", limit=4, **{"continue": first["continue"]})
    assert first["items"] + rest["items"] == aggregator.items("recommendations") and "continue" not in rest


def test_usage_by_namespace_and_label(aggregator):
    day = between(FIRST + 30 * HOUR, FIRST + 54 * HOUR)
    batch = by("name", aggregator.items("usage", **day))["batch"]
    assert (batch["pods"], batch["podHours"], batch["measuredPodHours"]) == (1, 24, 24)
    assert (batch["requestedCoreHours"], batch["usedCoreHours"]) == (2.4, 4.8)
    assert (batch["requestedGiBHours"], batch["usedGiBHours"]) == (0, pytest.approx(24 * 50 / 1024))
    teams = by("name", aggregator.items("usage", groupBy="label:team", **day))
    assert set(teams) == {None, "shop", "=cmd"} and teams["shop"]["requestedGiBHours"] == 2 * 2 * 24
    assert teams["shop"]["usedCoreHours"] == pytest.approx(2 * 0.2 * 24, rel=0.05)
    (selected,) = aggregator.items("usage", groupBy="workload", labelSelector="team=shop", **day)
    assert selected == {**teams["shop"], "name": "default/Deployment/web"}
    young = by("name", aggregator.items("usage", groupBy="workload", until=stamp(FIRST + 72 * HOUR)))
    assert young["default/Deployment/young"]["otherRequestedHours"] == {"example.com/gpu": 4}


def test_usage_as_csv_and_as_a_table(aggregator):
    flags = (
        "usage",
        "--group-by",
        "label:team",
        "--from",
        stamp(FIRST),
        "--until",
        stamp(FIRST + DAY),
        "-s",
        aggregator.url,
    )
    rows = by("name", csv.DictReader(run("allot", *flags, "-o", "csv").stdout.splitlines()))
    assert set(rows) == {"", "shop", "'=cmd"} and rows["shop"]["requestedCoreHours"] == "96"
    assert "96.00" in run("allot", *flags).stdout
