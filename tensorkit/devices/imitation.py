"""A strict imitation of CuPy, on NumPy. Whatever CuPy refuses or gets wrong, this does too.

That way a test on a machine with no GPU catches code that would fail on one. The array wraps an ndarray and offers
only what is listed here, because a subclass would let all of NumPy through.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

Adopt = Callable[[Any], "DeviceArray"]

UFUNCS = """abs add arccos arcsin arctan arctan2 bitwise_and bitwise_or bitwise_xor ceil cos cosh divide exp exp2 expm1
    floor fmod hypot invert isfinite isinf isnan left_shift log log10 log1p log2 logaddexp logical_and
    logical_not logical_or logical_xor matmul maximum minimum multiply right_shift rint sin sinh sqrt subtract tan
    tanh trunc"""
FUNCTIONS = """amax amin arange argmax argmin argsort argwhere atleast_1d bincount broadcast_arrays broadcast_to
    concatenate cross cumsum diag diagonal empty expand_dims fill_diagonal flip full isclose ix_ moveaxis nan_to_num
    nonzero ones result_type roll round searchsorted sort stack take take_along_axis tile trace tril triu unique where
    isin zeros"""
METHODS = """all any argmax argmin astype copy cumprod cumsum fill flatten max mean min nonzero prod ravel reshape
    squeeze sum swapaxes transpose var view"""
_KEYWORDS_CUPY_LACKS = {"where", "initial", "upper", "sparse", "stable"}
_DTYPES_THAT_ADD_ATOMICALLY = {"int32", "int64", "float16", "float32", "float64"}


class DeviceArray:
    __slots__ = ("_adopt", "_host")
    __array_ufunc__ = None  # makes NumPy's operators hand over to ours, which refuse

    def __init__(self, host: Any, adopt: Adopt) -> None:
        self._host, self._adopt = host, adopt

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "dtype", "strides", "itemsize", "nbytes", "item", "tolist"):
            return getattr(self._host, name)
        if name == "base":
            return None if self._host.base is None else DeviceArray(self._host.base, self._adopt)
        if name == "flags":
            return SimpleNamespace(c_contiguous=self._host.flags.c_contiguous, owndata=self._host.flags.owndata)
        if name in METHODS.split():
            return lambda *args, **kwargs: _call(getattr(np.ndarray, name), self._adopt, (self, *args), kwargs)
        raise AttributeError(f"'ndarray' object on the GPU has no attribute '{name}'")

    def get(self) -> Any:
        return self._host.copy()

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`.")

    def __len__(self) -> int:
        return len(self._host)

    def __getitem__(self, key: Any) -> DeviceArray:
        return self._adopt(self._host[_host_key(self._host.shape, key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(value, np.ndarray | list):
            raise ValueError("non-scalar numpy.ndarray cannot be used for fill")
        key, value = _host_key(self._host.shape, key), _on_host(value)
        if isinstance(value, np.ndarray) and np.may_share_memory(value, self._host):
            target = self._host[key]
            if target.__array_interface__ != value.__array_interface__ and np.shares_memory(value, target):
                raise NotImplementedError("On a GPU, assigning from overlapping memory gives wrong values.")
        self._host[key] = value


def _on_host(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, tuple | list):
        return type(value)(map(_on_host, value))
    return value._host if isinstance(value, DeviceArray) else value


def _host_key(shape: tuple[int, ...], key: Any) -> tuple[Any, ...]:
    """An index array that is out of range silently wraps round."""
    items = [each._host if isinstance(each, DeviceArray) else each for each in (key if type(key) is tuple else (key,))]
    widths = [0 if each is None or each is ... else each.ndim if _kind(each) == "b" else 1 for each in items]
    dim = 0
    for position, (item, width) in enumerate(zip(items, widths, strict=True)):
        if _kind(item) in ("i", "u") and dim < len(shape) and shape[dim]:
            items[position] = item.astype("int64") % shape[dim]
        dim += len(shape) - sum(widths) if item is ... else width
    return tuple(items) if any(each is ... for each in items) else (*items, ...)  # never a NumPy scalar


def _kind(item: Any) -> str:
    return item.dtype.kind if isinstance(item, np.ndarray) else ""


def _call(function: Callable[..., Any], adopt: Adopt, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if lacking := _KEYWORDS_CUPY_LACKS & kwargs.keys():
        raise TypeError(f"CuPy does not take the keyword argument {lacking.pop()!r}")
    result = function(*_on_host(args), **{name: _on_host(value) for name, value in kwargs.items()})
    for each in (*args, *kwargs.values()):
        if isinstance(each, DeviceArray) and each._host is result:
            return each
    if isinstance(result, tuple | list):
        return tuple(map(adopt, result))
    return adopt(result) if isinstance(result, np.ndarray | np.generic) else result


def _row_major(function: Callable[..., Any]) -> Callable[..., Any]:
    """CuPy's results do not follow the layout of their inputs."""
    return lambda *args, **kwargs: np.asarray(function(*args, **kwargs), order="C" if "out" not in kwargs else None)


def _operator(function: Callable[..., Any], swap: bool = False) -> Callable[..., Any]:
    return lambda *operands: _call(function, operands[0]._adopt, operands[::-1] if swap else operands, {})


for _name in "add sub mul truediv floordiv mod pow matmul and or xor".split():  # noqa: SIM905
    _plain = _row_major(getattr(operator, f"__{_name}__"))
    setattr(DeviceArray, f"__{_name}__", _operator(_plain))
    setattr(DeviceArray, f"__r{_name}__", _operator(_plain, swap=True))
    setattr(DeviceArray, f"__i{_name}__", _operator(getattr(operator, f"__i{_name}__")))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "invert"):
    setattr(DeviceArray, f"__{_name}__", _operator(_row_major(getattr(operator, f"__{_name}__"))))
for _type in (bool, int, float):
    setattr(DeviceArray, f"__{_type.__name__}__", _operator(_type))


class Imitation:
    """Stands in for the module `cupy`."""

    def __init__(self, adopt: Adopt) -> None:
        self._adopt = adopt
        for name in UFUNCS.split():
            setattr(self, name, self._imitated(_row_major(getattr(np, name))))
        for name in FUNCTIONS.split():
            setattr(self, name, self._imitated(getattr(np, name)))
        vars(self)["add"].at = self._add_at
        quiet = {name: _nan_on_failure(getattr(np.linalg, name)) for name in ("inv", "solve", "cholesky")}
        functions = {name: getattr(np.linalg, name) for name in ("det", "eigh", "qr", "svd")} | quiet
        self.linalg = SimpleNamespace(**{name: self._imitated(each) for name, each in functions.items()})

    def _imitated(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **kwargs: _call(function, self._adopt, args, kwargs)

    def asarray(self, value: Any) -> DeviceArray:
        """The one way in from the host. It copies."""
        return value if isinstance(value, DeviceArray) else self._adopt(np.array(value, order="C"))

    def _add_at(self, array: DeviceArray, key: Any, values: DeviceArray) -> None:
        if array.dtype.name not in _DTYPES_THAT_ADD_ATOMICALLY:
            raise TypeError(f"cupy.add.at does not support {array.dtype}")
        np.add.at(array._host, _host_key(array.shape, key), _on_host(values))


def _nan_on_failure(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*matrices: Any) -> Any:
        try:
            return function(*matrices)
        except np.linalg.LinAlgError:
            return np.full_like(matrices[-1], np.nan)

    return call
