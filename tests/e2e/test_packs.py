"""A history file whose pods, Jobs and series are in packs."""
import gzip
import json

import pytest

from harness.programs import ROOT, eventually
from harness.storage import fields_of

PACKED = sorted((ROOT / "tests/history/packed").glob("*.json"))


@pytest.mark.parametrize("stored", PACKED, ids=lambda path: path.stem)
def test_stored_packs_give_the_answers_that_they_gave(programs, tmp_path, stored):
    path = tmp_path / "allot.db"
    path.write_bytes(gzip.decompress(stored.with_suffix(".db.gz").read_bytes()))
    aggregator = programs.start("allot-aggregator", "--db", path, "--retention", "3650d", "--no-cluster")

    def check():
        for target, expected in json.loads(stored.read_text()).items():
            assert fields_of(aggregator.request("GET", target)[1]["items"], expected) == expected, target

    # The answers are those of a file whose single samples have expired, which they do soon after the start.
    eventually(lambda: check() is None)
