"""A release of 0.1.0's chart, upgraded with its old values to the optional parts, and those at work."""
import base64
import json
import re
import secrets
import shutil
import subprocess

import pytest

from harness.chart import CHART, OLD_CHART, helm, settings
from harness.issuer import CLIENT, ISSUER, Issuer
from harness.lab import KUBECONFIG, LAB, cluster, create, get, kubectl
from harness.objects import pod, policy, subset
from harness.pools import GATE, admitted
from harness.programs import eventually, need, run

HOST = "allot.example.com"


def operator_kind(kind):
    """In place of the Prometheus Operator's CRD."""
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.monitoring.coreos.com", "labels": {"stand-in": "yes"}},
        "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced", "names": names, "versions": versions},
    }


@pytest.fixture
def issuer(clean_cluster, tmp_path):
    """Also gives the cluster what the release needs, and removes the release afterward."""
    need(shutil.which("oauth2-proxy"), "needs oauth2-proxy, which scripts/lab gets with micromamba")
    (tmp_path / "image/lib64").mkdir(parents=True)
    shutil.copy("/lib64/ld-linux-x86-64.so.2", tmp_path / "image/lib64")
    shutil.copy(shutil.which("oauth2-proxy"), tmp_path / "image")
    cluster("image", "lab.local/oauth2-proxy:1", tmp_path / "image", "/oauth2-proxy")
    cluster("images")
    cluster("services")
    kubectl("create", "namespace", "allot", check=False)
    named = "serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings"  # Those of examples/rbac.yaml.
    kubectl("delete", "-n", "allot", named, "allot-agent", "allot-aggregator", "--ignore-not-found")
    kubectl("delete", "-n", "allot", "lease", "allot", "--ignore-not-found")
    create(*map(operator_kind, ("ServiceMonitor", "PodMonitor", "PrometheusRule")))
    keys = ["--from-literal=client-secret=secret", f"--from-literal=cookie-secret={secrets.token_hex(16)}"]
    kubectl("create", "secret", "generic", "oidc", "-n", "allot", *keys)
    kubectl("create", "configmap", "issuer", "-n", "allot", f"--from-file=ca.crt={LAB}/tls.crt")
    with Issuer() as started:
        yield started
    ours = "--selector=app.kubernetes.io/name=allot"
    print(kubectl("get", "pods", "-A"), kubectl("logs", "-n", "allot", ours, "--prefix", check=False).stdout)
    helm("uninstall", "allot", "--no-hooks", "--ignore-not-found")
    kubectl("delete", "pods,jobs", "-n", "allot", "--all", "--force")
    kubectl("delete", "-n", "allot", "secret/oidc", "configmap/issuer")
    kubectl("delete", "rolebinding", "ada", "--ignore-not-found")
    kubectl("delete", "crd", "--selector=stand-in")
    kubectl("delete", "-f", CHART / "crds", "--ignore-not-found")
    cluster("services", "off")


def curl(*args):
    """The status and the text of an answer, with its headers."""
    command = ["curl", "-si", "--noproxy", "*", "--max-time", "60", *map(str, args)]
    text = subprocess.run(command, capture_output=True, text=True).stdout
    return int(text.split()[1]), text


class Browser:
    """Goes where the Ingress leads. Its cookies are kept by hand, since no ingress controller adds TLS here."""

    def __init__(self):
        (rule,) = get("ingress", "allot-dashboard", "-n", "allot")["spec"]["rules"]
        backend = rule["http"]["paths"][0]["backend"]["service"]
        service = get("service", backend["name"], "-n", "allot")["spec"]
        (port,) = [each["port"] for each in service["ports"] if each["name"] == backend["port"]["name"]]
        self.address, self.host, self.cookies = f"http://{service['clusterIP']}:{port}", rule["host"], {}

    def open(self, path, *more):
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        status, text = curl(self.address + path, "-H", f"Host: {self.host}", "-H", f"Cookie: {cookies}", *more)
        self.cookies.update(re.findall(r"(?im)^set-cookie: ([^=]+)=([^;]*)", text))
        return status, text

    def sign_in(self):
        def location(answer):
            return re.search(r"(?im)^location: (\S+)", answer[1])[1]

        back = location(curl("--cacert", LAB / "tls.crt", location(self.open("/"))))
        assert back.startswith(f"https://{HOST}/oauth2/callback?")
        return location(self.open(back.removeprefix(f"https://{HOST}"))) == "/"


