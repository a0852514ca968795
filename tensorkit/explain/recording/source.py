"""What the parts of one library's recording share: the run, the windows, and the records of its live objects."""

from __future__ import annotations

import contextlib
import functools
import itertools
import weakref
from collections.abc import Callable, Iterator
from threading import get_ident
from typing import Any

from .nested import ByIdentity
from .places import current_place, current_stack
from .run import AnyEvent, ModuleCall, Run, Value
from .tape import Tape
from .values import Values
from .windows import Windows

_clock = itertools.count()


class Source:
    """`library` is the module tensorkit or torch."""

    def __init__(self, library: Any, run: Run, windows: Windows) -> None:
        self.library, self.run, self.windows = library, run, windows
        self.values = Values(library, run)
        self.tape = Tape(library)
        self.undo = contextlib.ExitStack()
        self.thread: int | None = get_ident()  # Only this one is recorded.
        self.is_busy = False  # What the library does now is our own work, or part of something already recorded.
        self.is_stepping = self.has_stepped = False
        self.last_updated: weakref.ref[Any] | None = None  # By hand.
        self.arrays: ByIdentity[Value] = ByIdentity()  # NumPy's views of tensors.
        self.call: ModuleCall | None = None
        self.iteration = Iteration()
        self.iterations: weakref.WeakSet[Iteration] = weakref.WeakSet()
        self.is_sampling = False  # The layers are being measured, which needs operations heard outside a window too.
        self.after_operation: Callable[..., None] | None = None
        self.after_pass: Callable[..., None] | None = None
        self.after_step: Callable[..., None] | None = None
        self.mode: Any = None
        self.has_mode, self._other_modes = False, 0

    @property
    def is_listening(self) -> bool:
        return not self.is_busy and self.thread == get_ident()

    def event(self, kind: type[AnyEvent], is_kept: bool = True, **fields: Any) -> AnyEvent:
        run = self.run
        event = kind(
            time=next(_clock),
            stack=current_stack(),
            passes=run.passes,
            updates=run.updates,
            window=self.windows.number,
            **fields,
        )
        if is_kept and self.windows.is_open:
            run.events.append(event)
        return event

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        was_busy, self.is_busy = self.is_busy, True
        try:
            yield
        finally:
            self.is_busy = was_busy

    def look(self, read: Callable[..., Any], *args: Any) -> Any:
        """Do our own reading, unheard. Whatever goes wrong in it is reported, and must not stop the program."""
        was_busy, self.is_busy = self.is_busy, True
        try:
            return read(*args)
        except Exception as error:
            self.run.note_gap(f"Part of the run could not be recorded: {type(error).__name__}: {error}".split("\n")[0])
            return None
        finally:
            self.is_busy = was_busy

    @contextlib.contextmanager
    def without_mode(self) -> Iterator[None]:
        """Like `busy`, but quicker for many small calls: our mode would be offered each of them, and pass it on."""
        had_mode = self.has_mode
        self.set_mode(False)
        try:
            with self.busy():
                yield
        finally:
            self.set_mode(had_mode)

    def wrap(self, owner: Any, name: str, around: Callable[..., Any]) -> None:
        """Until the recording ends, a call of this function or method becomes `around(original, ...)`."""
        original = getattr(owner, name)

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if self.is_busy or self.thread != get_ident():
                return original(*args, **kwargs)
            return around(original, *args, **kwargs)

        self.replace(owner, name, wrapper)

    def wrap_while_hearing(self, owner: Any, name: str, around: Callable[..., Any]) -> None:
        """Like `wrap`, for what runs at every step and is of interest only while operations are heard."""
        original = getattr(owner, name)

        def wrapper(*args: Any, **kwargs: Any) -> Any:
            if (self.windows.is_open or self.has_mode) and self.is_listening:
                return around(original, *args, **kwargs)
            return original(*args, **kwargs)

        self.replace(owner, name, wrapper)

    def replace(self, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
        """Like `wrap`, for a wrapper that asks `is_listening` and calls the original itself."""
        stored, was_own = vars(owner).get(name), name in vars(owner)
        functools.update_wrapper(wrapper, getattr(owner, name))
        setattr(owner, name, staticmethod(wrapper) if isinstance(stored, staticmethod) else wrapper)
        if was_own:
            self.undo.callback(setattr, owner, name, stored)
        else:
            self.undo.callback(delattr, owner, name)

    def notice_line(self) -> None:
        """Watch what follows, if the learner's running line has not done this before."""
        self.windows.notice(current_place())
        self.follow_windows()

    def follow_windows(self) -> None:
        """Even a mode that does nothing slows every operation, so ours is there only while a window is open."""
        if (is_wanted := self.windows.is_open or self.is_sampling) != self.has_mode:
            self.set_mode(is_wanted)

    def set_mode(self, is_wanted: bool) -> None:
        if is_wanted == self.has_mode:
            return
        # Modes are a stack. Ours must not come or go in the middle of a block of the learner's own.
        stack = self.library.overrides._get_current_function_mode_stack()
        if is_wanted and len(stack) <= self._other_modes:
            self.mode.__enter__()
            self.has_mode = True
        elif not is_wanted and stack and stack[-1] is self.mode:
            self.mode.__exit__(None, None, None)
            self.has_mode, self._other_modes = False, len(stack) - 1

    def install_mode(self, mode: Any) -> None:
        self.mode, self._other_modes = mode, len(self.library.overrides._get_current_function_mode_stack())
        self.set_mode(True)
        self.undo.callback(self.set_mode, False)


class Iteration:
    """Each node made between two backward passes holds the same one of these, which so lives as long as any does."""
