"""The kernel's own count of its victims is the check on ours."""
import re
import time
from collections import Counter

from harness.programs import MI, eventually

HOG = "dd if=/dev/zero of=/dev/null bs=64M count=1"
LIMIT = 8 * MI


def below(host, root):
    return [kill for kill in host.kills() if (kill["cgroup"] or root).startswith(root)]


def wait_for_kills(host, root, count):
    eventually(lambda: len(below(host, root)) >= count, 60, 0.5)


def final_kills(host, root, count):
    """Waits for `count` records, and stops the agent. It then sends all that it holds, so a surplus record shows."""
    wait_for_kills(host, root, count)
    host.stop_agent()
    assert "k-" not in host.sh("ls /tmp/state/spool"), "a kill was not sent"
    return below(host, root)


def test_each_kill_of_a_mix_is_one_record(host, figure):
    host.make("/mix")
    host.start_agent()
    expected = Counter()

    def case(name, times, scope="own"):
        expected[f"/mix/{name}", scope] += times
        return f"/mix/{name}"

    def outlast_rate_limit():
        time.sleep(5.2)  # The kernel logs ten full reports in five seconds.

    host.make(case("child", 8), memory=LIMIT)
    host.sh(host.inside("/mix/child", f"for i in $(seq 8); do {HOG}; done; true"))
    outlast_rate_limit()
    for i in range(8):
        path = case(f"brief-{i}", 1)
        host.sh(f"{host.making(path, memory=LIMIT)}; {host.inside(path, 'exec ' + HOG)}; {host.removing(path)}")
    outlast_rate_limit()
    host.make("/mix/parent", memory=LIMIT)
    host.make(case("parent/leaf", 4, "parent"))
    host.sh(host.inside("/mix/parent/leaf", f"for i in $(seq 4); do {HOG}; done; true"))
    host.make(case("node", 2, "node"))
    host.sh("echo 1 >/proc/sys/vm/overcommit_memory")
    for _ in range(2):
        host.sh(
            host.inside("/mix/node", "echo 1000 >/proc/self/oom_score_adj; exec " + HOG.replace("64M", "900M")), False
        )
    outlast_rate_limit()

    host.make(case("absent", 6), memory=LIMIT)
    for how in ("TERM", "KILL"):
        host.stop_agent(how)
        host.sh(host.inside("/mix/absent", f"for i in $(seq 3); do {HOG}; done; true"))
        host.start_agent()
    outlast_rate_limit()

    host.make(case("group", 3), memory=LIMIT, group=host.v2)
    for _ in range(3):
        # The two bystanders must still be there when the kill comes, however slow the guest is.
        script = f"sleep 600 & a=$!; sleep 600 & b=$!; {HOG}; kill $a $b; wait"
        host.sh(host.inside("/mix/group", script), check=False)
    for name in ("burst-a", "burst-b"):
        host.make(case(name, 15), memory=LIMIT)
    loop = f"for i in $(seq 15); do {HOG}; done; true"
    host.sh(f"{host.inside('/mix/burst-a', loop)} & a=$!; {host.inside('/mix/burst-b', loop)}; wait $a")

    host.make("/mix/innocent", memory=LIMIT)
    host.sh(host.inside("/mix/innocent", "sleep 60 & kill -9 $!; wait; kill -9 $$"), check=False)
    host.sh(host.inside("/mix/innocent", "true"))

    kills = final_kills(host, "/mix", expected.total())
    summaries = int(host.sh("dmesg | grep -c 'oom-kill:.*/mix'"))
    figure(f"{expected.total()} kills, {len(kills)} records; the log named the cgroup of {summaries}")
    assert expected.total() >= 50 and summaries < expected.total(), "the burst should outrun the log's rate limit"
    assert Counter((kill["cgroup"], kill["scope"]) for kill in kills) == expected
    for kill in kills:
        assert (kill["process"], kill["kind"]) == ("dd", "oom-kill")
        assert (kill["cause"], kill["limit"]) == (("node", None) if kill["scope"] == "node" else ("limit", LIMIT))
        assert kill["processes"] == (4 if host.v2 and kill["cgroup"] == "/mix/group" else 1)


def test_the_flight_recorder_holds_the_rise(host):
    host.make("/leak", memory=16 * MI)
    host.start_agent()
    before = host.kernel_kill_count()
    host.sh(host.inside("/leak", "while head -c 2000000 /dev/zero; do sleep 1; done | tail"), check=False)
    # The kernel kills tail. If head needs a page before tail's memory is freed, it kills a second process.
    victims = host.kernel_kill_count() - before
    logged = re.findall(r"Killed process (\d+) ", host.sh("dmesg | grep 'Killed process'"))[-victims:]
    kills = final_kills(host, "/leak", victims)
    assert victims >= 1 and sorted(kill["pid"] for kill in kills) == sorted(map(int, logged))
    (kill,) = [kill for kill in kills if kill["process"] == "tail"]
    used = [sample["used"] for sample in kill["memory"]]
    assert len(used) >= 4 and used[-1] > 2 * used[0] and used[-1] > 8 * MI
    assert kill["largest"][0]["cgroup"] == "/leak"


def test_without_the_log_the_counters_carry_on(host):
    host.make("/quiet")
    host.make("/quiet/own", memory=LIMIT, group=host.v2)
    host.start_agent("--no-kernel-log")
    for count in (1, 2, 3):
        host.sh(host.inside("/quiet/own", f"{HOG}; sleep 1"), check=False)
        wait_for_kills(host, "/quiet", count)
    warnings = host.json("allot ooms -o json")["warnings"]
    kills = final_kills(host, "/quiet", 3)
    assert [(k["cgroup"], k["process"], k["cause"], k["limit"], k["inferred"]) for k in kills] == [
        ("/quiet/own", None, "limit", LIMIT, True)
    ] * 3
    assert "kernel log is not read" in warnings[0]


def test_klogctl_stands_in_for_a_closed_device(host):
    host.make("/klog", memory=LIMIT)
    host.sh("mv /dev/kmsg /dev/hidden")
    host.start_agent()
    host.sh("mv /dev/hidden /dev/kmsg")
    host.sh(host.inside("/klog", f"{HOG}; {HOG}; true"))
    kills = final_kills(host, "/klog", 2)
    assert [(kill["process"], kill["sources"]) for kill in kills] == [("dd", ["kernel-log", "cgroup"])] * 2


def test_a_kill_just_before_sigterm_is_sent(host):
    host.make("/last", memory=LIMIT)
    host.start_agent()
    host.sh(f"{host.inside('/last', 'exec ' + HOG)}; kill $agent; wait $agent")
    host.agent_running = False
    assert len(below(host, "/last")) == 1