def check_sign_in(issuer):
    kubectl("create", "rolebinding", "ada", "--clusterrole=view", "--user=ada@example.com")
    create(pod("hers"))
    browser = Browser()
    eventually(lambda: browser.open("/api/v1/pods?namespace=default")[0] == 401, 120)
    issuer.user = "ada@example.com"
    eventually(browser.sign_in, 120)
    assert "<title>" in browser.open("/")[1]
    eventually(lambda: '"name":"hers"' in browser.open("/api/v1/pods?namespace=default")[1], 120, 1)
    assert '"name":"ada@example.com"' in browser.open("/api/v1/whoami")[1]
    assert [browser.open(path)[0] for path in ("/api/v1/pods?namespace=allot", "/api/v1/nodes")] == [403, 403]

    issuer.user = "eve@example.com"
    stranger = Browser()
    assert stranger.sign_in()
    assert stranger.open("/api/v1/pods?namespace=default", "-H", "X-Forwarded-User: ada@example.com")[0] == 403


def check_scraping(folder):
    """With what the operator would hand to Prometheus."""
    monitor = get("servicemonitor", "allot-aggregator", "-n", "allot")["spec"]
    (endpoint,) = monitor["endpoints"]
    selector = ",".join(f"{key}={value}" for key, value in monitor["selector"]["matchLabels"].items())
    services = [each["spec"] for each in get("services", "-n", "allot", "-l", selector)["items"]]
    ports = [(each["clusterIP"], port) for each in services for port in each["ports"]]
    ((address, port),) = [(address, port["port"]) for address, port in ports if port["name"] == endpoint["port"]]
    secret, tls = endpoint["authorization"]["credentials"], endpoint["tlsConfig"]
    token = base64.b64decode(get("secret", secret["name"], "-n", "allot")["data"][secret["key"]]).decode()
    authority = tls["ca"]["configMap"]
    (folder / "ca.crt").write_text(get("configmap", authority["name"], "-n", "allot")["data"][authority["key"]])
    target = f"{tls['serverName']}:{port}"
    request = ["--cacert", folder / "ca.crt", "--resolve", f"{target}:{address}", f"https://{target}/metrics"]
    eventually(lambda: 'allot_agent_up{node="node-1"} 1' in curl(*request, "--oauth2-bearer", token)[1], 120, 1)


def test_an_upgrade_from_0_1_0_to_every_option(issuer, tmp_path):
    lab = ["image.registry=lab.local", "aggregator.storage.persistent=false", "agent.stateDir=", "agent.interval=1s"]
    version = run("allot", "--version").stdout.split()[1]
    helm("install", "allot", OLD_CHART, *settings(*lab, "enforce.placement", f"image.tag={version}"))
    eventually(lambda: get("secret", "allot-tls", "-n", "allot")["data"], 300, 1)

    oidc = {
        "issuerUrl": ISSUER,
        "clientId": CLIENT,
        "existingSecret": "oidc",
        "caConfigMap": "issuer",
        "image": "lab.local/oauth2-proxy:1",
    }
    options = settings("ingress.enabled", "serviceMonitor.enabled", "prometheusRule.enabled", "networkPolicy.enabled")
    options += [*settings(f"ingress.host={HOST}"), f"--set-json=ingress.oidc={json.dumps(oidc)}"]
    options += settings("aggregator.resources.limits.memory=3Gi")
    helm("upgrade", "allot", CHART, "--reuse-values", *options)
    as_on_openshift = {"securityContext": {"runAsUser": 1000680000, "fsGroup": 1000680000}}
    patch = json.dumps({"spec": {"template": {"spec": as_on_openshift}}})
    kubectl("patch", "statefulset", "allot-aggregator", "-n", "allot", "-p", patch)
    kubectl("delete", "pod", "allot-aggregator-0", "-n", "allot", "--ignore-not-found")
    for workload in "deployment/allot-sign-in", "statefulset/allot-aggregator", "daemonset/allot-agent":
        eventually(lambda: kubectl("rollout", "status", workload, "-n", "allot", "--timeout=2m"), 240)

    create(policy("web", subset("a")))
    eventually(lambda: admitted(pod("probe", labels={"app": "web"}))["schedulingGates"] == [GATE], 120)
    check_scraping(tmp_path)
    check_sign_in(issuer)
    done = run("allot", "findings", "-n", "allot", "--fail-on", "warning", "--kubeconfig", KUBECONFIG)
    assert done.returncode == 0 and "StatefulSet/allot/allot-aggregator" in done.stdout, done.stdout + done.stderr
