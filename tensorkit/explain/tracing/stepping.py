"""Taking the steps of one piece of running code: the cell's own, or one call to a function."""

import ast
import sys
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import replace
from types import FrameType, TracebackType
from typing import Any

import numpy as np

from ..inspect.footprints import is_array
from ..inspect.naming import MISSING, look_up
from ..wording import counted, listed
from .call_variables import is_short_number
from .evidence import Calls, Evidence
from .failures import explain_failure
from .hooks import Program, Statement
from .inner_steps import about_handing_back, about_inner_steps
from .reasons import Judge, Verdict, code
from .scenes import Labels, SceneMaker
from .snapshots import Watcher
from .steps import Step, all_inside

MOST_STEPS = 400
MOST_STEPS_OF_A_LOOP = 200

# A step takes longer to record the more tensors there are, so a crowded one counts as several against those limits.
NAMES_IN_AN_ORDINARY_STEP = 12
CELLS_IN_AN_ORDINARY_STEP = 100

OUTCOMES = {
    (ast.If, True): "true, so its block runs",
    (ast.If, False): "false, so its block is skipped",
    (ast.While, True): "true, so the loop's body runs",
    (ast.While, False): "false, so the loop ends",
}


class Stepper(ABC):
    """The running code calls the public methods, by way of its hooks: see hooks.py."""

    name = "The cell"
    is_paused = False

    def __init__(self, program: Program, watcher: Watcher, labels: Labels) -> None:
        self.program, self.watcher = program, watcher
        self.steps: list[Step] = []
        self.running: Statement | None = None
        self.skipping: Statement | None = None  # Where recording stopped.
        self.inner: list[Step] = []  # Those of the calls that the running statement has made so far.
        self.has_missed_calls = False
        self.found_old: set[int] = set()  # Objects and buffers that are old, though only those calls could see them.
        self.scenes = SceneMaker(watcher.mentioned, labels)
        self._values: dict[ast.AST, Any] = {}
        self._replaced: list[object] = []  # What the running statement's targets held, to see if a call writes to it.
        self._iterations: Counter[ast.stmt] = Counter()
        self._steps_by_loop: Counter[ast.stmt | None] = Counter()  # Each under its outermost loop.
        self._skipped = 0
        self._is_full = False
        self._last_failure: tuple[int, int] | None = None  # To know an error again after a `finally` block.

    def begin(self, number: int) -> None:
        statement = self.program.statements[number]
        if self.skipping and not self._is_full and statement.loop is not self.skipping.loop:
            self.stop_skipping()
        if self.running and not self.skipping:
            self.fail(None)
        if not self.skipping and self._steps_by_loop.total() >= MOST_STEPS:
            self.skipping, self._is_full = statement, True
        self.running = statement
        if not self.skipping:
            self.inner, self.has_missed_calls = [], False
            self._replaced = [look_up(target, self.watcher.scope) for target in statement.targets()]

    def note(self, number: int, value: Any) -> None:
        node = self.program.expressions[number]
        # Anything else, such as an open file, must not outlive its use.
        is_wanted = value is None or is_array(value) or isinstance(value, list | tuple | dict | np.generic)
        if is_wanted or isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            self._values[node] = value

    def done(self, number: int, outcome: bool | None) -> None:
        if self.running is None:  # It was a yield, which had its step when it paused.
            return
        statement, self.running = self.program.statements[number], None
        node = statement.node
        if self.skipping or (isinstance(node, ast.While) and outcome and self._begins_skipping(statement)):
            self._skipped += 1
        elif isinstance(node, ast.If | ast.While):
            self._record(statement, f"{code(node.test)} is {OUTCOMES[type(node), bool(outcome)]}.")
        else:
            self._record(statement)

    def iterate(self, number: int) -> None:
        statement = self.program.statements[number]
        is_first = self.running is statement
        if self.running and not is_first and not self.skipping:
            self.fail(None)
        self.running = None
        if self.skipping or self._begins_skipping(statement):
            self._skipped += 1
            return
        node, scope = statement.node, self.watcher.scope
        assert isinstance(node, ast.For)
        count = self._iterations[node] = 1 if is_first else self._iterations[node] + 1
        names = [each.id for each in ast.walk(node.target) if isinstance(each, ast.Name)]
        plain = [f"{name} = {scope[name]}" for name in names if is_short_number(scope.get(name))]
        self._record(statement, f"Iteration {count} of the loop{', with ' if plain else ''}{listed(plain)}.")

    def ended(self, number: int) -> None:
        """A loop, a match or a with is over. That is a step if no block of it ran, or if ending it wrote somewhere."""
        statement = self.program.statements[number]
        if self.running is statement:
            self.running = None
            if not self.skipping:
                self._record(statement, "The loop has no iterations." if isinstance(statement.node, ast.For) else "")
        elif not self.running and not self.skipping and any(step._written for step in all_inside(self.inner)):
            self._record(Statement(statement.node, (), statement.loop), "The block is over.")

    def hand_back(self, number: int, value: object) -> None:
        """The function returns or yields."""
        self.stop_skipping()
        statement, self.running = self.program.statements[number], None
        self._record(statement, f"{self.name} {about_handing_back(statement, value)}.")

    def caught(self, frame: FrameType) -> None:
        if self.running and not self.skipping:
            self.fail(sys.exception(), frame)
        self.running = None

    def finish(self) -> None:
        self.stop_skipping()
        self.fail(None)  # The last statement is still running if a `with` block silenced its error.

    def _has_room_for_more_of(self, loop: ast.stmt | None) -> bool:
        return self._steps_by_loop[loop] < MOST_STEPS_OF_A_LOOP

    def _begins_skipping(self, statement: Statement) -> bool:
        if not self._has_room_for_more_of(statement.loop):
            self.skipping, self._values = statement, {}
        return self.skipping is not None

    def stop_skipping(self) -> None:
        """Add one step for all that ran unrecorded."""
        if self.skipping is None:
            return
        statement, skipped = self.skipping, self._skipped
        whole = self.name if self._is_full else "The loop"
        self.skipping, self._skipped, self.running, self._is_full = None, 0, None, False
        self.inner, self.has_missed_calls = [], False
        reason = f"{whole} ran for {counted(skipped, 'more step')}, left out here. This is how things stood after."
        evidence = self._evidence(Statement(statement.node, (), statement.loop))
        if skipped:
            verdict = Verdict("other", reason, written=tuple(evidence.changed_buffers()))
            self._add(statement, evidence, verdict, skipped=skipped)

    def _record(self, statement: Statement, heading: str = "") -> None:
        evidence = self._evidence(statement)
        self._add(statement, evidence, Judge(evidence, self.scenes.labels).verdict(heading))

    def fail(self, error: BaseException | None, frame: FrameType | None = None) -> None:
        """The code that runs in `frame` has raised. An error that a `with` block silenced is not known."""
        place = _entry_for(frame, error.__traceback__) if error else None
        statement, was_unheard = self.running, self.skipping is not None or self.running is None
        self.stop_skipping()
        if statement is None and place and self._last_failure != (id(error), place.tb_lasti):  # An iterator failed.
            statement = self.program.statement_at(place.tb_lineno)
        if statement is None:
            return
        self._last_failure = place and (id(error), place.tb_lasti)
        if was_unheard:  # No values were noted, but those of plain names can still be looked up.
            self._values = _values_by_name(statement, self.watcher)
        came_from_inside = error is not None and place is not None and self._follow_inwards(error, place)
        evidence, self.running = self._evidence(statement), None
        failure = explain_failure(evidence, error, place, came_from_inside)
        written = tuple(evidence.changed_buffers())
        reason = failure.reason + (" Memory had already been written to by then." if written else "")
        verdict = Verdict("write" if written else "other", reason, failure.operands, written)
        details = {"has_raised": True, "_rows": failure.rows, "_came_from_inside": came_from_inside}
        self._add(statement, evidence, verdict, **details)

    @abstractmethod
    def _follow_inwards(self, error: BaseException, place: TracebackType) -> bool:
        """Whether the exception came out of a function of the learner's, whose steps are then in `inner`."""

    def _evidence(self, statement: Statement) -> Evidence:
        values, replaced, self._values, self._replaced = self._values, self._replaced, {}, []
        written = [buffer for step in self.inner if not step.is_lost for buffer in step._written]
        calls = Calls(bool(self.inner or self.has_missed_calls), written, self.found_old)
        self.found_old = set()
        return Evidence(statement, values, replaced, calls, self.watcher)

    def _add(self, statement: Statement, evidence: Evidence, verdict: Verdict, **details: Any) -> None:
        after = evidence.after
        temporaries = {
            code(node): (evidence.seen[node], evidence.values[node])
            for node in verdict.temporaries
            if after.name_of(evidence.seen[node].number) is None
        }
        present = [*after.names.values(), *(seen for seen, _ in temporaries.values())]
        statuses = {seen.buffer: "new" for seen in present if not evidence.is_old(seen.buffer)}
        statuses |= dict.fromkeys(verdict.written, "thrown away" if verdict.is_lost else "written")
        used = [seen.buffer for seen in (*evidence.seen.values(), *evidence.bound().values())]
        scene = self.scenes.make(after, evidence.arrays, temporaries, statuses, used + evidence.buffers_of_layers())
        step = Step(statement.lines[0], verdict.kind, verdict.reason, verdict.is_lost, **details)
        step = replace(step, inner=tuple(self.inner), _lines=statement.lines, _scene=scene, _written=verdict.written)
        remark = about_inner_steps(step, self.has_missed_calls)
        self.inner, self.has_missed_calls = [], False
        words = code(statement.parts[-1]) if statement.parts else ""
        self._append(replace(step, reason=f"{step.reason} {remark}".strip(), _code=words))
        cells = sum(thing.reader.values.drawn for shelf in scene.shelves for thing in shelf.things)
        self._steps_by_loop[statement.loop] += (
            1 + len(after.names) // NAMES_IN_AN_ORDINARY_STEP + cells // CELLS_IN_AN_ORDINARY_STEP
        )

    def _append(self, step: Step) -> None:
        self.steps.append(step)


def _entry_for(frame: FrameType | None, traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_frame is not frame:
        traceback = traceback.tb_next
    return traceback


def _values_by_name(statement: Statement, watcher: Watcher) -> dict[ast.AST, Any]:
    scope = watcher.scope
    nodes = [node for node in statement.walk() if isinstance(node, ast.Name | ast.Attribute)]
    values = {node: look_up(ast.unparse(node), scope) for node in nodes if isinstance(node.ctx, ast.Load)}
    return {node: value for node, value in values.items() if value is not MISSING}
