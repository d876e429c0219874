"""A real control plane for one test, set up for speed. It has no kubelet, and nothing in it needs cleaning up."""
import contextlib
import http.client
import json
import os
import secrets
import select
import shutil
import socket
import ssl
import subprocess
import threading

import yaml

from harness.certificates import make_certificate
from harness.programs import eventually, need

CONTROLLERS = """daemonset deployment disruption ephemeral-volume garbage-collector horizontal-pod-autoscaler job
    persistentvolume-binder replicaset resourceclaim resourcequota serviceaccount statefulset""".split()
CLUSTER_SCOPED = """CSIDriver CSINode CustomResourceDefinition DeviceClass ExtendedResource FindingAcceptance
    Namespace Node PersistentVolume PriceList PriorityClass ResourceSlice RuntimeClass SchedulerDomain StorageClass
    VolumeAttachment""".split()


def collection_path(api_version, kind, namespace=None):
    prefix = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
    singular = kind.lower()
    plural = singular[:-1] + "ies" if singular.endswith("y") else singular + ("es" if singular.endswith("s") else "s")
    return f"{prefix}/namespaces/{namespace}/{plural}" if namespace else f"{prefix}/{plural}"


def collection_of(manifest):
    namespace = None if manifest["kind"] in CLUSTER_SCOPED else manifest["metadata"].get("namespace", "default")
    return collection_path(manifest["apiVersion"], manifest["kind"], namespace)


def path_of(manifest):
    return f"{collection_of(manifest)}/{manifest['metadata']['name']}"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class ControlPlane:
    """etcd, the API server, the controller manager and the scheduler, on loopback. Their logs are in `folder`."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.kubeconfig = folder / "kubeconfig"
        self.token = secrets.token_hex(16)
        self.connections = threading.local()

    def __enter__(self):
        need(shutil.which("kube-apiserver") and shutil.which("etcd"), "needs etcd and Kubernetes' programs on PATH")
        try:
            self.start_api_server()
            self.start_controllers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def start(self, program, *flags):
        environment = {**os.environ, "GOGC": "400"}  # Memory is plentiful, and CPU is not.
        with open(self.folder / f"{program}.log", "w") as log:
            process = subprocess.Popen([program, *flags], cwd=self.folder, env=environment, stdout=log, stderr=log)
        self.processes.append(process)

    def stop(self, program):
        (process,) = [each for each in self.processes if each.args[0] == program]
        self.processes.remove(process)
        process.kill()
        process.wait()

    def await_path(self, path):
        def ended():
            return [each.args[0] for each in self.processes if each.poll() is not None]

        eventually(lambda: ended() or self.request("GET", path)[0] == 200, 180, 0.3)
        assert not ended(), f"{ended()} ended; the logs are in {self.folder}"

    def start_api_server(self):
        self.port, etcd_port, peer_port = free_ports(3)
        certificate, key = make_certificate(self.folder)
        self.tls = ssl.create_default_context(cafile=certificate)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": str(certificate)}
        write_kubeconfig(self.kubeconfig, cluster, {"token": self.token})
        etcd = f"http://127.0.0.1:{etcd_port}"
        self.start(
            "etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{peer_port}",
        )
        self.start(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            "--token-auth-file=tokens.csv",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://lab",
            f"--service-account-key-file={certificate}",
            f"--service-account-signing-key-file={key}",
            "--allow-privileged",
            "--enable-priority-and-fairness=false",
            # Events would be half of all writes, and these two plugins add a write to each node and each volume.
            "--runtime-config=/v1/events=false,events.k8s.io/v1=false",
            "--disable-admission-plugins=TaintNodesByCondition,StorageObjectInUseProtection",
        )
        self.await_path("/readyz")

    def start_controllers(self):
        common = ["--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"]
        common += ["--kube-api-qps=2000", "--kube-api-burst=2000"]
        self.start("kube-scheduler", *common)
        self.start(
            "kube-controller-manager",
            *common,
            "--controllers=" + ",".join(f"{name}-controller" for name in CONTROLLERS),
            "--pvclaimbinder-sync-period=1s",
            "--horizontal-pod-autoscaler-sync-period=1s",
        )
        self.await_path("/api/v1/namespaces/default/serviceaccounts/default")

    def open(self, method, path, body=None, connection=None):
        """The response, with its body yet to be read. Without `connection`, it has a connection of its own."""
        connection = connection or self.connect()
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"authorization": f"Bearer {self.token}", "content-type": content}
        connection.request(method, path, body and json.dumps(body).encode(), headers)
        return connection.getresponse()

    def connect(self):
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)

    def request(self, method, path, body=None):
        """The status and the body, parsed where it is JSON."""
        if not hasattr(self.connections, "kept"):
            self.connections.kept = self.connect()
        kept = self.connections.kept
        if kept.sock and select.select([kept.sock], [], [], 0)[0]:  # The server has closed it.
            kept.close()
        try:
            response = self.open(method, path, body, kept)
        except OSError:
            kept.close()
            raise
        text = response.read()
        return response.status, json.loads(text) if response.headers["content-type"] == "application/json" else text

    def call(self, method, path, body=None, tolerate=()):
        status, answer = self.request(method, path, body)
        assert status < 300 or status in tolerate, (method, path, answer)
        return answer

    def create(self, *manifests):
        for manifest in manifests:
            self.call("POST", collection_of(manifest), manifest)

    def patch(self, manifest, change, tolerate=()):
        self.call("PATCH", path_of(manifest), change, tolerate)

    def delete(self, *manifests):
        for manifest in manifests:
            self.call("DELETE", path_of(manifest), {"propagationPolicy": "Background"}, tolerate=[404])


def write_kubeconfig(path, cluster, user):
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path.write_text(yaml.safe_dump(config))
    return path
