"""The examples in the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


def run_examples(page):
    scope = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(code, scope)
    return scope


@pytest.mark.parametrize("page", ["README.md", "docs/widgets.md"])
def test_the_memory_example_runs(page):
    assert run_examples(page)["x"].shape == (2, 3)


def test_the_examples_of_looking_inside_a_model_run():
    assert "AttentionView" in run_examples("docs/inside-a-model.md")


def test_the_example_of_a_diagnosis_runs():
    assert len(run_examples("docs/diagnosing.md")["report"].findings) == 1


def test_the_example_exercise_knows_its_mistake():
    task = run_examples("docs/exercises.md")["last_column"]
    assert task.check(lambda x: x.t()[-1])
    assert task.check(lambda x: x[-1, :]).message.endswith("That is the last row.")


def test_the_example_widget_has_a_frame_for_each_row():
    view = run_examples("docs/contributing.md")["RowView"](np.eye(2))
    assert [frame["sentence"] for frame in view._scene["frames"]] == ["This is row 0.", "This is row 1."]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_examples_of_memory_and_transforms_run():
    assert run_examples("docs/memory-and-transforms.md")["model"][0].weight.grad is not None
