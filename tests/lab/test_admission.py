"""What Allot says of a new pod or claim, beside what the real API server does with it in a dry run."""
import json
import os
import random
import re
from collections import Counter

import pytest

from harness.lab import KUBECONFIG, LAB, add_nodes, amount, api, get, kubectl
from harness.objects import container, deployment, node, pod, save
from harness.pools import await_priority_class
from harness.programs import allot, by, eventually
from harness.random_admission import PAGES, WIDGET, cluster_objects, named, random_limit_range, random_quota
from harness.random_admission import random_secured_pod, random_security_labels, random_sized_pod
from harness.roles import bearer

CASES = int(os.environ.get("ADMISSION_CASES", 600))
SEED = int(os.environ.get("ADMISSION_SEED", 1))
CASES_PER_NAMESPACE = 20

# Each rule, with the code that Allot must give and the words by which the API server's message is told apart.
RULES = {
    "priority class missing": ("priority-class-missing", "no PriorityClass with name"),
    "priority differs from its class": ("invalid-pod", "must not be provided in pod spec"),
    "runtime class missing": ("runtime-class-missing", r"RuntimeClass \S+ not found"),
    "runtime class conflicts": ("invalid-pod", "Overhead|conflict: runtimeClass"),
    "service account missing": ("service-account-missing", "error looking up service account"),
    "pod-level resources": ("invalid-pod", r"is invalid: \[?spec\.resources"),
    "invalid resources": ("invalid-pod", r"is invalid: \[?spec\.\w+\[\d\]\.(resources|name)"),
    "container bound": ("limit-range", r"forbidden: \[?\w+ \S+ usage per Container"),
    "pod bound": ("limit-range", r"forbidden: \[?\w+ \S+ usage per Pod"),
    "ratio": ("limit-range", "max limit to request ratio"),
    "quota needs a value": ("quota-needs-value", "must specify"),
    "quota exceeded": ("quota-exceeded", "exceeded quota"),
    "pod security": ("pod-security", "violates PodSecurity"),
}
SECURITY_CHECKS = [
    "forbidden AppArmor profile",
    "non-default capabilities",
    "host namespaces",
    "hostPath volumes",
    "hostPort",
    "probe or lifecycle host",
    "privileged",
    "procMount",
    "seLinuxOptions",
    "seccompProfile",
    "forbidden sysctls",
    "hostProcess",
    "allowPrivilegeEscalation != false",
    "unrestricted capabilities",
    "restricted volume types",
    "runAsNonRoot != true",
    "runAsUser=0",
]


def path_of(manifest):
    version, namespace = manifest["apiVersion"], manifest["metadata"].get("namespace")
    plural = manifest["kind"].lower() + ("es" if manifest["kind"].endswith("s") else "s")
    return f"/{'apis' if '/' in version else 'api'}/{version}/{f'namespaces/{namespace}/' if namespace else ''}{plural}"


def post(manifest, query=""):
    return api("POST", path_of(manifest) + query, manifest)


def their_refusal(manifest, query="?dryRun=All"):
    """The API server's message, or None where it admits the object."""
    try:
        post(manifest, query)
    except AssertionError as refused:
        status = refused.args[0]
        assert status["code"] in (403, 404, 422), status
        return status["message"]


def our_refusals(aggregator, *manifests):
    """{text: code} of the reasons for which a pod is not created."""
    status, answer = aggregator.request(
        "POST", "/api/v1/placements", {"apiVersion": "v1", "kind": "List", "items": manifests}
    )
    assert status == 200 and answer["verdict"] != "unknown", answer
    refused = [each for item in answer["items"] for each in item["pending"] if not each["created"]]
    assert not refused or answer["verdict"] == "no"
    return {cause["text"]: cause["code"] for each in refused for cause in each["causes"]}


