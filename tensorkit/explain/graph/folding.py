"""Choosing which nodes of a big graph to draw. Each run of the others becomes one fold."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from .readers import AnyNode, inputs_of, is_leaf

LEAVES_OF_A_FOLD = 4


@dataclass(eq=False)
class Fold:
    operations: Sequence[AnyNode]  # Next to each other in the backward pass, so folding them makes no cycle.


def fold(operations: list[AnyNode], limit: int, trouble: Collection[AnyNode] = ()) -> list[AnyNode | Fold]:
    """Keep both ends of the pass, and the nodes where something goes wrong."""
    if len(operations) <= limit:
        return list(operations)
    end = max(1, limit // 6)
    kept = {*operations[:end], *operations[-end:], *trouble}
    parts: list[AnyNode | Fold] = []
    for is_kept, group in groupby(operations, kept.__contains__):
        run = list(group)
        parts += run if is_kept or len(run) == 1 else [Fold(run)]
    return parts


def leaves_to_draw(
    parts: list[AnyNode | Fold], leaves: list[AnyNode], named: Collection[int], limit: int
) -> list[AnyNode]:
    """Those that a drawn operation uses, and a few of the rest. `named` has the ids of tensors that have a name."""
    used = {each for part in parts if not isinstance(part, Fold) for each in inputs_of(part) if is_leaf(each)}
    if not any(isinstance(part, Fold) for part in parts):
        used = set(leaves)
    by_name = sorted(leaves, key=lambda leaf: id(leaf.variable) not in named)
    drawn = [leaf for leaf in by_name if leaf in used]
    drawn = drawn if len(drawn) <= limit else drawn[:LEAVES_OF_A_FOLD]
    return drawn + [leaf for leaf in by_name if leaf not in used][:LEAVES_OF_A_FOLD]
