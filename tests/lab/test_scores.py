"""Each plugin's score of each node, beside the one that the real kube-scheduler logs."""
import os
import random
import re
from collections import Counter, defaultdict

import pytest

from harness.lab import Scheduler, add_nodes, api, remove_nodes
from harness.objects import container, deployment, node, pod, pool
from harness.programs import eventually
from harness.random_cluster import PAPER, PREFERRED, REQUIRED, ZONE, random_scored_node, random_scored_pod

CASES = int(os.environ.get("SCORE_CASES", 120))
PODS_PER_CLUSTER = 40
NAMESPACES = ("default", "kube-public")
PLUGINS = {
    "ImageLocality",
    "InterPodAffinity",
    "NodeAffinity",
    "NodeResourcesBalancedAllocation",
    "NodeResourcesFit",
    "PodTopologySpread",
    "TaintToleration",
}
CONFIGURATION = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
LOG_FLAGS = ("--vmodule", "schedule_one=10,eventhandlers=3")


def weighted(**weights):
    return [{"name": name, "weight": weight} for name, weight in weights.items()]


def arguments(**by_plugin):
    return [{"name": name, "args": args} for name, args in by_plugin.items()]


RESOURCES = weighted(cpu=3, memory=1, **{"ephemeral-storage": 2, "example.com/gpu": 5})
SHAPE = [{"utilization": 10, "score": 0}, {"utilization": 40, "score": 9}, {"utilization": 85, "score": 2}]
LARGE = {"key": "size", "operator": "Gt", "values": ["5"]}
DEFAULT = [{"schedulerName": "stock"}]
CONFIGURED = [
    {
        "schedulerName": "packing",
        "plugins": {
            "multiPoint": {"enabled": [{"name": "TaintToleration"}, *weighted(ImageLocality=4)]},
            "score": {"enabled": weighted(NodeResourcesFit=5), "disabled": [{"name": "NodeAffinity"}]},
            "filter": {"enabled": [{"name": "PodTopologySpread"}], "disabled": [{"name": "NodeUnschedulable"}]},
        },
        "pluginConfig": arguments(
            NodeResourcesFit={
                "scoringStrategy": {"type": "MostAllocated", "resources": RESOURCES},
                "ignoredResources": ["example.com/gpu"],
            },
            NodeResourcesBalancedAllocation={"resources": [{"name": each["name"]} for each in RESOURCES]},
            InterPodAffinity={"hardPodAffinityWeight": 40},
        ),
    },
    {
        "schedulerName": "shaped",
        "pluginConfig": arguments(
            NodeResourcesFit={
                "scoringStrategy": {
                    "type": "RequestedToCapacityRatio",
                    "resources": RESOURCES,
                    "requestedToCapacityRatio": {"shape": SHAPE},
                }
            },
            PodTopologySpread={
                "defaultingType": "List",
                "defaultConstraints": [
                    {"topologyKey": ZONE, "maxSkew": 2, "whenUnsatisfiable": "ScheduleAnyway"},
                    {"topologyKey": "kubernetes.io/hostname", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule"},
                ],
            },
            NodeAffinity={
                "addedAffinity": {
                    REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [{"key": "disk", "operator": "Exists"}]}]},
                    PREFERRED: [{"weight": 33, "preference": {"matchExpressions": [LARGE]}}],
                }
            },
            InterPodAffinity={"ignorePreferredTermsOfExistingPods": True},
        ),
    },
]


def place(aggregator, profiles, manifest):
    """Allot's answer about one pod, once it has seen all pods that there are."""
    pods = {each["metadata"]["name"]: each["spec"].get("nodeName") for each in api("GET", "/api/v1/pods")["items"]}
    eventually(lambda: {each["name"]: each["node"] or None for each in aggregator.items("pods")} == pods, pause=0.005)
    body = {"apiVersion": "v1", "kind": "List", "items": [{**CONFIGURATION, "profiles": profiles}, manifest]}
    status, answer = aggregator.request("POST", "/api/v1/placements?explain=true", body)
    assert status == 200, answer
    return answer["items"][0]


