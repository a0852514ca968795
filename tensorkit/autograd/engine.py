"""The backward pass.

A value that was used several times gets a gradient from each use, and must have them all before it passes any on.
So the engine first counts the edges into each node, and runs a node only when nothing more is on its way to it. Of
the nodes that are ready, the newest goes first. It is a loop and not a recursion, so a graph can be of any depth.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from .. import shapes
from ..lines import learners_line
from . import callbacks, complaints
from .anomaly import set_detect_anomaly
from .node import BackwardPass, Edge, Gradients, Node

if TYPE_CHECKING:
    from .._tensor import Tensor


def walk(roots: Sequence[Edge], seeds: Gradients) -> Iterator[tuple[Node, list[Tensor | None], list[Tensor | None]]]:
    """Yield each node when its gradients are complete, with those and an empty list for the gradients of its inputs.

    What the caller puts into that list is sent along the node's edges.
    """
    waiting_for = count_uses(roots)
    arrived: dict[Node, list[Tensor | None]] = {}
    ready: list[tuple[int, int, Node]] = []
    tickets = itertools.count()
    edges: Sequence[Edge | None] = roots
    outgoing = list(seeds)
    while True:
        for edge, grad in itertools.zip_longest(edges, outgoing):
            if edge is None:
                continue
            node = edge.node
            sums = arrived.get(node) or arrived.setdefault(node, [None] * node.result_count)
            if grad is not None:
                so_far = sums[edge.index]
                sums[edge.index] = grad if so_far is None else so_far + grad
            waiting_for[node] -= 1
            if not waiting_for[node]:
                heapq.heappush(ready, (-node.sequence_number, next(tickets), node))
        if not ready:
            return
        node = heapq.heappop(ready)[2]
        edges, outgoing = node.edges, []
        yield node, arrived.pop(node), outgoing


def run_backward(
    roots: Sequence[Edge], seeds: Gradients, keep_graph: bool, targets: Sequence[Edge] = (), capture: bool = False
) -> dict[Node, Gradients]:
    """Send the `seeds` back from the `roots`, to every leaf or else only as far as the `targets`.

    With `capture`, the gradients that reach the targets are returned, and no leaf's `.grad` is touched.
    """
    goals = {edge.node for edge in targets}
    useful = leading_to(goals, roots) if goals else None
    captured: dict[Node, Gradients] = {}
    this_pass = BackwardPass(learners_line())
    for node, grads, outgoing in walk(roots, seeds):
        if useful is not None and node not in useful:
            continue
        callbacks.on_arrival(node, grads)
        wanted: Sequence[object] = node.edges
        if useful is not None:
            wanted = [edge is not None and edge.node in useful for edge in node.edges]
            if capture and node in goals:
                captured[node] = list(grads)
                if not any(wanted):
                    continue
        if node.freed:
            raise complaints.second_backward(node, count_uses(roots), this_pass)
        outgoing += run_node(node, grads, wanted)
        if not keep_graph and node.edges:
            node.free()
            node.spent_by = node.spent_by or this_pass
    return captured


def run_node(node: Node, grads: Gradients, wanted: Sequence[object]) -> Gradients:
    if node.hooks_before:
        grads = callbacks.before_node(node, grads)
    results = list(node.backward(grads, wanted))
    for index, (edge, grad) in enumerate(zip(node.edges, results, strict=False)):
        if edge is None or grad is None:
            results[index] = None
        elif grad._array.shape != edge.shape or grad._dtype is not edge.dtype or grad._backend is not edge.backend:
            if not shapes.fits_into(edge.shape, grad.shape):
                raise complaints.invalid_gradient(node, index, grad.shape, edge.shape)
            # Undo broadcasting and promotion here, so that no derivative has to.
            results[index] = grad.sum_to_size(edge.shape).to(edge.backend.device, edge.dtype)
    if set_detect_anomaly.checks_nan:
        for index, grad in enumerate(results):
            if grad is not None and grad.isnan().any():
                raise complaints.nan_gradient(node, index)
    return callbacks.after_node(node, results, grads) if node.hooks_after else results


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
