"""A seeded cluster whose objects are as large as those that a real API server returns.

A pod takes about 9 KB with its managedFields. Each ten belong to a Deployment, which has a ReplicaSet and a budget.
Half of the Deployments have a hard zone spread, and a fifth keep their pods on separate nodes.
"""
import functools
import hashlib
import json
import random
import re
import textwrap
import uuid

TIME = "2026-01-01T00:00:00Z"
ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REPLICAS, PODS_PER_NODE, DEPLOYMENTS_PER_NAMESPACE = 10, 30, 150
TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def uid_of(*parts):
    return str(uuid.UUID(digest(*parts)[:32]))


def field_set(value):
    """The `fieldsV1` that owns all of `value`."""
    if isinstance(value, dict):
        return {f"f:{key}": field_set(member) for key, member in value.items()}
    first = value[0] if value and isinstance(value, list) and isinstance(value[0], dict) else {}
    keys = [key for key in ("name", "type", "uid") if key in first]
    if not keys:
        return {}
    return {f'k:{{"{keys[0]}":"{item[keys[0]]}"}}': {".": {}, **field_set(item)} for item in value}


def stored(api_version, kind, metadata, manager, spec, status):
    """An object as the API server keeps it."""
    entry = {"apiVersion": api_version, "fieldsType": "FieldsV1", "operation": "Update", "time": TIME}
    owned = {key: metadata[key] for key in ("labels", "annotations", "ownerReferences") if key in metadata}
    managed = [
        {**entry, "manager": manager, "fieldsV1": field_set({"metadata": owned, "spec": spec})},
        {**entry, "manager": "kubelet", "subresource": "status", "fieldsV1": field_set({"status": status})},
    ]
    usual = {"creationTimestamp": TIME, "generation": 1, "resourceVersion": "1", "uid": uid_of(kind, metadata["name"])}
    metadata = {**usual, **metadata, "managedFields": managed}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status}


def owned_by(api_version, kind, name):
    reference = {"apiVersion": api_version, "kind": kind, "name": name, "uid": uid_of(kind, name)}
    return [{**reference, "controller": True, "blockOwnerDeletion": True}]


