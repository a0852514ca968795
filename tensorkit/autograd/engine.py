"""The backward pass.

A value that was used several times gets a gradient from each use, and must have them all before it passes any on.
Every use came after the value was made. So the engine runs the nodes from the newest to the oldest, and by a node's
turn all of its gradient has arrived. It is a loop and not a recursion, so a graph can be of any depth.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from operator import iadd

from ..lines import learners_line
from ..observer import Listener, listeners, tell
from ..state import state
from . import callbacks, complaints
from .anomaly import set_detect_anomaly
from .node import BackwardPass, Edge, Gradients, Node


def run_backward(
    roots: Sequence[Edge],
    seeds: Gradients,
    keep_graph: bool,
    targets: Sequence[Edge] = (),
    capture: bool = False,
    stand_in: Callable[[Node, Gradients], Gradients] | None = None,
) -> dict[Node, Gradients]:
    """Send the `seeds` back from the `roots`, to every leaf or else only as far as the `targets`.

    With `capture`, the gradients that reach the targets are returned, and no leaf's `.grad` is touched.
    A `stand_in` is called in place of each node, which makes a dry run: no hook is called and nothing is freed.
    """
    if listeners and not stand_in:
        tell(Listener.pass_begins, roots, seeds)
    this_pass = BackwardPass(learners_line())
    goals = {edge.node for edge in targets}
    useful = leading_to(goals, roots) if goals else None
    captured: dict[Node, Gradients] = {}
    sums = empty_sums(roots)
    own_sums: set[Edge] = set()  # sums in memory that nothing else has seen, so they can grow in place
    quietly = state.quietly

    edges: Sequence[Edge | None] = roots
    node, outgoing = Node(), seeds
    while sums:
        # Add each outgoing gradient to the running sum at the far end of its edge.
        position = 0
        for grad in outgoing:
            edge, position = edges[position], position + 1
            if edge is None or grad is None:
                continue
            if grad._dtype is not edge.dtype or grad._array.shape != edge.shape:
                grad = edge.fit(grad, node)
            arrived = sums[edge.node]
            so_far = arrived[edge.index]
            if so_far is None:
                arrived[edge.index] = grad
            elif edge in own_sums:
                quietly(iadd, so_far._array, grad._array)
            else:
                arrived[edge.index] = so_far + grad
                if not state.grad_enabled:
                    own_sums.add(edge)

        # Run the newest node that is left.
        node, grads = sums.popitem()
        edges, outgoing = node.edges, []
        if useful is not None and node not in useful:
            continue
        wanted = edges if useful is None else _lead_into(useful, edges)
        if stand_in:
            outgoing = stand_in(node, grads)
            continue
        if has_hooks := node.has_hooks:
            callbacks.on_arrival(node, grads)
        if capture and node in goals:
            captured[node] = grads
            if not any(wanted):
                continue
        if listeners:
            tell(Listener.before_step, node, grads)
        if node.freed:
            raise complaints.second_backward(node, oldest_first(roots), this_pass)
        outgoing = callbacks.run_with_hooks(node, grads, wanted) if has_hooks else node.backward(grads, wanted)
        if set_detect_anomaly.checks_nan:
            check_for_nan(node, outgoing)
        if listeners:
            tell(Listener.after_step, node, outgoing, not keep_graph)
        if not keep_graph:
            node.spend(this_pass)
    return captured


def oldest_first(roots: Sequence[Edge]) -> list[Node]:
    """Every node that can be reached. Leaves have no age, and come last."""
    ages: dict[Node, int] = {}
    edges: list[Edge | None] = [*reversed(roots)]
    for edge in edges:  # which grows as we go
        if edge is not None and (node := edge.node) not in ages:
            ages[node] = node.sequence_number
            edges += node.edges
    return sorted(ages, key=ages.__getitem__)


def empty_sums(roots: Sequence[Edge]) -> dict[Node, Gradients]:
    """A place for the gradient of each node's results. The dictionary's order is the plan: its last node runs first."""
    sums: dict[Node, Gradients] = {}
    for node in oldest_first(roots):
        for edge in node.edges[::-1]:
            if edge is not None and edge.node not in sums:  # a leaf, whose turn comes right after its last user's
                sums[edge.node] = [None]
        sums[node] = [None] * node.result_count
    return sums


def leading_to(goals: Collection[Node], roots: Sequence[Edge]) -> set[Node]:
    """The goals, and the nodes from which one of them can be reached."""
    found = set(goals)
    for node in oldest_first(roots):
        if any(_lead_into(found, node.edges)):
            found.add(node)
    return found


def _lead_into(nodes: Collection[Node], edges: Sequence[Edge | None]) -> list[bool]:
    return [edge is not None and edge.node in nodes for edge in edges]


def check_for_nan(node: Node, outgoing: Gradients) -> None:
    for index, grad in enumerate(outgoing):
        if grad is not None and grad.isnan().any():
            raise complaints.nan_gradient(node, index)
