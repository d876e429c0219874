"""Pods whose use a test controls, and policies that act within seconds."""
from harness.lab import api, create, get
from harness.objects import container, deployment

LARGE = {"requests": {"cpu": "300m", "memory": "200Mi"}, "limits": {"cpu": "600m", "memory": "400Mi"}}
# With a CPU limit of 100m, its target would make it Guaranteed.
SHRUNK = {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"cpu": "101m", "memory": "400Mi"}}
IDLE_UNTIL_TOLD = "until [ -e /signals/go ]; do sleep 2; done; while :; do :; done"
# Each dd holds its buffer, since nothing reads the pipe.
GROWING = "for i in $(seq 40); do dd if=/dev/zero bs=2M count=1 | sleep 9999 & sleep 2; done; echo grown; sleep 9999"


def sizing_policy(name, **spec):
    quick = {"mode": "apply", "window": "40s", "minHistory": "8s", "settleFor": "3s", "maxStep": "90%"}
    spec = {"selector": {"matchLabels": {"app": name}}, "minAllowed": SHRUNK["requests"], **quick, **spec}
    return {"apiVersion": "allot.dev/v1alpha1", "kind": "SizingPolicy", "metadata": {"name": name}, "spec": spec}


def workload(name, node, signals="/tmp", script=IDLE_UNTIL_TOLD, resources=LARGE, **spec):
    """It goes busy once the folder `signals` on its node has a file `go`."""
    main = container(script=script, volumeMounts=[{"name": "s", "mountPath": "/signals"}], **resources)
    volumes = [{"name": "s", "hostPath": {"path": str(signals), "type": "DirectoryOrCreate"}}]
    placed = {"nodeSelector": {"kubernetes.io/hostname": node}, "automountServiceAccountToken": False}
    return deployment(name, 1, main, volumes=volumes, **placed, **spec)


def start_growers(node):
    small = {"requests": {"cpu": "10m"}, "limits": {"memory": "64Mi"}}
    policy = sizing_policy("guarded", window="7d", minHistory="1d", preventKills={"memoryCeiling": "256Mi"})
    create(policy, *[workload(name, node, script=GROWING, resources=small) for name in ("guarded", "unguarded")])


def pod_of(name):
    (found,) = api("GET", f"/api/v1/namespaces/default/pods?labelSelector=app%3D{name}")["items"]
    return found


def status_of(name):
    return pod_of(name)["status"]["containerStatuses"][0]


def runs_with(name, resources):
    return status_of(name)["resources"] == resources and "PodResize" not in str(pod_of(name)["status"]["conditions"])


def is_paused(name):
    return f"Deployment/{name}" in get("sizingpolicy", name)["status"].get("paused", {})
