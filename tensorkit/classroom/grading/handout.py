"""Deciding which of a notebook's code the learner gets."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..errors import UserError
from .own_modules import is_from_a_lesson
from .questions import Findings, Question
from .statements import Statement, needed_for, split

PRIVATE_TAG = "instructor-only"
MARKED_SOLUTION = re.compile(r"^([ \t]*).*BEGIN SOLUTION(?s:.*?)END SOLUTION.*$", re.MULTILINE)


def is_private(cell: Any) -> bool:
    return PRIVATE_TAG in cell.metadata.get("tags", ())


def handout(notebook: Any, statements: Sequence[Statement], found: Findings) -> dict[Statement, Statement]:
    """The statements to hand out, each with the form that the learner gets it in. The rest are withheld."""
    answers = {question.statement: question for question in found.questions}
    secrets = _secrets(notebook, statements, found)
    shown = {s: _learners_form(s, answers.get(s)) for s in statements if s in answers or s not in secrets}

    # What only the secrets use is withheld with them: a helper of the solution, say, or the hidden inputs.
    hidden = secrets | {question.statement for question in found.questions if question.status == "right"}
    cells_with_solutions = {s.cell for s in found.solving if not s.is_import}
    helpers = {s for s in needed_for((name for s in hidden for name in s.reads), statements) if s.binds}
    helpers |= {s for s in statements if s.cell in cells_with_solutions}
    libraries = {s for s in helpers if s.is_import and not found.modules.has_own(s.packages)}
    helpers -= libraries | answers.keys()
    used = {name for s, form in shown.items() if s not in helpers for name in form.reads}
    needed = needed_for(used | _named_in_prose(notebook), list(shown.values()))
    kept = {s: form for s, form in shown.items() if s not in helpers or form in needed}
    return kept | {part: _blanked(part) for part in _parts_of_filled_answers(found) if part in kept}


def shared_with_solutions(shown: dict[Statement, Statement], found: Findings) -> list[Statement]:
    """The functions and classes that are handed out although a solution, or a filled-in answer, uses them."""
    filled = {question.statement for question in found.questions if question.status == "right"}
    used = needed_for((name for s in found.solving | filled for name in s.reads), list(found.values))
    return [s for s in used if s in shown and s.is_definition and s not in filled and shown[s] is s]


def refuse_giveaways(notebook: Any, shown: dict[Statement, Statement], found: Findings) -> None:
    """A last look for a solution's own lines, as in a model answer that is written out in Markdown."""
    starters = {question.statement for question in found.questions if question.status == "wrong"}
    texts = [(s.cell, form.text) for s, form in shown.items() if s not in starters]
    texts += [(n, c.source) for n, c in enumerate(notebook.cells) if c.cell_type != "code" and not is_private(c)]
    for question in found.questions:
        body = _solution_body(question, found)
        for number, text in texts if body else ():
            if body in _squeezed(MARKED_SOLUTION.sub("", text)):
                advice = f"Take it out, or give the cell the tag {PRIVATE_TAG}."
                raise UserError(f"cell {number + 1} spells out the solution of `{question.answer}`. {advice}")


def _secrets(notebook: Any, statements: Sequence[Statement], found: Findings) -> set[Statement]:
    """The statements that hold a solution, and all that use what those define."""
    answers = {question.statement: question for question in found.questions}
    secrets, names = set(), set[str]()
    for statement in statements:
        bound = statement.binds | found.values.get(statement, {}).keys()
        question, used = answers.get(statement), names & statement.reads - statement.binds
        if question and is_private(notebook.cells[statement.cell]) and question.status != "right":
            raise UserError(f"{statement.place} is the learner's to answer, so its cell cannot be {PRIVATE_TAG}.")
        if question and question.status != "right" and used:
            advice = "Define it apart from the exercises, where the learner can have it."
            raise UserError(f"{statement.place} uses `{min(used)}`, which is withheld with the solutions. {advice}")
        if question and question.expression != question.answer:
            names -= bound
        elif statement in found.solving or names & statement.reads or is_private(notebook.cells[statement.cell]):
            secrets.add(statement)
            if not statement.is_import or statement in found.solving:
                names |= bound
        else:
            names -= bound
    return secrets


def _learners_form(statement: Statement, question: Question | None) -> Statement:
    if re.search("(BEGIN|END) SOLUTION", MARKED_SOLUTION.sub("", statement.text)):
        raise UserError(f"{statement.place} has half of a BEGIN SOLUTION pair. Put both halves inside one function.")
    if MARKED_SOLUTION.search(statement.text) and not (question and question.expression == question.answer):
        return _rewritten(statement, MARKED_SOLUTION.sub(r"\1...", statement.text))
    if question and question.status == "right":
        return _blanked(statement) if statement.is_definition else _rewritten(statement, f"{question.answer} = ...")
    return statement


def _parts_of_filled_answers(found: Findings) -> Iterator[Statement]:
    """What a filled-in answer uses from its own cell is part of it, like the class behind `Snap.apply(x)`."""
    for answer in (question.statement for question in found.questions if question.status == "right"):
        beside = [s for s in found.values if s.cell == answer.cell and s is not answer and s not in found.solving]
        parts = needed_for(answer.reads, beside) if answer not in found.solving else []
        yield from (s for s in parts if s.is_definition and not MARKED_SOLUTION.search(s.text))


def _rewritten(statement: Statement, text: str) -> Statement:
    return Statement(statement.cell, text, ast.Module([n for s in split(0, text) for n in s.tree.body], []))


def _blanked(statement: Statement) -> Statement:
    """The signature and the docstring, with `...` for the rest."""
    blank: Any = copy.deepcopy(statement.tree.body[0])
    blank.decorator_list = []
    methods = [part for part in blank.body if isinstance(blank, ast.ClassDef) and isinstance(part, ast.FunctionDef)]
    for part in (blank, *methods):
        docstring = part.body[:1] if ast.get_docstring(part) else []
        part.body = [*docstring, *(methods if part is blank and methods else [ast.Expr(ast.Constant(...))])]
    return _rewritten(statement, "\n\n" + ast.unparse(blank))


def _named_in_prose(notebook: Any) -> set[str]:
    """A helper that the text tells the learner about, as `helper` or `helper(x)`, is theirs to use."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown" and not is_private(cell))
    return set(re.findall(r"`(\w+)[`(]", prose))


def _solution_body(question: Question, found: Findings) -> str:
    solution = question.exercise._solution
    if is_from_a_lesson(question.exercise) or not hasattr(solution, "__code__"):
        return ""
    file = found.modules.files.get(solution.__module__)
    trees = [ast.parse(file.read_bytes())] if file else [s.tree for s in question.key if s in found.solving]
    for node in (node for tree in trees for node in tree.body):
        if isinstance(node, ast.FunctionDef) and node.name == solution.__name__:
            return _squeezed("\n".join(map(ast.unparse, node.body[bool(ast.get_docstring(node)) :])))
    return ""


def _squeezed(text: str) -> str:
    """Lines that compare equal whatever their spaces, quotes and comments, and even if they are commented out."""
    lines = (re.sub(r"#.*|[\s()]", "", line.lstrip("#> \t")).replace('"', "'") for line in text.split("\n"))
    return "\n" + "".join(f"{line}\n" for line in lines if line)
