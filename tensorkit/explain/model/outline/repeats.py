"""Finding boxes that repeat: the same operations on the same shapes, connected in the same way."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence

from ..facts import Step
from .nodes import Node, steps_of

LONGEST_PERIOD = 48  # boxes


def folded(nodes: list[Node], wanted: Collection[Step] = ()) -> list[Node]:
    """Each run of repeats becomes one box. It draws the copy that has a `wanted` operation, or else the first."""
    finder, found, at = _Finder(nodes), [], 0
    while at < len(nodes):
        start, copies = finder.best_run(at)
        found += nodes[at:start]
        found.append(_repeat(copies, wanted) if copies else nodes[start])
        at = start + (sum(map(len, copies)) or 1)
    return found


def _repeat(copies: list[list[Node]], wanted: Collection[Step]) -> Node:
    drawn = next((copy for step in wanted for copy in copies if any(node.holds(step) for node in copy)), copies[0])
    steps = [step for copy in copies for step in steps_of(copy)]
    repeat = Node("repeat", steps, parts=drawn, copies=copies, is_chain=_takes_from(copies[1], steps[0].number))
    if len(drawn) == 1 and drawn[0].call:  # The module's own box can carry the count.
        repeat.call, repeat.parts = drawn[0].call, drawn[0].parts
    return repeat


class _Finder:
    def __init__(self, nodes: list[Node]) -> None:
        numbers: dict[Hashable, int] = {}
        self.nodes, self.looks = nodes, [numbers.setdefault(_look(node), len(numbers)) for node in nodes]

    def best_run(self, at: int) -> tuple[int, list[list[Node]]]:
        """Where the longest run that begins about here starts, and its copies."""
        best: list[list[Node]] = []
        for period in range(1, min(LONGEST_PERIOD, (len(self.nodes) - at) // 2) + 1):
            if self.looks[at] == self.looks[at + period] and not (
                best and period % len(best[0]) == 0 and len(best) > 8
            ):
                copies = self.run(at, period)
                if sum(map(len, copies)) > sum(map(len, best)) and _is_worth_folding(copies):
                    best = copies
        # "Linear, ReLU" reads better than "ReLU, Linear".
        shift = next((shift for shift, node in enumerate(best[0]) if node.weights), 0) if best else 0
        if shift and len(shifted := self.run(at + shift, len(best[0]))) == len(best):
            return at + shift, shifted
        return at, best

    def run(self, at: int, period: int) -> list[list[Node]]:
        copies = [self.nodes[at : at + period]]
        first = copies[0][0].steps[0].number
        for start in range(at + period, len(self.nodes), period):
            copy = self.nodes[start : start + period]
            if self.looks[start : start + period] != self.looks[at : at + period] or _wiring(copy) != _wiring(
                copies[0]
            ):
                break
            is_chain = _takes_from(copies[1] if len(copies) > 1 else copy, first)
            if is_chain != _takes_from(copy, copies[-1][0].steps[0].number if is_chain else first):
                break
            copies.append(copy)
        return copies


def _look(node: Node) -> Hashable:
    """A copy in which a nan first appears does not look like the others, so it is not hidden among them."""
    if node.call:
        sizes = tuple(weight.shape for weight in node.call.weights.values())
        return node.call.kind, node.call.training, sizes, tuple(map(_look, node.parts)), _wiring(node.parts)
    step = node.steps[0]
    return step.name, len(step.inputs), *[(each.shape, each.dtype, each.has_nan) for each in step.inputs + step.outputs]


def _wiring(nodes: Sequence[Node]) -> tuple[int, ...]:
    """For each operand, how many operations earlier it was made, or 0 if that was not in these boxes."""
    steps = steps_of(nodes)
    makers = [(step, tensor.maker) for step in steps for tensor in step.inputs]
    return tuple(
        step.number - maker.number if maker and maker.number >= steps[0].number else 0 for step, maker in makers
    )


def _takes_from(copy: Sequence[Node], earliest: int) -> bool:
    """Whether it uses something that was made before it, and no earlier than the operation with this number."""
    start = copy[0].steps[0].number
    return any(each.maker and earliest <= each.maker.number < start for node in copy for each in node.takes)


def _is_worth_folding(copies: list[list[Node]]) -> bool:
    """Query, key and value are three of a kind side by side, but each has its own part to play."""
    if len(copies) < 2 or len(copies) > 3:
        return len(copies) > 3
    has_block = any(node.is_block for node in copies[0])
    if _takes_from(copies[1], copies[0][0].steps[0].number):
        return has_block or (len(copies) == 3 and len(copies[0]) > 1)
    names = {re.sub(r"\d+", "", node.call.name) for copy in copies for node in copy if node.call}
    return has_block and len(names) == 1
