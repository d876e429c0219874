"""What the chart renders, and what the API server makes of it."""
import json
import subprocess

import pytest
import yaml

from harness.chart import CHART, SWITCHES, helm, rendered, settings
from harness.lab import KUBECONFIG, LAB, add_nodes, create, get, kubectl
from harness.objects import node, pod
from harness.programs import eventually, run

RECORD = "allot.dev/extended-resources"
EVERYTHING = settings(*SWITCHES, "vendorCrds.watch", "vendorCrds.install", "aggregator.replicas=2")
OWN_CERTIFICATE = [*settings("tls.existingSecret=mine"), f"--set-file=tls.caBundle={LAB}/tls.crt"]


@pytest.fixture(autouse=True)
def namespace(clean_cluster):
    kubectl("create", "namespace", "allot", check=False)


def writes(objects):
    """What the two daemons may change, beyond their own Lease."""
    return {
        (name.removeprefix("allot-"), resource, verb)
        for name in ("allot-agent", "allot-aggregator")
        for rule in objects[f"ClusterRole/{name}"]["rules"]
        for resource in set(rule["resources"]) - {"reports", "tokenreviews", "subjectaccessreviews"}
        for verb in set(rule["verbs"]) - {"get", "list", "watch"}
    }


@pytest.mark.parametrize("flags", [[], EVERYTHING, EVERYTHING + OWN_CERTIFICATE], ids=["plain", "all", "secret"])
def test_it_renders_the_same_each_time_and_the_api_server_takes_it(flags):
    text = helm("template", "allot", CHART, "--include-crds", *flags)
    assert text == helm("template", "allot", CHART, "--include-crds", *flags)
    helm("lint", "--strict", CHART, *flags)
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-", stdin=text)
    for each in filter(None, yaml.safe_load_all(text)):
        assert each["kind"] != "PersistentVolumeClaim"
        if each["kind"] == "CustomResourceDefinition":
            assert "Prune=false" in each["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]


def test_a_scheduler_configuration_reaches_the_aggregator():
    config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    aggregator = rendered(f"--set-json=aggregator.schedulerConfig={json.dumps(config)}")["StatefulSet/allot-aggregator"]
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-", stdin=json.dumps(aggregator))
    template = aggregator["spec"]["template"]
    assert json.loads(template["metadata"]["annotations"]["allot.dev/scheduler-config"]) == config
    assert "--scheduler-config=/etc/allot/scheduler/config.json" in template["spec"]["containers"][0]["args"]


def test_the_settings_of_a_remote_store_reach_the_aggregator():
    values = {
        "remoteWrite": "https://127.0.0.1:1/push?a=b",
        "remoteRead": "https://127.0.0.1:1",
        "remoteUsername": "me",
        "remoteLabels": {"cluster": "prod"},
        "remoteHeaders": {"X-Scope-OrgID": "a"},
        "remotePasswordSecret": {"name": "store", "key": "secret"},
    }
    flags = [f"--set-json=aggregator.{name}={json.dumps(value)}" for name, value in values.items()]
    aggregator = rendered(*flags)["StatefulSet/allot-aggregator"]
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-", stdin=json.dumps(aggregator))
    spec = aggregator["spec"]["template"]["spec"]
    assert [each for each in spec["containers"][0]["args"] if each.startswith("--remote")] == [
        "--remote-write=https://127.0.0.1:1/push?a=b",
        "--remote-read=https://127.0.0.1:1",
        "--remote-username=me",
        "--remote-labels=cluster=prod",
        "--remote-header=X-Scope-OrgID:a",
        "--remote-password-file=/etc/allot/remote/password",
    ]
    (volume,) = [each for each in spec["volumes"] if each["name"] == "remote"]
    assert volume["projected"]["sources"] == [
        {"secret": {"name": "store", "items": [{"key": "secret", "path": "password"}]}}
    ]
    mount = {"name": "remote", "mountPath": "/etc/allot/remote", "readOnly": True}
    assert mount in spec["containers"][0]["volumeMounts"]
    assert "give both" in helm("template", "allot", CHART, *flags[:-1], check=False).stderr


def test_each_right_to_write_has_its_switch():
    assert writes(rendered()) == set() and "MutatingWebhookConfiguration/allot-webhook" not in rendered()
    only_read = {"findingacceptances", "pricelists", "sizingpolicies"}
    granted = {
        "enforce.domains": set(),
        "emitEvents": {"events"},
        "extendedResources": {"nodes/status"},
        "enforce.placement": {"events", "pods", "resourcepolicies/status"},
        "enforce.scaling": {"events", "*/scale", "horizontalpodautoscalers", "cronhorizontalpodautoscalers/status"},
        "writeThrough": {path.stem for path in (CHART / "crds").iterdir()} - only_read,
        "enforce.sizing": {"events", "pods", "pods/resize", "sizingpolicies/status"},
    }
    for switch, resources in granted.items():
        assert {resource for _, resource, _ in writes(rendered(*settings(switch)))} == resources, switch
    placing = settings("enforce.placement")
    more = writes(rendered(*placing, *settings("enforce.replaceWaitingPods"))) - writes(rendered(*placing))
    assert more == {("aggregator", "pods", "delete")}


def test_cert_manager_or_a_secret_takes_the_place_of_the_job():
    managed = rendered(*settings("enforce.placement", "tls.certManager.enabled", "tls.extraHosts={a.example,::1}"))
    own = rendered(*settings("enforce.placement"), *OWN_CERTIFICATE)
    for objects, secret in [(managed, managed["Certificate/allot-tls"]["spec"]["secretName"]), (own, "mine")]:
        assert not [name for name in objects if name.startswith(("Job/allot-certificate", "Secret/"))]
        volumes = objects["StatefulSet/allot-aggregator"]["spec"]["template"]["spec"]["volumes"]
        assert volumes[0]["secret"]["secretName"] == secret
    certificate = managed["Certificate/allot-tls"]["spec"]
    assert {"allot-aggregator.allot.svc", "allot-webhook.allot.svc", "a.example"} < set(certificate["dnsNames"])
    assert certificate["ipAddresses"] == ["127.0.0.1", "::1"]
    assert f"Issuer/{certificate['issuerRef']['name']}" in managed
    webhook = "MutatingWebhookConfiguration/allot-webhook"
    assert managed[webhook]["metadata"]["annotations"]["cert-manager.io/inject-ca-from"] == "allot/allot-tls"
    assert own[webhook]["webhooks"][0]["clientConfig"]["caBundle"]
    assert own["ConfigMap/allot-ca"]["data"]["ca.crt"] == (LAB / "tls.crt").read_text()


@pytest.mark.parametrize(
    "value, words",
    [
        ("enforce.placment", "placment"),
        ("aggregator.replicas=3", "replicas"),
        ("enforce.replaceWaitingPods", "needs enforce.placement"),
        ("tls.existingSecret=mine", "needs tls.caBundle"),
    ],
)
def test_a_bad_value_is_refused_by_name(value, words):
    done = helm("template", "allot", CHART, *settings(value), check=False)
    assert done.returncode != 0 and words in done.stderr


def test_an_agent_may_change_only_its_own_nodes_extended_resources():
    objects = rendered(*settings("extendedResources"))
    rules = [each for name, each in objects.items() if name.endswith("/allot-agent") and "DaemonSet" not in name]
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": rules})
    kubectl("delete", "--ignore-not-found", "-f", "-", stdin=manifest)
    create(*rules)
    add_nodes(node("mine", labels={"a": "b"}, **{"vendor.example/gpu": "2"}), node("other"))
    create(pod("bound", namespace="allot", serviceAccountName="allot-agent", nodeName="mine"))
    mint = ("create", "token", "allot-agent", "-n", "allot")
    bound, unbound = kubectl(*mint, "--bound-object-kind=Pod", "--bound-object-name=bound"), kubectl(*mint)

    def attempt(name, capacity=None, owned=None, token=bound, metadata=None, keep=False, **status):
        """The API server's refusal; empty where it agrees."""
        metadata = metadata or {"annotations": {RECORD: owned and json.dumps(dict.fromkeys(owned, {}))}}
        patch = json.dumps({"metadata": metadata, "status": {"capacity": capacity or {}, **status}})
        url = f"https://127.0.0.1:6443/api/v1/nodes/{name}/status" + ("" if keep else "?dryRun=All")
        headers = ["-H", f"Authorization: Bearer {token.strip()}", "-H", "Content-Type: application/merge-patch+json"]
        curl = ["curl", "-sS", "--noproxy", "*", "--cacert", LAB / "tls.crt", "-XPATCH", "-d", patch, *headers, url]
        return json.loads(subprocess.check_output(curl)).get("message", "")

    dongle, gpu = "example.com/dongle", "vendor.example/gpu"
    try:
        eventually(lambda: "only the Node that it runs on" in attempt("other", {dongle: "4"}, [dongle]))
        assert "only the Node that it runs on" in attempt("mine", {dongle: "4"}, [dongle], token=unbound)
        for change in (
            {"metadata": {"labels": {"pool": "secure"}}},
            {"metadata": {"labels": {"a": None}}},
            {"metadata": {"annotations": {"other": "x"}}},
            {"metadata": {"finalizers": ["example.com/stay"]}},
            {"conditions": [{"type": "Ready", "status": "False"}]},
            {"allocatable": {"cpu": "400"}},
        ):
            assert "only its Node's capacity" in attempt("mine", **change), change
        for capacity, owned in [
            ({"cpu": "400"}, None),
            ({"cpu": "400"}, ["cpu"]),
            ({"hugepages-2Mi": "2Mi"}, ["hugepages-2Mi"]),
            ({"kubernetes.io/x": "1"}, ["kubernetes.io/x"]),
            ({gpu: None}, None),
            ({}, [gpu]),
            ({dongle: "4"}, None),
        ]:
            assert "that it added itself" in attempt("mine", capacity, owned), (capacity, owned)
        for capacity, owned in [({dongle: "4"}, [dongle]), ({dongle: "5"}, [dongle]), ({dongle: None}, None)]:
            assert attempt("mine", capacity, owned, keep=True) == ""
            assert get("node", "mine")["status"]["capacity"].get(dongle) == capacity[dongle]
        # The controller manager checks the expressions' types in its own time.
        eventually(lambda: get("validatingadmissionpolicy", "allot-agent")["status"]["typeChecking"] == {}, 120, 1)
    finally:
        kubectl("delete", "-f", "-", stdin=manifest)


def test_the_certificate_command_fills_a_secret_once(cleanup):
    def certify(hosts):
        flags = ["--kubeconfig", KUBECONFIG, "-n", "allot", "--secret", "made", "--hosts", hosts]
        return run("allot", "certificate", *flags)

    assert (certify("a.example").returncode, certify("a.example").stderr.count("not found")) == (2, 1)
    kubectl("create", "secret", "generic", "made", "-n", "allot")
    cleanup.callback(kubectl, "delete", "secret", "made", "-n", "allot")
    assert certify("a.example").stdout.startswith("Made")
    first = get("secret", "made", "-n", "allot")
    assert certify("a.example").stdout.startswith("Kept") and get("secret", "made", "-n", "allot") == first
