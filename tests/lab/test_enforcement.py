import json
import statistics
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import yaml

from harness.lab import KUBECONFIG, add_nodes, api, create, get, kubectl, refusing_updates
from harness.objects import container, deployment, domain, pod, policy, pool, subset
from harness.openapi import check
from harness.pools import GATE, PODS, admitted, await_split, split
from harness.programs import ROOT, allot, by, eventually

CORE = container(requests={"cpu": "1"})
SPOT = [{"key": "spot", "effect": "NoSchedule"}]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def scale(replicas):
    kubectl("scale", "deployment", "web", "--replicas", replicas)


def is_gating():
    """The webhook gates pods only once the placement controller has dealt with all that were gated."""
    return "schedulingGates" in admitted(pod("probe", labels={"app": "probe"}))


def test_fixed_fills_first_and_elastic_empties_first(enforce):
    add_nodes(pool("fixed-1", "fixed"), pool("fixed-2", "fixed"), pool("elastic-1", "elastic", SPOT, cpu="64"))
    aggregator = enforce(yaml.safe_load((ROOT / "examples/resource-policy.yaml").read_text()))
    create(deployment("web", 5, CORE))
    await_split(fixed=2, elastic=3)
    statuses = [
        {"name": "fixed", "replicas": 2, "missingReplicas": "0"},
        {"name": "elastic", "replicas": 3, "missingReplicas": "97"},
    ]
    eventually(lambda: get("resourcepolicy", "web")["status"]["policyStatuses"] == statuses)
    assert "fixed=2 elastic=3" in kubectl("get", "resourcepolicy", "web")
    eventually(
        lambda: "Goes to subset elastic of ResourcePolicy web: subset fixed is full" in kubectl("describe", "pods")
    )
    check("GET", "/api/v1/decisions", 200, aggregator.get("decisions"))
    assert [each["subset"] for each in allot("decisions", "--server", aggregator.url)["items"]] == ["fixed"] * 2 + [
        "elastic"
    ] * 3

    (foreseen,) = allot(
        "place", "-", "--replicas", 3, "--server", aggregator.url, stdin=json.dumps(deployment("web", 5, CORE))
    )["items"]
    assert [each["subset"] for each in foreseen["remove"]] == ["elastic", "elastic"]
    scale(3)
    await_split(fixed=2, elastic=1)

    scale(5)
    await_split(fixed=2, elastic=3)
    before = {each["metadata"]["name"] for each in api("GET", PODS)["items"]}
    kubectl("rollout", "restart", "deployment/web")
    eventually(lambda: split() and not before & {each["metadata"]["name"] for each in api("GET", PODS)["items"]}, 60)
    await_split(fixed=2, elastic=3)
    scale(2)
    await_split(fixed=2)


def test_ratios_hold_going_up_and_with_keep_ratio_down(enforce):
    add_nodes(pool("a-1", "a", cpu="64"), pool("b-1", "b", cpu="64"))
    enforce(
        policy("web", subset("a", maxReplicasRatio="0.6"), subset("b", maxReplicasRatio="0.4"), scaleIn="KeepRatio")
    )
    create(deployment("web", 10, CORE))
    await_split(a=6, b=4)

    def costliest_five():
        pods = api("GET", PODS)["items"]
        pods.sort(key=lambda each: int(each["metadata"]["annotations"]["controller.kubernetes.io/pod-deletion-cost"]))
        return sorted(each["spec"]["nodeName"] for each in pods[5:])

    eventually(lambda: costliest_five() == ["a-1"] * 3 + ["b-1"] * 2)
    scale(5)
    await_split(a=3, b=2)


def test_do_not_schedule_waits_and_goes_on_with_a_new_node(enforce):
    add_nodes(pool("fixed-1", "fixed", cpu="2"), pool("elastic-1", "elastic", cpu="64"))
    aggregator = enforce(
        policy("web", subset("fixed", maxReplicas=4, whenNotReachMax="DoNotSchedule"), subset("elastic"))
    )
    create(deployment("web", 6, CORE))
    await_split(fixed=2, waiting=2, gated=2)
    eventually(lambda: "later ones are closed" in kubectl("get", "events", "--field-selector", "reason=SubsetHeld"))
    held = by("action", aggregator.items("decisions"))["held"]
    assert "No subset" in aggregator.get(f"namespaces/default/pods/{held['pod']}/why")["summary"]
    aggregator.kill()
    aggregator.start()
    eventually(is_gating)
    assert split() == {"fixed": 2, "waiting": 2, "gated": 2}
    add_nodes(pool("fixed-2", "fixed", cpu="2"))
    await_split(fixed=4, elastic=2)


