"""A backward pass in a window: what each parameter got, and in which node a gradient was lost or spoiled."""

from __future__ import annotations

import functools
import math
from typing import Any

from .. import measurements
from ..nested import instances_in
from ..operations import MARK, grad_fn_of
from ..run import Backward, Gradient, Operation
from ..source import Source
from ..values import is_leaf

MOST_NODES = 20_000


def nodes_under(loss: Any) -> tuple[list[tuple[Any, Operation | None]], list[Any]]:
    """A graph's nodes, each with the operation that made it, and its leaves."""
    root = grad_fn_of(loss)
    if root is None:
        return [], [loss]
    pending: list[tuple[Any, Operation | None]] = [(root, None)]
    nodes: list[tuple[Any, Operation | None]] = []
    seen, leaves = {root}, []
    while pending and len(nodes) < MOST_NODES:
        node, operation = pending.pop()
        if type(node).__name__ == "AccumulateGrad":
            leaves.append(node.variable)
            continue
        operation = node.metadata.get(MARK, (operation,))[0]  # Only an operation's last node is marked.
        nodes.append((node, operation))
        for each, _ in node.next_functions:
            if each is not None and each not in seen:
                seen.add(each)
                pending.append((each, operation))
    return nodes, leaves


class WatchedPass:
    def __init__(self, source: Source, func: Any, loss: Any, args: Any, kwargs: Any) -> None:
        self.source, values = source, source.values
        is_grad = func.__name__ == "grad"
        names = ("outputs", "inputs", "grad_outputs") if is_grad else ("tensors", "gradient")
        given = dict(zip((*names, "retain_graph", "create_graph"), args, strict=False)) | kwargs
        retain_graph = given.get("retain_graph")
        keeps_graph = bool(given.get("create_graph") if retain_graph is None else retain_graph)
        self.event = source.event(Backward, loss=values.of(loss), fills_grad=not is_grad, keeps_graph=keeps_graph)
        nodes, leaves = nodes_under(loss)
        self.event.nodes = [(node.name(), operation) for node, operation in nodes]
        self.reached = {values.parameter(leaf) for leaf in leaves}
        self.targets = [given.get("inputs")] if is_grad else []
        self.before = {
            parameter: (tensor, measurements.root_mean_square(tensor.grad))
            for tensor, parameter in values.parameters.items()
            if is_leaf(tensor) and not is_grad
        }
        self.handles = []
        for node, operation in nodes:
            if operation:
                self.handles.append(node.register_prehook(functools.partial(self.before_node, operation)))
                self.handles.append(node.register_hook(functools.partial(self.after_node, operation)))

    def before_node(self, operation: Operation, arrived: Any) -> None:
        self.event.failed_at = operation  # until it turns out not to have

    def after_node(self, operation: Operation, sent: Any, arrived: Any) -> None:
        event, size = self.event, measurements.largest(sent)
        event.failed_at = None
        if size == 0 and any(each is not None for each in sent) and measurements.largest(arrived) > 0:
            event.zeroed_by.append(operation)
        elif not math.isfinite(size) and not event.spoiled_by and math.isfinite(measurements.largest(arrived)):
            event.spoiled_by = operation

    def remove_hooks(self) -> None:
        for handle in self.handles:
            handle.remove()

    def finish(self, result: Any) -> None:
        values, tensor_type = self.source.values, self.source.library.Tensor
        for parameter, (tensor, before) in self.before.items():
            after = measurements.root_mean_square(tensor.grad)
            # A checkpoint's parameters get their gradient from a pass within this one.
            if after is not None and (parameter in self.reached or repr(after) != repr(before)):
                self.event.gradients[parameter] = Gradient(before, after)
                parameter.has_had_gradient = parameter.is_reached = True
        for target, gradient in zip(instances_in(self.targets, tensor_type), result or (), strict=False):
            if gradient is None:
                continue
            self.event.results.append(values.of(gradient))
            self.event.results[-1].is_from_gradient = True
            if found := values.parameter(target):
                found.is_differentiated = True
                self.event.gradients[found] = Gradient(None, measurements.root_mean_square(gradient) or 0.0)
