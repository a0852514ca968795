"""A dry run of `backward()` on the real engine. It frees nothing, writes no `.grad` and runs none of your code."""

import math
from collections.abc import Collection, Sequence

from ...autograd.anomaly import check_for_nan, set_detect_anomaly
from ...autograd.function import FunctionNode
from ...autograd.grad_mode import no_grad
from ...core.backward import run_backward
from ...core.graph import AccumulateGrad, Edge, Gradients, Node, Packed
from ...core.pointwise import Pointwise
from ...core.tensor import Tensor
from ...devices.gpu import OutOfMemoryError
from ..recording.passes import Pass, Step, computing_node, op_of
from ..recording.readings import flaw_in, read_gradient

# Work is counted and not timed, so that a graph gives the same picture on every machine.
MOST_WORK = 60_000_000  # In elements handled.
WORK_OF_AN_EDGE = 2_000
PRODUCTS_PER_ELEMENT = 100  # A matrix product multiplies this many pairs in the time that one element takes.

TOO_BIG = "the graph has too much arithmetic for a dry run"


class _Stopped(Exception):
    """The real pass would have raised here."""


def dry_run(roots: Sequence[Edge], seeds: Gradients, watched: Collection[object]) -> Pass:
    """Take notes at the `watched` nodes, at the first nan and where the pass stops."""
    runner = _DryRun(Pass([read_gradient(seed) for seed in seeds], is_dry=True), set(watched))
    try:
        with no_grad():
            run_backward(roots, seeds, runner.run)
    except _Stopped:
        pass
    return runner.notes


class _DryRun:
    def __init__(self, notes: Pass, watched: set[object]) -> None:
        self.notes, self.watched = notes, watched
        self.unknown: dict[Node, str] = {}  # The nodes that miss a part of their gradient, and why.
        self.work = 0.0

    def run(self, node: Node, grads: Gradients) -> Gradients:
        if node in self.unknown:
            grads = [None] * len(grads)  # A part of a sum must not pass for the sum.
        if type(node) is AccumulateGrad:
            if node in self.watched:
                self.reach_leaf(node, grads)
            return []
        unknown = self.unknown.get(node) or self.reason_not_to_run(node, grads)
        try:
            if not _is_packed(node):
                (node if node.freed else computing_node(node)).unpack()
            outgoing: Gradients = [None] * len(node.edges) if unknown else node.backward(grads, node.edges)
            if set_detect_anomaly.checks_nan:
                check_for_nan(node, outgoing)
        except OutOfMemoryError:  # The real pass frees as it goes, so it may well fit.
            raise
        except Exception as error:
            self.begin(node, grads, unknown).error = str(error).partition("\n")[0] or type(error).__name__
            raise _Stopped from None
        if unknown:
            for edge in filter(None, node.edges):
                self.unknown[edge.node] = unknown
        elif self.notes.first_nan is None:
            for grad in outgoing:
                if grad is not None and flaw_in(grad) == "nan":
                    self.watched.update([node, *(edge.node for edge in node.edges if edge)])
        if node in self.watched:
            self.notes.finish(node, self.begin(node, grads, unknown), outgoing, frees=True)
        return outgoing

    def begin(self, node: Node, grads: Gradients, unknown: str) -> Step:
        step = self.notes.begin(node, grads)
        step.unknown = unknown
        return step

    def reach_leaf(self, node: AccumulateGrad, grads: Gradients) -> None:
        step = self.begin(node, grads, self.unknown.get(node, ""))
        step.finished = True
        old, new = node.variable._grad, grads[0] if node.variable._requires_grad else None
        if not step.unknown:
            step.grad_after = read_gradient(old if new is None else new if old is None else old + new)

    def reason_not_to_run(self, node: Node, grads: Gradients) -> str:
        inner = computing_node(node)
        if isinstance(inner, FunctionNode) or not type(op_of(node)).__module__.startswith("tensorkit."):
            return f"a dry run does not call your own backward in {inner.name()}"
        if _is_packed(node):
            return f"a dry run does not call the hook or checkpoint that keeps what {inner.name()} saved"
        self.work += WORK_OF_AN_EDGE * len(node.edges)
        if self.work <= MOST_WORK and not (grads[0] is not None and grads[0].is_meta):
            size = 0 if grads[0] is None else grads[0]._array.size
            self.work += size if isinstance(node.op, Pointwise) else _work(node, size)
        return TOO_BIG if self.work > MOST_WORK else ""


def _is_packed(node: Node) -> bool:
    """Whether it takes the learner's code to get a saved value back."""
    return any(isinstance(each, Packed) for each in computing_node(node).saved.values())


def _work(node: Node, result_size: int) -> float:
    """A product of matrices takes m * k * n multiplications, which is the root of the product of the three sizes."""
    sizes = {name: value._array.size for name, value in node.saved.items() if isinstance(value, Tensor)}
    sizes.pop("result", None)
    op = op_of(node)
    for number, edge in enumerate(node.edges):
        if edge is not None:
            name = op.input_names[op.differentiable[number]] if op.derivatives else ""
            sizes[name] = edge.metadata.numel
    largest = sorted(sizes.values())[-2:]
    products = math.sqrt(result_size * math.prod(largest)) if node.saved and len(largest) == 2 else 0
    return max([result_size, *largest]) + products / PRODUCTS_PER_ELEMENT
