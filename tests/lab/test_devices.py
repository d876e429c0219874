"""Resource claims, beside the real kube-scheduler."""
import json
import os
import random
import re
from collections import Counter

import pytest

from harness.lab import KUBECONFIG, Scheduler, add_nodes, api, create, kubectl, remove_nodes
from harness.objects import deployment, node, pod
from harness.programs import eventually, run

CASES = int(os.environ.get("DEVICE_CASES", 60))
CASES_PER_CLUSTER = 15
GROUP = "/apis/resource.k8s.io/v1"
PODS = "/api/v1/namespaces/default/pods"
PATHS = {
    "DeviceClass": f"{GROUP}/deviceclasses",
    "ResourceSlice": f"{GROUP}/resourceslices",
    "ResourceClaim": f"{GROUP}/namespaces/default/resourceclaims",
    "ResourceClaimTemplate": f"{GROUP}/namespaces/default/resourceclaimtemplates",
}


@pytest.fixture(autouse=True)
def no_devices_left():
    yield
    kubectl("delete", "deployments", "--all")
    clear_devices()


def clear_devices():
    for path in (f"{PODS}?gracePeriodSeconds=0", *PATHS.values()):
        api("DELETE", path)


def add(kind, name, spec):
    api("POST", PATHS[kind], {"metadata": {"name": name}, "spec": spec})


def selectors(*expressions):
    return [{"cel": {"expression": each}} for each in expressions]


def add_class(name, driver):
    add("DeviceClass", name, {"selectors": selectors(f'device.driver == "{driver}"')})


def add_slice(name, driver, devices, pool=None, generation=1, slices=1, **where):
    pool = {"name": pool or name, "generation": generation, "resourceSliceCount": slices}
    add("ResourceSlice", name, {"driver": driver, "pool": pool, "devices": devices, **where})


def requesting(*requests):
    return {"devices": {"requests": [{"name": f"r{i}", "exactly": each} for i, each in enumerate(requests)]}}


def claiming(*sources):
    return {"resourceClaims": [{"name": f"c{i}", **each} for i, each in enumerate(sources)]}


def place(*args, manifest=None):
    done = run("allot", "place", *args, "--kubeconfig", KUBECONFIG, "-o", "json", stdin=json.dumps(manifest))
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def random_devices(rng, prefix="d"):
    return [
        {
            "name": f"{prefix}{i}",
            "attributes": {
                "model": {"string": rng.choice("ab")},
                "cores": {"int": rng.randint(1, 4)},
                "common.example.com/fast": {"bool": rng.random() < 0.5},
            },
            "capacity": {"memory": {"value": rng.choice(["512Mi", "1Gi", "1100M", "2Gi"])}},
        }
        for i in range(rng.randint(1, 4))
    ]


def random_expression(rng, driver, depth=0):
    if depth < 2 and rng.random() < 0.35:
        left, right = (random_expression(rng, driver, depth + 1) for _ in range(2))
        return rng.choice([f"{left} && {right}", f"{left} || {right}", f"!({left})", f"({left} || {right})"])
    operator = rng.choice(["==", "!=", "<", "<=", ">", ">="])
    return rng.choice(
        [
            f'device.attributes["{driver}"].model == "{rng.choice("ab")}"',
            f"device.attributes['{driver}'].cores {operator} {rng.randint(2, 3)}",
            'device.attributes["common.example.com"].fast',
            f'device.capacity["{driver}"].memory.compareTo(quantity("1Gi")) {operator} 0',
            f'device.capacity["{driver}"].memory.isGreaterThan(quantity("1G"))',
        ]
    )


def random_claim(rng, drivers):
    def request():
        name = rng.choice(["gpu", "gpu", "gpu", "nic"])
        amount = rng.choice([{}, {}, {}, {}, {"count": 2}, {"allocationMode": "All"}])
        chosen = selectors(random_expression(rng, drivers[name])) if rng.random() < 0.6 else []
        return {"deviceClassName": drivers[name] if rng.random() < 0.97 else "absent", "selectors": chosen, **amount}

    return requesting(*[request() for _ in range(rng.choice([1, 1, 2, 3]))])


