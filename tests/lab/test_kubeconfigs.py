"""Whatever kubectl can reach, Allot can: both get the same kubeconfig and the same environment."""
import base64
import contextlib
import json
import os
import pty
import shutil
import socket
import subprocess
import time

import pytest
import yaml

from harness.certificates import issue_certificate, make_certificate
from harness.control_plane import free_ports, write_kubeconfig
from harness.gateway import Gateway
from harness.lab import KUBECONFIG, LAB, need_lab
from harness.programs import BIN, ENVIRONMENT, eventually, need

NOWHERE = "http://127.0.0.1:1"
EXEC = "client.authentication.k8s.io/v1"


@pytest.fixture(autouse=True)
def clean_cluster():
    """These tests leave nothing in the cluster."""
    need_lab()


@pytest.fixture
def lab():
    config = yaml.safe_load(KUBECONFIG.read_text())
    return config["clusters"][0]["cluster"], config["users"][0]["user"]


class Clients:
    def __init__(self, folder):
        self.folder, self.kubeconfig = folder, folder / "config"

    def run(self, command, cluster, user, flags=(), env=None, stdin=subprocess.DEVNULL):
        write_kubeconfig(self.kubeconfig, cluster, user)
        environment = {**ENVIRONMENT, "HOME": str(self.folder), "KUBECONFIG": str(self.kubeconfig), **(env or {})}
        return subprocess.run(
            [*command, *flags], env=environment, stdin=stdin, capture_output=True, text=True, timeout=120
        )

    def kubectl(self, *args, **options):
        return self.run(["kubectl", "get", "nodes", "-o", "name"], *args, **options)

    def allot(self, *args, **options):
        return self.run([BIN / "allot", "nodes"], *args, **options)

    def reach(self, *args, observe=lambda: None, **options):
        """What `observe` has seen of each client, which must be the same."""
        seen = []
        for client in self.kubectl, self.allot:
            done = client(*args, **options)
            assert done.returncode == 0 and "node-1" in done.stdout, (client.__name__, args, options, done.stderr)
            seen.append(observe())
        assert seen[0] == seen[1]
        return seen[1]

    def fail(self, *args, **options):
        """Allot's message."""
        assert self.kubectl(*args, **options).returncode != 0, (args, options)
        done = self.allot(*args, **options)
        assert done.returncode in (2, 3), (args, options, done.stderr)
        return done.stderr


@pytest.fixture
def both(tmp_path):
    return Clients(tmp_path)


@pytest.fixture
def proxies(tmp_path):
    """The URLs of real proxies that want a password, by scheme."""
    need(all(map(shutil.which, ["tinyproxy", "microsocks", "socat"])), "needs tinyproxy, microsocks and socat")
    plain, secure, socks = ports = free_ports(3)
    (tmp_path / "tinyproxy.conf").write_text(f"Port {plain}\nListen 127.0.0.1\nTimeout 60\nBasicAuth ada secret\n")
    tls = f"cert={LAB}/tls.crt,key={LAB}/tls.key,verify=0"
    commands = [
        ["tinyproxy", "-d", "-c", tmp_path / "tinyproxy.conf"],
        ["socat", f"OPENSSL-LISTEN:{secure},bind=127.0.0.1,fork,backlog=64,{tls}", f"TCP:127.0.0.1:{plain}"],
        ["microsocks", "-i", "127.0.0.1", "-p", str(socks), "-u", "ada", "-P", "secret"],
    ]
    with contextlib.ExitStack() as stack:
        for command, port in zip(commands, ports):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
            eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        schemes = "http", "https", "socks5"
        yield {scheme: f"{scheme}://ada:secret@127.0.0.1:{port}" for scheme, port in zip(schemes, ports)}


