"""A strict imitation of CuPy, on NumPy. Whatever CuPy refuses or gets wrong, this does too.

That way a test on a machine with no GPU catches code that would fail on one. The array wraps an ndarray and offers
only what is listed here, because a subclass would let all of NumPy through.
"""

from __future__ import annotations

import contextlib
import operator
import threading
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import imitated_faults as faults

Adopt = Callable[[Any], "DeviceArray"]

UFUNCS = """abs add arccos arccosh arcsin arcsinh arctan arctan2 arctanh bitwise_and bitwise_or bitwise_xor ceil
    copysign cos cosh divide exp exp2 expm1 floor fmod hypot invert isfinite isinf isnan left_shift log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor matmul maximum minimum multiply reciprocal right_shift rint
    signbit sin sinh sqrt subtract tan tanh trunc"""
FUNCTIONS = """amax amin arange argmax argmin atleast_1d broadcast_arrays broadcast_to concatenate cross cumsum diag
    diagonal empty expand_dims fill_diagonal flip full isclose ix_ moveaxis ones result_type roll searchsorted stack
    take take_along_axis tile trace tril triu where zeros"""
METHODS = """all any argmax argmin astype copy cumprod cumsum flatten max mean min prod ravel reshape squeeze sum
    swapaxes take transpose var view"""
_KEYWORDS_CUPY_LACKS = {"where", "initial", "upper", "sparse", "stable"}


class UnannouncedTransfer(Exception):
    """A fault in tensorkit: data was about to cross without passing through `Gpu.crossing`."""


class _Bus(threading.local):
    """The link between the two memories. Unlike a real one it is shut, except while a transfer is announced."""

    is_open = False

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        was_open, self.is_open = self.is_open, True
        try:
            yield
        finally:
            self.is_open = was_open

    def needed_for(self, action: str) -> None:
        if not self.is_open:
            raise UnannouncedTransfer(f"On a GPU, {action} is a transfer, and tensorkit has not announced this one.")


bus = _Bus()


