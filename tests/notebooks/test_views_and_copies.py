"""The lesson as a learner would fill it in. These are the answers that its prose goes on to explain."""

import nbformat
from notebooks.running import code_cells, read, run, shown

from tensorkit.course.lesson_files import lesson_paths

[LESSON] = [path for path in lesson_paths() if path.stem.endswith("views-and-copies")]

ANSWERS = {
    "tensor-backup": "[0, 85, 90]",
    "column-write": "[13, 0, 15]",
    "exercise-inside": "image[1:-1][:, 1:-1]",
    "exercise-dark-top": "torch.cat([torch.zeros_like(image[:1]), image[1:]])",
    "mask-write": "[5, -2, 7, -4]",
    "lost-write": "[0, -2]",
    "exercise-cap": "readings.clamp_(max=limit)",
    "reshape-write": "[99, 10]",
    "even-odd": "False",
    "plus": "[1, 2, 13, 14]",
}
SUMMARY_TABLE = """
x = torch.arange(-3, 3).reshape(2, 3)
assert all(shares_memory(x, y) for y in [x[0], x[:], x[:, 1], x[::2], x.t(), x.view(6), x.numpy(), x.reshape(6)])
assert not any(shares_memory(x, y) for y in [x.t().reshape(6), x[x < 0], x[[0, 1]], x.clone(), x + 10])
try:
    x.t().view(6)
except RuntimeError:
    print("view refused")
"""


def test_a_learner_can_get_everything_right(torch):
    notebook = read(LESSON)
    questions = [cell for cell in code_cells(notebook) if "..." in cell.source]
    assert [cell.id for cell in questions] == list(ANSWERS)
    for cell in questions:
        cell.source = cell.source.replace("...", ANSWERS[cell.id])
    [bug_hunt] = [cell for cell in code_cells(notebook) if cell.id == "exercise-walk"]
    assert shown(bug_hunt)[0] == "[tensor([4, 3]), tensor([4, 3]), tensor([4, 3])]\n"
    assert shown(bug_hunt)[1]["text/plain"].startswith("✗")
    bug_hunt.source = bug_hunt.source.replace("position += move", "position = position + move")
    notebook.cells.append(nbformat.v4.new_code_cell(SUMMARY_TABLE))

    run(notebook, LESSON.parent, torch.__name__)

    for cell in [*questions, bug_hunt]:
        assert shown(cell)[-1]["text/plain"].startswith("✓"), cell.id
    assert shown(notebook.cells[-1]) == ["view refused\n"]