def test_proxies(both, lab, proxies):
    cluster, user = lab
    for url in proxies.values():
        both.reach({**cluster, "proxy-url": url}, user, env={"HTTPS_PROXY": NOWHERE})
        wrong = {**cluster, "proxy-url": url.replace("secret", "mistaken")}
        message = both.fail(wrong, user, env={"NO_PROXY": "*"})
        assert f"the proxy {url.replace('ada:secret@', '')}: " in message and "mistaken" not in message
    both.reach({**cluster, "server": "https://localhost:6443", "proxy-url": proxies["socks5"]}, user)

    with Gateway(user["token"]) as gateway:
        plain = {"server": f"http://127.0.0.1:{gateway.server_port}"}
        both.reach({**plain, "proxy-url": proxies["http"]}, {})
        both.fail({**plain, "proxy-url": NOWHERE}, {})

    both.reach(cluster, user, env={"HTTPS_PROXY": proxies["http"].removeprefix("http://"), "https_proxy": NOWHERE})
    both.reach(cluster, user, env={"HTTP_PROXY": NOWHERE, "ALL_PROXY": NOWHERE})
    both.reach({**cluster, "server": "https://127.0.0.1:6443"}, user, env={"HTTPS_PROXY": NOWHERE})
    for exempt in "a.example, 10.88.0.0/16", "10.88.0.1:6443":
        both.reach(cluster, user, env={"HTTPS_PROXY": NOWHERE, "no_proxy": exempt})
    assert NOWHERE in both.fail(cluster, user, env={"https_proxy": NOWHERE, "NO_PROXY": "10.88.0.1:443,10.89.0.0/16"})


def test_trust_anchors_and_addresses(both, lab, tmp_path):
    root = make_certificate(tmp_path, "root")
    middle = issue_certificate(root, "middle", "basicConstraints=critical,CA:TRUE")
    names = "subjectAltName=IP:127.0.0.1,IP:::1,DNS:api.example"
    leaf = issue_certificate(middle, "leaf", "basicConstraints=CA:FALSE", names)
    client = issue_certificate(root, "client", "basicConstraints=CA:FALSE")
    other = issue_certificate(root, "other", "basicConstraints=critical,CA:TRUE")
    (tmp_path / "chain.crt").write_text(leaf[0].read_text() + middle[0].read_text())
    chain, token, prefix = (tmp_path / "chain.crt", leaf[1]), lab[1]["token"], "/k8s/clusters/c-1"

    with Gateway(token, chain, prefix) as gateway:
        cluster = {"server": f"https://127.0.0.1:{gateway.server_port}{prefix}/", "certificate-authority": "middle.crt"}
        for anchor in "root.crt", "middle.crt", "leaf.crt":
            both.reach({**cluster, "certificate-authority": anchor}, lab[1], observe=gateway.take_identity)
        both.reach({**cluster, "tls-server-name": "api.example"}, lab[1])
        both.reach({"server": cluster["server"]}, lab[1], env={"SSL_CERT_FILE": str(root[0])})
        both.reach({"server": cluster["server"], "insecure-skip-tls-verify": True}, lab[1])
        for wrong in {"certificate-authority": str(other[0])}, {"tls-server-name": "other.example"}:
            assert "its certificate is not trusted" in both.fail({**cluster, **wrong}, lab[1])

    with Gateway(token, chain, client_authority=root[0]) as gateway:
        cluster = {"server": f"https://127.0.0.1:{gateway.server_port}", "certificate-authority": "middle.crt"}
        both.reach(cluster, {"client-certificate": client[0].name, "client-key": client[1].name})
        both.fail(cluster, lab[1])

    with Gateway(token, chain, host="::1") as gateway:
        cluster = {"server": f"https://[::1]:{gateway.server_port}", "certificate-authority": "middle.crt"}
        both.reach(cluster, lab[1], observe=gateway.take_identity)


def id_token(expires):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": int(expires)}).encode()).decode().rstrip("=")
    settings = {"idp-issuer-url": NOWHERE, "client-id": "c", "id-token": f"e30.{claims}.c2ln"}
    return {"auth-provider": {"name": "oidc", "config": settings}}


