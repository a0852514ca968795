"""The tests that `make test` leaves out for the sake of time. `make test-long` runs them with the rest."""

import os
import re

# Each is searched for in a test's id.
LONG = [
    r"test_each_cell_can_be_run_twice_and_offline\[(?!05-|07-|14-)",  # Those three are about writing in place.
    r"tests/notebooks/models/.*\[PyTorch\]",
    r"test_only_the_right_answers_earn_the_marks",
    r"test_two_learners_run_a_lesson_on_a_hub_within_their_memory",
    r"test_a_kernel_that_dies_and_a_copy_that_is_not_trusted",
    r"test_awkward_(inputs|pictures)_fit_in_700_pixels",
]


def pytest_collection_modifyitems(config, items):
    if os.environ.get("TENSORKIT_LONG_TESTS") == "1":
        return
    is_long = re.compile("|".join(LONG)).search
    config.hook.pytest_deselected(items=[item for item in items if is_long(item.nodeid)])
    items[:] = [item for item in items if not is_long(item.nodeid)]
