"""The operations of one call, with a number for every element that they read or make.

The numbers lie in a shadow of each storage. So a view has the numbers of the elements that it shows, and a write
through one view is seen through all the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..inspect.footprints import footprint
from ..inspect.operands import Numbers, numbers_of
from ..recording.nested import instances_in, replaced
from ..recording.tape import Slot
from .randomness import States


@dataclass(frozen=True)
class Snapshot:
    """A tensor at one moment."""

    values: Numbers
    ids: Numbers  # The number of each element, in the same shape.
    device: Any


@dataclass
class Step:
    """One call of the library. Its tensors have been replaced by slots."""

    name: str
    func: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    grad_enabled: bool
    operands: list[Snapshot]  # One for each slot in the arguments.
    returned: list[Slot] = field(default_factory=list)
    # The elements that it computed: those of the operands at `written`, then those of the results at `new`.
    made: list[Snapshot] = field(default_factory=list)
    written: list[int] = field(default_factory=list)
    new: list[int] = field(default_factory=list)
    random_states: States = field(default_factory=list)  # Of the generators that it drew from, before it did.

    def call(self, tensors: Sequence[Any]) -> Any:
        """Run it again on other operands."""
        remaining = iter(tensors)
        args, kwargs = replaced((self.args, self.kwargs), Slot, lambda _: next(remaining))
        for set_state, state in self.random_states:
            set_state(state)
        return self.func(*args, **kwargs)

    def setting(self, position: int, name: str, default: Any = None) -> Any:
        """An argument that may have been given by position or by name."""
        return self.args[position] if position < len(self.args) else self.kwargs.get(name, default)

    @property
    def slots(self) -> list[Slot]:
        return all_in((self.args, self.kwargs), Slot)

    @property
    def constants(self) -> list[float]:
        """The plain numbers among its arguments."""
        numbers = instances_in((self.args, self.kwargs), int | float | np.number, 2)
        return [number for number in numbers if not isinstance(number, bool)]


def all_in(nest: Any, kind: Any) -> list[Any]:
    """The instances of `kind`, in the order in which `replaced` meets them."""
    found: list[Any] = []
    replaced(nest, kind, found.append)
    return found


def flat(arrays: Sequence[Numbers], dtype: type) -> Numbers:
    """All their elements in one row."""
    return np.concatenate([np.empty(0, dtype), *(array.ravel().astype(dtype) for array in arrays)])


def values_of(tensor: Any) -> Numbers:
    """A copy of the values. Those of bfloat16 are widened, since NumPy cannot calculate with them."""
    values = np.array(numbers_of(tensor), order="C")
    return values.astype(np.float32) if values.dtype.name == "bfloat16" else values


def own_values(tensor: Any) -> Numbers:
    """Quicker, but only for a tensor of our own: `numpy()` stops a storage from ever growing."""
    try:
        values: Numbers = tensor.numpy()
    except (TypeError, RuntimeError):
        return values_of(tensor)
    return values


class Shadow:
    """Which number each place in memory holds now."""

    def __init__(self) -> None:
        self.count = 0
        self.numbered: list[Snapshot] = []  # In the order of their numbers.
        self._storages: dict[tuple[str, int], Numbers] = {}
        self._dtypes: dict[tuple[str, int], str] = {}
        self._kept: list[Any] = []  # A freed storage's address would be used again.
        self._picked: dict[int, Numbers] = {}

    def knows(self, tensor: Any) -> bool:
        place = footprint(tensor)
        key = place.device, place.storage.start
        if place.storage and self._dtypes.get(key, place.dtype) != place.dtype:
            raise TypeError("One storage is read as two dtypes.")
        return bool(place.storage) and key in self._storages

    def read(self, tensor: Any) -> Snapshot:
        ids = self._picked[id(tensor)] if self.is_picked(tensor) else self._ids(tensor).copy()
        return Snapshot(values_of(tensor), ids, tensor.device)

    def write(self, tensor: Any) -> Snapshot:
        """Give new numbers to the elements of this tensor."""
        if self.knows(tensor):
            self._picked.clear()
        snapshot = self._number(tensor)
        self._ids(tensor)[...] = snapshot.ids
        return snapshot

    def pick(self, view: Any) -> Snapshot:
        """Give new numbers to a view but not to its base: `x[i]` depends on the tensor `i`, and `x` does not."""
        snapshot = self._number(view)
        self._picked[id(view)] = snapshot.ids
        return snapshot

    def is_picked(self, tensor: Any) -> bool:
        return id(tensor) in self._picked

    def _number(self, tensor: Any) -> Snapshot:
        values = values_of(tensor)
        if values.dtype.kind == "c":
            raise TypeError("Complex numbers are not followed.")
        ids = np.arange(self.count, self.count + values.size, dtype=np.int64).reshape(values.shape)
        self.count += values.size
        self.numbered.append(Snapshot(values, ids, tensor.device))
        self._kept += [tensor, tensor.untyped_storage()]
        return self.numbered[-1]

    def _ids(self, tensor: Any) -> Numbers:
        place = footprint(tensor)
        if 0 in place.shape:
            return np.empty(place.shape, np.int64)
        length = len(place.storage) // place.itemsize
        key = place.device, place.storage.start
        if key not in self._storages:
            self._storages[key], self._dtypes[key] = np.zeros(length, np.int64), place.dtype
        ids = self._storages[key]
        strides = [stride * ids.itemsize for stride in tensor.stride()]
        return np.ndarray(place.shape, np.int64, ids, tensor.storage_offset() * ids.itemsize, strides)
