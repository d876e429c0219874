"""What can be checked of the manual without a cluster. tests/lab and tests/install run the other commands."""
import functools
import re
import subprocess
from datetime import datetime

import pytest
import yaml

from harness.history import HOUR, cgroups_of, dated, hours_ago, replica, send
from harness.manual import PAGES, blocks, calls, lines
from harness.objects import deployment, node, report, save
from harness.programs import BIN, ENVIRONMENT, ROOT, eventually, run

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@functools.cache
def help_of(*command):
    return run(*command, "--help").stdout


def commands_in(text):
    rows = re.findall(r"^  ([a-z-]+(?:, [a-z-]+)*)", text.partition("Subcommands:")[2], re.M)
    return [row.split(", ") for row in rows]


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


@each_page
def test_commands_and_flags_exist(page):
    shown = [line for block in blocks(page) for line in lines(block)]
    shown += re.findall(r"`(allot[^`\n]*)`", page.read_text()) + re.findall(r"^\$ (.*)", page.read_text(), re.M)
    for program, *words in [call for line in shown for call in calls(line)]:
        command = [program]
        for word in words:
            if any(word in names for names in commands_in(help_of(*command))):
                command.append(word)
        assert program != "allot" or len(command) > 1 or words[0].startswith("-"), words
        known = re.findall(r"(?<![\w-])--?[\w-]+", help_of(program) + help_of(*command))
        assert [word for word in words if re.match(r"--?[a-z]", word) and word.split("=")[0] not in known] == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_reference_has_every_command():
    table = (ROOT / "docs/reference.md").read_text().split("## Commands")[1].split("\n## ")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(names[0] for names in commands_in(help_of("allot")))


def test_the_chart_and_the_manual_name_this_version():
    version = run("allot", "--version").stdout.split()[1]
    assert yaml.safe_load((ROOT / "chart/Chart.yaml").read_text())["appVersion"] == version
    assert set(re.findall(r"allot-\$part:(\S+)", (ROOT / "docs/install.md").read_text())) == {version}


def test_the_commands_on_history_run(programs, tmp_path):
    then = int(datetime.fromisoformat("2026-03-01T02:13:50Z").timestamp())
    web = deployment("web", 1)
    web["metadata"]["namespace"] = "shop"
    asks = {"requests": {"cpu": "1", "memory": "1Gi"}, "namespace": "shop", "on": "node-a"}
    pods = [replica(name, name[:-2], then - HOUR, **asks) for name in ("web-0", "db-0")]
    cluster = save(tmp_path / "c.yaml", dated(node("node-a"), then - 999 * HOUR), dated(web, then), *pods)
    aggregator = programs.aggregator("-f", cluster, "--retention", "3650d")
    for time in then, *range(hours_ago(50), hours_ago(0), 600):
        send(aggregator, report("node-a", time, cgroups_of("web-0", 100)))
    eventually(lambda: aggregator.items("pods", at="1h"))
    commands = [line for page in ("history.md", "sizing.md") for block in blocks(page) for line in lines(block)]
    served, from_file = lines(blocks("storage.md")[0])
    file = aggregator.command[aggregator.command.index("--db") + 1]
    commands += [served + "\nrm allot-copy.db", re.sub(r"--db \S+", f"--db {file}", from_file)]
    env = {**ENVIRONMENT, "PATH": f"{BIN}:{ENVIRONMENT['PATH']}", "ALLOT_SERVER": aggregator.url}
    for command in commands:
        done = subprocess.run(["bash", "-ec", command], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "allot: " not in done.stderr, (command, done.stderr)
        assert done.stdout or done.stderr, command
