"""A GPU's `xp`: CuPy or its imitation, mended where it differs from NumPy."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..hints import Array, Namespace, Shape


class GpuNamespace:
    def __init__(self, cupy: Namespace, erf: Callable[[Array], Array]) -> None:
        self._cupy, self.erf = cupy, erf
        self.add = _with_at(cupy.add, self._add_at)
        self.multiply = _with_at(cupy.multiply, self._multiply_at)
        self.power = self.power_by_number = operator.pow
        self.linalg = _Linalg(cupy)
        self.floor, self.ceil, self.trunc = map(_keeping_integers, (cupy.floor, cupy.ceil, cupy.trunc))

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = getattr(self._cupy, name)
        return vars(self)[name]

    def _add_at(self, array: Array, key: Any, values: Array) -> None:
        """CuPy adds atomically only in the larger dtypes."""
        wide = "int64" if array.dtype.kind in "biu" else "float64" if array.itemsize == 8 else "float32"
        totals = array.astype(wide, copy=False)
        self._cupy.add.at(totals, key, values.astype(wide, copy=False))
        if totals is not array:
            array[...] = totals

    def _multiply_at(self, array: Array, key: tuple[Array, ...], values: Array) -> None:
        """CuPy has no atomic product, so this rare case goes by way of the host."""
        products = array.get()
        np.multiply.at(products, tuple(each.get() for each in key), values.get())
        array[...] = self._cupy.asarray(products)

    def indices(self, shape: Shape, sparse: bool) -> Any:
        return self._cupy.ix_(*map(self._cupy.arange, shape)) if sparse else self._cupy.indices(shape)

    def repeat(self, vector: Array, counts: Array) -> Array:
        ends = self._cupy.broadcast_to(counts, vector.shape).cumsum()
        return vector[self._cupy.searchsorted(ends, self._cupy.arange(int(ends[-1]) if ends.size else 0), "right")]


def _with_at(ufunc: Any, at: Callable[..., None]) -> Any:
    call: Any = functools.partial(ufunc)
    call.at = at
    return call


def _keeping_integers(rounding: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda array: rounding(array) if array.dtype.kind == "f" else array.copy()


class _Linalg(SimpleNamespace):
    """CuPy answers an impossible request with nan, where NumPy and PyTorch raise."""

    def __init__(self, cupy: Namespace) -> None:
        super().__init__(cupy=cupy, **{name: getattr(cupy.linalg, name) for name in ("det", "eigh", "qr", "svd")})

    def _checked(self, result: Array, *inputs: Array) -> Array:
        if not self.cupy.isfinite(result).all() and all(self.cupy.isfinite(each).all() for each in inputs):
            raise np.linalg.LinAlgError
        return result

    def inv(self, matrix: Array) -> Array:
        return self._checked(self.cupy.linalg.inv(matrix), matrix)

    def solve(self, matrix: Array, right: Array) -> Array:
        batch = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
        matrix, right = (self.cupy.broadcast_to(each, batch + each.shape[-2:]) for each in (matrix, right))
        return self._checked(self.cupy.linalg.solve(matrix, right), matrix, right)

    def cholesky(self, matrix: Array, upper: bool) -> Array:
        lower = self._checked(self.cupy.linalg.cholesky(matrix.swapaxes(-1, -2) if upper else matrix), matrix)
        return lower.swapaxes(-1, -2) if upper else lower
