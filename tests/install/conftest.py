import shutil
import subprocess

import pytest

from harness.programs import ROOT, need


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The .deb files, by package."""
    need(shutil.which("dpkg-shlibdeps"), "needs Debian's dpkg-dev")
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run(["cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", folder], check=True)
    return {path.name.split("_")[0]: path for path in folder.glob("*.deb")}


@pytest.fixture(scope="session")
def unpacked(packages, tmp_path_factory):
    """A root that holds the files of all three."""
    root = tmp_path_factory.mktemp("unpacked")
    for package in packages.values():
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    return root
