"""Naming a set of elements as a learner would index them: `x[1, :]`, `x[0:3, 0:5:2]`."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence

from ...inspect.footprints import Index
from ...wording import listed, subscripted
from ..facts import OperationFacts, Place

MOST_LISTED = 4


def by_tensor(places: Iterable[Place]) -> dict[int, list[Index]]:
    groups = itertools.groupby(places, lambda place: place[0])
    return {at: [index for _, index in group] for at, group in groups}


def regions(facts: OperationFacts, places: Iterable[Place], suffix: str = "") -> str:
    """The places of one tensor must come together. `suffix` follows each name, as ".grad" does."""
    words = []
    for at, indices in by_tensor(places).items():
        tensor = facts.tensors[at]
        is_partial = not (facts.follows_all or tensor.is_result)
        known = tuple(
            kept if is_partial and kept[0] == 0 and kept[-1] == size - 1 else range(size)
            for kept, size in zip(tensor.kept, tensor.shape, strict=True)
        )
        words.append(_region(tensor.name + suffix, known, tuple(indices)))
    return listed(words, 8)


@functools.lru_cache(maxsize=256)
def _region(name: str, known: tuple[Sequence[int], ...], indices: tuple[Index, ...]) -> str:
    """`known` has the indices along each axis that could have been among these."""
    if len(indices) == 1:
        return subscripted(name, indices[0])
    if len(indices) == math.prod(map(len, known)):
        return f"all of {name}"
    axes = [sorted(set(axis)) for axis in zip(*indices, strict=True)]
    slices = [_slice(axis, len(possible)) for axis, possible in zip(axes, known, strict=True)]
    if math.prod(map(len, axes)) == len(indices) and all(slices):
        return f"{name}[{', '.join(slices)}]"
    if len(indices) <= MOST_LISTED:
        return ", ".join(subscripted(name, index) for index in indices)
    return f"{len(indices):,} elements of {name}"


def _slice(indices: Sequence[int], size: int) -> str:
    """The slice that picks just these, or "" if there is none."""
    if len(indices) == 1:
        return str(indices[0])
    if len(indices) == size:
        return ":"
    start, step, stop = indices[0], indices[1] - indices[0], indices[-1] + 1
    if list(indices) != list(range(start, stop, step)):
        return ""
    return f"{start}:{stop}" if step == 1 else f"{start}:{stop}:{step}"
