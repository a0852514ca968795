"""Cutting heads down to what a picture can hold. Each is summarized as soon as it is found, to save memory."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inspect.blocks import reduced
from .facts import Calculation, Flags, Floats, Head, Place, Steps

MOST_CELLS = 64  # Along each axis of a map.
MOST_QUERIES = 64
MOST_KEYS, LARGEST_KEYS = 32, 16  # Of more keys than the first number, only so many of the largest are listed.
MOST_FEATURES = 4
MOST_LAYERS, MOST_HEADS = 36, 16

# What all the heads share.
CELL_BUDGET = 160_000
NUMBER_BUDGET = 450_000

MASK_DEPTH = 1000  # A score that is pushed down by this much, to below minus this, counts as masked.


def window(count: int, most: int, around: int | None) -> range:
    """At most `most` consecutive positions out of `count`, including the one that `position_in` gives."""
    start = max(0, min(position_in(count, around) - most // 2, count - most))
    return range(start, min(count, start + most))


def position_in(count: int, wanted: int | None) -> int:
    """The nearest position to the one that is wanted, or else the middle one."""
    if wanted is None:
        return count // 2
    return max(0, min(count - 1, wanted + count if wanted < 0 else wanted))


def head_from_weights(weights: Floats, query: int | None) -> Head:
    return _head(weights, weights, weights == 0, query)


def head_from_calculation(calculation: Calculation, query: int | None) -> Head:
    method, softmax_input = calculation.method, calculation.softmax_input
    scores = calculation.queries @ calculation.keys.T
    depth = MASK_DEPTH * min(1.0, abs(method.scale) or 1.0)  # The model may scale after it has masked.
    is_masked = (softmax_input <= -depth) & ~(scores * method.scale <= softmax_input + depth)
    # Dropout is noise, but a mask that comes after the softmax belongs in the picture.
    shown = calculation.final_weights if set(method.after_softmax) - {"dropout"} else calculation.weights
    head = _head(calculation.weights, shown, is_masked & (shown == 0), query)
    return replace(head, steps=_steps(calculation, head, scores, is_masked))


def _head(weights: Floats, shown: Floats, is_hidden: Flags, query: int | None) -> Head:
    queries, keys = weights.shape
    kept = window(queries, MOST_QUERIES, query)
    rows = slice(kept.start, kept.stop)
    if keys <= MOST_KEYS:
        listed = np.broadcast_to(np.arange(keys, dtype=np.intp), (len(kept), keys))
    else:
        order = np.where(is_hidden[rows], np.inf, -np.nan_to_num(abs(shown[rows])))
        listed = np.sort(np.argsort(order, axis=1, kind="stable")[:, :LARGEST_KEYS], axis=1)
    sums = shown.sum(1)
    is_distribution = not ((shown < 0).any() or ((abs(sums - 1) > 0.02) & (sums != 0)).any())
    listed_weights = np.take_along_axis(weights[rows], listed, axis=1)
    whole = Head(
        (queries, keys),
        (1, 1),
        shown,
        is_hidden,
        is_distribution,
        kept,
        listed,
        listed_weights,
        weights[rows].sum(1),
        None,
    )
    return _with_cells(whole, MOST_CELLS)


def _steps(calculation: Calculation, head: Head, scores: Floats, is_masked: Flags) -> Steps:
    method, rows = calculation.method, slice(head.kept.start, head.kept.stop)
    queries, keys = calculation.queries[rows], calculation.keys
    values = keys[:, :0] if calculation.values is None else calculation.values
    difference = abs(calculation.softmax_input[rows] - scores[rows] * method.scale)
    rounding = 8 * method.precision * abs(method.scale) * (abs(queries) @ abs(keys).T)
    is_changed = is_masked[rows] | (difference > rounding)

    def listed(matrix: NDArray[Any]) -> NDArray[Any]:
        return np.take_along_axis(matrix, head.listed, axis=1)

    return Steps(
        method=method,
        features=keys.shape[1],
        value_features=values.shape[1],
        queries=queries[:, :MOST_FEATURES].copy(),
        keys=keys[:, :MOST_FEATURES][head.listed],
        values=values[:, :MOST_FEATURES][head.listed],
        scores=listed(scores[rows]),
        softmax_input=listed(calculation.softmax_input[rows]),
        is_masked=listed(is_masked[rows]),
        is_changed=listed(is_changed),
        masked_counts=is_masked[rows].sum(1, dtype=np.intp),
        changed_counts=is_changed.sum(1, dtype=np.intp),
        final_weights=listed(calculation.final_weights[rows]),
        results=calculation.final_weights[rows] @ values[:, :MOST_FEATURES],
    )


def _with_cells(head: Head, most: int) -> Head:
    down, across = (math.ceil(size / most) for size in head.cells.shape)
    if down == across == 1:
        return head
    cells, is_hidden = reduced(head.cells, head.is_hidden, (down, across))
    return replace(head, block=(head.block[0] * down, head.block[1] * across), cells=cells, is_hidden=is_hidden)


def _with_queries(head: Head, most: int, query: int | None) -> Head:
    part = window(len(head.kept), most, position_in(head.shape[0], query) - head.kept.start)
    rows, steps = slice(part.start, part.stop), head.steps
    if steps:
        cut: dict[str, Any] = {name: each[rows] for name, each in vars(steps).items() if isinstance(each, np.ndarray)}
        steps = replace(steps, **cut)
    return replace(
        head,
        kept=head.kept[rows],
        listed=head.listed[rows],
        weights=head.weights[rows],
        totals=head.totals[rows],
        steps=steps,
    )


def within_budget(heads: Mapping[Place, Head], opened: Place, query: int | None) -> dict[Place, Head]:
    """The more heads there are, the less each keeps. The one that the picture opens on keeps all that it has."""
    most_cells, most_queries = MOST_CELLS, MOST_QUERIES
    if sum(head.cells.size for head in heads.values()) > CELL_BUDGET:
        most_cells = math.isqrt(CELL_BUDGET // len(heads))
    numbers = sum(len(head.kept) * _numbers_for_a_query(head) for head in heads.values())
    if numbers > NUMBER_BUDGET or any(head.shape[0] > MOST_QUERIES for head in heads.values()):
        # Some queries must go anyway, so the picture may as well be light.
        most_queries = max(1, NUMBER_BUDGET // 3 // sum(map(_numbers_for_a_query, heads.values())))
    cut = {place: _with_queries(_with_cells(head, most_cells), most_queries, query) for place, head in heads.items()}
    return cut | {opened: heads[opened]}


def _numbers_for_a_query(head: Head) -> int:
    """Keys and values are stored once if every query lists the same ones."""
    listed = int(head.listed.shape[1])
    if listed == head.shape[1]:
        return listed * (3 if head.steps else 1)
    return listed * (6 + 2 * MOST_FEATURES if head.steps else 3)
