"""Putting random generators back, so that an operation draws the same numbers again and looking changes nothing."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..inspect.operands import numbers_of

States: TypeAlias = list[tuple[Callable[[Any], Any], Any]]  # How to set a generator's state, and the state.


class Generators:
    """The generators that a function may have drawn from so far."""

    def __init__(self, library: Any) -> None:
        self._library = library
        self._getters: dict[object, Callable[[], Any]] = {}
        self._first: States = []
        self._add("cpu", library.get_rng_state, library.set_rng_state)

    def notice(self, devices: Iterable[Any], generator: Any) -> None:
        """An operation is about to run on these devices, perhaps with a generator of its own."""
        for device in map(self._library.device, devices):
            module: Any = getattr(self._library, device.type, None)
            if device.type != "cpu" and hasattr(module, "get_rng_state") and module.is_available():
                get_state = partial(module.get_rng_state, device)
                self._add(str(device), get_state, partial(module.set_rng_state, device=device))
        if generator is not None:
            self._add(id(generator), generator.get_state, generator.set_state)

    def _add(self, key: object, get_state: Callable[[], Any], set_state: Callable[[Any], Any]) -> None:
        if key not in self._getters:
            self._getters[key] = get_state
            self._first.append((set_state, get_state()))

    def states(self) -> States:
        pairs = zip(self._first, self._getters.values(), strict=True)
        return [(set_state, get_state()) for (set_state, _), get_state in pairs]

    def moved_since(self, before: States) -> States:
        """Those of the earlier states that no longer hold."""
        pairs = zip(before, self.states(), strict=True)
        return [old for old, new in pairs if not np.array_equal(numbers_of(old[1]), numbers_of(new[1]))]

    def put_back(self) -> None:
        for set_state, state in reversed(self._first):  # "cuda" and "cuda:0" are one generator, and the first counts.
            set_state(state)
