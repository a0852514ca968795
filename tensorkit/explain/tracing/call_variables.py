"""The variables of one call to a function, and the callers' names for the same memory."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from ..inspect.footprints import Array
from ..inspect.naming import look_up
from ..wording import full_stopped, listed
from .functions import Function
from .snapshots import OWNED, Numbering, Sighting, Watcher, is_a_callers, root_of

MOST_CALLERS_NAMES = 12
MOST_PARAMETERS = 4  # In a sentence.


class CallWatcher(Watcher):
    """A caller's `x` is not the function's `x`, so it goes by a name such as "the cell's x"."""

    def __init__(self, frame: FrameType, function: Function, numbering: Numbering) -> None:
        code = frame.f_code
        self._frame, self._function = frame, function
        self._globals = [name for name in function.program.outer_names if name not in code.co_freevars]
        self._buffers: set[int] = set()  # All that the function's own names have led to.
        self.callers: list[tuple[str, Watcher]] = []  # Each with its title, the nearest first.
        own = [*code.co_varnames, *code.co_cellvars, *code.co_freevars]
        super().__init__({}, [*(name for name in own if name != "__class__"), *self._globals], numbering)

    @property
    def scope(self) -> Mapping[str, Any]:
        everywhere = self._frame.f_globals
        return {**{name: everywhere[name] for name in self._globals if name in everywhere}, **self._frame.f_locals}

    def _sightings(self, arrays: dict[str, Array]) -> dict[str, Sighting]:
        """The callers' names are added to `arrays`."""
        names = {name: seen for name, array in arrays.items() if (seen := self.see(array))}
        self._buffers.update(seen.buffer for seen in names.values())
        # Beside `self.fc.weight`, it would only clutter the picture to add `model.fc.weight`.
        members = {seen.number for name, seen in names.items() if name != root_of(name)}
        for name, array, seen in islice(self._callers_names(members), MOST_CALLERS_NAMES):
            arrays[name], names[name] = array, seen
        _, caller = self.callers[0]
        self.numbering.forget_newer_objects(caller.latest.newest, but=names.values())
        return names

    def _callers_names(self, members: set[int]) -> Iterator[tuple[str, Array, Sighting]]:
        for title, watcher in self.callers:
            for name, was in watcher.latest.names.items():
                is_repeat = name != root_of(name) and was.number in members
                if was.buffer in self._buffers and not is_repeat and self._is_its_own(name, watcher):
                    now = self.see(array := look_up(name, watcher.scope))
                    if now and now.buffer in self._buffers:
                        yield f"{title}{OWNED}{name}", array, now

    def _is_its_own(self, name: str, caller: Watcher) -> bool:
        """Not if it is a global variable, which already has a name here or will get one from the cell."""
        if isinstance(caller, CallWatcher):
            return not caller._is_from_outside(name)
        return root_of(name) not in self._globals or caller.scope is not self._frame.f_globals

    def parameters(self) -> list[str]:
        arguments = inspect.getargs(self._frame.f_code)
        return [*arguments.args, *filter(None, [arguments.varargs, arguments.varkw])]

    def about_parameters(self, storage: Callable[[int], str]) -> str:
        """Says what the function was given. Call it just after the first snapshot."""
        parameters, scope = self.parameters(), self.scope
        tensors = [name for name in self.latest.names if name.partition("[")[0] in parameters and "." not in name]
        numbers = [f"{name} = {scope[name]}" for name in parameters if is_short_number(scope.get(name))]
        called = f"{self._function.name} is called{' with ' if numbers else ''}{listed(numbers, MOST_PARAMETERS)}"
        sentences = [self._about_parameter(name, storage) for name in tensors[:MOST_PARAMETERS]]
        return " ".join([full_stopped(called), *sentences])

    def _about_parameter(self, name: str, storage: Callable[[int], str]) -> str:
        seen = self.latest.names[name]
        theirs = [other for other in self.latest.names_on(seen.buffer) if self._is_from_outside(other)]
        if same := [other for other in theirs if self.latest.names[other].number == seen.number]:
            return f"Its {name} is the same object as {same[0]}, not a copy."
        return f"Its {name} reads {storage(seen.buffer)}{f', shared with {listed(theirs, 3)}' if theirs else ''}."

    def _is_from_outside(self, name: str) -> bool:
        return is_a_callers(name) or root_of(name) in self._globals


def is_short_number(value: Any) -> bool:
    return type(value) in (bool, float, np.float64) or (type(value) is int and abs(value) < 10**20)
