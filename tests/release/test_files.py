"""The release's files agree with each other, and arrive whole in a registry."""
import hashlib
import json
import re
import subprocess

import yaml

from harness.programs import ROOT, eventually
from harness.release import RELEASE, VERSION, output, released


def test_every_file_has_its_checksum():
    checked = output("sha256sum", "--check", released("SHA256SUMS"), cwd=RELEASE)
    assert set(re.findall(r"(.*): OK", checked)) == {path.name for path in RELEASE.iterdir()} - {"SHA256SUMS"}


def test_the_krew_manifest_names_both_tarballs():
    spec = yaml.safe_load(released("allot.yaml").read_text())["spec"]
    assert spec["version"] == f"v{VERSION}"
    assert [each["selector"]["matchLabels"]["arch"] for each in spec["platforms"]] == ["amd64", "arm64"]
    for platform in spec["platforms"]:
        tarball = released(platform["uri"].split("/")[-1])
        assert platform["selector"]["matchLabels"]["arch"] in tarball.name
        assert hashlib.sha256(tarball.read_bytes()).hexdigest() == platform["sha256"]
        assert platform["bin"] in output("tar", "-tf", tarball).split()


def test_the_pushed_chart_names_images_for_both_architectures(tmp_path, cleanup):
    released(f"allot-{VERSION}.tgz")
    config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0"}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    with open(tmp_path / "log", "w") as log:
        server = subprocess.Popen(["docker-registry", "serve", tmp_path / "config.yaml"], stdout=log, stderr=log)
    cleanup.callback(server.wait)
    cleanup.callback(server.kill)
    registry = eventually(lambda: re.search(r"127\.0\.0\.1:\d+", (tmp_path / "log").read_text())[0]) + "/team"
    output(ROOT / "packaging/release/push", RELEASE, registry, "--plain-http")

    manifests = output("helm", "template", "allot", f"oci://{registry}/allot", "--plain-http")
    images = set(re.findall(r'(?m)^ +image: "(.*)"', manifests))
    assert images == {f"{registry}/allot-{part}:{VERSION}" for part in ("agent", "aggregator")}
    for image in images:
        for arch in "amd64", "arm64":
            inspect = ["skopeo", "--override-arch", arch, "inspect", "--config", "--tls-verify=false"]
            found = json.loads(output(*inspect, f"docker://{image}"))
            assert found["architecture"] == arch
            assert found["config"]["User"] == ("0:0" if "agent" in image else "65532:65532")
