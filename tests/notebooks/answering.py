"""Working through a lesson as a learner would: filling in its blanks and fixing its bug hunt."""

import nbformat
from notebooks.running import code_cells, read, run, shown

from tensorkit.course.lesson_files import find_lesson


def work_through(name, library, answers, fix, claims, unneeded=()):
    """Every answer and the fixed bug hunt must be right. `claims` is code that asserts what the prose says.

    To save time, the cells whose ids are in `unneeded` are not run.
    """
    lesson = find_lesson(name)
    notebook = read(lesson)
    notebook.cells = [cell for cell in notebook.cells if cell.id not in unneeded]
    questions = [cell for cell in code_cells(notebook) if "..." in cell.source]
    assert [cell.id for cell in questions] == list(answers)
    for cell in questions:
        cell.source = cell.source.replace("...", answers[cell.id])
    bug, replacement = fix
    bug_hunt = [cell for cell in code_cells(notebook) if ".check(" in cell.source][-1]
    assert shown(bug_hunt)[-1]["text/plain"].startswith("✗")
    bug_hunt.source = bug_hunt.source.replace(bug, replacement)
    notebook.cells.append(nbformat.v4.new_code_cell(claims))

    run(notebook, lesson.parent, library.__name__)

    for cell in [*questions, bug_hunt]:
        assert shown(cell)[-1]["text/plain"].startswith("✓"), (cell.id, shown(cell)[-1]["text/plain"])
