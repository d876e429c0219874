"""Findings and kills reach a webhook and a real Alertmanager."""
import json
import subprocess
import time

import pytest

from harness.api_server import ApiServer
from harness.objects import container, node, pod, report, stamp
from harness.programs import BIN, ENVIRONMENT, eventually, run
from harness.receivers import Alertmanager, Webhook

SIZED = {"requests": {"cpu": "1m", "memory": "1Mi"}, "limits": {"cpu": "1m", "memory": "1Mi"}}


def looping(name, owner="web", **annotations):
    waiting = {"name": "main", "restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
    made = pod(name, container(**SIZED), nodeName="n", status={"phase": "Running", "containerStatuses": [waiting]})
    reference = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": owner, "uid": owner, "controller": True}
    made["metadata"] |= {"ownerReferences": [reference], "annotations": annotations, "resourceVersion": "2"}
    return made


def send_kill(aggregator, name, **more):
    kill = {"id": name, "time": stamp(time.time()), "namespace": "shop", "pod": name, "container": "main", **more}
    assert aggregator.request("POST", "/api/v1/reports", report("host", time.time(), kills=[kill]))[0] == 200


def objects_in(webhook):
    return [event["object"] for message in webhook.messages for event in message["events"]]


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture
def cluster(tmp_path):
    with ApiServer() as server:
        server.lists |= {"/api/v1/nodes": [node("n")], "/api/v1/pods": [looping("old-0", "old")]}
        server.flags = "--kubeconfig", server.kubeconfig(tmp_path / "config")
        yield server


def test_a_crash_loop_is_grouped_and_what_was_wrong_already_is_not_announced(programs, webhook, cluster):
    aggregator = programs.aggregator(*cluster.flags, "--notify-url", webhook.url, "--notify-group-for", "5s")
    eventually(lambda: aggregator.items("findings", type="crash-loop"))
    time.sleep(3)
    accepted = looping("calm-0", "calm", **{"allot.dev/accept": "crash-loop"})
    for made in accepted, *(looping(f"web-{i}") for i in range(50)):
        cluster.pod_events.put({"type": "ADDED", "object": made})
    eventually(lambda: sum(message["count"] for message in webhook.messages) == 50)
    assert len(webhook.messages) <= 2  # The checks may run while the pods arrive.
    assert {event["workload"] for event in webhook.messages[0]["events"]} == {"StatefulSet/web"}


def test_messages_outlast_a_dead_receiver_and_a_restart(programs, webhook, tmp_path):
    (tmp_path / "url").write_bytes(b"\xef\xbb\xbf" + webhook.url.encode() + b"\r\n")
    webhook.status = 503
    aggregator = programs.aggregator("--notify-url-file", tmp_path / "url")
    send_kill(aggregator, "a")
    send_kill(aggregator, "b")
    eventually(lambda: webhook.refused and aggregator.metric("allot_notifications_waiting") == 2)
    assert "503" in eventually(lambda: "503" in aggregator.log and aggregator.log) and "s3cret" not in aggregator.log
    aggregator.kill()
    webhook.status = 200
    aggregator.start()
    eventually(lambda: sorted(objects_in(webhook)) == ["Pod/shop/a", "Pod/shop/b"])
    assert webhook.refused[0]["id"] in {message["id"] for message in webhook.messages}
    eventually(lambda: aggregator.metric("allot_notifications_waiting") == 0)


def test_a_name_pings_nobody_in_slack(programs, webhook):
    aggregator = programs.aggregator("--notify-url", webhook.url, "--notify-format", "slack")
    send_kill(aggregator, "a", process="<!channel> @here [x](y)")
    text = eventually(lambda: webhook.messages[0]["text"])
    assert "channel" in text and "Pod/shop/a" in text
    assert not any(each in text for each in ("<", "&lt;!", "@here", "]("))


def test_alertmanager_gets_findings_and_kills_and_sees_a_finding_resolved(
    programs, webhook, cluster, tmp_path, cleanup
):
    manager = cleanup.enter_context(Alertmanager(tmp_path / "manager", webhook))
    flags = "--alertmanager", manager.url, "--external-url", "https://allot.example", "--notify-labels", "cluster=a"
    aggregator = programs.aggregator(*cluster.flags, *flags)
    send_kill(aggregator, "a")
    eventually(lambda: len(manager.passed_on()) == 2)
    alerts = {alert["labels"]["alertname"]: alert for alert in manager.passed_on()}
    assert alerts["AllotOomKill"]["labels"]["pod"] == "a"
    loop = alerts["AllotCrashLoop"]
    assert (loop["labels"]["workload"], loop["labels"]["cluster"]) == ("StatefulSet/old", "a")
    assert loop["annotations"]["advice"]
    assert loop["generatorURL"] == "https://allot.example/#/namespaces/default/pods/old-0"
    cluster.pod_events.put(
        {"type": "MODIFIED", "object": looping("old-0", "old", **{"allot.dev/accept": "crash-loop"})}
    )
    assert eventually(lambda: manager.passed_on("resolved"))[0]["labels"] == loop["labels"]


def test_notify_test_says_what_the_receiver_answered(programs, webhook):
    aggregator = programs.aggregator("--notify-url", webhook.url)
    done = run("allot", "notify", "test", "--server", aggregator.url)
    assert (done.returncode, done.stdout, objects_in(webhook)) == (0, "webhook: sent\n", ["Allot"])
    webhook.status = 404
    done = run("allot", "notify", "test", "--server", aggregator.url)
    assert (done.returncode, done.stdout) == (1, "webhook: it answers 404\n")


def test_a_wrong_url_is_refused_without_being_shown(tmp_path):
    done = run("allot-aggregator", "--db", tmp_path / "db", "--notify-url", "hooks.example/s3cret")
    assert done.returncode == 2 and "--notify-url" in done.stderr and "s3cret" not in done.stderr


def test_watch_begins_now_or_after_a_cursor(programs, cleanup):
    aggregator = programs.aggregator()
    send_kill(aggregator, "old")

    def watch(after):
        command = [BIN / "allot", "ooms", "--watch", "--after", after, "-o", "json", "--server", aggregator.url]
        process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT))
        cleanup.callback(process.kill)
        return process

    first = json.loads(watch("0").stdout.readline())
    assert first["pod"] == "old"
    send_kill(aggregator, "missed")
    assert json.loads(watch(str(first["cursor"])).stdout.readline())["pod"] == "missed"
    fresh = watch("now")
    for number in range(6):
        time.sleep(0.5)
        send_kill(aggregator, f"new-{number}")
    assert json.loads(fresh.stdout.readline())["pod"].startswith("new-")
