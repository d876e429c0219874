"""What can be checked of every page without a cluster. tests/lab and tests/install run the commands."""
import functools
import re

import pytest
import yaml

from harness.manual import PAGES, blocks, calls, lines
from harness.programs import ROOT, run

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
