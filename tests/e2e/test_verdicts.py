"""Changes to which a simpler model says yes, although the cluster says no."""
import pytest

from harness.api_server import ApiServer
from harness.objects import container, deployment, hpa, job, node, pod, pool, save, schedule
from harness.programs import run

CORE = container(requests={"cpu": "1"})
NODES = [node(name, labels={"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": name}) for name in "abcdefg"]


def named(kind, name, version="v1", **members):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "default"}, **members}


def running(name, where, owner="web", kind="ReplicaSet", main=CORE, **spec):
    made = pod(name, main, uid=name, nodeName=where, labels={"app": owner}, **spec)
    made["metadata"]["ownerReferences"] = [{"kind": kind, "name": owner, "controller": True}]
    return made


def web(replicas):
    return [deployment("web", replicas, CORE), *[running(f"web-{i}", "abcdefg"[i]) for i in range(replicas)]]


def causes(answer):
    return {cause["code"] for item in answer["items"] for pending in item["pending"] for cause in pending["causes"]}


def counts(answer):
    return [sum(len(item[action]) for item in answer["items"]) for action in ("add", "remove", "pending")]


def priority_class(name, value):
    return named("PriorityClass", name, "scheduling.k8s.io/v1", value=value)


def test_a_request_that_fits_no_node_makes_the_rollout_stick(ask):
    answer = ask([*NODES, *web(3)], [deployment("web", 3, container(requests={"cpu": "64"}))])
    assert (answer["verdict"], causes(answer), counts(answer)) == ("no", {"insufficient-resource"}, [0, 0, 1])
    (item,) = answer["items"]
    assert item["rollout"] == {"strategy": "RollingUpdate", "replicas": 3, "updated": 0, "complete": False}
    assert item["requests"] == {"before": {"cpu": 3000}, "after": {"cpu": 192000}}
    assert counts(ask([*NODES, *web(3)], [deployment("web", 3, CORE)])) == [0, 0, 0]


def test_a_new_image_alone_rolls_out(ask):
    answer = ask([*NODES, *web(3)], [deployment("web", 3, {**CORE, "image": "web:2"})])
    assert (answer["verdict"], counts(answer)) == ("yes", [3, 3, 0])


def test_a_pod_for_windows_must_keep_off_linux_nodes(ask):
    nodes = [node(system, labels={"kubernetes.io/os": system}) for system in ("linux", "windows")]
    assert ask(nodes, [pod("iis", os={"name": "windows"})])["verdict"] == "unknown"
    selecting = pod("iis", os={"name": "windows"}, nodeSelector={"kubernetes.io/os": "windows"})
    assert ask(nodes, [selecting])["verdict"] == "yes"


def stateful_set(storage="1Gi", claim_labels=None, **spec):
    metadata = {"name": "data", "labels": claim_labels}
    claims = [{"metadata": metadata, "spec": {"resources": {"requests": {"storage": storage}}}}]
    made = deployment("db", 0, CORE)
    return {**made, "kind": "StatefulSet", "spec": {**made["spec"], "volumeClaimTemplates": claims, **spec}}


@pytest.mark.parametrize(
    "changed, code, field",
    [
        (stateful_set("2Gi"), "immutable-field", "spec.volumeClaimTemplates"),
        (stateful_set(volumeClaimTemplates=[]), "immutable-field", "spec.volumeClaimTemplates"),
        (stateful_set(claim_labels={"chart": "db-2"}), "immutable-field", "spec.volumeClaimTemplates"),
        (stateful_set(serviceName="other"), "immutable-field", "spec.serviceName"),
        (stateful_set(podManagementPolicy="Parallel"), "immutable-field", "spec.podManagementPolicy"),
        ({**stateful_set(selector={"matchLabels": {"a": "b"}}), "kind": "ReplicaSet"}, "invalid-pod", "spec.selector"),
    ],
)
def test_the_api_server_refuses_the_workload_itself(ask, changed, code, field):
    assert ask([*NODES, stateful_set()], [stateful_set("1024Mi")])["verdict"] == "yes"
    answer = ask([*NODES, stateful_set()], [changed])
    (cause,) = answer["items"][0]["pending"][0]["causes"]
    assert (answer["verdict"], cause["code"], cause["subject"]) == ("no", code, field)


