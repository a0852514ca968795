"""The computational graph: a node for each recorded operation, with an edge to where each input came from.

    loss = (x * w).sum()          SumBackward0 -> MulBackward0 -> None            x needs no gradient
                                                  saved: x     -> AccumulateGrad  adds into w.grad

Edges point only backwards, so the graph has no cycles, and dropping the loss frees it at once.
"""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ..errors import autograd_errors
from ..errors.lines import Line, learners_line
from ..observer import Listener, listeners, tell
from . import grad_mode
from .grad_mode import state
from .metadata import Metadata
from .storage import Version
from .tensor import Tensor, wrap

if TYPE_CHECKING:
    from ..declarations import NodeHooks, NodeMethods, Op, Plan, TensorHooks
else:
    NodeMethods = object  # tensorkit/methods.py adds them.

Gradients: TypeAlias = list[Tensor | None]

clock = itertools.count()
_NOTHING: dict[str, Any] = {}  # Shared by the many nodes that save nothing, and never written to.


class Edge:
    """Where a tensor's gradient goes: to result number `index` of `node`, in the shape and dtype of `metadata`."""

    __slots__ = ("__weakref__", "index", "metadata", "node")
    node: Node
    index: int
    metadata: Metadata


class BackwardCall(NamedTuple):
    """Where and when the learner called backward."""

    line: Line
    sequence_number: int


class Packed:
    """What a node keeps in place of a tensor, if the learner has asked to store saved tensors some other way."""

    def unpack(self, node: Node) -> Tensor:
        raise NotImplementedError


class Node(NodeMethods):
    """One recorded operation: a tensor's `grad_fn`."""

    __slots__ = (
        "__weakref__", "_notes", "edges", "freed", "hooks", "line", "op", "released_by", "result_count", "saved",
        "scalars", "sequence_number", "tensor_hooks", "versions",
    )  # fmt: skip

    def __init__(self, op: Op | None, edges: Sequence[Edge | None], line: Line | None) -> None:
        self.op = op  # None in the subclasses, which have a `backward` of their own.
        self.edges = edges  # One for each differentiable input; None where no gradient is wanted.
        self.line = line  # The learner's line that ran the operation.
        self.sequence_number = next(clock)  # A newer node has a higher one.
        self.result_count = 1
        self.scalars = self.saved = _NOTHING
        self.versions: dict[str, Version] = _NOTHING
        self.released_by: BackwardCall | None = None  # The first backward pass through here without retain_graph.
        self.freed = False
        self.hooks: NodeHooks | None = None
        self.tensor_hooks: TensorHooks | None = None

    def attach(self, result: Tensor, index: int = 0) -> None:
        """Become the `grad_fn` of a tensor."""
        result._edge = edge = Edge()
        result._requires_grad = True
        edge.node, edge.index, edge.metadata = self, index, result._metadata
        if listeners:
            tell(Listener.result, edge, result)

    def save(self, name: str, value: Any) -> None:
        """Keep a value for the derivative. No copy is made, so note which version of it is meant."""
        if self.saved is _NOTHING:
            self.saved, self.versions = {}, {}
        if isinstance(value, Tensor):
            if grad_mode.pack_was_used and state.pack:
                value = state.pack(self, value)
            else:
                self.versions[name] = value._counter.save()
        self.saved[name] = value

    def save_result(self, result: Tensor, name: str = "result", index: int = 0) -> None:
        """A result points at its node, so a node that held its result would make a cycle. It holds an alias."""
        if grad_mode.pack_was_used and state.pack:
            return self.save(name, result)
        metadata = result._metadata
        alias = wrap(result._array, metadata) if result._storage is None else result._alias(metadata, result._offset)
        alias._counter, alias._alias_of = result._counter, (id(result), index)
        self.save(name, alias)

    def unpack(self, with_history: bool = False) -> Mapping[str, Any]:
        """What the derivative needs, checked to be neither freed nor overwritten."""
        if self.freed:
            raise autograd_errors.second_backward(self)
        for name in self.versions:
            if self.versions[name].overwritten_by:
                current_edge(self.saved[name])  # A view may have an error of its own.
                raise autograd_errors.overwritten(self, self.saved[name], self.versions[name])
        values = self.scalars | self.saved if self.scalars else self.saved
        if with_history or grad_mode.pack_was_used:
            return {name: self.unpack_one(value, with_history) for name, value in values.items()}
        return values

    def unpack_one(self, value: Any, with_history: bool) -> Any:
        if isinstance(value, Packed):
            return value.unpack(self)
        if with_history and isinstance(value, Tensor) and (alias_of := value._alias_of):
            # A second derivative comes back here through a saved result.
            value = value._alias(value._metadata, value._offset)
            self.attach(value, alias_of[1])
        return value

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        """From the gradient of each result, the gradient along each edge for which `wanted` is true."""
        assert self.op is not None
        values = self.unpack(state.grad_enabled) if self.saved or self.freed else self.scalars
        return self.op.backward(grads, wanted, values)

    def release(self, call: BackwardCall) -> None:
        """Free the saved values. A node that saved nothing can be used any number of times."""
        self.released_by = self.released_by or call
        if self.saved:
            self.saved, self.versions, self.freed = _NOTHING, _NOTHING, True

    def name(self) -> str:
        return self.op.node_name if self.op else type(self).__name__


