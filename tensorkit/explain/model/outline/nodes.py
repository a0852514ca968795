"""A box: an operation, a module, or several of them taken together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..facts import Call, Step, TensorFacts, Weight

# An "entry" and an "exit" are the points where tensors cross the edge of an open box.
Kind = Literal["operation", "module", "repeat", "section", "input", "output", "stored", "entry", "exit"]


class Link(NamedTuple):
    source: Node
    target: Node
    tensors: tuple[TensorFacts, ...]


@dataclass(eq=False, repr=False)
class Node:
    kind: Kind
    steps: Sequence[Step] = ()  # All the operations that it stands for. They are consecutive.
    call: Call | None = None
    parts: list[Node] = field(default_factory=list)  # What ran in it. Of repeats, only the copy that is drawn.
    copies: list[list[Node]] = field(default_factory=list)  # The parts of each repeat.
    is_chain: bool = False  # Each copy takes something from the one before it.
    tensors: dict[str, TensorFacts] = field(default_factory=dict)  # Of an input, an output or a stored tensor.

    # An Outline fills these in. A box with no `inside` does not open.
    name: str = ""
    inside: list[Node] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def holds(self, step: Step | None) -> bool:
        return bool(step and self.steps and self.steps[0].number <= step.number <= self.steps[-1].number)

    @cached_property
    def takes(self) -> list[TensorFacts]:
        """What flows in. Parameters and buffers do not flow: they are drawn where they are used."""
        used = dict.fromkeys(tensor for step in self.steps for tensor in step.inputs)
        return [tensor for tensor in used if not tensor.is_stored and not self.holds(tensor.maker)]

    @cached_property
    def weights(self) -> list[Weight]:
        """Its modules' parameters, and any others that it uses."""
        parts = [part for copy in self.copies for part in copy] or self.parts
        used = [tensor.weight for step in self.steps for tensor in step.inputs] if self.kind == "operation" else []
        own = self.call.weights.values() if self.call else ()
        return [each for each in dict.fromkeys([*own, *used, *(w for part in parts for w in part.weights)]) if each]

    @property
    def is_block(self) -> bool:
        """A module with more to it than one layer."""
        return bool(self.call and not self.call.is_layer and len(self.steps) > 1)

    def walk(self) -> Iterator[Node]:
        yield self
        for node in self.inside:
            yield from node.walk()


def node_of(thing: Call | Step) -> Node:
    if isinstance(thing, Step):
        return Node("operation", [thing])
    parts = [node for node in map(node_of, thing.children) if node.steps]
    return Node("module", steps_of(parts), thing, parts)


def steps_of(nodes: Sequence[Node]) -> list[Step]:
    return [step for node in nodes for step in node.steps]
