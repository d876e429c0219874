"""Claims, volumes and CSI objects for the lab, and a stand-in for a CSI provisioner."""
import time

from harness.lab import add_nodes, api
from harness.objects import node
from harness.programs import eventually

DRIVER = "disk.lab.local"
POOLED_DRIVER = "pool.lab.local"
EBS_DRIVER = "ebs.csi.aws.com"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
OLD_ZONE = "failure-domain.beta.kubernetes.io/zone"
EBS_ZONE = "topology.ebs.csi.aws.com/zone"
SELECTED_NODE = "volume.kubernetes.io/selected-node"

CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims"
VOLUMES = "/api/v1/persistentvolumes"
PATHS = {
    "PersistentVolumeClaim": CLAIMS,
    "PersistentVolume": VOLUMES,
    "StorageClass": "/apis/storage.k8s.io/v1/storageclasses",
    "CSINode": "/apis/storage.k8s.io/v1/csinodes",
    "CSIDriver": "/apis/storage.k8s.io/v1/csidrivers",
    "CSIStorageCapacity": "/apis/storage.k8s.io/v1/namespaces/default/csistoragecapacities",
    "VolumeAttachment": "/apis/storage.k8s.io/v1/volumeattachments",
}


def make(kind, name, metadata=None, **members):
    version = "v1" if kind.startswith("Persistent") else "storage.k8s.io/v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **members}


def post(manifest):
    return api("POST", PATHS[manifest["kind"]], manifest)


def zonal_node(name, zone, **labels):
    return node(name, labels={HOST: name, **({ZONE: zone} if zone else {}), **labels})


def storage_class(name, provisioner=NO_PROVISIONER, delayed=False, **more):
    mode = "WaitForFirstConsumer" if delayed else "Immediate"
    return make("StorageClass", name, provisioner=provisioner, volumeBindingMode=mode, **more)


def claim(name, class_name, size="1Gi", mode="ReadWriteOnce", metadata=None, **more):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": size}}, **more}
    if class_name is not None:
        spec["storageClassName"] = class_name
    return make("PersistentVolumeClaim", name, metadata, spec=spec)


def volume(name, class_name, size="1Gi", modes=("ReadWriteOnce",), affinity=None, labels=None, source=None, **more):
    spec = {"storageClassName": class_name, "accessModes": list(modes), "capacity": {"storage": size}, **more}
    spec.update(source or {"csi": {"driver": DRIVER, "volumeHandle": name}})
    if affinity:
        expressions = [{"key": key, "operator": "In", "values": [value]} for key, value in affinity.items()]
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": expressions}]}}
    return make("PersistentVolume", name, {"labels": labels or {}}, spec=spec)


def using(claim_name):
    return {"name": claim_name, "persistentVolumeClaim": {"claimName": claim_name}}


def nudged(name):
    """The claim, after a change. If its first try meets a conflict, the controller otherwise waits for 15 seconds."""
    return api("PATCH", f"{CLAIMS}/{name}", {"metadata": {"annotations": {"lab.local/nudged": str(int(time.time()))}}})


def await_phase(name, phase):
    eventually(lambda: nudged(name)["status"]["phase"] == phase)


def await_controller(name):
    """Waits until the PersistentVolume controller has bound the claim, or said in an Event why it hasn't."""

    def is_settled():
        found = nudged(name)
        events = f"/api/v1/namespaces/default/events?fieldSelector=involvedObject.uid={found['metadata']['uid']}"
        return found["status"]["phase"] != "Pending" or api("GET", events)["items"]

    eventually(is_settled)


def add_volume(manifest):
    """A claim that comes before the volume is Available waits for the controller's next round, of 15 seconds."""
    path = f"{VOLUMES}/{post(manifest)['metadata']['name']}"
    eventually(lambda: api("GET", path)["status"]["phase"] == "Available", pause=0.02)