def remove_namespace(name):
    """The namespace controller would take minutes for all of them, and slow down the tests that follow."""
    path = f"/api/v1/namespaces/{name}"
    api("DELETE", path)
    for plural in "pods", "persistentvolumeclaims", "resourcequotas", "limitranges", "serviceaccounts", "configmaps":
        api("DELETE", f"{path}/{plural}")
    for plural in "roles", "rolebindings":
        api("DELETE", f"/apis/rbac.authorization.k8s.io/v1/namespaces/{name}/{plural}")
    api("PUT", f"{path}/finalize", {**api("GET", path), "spec": {}})


@pytest.fixture
def namespaces(cleanup):
    """Makes a namespace that has its service accounts."""

    def make(name, labels=None):
        post({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        cleanup.callback(remove_namespace, name)
        for account in "default", "builder":
            try:
                post(named("v1", "ServiceAccount", account, name))
            except AssertionError as refused:
                assert refused.args[0]["reason"] == "AlreadyExists"  # The controller was quicker.

    classes = [each["metadata"]["name"] for each in cluster_objects() if each["kind"] == "PriorityClass"]
    for each in cluster_objects():
        post(each)
        cleanup.callback(api, "DELETE", f"{path_of(each)}/{each['metadata']['name']}")
    add_nodes(node("vast", "1000", "1000Gi", **{WIDGET: "99", PAGES: "1Gi", "ephemeral-storage": "99Gi"}))
    await_priority_class(classes[-1])
    return make


def await_quota_controller(namespace, plural):
    """It counts a new quota from its cache, and doesn't count again when a late object reaches that."""
    probe = named("v1", "ResourceQuota", "probe", namespace, spec={"hard": {f"count/{plural}": "99"}})

    def has_seen_all():
        post(probe)
        counted = eventually(lambda: api("GET", f"{path_of(probe)}/probe")["status"]["used"][f"count/{plural}"], 120)
        api("DELETE", f"{path_of(probe)}/probe")
        return int(counted) == len(api("GET", f"/api/v1/namespaces/{namespace}/{plural}")["items"])

    eventually(has_seen_all, 120)


def fill(rng, namespace):
    """Some pods that count against its quotas, and then its rules."""
    for number in range(3):
        manifest = random_sized_pod(rng, f"old-{number}", namespace, odd=0)
        manifest["spec"]["schedulerName"] = "nobody"
        manifest["spec"]["schedulingGates"] = [{"name": "example.com/wait"}]
        if their_refusal(manifest, query="") is None and number == 0:
            api("PATCH", f"{path_of(manifest)}/old-0/status", {"status": {"phase": "Succeeded"}})
    await_quota_controller(namespace, "pods")
    if rng.random() < 0.6:
        post(random_limit_range(rng, namespace))
    for number in range(rng.choice([0, 1, 2, 3])):
        post(random_quota(rng, f"q{number}", namespace))


def counted_quotas():
    quotas = get("quota", "--all-namespaces")["items"]
    assert all(quota["status"].get("hard") == quota["spec"]["hard"] and "used" in quota["status"] for quota in quotas)
    return quotas


def is_worded_alike(ours, theirs):
    """The API server names only one of several quotas, and picks it at random."""
    if "quota: " in theirs and not any(re.search(r"quota: \w+", theirs)[0] in text for text in ours):
        return True
    # It lists an AppArmor annotation beside its field.
    if "apparmor.security" in theirs or "AppArmor profiles" in theirs:
        return True
    return any(text in theirs for text in ours)


def test_refusals_agree_with_the_api_server(namespaces, programs, figure, tmp_path):
    rng, decided = random.Random(SEED), Counter()
    names = [f"admission-{SEED}-{number}" for number in range(CASES // CASES_PER_NAMESPACE)]
    secured = names[::2]
    for name in names:
        namespaces(name, random_security_labels(rng) if name in secured else None)
        if name not in secured:
            fill(rng, name)
    quotas = eventually(counted_quotas, 120)
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
    # These two pods depend on every kind, so the answers are unknown until all are listed.
    eventually(lambda: our_refusals(aggregator, pod("p", priorityClassName="low", runtimeClassName="pinned")) == {})
    eventually(lambda: our_refusals(aggregator, pod("p", serviceAccountName="missing")))

    # History has no status of a quota, and neither have manifests. Allot's own count must then be the controller's.
    without_status = [{**quota, "status": {}} for quota in quotas]
    dump = save(tmp_path / "dump.yaml", *without_status, *get("pods", "--all-namespaces")["items"])
    ours = by("name", allot("namespaces", "-f", dump)["items"])
    for quota in quotas:
        figures = by("name", ours[quota["metadata"]["namespace"]]["quotas"])[quota["metadata"]["name"]]["resources"]
        theirs = {key: amount(key.split(".")[-1], used) for key, used in quota["status"]["used"].items()}
        assert {key: figures[key]["used"] for key in theirs} == theirs, quota

    for name in names:
        for _ in range(CASES_PER_NAMESPACE):
            manifest = (random_secured_pod if name in secured else random_sized_pod)(rng, "new", name)
            theirs, ours = their_refusal(manifest), our_refusals(aggregator, manifest)
            assert bool(ours) == bool(theirs), (theirs, ours, manifest)
            if not theirs:
                decided["admitted"] += 1
                continue
            rule = next((rule for rule, (_, words) in RULES.items() if re.search(words, theirs)), theirs)
            assert RULES[rule][0] in ours.values() and is_worded_alike(ours, theirs), (theirs, ours, manifest)
            decided.update([rule, *(check for check in SECURITY_CHECKS if re.search(rf"[:,] {check}s? \(", theirs))])
    figure(f"{CASES} pods and the use of {len(quotas)} quotas agree: {dict(decided.most_common())}")
    assert [rule for rule in [*RULES, *SECURITY_CHECKS] if not decided[rule]] == []


def test_a_namespace_and_an_account_must_exist_or_come_with_the_pod(namespaces, aggregator):
    def agree(manifest):
        theirs = their_refusal(manifest)
        return theirs and [text in theirs for text in our_refusals(aggregator, manifest)][:1] == [True]

    lost = pod("p", namespace="nowhere", serviceAccountName="app")
    eventually(lambda: agree(lost))
    namespace = named("v1", "Namespace", "nowhere")
    assert list(our_refusals(aggregator, namespace, lost).values()) == ["service-account-missing"]
    assert our_refusals(aggregator, namespace, named("v1", "ServiceAccount", "app", "nowhere"), lost) == {}

    post({**namespace, "metadata": {"name": "leaving", "finalizers": ["example.com/hold"]}})
    api("DELETE", "/api/v1/namespaces/leaving")
    try:
        eventually(lambda: agree(pod("p", namespace="leaving")))
    finally:
        api("PATCH", "/api/v1/namespaces/leaving", {"metadata": {"finalizers": None}})


def test_the_default_priority_class_puts_a_pod_in_a_quotas_scope(namespaces, aggregator, cleanup):
    namespaces("defaulted")
    post(named("scheduling.k8s.io/v1", "PriorityClass", "usual", value=5, globalDefault=True))
    cleanup.callback(kubectl, "delete", "priorityclass", "usual")
    selector = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["usual"]}]}
    post(named("v1", "ResourceQuota", "none", "defaulted", spec={"hard": {"pods": "0"}, "scopeSelector": selector}))
    plain, classed = pod("p", namespace="defaulted"), pod("p", namespace="defaulted", priorityClassName="low")
    eventually(lambda: list(our_refusals(aggregator, plain)) == [their_refusal(plain).split("forbidden: ")[1]])
    assert (their_refusal(classed), our_refusals(aggregator, classed)) == (None, {})


def test_claims_and_workloads_are_refused_as_the_api_server_refuses_them(namespaces, aggregator):
    def claim(name, size, storage_class):
        spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": storage_class}
        return named(
            "v1", "PersistentVolumeClaim", name, "stored", spec={**spec, "resources": {"requests": {"storage": size}}}
        )

    namespaces("stored")
    post(claim("old", "4Gi", "gold"))
    await_quota_controller("stored", "persistentvolumeclaims")
    hard = {
        "requests.storage": "10Gi",
        "gold.storageclass.storage.k8s.io/requests.storage": "6Gi",
        "tin.storageclass.storage.k8s.io/persistentvolumeclaims": "0",
        "count/deployments.apps": "0",
    }
    post(named("v1", "ResourceQuota", "disks", "stored", spec={"hard": hard}))
    bounds = {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "8Gi"}}
    post(named("v1", "LimitRange", "sizes", "stored", spec={"limits": [bounds]}))
    eventually(lambda: "exceeded quota" in their_refusal(claim("new", "1Gi", "tin")), 60)
    eventually(lambda: by("name", aggregator.items("namespaces", namespace="stored")[0]["quotas"])["disks"])
    eventually(lambda: their_refusal(claim("new", "9Gi", "iron")).count("maximum"))

    for size, storage_class, refused in [
        ("2Gi", "gold", False),
        ("3Gi", "gold", True),
        ("6Gi", "iron", False),
        ("7Gi", "iron", True),
        ("1Gi", "tin", True),
        ("512Mi", "iron", True),
        ("9Gi", "iron", True),
    ]:
        wanted = claim("new", size, storage_class)
        workload = deployment("db", 1, container(), kind="StatefulSet")
        workload["metadata"]["namespace"] = "stored"
        workload["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": wanted["spec"]}]
        theirs = their_refusal(wanted)
        assert bool(theirs) == refused
        expected = [theirs.split("forbidden: ")[1]] if refused else []
        eventually(lambda: [text[-len(expected[0]) :] for text in our_refusals(aggregator, workload)] == expected)

    web = deployment("web", 1)
    web["metadata"]["namespace"] = "stored"
    eventually(lambda: [text in their_refusal(web) for text in our_refusals(aggregator, web)] == [True])


