"""Claims from manifests and templates, on their way through `allot place`."""
import json

import pytest

from harness.objects import deployment, pod, save
from harness.programs import run
from harness.storage import DRIVER, HOST, ZONE, claim, storage_class, using, volume, zonal_node


@pytest.fixture
def place(tmp_path):
    def ask(cluster, manifest, *flags):
        cluster = save(tmp_path / "cluster.yaml", zonal_node("a1", "a"), zonal_node("b1", "b"), *cluster)
        files = [save(tmp_path / "manifest.yaml", *manifest)] if manifest else []
        done = run("allot", "place", *files, "-f", cluster, *flags, "-o", "json")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    return ask


def database(replicas):
    manifest = deployment("db", replicas, kind="StatefulSet")
    manifest["spec"]["volumeClaimTemplates"] = [claim("data", "local")]
    return manifest


def local_volumes():
    volumes = [volume(name, "local", affinity={HOST: name}) for name in ("a1", "b1")]
    return [storage_class("local", delayed=True), *volumes]


def running(workload, node):
    made = pod("web-1", uid="1", labels={"app": "web"}, status={"phase": "Running"})
    made["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "web-x", "controller": True}]
    return {**made, "spec": {**workload["spec"]["template"]["spec"], "nodeName": node}}


def bound_claim(**place):
    return [{**claim("data", "", volumeName="pv"), "status": {"phase": "Bound"}}, volume("pv", "", **place)]


def test_each_replica_needs_a_volume_of_its_own(place):
    assert place(local_volumes(), [database(2)])["verdict"] == "yes"
    answer = place(local_volumes(), [database(3)])
    assert answer["verdict"] == "no"
    (pending,) = answer["items"][0]["pending"]
    assert pending["reasons"] == {"node(s) didn't find available persistent volumes to bind": 2}
    assert len(place(local_volumes(), [database(0)], "--max")["items"][0]["add"]) == 2


def test_a_copy_of_a_node_has_none_of_its_local_volumes(place):
    assert place(local_volumes(), [database(3)], "--like", "a1")["nodesNeeded"] is None


def test_a_claim_in_the_manifest_keeps_its_volume(place):
    cluster = [storage_class("other", DRIVER, delayed=True), *bound_claim(affinity={ZONE: "b"})]
    answer = place(cluster, [claim("data", None), deployment("web", 1, volumes=[using("data")])])
    assert (answer["verdict"], answer["items"][0]["add"][0]["node"]) == ("yes", "b1")


@pytest.mark.parametrize("strategy, verdict", [("RollingUpdate", "unknown"), ("Recreate", "yes")])
def test_a_rollout_may_need_a_read_write_once_volume_on_two_nodes(place, strategy, verdict):
    before = deployment("web", 1, volumes=[using("data")])
    after = deployment("web", 1, volumes=[using("data")])
    after["spec"]["strategy"] = {"type": strategy}
    after["spec"]["template"]["spec"]["containers"][0]["image"] = "web:2"
    answer = place([before, running(before, "a1"), *bound_claim()], [after])
    assert answer["verdict"] == verdict
    assert ("Multi-Attach" in str(answer["unknown"])) == (verdict == "unknown")
