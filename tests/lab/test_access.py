"""Ways to reach a real API server, and getting over its absence."""
import base64
import json
import sqlite3

import yaml

from harness.guest import copy_programs, shell
from harness.lab import KUBECONFIG, LAB, await_api_server, await_ready, cluster, create, get, kubectl
from harness.objects import container, pod
from harness.programs import BIN, ROOT, allot, by, eventually, run


def kubeconfig_for(path, user):
    config = yaml.safe_load(KUBECONFIG.read_text())
    config["users"][0]["user"] = user
    path.write_text(yaml.safe_dump(config))
    return path


def admin_token():
    return yaml.safe_load(KUBECONFIG.read_text())["users"][0]["user"]["token"]


def node_names(*args, **options):
    return [item["name"] for item in allot("nodes", *args, **options)["items"]]


def test_client_certificates_and_exec_plugins(tmp_path):
    shell(
        "openssl req -newkey rsa:2048 -nodes -subj /O=system:masters/CN=tester -keyout key.pem |"
        f" openssl x509 -req -CA {LAB}/tls.crt -CAkey {LAB}/tls.key -set_serial 2 -days 1 -out cert.pem",
        cwd=tmp_path,
    )
    key, certificate = ((tmp_path / name).read_text() for name in ("key.pem", "cert.pem"))

    def plugin(status):
        version = "client.authentication.k8s.io/v1"
        answer = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
        return {
            "exec": {
                "apiVersion": version,
                "command": "printenv",
                "args": ["ANSWER"],
                "env": [{"name": "ANSWER", "value": answer}],
            }
        }

    for user in (
        {"client-certificate": "cert.pem", "client-key": "key.pem"},
        {
            "client-certificate-data": base64.b64encode(certificate.encode()).decode(),
            "client-key-data": base64.b64encode(key.encode()).decode(),
        },
        plugin({"token": admin_token()}),
        plugin({"clientCertificateData": certificate, "clientKeyData": key}),
    ):
        assert "node-1" in node_names("--kubeconfig", kubeconfig_for(tmp_path / "config", user))
    refused = run("allot", "nodes", "--kubeconfig", kubeconfig_for(tmp_path / "config", {"token": "wrong"}))
    assert refused.returncode == 3 and "Unauthorized" in refused.stderr


def test_an_unknown_authority_is_not_trusted(tmp_path):
    config = yaml.safe_load(KUBECONFIG.read_text())
    del config["clusters"][0]["cluster"]["certificate-authority"]
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    refused = run("allot", "nodes", "--kubeconfig", tmp_path / "config")
    assert refused.returncode == 3 and "certificate" in refused.stderr


def test_kubeconfig_lists_contexts_and_their_namespaces(tmp_path):
    create(pod("here"))
    (tmp_path / "extra").write_text("contexts: [{name: other, context: {cluster: lab, user: admin, namespace: empty}}]")
    env = {"KUBECONFIG": f"{tmp_path}/extra:{tmp_path}/missing:{KUBECONFIG}"}
    assert len(allot("pods", env=env)["items"]) == 1
    assert allot("pods", "--context", "other", env=env)["items"] == []
    assert len(allot("pods", "--context", "other", "-A", env=env)["items"]) == 1


def test_in_a_pod_under_the_example_rbac(tmp_path):
    kubectl("apply", "-f", ROOT / "examples/rbac.yaml")
    copy_programs(tmp_path / "image", BIN / "allot-aggregator")
    cluster("image", "lab.local/allot:1", tmp_path / "image")
    settings = {
        "ALLOT_TOKEN": "secret",
        "ALLOT_ALLOW_PLAIN_HTTP": "true",
        "ALLOT_LISTEN": ":7740",
        "ALLOT_DB": "/allot.db",
        "KUBERNETES_SERVICE_HOST": "10.88.0.1",
        "KUBERNETES_SERVICE_PORT": "6443",
    }  # The lab has no kube-proxy.
    create(
        pod(
            "aggregator",
            container(
                image="lab.local/allot:1",
                command=["allot-aggregator"],
                env=[{"name": name, "value": value} for name, value in settings.items()],
                readinessProbe={"httpGet": {"path": "/readyz", "port": 7740}, "periodSeconds": 1},
            ),
            namespace="allot",
            serviceAccountName="allot-aggregator",
        )
    )
    await_ready("aggregator", namespace="allot")
    url = f"http://{get('pod', 'aggregator', '-n', 'allot')['status']['podIP']}:7740"
    assert "node-1" in node_names("--server", url, "--token", "secret")
    assert run("allot", "nodes", "--server", url).returncode == 3


def test_kills_of_both_programs_and_the_api_server_lose_nothing(aggregator, agent):
    def node():
        return aggregator.items("nodes", node="node-1")[0]

    create(pod("before", container(requests={"cpu": "100m"})))
    eventually(lambda: node()["resources"]["cpu"]["requested"] == 100)
    for _ in range(3):
        agent.wait_for_reports(1)
        aggregator.kill()
        eventually(lambda: agent.metric("allot_agent_spool_reports") > 0 and not agent.metric("allot_agent_connected"))
        aggregator.start()
    assert node()["resources"]["cpu"]["requested"] == 100  # This waits for the new aggregator's first list.
    (LAB / "apiserver.hold").touch()
    cluster("restart", "apiserver")
    eventually(lambda: any("out of date" in warning for warning in aggregator.get("nodes")["warnings"]))
    assert node()["resources"]["cpu"]["requested"] == 100
    agent.kill()
    eventually(lambda: node()["stale"] and node()["resources"]["cpu"]["used"] is None)
    agent.start()
    (LAB / "apiserver.hold").unlink()
    await_api_server()

    kubectl("delete", "pod", "before")
    create(pod("after", container(requests={"cpu": "300m"})))
    eventually(
        lambda: list(by("name", aggregator.items("pods"))) == ["after"] and not aggregator.get("nodes")["warnings"], 60
    )
    eventually(lambda: node()["resources"]["cpu"]["requested"] == 300 and node()["usedSource"] == "agent", 60)
    eventually(lambda: agent.metric("allot_agent_spool_reports") == 0)
    with sqlite3.connect(aggregator.command[aggregator.command.index("--db") + 1]) as db:
        runs = db.execute("SELECT sum(last - first + 1), max(last) FROM receipts GROUP BY spool").fetchall()
    assert len(runs) == 2 and all(count == last for count, last in runs)
