"""The four volume filters beside the real kube-scheduler and PersistentVolume controller."""
import json
import os
import random
import re
import time
from collections import Counter

import pytest

from harness import storage
from harness.lab import KUBECONFIG, Scheduler, add_nodes, api, create, get, kubectl, remove_nodes
from harness.objects import deployment, pod
from harness.programs import eventually, run
from harness.storage import ZONE, RandomStorage

CASES = int(os.environ.get("VOLUME_CASES", 40))
SEED = int(os.environ.get("VOLUME_SEED", 1))
CASES_PER_CLUSTER = 20
PODS = "/api/v1/namespaces/default/pods"


@pytest.fixture(autouse=True)
def no_storage_left():
    yield
    kubectl("delete", "statefulsets", "--all")
    storage.remove_all()


def ask(*args):
    done = run("allot", *args, "--kubeconfig", KUBECONFIG, "-o", "json")
    assert done.returncode in (0, 1, 4), done.stderr
    return done.returncode, json.loads(done.stdout)


def predict(aggregator, *objects):
    manifest = {"apiVersion": "v1", "kind": "List", "items": objects}
    items = aggregator.request("POST", "/api/v1/placements?explain=true", manifest)[1]["items"]
    return items[-1]


def await_claims(aggregator, name):
    """Once the aggregator knows a new claim, it knows of every change to a claim before it."""
    storage.post(storage.claim(name, "no-such-class"))
    probe = pod("probe", volumes=[storage.using(name)])
    eventually(lambda: predict(aggregator, probe)["pending"][0]["causes"][0]["code"] == "claim-unbound", pause=0.01)


def refusal_of(name):
    """The scheduler's message, without what preemption and the other PostFilters add."""
    (condition,) = api("GET", f"{PODS}/{name}")["status"]["conditions"]
    assert condition["reason"] == "Unschedulable"
    return re.split(r"(?<=\.) ", condition["message"])[0]


def reasons_in(refusal):
    """Each reason with its number of nodes, which is 0 for one about the whole pod."""
    parts = [re.fullmatch(r"(\d+ )?(.+)", part) for part in refusal.split(": ", 1)[1].rstrip(".").split(", ")]
    return {part[2]: int(part[1] or 0) for part in parts}


def apply_and_release(manifest, claims):
    """A gate keeps the pod from the scheduler until the controllers have dealt with its claims."""
    name = manifest["metadata"]["name"]
    for claim in claims:
        storage.post(claim)
    api("POST", PODS, {**manifest, "spec": {**manifest["spec"], "schedulingGates": [{"name": "lab.local/wait"}]}})
    ephemeral = [f"{name}-{volume['name']}" for volume in manifest["spec"]["volumes"] if "ephemeral" in volume]
    for claim in [claim["metadata"]["name"] for claim in claims] + ephemeral:
        storage.await_controller(claim)
    api("PATCH", f"{PODS}/{name}", {"spec": {"schedulingGates": None}})


def schedule(name, log, our_reasons):
    """The nodes that passed the scheduler's filters, or else its reasons. A pod that fits is left bound.

    The first try may come before a claim reaches the scheduler's cache, so other reasons than ours get time to change.
    """
    seen, patient_until = "", time.monotonic() + 20

    def outcome():
        nonlocal seen
        node = api("GET", f"{PODS}/{name}")["spec"].get("nodeName")
        seen += log.read()
        # A pod that waits for a new volume has no node yet.
        chosen = re.findall(rf'"AssumePodVolumes".* pod="default/{name}" node="(\S+)"', seen) or (node and [node])
        if not chosen:
            reasons = reasons_in(refusal_of(name))
            return (reasons == our_reasons or time.monotonic() > patient_until) and ([], reasons)
        scored = re.findall(rf'final score for pod" .*pod="default/{name}" node="(\S+)"', seen)
        return sorted(set(scored or chosen)), {}

    def is_bound():
        storage.provision_for(api("GET", f"{PODS}/{name}"))
        return api("GET", f"{PODS}/{name}")["spec"].get("nodeName")

    feasible, reasons = eventually(outcome, 60, 0.02)
    if feasible:
        eventually(is_bound)
    else:
        api("DELETE", f"{PODS}/{name}")
    return feasible, reasons


