"""A verdict shows once in a notebook, whichever line of its cell the check is on."""

import pytest
from classroom.handing_in import cell_of, fresh
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_output
from traitlets.config import Config

from tensorkit.classroom.saved_results import State, Task, saved_results

SETUP = """
from tensorkit.course import predict
from tensorkit.course.lessons import reading_old_pytorch, views_and_copies as exercises
def inside(image): return image[1:-1, 1:-1]
"""
CHECK = "exercises.inside.check(inside)"


@pytest.fixture
def shell(tmp_path):
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.run_cell(SETUP).raise_error()
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def shown(shell, source):
    """The text of what the cell displays, and of its value."""
    with capture_output() as captured:
        outcome = shell.run_cell(source, store_history=True)
    outcome.raise_error()
    values = [] if outcome.result is None else [repr(outcome.result)]
    return [*(output.data["text/plain"] for output in captured.outputs), *values]


@pytest.mark.parametrize(
    ("source", "marks"),
    [
        (CHECK, "✓"),
        (f"{CHECK}\n# Done.", "✓"),
        (f"{CHECK}\nprint('done')", "✓"),
        (f"'é'; {CHECK}; print('done')", "✓"),
        (f"files = %who_ls\n(exercises.inside\n    .check(\n    abs\n))\n{CHECK}", "✗✓"),
        (f"for answer in (abs, inside):\n    {CHECK.replace('(inside)', '(answer)')}", "✗✓"),
        ("reading_old_pytorch.false_claims.check(lambda: [1])\npass", "✗"),
        ("predict(1, guess=2)\npredict(1, guess=...)", "✗○"),
        (f"verdict = {CHECK}\nverdict", "✓"),
        (f"assert {CHECK}\nprint({CHECK})\npass", ""),
        (f"{CHECK};", ""),
    ],
)
def test_each_verdict_that_nothing_uses_shows_once(shell, source, marks):
    assert "".join(text[0] for text in shown(shell, source)) == marks


def test_it_shows_once_where_ipython_shows_every_value(shell):
    shell.ast_node_interactivity = "all"
    assert len(shown(shell, f"{CHECK}\npass")) == 1


def test_a_check_followed_by_a_print_counts_in_the_report(shell):
    notebook, source = fresh(), f"{CHECK}\nprint('done')"
    outputs = [new_output("display_data", {"text/plain": text}) for text in shown(shell, source)]
    cell_of(notebook, "inside").update(source=source, outputs=[*outputs, new_output("stream", text="done\n")])
    assert saved_results(notebook)[Task("05-views-and-copies", "inside")].state is State.RIGHT
