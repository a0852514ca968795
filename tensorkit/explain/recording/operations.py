"""Recording each operation, through a TorchFunctionMode."""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ...ops.creation import from_data
from . import measurements
from .nested import instances_in
from .places import is_learners
from .run import Clearing, Memory, Operation, Parameter, Update, Value
from .source import Source
from .values import address

MARK = "tensorkit.explain"  # A node's metadata has its operation under this key.
MOST_UNHEARD_NODES = 100

# They give Python or NumPy the values, and no tensor.
READERS = {"item", "tolist", "numpy", "__array__", "__float__", "__int__", "__bool__", "__format__", "__repr__"}
_WRITERS = {"__setitem__", "__iand__", "__ior__", "__ixor__", "__ifloordiv__", "__ipow__"}
_OF_NO_INTEREST = {
    "dim", "size", "numel", "__len__", "__hash__", "stride", "is_contiguous", "is_floating_point",
    "_set_grad_enabled", "_record_function_enter_new", "_record_function_exit._RecordFunction",
}  # fmt: skip
_SETTERS = {"set_data", "set_grad", "set_requires_grad"}
_PROPERTIES = {"data", "grad", "T", "mT", *_SETTERS}
_SYNONYMS = {"__eq__": "eq", "__rsub__": "rsub", "__rdiv__": "rdiv", "__rtruediv__": "rdiv", "__pow__": "pow"}