@pytest.mark.parametrize("policy, verdict", [("OrderedReady", "no"), ("Parallel", "yes")])
def test_an_evicted_pod_of_a_stateful_set_waits_for_an_unready_earlier_one(ask, policy, verdict):
    pods = [running(f"db-{i}", "ab"[i], "db", "StatefulSet") for i in range(2)]
    unready = [{"type": "PodScheduled", "status": "True"}, {"type": "Ready", "status": "False"}]
    pods[0]["status"] = {"conditions": unready}
    cluster = [*NODES, *pods, stateful_set(replicas=2, volumeClaimTemplates=[], podManagementPolicy=policy)]
    answer = ask(cluster, None, "--drain", "b")
    assert (answer["verdict"], causes(answer)) == (verdict, {"waits-for-earlier-pod"} if verdict == "no" else set())
    assert ask(cluster, None, "--drain", "a", "--drain", "b")["verdict"] == "yes"


def test_a_fit_that_depends_on_which_controller_is_first_is_unknown(ask):
    small, large = deployment("small", 2, CORE), deployment("large", 1, container(requests={"cpu": "4"}))
    for manifest in [small, large], [large, small]:
        answer = ask(NODES[:2], manifest)
        assert (answer["verdict"], [each["code"] for each in answer["unknown"]]) == ("unknown", ["depends-on-order"])
    assert ask(NODES[:3], [small, large])["verdict"] == "yes"


