"""The facts of a broadcast: what each operand is read as, the result, and the gradient that each gets back.

Only the elements that are drawn are worked out, on copies, so a result too big for memory can still be shown.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...hints import Shape
from ..inspect.footprints import Index, footprint, gpu_note, is_array
from ..inspect.operands import Numbers, as_operand, copy_into, devices_of, library_of, numbers_of, pick
from ..inspect.values import Sample, columns_that_fit, excerpt
from .alignment import Alignment, align, clash, notice, suggest_fix

MOST_AXES = 8
MOST_TERMS = 2**25  # For the sums in one grid. Past this, a value is shown as unknown.
MOST_TERMS_ON_A_GPU = 2**17  # They have to be copied to the host.
UNKNOWN = "?"
FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow},
    **{"//": operator.floordiv, "%": operator.mod, "@": operator.matmul},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne},
    **{"&": operator.and_, "|": operator.or_, "^": operator.xor},
}

# How fast `x op y` grows with x and with y: in words, and as a function.
Derivative = tuple[str, Callable[[Any, Any], Any]]
DERIVATIVES: dict[str, tuple[Derivative, Derivative]] = {
    "+": (("1", lambda x, y: 1), ("1", lambda x, y: 1)),
    "-": (("1", lambda x, y: 1), ("-1", lambda x, y: -1)),
    "*": (("{b}", lambda x, y: y), ("{a}", lambda x, y: x)),
    "/": (("1 / {b}", lambda x, y: 1 / y), ("-{a} / {b}**2", lambda x, y: -x / y / y)),
    "%": (("1", lambda x, y: 1), ("-({a} // {b})", lambda x, y: -(x // y))),
    "**": (
        ("{b} * {a}**({b} - 1)", lambda x, y: np.where(y == 0, 0, y * x ** (y - 1))),
        ("{a}**{b} * log({a})", lambda x, y: np.where((x == 0) & (y >= 0), 0, x**y * np.log(x))),
    ),
    "@": (("the sum of a row of {b}", lambda x, y: y), ("the sum of a column of {a}", lambda x, y: x)),
}


@dataclass(frozen=True)
class Input:
    values: Sample  # As it is read: stretched, or in its own shape if the operation fails.
    strides: Shape | None  # In elements, once stretched. None for a Python number, or if the operation fails.
    is_number: bool
    requires_grad: bool


@dataclass(frozen=True)
class Gradient:
    """What one input gets from `result.sum().backward()`: a share for each place where it is read, and their sums."""

    formula: str
    shares: Sample
    summed: Sample
    dims: Shape  # The axes of the shares that are summed away.


@dataclass(frozen=True)
class BroadcastFacts:
    op: str
    alignment: Alignment
    inputs: tuple[Input, Input]
    result: Sample | None = None
    dtype: str = ""
    nbytes: int = 0
    problem: str = ""  # Why there is no result.
    advice: str = ""
    gradients: tuple[Gradient | None, Gradient | None] = (None, None)
    most_terms: int = MOST_TERMS

    def grids(self) -> list[Sample]:
        backward = [grid for each in self.gradients if each for grid in (each.shares, each.summed)]
        return [each.values for each in self.inputs] + ([self.result] if self.result else []) + backward


def describe_broadcast(a: Any, b: Any, op: str = "+", names: tuple[str, str] = ("a", "b")) -> BroadcastFacts:
    if not isinstance(op, str) or op not in FUNCTIONS:
        given = repr(op) if isinstance(op, str) else f"a value of type {type(op).__name__}"
        raise ValueError(f"op= is one of {'  '.join(FUNCTIONS)}, as text. Got {given}.")
    operands = as_operand(a, names[0]), as_operand(b, names[1])
    if not any(map(is_array, operands)):
        raise TypeError("Two numbers have no shapes to line up. At least one operand must be a tensor or an array.")
    calculation = _Calculation(op, operands, names)
    facts = calculation.facts()
    (blocks, rows, columns), room = calculation.most, columns_that_fit(*facts.grids())
    if columns <= room:
        return facts
    calculation.most = blocks, rows, room
    return calculation.facts()


class _OperationError(Exception):
    """The learner's library will not do the operation."""


