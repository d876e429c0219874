"""What the chart renders for the platforms that the lab can't be, and for its optional parts."""
import json
import shutil
import tarfile

import pytest
import yaml

from harness.chart import CHART, OLD_CHART, SWITCHES, helm, rendered, settings
from harness.lab import kubectl
from harness.programs import ROOT, run

INGRESS = settings("ingress.enabled", "ingress.host=allot.example.com")
OIDC = "issuerUrl=https://id.example.com:5556/dex", "clientId=k8s", "existingSecret=oidc"
SIGN_IN = INGRESS + settings(*[f"ingress.oidc.{value}" for value in OIDC])
OPTIONS = SIGN_IN + settings("serviceMonitor.enabled", "prometheusRule.enabled", "networkPolicy.enabled")
EVERYTHING = OPTIONS + settings(*SWITCHES, "aggregator.replicas=2")


def pod_specs(objects):
    templates = [each["spec"]["template"] for each in objects.values() if "template" in each.get("spec", {})]
    return {each["metadata"]["labels"]["app.kubernetes.io/component"]: each["spec"] for each in templates}


def aggregator_in(objects):
    return pod_specs(objects)["aggregator"]["containers"][0]


@pytest.mark.parametrize("flags", [[], EVERYTHING], ids=["plain", "all"])
def test_the_chart_has_no_finding(flags):
    text = helm("template", "allot", CHART, "--include-crds", *flags)
    done = run("allot", "findings", "-f", "-", "--fail-on", "warning", stdin=text)
    assert done.returncode == 0 and "Job/allot/allot-cleanup" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("flags", [INGRESS, EVERYTHING + settings("openShift")], ids=["no proxy", "all"])
def test_the_api_server_takes_the_optional_parts(flags):
    kubectl("create", "namespace", "allot", check=False)
    helm("lint", "--strict", CHART, *flags)
    built_in = [each for each in rendered(*flags).values() if not each["apiVersion"].startswith("monitoring.")]
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": built_in})
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-", stdin=manifest)


def test_with_the_values_of_0_1_0_the_new_parts_have_their_defaults(tmp_path):
    """That is what `helm upgrade --reuse-values` renders."""
    shutil.copytree(CHART, tmp_path / "chart")
    with tarfile.open(OLD_CHART) as old:
        (tmp_path / "chart/values.yaml").write_bytes(old.extractfile("allot/values.yaml").read())
    flags = EVERYTHING + settings("aggregator.resources.limits.memory=3Gi")
    reused, fresh = rendered(*flags, chart=tmp_path / "chart"), rendered(*flags)
    assert reused.keys() == fresh.keys()
    assert [name for name in fresh if reused[name] != fresh[name] and name != "DaemonSet/allot-agent"] == []
    assert rendered(chart=tmp_path / "chart").keys() == rendered().keys()


@pytest.mark.parametrize("requested, limit", [("256Mi", "3Gi"), ("3Gi", "3Gi"), ("4Gi", None), ("3.5G", None)])
def test_the_default_limit_gives_way_to_a_larger_request(requested, limit):
    resources = aggregator_in(rendered(*settings(f"aggregator.resources.requests.memory={requested}")))["resources"]
    assert resources["limits"].get("memory") == limit


@pytest.mark.parametrize("flags, port", [([], 10250), (settings("webhook.port=7743"), 7743)], ids=["GKE", "Fargate"])
def test_the_webhook_listens_where_its_service_leads(flags, port):
    aggregator = aggregator_in(rendered(*settings("enforce.domains"), *flags))
    assert {"name": "webhook", "containerPort": port} in aggregator["ports"]
    assert f"--webhook-listen=:{port}" in aggregator["args"]


def test_aks_is_told_to_leave_the_webhook_alone():
    config = rendered(*settings("enforce.placement"))["MutatingWebhookConfiguration/allot-webhook"]
    assert config["metadata"]["annotations"] == {"admissions.enforcer/disabled": "true"}


