"""The backward pass.

A value that was used several times gets a gradient from each use, and must have them all before it passes any on.
So the engine first counts the edges into each node, and runs a node only when nothing more is on its way to it. Of
the nodes that are ready, the newest goes first. It is a loop and not a recursion, so a graph can be of any depth.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Sequence
from heapq import heappop, heappush
from operator import iadd
from typing import TYPE_CHECKING

from ..lines import learners_line
from ..observer import Listener, listeners, tell
from ..state import state
from . import callbacks, complaints
from .anomaly import set_detect_anomaly
from .node import BackwardPass, Edge, Gradients, Node

if TYPE_CHECKING:
    pass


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

    waiting_for = count_uses(roots)
    sums: dict[Node, Gradients] = {node: [None] * node.result_count for node in waiting_for}
    ready: list[tuple[int, int, Node]] = []  # a heap: newest first, and among leaves first come first served
    tickets = itertools.count()
    own_sums: set[Edge] = set()  # sums in memory that nothing else has seen, so they can grow in place
    quietly = state.quietly

    edges: Sequence[Edge | None] = roots
    node, outgoing = Node(), seeds
    while True:
        # Add each gradient to the running sum at the far end of its edge.
        for edge, grad in zip(edges, outgoing):  # noqa: B905 (strict= would slow every step)
            if edge is None:
                continue
            receiver = edge.node
            if grad is not None:
                if grad._dtype is not edge.dtype or grad._array.shape != edge.shape:
                    grad = edge.fit(grad, node)
                arrived = sums[receiver]
                so_far = arrived[edge.index]
                if so_far is None:
                    arrived[edge.index] = grad
                elif edge in own_sums:
                    quietly(iadd, so_far._array, grad._array)
                else:
                    arrived[edge.index] = so_far + grad
                    if not state.grad_enabled:
                        own_sums.add(edge)
            waiting_for[receiver] = remaining = waiting_for[receiver] - 1
            if not remaining and (useful is None or receiver in useful):
                heappush(ready, (-receiver.sequence_number, next(tickets), receiver))
        if not ready:
            return captured

        # Run the newest node that has all of its gradient.
        node = heappop(ready)[2]
        grads, edges = sums.pop(node), node.edges
        wanted = edges if useful is None else [edge is not None and edge.node in useful for edge in edges]
        if stand_in:
            outgoing = stand_in(node, grads)
            continue
        if has_hooks := node.has_hooks:
            callbacks.on_arrival(node, grads)
        if capture and node in goals:
            captured[node] = grads
            if not any(wanted):
                outgoing = []
                continue
        if listeners:
            tell(Listener.before_step, node, grads)
        if node.freed:
            raise complaints.second_backward(node, waiting_for, this_pass)
        outgoing = callbacks.run_with_hooks(node, grads, wanted) if has_hooks else node.backward(grads, wanted)
        if set_detect_anomaly.checks_nan:
            check_for_nan(node, outgoing)
        if listeners:
            tell(Listener.after_step, node, outgoing, not keep_graph)
        if not keep_graph:
            node.spend(this_pass)


def check_for_nan(node: Node, outgoing: Gradients) -> None:
    for index, grad in enumerate(outgoing):
        if grad is not None and grad.isnan().any():
            raise complaints.nan_gradient(node, index)


def count_uses(roots: Sequence[Edge]) -> dict[Node, int]:
    """Every node that can be reached, with the number of edges into it."""
    uses: dict[Node, int] = {}
    unseen: list[Edge | None] = list(roots)
    while unseen:
        if (edge := unseen.pop()) is not None:
            node = edge.node
            if node in uses:
                uses[node] += 1
            else:
                uses[node] = 1
                unseen += node.edges
    return uses


def leading_to(goals: Collection[Node], roots: Sequence[Edge]) -> set[Node]:
    """The goals, and the nodes from which one of them can be reached."""
    found = set(goals)
    for node in sorted(count_uses(roots), key=lambda node: node.sequence_number):  # inputs are older than their users
        if any(edge is not None and edge.node in found for edge in node.edges):
            found.add(node)
    return found
