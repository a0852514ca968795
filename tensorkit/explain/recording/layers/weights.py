"""The live weights behind the layers, their names, and how far an update moves them."""

from __future__ import annotations

import itertools
import math
import weakref
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...inspect.naming import named_tensors
from ..measurements import host_array
from ..nested import ByIdentity
from ..places import current_place, learners_frames
from ..run import Parameter
from ..values import Values, is_leaf
from .progress import MOST_LAYERS, Progress, Statistics, WeightLayer

MOST_ELEMENTS = 100_000  # Of a bigger weight, evenly spaced elements are copied and compared.


def wide(tensor: Any) -> Any:
    """A copy of its values, in a dtype where the square of one that vanishes or explodes still fits.

    On the CPU it is a NumPy array, which is quicker to ask. So use only what arrays and tensors both offer.
    """
    if (array := host_array(tensor)) is not None:
        return array.astype(np.float64)
    values = tensor.detach()
    if (device := values.device.type) == "mps":
        return values.float().clone()
    values = values.clone() if values.element_size() == 8 else values.double()
    return values.numpy() if device == "cpu" else values


def sum_of_squares(values: Any) -> float:
    flat = values.reshape(-1)
    return float(np.vdot(flat, flat) if isinstance(flat, np.ndarray) else flat.square().sum().item())


@dataclass(eq=False)
class Weight:
    layer: WeightLayer
    tensor: weakref.ref[Any]
    parameter: Parameter | None
    is_bare: bool  # It is no nn.Parameter.
    used_in: int = 0  # The latest iteration.
    before: Any = None  # A copy from before an update that is still to come,
    waiting: list[Statistics] = field(default_factory=list)  # and what wants to know its size.

    def expect_update(self, statistics: Statistics) -> None:
        self.before = self.elements()
        self.waiting = [*self.waiting[-100:], statistics]

    def note_passed_over(self) -> None:
        """An optimizer's step has left it out. Its update is 0, unless something else goes on to change it."""
        for statistics in () if self.is_bare else self.waiting:
            statistics.update = 0.0

    def elements(self) -> Any:
        tensor: Any = self.tensor()
        gap = math.prod(self.layer.shape) // MOST_ELEMENTS
        return wide(tensor.detach().reshape(-1)[:: gap + 1 | 1] if gap else tensor)

    @np.errstate(all="ignore")
    def measure_update(self, may_come_later: bool, is_by_hand: bool) -> None:
        after: Any = None if self.tensor() is None else self.elements()
        if type(after) is type(self.before) and after.shape == self.before.shape:  # It has not gone, or moved.
            change, size = sum_of_squares(after - self.before), sum_of_squares(self.before)
            if may_come_later and change == 0:
                return
            may_be_replaced = self.is_bare and is_by_hand and change == 0
            for statistics in self.waiting if size and not may_be_replaced else ():  # Nothing is relative to zeros.
                statistics.update = math.sqrt(change / size)
        self.before, self.waiting = None, []


class Weights:
    def __init__(self, values: Values, progress: Progress) -> None:
        self.values, self.library, self.progress = values, values.library, progress
        self.all: list[Weight] = []
        self.by_tensor: ByIdentity[Weight] = ByIdentity()

    def is_weight(self, tensor: Any) -> bool:
        return isinstance(tensor, self.library.nn.Parameter) or (tensor.requires_grad and is_leaf(tensor))

    def of(self, tensor: Any) -> Weight | None:
        weight = self.by_tensor.get(tensor) or self.replaced_by(tensor) or self.new(tensor)
        if weight:
            weight.used_in = self.progress.iterations
        return weight

    def replaced_by(self, tensor: Any) -> Weight | None:
        """A loop may make a new tensor in place of each update. That is still the same layer."""
        if isinstance(tensor, self.library.nn.Parameter):
            return None
        for weight in self.all:
            is_alike = weight.is_bare and (weight.layer.shape, weight.layer.place) == (tensor.shape, current_place())
            if is_alike and weight.used_in < self.progress.iterations:
                weight.tensor = weakref.ref(tensor)
                return self.by_tensor.set(tensor, weight)
        return None

    def new(self, tensor: Any) -> Weight | None:
        if len(self.progress.layers) >= MOST_LAYERS:
            self.progress.has_more_layers = True
            return None
        layer, is_bare = WeightLayer(tuple(tensor.shape), current_place()), type(tensor).__name__ != "Parameter"
        weight = Weight(layer, weakref.ref(tensor), self.values.parameters.get(tensor), is_bare)
        self.progress.layers.append(layer)
        self.all.append(weight)
        return self.by_tensor.set(tensor, weight)

    def add_unheard(self) -> None:
        """Weights that learn, though no product was heard to use them. In a model with no product, every parameter."""
        has_products = any(weight.layer.output for weight in self.all)
        for tensor, parameter in self.values.parameters.items():
            is_wanted = (parameter.is_nn_parameter and len(parameter.shape) > 1) or not has_products
            if is_wanted and not self.by_tensor.get(tensor) and is_leaf(tensor) and parameter.is_reached:
                self.of(tensor)

    def name_from_variables(self) -> None:
        """For those in no module, such as `weights[0]`."""
        bare = [each for each in self.all if not (each.layer.name or (each.parameter and each.parameter.layer))]
        for frame in itertools.islice(learners_frames(), 3) if bare else ():
            for name, tensor in reversed(named_tensors(frame.f_locals | frame.f_globals, MOST_LAYERS)):
                if (weight := self.by_tensor.get(tensor)) and weight in bare:
                    weight.layer.name = weight.layer.name or name
        for weight in bare:
            weight.layer.name = weight.layer.name or f"weight {self.all.index(weight) + 1}"

    def name_from_modules(self) -> None:
        for weight in self.all:
            if weight.parameter and weight.parameter.layer:
                weight.layer.name = weight.parameter.path.removesuffix(".weight")
