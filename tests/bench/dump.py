"""Small seeded pods, for the benchmarks of history."""
import random
import uuid

TIME = "2026-01-01T00:00:00Z"


def make_pod(rng, index, nodes):
    """Each thirty are the replicas of one Deployment."""
    template = random.Random(index // 30)

    def resources():
        cpu, memory = template.choice([50, 100, 250]), template.choice([64, 128, 512])
        return {
            "requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"},
            "limits": {"cpu": f"{2 * cpu}m", "memory": f"{memory}Mi"},
        }

    def uid():
        return str(uuid.UUID(int=rng.getrandbits(128)))

    app = f"app-{index // 30}"
    containers = [
        {
            "name": name,
            "image": f"example/{app}:1.2.3",
            "imagePullPolicy": "IfNotPresent",
            "resources": resources(),
            "env": [{"name": "PORT", "value": "8080"}],
            "terminationMessagePath": "/dev/termination-log",
        }
        for name in ["main", "proxy"][: template.randint(1, 2)]
    ]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": f"{app}-5d9c7b-{index}",
            "namespace": f"team-{index // 1500}",
            "uid": uid(),
            "creationTimestamp": TIME,
            "labels": {"app": app, "pod-template-hash": "5d9c7b"},
            "resourceVersion": str(index),
            "ownerReferences": [
                {
                    "apiVersion": "apps/v1",
                    "kind": "ReplicaSet",
                    "name": f"{app}-5d9c7b",
                    "uid": uid(),
                    "controller": True,
                }
            ],
        },
        "spec": {
            "nodeName": f"node-{index % nodes}",
            "containers": containers,
            "restartPolicy": "Always",
            "priority": 0,
            **({"initContainers": [{"name": "init", "resources": resources()}]} if index // 30 % 5 == 0 else {}),
        },
        "status": {
            "phase": "Succeeded" if rng.random() < 0.02 else "Running",
            "qosClass": "Burstable",
            "startTime": TIME,
            "conditions": [
                {"type": kind, "status": "True", "lastTransitionTime": TIME}
                for kind in ("Initialized", "Ready", "ContainersReady", "PodScheduled")
            ],
            "containerStatuses": [
                {
                    "name": each["name"],
                    "containerID": f"containerd://{rng.getrandbits(256):064x}",
                    "ready": True,
                    "restartCount": 0,
                    "state": {"running": {"startedAt": TIME}},
                }
                for each in containers
            ],
        },
    }