class _Calculation:
    def __init__(self, op: str, operands: tuple[Any, Any], names: tuple[str, str]) -> None:
        self.op, self.operands, self.library = op, operands, library_of(*operands)
        self.numbers = [numbers_of(each) for each in operands]
        self.most_terms = MOST_TERMS_ON_A_GPU if gpu_note(*operands) else MOST_TERMS
        for name, numbers in zip(names, self.numbers, strict=True):
            if numbers.ndim > MOST_AXES:
                raise ValueError(f"At most {MOST_AXES} axes can be drawn, and {name} has {numbers.ndim}.")
        self.alignment = align(names, self.numbers[0].shape, self.numbers[1].shape, op == "@")
        shapes = [each.shape for each in self.numbers] + ([self.alignment.result] if self.alignment.fits else [])
        # One limit for every grid, so that an element drawn in one has its partners drawn in the others.
        is_small = all(max(shape[-2:], default=0) <= 8 and math.prod(shape[:-2]) <= 6 for shape in shapes)
        self.most = (6, 8, 8) if is_small else (3, 4, 4) if max(map(len, shapes)) > 2 else (1, 5, 5)

    def facts(self) -> BroadcastFacts:
        if not self.alignment.fits:
            return self._failure(clash(self.alignment), self._advice_for_clash())
        if len(places := devices_of(*self.operands)) > 1:
            return self._failure(f"The shapes fit, but the devices differ: {' and '.join(places)}.")
        try:
            with np.errstate(all="ignore"):
                return self._success()
        except _OperationError as error:
            return self._failure(f"The shapes fit, but {f' {self.op} '.join(self.alignment.names)} raises {error}")

    def _failure(self, problem: str, advice: str = "") -> BroadcastFacts:
        a, b = (self._input(side, self.numbers[side].shape, None) for side in (0, 1))
        return BroadcastFacts(self.op, self.alignment, (a, b), problem=problem, advice=advice)

    def _advice_for_clash(self) -> str:
        a, b = (isinstance(each, np.ndarray) for each in self.operands)
        if found := suggest_fix(self.alignment, (a, b)):
            return f"{found.code} has shape {found.shape}, which fits and gives {found.result}."
        return "No unsqueeze or transpose makes them fit. Look at where the two were made."

    def _success(self) -> BroadcastFacts:
        shape = self.alignment.result
        result = excerpt(shape, self._results, self.most)
        dtype = self._run([] if 0 in shape or self._is_too_long(1) else [(0,) * len(shape)]).dtype
        a, b = (self._input(side, self.alignment.stretched(side), self._strides(side)) for side in (0, 1))
        return BroadcastFacts(
            op=self.op,
            alignment=self.alignment,
            inputs=(a, b),
            result=result,
            dtype=dtype.name,
            nbytes=math.prod(shape) * dtype.itemsize,
            advice=notice(self.alignment),
            gradients=(self._gradient(0), self._gradient(1)),
            most_terms=self.most_terms,
        )

    def _input(self, side: int, shape: Shape, strides: Shape | None) -> Input:
        operand, numbers = self.operands[side], self.numbers[side]
        padded = numbers[(*[None] * (len(shape) - numbers.ndim), ...)]
        values = excerpt(shape, lambda at: _pick_stretched(padded, at), self.most)
        return Input(values, strides, not is_array(operand), getattr(operand, "requires_grad", False))

    def _padded(self, side: int) -> Numbers:
        """With an axis of size 1 wherever it is stretched. In a browser, NumPy refuses even a view of 2 GiB."""
        missing = len(self.alignment.stretched(side)) - self.numbers[side].ndim
        return self.numbers[side][(*[None] * missing, ...)]

    def _strides(self, side: int) -> Shape | None:
        if not is_array(self.operands[side]):
            return None
        place, wanted = footprint(self.operands[side]), self.alignment.stretched(side)
        missing = len(wanted) - len(place.shape)
        axes = zip(place.shape, place.byte_strides, wanted[missing:], strict=True)
        return (0,) * missing + tuple(step // place.itemsize if size == full else 0 for size, step, full in axes)

    def _is_too_long(self, count: int) -> bool:
        return self.op == "@" and count * self.numbers[0].shape[-1] > self.most_terms

    def _results(self, indices: list[Index]) -> Numbers:
        return np.full(len(indices), UNKNOWN) if self._is_too_long(len(indices)) else self._run(indices)

    def _run(self, indices: list[Index]) -> Numbers:
        """These elements of the result. The learner's library works them out, so its dtype rules apply."""
        try:
            result = FUNCTIONS[self.op](self._part(0, indices), self._part(1, indices))
        except (RuntimeError, TypeError, ValueError, OverflowError) as error:
            raise _OperationError(f"{type(error).__name__}: {str(error).partition(chr(10))[0].rstrip('.')}.") from None
        return numbers_of(result).reshape(-1)

    def _part(self, side: int, indices: list[Index]) -> Any:
        if not is_array(self.operands[side]):
            return self.operands[side]
        numbers = self.numbers[side]
        if self.op == "@":
            lines = np.moveaxis(self._padded(side), self.alignment.inner_dim(side), -1)
            lines = _pick_stretched(lines, [self.alignment.met(side, index) for index in indices])
            numbers = np.expand_dims(lines.reshape(len(indices), lines.shape[-1]), 1 + side)
        elif numbers.ndim:  # A 0-d tensor stays one, for it has less say in the dtype.
            numbers = _pick_stretched(self._padded(side), indices)
        return copy_into(self.library, np.asarray(numbers))

    def _gradient(self, side: int) -> Gradient | None:
        is_complex = any(each.dtype.kind == "c" for each in self.numbers)
        if self.op not in DERIVATIVES or not is_array(self.operands[side]) or is_complex:
            return None
        own, stretched = self.numbers[side].shape, self.alignment.stretched(side)
        missing = len(stretched) - len(own)
        dims = tuple(dim for dim, size in enumerate(stretched) if dim < missing or own[dim - missing] != size)

        def everywhere(index: Index) -> tuple[int | slice, ...]:
            return tuple(slice(None) if dim in dims else index[dim - missing] for dim in range(len(stretched)))

        return Gradient(
            formula=DERIVATIVES[self.op][side][0].format(a=self.alignment.names[0], b=self.alignment.names[1]),
            shares=excerpt(stretched, lambda indices: self._sums(side, list(indices)), self.most),
            summed=excerpt(own, lambda indices: self._sums(side, list(map(everywhere, indices))), self.most),
            dims=dims,
        )

    def _sums(self, side: int, regions: list[tuple[int | slice, ...]]) -> list[Any]:
        """For each region of a stretched operand, the sum of the derivatives of every term that reads it."""
        x, y = self._terms(side)
        sizes = [first if second == 1 else second for first, second in zip(x.shape, y.shape, strict=True)]
        shape = [size for dim, size in enumerate(sizes) if dim >= len(regions[0]) or regions[0][dim] == slice(None)]
        derivative, count = DERIVATIVES[self.op][side][1], math.prod(shape)
        precision = "float64" if self.numbers[side].dtype == "float64" else "float32"
        if self.op in ("+", "-"):  # These derivatives are the same everywhere, so no value need be read.
            return [np.dtype(precision).type(count * derivative(0, 0))] * len(regions)
        if len(regions) * count > self.most_terms:
            return [UNKNOWN] * len(regions)
        sums = []
        for region in regions:
            parts = [each[(*_within(each, region), ...)] for each in (x, y)]
            derivatives = derivative(*(np.asarray(_unstretched(part)).astype(precision) for part in parts))
            total = np.broadcast_to(derivatives, shape).sum(dtype="float64")
            sums.append(np.dtype(precision).type(total + 0.0))  # Adding 0 turns -0 into 0.
        return sums

    def _terms(self, side: int) -> tuple[Numbers, Numbers]:
        """Both operands, which broadcast to an element for each term of the operation. This side's axes come first."""
        x, y = self._padded(0), self._padded(1)
        if self.op != "@":
            return x, y
        is_vector = [each.ndim == 1 for each in self.numbers]
        x = x[..., None, :, None] if is_vector[0] else x[..., None]
        y = y[..., None, :, None] if is_vector[1] else y[..., None, :, :]
        others = [-3, -1] if is_vector[side] else [-3] if side else [-1]  # Of [batch..., row, inner, column].
        return np.moveaxis(x, others, range(-len(others), 0)), np.moveaxis(y, others, range(-len(others), 0))


def _within(numbers: Numbers, index: tuple[Any, ...]) -> tuple[Any, ...]:
    """Along a stretched axis, every position reads the first."""
    return tuple(0 if numbers.shape[dim] == 1 and at != slice(None) else at for dim, at in enumerate(index))


def _pick_stretched(numbers: Numbers, indices: Sequence[Index]) -> Numbers:
    return pick(numbers, [_within(numbers, index) for index in indices])


def _unstretched(numbers: Numbers) -> Numbers:
    """Without the repeats along axes of stride 0, which would be costly to convert."""
    return numbers[(*(slice(None) if stride else slice(1) for stride in numbers.strides), ...)]
