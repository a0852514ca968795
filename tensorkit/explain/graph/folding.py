"""Choosing which nodes of a huge graph to read. Each run of the others becomes one fold, which does not open."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..recording.replay.nodes import AnyNode, Key, inputs_of, key_of

MOST_OPERATIONS = 4000
OPERATIONS_AT_AN_END = 300
MOST_LEAVES = 1000


@dataclass(eq=False)
class Fold:
    operations: Sequence[AnyNode]  # Next to each other in the backward pass, so folding them makes no cycle.


def fold(operations: list[AnyNode], trouble: Collection[Key] = ()) -> list[AnyNode | Fold]:
    """Keep both ends of the pass, and the nodes where something goes wrong."""
    if len(operations) <= MOST_OPERATIONS:
        return list(operations)
    kept = {*operations[:OPERATIONS_AT_AN_END], *operations[-OPERATIONS_AT_AN_END:]}
    kept.update(node for node in operations if trouble and key_of(node) in trouble)
    parts: list[AnyNode | Fold] = []
    for is_kept, group in groupby(operations, kept.__contains__):
        run = list(group)
        parts += run if is_kept or len(run) == 1 else [Fold(run)]
    return parts


def leaves_to_read(parts: list[AnyNode | Fold], leaves: list[AnyNode], named: Collection[int]) -> list[AnyNode]:
    """If there are too many, those with a name come first. `named` has the ids of such tensors."""
    if len(leaves) <= MOST_LEAVES:
        return leaves
    used = {each for part in parts if not isinstance(part, Fold) for each in inputs_of(part)}
    return sorted(leaves, key=lambda leaf: (id(leaf.variable) not in named, leaf not in used))[:MOST_LEAVES]
