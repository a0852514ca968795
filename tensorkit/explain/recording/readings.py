"""A tensor's first few numbers at one moment: quick enough to take at every operation, and holding no tensor."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.tensor import Tensor
from ...devices import CPU, META
from ...devices.gpu import OutOfMemoryError
from ..inspect.footprints import Array, device_name
from ..inspect.values import UNREADABLE, sample, short_text
from .transfers import uncounted

MOST_NUMBERS = 9


class Reading(NamedTuple):
    shape: tuple[int, ...]
    first: Sequence[Any]  # Row by row.
    flaw: str = ""  # "nan" or "inf" if a gradient has one anywhere, even beyond the first numbers.
    device: str = "cpu"

    @property
    def is_whole(self) -> bool:
        return len(self.first) == math.prod(self.shape)

    def __str__(self) -> str:
        """
        >>> print(Reading((2, 2), [1.0, 2.0, 3.0, 0.25]), Reading((50,), [1.0, 2.0, 3.0, 4.0], "nan"))
        [[1, 2], [3, 0.25]] [1, 2, 3, …] with nan
        """
        if self.device == "meta":
            return "unknown"
        words = [_number_text(number) for number in self.first]
        if not self.is_whole:
            return f"[{', '.join([*words[:3], '…'])}]" + (f" with {self.flaw}" if self.flaw else "")
        if not words:
            return "[]"
        for length in reversed(self.shape):
            words = [f"[{', '.join(words[start : start + length])}]" for start in range(0, len(words), length)]
        return words[0]


def _number_text(number: Any) -> str:
    if not isinstance(number, float):
        return str(number)
    return short_text(np.float64(number + 0.0)).removesuffix(".")  # Adding 0.0 turns -0.0 into 0.0.


def read(value: Array) -> Reading | None:
    """Read a tensor of either library, or a Python number. Anything else, such as a sparse tensor, gives None."""
    if isinstance(value, Tensor):
        if value._backend is META:
            return Reading(value._metadata.shape, [], device="meta")
        if value._backend is not CPU:
            first = _corner_on_host(value).flat[:MOST_NUMBERS].tolist()
            return Reading(value._array.shape, first, device=device_name(value))
        array = value._array
        return Reading(array.shape, array.flat[:MOST_NUMBERS].tolist() if array.ndim else [array.item()])
    if isinstance(value, int | float):
        return Reading((), [value])
    try:
        values = sample(value)
    except UNREADABLE:
        return None
    cells = list(values.cells())[:MOST_NUMBERS]
    leading = [cell for place, cell in enumerate(cells) if cell.index == np.unravel_index(place, values.shape)]
    return Reading(values.shape, [cell.text.removesuffix(".") for cell in leading])


def _corner_on_host(tensor: Tensor) -> Array:
    """A copy of the smallest corner of a GPU tensor that holds its first numbers."""
    wanted, corner = MOST_NUMBERS, []
    for size in reversed(tensor._array.shape):
        corner.append(slice(wanted))
        wanted = math.ceil(wanted / max(1, size))
    return tensor._backend.to_host(tensor._array[(*reversed(corner), ...)])


def read_gradient(grad: Tensor | None) -> Reading | None:
    reading = None if grad is None else read(grad)
    return reading._replace(flaw=flaw) if reading and grad is not None and (flaw := flaw_in(grad)) else reading


def flaw_in(tensor: Tensor) -> str:
    if tensor._backend is META:
        return ""
    array = tensor._array if tensor._backend is CPU else _extremes_on_host(tensor)
    if math.isfinite(array.item()) if array.size == 1 else np.isfinite(array).all():
        return ""
    return "nan" if np.isnan(array).any() else "inf"


def _extremes_on_host(tensor: Tensor) -> Array:
    """A nan or an inf shows in these two, and finding them takes next to none of the GPU's memory."""
    array = tensor._array
    with uncounted(), np.errstate(invalid="ignore"), contextlib.suppress(OutOfMemoryError):
        return np.array([array.min().item(), array.max().item()] if array.size else [])
    return np.empty(0)  # A full GPU must not make looking fail.


def added(readings: Sequence[Reading]) -> Reading:
    """The sum of readings of one shape."""
    flaws = {each.flaw for each in readings}
    first = [sum(column) for column in zip(*(each.first for each in readings), strict=True)]
    return Reading(readings[0].shape, first, max(flaws), readings[0].device)
