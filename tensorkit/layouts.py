"""The memory layouts that can be asked for by name."""

from __future__ import annotations

from . import memory_order
from .core import strides
from .core.metadata import Metadata
from .hints import Shape

__all__ = [
    "channels_last",
    "channels_last_3d",
    "contiguous_format",
    "layout",
    "memory_format",
    "preserve_format",
    "strided",
]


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

    For a batch of images, `channels_last` puts each pixel's channels side by side. The shape stays (N, C, H, W).

    >>> zeros(2, 3, 4, 5).clone(memory_format=channels_last).stride()
    (60, 1, 15, 3)
    >>> zeros(2, 3).t().clone(memory_format=contiguous_format).stride()
    (2, 1)
    """


strided = layout("strided")
contiguous_format = memory_format("contiguous_format")
preserve_format = memory_format("preserve_format")
channels_last = memory_format("channels_last")
channels_last_3d = memory_format("channels_last_3d")

_RANKS = {channels_last: 4, channels_last_3d: 5}


def _checked(given: object) -> memory_format:
    if not isinstance(given, memory_format):
        raise TypeError(f"argument 'memory_format' must be torch.memory_format, such as channels_last, not {given!r}")
    return given


def strides_for(shape: Shape, wanted: memory_format) -> Shape:
    if _checked(wanted) is contiguous_format:
        return strides.row_major(shape)
    if wanted is preserve_format:
        raise RuntimeError("unsupported memory format Preserve: there is no original whose strides could be kept")
    if len(shape) != _RANKS[wanted]:
        raise RuntimeError(
            f"required rank {_RANKS[wanted]} tensor to use {wanted._name} format\n"
            f"It is for a batch of shape (N, C, {'H, W' if wanted is channels_last else 'D, H, W'}), not {shape}."
        )
    return memory_order.channels_last(shape)


def has_format(tensor: Metadata, wanted: memory_format) -> bool:
    """Whether the elements lie in just that order, without gaps."""
    if _checked(wanted) in _RANKS:
        return tensor.ndim == _RANKS[wanted] and memory_order.is_channels_last(tensor)
    return tensor.is_contiguous


def nearest_format(tensor: Metadata) -> memory_format:
    """The format that PyTorch takes a tensor to have. That is `contiguous_format` even for a transposed matrix."""
    if not memory_order.suggests_channels_last(tensor):
        return contiguous_format
    return channels_last if tensor.ndim == 4 else channels_last_3d


def describe_copy(original: Metadata, wanted: memory_format | None) -> Metadata:
    if wanted is None or wanted is preserve_format:
        return original.preserved
    return original.new(strides=strides_for(original.shape, wanted))


def column_major(shape: Shape) -> Shape:
    """Matrices stored column by column, as linear algebra routines return them."""
    *batch, across, down = strides.row_major((*shape[:-2], shape[-1], shape[-2]))
    return (*batch, down, across)