def provision_for(pod):
    """Makes a volume for each of the pod's claims for which the scheduler has selected a node."""
    for each in pod["spec"]["volumes"]:
        if "persistentVolumeClaim" not in each and "ephemeral" not in each:
            continue
        name = each.get("persistentVolumeClaim", {}).get("claimName") or f"{pod['metadata']['name']}-{each['name']}"
        found = nudged(name)
        spec, annotations = found["spec"], found["metadata"].get("annotations", {})
        if SELECTED_NODE not in annotations or spec.get("volumeName"):
            continue
        if any(made["metadata"]["name"] == f"for-{name}" for made in api("GET", VOLUMES)["items"]):
            continue
        provisioner = api("GET", f"{PATHS['StorageClass']}/{spec['storageClassName']}")["provisioner"]
        source = {"csi": {"driver": provisioner.replace("kubernetes.io/aws-ebs", EBS_DRIVER), "volumeHandle": name}}
        zone = api("GET", f"/api/v1/nodes/{annotations[SELECTED_NODE]}")["metadata"]["labels"].get(ZONE)
        made = volume(
            f"for-{name}",
            spec["storageClassName"],
            spec["resources"]["requests"]["storage"],
            spec["accessModes"],
            affinity=zone and {ZONE: zone},
            source=source,
            volumeMode=spec["volumeMode"],
            claimRef={"namespace": "default", "name": name, "uid": found["metadata"]["uid"]},
        )
        post(made)


def remove_all():
    """Takes the finalizers off too, since the controllers would need many seconds for that."""
    api("DELETE", "/api/v1/namespaces/default/pods?gracePeriodSeconds=0")
    for kind, path in PATHS.items():
        api("DELETE", path + ("?fieldSelector=metadata.name!=node-1" if kind == "CSINode" else ""))

    def none_is_left(path):
        for left in api("GET", path)["items"]:
            api("PATCH", f"{path}/{left['metadata']['name']}", {"metadata": {"finalizers": None}})
        return not api("GET", path)["items"]

    for path in (CLAIMS, VOLUMES):
        eventually(lambda: none_is_left(path))


