"""`einsum`, built from views, sums and batched products, so it needs no derivative of its own.

The steps follow from the equation and the operands' shapes, so they are planned once and remembered.
"""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from ...boundary import public
from ...core.basic_ops import MulBackward0, SumBackward1, ViewBackward0, reshape
from ...core.op import Op, apply
from ...core.strides import broadcast
from ...core.tensor import Tensor
from ...hints import Shape
from .. import checks
from ..views.reshaping import UnsqueezeBackward0
from ..views.slicing import DiagonalBackward0
from ..views.transposing import PermuteBackward0
from .products import BmmBackward0

__all__ = ["einsum"]

# An axis is named by its letter, or by a negative number if it is one of those that "..." stands for.
Label: TypeAlias = str | int
Steps: TypeAlias = list[Callable[[Tensor], Tensor]]


class Contraction(NamedTuple):
    """How one more operand is multiplied into the result so far, and what is done to each before and after."""

    left: Steps
    right: Steps
    product: Op
    after: Steps
    is_swapped: bool = False


class Plan(NamedTuple):
    alignments: list[Steps]  # For each operand.
    contractions: list[Contraction]  # For each operand but the first.
    last: Steps


@public
def einsum(equation: str, *operands: Tensor | Sequence[Tensor]) -> Tensor:
    """Name each operand's axes with letters. Axes with one letter are matched up, and those not after `->` are summed.

    The result is a new tensor, or a view if one operand's axes are only rearranged.

    >>> einsum("ij,j->i", tensor([[1, 2], [3, 4]]), tensor([10, 1]))
    tensor([12, 34])
    """
    if not isinstance(equation, str):
        raise TypeError("einsum() takes the equation first, as a string. tensorkit does not offer the sublist format.")
    tensors = checks.tensors(operands)
    plan = _plan(equation, *[each._metadata.shape for each in tensors])
    result, *others = map(_run, plan.alignments, tensors)
    for (left, right, product, after, is_swapped), other in zip(plan.contractions, others, strict=True):
        a, b = _run(left, result), _run(right, other)
        result = _run(after, apply(product, b, a) if is_swapped else apply(product, a, b))
    return _run(plan.last, result)


def _run(steps: Steps, input: Tensor) -> Tensor:
    for step in steps:
        input = step(input)
    return input


def _steps(*ops: Op) -> Steps:
    return [functools.partial(apply, op) for op in ops]


@functools.lru_cache(maxsize=256)
def _plan(equation: str, *shapes: Shape) -> Plan:
    inputs, output = _parse(equation.replace(" ", ""), shapes)
    order = output + sorted({label for labels in inputs for label in labels} - set(output), key=str)
    alignments, aligned = [], []
    for shape, labels in zip(shapes, inputs, strict=True):
        alignments.append(_alignment(shape, labels, order))
        aligned.append(tuple(shape[labels.index(label)] if label in labels else 1 for label in order))
    for dim, label in enumerate(order):
        if len(sizes := {each[dim] for each in aligned} - {1}) > 1:
            name = "..." if isinstance(label, int) else label
            raise RuntimeError(
                f"einsum(): subscript {name} has sizes {sorted(sizes)}, and one does not broadcast with the other"
            )
    summed = tuple(range(len(output), len(order)))
    (shape, *rest), contractions = aligned, []
    while rest:
        other, *rest = rest
        finished = [dim for dim in summed if all(each[dim] == 1 for each in rest)]
        contractions.append(_contraction(shape, other, finished))
        shape = tuple(1 if dim in finished else size for dim, size in enumerate(broadcast(shape, other)))
    last = ViewBackward0(shape[: len(output)]) if contractions else SumBackward1(summed, False)
    return Plan(alignments, contractions, _steps(last) if summed else [])


