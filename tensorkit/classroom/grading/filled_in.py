"""Taking out what an instructor filled in while trying a notebook: guesses, and answers in a copy of a lesson."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...course.lesson_files import lesson_paths
from ..archives import parse_notebook, text_of
from ..errors import UserError
from .handout import is_private
from .statements import Statement, needed_for, split, statements_of

_LESSONS_EXERCISE = re.compile(r"\bexercises\.(\w+)\.(?:check|solution|hint)\(")
_GUESS_IN_WORDS = re.compile(r"(?:#|^\s*%).*\bpredict\(.*\bguess\s*=(?![\s\[(]*\.\.\.)", re.MULTILINE)
_GUESS_ANYWHERE = re.compile(r"\bpredict\((?s:.*)\bguess\s*=(?![\s\[(]*\.\.\.)")


def put_back_starters(notebook: Any) -> list[str]:
    """Give each exercise's cell in a copy of a lesson the lesson's own code, and say which cells had changed.

    A check could not do this: a half-finished answer is as wrong as a bug hunt, and a fixed bug hunt has lost its bug.
    """
    starters = {}
    for lesson in lesson_paths():
        cells = [cell for cell in parse_notebook(lesson.read_bytes())["cells"] if cell["cell_type"] == "code"]
        module = _module_of(cells)
        for cell in cells:
            if name := _LESSONS_EXERCISE.search(code := text_of(cell["source"])):
                starters[module, cell["id"], name[1]] = code
    module, changed = _module_of(notebook.cells), []
    for number, cell in enumerate(notebook.cells):
        name = _LESSONS_EXERCISE.search(cell.source) if cell.cell_type == "code" else None
        starter = name and starters.get((module, cell.get("id"), name[1]))
        if name and starter and starter.split() != cell.source.split():
            cell.source = starter
            changed.append(f"cell {number + 1}, your changes to the lesson's exercise `{name[1]}`")
    return changed


def _module_of(cells: Sequence[Any]) -> str:
    """Two lessons may have an exercise, and a cell, of one name."""
    imported = re.search(r"import (\w+) as exercises", "\n".join(text_of(cell["source"]) for cell in cells))
    return imported[1] if imported else ""


def empty_guesses(notebook: Any) -> list[str]:
    """Put `...` in the place of each prediction's guess, and say where."""
    statements = statements_of(notebook)
    names = {"predict"} | {
        node.asname
        for statement in statements
        for node in ast.walk(statement.tree)
        if isinstance(node, ast.alias) and node.name == "predict" and node.asname
    }
    filled: dict[ast.expr, Statement] = {}
    for position, statement in enumerate(statements):
        for value, guess in _predictions(statement, names):
            earlier = statements[:position]
            held = dict(_held_in_names(guess, earlier, needed_for(_names_in(value), earlier)))
            filled |= held if held and isinstance(guess, ast.Name) else {**held, guess: statement}
    filled = {part: statement for part, statement in filled.items() if not _is_empty(part)}
    for part in sorted(filled, key=lambda part: (part.lineno, part.col_offset), reverse=True):
        cell = notebook.cells[filled[part].cell]
        cell.source = _emptied(cell.source, part)
    _refuse_the_rest(notebook)
    return [f"cell {number + 1}, a guess" for number in sorted({statement.cell for statement in filled.values()})]


def _predictions(statement: Statement, names: set[str]) -> Iterator[tuple[list[ast.expr], ast.expr]]:
    for node in ast.walk(statement.tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in names:
            value = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg != "guess")]
            yield from ((value, keyword.value) for keyword in node.keywords if keyword.arg == "guess")


def _held_in_names(
    guess: ast.expr, earlier: Sequence[Statement], needed: Sequence[Statement]
) -> Iterator[tuple[ast.expr, Statement]]:
    """The right-hand sides of lines such as `my_guess = 5`, unless the predicted value needs them too."""
    for name in _names_in([guess]):
        source = next((statement for statement in reversed(earlier) if name in statement.binds), None)
        for node in source.tree.body if source and source not in needed else ():
            if source and isinstance(node, ast.Assign | ast.AnnAssign) and node.value and name in _targets(node):
                yield node.value, source


def _targets(node: ast.Assign | ast.AnnAssign) -> set[str]:
    return _names_in(node.targets if isinstance(node, ast.Assign) else [node.target])


def _names_in(expressions: Sequence[ast.expr]) -> set[str]:
    return {node.id for expression in expressions for node in ast.walk(expression) if isinstance(node, ast.Name)}


def _is_empty(guess: ast.expr) -> bool:
    if isinstance(guess, ast.List | ast.Tuple):
        return bool(guess.elts) and all(map(_is_empty, guess.elts))
    return isinstance(guess, ast.Constant) and guess.value is ...


def _emptied(source: str, part: ast.expr) -> str:
    lines = source.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    last = (part.end_lineno or part.lineno) - 1
    before, after = lines[part.lineno - 1][: part.col_offset], lines[last][part.end_col_offset :]
    return b"".join([*lines[: part.lineno - 1], before, b"...", after, *lines[last + 1 :]]).decode()


def _refuse_the_rest(notebook: Any) -> None:
    """The parser sees no guess in a comment, after a magic, or in a cell with a syntax error."""
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and not is_private(cell):
            is_parsed = any(statement.code != "pass" for statement in split(number, cell.source))
            if (_GUESS_IN_WORDS if is_parsed else _GUESS_ANYWHERE).search(cell.source):
                where = "in a comment, after a magic or in code that is not valid"
                raise UserError(f"cell {number + 1} has a filled-in guess {where}. Write `guess=...` there.")
