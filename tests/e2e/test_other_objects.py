"""A manifest's objects besides its workloads, which the API server may refuse too."""
import pytest

from harness.objects import deployment, node
from harness.random_admission import named


def own(kind, name, version="v1", **members):
    return named(version, kind, name, "default", **members)


def quota(key, used, hard):
    return own("ResourceQuota", "team", spec={"hard": {key: str(hard)}}, status={"used": {key: str(used)}})


def service(name, ports=1, **spec):
    return own("Service", name, spec={"ports": [{"port": 80 + i} for i in range(ports)], **spec})


def outcome(ask, cluster, manifest):
    answer = ask([node("a"), *cluster], [*manifest, deployment("web", 1)])
    return answer["verdict"], [each["object"] for each in answer.get("blockers", []) + answer["unknown"]]


YES, REFUSED, UNKNOWN = ("yes", []), ("no", ["Service/default/new"]), ("unknown", ["ResourceQuota/default/team"])
CONFIG = own("ConfigMap", "a")
INDEX = own("Index", "a", "example.com/v1")


@pytest.mark.parametrize(
    "limit, manifest, expected",
    [
        (quota("services", 1, 2), [service("old"), service("new")], YES),
        (quota("services", 1, 1), [service("old")], YES),
        (quota("services", 1, 1), [service("new")], REFUSED),
        (quota("count/services", 1, 2), [service("first"), service("new")], REFUSED),
        (quota("services.loadbalancers", 0, 0), [service("new")], YES),
        (quota("services.loadbalancers", 0, 0), [service("new", type="LoadBalancer")], REFUSED),
        (quota("services.nodeports", 0, 0), [service("old", type="NodePort")], ("no", ["Service/default/old"])),
        (quota("services.nodeports", 0, 2), [service("new", 2, type="NodePort")], YES),
        (quota("services.nodeports", 0, 2), [service("new", 3, type="LoadBalancer")], REFUSED),
        (quota("configmaps", 1, 2), [CONFIG, CONFIG], YES),
        (quota("configmaps", 1, 2), [CONFIG, own("ConfigMap", "b")], UNKNOWN),
        (quota("configmaps", 2, 2), [named("v1", "ConfigMap", "a", "other"), own("Secret", "a")], YES),
        (quota("count/ingresses.networking.k8s.io", 1, 1), [own("Ingress", "a", "networking.k8s.io/v1")], UNKNOWN),
        (quota("count/ingresses.networking.k8s.io", 1, 1), [own("NetworkPolicy", "a", "networking.k8s.io/v1")], YES),
        (quota("count/indices.example.com", 1, 1), [INDEX], UNKNOWN),
        (quota("count/indices.example.com", 1, 2), [INDEX], YES),
        (quota("count/indices.example.com", 1, 2), [INDEX, own("Index", "b", "example.com/v1")], UNKNOWN),
        (quota("count/indices.other.example.com", 1, 1), [INDEX], YES),
    ],
)
def test_a_quota_counts_them(ask, limit, manifest, expected):
    assert outcome(ask, [service("old"), limit], manifest) == expected


def claim(size, storage_class="elastic", mode="ReadWriteOnce", **members):
    spec = {"accessModes": [mode], "storageClassName": storage_class, "resources": {"requests": {"storage": size}}}
    return own("PersistentVolumeClaim", "data", spec=spec, **members)


def bound(size, storage_class="elastic", capacity=None):
    made = claim(size, storage_class, status={"phase": "Bound", "capacity": {"storage": capacity or size}})
    made["spec"]["volumeName"] = "disk"
    return made


@pytest.mark.parametrize(
    "live, applied, verdict",
    [
        (bound("4Gi"), claim("4096Mi"), "yes"),
        (bound("4Gi"), claim("8Gi"), "yes"),
        (bound("4Gi"), claim("2Gi"), "no"),
        (bound("8Gi", capacity="4Gi"), claim("6Gi"), "yes"),
        (bound("4Gi", "rigid"), claim("8Gi", "rigid"), "no"),
        (bound("4Gi"), claim("4Gi", "rigid"), "no"),
        (bound("4Gi"), claim("4Gi", mode="ReadWriteMany"), "no"),
        (claim("4Gi", status={"phase": "Pending"}), claim("8Gi"), "no"),
    ],
)
def test_a_claim_that_exists_can_only_grow(ask, live, applied, verdict):
    classes = [
        named("storage.k8s.io/v1", "StorageClass", name, provisioner="example.com/disk", allowVolumeExpansion=allows)
        for name, allows in [("elastic", True), ("rigid", False)]
    ]
    blockers = ["PersistentVolumeClaim/default/data"] if verdict == "no" else []
    assert outcome(ask, [*classes, live], [applied]) == (verdict, blockers)
