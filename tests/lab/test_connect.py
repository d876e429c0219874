"""The CLI with nothing but a kubeconfig, on the installed chart. The tests share one release, and each puts it back."""
import contextlib
import json
import os
import queue
import signal
import ssl
import subprocess
import threading
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from harness.certificates import make_certificate
from harness.chart import CHART, settings
from harness.dashboard import Browser, Dashboard, check_in_browser
from harness.kubeconfigs import KINDS, Person, client_certificate, write_kubeconfig
from harness.lab import KUBECONFIG, add_nodes, await_ready, cluster, create, get, kubectl, need_lab, remove_nodes
from harness.objects import container, node, pod
from harness.programs import BIN, ENVIRONMENT, eventually, run

RELEASE, NAMESPACE, NAME = "meter", "tools", "meter-allot"
REPLICAS = [f"{NAME}-aggregator-{i}" for i in (0, 1)]
HOG = "dd if=/dev/zero of=/dev/null bs=200M count=1"
PATIENCE = 240


def helm(*args):
    done = subprocess.run(["helm", *map(str, args), "-n", NAMESPACE], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def install(*more):
    values = ["image.registry=lab.local", "aggregator.storage.persistent=false", "agent.stateDir=", "agent.interval=2s"]
    helm("install", RELEASE, CHART, "--create-namespace", *settings(*values, "enforce.domains", *more))


def uninstall():
    helm("uninstall", RELEASE, "--no-hooks", "--ignore-not-found")
    kubectl("delete", "--raw", f"/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0")


def allot(config, *args):
    return run("allot", *args, env={"KUBECONFIG": config})


def items(config, *args):
    """Those of a command that must succeed, and have nothing to note."""
    done = allot(config, *args, "-o", "json")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return json.loads(done.stdout)["items"]


def soon(check):
    return eventually(check, PATIENCE, 0.5)


def troubles(config=KUBECONFIG):
    """What `allot doctor` finds that is neither ok nor skipped, as text by its check."""
    found = {}
    for item in json.loads(allot(config, "doctor", "-o", "json").stdout)["items"]:
        if item["state"] in ("fault", "unknown"):
            found[item["check"]] = found.get(item["check"], "") + "[{state}] {message} {remedy}\n".format(**item)
    return found


def await_fault(check, *words):
    def found():
        text = troubles().get(check, "")
        assert all(word in text for word in ("[fault]", *words)), text
        return text

    soon(found)


def await_health():
    def healthy():
        assert troubles() == {}
        return True

    soon(healthy)


@contextlib.contextmanager
def patched(*target, patch):
    """Changes an object by a JSON patch for a while."""
    before = get(*target)
    kubectl("patch", *target, "--type=json", "-p", json.dumps(patch))
    try:
        yield
    finally:
        del before["metadata"]["resourceVersion"]
        kubectl("replace", "-f", "-", stdin=json.dumps(before))


@pytest.fixture(autouse=True)
def clean_cluster(release):
    """Takes the place of the lab's own, which would remove the release after each test."""


@pytest.fixture(scope="module")
def release():
    need_lab()
    cluster("images")
    cluster("services")
    try:
        for namespace in "shop", "bank":
            kubectl("create", "namespace", namespace, check=False)
            soon(lambda: get("serviceaccount", "default", "-n", namespace))
        install("aggregator.replicas=2")
        create(pod("till", namespace="shop"), pod("vault", namespace="bank"))
        await_health()
        yield
    finally:
        print(kubectl("get", "pods", "-A"))
        uninstall()
        for namespace in "shop", "bank":
            kubectl("delete", "--raw", f"/api/v1/namespaces/{namespace}/pods?gracePeriodSeconds=0")
        kubectl("delete", "namespace", NAMESPACE, "bank", "--ignore-not-found")
        kubectl("delete", "-f", CHART / "crds", "--ignore-not-found")
        cluster("services", "off")


@pytest.fixture(scope="module")
def reader(release, tmp_path_factory):
    with Person("rita", f"{NAME}-reader", tmp_path_factory.mktemp("reader")) as person:
        yield person


@pytest.fixture(scope="module")
def developer(release, tmp_path_factory):
    with Person("dev", "view", tmp_path_factory.mktemp("developer"), "shop") as person:
        yield person


def reaches_the_aggregator(config):
    return items(config, "nodes", "-l", "!paper")[0]["usedSource"] == "agent"


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_kubeconfig_gets_what_its_user_may_see(kind, reader, developer):
    config = reader.kubeconfig(kind)
    soon(lambda: reaches_the_aggregator(config))
    assert items(config, "cgroups", "--node", "node-1")

    limited = developer.kubeconfig(kind)
    soon(lambda: [(each["name"], each["usedSource"]) for each in items(limited, "pods")] == [("till", "agent")])
    for command in ["nodes"], ["pods", "-A"], ["pods", "-n", "bank"], ["cgroups"], ["history", "-n", "bank"]:
        done = allot(limited, *command)
        assert (done.returncode, done.stdout) == (3, "") and "may not" in done.stderr, done.stderr


def test_an_exec_plugin_runs_once_for_a_command(reader):
    config = reader.kubeconfig("exec")
    runs = Path(f"{config}.runs")
    runs.write_text("")
    items(config, "cgroups")
    assert runs.read_text() == "\n"


def test_a_certificate_counts_only_if_the_api_server_would_take_it(developer, tmp_path):
    make_certificate(tmp_path, "forger")
    master = "/CN=root/O=system:masters"
    flaws = {"foreign": {"signer": tmp_path / "forger"}, "server": {"usage": "serverAuth"}, "expired": {"days": -1}}
    for name, flaw in flaws.items():
        user = {"token": developer.token, **client_certificate(tmp_path / name, master, **flaw)}
        done = allot(write_kubeconfig(tmp_path / "config", user), "cgroups")
        assert done.returncode == 3 and "serviceaccount:default:dev may not" in done.stderr, name
    sound = {"token": developer.token, **client_certificate(tmp_path / "sound", master)}
    assert items(write_kubeconfig(tmp_path / "config", sound), "cgroups")


def test_the_aggregator_itself_checks_the_right_to_impersonate(developer):
    context = ssl.create_default_context(cadata=get("configmap", f"{NAME}-ca", "-n", NAMESPACE)["data"]["ca.crt"])
    context.check_hostname = False
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    url = f"https://{get('pod', REPLICAS[0], '-n', NAMESPACE)['status']['podIP']}:7740/api/v1/nodes"
    asked = json.dumps({"user": "root", "groups": ["system:masters"]})
    headers = {"authorization": f"Bearer {developer.token}", "allot-impersonate": asked}
    with pytest.raises(urllib.error.HTTPError) as refusal:
        opener.open(urllib.request.Request(url, headers=headers))
    assert refusal.value.status == 403 and b"may not impersonate users" in refusal.value.read()


def test_the_chart_opens_only_the_aggregators_port(developer):
    def status(path):
        done = kubectl("--kubeconfig", developer.kubeconfig(), "get", "--raw", path, check=False)
        return done.stdout.strip() or done.stderr

    pods = f"/api/v1/namespaces/{NAMESPACE}/pods"
    assert status(f"{pods}/https:{REPLICAS[0]}:7740/proxy/healthz") == "ok"
    assert "logged in" in status(f"{pods}/https:{REPLICAS[0]}:7740/proxy/api/v1/pods?namespace=shop")
    for path in f"https:{REPLICAS[0]}:10250/proxy/", f"{REPLICAS[0]}/portforward?ports=7740", REPLICAS[0]:
        assert "Forbidden" in status(f"{pods}/{path}"), path
    assert not [each for each in get("apiservices")["items"] if each["spec"].get("service")]


def test_a_tenants_look_alike_is_never_called(tmp_path, cleanup):
    tenant = cleanup.enter_context(Person("mallory", "admin", tmp_path, "bank")).kubeconfig()
    labels = get("pod", REPLICAS[0], "-n", NAMESPACE)["metadata"]["labels"]
    listener = container(script="nc -ll -p 7740 -e sh -c 'echo called >/proc/1/fd/1'")
    copies = [pod(REPLICAS[0], listener, labels={k: v for k, v in labels.items() if k.startswith("app.")})]
    for kind, name in [("service", f"{NAME}-aggregator"), ("configmap", f"{NAME}-ca")]:
        copies.append(get(kind, name, "-n", NAMESPACE))
    copies[1]["spec"] = {key: copies[1]["spec"][key] for key in ("ports", "selector")}
    for each in copies:
        each["metadata"] = {"name": each["metadata"]["name"], "labels": each["metadata"]["labels"]}
    manifest = json.dumps({"apiVersion": "v1", "kind": "List", "items": copies})
    soon(lambda: kubectl("--kubeconfig", tenant, "apply", "-f", "-", stdin=manifest))
    cleanup.callback(kubectl, "delete", "-n", "bank", "-f", "-", stdin=manifest)
    await_ready(REPLICAS[0], namespace="bank")
    redirect = ("annotate", "--overwrite", "clusterrole", "allot-connect", "allot.dev/namespace=bank")
    assert "Forbidden" in kubectl("--kubeconfig", tenant, *redirect, check=False).stderr

    assert reaches_the_aggregator(KUBECONFIG) and items(KUBECONFIG, "pods", "-n", "bank") and items(tenant, "pods")
    record = get("clusterrole", "allot-connect")
    del record["metadata"]["resourceVersion"]
    kubectl("delete", "clusterrole", "allot-connect")
    try:
        assert not reaches_the_aggregator(KUBECONFIG) and items(tenant, "pods")
    finally:
        kubectl("create", "-f", "-", stdin=json.dumps(record))
    assert kubectl("logs", "-n", "bank", REPLICAS[0]) == ""
    kubectl("get", "--raw", f"/api/v1/namespaces/bank/pods/{REPLICAS[0]}:7740/proxy/", check=False)
    soon(lambda: "called" in kubectl("logs", "-n", "bank", REPLICAS[0]))


def test_an_aggregator_that_cant_be_verified_is_not_asked(tmp_path):
    other, _ = make_certificate(tmp_path)
    for authority, words in [(other.read_text(), "not trusted"), ("", "no ca.crt")]:
        change = [{"op": "replace", "path": "/data/ca.crt", "value": authority}]
        with patched("configmap", f"{NAME}-ca", "-n", NAMESPACE, patch=change):
            done = allot(KUBECONFIG, "cgroups")
            assert done.returncode == 3 and words in done.stderr


def test_what_worked_without_an_aggregator_still_does(reader, tmp_path, cleanup):
    assert items(KUBECONFIG, "nodes", "--direct")[0]["usedSource"] != "agent"
    assert allot(KUBECONFIG, "history", "--node", "node-1", "--direct").returncode == 2

    items(KUBECONFIG, "resource", "add", "example.com/dongle", "4")  # writeThrough is off.
    assert get("extendedresources")["items"]
    items(KUBECONFIG, "resource", "remove", "example.com/dongle")
    items(KUBECONFIG, "release")

    profile = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    (tmp_path / "scheduler.json").write_text(json.dumps(profile))
    items(KUBECONFIG, "why", "-n", "shop", "--scheduler-config", tmp_path / "scheduler.json")

    # The aggregator wants more rights for findings than it takes to read the nodes and pods.
    kubectl("create", "clusterrole", "lister", "--verb=list", "--resource=nodes,pods")
    cleanup.callback(kubectl, "delete", "clusterrole", "lister")
    lister = cleanup.enter_context(Person("lister", "lister", tmp_path)).kubeconfig()
    soon(lambda: reaches_the_aggregator(lister))
    done = allot(lister, "findings")
    assert done.returncode == 0 and done.stderr.startswith("note: ") and "may not list" in done.stderr, done.stderr


def test_a_backup_comes_through_whole(tmp_path):
    done = allot(KUBECONFIG, "backup", tmp_path / "copy.db")
    assert done.returncode == 0, done.stderr
    assert run("allot", "verify", tmp_path / "copy.db").returncode == 0


def test_the_dashboard_opens_signed_in(reader, developer, tmp_path):
    flags = ["--kubeconfig", reader.kubeconfig("certificate")]
    assert "as rita" in check_in_browser(tmp_path, flags, {"/": ["node-1"], "/namespaces/bank": ["vault"]})
    with Browser(tmp_path) as browser:
        for more in [], ["--direct"]:
            with Dashboard(tmp_path, "--kubeconfig", developer.kubeconfig("exec"), *more) as dashboard:
                browser.open(dashboard.opened)
                browser.await_text("till")
                browser.go("/namespaces/bank")
                assert "vault" not in browser.await_text("bank", "list")


def test_the_dashboard_shows_the_schedulers_words_and_a_developers_kill(reader, developer, tmp_path, cleanup):
    huge = pod("huge", container(requests={"cpu": "999"}), namespace="shop")
    script = "exec dd if=/dev/zero of=/dev/null bs=200M count=1"
    hog = pod("hog", container(limits={"memory": "24Mi"}, script=script), namespace="shop", restartPolicy="Never")
    cleanup.callback(kubectl, "delete", "pod", "-n", "shop", "huge", "hog")
    create(huge, hog)
    soon(lambda: get("pod", "hog", "-n", "shop")["status"]["phase"] == "Failed")
    views = {"/namespaces/shop/pods/huge": ["FailedScheduling", "default-scheduler"]}
    soon(lambda: get("events", "-n", "shop", "--field-selector", "reason=FailedScheduling")["items"])
    check_in_browser(tmp_path, ["--kubeconfig", reader.kubeconfig("certificate")], views)
    with Browser(tmp_path) as browser, Dashboard(tmp_path, "--kubeconfig", developer.kubeconfig("exec")) as dashboard:
        browser.open(dashboard.opened)
        browser.await_text("Latest kills", "shop/hog")
        browser.evaluate("document.querySelector('[data-table=kills] a').click()")
        browser.await_text("What happened", "shop/hog")


def test_doctor_finds_missing_rights(developer):
    with patched("clusterrolebinding", f"{NAME}-agent", patch=[{"op": "remove", "path": "/subjects"}]):
        await_fault("rights", f"{NAME}-agent may not create reports.allot.dev")
    rules = get("clusterrole", f"{NAME}-aggregator")["rules"]
    index = next(i for i, rule in enumerate(rules) if "priorityclasses" in rule["resources"])
    with patched("clusterrole", f"{NAME}-aggregator", patch=[{"op": "remove", "path": f"/rules/{index}"}]):
        await_fault("rights", "may not list priorityclasses.scheduling.k8s.io", "Upgrade the chart")
    seen = troubles(developer.kubeconfig())
    assert {"agents", "webhook", "disk"} <= set(seen) and not [text for text in seen.values() if "[fault]" in text]


def test_doctor_finds_a_node_without_an_agent(cleanup):
    level = "pod-security.kubernetes.io/enforce"
    cleanup.callback(remove_nodes)
    kubectl("label", "namespace", NAMESPACE, f"{level}=baseline")
    try:
        privileged = ("run", "x", "-n", NAMESPACE, "--image=x", "--privileged", "--dry-run=server")
        soon(lambda: "PodSecurity" in kubectl(*privileged, check=False).stderr)
        add_nodes(node("birch", labels={"kubernetes.io/os": "linux"}))
        await_fault("agents", "no agent's pod on birch", "violates PodSecurity", f"{level}=privileged")
    finally:
        kubectl("label", "namespace", NAMESPACE, f"{level}-")


def test_doctor_finds_a_webhook_that_isnt_reached_and_makes_no_pod():
    elsewhere = [{"op": "replace", "path": "/webhooks/0/clientConfig/service/name", "value": "nowhere"}]
    with patched("mutatingwebhookconfiguration", f"{NAME}-webhook", patch=elsewhere):
        await_fault("webhook", "doesn't reach it", "firewall")
    assert get("pods", "-n", "default")["items"] == []
    await_health()


def test_a_replica_that_hangs_is_passed_over(cleanup):
    def is_first_replica(process):
        with contextlib.suppress(OSError):
            return f"HOSTNAME={REPLICAS[0]}\0".encode() in (process / "environ").read_bytes()

    (pid,) = [int(process.name) for process in Path("/proc").glob("[0-9]*") if is_first_replica(process)]
    os.kill(pid, signal.SIGSTOP)
    cleanup.callback(os.kill, pid, signal.SIGCONT)
    assert items(KUBECONFIG, "cluster")


def test_a_watch_goes_on_with_the_other_replica(reader, cleanup):
    def kill_in(name):
        create(pod(name, container(limits={"memory": "24Mi"}, script=HOG), namespace="shop", restartPolicy="Never"))
        cleanup.callback(kubectl, "delete", "pod", name, "-n", "shop")
        assert json.loads(lines.get(timeout=PATIENCE))["pod"] == name

    command = [BIN / "allot", "ooms", "-n", "shop", "--watch", "-o", "json", "--kubeconfig", reader.kubeconfig("exec")]
    watch, lines = subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT), queue.Queue()
    cleanup.callback(watch.wait)
    cleanup.callback(watch.kill)
    # The kill of hog is an earlier test's.
    threading.Thread(
        target=lambda: [lines.put(line) for line in watch.stdout if b'"hog"' not in line], daemon=True
    ).start()
    kill_in("first")

    cleanup.callback(kubectl, "delete", "pod", REPLICAS[0], "-n", NAMESPACE)
    kubectl("set", "image", "pod", REPLICAS[0], "-n", NAMESPACE, "aggregator=lab.local/busybox:1")
    await_fault("aggregator", f"{REPLICAS[0]}: its pod doesn't run")
    kill_in("second")
    assert [kill["pod"] for kill in items(reader.kubeconfig(), "ooms", "-n", "shop")][-2:] == ["first", "second"]


