"""New tensors of evenly spaced values."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Unpack

import numpy as np

from ... import shapes
from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...hints import Array, Number
from .. import checks
from .factories import Fill, OptionsWithOut, create

__all__ = ["arange", "linspace", "logspace"]

_BLOCK = 2**18


def chosen_dtype(options: OptionsWithOut, default: dtypes.dtype) -> dtypes.dtype:
    out = options.get("out")
    dtype = dtypes.parse(options.get("dtype"), default if out is None else out.dtype)
    if dtype is dtypes.bool_:
        raise NotImplementedError("evenly spaced values are not implemented for 'Bool'")
    return dtype


def filled(values: Callable[[Array, int], Array]) -> Fill:
    """Fill a vector with a function of its positions. It goes a block at a time, as the working has 64 bits."""

    def fill(tensor: Tensor) -> None:
        for start in range(0, len(tensor._array), _BLOCK):
            block = tensor._array[start : start + _BLOCK]
            block[...] = values(tensor._backend.xp.arange(start, start + len(block)), start)

    return fill


def check_steps(start: float, end: float, step: float) -> None:
    if not (math.isfinite(start) and math.isfinite(end)):
        raise RuntimeError(f"unsupported range: {start} -> {end}")
    if not abs(step) > 0:
        raise RuntimeError("step must be nonzero")
    if (end - start) * step < 0:
        raise RuntimeError(
            f"upper bound and lower bound inconsistent with step sign\nSteps of {step} never get from {start} to {end}."
        )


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
    start, end, step = (checks.number(each) for each in (0 if start is None else start, end, step))
    are_whole = not any(isinstance(each, float) for each in (start, end, step))
    dtype = chosen_dtype(options, dtypes.int64 if are_whole else dtypes.default)
    check_steps(start, end, step)
    is_exact = (are_whole or dtype is dtypes.int64) and int(step)
    count = len(range(int(start), int(end), int(step))) if is_exact else math.ceil((end - start) / step)
    first, stride = (start, step) if dtype.is_floating_point else (int(start), int(step))

    def values(positions: Array, _: int) -> Array:
        result = first + positions * stride
        if dtype is dtypes.float32 and not are_whole:
            # On x86, PyTorch counts on from a rounded value in runs of 8. That is why it prints -2.9802e-09 for 0.
            runs = result[: len(result) - len(result) % 16].reshape(-1, 8)
            runs[...] = runs[:, :1].astype("float32") + (positions[:8] - positions[0]) * stride if len(runs) else 0
        return result

    return create((count,), filled(values), dtype, **options)


def _spaced(start: Number, end: Number, steps: int, dtype: dtypes.dtype) -> Callable[[Array, int], Array]:
    start, end = checks.number(start), checks.number(end)
    if shapes.whole(steps, "steps") < 0:
        raise RuntimeError("number of steps must be non-negative")
    if dtype is dtypes.float32:  # PyTorch rounds the ends and the step to the dtype, which shows around 0
        start, end = float(np.float32(start)), float(np.float32(end))
        step = float(np.float32(end - start) / np.float32(max(steps - 1, 1)))
    else:
        start, end = (start, end) if dtype.is_floating_point else (int(start), int(end))
        step = (end - start) / max(steps - 1, 1)

    def values(positions: Array, first: int) -> Array:
        # The second half counts back from the end, so that both ends are exact.
        result, half = start + positions * step, max(max(steps // 2, 1) - first, 0)
        result[half:] = end - (steps - 1 - positions[half:]) * step
        return result

    return values


@public
def linspace(start: Number, end: Number, steps: int, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of `steps` evenly spaced values, with both ends included.

    >>> linspace(0, 1, 5)
    tensor([0.0000, 0.2500, 0.5000, 0.7500, 1.0000])
    """
    dtype = chosen_dtype(options, dtypes.default)
    return create((steps,), filled(_spaced(start, end, steps, dtype)), dtype, **options)


@public
def logspace(start: Number, end: Number, steps: int, base: float = 10.0, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of `base` to the power of each value of `linspace(start, end, steps)`.

    >>> logspace(0, 2, 3)
    tensor([  1.,  10., 100.])
    """
    dtype = chosen_dtype(options, dtypes.default)
    exponents = _spaced(start, end, steps, dtypes.float64 if dtype.is_floating_point else dtype)
    return create(
        (steps,), filled(lambda positions, first: float(base) ** exponents(positions, first)), dtype, **options
    )
