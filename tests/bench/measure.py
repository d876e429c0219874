"""Runs one command, and says what it took."""
import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness.programs import MI

# A folder with the programs of release 0.1.0. Without it, the rows that compare with that release have no peer.
BASELINE = Path(os.environ["BASELINE"]) if "BASELINE" in os.environ else None


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    answer: object


def run_once(command, piped=None, exit_codes=(0,)):
    """`piped` is a file to send through a pipe to its standard input. The command must print JSON."""
    with contextlib.ExitStack() as stack:
        out, report = stack.enter_context(tempfile.TemporaryFile()), stack.enter_context(tempfile.NamedTemporaryFile())
        source = piped and stack.enter_context(subprocess.Popen(["cat", piped], stdout=subprocess.PIPE))
        # A child of this large process would start with its parent's peak of memory.
        measured = ["/usr/bin/time", "--quiet", "--format", "%U %S %M", "--output", report.name, *map(str, command)]
        started = time.monotonic()
        done = subprocess.run(measured, stdin=source and source.stdout, stdout=out)
        seconds = time.monotonic() - started
        assert done.returncode in exit_codes, command
        user, system, peak_kib = map(float, report.read().split())
        out.seek(0)
        return Run(seconds, user + system, peak_kib * 1024 / MI, json.load(out))


def median_run(command, runs, **options):
    return sorted((run_once(command, **options) for _ in range(runs)), key=lambda run: run.seconds)[runs // 2]