def make_cluster(rng, prefix):
    """Each cluster has drivers of its own, so that it need not wait for the last one's claims to go."""
    drivers = {name: f"{name}.{prefix}.example.com" for name in ("gpu", "nic")}
    for driver in drivers.values():
        add_class(driver, driver)
    for number in range(5):
        name = f"{prefix}-{number}"
        add_nodes(node(name, labels={"rack": f"r{number % 2}", "host": name}))
        shape = rng.choice(["one", "one", "one", "two", "outdated", "none"])
        if shape != "none":
            slices = 2 if shape == "two" else 1
            add_slice(name, drivers["gpu"], random_devices(rng), generation=2, slices=slices, nodeName=name)
        if shape in ("two", "outdated"):
            generation = 2 if shape == "two" else 1
            add_slice(f"{name}-b", drivers["gpu"], random_devices(rng, "e"), name, generation, 2, nodeName=name)
    rack = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "rack", "operator": "In", "values": ["r0"]}]}]}
    add_slice(f"{prefix}-rack", drivers["nic"], random_devices(rng), nodeSelector=rack)
    add_slice(f"{prefix}-all", drivers["nic"], random_devices(rng), allNodes=True)
    for number in range(3):
        add("ResourceClaim", f"{prefix}-shared-{number}", random_claim(rng, drivers))
    for number in range(CASES_PER_CLUSTER):
        add("ResourceClaimTemplate", f"{prefix}-{number}", {"spec": random_claim(rng, drivers)})


def explain(aggregator, manifest):
    manifest = {**manifest, "spec": {**manifest["spec"], "schedulerName": "default-scheduler"}}
    answer = aggregator.request("POST", "/api/v1/placements?explain=true", manifest)[1]
    assert not answer.get("unknown"), answer
    return answer["items"][0]


def await_cluster(aggregator, prefix):
    """Whoever can place a pod that needs the newest object of each kind has seen all the others."""
    name, driver = f"{prefix}-canary", f"canary.{prefix}.example.com"
    add_class(name, driver)
    add_slice(name, driver, [{"name": "d"}], nodeName=f"{prefix}-4")
    add("ResourceClaimTemplate", name, {"spec": requesting({"deviceClassName": name})})
    manifest = pod(name, schedulerName="oracle", **claiming({"resourceClaimTemplateName": name}))
    eventually(lambda: explain(aggregator, manifest)["feasible"], pause=0.02)
    api("POST", PODS, manifest)
    eventually(lambda: api("GET", f"{PODS}/{name}")["spec"]["nodeName"], pause=0.02)


def await_claims(aggregator, name):
    """Once the aggregator knows a new claim, it knows of every allocation before it."""
    add("ResourceClaim", name, {})
    eventually(lambda: explain(aggregator, pod(name, **claiming({"resourceClaimName": name})))["feasible"], pause=0.01)


def random_pod(rng, prefix, number):
    own = {"resourceClaimTemplateName": f"{prefix}-{number}"}
    shared = {"resourceClaimName": f"{prefix}-shared-{rng.randint(0, 2)}"}
    racks = {"rack": rng.choice(["r0", "r1"])} if rng.random() < 0.2 else {}
    return pod(
        f"{prefix}-pod-{number}",
        schedulerName="oracle",
        nodeSelector={"paper": "yes", **racks},
        **claiming(*rng.choice([[own], [own], [own], [shared], [shared], [own, shared]])),
    )


def outcome_of(name):
    """The node that it was bound to, or the scheduler's refusal."""
    found = api("GET", f"{PODS}/{name}")
    return found["spec"].get("nodeName") or found["status"]["conditions"][0]["message"]


