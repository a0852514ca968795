"""Running source once, and recording what each statement did to names, objects and memory."""

import ast
import sys
from collections import Counter
from dataclasses import dataclass, field
from types import CodeType, TracebackType
from typing import Any

import numpy as np

from ..inspect.footprints import is_array
from ..wording import counted, listed
from .evidence import Evidence, Kind
from .failures import NumberRow, explain_failure
from .hooks import Program, Statement, minds_references
from .reasons import Judge, Verdict, code
from .scenes import Scene, SceneMaker
from .snapshots import Watcher

MOST_STEPS = 400
MOST_STEPS_OF_A_LOOP = 200

# A step takes longer to record the more tensors there are, so a crowded one counts as several against those limits.
NAMES_IN_AN_ORDINARY_STEP = 12
CELLS_IN_AN_ORDINARY_STEP = 100

OUTCOMES = {
    (ast.If, True): "true, so its block runs",
    (ast.If, False): "false, so its block is skipped",
    (ast.While, True): "true, so the loop takes a turn",
    (ast.While, False): "false, so the loop ends",
}


@dataclass(frozen=True)
class Step:
    """One statement, or one turn of a loop's heading. `line` counts from 1."""

    line: int
    kind: Kind
    reason: str
    is_lost: bool = False  # Whether it wrote into a temporary that was then thrown away.
    has_raised: bool = False
    skipped: int = 0  # If not 0, the step stands for this many that ran unrecorded.
    _lines: range = field(default=range(0), repr=False, compare=False)
    _scene: Scene = field(default=Scene(), repr=False, compare=False)
    _rows: tuple[NumberRow, ...] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        return f"line {self.line}, {self.kind}: {self.reason}"


