import pytest

from harness.objects import HPA_TABLE, container, deployment, hpa, job, policy, pool, save, schedule, subset
from harness.programs import allot, eventually, run

HPA = "HorizontalPodAutoscaler"
CORE = container(requests={"cpu": "1"})
NOON = "0 0 12 * * *"


@pytest.fixture
def cron(ask):
    """From Monday, 1 March 2027."""
    return lambda objects, until="1d", *flags, name="cron": ask(
        objects, None, "--from", "2027-03-01", "--until", until, *flags, name=name
    )


def brief(answer):
    return [(it["time"][8:16], it["job"], it["skipped"], it["replicas"]) for it in answer["items"]]


@pytest.mark.parametrize(
    "target, replicas, bounds, bounds_after, replicas_after", [*HPA_TABLE, (0, 5, (2, 10), (1, 10), 5)]
)
def test_the_hpa_table(cron, target, replicas, bounds, bounds_after, replicas_after):
    answer = cron([deployment("web", replicas), hpa("web", *bounds), schedule("web", job("j", NOON, target), kind=HPA)])
    (firing,) = answer["items"]
    assert (firing["hpa"]["min"], firing["hpa"]["max"], firing["replicas"]) == (*bounds_after, replicas_after)
    assert bool(answer["warnings"]) == (target == 0)


def test_state_is_carried_through_skips_holds_and_ties(cron):
    jobs = [job("down", "0 0 0 * * *", 1), job("launch", NOON, 9, runOnce=True, holdFor="25h"), job("small", NOON, 4)]
    answer = cron(
        [deployment("web", 2), schedule("web", *jobs, excludeDates=["* * * * * MON"])], "2027-03-04T12:00:00Z"
    )
    assert brief(answer) == [
        ("01T00:00", "down", True, 2),
        ("01T12:00", "launch", True, 2),
        ("01T12:00", "small", True, 2),
        ("02T00:00", "down", False, 1),
        ("02T12:00", "launch", False, 9),
        ("02T12:00", "small", True, 9),
        ("03T00:00", "down", False, 9),
        ("03T12:00", "small", False, 9),
        ("04T00:00", "down", False, 1),
    ]
    assert "same second" in answer["warnings"][0]


def test_headroom_is_kept_and_put_back(cron):
    jobs = [job("up", "0 0 8 * * *", 20), job("down", "0 0 20 * * *", 1)]
    answer = cron([deployment("web", 2), hpa("web", 2, 10), schedule("web", *jobs, kind=HPA, keepHeadroom=True)])
    assert [it["hpa"] for it in answer["items"]] == [{"min": 20, "max": 28}, {"min": 1, "max": 10}]


def test_zones_and_suspension(cron):
    objects = [
        schedule("own", job("j", NOON, 1), timeZone="Asia/Tokyo"),
        schedule("default", job("j", NOON, 1), suspend=True),
    ]
    own, default = cron(objects, "1d", "--time-zone", "America/New_York")["items"]
    assert (own["time"], own["localTime"], own["skipped"]) == ("2027-03-01T03:00:00Z", "2027-03-01 12:00:00 JST", False)
    assert (default["time"], default["skipped"]) == ("2027-03-01T17:00:00Z", True)


def test_millions_of_firings_are_paged_or_refused(cron, tmp_path):
    objects = [deployment("web", 1), schedule("web", job("j", "* * * * * *", 1))]
    first = cron(objects, "3650d", "--limit", 3)
    assert (
        first["items"] + cron(objects, "3650d", "--limit", 3, "--continue", first["continue"])["items"]
        == cron(objects, "6s")["items"]
    )
    refused = run("allot", "forecast", "--until", "3650d", "-f", save(tmp_path / "s.yaml", *objects))
    assert refused.returncode == 2 and "limit" in refused.stderr
    huge = save(tmp_path / "s.yaml", objects[0], schedule("web", job("j", NOON, 2_000_000_000)))
    assert "150000 replicas" in run("allot", "forecast", "-f", huge).stderr


