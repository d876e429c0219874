"""The node and the victims of a preemption, beside the real kube-scheduler's."""
import json
import os
import random
import re
from collections import Counter

import pytest

from harness.lab import KUBECONFIG, Scheduler, add_nodes, api, kubectl, refusing_updates, remove_nodes
from harness.objects import container, node, pod, stamp
from harness.pools import PODS, await_priority_class
from harness.programs import eventually, run

CASES = int(os.environ.get("PREEMPTION_CASES", 80))
CASES_PER_CLUSTER = 20
BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
CLASSES = "/apis/scheduling.k8s.io/v1/priorityclasses"
# A victim of the lowest priority adds nothing to the sum, which lets the number of victims decide.
PRIORITIES = {"lowest": -(2**31), "low": -5, "zero": 0, "middle": 10, "high": 100, "patient": 100}
APPS, KEYS = "abcd", ["zone", "kubernetes.io/hostname"]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
RULES = ["fewest violations", "lowest top priority", "lowest sum", "fewest victims", "latest start"]


@pytest.fixture
def priority_classes():
    for name, value in PRIORITIES.items():
        policy = "Never" if name == "patient" else "PreemptLowerPriority"
        api("POST", CLASSES, {"metadata": {"name": name}, "value": value, "preemptionPolicy": policy})
    await_priority_class(list(PRIORITIES)[-1])
    yield
    for name in PRIORITIES:
        api("DELETE", f"{CLASSES}/{name}")


def term(rng):
    return {"labelSelector": {"matchLabels": {"app": rng.choice(APPS)}}, "topologyKey": rng.choice(KEYS)}


def random_pod(rng, name, cpu, priority, chance, **spec):
    ports = [{"containerPort": 80, "hostPort": 81}] if rng.random() < chance else None
    anti_affinity = {REQUIRED: [term(rng)]} if rng.random() < chance / 2 else None
    return pod(
        name,
        container(requests={"cpu": str(cpu)}, ports=ports),
        labels={"app": rng.choice(APPS)},
        priorityClassName=priority,
        affinity={"podAntiAffinity": anti_affinity},
        **spec,
    )


