"""Freeing a long graph in a browser.

Freeing a node frees the one before it, from within, and so on. Python breaks such a chain up before the stack is full,
but in WebAssembly it cannot see the stack. There a graph of a thousand nodes would crash the kernel as it is dropped.
"""

import sys

from ..core.graph import Node

_waiting: list[object] = []
_is_freeing = False


def free_in_turn(node: Node) -> None:
    """Take over what the node holds. The first node to go lets go of it all, in a loop."""
    global _is_freeing
    _waiting.append((node.edges, node.saved))
    node.edges, node.saved = (), {}
    if _is_freeing:
        return
    try:
        _is_freeing = True
        while _waiting:
            _waiting.pop()
    finally:
        _is_freeing = False


if sys.platform == "emscripten":
    Node.__del__ = free_in_turn  # type: ignore[attr-defined]
