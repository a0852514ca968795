"""A tensor without its values: dtype, shape, strides and device. That is all that an operation's rule looks at."""

from __future__ import annotations

import functools
import math

import numpy as np

from ..devices import CPU, Backend
from ..hints import Shape
from ..memory_order import for_copy
from ..shapes import Size
from . import dtypes
from .dtypes import dtype
from .strides import Geometry, has_internal_overlap, is_contiguous, is_dense, row_major


class Metadata:
    """Made by `describe`, so that tensors that are alike share one object. It never changes."""

    is_number = False  # True for a Python number, such as the 2 in `x * 2`.

    def __init__(self, dtype: dtype, shape: Shape, backend: Backend, strides: Shape) -> None:
        self.dtype, self.shape, self.backend, self.strides = dtype, shape, backend, strides
        self.ndim, self.numel, self.size = len(shape), math.prod(shape), tuple.__new__(Size, shape)
        self.geometry = Geometry(shape, strides)
        self.is_row_major = strides == row_major(shape)
        # NumPy and CuPy count in bytes.
        self.nbytes, self.byte_strides = self.numel * dtype.itemsize, tuple([each * dtype.itemsize for each in strides])
        self.numpy_dtype = dtype._numpy

    def new(self, shape: Shape | None = None, dtype: dtype | None = None, strides: Shape | None = None) -> Metadata:
        """For a result on the same device. It is row-major unless `strides` say otherwise."""
        return describe(dtype or self.dtype, self.shape if shape is None else shape, self.backend, strides)

    @functools.cached_property
    def preserved(self) -> Metadata:
        """For a copy that keeps the order of the axes in memory."""
        return self.new(strides=for_copy(self))

    @functools.cached_property
    def is_contiguous(self) -> bool:
        return is_contiguous(self.geometry)

    @functools.cached_property
    def is_dense(self) -> bool:
        return is_dense(self.geometry)

    @functools.cached_property
    def has_internal_overlap(self) -> bool:
        return has_internal_overlap(self.geometry)


@functools.lru_cache(maxsize=4096)
def describe(dtype: dtype, shape: Shape, backend: Backend = CPU, strides: Shape | None = None, /) -> Metadata:
    if strides is None:
        return describe(dtype, shape, backend, row_major(shape))
    return Metadata(dtype, tuple(shape), backend, strides)


def describe_number(number_type: type) -> Metadata:
    if issubclass(number_type, bool | np.bool_):
        number = Metadata(dtypes.bool_, (), CPU, ())
    elif issubclass(number_type, int | np.integer):
        number = Metadata(dtypes.int64, (), CPU, ())
    elif issubclass(number_type, float | np.floating):
        number = Metadata(dtypes.default, (), CPU, ())
    else:
        raise TypeError(f"expected a tensor or a number, not {number_type.__name__}")
    number.is_number = True
    return number
