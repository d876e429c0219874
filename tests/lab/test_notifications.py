"""A real kill reaches a receiver through a real Alertmanager, and no message is lost with the leader."""
import time

from harness.lab import KUBECONFIG, await_ready, create, kubectl
from harness.objects import container, pod, report, seconds_of, stamp
from harness.programs import eventually
from harness.receivers import Alertmanager, Webhook


def test_a_kill_reaches_a_receiver_through_alertmanager(programs, tmp_path, cleanup, figure):
    webhook = cleanup.enter_context(Webhook())
    manager = cleanup.enter_context(Alertmanager(tmp_path / "manager", webhook))
    aggregator = programs.aggregator("--kubeconfig", KUBECONFIG, "--alertmanager", manager.url)
    programs.agent(aggregator, node="node-1", interval="10s")
    create(pod("victim", container(limits={"memory": "24Mi"})))
    await_ready("victim")
    kubectl("exec", "victim", "--", "sh", "-c", "dd if=/dev/zero of=/dev/null bs=200M count=1; true")

    def arrivals():
        passed = zip(webhook.arrivals, webhook.messages)
        return [(when, it["commonLabels"]) for when, it in passed if it["commonLabels"]["alertname"] == "AllotOomKill"]

    when, labels = eventually(arrivals)[0]
    assert (labels["namespace"], labels["pod"], labels["container"]) == ("default", "victim", "main")
    (kill,) = aggregator.items("ooms", pod="victim")
    figure(f"it arrived {when - seconds_of(kill['time']):.1f} s after the kill")


def test_no_message_is_lost_with_the_receiver_down_and_the_leader_killed(programs, cleanup):
    webhook = cleanup.enter_context(Webhook())
    webhook.status = 503
    flags = "--kubeconfig", KUBECONFIG, "--notify-url", webhook.url, "--leader-elect", "--lease-name", "notifying"
    cleanup.callback(kubectl, "delete", "lease", "-A", "--field-selector", "metadata.name=notifying")
    leader = programs.aggregator(*flags)
    eventually(lambda: leader.metric("allot_leader"))
    other = programs.aggregator(*flags)
    cleanup.callback(other.stop)
    kills = [{"id": name, "time": stamp(time.time()), "namespace": "shop", "pod": name} for name in "abc"]
    for aggregator in leader, other:
        assert aggregator.request("POST", "/api/v1/reports", report("host", time.time(), kills=kills))[0] == 200
    eventually(lambda: webhook.refused and other.metric("allot_notifications_waiting") >= 3)
    leader.kill()
    webhook.status = 200

    def of_kills(messages):
        return {it["events"][0]["pod"]: it["id"] for it in messages if it["events"][0]["kind"] == "kill"}

    eventually(lambda: set(of_kills(webhook.messages)) == set("abc"), 60)
    assert of_kills(webhook.refused).items() <= of_kills(webhook.messages).items()
