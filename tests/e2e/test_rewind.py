"""The nodes view of a past moment is made by undoing changes. It must equal what the view showed then."""
import random
import time

from harness.api_server import ApiServer
from harness.objects import container, node, pod, stamp
from harness.programs import eventually

NODES = ["a", "b", "c", "unlisted"]


def test_each_moment_is_as_it_was(programs, tmp_path, cleanup):
    rng, api = random.Random(1), cleanup.enter_context(ApiServer())
    api.lists["/api/v1/nodes"] = [node(name) for name in NODES[:3]]
    api.events["/api/v1/nodes"] = type(api.pod_events)()
    aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"))
    pods, moments = {}, {}

    def change(events, how, changed):
        changed["metadata"]["resourceVersion"] = "11"
        events.put({"type": how, "object": changed})

    def view(route="nodes", **query):
        answer = aggregator.get(route, **query)
        return answer["items"], answer["warnings"]

    for step in range(1, 13):
        for name in rng.sample([f"p{i}" for i in range(12)], 4):
            # As a StatefulSet's pod does, one may come back under its name on another node.
            if name in pods and rng.random() < 0.6:
                change(api.pod_events, "DELETED", pods.pop(name))
            if rng.random() < 0.8:
                where = pods.get(name, {}).get("spec", {}).get("nodeName") or rng.choice([*NODES, ""])
                asks = container(requests={"cpu": f"{rng.randint(1, 99)}m"})
                phase = rng.choice(["Running", "Succeeded"])
                pods[name] = pod(name, asks, uid=name, nodeName=where, status={"phase": phase})
                change(api.pod_events, "MODIFIED", pods[name])
        change(api.events["/api/v1/nodes"], rng.choice(["MODIFIED", "DELETED"]), node("c", str(step)))
        # These two come last on their watches, so they show that all changes have arrived.
        change(api.pod_events, "MODIFIED", pod("last", uid="last", labels={"step": str(step)}))
        change(api.events["/api/v1/nodes"], "MODIFIED", node("a", labels={"step": str(step)}))
        eventually(lambda: all(aggregator.items(route, labelSelector=f"step={step}") for route in ("pods", "nodes")))
        time.sleep(0.1)
        moments[stamp(time.time())] = view()
        time.sleep(0.01)

    assert len({str(each) for each in moments.values()}) == len(moments)
    for at, expected in moments.items():
        assert view(at=at) == expected
        # The cluster view reads the whole moment.
        assert view("cluster", at=at)[0][0]["pods"] == sum(each["pods"] for each in expected[0])
