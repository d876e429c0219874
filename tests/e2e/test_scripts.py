"""The scripts that judge the project must themselves be right."""
import re
import shutil
import subprocess

import pytest

from harness.programs import ROOT


@pytest.mark.parametrize(
    "line, pure",
    [
        ("Time deadline(Time now) { return now + 1s; }  // The caller passes now().", True),
        ('#include "shared/base/time.h"', True),
        ("#include <nlohmann/json.hpp>", False),
        ('#include "shared/json/value.h"', False),
        ("#include <sqlite3.h>", False),
        ("#include <sys/socket.h>", False),
        ("#include <fstream>", False),
        ('#include "shared/base/file.h"', False),
        ("const Time time = now();", False),
        ("const auto time = std::chrono::steady_clock::now();", False),
    ],
)
def test_the_core_is_checked_for_purity(line, pure, tmp_path):
    (tmp_path / "a.cpp").write_text(line + "\n")
    done = subprocess.run([ROOT / "scripts/check-core", tmp_path], capture_output=True, text=True)
    assert done.returncode == (0 if pure else 1)
    assert pure or "a.cpp:1:" in done.stderr


@pytest.mark.parametrize("links, builds", [("low", True), ("", False)])
def test_a_folder_can_include_only_what_it_links(links, builds, tmp_path):
    files = {
        "CMakeLists.txt": f"""cmake_minimum_required(VERSION 3.25)
            project(layers LANGUAGES CXX)
            include({ROOT}/cmake/folders.cmake)
            allot_folder(low)
            allot_folder(high {links})""",
        "low/low.h": "int low();",
        "low/low.cpp": '#include "low/low.h"',
        "high/high.cpp": '#include "low/low.h"',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja"], check=True, capture_output=True)
    done = subprocess.run(["cmake", "--build", tmp_path / "build"], capture_output=True, text=True)
    assert (done.returncode == 0) == builds, done.stdout
    assert builds or "high.cpp:1:" in done.stdout


@pytest.mark.parametrize("browser, code", [("passed", 0), ("FAILED", 1)])
def test_every_suite_runs_and_is_summed_up(browser, code, tmp_path):
    scripts = tmp_path / "scripts"
    scripts.mkdir()
    shutil.copy(ROOT / "scripts/test", scripts)
    for name, exit_code in {"install": 0, "build": 0, "web": code, "lab": 0}.items():
        (scripts / name).write_text(f"#!/bin/sh\nexit {exit_code}\n")
        (scripts / name).chmod(0o755)
    done = subprocess.run([scripts / "test", "browser", "lab"], capture_output=True, text=True)
    assert done.returncode == code
    assert re.findall(r"(?m)^(\w+) +(\w+) +\d+m\d\ds$", done.stdout) == [("browser", browser), ("lab", "passed")]
