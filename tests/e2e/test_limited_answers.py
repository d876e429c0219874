"""`why` and `place` for a caller with rights in the namespace shop. All that they may not see is named "secret"."""
import json
import time

import pytest

from harness.api_server import ApiServer, Handler
from harness.control_plane import collection_path
from harness.objects import container, deployment, domain, node, pod, pool, stamp
from harness.programs import Programs, eventually, run

NODE_SIZE = "7777"


class Reviewer(Handler):
    """A token is its user's name. The reader may do everything, and the developer may list in the namespace shop."""

    def do_POST(self):
        spec = json.loads(self.rfile.read(int(self.headers["content-length"])))["spec"]
        if "token" in spec:
            return self.reply(201, {"status": {"authenticated": True, "user": {"username": spec["token"]}}})
        asked = spec["resourceAttributes"]
        mine = (asked["namespace"], asked["verb"]) == ("shop", "list") and asked["group"] != "allot.dev"
        self.reply(201, {"status": {"allowed": spec["user"] == "reader" or mine}})


def cpu(amount):
    return container(requests={"cpu": amount})


def stored(name, *containers, namespace="shop", **spec):
    return pod(name, *containers, namespace=namespace, uid=name, **spec)


def placed_in(namespace, manifest):
    return {**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}}


def named(kind, name, api_version="v1", **more):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **more}


def avoiding(labels):
    term = {"labelSelector": {"matchLabels": labels}, "namespaceSelector": {}, "topologyKey": "kubernetes.io/hostname"}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def cluster():
    size = {"cpu": f"{NODE_SIZE}m"}
    taint = {"key": "secret-taint", "value": "secret", "effect": "NoSchedule"}
    down = pool("secret-down", "secret-pool", [{**taint, "key": "secret-other"}], **size)
    down["status"]["conditions"] = [{"type": "Ready", "status": "False"}]
    owned = stored("secret-large", cpu("7"), namespace="secret-bank", nodeName="secret-1", labels={"app": "db"})
    owned["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": "secret-set", "controller": True}]
    rejection = {"involvedObject": {"kind": "Pod", "name": "rejected"}, "source": {"component": "kubelet"}}
    rejection |= {"reason": "OutOfcpu", "message": f"capacity: {NODE_SIZE}", "lastTimestamp": stamp(time.time())}
    quota = named("ResourceQuota", "team", spec={"hard": {"requests.memory": "1Gi"}})
    quota["spec"]["scopeSelector"] = {
        "matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["metered"]}]
    }
    return [
        pool("secret-1", "a", **size),
        pool("secret-2", "a", [taint], **size),
        pool("secret-3", "secret-reserved", **size),
        down,
        domain("secret-domain", "pool:secret-reserved", exclusive=True),
        named("Namespace", "shop"),
        named("PriorityClass", "high", "scheduling.k8s.io/v1", value=100),
        named("PriorityClass", "metered", "scheduling.k8s.io/v1", value=0),
        placed_in("shop", quota),
        placed_in("shop", named("Event", "rejected.1", **rejection)),
        placed_in("shop", deployment("greedy", 1, container(requests={"memory": "2Gi"}), priorityClassName="metered")),
        owned,
        stored("secret-shy", namespace="secret-bank", nodeName="secret-1", priority=500, affinity=avoiding({"a": "b"})),
        stored("secret-waiting", cpu("10m"), namespace="secret-bank"),
        stored("large", cpu("5")),
        stored("avoided", labels={"a": "b"}),
        stored("avoiding", affinity=avoiding({"app": "db"})),
        stored("misspelt", nodeSelector={"pool": "secrt-pool"}),
        stored("gated", cpu("5"), schedulingGates=[{"name": "example.com/wait"}]),
        stored("urgent", cpu("5"), priority=100, schedulingGates=[{"name": "allot.dev/placement"}]),
        stored("foreign", schedulerName="other"),
        stored("running", nodeName="secret-1", status={"phase": "Running"}),
        stored("stranded", nodeName="secret-down", status={"phase": "Running"}),
        stored("rejected", nodeName="secret-1", status={"phase": "Failed"}),
    ]


