"""Staged slowdowns on a real kernel get the right cause and the right culprit. SLOWDOWN_CASES says how many."""
import os
import random
import time

from harness.programs import MI, eventually

CASES = int(os.environ.get("SLOWDOWN_CASES", "5"))
SPIN = "while :; do :; done"
NAP = "while :; do usleep 300000; done"
DISK = "/dev/nvme0n1"
STAGED_FOR, UNTIL_A_FINDING = 7, 26


def rereading(mebibytes):
    return f"exec 3<{DISK}; while :; do dd if={DISK} of=/dev/null bs=256k count={mebibytes * 4}; done"


def reading_past_the_cache(block):
    return f"while :; do dd if={DISK} of=/dev/null bs={block} skip=100 iflag=direct; done"


class Stage:
    """Services in a slice of their own."""

    def __init__(self, host, number):
        self.host, self.slice, self.paths = host, f"/case{number}.slice", []
        host.make(self.slice)

    def run(self, name, *scripts, **settings):
        self.paths.append(f"{self.slice}/{name}.service")
        self.host.make(self.paths[-1], **settings)
        for script in scripts:
            self.host.sh(f"{self.host.inside(self.paths[-1], script)} >/dev/null 2>&1 &")
        return self.paths[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for path in self.paths:
            processes = f"$(cat {self.host.folders[0]}{path}/cgroup.procs)"
            self.host.sh(f'while [ -n "{processes}" ]; do kill -9 {processes}; usleep 50000; done', check=False)
            self.host.sh(self.host.removing(path))
        self.host.sh(self.host.removing(self.slice))


def neighbours(stage, dice):
    core = dice.randrange(2)
    stage.run("victim", SPIN, cores=str(core), shares=dice.choice([100, 256, 512]))
    stage.run("elsewhere", SPIN, cores=str(1 - core))
    stage.run("lesser", SPIN, cores=str(core), shares=256)
    return stage.run("culprit", *[SPIN] * dice.randint(1, 2), cores=str(core), shares=dice.choice([1024, 4096]))


def cpu_limit(stage, dice):
    stage.run("victim", *[SPIN] * dice.randint(1, 2), quota=dice.choice([50, 100, 250]))
    stage.run("busy", SPIN)


def memory_limit(stage, dice):
    limit = dice.choice([12, 16, 24])
    stage.run("victim", rereading(limit + 8), memory=limit * MI)
    stage.run("busy", SPIN, cores="1")


def node_memory(stage, dice):
    available = int(stage.host.sh("awk '/MemAvailable/ {print $2}' /proc/meminfo")) // 1024
    left = dice.choice([20, 25, 30])
    culprit = stage.run("culprit", f"dd if=/dev/zero bs={available - left}M count=1 | sleep 999")
    used = stage.host.file(culprit, "memory.current" if stage.host.v2 else "memory.usage_in_bytes")
    eventually(lambda: int(stage.host.sh(f"cat {used}")) >= (available - left) * MI, 120, 0.5)
    stage.run("victim", rereading(left + 45))
    return culprit


def io(stage, dice):
    stage.run("victim", reading_past_the_cache("4k"))
    stage.run("lesser", reading_past_the_cache("64k"))
    return stage.run("culprit", *[reading_past_the_cache(dice.choice(["1M", "2M"]))] * dice.randint(1, 3))


def contention_in(host, stage):
    found = host.json("allot findings --type contention -o json")["items"]
    return {it["object"].split("/")[-1]: it for it in found if stage.slice in it["object"]}


def test_staged_slowdowns_get_their_cause_and_culprit(host, figure):
    host.start_agent()
    wrong = []
    for number in range(CASES):
        dice, stage_it = random.Random(number), (neighbours, cpu_limit, memory_limit, node_memory, io)[number % 5]
        with Stage(host, number) as stage:
            stage.run("bystander", NAP)
            expected = stage_it.__name__.replace("_", "-"), stage_it(stage, dice)

            def answered():
                answer = host.json(f"allot slow {stage.slice}/victim.service -o json || [ $? = 4 ]")
                return answer["measuredSeconds"] >= STAGED_FOR and answer

            time.sleep(STAGED_FOR)
            slowdowns = eventually(answered, 60, 1)["items"]
            got = slowdowns and (slowdowns[0]["cause"], next((it["name"] for it in slowdowns[0]["neighbours"]), None))
            if got != expected:
                wrong.append((number, expected, slowdowns))
            if number == 0:
                found = eventually(lambda: contention_in(host, stage)["victim.service"], 90, 2)
                assert "culprit.service" in found["message"]
    figure(f"{CASES - len(wrong)} of {CASES} are right; wrong: {[case[:2] for case in wrong]}")
    # cgroup v1 has no pressure for a cgroup, and this guest's disk gives it no other sign of waiting for I/O.
    assert len([case for case in wrong if host.v2 or case[1][0] != "io"]) <= max(1, CASES // 20), wrong


def test_a_busy_node_where_nobody_waits_opens_no_finding(host):
    host.start_agent()
    for number in range(max(1, CASES // 6)):
        dice = random.Random(number)
        with Stage(host, 1000 + number) as stage:
            stage.run("busy", *[SPIN] * dice.randint(1, 3), cores="0")
            stage.run("held", SPIN, cores="1", quota=dice.choice([100, 200]))
            stage.run("idle", "sleep 999")
            time.sleep(UNTIL_A_FINDING)
            assert contention_in(host, stage) == {}
