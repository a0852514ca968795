"""The backward pass: the chain rule, applied from the loss back to the leaves.

A value that was used several times gets a gradient from each use, and must have them all before it passes any on.
Every use came after the value was made. So the nodes run from the newest to the oldest, and by a node's turn all of
its gradient has arrived. It is a loop and not a recursion, so a graph can be of any depth.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias

from ..devices import on_two_devices, quiet
from ..errors import autograd_errors
from ..errors.lines import learners_line
from ..observer import Listener, listeners, tell
from .basic_ops import AddBackward0, CloneBackward0, Full, ToCopyBackward0, moved, sum_to_shape
from .grad_mode import state
from .graph import AccumulateGrad, BackwardCall, Edge, Gradients, Node, clock, requires_grad
from .in_place import CopyBackwards, apply_
from .op import apply
from .strides import fits_into
from .tensor import Tensor

Step: TypeAlias = Callable[[Node, Gradients], Gradients]  # From the gradients of a node's results to its inputs'.


def oldest_first(roots: Sequence[Edge]) -> list[Node]:
    """Every node that can be reached. Leaves come last, until `schedule` moves them."""
    made_at: dict[Node, int] = {}
    edges: list[Edge | None] = [*reversed(roots)]
    for edge in edges:  # which grows as we go
        if edge is not None and (node := edge.node) not in made_at:
            made_at[node] = node.sequence_number
            edges += node.edges
    return sorted(made_at, key=made_at.__getitem__)


def schedule(roots: Sequence[Edge]) -> dict[Node, Gradients]:
    """The nodes, of which the last runs first. Each has a place for the sum of its results' gradients."""
    sums: dict[Node, Gradients] = {}
    for node in oldest_first(roots):
        for edge in node.edges[::-1]:
            if edge is not None and edge.node not in sums:  # A leaf, whose turn comes right after its last user's.
                sums[edge.node] = [None]
        sums[node] = [None] * node.result_count
    return sums


def run_backward(roots: Sequence[Edge], seeds: Gradients, step: Step) -> None:
    """Send the `seeds` back from the `roots`, calling `step` on each node."""
    sums = schedule(roots)
    own_sums: set[Edge] = set()  # Nothing else has seen these, so they can grow in place.
    node, outgoing = Node(None, roots, None), seeds  # As if a node had just sent the seeds.
    while sums:
        # Add each outgoing gradient to the running sum at the far end of its edge.
        for edge_index, grad in enumerate(outgoing):
            if grad is None or (edge := node.edges[edge_index]) is None:
                continue
            if grad._metadata is not edge.metadata:
                grad = match_input(grad, edge, node)
            arrived = sums[edge.node]
            if (so_far := arrived[edge.index]) is None:
                arrived[edge.index] = grad
            elif edge in own_sums:
                quiet().run(operator.iadd, so_far._array, grad._array)
            else:
                arrived[edge.index] = so_far + grad
                if not state.grad_enabled:
                    own_sums.add(edge)
        # Run the newest node that is left.
        node, grads = sums.popitem()
        outgoing = step(node, grads)


def match_input(grad: Tensor, edge: Edge, sender: Node) -> Tensor:
    """Undo broadcasting and type promotion, so that no derivative has to."""
    given, wanted = grad._metadata, edge.metadata
    if given.shape != wanted.shape:
        if not fits_into(wanted.shape, given.shape):
            raise autograd_errors.invalid_gradient(sender, sender.edges.index(edge), given.shape, wanted.shape)
        grad = sum_to_shape(grad, wanted.shape)
    if given.backend is not wanted.backend:
        if wanted.ndim:  # Only a 0-d tensor can have been used on another device.
            raise on_two_devices([wanted, given])
        grad = moved(grad, wanted.backend, "backward")
    if given.dtype is not wanted.dtype:
        copy = grad._metadata.preserved
        grad = apply(ToCopyBackward0(copy.new(dtype=wanted.dtype, strides=copy.strides)), grad)
    return grad


def accumulate(leaf: Tensor, grad: Tensor) -> None:
    """Add a gradient into a leaf's `.grad`."""
    if leaf._grad is None:
        # A copy, laid out like the leaf. The same gradient may be on its way to other leaves.
        layout = leaf._metadata if leaf._metadata.is_dense else leaf._metadata.new()
        if state.grad_enabled and requires_grad(grad):
            leaf._grad = apply_(CopyBackwards(), apply(Full(layout), 0), grad)
        else:
            leaf._grad = apply(CloneBackward0(layout), grad)
    elif state.grad_enabled:  # create_graph=True, and the old gradient may be part of that graph.
        leaf._grad = leaf._grad + grad
    else:
        apply_(AddBackward0(), leaf._grad, grad)


class BackwardPass:
    """A real pass. It calls hooks, fills in the leaves' `.grad` and, unless told to keep them, frees saved values."""

    def __init__(self, retain_graph: bool = False, create_graph: bool = False) -> None:
        self.retain_graph, self.create_graph = retain_graph, create_graph

    def run(self, roots: Sequence[Edge], seeds: Gradients) -> None:
        if listeners:
            tell(Listener.pass_begins, roots, seeds)
        self.roots, self.call = roots, BackwardCall(learners_line(), next(clock))
        was_enabled = state.grad_enabled
        try:
            state.grad_enabled = self.create_graph and not state.inference
            run_backward(roots, seeds, self.run_node)
        finally:
            state.grad_enabled = was_enabled

    def run_node(self, node: Node, grads: Gradients, wanted: Sequence[object] = ()) -> Gradients:
        if hooks := node.variable._hooks if type(node) is AccumulateGrad else node.tensor_hooks:
            hooks.call(grads)
        if listeners:
            tell(Listener.before_step, node, grads)
        if node_hooks := node.hooks:
            grads = node_hooks.before(grads)
        if node.freed:
            raise autograd_errors.second_backward(node, oldest_first(self.roots), self.call)
        if type(node) is AccumulateGrad:
            if grads[0] is not None and node.variable._requires_grad:
                accumulate(node.variable, grads[0])
                if node.variable._hooks:
                    node.variable._hooks.accumulated(node.variable)
            outgoing: Gradients = []
        else:
            outgoing = node.backward(grads, wanted or node.edges)
        if node_hooks:
            outgoing = node_hooks.after(node, outgoing, grads)
        if listeners:
            tell(Listener.after_step, node, outgoing, not self.retain_graph)
        if not self.retain_graph and node.edges:
            node.release(self.call)
        return outgoing