class RandomStorage:
    """Creates kubelet-less nodes with classes, volumes and claims of every sort. Its names begin with `prefix`."""

    size = 6

    def __init__(self, rng, prefix):
        self.rng, self.prefix = rng, prefix
        self.nodes = [f"{prefix}-n{i}" for i in range(self.size)]
        self.claims = [f"{prefix}-missing"]
        for name in self.nodes:
            self.add_node(name)
        self.add_classes()
        self.add_free_volumes()
        for i in range(8):
            self.add_bound_claim(f"{prefix}-bound{i}")
        for name in sorted(set(self.claims[1:])):
            await_phase(name, "Bound")
        self.add_other_claims()
        for name in sorted(set(self.claims[1:])):
            await_controller(name)

    def add_node(self, name):
        rng = self.rng
        zone = rng.choice(["a", "a", "b", "b", "c", None])
        add_nodes(zonal_node(name, zone, **({EBS_ZONE: zone} if zone and rng.random() < 0.7 else {})))
        if rng.random() < 0.1:
            return
        drivers = [
            {"name": driver, "nodeID": name, "topologyKeys": [ZONE], "allocatable": {"count": rng.randint(1, 3)}}
            for driver in (DRIVER, EBS_DRIVER)
        ]
        migrated = {"storage.alpha.kubernetes.io/migrated-plugins": rng.choice(["kubernetes.io/aws-ebs", ""])}
        post(make("CSINode", name, {"annotations": migrated}, spec={"drivers": drivers}))

    def add_classes(self):
        rng = self.rng
        zones = [{"matchLabelExpressions": [{"key": ZONE, "values": rng.sample("abcd", 2)}]}]
        default = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
        post(storage_class("manual"))
        post(storage_class("local", delayed=True))
        post(storage_class("anywhere", DRIVER, delayed=True))
        post(storage_class("zonal", DRIVER, delayed=True, allowedTopologies=zones, metadata=default))
        post(storage_class("in-tree", "kubernetes.io/aws-ebs", delayed=True))
        post(storage_class("pooled", POOLED_DRIVER, delayed=True))
        post(make("CSIDriver", POOLED_DRIVER, spec={"storageCapacity": True}))
        for zone in "ab":
            sizes = {key: f"{rng.randint(1, 5)}Gi" for key in ("capacity", "maximumVolumeSize") if rng.random() < 0.7}
            nodes = {"matchLabels": {ZONE: zone}}
            post(make("CSIStorageCapacity", zone, storageClassName="pooled", nodeTopology=nodes, **sizes))

    def random_place(self):
        rng = self.rng
        zone = rng.choice("aabbcd")
        by_name = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [rng.choice(self.nodes)]}]}
        places = [
            {},
            {"affinity": {ZONE: zone}},
            {"affinity": {ZONE: zone}, "labels": {ZONE: zone}},
            {"affinity": {HOST: rng.choice(self.nodes)}},
            {"nodeAffinity": {"required": {"nodeSelectorTerms": [by_name]}}},
            {"labels": {ZONE: zone}},
            {"labels": {OLD_ZONE: f"{zone}__b"}},
        ]
        return rng.choice(places)

    def add_free_volumes(self):
        """No two have the same size, since the controller would choose between them at random."""
        rng = self.rng
        for i, mebibytes in enumerate(rng.sample(range(1000, 6000), 12)):
            name = f"{self.prefix}-free{i}"
            modes = rng.choice([["ReadWriteOnce"], ["ReadWriteOnce"], ["ReadWriteOnce", "ReadWriteMany"]])
            more = {"volumeMode": "Block"} if rng.random() < 0.1 else {}
            class_name = rng.choice(["local", "local", "manual", "manual", "zonal"])
            add_volume(volume(name, class_name, f"{mebibytes}Mi", modes, **self.random_place(), **more))
            if rng.random() < 0.2:
                spec = {"attacher": DRIVER, "nodeName": rng.choice(self.nodes)}
                post(make("VolumeAttachment", name, spec={**spec, "source": {"persistentVolumeName": name}}))

    def add_bound_claim(self, name):
        rng = self.rng
        source = rng.choice([None, None, {"awsElasticBlockStore": {"volumeID": f"vol-{name}"}}])
        mode = "ReadWriteOncePod" if source is None and rng.random() < 0.3 else "ReadWriteOnce"
        add_volume(volume(name, "", modes=[mode], source=source, **self.random_place()))
        post(claim(name, "", mode=mode, volumeName=name))
        self.claims += [name] * 3

    def add_other_claims(self):
        prefix = self.prefix
        completed = {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        selected = {"annotations": {SELECTED_NODE: self.rng.choice(self.nodes)}}
        for each in (
            claim(f"{prefix}-unbound", "manual", "1Ti"),
            claim(f"{prefix}-lost", "", metadata=completed, volumeName="gone"),
            claim(f"{prefix}-deleted", "local", metadata={"finalizers": ["lab.local/keep"]}),
            claim(f"{prefix}-selected", "anywhere", metadata=selected),
            claim(f"{prefix}-waiting", "local"),
        ):
            self.claims.append(post(each)["metadata"]["name"])
        await_phase(f"{prefix}-lost", "Lost")
        api("DELETE", f"{CLAIMS}/{prefix}-deleted")

    def random_claim(self, name, *more_classes):
        rng = self.rng
        class_name = rng.choice(["local", "local", "anywhere", "pooled", "pooled", "in-tree", None, *more_classes])
        mode = rng.choice(["ReadWriteOnce"] * 4 + ["ReadWriteMany"])
        return claim(name, class_name, f"{rng.randint(1, 5)}Gi", mode)

    def random_disk(self):
        rng = self.rng
        read_only = rng.random() < 0.4
        disks = [
            {"awsElasticBlockStore": {"volumeID": "vol-inline", "readOnly": read_only}},
            {"gcePersistentDisk": {"pdName": "disk", "readOnly": read_only}},
            {"iscsi": {"targetPortal": "lab", "iqn": "iqn.2001-04.local.lab:d", "lun": 0, "readOnly": read_only}},
            {"rbd": {"monitors": rng.sample("xyz", 2), "image": "disk", "readOnly": read_only}},
        ]
        return rng.choice(disks)

    def random_volumes(self, pod_name):
        """A pod's volumes, and the claims that are to be created with it."""
        rng = self.rng
        volumes, claims = [], []
        for i in range(rng.choice([1, 2, 2, 3])):
            sort = rng.choice(["existing"] * 4 + ["new"] * 3 + ["ephemeral", "inline", "inline"])
            if sort == "existing":
                source = using(rng.choice(self.claims))
            elif sort == "new":
                # Two Immediate claims would race for the same volumes.
                immediate = [] if claims else ["manual", "manual", "manual", "misspelled"]
                claims.append(self.random_claim(f"{pod_name}-new{i}", *immediate))
                source = using(claims[-1]["metadata"]["name"])
            elif sort == "ephemeral":
                source = {"ephemeral": {"volumeClaimTemplate": {"spec": self.random_claim("")["spec"]}}}
            else:
                source = self.random_disk()
            if not any(source.items() <= {**known, "name": source.get("name")}.items() for known in volumes):
                volumes.append({**source, "name": f"v{i}"})
        return volumes, claims


def fields_of(found, expected):
    """`found` without the fields that later releases have added."""
    if isinstance(expected, dict):
        return {key: fields_of(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [fields_of(*pair) for pair in zip(found, expected, strict=True)]
    return found
