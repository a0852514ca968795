"""`einsum`, built from views, sums and batched products, so it needs no derivative of its own."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence

from ...boundary import public
from ...core.tensor import Tensor
from .. import checks

__all__ = ["einsum"]

# An axis is named by its letter, or by a negative number if it is one of those that "..." stands for.
Label = str | int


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
    inputs, output = _parse(equation.replace(" ", ""), tensors)
    summed = sorted({label for labels in inputs for label in labels} - set(output), key=str)
    order = output + summed
    aligned = [_aligned(each, labels, order) for each, labels in zip(tensors, inputs, strict=True)]
    for dim, label in enumerate(order):
        if len(sizes := {each.shape[dim] for each in aligned} - {1}) > 1:
            name = "..." if isinstance(label, int) else label
            raise RuntimeError(
                f"einsum(): subscript {name} has sizes {sorted(sizes)}, and one does not broadcast with the other"
            )
    summed_dims = list(range(len(output), len(order)))
    result, *rest = aligned
    if not rest:
        return result.sum(summed_dims) if summed_dims else result
    while rest:
        other, *rest = rest
        finished = [dim for dim in summed_dims if all(each.shape[dim] == 1 for each in rest)]
        result = _contract(result, other, finished)
    return result.view(result.shape[: len(output)]) if summed_dims else result


def _parse(equation: str, tensors: Sequence[Tensor]) -> tuple[list[list[Label]], list[Label]]:
    left, arrow, right = equation.partition("->")
    terms = left.split(",")
    if len(terms) != len(tensors):
        raise RuntimeError(f"einsum(): the equation has {len(terms)} operand(s), but {len(tensors)} were provided")
    inputs = []
    for position, (term, each) in enumerate(zip(terms, tensors, strict=True)):
        inputs.append(_labels(term, each.ndim - len(term.replace("...", ""))))
        if len(inputs[-1]) != each.ndim:
            raise RuntimeError(
                f"einsum(): the number of subscripts in the equation ({len(inputs[-1])}) does not match the number "
                f"of dimensions ({each.ndim}) for operand {position}"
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


def _aligned(input: Tensor, labels: list[Label], order: list[Label]) -> Tensor:
    """A view with one axis for every label, in order: of size 1 where this operand lacks the label."""
    labels = labels.copy()
    while repeated := [label for label in labels if labels.count(label) > 1]:
        first = labels.index(repeated[0])
        second = labels.index(repeated[0], first + 1)
        if input.shape[first] != input.shape[second]:
            raise RuntimeError(
                f"einsum(): subscript {repeated[0]} is repeated for an operand but the sizes don't match"
            )
        input = input.diagonal(0, first, second)
        del labels[second], labels[first]
        labels.append(repeated[0])
    for label in order:
        if label not in labels:
            input = input.unsqueeze(-1)
            labels.append(label)
    return input.permute([labels.index(label) for label in order])


def _contract(left: Tensor, right: Tensor, dims: list[int]) -> Tensor:
    """`(left * right).sum(dims, keepdim=True)`, without ever holding the whole product."""
    if not dims:
        return left * right
    for dim in dims:
        if left.shape[dim] != right.shape[dim]:
            left, right = (each.sum(dim, keepdim=True, dtype=each.dtype) for each in (left, right))
    kept = [dim for dim in range(left.ndim) if dim not in dims]
    batch = [dim for dim in kept if left.shape[dim] == right.shape[dim]]
    rows = [dim for dim in kept if dim not in batch and right.shape[dim] == 1]
    columns = [dim for dim in kept if dim not in batch + rows]

    def grouped(input: Tensor, groups: list[list[int]], ones: list[int]) -> Tensor:
        sizes = [math.prod(input.shape[dim] for dim in group) for group in groups]
        return input.permute([*itertools.chain(*groups), *ones]).reshape(sizes)

    product = grouped(left, [batch, rows, dims], columns).bmm(grouped(right, [batch, dims, columns], rows))
    layout = batch + rows + columns + dims
    sizes = [left.shape[dim] for dim in batch + rows] + [right.shape[dim] for dim in columns] + [1] * len(dims)
    return product.view(sizes).permute([layout.index(dim) for dim in range(len(layout))])
