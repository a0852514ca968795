"""Settings shared by every test."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# The workers fill the cores already, so the idle threads of NumPy and PyTorch must not spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

pytest_plugins = ["long_tests", "scheduling"]


def pytest_collection_finish():
    """Many tests call gc.collect(), which need not search the modules and the thousands of tests each time."""
    gc.collect()
    gc.freeze()


def _fail_if_skipped(report):
    """CI installs PyTorch and Chromium and sets this variable, so a skip there would hide a test that never ran."""
    if report.skipped and os.environ.get("TENSORKIT_FORBID_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"Skipping is forbidden here: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
