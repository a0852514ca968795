"""The record that stands for each live tensor and parameter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import measurements
from .nested import ByIdentity
from .run import Event, Memory, Operation, Parameter, Run, Value

MOST_PARAMETERS = 20_000
_KEEPING = ("cpu", "to", "detach", "numpy")


class Values:
    def __init__(self, library: Any, run: Run) -> None:
        self.library, self.run, self.parameter_type = library, run, library.nn.Parameter
        self.parameters: ByIdentity[Parameter] = ByIdentity()
        self.from_state_dict: ByIdentity[Event] = ByIdentity()
        self._current: ByIdentity[tuple[Value, object]] = ByIdentity()  # Each with the moment for which it is true.

    def known(self, tensor: Any) -> Value | None:
        entry = self._current.get(tensor)
        return entry[0] if entry else None

    def of(self, tensor: Any) -> Value:
        """What a tensor holds now."""
        value, moment = self._current.get(tensor) or (None, None)
        parameter = self.parameter(tensor)
        if parameter and not (value and value.parameter is parameter and moment == self._moment(value)):
            value = self.new(tensor, value.memory if value else Memory(), None)
            value.parameter, value.is_learned = parameter, tensor.requires_grad
            value.memory.parameter = value.memory.parameter or parameter
            self._current.set(tensor, (value, self._moment(value)))
        elif value is None or value.parameter is not parameter:
            alias = self.earlier_alias(tensor)
            value = self.new(tensor, alias.memory, alias.source) if alias else self.new(tensor, Memory(), None)
        elif moment != self._moment(value) and not value.memory.parameter:  # It was written to through another view.
            write = value.memory.writes[-1]
            value = self.new(tensor, value.memory, write, [value, *write.inputs])
        value.requires_grad = tensor.requires_grad  # A custom Function sets this after its forward has run.
        return value

    def earlier_alias(self, tensor: Any) -> Value | None:
        """For a view of a parameter that came through NumPy or between windows: the last one that was only kept."""
        if not self.run.passes:
            return None
        for other, parameter in self.parameters.items():
            if parameter.shape == tensor.shape and address(other) == address(tensor) != 0:
                return _last_kept_view(parameter, self.from_state_dict.get(tensor))
        return None

    def new(self, tensor: Any, memory: Memory, source: Operation | None, inputs: Sequence[Value] = ()) -> Value:
        shape, dtype = tuple(tensor.shape), str(tensor.dtype).removeprefix("torch.")
        value = Value(shape, dtype, tensor.requires_grad, memory, *measurements.extremes(tensor), source)
        has_graph = value.requires_grad and not is_leaf(tensor)
        value.is_learned = has_graph or any(each.is_learned for each in inputs)
        value.is_from_gradient = any(each.is_from_gradient for each in inputs)
        self._current.set(tensor, (value, self._moment(value)))
        return value

    def _moment(self, value: Value) -> object:
        writes = len(value.memory.writes)
        return (writes, self.run.passes, self.run.updates) if value.parameter else writes

    def parameter(self, tensor: Any) -> Parameter | None:
        """The record of a tensor that is a parameter."""
        if found := self.parameters.get(tensor):
            found.requires_grad = tensor.requires_grad
            return found if is_leaf(tensor) else None
        is_nn_parameter = isinstance(tensor, self.parameter_type)
        if not (is_nn_parameter or (tensor.requires_grad and is_leaf(tensor))) or self.is_lazy(tensor):
            return None
        earlier = self.known(tensor)
        found = Parameter(
            tuple(tensor.shape), is_nn_parameter, earlier.source if earlier else None, tensor.requires_grad
        )
        if len(self.run.parameters) < MOST_PARAMETERS:
            self.run.parameters.append(found)
        return self.parameters.set(tensor, found)

    def is_lazy(self, tensor: Any) -> bool:
        return type(tensor).__name__.startswith("Uninitialized")

    def read_parameters(self, closely: bool) -> None:
        for tensor, parameter in self.parameters.items():
            if is_leaf(tensor):
                earlier, parameter.last_values = parameter.last_values, measurements.sample(tensor)
                if earlier and earlier != parameter.last_values:
                    parameter.changed_at.append(self.run.passes)
                if not (parameter.first_values and self.run.passes):
                    parameter.first_values = parameter.last_values
                parameter.has_had_gradient |= tensor.grad is not None
                if not earlier or (closely and (parameter.has_equal_units or len(set(parameter.first_values)) == 1)):
                    parameter.has_equal_units = measurements.has_equal_units(tensor)


def _last_kept_view(parameter: Parameter, state_dict: Event | None) -> Value | None:
    """If the tensor is known to come from a call of state_dict, only a view from that very call will do."""
    for use in reversed(parameter.uses):
        if state_dict and use.passes != state_dict.passes:
            continue
        for view in use.outputs:
            if view.memory.parameter and not view.requires_grad and all(each.name in _KEEPING for each in view.uses):
                return view
    return None


def is_leaf(tensor: Any) -> bool:
    """PyTorch also calls a view of a parameter a leaf if it was made under no_grad. We do not."""
    return not (tensor._base is not None and tensor._base.requires_grad) and bool(tensor.is_leaf)


def address(tensor: Any) -> int:
    """Where its storage starts, or 0 if it has none."""
    try:
        return int(tensor.untyped_storage().data_ptr())
    except (RuntimeError, NotImplementedError):
        return 0
