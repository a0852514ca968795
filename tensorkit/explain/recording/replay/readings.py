"""A tensor's numbers at one moment: a copy if there is room for one, and otherwise their range. It holds no tensor."""

import contextlib
import functools
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ....core.tensor import Tensor
from ....devices import CPU, META
from ....devices.gpu import OutOfMemoryError
from ...inspect.footprints import Array, device_name
from ...inspect.values import short_text
from ..transfers import uncounted

MOST_WRITTEN = 12  # Numbers in a sentence.
ALWAYS_COPIED = 2048
MOST_COPIED = 2_000_000  # Of one tensor.
MOST_FETCHED = 16_384  # From a GPU.


class Extent(NamedTuple):
    low: float = math.nan  # Of the finite numbers. It is nan if there are none, or if that is not known.
    high: float = math.nan
    flaw: str = ""  # "nan" or "inf" if there is one anywhere.


@dataclass(frozen=True, eq=False)
class Reading:
    shape: tuple[int, ...]
    numbers: Array | None = None
    measured: Extent | None = None  # In place of the numbers.
    device: str = "cpu"

    @functools.cached_property
    def extent(self) -> Extent:
        return self.measured or (Extent() if self.numbers is None else _extent_of(self.numbers))

    @property
    def flaw(self) -> str:
        return self.extent.flaw

    @property
    def is_whole(self) -> bool:
        """Whether its text has every number."""
        return self.numbers is not None and self.numbers.size <= MOST_WRITTEN

    @functools.cached_property
    def text(self) -> str:
        """
        >>> print(Reading((2, 2), np.array([[1, 2], [3, 0.25]])), Reading((50,), np.arange(50.0)))
        [[1, 2], [3, 0.25]] (min 0, max 49)
        """
        if self.numbers is not None and self.is_whole:
            return _nested_text(self.numbers.tolist())
        low, high, flaw = self.extent
        if math.isnan(low):
            return f"(…) with {flaw}" if flaw else "unknown"
        if low == high and not flaw:
            return f"[{f'{number_text(low)}, ' * 3}…]"
        return f"(min {number_text(low)}, max {number_text(high)})" + (f" with {flaw}" if flaw else "")

    def __str__(self) -> str:
        return self.text


def number_text(number: Any) -> str:
    if not isinstance(number, float):
        return str(number)
    return short_text(np.float64(number + 0.0)).removesuffix(".")  # Adding 0.0 turns -0.0 into 0.0.


def _nested_text(numbers: Any) -> str:
    return f"[{', '.join(map(_nested_text, numbers))}]" if isinstance(numbers, list) else number_text(numbers)


def _extent_of(array: Array) -> Extent:
    if not array.size:
        return Extent()
    with np.errstate(invalid="ignore"):
        low, high = array.min().item(), array.max().item()
    if math.isfinite(low) and math.isfinite(high):
        return Extent(low, high)
    flaw = "nan" if math.isnan(low) else "inf"
    finite = array[np.isfinite(array)] if isinstance(array, np.ndarray) else np.empty(0)
    return _extent_of(finite)._replace(flaw=flaw)


class Allowance:
    """Room for copies, counted in numbers. Once it is used up, only small tensors are copied."""

    def __init__(self, room: int) -> None:
        self.room = room

    def read(self, value: Array) -> Reading:
        reading = read(value, max(ALWAYS_COPIED, min(self.room, MOST_COPIED)))
        self.room -= 0 if reading.numbers is None else reading.numbers.size
        return reading

    def read_gradient(self, grad: Array | None) -> Reading | None:
        return None if grad is None else self.read(grad)


def read(value: Array, most: int = ALWAYS_COPIED) -> Reading:
    """Read a tensor of either library, or a Python number. Its numbers are copied if there are at most `most`."""
    if isinstance(value, int | float):
        return Reading((), np.array(value))
    if not isinstance(value, Tensor):
        return _read_from_pytorch(value, most)
    if value._backend is META:
        return Reading(value._metadata.shape, device="meta")
    if value._backend is CPU:
        return _read_array(value._array, most)
    array, device = value._array, device_name(value)
    with uncounted(), contextlib.suppress(OutOfMemoryError):  # A full GPU must not make looking fail.
        if array.size > min(most, MOST_FETCHED):
            return Reading(array.shape, None, _extent_of(array), device)
        return Reading(array.shape, _copy(value._backend.to_host(array)), None, device)
    return Reading(array.shape, device=device)


def _copy(array: Array) -> Array:
    return np.array(array, np.float32 if array.dtype.kind == "V" else None, order="C")  # "V" is bfloat16.


def _read_array(array: Array, most: int) -> Reading:
    return Reading(array.shape, _copy(array)) if array.size <= most else Reading(array.shape, None, _extent_of(array))


def _read_from_pytorch(tensor: Array, most: int) -> Reading:
    """The numbers of a sparse, nested, complex or meta tensor are unknown."""
    pytorch = sys.modules["torch"]
    with pytorch._C.DisableTorchFunction():
        shape, device = () if tensor.is_nested else tuple(tensor.shape), str(tensor.device)
        if tensor.layout != pytorch.strided or tensor.is_nested or tensor.is_complex() or tensor.is_meta:
            return Reading(shape, device=device)
        with contextlib.suppress(RuntimeError, BufferError, TypeError):
            plain = tensor.detach().resolve_neg()
            if plain.numel() > (most if device == "cpu" else min(most, MOST_FETCHED)):
                low, high = plain.min().item(), plain.max().item()
                ends = _extent_of(np.array([low, high]))
                return Reading(shape, None, Extent(flaw=ends.flaw) if ends.flaw else ends, device)
            plain = plain.float() if plain.dtype == pytorch.bfloat16 else plain
            return Reading(shape, _copy(np.from_dlpack(plain.cpu())), None, device)
        return Reading(shape, device=device)


def added(readings: Sequence[Reading | None]) -> Reading | None:
    """The sum of readings of one shape, or None if it is not known."""
    if len(readings) == 1:
        return readings[0]
    known = [each for each in readings if each and each.numbers is not None]
    if len(known) < len(readings) or len({each.shape for each in known}) != 1:
        return None
    with np.errstate(all="ignore"):
        total = functools.reduce(np.add, [np.asarray(each.numbers) for each in known])
    return Reading(known[0].shape, np.asarray(total), None, known[0].device)
