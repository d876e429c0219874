"""Workloads for a pool. Each has its name as the label `app` of its pods."""
from harness.differential.random_pool import HOST, TAINT, ZONE, chance, claim_spec, namespaced, node_terms, weighted

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
RESTRICTED = {
    "runAsNonRoot": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
    "seccompProfile": {"type": "RuntimeDefault"},
}


def random_resources(rng, largest):
    if chance(rng, 0.05):
        return {}
    cpu = rng.randrange(100, largest, 10)
    memory = int(cpu * rng.uniform(0.6, 2.2))
    resources = {"requests": {"cpu": f"{cpu}m", "memory": f"{memory}Mi"}}
    if chance(rng, 0.5):
        resources["limits"] = {"cpu": f"{cpu * rng.choice([1, 1, 2, 3])}m", "memory": f"{memory}Mi"}
    return resources


def random_container(rng, name, largest):
    container = {"name": name, "image": "lab.local/app:1", "resources": random_resources(rng, largest)}
    security = weighted(rng, {"restricted": 5, "baseline": 4, "privileged": 1})
    if security != "baseline":
        container["securityContext"] = RESTRICTED if security == "restricted" else {"privileged": True}
    return container


def random_affinity(rng, pool, name, neighbours):
    def term(app):
        return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": rng.choice([HOST, HOST, ZONE])}

    choices = {
        "disk": {"nodeAffinity": {REQUIRED: node_terms("disk", "ssd")}},
        "zone": {"nodeAffinity": {REQUIRED: node_terms(ZONE, rng.choice(pool.zones))}},
        "apart": {"podAntiAffinity": {REQUIRED: [term(name)]}},
        "rather apart": {"podAntiAffinity": {PREFERRED: [{"weight": 50, "podAffinityTerm": term(name)}]}},
        "away": {"podAntiAffinity": {REQUIRED: [term(rng.choice(neighbours or [name]))]}},
        "beside": {"podAffinity": {REQUIRED: [term(rng.choice(neighbours or [name]))]}},
    }
    return rng.choice(list(choices.values()))


def random_spread(rng, name):
    return {
        "maxSkew": 1,
        "topologyKey": rng.choice([HOST, ZONE]),
        "whenUnsatisfiable": weighted(rng, {"DoNotSchedule": 3, "ScheduleAnyway": 1}),
        "labelSelector": {"matchLabels": {"app": name}},
    }


def random_volume(rng, pool):
    claim = weighted(rng, {"data": 7, "unbound": 1, "missing": 1, "ephemeral": 2})
    if claim == "ephemeral":
        template = {"spec": claim_spec(f"{pool.name}-zonal", "1Gi")}
        return {"name": "files", "ephemeral": {"volumeClaimTemplate": template}}
    return {"name": "files", "persistentVolumeClaim": {"claimName": claim}}


def random_resource_claim(rng):
    name = weighted(rng, {"one": 6, "two": 2, "classless": 1, "shared": 3, "missing": 1})
    return {"name": "gpu", "resourceClaimName" if name in ("shared", "missing") else "resourceClaimTemplateName": name}


def random_pod_spec(rng, pool, name, neighbours, largest):
    main = random_container(rng, "main", largest)
    spec = {
        "containers": [main],
        "nodeSelector": {"pool": pool.name},
        "terminationGracePeriodSeconds": 0,
        "automountServiceAccountToken": False,
    }
    if chance(rng, 0.1):
        sidecar = {"restartPolicy": "Always"} if chance(rng, 0.5) else {}
        spec["initContainers"] = [{**random_container(rng, "init", 600), **sidecar}]
    if chance(rng, 0.4):
        spec["priorityClassName"] = weighted(rng, {"filler": 6, "medium": 6, "high": 8, "polite": 2, "missing": 1})
    if chance(rng, 0.1):
        spec["serviceAccountName"] = weighted(rng, {"robot": 4, "missing": 1})
    if chance(rng, 0.3):
        spec["tolerations"] = [{"key": TAINT["key"], "operator": "Exists"}]
    if chance(rng, 0.25):
        spec["affinity"] = random_affinity(rng, pool, name, neighbours)
    if chance(rng, 0.15):
        spec["topologySpreadConstraints"] = [random_spread(rng, name)]
    if chance(rng, 0.06):
        main["ports"] = [{"containerPort": 80, "hostPort": 8080}]
    if pool.has_storage and chance(rng, 0.3):
        spec["volumes"] = [random_volume(rng, pool)]
    if pool.has_devices and chance(rng, 0.5):
        spec["resourceClaims"] = [random_resource_claim(rng)]
        main["resources"]["claims"] = [{"name": "gpu"}]
    return spec


def random_strategy(rng, kind):
    """The members of a workload's spec that say how it rolls out."""
    if kind == "StatefulSet":
        return {"updateStrategy": {"type": "RollingUpdate"}}
    if kind == "DaemonSet":
        surge, unavailable = rng.choice([(0, 1), (0, "50%"), (1, 0)])
        return {"updateStrategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}}
    if chance(rng, 0.2):
        return {"strategy": {"type": "Recreate"}}
    surge, unavailable = rng.choice([("25%", "25%"), ("25%", "25%"), (1, 0), (0, 1), (2, 1), ("100%", 0), (0, "50%")])
    return {"strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}}


def random_workload(rng, pool, kind, name, neighbours, largest):
    """`neighbours` are the other workloads' names, and `largest` bounds a container's millicores."""
    pod = random_pod_spec(rng, pool, name, neighbours, largest // 2 if kind == "DaemonSet" else largest)
    labels = {"app": name}
    if kind == "Pod":
        made = namespaced(pool.name, "v1", kind, name, spec=pod)
        made["metadata"]["labels"] = labels
        return made
    spec = {"template": {"metadata": {"labels": labels}, "spec": pod}}
    if kind == "Job":
        pod["restartPolicy"] = "Never"
        if chance(rng, 0.4):
            pod["activeDeadlineSeconds"] = 3600
        spec.update(parallelism=rng.randint(1, 3), completions=rng.randint(1, 4))
        return namespaced(pool.name, "batch/v1", kind, name, spec=spec)
    spec.update(selector={"matchLabels": labels}, **random_strategy(rng, kind))
    if kind != "DaemonSet":
        spec["replicas"] = rng.randint(1, 3)
    if kind == "StatefulSet":
        spec.update(serviceName=name, podManagementPolicy=weighted(rng, {"OrderedReady": 2, "Parallel": 1}))
        if pool.has_storage and chance(rng, 0.8):
            storage_class = weighted(rng, {f"{pool.name}-zonal": 10, f"{pool.name}-local": 8, "missing": 1})
            claim = claim_spec(storage_class, f"{rng.randint(1, 4)}Gi")
            spec["volumeClaimTemplates"] = [{"metadata": {"name": "state"}, "spec": claim}]
    return namespaced(pool.name, "apps/v1", kind, name, spec=spec)


def change_template(rng, pool, workload, neighbours):
    template = workload["spec"]["template"]
    main = template["spec"]["containers"][0]
    what = weighted(rng, {"image": 3, "resources": 4, "everything": 3})
    if what == "resources":
        main["resources"].update(random_resources(rng, 2800))
        if "limits" in main["resources"]:
            main["resources"]["limits"] = main["resources"]["requests"]
    elif what == "everything":
        template["spec"] = random_pod_spec(rng, pool, workload["metadata"]["name"], neighbours, 1800)
    template["spec"]["containers"][0]["image"] = f"lab.local/app:{rng.randrange(2, 10**9)}"
