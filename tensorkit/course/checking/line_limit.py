"""Stopping an answer that never ends, with no thread, signal or subprocess.

Time alone cannot tell an endless loop from a slow computer. So a trace function counts the lines that the learner's
own code runs, which is the same number everywhere, and the clock matters only once there have been far too many.
"""

import dis
import functools
import inspect
import math
import time
import weakref
from collections.abc import Callable
from sys import gettrace, settrace, version_info
from types import CodeType, FrameType
from typing import Any, Self, TypeAlias

from ...errors.lines import STANDARD_LIBRARY

TraceFunction: TypeAlias = Callable[[FrameType, str, Any], Any]

# A right answer may be long-winded, so one that is over its limit still gets this long to finish.
CPU_SECONDS = 3
CLOCK_SECONDS = 20  # For a loop that mostly sleeps.

_PYTHONS_OWN = (STANDARD_LIBRARY, "<frozen", "<string>")


class Stopped(BaseException):
    """It is no `Exception`, so that an `except Exception` in the loop does not catch it."""


class LineLimit:
    """Counts the lines that `function` and its author's other code run in `with` blocks, and stops them at `most`."""

    def __init__(self, function: Callable[..., Any], most: float = math.inf, is_patient: bool = True) -> None:
        self.lines, self._most, self._is_patient = 0, most, is_patient
        self._cpu_deadline, self._clock_deadline = time.process_time() + CPU_SECONDS, time.monotonic() + CLOCK_SECONDS
        self._scope = getattr(inspect.unwrap(function), "__globals__", None)
        self._when_caught: weakref.finalize[..., Stopped] | None = None

    def __enter__(self) -> Self:
        self._debugger: Any = gettrace()
        settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        # Python removes a trace function that raises. Any other was put there by a `breakpoint()`, and is in use.
        if gettrace() in (self._on_call, None):
            settrace(self._debugger)
        if self._when_caught:
            self._when_caught.detach()
            raise Stopped  # Again, in case the answer caught it and returned.

    def _on_call(self, frame: FrameType, event: str, arg: Any) -> TraceFunction | None:
        """Python has room for one trace function, so this one passes every event on to a debugger's."""
        debugger: TraceFunction | None = None
        if self._debugger:
            debugger = self._debugger(frame, event, arg)
            settrace(self._on_call)  # That of coverage.py puts itself back whenever it is called.
        # A library's lines do not count: PyTorch runs millions when it makes its first optimizer.
        if frame.f_globals is not self._scope and _is_a_librarys(frame):
            return debugger
        is_silent = _has_silent_loop(frame.f_code)
        if is_silent:
            frame.f_trace_opcodes = True

        def on_event(frame: FrameType, event: str, arg: Any) -> TraceFunction:
            nonlocal debugger
            is_own_event = is_silent and event == "opcode"
            if debugger and not is_own_event:
                debugger = debugger(frame, event, arg) or debugger
            if event == "line" or is_own_event:
                self.lines += 1
                if self.lines > self._most and (not self._is_patient or self._is_out_of_time()):
                    raise self._stop(frame, on_event)
            return on_event

        return on_event

    def _is_out_of_time(self) -> bool:
        return time.process_time() >= self._cpu_deadline or time.monotonic() >= self._clock_deadline

    def _stop(self, frame: FrameType, on_event: TraceFunction) -> Stopped:
        """A bare `except:` catches even this. But that frees it, and then tracing resumes, outside the `try`."""

        def resume() -> None:
            frame.f_trace = on_event
            settrace(self._on_call)

        stopped = Stopped()
        if self._when_caught:
            self._when_caught.detach()
        self._when_caught = weakref.finalize(stopped, resume)
        return stopped


@functools.lru_cache(maxsize=256)
def _has_silent_loop(code: CodeType) -> bool:
    """Python 3.11 makes `while True: pass` a jump to itself, and reports no line for that."""
    return version_info < (3, 12) and any(
        step.opname == "JUMP_BACKWARD" and step.argval == step.offset for step in dis.get_instructions(code)
    )


def _is_a_librarys(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_ours = str(frame.f_globals.get("__name__")).startswith("tensorkit")
    return is_ours or file.startswith(_PYTHONS_OWN) or "site-packages" in file or "dist-packages" in file
