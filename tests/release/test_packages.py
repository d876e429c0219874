"""One set of Debian packages installs on both releases of Debian."""
import shutil

import pytest

from harness.programs import ROOT
from harness.release import VERSION, minimal_root, output, released

PROGRAMS = ["allot", "allot-agent", "allot-aggregator"]


@pytest.mark.parametrize("suite", ["bookworm", "trixie"])
def test_they_install_and_run(suite, tmp_path, cleanup):
    root = tmp_path / "root"
    output("cp", "-a", minimal_root(suite), root)
    cleanup.callback(shutil.rmtree, root)
    shutil.copytree(ROOT / "examples", root / "src")
    for program in PROGRAMS:
        shutil.copy(released(f"{program}_{VERSION}_amd64.deb"), root / "src")
    script = """apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y ./*.deb
        allot-agent --version; allot-aggregator --version; allot nodes -f cluster.yaml"""
    shown = output(ROOT / "packaging/release/root", "run", root, "bash", "-ec", script)
    assert f"allot-agent {VERSION}\nallot-aggregator {VERSION}\n" in shown and "node-a" in shown


@pytest.mark.parametrize("program", PROGRAMS)
def test_those_for_arm64_have_the_same_needs_and_files(program, tmp_path):
    def described(arch):
        package = released(f"{program}_{VERSION}_{arch}.deb")
        output("dpkg-deb", "--extract", package, tmp_path / arch)
        assert output("dpkg-deb", "--field", package, "Architecture").strip() == arch
        needs = [each.split()[0] for each in output("dpkg-deb", "--field", package, "Depends").split(",")]
        files = sorted(path.relative_to(tmp_path / arch) for path in (tmp_path / arch).rglob("*"))
        return sorted(needs), files, output("zcat", tmp_path / arch / f"usr/share/man/man1/{program}.1.gz")

    assert described("arm64") == described("amd64")
    assert "AArch64" in output("readelf", "--file-header", tmp_path / "arm64/usr/bin" / program)
