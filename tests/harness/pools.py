"""Where the lab's pods are."""
from collections import Counter

from harness.lab import api
from harness.objects import pod
from harness.programs import eventually

PODS = "/api/v1/namespaces/default/pods"
GATE = {"name": "allot.dev/placement"}


def admitted(manifest):
    return api("POST", f"/api/v1/namespaces/{manifest['metadata']['namespace']}/pods?dryRun=All", manifest)["spec"]


def await_priority_class(name):
    """Admission looks for one only in the API server's cache."""
    eventually(lambda: admitted(pod("probe", priorityClassName=name)))


def split():
    """Pods by pool, "waiting" or "gated". In a kubelet's place, it also marks the bound ones as ready."""
    counts = Counter()
    for each in api("GET", PODS)["items"]:
        spec = each["spec"]
        counts[
            "gated" if GATE in spec.get("schedulingGates", []) else spec.get("nodeName", "waiting").split("-")[0]
        ] += 1
        if "nodeName" in spec and each["status"]["phase"] == "Pending":
            status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            api("PATCH", f"{PODS}/{each['metadata']['name']}/status", {"status": status})
    return counts


def await_split(seconds=30, **expected):
    def reached():
        assert split() == expected
        return True

    eventually(reached, seconds)
