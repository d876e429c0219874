"""Random namespaces, and random pods that each break few of their rules."""
from harness.objects import container, pod

WIDGET = "example.com/widget"
PAGES = "hugepages-2Mi"
ENFORCE = "pod-security.kubernetes.io/enforce"
# Those on each side of a version in which a check changed.
VERSIONS = ["latest", *(f"v1.{n}" for n in (0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34))]
SIZES = {
    "cpu": ["0", "50m", "100m", "250m", "500m", "1", "1500m", "2"],
    "memory": ["0", "32Mi", "64Mi", "128Mi", "256Mi", "512Mi", "1Gi", "2Gi"],
}
CLASSES = ["low", "high", "polite"]


def named(api_version, kind, name, namespace=None, **members):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **members}


def cluster_objects():
    priority, runtime = ("scheduling.k8s.io/v1", "PriorityClass"), ("node.k8s.io/v1", "RuntimeClass")
    return [
        named(*priority, "low", value=10),
        named(*priority, "high", value=1000),
        named(*priority, "polite", value=500, preemptionPolicy="Never"),
        named(*runtime, "sandbox", handler="runc", overhead={"podFixed": {"cpu": "250m", "memory": "64Mi"}}),
        named(*runtime, "pinned", handler="runc", scheduling={"nodeSelector": {"paper": "yes"}}),
    ]


def random_limit_range(rng, namespace):
    items = []
    for kind in rng.sample(["Container", "Pod"], rng.choice([1, 1, 2])):
        item = {"type": kind}
        for resource, sizes in SIZES.items():
            # The API server wants them in this order of size.
            choices = {"min": sizes[1:3], "defaultRequest": sizes[3:4], "default": sizes[4:5], "max": sizes[5:]}
            for field, values in choices.items():
                if rng.random() < 0.3 and (kind == "Container" or field in ("min", "max")):
                    item.setdefault(field, {})[resource] = rng.choice(values)
            if rng.random() < 0.25:
                item.setdefault("maxLimitRequestRatio", {})[resource] = rng.choice(["2", "2500m", "4"])
        items.append(item)
    return named("v1", "LimitRange", "bounds", namespace, spec={"limits": items})


