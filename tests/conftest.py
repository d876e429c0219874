import contextlib

import pytest

from harness.programs import Programs


@pytest.fixture
def programs(tmp_path):
    with Programs(tmp_path) as started:
        yield started


@pytest.fixture
def cleanup():
    """An ExitStack that is closed after the test, whether it passed or failed."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def figure(request):
    """Has a measured figure printed at the end of the run."""
    return lambda text: request.node.user_properties.append(("figure", text))


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        for _, text in report.user_properties:
            terminalreporter.write_line(f"{report.head_line}: {text}")