class AccumulateGrad(Node):
    """Stands in the graph for a leaf: a tensor that requires grad, and that no recorded operation made."""

    __slots__ = ("variable",)

    def __init__(self, variable: Tensor) -> None:
        Node.__init__(self, None, (), None)
        self.variable = variable
        self.sequence_number = sys.maxsize  # It may serve many graphs, so each pass finds it a turn.

    def name(self) -> str:
        return "torch::autograd::AccumulateGrad"


def requires_grad(*values: object) -> bool:
    """Whether any of these is a tensor that needs a gradient, as a view does whenever its base does."""
    for each in values:
        if isinstance(each, Tensor) and (
            each._requires_grad or ((base := each._base) is not None and base._requires_grad)
        ):
            return True
    return False


def current_edge(tensor: Tensor) -> Edge | None:
    """The edge to a tensor's `grad_fn`. A view whose memory has been written to since first needs a new one."""
    if tensor._base is not None and tensor._edge_version != tensor._counter.value:
        tensor._rebuild_history()
    return tensor._edge


def edge_to(value: object) -> Edge | None:
    """Where the gradient of an input should go, if it wants one."""
    if not isinstance(value, Tensor):
        return None
    edge = value._edge if value._base is None else current_edge(value)
    if edge is None and value._requires_grad:
        # The graph holds a leaf, and the leaf holds its edge only weakly, so that this makes no cycle.
        edge = None if (reference := value._leaf_edge) is None else reference()
        if edge is None:
            edge = Edge()
            edge.node, edge.index, edge.metadata = AccumulateGrad(value), 0, value._metadata
            value._leaf_edge = weakref.ref(edge)
    return edge


def record(plan: Plan, inputs: Sequence[Any], copies: Sequence[Any] = ()) -> Node:
    """Make the node for one call. Its `plan` says which inputs are differentiable, and which ones each derivative
    needs. Those are saved, or else their `copies`."""
    edges = []
    for position in plan.differentiable:
        edges.append(edge_to(inputs[position]))
    node = Node(plan.op, edges, learners_line(skip=4))
    if listeners:
        tell(Listener.operation, node, inputs)
    for edge_index, name, position in plan.needed_inputs:
        # As in PyTorch, an operation with one differentiable input always saves.
        if edges[edge_index] is not None or len(edges) == 1:
            node.save(name, (copies or inputs)[position])
    if plan.scalar_positions:
        node.scalars = {}
        for name, position in plan.scalar_positions:
            node.scalars[name] = inputs[position]
    return node


def replace_grad_fn(tensor: Tensor, node: Node, index: int = 0) -> None:
    """Hooks stay with the old value, but `retain_grad` follows the tensor."""
    old = tensor._edge
    node.attach(tensor, index)
    if old is not None and old.node.tensor_hooks:
        old.node.tensor_hooks.move_retained(old.index, tensor)
