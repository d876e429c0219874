"""Recommendations for random workloads, limit ranges and quotas, applied to a real control plane.

PATCH_CASES sets the number of namespaces.
"""
import functools
import os
import time
from collections import Counter

from harness.control_plane import ControlPlane
from harness.differential.mirror import Mirror, name_of
from harness.differential.plan_pool import PlanPool
from harness.differential.random_pool import chance, namespaced
from harness.differential.settling import incomplete_workloads, unbound_pods
from harness.differential.stand_ins import react
from harness.history import cgroups_of, send
from harness.lab import KUBECONFIG, create, get, kubectl
from harness.live_sizing import workload
from harness.objects import node, report
from harness.programs import MI, allot, eventually, run
from harness.stores import prometheus

CASES = int(os.environ.get("PATCH_CASES", 6))


def add_bounds(pool):
    rng = pool.rng
    if chance(rng, 0.7):
        bounds = {"type": rng.choice(["Container", "Container", "Pod"]), "min": {"cpu": "150m", "memory": "64Mi"}}
        bounds["max"] = {"cpu": rng.choice(["2", "6"]), "memory": rng.choice(["2Gi", "8Gi"])}
        if chance(rng, 0.4):
            bounds["maxLimitRequestRatio"] = {"cpu": "2", "memory": "2"}
        pool.plane.create(namespaced(pool.name, "v1", "LimitRange", "bounds", spec={"limits": [bounds]}))
    if chance(rng, 0.6):
        hard = {"requests.cpu": str(rng.randint(9, 14)), "limits.memory": f"{rng.randint(22, 34)}Gi"}
        pool.plane.create(namespaced(pool.name, "v1", "ResourceQuota", "quota", spec={"hard": hard}))


def add_workloads(pool):
    for index in range(4):
        made = pool.workload(
            f"app{index}",
            pool.rng.randint(1, 2),
            pool.rng.choice([400, 700]),
            kind=pool.rng.choice(["Deployment", "Deployment", "StatefulSet"]),
        )
        resources = made["spec"]["template"]["spec"]["containers"][0]["resources"]
        resources["limits"] = resources["requests"] | pool.rng.choice([{}, {"cpu": "800m"}])
        pool.plane.create(made)


def report_use(pool, pods):
    use = {app: (pool.rng.choice([1, 200, 900, 3500]), pool.rng.choice([1, 500, 1900, 7000]) * MI) for app in range(4)}
    cgroups = [
        each
        for pod in pods
        if name_of(pod).startswith("app")
        for each in cgroups_of(pod["metadata"]["uid"], *use[int(name_of(pod)[3])])
    ]
    for age in 30, 20, 10:
        send(pool.aggregator, report(pool.name + "-n0", time.time() - age, cgroups))


def test_every_patch_is_accepted_and_its_pods_schedule(programs, tmp_path, figure):
    verdicts = Counter()
    with ControlPlane(tmp_path) as plane:
        plane.create({**node("closed"), "spec": {"taints": [{"key": "closed", "effect": "NoSchedule"}]}})
        mirror = Mirror(plane, functools.partial(react, plane))
        aggregator = programs.aggregator("--kubeconfig", plane.kubeconfig)
        for seed in range(CASES):
            with PlanPool(plane, mirror, aggregator, tmp_path, f"sized-{seed}") as pool:
                add_workloads(pool)
                pool.settle()
                add_bounds(pool)
                report_use(pool, pool.settle().all("Pod"))
                flags = ["recommend", "-n", pool.name, "--min-history", "15s", "-s", aggregator.url]
                flags += ["--requests-only"] * chance(pool.rng, 0.2)
                workloads = allot(*flags)["workloads"]
                verdicts.update(each["verdict"] for each in workloads if each["verdict"])
                done = pool.carry_out("set -e\n" + run("allot", *flags, "--patch").stdout)
                assert done.returncode == 0, done.stderr
                after = pool.settle()
                assert not unbound_pods(after) and not incomplete_workloads(after), (pool.name, workloads)
    assert verdicts["yes"] >= CASES // 2
    figure(f"verdicts: {dict(verdicts)}")


def test_recommendations_from_a_prometheus_that_scrapes_the_kubelet(tmp_path):
    busy = {"requests": {"cpu": "50m", "memory": "200Mi"}, "limits": {"cpu": "100m"}}
    holding = "dd if=/dev/zero bs=30M count=1 | sleep 9999"
    create(
        workload("web", "node-1", script=holding),
        workload("web-busy", "node-1", script="while :; do :; done", resources=busy),
    )
    context = kubectl("config", "current-context").strip()
    address = get("node", "node-1")["status"]["addresses"][0]["address"]
    scraped = {"job_name": "kubelet", "scheme": "https", "metrics_path": "/metrics/cadvisor", "scrape_interval": "5s"}
    scraped |= {"tls_config": {"insecure_skip_verify": True}, "static_configs": [{"targets": [f"{address}:10250"]}]}
    with prometheus(tmp_path / "prometheus", {"scrape_configs": [scraped]}) as store:
        flags = ["recommend", "--prometheus", store.url, "--window", "10m", "--min-history", "30s", "-n", "default"]
        flags += ["--kubeconfig", KUBECONFIG, "--context", context]

        def measured():
            answer = allot(*flags)
            assert [each["state"] for each in answer["items"]] == ["ready", "ready"]
            return answer["items"][1]["resources"]["cpu"]["lowerBound"] and answer

        answer = eventually(measured, 240, 3)
        idle, throttled = (each["resources"] for each in answer["items"])
        assert 30 * MI < idle["memory"]["peak"] < 40 * MI and idle["cpu"]["patchRequest"] < 50
        assert throttled["cpu"]["patchLimit"] >= 200 and throttled["memory"]["peak"] < 10 * MI
        assert "usage-from-prometheus" in [each["code"] for each in answer["notices"]]
        commands = run("allot", *flags, "--patch").stdout.splitlines()
        assert len(commands) == 2 and all(f"--context={context}" in each for each in commands)