def test_with_its_switch_a_waiting_pod_is_replaced(enforce):
    add_nodes(pool("last-1", "last", cpu="64"))
    aggregator = enforce(policy("web", subset("scaling", provisionTimeout="2s"), subset("last")))
    create(deployment("web", 2, CORE), pod("bare", CORE, labels={"app": "web"}))
    await_split(waiting=3)
    aggregator.stop()
    aggregator.command.append("--replace-waiting-pods")
    aggregator.start()
    await_split(last=2, waiting=1)
    assert Counter(each["action"] for each in aggregator.items("decisions")) == {
        "waiting": 3,
        "replaced": 2,
        "placed": 2,
    }
    assert get("pod", "bare")


def test_the_pods_own_rules_and_gates_are_kept(enforce):
    add_nodes(pool("a-1", "a"), pool("b-1", "b"))
    enforce(policy("web", subset("a"), subset("b", tolerations=[{"key": "spot", "operator": "Exists"}])))
    terms = [
        {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [name]}]}
        for name in ("b-1", "x")
    ]
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": terms[0]}]}
    picky = pod(
        "picky",
        labels={"app": "web"},
        schedulingGates=[{"name": "example.com/theirs"}],
        tolerations=[{"key": "k", "value": "v"}],
        affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}, **preferred}},
    )
    picky["metadata"]["annotations"] = {"controller.kubernetes.io/pod-deletion-cost": "7"}
    create(picky)
    eventually(lambda: get("pod", "picky")["spec"]["schedulingGates"] == [{"name": "example.com/theirs"}])
    released = get("pod", "picky")
    narrowed = [{"matchExpressions": term["matchExpressions"] + subset("b")["nodeSelectorTerm"]} for term in terms]
    assert released["spec"]["affinity"]["nodeAffinity"] == {REQUIRED: {"nodeSelectorTerms": narrowed}, **preferred}
    assert {"k", "spot"} < {each["key"] for each in released["spec"]["tolerations"]}
    assert released["metadata"]["annotations"]["controller.kubernetes.io/pod-deletion-cost"] == "7"
    eventually(lambda: "deletion cost of its own" in get("resourcepolicy", "web")["status"]["problems"][0])

    daemon = pod("daemon", labels={"app": "web"})
    daemon["metadata"]["ownerReferences"] = [
        {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "d", "uid": "u", "controller": True}
    ]
    for exempt in (daemon, pod("pinned", labels={"app": "web"}, nodeName="a-1"), pod("other")):
        assert "schedulingGates" not in admitted(exempt)


def test_a_pod_that_cant_be_patched_holds_up_no_other(enforce):
    add_nodes(pool("a-1", "a"))
    enforce(policy("web", subset("a")), pod("frozen", namespace="kube-public", nodeSelector={"no": "node"}))

    def is_refused():
        done = kubectl("label", "pod", "frozen", "a=b", "-n", "kube-public", "--dry-run=server", check=False)
        return done.returncode != 0

    with refusing_updates("", "pods", "object.metadata.name != 'frozen'", is_refused):
        create(pod("frozen", labels={"app": "web"}))
        eventually(lambda: "SubsetRefused" in kubectl("describe", "pod", "frozen"))
        create(pod("other", labels={"app": "web"}))
        await_split(gated=1, a=1)
        assert "allot.dev/placement" in get("pod", "other")["metadata"]["annotations"]


def test_without_the_right_to_patch_pods_it_stops_gating(enforce):
    add_nodes(pool("a-1", "a"))
    enforce(policy("web", subset("a")))
    role = get("clusterrole", "allot-aggregator")
    role["rules"] = [rule for rule in role["rules"] if "pods" not in rule["resources"] or "patch" not in rule["verbs"]]
    api("PUT", "/apis/rbac.authorization.k8s.io/v1/clusterroles/allot-aggregator", role)
    account = "system:serviceaccount:allot:allot-aggregator"
    eventually(lambda: kubectl("auth", "can-i", "patch", "pods", "--as", account, check=False).returncode != 0)
    create(pod("web", labels={"app": "web"}))
    eventually(lambda: "SubsetRefused" in kubectl("describe", "pod", "web"))
    eventually(lambda: not is_gating())
    kubectl("apply", "-f", ROOT / "examples/rbac.yaml")
    await_split(a=1)
    eventually(is_gating)


