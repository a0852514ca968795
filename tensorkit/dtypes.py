"""The ten element types, and the default one."""

from __future__ import annotations

import enum
import functools
import importlib
from typing import Any

import numpy as np

from .hints import Number


class Kind(enum.IntEnum):
    """The ladder that promotion climbs and never descends."""

    BOOL = 0
    INTEGER = 1
    FLOAT = 2


class dtype:
    """The type of a tensor's elements.

    >>> float32.itemsize, int64.is_floating_point
    (4, False)
    """

    def __init__(self, name: str, kind: Kind, itemsize: int, old_name: str) -> None:
        self._name = name
        self._kind = kind
        self._old_name = old_name  # as in `LongTensor`, and in many of PyTorch's messages
        self._is_half = kind is Kind.FLOAT and itemsize == 2
        self.itemsize = itemsize
        self.is_floating_point = kind is Kind.FLOAT
        self.is_signed = name not in ("bool", "uint8")
        self.is_complex = False

    @functools.cached_property
    def _numpy(self) -> np.dtype[Any]:
        if self._name == "bfloat16":
            importlib.import_module("ml_dtypes")  # teaches NumPy the name. It is slow, and seldom needed.
        return np.dtype(self._name)

    def __repr__(self) -> str:
        return f"torch.{self._name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return named, (self._name,)


bool_ = dtype("bool", Kind.BOOL, 1, "Bool")
uint8 = dtype("uint8", Kind.INTEGER, 1, "Byte")
int8 = dtype("int8", Kind.INTEGER, 1, "Char")
int16 = dtype("int16", Kind.INTEGER, 2, "Short")
int32 = dtype("int32", Kind.INTEGER, 4, "Int")
int64 = dtype("int64", Kind.INTEGER, 8, "Long")
float16 = dtype("float16", Kind.FLOAT, 2, "Half")
bfloat16 = dtype("bfloat16", Kind.FLOAT, 2, "BFloat16")
float32 = dtype("float32", Kind.FLOAT, 4, "Float")
float64 = dtype("float64", Kind.FLOAT, 8, "Double")

ALL = (bool_, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64)
_BY_NAME = {each._name: each for each in ALL}
_BY_PYTHON_TYPE = {bool: bool_, int: int64, float: float64}
_default = float32


def named(name: str) -> dtype:
    return _BY_NAME[name]


@functools.cache
def of_numpy(numpy_dtype: np.dtype[Any]) -> dtype:
    if numpy_dtype.name not in _BY_NAME:
        cure = "Convert it first, as in array.astype('float32')."
        if numpy_dtype.kind == "c":
            cure = "tensorkit does not offer complex numbers."
        offered = ", ".join(_BY_NAME)
        scalar = numpy_dtype.type.__name__
        raise TypeError(f"can't convert np.ndarray of type numpy.{scalar}.\nA tensor holds one of {offered}.\n{cure}")
    return _BY_NAME[numpy_dtype.name]


def parse(given: object, default: dtype | None = None) -> dtype:
    """Read a `dtype=` argument, which may also be Python's bool, int or float."""
    if isinstance(given, dtype):
        return given
    if given is None and default is not None:
        return default
    if isinstance(given, type) and given in _BY_PYTHON_TYPE:
        return _BY_PYTHON_TYPE[given]
    raise TypeError(
        f"argument 'dtype' must be torch.dtype, not {type(given).__name__}\n"
        f"You passed {given!r}. Write it like dtype=torch.float32."
    )


def wrapped(number: Number, target: dtype) -> int:
    """Go round an integer dtype's clock: 300 is 44 in uint8."""
    limits = iinfo(target)
    return int((int(number) - limits.min) % 2**limits.bits + limits.min)


def check_int64(number: Number) -> None:
    if isinstance(number, int) and not -(2**63) <= number < 2**64:
        raise OverflowError("int too big to convert\nA tensor's integers have at most 64 bits. Write it as a float.")


def fitted(number: Number, target: dtype) -> Number:
    """The value that `number` has once stored in `target`. Arithmetic wraps round, but storing refuses to."""
    check_int64(number)
    if target is bool_:
        return bool(number)
    if target.is_floating_point and abs(number) < 1e38:
        return float(number)
    limits = finfo(target) if target.is_floating_point else iinfo(target)
    if target.is_floating_point:
        fits = target._is_half or not limits.max < abs(number) < float("inf")
    else:
        lowest = -255 if target is uint8 and isinstance(number, int) else limits.min
        fits = lowest <= number <= limits.max
    if not fits:
        raise RuntimeError(
            f"value cannot be converted to type {target._name} without overflow\n"
            f"{target._name} holds {limits.min} to {limits.max}, and {number} is not among those. Use a wider dtype."
        )
    return float(number) if target.is_floating_point else wrapped(number, target)


def get_default_dtype() -> dtype:
    """The dtype that Python floats become.

    >>> get_default_dtype()
    torch.float32
    """
    return _default


def set_default_dtype(d: dtype) -> None:
    """Choose the dtype that Python floats become from now on.

    >>> set_default_dtype(float64)
    >>> tensor([0.5]).dtype
    torch.float64
    >>> set_default_dtype(float32)
    """
    global _default
    if not isinstance(d, dtype) or not d.is_floating_point:
        raise TypeError(f"only floating-point types are supported as the default type, and {d!r} is not one")
    _default = d


class finfo:
    """The limits of a floating-point dtype.

    >>> finfo(float16).max
    65504.0
    """

    def __init__(self, type: dtype | None = None) -> None:
        type = parse(type, _default)
        if not type.is_floating_point:
            raise TypeError(f"finfo() requires a floating point input type. Use iinfo for {type}.")
        fraction_bits, top_exponent = {float16: (10, 15), bfloat16: (7, 127), float32: (23, 127)}.get(type, (52, 1023))
        self.bits = 8 * type.itemsize
        self.eps = 2.0**-fraction_bits
        self.max = (2 - self.eps) * 2.0**top_exponent
        self.min = -self.max
        self.tiny = self.smallest_normal = 2.0 ** (1 - top_exponent)
        self.resolution = 10.0 ** -int(fraction_bits * np.log10(2))
        self.dtype = type._name

    def __repr__(self) -> str:
        fields = ("resolution", "min", "max", "eps", "smallest_normal", "tiny")
        return f"finfo({', '.join(f'{name}={getattr(self, name):g}' for name in fields)}, dtype={self.dtype})"


class iinfo:
    """The limits of an integer dtype.

    >>> iinfo(int8).min, iinfo(int8).max
    (-128, 127)
    """

    def __init__(self, type: dtype) -> None:
        type = parse(type)
        if type._kind is not Kind.INTEGER:
            raise TypeError(f"iinfo() requires an integer input type, not {type}. Use finfo for floats.")
        self.bits = 8 * type.itemsize
        self.min: int = -(2 ** (self.bits - 1)) if type.is_signed else 0
        self.max: int = self.min + 2**self.bits - 1
        self.dtype = type._name

    def __repr__(self) -> str:
        return f"iinfo(min={self.min:g}, max={self.max:g}, dtype={self.dtype})"
