"""`run_forward`: call a model once, tell a listener what it does, and leave everything as it was."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

from ..modules import Modules
from ..nested import instances_in
from ..operations import Operations
from ..run import ModuleCall, Operation, Run, Value
from ..source import Source
from ..watching import unwatched, without_compiling
from ..windows import Windows
from .undoing import Undoing

# The two libraries build these from different pieces, so each call counts as one operation.
WHOLE_LAYERS = ("RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell", "MultiheadAttention")
MOST_OPERATIONS = 10_000

Arguments = tuple[Any, ...]
Keywords = dict[str, Any]


class ForwardListener:
    """Subclass this. What its methods do is not recorded. A tensor may be overwritten later, so copy what you keep."""

    def begin(self, hearing: Hearing, args: Arguments, kwargs: Keywords) -> None:
        """The model is about to be called, with these stand-ins for its inputs."""

    def before_call(self, call: ModuleCall, module: Any, args: Arguments, kwargs: Keywords) -> None:
        """A module is about to be called."""

    def after_call(self, call: ModuleCall, module: Any, args: Arguments, kwargs: Keywords, result: Any) -> None:
        """It has returned."""

    def call_failed(self, call: ModuleCall) -> None:
        """It has raised instead."""

    def before_operation(self, operation: Operation, args: Arguments, kwargs: Keywords) -> None:
        """An operation is about to run. It may turn out to be only a question, such as `x.is_complex()`."""

    def after_operation(self, operation: Operation, args: Arguments, kwargs: Keywords, result: Any) -> None:
        """It has returned, and `operation.outputs` stand for the tensors in its result."""

    def end(self, result: Any) -> None:
        """The model has returned, and nothing has been put back yet."""


@dataclass
class ForwardPass:
    run: Run  # Its `gaps` say what could not be recorded, including anything that the listener raised.
    error: Exception | None = None  # What the model raised.
    is_cut_short: bool = False  # It was stopped after MOST_OPERATIONS.


class _TooLong(BaseException):
    """Ends the forward pass. The model's own `except Exception` must not catch this."""


def library_of(model: object, inputs: object = ()) -> Any:
    """The module tensorkit or torch, whichever the model or else its inputs belong to. None if it is neither."""
    libraries = [sys.modules[name] for name in ("tensorkit", "torch") if sys.modules.get(name)]
    owners = [each for each in libraries if isinstance(model, each.nn.Module)]
    owners += [each for each in libraries if next(instances_in(inputs, each.Tensor, 5), None) is not None]
    return owners[0] if owners else None


def run_forward(model: Any, args: Arguments, kwargs: Keywords, listener: ForwardListener) -> ForwardPass:
    """The model runs in its own modes, with its hooks. An interrupt is raised again, once all has been put back."""
    library, forward = library_of(model, (args, kwargs)), ForwardPass(Run())
    with unwatched(), Undoing(library) as undoing:
        undoing.keep_global_state()
        if isinstance(owner := getattr(model, "__self__", model), library.nn.Module):
            undoing.keep_module(owner)
        args, kwargs = undoing.for_inputs((args, kwargs))
        source = Source(library, forward.run, _AlwaysOpen())
        with source.undo:
            source.undo.callback(setattr, source, "thread", None)
            without_compiling(source)
            hearing = Hearing(source, listener, undoing)
            source.look(listener.begin, hearing, args, kwargs)
            try:
                source.look(listener.end, model(*args, **kwargs))
            except _TooLong:
                forward.is_cut_short = True
            except Exception as error:
                forward.error = error
    return forward


class Hearing:
    """The usual recording of operations and modules, which also shows the live tensors to a listener."""

    def __init__(self, source: Source, listener: ForwardListener, undoing: Undoing) -> None:
        self.source, self.listener, self.undoing = source, listener, undoing
        self.library = source.library
        self.operations = _Operations(self)
        self.modules = _Modules(self)

    def value_of(self, tensor: Any) -> Value:
        """The record of what a live tensor holds now."""
        return self.operations.value_of(tensor)


class _AlwaysOpen(Windows):
    def count_operation(self, has_graph: bool) -> None:
        pass


class _Operations(Operations):
    def __init__(self, hearing: Hearing) -> None:
        super().__init__(hearing.source, self.run_unheard)
        self.listener, self.undoing = hearing.listener, hearing.undoing

    def run_unheard(self, func: Any, args: Arguments, kwargs: Keywords) -> Any:
        with self.source.busy():
            return func(*args, **kwargs)

    def begin(self, name: str, func: Any, args: Any, kwargs: Any, tensors: list[Any]) -> Operation:
        if len(self.source.run.events) > MOST_OPERATIONS:
            raise _TooLong
        operation = super().begin(name, func, args, kwargs, tensors)
        self.undoing.before_operation(name, operation.is_write, args, kwargs)
        self.source.look(self.listener.before_operation, operation, args, kwargs)
        return operation

    def finish(self, operation: Operation, args: Any, kwargs: Any, tensors: list[Any], result: Any) -> None:
        if tensors or operation.name not in ("from_numpy", "as_tensor", "asarray"):  # These may share an older array.
            self.undoing.after_operation(tensors, list(instances_in(result, self.tensor_type)))
        super().finish(operation, args, kwargs, tensors, result)
        self.listener.after_operation(operation, args, kwargs, result)


class _Modules(Modules):
    def __init__(self, hearing: Hearing) -> None:
        super().__init__(hearing.source, hearing.operations)
        self.listener, self.undoing = hearing.listener, hearing.undoing

    def call_watched(self, call: Any, module: Any, args: Any, kwargs: Any) -> Any:
        """Unlike a training run, a picture wants to see into a transformer layer even where PyTorch would fuse it."""
        source, outer = self.source, self.source.call
        with source.busy():
            self.undoing.keep_module(module)  # One that is kept in a plain list is first met here.
            event = self.begin_call(module, (args, kwargs))
        try:
            source.call = event
            source.look(self.listener.before_call, event, module, args, kwargs)
            result = self.run_call(call, module, args, kwargs)
            event.outputs = source.look(self.values_in, result) or []
            source.look(self.listener.after_call, event, module, args, kwargs, result)
            return result
        except Exception:
            source.look(self.listener.call_failed, event)
            raise
        finally:
            source.call = outer

    def run_call(self, call: Any, module: Any, args: Any, kwargs: Any) -> Any:
        layer = self.layer(module)
        if layer.is_builtin and layer.kind in WHOLE_LAYERS:
            whole = lambda *args, **kwargs: call(module, *args, **kwargs)
            return self.operations.record(layer.kind, whole, args, kwargs, list(module.parameters()))
        return call(module, *args, **kwargs)
