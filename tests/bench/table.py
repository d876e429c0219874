"""Prints each result, and writes it into the table of docs/performance.md."""
from harness.programs import ROOT

PAGE = ROOT / "docs/performance.md"
HEAD = "| Name | Work | Allot | Peer | Target |\n|---|---|---|---|---|\n"


def record(name, work, ours, theirs="", target="", met=None):
    """Replaces the row with this name and work, or adds one."""
    key = f"| `{name}` | {work} |"
    verdict = "" if met is None else ": met" if met else ": **missed**"
    row = f"{key} {ours} | {theirs} | {target}{verdict} |".replace("  ", " ")
    print(row, flush=True)
    before, after = PAGE.read_text().split(HEAD)
    table, rest = after.split("\n\n", 1)
    rows = [row if each.startswith(key) else each for each in table.splitlines()]
    if row not in rows:
        kin = [i for i, each in enumerate(rows) if each.startswith(f"| `{name}` |")]
        rows.insert(kin[-1] + 1 if kin else len(rows), row)
    PAGE.write_text(before + HEAD + "\n".join(rows) + "\n\n" + rest)