def agree_on_applying(aggregator, manifest, refused):
    """Beside `kubectl apply` as a dry run. A pod goes with the manifest, since `place` needs something to place."""

    def is_refused_by_them():
        return kubectl("apply", "--dry-run=server", "-f", "-", stdin=json.dumps(manifest), check=False).returncode != 0

    def our_verdict():
        items = [manifest, pod("p", namespace=manifest["metadata"]["namespace"])]
        return aggregator.request("POST", "/api/v1/placements", {"kind": "List", "items": items})[1]["verdict"]

    eventually(lambda: (is_refused_by_them(), our_verdict()) == (refused, "no" if refused else "yes"), 60)


def test_services_are_counted_as_the_api_server_counts_them(namespaces, aggregator, cleanup):
    def service(name, ports=1, **spec):
        ports = [{"name": f"p{i}", "port": 80 + i} for i in range(ports)]
        return named("v1", "Service", name, "served", spec={"ports": ports, **spec})

    namespaces("served")
    cleanup.callback(kubectl, "delete", "services", "--all", "-n", "served")
    post(service("old", type="NodePort"))
    await_quota_controller("served", "services")
    hard = {"services": "2", "services.nodeports": "2", "services.loadbalancers": "1"}
    post(named("v1", "ResourceQuota", "ports", "served", spec={"hard": hard}))
    for manifest, refused in [
        (service("new", type="LoadBalancer"), False),
        (service("new", 2, type="LoadBalancer"), True),
        (service("new", 2, type="LoadBalancer", allocateLoadBalancerNodePorts=False), False),
        (service("old", 2, type="NodePort"), False),
        (service("old", 3, type="NodePort"), True),
    ]:
        agree_on_applying(aggregator, manifest, refused)
    post(service("second"))
    agree_on_applying(aggregator, service("third"), True)