def test_fits_and_reasons_agree_with_the_scheduler(aggregator, tmp_path, figure):
    rng, outcomes = random.Random(SEED), Counter()
    profiles = {"profiles": [{"schedulerName": "oracle"}]}
    with Scheduler(tmp_path, profiles, "--vmodule", "schedule_one=10,binder=4") as oracle, open(oracle.log) as log:
        for case in range(CASES):
            if case % CASES_PER_CLUSTER == 0:
                storage.remove_all()
                remove_nodes()
                cluster = RandomStorage(rng, f"c{case}")
                bound = set()
                # The deletion of this claim is the last change, so the aggregator has then seen the others.
                probe = pod("probe", volumes=[storage.using(f"c{case}-deleted")])
                eventually(lambda: "is being deleted" in str(predict(aggregator, probe)["pending"]))
            eventually(lambda: {each["name"] for each in aggregator.items("pods") if each["node"]} == bound, pause=0.01)
            volumes, claims = cluster.random_volumes(f"p{case}")
            manifest = pod(f"p{case}", volumes=volumes, schedulerName="oracle", nodeSelector={"paper": "yes"})
            await_claims(aggregator, f"before-p{case}")
            ours = predict(aggregator, *claims, manifest)
            our_reasons = ours["pending"][0]["reasons"] if not ours["feasible"] else {}

            apply_and_release(manifest, claims)
            feasible, reasons = schedule(f"p{case}", log, our_reasons)
            assert (sorted(ours["feasible"]), our_reasons) == (feasible, reasons), (case, volumes, claims)
            bound.update([f"p{case}"] if feasible else [])
            outcomes.update(re.sub(r'"\S+"', "X", words) for words in reasons if "Pod's node affinity" not in words)
            outcomes.update(["fit nowhere" if not feasible else "fit" if len(feasible) == cluster.size else "fit some"])
    figure(f"{CASES} cases with volumes agree: {dict(outcomes.most_common())}")
    assert min(outcomes["fit some"], outcomes["fit nowhere"]) > CASES / 10


def two_zones():
    add_nodes(storage.zonal_node("a1", "a"), storage.zonal_node("b1", "b"), storage.zonal_node("b2", "b"))


def test_the_only_node_in_the_zone_of_a_volume_cannot_be_drained():
    two_zones()
    database = deployment("db", 1, kind="StatefulSet", nodeSelector={"paper": "yes"})
    database["spec"]["volumeClaimTemplates"] = [storage.claim("data", "local")]
    create(storage.storage_class("local", delayed=True), storage.volume("pv", "local", affinity={ZONE: "a"}), database)
    eventually(lambda: get("pod", "db-0")["spec"]["nodeName"] == "a1")

    code, answer = ask("place", "--drain", "a1")
    assert code == 1
    kubectl("drain", "a1")
    eventually(lambda: answer["items"][0]["pending"][0]["reasons"] == reasons_in(refusal_of("db-0")))

    assert ask("place", "--like", "b1")[0] == 1
    assert ask("place", "--like", "a1")[1]["nodesNeeded"] == 1
    add_nodes(storage.zonal_node("a2", "a"))
    eventually(lambda: get("pod", "db-0")["spec"]["nodeName"] == "a2")


def test_why_names_a_claim_that_is_missing_unbound_or_in_another_zone():
    two_zones()
    create(
        storage.storage_class("absent", provisioner=storage.DRIVER),
        storage.claim("unbound", "absent"),
        storage.volume("pv", "", affinity={ZONE: "c"}),
        storage.claim("distant", "", volumeName="pv"),
    )
    storage.await_phase("distant", "Bound")
    advice = {"missing": "create the claim default/missing", "unbound": "describe pvc", "distant": ZONE}
    create(*[pod(name, volumes=[storage.using(name)], nodeSelector={"paper": "yes"}) for name in advice])
    for name, change in advice.items():
        code, why = ask("why", f"default/{name}")
        assert code == 1 and change in why["change"]
        eventually(lambda: why["summary"] == refusal_of(name), 60)
