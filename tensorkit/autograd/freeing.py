"""Freeing a long graph in a browser.

Freeing a node frees the one before it, from within, and so on. Python breaks such a chain up before the stack is full,
but in WebAssembly it cannot see the stack. There a graph of a thousand nodes would crash the kernel as it is dropped.
"""

from ..core.graph import Node
from ..devices.cpu import IN_A_BROWSER

_waiting: list[object] = []
_is_freeing = False


def free_in_turn(cls: type, *links: str) -> None:
    """Have each dying object give up these attributes. The first one to go lets go of them all, in a loop."""

    def give_up_links(self: object) -> None:
        for link in links:
            try:
                _waiting.append(object.__getattribute__(self, link))
            except AttributeError:  # An error or an interrupt has cut its `__init__` short.
                continue
            delattr(self, link)
        if not _is_freeing:
            _free_waiting()

    if IN_A_BROWSER:
        cls.__del__ = give_up_links  # type: ignore[attr-defined]


def _free_waiting() -> None:
    global _is_freeing
    try:
        _is_freeing = True
        while _waiting:
            _waiting.pop()
    finally:
        _is_freeing = False


free_in_turn(Node, "edges", "saved")
