"""A pool's nodes, storage and devices."""
from harness.objects import node

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
DRIVER = "disk.example.com"
DEVICES = "resource.k8s.io/v1"
TAINT = {"key": "dedicated", "value": "batch", "effect": "NoSchedule"}


def chance(rng, probability):
    return rng.random() < probability


def weighted(rng, weights):
    return rng.choices(list(weights), list(weights.values()))[0]


def namespaced(pool, api_version, kind, name, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": pool}, **body}


def cluster_wide(pool, api_version, kind, name, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": {"pool": pool}}, **body}


def priority_classes():
    def priority_class(name, value, **more):
        return cluster_wide("", "scheduling.k8s.io/v1", "PriorityClass", name, value=value, **more)

    return [
        priority_class("filler", -5),
        priority_class("medium", 100),
        priority_class("high", 1000),
        priority_class("polite", 2000, preemptionPolicy="Never"),
    ]


def node_terms(key, *values):
    return {"nodeSelectorTerms": [{"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}]}


def volume(pool, name, storage_class, size, key, value):
    spec = {
        "storageClassName": storage_class,
        "capacity": {"storage": size},
        "accessModes": ["ReadWriteOnce"],
        "csi": {"driver": DRIVER, "volumeHandle": name},
        "nodeAffinity": {"required": node_terms(key, value)},
    }
    return cluster_wide(pool, "v1", "PersistentVolume", name, spec=spec)


def claim_spec(storage_class, size, mode="ReadWriteOnce"):
    return {"storageClassName": storage_class, "accessModes": [mode], "resources": {"requests": {"storage": size}}}


def device_request(device_class, count):
    return {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": device_class, "count": count}}]}}


class RandomPool:
    """`objects` is what to create. Only some pools have storage or devices, which keeps the others cheap."""

    def __init__(self, rng, name):
        self.name = name
        self.nodes = self.random_nodes(rng)
        self.zones = sorted({each["metadata"]["labels"][ZONE] for each in self.nodes})
        self.has_storage, self.has_devices = chance(rng, 0.45), chance(rng, 0.25)
        self.objects = [cluster_wide(name, "v1", "Namespace", name), *self.nodes]
        self.objects.append(namespaced(name, "v1", "ServiceAccount", "robot"))
        if self.has_storage:
            self.objects += self.random_storage(rng)
        if self.has_devices:
            self.objects += self.random_devices(rng)

    def random_nodes(self, rng):
        """Their sizes differ widely, because the scheduler breaks ties at random."""
        count = rng.randint(2, 5)
        cpus = rng.sample([1900, 2600, 3400, 4300, 5500, 7100], count)
        nodes = []
        for index, cpu in enumerate(cpus):
            name = f"{self.name}-n{index}"
            labels = {"pool": self.name, HOST: name, ZONE: f"{self.name}-{rng.choice('abc')}"}
            labels["disk"] = rng.choice(["ssd", "hdd"])
            memory = f"{int(cpu * rng.uniform(1.2, 2.4))}Mi"
            taints = weighted(rng, {(): 16, ("NoSchedule",): 3, ("PreferNoSchedule",): 1})
            made = node(name, f"{cpu}m", memory, labels, pods=weighted(rng, {"110": 9, "3": 1}))
            made["spec"] = {"taints": [{**TAINT, "effect": effect} for effect in taints]}
            made["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
            nodes.append(made)
        return nodes

    def storage_class(self, name, provisioner, mode, **more):
        body = {"provisioner": provisioner, "volumeBindingMode": mode, **more}
        return cluster_wide(self.name, "storage.k8s.io/v1", "StorageClass", f"{self.name}-{name}", **body)

    def random_storage(self, rng):
        """The class `zonal` has a provisioner, `local` has volumes on nodes, and `manual` binds claims at once."""
        allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": [rng.choice(self.zones)]}]}]
        objects = [
            self.storage_class("zonal", DRIVER, "WaitForFirstConsumer", allowedTopologies=allowed * chance(rng, 0.3)),
            self.storage_class("local", "kubernetes.io/no-provisioner", "WaitForFirstConsumer"),
            self.storage_class("manual", "kubernetes.io/no-provisioner", "Immediate"),
        ]
        for index in range(rng.randint(1, 4)):
            host = rng.choice(self.nodes)["metadata"]["name"]
            size = f"{2 + 2 * index}Gi"
            objects.append(volume(self.name, f"{self.name}-local-{index}", f"{self.name}-local", size, HOST, host))
        objects += self.random_claims(rng)
        if chance(rng, 0.35):
            for each in self.nodes:
                name = each["metadata"]["name"]
                driver = {"name": DRIVER, "nodeID": name, "allocatable": {"count": rng.randint(1, 2)}}
                objects.append(
                    cluster_wide(self.name, "storage.k8s.io/v1", "CSINode", name, spec={"drivers": [driver]})
                )
        return objects

    def random_claims(self, rng):
        """The claim `data` is bound to a volume in one zone, and nothing can be bound to the claim `unbound`."""
        manual, zone = f"{self.name}-manual", rng.choice(self.zones)
        mode = weighted(rng, {"ReadWriteOnce": 2, "ReadWriteOncePod": 1})
        data = volume(self.name, f"{self.name}-data", manual, "1Gi", ZONE, zone)
        data["spec"]["accessModes"] = [mode]
        if chance(rng, 0.4):  # Older volumes give their zone in a label.
            del data["spec"]["nodeAffinity"]
            data["metadata"]["labels"][ZONE] = zone
        return [
            data,
            namespaced(self.name, "v1", "PersistentVolumeClaim", "data", spec=claim_spec(manual, "1Gi", mode)),
            namespaced(self.name, "v1", "PersistentVolumeClaim", "unbound", spec=claim_spec(manual, "9Gi")),
        ]

    def random_devices(self, rng):
        pool, driver = self.name, f"{self.name}.example.com"
        selectors = [{"cel": {"expression": f'device.driver == "{driver}"'}}]
        objects = [cluster_wide(pool, DEVICES, "DeviceClass", pool, spec={"selectors": selectors})]
        for each in rng.sample(self.nodes, rng.randint(1, len(self.nodes))):
            name = each["metadata"]["name"]
            spec = {
                "driver": driver,
                "nodeName": name,
                "pool": {"name": name, "generation": 1, "resourceSliceCount": 1},
                "devices": [{"name": f"gpu-{index}"} for index in range(rng.randint(1, 3))],
            }
            objects.append(cluster_wide(pool, DEVICES, "ResourceSlice", name, spec=spec))
        for name, device_class, count in [("one", pool, 1), ("two", pool, 2), ("classless", "missing", 1)]:
            spec = {"spec": device_request(device_class, count)}
            objects.append(namespaced(pool, DEVICES, "ResourceClaimTemplate", name, spec=spec))
        return objects + [namespaced(pool, DEVICES, "ResourceClaim", "shared", spec=device_request(pool, 1))]
