"""A GPU's `xp`: CuPy or its imitation, fixed where it differs from NumPy, and announcing what it reads back."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors.dtype_errors import check_int64
from ...hints import Array, Number, Shape
from ...observer import Cause
from ..summation import total
from . import arithmetic
from .linalg import GpuLinalg

if TYPE_CHECKING:
    from .backend import Gpu

_COUNT = 8  # bytes, for a number of elements that CuPy reads back by itself


class GpuNamespace:
    def __init__(self, gpu: Gpu, erf: Callable[[Array], Array], errstate: Callable[..., Any]) -> None:
        cupy = gpu.cupy
        self._gpu, self._cupy, self.erf = gpu, cupy, erf
        # CuPy's ufuncs lack some of the methods that NumPy's have.
        self.add = _with(cupy.add, at=self._add_at, reduce=_method("sum"), accumulate=_method("cumsum"))
        self.multiply = _with(
            cupy.multiply, at=self._multiply_at, reduce=_method("prod"), accumulate=_method("cumprod")
        )
        self.maximum = _with(cupy.maximum, reduce=_method("max"), accumulate=_by_doubling(cupy.maximum))
        self.minimum = _with(cupy.minimum, reduce=_method("min"), accumulate=_by_doubling(cupy.minimum))
        self.logical_and = _with(cupy.logical_and, reduce=_method("all"))
        self.logical_or = _with(cupy.logical_or, reduce=_method("any"))
        self.power, self.total = operator.pow, total
        self.linalg = GpuLinalg(gpu, errstate)
        self.floor, self.ceil, self.trunc = map(_keeping_integers, (cupy.floor, cupy.ceil, cupy.trunc))
        self.sort, self.argsort, self.isin = map(self._sorting, (cupy.sort, cupy.argsort, cupy.isin))
        for name in arithmetic.__all__:
            setattr(self, name, functools.partial(getattr(arithmetic, name), cupy))

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = getattr(self._cupy, name)
        return vars(self)[name]

    def read(self, array: Array, cause: Cause) -> Any:
        return self._gpu.to_host(array, cause).item()

    def asarray(self, value: Array | Number, dtype: np.dtype[Any] | None = None) -> Array:
        """A number goes along with the instruction, so it needs no transfer. CuPy's own way turns -0.0 into 0.0."""
        array = self._cupy.full((), value) if np.isscalar(value) else self._cupy.asarray(value)
        return array if dtype is None else array.astype(dtype, copy=False)

    def scalar(self, dtype: np.dtype[Any], number: Any) -> Array:
        check_int64(number)
        return self.asarray(number.item() if isinstance(number, np.ndarray | np.generic) else number).astype(dtype)

    def constant(self, number: float, dtype: np.dtype[Any]) -> float:
        return number

    def all_nonzero(self, array: Array) -> Array:
        return array.all()

    def clamp(self, array: Array, low: Any, high: Any) -> Array:
        """CuPy's `clip` would ignore a bound that is nan."""
        return self._cupy.minimum(self._cupy.maximum(array, low), high)

    def precise_exp(self, array: Array) -> Array:
        return self._cupy.exp(array, dtype="float64").astype(array.dtype)

    def max_and_sum_along(self, shape: Shape, axis: int | None) -> tuple[Callable[[Array], Array], ...]:
        return lambda array: array.max(axis, keepdims=True), lambda array: array.sum(axis, keepdims=True)

    def fill(self, array: Array, number: Number) -> None:
        if number == 0 and math.copysign(1, number) < 0:  # CuPy would write 0.0
            array[...] = self.asarray(number)
        else:
            array.fill(number)

    def _add_at(self, array: Array, key: Any, values: Array) -> None:
        """CuPy adds atomically only in the larger dtypes, and before 14.1 not in int64. uint64 gives the same bits."""
        wide = "int64" if array.dtype.kind in "biu" else "float64" if array.itemsize == 8 else "float32"
        atomic = "uint64" if wide == "int64" else wide
        totals = array.astype(wide, copy=False)
        self._cupy.add.at(totals.view(atomic), key, values.astype(wide, copy=False).view(atomic))
        if totals is not array:
            array[...] = totals

    def _multiply_at(self, array: Array, key: tuple[Array, ...], values: Array) -> None:
        """CuPy has no atomic product, so this rare case goes by way of the host."""
        products, factors, *places = (self._gpu.to_host(each, "detour") for each in (array, values, *key))
        np.multiply.at(products, tuple(places), factors)
        array[...] = self._gpu.from_host(products, "detour")

    def indices(self, shape: Shape, sparse: bool) -> Any:
        return self._cupy.ix_(*map(self._cupy.arange, shape)) if sparse else self._cupy.indices(shape)

    def _owners(self, counts: Array, total: int) -> Array:
        """Each position of `counts`, as many times as it says."""
        return self._cupy.searchsorted(counts.cumsum(), self._cupy.arange(total), "right")

    def repeat(self, vector: Array, counts: Array) -> Array:
        counts = self._cupy.broadcast_to(counts, vector.shape)
        return vector[self._owners(counts, self.read(counts.sum(), "check"))]

    def mask_as_key(self, mask: Array, count: int | None = None) -> tuple[Any, ...]:
        """Index arrays for the places that are True. Given the mask itself, CuPy would count them behind our back."""
        if count is None:
            count = self.read(mask.sum(dtype=np.int64), "size")
        if not mask.ndim:
            return (bool(count),)
        flat, key = self._owners(mask.ravel(), count), []
        for size in reversed(mask.shape[1:]):
            key.append(flat % size)
            flat = flat // size
        return flat, *reversed(key)

    def argwhere(self, mask: Array) -> Array:
        places = self._cupy.stack(self.mask_as_key(self._cupy.atleast_1d(mask)), 1)
        return places[:, : mask.ndim]

    def bincount(self, array: Array, weights: Array | None = None, minlength: int = 0) -> Array:
        if not array.size:  # CuPy raises, before 14.2
            return self._cupy.zeros(minlength, "int64")
        with self._gpu.crossing("check", 1), self._gpu.crossing("check", array.itemsize):  # any negative? the largest?
            return self._cupy.bincount(array, weights, minlength)

    def unique(self, array: Array, *wanted: bool, axis: int | None, equal_nan: bool) -> tuple[Array, ...]:
        if axis is not None:  # CuPy compares rows by subtracting them, which goes wrong for bools, int8 and inf.
            unique: Any = np.unique
            values, *indices = unique(self._gpu.to_host(array, "detour"), *wanted, axis=axis, equal_nan=equal_nan)
            found = [values, *(each.astype(np.int64) for each in indices)]
            return tuple(self._gpu.from_host(each, "detour") for each in found)
        with self._gpu.crossing("size", _COUNT), self._gpu.crossing("check", _COUNT):  # CuPy counts twice.
            return tuple(self._sorting(self._cupy.unique)(array, *wanted, equal_nan=equal_nan))

    def _sorting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A sort that is refused memory comes back with a bare MemoryError, in place of the one that it was given."""

        def call(*args: Any, **kwargs: Any) -> Any:
            self._gpu.last_refused = 0
            try:
                return function(*args, **kwargs)
            except MemoryError:
                if not self._gpu.last_refused:
                    raise
                raise self._gpu.out_of_memory(self._gpu.last_refused) from None

        return call


def _with(ufunc: Any, **methods: Callable[..., Any]) -> Any:
    call = functools.partial(ufunc)
    vars(call).update(methods)
    return call


def _method(name: str) -> Callable[..., Array]:
    return lambda array, *args, **kwargs: getattr(array, name)(*args, **kwargs)


def _by_doubling(combine: Callable[[Array, Array], Array]) -> Callable[[Array, int], Array]:
    """A running maximum or minimum. Each round doubles how far back a place has looked."""

    def accumulate(array: Array, axis: int) -> Array:
        result, earlier_axes, gap = array.copy(), [slice(None)] * axis, 1
        while gap < array.shape[axis]:
            result[*earlier_axes, gap:] = combine(result[*earlier_axes, gap:], result[*earlier_axes, :-gap])
            gap *= 2
        return result

    return accumulate


def _keeping_integers(rounding: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda array: rounding(array) if array.dtype.kind == "f" else array.copy()
