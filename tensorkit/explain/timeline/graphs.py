"""Which blocks the nodes of computational graphs keep for the backward pass, and until when."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..recording.places import NOWHERE, Place
from .blocks import NEVER, Block, Deaths, Kind
from .ledger import Ledger

MOST_NODES = 200_000  # That are visited to find who holds a graph.


@dataclass(eq=False)
class Saving:
    """What one node keeps."""

    place: Place
    passes: int  # How many backward passes came before it.
    blocks: list[Block] = field(default_factory=list)


class _Mark:
    """Only a node holds this, in its metadata, so it dies when the node does. PyTorch's nodes take no weakref."""


@dataclass(frozen=True)
class HeldGraph:
    variable: str
    nodes: int
    passes: int  # Its nodes were made for this many different backward passes.
    saved: frozenset[Block]


class Graphs:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.reader, self.history = ledger, ledger.reader, ledger.history
        self.key = object()
        self.passes = 0
        self.savings: dict[int, Saving] = {}  # By the id of a mark, or of a checkpoint.
        self.deaths = Deaths()
        self.checkpoints: weakref.WeakSet[Any] = weakref.WeakSet()

    def saving_of(self, node: Any) -> Saving | None:
        mark = node.metadata.get(self.key)
        return self.savings.get(id(mark)) if mark else None

    def read(self, newest: Any, place: Place) -> None:
        """Note what this node has saved, and any before it that are not known yet."""
        nodes = [newest]
        while nodes:
            node = nodes.pop()
            if self.key not in node.metadata:
                mark = node.metadata[self.key] = _Mark()
                self.keep(mark, self.reader.saved(node), place if node is newest else NOWHERE)
                for checkpoint, inputs in self.reader.checkpoints(node):
                    if checkpoint not in self.checkpoints:
                        self.checkpoints.add(checkpoint)
                        self.keep(checkpoint, inputs, place)
                nodes += self.reader.earlier_nodes(node)

    def keep(self, keeper: object, tensors: Iterable[Any], place: Place) -> None:
        self.note_deaths()
        saving = self.savings[id(keeper)] = Saving(place, self.passes)
        self.deaths.watch(keeper)
        for tensor in tensors:
            if block := self.ledger.block_of(tensor, born=0):  # If it was not seen being made, its graph is older.
                if self.is_activation(tensor, block):
                    block.savers, block.saved_until = block.savers + 1, NEVER
                    saving.blocks.append(block)
                self.history.count(block)

    def is_activation(self, tensor: Any, block: Block) -> bool:
        """A first layer saves its batch too. But that batch, or the data set that it is a slice of, is there anyway."""
        if block.kind is not Kind.THE_REST:
            return False
        if block.is_earlier:
            return self.reader.requires_grad(tensor) or not (block.is_counted or block.variable)
        return self.reader.requires_grad(tensor) or (self.ledger.is_all_of(tensor, block) and not block.is_data)

    def release(self, saving: Saving) -> None:
        for block in saving.blocks:
            block.savers -= 1
            if not block.savers:
                block.saved_until = self.history.now
        saving.blocks = []

    def note_deaths(self) -> None:
        for keeper in self.deaths.take():
            self.release(self.savings.pop(keeper))

    def held_by(self, variables: dict[str, list[Any]]) -> list[HeldGraph]:
        """For each variable, the graph behind the tensors that it holds."""
        held, room = [], MOST_NODES
        for variable, tensors in variables.items():
            nodes = self.nodes_behind(tensors, room)
            room -= len(nodes)
            if nodes and room > 0:
                savings = [saving for node in nodes if (saving := self.saving_of(node))]
                saved = frozenset(block for saving in savings for block in saving.blocks)
                held.append(HeldGraph(variable, len(nodes), len({saving.passes for saving in savings}), saved))
        return held

    def nodes_behind(self, tensors: list[Any], most: int) -> set[Any]:
        found: set[Any] = set()
        nodes = [node for tensor in tensors if (node := self.reader.node(tensor)) is not None]
        while nodes and len(found) < most:
            if (node := nodes.pop()) not in found:
                found.add(node)
                nodes += self.reader.earlier_nodes(node)
        return found
