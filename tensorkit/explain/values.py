"""Reading numbers straight from memory, and choosing which to show when there are too many.

No tensor operation runs here, so no graph, version or hook can notice.
"""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..storage import UntypedStorage
from .footprints import Array, Footprint, Index, footprint
from .wording import subscripted

LINE_WIDTH = 80  # Characters, counting two of padding for each cell.
MOST_COLUMNS, MOST_ROWS, MOST_BLOCKS = 16, 8, 6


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

    @property
    def drawn(self) -> int:
        return sum(1 for _ in self.cells())

    @property
    def is_whole(self) -> bool:
        return self.drawn == math.prod(self.shape)


def sample(array: Array, name: str = "the value", most_cells: float = math.inf) -> Sample:
    """Read as many of the values as a picture can hold. `name` is what an error will call the array."""
    place = footprint(array, name)
    require_plain_numbers(array, place, name)
    if 0 in place.shape:
        return Sample(place.shape, ())
    values = _read(array, place, MOST_BLOCKS, MOST_ROWS, MOST_COLUMNS)
    columns_that_fit = LINE_WIDTH // (max(len(cell.text) for cell in values.cells()) + 2)
    if values.drawn > most_cells:
        return _read(array, place, 2, 4, min(4, columns_that_fit))
    if columns_that_fit < MOST_COLUMNS:
        return _read(array, place, MOST_BLOCKS, MOST_ROWS, columns_that_fit)
    return values


def glimpse(array: Array, most_cells: int = 36) -> Sample:
    """Like `sample`, for a picture with little room: a tensor of more than `most_cells` is cut to its corners."""
    place = footprint(array)
    return sample(array) if math.prod(place.shape) <= most_cells else _read(array, place, 2, 3, 3)


def _read(array: Array, place: Footprint, most_blocks: int, most_rows: int, most_columns: int) -> Sample:
    *leading, height, width = (1,) * (2 - len(place.shape)) + place.shape

    def cell(index: Index) -> Cell:
        index = index[len(index) - len(place.shape) :]  # Drop the axes that padded the shape to a matrix.
        number = decode(read_bytes(array, place, place.address_of(index), place.itemsize), array, place)
        return Cell(index, short_text(number), str(number))

    def row(prefix: Index) -> tuple[Cell | None, ...]:
        return tuple(None if j is None else cell((*prefix, j)) for j in _ends(width, most_columns))

    def block(position: int) -> Block:
        prefix = tuple(int(i) for i in np.unravel_index(position, leading))
        return Block(prefix, tuple(None if i is None else row((*prefix, i)) for i in _ends(height, most_rows)))

    positions = _ends(math.prod(leading), most_blocks, keep=2)
    return Sample(place.shape, tuple(None if position is None else block(position) for position in positions))


def _ends(length: int, most: int, keep: int = 4) -> list[int | None]:
    """Every position along an axis or, if there are more than `most`, the first few and the last."""
    if length <= most:
        return list(range(length))
    return [*range(max(1, min(keep, most) - 1)), None, length - 1]


def read_bytes(array: Array, place: Footprint, address: int, count: int) -> bytes:
    """Copy `count` bytes out of the buffer behind `array`."""
    if address < place.storage.start or address + count > place.storage.stop:
        raise ValueError("This tensor or array reaches outside its storage, so its values cannot be read safely.")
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
    if not isinstance(number, np.floating):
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


def require_plain_numbers(array: Array, place: Footprint, name: str) -> None:
    try:
        is_numeric = number_type(place.dtype).kind in "biufc"
    except TypeError:
        is_numeric = False
    if not is_numeric:
        raise TypeError(f"Only booleans and ordinary numbers can be shown, but {name} has dtype {array.dtype}.")
    for flag in ("conj", "neg"):  # PyTorch can put off these two operations, and then memory holds the wrong sign.
        if hasattr(type(array), f"is_{flag}") and getattr(array, f"is_{flag}")():
            raise TypeError(f"The values of {name} are not yet in memory. Call .resolve_{flag}() on it first.")