def _parse(equation: str, shapes: Sequence[Shape]) -> tuple[list[list[Label]], list[Label]]:
    left, arrow, right = equation.partition("->")
    terms = left.split(",")
    if len(terms) != len(shapes):
        raise RuntimeError(f"einsum(): the equation has {len(terms)} operand(s), but {len(shapes)} were provided")
    inputs = []
    for position, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        inputs.append(_labels(term, len(shape) - len(term.replace("...", ""))))
        if len(inputs[-1]) != len(shape):
            raise RuntimeError(
                f"einsum(): the number of subscripts in the equation ({len(inputs[-1])}) does not match the number "
                f"of dimensions ({len(shape)}) for operand {position}"
            )
    counts = Counter(label for labels in inputs for label in labels)
    if not arrow:
        right = "..." + "".join(sorted(label for label in counts if isinstance(label, str) and counts[label] == 1))
    output = _labels(right, sum(isinstance(label, int) for label in counts))
    for label in output:
        if label not in counts:
            raise RuntimeError(
                f"einsum(): output subscript {label} does not appear in the equation for any input operand"
            )
        if output.count(label) > 1:
            raise RuntimeError(f"einsum(): output subscript {label} appears more than once in the output")
    return inputs, output


def _labels(term: str, unnamed: int) -> list[Label]:
    if not re.fullmatch(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*", term):
        raise RuntimeError(f"einsum(): invalid subscript in '{term}'. Use letters, and at most one '...'.")
    before, dots, after = term.partition("...")
    return [*before, *range(-unnamed if dots else 0, 0), *after]


def _alignment(shape: Shape, labels: list[Label], order: list[Label]) -> Steps:
    """To a view with one axis for every label, in order: of size 1 where this operand lacks the label."""
    sizes, labels = dict(zip(labels, shape, strict=True)), labels.copy()
    for label, size in zip(labels, shape, strict=True):
        if size != sizes[label]:
            raise RuntimeError(f"einsum(): subscript {label} is repeated for an operand but the sizes don't match")
    ops: list[Op] = []
    while repeated := [label for label in labels if labels.count(label) > 1]:
        first = labels.index(repeated[0])
        second = labels.index(repeated[0], first + 1)
        ops.append(DiagonalBackward0(0, first, second))
        del labels[second], labels[first]
        labels.append(repeated[0])
    for label in order:
        if label not in labels:
            ops.append(UnsqueezeBackward0(len(labels)))
            labels.append(label)
    return _steps(*ops, PermuteBackward0(tuple(map(labels.index, order))))


def _contraction(left: Shape, right: Shape, dims: list[int]) -> Contraction:
    """`(left * right).sum(dims, keepdim=True)`, without ever holding the whole product."""
    shared = [dim for dim in dims if 1 not in (left[dim], right[dim])]
    (left, sum_left), (right, sum_right) = (_summed_alone(each, set(dims) - set(shared)) for each in (left, right))
    if not shared:
        return Contraction(sum_left, sum_right, MulBackward0(), [])
    kept = [dim for dim in range(len(left)) if dim not in shared]
    batch = [dim for dim in kept if 1 not in (left[dim], right[dim])]
    of_left = [dim for dim in kept if dim not in batch and left[dim] != 1]
    of_right = [dim for dim in kept if left[dim] == 1]
    # If the right one's axes all come first in the result, it goes first in the product, which is then in order.
    is_swapped = bool(of_left and of_right) and of_right[-1] < of_left[0]
    rows, columns = (of_right, of_left) if is_swapped else (of_left, of_right)
    sizes = broadcast(left, right)

    def as_matrices(groups: list[list[int]], ones: list[int]) -> Steps:
        shape = tuple(math.prod(sizes[dim] for dim in group) for group in groups)
        return [*_steps(PermuteBackward0((*itertools.chain(*groups), *ones))), lambda input: reshape(input, shape)]

    first, second = as_matrices([batch, rows, shared], columns), as_matrices([batch, shared, columns], rows)
    layout = batch + rows + shared + columns
    return Contraction(
        sum_left + (second if is_swapped else first),
        sum_right + (first if is_swapped else second),
        BmmBackward0(),
        _steps(
            ViewBackward0(tuple(1 if dim in shared else sizes[dim] for dim in layout)),
            PermuteBackward0(tuple(map(layout.index, range(len(layout))))),
        ),
        is_swapped,
    )


def _summed_alone(shape: Shape, dims: set[int]) -> tuple[Shape, Steps]:
    """An axis along which only one operand varies can be summed before the product. Gives the shape after that too."""
    long = tuple(dim for dim in sorted(dims) if shape[dim] != 1)
    steps: Steps = [lambda input: apply(SumBackward1(long, True, input.dtype), input)]
    return tuple(1 if dim in dims else size for dim, size in enumerate(shape)), steps if long else []