def schedule(manifest):
    """The pod, once the scheduler has bound or refused it."""
    pods = f"/api/v1/namespaces/{manifest['metadata']['namespace']}/pods"
    api("POST", pods, manifest)

    def decided():
        found = api("GET", f"{pods}/{manifest['metadata']['name']}")
        return found["status"]["conditions"] and found

    return eventually(decided, 60, 0.005)


def reasons_of(refused):
    message = refused["status"]["conditions"][0]["message"].split(" preemption:")[0]
    counts = re.findall(r"(?:: |, )(\d+) (.+?)(?=, \d+ |\. |\.$)", message)
    return {words: int(count) for count, words in counts}


def logged_scores(text, name):
    """{node: {plugin: weighted score}}"""
    scores = defaultdict(dict)
    line = rf'Plugin scored node for pod" .*pod="\S+/{name}" plugin="(\w+)" node="(\S+)" score=(\d+)'
    for plugin, node_name, score in re.findall(line, text):
        scores[node_name][plugin] = int(score)
    return scores


def scores_by(plugin, scores):
    """A plugin that skips a pod gives it no score."""
    return {name: each.get(plugin, 0) for name, each in scores.items()}


def replace_nodes(aggregator, scheduler, nodes):
    """One more node is added last. Whoever has seen that one has seen all changes to the others."""
    for namespace in NAMESPACES:
        api("DELETE", f"/api/v1/namespaces/{namespace}/pods")
    remove_nodes()
    add_nodes(*nodes)
    last = f"after-{nodes[-1]['metadata']['name']}"
    api("POST", "/api/v1/nodes", node(last, labels={"paper": "yes"}))
    eventually(lambda: f'node="{last}"' in scheduler.log.read_text(), 60)
    eventually(lambda: last in {each["name"] for each in aggregator.items("nodes")})


@pytest.fixture
def selectors():
    """Services and controllers that select the random pods. The controllers are being deleted, so they do nothing."""
    made = []

    def add(path, manifest):
        made.append((f"{path}/{manifest['metadata']['name']}", api("POST", path, manifest)))

    for name, selector in (("app-a", {"app": "a"}), ("track-p", {"track": "p"}), ("b-q", {"app": "b", "track": "q"})):
        service = {"metadata": {"name": name}, "spec": {"selector": selector, "clusterIP": "None"}}
        add("/api/v1/namespaces/default/services", service)
    for app, kind in (("b", "ReplicaSet"), ("c", "StatefulSet"), ("d", "ReplicationController")):
        controller = deployment(app, 0, kind=kind)
        controller["metadata"]["finalizers"] = ["example.com/hold"]
        if kind == "ReplicationController":
            controller["apiVersion"], controller["spec"]["selector"] = "v1", {"app": app}
        group = "api/v1" if kind == "ReplicationController" else "apis/apps/v1"
        add(f"/{group}/namespaces/default/{kind.lower()}s", controller)
        api("DELETE", made[-1][0] + "?propagationPolicy=Background")
        api("PATCH", made[-1][0], {"spec": {"replicas": 1}})
    yield [each for _, each in made]
    for path, each in made:
        if each["kind"] == "Service":
            api("DELETE", path)
        else:
            api("PATCH", path, {"metadata": {"finalizers": None}})


def give_controller(manifest, selectors):
    metadata = manifest["metadata"]
    for each in selectors:
        if metadata["namespace"] == "default" and each["metadata"]["name"] == metadata["labels"]["app"]:
            identity = {key: each["metadata"][key] for key in ("name", "uid")}
            metadata["ownerReferences"] = [
                {"apiVersion": each["apiVersion"], "kind": each["kind"], **identity, "controller": True}
            ]


