"""Seeded nodes and pods that use every rule that placement models."""
from harness.objects import container, node, pod

APPS, ZONES, KEYS = ["a", "b", "c", "d"], ["z0", "z1", "z2"], ["zone", "kubernetes.io/hostname"]
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
PAPER = "example.com/paper"  # Keeps the pods off the lab's real node.


def random_node(rng, name):
    labels = {"kubernetes.io/hostname": name, "size": str(rng.randint(1, 9))}
    labels.update(
        {key: rng.choice(values) for key, values in (("zone", ZONES), ("disk", ["ssd", "hdd"])) if rng.random() < 0.85}
    )
    more = {"example.com/gpu": str(rng.randint(1, 2))} if rng.random() < 0.4 else {}
    made = node(
        name,
        str(rng.randint(1, 6)),
        f"{rng.randint(1, 6)}Gi",
        labels,
        pods=str(rng.randint(2, 9)),
        **{PAPER: "99"},
        **more,
    )
    effects = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
    taints = [
        {"key": key, "value": rng.choice("xy"), "effect": rng.choice(effects)}
        for key in ("t1", "t2")
        if rng.random() < 0.15
    ]
    return {**made, "spec": {"taints": taints, "unschedulable": rng.random() < 0.08}}


def node_expression(rng):
    key, operator, values = rng.choice(
        [
            ("zone", "In", rng.sample(ZONES, 2)),
            ("zone", "NotIn", [rng.choice(ZONES)]),
            ("disk", "Exists", []),
            ("disk", "DoesNotExist", []),
            ("size", "Gt", ["3"]),
            ("size", "Lt", ["7"]),
        ]
    )
    return {"key": key, "operator": operator, "values": values}


def pod_term(rng, namespaces=True):
    app = rng.choice(APPS)
    expression = {"key": "app", "operator": rng.choice(["In", "NotIn"]), "values": rng.sample(APPS, 2)}
    selector = rng.choice([{"matchLabels": {"app": app}}] * 5 + [{"matchExpressions": [expression]}, {}, None])
    scopes = [
        {},
        {},
        {"namespaces": ["kube-public"]},
        {"namespaceSelector": {}},
        {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}}},
    ]
    keys = {"matchLabelKeys": ["track"]} if selector and rng.random() < 0.2 else {}
    return {
        "labelSelector": selector,
        "topologyKey": rng.choice(KEYS),
        **keys,
        **(rng.choice(scopes) if namespaces else {}),
    }


def random_spread(rng, key):
    return {
        **pod_term(rng, False),
        "topologyKey": key,
        "maxSkew": rng.randint(1, 2),
        "nodeAffinityPolicy": rng.choice(["Honor", "Ignore"]),
        "nodeTaintsPolicy": rng.choice(["Honor", "Ignore"]),
        **rng.choice(
            [
                {"whenUnsatisfiable": "ScheduleAnyway"},
                {"whenUnsatisfiable": "DoNotSchedule", "minDomains": 4},
                *[{"whenUnsatisfiable": "DoNotSchedule"}] * 4,
            ]
        ),
    }


