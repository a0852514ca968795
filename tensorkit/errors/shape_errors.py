"""Messages about shapes and strides that do not fit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..hints import Shape

if TYPE_CHECKING:
    from ..declarations import Metadata


def cannot_broadcast(shapes: Sequence[Sequence[int]], dim: int, first: int, second: int) -> RuntimeError:
    return RuntimeError(
        f"The size of tensor a ({first}) must match the size of tensor b ({second}) "
        f"at non-singleton dimension {max(map(len, shapes)) + dim}\n"
        f"{aligned(dict(zip('abcdefghijklmnopqrstuvwxyz', shapes, strict=False)), dim)}\n"
        f"Shapes line up from the right, and sizes must be equal or 1.{_unsqueeze_hint(shapes)}"
    )


def cannot_view(input: Metadata, offset: int, wanted: Shape) -> RuntimeError:
    walk = [0]
    for size, stride in reversed(input.geometry.axes):
        walk = [step * stride + position for step in range(min(size, 9)) for position in walk][:9]
    locations = ", ".join(str(offset + each) for each in walk[:8]) + (", ..." if len(walk) > 8 else "")
    return RuntimeError(
        "view size is not compatible with input tensor's size and stride\n"
        f"With shape {list(input.shape)} and strides {input.strides}, reading in order visits locations {locations}.\n"
        f"A view of shape {list(wanted)} would need one fixed step for each axis, and no steps give that walk.\n"
        "Use .reshape(...), which will copy, or call .contiguous() first."
    )


def aligned(shapes: dict[str, Sequence[int]], marked: int) -> str:
    """Draw shapes one above another, flush right, with a mark under the (negative) dim `marked`."""
    columns = max(map(len, shapes.values()))
    width = 2 + max(len(str(size)) for shape in shapes.values() for size in shape)
    margin = 3 + max(map(len, shapes))
    rows = [
        f"  {name}:".ljust(margin) + "".join(str(size).rjust(width) for size in shape).rjust(columns * width)
        for name, shape in shapes.items()
    ]
    return "\n".join([*rows, "^".rjust(margin + (columns + marked + 1) * width)])


def _unsqueeze_hint(shapes: Sequence[Sequence[int]]) -> str:
    if len(shapes) != 2:
        return ""
    short, long = sorted(shapes, key=len)
    missing = len(long) - len(short)
    if not missing or any(size not in (1, full) for size, full in zip(short, long, strict=False)):
        return ""
    name = "a" if short is shapes[0] else "b"
    return (
        f"\nTo line {name} up from the left, use {name}{'.unsqueeze(-1)' * missing}, or keepdim=True where it was made."
    )
