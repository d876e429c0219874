"""Holds the manual to the programs. harness/manual.py says how a page states what a command must do."""
import functools
import re
import shutil
import subprocess

import pytest
import yaml

from harness.manual import PAGES, Example, blocks, calls, examples, exit_code, files, lines, parse
from harness.manual import with_exit_codes_checked
from harness.programs import BIN, ENVIRONMENT, ROOT, eventually, need, run

# The `sh` blocks that each test runs: all those of a page, or those under one heading.
RUN_BY = {
    "e2e/test_manual.py": ["storage.md#Backup"],
    "install/test_by_hand.py": ["access.md#On plain hosts: token files", "running.md", "remote-write.md"],
    "install/test_packages.py": ["install.md#From source", "install.md#Debian packages"],
    "install/test_units.py": ["install.md#Several hosts"],
    "lab/test_install.py": [
        "install.md#Install the chart",
        "install.md#Let it act",
        "install.md#Connect",
        "connect.md",
        "extended-resources.md",
        "findings.md",
        "how-to.md",
        "kills.md",
        "moving-over.md",
        "operations.md",
        "policies.md",
        "schedules.md",
        "upgrading.md",
    ],
}

# Every other command of an `sh` block, by its page and its beginning, and why no test takes it from the page.
NOT_RUN = {
    ("README.md", "scripts/run"): "test_cli.py runs it, and the browser suite runs it with --demo",
    ("README.md", "scripts/test"): "it is what runs the tests",
    ("README.md", "helm install"): "the lab runs it from install.md",
    ("README.md", "scripts/release"): "scripts/check-release runs it",
    ("tutorial.md", "scripts/run --demo"): "it would build; the fixture `demo` starts what the script starts",
    ("tutorial.md", "export "): "the tests set these variables for their own build and port",
    ("dashboard.md", "scripts/run"): "test_cli.py runs it, and the browser suite runs it with --demo",
    ("dashboard.md", "scripts/web"): "these are the lint and the browser suite, and `vendor` needs npm's registry",
    ("install.md", "sudo tar"): "it needs a release; scripts/check-release unpacks the tarball and runs the CLI",
    ("install.md", "kubectl krew"): "Debian and conda-forge lack krew; scripts/check-release checks the manifest",
    ("releasing.md", "scripts/"): "they take too long; the lab pushes with the same steps",
    ("releasing.md", "for part in"): "it needs Docker; scripts/check-release builds the Dockerfile with buildah",
    ("releasing.md", "docker "): "the same",
    ("releasing.md", "done"): "the same",
    ("releasing.md", "helm install"): "the lab's test_install.py installs in this way",
    ("access.md", "allot pods -n shop --server"): "it names a made-up host; the lab's test_callers.py does the like",
    ("failover.md", "allot-aggregator --leader-elect"): "it is an outline; the lab's test_failover.py does the like",
    ("failover.md", "allot-agent --server"): "the same",
    ("scheduler.md", "curl "): "the lab's test_scores.py asks in this way",
    ("storage.md", "allot verify"): "test_damage.py runs these on files that it has damaged",
    ("volumes.md", "kubectl get"): "it needs a cluster, and runs no program of Allot's",
    ("development.md", "tests/lab/cluster"): "scripts/lab starts and stops the lab with this script",
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
CONSOLE_BLOCKS = [block for page in PAGES for block in parse(page) if block.language == "console"]


@functools.cache
def help_of(*command):
    return run(*command, "--help").stdout


def commands_in(text):
    rows = re.findall(r"^  ([a-z-]+(?:, [a-z-]+)*)", text.partition("Subcommands:")[2], re.M)
    return [row.split(", ") for row in rows]


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


@each_page
def test_commands_and_flags_exist(page):
    shown = [line for block in parse(page) if block.language == "sh" for line in lines(block.text)]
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
    assert set(re.findall(r"allot-\$part:(\S+)", (ROOT / "docs/releasing.md").read_text())) == {version}
    assert set(re.findall(r"allot-([\d.]+)-linux", (ROOT / "docs/install.md").read_text())) == {version}


def shell(script, folder, server):
    """Runs it as a reader would, who sees the output and the warnings together."""
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env={**ENVIRONMENT, "PATH": f"{BIN}:{ENVIRONMENT['PATH']}", "ALLOT_SERVER": server},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The URL of the example cluster that `scripts/run --demo` serves."""
    need(shutil.which("node") and shutil.which("faketime"), "needs Node.js and faketime: scripts/install demo")
    folder = tmp_path_factory.mktemp("demo")
    log = folder / "demo.log"
    with open(log, "w") as output:
        process = subprocess.Popen(
            ["node", ROOT / "examples/demo/main.js", folder, "127.0.0.1:0"],
            env={**ENVIRONMENT, "PROGRAMS": str(BIN)},
            stdout=output,
            stderr=output,
        )

    def url():
        return re.search(r"^(http://\S+)\n", log.read_text(), re.M)

    try:
        eventually(lambda: url() or process.poll() is not None, seconds=900)
        assert url(), log.read_text()
        yield url()[1]
    finally:
        process.terminate()
        process.wait(60)


@pytest.mark.parametrize("block", CONSOLE_BLOCKS, ids=lambda block: f"{block.page.name}#{block.heading}")
def test_a_command_prints_and_exits_as_the_page_shows(block, demo, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, text in files(block.page).items():
        (tmp_path / name).write_text(text)
    for example in examples(block):
        done = shell(example.command, tmp_path, demo)
        printed = f"$ {example.command}\n{done.stdout}"
        assert done.returncode == exit_code(example.command), printed
        assert example.shows(done.stdout), f"It printed:\n{printed}\nThe page shows:\n{example.output}"


def test_both_ways_to_take_a_backup_give_a_database(programs, tmp_path):
    aggregator = programs.aggregator("-f", ROOT / "examples/cluster.yaml")
    database = aggregator.command[aggregator.command.index("--db") + 1]
    for command in [line for block in blocks("storage.md", "Backup") for line in lines(block)]:
        done = shell(re.sub(r"--db \S+", f"--db {database}", command), tmp_path, aggregator.url)
        assert done.returncode == exit_code(command), done.stdout
        copy = tmp_path / "allot-copy.db"
        assert copy.read_bytes().startswith(b"SQLite format 3\0")
        copy.unlink()


def test_every_command_is_run_or_has_a_reason_not_to_be():
    run_elsewhere = {place for places in RUN_BY.values() for place in places}
    left = [
        (page.name, line.strip())
        for page in PAGES
        for block in parse(page)
        if block.language == "sh" and not {page.name, f"{page.name}#{block.heading}"} & run_elsewhere
        for line in lines(block.text)
    ]

    def excuses(command, entry):
        return command[0] == entry[0] and command[1].startswith(entry[1])

    assert [command for command in left if not any(excuses(command, entry) for entry in NOT_RUN)] == []
    assert [entry for entry in NOT_RUN if not any(excuses(command, entry) for command in left)] == []


@pytest.mark.parametrize("test, place", [(test, place) for test, places in RUN_BY.items() for place in places])
def test_the_test_that_is_said_to_run_a_block_reads_it(test, place):
    page, _, heading = place.partition("#")
    source = (ROOT / "tests" / test).read_text()
    assert blocks(page, heading or None)
    assert (f'blocks("{page}", "{heading}")' if heading else page) in source


@each_page
def test_no_command_hides_in_another_kind_of_block(page):
    others = [block for block in parse(page) if block.language not in ("sh", "console")]
    command = r"^(?:\$ |(?:allot|allot-agent|allot-aggregator|helm|kubectl) [a-z-]|scripts/)"
    assert [block.text for block in others if re.search(command, block.text, re.M)] == []


TABLE = """\
NODE    REQUESTED       USED  FREE
node-1   3.5  90%  1.2   31%  400m

2 pods wait.
"""
KILL = "2026-03-01 02:14:00  web  256Mi"


@pytest.mark.parametrize(
    "shown, varies, printed, matches",
    [
        pytest.param(TABLE, (), TABLE, True, id="the same text"),
        pytest.param(TABLE, (), TABLE.replace("  ", "   "), True, id="wider columns"),
        pytest.param(TABLE, (), TABLE.replace("1.2", "1.3"), False, id="a figure that is not marked"),
        pytest.param(TABLE, (), TABLE + "warning: stale", False, id="a line more"),
        pytest.param(TABLE, (), "", False, id="nothing"),
        pytest.param(TABLE, ("USED",), TABLE.replace("1.2   31%", "980m   25%"), True, id="a marked column"),
        pytest.param(TABLE, ("USED",), TABLE.replace("1.2   31%", "-"), False, id="no figure in a marked column"),
        pytest.param(TABLE, ("USED",), TABLE.replace("90%", "91%"), False, id="the column before a marked one"),
        pytest.param(TABLE, ("USED",), TABLE.replace("400m", "500m"), False, id="the column after a marked one"),
        pytest.param(TABLE, ("NODE",), TABLE.replace("2 pods", "3 pods"), False, id="text below a marked column"),
        pytest.param(TABLE, ("400m",), TABLE.replace("400m", "1.5"), True, id="a marked figure"),
        pytest.param(KILL, ("times",), KILL.replace("02:14", "23:59"), True, id="a marked time"),
        pytest.param(KILL, (), KILL.replace("02:14", "23:59"), False, id="a time that is not marked"),
        pytest.param("first\n...\nlast", (), "first\na\nb\nlast", True, id="lines left out"),
        pytest.param("first\n...\nlast", (), "first\na\nb", False, id="the line after those left out"),
    ],
)
def test_only_what_is_marked_may_differ(shown, varies, printed, matches):
    assert Example("allot nodes", shown, varies).shows(printed) == matches


@pytest.mark.parametrize(
    "line, passes",
    [
        ("true", True),
        ("false", False),
        ("false  # exits 1, as it should", True),
        ("true  # exits 1", False),
        ("(exit 2)  # exits 1", False),
    ],
)
def test_an_sh_block_stops_at_any_other_exit_code_than_the_stated_one(line, passes, tmp_path):
    assert (shell(with_exit_codes_checked(f"{line}\ntrue"), tmp_path, "").returncode == 0) == passes
