"""A real registry in the lab, filled by the steps that scripts/release takes after it has compiled."""
import contextlib
import os
import shutil
import ssl
import subprocess
import urllib.request

import yaml

from harness.lab import LAB
from harness.programs import BIN, ROOT, eventually, need

HOST = "10.88.0.1:5000"
REGISTRY = f"{HOST}/team"
CHART_URL = f"oci://{REGISTRY}/allot"
# What helm needs in its environment. The registry has the lab's own certificate.
TRUST = {"SSL_CERT_FILE": str(LAB / "tls.crt")}


def trust_on_nodes():
    """containerd looks for these files at each pull. node-2 must be up by now if it is to pull."""
    (LAB / "certs.d" / HOST).mkdir(parents=True, exist_ok=True)
    shutil.copy(LAB / "tls.crt", LAB / "certs.d" / HOST / "ca.crt")
    if (LAB / "worker").exists():
        install = ["install", "-D", "-m", "644", "/dev/stdin", f"/etc/containerd/certs.d/{HOST}/ca.crt"]
        subprocess.run([ROOT / "tests/lab/worker", "exec", *install], input=(LAB / "tls.crt").read_bytes(), check=True)


def push_release(folder):
    def step(script, *args):
        environment = {**os.environ, **TRUST, "PROGRAMS": str(BIN)}
        subprocess.run([ROOT / script, *args], env=environment, check=True)

    for part in "agent", "aggregator":
        step("docker/rootfs", part, folder / "built/rootfs" / part)
    step("packaging/release/images", folder, f"amd64={folder}/built")
    step("packaging/release/push", folder, REGISTRY)


def answers():
    context = ssl.create_default_context(cafile=LAB / "tls.crt")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    return opener.open(f"https://{HOST}/v2/", timeout=10).status == 200


@contextlib.contextmanager
def released(folder):
    """While it lasts, `helm install allot CHART_URL` works with TRUST in the environment, and needs no --set."""
    missing = [program for program in ("docker-registry", "buildah", "skopeo") if not shutil.which(program)]
    need(not missing, f"needs {', '.join(missing)}: scripts/install test")
    folder.mkdir(exist_ok=True)
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "http": {"addr": HOST, "tls": {"certificate": str(LAB / "tls.crt"), "key": str(LAB / "tls.key")}},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    with open(folder / "log", "w") as log:
        server = subprocess.Popen(["docker-registry", "serve", folder / "config.yaml"], stdout=log, stderr=log)
    try:
        eventually(answers, 120)
        push_release(folder)
        trust_on_nodes()
        yield CHART_URL
    finally:
        server.kill()
        server.wait()
