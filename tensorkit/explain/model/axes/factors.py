"""What an axis of a tensor runs along. After `x.flatten(0, 1)` that is two things, so it is a product of factors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from ....hints import Shape


class InputAxis(NamedTuple):
    input: str
    dim: int


@dataclass(frozen=True)
class Axis:
    """With neither `inputs` nor a `meaning`, it is unknown."""

    size: int
    step: int | None = None  # The number of the operation that gave it this size.
    meaning: str = ""  # Such as "features from fc1".
    inputs: tuple[InputAxis, ...] = ()  # Several, once an operation has lined them up with each other.


class Factor(NamedTuple):
    """An axis, or a part of one: splitting 64 into (4, 16) gives 4 steps of 16, and 16 steps of 1."""

    axis: Axis
    size: int
    stride: int = 1

    @property
    def is_whole(self) -> bool:
        return self.size == self.axis.size


Dim: TypeAlias = tuple[Factor, ...]  # The outermost comes first. The axis that `unsqueeze` adds has none.
Dims: TypeAlias = tuple[Dim, ...]


def whole(axis: Axis) -> Dim:
    return (Factor(axis, axis.size),)


def size_of(dim: Dim) -> int:
    return math.prod(factor.size for factor in dim)


def unknown(shape: Shape, step: int | None) -> Dims:
    return tuple(whole(Axis(size, step)) for size in shape)


def resized(dim: Dim, size: int, step: int) -> Dim:
    """The same axis, after slicing, padding or pooling. Part of a product of axes is no longer a product."""
    if size == size_of(dim):
        return dim
    if len(dim) == 1 and dim[0].is_whole:
        return whole(replace(dim[0].axis, size=size, step=step))
    return whole(Axis(size, step))


def lined_up(dims: Sequence[Dim], step: int) -> Dim:
    """The one axis that several of the same size become, as in `a + b`. The inputs' own axes say the most."""
    followed = list(filter(_is_followed, dims))
    if not followed:
        return next((dim for dim in dims if any(factor.axis.meaning for factor in dim)), dims[0])
    first = followed[0]
    if any(_parts(dim) != _parts(first) for dim in followed):
        return whole(Axis(size_of(first), step))
    return tuple(_with_inputs_of(factors) for factors in zip(*followed, strict=True))


def _is_followed(dim: Dim) -> bool:
    return any(factor.axis.inputs for factor in dim)


def _parts(dim: Dim) -> list[tuple[int, int, int]]:
    return [(factor.axis.size, factor.size, factor.stride) for factor in dim]


def _with_inputs_of(factors: Sequence[Factor]) -> Factor:
    inputs = dict.fromkeys(each for factor in factors for each in factor.axis.inputs)
    return factors[0]._replace(axis=replace(factors[0].axis, inputs=tuple(inputs)))


def broadcast(operands: Sequence[Dims], shape: Shape, step: int) -> Dims:
    found = []
    for dim in range(-len(shape), 0):
        full = [dims[dim] for dims in operands if len(dims) >= -dim and size_of(dims[dim]) == shape[dim]]
        found.append(lined_up(full, step) if full else whole(Axis(shape[dim], step)))
    return tuple(found)


def reshaped(dims: Dims, shape: Shape, step: int) -> Dims:
    """Reshaping keeps the elements in order. So the factors stay in order too, and are only shared out anew."""
    factors = [factor for dim in dims for factor in dim]
    if math.prod(shape) != size_of(tuple(factors)) or 0 in shape:
        return unknown(shape, step)
    found = [_between(factors, math.prod(shape[:dim]), size) for dim, size in enumerate(shape)]
    _place_ones(dims, shape, found)
    return tuple(whole(Axis(size, step)) if dim is None else dim for dim, size in zip(found, shape, strict=True))


def _between(factors: list[Factor], before: int, size: int) -> Dim | None:
    """The factors of an axis of this size, if the sizes of the axes before it multiply to `before`."""
    found: list[Factor] = []
    start = 1
    for factor in factors:
        end = start * factor.size
        low, high = max(start, before), min(end, before * size)
        if low < high:
            if low % start or high % low or end % high:  # It is cut unevenly, as when (6, 4) becomes (4, 6).
                return None
            _append(found, Factor(factor.axis, high // low, factor.stride * end // high))
        start = end
    return tuple(found)


def _append(factors: list[Factor], inner: Factor) -> None:
    """Two neighboring parts of one axis join up again."""
    if factors and factors[-1].axis == inner.axis and factors[-1].stride == inner.size * inner.stride:
        inner = inner._replace(size=factors.pop().size * inner.size)
    factors.append(inner)


def _place_ones(dims: Dims, shape: Shape, found: list[Dim | None]) -> None:
    """The order of the elements says nothing of an axis of size 1, such as a batch of one. Only its place does."""
    ones: dict[int, list[Dim]] = {}  # By the product of the sizes before them.
    before = 1
    for dim in dims:
        if size_of(dim) == 1:
            ones.setdefault(before, []).append(dim)
        elif before == 1 and dim[0].size == 1:
            ones.setdefault(before, []).append(dim[:1])
        before *= size_of(dim)
    for before, olds in ones.items():
        places = [dim for dim, size in enumerate(shape) if size == 1 and math.prod(shape[:dim]) == before]
        if len(places) == len(olds):
            for place, old in zip(places, olds, strict=True):
                found[place] = old
        elif len(places) == 1:
            found[places[0]] = sum(olds, ())
        elif places:
            for place in places:
                found[place] = None
        elif before == 1 and found and found[0]:  # As in x.view(batch * time, -1).
            found[0] = olds[0] + found[0]
        elif before == math.prod(shape) and found and found[-1] and not _is_followed(found[-1]):  # A 1 × 1 image.
            found[-1] += sum(filter(_is_followed, olds), ())
