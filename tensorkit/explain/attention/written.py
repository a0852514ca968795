"""Attention that is written out by hand: a product, a softmax and a weighted sum, in any order of axes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..inspect.footprints import Index
from ..recording.run import Operation
from .facts import Calculation, Floats, Method, Positions, floats_of
from .products import Operand, Product
from .trails import Trail, constant_factor, factor_in, kind_of_step

PRECISIONS = {"float16": 2**-10, "bfloat16": 2**-7}


@dataclass
class Softmax:
    """A softmax whose input came from a product."""

    operation: Operation
    dim: int
    input: Floats
    output: Floats
    product: Product
    trail: Trail  # From the product.
    sources: Positions  # For each element, its flat index in the product's result.
    summed: set[int] = field(default_factory=set)  # The first element of each part that a weighted sum has used.

    @cached_property
    def vectors(self) -> tuple[Floats, Floats]:
        return self.product.vectors(0), self.product.vectors(1)

    def in_product(self, elements: Positions) -> tuple[Positions, ...]:
        return np.unravel_index(self.sources.flat[elements], self.product.shape)

    def labels_along(self, elements: Positions, axis: int) -> set[str]:
        """The axes of the product that one moves along, in moving along this axis of `elements`."""
        line = np.moveaxis(elements, axis, -1)[(0,) * (elements.ndim - 1)]
        coordinates = zip(self.product.labels, self.in_product(line), strict=True)
        return {label for label, along in coordinates if (along != along[0]).any()}


@dataclass(frozen=True)
class Weights:
    """A softmax's result as it is finally used, with the part that each of its axes plays."""

    softmax: Softmax
    elements: Positions  # Flat indices into the softmax's result.
    key_axis: int
    query_axis: int | None  # None if there is a single query.
    key_side: int  # Which operand of the product holds the keys.

    @property
    def queries(self) -> Operand:
        return self.softmax.product.operands[1 - self.key_side]

    @property
    def keys(self) -> Operand:
        return self.softmax.product.operands[self.key_side]

    @property
    def leading_axes(self) -> list[int]:
        return [axis for axis in range(self.elements.ndim) if axis not in (self.query_axis, self.key_axis)]

    def by_head(self, array: np.ndarray) -> np.ndarray:
        """An array in the layout of these weights, with its queries and keys moved to the end."""
        if self.query_axis is None:
            return np.moveaxis(array, self.key_axis, -1)[..., None, :]
        return np.moveaxis(array, (self.query_axis, self.key_axis), (-2, -1))


def weights_in(softmax: Softmax, elements: Positions, key_axis: int) -> Weights | None:
    """None if this axis does not run over the vectors of just one operand, as an axis of keys must."""
    product, key_labels = softmax.product, softmax.labels_along(elements, key_axis)
    sides = [side for side in (1, 0) if key_labels <= set(product.own(side))]
    if not sides:
        return None
    query_labels = set(product.own(1 - sides[0])[-1:])
    others = [axis for axis in range(elements.ndim) if axis != key_axis]
    along_queries = [axis for axis in others if query_labels & softmax.labels_along(elements, axis)]
    single = [axis for axis in others[-1:] if elements.shape[axis] == 1]
    return Weights(softmax, elements, key_axis, [None, *single, *along_queries][-1], sides[0])


def calculations(
    weights: Weights, heads: list[Index], total: Product | None = None, side: int = 0, after: tuple[str, ...] = ()
) -> Iterator[Calculation]:
    """`total` is the weighted sum, if one was seen. It has the weights on this `side`, `after` these changes."""
    softmax, elements = weights.softmax, weights.by_head(weights.elements)
    query_factor, key_factor = factor_in(weights.queries.value), factor_in(weights.keys.value)
    method = replace(_method(weights, query_factor * key_factor, elements[heads[0]]), after_softmax=after)
    final = weights.by_head(floats_of(total.operands[side].tensor)) if total and after else None
    all_values = floats_of(total.operands[1 - side].tensor) if total else None
    for head in heads:
        matrix = elements[head]
        queries = softmax.vectors[1 - weights.key_side][softmax.in_product(matrix[:, 0])] / query_factor
        keys = softmax.vectors[weights.key_side][softmax.in_product(matrix[0])] / key_factor
        values = None if total is None or all_values is None else _values(all_values, weights, head, total, side)
        scores, output = softmax.input.take(matrix), softmax.output.take(matrix)
        yield Calculation(method, queries, keys, values, scores, output, output if final is None else final[head])


def _method(weights: Weights, early_factor: float, matrix: Positions) -> Method:
    softmax = weights.softmax
    changes = [step for step in softmax.trail.steps if constant_factor(step) is None]
    dtypes = [step.outputs[0].dtype for step in (softmax.trail.start, *softmax.trail.steps)]
    return Method(
        scale=early_factor * softmax.product.factor * softmax.trail.factor,
        scales_first=early_factor != 1,
        before_softmax=("add",) * (kind_of_step(softmax.trail.start) == "baddbmm")
        + Trail(softmax.trail.start, tuple(changes)).changes,
        softmax_along=_softmax_along(softmax, matrix),
        precision=max(PRECISIONS.get(dtype, Method.precision) for dtype in dtypes),
    )


def _softmax_along(softmax: Softmax, matrix: Positions) -> Literal["keys", "queries", "another axis"]:
    def varies(line: Positions) -> bool:
        return len(set(np.unravel_index(line[:2], softmax.output.shape)[softmax.dim])) > 1

    if varies(matrix[0]) or matrix.shape[1] == softmax.output.shape[softmax.dim] == 1:
        return "keys"
    return "queries" if varies(matrix[:, 0]) else "another axis"


def _values(all_values: Floats, weights: Weights, head: Index, total: Product, side: int) -> Floats:
    """One head's values, with a row for each key."""
    weight_labels, labels = total.operands[side].labels, total.operands[1 - side].labels
    chosen = {weight_labels[axis]: position for axis, position in zip(weights.leading_axes, head, strict=True)}
    index = [
        chosen[label] % size if label in chosen else slice(None)
        for label, size in zip(labels, all_values.shape, strict=True)
    ]
    remaining = [label for label in labels if label not in chosen]
    values = np.moveaxis(all_values[tuple(index)], remaining.index(weight_labels[weights.key_axis]), 0)
    return values.reshape(len(values), -1)
