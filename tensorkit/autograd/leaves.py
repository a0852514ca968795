"""The ends of the graph, where gradients are added into `.grad`."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import _tensor, strides
from ..state import state
from .node import BackwardPass, Edge, Gradients, Node

if TYPE_CHECKING:
    from .._tensor import Tensor


class AccumulateGrad(Node):
    """Stands in the graph for a leaf: a tensor that requires grad and was not computed by a recorded operation."""

    sequence_number = sys.maxsize  # it has no age, as it may serve many graphs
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


def edge_to_leaf(leaf: Tensor) -> Edge | None:
    """The graph holds the leaf, and the leaf holds its edge only weakly, so a dropped graph is freed at once."""
    if not leaf._requires_grad:
        return None
    reference = leaf._leaf_edge
    edge = None if reference is None else reference()
    if edge is None:
        edge = AccumulateGrad(leaf).edge_for(leaf)
        leaf._leaf_edge = weakref.ref(edge)
    return edge


def accumulate(leaf: Tensor, grad: Tensor) -> None:
    if leaf._grad is None:
        # A copy, as the same gradient may be on its way to other leaves. It is laid out like the leaf.
        keeps_layout = leaf._plain_dtype is None and strides.is_dense(leaf._geometry)
        layout = leaf._strides if keeps_layout else None
        leaf._grad = _tensor.allocate(leaf._array.shape, leaf._dtype, leaf._backend, layout)
        if state.grad_enabled and grad.requires_grad:
            leaf._grad.copy_(grad)
        else:
            leaf._grad._array[...] = grad._array
    elif state.grad_enabled:  # create_graph=True, and the old gradient may be part of that graph
        leaf._grad = leaf._grad + grad
    else:
        leaf._grad.add_(grad)
