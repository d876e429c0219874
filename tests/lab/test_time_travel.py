import json
import sqlite3
import subprocess
import time

from harness.lab import KUBECONFIG, await_ready, create, get, kubectl
from harness.objects import container, deployment, pod, seconds_of, stamp
from harness.programs import allot, by, eventually, run

BUSY = "dd if=/dev/zero of=/dev/null"


def test_deleted_pods_are_still_there_at_their_time(programs, tmp_path, cleanup):
    aggregator = programs.start("allot-aggregator", "--db", tmp_path / "h.db", "--kubeconfig", KUBECONFIG)
    agent = programs.agent(aggregator, node="node-1")
    eventually(lambda: aggregator.items("history", node="node-1"))
    before = stamp(time.time())
    busy = container(limits={"cpu": "200m"}, script=BUSY)
    create(pod("was-busy", busy), pod("was-stuck", container(requests={"cpu": "999"})))
    await_ready("was-busy")

    def busy_moment():
        """A moment at which history has the container's own use. The pod's cgroup is measured a report earlier."""
        moment = time.time()
        # A report that is still on its way would change the answer for that moment.
        eventually(lambda: seconds_of(aggregator.items("nodes", node="node-1")[0]["agent"]["lastReport"]) > moment + 1)
        (then,) = aggregator.items("pods", pod="was-busy", at=stamp(moment))
        assert 150 < then["containers"][0]["resources"]["cpu"]["used"] < 250
        return stamp(moment)

    eventually(lambda: aggregator.items("diff", since=before))
    at = eventually(busy_moment, 60)
    why = aggregator.get("namespaces/default/pods/was-stuck/why")
    requested = aggregator.items("nodes")[0]["resources"]["cpu"]["requested"]
    kubectl("delete", "pod", "was-busy", "was-stuck")
    eventually(lambda: not aggregator.items("pods", search="was-"))

    pods = by("name", allot("pods", "--at", at, "-s", aggregator.url)["items"])
    assert 100 < pods["was-busy"]["containers"][0]["resources"]["cpu"]["used"] < 300 and not pods["was-stuck"]["node"]
    assert aggregator.items("nodes", at=at)[0]["resources"]["cpu"]["requested"] == requested
    then = json.loads(run("allot", "why", "default/was-stuck", "--at", at, "-s", aggregator.url, "-o", "json").stdout)
    assert then["items"] == why["items"] and then["summary"] == why["summary"]
    assert not aggregator.items("pods", search="was-", at=before)
    (moved,) = eventually(lambda: aggregator.items("diff", since=at, node="node-1"))
    assert (moved["name"], moved["resources"]["cpu"]["change"]) == ("was-busy", -200)

    # Heartbeats and other writes that change nothing of ours add no row.
    count = "SELECT count(*) FROM specs WHERE kind = 'Node'"
    with sqlite3.connect(f"file:{tmp_path}/h.db?mode=ro", uri=True) as db:
        rows = db.execute(count).fetchall()
        kubectl("annotate", "node", "node-1", f"example.com/touched={time.time()}", "--overwrite")
        cleanup.callback(kubectl, "annotate", "node", "node-1", "example.com/touched-")
        agent.wait_for_reports(3)
        assert db.execute(count).fetchall() == rows


def test_the_api_server_takes_the_recommended_patch(programs):
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG)
    programs.agent(aggregator, node="node-1")
    asking = container(requests={"cpu": "50m", "memory": "200Mi"}, limits={"cpu": "100m"}, script=BUSY)
    create(deployment("sized", 1, asking))
    flags = "recommend", "sized", "--min-history", "8s", "-s", aggregator.url
    eventually(lambda: allot(*flags)["items"][0]["state"] == "ready", 60, 1)
    (advice,) = allot(*flags)["items"]
    assert advice["resources"]["cpu"]["lowerBound"] and advice["resources"]["memory"]["freed"] > 0
    subprocess.run(run("allot", *flags, "--patch").stdout, shell=True, check=True)
    (patched,) = get("deployment", "sized")["spec"]["template"]["spec"]["containers"]
    assert patched["command"][-1] == BUSY and patched["resources"]["requests"]["memory"] == "16Mi"
    assert int(patched["resources"]["limits"]["cpu"].removesuffix("m")) >= 200
