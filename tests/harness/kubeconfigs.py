"""People in the lab, each with a kubeconfig of every kind."""
import json
import subprocess

import yaml

from harness.lab import KUBECONFIG, LAB, kubectl

KINDS = ("token", "exec", "certificate", "exec-certificate", "impersonation")
EXEC_VERSION = "client.authentication.k8s.io/v1"


def client_certificate(path, subject, signer=LAB / "tls", usage="clientAuth", days=2):
    """Makes PATH.crt and PATH.key, signed by SIGNER.key, and returns them as a kubeconfig's user."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{path}.key"]
    request = ["openssl", "req", "-new", *key, "-subj", subject, "-addext", f"extendedKeyUsage={usage}"]
    signing = ["openssl", "x509", "-req", "-CA", f"{signer}.crt", "-CAkey", f"{signer}.key", "-days", str(days)]
    asked = subprocess.run(request, check=True, capture_output=True).stdout
    subprocess.run(
        [*signing, "-copy_extensions", "copy", "-out", f"{path}.crt"], input=asked, check=True, capture_output=True
    )
    return {"client-certificate": f"{path}.crt", "client-key": f"{path}.key"}


def write_kubeconfig(path, user, namespace=None):
    """A kubeconfig for the lab, with these fields for its user."""
    config = yaml.safe_load(KUBECONFIG.read_text())
    config["users"][0]["user"] = user
    if namespace:
        config["contexts"][0]["context"]["namespace"] = namespace
    path.write_text(yaml.safe_dump(config))
    return path


class Person:
    """Has the ClusterRole `role`, in `namespace` or everywhere. Use it with `with`, which takes that away again.

    With a token it is a service account. Otherwise it is a user, who has the role only by way of a group.
    """

    def __init__(self, name, role, folder, namespace=None):
        self.name, self.folder, self.namespace, self.group = name, folder, namespace, f"team-{name}"
        self.binding = ["rolebinding", name, "-n", namespace] if namespace else ["clusterrolebinding", name]
        kubectl("create", "serviceaccount", name, "-n", "default")
        subjects = [f"--serviceaccount=default:{name}", f"--group={self.group}"]
        kubectl("create", *self.binding, f"--clusterrole={role}", *subjects)
        self.token = kubectl("create", "token", name, "-n", "default", "--duration=4h").strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kubectl("delete", *self.binding, "--ignore-not-found")
        kubectl("delete", "serviceaccount", self.name, "-n", "default")

    def kubeconfig(self, kind="token"):
        """The path of one of the KINDS."""
        path = self.folder / f"{self.name}-{kind}"
        return write_kubeconfig(path, self.user(kind, path), self.namespace)

    def user(self, kind, path):
        if kind == "token":
            return {"token": self.token}
        if kind == "exec":
            return plugin(path, {"token": self.token})
        if kind == "impersonation":
            administrator = yaml.safe_load(KUBECONFIG.read_text())["users"][0]["user"]
            return {**administrator, "as": self.name, "as-groups": [self.group]}
        files = client_certificate(path, f"/CN={self.name}/O={self.group}")
        if kind == "certificate":
            return files
        assert kind == "exec-certificate"
        certificate, key = (path.with_name(path.name + suffix).read_text() for suffix in (".crt", ".key"))
        return plugin(path, {"clientCertificateData": certificate, "clientKeyData": key})


def plugin(path, status):
    """An exec plugin that gives `status`. Each run adds a line to PATH.runs."""
    answer = path.with_name(path.name + ".json")
    answer.write_text(json.dumps({"apiVersion": EXEC_VERSION, "kind": "ExecCredential", "status": status}))
    arguments = ["-c", 'echo >>"$1.runs"; cat "$1.json"', "plugin", str(path)]
    return {"exec": {"apiVersion": EXEC_VERSION, "command": "sh", "args": arguments, "interactiveMode": "Never"}}
