"""How `pytest -n auto --dist loadfile` shares out the tests, so that no core is idle while another has a queue."""

import os

import pytest

BROWSER = "tests/browser/"
LESSONS = "tests/notebooks/test_lessons.py"
SLOWEST_FIRST = [BROWSER, "tests/browser_site/", LESSONS, "tests/classroom/", "tests/install/", "tests/notebooks/"]


def batch(test_id):
    """The tests of one batch go to one worker, and so share their fixtures."""
    if test_id.startswith(BROWSER):
        return BROWSER  # One server and one warm browser.
    if test_id.startswith(LESSONS):
        return test_id.partition("[")[0]  # The file is too long for one worker, so each function is a batch.
    return test_id.partition("::")[0]


def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [not item.nodeid.startswith(start) for start in SLOWEST_FIRST])


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, because a worker often waits for a kernel or a server."""
    return None if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else (os.cpu_count() or 1) + 1


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    if config.getvalue("dist") != "loadfile":
        return None
    from xdist.scheduler import LoadFileScheduling

    class BatchScheduling(LoadFileScheduling):
        _split_scope = staticmethod(batch)

    config.option.loadscopereorder = False  # Or those with most tests go first, and they are the quick ones.
    return BatchScheduling(config, log)