def test_changes_to_claims_and_stateful_sets_are_refused_as_by_the_api_server(namespaces, aggregator, cleanup):
    def claim(name, size, storage_class=None, mode="ReadWriteOnce"):
        spec = {"accessModes": [mode], "storageClassName": storage_class or name}
        spec["resources"] = {"requests": {"storage": size}}
        return named("v1", "PersistentVolumeClaim", name, "changed", spec=spec)

    def stateful_set(labels=None, **spec):
        made = deployment("db", 0, container(), kind="StatefulSet")
        made["metadata"]["namespace"] = "changed"
        template = {"metadata": {"name": "data", "labels": labels or {}}, "spec": claim("rigid", "1Gi")["spec"]}
        made["spec"] |= {"serviceName": "db", "volumeClaimTemplates": [template], **spec}
        return made

    namespaces("changed")
    for name, allows in ("elastic", True), ("rigid", False):
        post(named("storage.k8s.io/v1", "StorageClass", name, provisioner="example.com/x", allowVolumeExpansion=allows))
        disk = {"capacity": {"storage": "4Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": f"/{name}"}}
        post(named("v1", "PersistentVolume", name, spec={**disk, "storageClassName": name}))
        cleanup.callback(kubectl, "delete", "--wait=false", f"storageclass/{name}", f"pv/{name}")
        post(claim(name, "4Gi"))
    post(claim("unbound", "4Gi"))
    post(stateful_set())
    cleanup.callback(kubectl, "delete", "statefulset", "db", "-n", "changed")
    for name in "elastic", "rigid":
        eventually(lambda: api("GET", f"{path_of(claim(name, '4Gi'))}/{name}")["status"]["phase"] == "Bound", 120)
    for manifest, refused in [
        (claim("elastic", "8Gi"), False),
        (claim("elastic", "2Gi"), True),
        (claim("elastic", "4Gi", "rigid"), True),
        (claim("elastic", "4Gi", mode="ReadWriteMany"), True),
        (claim("rigid", "4096Mi"), False),
        (claim("rigid", "8Gi"), True),
        (claim("unbound", "8Gi"), True),
        (stateful_set(minReadySeconds=5), False),
        (stateful_set(serviceName="other"), True),
        (stateful_set({"chart": "db-2"}), True),
    ]:
        agree_on_applying(aggregator, manifest, refused)


