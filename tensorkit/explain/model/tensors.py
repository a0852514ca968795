"""The facts that stand for each live tensor of a forward pass."""

from __future__ import annotations

import itertools
from typing import Any

from ..inspect.footprints import device_name
from ..recording.forward.running import Hearing
from ..recording.nested import ByIdentity
from ..recording.run import Value
from .axes.factors import Axis, Dims, InputAxis, unknown, whole
from .facts import Step, TensorFacts, Weight
from .numbers import read_numbers

MOST_READ_IN_A_LAYER = 4096  # A layer's big weights are seldom drawn, and reading them all would take seconds.


class Tensors:
    def __init__(self, hearing: Hearing) -> None:
        self.hearing = hearing
        self.by_value: dict[Value, TensorFacts] = {}
        self.latest: ByIdentity[TensorFacts] = ByIdentity()
        self.weights: ByIdentity[Weight] = ByIdentity()
        self.buffers: ByIdentity[str] = ByIdentity()
        self.unnamed = itertools.count(1)

    def survey(self, module: Any, path: str) -> dict[str, Weight]:
        """Note the names of a module's parameters and buffers, and give the parameters."""
        prefix, found = f"{path}." if path else "", {}
        for name, parameter in module.named_parameters(remove_duplicate=False):
            weight = self.weights.get(parameter) or self.weights.set(parameter, Weight([], None, False))
            if not self.hearing.source.values.is_lazy(parameter):
                weight.shape, weight.requires_grad = tuple(parameter.shape), parameter.requires_grad
            weight.names += [prefix + name] * (prefix + name not in weight.names)
            found[name] = weight
        for name, buffer in module.named_buffers(recurse=False):
            self.buffers.set(buffer, prefix + name)
        return found

    def add_input(self, name: str, tensor: Any) -> TensorFacts:
        if known := self.by_value.get(self.hearing.value_of(tensor)):  # It was passed twice.
            return known
        dims = tuple(whole(Axis(size, inputs=(InputAxis(name, dim),))) for dim, size in enumerate(tensor.shape))
        facts = self.add(self.hearing.value_of(tensor), tensor, dims)
        facts.role, facts.name = "input", name
        return facts

    def add_stored(self, value: Value, tensor: Any) -> TensorFacts:
        """A tensor that was there before the pass."""
        weight, earlier = self.weights.get(tensor), self.latest.get(tensor)
        if earlier and not earlier.is_stored and not weight:  # The pass made it a leaf, with `requires_grad_()`.
            return earlier
        if value.parameter and not weight:
            name = f"unnamed parameter {next(self.unnamed)}"
            weight = self.weights.set(tensor, Weight([name], value.shape, value.requires_grad))
        name = weight.names[0] if weight else self.buffers.get(tensor) or ""
        dims = tuple(whole(Axis(size, None, name and f"axis {dim} of {name}")) for dim, size in enumerate(value.shape))
        is_in_a_layer = self.hearing.source.call and self.hearing.source.call.layer.is_builtin
        facts = self.add(value, tensor, dims, has_numbers=not (is_in_a_layer and value.size > MOST_READ_IN_A_LAYER))
        facts.role = "parameter" if weight else "buffer" if name else "outside"
        facts.name, facts.weight = name, weight
        return facts

    def add_rewritten(self, value: Value, tensor: Any, maker: Step) -> TensorFacts:
        """A tensor that `maker` changed through a view of it, or made without being heard."""
        old = self.latest.get(tensor)
        dims = old.dims if old and old.shape == value.shape else unknown(value.shape, maker.number)
        maker.outputs.append(self.add(value, tensor, dims, maker))
        return maker.outputs[-1]

    def add(
        self, value: Value, tensor: Any, dims: Dims, maker: Step | None = None, has_numbers: bool = True
    ) -> TensorFacts:
        numbers = read_numbers(tensor) if has_numbers else None
        facts = self.by_value[value] = TensorFacts(value.shape, value.dtype, device_name(tensor), dims, numbers)
        facts.maker = maker
        return self.latest.set(tensor, facts)
