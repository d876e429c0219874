"""Recommendations from the first half of the recorded processes' time, held against the second."""
import json

from bench.recorded import KEPT, load_tracks
from bench.table import record
from harness.history import cgroups_of, hours_ago, replica, send
from harness.objects import node, report, save, stamp
from harness.programs import Programs


def bench_sizing(folder):
    load_tracks(folder)
    kinds, first = json.loads(KEPT.read_text()), hours_ago(1)
    pods = {f"{kind}-{i}": (kind, seconds) for kind, copies in kinds.items() for i, seconds in enumerate(copies)}
    steps = min(len(seconds) for _, seconds in pods.values()) // 10

    def use(seconds, step):
        cpu, memory = zip(*seconds[10 * step : 10 * step + 10])
        return {
            "cpu": round(sum(cpu) / 10),
            "cpuPeak": max(cpu),
            "memory": sum(memory) // 10,
            "memoryPeak": max(memory),
        }

    cluster = save(folder / "c.yaml", node("n"), *[replica(name, kind, first) for name, (kind, _) in pods.items()])
    with Programs(folder) as programs:
        aggregator = programs.aggregator("-f", cluster)
        for step in range(steps):
            cgroups = [each for name, (_, seconds) in pods.items() for each in cgroups_of(name, **use(seconds, step))]
            send(aggregator, report("n", first + 10 * step, cgroups))
        advice = aggregator.items("recommendations", at=stamp(first + 10 * (steps // 2) - 1), minHistory="1m")
    advice = {each["workload"]: each["resources"] for each in advice}
    later = [(advice[kind], use(seconds, i)) for kind, seconds in pods.values() for i in range(steps // 2, steps)]
    for resource, name in ("cpu", "CPU"), ("memory", "memory"):
        above, past = (
            sum(used[resource + figure] > it[resource][bound] for it, used in later) / len(later)
            for figure, bound in (("", "recommendedRequest"), ("Peak", "recommendedLimit"))
        )
        record(
            "sizing", f"held-out reports past the recommended {name}", f"{above:.1%} the request, {past:.1%} the limit"
        )
