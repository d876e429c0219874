"""What scripts/release has put into build/release, and the Debian roots that it keeps."""
import json
import os
import subprocess
import tarfile
from pathlib import Path

from harness.programs import ROOT, need

RELEASE = ROOT / "build/release"
VERSION = subprocess.check_output([ROOT / "packaging/release/version"], text=True).strip()


def output(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def released(name):
    need((RELEASE / name).exists(), f"needs {name} from scripts/release")
    return RELEASE / name


def cache():
    need("ALLOT_RELEASE_CACHE" in os.environ, "needs to be run by scripts/check-release")
    return Path(os.environ["ALLOT_RELEASE_CACHE"])


def minimal_root(suite):
    """Nothing may be installed in it: change only a copy."""
    output(ROOT / "packaging/release/root", "make", cache() / suite, suite)
    return cache() / suite


def unpack_cli(arch, folder):
    with tarfile.open(released(f"allot-{VERSION}-linux-{arch}.tar.gz")) as tarball:
        tarball.extract("allot", folder)
    return folder / "allot"


def unpack_image(part, arch, folder):
    """The image's root file system."""
    archive = released(f"allot-{part}-{VERSION}.oci.tar")
    (folder / part).mkdir()
    blobs = folder / f"{part}-blobs"
    output("skopeo", "--override-arch", arch, "copy", f"oci-archive:{archive}", f"dir:{blobs}")
    for layer in json.loads((blobs / "manifest.json").read_text())["layers"]:
        output("tar", "-xf", blobs / layer["digest"].split(":")[1], "-C", folder / part)
    return folder / part
