"""`allot why` against the real controllers, scheduler and kubelet."""
import json

from harness.lab import KUBECONFIG, await_ready, create, get, kubectl
from harness.objects import container, deployment, pod
from harness.openapi import check
from harness.programs import eventually, run

SMALL = container(requests={"cpu": "10m"})


def why(*args):
    done = run("allot", "why", *args, "--kubeconfig", KUBECONFIG, "-o", "json")
    answer = json.loads(done.stdout)
    assert done.returncode == {"yes": 0, "no": 1, "unknown": 4}[answer["verdict"]]
    return answer


def causes(answer):
    return {each["name"]: group["code"] for group in answer["items"] for each in group["workloads"]}


def expect_causes(wanted, *args):
    def attempt():
        answer = why(*args)
        assert causes(answer) == wanted
        return answer

    return eventually(attempt, 90, 1)


def test_each_stuck_pod_has_its_cause_and_the_advice_works():
    assert why("-n", "default")["verdict"] == "yes"
    secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "key"}}}
    create(
        pod("no-image", container(image="lab.local/absent:1", imagePullPolicy="Never")),
        pod("no-secret", container(env=[secret])),
        pod(
            "no-volume",
            container(volumeMounts=[{"name": "settings", "mountPath": "/settings"}]),
            volumes=[{"name": "settings", "configMap": {"name": "absent"}}],
        ),
        pod("bad-init", initContainers=[container("setup", script="exit 3")]),
        pod("rejected", container(requests={"cpu": "99"}), nodeName="node-1"),
        deployment("typo", 2, nodeSelector={"kubernetes.io/os": "linx"}),
        deployment("no-account", 1, serviceAccountName="absent"),
    )
    answer = expect_causes(
        {
            "no-image": "image-pull",
            "no-secret": "container-not-created",
            "no-volume": "pod-setup-failing",
            "bad-init": "init-container-failing",
            "rejected": "kubelet-rejected",
            "typo": "node-affinity",
            "no-account": "service-account-missing",
        },
        "-n",
        "default",
    )
    check("GET", "/api/v1/why", 200, answer)
    assert "did you mean linux?" in answer["items"][0]["workloads"][0]["change"]
    eventually(lambda: 'secret "absent" not found' in " ".join(why("no-secret")["details"]))
    eventually(lambda: "OutOfcpu" in why("rejected")["summary"])

    corrected = {"spec": {"template": {"spec": {"nodeSelector": {"kubernetes.io/os": "linux"}}}}}
    kubectl("patch", "deployment", "typo", "-p", json.dumps(corrected))
    kubectl("rollout", "status", "deployment/typo", "--timeout", "90s")
    assert expect_causes({}, "deploy/typo")["verdict"] == "yes"


def test_a_quota_holds_back_a_rollout(aggregator):
    create(deployment("web", 1, SMALL))
    await_ready(eventually(lambda: get("pods")["items"][0]["metadata"]["name"]))
    kubectl("create", "quota", "team", "--hard", "requests.cpu=10m")
    eventually(lambda: get("quota", "team")["status"]["used"])
    kubectl("set", "env", "deployment/web", "VERSION=2")
    answer = expect_causes({"web": "quota-exceeded"}, "deployment/web")
    assert answer["rollout"] == {"replicas": 1, "updated": 0, "stuck": True}
    eventually(lambda: causes(aggregator.get("why")) == {"web": "quota-exceeded"})

    def found():
        findings = json.loads(run("allot", "findings", "--kubeconfig", KUBECONFIG, "-o", "json").stdout)["items"]
        return {"quota-exhausted", "rollout-stuck"} <= {finding["type"] for finding in findings}

    eventually(found)
    kubectl("patch", "quota", "team", "-p", '{"spec":{"hard":{"requests.cpu":"1"}}}')
    kubectl("rollout", "restart", "deployment/web")  # The controller would try again by itself, after its back-off.
    kubectl("rollout", "status", "deployment/web", "--timeout", "90s")
    assert expect_causes({}, "deployment/web")["verdict"] == "yes"