class Asker:
    def __init__(self, api, aggregator):
        self.api, self.aggregator = api, aggregator

    def run(self, who, *command, objects=()):
        manifest = "\n".join(map(json.dumps, objects))
        return run("allot", *command, "--server", self.aggregator.url, "--token", who, stdin=manifest)

    def __call__(self, *command, objects=(), outputs=("table", "csv")):
        """The developer's answer. It must have the reader's verdict, and hide what the reader's shows."""
        full = self.run("reader", *command, "-o", "json", objects=objects)
        assert "secret" in full.stdout and "limited" not in json.loads(full.stdout), full.stderr
        for output in *outputs, "json":
            done = self.run("developer", *command, "-o", output, objects=objects)
            shown = done.stdout + done.stderr
            assert done.returncode == full.returncode and "secret" not in shown and NODE_SIZE not in shown, shown
        answer = json.loads(done.stdout)
        assert answer["limited"]
        return answer

    def place(self, *objects, flags=()):
        return self("place", "-", "-n", "shop", *flags, objects=objects, outputs=("table", "csv", "markdown"))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limited")
    with ApiServer() as api, Programs(folder) as programs:
        api.RequestHandlerClass, api.PAGE = Reviewer, 500
        for each in cluster():
            namespace = "shop" if each["kind"] == "Event" else None
            api.lists.setdefault(collection_path(each["apiVersion"], each["kind"], namespace), []).append(each)
        aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(folder / "config"), "--kubernetes-auth")
        asker = Asker(api, aggregator)
        eventually(lambda: "kind-incomplete" not in asker.run("reader", "why", "-A", "-o", "json").stdout)
        eventually(lambda: asker.run("reader", "why", "shop/large").returncode == 1)
        yield asker


@pytest.mark.parametrize(
    "name, cause, words",
    [
        ("large", "insufficient-resource", "1 Insufficient cpu, 1 node(s) were reserved for another scheduler domain"),
        ("avoided", "existing-anti-affinity", "2 node(s) had untolerated taint(s)"),
        ("avoiding", "pod-anti-affinity", "0/4 nodes are available"),
        ("misspelt", "untolerated-taint", "1 node(s) didn't match Pod's node affinity/selector"),
        ("gated", "scheduling-gate", "have the owner of the gate example.com/wait lift it"),
        ("urgent", None, "preempting pods of lower priority"),
        ("running", None, "It has a node"),
        ("stranded", "node-not-ready", "its node is not ready"),
        ("rejected", "kubelet-rejected", "the kubelet rejected it (OutOfcpu)"),
    ],
)
def test_why_a_pod_does_not_run(ask, name, cause, words):
    answer = ask("why", f"shop/{name}")
    assert (answer["cause"] or {}).get("code") == cause and words in json.dumps(answer)
    assert (answer["items"], answer["events"], answer["preempt"], answer["nearest"]) == ([], [], [], None)


def test_all_that_is_stuck_in_the_namespace(ask):
    groups = {group["code"]: group for group in ask("why", "-n", "shop")["items"]}
    assert {"existing-anti-affinity", "node-not-ready", "unknown-scheduler"} <= set(groups)
    assert groups["quota-exceeded"]["workloads"][0]["change"] == "raise the ResourceQuota team, or free some of it"


def test_place_gives_counts(ask):
    fitting = ask.place(deployment("new", 2, cpu("100m")))
    assert (fitting["verdict"], [each["node"] for each in fitting["items"][0]["add"]]) == ("yes", [None, None])
    (pending,) = ask.place(pod("new", cpu("6"), namespace="shop"))["items"][0]["pending"]
    assert pending["reasons"]["node(s) had untolerated taint(s)"] == 2 and len(pending["causes"]) == 3
    assert ask.place(deployment("new", 0, cpu("300m")), flags=["--max"])["items"][0]["max"] == 2
    ask.place(deployment("everywhere", 1, cpu("1"), kind="DaemonSet"))
    ask.place(deployment("probe", 1, affinity=avoiding({"app": "db"})))
    assert ask("place", "-", objects=[placed_in("shop", deployment("new", 1))])["verdict"] == "yes"


