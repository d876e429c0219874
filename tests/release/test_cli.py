"""The released CLI, in a root that holds nothing else, or only what each test gives it."""
import json
import shutil
import socket
import subprocess
import threading

import pytest

from harness.certificates import make_certificate
from harness.programs import ROOT
from harness.release import VERSION, output, unpack_cli, unpack_image

NODES = ["nodes", "-f", "/examples/cluster.yaml", "-o", "json"]
# In New York the clocks change on the 14th.
CRON = "cron -f /examples/schedule.yaml -f /examples/cluster.yaml --from 2027-03-12 --until 4d -o json".split()
TOKEN = "t" * 16


class Root:
    def __init__(self, folder):
        self.folder = folder
        unpack_cli("amd64", folder)
        shutil.copytree(ROOT / "examples", folder / "examples")

    def write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def run(self, *args):
        command = [shutil.which("chroot"), "--userspec=65534:65534", self.folder, "/allot", *args]
        return subprocess.run(command, capture_output=True, text=True, env={}, timeout=120)

    def items(self, *args):
        done = self.run(*args)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["items"]

    def openings(self):
        return [each["time"] for each in self.items(*CRON) if each["job"] == "open"]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return Root(tmp_path / "root")


@pytest.fixture
def server(programs, tmp_path, monkeypatch):
    """The flags that reach a released aggregator by a name, and its certificate."""
    image = unpack_image("aggregator", "amd64", tmp_path)
    loader = f"{image}/lib64/ld-linux-x86-64.so.2 --library-path {image}/lib/x86_64-linux-gnu"
    (tmp_path / "allot-aggregator").write_text(f'#!/bin/sh\nexec {loader} {image}/usr/bin/allot-aggregator "$@"\n')
    (tmp_path / "allot-aggregator").chmod(0o755)
    monkeypatch.setattr("harness.programs.BIN", tmp_path)
    certificate, key = make_certificate(tmp_path, names="DNS:allot.test")
    tls = ["--tls-cert", certificate, "--tls-key", key, "--token", TOKEN]
    port = programs.aggregator("-f", ROOT / "examples/cluster.yaml", *tls).url.split(":")[-1]
    return ["nodes", "--server", f"https://allot.test:{port}", "--token", TOKEN, "-o", "json"], certificate.read_text()


def test_it_answers_from_files(root):
    assert root.run("--version").stdout == f"allot {VERSION}\n"
    assert [node["name"] for node in root.items(*NODES)] == ["node-a", "node-b"]
    root.write("examples/cluster.yaml", (ROOT / "examples/cluster.yaml").read_text().encode("utf-16"))
    assert len(root.items(*NODES)) == 2


def test_it_knows_the_time_zones(root):
    assert root.openings() == ["2027-03-12T13:45:00Z", "2027-03-15T12:45:00Z"]


@pytest.mark.parametrize("style", ["fat", "slim"])
def test_the_systems_own_zones_come_first(root, style, tmp_path):
    """The system says that New York keeps Berlin's time."""
    output("zic", "-b", style, "-d", tmp_path / "zones", "/usr/share/zoneinfo/tzdata.zi")
    root.write("usr/share/zoneinfo/America/New_York", (tmp_path / "zones/Europe/Berlin").read_bytes())
    assert [time[11:13] for time in root.openings()] == ["07", "07"]


@pytest.mark.parametrize(
    "bundle", ["etc/ssl/certs/ca-certificates.crt", "etc/pki/tls/certs/ca-bundle.crt", "etc/ssl/ca-bundle.pem"]
)
def test_it_trusts_the_systems_authorities(root, server, bundle):
    flags, certificate = server
    root.write("etc/hosts", "127.0.0.1 allot.test\n")
    refused = root.run(*flags)
    assert refused.returncode == 3 and "certificate" in refused.stderr
    root.write(bundle, certificate)
    assert len(root.items(*flags)) == 2


def answer_with_loopback(dns):
    while True:
        query, client = dns.recvfrom(512)
        if not query:
            return
        question = query[12 : query.index(0, 12) + 5]
        wants_ipv4 = question[-4:-2] == b"\0\1"
        record = b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton("127.0.0.1") if wants_ipv4 else b""
        dns.sendto(query[:2] + b"\x81\x80\0\1\0" + bytes([wants_ipv4]) + b"\0\0\0\0" + question + record, client)


def test_it_asks_the_dns_and_loads_none_of_the_systems_modules(root, server, cleanup):
    flags, certificate = server
    dns = cleanup.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    dns.bind(("127.53.53.53", 53))
    threading.Thread(target=answer_with_loopback, args=[dns], daemon=True).start()
    cleanup.callback(dns.sendto, b"", dns.getsockname())
    root.write("etc/ssl/cert.pem", certificate)
    root.write("etc/resolv.conf", "nameserver 127.53.53.53\n")
    root.write("etc/nsswitch.conf", "hosts: mdns4_minimal [UNAVAIL=return] resolve\n")
    assert len(root.items(*flags)) == 2
