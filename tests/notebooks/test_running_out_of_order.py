"""A cell that is run again, or after an interrupted one, must not quietly use what an earlier run left behind."""

import ast
import re
import symtable

import nbformat
import pytest
from notebooks.running import RAISES, code_cells, errors, read, run, shown

from tensorkit.course.lesson_files import find_lesson, lesson_paths


def globals_read_by_functions(table):
    for child in table.get_children():
        yield from (symbol.get_name() for symbol in child.get_symbols() if symbol.is_global())
        yield from globals_read_by_functions(child)


def borrowed_and_assigned(source):
    """The names that a cell takes from other cells, and those that it assigns."""
    borrowed, assigned = set(), set()
    for statement in ast.parse(re.sub(r"\A%%.*", "", source)).body:
        if ".or_solution(" in ast.unparse(statement):  # It keeps a right answer, and says when it does not.
            continue
        table = symtable.symtable(ast.unparse(statement), "cell", "exec")
        reads = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
        reads.update(globals_read_by_functions(table))
        assigns = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        if isinstance(statement, ast.AugAssign):  # It writes to a tensor, and the name stays where it was.
            reads, assigns = reads | assigns, set()
        elif not isinstance(statement, ast.Assign):  # A loop or a block reads its own variables.
            reads -= assigns
        borrowed |= reads - assigned
        assigned |= assigns
    return borrowed, assigned


def names_with_several_sources(cells):
    """Each cell that takes a name which, depending on what was run last, could come from more than one cell."""
    names = {cell.id: borrowed_and_assigned(cell.source) for cell in cells}
    return [
        (cell, name)
        for cell, (borrowed, _) in names.items()
        for name in sorted(borrowed)
        if sum(name in assigned for _, assigned in names.values()) > 1
    ]


def test_a_name_with_two_sources_is_noticed():
    sources = {"first": "x = y = 1", "picture": "print(x, y)", "later": "for x in [2]: print(x)", "own": "x = 3\nx + y"}
    cells = [nbformat.v4.new_code_cell(source, id=name) for name, source in sources.items()]
    assert names_with_several_sources(cells) == [("picture", "x")]


# The clinic tells its reader to run each entry's cells in order.
@pytest.mark.parametrize("lesson", [p for p in lesson_paths() if "clinic" not in p.name], ids=lambda path: path.stem)
def test_a_name_that_a_cell_borrows_has_one_source(lesson):
    assert names_with_several_sources(code_cells(read(lesson))) == []


def test_a_training_run_that_stops_early_never_passes_for_the_one_before(tmp_path):
    notebook = read(find_lesson("17-evaluating"))
    sources = {cell.id: cell.source for cell in code_cells(notebook)}
    sources["overfitting"] = sources["overfitting"].replace("80", "8")
    sources["project-training"] = sources["project-training"].replace("highest = 5,", "highest = 2,")
    sources["project-test"] = sources["project-test"].replace("finished = False", "finished = True")

    def cell(name, old="", new=""):
        return nbformat.v4.new_code_cell(sources[name].replace(old, new), metadata={"tags": [RAISES]})

    def interrupted(name, before):
        return cell(name, before, f"raise KeyboardInterrupt; {before}")

    notebook.cells = [
        *map(cell, ["imports", "digits", "twice", "overfitting", "save", "project-data", "project-training"]),
        interrupted("overfitting", "optimizer.step()"),
        best_weights := cell("best-weights-loss"),
        cell("overfitting", "if validation_loss <", "assert epoch < 3\n        if validation_loss <"),
        checkpoint := cell("checkpoint"),
        interrupted("project-training", "curve.add("),
        after_an_interrupt := cell("project-test"),
        cell("project-training", "nn.Linear(64, 10)", "nn.Linear(32, 10)"),
        after_an_error := cell("project-test"),
    ]
    run(notebook, tmp_path)

    assert errors(best_weights) and "Best epoch" not in str(shown(best_weights))
    assert shown(checkpoint)[0]["text/plain"] == "(3, 0.03)"
    for last_cell in (after_an_interrupt, after_an_error):
        [message] = shown(last_cell)
        assert "nothing was tested or saved" in message
    assert list(tmp_path.iterdir()) == []
