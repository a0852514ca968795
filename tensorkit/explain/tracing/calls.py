"""The cell, and the calls that it makes to the learner's functions: who called whom, and how much is recorded."""

import ast
import re
from collections import Counter
from dataclasses import replace
from types import FrameType, TracebackType
from typing import Any

from ..wording import counted
from .call_variables import CallWatcher
from .functions import Function
from .hooks import Program, minds_references
from .scenes import Labels
from .snapshots import Numbering, Watcher, root_of
from .stepping import Stepper
from .steps import Step
from .swapping import Swapper

# Past any of these, calls still run, but their lines are not recorded.
MOST_INNER_STEPS = 450
MOST_INNER_STEPS_OF_A_LINE = 150  # A line of the cell, however often it runs.
MOST_CALLS_OF_A_STEP = 12
MOST_DEPTH = 12

MOST_FAILED_CALLS = 6  # Of those that are known only from a traceback.


class Caller(Stepper):
    """What the cell and a call have in common: either may call the learner's functions."""

    callers: tuple["Caller", ...] = ()  # The nearest first.
    title = "the cell"
    failed_call = 0  # The id of the last frame that was recorded until an exception ended it.

    @property
    def cell(self) -> "Cell":
        outermost = (self, *self.callers)[-1]
        assert isinstance(outermost, Cell)
        return outermost

    def begin(self, number: int) -> None:
        super().begin(number)
        if not self.skipping and self.watcher.numbering.weakly:
            nodes, scope = self.program.statements[number].walk(), self.watcher.scope
            values = [scope.get(node.id) for node in nodes if isinstance(node, ast.Name)]
            self.cell.swapper.hook(values, {node.attr for node in nodes if isinstance(node, ast.Attribute)})

    def has_room_for_a_call(self) -> bool:
        calls = sum(bool(step._opens) for step in self.inner)
        is_short = calls < MOST_CALLS_OF_A_STEP and len(self.callers) < MOST_DEPTH
        return is_short and not self.skipping and self.cell.has_room()

    def miss_a_call(self) -> None:
        self.cell.swapper.restore()  # So that the calls which follow run at full speed.
        for each in (self, *self.callers):
            each.has_missed_calls = True

    def _follow_inwards(self, error: BaseException, place: TracebackType) -> bool:
        """A call that was not recorded still has its frame in the traceback, so its last line can be drawn."""
        failed = []
        entry = place.tb_next
        while entry:
            if function := self.cell.swapper.function(entry.tb_frame.f_code):
                failed.append((entry.tb_frame, function))
            entry = entry.tb_next
        if failed and id(failed[0][0]) != self.failed_call:
            left_out = max(0, len(failed) - MOST_FAILED_CALLS)
            frame, function = failed[left_out]
            call = Call(frame, function, self)
            call.remark = "Only this line of the call was recorded."
            call.remark += f" The stack leaves out {counted(left_out, 'call')} on the way here." if left_out else ""
            call.watcher.snapshot()
            call.fail(error, frame)
        return bool(failed)


class Cell(Caller):
    def __init__(self, program: Program, scope: dict[str, Any], hooks: object) -> None:
        numbering = Numbering(weakly=not minds_references(program.tree))
        super().__init__(program, Watcher(scope, program.outer_names, numbering), Labels())
        self.swapper = Swapper(hooks)
        self._inner_steps: Counter[int] = Counter()  # By the number of the cell's statement.
        self._latest = 0
        snapshot, arrays = self.watcher.first_snapshot(program.overwritten())
        self.opening = self.scenes.make(snapshot, arrays, {}, {}, ())

    def begin(self, number: int) -> None:
        self._latest = number
        super().begin(number)

    def count_inner_step(self) -> None:
        self._inner_steps[self._latest] += 1

    def has_room(self) -> bool:
        counts = self._inner_steps
        return counts.total() < MOST_INNER_STEPS and counts[self._latest] < MOST_INNER_STEPS_OF_A_LINE


class Call(Caller):
    """One call to a function of the learner's. Its steps go to the statement that its caller is running."""

    watcher: CallWatcher
    remark = ""

    def __init__(self, frame: FrameType, function: Function, caller: Caller) -> None:
        super().__init__(function.program, CallWatcher(frame, function, caller.watcher.numbering), caller.scenes.labels)
        self.function, self.name = function, function.name
        self._join(caller)

    def _join(self, caller: Caller) -> None:
        self.callers = (caller, *caller.callers)
        depth = sum(each.name == self.name for each in self.callers)
        self.title = f"{self.name} #{depth + 1}" if depth else self.name  # In a recursion, each call has its own x.
        self.watcher.callers = [(each.title, each.watcher) for each in self.callers]

    def open(self) -> None:
        """Add the step that shows what the function was given."""
        self._add_opening("call", self.function.definition.lineno)

    def resume(self, caller: Caller, line: int) -> None:
        """A generator is asked for its next value, perhaps by another caller than before."""
        self.is_paused = False
        self._join(caller)
        self._add_opening("resume", line)

    def _add_opening(self, event: str, line: int) -> None:
        newest = next(self.watcher.numbering.numbers)
        snapshot, arrays = self.watcher.snapshot()
        if event == "call":
            self._tell_callers_what_is_old(newest)
            reason = self.watcher.about_parameters(self.scenes.labels.storage)
        else:
            reason = f"{self.name} resumes where it paused."
        own = [seen.buffer for name, seen in snapshot.names.items() if name in self.watcher.mentioned]
        scene = self.scenes.make(snapshot, arrays, {}, {}, own)
        self._append(Step(line, "other", reason, _lines=range(line, line + 1), _scene=scene, _opens=event))

    def _tell_callers_what_is_old(self, newest: int) -> None:
        """A function may see tensors that its callers cannot, as in a closure. They are no work of the calling line."""
        given = set(self.watcher.parameters()) - {"self"}
        found = [seen for name, seen in self.watcher.latest.names.items() if root_of(name) not in given]
        for caller in self.callers:
            caller.found_old.update(
                number for seen in found for number in (seen.number, seen.buffer) if number > newest
            )

    def _has_room_for_more_of(self, loop: ast.stmt | None) -> bool:
        return super()._has_room_for_more_of(loop) and self.cell.has_room()

    def _append(self, step: Step) -> None:
        self.cell.count_inner_step()
        reason = re.sub(r"(^|\. )the cell's", r"\1The cell's", f"{step.reason} {self.remark}".strip())
        self.callers[0].inner.append(replace(step, reason=reason, function=self.name, _listing=self.function.listing))
