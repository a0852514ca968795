"""Cutting a long list of boxes into sections, which open as modules do."""

import itertools
import math

from .nodes import Node, steps_of

LEAST_IN_A_SECTION = 4


def in_sections(nodes: list[Node], most: int) -> list[Node]:
    """At most this many boxes. A cut goes where few tensors cross it, and before a layer that has parameters."""
    if len(nodes) <= most:
        return nodes
    count = max(2, min(most, 12, math.ceil(len(nodes) / LEAST_IN_A_SECTION)))
    length, crossing = len(nodes) / count, _crossing(nodes)
    cuts = [0]
    for number in range(1, count):
        ideal = number * length
        near = range(max(cuts[-1] + 1, math.ceil(ideal - length / 2)), min(len(nodes), math.ceil(ideal + length / 2)))
        cuts.append(min(near, key=lambda at: (crossing[at], -_rank(nodes[at]), abs(at - ideal))))
    pieces = [nodes[start:end] for start, end in itertools.pairwise([*cuts, len(nodes)])]
    return [Node("section", steps_of(piece), parts=piece) if len(piece) > 1 else piece[0] for piece in pieces]


def with_only_the_last(nodes: list[Node], most: int) -> list[Node]:
    """At most this many boxes. Before a failure the latest matter most, so one section takes all the earlier ones."""
    if len(nodes) <= most:
        return nodes
    earlier = nodes[: 1 - most]
    return [Node("section", steps_of(earlier), parts=earlier), *nodes[1 - most :]]


def _rank(node: Node) -> int:
    """A matrix of weights begins a new stage of a network, and a normalization's vectors seldom do."""
    return min(2, max((len(weight.shape or ()) for weight in node.weights), default=0))


def _crossing(nodes: list[Node]) -> list[int]:
    """For each box, how many of those before it made something that is still to be used."""
    place_of = {step: at for at, node in enumerate(nodes) for step in node.steps}
    last_use = {
        place_of[each.maker]: at for at, node in enumerate(nodes) for each in node.takes if each.maker in place_of
    }
    changes = [0] * (len(nodes) + 1)
    for made, used in last_use.items():
        changes[made + 1] += 1
        changes[used + 1] -= 1
    return list(itertools.accumulate(changes))
