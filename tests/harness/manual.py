"""Reads the commands in the manual, and what the pages say that they do.

The page is the expectation:

- A command must exit with 0, unless its comment says otherwise, as in `allot why shop/web-0  # exits 1`.
- In a `console` block, a command follows `$ `, and the lines after it are all that it prints, warnings included.
  tests/e2e/test_manual.py runs these against the demo. The amount of white space between words is not compared.
- In that output, `...` stands for any text, even of several lines.
- A comment right before a block names what else may differ, as in `<!-- varies: times, USED, 12.9Gi -->`. An entry is
  `times` for every date with a time, a column's heading for the figures below it, or a single figure.
- A `yaml` block whose first line is a comment such as `# api.yaml` is a file that the page's commands may read.
- An `sh` block shows no output. It is for commands that need a cluster or a host, which other tests run.
"""
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from harness.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

TIME = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d"
FIGURE = r"[-+]?\d+(?:\.\d+)?(?:m|[KMGT]i)?"
# The cells of a table are two spaces apart. A percentage belongs to the figure before it.
CELL = r"\S+(?: \S+)*(?: +\d+%)?"


@dataclass(frozen=True)
class Block:
    page: Path
    heading: str  # Of the second level. It is empty above the first one.
    language: str
    text: str
    varies: tuple[str, ...]


@dataclass(frozen=True)
class Example:
    """A command of a `console` block."""

    command: str
    output: str
    varies: tuple[str, ...] = ()

    def shows(self, printed):
        return re.fullmatch(pattern_for(self.output, self.varies), " ".join(printed.split())) is not None


def parse(page):
    """Every fenced block of a page, in order."""
    found = []
    heading = ""
    heading_or_block = (
        r"^## (?P<heading>[^\n]*)"
        r"|^(?:<!-- varies: (?P<varies>[^\n]*) -->\n)?```(?P<language>\w*)\n(?P<text>.*?)^```"
    )
    for match in re.finditer(heading_or_block, page.read_text(), re.M | re.S):
        if match["heading"]:
            heading = match["heading"]
        else:
            varies = tuple(match["varies"].split(", ")) if match["varies"] else ()
            found.append(Block(page, heading, match["language"], match["text"], varies))
    return found


def blocks(page, heading=None):
    """The text of each `sh` block of a page, or of one of its sections."""
    found = [
        block.text
        for block in parse(ROOT / "docs" / page)
        if block.language == "sh" and heading in (None, block.heading)
    ]
    assert found, f"{page} has no sh block" + (f" under {heading!r}" if heading else "")
    return found


def examples(block):
    """The commands of a `console` block."""
    before, *parts = re.split(r"^\$ ", block.text, flags=re.M)
    assert not before, f"{block.page.name}: a console block must begin with a command"
    split = [part.replace("\\\n", " ").partition("\n") for part in parts]
    return [Example(command, output, block.varies) for command, _, output in split]


def files(page):
    """The text of each file that a page spells out, by its name."""
    named = [re.match(r"# ([\w-]+\.yaml)\n.*", block.text, re.S) for block in parse(page) if block.language == "yaml"]
    return {match[1]: match[0] for match in named if match}


def lines(block):
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def exit_code(line):
    """The code with which the page says that a command exits."""
    stated = re.search(r" # exits (\d+)", line)
    return int(stated[1]) if stated else 0


def with_exit_codes_checked(block):
    """An `sh` block for `bash -e`, which then stops at any command that exits otherwise than the page says."""

    def checked(line):
        if exit_code(line) == 0:
            return line
        return f"code=0; {line.split(' #')[0].rstrip()} || code=$?; test $code = {exit_code(line)}"

    return "\n".join(map(checked, block.splitlines())) + "\n"


def calls(line):
    """The words of each call of one of our programs in a command line."""
    for part in re.split(r"[|;&]", line.split(" #")[0]):
        if found := re.match(r"\s*(?:kubectl |build/bin/)?(allot(?:-agent|-aggregator)? .*)", part):
            yield shlex.split(found[1])


def pattern_for(output, varies):
    """A regular expression for `output`, with each run of white space as one space."""
    parts = []
    columns = []  # Where the varying columns of the current table have their headings.
    for line in output.splitlines():
        cells = list(re.finditer(CELL, line))
        headings = [cell for cell in cells if cell[0] in varies and not re.fullmatch(FIGURE, cell[0])]
        if headings or not cells:
            columns = headings
        for cell in cells:
            in_column = any(cell.start() < column.end() and column.start() < cell.end() for column in columns)
            parts.append(pattern_for_cell(cell[0], varies, in_column))
    return " ".join(parts)


def pattern_for_cell(cell, varies, in_varying_column):
    pattern = ""
    for token in re.findall(rf"\.\.\.|{TIME}|{FIGURE}|.", " ".join(cell.split())):
        if token == "...":
            pattern += ".*"
        elif "times" in varies and re.fullmatch(TIME, token):
            pattern += TIME
        elif re.fullmatch(FIGURE, token) and (in_varying_column or token in varies):
            pattern += FIGURE
        else:
            pattern += re.escape(token)
    return pattern