def test_it_fails_open(enforce):
    add_nodes(pool("fixed-1", "fixed"))
    aggregator = enforce(policy("web", subset("fixed", maxReplicas=2)))
    template = deployment("web", 1, CORE, nodeSelector={"pool": "fixed"})
    aggregator.kill()
    create(template)
    await_split(fixed=1)
    slipped = api("GET", PODS)["items"][0]["metadata"]["name"]
    aggregator.start()
    eventually(is_gating)
    scale(3)
    await_split(fixed=2, gated=1)
    scale(1)
    await_split(fixed=1)
    assert api("GET", PODS)["items"][0]["metadata"]["name"] != slipped

    scale(4)
    await_split(fixed=2, gated=2)
    aggregator.kill()
    assert len(allot("release", "--kubeconfig", KUBECONFIG)["items"]) == 2
    await_split(fixed=4)


def test_without_enforce_nothing_is_changed(crds, aggregator):
    add_nodes(pool("fixed-1", "fixed"))
    status, _ = aggregator.request(
        "PUT", "/api/v1/namespaces/default/resourcepolicies/web", policy("web", subset("fixed"))
    )
    create(pod("gated", labels={"app": "web"}, schedulingGates=[GATE]))
    time.sleep(2)  # Nothing signals that a write will not be made.
    assert status == 200 and split() == {"gated": 1} and "status" not in get("resourcepolicy", "web")
    assert aggregator.request("DELETE", "/api/v1/namespaces/default/resourcepolicies/web")[0] == 200
    assert not get("resourcepolicies")["items"]


def test_an_enforced_domain_runs_on_the_stock_scheduler(enforce):
    add_nodes(pool("batch-1", "batch", cpu="64"), pool("other-1", "other", cpu="8"))
    volcano = container(image="volcanosh/vc-scheduler:v1", command=None, args=["--scheduler-name=served"])
    aggregator = enforce(
        yaml.safe_load((ROOT / "examples/scheduler-domain.yaml").read_text()),
        domain("served", "pool:x", enforce=True),
        pod("volcano", volcano, namespace="kube-public", nodeName="other-1"),
    )
    paper = {"nodeSelector": {"paper": "yes"}}
    create(
        *[pod(f"in-{i}", CORE, schedulerName="batch", **paper) for i in range(3)],
        *[pod(f"out-{i}", CORE, **paper) for i in range(2)],
        pod("observed", schedulerName="served"),
    )
    await_split(batch=3, other=2, waiting=1)
    assert get("pod", "observed")["spec"]["schedulerName"] == "served"
    eventually(
        lambda: [aggregator.items("domains")[0][key] for key in ("name", "nodes", "pods")] == ["batch", ["batch-1"], 3]
    )


def test_a_thousand_pods_with_a_crash_half_way(enforce, figure):
    bounds = {"a": 150, "b": 350, "c": 450}
    add_nodes(*[pool(f"{name}-{i}", name, pods="600") for name in bounds for i in range(2)])
    aggregator = enforce(policy("web", *[subset(name, maxReplicas=most) for name, most in bounds.items()]))
    watch = subprocess.Popen(["kubectl", "get", "--raw", PODS + "?watch=true"], stdout=subprocess.PIPE)
    created, released = {}, {}

    def follow():
        for line in watch.stdout:
            if b'"allot.dev/placement":' in line:
                released.setdefault(json.loads(line)["object"]["metadata"]["name"], time.time())

    threading.Thread(target=follow, daemon=True).start()

    is_back = threading.Event()

    def make(i):
        if i == 500:
            aggregator.kill()
            aggregator.start()
            eventually(is_gating, 120)
            is_back.set()
        if i > 700:  # However slow the restart, enough pods are left for the new aggregator.
            assert is_back.wait(150)
        created[f"p{i}"] = time.time()
        api("POST", PODS, pod(f"p{i}", labels={"app": "web"}, nodeSelector={"paper": "yes"}))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(make, range(1000)))

    def settled():
        pods = api("GET", PODS)["items"]
        marks = [each["metadata"].get("annotations", {}).get("allot.dev/placement") for each in pods]
        placed = Counter(json.loads(mark)["subset"] for mark in marks if mark)
        gated = sum(GATE in each["spec"].get("schedulingGates", []) for each in pods)
        held = Counter(each["spec"]["nodeName"][0] for each in pods if "schedulingGates" not in each["spec"])
        assert gated == 0 or all(held[name] >= most for name, most in bounds.items())
        return placed, gated

    placed, gated = eventually(settled, 120, 2)
    assert all(placed[name] <= most for name, most in bounds.items()) and placed.total() > 600
    watch.kill()
    assert sum(each["action"] == "placed" for each in aggregator.items("decisions", limit=5000)) >= placed.total()
    waits = sorted(when - created[name] for name, when in released.items())
    figure(
        f"{placed.total()} placed, {gated} held by full subsets, {1000 - placed.total() - gated} slipped through;"
        f" creation to release: median {statistics.median(waits):.2f} s, longest {waits[-1]:.2f} s"
    )
