"""Measures Allot beside a peer in the same run. Run it through scripts/bench."""
import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench.agent import bench_agent, bench_cadvisor
from bench.churn import bench_churn
from bench.history import bench_query, bench_storage
from bench.placement import bench_place, bench_scheduler
from bench.plans import bench_plans
from bench.scale import bench_scale
from bench.schedules import bench_schedules
from bench.sizing import bench_sizing
from bench.views import bench_dump, bench_kubectl

IN_LAB = [bench_cadvisor, bench_kubectl, bench_scheduler]
OTHERS = [bench_agent, bench_storage, bench_query, bench_scale, bench_sizing, bench_dump, bench_place, bench_schedules]
OTHERS += [bench_churn, bench_plans]
BENCHES = {each.__name__.removeprefix("bench_"): each for each in IN_LAB + OTHERS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=BENCHES)
    bench = BENCHES[parser.parse_args().which]
    if os.geteuid() != 0:
        sys.exit("the benchmarks make cgroups, and so need root")
    if bench in IN_LAB and "IN_LAB" not in os.environ:
        sys.exit("that benchmark needs the lab")
    with tempfile.TemporaryDirectory() as name:
        bench(Path(name))


if __name__ == "__main__":
    main()
