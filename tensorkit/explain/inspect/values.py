"""Reading numbers straight from memory, and choosing which to show when there are too many.

No tensor operation runs here, so no graph, version or hook can notice.
"""

import ctypes
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...core.storage import UntypedStorage
from ..wording import subscripted
from .footprints import Array, Footprint, Index, footprint, is_array

LINE_WIDTH = 80  # Characters, counting two of padding for each cell.
MOST_COLUMNS, MOST_ROWS, MOST_BLOCKS = 16, 8, 6
MOST_CELLS_OF_A_GLIMPSE = 36
OUTSIDE = "This tensor or array reaches outside its storage, so its values cannot be read safely."
UNREADABLE = (TypeError, ValueError, RuntimeError)  # What `require_readable` can raise.


@dataclass(frozen=True)
class Cell:
    index: Index
    text: str  # Short enough to draw.
    exact: str  # Every digit.


@dataclass(frozen=True)
class Block:
    """The matrix at `prefix`, which indexes all axes but the last two. None stands for rows or cells left out."""

    prefix: Index
    rows: tuple[tuple[Cell | None, ...] | None, ...]


@dataclass(frozen=True)
class Sample:
    """All of a small tensor's values, or the corners of a big one. None stands for blocks left out."""

    shape: tuple[int, ...]
    blocks: tuple[Block | None, ...]

    def cells(self) -> Iterator[Cell]:
        return (cell for block in self.blocks if block for row in block.rows if row for cell in row if cell)

    @cached_property
    def drawn(self) -> int:
        return sum(1 for _ in self.cells())

    @property
    def is_whole(self) -> bool:
        return self.drawn == math.prod(self.shape)


def sample(array: Array, name: str = "the value", most_cells: float = math.inf) -> Sample:
    """Read as many of the values as a picture can hold. `name` is what an error will call the array."""
    place = require_readable(array, name)
    values = _read(array, place, (MOST_BLOCKS, MOST_ROWS, MOST_COLUMNS))
    columns = columns_that_fit(values)
    if values.drawn > most_cells:
        return _read(array, place, (2, 4, min(4, columns)))
    if columns < min([MOST_COLUMNS, *place.shape[-1:]]):
        return _read(array, place, (MOST_BLOCKS, MOST_ROWS, columns))
    return values


def glimpse(array: Array) -> Sample:
    """Like `sample`, for a picture with little room."""
    place = footprint(array)
    return sample(array) if math.prod(place.shape) <= MOST_CELLS_OF_A_GLIMPSE else _read(array, place, (2, 3, 3))


def columns_that_fit(*samples: Sample) -> int:
    """Long numbers leave room for fewer columns."""
    return LINE_WIDTH // (max((len(cell.text) for each in samples for cell in each.cells()), default=0) + 2)


def _read(array: Array, place: Footprint, most: tuple[int, int, int]) -> Sample:
    return excerpt(place.shape, lambda indices: [number_at(array, place, place.address_of(i)) for i in indices], most)


def excerpt(shape: tuple[int, ...], read: Callable[[list[Index]], Iterable[Any]], most: tuple[int, int, int]) -> Sample:
    """A sample with at `most` so many matrices, rows and columns. The values need not be in any memory.

    `read` is asked once, for just the elements that are drawn.
    """
    if 0 in shape:
        return Sample(shape, ())
    *leading, height, width = (1,) * (2 - len(shape)) + shape
    positions = _ends(math.prod(leading), most[0], keep=2)
    prefixes = [None if at is None else unravel(at, tuple(leading)) for at in positions]
    rows, columns = _ends(height, most[1]), _ends(width, most[2])

    def index(prefix: Index, i: int, j: int) -> Index:
        return (*prefix, i, j)[max(0, 2 - len(shape)) :]

    indices = [
        index(prefix, i, j)
        for prefix in prefixes
        for i in rows
        for j in columns
        if prefix is not None and i is not None and j is not None
    ]
    cells = {at: Cell(at, short_text(n), str(n)) for at, n in zip(indices, read(indices), strict=True)}

    def block(prefix: Index) -> Block:
        def row(i: int) -> tuple[Cell | None, ...]:
            return tuple(None if j is None else cells[index(prefix, i, j)] for j in columns)

        return Block(prefix, tuple(None if i is None else row(i) for i in rows))

    return Sample(shape, tuple(None if prefix is None else block(prefix) for prefix in prefixes))


