"""Recording backward passes: the loss, what each parameter got, and which node a gradient was lost in."""

from __future__ import annotations

import functools
import gc
import math
from collections.abc import Callable, Iterator
from typing import Any

from . import experiments, measurements
from .nested import instances_in
from .operations import MARK, grad_fn_of
from .places import Place, current_place
from .run import Backward, Gradient, LateNan, Operation
from .series import Series
from .source import Iteration, Source
from .values import is_leaf
from .variables import Variables

MOST_NODES = 20_000
MOST_LOSSES = 20

# By a node's name: whether what it saved shows that it made a nan or inf.
_OUT_OF_DOMAIN: dict[str, Callable[[Any], Any]] = {
    "LogBackward0": lambda node: node._saved_self <= 0,
    "Log2Backward0": lambda node: node._saved_self <= 0,
    "Log1PBackward0": lambda node: node._saved_self <= -1,
    "SqrtBackward0": lambda node: node._saved_result.isnan(),
    "DivBackward0": lambda node: node._saved_other == 0,
    "ReciprocalBackward0": lambda node: node._saved_result.isinf(),
    "ExpBackward0": lambda node: node._saved_result.isinf(),
    "AcosBackward0": lambda node: node._saved_self.abs() > 1,
    "AsinBackward0": lambda node: node._saved_self.abs() > 1,
    "SoftmaxBackward0": lambda node: node._saved_result.isnan(),
}


class BackwardPasses:
    def __init__(self, source: Source, before_pass: Callable[[], None]) -> None:
        self.source, self.before_pass = source, before_pass
        self.variables: Variables | None = None
        self.latest: dict[Place, Backward] = {}
        self.has_collected = False
        self.values_at_last_pass: object = None
        source.wrap(source.library.Tensor, "backward", self.run)
        source.wrap(source.library.autograd, "backward", self.run)
        source.wrap(source.library.autograd, "grad", self.run)

    def run(self, func: Any, /, *args: Any, **kwargs: Any) -> Any:
        source, run = self.source, self.source.run
        loss = args[0] if args and isinstance(args[0], source.library.Tensor) else None
        if loss is None:
            loss = next(instances_in((args, kwargs), source.library.Tensor), None)
        if loss is None:
            return func(*args, **kwargs)
        source.is_stepping = False
        if len(args) > 1 and isinstance(args[1], Iterator):  # As `model.parameters()` is. We need it too.
            args = (args[0], list(args[1]), *args[2:])
        place = source.look(self.note_loss, loss)
        if not source.has_stepped:
            source.look(self.count_update_by_hand)
        self.before_pass()
        watched = source.look(_WatchedPass, source, func, loss, args, kwargs) if source.windows.is_open else None
        if watched:
            source.look(self.before_watched_pass, watched.event, loss)
        try:
            source.is_busy = True
            result = func(*args, **kwargs)
        finally:
            source.is_busy = False
            if watched:
                source.look(watched.remove_hooks)
        if watched:
            source.look(watched.finish, result)
            source.iterations.add(source.iteration)
            source.iteration = Iteration()
        run.passes += 1
        source.windows.count_pass()
        source.windows.notice(("backward", place))
        source.follow_windows()
        return result

    def note_loss(self, loss: Any) -> Place:
        source, run = self.source, self.source.run
        place = current_place()
        if place not in run.losses and len(run.losses) < MOST_LOSSES:
            run.losses[place] = Series()
        if place in run.losses and loss.numel() == 1 and not loss.is_meta:
            series, number = (
                run.losses[place],
                measurements.extremes(loss)[0] if source.windows.is_open else loss.item(),
            )
            if (
                not math.isfinite(number)
                and math.isfinite(series.last)
                and not (source.windows.is_open or run.late_nan)
            ):
                run.late_nan = self.examine_nan(loss, place)
            series.add(number)
        return place

    def count_update_by_hand(self) -> None:
        """With no optimizer to tell us, an update is a write of a gradient into a parameter since the last pass.

        Outside a window no write is heard, so we look at whether the parameter that was last written to has changed.
        """
        source = self.source
        tensor = source.last_updated and source.last_updated()
        values = None if tensor is None else measurements.sample(tensor)
        if source.last_updated:
            source.run.updates += tensor is None or values != self.values_at_last_pass
        self.values_at_last_pass = values

    def before_watched_pass(self, event: Backward, loss: Any) -> None:
        source = self.source
        is_second_time = event.place in self.latest
        self.latest[event.place] = event
        if len(source.iterations) > 4 and not self.has_collected:
            self.has_collected = True
            gc.collect()  # A graph that only garbage holds is not piling up.
        event.old_graphs = len(source.iterations)
        is_milestone = event.passes < 3 or event.passes % 8 == 0
        source.values.read_parameters(closely=is_milestone)
        if is_milestone and self.variables:
            self.variables.read_frames()
        if event.fills_grad:
            if is_second_time and event.place in source.tape.wanted_for:
                experiments.run_all(source, event, loss)
                source.tape.wanted_for.discard(event.place)
            elif not is_second_time and len(self.latest) <= 4:
                source.tape.wanted_for.add(event.place)
            source.tape.clear()

    def examine_nan(self, loss: Any, place: Place) -> LateNan:
        """No operation of this step was recorded. But its graph is still whole, and likely the same as a watched one."""
        parameters = self.source.values.parameters.items()
        has_bad_parameters = not math.isfinite(measurements.largest(tensor for tensor, _ in parameters))
        found = LateNan(place, self.source.run.passes, None, has_bad_parameters)
        nodes, earlier = [node for node, _ in nodes_under(loss)[0]], self.latest.get(place)
        if has_bad_parameters or not earlier or [node.name() for node in nodes] != [name for name, _ in earlier.nodes]:
            return found
        suspects = [(node, name, op) for node, (name, op) in zip(nodes, earlier.nodes, strict=True) if op]
        for node, name, operation in sorted(suspects, key=lambda each: each[2].time):
            is_packed = any(getattr(getattr(node, each), "unpack_hook", None) for each in dir(node) if "_raw_" in each)
            if name in _OUT_OF_DOMAIN and not is_packed and _OUT_OF_DOMAIN[name](node).any():
                found.operation = operation
                break
        return found