def random_pod(rng, name, scheduler):
    def maybe(chance, make):
        return make() if rng.random() < chance else None

    def some(make):
        return [make() for _ in range(rng.choice([1, 1, 2]))]

    def toleration():
        return rng.choice(
            [
                {"operator": "Exists"},
                {"key": "t1", "operator": "Exists", "effect": "NoSchedule"},
                {"key": rng.choice(["t1", "t2"]), "value": rng.choice("xy")},
                {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
            ]
        )

    def port():
        return [
            {
                "containerPort": 80,
                "hostPort": rng.choice([81, 82]),
                "protocol": rng.choice(["TCP", "UDP"]),
                "hostIP": rng.choice(["", "0.0.0.0", "10.0.0.1", "10.0.0.2"]),
            }
        ]

    requests = {"cpu": f"{rng.choice([0, 250, 500, 1000, 3000])}m", "memory": f"{rng.choice([0, 256, 1024, 2048])}Mi"}
    limits = {PAPER: 1, **({"example.com/gpu": 1} if rng.random() < 0.15 else {})}
    terms = maybe(0.3, lambda: some(lambda: {"matchExpressions": some(lambda: node_expression(rng))}))
    return pod(
        name,
        container(requests=requests, limits=limits, ports=maybe(0.25, port)),
        schedulerName=scheduler,
        namespace=rng.choice(["default", "default", "kube-public"]),
        labels={"app": rng.choice(APPS), "track": rng.choice("pq")},
        initContainers=maybe(
            0.15, lambda: [container("init", {"cpu": "1500m"}, **rng.choice([{}, {"restartPolicy": "Always"}]))]
        ),
        nodeSelector=maybe(0.15, lambda: {"disk": "ssd"}),
        tolerations=maybe(0.4, lambda: some(toleration)),
        affinity={
            "nodeAffinity": terms and {REQUIRED: {"nodeSelectorTerms": terms}},
            "podAffinity": maybe(0.2, lambda: {REQUIRED: some(lambda: pod_term(rng))}),
            "podAntiAffinity": maybe(0.15, lambda: {REQUIRED: some(lambda: pod_term(rng))}),
        },
        topologySpreadConstraints=maybe(
            0.35, lambda: [random_spread(rng, key) for key in rng.sample(KEYS, rng.choice([1, 1, 2]))]
        ),
    )


# The nodes and pods below fit more often, and use every score.

ZONE = "topology.kubernetes.io/zone"
IMAGES = {"lab.local/small:1": 20, "lab.local/medium:latest": 400, "lab.local:5000/large:2": 1500}  # MiB


def random_scored_node(rng, name):
    made = random_node(rng, name)
    amounts = {
        "cpu": f"{rng.randint(20, 160) * 100}m",
        "memory": f"{rng.randint(4000, 32000)}Mi",
        "pods": "30",
        **({"ephemeral-storage": f"{rng.randint(10, 90)}Gi"} if rng.random() < 0.8 else {}),
        **({"example.com/gpu": str(rng.randint(2, 8))} if rng.random() < 0.6 else {}),
    }
    for side in ("capacity", "allocatable"):
        made["status"][side].update(amounts)
    made["status"]["images"] = [
        {"names": [image], "sizeBytes": size * 2**20} for image, size in IMAGES.items() if rng.random() < 0.5
    ]
    if rng.random() < 0.85:
        made["metadata"]["labels"][ZONE] = rng.choice(ZONES)
    made["spec"]["taints"] += [
        {"key": key, "value": "x", "effect": "PreferNoSchedule"} for key in ("s1", "s2", "s3") if rng.random() < 0.2
    ]
    return made


def random_scored_pod(rng, name, scheduler):
    def some(chance, make):
        return [make() for _ in range(rng.randint(1, 3))] if rng.random() < chance else []

    def random_container(name, **more):
        amounts = {
            "cpu": f"{rng.choice([0, rng.randint(1, 900)])}m",
            "memory": f"{rng.choice([0, rng.randint(1, 2000), rng.randint(1, 2000)])}Mi",
            "ephemeral-storage": f"{rng.randint(1, 4)}Gi",
        }
        requests = {resource: amount for resource, amount in amounts.items() if rng.random() < 0.7}
        image = rng.choice([*IMAGES, "lab.local/medium", "lab.local/absent:1"])
        return container(name, requests, image=image, **more)

    def preferred_node():
        expressions = some(0.95, lambda: node_expression(rng))
        return {"weight": rng.randint(1, 100), "preference": {"matchExpressions": expressions}}

    def toleration():
        effect = rng.choice(["", "PreferNoSchedule", "NoSchedule"])
        return {"key": rng.choice(["s1", "s2"]), "operator": "Exists", "effect": effect}

    def preferred_pod():
        return {"weight": rng.randint(1, 100), "podAffinityTerm": pod_term(rng)}

    made = random_pod(rng, name, scheduler)
    spec = made["spec"]
    limits = spec["containers"][0]["resources"]["limits"]
    spec["containers"] = [random_container(f"c{i}") for i in range(rng.choice([1, 1, 2]))]
    spec["containers"][0]["resources"]["limits"] = limits
    if spec["initContainers"]:
        spec["initContainers"] = [random_container("init", **rng.choice([{}, {"restartPolicy": "Always"}]))]
    spec["tolerations"] = (spec["tolerations"] or []) + some(0.3, toleration)
    for side in ("nodeAffinity", "podAffinity", "podAntiAffinity"):
        make = preferred_node if side == "nodeAffinity" else preferred_pod
        required = spec["affinity"][side] if rng.random() < 0.4 else None
        spec["affinity"][side] = {**(required or {}), PREFERRED: some(0.3, make)}
    for spread in spec["topologySpreadConstraints"] or []:
        if rng.random() < 0.8:
            spread.update(whenUnsatisfiable="ScheduleAnyway", minDomains=None)
    return made
