"""What a tensor says of its place in the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._tensor import Tensor


def is_leaf(self: Tensor) -> bool:
    """Whether this tensor has no recorded history. Only leaves collect a `.grad`.

    >>> ones(4, requires_grad=True).view(2, 2).is_leaf
    False
    """
    return self.grad_fn is None


def retains_grad(self: Tensor) -> bool:
    """Whether `retain_grad()` has been called on this non-leaf.

    >>> ones(1).retains_grad
    False
    """
    return self._edge is not None and self._edge.index in (self._edge.node.retainers or ())
