"""The ends of the graph, where gradients are added into `.grad`."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import strides
from ..state import state
from .node import BackwardPass, Edge, Gradients, Node

if TYPE_CHECKING:
    from .._tensor import Tensor


class AccumulateGrad(Node):
    """Stands in the graph for a leaf: a tensor that requires grad and was not computed by a recorded operation."""

    sequence_number = sys.maxsize  # runs as soon as its gradient is complete
    has_hooks = True  # they are kept on the leaf, and may be added at any time

    def __init__(self, variable: Tensor) -> None:
        self.variable = variable

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        if grads[0] is not None and self.variable._requires_grad:
            accumulate(self.variable, grads[0])
        return []

    def spend(self, backward_pass: BackwardPass) -> None:
        """A leaf is used again and again."""

    def name(self) -> str:
        return "torch::autograd::AccumulateGrad"


def edge_to_leaf(leaf: Tensor) -> Edge:
    """The graph holds the leaf, and the leaf holds its edge only weakly, so a dropped graph is freed at once."""
    edge = leaf._leaf_edge() if leaf._leaf_edge else None
    if edge is None:
        edge = AccumulateGrad(leaf).edge_for(leaf)
        leaf._leaf_edge = weakref.ref(edge)
    return edge


def accumulate(leaf: Tensor, grad: Tensor) -> None:
    if leaf._grad is None:
        # A copy, as the same gradient may be on its way to other leaves. It is laid out like the leaf.
        is_dense = leaf._strides is None or strides.is_dense(leaf._geometry)
        leaf._grad = leaf._blank_like() if is_dense else leaf.new_empty(leaf.shape)
        if grad.requires_grad and state.grad_enabled:
            leaf._grad.copy_(grad)
        else:
            leaf._grad._array[...] = grad._array
    elif state.grad_enabled:  # create_graph=True, and the old gradient may be part of that graph
        leaf._grad = leaf._grad + grad
    else:
        leaf._grad.add_(grad)