def make_node(index):
    """The label `half` is "a" or "b" for half of the nodes of each zone."""
    name = f"node-{index}"
    labels = {HOST: name, ZONE: f"z{index % 3}", "half": "ab"[index // 3 % 2], "pool": "general"}
    labels |= {"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", "node.kubernetes.io/instance-type": "m-16"}
    amounts = {"cpu": "16", "memory": "64Gi", "pods": "110", "ephemeral-storage": "200Gi", "hugepages-2Mi": "0"}
    times = {"lastHeartbeatTime": TIME, "lastTransitionTime": TIME}
    conditions = [
        {"type": kind, "status": str(kind == "Ready"), "reason": f"Kubelet{kind}", "message": "as usual", **times}
        for kind in ("MemoryPressure", "DiskPressure", "PIDPressure", "Ready")
    ]
    images = [
        {"names": [f"example/app-{app}@sha256:{digest(app)}", f"example/app-{app}:1.2.3"], "sizeBytes": 90_000_000}
        for app in range(index // REPLICAS, index // REPLICAS + 20)
    ]
    status = {
        "capacity": amounts,
        "allocatable": dict(amounts),
        "conditions": conditions,
        "images": images,
        "addresses": [{"type": "Hostname", "address": name}],
        "nodeInfo": {"kubeletVersion": "v1.34.3", "bootID": uid_of("boot", index), "operatingSystem": "linux"},
    }
    return stored("v1", "Node", {"name": name, "labels": labels}, "kubelet", {"providerID": f"lab:///{name}"}, status)


def make_container(rng, app, name):
    cpu, memory = rng.choice([50, 100, 250]), rng.choice([64, 128, 512])
    probe = {"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1}
    return {
        "name": name,
        "image": f"example/{app}:1.2.3" if name == "main" else "example/proxy:4.5",
        "imagePullPolicy": "IfNotPresent",
        "resources": {
            "requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"},
            "limits": {"cpu": f"{2 * cpu}m", "memory": f"{memory}Mi"},
        },
        "env": [{"name": f"SETTING_{i}", "value": digest(app, i)[:32]} for i in range(8)],
        "ports": [{"name": name, "containerPort": 8080 + len(name), "protocol": "TCP"}],
        "readinessProbe": probe,
        "livenessProbe": probe,
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    }


def make_template(number, app=None):
    """The pod template of the Deployment with this number."""
    rng, app = random.Random(number), app or f"app-{number}"
    selector = {"matchLabels": {"app": app}}
    spec = {
        "containers": [make_container(rng, app, name) for name in ["main", "proxy"][: rng.randint(1, 2)]],
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
    }
    if number % 2 == 0:
        spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}
        spec["topologySpreadConstraints"] = [spread]
    if number % 5 == 0:
        apart = [{"labelSelector": selector, "topologyKey": HOST}]
        spec["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}}
    labels = {"app": app, "app.kubernetes.io/name": app, "app.kubernetes.io/version": "1.2", "team": f"t{number % 40}"}
    annotations = {"checksum/config": digest(app), "prometheus.io/scrape": "true"}
    return {"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}


def namespace_of(number):
    return f"team-{number // DEPLOYMENTS_PER_NAMESPACE}"


def pod_from(template, metadata, node_name):
    """A running pod, with what admission, the scheduler and the kubelet add."""
    name = metadata["name"]
    token = f"kube-api-access-{digest(name)[:5]}"
    mount = {"name": token, "mountPath": TOKEN_FOLDER, "readOnly": True}
    sources = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
    ]
    spec = {
        **template["spec"],
        "containers": [{**each, "volumeMounts": [mount]} for each in template["spec"]["containers"]],
        "volumes": [{"name": token, "projected": {"defaultMode": 420, "sources": sources}}],
        "tolerations": [
            {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
            for key in ("not-ready", "unreachable")
        ],
        "nodeName": node_name,
        "priority": 0,
        "preemptionPolicy": "PreemptLowerPriority",
        "serviceAccountName": "default",
    }
    status = {
        "phase": "Running",
        "qosClass": "Burstable",
        "startTime": TIME,
        "hostIP": "10.0.0.1",
        "podIP": "10.1.0.1",
        "conditions": [
            {"type": kind, "status": "True", "lastProbeTime": None, "lastTransitionTime": TIME}
            for kind in ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
        ],
        "containerStatuses": [
            {
                "name": each["name"],
                "containerID": f"containerd://{digest(name, each['name'])}",
                "image": each["image"],
                "imageID": f"{each['image']}@sha256:{digest(each['image'])}",
                "allocatedResources": each["resources"]["requests"],
                "resources": each["resources"],
                "volumeMounts": [mount],
                "ready": True,
                "started": True,
                "restartCount": 0,
                "lastState": {},
                "state": {"running": {"startedAt": TIME}},
            }
            for each in spec["containers"]
        ],
    }
    return stored("v1", "Pod", {**template["metadata"], **metadata}, "kube-controller-manager", spec, status)


def revision_of(number):
    return digest("revision", number)[:10]


def pod_name(index):
    number = index // REPLICAS
    return f"app-{number}-{revision_of(number)}-{digest(index)[:4]}{index % REPLICAS}"


def make_pod(index, nodes):
    """Each ten in a row are one Deployment's, and have ten nodes in a row."""
    number = index // REPLICAS
    template, owner = make_template(number), f"app-{number}-{revision_of(number)}"
    metadata = {
        "name": pod_name(index),
        "generateName": f"{owner}-",
        "namespace": namespace_of(number),
        "labels": {**template["metadata"]["labels"], "pod-template-hash": revision_of(number)},
        "ownerReferences": owned_by("apps/v1", "ReplicaSet", owner),
    }
    return pod_from(template, metadata, f"node-{index % nodes}")


def make_workload(number):
    """The Deployment with this number, its ReplicaSet and its PodDisruptionBudget."""
    template, app, revision = make_template(number), f"app-{number}", {"pod-template-hash": revision_of(number)}
    labels, selector = template["metadata"]["labels"], {"matchLabels": {"app": app}}
    metadata = {"name": app, "namespace": namespace_of(number), "labels": labels}
    counts = {"observedGeneration": 1, "replicas": REPLICAS, "readyReplicas": REPLICAS, "availableReplicas": REPLICAS}
    strategy = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}}
    spec = {"replicas": REPLICAS, "selector": selector, "strategy": strategy, "template": template}
    of_revision = {
        **metadata,
        "name": f"{app}-{revision_of(number)}",
        "labels": labels | revision,
        "ownerReferences": owned_by("apps/v1", "Deployment", app),
    }
    revision_spec = {
        "replicas": REPLICAS,
        "selector": {"matchLabels": {"app": app} | revision},
        "template": {**template, "metadata": {**template["metadata"], "labels": labels | revision}},
    }
    health = {"observedGeneration": 1, "expectedPods": REPLICAS, "currentHealthy": REPLICAS}
    health |= {"desiredHealthy": REPLICAS - 1, "disruptionsAllowed": 1}
    budget = {"selector": selector, "maxUnavailable": 1}
    return [
        stored("apps/v1", "Deployment", metadata, "helm", spec, counts | {"updatedReplicas": REPLICAS}),
        stored("apps/v1", "ReplicaSet", of_revision, "kube-controller-manager", revision_spec, counts),
        stored("policy/v1", "PodDisruptionBudget", metadata, "helm", budget, health),
    ]


def cluster_objects(nodes):
    yield from map(make_node, range(nodes))
    yield from (make_pod(index, nodes) for index in range(PODS_PER_NODE * nodes))
    for number in range(PODS_PER_NODE * nodes // REPLICAS):
        yield from make_workload(number)


def write_list(path, objects, indent=None):
    """Writes a List in kubectl's order of keys. With an `indent` of 4 it has kubectl's layout too."""
    with open(path, "w") as out:
        out.write('{\n    "apiVersion": "v1",\n    "items": [\n')
        for position, item in enumerate(objects):
            text = json.dumps(item, indent=indent, sort_keys=True, separators=(",", ": " if indent else ":"))
            out.write((",\n" if position else "") + textwrap.indent(text, " " * 8))
        out.write('\n    ],\n    "kind": "List"\n}\n')
    return path


def compact_json(item):
    return json.dumps(item, sort_keys=True, separators=(",", ":"))


def indented_json(item):
    """As kubectl prints an item of a List."""
    return json.dumps(item, sort_keys=True, indent=4).replace("\n", "\n" + " " * 8)


@functools.lru_cache(maxsize=4096, typed=True)
def yaml_scalar(value):
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z/][\w./:@-]*\w", value)
    is_text = is_word and value.lower() not in ("true", "false", "null", "yes", "no", "on", "off")
    return value if is_text else json.dumps(value)


def yaml_text(value, newline="\n"):
    """In kubectl's block style. PyYAML would take ten times as long."""
    if not isinstance(value, (dict, list)):
        return yaml_scalar(value)
    if not value:
        return json.dumps(value)
    if isinstance(value, list):
        return newline.join("- " + yaml_text(item, newline + "  ") for item in value)
    lines = []
    for key, member in sorted(value.items()):
        inner = newline + "  " if isinstance(member, dict) else newline
        gap = inner if member and isinstance(member, (dict, list)) else " "
        lines.append(f"{yaml_scalar(key)}:{gap}{yaml_text(member, inner)}")
    return newline.join(lines)


def marks_of_pod(index, nodes):
    """The texts in which the pods of one Deployment differ."""
    name = pod_name(index)
    marks = [name, uid_of("Pod", name), f"kube-api-access-{digest(name)[:5]}", f"node-{index % nodes}"]
    return marks + [digest(name, container) for container in ("main", "proxy")]


def cluster_texts(nodes, render):
    """The text of each of `cluster_objects`. It is several times quicker, because it renders one pod in ten."""
    yield from map(render, map(make_node, range(nodes)))
    for first in range(0, PODS_PER_NODE * nodes, REPLICAS):
        model, marks = render(make_pod(first, nodes)), marks_of_pod(first, nodes)
        for index in range(first, first + REPLICAS):
            text = model
            for old, new in zip(marks, marks_of_pod(index, nodes)):
                text = text.replace(old, new)
            yield text
    for number in range(PODS_PER_NODE * nodes // REPLICAS):
        yield from map(render, make_workload(number))


def write_json_cluster(path, nodes, render=compact_json):
    with open(path, "w") as out:
        out.write('{\n    "apiVersion": "v1",\n    "items": [')
        for position, text in enumerate(cluster_texts(nodes, render)):
            out.write((",\n" if position else "\n") + " " * 8 + text)
        out.write('\n    ],\n    "kind": "List"\n}\n')
    return path


def write_yaml_cluster(list_path, documents_path, nodes):
    """Writes the cluster twice: as one List, and as a document for each object."""
    with open(list_path, "w") as items, open(documents_path, "w") as documents:
        items.write("apiVersion: v1\nitems:\n")
        for text in cluster_texts(nodes, yaml_text):
            items.write("- " + text.replace("\n", "\n  ") + "\n")
            documents.write(f"---\n{text}\n")
        items.write("kind: List\n")
    return list_path, documents_path
