"""The memory layouts that can be asked for by name."""

from __future__ import annotations

from .core import strides
from .core.metadata import Metadata
from .hints import Shape

__all__ = ["contiguous_format", "layout", "memory_format", "preserve_format", "strided"]


class _Constant:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __reduce__(self) -> str:
        return self._name


class layout(_Constant):
    """How elements are found in memory. Here that is always by strides.

    >>> zeros(2).layout
    torch.strided
    """


class memory_format(_Constant):
    """Which strides a copy gets: row by row (`contiguous_format`) or like the original (`preserve_format`).

    >>> zeros(2, 3).t().clone(memory_format=contiguous_format).stride()
    (2, 1)
    """


strided = layout("strided")
contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")


def describe_copy(original: Metadata, wanted: memory_format | None) -> Metadata:
    if wanted is None or wanted is preserve_format:
        return original.preserved
    if wanted is not contiguous_format:
        raise TypeError(f"memory_format must be contiguous_format or preserve_format, not {wanted!r}")
    return original.new()


def column_major(shape: Shape) -> Shape:
    """Matrices stored column by column, as linear algebra routines return them."""
    *batch, across, down = strides.row_major((*shape[:-2], shape[-1], shape[-2]))
    return (*batch, down, across)