@pytest.mark.parametrize("profiles", [DEFAULT, CONFIGURED], ids=["default", "configured"])
def test_scores_equal_the_schedulers(profiles, selectors, aggregator, tmp_path, figure):
    rng = random.Random(13)
    outcomes, compared, non_zero, decisive = Counter(), Counter(), Counter(), Counter()
    with Scheduler(tmp_path, {"profiles": profiles}, *LOG_FLAGS) as scheduler, open(scheduler.log) as log:
        for case in range(CASES):
            if case % PODS_PER_CLUSTER == 0:
                replace_nodes(aggregator, scheduler, [random_scored_node(rng, f"n{case}-{i}") for i in range(12)])
            manifest = random_scored_pod(rng, f"p{case}", rng.choice(profiles)["schedulerName"])
            if rng.random() < 0.7:
                give_controller(manifest, selectors)
            ours, theirs = place(aggregator, profiles, manifest), schedule(manifest)

            chosen = theirs["spec"].get("nodeName")
            if not chosen:
                api("DELETE", f"/api/v1/namespaces/{manifest['metadata']['namespace']}/pods/p{case}")
                assert ours["pending"][0]["reasons"] == reasons_of(theirs), manifest
                outcomes["no node"] += 1
                continue
            scores = logged_scores(log.read(), f"p{case}")
            assert set(ours["feasible"]) == set(scores or [chosen]), manifest
            outcomes["scored" if scores else "one node"] += 1
            if not scores:
                continue

            for plugin in PLUGINS:
                by_node = scores_by(plugin, scores)
                assert scores_by(plugin, ours["scores"]) == by_node, (plugin, manifest)
                compared[plugin] += len(by_node)
                non_zero[plugin] += sum(score != 0 for score in by_node.values())
                decisive[plugin] += len(set(by_node.values())) > 1
            totals = {name: sum(each.values()) for name, each in scores.items()}
            best = sorted(name for name, total in totals.items() if total == max(totals.values()))
            assert chosen in best and ours["add"][0]["node"] == best[0], manifest

    figure(f"{CASES} pods agree: {dict(outcomes)}")
    for plugin in sorted(PLUGINS):
        counts = f"{compared[plugin]} scores, {non_zero[plugin]} of them not 0"
        figure(f"{plugin}: {counts}; they told nodes apart for {decisive[plugin]} pods")
    assert min(decisive[plugin] for plugin in PLUGINS) > CASES / 20


def test_a_node_is_held_for_its_nominated_pod(aggregator, tmp_path):
    def wants(name, cpu, priority_class, **spec):
        main = container(requests={"cpu": cpu}, limits={PAPER: 1})
        return pod(name, main, schedulerName="stock", priorityClassName=priority_class, **spec)

    with Scheduler(tmp_path, {"profiles": DEFAULT}, *LOG_FLAGS) as scheduler:
        replace_nodes(aggregator, scheduler, [pool("held", "p", cpu="4", **{PAPER: "9"})])
        # Without a kubelet, a victim that has a grace period never leaves.
        schedule(wants("victim", "2", "", terminationGracePeriodSeconds=3600))
        schedule(wants("urgent", "3", "system-cluster-critical"))
        eventually(lambda: api("GET", "/api/v1/namespaces/default/pods/urgent")["status"]["nominatedNodeName"])
        theirs = reasons_of(schedule(wants("small", "1", "")))
        assert theirs["Insufficient cpu"] >= 1
        assert place(aggregator, DEFAULT, wants("another", "1", ""))["pending"][0]["reasons"] == theirs

        api("DELETE", "/api/v1/namespaces/default/pods/small")
        api("DELETE", "/api/v1/namespaces/default/pods/urgent")
        assert place(aggregator, DEFAULT, wants("another", "1", ""))["add"][0]["node"] == "held"


def test_a_pod_that_names_its_node_gets_the_schedulers_reasons(aggregator, tmp_path):
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["named"]}]}
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}
    daemon = pod("daemon", container(requests={"cpu": "2"}), schedulerName="stock", affinity=affinity)
    with Scheduler(tmp_path, {"profiles": DEFAULT}, *LOG_FLAGS) as scheduler:
        replace_nodes(aggregator, scheduler, [pool("named", "p", cpu="1")])
        ours = place(aggregator, DEFAULT, daemon)
        assert ours["pending"][0]["reasons"] == reasons_of(schedule(daemon))
