"""Pooling to a given size, with whichever windows that takes. They may overlap, and differ in length by one."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...hints import Array, Ints, Namespace, Shape
from ...memory_order import channels_last, suggests_channels_last
from ...ops.tables import table
from .pooling import AvgPool, TakeAtIndices, along_row, as_one_row, as_sequence
from .resampling import Axis, Resample
from .windows import fitting, image_size, in_format_of, named

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
]

OutputSize: TypeAlias = int | Sequence[int | None]  # None keeps the input's size.


@dataclasses.dataclass(frozen=True)
class EvenWindows(Axis):
    """Windows, as even as can be, that cover an axis."""

    def taps(self, xp: Namespace, precision: str) -> tuple[Array, ...]:
        """A window that is shorter than the others has its last element again, with a weight of 0."""
        numbers, count = xp.arange(self.new_size), self.new_size or 1
        starts, ends = numbers * self.old_size // count, ((numbers + 1) * self.old_size + count - 1) // count
        longest = math.ceil((self.old_size + count - math.gcd(self.old_size, count)) / count)
        places = starts + xp.arange(longest)[:, None]
        return xp.minimum(places, ends - 1), ((places < ends) / (ends - starts)).astype(precision)


def _wanted_size(size: Shape, output_size: OutputSize) -> Shape:
    given = output_size if isinstance(output_size, tuple | list) else [output_size] * len(size)
    if len(given) == len(size):
        pairs = zip(size, given, strict=True)
        wanted = tuple([old if new is None else shapes.whole(new, "output_size") for old, new in pairs])
        if min(wanted) >= 0:
            return wanted
    raise RuntimeError(f"output_size must be one size or {len(size)}, and not negative, but got {output_size}")


def _check(name: str, input: Metadata, count: int) -> None:
    if 0 in input.shape[-count:]:
        raise RuntimeError(f"{name}(): Expected input to have non-zero size for non-batch dimensions: {input.size}")
    if not input.dtype.is_floating_point:
        raise dtype_errors.not_implemented(name, input.dtype)


@functools.lru_cache(maxsize=1024)
def _averaging(input: Metadata, wanted: Shape) -> Op:
    count = len(wanted)
    _check(f"adaptive_avg_pool{count}d", input, count)
    name, size = f"AdaptiveAvgPool{count}DBackward0", input.shape[-count:]
    if any(not new or old % new for old, new in zip(size, wanted, strict=True)):
        like: Literal["input"] | None = "input" if count == 2 else None
        return named(Resample, name)(tuple(map(EvenWindows, size, wanted)), like, like)
    # Windows of one size tile the image, so it is ordinary pooling.
    kernel = tuple(old // new for old, new in zip(size, wanted, strict=True))
    return named(AvgPool, name)(fitting(size, kernel, kernel, (0,) * count, (1,) * count), True, None)


def _adaptive_avg_pool(input: Tensor, count: int, output_size: OutputSize) -> Tensor:
    wanted = _wanted_size(image_size(input, count), output_size)
    if wanted != (1,) * count:
        return apply(_averaging(input._metadata, wanted), input)
    means = input.mean(tuple(range(-1, -count - 1, -1)), keepdim=True)
    if input.ndim == count + 2 and suggests_channels_last(input._metadata):
        means.as_strided_(means.shape, channels_last(means._metadata.shape))
    return means


class AdaptiveMaxIndices(Op):
    """Where each window's largest element is, counting through the image row by row. Of equals, it is the first."""

    wanted: Shape

    def rule(self, input: Metadata) -> Metadata:
        count = len(self.wanted)
        _check(f"adaptive_max_pool{count}d", input, count)
        self.front, self.size = input.shape[:-count], input.shape[-count:]
        indices = input.new((*self.front, *self.wanted), dtypes.int64)
        return in_format_of(input, indices, count) if count == 2 else indices

    @table
    def members(self, xp: Namespace) -> Array:
        """A row for each window, with the indices of its elements."""
        members = xp.zeros((1, 1), "int64")
        for old, new in zip(self.size, self.wanted, strict=True):
            along = EvenWindows(old, new).taps(xp, "float32")[0].transpose()
            members = members[:, None, :, None] * old + along[None, :, None, :]
            members = members.reshape(math.prod(members.shape[:2]), math.prod(members.shape[2:]))
        return members

    def forward(self, xp: Namespace, input: Array) -> Array:
        members = self.members
        largest = xp.take(input.reshape(*self.front, math.prod(self.size)), members, -1).argmax(-1)
        return members[xp.arange(len(members)), largest].reshape(self.result.shape)


def _adaptive_max_pool(input: Tensor, count: int, output_size: OutputSize) -> tuple[Tensor, Tensor]:
    indices = apply(AdaptiveMaxIndices(_wanted_size(image_size(input, count), output_size)), input)
    take = named(TakeAtIndices, f"AdaptiveMaxPool{count}DBackward0")(count, keeps_format=count == 2)
    return apply(take, input, indices), indices


@public
def adaptive_avg_pool1d(input: Tensor, output_size: Ints) -> Tensor:
    """Average the last axis down to `output_size`. A new tensor.

    >>> F.adaptive_avg_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 1)
    tensor([[1.5000]])
    """
    return as_sequence(_adaptive_avg_pool(as_one_row(input), 2, along_row(output_size)))


@public
def adaptive_avg_pool2d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Average over whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_avg_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[2.5000, 4.5000]]])
    """
    return _adaptive_avg_pool(input, 2, output_size)


@public
def adaptive_avg_pool3d(input: Tensor, output_size: OutputSize) -> Tensor:
    """`adaptive_avg_pool2d` for volumes. A new tensor.

    >>> F.adaptive_avg_pool3d(ones(1, 5, 5, 5), (2, None, 3)).shape
    torch.Size([1, 2, 5, 3])
    """
    return _adaptive_avg_pool(input, 3, output_size)


@public
def adaptive_max_pool1d(input: Tensor, output_size: Ints, return_indices: bool = False) -> Any:
    """The largest element of whichever windows give `output_size`, along the last axis. A new tensor.

    >>> F.adaptive_max_pool1d(tensor([[1.0, 3.0, 2.0, 0.0]]), 2, return_indices=True)
    (tensor([[3., 2.]]), tensor([[1, 2]]))
    """
    result, indices = map(as_sequence, _adaptive_max_pool(as_one_row(input), 2, along_row(output_size)))
    return (result, indices) if return_indices else result


@public
def adaptive_max_pool2d(input: Tensor, output_size: OutputSize, return_indices: bool = False) -> Any:
    """The largest element of whichever windows give `output_size`. A new tensor.

    >>> F.adaptive_max_pool2d(arange(8.0).view(1, 2, 4), (1, 2))
    tensor([[[5., 7.]]])
    """
    result, indices = _adaptive_max_pool(input, 2, output_size)
    return (result, indices) if return_indices else result


@public
def adaptive_max_pool3d(input: Tensor, output_size: OutputSize, return_indices: bool = False) -> Any:
    """`adaptive_max_pool2d` for volumes. A new tensor.

    >>> F.adaptive_max_pool3d(arange(8.0).view(1, 2, 2, 2), 1)
    tensor([[[[7.]]]])
    """
    result, indices = _adaptive_max_pool(input, 3, output_size)
    return (result, indices) if return_indices else result