def unravel(position: int, shape: tuple[int, ...]) -> Index:
    """The index of the element that is read after `position` others."""
    return tuple(position // math.prod(shape[dim + 1 :]) % size for dim, size in enumerate(shape))


def _ends(length: int, most: int, keep: int = 4) -> list[int | None]:
    """Every position along an axis or, if there are more than `most`, the first few and the last."""
    if length <= most:
        return list(range(length))
    return [*range(max(1, min(keep, most) - 1)), None, length - 1]


def number_at(array: Array, place: Footprint, address: int) -> Any:
    return decode(read_bytes(array, place, address, place.itemsize), array, place)


def read_bytes(array: Array, place: Footprint, address: int, count: int) -> bytes:
    """Copy `count` bytes out of the buffer behind `array`."""
    if address < place.storage.start or address + count > place.storage.stop:
        raise ValueError(OUTSIDE)
    if place.device == "cpu":
        return ctypes.string_at(address, count)
    storage, start = array.untyped_storage(), address - place.storage.start
    if isinstance(storage, UntypedStorage):  # The back end's own copy is not one of the learner's transfers.
        return storage._backend.to_host(storage._bytes[start : start + count]).tobytes()
    return bytes(storage[start : start + count].tolist())


def decode(raw: bytes, array: Array, place: Footprint) -> Any:
    """The NumPy scalar that these bytes stand for in the dtype of `array`."""
    if place.dtype == "bfloat16":  # The upper half of a float32.
        return (np.frombuffer(raw, np.uint16).astype(np.uint32) << 16).view(np.float32)[0]
    return np.frombuffer(raw, array.dtype if isinstance(array, np.ndarray) else place.dtype)[0]


def number_type(dtype: str) -> np.dtype[Any]:
    """The NumPy dtype that holds the numbers of the dtype with this name."""
    return np.dtype("float32" if dtype == "bfloat16" else dtype)


def short_text(number: Any) -> str:
    """Integers in full, and floats to four figures with a point that marks them as floats.

    >>> [short_text(np.float32(x)) for x in (2, 1 / 3, 12345, 1e20, "nan")]
    ['2.', '0.3333', '12345.', '1e+20', 'nan']
    """
    if isinstance(number, np.complexfloating):
        return f"{complex(number):.3g}"
    if not isinstance(number, np.floating) and type(number).__name__ != "bfloat16":
        return str(number)
    value = float(number)
    if abs(value) < 1e6 and value.is_integer():
        return f"{value:.0f}."
    text = f"{value:.4g}"
    # 1.00001 is not 1, and must not look it.
    return f"{value:#.4g}".replace(".e", "e") if text.lstrip("-").isdigit() else text


def values_text(values: Sample) -> str:
    """The values on one line. Beyond two axes, each matrix follows its index."""
    matrices = []
    for block in values.blocks:
        if block is None:
            matrices.append("...")
            continue
        rows = [f"[{', '.join(cell.text if cell else '...' for cell in row)}]" if row else "..." for row in block.rows]
        text = f"[{', '.join(rows)}]" if len(values.shape) > 1 else rows[0] if values.shape else rows[0][1:-1]
        matrices.append(f"{subscripted('at ', block.prefix)} {text}" if block.prefix else text)
    return ", ".join(matrices) or "[]"


def is_readable(value: object) -> bool:
    try:
        return is_array(value) and bool(require_readable(value))
    except UNREADABLE:
        return False


def require_readable(array: Array, name: str = "the value") -> Footprint:
    """Locate `array` in memory, or say why its numbers cannot be read."""
    place = footprint(array, name)
    try:
        is_numeric = number_type(place.dtype).kind in "biufc"
    except TypeError:
        is_numeric = False
    if not is_numeric:
        raise TypeError(f"Only booleans and ordinary numbers can be shown, but {name} has dtype {array.dtype}.")
    for flag in ("conj", "neg"):  # PyTorch can put off these two operations, and then memory holds the wrong sign.
        if hasattr(type(array), f"is_{flag}") and getattr(array, f"is_{flag}")():
            raise TypeError(f"The values of {name} are not yet in memory. Call .resolve_{flag}() on it first.")
    if place.reaches_outside():
        raise ValueError(OUTSIDE)
    return place
