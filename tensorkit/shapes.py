"""Shapes and dims, and reading them from arguments."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, overload

from .hints import Ints, Shape

MAX_DIMS = 64  # NumPy's limit


class Size(tuple[int, ...]):
    """A tensor's shape: a tuple that can also count its elements.

    >>> zeros(2, 3).shape, zeros(2, 3).shape.numel()
    (torch.Size([2, 3]), 6)
    """

    __slots__ = ()

    def __new__(cls, sizes: Iterable[int] = ()) -> Size:
        return tuple.__new__(cls, map(operator.index, sizes))

    def numel(self) -> int:
        return math.prod(self)

    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> Size: ...
    def __getitem__(self, index: SupportsIndex | slice) -> int | Size:
        found: Any = tuple.__getitem__(self, index)
        return found if type(found) is int else tuple.__new__(Size, found)

    def __add__(self, other: tuple[Any, ...]) -> Size:
        return Size(tuple(self) + other)

    def __radd__(self, other: tuple[int, ...]) -> Size:
        return Size(other + tuple(self))

    def __mul__(self, times: SupportsIndex) -> Size:
        return Size(tuple(self) * times)

    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"


Size.__module__ = "tensorkit"


def whole(value: Any, name: str) -> int:
    """Read an argument that has to be an integer."""
    if type(value) is int:
        return value
    try:
        if not isinstance(value, bool):
            return operator.index(value)
    except TypeError:
        pass
    hint = "\nDividing with / always gives a float; // keeps integers." if isinstance(value, float) else ""
    raise TypeError(f"argument '{name}' must be int, not {type(value).__name__}{hint}")


def integers(given: Any, name: str = "size") -> Shape:
    """Read one integer, or a sequence of them."""
    items = tuple(given) if isinstance(given, (tuple, list)) else (given,)
    if len(items) > MAX_DIMS:
        raise RuntimeError(f"too many dimensions: a tensor can have {MAX_DIMS}, and '{name}' names {len(items)}")
    for item in items:
        if type(item) is not int:
            return _converted(items, name)
    return items


def _converted(items: tuple[Any, ...], name: str) -> Shape:
    try:
        return tuple([whole(item, name) for item in items])
    except TypeError as error:
        raise TypeError(str(error).replace("must be int, not", "must be tuple of ints, but found")) from None


def sequence(given: Any, name: str = "size") -> Shape:
    """Read an argument for which one bare integer will not do."""
    if not isinstance(given, (tuple, list)):
        raise TypeError(
            f"argument '{name}' must be tuple of ints, not {type(given).__name__}\nFor just one, write (n,)."
        )
    return integers(given, name)


def variadic(args: tuple[Any, ...], by_keyword: Ints | None, name: str = "size") -> Shape:
    """Read `f(2, 3)`, `f((2, 3))` and `f(size=(2, 3))` alike."""
    if args and by_keyword is None:
        for each in args:
            if type(each) is not int:
                return integers(each if len(args) == 1 else args, name)
        return args if len(args) <= MAX_DIMS else integers(args, name)
    if args or by_keyword is None:
        raise TypeError(f"argument '{name}' must be given exactly once, as in (2, 3) or ((2, 3)). A 0-d shape is ().")
    return integers(by_keyword, name)


def check_sizes(shape: Shape) -> Shape:
    if min(shape, default=0) < 0:
        raise RuntimeError(
            f"Trying to create tensor with negative dimension {min(shape)}: {list(shape)}\n"
            "Dimension size must be non-negative. Only view(), reshape() and expand() give -1 a meaning."
        )
    if math.prod(size or 1 for size in shape) >= 2**60:
        raise RuntimeError(f"Storage size calculation overflowed with sizes={list(shape)}")
    return shape


def wrap_dim(dim: int, ndim: int) -> int:
    """Count a negative dim from the end. A 0-d tensor answers to 0 and -1."""
    if type(dim) is not int:
        dim = whole(dim, "dim")
    count = ndim or 1
    if not -count <= dim < count:
        raise IndexError(
            f"Dimension out of range (expected to be in range of [{-count}, {count - 1}], but got {dim})\n"
            "Dims count from 0, and -1 is the last. Print the tensor's shape: it has fewer axes than this call needs."
        )
    return dim % count


def wrap_dims(dims: Ints, ndim: int) -> Shape:
    return _wrapped(integers(dims, "dim"), ndim)


@functools.lru_cache(maxsize=1024)
def _wrapped(dims: Shape, ndim: int) -> Shape:
    wrapped = tuple([wrap_dim(dim, ndim) for dim in dims])
    if len(set(wrapped)) < len(wrapped):
        raise RuntimeError(f"dim {max(wrapped, key=wrapped.count)} appears multiple times in the list of dims")
    return wrapped


def resolve(wanted: Shape, old: Shape) -> Shape:
    """Work out the -1 in a new shape for the elements of `old`."""
    count = math.prod(old)
    if wanted.count(-1) > 1:
        raise RuntimeError(f"only one dimension can be inferred, but {list(wanted)} has -1 more than once")
    if min(wanted, default=0) < -1:
        raise RuntimeError(f"invalid shape dimension {min(wanted)} in {list(wanted)}")
    known = math.prod(size for size in wanted if size != -1)
    if -1 not in wanted and known == count:
        return wanted
    if -1 in wanted and known and count % known == 0:
        return tuple(count // known if size == -1 else size for size in wanted)
    if known == count == 0:
        raise RuntimeError(f"cannot reshape tensor of 0 elements into shape {list(wanted)}: any size would fit the -1")
    needs = f"a multiple of {known}" if -1 in wanted else known
    raise RuntimeError(
        f"shape '{list(wanted)}' is invalid for input of size {count}\n"
        f"A new shape must keep every element. {list(old)} has {count}, and {list(wanted)} needs {needs}."
    )
