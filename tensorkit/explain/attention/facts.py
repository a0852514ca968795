"""What is known of some attention: its layers, their heads, and each head's numbers."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..inspect.operands import numbers_of
from ..inspect.values import require_readable

Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Positions: TypeAlias = NDArray[np.intp]
Place: TypeAlias = tuple[int, int]  # A layer's number and a head's.


@dataclass(frozen=True)
class Method:
    """How the model gets from the queries and keys to the weighted sum. Operations are named as PyTorch names them."""

    scale: float = 1.0  # The product of all the constant factors.
    scales_first: bool = False  # Some of it is applied to the queries or keys, and not to the scores.
    before_softmax: tuple[str, ...] = ()  # What else is done to the scores.
    softmax_along: Literal["keys", "queries", "another axis"] = "keys"
    after_softmax: tuple[str, ...] = ()  # What is done to the weights before the sum.
    fused_in: str = ""  # The call that keeps its steps to itself, so that they were computed again.
    unseen_dropout: float = 0.0  # The probability with which that call dropped weights.
    precision: float = 2**-23  # The spacing of the model's floats at 1.


@dataclass(frozen=True)
class Calculation:
    """All that one head computed. The scores and the weights have a row for each query and a column for each key."""

    method: Method
    queries: Floats
    keys: Floats
    values: Floats | None  # None if no weighted sum was seen.
    softmax_input: Floats
    weights: Floats
    final_weights: Floats  # As they enter the sum.


@dataclass(frozen=True)
class Steps:
    """A row for each kept query, and a column for each of its listed keys. A vector has its first few features."""

    method: Method
    features: int  # In a query or a key.
    value_features: int  # 0 if no weighted sum was seen.
    queries: Floats
    keys: Floats
    values: Floats
    scores: Floats
    softmax_input: Floats
    is_masked: Flags
    is_changed: Flags  # Between the scale and the softmax, by a mask or anything else.
    masked_counts: Positions  # These two count all of a query's keys, listed or not.
    changed_counts: Positions
    final_weights: Floats
    results: Floats


@dataclass(frozen=True)
class Head:
    """One head, cut down to a bounded size."""

    shape: tuple[int, int]  # Queries and keys.
    block: tuple[int, int]  # How many of each a cell stands for.
    cells: Floats
    is_hidden: Flags  # Cells that are masked or, if only the weights are known, exactly 0.
    is_distribution: bool  # No weight is negative, and each row sums to 1, to 0 or to nan.
    kept: range  # The queries whose numbers follow.
    listed: Positions  # For each, the keys whose numbers follow: all, or those with the largest weights.
    weights: Floats
    totals: Floats  # Over all of a query's keys.
    steps: Steps | None  # None if only the weights are known.


@dataclass(frozen=True)
class Layer:
    name: str  # Its path in the model, if that is known.
    heads: tuple[Head, ...]
    axes: str  # A sentence on which axis was taken for what.
    query_input: int | None = None  # Which of the model's input tensors its queries come from, if that is known.
    key_input: int | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.heads[0].shape

    @property
    def is_cross(self) -> bool:
        return None not in (self.query_input, self.key_input) and self.query_input != self.key_input


def floats_of(array: Any, index: Any = ..., name: str = "a tensor") -> Floats:
    """A copy of part of a tensor or array: in float64 if it has that, and otherwise in float32."""
    if "complex" in require_readable(array, name).dtype:
        raise TypeError(f"Attention needs real numbers, but {name} has dtype {array.dtype}.")
    numbers = np.asarray(numbers_of(array)[index if isinstance(index, tuple) else (index,)])
    return numbers.astype(np.float64 if numbers.dtype == np.float64 else np.float32, order="C")
