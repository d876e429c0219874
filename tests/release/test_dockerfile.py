"""The Dockerfile as it is, built without a daemon and without pulling an image."""
import os
import re

import pytest

from harness.programs import ROOT
from harness.release import VERSION, cache, minimal_root, output

DOCKERFILE = ROOT / "docker/Dockerfile"


def buildah(*args):
    # Its mounts end with the namespace.
    storage = ["--root", cache() / "buildah", "--runroot", cache() / "buildah-run"]
    return output("unshare", "--mount", "buildah", *storage, *args).strip()


@pytest.fixture(scope="module")
def base():
    """Debian 12, under the name that the Dockerfile gives it."""
    name = "docker.io/library/" + re.search(r"(?m)^FROM (\S+) AS build", DOCKERFILE.read_text())[1]
    if name not in buildah("images", "--format", "{{.Name}}:{{.Tag}}"):
        container = buildah("from", "scratch")
        buildah("add", container, minimal_root("bookworm"), "/")
        buildah("config", "--env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", container)
        buildah("commit", "--rm", container, name)


@pytest.mark.parametrize("part, user", [("agent", "0:0"), ("aggregator", "65532:65532")])
def test_it_builds_an_image_that_runs(base, part, user, cleanup):
    # The compiler and its flags are those of the release for amd64, so ccache has the objects if that was built before.
    (cache() / "ccache").mkdir(exist_ok=True)
    shared = ["--volume", f"{cache()}/ccache:/root/.cache/ccache", f"--build-arg=JOBS={os.environ.get('JOBS', '')}"]
    options = ["--isolation=chroot", "--pull-never", "--layers", "--file", DOCKERFILE, "--target", part]
    buildah("build", *options, *shared, "--tag", f"allot-{part}", ROOT)
    config = buildah("inspect", "--format", "{{.OCIv1.Config.User}} {{.OCIv1.Config.Entrypoint}}", f"allot-{part}")
    assert config == f"{user} [/usr/bin/allot-{part}]"

    container = buildah("from", "--pull-never", f"allot-{part}")
    cleanup.callback(buildah, "rm", container)
    run = ["run", "--isolation=chroot", "--volume", f"{ROOT}/examples:/examples:ro", container]
    assert buildah(*run, f"/usr/bin/allot-{part}", "--version") == f"allot-{part} {VERSION}"
    if part == "aggregator":
        files = ["-f", "/examples/cluster.yaml", "-f", "/examples/schedule.yaml"]
        assert "open" in buildah(*run, "/usr/bin/allot", "cron", *files, "--until", "7d")
