"""A clock that can be set, and a disk that can be filled."""
import contextlib
import errno
import subprocess
from pathlib import Path

import pytest

from harness.programs import MI, need

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


class WallClock:
    """A program that is started with `env` has this wall clock, and the machine's steady clock."""

    def __init__(self, folder):
        need(FAKETIME, "needs libfaketime")
        self.file, self.ahead = folder / "clock", 0
        self.set(0)
        self.env = {"LD_PRELOAD": str(FAKETIME), "FAKETIME_TIMESTAMP_FILE": str(self.file), "FAKETIME_NO_CACHE": "1"}
        self.env |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0"}

    def set(self, seconds_ahead):
        draft = self.file.with_suffix(".draft")
        draft.write_text(f"{seconds_ahead:+}")
        draft.replace(self.file)
        self.ahead = seconds_ahead


@contextlib.contextmanager
def small_disk(folder, size="96m"):
    folder.mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "allot-test", folder], capture_output=True)
    need(mounted.returncode == 0, "needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path):
    with open(path, "ab", buffering=0) as ballast, pytest.raises(OSError) as failure:
        while True:
            ballast.write(bytes(MI))
    assert failure.value.errno == errno.ENOSPC