@pytest.mark.parametrize(
    "manifest, cause",
    [
        (schedule("s", job("j", "0 61 * * * *", 1)), 'spec.jobs[0].schedule: minute "61" must be from 0 to 59'),
        (schedule("s", job("j", "30 7 * * *", 1)), '"0 30 7 * * *" if it starts with minutes, or "30 7 * * * *"'),
        (schedule("s", job("j", "0 0 0 30 2 *", 1)), "never comes"),
        (schedule("s", job("j", "@date 2027-02-29 00:00:00", 1)), "a date that exists"),
        (schedule("s", job("j", "0 0 22-2 * * *", 1)), "backward"),
        (schedule("s", job("j", "*/0 * * * * *", 1)), "step"),
        (schedule("s", job("j", NOON, -1)), "spec.jobs[0].targetSize: -1 must be from 0"),
        (schedule("s", job("j", NOON, 1), job("j", NOON, 2)), 'spec.jobs[1].name: "j" is a duplicate'),
        (schedule("s", job("j", NOON, 1), timeZone="Mars/Olympus"), 'spec.timeZone: "Mars/Olympus"'),
        (schedule("s", job("j", NOON, 1), timeZone="/etc/localtime"), "not a time zone"),
        (schedule("s", job("j", NOON, 1), excludeDates=["0 0 0 15 11 *"]), "spec.excludeDates[0]"),
        (schedule("s", job("j", NOON, 1, runonce=True)), "runonce"),
    ],
)
def test_bad_schedules_name_field_value_and_range(manifest, cause, tmp_path):
    done = run("allot", "cron", "-f", save(tmp_path / "bad.yaml", manifest))
    assert done.returncode == 2 and "CronHorizontalPodAutoscaler default/s" in done.stderr and cause in done.stderr


def verdicts(answer):
    return [(it["name"], it["verdict"], it["pending"], it["nodesNeeded"]) for it in answer["items"]]


def test_schedules_share_the_room_and_give_it_back_first(cron):
    objects = [
        pool("n1", "p"),
        pool("n2", "p"),
        deployment("day", 0, CORE),
        deployment("night", 6, CORE),
        schedule("day", job("early", "0 0 6 * * *", 7), job("noon", NOON, 7)),
        schedule("night", job("noon", NOON, 1)),
    ]
    answer = cron(objects, name="forecast")
    assert verdicts(answer) == [("day", "needs-nodes", 5, 2), ("day", "fits", 0, 0), ("night", "fits", 0, 0)]
    assert answer["items"][0]["reasons"] == {"Insufficient cpu": 2}


def test_bounds_and_quotas_cant_be_bought_off(cron):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"cpu": "8"}}}
    objects = [
        pool("a1", "a", cpu="64"),
        pool("b1", "b", cpu="64"),
        deployment("web", 1, CORE),
        schedule("web", job("up", "0 0 6 * * *", 10), job("down", NOON, 3)),
    ]
    up, down = cron([*objects, policy("web", subset("a", maxReplicas=2), subset("b", maxReplicas=5))], name="forecast")[
        "items"
    ]
    assert (up["verdict"], up["pending"], up["subsets"], down["subsets"]) == (
        "cant-fit",
        3,
        {"a": 2, "b": 5},
        {"a": 2, "b": 1},
    )
    up, down = cron([*objects, quota], name="forecast")["items"]
    assert (up["verdict"], up["pending"], list(up["reasons"]), down["fits"]) == (
        "cant-fit",
        2,
        ["exceeded quota: q, requested: cpu=1, used: cpu=8, limited: cpu=8"],
        True,
    )
    for scope, verdict in ("NotTerminating", "cant-fit"), ("Terminating", "fits"):
        scoped = {**quota, "spec": {**quota["spec"], "scopes": [scope]}}
        assert cron([*objects, scoped], name="forecast")["items"][0]["verdict"] == verdict


def test_a_shortfall_is_a_finding_and_a_metric(programs, tmp_path):
    objects = [pool("n1", "p"), deployment("web", 1, CORE), hpa("web", 1, 3), schedule("web", job("j", NOON, 7))]
    aggregator = programs.aggregator("-f", save(tmp_path / "a.yaml", *objects))
    (finding,) = eventually(lambda: aggregator.items("findings", type="forecast-shortfall"))
    assert finding["severity"] == "warning" and "3 of 7 won't fit" in finding["message"]
    assert aggregator.metric("allot_forecast_pending_pods", verdict="needs-nodes") == 3
    assert aggregator.items("findings", type="schedule-fights-hpa")
    assert "will fight" in aggregator.get("schedule")["warnings"][0]
    for name, severity in [
        ("cluster-autoscaler", "info"),
        ("ca-aws-cluster-autoscaler", "info"),
        ("cluster-autoscaler-exporter", "warning"),
    ]:
        autoscaled = save(tmp_path / "b.yaml", *objects, deployment(name, 1))
        assert allot("findings", "--type", "forecast-shortfall", "-f", autoscaled)["items"][0]["severity"] == severity