def test_both_say_the_same_of_who_asks(both, lab, tmp_path):
    (tmp_path / "token").write_text("from-file\n")
    impersonating = {"token": "t", "as": "ada", "as-uid": "7", "as-groups": ["a", "b"]}
    impersonating["as-user-extra"] = {"example.com/scopes": ["read", "write"]}
    with Gateway(lab[1]["token"], (LAB / "tls.crt", LAB / "tls.key")) as gateway:
        cluster = {**lab[0], "server": f"https://127.0.0.1:{gateway.server_port}"}
        for user, expected in [
            ({"tokenFile": "token"}, ("authorization", "Bearer from-file")),
            ({"token": "t", "tokenFile": "token"}, ("authorization", "Bearer from-file")),
            ({"token": "t", "tokenFile": "missing"}, ("authorization", "Bearer t")),
            ({"username": "ada", "password": "secret"}, ("authorization", "Basic YWRhOnNlY3JldA==")),
            (impersonating, ("impersonate-extra-example.com%2fscopes", "write")),
        ]:
            assert expected in both.reach(cluster, user, observe=gateway.take_identity)
        flags = ["--as", "bob", "--as-group", "c", "--as-group", "d"]
        assert ("impersonate-group", "d") in both.reach(cluster, impersonating, flags, observe=gateway.take_identity)
        assert "name a user" in both.fail(cluster, {"token": "t", "as-groups": ["a"]})
        both.reach(cluster, id_token(time.time() + 3600), observe=gateway.take_identity)
        assert "id-token: is missing or has expired" in both.fail(cluster, id_token(1))

    with Gateway(lab[1]["token"]) as gateway:
        cluster = {"server": f"http://127.0.0.1:{gateway.server_port}"}
        failing = {"exec": {"apiVersion": EXEC, "command": "false", "interactiveMode": "Never"}}
        for user in impersonating, failing:
            assert "authorization" not in dict(both.reach(cluster, user, observe=gateway.take_identity))


def test_the_api_server_heeds_impersonation(both, lab):
    cluster, user = lab
    assert 'User "ada" cannot list' in both.fail(cluster, {**user, "as": "ada"})
    both.reach(cluster, {**user, "as": "ada", "as-groups": ["other", "system:masters"]})


def test_kubeconfigs_merge(both, lab, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/token").write_text(lab[1]["token"])
    (tmp_path / "empty").touch()
    (tmp_path / "more/user").write_text(yaml.safe_dump({"users": [{"name": "test", "user": {"tokenFile": "token"}}]}))
    listed = ":".join(str(tmp_path / name) for name in ["missing", "empty", "more/user", "config"])
    both.reach(lab[0], {"token": "overruled"}, env={"KUBECONFIG": listed})


def test_exec_plugins_get_the_same(both, lab, tmp_path):
    credential = json.dumps({"apiVersion": EXEC, "kind": "ExecCredential", "status": lab[1]})
    (tmp_path / "plugin").write_text(
        "#!/bin/sh\nif [ -t 0 ]; then terminal=true; else terminal=false; fi\n"
        f'echo "[$KUBERNETES_EXEC_INFO, $terminal, \\"$1 $GIVEN\\"]" >{tmp_path}/seen\necho \'{credential}\'\n'
    )
    (tmp_path / "plugin").chmod(0o755)
    extension = {"name": "client.authentication.k8s.io/exec", "extension": {"audience": "lab"}}
    cluster = {**lab[0], "tls-server-name": "localhost", "extensions": [extension]}

    def user(mode, **more):
        given = {"args": ["a"], "env": [{"name": "GIVEN", "value": "b"}], "interactiveMode": mode}
        return {"exec": {"apiVersion": EXEC, "command": "./plugin", **given, **more}}

    def seen():
        return json.loads((tmp_path / "seen").read_text())

    info, _, given = both.reach(cluster, user("IfAvailable", provideClusterInfo=True), observe=seen)
    assert (info["spec"]["cluster"]["config"], given) == ({"audience": "lab"}, "a b")
    assert "not a terminal" in both.fail(cluster, user("Always"))
    assert "Ask Ada." in both.fail(cluster, user("Never", command="absent-plugin", installHint="Ask Ada."))

    with contextlib.ExitStack() as stack:
        ends = pty.openpty()
        for end in ends:
            stack.callback(os.close, end)
        for mode in "Never", "IfAvailable", "Always":
            assert both.reach(cluster, user(mode), stdin=ends[1], observe=seen)[1] == (mode != "Never")