def random_preemptor(rng, name):
    priority = rng.choice(["zero", *["middle"] * 3, *["high"] * 15, "patient"])
    made = random_pod(rng, name, rng.randint(1, 4), priority, 0.3, nodeSelector={"paper": "yes"})
    if rng.random() < 0.25:
        made["spec"]["topologySpreadConstraints"] = [{**term(rng), "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}]
    if rng.random() < 0.1:
        made["spec"]["affinity"]["podAffinity"] = {REQUIRED: [term(rng)]}
    return made


def add_resident(rng, name, node_name, cpu, priorities, started):
    made = random_pod(rng, name, cpu, rng.choice(priorities), 0.1, nodeName=node_name)
    made["metadata"]["labels"]["resident"] = "yes"
    terminating = rng.random() < 0.05
    if terminating:
        # kube-scheduler's dry run miscounts a terminating pod that a spread constraint selects, and so preempts twice.
        del made["metadata"]["labels"]["app"]
    api("POST", PODS, made)
    status = {"phase": "Running", "startTime": started, "conditions": [{"type": "Ready", "status": "True"}]}
    api("PATCH", f"{PODS}/{name}/status", {"status": status})
    if terminating:
        api("DELETE", f"{PODS}/{name}?gracePeriodSeconds=3600")


def make_full_cluster(rng, prefix):
    """Every pod has a start time of its own, since kube-scheduler breaks the last tie at random. One has none."""
    starts = [None, *(stamp(1_700_000_000 + second) for second in range(40))]
    rng.shuffle(starts)
    priorities = rng.choice([["lowest", "low", "zero", "middle", "high"], ["lowest", "zero"], ["low", "zero"]])
    for number in range(6):
        name, free = f"{prefix}-{number}", rng.randint(3, 6)
        add_nodes(node(name, str(free), labels={"kubernetes.io/hostname": name, "zone": f"z{number % 3}"}))
        while free > 0:
            cpu = min(rng.choice([1, 1, 2, 3]), free)
            add_resident(rng, f"{name}-{free}", name, cpu, priorities, starts.pop())
            free -= cpu
    apps = Counter(each["metadata"]["labels"].get("app") for each in api("GET", PODS)["items"])
    for app in rng.sample(APPS, rng.randint(0, 3)):
        spec = {"selector": {"matchLabels": {"app": app}}, "minAvailable": max(apps[app] - rng.choice([0, 0, 1, 2]), 0)}
        api("POST", BUDGETS, {"metadata": {"name": app}, "spec": spec})
        eventually(lambda: api("GET", f"{BUDGETS}/{app}")["status"]["currentHealthy"] == apps[app], pause=0.01)


def clear_cluster():
    for path in (BUDGETS, f"{PODS}?gracePeriodSeconds=0"):
        api("DELETE", path)
    remove_nodes()


def our_preemption(*source, manifest):
    done = run("allot", "place", "-", *source, "-o", "json", stdin=json.dumps(manifest))
    assert done.returncode in (0, 1), done.stderr + done.stdout
    (item,) = json.loads(done.stdout)["items"]
    victims = item.get("preempt", [])
    assert {each["node"] for each in victims} <= {each["node"] for each in item["add"]}
    return (victims[0]["node"], {each["pod"] for each in victims}) if victims else None


def their_preemption(log, manifest):
    """The node that the scheduler's first attempt chooses, if any, and the victims that it finds on each node."""
    name = manifest["metadata"]["name"]
    api("POST", PODS, {**manifest, "spec": {**manifest["spec"], "schedulerName": "oracle"}})
    eventually(lambda: api("GET", f"{PODS}/{name}")["status"]["conditions"], pause=0.005)
    api("DELETE", f"{PODS}/{name}?gracePeriodSeconds=0")
    attempt = log.read().split(f'"Attempting to schedule pod" pod="default/{name}"')[1]
    victims = {}
    for victim, node_name in re.findall(r'preemption victim on node.* pod="default/(\S+)" node="(\S+)"', attempt):
        victims.setdefault(node_name, set()).add(victim)
    chosen = re.search(r'the target node for the preemption is determined.* node="(\S+)"', attempt)
    return chosen and chosen[1], victims


def deciding_rule(victims_by_node, pods, budgets, priority):
    """The rule that leaves one of the nodes. It is only counted, and decides nothing in the test."""

    def importance(each):
        return -each["spec"]["priority"], each["status"].get("startTime", "now")

    def cost(node_name, names):
        allowed = {each["metadata"]["name"]: each["status"]["disruptionsAllowed"] for each in budgets}
        lower = [each for each in pods if each["spec"]["nodeName"] == node_name and each["spec"]["priority"] < priority]
        victims, violations = [], 0
        for each in sorted(lower, key=importance):
            app = each["metadata"]["labels"].get("app")
            allowed[app] = allowed.get(app, len(pods)) - 1
            if each["metadata"]["name"] in names:
                victims.append(each["spec"]["priority"])
                violations += allowed[app] < 0
        return violations, victims[0], sum(each + 2**31 for each in victims), len(victims)

    if len(victims_by_node) == 1:
        return "one candidate"
    best, second = sorted(cost(*each) for each in victims_by_node.items())[:2]
    return next((rule for rule, a, b in zip(RULES, best, second) if a != b), RULES[-1])


def is_refused():
    probe = '{"status": {"message": "probe"}}'
    done = kubectl("patch", "pod", "probe", "--subresource=status", "--dry-run=server", "-p", probe, check=False)
    return "refusing" in done.stderr


def test_node_and_victims_agree_with_the_scheduler(priority_classes, tmp_path, figure):
    rng, outcomes = random.Random(int(os.environ.get("PREEMPTION_SEED", 13))), Counter()
    api("POST", PODS, pod("probe", labels={"resident": "yes"}, nodeName="nowhere"))
    # The scheduler marks a victim before it deletes it. With that refused, one cluster serves many cases.
    unless = (
        "!has(object.metadata.labels) || !('resident' in object.metadata.labels) || !(has(object.status.message) || "
        "has(object.status.conditions) && object.status.conditions.exists(c, c.type == 'DisruptionTarget'))"
    )
    config = {"profiles": [{"schedulerName": "oracle"}]}
    with refusing_updates("", "pods/status", unless, is_refused), Scheduler(
        tmp_path, config, "--vmodule", "schedule_one=3,preemption=2,default_preemption=5"
    ) as oracle, open(oracle.log) as log:
        for first in range(0, CASES, CASES_PER_CLUSTER):
            clear_cluster()
            make_full_cluster(rng, f"n{first}")
            lists = [api("GET", path) for path in ("/api/v1/nodes", PODS, BUDGETS, CLASSES)]
            pods, budgets = lists[1]["items"], lists[2]["items"]
            if rng.random() < 0.5:  # As in a manifest, where Allot must work the status out.
                lists[2] = {**lists[2], "items": [{**each, "status": None} for each in budgets]}
            dump = tmp_path / "cluster.yaml"
            dump.write_text("\n---\n".join(map(json.dumps, lists)))

            manifests = [random_preemptor(rng, f"p{first + i}") for i in range(CASES_PER_CLUSTER)]
            answers = [our_preemption("-f", dump, manifest=manifest) for manifest in manifests]
            for manifest, ours in zip(manifests, answers):
                chosen, victims = their_preemption(log, manifest)
                assert ours == (chosen and (chosen, victims[chosen])), (manifest, victims, dump)
                priority = PRIORITIES[manifest["spec"]["priorityClassName"]]
                outcomes[deciding_rule(victims, pods, budgets, priority) if chosen else "no preemption"] += 1
    figure(f"{CASES} preemptions agree: {dict(outcomes)}")
    assert all(outcomes[rule] for rule in [*RULES, "one candidate", "no preemption"]), outcomes


def test_the_victims_that_we_name_are_the_pods_that_go(priority_classes):
    add_nodes(node("full", "4"))
    for name in ("low", "zero", "middle", "high"):
        api("POST", PODS, pod(name, container(requests={"cpu": "1"}), priorityClassName=name, nodeName="full"))
    manifest = pod("urgent", container(requests={"cpu": "2"}), priorityClassName="high", nodeSelector={"paper": "yes"})
    assert our_preemption("--kubeconfig", KUBECONFIG, manifest=manifest) == ("full", {"low", "zero"})
    api("POST", PODS, manifest)
    eventually(lambda: api("GET", f"{PODS}/urgent")["spec"]["nodeName"] == "full")
    assert {each["metadata"]["name"] for each in api("GET", PODS)["items"]} == {"middle", "high", "urgent"}