def random_quota(rng, name, namespace):
    counts = {"pods": ["2", "4", "9"], "count/pods": ["3", "5", "9"]}
    compute = {
        **{key: ["1", "2500m", "6"] for key in ("cpu", "requests.cpu", "limits.cpu")},
        **{key: ["1Gi", "2Gi", "6Gi"] for key in ("memory", "requests.memory", "limits.memory")},
    }
    others = {
        **{key: ["1Gi"] for key in ("ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage")},
        **{key: ["4Mi"] for key in (PAGES, f"requests.{PAGES}")},
        **{key: ["0", "1"] for key in (f"requests.{WIDGET}", f"limits.{WIDGET}")},
    }
    scopes = ["BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "CrossNamespacePodAffinity"]
    scope = rng.choice([None] * 4 + ["class"] * 3 + scopes)
    keys = {None: {**counts, **compute, **others}, "BestEffort": {"pods": ["0", "1"]}}.get(
        scope, {"pods": ["0", "1", "3"], **compute}
    )
    spec = {"hard": {key: rng.choice(keys[key]) for key in rng.sample(sorted(keys), min(len(keys), 2 if scope else 4))}}
    if scope == "class":
        expression = {"scopeName": "PriorityClass", "operator": rng.choice(["In", "NotIn", "Exists", "DoesNotExist"])}
        if expression["operator"] in ("In", "NotIn"):
            expression["values"] = rng.sample(CLASSES, 2)
        spec["scopeSelector"] = {"matchExpressions": [expression]}
    elif scope:
        spec["scopes"] = [scope]
    return named("v1", "ResourceQuota", name, namespace, spec=spec)


def random_security_labels(rng):
    labels = {ENFORCE: rng.choice(["baseline"] * 4 + ["restricted"] * 4 + ["privileged"])}
    if rng.random() < 0.6:
        labels[f"{ENFORCE}-version"] = rng.choice(VERSIONS)
    return labels


def random_requirements(rng, odd):
    """`odd` is the chance of each mistake."""
    requests, limits = {}, {}
    for resource, sizes in SIZES.items():
        low, high = sorted((rng.randrange(len(sizes) - 1), rng.randrange(len(sizes))), reverse=rng.random() < odd)
        if rng.random() < 0.8:
            requests[resource] = sizes[low]
        if rng.random() < 0.7:
            limits[resource] = sizes[high]
    for resource, right, wrong in ((WIDGET, ["1", "2"], "500m"), (PAGES, ["2Mi", "6Mi"], "3Mi")):
        if rng.random() < 0.12:
            limits[resource] = wrong if rng.random() < 3 * odd else rng.choice(right)
        if rng.random() < (0.3 if resource in limits else odd / 2):
            requests[resource] = rng.choice(right)
    if rng.random() < 0.15:
        rng.choice([requests, limits])["ephemeral-storage"] = rng.choice(["512Mi", "2Gi"])
    return {"requests": requests, "limits": limits}


def random_sized_pod(rng, name, namespace, odd=0.04):
    """Its resources, classes and scopes vary."""
    best_effort = rng.random() < 0.2

    def sized(its_name, **more):
        return container(its_name, **({} if best_effort else random_requirements(rng, odd)), **more)

    sidecar = {"restartPolicy": "Always"}
    inits = [sized(f"i{n}", **rng.choice([{}, sidecar])) for n in range(rng.choice([0, 0, 0, 1, 2]))]
    made = pod(name, *[sized(f"c{n}") for n in range(rng.choice([1, 1, 2]))], namespace=namespace, initContainers=inits)
    elsewhere = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"a": "b"}}, "namespaces": ["default"]}
    anti_affinity = [
        {"requiredDuringSchedulingIgnoredDuringExecution": [elsewhere]},
        {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": elsewhere}]},
    ]
    options = [
        (0.15, "resources", random_requirements(rng, odd)),
        (0.5, "priorityClassName", rng.choice([*CLASSES, "system-node-critical"])),
        (odd, "priorityClassName", "missing"),
        (odd, "priority", rng.choice([0, 10, 1000])),
        (odd, "preemptionPolicy", rng.choice(["Never", "PreemptLowerPriority"])),
        (0.25, "runtimeClassName", rng.choice(["sandbox", "pinned"])),
        (odd, "runtimeClassName", "missing"),
        (odd, "overhead", rng.choice([{"cpu": "250m", "memory": "64Mi"}, {"cpu": "1"}])),
        (3 * odd, "nodeSelector", {"paper": "no"}),
        (0.2, "serviceAccountName", rng.choice(["default", "builder"])),
        (odd, rng.choice(["serviceAccountName", "serviceAccount"]), "missing"),
        (0.3, "activeDeadlineSeconds", 3600),
        (0.25, "affinity", {"podAntiAffinity": rng.choice(anti_affinity)}),
    ]
    made["spec"].update({key: value for chance, key, value in options if rng.random() < chance})
    if rng.random() < odd / 2:
        made["spec"]["containers"].append(container("c0"))
    return made


def random_secured_pod(rng, name, namespace):
    """It passes the restricted level, until a few of its fields are changed."""
    strict = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
    shared = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    windows, on_pod = rng.random() < 0.08, rng.random() < 0.7
    if windows:
        strict, shared = {}, {"runAsNonRoot": True}
    parts = [container(each, securityContext={**strict, **({} if on_pod else shared)}) for each in ("i", "a", "b")]
    made = pod(name, *parts[1:], namespace=namespace, initContainers=parts[:1], volumes=[])
    spec, annotations = made["spec"], made["metadata"].setdefault("annotations", {})
    spec["securityContext"] = dict(shared) if on_pod else {}
    if windows:
        spec["os"] = {"name": "windows"}
        spec["nodeSelector"] = {"kubernetes.io/os": "windows"}
        if rng.random() < 0.5:
            spec["hostNetwork"] = True
            spec["securityContext"]["windowsOptions"] = {"hostProcess": True}
        return made

    def own():
        return rng.choice(parts)["securityContext"]

    def either():
        return rng.choice([own(), spec["securityContext"]])

    def add_port(**port):
        app = rng.choice(parts[1:])
        number = 8000 + sum(len(each.get("ports", [])) for each in parts)
        app.setdefault("ports", []).append({"containerPort": number, **{key: number for key in port}})

    def unmask():
        if not any(spec.get(key) for key in ("hostNetwork", "hostPID", "hostIPC")):
            spec["hostUsers"] = False
            own()["procMount"] = "Unmasked"

    def share(key):
        if "hostUsers" not in spec and "sysctls" not in spec["securityContext"]:
            spec[key] = True

    def tune(names):
        if not spec.get("hostNetwork") and not spec.get("hostIPC"):
            spec["securityContext"]["sysctls"] = [{"name": each, "value": "1"} for each in rng.sample(names, 2)]

    reach = {rng.choice(["httpGet", "tcpSocket"]): {"port": 80, "host": rng.choice(["", "db.example", "db.example"])}}
    sources = [
        {"hostPath": {"path": "/tmp"}},
        {"hostPath": {"path": "/var"}},
        {"nfs": {"server": "nfs.example", "path": "/"}},
        {"emptyDir": {}},
        {"configMap": {"name": "x"}},
        {},
    ]
    ipv4 = ["ip_local_reserved_ports", "tcp_keepalive_time", "tcp_rmem", "tcp_syncookies", "tcp_fin_timeout", "tcp_mem"]
    labels = [{"type": each} for each in ("container_t", "container_engine_t", "spc_t")] + [{"user": "u", "role": "r"}]
    changes = [
        lambda: own().update(privileged=True, allowPrivilegeEscalation=True),
        lambda: own().pop("allowPrivilegeEscalation", None),
        lambda: own().update(capabilities={"drop": ["ALL"], "add": [rng.choice(["NET_BIND_SERVICE", "KILL", "BPF"])]}),
        lambda: own().update(capabilities={"drop": [rng.choice(["NET_RAW", "all"])], "add": ["NET_ADMIN"]}),
        lambda: either().update(runAsNonRoot=rng.random() < 0.3),
        lambda: either().pop("runAsNonRoot", None),
        lambda: either().update(runAsUser=rng.choice([0, 0, 1000])),
        lambda: either().update(seccompProfile={"type": "Unconfined"}),
        lambda: either().pop("seccompProfile", None),
        lambda: either().update(appArmorProfile={"type": rng.choice(["Unconfined", "Unconfined", "RuntimeDefault"])}),
        lambda: either().update(seLinuxOptions=rng.choice(labels)),
        lambda: share(rng.choice(["hostNetwork", "hostPID", "hostIPC"])),
        lambda: add_port(**rng.choice([{}, {"hostPort": True}, {"hostPort": True}])),
        lambda: spec["volumes"].append({"name": f"v{len(spec['volumes'])}", **rng.choice(sources)}),
        lambda: spec["volumes"].append({"name": f"v{len(spec['volumes'])}", **rng.choice(sources)}),
        lambda: tune([f"net.ipv4.{each}" for each in ipv4]),
        lambda: parts[1].update({rng.choice(["livenessProbe", "readinessProbe", "startupProbe"]): reach}),
        lambda: parts[2].update(lifecycle={rng.choice(["postStart", "preStop"]): reach}),
        unmask,
    ]
    for change in rng.sample(changes, rng.choice([0, 1, 1, 2, 2, 3])):
        change()
    # The API server refuses an annotation that differs from a field.
    contexts = str([spec["securityContext"], parts])
    if rng.random() < 0.05 and "appArmorProfile" not in contexts:
        annotations["container.apparmor.security.beta.kubernetes.io/a"] = rng.choice(["unconfined", "runtime/default"])
    if rng.random() < 0.15 and "seccompProfile" not in spec["securityContext"]:
        annotations["seccomp.security.alpha.kubernetes.io/pod"] = rng.choice(["unconfined", "runtime/default"])
    return made
