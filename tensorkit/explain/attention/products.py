"""A product of two tensors, however it is spelled. As in einsum, each axis gets a label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..recording.nested import instances_in
from ..recording.run import Operation, Value
from .facts import Floats, floats_of

Labels = tuple[str, ...]

PRODUCTS = frozenset(["matmul", "bmm", "mm", "mv", "baddbmm", "einsum"])


@dataclass(frozen=True)
class Operand:
    tensor: Any
    value: Value
    labels: Labels


@dataclass(frozen=True)
class Product:
    operands: tuple[Operand, Operand]
    labels: Labels  # Of the result.
    shape: tuple[int, ...]
    factor: float  # baddbmm has one.

    def summed(self, side: int) -> list[str]:
        return [label for label in self.operands[side].labels if label not in self.labels]

    def own(self, side: int) -> list[str]:
        """The labels of the result that the other operand lacks."""
        return [label for label in self.labels if label not in self.operands[1 - side].labels]

    def vectors(self, side: int) -> Floats:
        """For each element of the result, the vector from this operand that went into it. It is a broadcast view."""
        operand = self.operands[side]
        kept = [label for label in self.labels if label in operand.labels]
        numbers = floats_of(operand.tensor).transpose([operand.labels.index(each) for each in kept + self.summed(0)])
        sizes = dict(zip(kept, numbers.shape, strict=False))
        numbers = numbers.reshape(*(sizes.get(label, 1) for label in self.labels), -1)
        return np.broadcast_to(numbers, (*self.shape, numbers.shape[-1]))


def product_of(
    operation: Operation, args: Sequence[Any], kwargs: Mapping[str, Any], tensor_type: type
) -> Product | None:
    """None for an einsum that is not a plain product of two tensors."""
    pairs = list(zip(instances_in((args, kwargs), tensor_type), operation.inputs, strict=True))
    if operation.name == "baddbmm":
        pairs = pairs[1:]
    if len(pairs) != 2:
        return None
    dims = len(pairs[0][1].shape), len(pairs[1][1].shape)
    if operation.name != "einsum":
        left, right, result = _matmul_labels(*dims)
    elif isinstance(args[0], str):
        left, right, result = _einsum_labels(args[0], *dims)
    else:
        return None
    summed = set(left) - set(result)
    if not summed or summed != set(right) - set(result) or len(set(left)) + len(set(right)) < sum(dims):
        return None
    operands = Operand(*pairs[0], left), Operand(*pairs[1], right)
    return Product(operands, result, operation.outputs[0].shape, float(kwargs.get("alpha", 1)))


def _batch_labels(count: int) -> Labels:
    """They are numbered from the right, since that is how they broadcast."""
    return tuple(str(number) for number in reversed(range(count)))


def _matmul_labels(left_dims: int, right_dims: int) -> tuple[Labels, Labels, Labels]:
    rows, columns = ("i",) * (left_dims > 1), ("j",) * (right_dims > 1)
    return (
        (*_batch_labels(left_dims - 2), *rows, "k"),
        (*_batch_labels(right_dims - 2), "k", *columns),
        (*_batch_labels(max(left_dims, right_dims) - 2), *rows, *columns),
    )


def _einsum_labels(equation: str, left_dims: int, right_dims: int) -> tuple[Labels, Labels, Labels]:
    inputs, arrow, output = equation.replace(" ", "").replace("...", ".").partition("->")
    left, right = inputs.split(",")
    if not arrow:
        output = "." + "".join(sorted(letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1))
    hidden = left_dims - len(left.replace(".", "")), right_dims - len(right.replace(".", ""))

    def labels(term: str, count: int) -> Labels:
        before, dots, after = term.partition(".")
        return (*before, *_batch_labels(count if dots else 0), *after)

    return labels(left, hidden[0]), labels(right, hidden[1]), labels(output, max(hidden))
