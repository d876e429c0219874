"""Asks Allot about random changes, then applies them to a real control plane and compares.

DIFFERENTIAL_CASES sets the number of changes, and DIFFERENTIAL_FIRST_SEED where the seeds begin. DIFFERENTIAL_SEEDS,
such as 7,31, runs only those. Each case that is wrong or unknown is saved in a folder below DIFFERENTIAL_FOLDER.
"""
import os
from collections import Counter
from pathlib import Path

from harness.control_plane import ControlPlane
from harness.differential.random_changes import SORTS
from harness.differential.report import describe, rules_of, save, starting_point
from harness.differential.runner import Runner
from harness.differential.trial import CHANGES_PER_SEED

CASES = int(os.environ.get("DIFFERENTIAL_CASES", 150))
FULL_RUN = 1000
REPLAYS = 3
ROLLOUTS = ["Deployment-RollingUpdate", "Deployment-Recreate", "StatefulSet-RollingUpdate", "DaemonSet-RollingUpdate"]
RULES = [
    *[f"{what}:{verdict}" for what in [*SORTS, *ROLLOUTS, "preemption"] for verdict in ("yes", "no")],
    *"""insufficient-resource untolerated-taint node-affinity node-unschedulable host-port topology-spread pod-affinity
    pod-anti-affinity existing-anti-affinity claim-missing claim-unbound claim-in-use volume-limit volume-node-affinity
    volume-zone no-volume-to-bind resource-claim-missing resource-claim-unavailable device-class-missing no-devices
    limit-range pod-security priority-class-missing service-account-missing quota-exceeded quota-needs-value
    waits-for-earlier-pod no-controller several-budgets budget-exhausted budget-allows budget-allows-unready""".split(),
]


def chosen_seeds():
    if "DIFFERENTIAL_SEEDS" in os.environ:
        return [int(seed) for seed in os.environ["DIFFERENTIAL_SEEDS"].split(",")]
    first = int(os.environ.get("DIFFERENTIAL_FIRST_SEED", 1))
    return range(first, first + -(-CASES // CHANGES_PER_SEED))


def races_among(runner, disagreements):
    """The names of the cases in which the cluster, from the same start, also reaches the other outcome."""
    by_name, races = {case.name: case for case in disagreements}, set()
    for again in runner.run([(case.seed, case.step + 1) for case in disagreements for _ in range(REPLAYS)]):
        first = by_name.get(again.name)
        if first and starting_point(again) == starting_point(first) and again.real_verdict != first.real_verdict:
            races.add(again.name)
    return races


def test_verdicts_agree_with_the_cluster(programs, tmp_path, figure):
    folder = Path(os.environ.get("DIFFERENTIAL_FOLDER", tmp_path / "cases"))
    verdicts, rules, disagreements = Counter(), Counter(dict.fromkeys(RULES, 0)), []
    with ControlPlane(tmp_path) as plane:
        runner = Runner(plane, programs.aggregator("--kubeconfig", plane.kubeconfig))
        for case in runner.run([(seed, CHANGES_PER_SEED) for seed in chosen_seeds()]):
            verdicts[case.answer["verdict"]] += 1
            if case.is_wrong or case.answer["verdict"] == "unknown":
                save(case, folder / case.name)
                print(describe(case), flush=True)
            if case.is_wrong:
                disagreements.append(case)
            else:
                rules.update(rules_of(case))
        races = races_among(runner, disagreements)

    total = verdicts.total()
    wrong_yeses = [case.name for case in disagreements if case.failures and case.name not in races]
    wrong_noes = [case.name for case in disagreements if not case.failures and case.name not in races]
    raced = [f"{case.name} (Allot said {case.answer['verdict']})" for case in disagreements if case.name in races]
    summary = (
        f"{total} cases: {dict(verdicts)}; {verdicts['unknown'] / total:.1%} unknown; wrong yeses: {wrong_yeses}; "
        f"wrong noes: {wrong_noes}; the cluster went both ways in: {raced}\n"
        f"decided by: {', '.join(f'{rule} {count}' for rule, count in sorted(rules.items()))}"
    )
    figure(summary)
    print(summary, f"The cases are in {folder}", sep="\n")
    assert not wrong_yeses and not wrong_noes
    if total >= FULL_RUN:
        assert verdicts["unknown"] <= 0.02 * total
        assert len(races) <= 0.01 * total
        assert not [rule for rule in RULES if rules[rule] == 0], "these rules decided no case"
