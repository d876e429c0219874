import json

import pytest

from harness.objects import save
from harness.programs import run


@pytest.fixture
def ask(tmp_path):
    """Runs a command on a cluster, with `objects` as its FILE."""

    def command(cluster, objects, *flags, name="place"):
        file = [save(tmp_path / "new.yaml", *objects)] if objects else []
        done = run("allot", name, *file, *flags, "-f", save(tmp_path / "cluster.yaml", *cluster), "-o", "json")
        assert done.returncode in (0, 1, 4), done.stderr
        answer = json.loads(done.stdout)
        assert done.returncode == {"yes": 0, "no": 1, "unknown": 4}[answer.get("verdict", "yes")]
        assert answer.get("fits", True) == (done.returncode == 0)
        return answer

    return command
