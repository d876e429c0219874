"""The recommender's rule beside KRR's and VPA's, on two public traces.

Each is trained on seven days and tested on the rest. The rule's constants were chosen on the series at even positions,
so only those at odd positions count here.
"""
import gzip
import os
import subprocess
from pathlib import Path

import numpy

from bench.table import record
from harness.programs import BIN, MI

DAY = 288
TRAINED = 7 * DAY
# The folder, and the factors to millicores and bytes. Google's units are relative.
TRACES = {"Google": ("google-2011-jobs", 100, 100 * MI), "Bitbrains": ("bitbrains-rnd-2013-08", 1000, 1)}
CAUTIONS = numpy.round(numpy.arange(0, 6, 0.02), 2)
LEAST = {"CPU": 10, "memory": 16 * MI}  # For all three rules.


def load(folder, *factors):
    table = numpy.loadtxt(gzip.open(folder / "usage.csv.gz", "rt"), delimiter=",", skiprows=1)
    count = len(set(table[:, 0]))
    return [numpy.round(table[:, 2 + i] * factor).reshape(count, -1)[1::2] for i, factor in enumerate(factors)]


def daily_peaks(samples):
    return samples.reshape(len(samples), -1, DAY).max(axis=2)


def krr(resource, samples):
    return numpy.percentile(samples, 95, axis=1) if resource == "CPU" else 1.15 * samples.max(axis=1)


def vpa(resource, samples):
    """The 90th percentile, by weights that halve each day, is the end of a bucket. Each is 5% wider than the last."""
    values, per_day, first = (samples, DAY, 10) if resource == "CPU" else (daily_peaks(samples), 1, 1e7)
    order = numpy.argsort(values, axis=1)
    weights = numpy.cumsum((2 ** (numpy.arange(values.shape[1]) / per_day))[order], axis=1)
    reached = (weights >= 0.9 * weights[:, -1:]).argmax(axis=1)
    value = numpy.take_along_axis(values, order, axis=1)[numpy.arange(len(values)), reached]
    bucket = numpy.floor(numpy.log(value * 0.05 / first + 1) / numpy.log(1.05))
    return 1.15 * first * (1.05 ** (bucket + 1) - 1) / 0.05


def ours(cpu, memory):
    """By figure, then by caution, then by series."""
    text = "".join(" ".join(f"{a:.0f} {b:.0f}" for a, b in zip(*series)) + "\n" for series in zip(cpu, memory))
    done = subprocess.run([BIN / "allot-back-test", *map(str, CAUTIONS)], input=text, capture_output=True, text=True)
    figures = numpy.array([line.split() for line in done.stdout.splitlines()], dtype=float).reshape(len(cpu), -1, 3)
    return dict(zip(("CPU", "memory", "limit"), figures.transpose()))


def score(resource, later, requests):
    """The unused share of the request, and the share of samples, or for memory of days, that pass it. In percent."""
    requests = numpy.maximum(requests, LEAST[resource])[:, None]
    overruns = (later if resource == "CPU" else daily_peaks(later)) > requests
    return 100 * numpy.maximum(1 - later / requests, 0).mean(), 100 * overruns.mean()


def compare(trace, resource, samples, requests):
    before, later = samples[:, :TRAINED], samples[:, TRAINED:]
    curve = [score(resource, later, each) for each in requests]
    peers = {name: score(resource, later, rule(resource, before)) for name, rule in (("KRR", krr), ("VPA", vpa))}
    slack, overruns = curve[list(CAUTIONS).index(1)]
    theirs = "; ".join(f"{name} {each[0]:.1f}%, {each[1]:.1f}%" for name, each in peers.items())
    verdict = ("neither above VPA's", slack <= peers["VPA"][0] and overruns <= peers["VPA"][1]) * (trace == "Google")
    record("sizing", f"{trace}, {resource}: slack, overruns", f"{slack:.1f}%, {overruns:.1f}%", theirs, *verdict)
    for name, (their_slack, their_overruns) in peers.items():
        slack = next(each[0] for each in curve if each[1] <= their_overruns)
        share, target = (0.85, "15% less") if (trace, name) == ("Google", "VPA") else (1, "no more")
        work = f"{trace}, {resource}: slack at {name}'s overruns"
        record("sizing", work, f"{slack:.1f}%", f"{name} {their_slack:.1f}%", target, slack <= share * their_slack)


def bench_sizing(_folder):
    if "TRACE_DATA" not in os.environ:
        return print("`sizing` is skipped, because TRACE_DATA is not set.")
    for trace, (name, *factors) in TRACES.items():
        cpu, memory = load(Path(os.environ["TRACE_DATA"]) / name, *factors)
        figures = ours(cpu[:, :TRAINED], memory[:, :TRAINED])
        compare(trace, "CPU", cpu, figures["CPU"])
        compare(trace, "memory", memory, figures["memory"])
        limits = figures["limit"][list(CAUTIONS).index(1)], krr("memory", memory[:, :TRAINED])
        own, theirs = (score("memory", memory[:, TRAINED:], each)[1] for each in limits)
        work = f"{trace}: days over the memory limit"
        record("sizing", work, f"{own:.1f}%", f"KRR {theirs:.1f}%", "no more", own <= theirs)