def test_only_a_caller_who_may_list_quotas_sees_them(namespaces, programs):
    rbac = "rbac.authorization.k8s.io"
    for name in "mine", "theirs":
        namespaces(name)
        post(named("v1", "ResourceQuota", "team", name, spec={"hard": {"services": "3"}}))
    post(pod("web", namespace="mine", schedulerName="nobody"))
    for account, resources in ("default", ["pods"]), ("builder", ["pods", "resourcequotas"]):
        rules = [{"apiGroups": [""], "resources": resources, "verbs": ["list"]}]
        role = {"apiGroup": rbac, "kind": "Role", "name": account}
        subjects = [{"kind": "ServiceAccount", "name": account, "namespace": "mine"}]
        post(named(f"{rbac}/v1", "Role", account, "mine", rules=rules))
        post(named(f"{rbac}/v1", "RoleBinding", account, "mine", roleRef=role, subjects=subjects))
    tls = ["--tls-cert", LAB / "tls.crt", "--tls-key", LAB / "tls.key"]
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG, "--kubernetes-auth", *tls)

    def seen_by(account):
        aggregator.headers = bearer(kubectl("create", "token", account, "-n", "mine").strip())
        return {each["name"]: each["quotas"] for each in aggregator.items("namespaces", namespace="mine")}

    team = {"name": "team", "scopes": [], "resources": {"services": {"used": 0, "hard": 3}}}
    eventually(lambda: seen_by("builder") == {"mine": [team]})
    eventually(lambda: seen_by("default") == {"mine": None})
