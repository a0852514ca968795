"""A dry run of `backward()`, with the library's own derivatives.

It frees nothing, writes no `.grad` and runs none of the learner's code.
"""

import contextlib
import math
import sys
from collections.abc import Collection, Sequence
from typing import Any

from ...autograd.anomaly import check_for_nan, set_detect_anomaly
from ...autograd.function import FunctionNode
from ...autograd.grad_mode import no_grad
from ...core.backward import run_backward
from ...core.graph import Edge, Gradients, Node, Packed
from ...core.pointwise import Pointwise
from ...devices.gpu import OutOfMemoryError
from ..inspect.autograd_state import grad_of
from ..inspect.footprints import Array
from ..recording.replay.nodes import (
    AnyNode,
    End,
    computing_node,
    has_hooks,
    inputs_of,
    is_leaf,
    op_of,
    saved_by,
    shape_at,
)
from ..recording.replay.passes import Pass, Step
from ..recording.replay.readings import read
from .twins import class_of, input_name, is_custom, our_name

# Work is counted and not timed, so that a graph gives the same picture on every machine.
MOST_WORK = 60_000_000  # In elements handled.
WORK_OF_AN_EDGE = 2_000
PRODUCTS_PER_ELEMENT = 100  # A matrix product multiplies this many pairs in the time that one element takes.

TOO_BIG = "the graph has too much arithmetic for a dry run"
CUSTOM = "a dry run does not call your own backward in {}"
PACKED = "a dry run does not call the hook or checkpoint that keeps what {} saved"


class _Stopped(Exception):
    """The real pass would have raised here."""


class _Refused(Exception):
    """A node cannot run outside a real pass."""


def dry_run(roots: Sequence[Edge], seeds: Gradients, watched: Collection[object]) -> Pass:
    """On tensorkit's own engine. Take notes at the `watched` nodes, at the first nan and where the pass stops."""
    runner = _OurDryRun(Pass(seeds, is_dry=True), set(watched))
    with contextlib.suppress(_Stopped), no_grad():
        run_backward(roots, seeds, runner.run)
    return runner.notes


def dry_run_of_pytorch(
    roots: Sequence[End], seeds: Sequence[Array], nodes: Sequence[AnyNode], watched: Collection[object]
) -> Pass:
    """PyTorch's engine would call hooks, but calling a node directly does not. `nodes` are in the engine's order."""
    pytorch = sys.modules["torch"]
    runner = _PyTorchDryRun(Pass(seeds, is_dry=True), set(watched))
    sums: dict[AnyNode, list[Any]] = {node: [None] * len(node._input_metadata) for node in nodes}

    def send(node: AnyNode, place: int, grad: Array | None) -> None:
        if node is not None and grad is not None:
            wanted, so_far = node._input_metadata[place], sums[node][place]
            grad = grad if list(grad.shape) == list(wanted.shape) else grad.sum_to_size(wanted.shape)
            grad = (grad.real if grad.is_complex() and not wanted.dtype.is_complex else grad).to(
                wanted.device, wanted.dtype
            )
            sums[node][place] = _accumulated(so_far, grad)

    with contextlib.suppress(_Stopped), pytorch.no_grad(), pytorch._C.DisableTorchFunction():
        for root, seed in zip(roots, seeds, strict=True):
            send(*root, seed)
        for node in nodes:
            for (source, place), grad in zip(node.next_functions, runner.run(node, sums.pop(node)), strict=False):
                send(source, place, grad)
    return runner.notes


