"""A pool for one plan. Its nodes are alike, so the scheduler meets many ties."""
import json
import os
import random
import subprocess
import time

from harness.differential.mirror import Mirror, name_of
from harness.differential.random_pool import DRIVER, HOST, ZONE, chance, claim_spec, cluster_wide, namespaced
from harness.differential.random_workloads import random_affinity, random_spread
from harness.differential.settling import TIMER_SECONDS, await_calm, settle
from harness.objects import container, deployment, node
from harness.plan_clusters import TYPE
from harness.programs import eventually, run

CLEARED = "apis/apps/v1:deployments,replicasets,statefulsets,daemonsets apis/policy/v1:poddisruptionbudgets api/v1:pods"
# As a real node does, it joins with a taint, and loses that once it is ready. That takes until after the script's look.
ADD_NODE = """sed "s/@NAME@/$1/g; s/@ZONE@/$3/g" "$2.pattern" | kubectl create -f -
(kubectl wait --for jsonpath={.spec.unschedulable}=true node/$1
kubectl taint node $1 node.kubernetes.io/not-ready-) >&2 &
"""
NOT_READY = {"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]}


def is_serving(pod):
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


class BudgetWatch(Mirror):
    """It counts the ready pods itself after each change, so it doesn't depend on the disruption controller."""

    def __init__(self, plane, on_change):
        self.least, self.broken = {}, []
        super().__init__(plane, on_change)

    def record(self, item, is_deleted):
        super().record(item, is_deleted)
        key = item["metadata"].get("namespace"), item["metadata"].get("labels", {}).get("app")
        if item["kind"] == "Pod" and key in self.least:
            if sum(map(is_serving, self.view(key[0]).pods_of(key[1]))) < self.least[key]:
                self.broken.append(key)


class PlanPool:
    def __init__(self, plane, mirror, aggregator, folder, name):
        self.plane, self.mirror, self.aggregator, self.folder, self.name = plane, mirror, aggregator, folder, name
        self.rng = random.Random(name)
        self.zones = [f"{name}-{zone}" for zone in "abc"]
        self.apps = []

    def __enter__(self):
        storage = {"provisioner": DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}
        self.plane.create(
            cluster_wide(self.name, "v1", "Namespace", self.name),
            cluster_wide(self.name, "storage.k8s.io/v1", "StorageClass", self.name, **storage),
            *[
                self.machine(f"{self.name}-n{index}", 4, self.zones[index % 3])
                for index in range(self.rng.randint(4, 6))
            ],
        )
        daemon = self.workload("daemon", None, 300, kind="DaemonSet")
        del daemon["spec"]["replicas"]
        self.plane.create(daemon)
        self.settle()
        return self

    def __exit__(self, *_):
        self.mirror.least = {}
        for group, kinds in (each.split(":") for each in CLEARED.split()):
            for kind in kinds.split(","):
                self.plane.call("DELETE", f"/{group}/namespaces/{self.name}/{kind}?gracePeriodSeconds=0")
        self.plane.call("DELETE", f"/api/v1/nodes?labelSelector=pool%3D{self.name}")

    def machine(self, name, cores, zone):
        """It is also saved for `--like`, and as the pattern from which ADD_NODE makes its like."""
        disk = self.rng.choice(["ssd", "ssd", "hdd"])

        def made(name, zone):
            labels = {"pool": self.name, HOST: name, ZONE: zone, TYPE: f"c{cores}", "disk": disk}
            each = node(name, str(cores), f"{2 * cores}Gi", labels)
            each["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
            return each

        (self.folder / f"{name}.pattern").write_text(json.dumps({**made("@NAME@", "@ZONE@"), "spec": NOT_READY}))
        (self.folder / f"{name}.json").write_text(json.dumps(made(name, zone)))
        return made(name, zone)

    def node_type(self, cores):
        return (
            self.folder / f"{name_of(self.machine(f'{self.name}-c{cores}', cores, self.rng.choice(self.zones)))}.json"
        )

    def workload(self, name, replicas, millicores, **more):
        wanted = container(requests={"cpu": f"{millicores}m", "memory": f"{millicores * self.rng.choice([1, 2])}Mi"})
        made = deployment(name, replicas, wanted, nodeSelector={"pool": self.name}, **more)
        made["metadata"]["namespace"] = self.name
        return made

    def add_random_workload(self, sizes):
        rng, name, replicas = self.rng, f"app{len(self.apps)}", self.rng.randint(1, 3)
        rules = {"affinity": random_affinity(rng, self, name, self.apps)} if chance(rng, 0.3) else {}
        if chance(rng, 0.25):
            rules["topologySpreadConstraints"] = [random_spread(rng, name)]
        kind = "StatefulSet" if chance(rng, 0.2) else "Deployment"
        made = self.workload(name, replicas, rng.choice(sizes), kind=kind, **rules)
        if kind == "StatefulSet":
            claim = {"metadata": {"name": "state"}, "spec": claim_spec(self.name, "1Gi")}
            made["spec"].update(serviceName=name, podManagementPolicy="Parallel", volumeClaimTemplates=[claim])
        self.plane.create(made)
        if chance(rng, 0.6):
            bound = rng.choice([{"maxUnavailable": 1}, {"minAvailable": replicas - chance(rng, 0.9)}])
            spec = {"selector": made["spec"]["selector"], **bound}
            self.plane.create(namespaced(self.name, "policy/v1", "PodDisruptionBudget", name, spec=spec))
        self.apps.append(name)

    def settle(self):
        pids = [process.pid for process in [*self.plane.processes, self.aggregator.process]]
        steps = settle(self.plane, self.mirror, self.name)
        while True:
            try:
                next(steps)
            except StopIteration as done:
                return done.value
            await_calm(self.mirror, pids)

    def await_silence(self):
        began = time.monotonic()
        eventually(lambda: time.monotonic() - max(began, self.mirror.changed_at[self.name]) > TIMER_SECONDS)

    def plan(self, *args, output="json"):
        flags = ["-s", self.aggregator.url, "-o", output]
        done = run("allot", "plan", *args, *flags)
        assert done.returncode in (0, 1, 4), done.stderr
        return json.loads(done.stdout) if output == "json" else done.stdout

    def carry_out(self, script, pending_timeout=30):
        budgets = self.mirror.view(self.name).all("PodDisruptionBudget")
        self.mirror.least = {
            (self.name, name_of(each)): min(each["status"]["desiredHealthy"], each["status"]["currentHealthy"])
            for each in budgets
        }
        (self.folder / "add").write_text(ADD_NODE)
        settings = {"ADD_NODE": "bash add", "REMOVE_NODE": "true", "POLL": "0.1", "READY_TIMEOUT": "60"}
        settings |= {"PENDING_TIMEOUT": str(pending_timeout), "KUBECONFIG": str(self.plane.kubeconfig)}
        env = {**os.environ, **settings, "KUBECACHEDIR": str(self.folder / "cache")}
        return subprocess.run(["bash", "-c", script], cwd=self.folder, env=env, capture_output=True, text=True)