class Operations:
    def __init__(self, source: Source, backward: Callable[..., Any]) -> None:
        self.source, self.values, self.backward = source, source.values, backward
        library = source.library
        self.tensor_type = library.Tensor
        hear = self.hear

        class Recording(library.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
            def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
                return hear(func, args, kwargs or {})

        source.install_mode(Recording())
        # No mode hears these.
        source.wrap(library, "from_numpy", self.from_numpy)
        source.wrap(library.nn.Parameter, "__new__", self.make_parameter)
        source.replace(library.no_grad, "__enter__", self.noticing(library.no_grad.__enter__))
        source.wrap(library.autograd.Variable, "__new__", self.make_variable)
        if library.__name__ == "tensorkit":
            source.wrap(from_data, "copied", self.copy_data)

    def hear(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        source, name = self.source, getattr(func, "__name__", "")
        if source.is_busy or name in _OF_NO_INTEREST or not source.is_listening:
            return func(*args, **kwargs)
        if name in ("backward", "grad"):
            return self.backward(func, args, kwargs)
        if name in ("__get__", "__set__"):
            is_setting, name = name == "__set__", getattr(func.__self__, "__name__", "")
            name = f"set_{name}" if is_setting else name
            if name not in _PROPERTIES:
                return func(*args, **kwargs)
        if not source.windows.is_open and (name == "requires_grad_" or kwargs.get("requires_grad")):
            source.notice_line()
        if source.is_stepping or not (source.windows.is_open or source.is_sampling):
            return func(*args, **kwargs)
        return self.record(_SYNONYMS.get(name, name), func, args, kwargs)

    def from_numpy(self, make: Any, array: Any) -> Any:
        self.source.notice_line()
        return self.hear(make, (array,), {})

    def copy_data(self, copied: Any, data: Any, **options: Any) -> Any:
        """For `FloatTensor(losses)`. PyTorch's is heard as it reads each element, and tensorkit's is not."""
        if self.source.windows.is_open and isinstance(data, list) and list(instances_in(data, self.tensor_type)):
            return self.record("tensor", copied, (data,), options)
        return copied(data, **options)

    def noticing(self, enter: Any) -> Any:
        """What stands in for `no_grad.__enter__`. With bare tensors, that is the only sign of an evaluation."""
        source, known = self.source, set[object]()

        def enter_no_grad(block: Any) -> Any:
            caller = sys._getframe(1)
            instruction = id(caller.f_code), caller.f_lasti  # Hashing the code itself would read all of it.
            if instruction not in known and source.is_listening:
                source.notice_line()
                if is_learners(caller.f_code.co_filename):  # A decorator enters from one place, for any function.
                    known.add(instruction)
            return enter(block)

        return enter_no_grad

    def make_parameter(self, make: Any, kind: type, *args: Any, **kwargs: Any) -> Any:
        self.source.notice_line()
        if not self.source.windows.is_open:
            return make(kind, *args, **kwargs)
        return self.record("Parameter", lambda *args, **kwargs: make(kind, *args, **kwargs), args, kwargs)

    def make_variable(self, make: Any, kind: type, *args: Any, **kwargs: Any) -> Any:
        """Old code has `Variable(x)`, which detaches."""
        if not (self.source.windows.is_open and args and getattr(args[0], "requires_grad", False)):
            return make(kind, *args, **kwargs)
        return self.record("Variable", lambda *args, **kwargs: make(kind, *args, **kwargs), args, kwargs)

    def record(self, name: str, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any], held: Any = ()) -> Any:
        """`held` are further inputs: the parameters of a layer that counts as one operation."""
        source = self.source
        tensors = list(instances_in((args, kwargs, held), self.tensor_type, 4))
        if any(map(self.values.is_lazy, tensors)):
            return func(*args, **kwargs)
        operation = source.look(self.begin, name, func, args, kwargs, tensors) if source.windows.is_open else None
        was_busy = source.is_busy
        try:
            source.is_busy = True
            result = func(*args, **kwargs)
        except Exception as error:
            if operation:
                operation.error = str(error)
                source.run.events.append(operation)
            raise
        finally:
            source.is_busy = was_busy
        if operation:
            source.look(self.finish, operation, args, kwargs, tensors, result)
        if source.is_sampling and source.after_operation:
            source.look(source.after_operation, name, tensors, result)
        return result

    def begin(self, name: str, func: Any, args: Any, kwargs: Any, tensors: list[Any]) -> Operation:
        source, inputs = self.source, [self.value_of(each) for each in tensors]
        by_id = {id(tensor): value for tensor, value in zip(tensors, inputs, strict=True)}
        operation = source.event(
            Operation,
            is_kept=False,
            name=name,
            args=tuple([_plain(each, by_id) for each in args]),
            kwargs={key: _plain(each, by_id) for key, each in kwargs.items()},
            inputs=inputs,
            call=source.call,
            grad_enabled=source.library.is_grad_enabled(),
        )
        operation.is_write = bool(tensors) and (_is_in_place(name) or kwargs.get("out") is not None)
        if name not in READERS and name not in ("Parameter", "grad", *_SETTERS):
            source.tape.begin(operation, func, args, kwargs)
        return operation

    def value_of(self, tensor: Any) -> Value:
        """A tensor with a graph may come from something that no mode hears. Then its graph says what from."""
        node = None if self.values.known(tensor) else grad_fn_of(tensor)
        if node is None:
            return self.values.of(tensor)
        inputs: list[Value] = []
        nodes = [node]
        for each in itertools.islice(nodes, MOST_UNHEARD_NODES):  # which grows as we go
            if hasattr(each, "variable") and type(each).__name__ == "AccumulateGrad":
                inputs.append(self.values.of(each.variable))
            elif MARK in each.metadata:
                inputs += each.metadata[MARK][0].outputs
            else:
                nodes += [earlier for earlier, _ in each.next_functions if earlier is not None]
        operation = self.source.event(
            Operation, name=node.name(), args=(), kwargs={}, inputs=inputs, call=self.source.call, grad_enabled=True
        )
        for value in inputs:
            value.uses.append(operation)
        operation.outputs.append(self.values.new(tensor, Memory(), operation, inputs))
        return operation.outputs[0]

    def finish(self, operation: Operation, args: Any, kwargs: Any, tensors: list[Any], result: Any) -> None:
        source, name = self.source, operation.name
        if name == "__setitem__":
            result = tensors[0]
        results = [] if name in READERS else list(instances_in(result, self.tensor_type))
        if any(map(self.values.is_lazy, results)):
            return
        if not (results or name in READERS or name == "grad" or name in _SETTERS):
            return
        # As F.relu(x, inplace=True) does. Dropout in evaluation also returns its input, but leaves it as it is.
        operation.is_write |= "elu" in name and bool(tensors) and result is tensors[0]
        source.run.events.append(operation)
        source.windows.count_operation(any(each.requires_grad for each in results))
        if source.library.__name__ not in source.run.libraries:
            source.run.libraries.append(source.library.__name__)
        for value in operation.inputs:
            value.uses.append(operation)
            if value.parameter and not operation.is_write:
                value.parameter.uses.append(operation)
        if name in ("grad", "set_grad"):
            return self.note_grad(operation, result)
        if name == "set_data":
            return self.note_new_data(operation, tensors[0])
        for each in results:
            operation.outputs.append(self.output(operation, each, tensors))
        if name in ("numpy", "__array__") and address(tensors[0]) == _start_of(result):
            source.arrays.set(result, operation.inputs[0])
        elif results:
            maker = operation.inputs[0].source if operation.inputs else None
            operation.facts = measurements.facts_about(name, args, results[0], maker.name if maker else "")
        source.tape.finish(operation, results)

    def output(self, operation: Operation, result: Any, tensors: list[Any]) -> Value:
        pairs = list(zip(tensors, operation.inputs, strict=True))
        same = next((value for tensor, value in pairs if tensor is result), None)
        if same and same.parameter and not operation.is_write:
            return same  # as `w.to(device)` gives
        node = grad_fn_of(result)
        is_on_new_memory = node is not None and result._base is None
        shared = same or (None if is_on_new_memory else _sharing_memory(result, pairs[:4]))
        if operation.name == "from_numpy" and (alias := self.values.earlier_alias(result)):
            return self.values.new(result, alias.memory, alias.source)
        memory = shared.memory if shared else Memory()
        if operation.is_write and same:
            memory.writes.append(operation)
            self.note_write(operation, memory, result)
        value = self.values.new(result, memory, operation, operation.inputs)
        if operation.name.endswith("_like") or operation.name.startswith("new_"):  # They take only a shape and dtype.
            value.is_learned = value.is_from_gradient = False
        if operation.name in ("Parameter", "requires_grad_"):
            parameter = self.values.of(result).parameter
            if parameter and value.is_from_gradient:  # It replaces an older one.
                self.note_update_by_hand(parameter)
        elif value.requires_grad and node:
            node.metadata.setdefault(MARK, (operation, self.source.iteration))
        return value

    def note_write(self, operation: Operation, memory: Memory, written: Any) -> None:
        if parameter := memory.parameter:
            parameter.writes.append(operation)
            if gradients := [each for each in operation.inputs if each.is_from_gradient]:
                self.source.event(Update, gradients={parameter: gradients[-1].largest}, write=operation)
                self.note_update_by_hand(parameter)
        if memory.gradient_of and measurements.largest([written]) == 0 and operation.name != "div_":
            self.source.event(Clearing, parameters=[memory.gradient_of])

    def note_update_by_hand(self, parameter: Parameter) -> None:
        is_following_one = self.source.last_updated and self.source.last_updated() is not None
        if not is_following_one:
            live = [tensor for tensor, record in self.values.parameters.items() if record is parameter]
            self.source.last_updated = weakref.ref(live[0]) if live else None

    def note_new_data(self, operation: Operation, tensor: Any) -> None:
        """`w.data = new`"""
        old, new = operation.inputs[:2]
        if new.memory is not old.memory:
            operation.is_write = True
            self.note_write(operation, old.memory, tensor)
            self.values.new(tensor, new.memory, operation, [new])

    def note_grad(self, operation: Operation, grad: Any) -> None:
        parameter = operation.inputs[0].parameter
        if operation.name == "set_grad":
            if parameter and (len(operation.inputs) == 1 or not operation.inputs[1].largest):
                self.source.event(Clearing, parameters=[parameter])
        elif grad is not None:
            known = self.values.known(grad)
            value = self.values.new(grad, known.memory if known else Memory(gradient_of=parameter), operation)
            value.is_from_gradient = True
            operation.outputs.append(value)


def grad_fn_of(tensor: Any) -> Any:
    try:
        return tensor.grad_fn
    except RuntimeError:  # A view whose history cannot be rebuilt. The program gets the error if it goes on to use it.
        return None


def _sharing_memory(result: Any, pairs: list[tuple[Any, Value]]) -> Value | None:
    start = address(result)
    return next((value for tensor, value in pairs if start and address(tensor) == start), None)


def _is_in_place(name: str) -> bool:
    if name in ("requires_grad_", "detach_", "share_memory_"):  # These leave the values as they are.
        return False
    return name in _WRITERS or (name.endswith("_") and not name.endswith("__"))


def _start_of(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def _plain(argument: Any, values: dict[int, Value]) -> Any:
    """An argument as it is kept."""
    if argument is None or isinstance(argument, bool | int | float | str):
        return argument
    if isinstance(argument, np.floating | np.integer):
        return argument.item()
    if isinstance(argument, list | tuple) and len(argument) <= 16:
        return tuple([_plain(each, values) for each in argument])
    return values.get(id(argument), type(argument).__name__)