def test_a_daemon_sets_pod_is_spread_only_over_its_own_node(ask):
    spread = {"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "log"}}}
    spread["whenUnsatisfiable"] = "DoNotSchedule"
    old = [running(f"log-{name}", name, "log", "DaemonSet", topologySpreadConstraints=[spread]) for name in "ab"]
    new = deployment("log", 1, container(requests={"cpu": "2"}), kind="DaemonSet", topologySpreadConstraints=[spread])
    new["spec"]["updateStrategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    tainted = {**NODES[2], "spec": {"taints": [{"key": "dedicated", "effect": "NoSchedule"}]}}
    answer = ask([*NODES[:2], tainted, *old], [new])
    assert (answer["verdict"], counts(answer)) == ("yes", [2, 2, 0])


def test_a_fit_that_depends_on_a_tie_between_victims_is_unknown(ask):
    """The victim from the one node can move to the third, and the victim from the other can't."""
    whole = container(requests={"cpu": "4"})
    nodes = [node(name, labels={"pool": "fast"}) for name in "ab"] + [node("c")]
    urgent = pod("urgent", whole, priorityClassName="high", nodeSelector={"pool": "fast"})
    for free, pinned in "ab", "ba":
        victims = [running("free", free, "free", main=whole)]
        victims.append(running("pinned", pinned, "pinned", main=whole, nodeSelector={"pool": "fast"}))
        answer = ask([*nodes, priority_class("high", 9), *victims], [urgent])
        assert (answer["verdict"], [each["code"] for each in answer["unknown"]]) == ("unknown", ["depends-on-order"])


def test_a_quota_stops_new_replicas(ask):
    half = running("half", "a", "other", main=container(requests={"cpu": "500m"}))
    cluster = [*NODES, *web(7), half, named("ResourceQuota", "team", spec={"hard": {"requests.cpu": "10"}})]
    answer = ask(cluster, [deployment("web", 13, CORE)])
    assert (answer["verdict"], causes(answer), counts(answer)) == ("no", {"quota-exceeded"}, [2, 0, 4])
    assert not any(pending["created"] for pending in answer["items"][0]["pending"])
    assert ask(cluster, None, "--workload", "web", "--max")["items"][0]["max"] == 2


@pytest.mark.parametrize(
    "rule, workload, code",
    [
        (
            named("LimitRange", "small", spec={"limits": [{"type": "Container", "max": {"cpu": "500m"}}]}),
            deployment("web", 1, container(limits={"cpu": "1"})),
            "limit-range",
        ),
        (priority_class("high", 9), deployment("web", 1, priorityClassName="hihg"), "priority-class-missing"),
    ],
)
def test_admission_refuses_the_pods(ask, rule, workload, code):
    answer = ask([*NODES, rule], [workload])
    assert (answer["verdict"], causes(answer), counts(answer)) == ("no", {code}, [0, 0, 1])


def test_a_volume_holds_its_pod_in_its_zone(ask):
    in_zone = {"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["a"]}]}
    data = {"name": "v", "persistentVolumeClaim": {"claimName": "data"}}
    cluster = [
        *NODES,
        named("PersistentVolume", "disk", spec={"nodeAffinity": {"required": {"nodeSelectorTerms": [in_zone]}}}),
        named("PersistentVolumeClaim", "data", spec={"volumeName": "disk"}),
        running("db-0", "a", "db", "StatefulSet", volumes=[data]),
    ]
    answer = ask(cluster, None, "--drain", "a")
    assert answer["verdict"] == "no" and "volume-node-affinity" in causes(answer)


def test_budgets_that_cannot_be_listed_make_a_drain_unknown(tmp_path):
    with ApiServer() as server:
        server.lists["/api/v1/nodes"] += NODES
        server.lists["/api/v1/pods"].append(running("web-0", "a"))
        config = server.kubeconfig(tmp_path / "config")
        assert run("allot", "place", "--drain", "a", "--kubeconfig", config).returncode == 0
        server.fault = lambda path, _: (500, {}) if path.endswith("/poddisruptionbudgets") else None
        done = run("allot", "place", "--drain", "a", "--kubeconfig", config)
        assert done.returncode == 4 and "PodDisruptionBudget" in done.stdout + done.stderr
        assert run("allot", "place", "--drain", "b", "--kubeconfig", config).returncode == 0


def test_an_hpa_sets_the_replicas(ask):
    helm = [deployment("web", None, CORE), hpa("web", 4, 40)]
    assert counts(ask(NODES, helm)) == [4, 0, 0]
    assert counts(ask([*NODES, *web(5)], helm)) == [0, 0, 0]
    assert counts(ask([*NODES, *web(5)], helm, "--hpa-max")) == [23, 0, 12]
    assert counts(ask([*NODES, *web(5), hpa("web", 4, 6)], None, "--hpa-max")) == [1, 0, 0]
    assert counts(ask([*NODES, *web(5)], [hpa("web", 7, 9)])) == [2, 0, 0]


def test_a_new_node_runs_a_daemon_set_that_has_no_pod_yet(ask, tmp_path):
    big = {"pool": "big"}
    daemons = deployment("driver", None, container(requests={"cpu": "2"}), kind="DaemonSet", nodeSelector=big)
    large = deployment("train", 4, container(requests={"cpu": "4"}), nodeSelector=big)
    like = save(tmp_path / "big.yaml", pool("big", "big", cpu="8"))
    assert ask([*NODES, daemons], [large], "--like", like)["nodesNeeded"] == 4
    assert ask(NODES, [large, daemons], "--like", like)["nodesNeeded"] == 4


def test_a_node_is_held_for_a_nominated_pod(ask):
    large = container(requests={"cpu": "3"})
    nominee = pod("urgent", large, uid="u", priority=9, status={"phase": "Pending", "nominatedNodeName": "a"})
    answer = ask([NODES[0], nominee, pod("next", large, uid="n")], None, "default/next", name="why")
    assert (answer["verdict"], answer["items"][0]["reasons"]) == ("no", ["Insufficient cpu"])


def test_a_pod_that_preempts_names_its_victims(ask):
    cluster = [NODES[0], priority_class("high", 9), running("spare", "a", "spare", priority=-1)]
    answer = ask(cluster, [pod("urgent", container(requests={"cpu": "4"}), priorityClassName="high")])
    assert answer["verdict"] == "yes"
    assert answer["items"][0]["preempt"] == [{"namespace": "default", "pod": "spare", "node": "a"}]


@pytest.mark.parametrize(
    "more, spec, verdict, firing",
    [
        ([], {}, "yes", "fits"),
        ([priority_class("high", 9)], {"priorityClassName": "hihg"}, "no", "cant-fit"),
        ([], {"schedulerName": "other"}, "unknown", "unknown"),
        ([running("old", "a", "old", priority=-1)], {"priority": 9}, "yes", "fits"),
        ([running("old", "a", "old")], {"priority": 9}, "no", "needs-nodes"),
    ],
)
def test_a_forecast_takes_the_same_way(ask, more, spec, verdict, firing):
    cluster = [NODES[0], *more, deployment("web", 0, CORE, **spec), schedule("web", job("up", "0 0 * * * *", 4))]
    answer = ask(cluster, None, "--until", "1h", name="forecast")
    assert (answer["verdict"], answer["items"][0]["verdict"]) == (verdict, firing)
    assert bool(answer["unknown"]) == (verdict == "unknown")
