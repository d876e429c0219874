"""One seed: it builds a pool, and then asks about and applies one change after another."""
import copy
import json
import random
import urllib.parse
from dataclasses import dataclass

from harness.control_plane import collection_of, path_of
from harness.differential import outcome
from harness.differential.mirror import SHARED, View, name_of
from harness.differential.random_changes import HPA, Change, random_change
from harness.differential.random_pool import RandomPool, chance, weighted
from harness.differential.random_rules import random_rules, random_security_level
from harness.differential.random_workloads import change_template, random_workload
from harness.differential.settling import settle
from harness.differential.stand_ins import report_running
from harness.programs import eventually

CHANGES_PER_SEED = 5
RECHECK_SECONDS = 6
RULE_KINDS = ("ResourceQuota", "LimitRange", "PodDisruptionBudget")


@dataclass
class Case:
    seed: int
    step: int
    change: Change
    shared: View
    before: View
    answer: dict
    after: View
    failures: list

    @property
    def name(self):
        return f"{self.seed}.{self.step}"

    @property
    def real_verdict(self):
        return "no" if self.failures else "yes"

    @property
    def is_wrong(self):
        return self.answer["verdict"] not in (self.real_verdict, "unknown")


class Trial:
    """Its generators yield whenever they wait for the cluster, so that many trials can take turns."""

    def __init__(self, plane, mirror, aggregator, seed, pool_name):
        self.plane, self.mirror, self.aggregator, self.seed = plane, mirror, aggregator, seed
        self.rng = random.Random(seed)
        self.pool = RandomPool(self.rng, pool_name)
        self.keeps_stuck_pods = chance(self.rng, 0.1)
        self.workloads = {}
        self.cases = []
        self.view = None

    def run(self, steps):
        yield from self.build()
        for step in range(steps):
            self.rng = random.Random(f"{self.seed}.{step}")
            yield from self.tidy()
            change = random_change(self.rng, self.pool, self.view, self.workloads, f"new{step}")
            yield from self.set_rules(change)
            yield from self.check(step, change)
        yield from self.remove()

    def settle(self, **options):
        self.view = yield from settle(self.plane, self.mirror, self.pool.name, **options)

    def build(self):
        self.plane.create(*self.pool.objects)
        yield from self.settle()
        # One at a time, so that a seed gives the same cluster again.
        for index in range(self.rng.randint(2, 3)):
            kinds = {"Deployment": 12, "StatefulSet": 10 if self.pool.has_storage else 4, "DaemonSet": 2, "Pod": 1}
            kind = weighted(self.rng, kinds)
            self.apply(random_workload(self.rng, self.pool, kind, f"old{index}", list(self.workloads), 1800))
            yield from self.settle()
        for each in list(self.workloads.values()):
            if each["kind"] == "StatefulSet" and chance(self.rng, 0.15):
                self.apply(self.with_template_held_back(each))
                yield from self.settle()

    def with_template_held_back(self, stateful_set):
        """Its pods stay as they are, and an evicted one comes back different."""
        changed = copy.deepcopy(stateful_set)
        change_template(self.rng, self.pool, changed, list(self.workloads))
        changed["spec"]["updateStrategy"] = {"type": "OnDelete"}
        return changed

    def apply(self, manifest):
        """As `kubectl apply` does, it keeps the live replicas where the manifest has none."""
        live = self.view.find(manifest["kind"], name_of(manifest))
        if manifest["kind"] != HPA:
            self.workloads[name_of(manifest)] = manifest
        if not live:
            refusals = [403, 422] if manifest["kind"] == "Pod" else []
            self.plane.call("POST", collection_of(manifest), manifest, tolerate=refusals)
            return
        replicas = {"replicas": live["spec"]["replicas"]} if "replicas" in live["spec"] else {}
        self.plane.call("PUT", path_of(manifest), {**manifest, "spec": {**replicas, **manifest["spec"]}})

    def tidy(self):
        """Removes what is stuck, except in the pools that keep it, and then what the last case has set up."""
        for name, workload in list(self.workloads.items()):
            is_stuck = outcome.shortfall(self.view, workload["kind"], name)
            is_gone = not self.view.find(workload["kind"], name)
            # A Job waits ten seconds before it replaces a pod, so none stays for the next change.
            if is_gone or workload["kind"] == "Job" or (is_stuck and not self.keeps_stuck_pods):
                self.shrink_or_delete(workload)
        yield from self.settle()
        self.plane.delete(*self.view.all(*RULE_KINDS))
        for node in self.view.all("Node"):
            if node["spec"].get("unschedulable"):
                self.plane.patch(node, {"spec": {"unschedulable": None}})

    def shrink_or_delete(self, workload):
        name = name_of(workload)
        bound = self.view.bound_pods_of(name)
        images = {pod["spec"]["containers"][0]["image"] for pod in bound}
        spec = workload["spec"]
        if "replicas" in spec and images == {spec["template"]["spec"]["containers"][0]["image"]}:
            self.apply({**workload, "spec": {**spec, "replicas": len(bound)}})
            return
        del self.workloads[name]
        self.plane.delete(workload, *[hpa for hpa in self.view.all(HPA) if name_of(hpa) == name])

    def set_rules(self, change):
        namespace, enforce = self.view.find("Namespace", self.pool.name), "pod-security.kubernetes.io/enforce"
        level = random_security_level(self.rng)
        if level != namespace["metadata"]["labels"].get(enforce):
            self.plane.patch(namespace, {"metadata": {"labels": {enforce: level}}})
        apps = [name for name, each in self.workloads.items() if each["kind"] in ("Deployment", "StatefulSet")]
        self.plane.create(*random_rules(self.rng, self.pool, self.view, apps, bool(change.drain)))
        self.set_readiness(0.2 if change.drain else 0.04)
        yield from self.settle()

    def set_readiness(self, unready_share):
        """Single pods are unready, and not their templates: nobody can tell whether a new pod will become ready."""
        for name in self.workloads:
            for pod in sorted(self.view.bound_pods_of(name), key=lambda pod: pod["spec"]["nodeName"]):
                ready = not chance(self.rng, unready_share)
                is_ready = any(it["type"] == "Ready" and it["status"] == "True" for it in pod["status"]["conditions"])
                if ready != is_ready:
                    report_running(self.plane, pod, ready)

    def ask(self, change):
        def has_seen_pods():
            seen = {pod["name"]: pod["node"] for pod in self.aggregator.items("pods", namespace=self.pool.name)}
            return seen == {name_of(pod): pod["spec"].get("nodeName") for pod in self.mirror_now().all("Pod")}

        eventually(has_seen_pods)
        query = urllib.parse.urlencode({"drain": change.drain}, doseq=True)
        body = "\n".join(map(json.dumps, change.manifests)).encode()
        status, answer = self.aggregator.request("POST", f"/api/v1/placements?{query}", body)
        assert status == 200, (self.seed, change, answer)
        return answer

    def mirror_now(self):
        return self.mirror.view(self.pool.name)

    def check(self, step, change):
        before, answer = self.view, self.ask(change)
        for manifest in change.manifests:
            self.apply(manifest)
        for name in change.drain:
            self.plane.patch(before.find("Node", name), {"spec": {"unschedulable": True}})
        yield from self.finish(change)
        failures = outcome.failures(change, before, self.view)
        case = Case(self.seed, step, change, self.mirror.view(SHARED), before, answer, self.view, failures)
        if case.is_wrong:
            yield from self.finish(change, silence=RECHECK_SECONDS)
            case.after, case.failures = self.view, outcome.failures(change, before, self.view)
        self.cases.append(case)

    def finish(self, change, **options):
        """Lets the change take its course. A drain goes on for as long as some eviction succeeds."""
        yield from self.settle(**options)
        while self.evict(outcome.pods_to_evict(self.view, change.drain)):
            yield from self.settle(**options)

    def evict(self, pods):
        """Whether any pod went. Like `kubectl drain`, it evicts none if one has no controller."""
        if not all(map(outcome.has_controller, pods)):
            return False
        statuses = []
        for pod in pods:
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name_of(pod)}}
            statuses.append(self.plane.request("POST", path_of(pod) + "/eviction", eviction)[0])
        # A budget refuses with 429, and two budgets on one pod with 500. The pod may also have been preempted.
        assert set(statuses) <= {201, 404, 429, 500}, statuses
        return 201 in statuses or 404 in statuses

    def remove(self):
        """The namespace stays, because deleting one takes a hundred requests."""
        self.plane.delete(*self.view.all(HPA, *RULE_KINDS), *self.workloads.values())
        yield
        kept = ("Namespace", "ServiceAccount")
        self.plane.delete(*[each for each in self.mirror_now().objects.values() if each["kind"] not in kept])
