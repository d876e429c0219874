"""A schedule's target may be of a kind that its API group has only in a version that the cluster doesn't prefer."""
from harness.lab import KUBECONFIG, create, get, kubectl
from harness.objects import job, schedule
from harness.programs import eventually


def scalable_kind(kind, version):
    plural = kind.lower() + "s"
    served = {
        "name": version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        "subresources": {"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}},
    }
    names = {"kind": kind, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.example.com", "labels": {"scalable": "yes"}},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [served]},
    }


def test_a_target_is_found_in_the_version_that_is_named_or_else_in_another(crds, programs):
    create(scalable_kind("Widget", "v1"), scalable_kind("Gadget", "v1beta1"))
    try:
        kubectl("wait", "--for", "condition=Established", "crd", "-l", "scalable")
        for name, version in ("named", "v1beta1"), ("retired", "v1alpha1"):
            gadget = {"apiVersion": "example.com/v1beta1", "kind": "Gadget", "metadata": {"name": name}}
            scaling = schedule(name, job("up", "0/2 * * * * *", 3), kind="Gadget")
            scaling["spec"]["scaleTargetRef"]["apiVersion"] = f"example.com/{version}"
            eventually(lambda: create({**gadget, "spec": {"replicas": 1}}) is None)
            create(scaling)
        programs.aggregator("--kubeconfig", KUBECONFIG, "--enforce", "scaling")
        eventually(lambda: [each["spec"]["replicas"] for each in get("gadgets")["items"]] == [3, 3], 90, 0.5)
    finally:
        kubectl("delete", "crd", "-l", "scalable")
