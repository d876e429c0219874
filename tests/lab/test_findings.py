from pathlib import Path

from harness.lab import LAB, await_ready, cluster, create, kubectl
from harness.objects import container, pod
from harness.programs import MI, eventually

SMALL = {"cpu": "100m", "memory": "32Mi"}


def test_drift_opens_on_a_change_by_hand_and_only_then(aggregator, agent):
    create(
        pod("guaranteed", container(limits=SMALL)),
        pod("besteffort"),
        pod("odd", container(requests={"cpu": "1m"}, limits={"cpu": "333m", "memory": "33333333"}), container("free")),
        pod("resized", container(limits=SMALL)),
        pod("pod-level", container(), resources={"limits": SMALL}),
        pod(
            "staged",
            container(limits=SMALL),
            initContainers=[
                container("proxy", limits=SMALL, restartPolicy="Always"),
                container("setup", limits={"cpu": "400m", "memory": "99Mi"}, script="true"),
            ],
        ),
    )
    await_ready("guaranteed", "besteffort", "odd", "resized", "pod-level", "staged")
    kubectl(
        "patch",
        "pod",
        "resized",
        "--subresource",
        "resize",
        "-p",
        '{"spec":{"containers":[{"name":"main","resources":{"requests":{"cpu":"250m"},"limits":{"cpu":"250m"}}}]}}',
    )
    eventually(lambda: aggregator.items("pods", pod="resized")[0]["containers"][0]["enforced"]["cpuLimit"] == 250)
    agent.wait_for_reports(10)  # A finding would open after two.
    assert [f for f in aggregator.items("findings", state="all") if f["type"] in ("drift", "orphan-cgroup")] == []

    path = aggregator.items("pods", pod="guaranteed")[0]["containers"][0]["cgroup"]
    limit = Path(f"/sys/fs/cgroup/memory{path}/memory.limit_in_bytes")
    limit.write_text(str(16 * MI))
    (drift,) = eventually(lambda: aggregator.items("findings", type="drift"))
    assert (drift["object"], drift["container"]) == ("Pod/default/guaranteed", "main")
    assert (drift["evidence"]["memoryLimitInKernel"], drift["evidence"]["memoryLimitInSpec"]) == (16 * MI, 32 * MI)

    limit.write_text(str(32 * MI))
    (LAB / "kubelet.hold").touch()  # Without a kubelet, a deleted pod keeps running.
    cluster("restart", "kubelet")
    kubectl("delete", "pod", "besteffort", "--force")
    (orphan,) = eventually(lambda: aggregator.items("findings", type="orphan-cgroup"), 60, 1)
    assert "default/besteffort" in orphan["message"]
    eventually(lambda: not aggregator.items("findings", type="drift"))
    (closed,) = aggregator.items("findings", type="drift", state="closed")
    assert closed["opened"] == drift["opened"] < closed["closed"]


def test_a_leak_is_found_with_the_time_left(aggregator, agent):
    create(
        pod(
            "leak",
            container(limits={"memory": "128Mi"}, script="while head -c 1048576 /dev/zero; do sleep 1; done | tail"),
        )
    )
    (finding,) = eventually(lambda: aggregator.items("findings", type="memory-near-limit"), 80, 1)
    assert (finding["object"], finding["severity"]) == ("Pod/default/leak", "critical")
    seconds = (128 * MI - finding["evidence"]["used"]) / MI
    assert 0.7 * seconds < finding["evidence"]["secondsLeft"] < 1.3 * seconds