def test_with_allot_down_the_cli_and_the_cluster_do_without(reader, developer, cleanup):
    scale = ("scale", "statefulset", f"{NAME}-aggregator", "-n", NAMESPACE)
    cleanup.callback(kubectl, *scale, "--replicas=2")
    kubectl(*scale, "--replicas=0")
    kubectl("delete", "pod", *REPLICAS, "-n", NAMESPACE, "--ignore-not-found")
    for config, command, shown in [(reader.kubeconfig(), "nodes", "node-1"), (developer.kubeconfig(), "pods", "till")]:
        done = allot(config, command)
        assert done.returncode == 0 and shown in done.stdout
        assert done.stderr.startswith("note: ") and done.stderr.count("note: ") == 1 and "not found" in done.stderr
    for command in ["history", "--node", "node-1"], ["ooms", "--watch"]:
        done = allot(KUBECONFIG, *command)
        assert (done.returncode, done.stdout) == (3, "") and "can't reach the aggregator" in done.stderr
    assert f"there is no pod {REPLICAS[1]}" in troubles()["aggregator"]
    kubectl("create", "namespace", "passing")
    kubectl("delete", "namespace", "passing")


def stand_in_for_cert_manager(cleanup):
    """Its kinds, with no controller."""
    for kind in "Issuer", "Certificate":
        plural = kind.lower() + "s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        spec = {"group": "cert-manager.io", "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
        spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        metadata = {"name": f"{plural}.cert-manager.io"}
        definition = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        create({**definition, "metadata": metadata, "spec": spec})
        cleanup.callback(kubectl, "delete", "crd", metadata["name"])
        kubectl("wait", "--for=condition=Established", "crd", metadata["name"])


