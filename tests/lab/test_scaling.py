import json
import time

import yaml

from harness.dashboard import check_in_browser
from harness.lab import KUBECONFIG, LAB, add_nodes, await_api_server, cluster, create, get, kubectl
from harness.objects import HPA_TABLE, container, deployment, hpa, job, policy, pool, schedule, seconds_of, subset
from harness.pools import await_split
from harness.programs import ROOT, allot, eventually, run

CORE = container(requests={"cpu": "1"})


def soon(seconds):
    """A schedule for one second of each day. On a busy machine, kubectl takes seconds to create the object."""
    return time.strftime("%S %M %H * * *", time.gmtime(time.time() + seconds))


def at_once(size):
    return job("j", "* * * * * *", size, runOnce=True)


def idle(name, replicas):
    """Its pods run nowhere."""
    return deployment(name, replicas, nodeSelector={"no": "node"})


def replicas(name, kind="deployment"):
    return get(kind, name)["spec"]["replicas"]


def results(aggregator, name):
    return [(it["job"], it["result"]) for it in aggregator.items("firings", name=name)]


def test_jobs_fire_on_time_and_others_troubles_dont_matter(enforce, figure, tmp_path):
    aggregator = enforce(idle("web", 2), idle("off", 2))
    create(
        schedule("web", job("up", soon(8), 3), job("down", soon(14), 1)),
        schedule("off", job("up", soon(8), 9), excludeDates=["* * * * * *"]),
        schedule("late", job("up", soon(8), 4)),
        schedule("wrong", job("j", "0 99 * * * *", 1)),
    )
    eventually(lambda: replicas("web") == 3)
    eventually(lambda: replicas("web") == 1)
    eventually(lambda: "Job down: current replicas: 3, desired replicas: 1" in kubectl("describe", "cronhpa", "web"))
    eventually(lambda: [it["lastResult"] for it in get("cronhpa", "web")["status"]["jobs"]] == ["Succeed"] * 2)
    assert seconds_of(get("cronhpa", "web")["status"]["jobs"][0]["nextTime"]) > time.time() + 86000
    late = [
        seconds_of(it["recorded"]) - seconds_of(it["time"])
        for it in allot("firings", "web", "--server", aggregator.url)["items"]
    ]
    figure(f"applied at most {max(late):.3f} s after their time")

    assert (replicas("off"), results(aggregator, "off")) == (2, [("up", "Skipped")])
    assert 'minute "99" must be from 0 to 59' in kubectl("get", "cronhpa", "wrong")
    assert "not found" in kubectl("get", "events", "--field-selector", "reason=Failed,involvedObject.name=late")
    create(idle("late", 1))
    eventually(lambda: results(aggregator, "late") == [("up", "Failed"), ("up", "Succeed")] and replicas("late") == 4)

    kubectl(
        "apply",
        "--server-side",
        "--force-conflicts",
        "--field-manager",
        "argocd-controller",
        "-f",
        "-",
        stdin=json.dumps(idle("web", 2)),
    )
    (undone,) = eventually(lambda: aggregator.items("findings", type="schedule-undone"))
    assert "argocd-controller has made that 2" in undone["message"] and "ignoreDifferences" in undone["advice"]
    check_in_browser(tmp_path, ["--server", aggregator.url], {"/schedules": ["Succeeded", "Skipped", "Failed"]})


def test_the_hpa_table_holds(enforce):
    enforce(*[each for i, row in enumerate(HPA_TABLE) for each in (idle(f"w{i}", row[1]), hpa(f"w{i}", *row[2]))])
    create(*[schedule(f"w{i}", at_once(row[0]), kind="HorizontalPodAutoscaler") for i, row in enumerate(HPA_TABLE)])
    eventually(lambda: all(it["status"]["jobs"][0]["lastResult"] == "Succeed" for it in get("cronhpa")["items"]))
    for i, (*_, bounds, size) in enumerate(HPA_TABLE):
        spec = get("hpa", f"w{i}")["spec"]
        assert ((spec["minReplicas"], spec["maxReplicas"]), replicas(f"w{i}")) == (bounds, size)


def test_anything_with_a_scale_subresource(enforce):
    create(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "geese.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Namespaced",
                "names": {"kind": "Goose", "plural": "geese"},
                "versions": [
                    {
                        "name": "v2",
                        "served": True,
                        "storage": True,
                        "subresources": {
                            "scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}
                        },
                        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                    }
                ],
            },
        }
    )
    enforce()
    create(
        {"apiVersion": "example.com/v2", "kind": "Goose", "metadata": {"name": "g"}, "spec": {"replicas": 1}},
        schedule("g", at_once(6), scaleTargetRef={"apiVersion": "example.com/v1", "kind": "Goose", "name": "g"}),
    )
    eventually(lambda: replicas("g", "goose") == 6)


