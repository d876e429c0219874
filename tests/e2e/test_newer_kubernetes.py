"""Values that a newer Kubernetes may have stop no load, and lead to no wrong yes."""
import pytest

from harness.objects import container, deployment, node, pod, pool, save
from harness.programs import allot, run

TIERED = pool("n", "a", [{"key": "tier", "value": "900", "effect": "NoSchedule"}])
SEMVER = [{"matchExpressions": [{"key": "version", "operator": "SemverGt", "values": ["1.0.0"]}]}]
AFFINITY = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": SEMVER}}}


def tolerating(operator, value):
    return [{"key": "tier", "operator": operator, "value": value}]


@pytest.mark.parametrize(
    "operator, value, of_pod, of_manifest",
    [
        ("Gt", "850", "yes", "unknown"),
        ("Gt", "900", "no", "no"),
        ("Lt", "950", "yes", "unknown"),
        ("Lt", "0777777", "no", "no"),
        ("Matches", "900", "unknown", "unknown"),
        ("Matches", "9.*", "unknown", "unknown"),
    ],
)
def test_toleration_operators(ask, operator, value, of_pod, of_manifest):
    tolerations = tolerating(operator, value)
    assert ask([TIERED, pod("p", uid="1", tolerations=tolerations)], [], "default/p", name="why")["verdict"] == of_pod
    assert ask([TIERED], [deployment("web", 1, tolerations=tolerations)])["verdict"] == of_manifest


def test_a_running_pod_with_an_unknown_operator_keeps_its_room(ask):
    large = container(requests={"cpu": "3"})
    cluster = [node("n"), pod("p", large, uid="1", nodeName="n", tolerations=tolerating("Matches", "x"))]
    assert [ask(cluster, [pod("new", each)])["verdict"] for each in (container(), large)] == ["yes", "no"]


def test_a_stored_object_with_an_unknown_value_is_left_out(ask, tmp_path):
    cluster = [node("n"), pod("odd", uid="1", nodeName="n", affinity=AFFINITY), pod("plain", uid="2", nodeName="n")]
    answer = allot("pods", "-f", save(tmp_path / "dump.yaml", *cluster))
    assert [item["name"] for item in answer["items"]] == ["plain"]
    assert "Pod default/odd is left out" in answer["warnings"][0]
    assert ask(cluster, [pod("new")])["verdict"] == "unknown"

    odd = deployment("odd", 1, kind="StatefulSet")
    odd["metadata"]["uid"], odd["spec"]["updateStrategy"] = "3", {"type": "InWaves"}
    for manifests in [odd], [odd, pod("new")]:
        assert ask([node("n")], manifests)["verdict"] == "unknown"
    assert ask([node("n"), odd], [], "-A", name="why")["verdict"] == "unknown"


@pytest.mark.parametrize(
    "spec, words",
    [({"tolerations": tolerating("exist", "")}, 'did you mean "Exists"?'), ({"affinity": AFFINITY}, "must be one of")],
)
def test_a_slip_in_a_manifest_is_still_an_error(spec, words, tmp_path):
    done = run("allot", "pods", "-f", save(tmp_path / "pod.yaml", pod("p", **spec)))
    assert done.returncode == 2 and "Pod default/p: spec." in done.stderr and words in done.stderr


def test_a_quota_with_an_unknown_scope_may_refuse_the_pod(ask):
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q", "uid": "1"}}
    quota["spec"] = {"hard": {"pods": "0"}, "scopes": ["Resizable"]}
    assert ask([node("n"), quota], [pod("new")])["verdict"] == "unknown"
