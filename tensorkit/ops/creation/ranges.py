"""New tensors of evenly spaced values."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Unpack

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.type_info import fitted
from ...devices import META
from ...hints import Array, Namespace, Number
from .. import checks
from .options import Factory, OptionsWithOut, finish, requested

__all__ = ["arange", "linspace", "logspace"]

_BLOCK = 2**18  # elements


class EvenlySpaced(Factory):
    """A vector whose values follow from their positions. They are worked out in 64 bits, so a block at a time."""

    def rule(self, *scalars: Metadata) -> Metadata:
        if self.metadata.dtype is dtypes.bool_:
            raise NotImplementedError("evenly spaced values are not implemented for 'Bool'")
        return self.metadata

    def block(self, *args: Any, **kwargs: Any) -> Array:
        """From `xp`, two positions and the scalars: the values from the one position up to the other."""
        raise NotImplementedError

    def forward(self, xp: Namespace, *scalars: Number) -> Array:
        count = self.result.numel
        if count <= _BLOCK:
            return self.block(xp, 0, count, *scalars).astype(self.result.numpy_dtype, copy=False)
        vector = self.backend.empty(self.result)
        for first in range(0, count, _BLOCK):
            vector[first : first + _BLOCK] = self.block(xp, first, min(first + _BLOCK, count), *scalars)
        return vector


class Range(EvenlySpaced):
    scalars = ("start", "step")

    def block(self, xp: Namespace, first: int, stop: int, start: Number, step: Number) -> Array:
        positions = xp.arange(first, stop, dtype=np.int64)
        return positions if start == 0 and step == 1 else start + positions * step


class Float32Range(Range):
    """On x86, PyTorch counts on from a rounded value in runs of 8. That is why it prints -2.9802e-09 for 0."""

    def block(self, xp: Namespace, first: int, stop: int, start: Number, step: Number) -> Array:
        values = super().block(xp, first, stop, start, step)
        if len(values) >= 16:
            runs = values[: len(values) - len(values) % 16].reshape(-1, 8)
            runs[...] = runs[:, :1].astype("float32") + xp.arange(8) * step
        return values


def check_steps(start: float, end: float, step: float) -> None:
    if not (math.isfinite(start) and math.isfinite(end)):
        raise RuntimeError(f"unsupported range: {start} -> {end}")
    if not abs(step) > 0:
        raise RuntimeError("step must be nonzero")
    if (end - start) * step < 0:
        raise RuntimeError(
            f"upper bound and lower bound inconsistent with step sign\nSteps of {step} never get from {start} to {end}."
        )


def _requested_dtype(options: OptionsWithOut, default: dtypes.dtype) -> dtypes.dtype:
    return requested((), default, **options).dtype if options else default


@public
def arange(
    start: Number | None = None, end: Number | None = None, step: Number = 1, **options: Unpack[OptionsWithOut]
) -> Tensor:
    """A new vector that counts from `start` up to but not including `end`. It is int64 if the arguments are integers.

    >>> arange(4), arange(1, 2, 0.25)
    (tensor([0, 1, 2, 3]), tensor([1.0000, 1.2500, 1.5000, 1.7500]))
    """
    if end is None:
        start, end = 0, start
    start, end, step = 0 if start is None else checks.number(start), checks.number(end), checks.number(step)
    are_whole = isinstance(start, int) and isinstance(end, int) and isinstance(step, int)
    dtype = _requested_dtype(options, dtypes.int64 if are_whole else dtypes.default)
    check_steps(start, end, step)
    is_exact = (are_whole or dtype is dtypes.int64) and int(step)
    count = -((int(start) - int(end)) // int(step)) if is_exact else math.ceil((end - start) / step)
    if not dtype.is_floating_point:
        start, step = int(start), int(step)
    op = Float32Range if dtype is dtypes.float32 and not are_whole else Range
    return finish(apply(op(requested((count,), dtype, **options)), start, step), options)


class Linspace(EvenlySpaced):
    scalars: ClassVar[tuple[str, ...]] = ("start", "end")
    rounds_to_float32 = True  # PyTorch rounds the ends and the step to the dtype, which shows around 0.

    def ends_and_step(self, start: Number, end: Number) -> tuple[float, float, float]:
        dtype, gaps = self.result.dtype, max(self.result.numel - 1, 1)
        if dtype is dtypes.float32 and self.rounds_to_float32:
            first, last = np.float32(start), np.float32(end)
            return float(first), float(last), float((last - first) / gaps)
        if not dtype.is_floating_point:
            start, end = int(start), int(end)
        return float(start), float(end), (end - start) / gaps

    def block(self, xp: Namespace, first: int, stop: int, start: Number, end: Number) -> Array:
        start, end, step = self.ends_and_step(start, end)
        # The second half counts back from the end, so that both ends are exact.
        count, values = self.result.numel, xp.arange(first, stop, dtype="float64")
        middle = max(max(count // 2, 1) - first, 0)
        first_half, second_half = values[:middle], values[middle:]
        second_half -= count - 1.0
        values *= step
        first_half += start
        second_half += end
        return values


class Logspace(Linspace):
    scalars = ("start", "end", "base")
    rounds_to_float32 = False

    def block(self, xp: Namespace, first: int, stop: int, start: Number, end: Number, base: float = 10.0) -> Array:
        return base ** super().block(xp, first, stop, start, end)


def _vector_of(steps: int, options: OptionsWithOut) -> Metadata:
    if (count := shapes.whole(steps, "steps")) < 0:
        raise RuntimeError("number of steps must be non-negative")
    return requested((count,), **options)


def _end(value: Number | Tensor, vector: Metadata) -> Number:
    """The ends do not affect the shape, so a meta tensor will do for a vector that has no values either."""
    is_unknown = isinstance(value, Tensor) and value.is_meta and not value.ndim
    return 0 if is_unknown and vector.backend is META else checks.number(value)


@public
def linspace(start: Number, end: Number, steps: int, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of `steps` evenly spaced values, with both ends included.

    >>> linspace(0, 1, 5)
    tensor([0.0000, 0.2500, 0.5000, 0.7500, 1.0000])
    """
    vector = _vector_of(steps, options)
    ends = _end(start, vector), _end(end, vector)
    for each in ends[: vector.numel]:
        fitted(each, vector.dtype)
    return finish(apply(Linspace(vector), *ends), options)


@public
def logspace(start: Number, end: Number, steps: int, base: float = 10.0, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of `base` to the power of each value of `linspace(start, end, steps)`.

    >>> logspace(0, 2, 3)
    tensor([  1.,  10., 100.])
    """
    op = Logspace(_vector_of(steps, options))
    return finish(apply(op, _end(start, op.metadata), _end(end, op.metadata), float(base)), options)
