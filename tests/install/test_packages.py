import os
import re
import shutil
import subprocess

import pytest

from harness.manual import blocks
from harness.programs import ENVIRONMENT, ROOT, need, run

# Starts both daemons from PATH, and prints the nodes once the agent has reported.
MAIN_JOB = """
allot-aggregator --listen 127.0.0.1:0 --db db 2>log & aggregator=$!
trap 'kill $aggregator ${agent:-}; wait' EXIT
for _ in $(seq 300); do url=$(grep -om1 'http://.*' log) && break; sleep 0.1; done
allot-agent --server "$url" --node-name installed --state-dir state --interval 1s --listen off & agent=$!
for _ in $(seq 300); do allot --server "$url" nodes -o json | grep '"usedSource":"agent"' && break; sleep 0.1; done
curl --noproxy '*' -fsS "$url/api/v1/nodes" -o /dev/null
"""


def bash(script, *before, **options):
    options.setdefault("env", ENVIRONMENT)
    done = subprocess.run([*before, "bash", "-ec", script], capture_output=True, text=True, timeout=3000, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_from_a_git_url_it_runs_with_the_checkout_gone(tmp_path):
    need((ROOT / ".git").exists(), "needs a git checkout")
    (steps,) = blocks("install.md", "From source")
    # With the usual build folder and the flags of the tests' own build, ccache has every object.
    given = {"URL": f"file://{ROOT}", "PREFIX": tmp_path / "prefix", "ALLOT_WERROR": "ON"}
    bash(steps, cwd=tmp_path, env={**os.environ, **given})
    shutil.rmtree(tmp_path / "allot")
    env = {**ENVIRONMENT, "PATH": f"{tmp_path}/prefix/bin:/usr/bin:/bin"}
    assert '"name":"installed"' in bash(MAIN_JOB, cwd=tmp_path, env=env)
    assert "node-a" in bash("kubectl-allot nodes -f prefix/share/doc/allot/examples", cwd=tmp_path, env=env)
    installed = (tmp_path / "prefix/lib/systemd/system").iterdir()
    assert {path.name for path in installed} == {"allot-agent.service", "allot-aggregator.service"}


def test_dpkg_installs_upgrades_and_purges_them(packages, tmp_path):
    """On a throwaway overlay of this machine's root."""
    need(os.geteuid() == 0, "needs root")
    (steps,) = blocks("install.md", "Debian packages")
    install = steps.removeprefix("scripts/package\n")
    (tmp_path / "script").write_text(
        f"""set -x
        (cd /mnt; {install})
        id allot-agent; id allot-aggregator
        [[ $(systemctl is-enabled allot-agent) == enabled ]]
        (cd /tmp; {MAIN_JOB})

        systemctl disable allot-aggregator
        echo ALLOT_INTERVAL=5s >>/etc/allot/agent.conf
        dpkg --install /mnt/build/packages/*.deb
        grep 5s /etc/allot/agent.conf
        [[ $(systemctl is-enabled allot-aggregator) == disabled ]]

        mkdir -p /var/lib/allot/aggregator
        dpkg --remove allot-aggregator
        ls /var/lib/allot/aggregator
        dpkg --purge {" ".join(packages)}
        [[ -z $(find /etc /usr/bin /usr/lib/systemd -name '*allot*') && ! -e /var/lib/allot/aggregator ]]
        """
    )
    output = bash(
        f"""mkdir layer && mount -t tmpfs tmpfs layer && mkdir layer/{{upper,work,root}}
        mount -t overlay overlay -o lowerdir=/,upperdir=layer/upper,workdir=layer/work layer/root
        for each in dev proc sys; do mount --rbind /$each layer/root/$each; done
        for each in run tmp mnt; do mount -t tmpfs tmpfs layer/root/$each; done
        install -D -t layer/root/mnt/build/packages {" ".join(map(str, packages.values()))}
        cp script layer/root/mnt
        chroot layer/root bash -e /mnt/script""",
        "unshare",
        "--mount",
        cwd=tmp_path,
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
    )
    assert '"name":"installed"' in output


@pytest.mark.parametrize("program", ["allot", "allot-agent", "allot-aggregator"])
def test_the_man_page_has_every_flag_and_command(unpacked, program):
    page = unpacked / f"usr/share/man/man1/{program}.1.gz"
    shown = subprocess.run(
        ["man", "--warnings", "--local-file", page], capture_output=True, text=True, env={"MANWIDTH": "200"}
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    helps = run(program, "--help").stdout
    if program == "allot":
        helps += run(program, "resource", "add", "--help").stdout + run(program, "place", "--help").stdout
    names = re.findall(r"^  (?:-\w,)?([a-z-]+)", helps, re.M)
    assert len(names) > 15
    assert [name for name in names if name not in shown.stdout] == ["--help"] * helps.count("-h,--help")


@pytest.mark.parametrize(
    "line, expected",
    [
        ("allot n", "nodes namespaces notify"),
        ("allot -n shop po", "pods policies"),
        ("allot resource ", "add remove list"),
        ("allot resources rm --f", "--filename --force"),
        ("allot nodes -o c", "csv"),
        ("allot -f ", ""),  # Which leaves it to bash's files.
        ("allot-agent --node", "--node-name"),
    ],
)
def test_completion(unpacked, line, expected):
    words = " ".join(f"'{word}'" for word in line.split(" "))
    script = f"""source {unpacked}/usr/share/bash-completion/completions/{line.split()[0]}
        COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}; _allot; echo "${{COMPREPLY[*]}}" """
    assert bash(script, env={"PATH": f"{unpacked}/usr/bin:/usr/bin:/bin"}).strip() == expected
