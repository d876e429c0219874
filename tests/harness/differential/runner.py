"""Runs many trials side by side on one control plane."""
import functools
import itertools

from harness.differential.mirror import SHARED, Mirror
from harness.differential.random_pool import priority_classes
from harness.differential.settling import await_calm
from harness.differential.stand_ins import react
from harness.differential.trial import Trial
from harness.objects import node

TRIALS_AT_ONCE = 30


class Runner:
    def __init__(self, plane, aggregator):
        self.plane, self.aggregator = plane, aggregator
        self.mirror = Mirror(plane, functools.partial(react, plane))
        self.pids = [process.pid for process in [*plane.processes, aggregator.process]]
        self.pool_numbers = itertools.count(100)
        # `retry_now` needs a node whose taint no pod tolerates.
        closed = node("closed", labels={"pool": SHARED})
        plane.create({**closed, "spec": {"taints": [{"key": "closed", "effect": "NoSchedule"}]}}, *priority_classes())

    def run(self, seeds):
        """`seeds` are pairs of a seed and its number of changes. It yields each case when it has been judged."""
        waiting, running = iter(seeds), {}
        while True:
            for seed, steps in itertools.islice(waiting, TRIALS_AT_ONCE - len(running)):
                trial = Trial(self.plane, self.mirror, self.aggregator, seed, f"s{seed}-{next(self.pool_numbers)}")
                running[trial] = trial.run(steps)
            if not running:
                return
            for trial, steps in list(running.items()):
                try:
                    next(steps)
                except StopIteration:
                    del running[trial]
                while trial.cases:
                    yield trial.cases.pop(0)
            await_calm(self.mirror, self.pids)
