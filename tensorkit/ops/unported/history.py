"""Temporary."""

from ...core import graph, views
from ...core.grad_mode import state
from ...core.metadata import describe_number
from ...core.op import apply
from ...core.strides import Geometry
from ...core.tensor import Tensor
from ...core.views import mark_as_view as mark_as_view
from .node import Node


def is_tracked(*inputs):
    return state.grad_enabled and any(map(graph.requires_grad, inputs))


def record(op, inputs, result=None):
    op.inputs = tuple(each._metadata if isinstance(each, Tensor) else describe_number(type(each)) for each in inputs)
    op.result = (inputs[0] if result is None else result)._metadata
    op.differentiable = op.differentiable or range(len(inputs))
    if hasattr(op, "is_indexed"):
        first = len(op.input_names)
        op.needed_inputs = [
            (edge, f"index {n}", first + n) for n in range(len(inputs) - first) for edge in range(first)
        ]
    node = graph.record(op, inputs)
    node.result_count = getattr(op, "result_count", 1)
    if result is not None:
        op.link(node, result)
    return node


class AsStridedBackward0(Node):
    input_names = ("input",)
    source: "Geometry"
    view: "Geometry"

    def forward(self, *geometry):
        return self.view

    def grad_input(self, grad):
        return grad_through_memory(grad, self.view, self.source)


def grad_through_memory(grad, view, source):
    return apply(views.AsStridedBackwardBackward0(view, source, source), grad)