def test_a_victim_elsewhere_is_not_named_and_still_makes_it_a_no(ask):
    answer = ask.place(deployment("new", 1, cpu("7"), priorityClassName="high"))
    assert answer["verdict"] == "no" and {item["namespace"] for item in answer["items"]} == {"shop"}
    assert answer["items"][0]["preempt"] == [] and "preempts" in [notice["code"] for notice in answer["notices"]]


@pytest.mark.parametrize(
    "extra, flags",
    [
        ([placed_in("bank", deployment("other", 1))], []),
        ([pod("other", namespace="bank")], []),
        ([stored("forged", priority=1000)], []),
        ([node("mine")], []),
        ([named("PriorityClass", "mine", "scheduling.k8s.io/v1", value=1000)], []),
        ([placed_in("shop", named("PriorityClass", "mine", "scheduling.k8s.io/v1", value=1000))], []),
        ([named("Namespace", "bank")], []),
        ([named("CSIStorageCapacity", "mine", "storage.k8s.io/v1", storageClassName="fast")], []),
        ([domain("mine", "pool:a")], []),
        ([], ["--drain", "pool=a"]),
        ([], ["--like", "guess"]),
        ([], ["--strategy", "most-requested"]),
    ],
)
def test_a_question_beyond_the_namespace_is_refused(ask, extra, flags):
    done = ask.run("developer", "place", "-", "-n", "shop", *flags, objects=[deployment("new", 1), *extra])
    assert done.returncode not in (0, 1, 4) and done.stdout == "" and "secret" not in done.stderr
    assert "with rights in one namespace" in done.stderr or "may not" in done.stderr or "uid" in done.stderr


def test_a_manifest_can_not_lift_the_quota_and_its_own_gaps_are_told(ask):
    def answer(*objects):
        return json.loads(ask.run("developer", "place", "-", "-n", "shop", "-o", "json", objects=objects).stdout)

    greedy = deployment("new", 1, container(requests={"memory": "2Gi"}), priorityClassName="metered")
    lifted = answer(greedy, named("ResourceQuota", "team", spec={"hard": {"requests.memory": "9Gi"}}))
    assert (lifted["verdict"], lifted["items"][0]["pending"][0]["causes"][0]["code"]) == ("unknown", "quota-exceeded")
    assert answer(deployment("new", 1), named("Namespace", "shop"))["verdict"] == "yes"
    odd = answer(deployment("new", 1), {**deployment("ray", 1, kind="RayCluster"), "apiVersion": "ray.io/v1"})
    assert odd["verdict"] == "unknown" and "RayCluster" in odd["unknown"][0]["text"]


def test_a_list_that_fails_makes_it_unknown_without_the_cause(programs, tmp_path):
    with ApiServer() as api:
        api.RequestHandlerClass = Reviewer
        api.lists["/api/v1/nodes"] = [node("secret")]
        api.lists["/api/v1/pods"] = [stored("secret-odd", cpu("lots"), namespace="secret-bank")]
        api.fault = lambda path, query: path.endswith("/resourcequotas") and (500, {})
        aggregator = programs.aggregator("--kubeconfig", api.kubeconfig(tmp_path / "config"), "--kubernetes-auth")
        answer = eventually(lambda: Asker(api, aggregator).place(deployment("new", 1)))
    assert answer["verdict"] == "unknown" and "fault 500" not in json.dumps(answer)
    assert {"kind-incomplete", "object-left-out"} == {gap["code"] for gap in answer["unknown"]}
