"""The use of quotas in `allot namespaces`."""
import pytest

from harness.api_server import ApiServer
from harness.objects import container, pod, save
from harness.programs import GI, allot, by, run
from harness.random_admission import named


def quota(name, namespace, hard, used=None, **spec):
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"hard": hard, **spec},
        "status": {"used": used or {}},
    }


@pytest.fixture
def dump(tmp_path):
    return save(
        tmp_path / "dump.yaml",
        pod("web", container(requests={"cpu": "7500m"}), namespace="shop", uid="1", nodeName="a"),
        pod("free", namespace="lab", uid="2"),
        quota("team", "shop", {"requests.cpu": "10", "services": "5", "secrets": "9"}, {"services": "5"}),
        quota("scraps", "shop", {"pods": "2"}, scopes=["BestEffort"]),
        quota("disks", "idle", {"requests.storage": "100Gi"}, {"requests.storage": "95Gi"}),
    )


def test_each_namespace_has_its_quotas(dump):
    namespaces = by("name", allot("namespaces", "-f", dump)["items"])
    assert namespaces["shop"]["quotas"] == [
        {"name": "scraps", "scopes": ["BestEffort"], "resources": {"pods": {"used": 0, "hard": 2}}},
        {
            "name": "team",
            "scopes": [],
            "resources": {
                "requests.cpu": {"used": 7500, "hard": 10000},
                "secrets": {"used": None, "hard": 9},
                "services": {"used": 5, "hard": 5},
            },
        },
    ]
    assert namespaces["lab"]["quotas"] == []
    assert namespaces["idle"]["pods"] == 0
    assert namespaces["idle"]["quotas"][0]["resources"] == {"requests.storage": {"used": 95 * GI, "hard": 100 * GI}}


@pytest.mark.parametrize("flags, names", [(["-n", "idle"], ["idle"]), (["--node", "a"], ["shop"]), (["-l", "a=b"], [])])
def test_filters_hold_for_a_namespace_without_pods(dump, flags, names):
    assert [each["name"] for each in allot("namespaces", "-f", dump, *flags)["items"]] == names


def test_the_table_has_a_row_for_each_key(dump):
    rows = [line.split() for line in run("allot", "namespaces", "-f", dump).stdout.split("\n\n")[-1].splitlines()]
    assert rows == [
        ["NAMESPACE", "QUOTA", "RESOURCE", "USED", "HARD", "SCOPES"],
        ["idle", "disks", "requests.storage", "95Gi", "100Gi", "95%"],
        ["shop", "scraps", "pods", "0", "2", "0%", "BestEffort"],
        ["shop", "team", "requests.cpu", "7.5", "10", "75%"],
        ["shop", "team", "secrets", "-", "9"],
        ["shop", "team", "services", "5", "5", "100%"],
    ]


def test_quotas_that_cannot_be_listed_are_null_and_not_empty(tmp_path):
    with ApiServer() as server:
        server.lists["/api/v1/pods"] = [pod("web", uid="1")]
        server.fault = lambda path, _: (403, {}) if path.endswith("/resourcequotas") else None
        answer = allot("namespaces", "--kubeconfig", server.kubeconfig(tmp_path / "config"))
    assert answer["items"][0]["quotas"] is None
    assert [notice["code"] for notice in answer["notices"]] == ["kind-incomplete"]


@pytest.mark.parametrize(
    "bad, error",
    [
        (quota("q", "shop", {"pods": 1}, scopes=["Besteffort"]), "ResourceQuota shop/q: spec.scopes[0]: must be"),
        (named("v1", "LimitRange", "r", spec={"limits": [{"type": "pod"}]}), "LimitRange r: spec.limits[0].type: must"),
    ],
)
def test_a_misspelt_rule_is_an_error(tmp_path, bad, error):
    done = run("allot", "namespaces", "-f", save(tmp_path / "bad.yaml", bad))
    assert done.returncode == 2 and error in done.stderr and "bad.yaml" in done.stderr
