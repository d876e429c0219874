"""`-k` with the real kubectl."""
import json

import yaml

from harness.lab import KUBECONFIG, kubectl
from harness.objects import container, deployment, save
from harness.programs import run


def test_k_places_what_kubectl_would_apply(tmp_path):
    base, overlay = tmp_path / "base", tmp_path / "overlay"
    base.mkdir()
    overlay.mkdir()
    save(base / "web.yaml", deployment("web", 1, container(requests={"cpu": "10m"})))
    (base / "kustomization.yaml").write_text("resources: [web.yaml]\n")
    (overlay / "kustomization.yaml").write_text(
        "resources: [../base]\nnamePrefix: prod-\nreplicas: [{name: web, count: 3}]\n"
    )
    applied = yaml.safe_load(kubectl("apply", "-k", overlay, "--dry-run=server", "-o", "yaml"))

    def place(*manifest):
        return run("allot", "place", *manifest, "--kubeconfig", KUBECONFIG, "-o", "json")

    done = place("-k", overlay)
    assert done.returncode == 0, done.stdout + done.stderr
    (item,) = json.loads(done.stdout)["items"]
    assert (item["name"], len(item["add"])) == (applied["metadata"]["name"], applied["spec"]["replicas"])
    assert place(overlay).returncode == 4

    (base / "web.yaml").unlink()
    done = place("-k", overlay)
    assert done.returncode == 2 and "web.yaml" in done.stderr
