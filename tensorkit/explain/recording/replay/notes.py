"""What a recording knows of each node. The notes are filed under the node, so they vanish with its graph."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ....core.graph import Node
from ....errors.lines import Line
from .nodes import AnyNode, Key, Operand, key_of
from .passes import Pass
from .readings import Reading

MARK = "tensorkit.record"  # A node of PyTorch's has its notes under this key of its metadata.


@dataclass(eq=False)
class Call:
    """One call of a module."""

    module: weakref.ref[Any]
    kind: str
    parent: "Call | None"
    outputs: list[tuple[Key, int]] = field(default_factory=list)  # Which result of which node.


@dataclass
class Notes:
    is_heard: bool = False  # The operation ran during a recording, and not just a pass from it.
    line: Line | None = None
    call: Call | None = None
    inputs: Sequence[Operand] = ()
    results: dict[int, Reading] = field(default_factory=dict)
    roots: Sequence[tuple[Key, int]] = ()  # Of the latest pass that began here.
    latest_pass: Pass | None = None


_of_our_nodes: weakref.WeakKeyDictionary[Node, Notes] = weakref.WeakKeyDictionary()
_NONE = Notes()


def notes_on(node: AnyNode) -> Notes:
    """To read. They are empty if the node was not recorded."""
    notes: Notes = _of_our_nodes.get(node, _NONE) if isinstance(node, Node) else node.metadata.get(MARK, _NONE)
    return notes


def open_notes(node: AnyNode) -> Notes:
    """To write in."""
    if (notes := notes_on(node)) is _NONE:
        notes = Notes()
        if isinstance(node, Node):
            _of_our_nodes[node] = notes
        else:
            node.metadata[MARK] = notes
    return notes


def file_pass(roots: Sequence[tuple[AnyNode, int]], recorded: Pass) -> None:
    for node, _ in roots[:1]:
        notes = open_notes(node)
        notes.roots, notes.latest_pass = [(key_of(each), place) for each, place in roots], recorded


def recorded_pass(roots: Sequence[tuple[AnyNode, int]]) -> Pass | None:
    """The latest recorded pass that started from exactly these roots."""
    notes = notes_on(roots[0][0])
    return notes.latest_pass if notes.roots == [(key_of(each), place) for each, place in roots] else None