class _DryRun:
    def __init__(self, notes: Pass, watched: set[object]) -> None:
        self.notes, self.watched = notes, watched
        self.unknown: dict[AnyNode, str] = {}  # The nodes that miss a part of their gradient, and why.
        self.after_hooks: set[AnyNode] = set()
        self.work = 0.0

    def run(self, node: AnyNode, grads: list[Any]) -> list[Any]:
        if node in self.unknown:
            grads = [None] * len(grads)  # A part of a sum must not pass for the sum.
        if is_leaf(node):
            if node in self.watched:
                self.reach_leaf(node, grads)
            return []
        if node in self.after_hooks or has_hooks(node):
            self.after_hooks.update(inputs_of(node))
        unknown = self.unknown.get(node) or self.learners_code_in(node) or self.count_work(node, grads)
        try:
            outgoing = self.derivatives(node, grads, can_run=not unknown)
        except _Refused:
            outgoing, unknown = [], f"{node.name()} could not run outside a real pass"
        except OutOfMemoryError:  # The real pass frees as it goes, so it may well fit.
            raise
        except Exception as error:
            self.begin(node, grads, unknown).error = str(error).partition("\n")[0] or type(error).__name__
            raise _Stopped from None
        if unknown:
            self.unknown.update(dict.fromkeys(inputs_of(node), unknown))
        if node in self.watched or (self.notes.first_nan is None and _has_nan(outgoing)):
            self.notes.finish(node, self.begin(node, grads, unknown), outgoing, frees=True)
        return outgoing

    def begin(self, node: AnyNode, grads: list[Any], unknown: str) -> Step:
        step = self.notes.begin(node, grads)
        step.unknown, step.follows_hook = unknown, node in self.after_hooks
        return step

    def reach_leaf(self, node: AnyNode, grads: list[Any]) -> None:
        step = self.begin(node, grads, self.unknown.get(node, ""))
        step.finished = True
        old, new = grad_of(node.variable), grads[0] if node.variable.requires_grad else None
        if not step.unknown:
            self.notes.note_grad(step, old if new is None else _accumulated(old, new))

    def count_work(self, node: AnyNode, grads: list[Any]) -> str:
        self.work += WORK_OF_AN_EDGE * len(inputs_of(node))
        if self.work <= MOST_WORK and not (grads[0] is not None and grads[0].is_meta):
            size = 0 if grads[0] is None else grads[0].numel()
            self.work += size if issubclass(class_of(node), Pointwise) else _work(node, size)
        return TOO_BIG if self.work > MOST_WORK else ""

    def learners_code_in(self, node: AnyNode) -> str:
        """Why running this node might run the learner's code, if it might."""
        raise NotImplementedError

    def derivatives(self, node: AnyNode, grads: list[Any], can_run: bool) -> list[Any]:
        """What the node sends back. Whether or not it can run, this raises if the real pass would."""
        raise NotImplementedError


class _OurDryRun(_DryRun):
    def learners_code_in(self, node: Node) -> str:
        inner = computing_node(node)
        if isinstance(inner, FunctionNode) or not type(op_of(node)).__module__.startswith("tensorkit."):
            return CUSTOM.format(inner.name())
        return PACKED.format(inner.name()) if _is_packed(node) else ""

    def derivatives(self, node: Node, grads: list[Any], can_run: bool) -> list[Any]:
        if not _is_packed(node):
            (node if node.freed else computing_node(node)).unpack()
        outgoing: Gradients = node.backward(grads, node.edges) if can_run else [None] * len(node.edges)
        if set_detect_anomaly.checks_nan:
            check_for_nan(node, outgoing)
        return outgoing


class _PyTorchDryRun(_DryRun):
    def learners_code_in(self, node: AnyNode) -> str:
        if is_custom(node):
            return CUSTOM.format(node.name())
        if not hasattr(sys.modules["torch"]._C._functions, type(node).__name__) or type(node).__name__ == "CopySlices":
            return f"a dry run cannot tell whether PyTorch's {type(node).__name__} would run your own code"
        return PACKED.format(node.name()) if any(each.is_packed for each in saved_by(node, None)) else ""

    def derivatives(self, node: AnyNode, grads: list[Any], can_run: bool) -> list[Any]:
        pytorch = sys.modules["torch"]
        if any(each.is_freed or each.version != each.version_now for each in saved_by(node, None)):
            raise RuntimeError("A saved value has been freed or overwritten.")
        if not can_run or all(grad is None for grad in grads):
            return [None] * len(node.next_functions)
        try:
            sent = node(*grads)
        except RuntimeError as error:
            raise _Refused from error
        outgoing = list(sent) if isinstance(sent, tuple) else [sent]
        if pytorch.is_anomaly_enabled() and pytorch.is_anomaly_check_nan_enabled() and _has_nan(outgoing):
            raise RuntimeError(f"Function '{node.name()}' returned nan values.")
        return outgoing


def _accumulated(old: Array | None, new: Array) -> Array:
    if old is None:
        return new
    return new + old if old.is_sparse else old + new  # PyTorch adds a sparse tensor only on the right.


def _has_nan(grads: Sequence[Array | None]) -> bool:
    return any(grad is not None and read(grad, most=0).flaw == "nan" for grad in grads)


def _is_packed(node: Node) -> bool:
    """Whether it takes the learner's code to get a saved value back."""
    return any(isinstance(each, Packed) for each in computing_node(node).saved.values())


def _work(node: AnyNode, result_size: int) -> float:
    """A product of matrices takes m * k * n multiplications, which is the root of the product of the three sizes."""
    saved = {our_name(node, each.name): each.tensor() for each in saved_by(node, None) if each.tensor}
    sizes = {name: tensor.numel() for name, tensor in saved.items() if tensor is not None and name != "result"}
    for edge, (source, _) in enumerate(node.next_functions):
        if source is not None:
            sizes[input_name(node, edge)] = math.prod(shape_at(node, edge) or ())
    largest = sorted(sizes.values())[-2:]
    products = math.sqrt(result_size * math.prod(largest)) if saved and len(largest) == 2 else 0
    return max([result_size, *largest]) + products / PRODUCTS_PER_ELEMENT
