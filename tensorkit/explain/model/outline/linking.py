"""`outline`: what is inside each box, and how it is connected."""

from __future__ import annotations

import collections
from collections.abc import Collection

from ..facts import ModelFacts, Step, TensorFacts
from .nodes import Kind, Link, Node, node_of, steps_of
from .repeats import folded
from .sections import in_sections, with_only_the_last

MOST_INSIDE = 40  # boxes, in one box
MOST_BOXES = 700  # in all. Past that, only the way to a wanted operation opens.
MOST_ENDS = 4  # With more inputs or outputs than this, one box stands for all but the first.


def outline(facts: ModelFacts, most: int = MOST_INSIDE, wanted: Collection[Step] = ()) -> Node:
    """The model's box. It, and those around a failure, have at most `most` boxes inside."""
    failed = facts.failure.step if facts.failure else None
    root = node_of(facts.root)
    results = {tensor for _, tensor in facts.outputs}
    pending, count = collections.deque([root]), 0
    while pending:
        node = pending.popleft()
        node.name, count = f"n{count}", count + 1
        is_needed = node is root or any(map(node.holds, wanted))
        if node is root or (can_open(node) and (is_needed or count + len(pending) < MOST_BOXES)):
            parts = node.parts if node.kind == "section" else folded(node.parts, wanted)
            if node.holds(failed):
                parts = with_only_the_last(parts, most)
            else:
                parts = in_sections(parts, most if node is root else MOST_INSIDE)
            if node is root:
                _link(
                    node,
                    parts,
                    _ends("input", {each.name: each for each in facts.inputs}),
                    _ends("output", dict(facts.outputs)),
                )
            else:
                _link(node, parts, *_crossings(node, parts, results))
            pending += node.inside
    return root


def can_open(node: Node) -> bool:
    """A layer that runs a single operation is that operation."""
    return bool(node.parts) and not (node.call and [part.kind for part in node.parts] == ["operation"])


def _ends(kind: Kind, tensors: dict[str, TensorFacts]) -> list[Node]:
    items = list(tensors.items())
    groups = [[item] for item in items] if len(items) <= MOST_ENDS else [items[:1], items[1:]]
    return [Node(kind, tensors=dict(group)) for group in groups]


def _crossings(node: Node, parts: list[Node], results: set[TensorFacts]) -> tuple[list[Node], list[Node]]:
    """The points where tensors come into an open box, and the one where they leave it."""
    drawn = Node("section", steps_of(parts))
    given = node.call.inputs if node.call else []
    entering = sorted(drawn.takes, key=lambda each: given.index(each) if each in given else len(given))
    leaving = gives(drawn, results | set(node.call.outputs if node.call else ()))
    exits = [Node("exit", tensors=_numbered(leaving))] if leaving else []
    return _ends("entry", _numbered(entering)), exits


def gives(node: Node, results: Collection[TensorFacts]) -> list[TensorFacts]:
    """What it makes that is used after it, or is among the `results`."""
    made = [tensor for step in node.steps for tensor in step.outputs]
    return [each for each in made if each in results or (each.uses and not node.holds(each.uses[-1]))]


def _numbered(tensors: list[TensorFacts]) -> dict[str, TensorFacts]:
    return {str(number): tensor for number, tensor in enumerate(tensors)}


def _link(node: Node, parts: list[Node], starts: list[Node], ends: list[Node]) -> None:
    owners = {step: part for part in parts for step in part.steps}
    entering = {tensor: start for start in starts for tensor in start.tensors.values()}
    carried: dict[tuple[Node, Node], list[TensorFacts]] = {}
    node.inside = list(starts)
    for target in parts + ends:
        for tensor in dict.fromkeys([*target.takes, *target.tensors.values()]):
            if source := entering.get(tensor) or (tensor.maker and owners.get(tensor.maker)):
                carried.setdefault((source, target), []).append(tensor)
        if stored := _stored(target):
            node.inside.append(Node("stored", tensors=_numbered(stored)))
            carried[node.inside[-1], target] = stored
        node.inside.append(target)
    node.links = [Link(source, target, tuple(tensors)) for (source, target), tensors in carried.items()]


def _stored(node: Node) -> list[TensorFacts]:
    """The parameters and buffers that are passed to it. A module's own are inside it."""
    given = node.steps[0].inputs if node.kind == "operation" else node.call.inputs if node.call else []
    return [tensor for tensor in dict.fromkeys([*given, *node.tensors.values()]) if tensor.is_stored]