def _crossing(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that brings values to the host, if only to learn the size of its result."""

    def call(*args: Any, **kwargs: Any) -> Any:
        bus.needed_for(f"{function.__name__}()")
        return function(*args, **kwargs)

    return call


class DeviceArray:
    __slots__ = ("_adopt", "_host")
    __array_ufunc__ = None  # makes NumPy's operators hand over to ours, which refuse

    def __init__(self, host: Any, adopt: Adopt) -> None:
        self._host, self._adopt = host, adopt

    def __getattr__(self, name: str) -> Any:
        if name in ("shape", "ndim", "size", "dtype", "strides", "itemsize", "nbytes"):
            return getattr(self._host, name)
        if name in ("item", "tolist"):
            return _crossing(getattr(self._host, name))
        if name == "base":
            return None if self._host.base is None else DeviceArray(self._host.base, self._adopt)
        if name == "flags":
            return SimpleNamespace(c_contiguous=self._host.flags.c_contiguous, owndata=self._host.flags.owndata)
        if name in METHODS.split():
            return lambda *args, **kwargs: _call(getattr(np.ndarray, name), self._adopt, (self, *args), kwargs)
        return object.__getattribute__(self, name)  # raises Python's own AttributeError

    def get(self) -> Any:
        bus.needed_for("get()")
        return self._host.copy()

    def fill(self, number: Any) -> None:
        self._host.fill(faults.filling(number))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return dict(self._host.__array_interface__)

    def __dlpack__(self, **options: Any) -> Any:
        raise BufferError("The simulated GPU has no memory that another library could share.")

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 0  # CUDA's number in DLPack, and the first GPU

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise TypeError("Implicit conversion to a NumPy array is not allowed. Please use `.get()`.")

    def __len__(self) -> int:
        return len(self._host)

    def __getitem__(self, key: Any) -> DeviceArray:
        return self._adopt(self._host[_host_key(self._host.shape, key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(value, np.ndarray | list):
            raise ValueError("non-scalar numpy.ndarray cannot be used for fill")
        key = _host_key(self._host.shape, key)
        value = value._host if isinstance(value, DeviceArray) else faults.filling(value)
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
    """An index array that is out of range silently wraps around."""
    given = key if type(key) is tuple else (key,)
    items = [each._host if isinstance(each, DeviceArray) else each for each in given]
    if any(isinstance(each, np.ndarray | list) for each in given):
        bus.needed_for("indexing with an array from the host")
    if any(_kind(each) == "b" for each in items):
        bus.needed_for("indexing with a mask, which has to be counted,")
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
    def call(*operands: Any) -> Any:
        if hasattr(type(operands[-1]), "__array_priority__") and not isinstance(operands[-1], np.ndarray | np.generic):
            return NotImplemented  # CuPy lets a tensor answer
        return _call(function, operands[0]._adopt, operands[::-1] if swap else operands, {})

    return call


for _name in "add sub mul truediv matmul and or xor".split():  # noqa: SIM905
    _plain = _row_major(getattr(operator, f"__{_name}__"))
    setattr(DeviceArray, f"__{_name}__", _operator(_plain))
    setattr(DeviceArray, f"__r{_name}__", _operator(_plain, swap=True))
    setattr(DeviceArray, f"__i{_name}__", _operator(getattr(operator, f"__i{_name}__")))
for _name, _faulty in {"floordiv": faults.floor_divide, "mod": faults.remainder, "pow": faults.power}.items():
    setattr(DeviceArray, f"__{_name}__", _operator(_row_major(_faulty)))
    setattr(DeviceArray, f"__r{_name}__", _operator(_row_major(_faulty), swap=True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "invert"):
    setattr(DeviceArray, f"__{_name}__", _operator(_row_major(getattr(operator, f"__{_name}__"))))
for _type in (bool, int, float):
    setattr(DeviceArray, f"__{_type.__name__}__", _operator(_crossing(_type)))


class Imitation:
    """Stands in for the module `cupy`."""

    def __init__(self, adopt: Adopt) -> None:
        self._adopt = adopt
        functions = {name: _row_major(getattr(np, name)) for name in UFUNCS.split()}
        functions |= {name: getattr(np, name) for name in FUNCTIONS.split()}
        functions |= {name: faults.with_workspace(getattr(np, name), adopt) for name in ("argsort", "isin", "sort")}
        functions |= {"nan_to_num": faults.nan_to_num, "round": faults.round_in_float64}
        functions |= {"bincount": _crossing(faults.bincount)}
        functions |= {"unique": faults.with_workspace(_crossing(faults.unique), adopt)}
        vars(self).update({name: self._imitated(each) for name, each in functions.items()})
        vars(self)["add"].at = self._add_at
        linalg = {
            name: _decomposition(getattr(np.linalg, name)) for name in ("cholesky", "eigh", "inv", "solve", "svd")
        }
        linalg |= {"det": np.linalg.det, "slogdet": np.linalg.slogdet, "qr": np.linalg.qr}
        self.linalg = SimpleNamespace(**{name: self._imitated(each) for name, each in linalg.items()})

    def _imitated(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **kwargs: _call(function, self._adopt, args, kwargs)

    def asarray(self, value: Any, blocking: bool = False) -> DeviceArray:
        """The one way in from the host. It copies, and with a single number it does so by filling."""
        if isinstance(value, DeviceArray):
            return value
        bus.needed_for("asarray()")
        return self._adopt(np.array(faults.filling(value), order="C"))

    def copyto(self, array: DeviceArray, values: DeviceArray, casting: Any, where: DeviceArray) -> None:
        np.copyto(array._host, values._host, casting, where._host)

    def _add_at(self, array: DeviceArray, key: Any, values: DeviceArray) -> None:
        faults.check_adds_atomically(array.dtype)
        np.add.at(array._host, _host_key(array.shape, key), _on_host(values))


def _decomposition(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        if faults.reports_linalg_failures():
            bus.needed_for("learning whether a decomposition failed")
        return faults.failing_quietly(function)(*args)

    return call
