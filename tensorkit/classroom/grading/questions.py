"""Finding a notebook's exercises and the functions that answer them, by running only the statements that they need."""

import ast
import contextlib
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...course.checking.verdicts import Status
from ...course.exercises import Exercise
from ..errors import UserError
from .marking import hushed, importing_from, new_scope
from .own_modules import OwnModules, holds_own_exercise, is_from_a_lesson, noting_own_modules
from .statements import Statement, method_called, needed_for


@dataclass(frozen=True, eq=False)
class Question:
    answer: str  # The name that the learner defines.
    statement: Statement  # Where the notebook defines it,
    status: Status  # and how that definition fares.
    exercise: Exercise
    key: Sequence[Statement]  # These make the exercise,
    expression: str  # and this names it.


@dataclass
class Findings:
    modules: OwnModules
    questions: list[Question] = field(default_factory=list)
    solving: set[Statement] = field(default_factory=set)  # They make or import an exercise, or solve one.
    values: dict[Statement, dict[str, Any]] = field(default_factory=dict)  # What each statement bound when it ran.


def find_questions(statements: Sequence[Statement], folder: Path) -> Findings:
    """`folder` is the notebook's, where its own modules and data are."""
    usable = [statement for statement in statements if not _consults(statement)]
    wanted, scope, checked = _worth_running(statements, usable), new_scope(), list[Question]()
    with noting_own_modules() as modules, contextlib.chdir(folder), importing_from(folder), hushed():
        found = Findings(modules)
        for statement in statements:
            if statement in wanted:
                found.values[statement] = _run(statement, scope)
            for task, answer in _checks(statement):
                checked += _question(statement, task, answer, scope, found)
        found.solving.update(_unchecked_answers(statements, checked, scope))

    # Of several answers to one exercise, a blank is the learner's, and failing that the first.
    for question in sorted(checked, key=lambda question: question.status != "blank"):
        if not _is_asked(question.exercise, found):
            found.questions.append(question)
        elif question.status == "right":
            found.solving.add(question.statement)
    _ask_the_unchecked(found)
    _find_solving(found)
    found.questions.sort(key=lambda question: statements.index(question.statement))
    return found


def _worth_running(statements: Sequence[Statement], usable: Sequence[Statement]) -> set[Statement]:
    imported = [node for s in usable if s.is_import for node in ast.walk(s.tree) if isinstance(node, ast.alias)]
    makers = {"exercise", "Exercise"}
    makers |= {alias.asname for alias in imported if alias.name in makers and alias.asname}
    wanted = set()
    for position, statement in enumerate(statements):
        names = {name for check in _checks(statement) for part in check for name in _names_in(part)}
        if statement in usable and (
            statement.is_import or re.search(rf"\b({'|'.join(makers)})\(|\.mistake\(", statement.code)
        ):
            wanted.add(statement)
            names |= statement.reads
        if names:
            wanted.update(needed_for(names, [s for s in statements[:position] if s in usable]))
    return wanted


def _run(statement: Statement, scope: dict[str, Any]) -> dict[str, Any]:
    before = dict(scope)
    try:
        exec(compile(statement.code, "<cell>", "exec"), scope)
    except Exception as error:
        if not statement.may_raise:
            raise UserError(f"{statement.place} raises {type(error).__name__}: {error}") from None
    return {name: value for name, value in scope.items() if name in statement.binds or name not in before}


def _question(
    at: Statement, task: ast.expr, answer: ast.expr, scope: dict[str, Any], found: Findings
) -> list[Question]:
    expression = ast.unparse(task)
    try:
        exercise, function = eval(expression, scope), eval(ast.unparse(answer), scope)
    except Exception as error:
        if not any(map(holds_own_exercise, scope.values())):
            return []  # Some other library's `check`.
        advice = "Write each check as `task.check(answer)`, outside any loop or function."
        raise UserError(f"{at.place} has a check that cannot be followed ({error}). {advice}") from None
    if not isinstance(exercise, Exercise):
        return []
    try:
        status = exercise.check(function).status
    except Exception as error:
        raise UserError(f"{at.place}: the exercise itself raises {type(error).__name__}: {error}") from None
    if not isinstance(answer, ast.Name):  # It is written inside the check, so no learner could answer there.
        if status == "right":
            found.solving.add(at)
        return []
    statement = next((s for s in reversed(found.values) if answer.id in found.values[s]), None)
    key = needed_for(_names_in(task), list(found.values))
    return [Question(answer.id, statement, status, exercise, key, expression)] if statement else []


def _unchecked_answers(
    statements: Sequence[Statement], checked: Sequence[Question], scope: dict[str, Any]
) -> Iterator[Statement]:
    """Right answers that no cell checks, as when the instructor tried one out in a copy of the learner's cell."""
    asked = {question.statement for question in checked}
    for statement in (s for s in statements if s.is_definition and s not in asked and not _is_decorated(s)):
        for question in checked:
            # Any other function may be an example or a helper, and may do anything if it is called.
            is_named_after = any(re.fullmatch(rf"(\w*_)?{question.answer}(_\w*|\d*)", n) for n in statement.binds)
            if is_named_after and _solves(statement, question.exercise, scope):
                yield statement


def _is_decorated(definition: Statement) -> bool:
    """An exercise or a mistake, most likely, which must not be registered twice."""
    return definition.code.startswith("@")


def _solves(definition: Statement, exercise: Exercise, scope: dict[str, Any]) -> bool:
    node: Any = definition.tree.body[0]
    own_scope = dict(scope)
    try:
        exec(compile(definition.code, "<cell>", "exec"), own_scope)
        return bool(exercise.check(own_scope[node.name]))
    except Exception:
        return False


def _ask_the_unchecked(found: Findings) -> None:
    """An exercise that the notebook defines and never checks is asked in its own place, under its own name."""
    ran = list(found.values)
    for position, (statement, values) in enumerate(found.values.items()):
        for name, value in values.items():
            if isinstance(value, Exercise) and statement.is_definition and not _is_asked(value, found):
                end = next((i for i in range(position + 1, len(ran)) if name in ran[i].binds), len(ran))
                found.questions.append(Question(name, statement, "right", value, needed_for([name], ran[:end]), name))


def _find_solving(found: Findings) -> None:
    everything = [value for values in found.values.values() for value in values.values()]
    exercises = [*(q.exercise for q in found.questions), *(x for x in everything if isinstance(x, Exercise))]
    solutions = [inspect.unwrap(exercise._solution) for exercise in exercises if not is_from_a_lesson(exercise)]
    found.modules.secret.update({getattr(f, "__module__", "") for f in solutions} & found.modules.files.keys())
    for statement, values in found.values.items():
        is_solving = any(holds_own_exercise(x) or any(x is f for f in solutions) for x in values.values())
        if is_solving or found.modules.has_secret(statement.packages):
            found.solving.add(statement)


def _is_asked(exercise: Exercise, found: Findings) -> bool:
    return any(question.exercise is exercise for question in found.questions)


def _checks(statement: Statement) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The two halves of each `task.check(answer)`."""
    for node in ast.walk(statement.tree):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "check":
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            if len(arguments) == 1:
                yield node.func.value, arguments[0]


def _consults(statement: Statement) -> bool:
    return any(method_called(node) in ("check", "hint", "solution") for node in ast.walk(statement.tree))


def _names_in(expression: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