def test_a_missed_firing_is_applied_once_even_with_the_database_lost(enforce, programs):
    aggregator = enforce(idle("web", 1), idle("once", 1))
    create(
        schedule("web", job("first", soon(12), 7), job("second", soon(13), 3)),
        schedule("once", at_once(5)),
    )
    eventually(lambda: get("cronhpa", "once")["status"]["jobs"][0]["done"])
    last_due = eventually(lambda: seconds_of(get("cronhpa", "web")["status"]["jobs"][1]["nextTime"]))
    aggregator.kill()
    kubectl("scale", "deployment", "once", "--replicas", 2)
    eventually(lambda: time.time() > last_due)
    assert replicas("web") == 1
    aggregator.start()
    eventually(lambda: get("cronhpa", "web")["status"]["jobs"][1]["lastResult"] == "Succeed")
    assert (replicas("web"), results(aggregator, "web")) == (3, [("first", "Skipped"), ("second", "Succeed")])

    aggregator.kill()
    kubectl("scale", "deployment", "web", "--replicas", 2)
    kubectl(
        "patch",
        "cronhpa",
        "web",
        "--type",
        "json",
        "-p",
        json.dumps([{"op": "add", "path": "/spec/jobs/-", "value": job("past", soon(-2), 8)}]),
    )
    fresh = programs.aggregator("--kubeconfig", KUBECONFIG, "--enforce", "scaling")
    eventually(lambda: len(get("cronhpa", "web")["status"]["jobs"]) == 3)
    assert all(seconds_of(it["nextTime"]) > time.time() for it in get("cronhpa", "web")["status"]["jobs"])
    assert (replicas("web"), replicas("once"), fresh.items("firings")) == (2, 2, [])


def test_a_firing_in_an_api_outage_is_retried(enforce):
    aggregator = enforce(idle("web", 1))
    create(schedule("web", job("j", soon(10), 3)))
    eventually(lambda: get("cronhpa", "web")["status"])
    (LAB / "apiserver.hold").touch()
    cluster("restart", "apiserver")
    eventually(lambda: results(aggregator, "web") == [("j", "Failed")])
    (LAB / "apiserver.hold").unlink()
    await_api_server()
    eventually(
        lambda: get("cronhpa", "web")["status"]["jobs"][0]["lastResult"] == "Succeed" and replicas("web") == 3, 60
    )


def test_without_enforce_it_only_records(crds, aggregator):
    # Creating an object of a CRD that was just installed takes seconds, so a fixed time could pass before it exists.
    create(idle("web", 1), schedule("web", at_once(3)))
    (firing,) = eventually(lambda: aggregator.items("firings"))
    assert (firing["result"], firing["replicasBefore"], firing["replicas"]) == ("DryRun", 1, 3)
    assert replicas("web") == 1 and "status" not in get("cronhpa", "web")


def test_a_forecast_comes_true_and_the_last_subset_empties_first(enforce):
    add_nodes(
        pool("fixed-1", "fixed", cpu="3"), pool("elastic-1", "elastic", cpu="2"), pool("elastic-2", "elastic", cpu="2")
    )
    aggregator = enforce(policy("web", subset("fixed", maxReplicas=3), subset("elastic")))
    create(deployment("web", 1, CORE))
    await_split(60, fixed=1)
    create(schedule("web", job("up", soon(10), 10), job("down", soon(22), 4)))
    up, down = eventually(lambda: aggregator.items("forecast", until="1h"))
    assert [up[key] for key in ("verdict", "pending", "subsets", "nodesNeeded")] == [
        "needs-nodes",
        3,
        {"fixed": 3, "elastic": 4},
        2,
    ]
    assert "3 of 10 won't fit" in run("allot", "forecast", "--kubeconfig", KUBECONFIG).stdout
    await_split(**up["subsets"], waiting=3)
    assert down["subsets"] == {"fixed": 3, "elastic": 1}
    await_split(**down["subsets"])


def test_vendors_kinds_act_only_with_their_switch(enforce):
    def vendors(manifest, group):
        text = json.dumps(manifest).replace("allot.dev", group).replace("v1alpha1", "v1beta1")
        return json.loads(text)

    groups = {
        "resourcepolicies": "scheduling.vke.volcengine.com",
        "cronhorizontalpodautoscalers": "autoscaling.kce.ksyun.com",
    }
    create(
        *[
            vendors(yaml.safe_load((ROOT / f"chart/crds/{plural}.yaml").read_text()), group)
            for plural, group in groups.items()
        ]
    )
    try:
        add_nodes(pool("a-1", "a"), pool("b-1", "b"))
        aggregator = enforce(deployment("web", 0, CORE))
        create(
            vendors(policy("web", subset("a", maxReplicas=1), subset("b")), groups["resourcepolicies"]),
            vendors(schedule("web", job("j", "0/2 * * * * *", 3)), groups["cronhorizontalpodautoscalers"]),
        )
        time.sleep(3)  # Nothing signals that a firing will not be made.
        assert replicas("web") == 0
        aggregator.stop()
        aggregator.command[
            aggregator.command.index("--kubeconfig") + 1
        ] = KUBECONFIG  # The example's rights leave them out.
        aggregator.command.append("--vendor-crds")
        aggregator.start()
        eventually(lambda: replicas("web") == 3)
        await_split(a=1, b=2)
    finally:
        kubectl("delete", "crd", *[f"{plural}.{group}" for plural, group in groups.items()])
