"""The arm64 programs, under qemu-user, with no libraries but those in their images."""
import json
import subprocess

import pytest

from harness.programs import ROOT, allot, eventually
from harness.release import unpack_cli, unpack_image


@pytest.fixture
def emulated(tmp_path, monkeypatch):
    """Makes the harness run them."""
    commands = {"allot": unpack_cli("arm64", tmp_path)}
    for part in "agent", "aggregator":
        image = unpack_image(part, "arm64", tmp_path)
        commands[f"allot-{part}"] = f"-L {image} {image}/usr/bin/allot-{part}"
    (tmp_path / "bin").mkdir()
    for name, command in commands.items():
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\nexec qemu-aarch64 {command} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setattr("harness.programs.BIN", tmp_path / "bin")
    return tmp_path / "bin/allot"


def test_the_agent_reports_and_the_cli_sees_it(emulated, programs):
    aggregator = programs.aggregator("--no-cluster")
    programs.agent(aggregator, node="arm")
    node = eventually(lambda: allot("nodes", "--server", aggregator.url)["items"][0], 120, 1)
    assert node["name"] == "arm"
    eventually(lambda: allot("nodes", "--server", aggregator.url)["items"][0]["resources"]["memory"]["used"], 120, 1)


@pytest.mark.parametrize(
    "command",
    ["nodes", "pods -A", "policies", "place --drain node-a", "cron --from 2027-03-12 --until 4d", "findings"],
)
def test_the_answers_are_those_of_amd64(emulated, command, tmp_path):
    def answer(program):
        files = [f"--filename={ROOT}/examples/{name}.yaml" for name in ("cluster", "resource-policy", "schedule")]
        done = subprocess.run([program, *command.split(), *files, "-o", "json"], capture_output=True, text=True)
        items = json.loads(done.stdout)["items"]
        assert items
        # A finding has the time of the run.
        return done.returncode, [item["message"] for item in items] if command == "findings" else items

    assert answer(emulated) == answer(unpack_cli("amd64", tmp_path / "native"))