def test_by_port_forward_and_with_cert_managers_certificate(reader, tmp_path, cleanup):
    """It comes last, because it doesn't put the release back."""
    stand_in_for_cert_manager(cleanup)
    uninstall()
    cleanup.callback(uninstall)
    hosts = f"{NAME}-aggregator.{NAMESPACE}.svc,{NAME}-webhook.{NAMESPACE}.svc"
    assert run("allot", "certificate", "--dir", tmp_path, "--hosts", hosts).returncode == 0
    parts = [f"--from-file={tmp_path / name}" for name in ("ca.crt", "tls.crt", "tls.key")]
    kubectl("create", "secret", "generic", f"{NAME}-tls", "-n", NAMESPACE, *parts)
    install("tls.certManager.enabled", "connect.portForward", "agent.kernelLog=false")
    without_proxy = json.dumps([{"op": "remove", "path": "/rules/1"}])
    kubectl("patch", "role", f"{NAME}-connect", "-n", NAMESPACE, "--type=json", "-p", without_proxy)

    for kind in "token", "certificate":
        soon(lambda: reaches_the_aggregator(reader.kubeconfig(kind)))
    # An answer and a question that are longer than a WebSocket's frame.
    assert allot(KUBECONFIG, "backup", tmp_path / "copy.db").returncode == 0
    (tmp_path / "long.json").write_text(json.dumps(pod("long", container(script="#" * 200_000))))
    assert items(reader.kubeconfig(), "place", tmp_path / "long.json")

    await_fault("kernel-log", "node-1", "agent.kernelLog=true")
    await_fault("webhook", "caBundle")  # There is no CA injector.