class Recorder:
    """Runs a parsed program once. The program calls the public methods below `run`: see hooks.py."""

    def __init__(self, tree: ast.Module, filename: str, flags: int = 0) -> None:
        self.steps: list[Step] = []
        self._program = Program(tree)
        self._code: CodeType | None = self._program.compiled(filename, self, flags)
        names = sorted((node for node in ast.walk(tree) if isinstance(node, ast.Name)), key=_position)
        self._mentioned = dict.fromkeys(node.id for node in names)
        self._scenes = SceneMaker(self._mentioned)
        self._running: Statement | None = None
        self._values: dict[ast.AST, Any] = {}
        self._result: object = None
        self._turns: Counter[ast.stmt] = Counter()
        self._steps_by_loop: Counter[ast.stmt | None] = Counter()  # Each under its outermost loop.
        self._skipping: Statement | None = None  # Where recording stopped.
        self._skipped = 0
        self._is_full = False
        self._last_failure: tuple[int, int] | None = None  # To know an error again after a `finally` block.

    def run(self, scope: dict[str, Any]) -> object:
        """Run the program, and return the value of its last statement if that is an expression."""
        assert self._code is not None, "A recorder runs once."
        self._watcher = Watcher(scope, list(self._mentioned), weakly=not minds_references(self._program.tree))
        self._before, arrays = self._watcher.first_snapshot(self._program.overwritten())
        self.opening = self._scenes.make(self._before, arrays, {}, {}, ())
        del arrays
        try:
            exec(self._code, scope)
        except BaseException as error:
            self._fail(error)
            raise
        else:
            self._stop_skipping()
            self._fail(None)  # The last statement is still running if a `with` block silenced its error.
            return self._result
        finally:  # The compiled code refers to this recorder, and autograd's nodes may keep that code for long.
            self._code, self._result, self._values = None, None, {}
            del self._watcher

    def begin(self, number: int) -> None:
        statement = self._program.statements[number]
        if self._skipping and not self._is_full and statement.loop is not self._skipping.loop:
            self._stop_skipping()
        if self._running and not self._skipping:
            self._fail(None)
        if not self._skipping and self._steps_by_loop.total() >= MOST_STEPS:
            self._skipping, self._is_full = statement, True
        self._running = statement

    def note(self, number: int, value: Any) -> Any:
        if not self._skipping:
            node = self._program.expressions[number]
            # Anything else, such as an open file, must not outlive its use.
            is_wanted = value is None or is_array(value) or isinstance(value, list | tuple | dict | np.generic)
            if is_wanted or isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
                self._values[node] = value
        return value

    def keep(self, value: object) -> None:
        self._result = value

    def done(self, number: int, outcome: bool | None = None) -> None:
        statement, self._running = self._program.statements[number], None
        node = statement.node
        if self._skipping or (isinstance(node, ast.While) and outcome and self._begins_skipping(statement)):
            self._skipped += 1
        elif isinstance(node, ast.If | ast.While):
            self._record(statement, f"{code(node.test)} is {OUTCOMES[type(node), bool(outcome)]}.")
        else:
            self._record(statement)

    def turn(self, number: int) -> None:
        statement, is_first = self._program.statements[number], self._running is self._program.statements[number]
        if self._running and not is_first and not self._skipping:
            self._fail(None)
        self._running = None
        if self._skipping or self._begins_skipping(statement):
            self._skipped += 1
            return
        node = statement.node
        assert isinstance(node, ast.For)
        self._turns[node] = 1 if is_first else self._turns[node] + 1
        names = [each.id for each in ast.walk(node.target) if isinstance(each, ast.Name)]
        values = {name: self._watcher.scope.get(name) for name in names}
        plain = [f"{name} = {value}" for name, value in values.items() if _is_short_number(value)]
        self._record(statement, f"Turn {self._turns[node]} of the loop{', with ' if plain else ''}{listed(plain)}.")

    def exhausted(self, number: int) -> None:
        """A loop has run out, or a match statement is over. That is a step only if no block of it ran."""
        statement = self._program.statements[number]
        if self._running is statement:
            self._running = None
            if not self._skipping:
                self._record(statement, "The loop has no turns." if isinstance(statement.node, ast.For) else "")

    def caught(self) -> None:
        if self._running and not self._skipping:
            self._fail(sys.exception())
        self._running = None

    def _begins_skipping(self, statement: Statement) -> bool:
        if self._steps_by_loop[statement.loop] >= MOST_STEPS_OF_A_LOOP:
            self._skipping, self._values = statement, {}
        return self._skipping is not None

    def _stop_skipping(self) -> None:
        """Add one step for all that ran unrecorded."""
        if self._skipping is None:
            return
        statement, skipped = self._skipping, self._skipped
        self._skipping, self._skipped, self._running = None, 0, None
        whole = "cell" if self._is_full else "loop"
        reason = f"The {whole} ran for {counted(skipped, 'more step')}, left out here. This is how things stood after."
        evidence = self._evidence(Statement(statement.node, (), statement.loop))
        if skipped:
            verdict = Verdict("other", reason, written=tuple(evidence.changed_buffers()))
            self._add(statement, evidence, verdict, skipped=skipped)

    def _record(self, statement: Statement, heading: str = "") -> None:
        evidence = self._evidence(statement)
        judge = Judge(evidence, lambda buffer: f"storage {self._scenes.label(buffer)}")
        self._add(statement, evidence, judge.verdict(heading))

    def _fail(self, error: BaseException | None) -> None:
        place = self._entry_in(error.__traceback__) if error else None
        statement, was_skipping = self._running, self._skipping is not None
        self._stop_skipping()
        if statement is None and place and self._last_failure != (id(error), place.tb_lasti):  # An iterator failed.
            statement = next((each for each in self._program.statements if place.tb_lineno in each.lines), None)
        if statement is None:
            return
        self._last_failure = place and (id(error), place.tb_lasti)
        if was_skipping:  # No values were noted, but those of plain names can still be looked up.
            names = (node for node in statement.walk() if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
            self._values = {node: self._watcher.scope.get(node.id) for node in names}
        evidence, self._running = self._evidence(statement), None
        failure = explain_failure(evidence, error, place)
        written = tuple(evidence.changed_buffers())
        reason = failure.reason + (" Memory had already been written to by then." if written else "")
        verdict = Verdict("write" if written else "other", reason, failure.operands, written)
        self._add(statement, evidence, verdict, has_raised=True, _rows=failure.rows)

    def _entry_in(self, traceback: TracebackType | None) -> TracebackType | None:
        while traceback and traceback.tb_frame.f_code is not self._code:
            traceback = traceback.tb_next
        return traceback

    def _evidence(self, statement: Statement) -> Evidence:
        values, self._values = self._values, {}
        evidence = Evidence(statement, values, self._before, self._watcher)
        self._before = evidence.after
        return evidence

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
        scene = self._scenes.make(after, evidence.arrays, temporaries, statuses, used)
        lines = statement.lines
        self.steps.append(
            Step(lines[0], verdict.kind, verdict.reason, verdict.is_lost, **details, _lines=lines, _scene=scene)
        )
        cells = sum(thing.reader.values.drawn for shelf in scene.shelves for thing in shelf.things)
        self._steps_by_loop[statement.loop] += (
            1 + len(after.names) // NAMES_IN_AN_ORDINARY_STEP + cells // CELLS_IN_AN_ORDINARY_STEP
        )


def _position(node: ast.Name) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _is_short_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**20)
