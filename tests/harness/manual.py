"""The commands in the manual."""
import re
import shlex

from harness.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, heading=None):
    """The shell blocks of a page, or of one of its sections."""
    text = (ROOT / "docs" / page).read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)


def lines(block):
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def calls(line):
    """The words of each call of one of our programs in a command line."""
    for part in re.split(r"[|;&]", line.split(" #")[0]):
        if found := re.match(r"\s*(?:kubectl |build/bin/)?(allot(?:-agent|-aggregator)? .*)", part):
            yield shlex.split(found[1])