def test_fits_and_reasons_agree_with_the_scheduler(aggregator, tmp_path, figure):
    rng, outcomes = random.Random(int(os.environ.get("DEVICE_SEED", 13))), Counter()
    config = {"profiles": [{"schedulerName": "oracle"}]}
    with Scheduler(tmp_path, config, "--vmodule", "schedule_one=10") as oracle, open(oracle.log) as log:
        for case in range(CASES):
            prefix, number = f"n{case // CASES_PER_CLUSTER}", case % CASES_PER_CLUSTER
            if number == 0:
                clear_devices()
                remove_nodes()
                make_cluster(rng, prefix)
                await_cluster(aggregator, prefix)
            manifest = random_pod(rng, prefix, number)
            name = manifest["metadata"]["name"]
            await_claims(aggregator, f"before-{name}")
            ours = explain(aggregator, manifest)

            api("POST", PODS, manifest)
            theirs = eventually(lambda: outcome_of(name), pause=0.01)
            if " " not in theirs:
                scored = re.findall(rf'final score for pod" .*pod="\S+/{name}" node="(\S+)"', log.read())
                assert set(ours["feasible"]) == set(scored or [theirs]), manifest
                outcomes["fits"] += 1
                continue
            api("DELETE", f"{PODS}/{name}")
            assert ours["feasible"] == [], (theirs, manifest)
            reasons = ours["pending"][0]["reasons"]
            listed = re.match(r"0/6 nodes are available: (.*?)\.( |$)", theirs)[1]
            counts = {words: int(count or 0) for count, words in re.findall(r"(?:(\d+) )?(.+?)(?:, |$)", listed)}
            assert reasons == counts, (theirs, manifest)
            outcomes.update(re.sub(r"^request \w+: ", "", words) for words in counts if "node(s)" not in words)
    figure(f"{CASES} pods with claims agree: {dict(outcomes)}")
    # The scheduler's choice among equal nodes is random, so the rarer reasons need not come up.
    assert min(outcomes["fits"], outcomes["cannot allocate all claims"]) > CASES / 10, outcomes


def test_replicas_and_a_drain_come_out_as_we_say():
    add_class("gpu", "gpu.example.com")
    for name, count in (("small", 3), ("large", 5)):
        add_nodes(node(name))
        add_slice(name, "gpu.example.com", [{"name": f"d{i}"} for i in range(count)], nodeName=name)
    add("ResourceClaimTemplate", "pair", {"spec": requesting({"deviceClassName": "gpu", "count": 2})})
    manifest = deployment("train", 4, **claiming({"resourceClaimTemplateName": "pair"}))

    def nodes_of_pods():
        pods = api("GET", PODS)["items"]
        assert all(each["status"]["conditions"] for each in pods)
        return Counter(each["spec"].get("nodeName") for each in pods)

    (ours,) = place("-", manifest=manifest)["items"]
    assert Counter(each["node"] for each in ours["add"]) == {"small": 1, "large": 2} and len(ours["pending"]) == 1
    create(manifest)
    eventually(lambda: nodes_of_pods() == {"small": 1, "large": 2, None: 1})
    assert place("-", "--like", "small", manifest=manifest)["nodesNeeded"] == 1

    kubectl("scale", "deployment/train", "--replicas", 3)
    eventually(lambda: nodes_of_pods() == {"small": 1, "large": 2})
    assert not place("--drain", "small")["fits"]

    # A device on the network comes free with the evicted pod, and its replacement can take it.
    add_class("nic", "nic.example.com")
    add_slice("network", "nic.example.com", [{"name": "only"}], allNodes=True)
    add("ResourceClaimTemplate", "nic", {"spec": requesting({"deviceClassName": "nic"})})
    kubectl("delete", "deployment/train")
    create(deployment("router", 1, nodeSelector={"paper": "yes"}, **claiming({"resourceClaimTemplateName": "nic"})))
    eventually(lambda: nodes_of_pods() in ({"small": 1}, {"large": 1}))
    (first,) = nodes_of_pods()
    assert place("--drain", first)["fits"]
    kubectl("drain", first)
    eventually(lambda: nodes_of_pods() == {"small" if first == "large" else "large": 1})
