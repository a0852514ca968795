"""A pytest plugin for Pyodide. It skips a test only when that fails for want of something that a browser lacks."""

import collections
import re
import sys

import pytest

from tensorkit.classroom.site.kernel.missing import StandIns

PACKAGES = "torch|ml_dtypes|matplotlib|PIL|psutil|pandas|scipy|sklearn|nbformat|nbclient|jupyter\\w*|grimp|mypy"
LACKS = {
    rf"No module named '({PACKAGES})['.]": r"needs \1",
    "emscripten does not support processes": "needs a process",
    "can't start new thread": "needs a thread",
    "NumPy's limit in a browser tab is 2": "needs a view of more than 2 GiB",
}
skipped = collections.Counter()


def pytest_configure(config):
    """Some lessons' exercises share a module with a plot, so they need what the site has in place of matplotlib."""
    if all(each.startswith("tests/course") for each in config.args):
        sys.meta_path.append(StandIns())


def _skip_if_lacking(report):
    errors = "\n".join(line for line in report.longreprtext.splitlines() if line.lstrip(" |").startswith(("E ", "Mod")))
    for pattern, reason in LACKS.items():
        if report.failed and (found := re.search(pattern, errors)):
            report.outcome, report.longrepr = "skipped", (report.nodeid, 0, f"Skipped: {found.expand(reason)}")
    if report.skipped and isinstance(report.longrepr, tuple):
        skipped[report.longrepr[2].removeprefix("Skipped: ")] += 1
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skip_if_lacking((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skip_if_lacking((yield))


def pytest_terminal_summary(terminalreporter):
    for reason, count in skipped.most_common():
        terminalreporter.write_line(f"Skipped {count}: {reason}")
