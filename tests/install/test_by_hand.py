"""The manual's commands that start the daemons by hand, on a network and a /var/lib of their own."""
import os
import subprocess

from harness.manual import blocks, lines
from harness.programs import BIN, ENVIRONMENT, need

APART = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
PRELUDE = """
ip link set lo up
echo 127.0.0.1 localhost allot.example.com victoria >hosts && mount --bind hosts /etc/hosts
mount -t tmpfs none /var/lib && mkdir /var/lib/allot
await() { for _ in $(seq 120); do eval "$1" && return; sleep 0.5; done; return 1; }
"""


def run_apart(folder, *script):
    need(os.geteuid() == 0, "needs root")
    done = subprocess.run(
        [*APART, "bash", "-exc", "\n".join([PRELUDE, *script])],
        cwd=folder,
        env={**ENVIRONMENT, "PATH": f"{BIN}:{ENVIRONMENT['PATH']}"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    return done.stdout


def test_with_tls_and_tokens_an_agent_reports_and_a_reader_sees_it(tmp_path):
    (secured,) = blocks("access.md", "On plain hosts: token files")
    aggregator, agent = lines(blocks("running.md")[0])
    nodes = "allot nodes --server https://allot.example.com:7740 --ca-file ca.crt --token-file reader -o json"
    shown = run_apart(
        tmp_path,
        secured.rstrip() + " &",
        """awk '$1 == "node" {print $3 >"token"} $1 == "reader" {print $3 >"reader"}' tokens""",
        f"await '{nodes}'; kill $!; wait $!",
        aggregator + " &",
        f"ALLOT_NODE_NAME=db-1 {agent.split('#')[0]} &",
        f"await '{nodes} | grep db-1'",
        "test -s /var/lib/allot/allot.db",
    )
    assert '"usedSource":"agent"' in shown


def test_reports_reach_the_remote_store(tmp_path):
    (aggregator,) = blocks("remote-write.md")
    shown = run_apart(
        tmp_path,
        "victoria-metrics -storageDataPath=victoria -httpListenAddr=127.0.0.1:8428 >/dev/null 2>&1 &",
        aggregator.rstrip() + " &",
        "allot-agent --server http://localhost:7740 --interval 1s &",
        "await 'curl -s victoria:8428/api/v1/export -d match[]=allot_history_memory_used_bytes | grep -m1 level'",
    )
    assert '"cluster":"prod"' in shown
