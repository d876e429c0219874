"""Quotas, limit ranges and budgets. They come after the pods, so running pods may break them."""
from harness.differential.random_pool import chance, namespaced, weighted
from harness.lab import amount


def total(view, what, resource):
    containers = [each for pod in view.all("Pod") for each in pod["spec"]["containers"]]
    return int(sum(amount(resource, each["resources"].get(what, {}).get(resource, "0")) for each in containers))


def random_quota(rng, pool, view, name):
    """It leaves a little room above what is in use."""
    claims = view.all("PersistentVolumeClaim")
    stored = sum(int(amount("storage", each["spec"]["resources"]["requests"]["storage"])) for each in claims)
    cpu = f"{total(view, 'requests', 'cpu') + rng.randrange(0, 3500, 50)}m"
    high = {"scopeName": "PriorityClass", "operator": "In", "values": ["high", "medium"]}
    specs = [
        {"hard": {"requests.cpu": cpu}},
        {"hard": {"cpu": cpu}, "scopes": ["NotTerminating"]},
        {"hard": {"requests.memory": total(view, "requests", "memory") + (rng.randrange(4000) << 20)}},
        {"hard": {"limits.cpu": f"{total(view, 'limits', 'cpu') + rng.randrange(0, 5000, 50)}m"}},
        {"hard": {rng.choice(["pods", "count/pods"]): len(view.all("Pod")) + rng.randint(-1, 3) + 1}},
        {"hard": {"pods": rng.randint(0, 3)}, "scopeSelector": {"matchExpressions": [high]}},
        {"hard": {"pods": rng.randint(0, 1)}, "scopes": [rng.choice(["BestEffort", "Terminating"])]},
    ]
    if pool.has_storage:
        specs += [
            {"hard": {"requests.storage": stored + (rng.randint(0, 5) << 30)}},
            {"hard": {"persistentvolumeclaims": len(claims) + rng.randint(0, 2)}},
            {"hard": {f"{pool.name}-zonal.storageclass.storage.k8s.io/requests.storage": f"{rng.randint(1, 8)}Gi"}},
        ]
    return namespaced(pool.name, "v1", "ResourceQuota", name, spec=rng.choice(specs))


def random_limit_range(rng, pool, name):
    limits = [
        {"type": "Container", "max": {"cpu": f"{rng.randrange(1000, 3000, 100)}m"}},
        {"type": "Container", "min": {"cpu": f"{rng.randrange(200, 600, 50)}m"}},
        {"type": "Container", "default": {"cpu": "1", "memory": "2Gi"}, "defaultRequest": {"cpu": "700m"}},
        {"type": "Container", "default": {"cpu": "2"}, "maxLimitRequestRatio": {"cpu": "2"}},
        {"type": "Pod", "max": {"memory": "2Gi"}},
    ]
    if pool.has_storage:
        limits.append({"type": "PersistentVolumeClaim", "max": {"storage": "2Gi"}})
    return namespaced(pool.name, "v1", "LimitRange", name, spec={"limits": [rng.choice(limits)]})


def random_budget(rng, pool, name, apps):
    bound, counts = rng.choice([("minAvailable", [1, 1, 2, "50%", "100%"]), ("maxUnavailable", [0, 1, 1, "34%"])])
    selector = {"matchExpressions": [{"key": "app", "operator": "In", "values": apps}]}
    spec = {"selector": selector, bound: rng.choice(counts)}
    if chance(rng, 0.5):
        spec["unhealthyPodEvictionPolicy"] = rng.choice(["AlwaysAllow", "IfHealthyBudget"])
    return namespaced(pool.name, "policy/v1", "PodDisruptionBudget", name, spec=spec)


def random_rules(rng, pool, view, apps, is_for_drain):
    """`apps` are the workloads that a budget may cover."""
    rules = [random_quota(rng, pool, view, f"quota-{i}") for i in range(weighted(rng, {0: 13, 1: 6, 2: 1}))]
    if chance(rng, 0.15):
        rules.append(random_limit_range(rng, pool, "limits"))
    budgets = weighted(rng, {0: 3, 1: 5, 2: 2} if is_for_drain else {0: 5, 1: 1}) if apps else 0
    for index in range(budgets):
        covered = rng.sample(apps, min(len(apps), weighted(rng, {1: 3, 2: 1})))
        rules.append(random_budget(rng, pool, f"budget-{index}", covered))
    return rules


def random_security_level(rng):
    return weighted(rng, {None: 17, "baseline": 2, "restricted": 1})