@pytest.mark.parametrize(
    "flags, is_openshift",
    [
        ([], False),
        (settings("openShift"), True),
        (["--api-versions=security.openshift.io/v1"], True),
        (["--api-versions=security.openshift.io/v1", *settings("openShift=false")], False),
    ],
)
def test_on_openshift_no_pod_names_a_user_or_group_and_the_agent_has_a_constraint(flags, is_openshift):
    objects = rendered(*SIGN_IN, *flags)
    specs = json.dumps(pod_specs(objects))
    assert ('"fsGroup"' not in specs) == ("runAsUser" not in specs) == is_openshift
    assert ("securitycontextconstraints" in str(objects.get("Role/allot-agent"))) == is_openshift


def test_for_autopilot_nothing_touches_a_host():
    objects = rendered(*OPTIONS, *settings("agent.enabled=false", "enforce.placement"))
    assert [name for name in objects if name.endswith("-agent")] == []
    assert [word for word in ("hostPath", '"add"', "podAntiAffinity") if word in json.dumps(pod_specs(objects))] == []


def test_the_rules_are_those_of_the_alerts_file():
    objects = rendered(*settings("prometheusRule.enabled", "prometheusRule.labels.release=ours"))
    rule = objects["PrometheusRule/allot-alerts"]
    assert rule["spec"] == yaml.safe_load((ROOT / "monitoring/alerts.yaml").read_text())
    assert rule["metadata"]["labels"]["release"] == "ours"


def allows(policy, direction, peer, port):
    """The lab's network enforces no policy. `peer` is a component, a namespace's name after "ns ", or a CIDR."""

    def names(selector):
        if "ipBlock" in selector:
            return selector["ipBlock"]["cidr"] == peer
        if "podSelector" in selector:
            return selector["podSelector"]["matchLabels"]["app.kubernetes.io/component"] == peer
        return peer == "ns " + selector["namespaceSelector"]["matchLabels"]["kubernetes.io/metadata.name"]

    def matches(rule):
        peers = rule.get("from" if direction == "ingress" else "to")
        return port in [each["port"] for each in rule["ports"]] and (not peers or any(map(names, peers)))

    return any(map(matches, policy["spec"].get(direction, [])))


def test_the_network_policies_allow_what_each_pod_needs():
    api_server, outside = "172.16.0.0/28", "203.0.113.0/24"
    clients = [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "edge"}}}]
    objects = rendered(
        *OPTIONS,
        *settings("enforce.placement", "aggregator.remoteWrite=http://mimir.metrics:8080/push"),
        f"--set-json=networkPolicy.apiServer={json.dumps([{'ipBlock': {'cidr': api_server}}])}",
        f"--set-json=networkPolicy.clients={json.dumps(clients)}",
    )
    policies = {name: objects[f"NetworkPolicy/allot-{name}"] for name in pod_specs(objects)}

    def flows(source, target, port):
        leaves = source not in policies or allows(policies[source], "egress", target, port)
        return leaves and (target not in policies or allows(policies[target], "ingress", source, port))

    needed = [
        *[(source, "aggregator", 7740) for source in ("agent", "sign-in", "ns edge", api_server)],
        *[(source, api_server, 6443) for source in ("aggregator", "certificate", "cleanup")],
        *[(source, "ns kube-system", 53) for source in policies],
        (api_server, "aggregator", 10250),
        ("ns edge", "agent", 7741),
        ("ns edge", "sign-in", 4180),
        ("sign-in", outside, 5556),
        ("aggregator", "ns metrics", 8080),
    ]
    needless = [
        *[("ns shop", *target) for target in (("aggregator", 7740), ("agent", 7741), ("sign-in", 4180))],
        ("ns edge", "aggregator", 10250),
        ("agent", api_server, 6443),
        ("aggregator", outside, 22),
    ]
    assert [flow for flow in needed + needless if flows(*flow)] == needed


@pytest.mark.parametrize(
    "flags, words",
    [
        (settings("ingress.enabled"), "needs ingress.host"),
        (INGRESS + settings("ingress.oidc.clientId=k8s"), "give all of ingress.oidc.issuerUrl"),
        (SIGN_IN + settings("ingress.oidc.issuerUrl=id.example.com"), "issuerUrl"),
        (settings("agent.enabled=false", "extendedResources"), "needs agent.enabled"),
        (settings("webhook.port=7740"), "webhook.port"),
    ],
)
def test_values_that_cannot_work_are_refused(flags, words):
    done = helm("template", "allot", CHART, *flags, check=False)
    assert done.returncode != 0 and words in done.stderr