def nodes_under(loss: Any) -> tuple[list[tuple[Any, Operation | None]], list[Any]]:
    """A graph's nodes, each with the operation that made it, and its leaves."""
    root = grad_fn_of(loss)
    if root is None:
        return [], [loss]
    pending: list[tuple[Any, Operation | None]] = [(root, None)]
    seen, nodes, leaves = {root}, [], []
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


class _WatchedPass:
    def __init__(self, source: Source, func: Any, loss: Any, args: Any, kwargs: Any) -> None:
        self.source, values = source, source.values
        is_grad = func.__name__ == "grad"
        retain_graph, create_graph = (
            args[position] if position < len(args) else kwargs.get(name)
            for position, name in enumerate(("retain_graph", "create_graph"), 2 + is_grad)
        )
        keeps_graph = bool(create_graph if retain_graph is None else retain_graph)
        self.event = source.event(Backward, loss=values.of(loss), fills_grad=not is_grad, keeps_graph=keeps_graph)
        nodes, leaves = nodes_under(loss)
        self.event.nodes = [(node.name(), operation) for node, operation in nodes]
        self.reached = {values.parameter(leaf) for leaf in leaves}
        self.targets = [args[1] if len(args) > 1 else kwargs.get("inputs")] if is_grad else []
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
                parameter.has_had_gradient = True
        for target, gradient in zip(instances_in(self.targets, tensor_type), result or (), strict=False):
            if gradient is not None:
                values.of(gradient).is_from_gradient = True
            if gradient is not None and (found := values.parameter(target)):
                found.is_differentiated = True
                self.event.gradients[found] = Gradient(None, measurements.root_mean_square(gradient) or 0.0)
