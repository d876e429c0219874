"""Helm, and the chart in the lab."""
import os
import subprocess

import yaml

from harness.programs import ROOT

CHART = ROOT / "chart"
SWITCHES = (
    "enforce.placement enforce.replaceWaitingPods enforce.domains enforce.scaling extendedResources emitEvents "
    "writeThrough enforce.sizing"
).split()
OLD_CHART = ROOT / "tests/history/chart-0.1.0.tgz"


def helm(*args, check=True, env=None):
    command = ["helm", *map(str, args), "--namespace", "allot"]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **(env or {})})
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout if check else done


def settings(*values):
    """Flags for helm; a name alone is switched on."""
    return [f"--set={value}" if "=" in value else f"--set={value}=true" for value in values]


def rendered(*flags, chart=CHART):
    """The chart's objects, by KIND/NAME."""
    objects = filter(None, yaml.safe_load_all(helm("template", "allot", chart, *flags)))
    return {f"{each['kind']}/{each['metadata']['name']}": each for each in objects}
