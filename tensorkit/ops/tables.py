"""Arrays that follow from an operation's plan alone, such as the indices that reflect an edge."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..core.metadata import Metadata
from ..core.op import Op
from ..devices import CPU, Backend
from ..hints import Array, Namespace

_MOST_KEPT = 16384  # bytes. Beside the work on a larger table, making it again costs little.


class table:
    """Like `cached_property`, for a method that makes an array or a tuple of them. Nothing may write to those.

    A plan outlives its tensors, so it keeps only small tables, and none in a GPU's memory.
    """

    def __init__(self, make: Callable[[Any, Namespace], Array]) -> None:
        self.make = make

    def __get__(self, op: Op | None, owner: type) -> Any:
        if op is None:
            return self
        made = self.make(op, op.backend.xp)
        arrays = made if isinstance(made, tuple) else (made,)
        if op.backend is CPU and sum(each.nbytes for each in arrays) <= _MOST_KEPT:
            setattr(op, self.make.__name__, made)
        return made


class FromTable(Op):
    """Makes a tensor of a subclass's table, `values`."""

    metadata: Metadata
    is_predictable = True

    def choose_backend(self) -> Backend:
        return self.metadata.backend

    def rule(self) -> Metadata:
        return self.metadata

    @table
    def values(self, xp: Namespace) -> Array:
        raise NotImplementedError

    def forward(self, xp: Namespace) -> Array:
        return self.values.copy()
