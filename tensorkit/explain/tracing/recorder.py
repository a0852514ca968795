"""Running source once, and recording what each statement did, in the cell and in the learner's functions."""

import ast
import os
from sys import _getframe
from types import FrameType
from typing import Any

from .calls import Call, Caller, Cell
from .hooks import Program
from .scenes import Scene
from .steps import Step

FOLDER = os.path.dirname(__file__) + os.sep


class Recorder:
    """Runs a parsed program once. `opening` is how things stood before its first step."""

    def __init__(self, tree: ast.Module, filename: str, flags: int = 0) -> None:
        self.steps: list[Step] = []
        self.opening = Scene()
        self._program, self._hooks = Program(tree), Hooks()
        self._code = self._program.compiled(filename, self._hooks, flags)

    def run(self, scope: dict[str, Any]) -> object:
        """Run the program, and return the value of its last statement if that is an expression."""
        hooks = self._hooks
        cell = hooks.cell = Cell(self._program, scope, hooks)
        self.steps, self.opening = cell.steps, cell.opening
        try:
            exec(self._code, scope)
        except BaseException as error:
            entry = error.__traceback__ and error.__traceback__.tb_next
            cell.fail(error, entry.tb_frame if entry else None)
            del entry
            raise
        else:
            cell.finish()
            return hooks.result
        finally:  # Autograd's nodes and unfinished generators may keep the compiled code, and so the hooks, for long.
            hooks.switch_off()
            cell.swapper.restore()


class Hooks:
    """What hooked code calls: see hooks.py. A frame that is not being recorded gets its values back and no more."""

    def __init__(self) -> None:
        self.switch_off()

    def switch_off(self) -> None:
        self.cell: Cell | None = None
        self.result: object = None
        self._recorded: dict[int, Caller] = {}  # By the id of the frame.

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Hooks, ()  # A function that is sent to another process runs unrecorded there.

    def start(self) -> None:
        assert self.cell is not None
        self._recorded[id(_getframe(1))] = self.cell

    def __enter__(self) -> None:
        frame = _getframe(1)
        if (caller := self._caller_with_room(frame)) and (function := caller.cell.swapper.function(frame.f_code)):
            call = Call(frame, function, caller)
            call.open()
            self._recorded[id(frame)] = call

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        frame = _getframe(1)
        call = self._recorded.pop(id(frame), None)
        if call is None or call.is_paused:
            return
        if error is None:
            call.finish()
        else:
            call.fail(error, frame)
            call.callers[0].failed_call = id(frame)

    def begin(self, number: int) -> None:
        if code := self._running_in(_getframe(1)):
            code.begin(number)

    def note(self, number: int, value: Any) -> Any:
        code = self._recorded.get(id(_getframe(1)))
        if code and not code.skipping:
            code.note(number, value)
        return value

    def keep(self, value: object) -> None:
        self.result = value

    def done(self, number: int, outcome: bool | None = None) -> None:
        if code := self._running_in(_getframe(1)):
            code.done(number, outcome)

    def iterate(self, number: int) -> None:
        if code := self._running_in(_getframe(1)):
            code.iterate(number)

    def ended(self, number: int) -> None:
        if code := self._running_in(_getframe(1)):
            code.ended(number)

    def caught(self) -> None:
        if code := self._running_in(frame := _getframe(1)):
            code.caught(frame)

    def returns(self, number: int, value: Any) -> Any:
        if code := self._running_in(_getframe(1)):
            code.hand_back(number, value)
        return value

    def yields(self, number: int, value: Any) -> Any:
        if code := self._running_in(_getframe(1)):
            code.hand_back(number, value)
            code.is_paused = True
        return value

    def _running_in(self, frame: FrameType) -> Caller | None:
        code = self._recorded.get(id(frame))
        if code is None or not code.is_paused:
            return code
        assert isinstance(code, Call)
        if caller := self._caller_with_room(frame):
            code.resume(caller, frame.f_lineno)
            return code
        del self._recorded[id(frame)]
        return None

    def _caller_with_room(self, frame: FrameType) -> Caller | None:
        """The nearest recorded frame above this one. Other threads have none, nor has what the trace itself calls."""
        above = frame.f_back if self.cell else None
        while above and not above.f_code.co_filename.startswith(FOLDER):
            caller = self._recorded.get(id(above))
            if caller and not caller.is_paused:  # One in `yield from` only passes values on.
                if caller.has_room_for_a_call():
                    return caller
                caller.miss_a_call()
                return None
            above = above.f_back
        return None
