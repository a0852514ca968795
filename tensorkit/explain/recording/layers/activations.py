"""Following a weight's product through a forward pass, as far as its activation function.

It goes by operations, not by modules. So `nn.ReLU`, `F.relu` and `(x @ w + b).relu()` all come to the same.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..measurements import RECTIFIERS, SQUASHERS
from ..nested import ByIdentity, instances_in
from .weights import Weight, Weights, sum_of_squares, wide

MOST_OUTPUTS = 500  # of one layer in one iteration

PRODUCTS = {
    "linear", "bilinear", "matmul", "__matmul__", "__rmatmul__", "mm", "bmm", "mv", "dot", "addmm", "baddbmm", "einsum",
    "tensordot", "conv1d", "conv2d", "conv3d", "conv_transpose1d", "conv_transpose2d", "conv_transpose3d", "embedding",
    "embedding_bag", "scaled_dot_product_attention", "multi_head_attention_forward",
    "MultiheadAttention", "RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell",
}  # fmt: skip
ACTIVATION_FUNCTIONS = {
    *RECTIFIERS, *SQUASHERS, "leaky_relu", "prelu", "rrelu", "elu", "selu", "celu", "gelu", "silu", "mish", "softplus",
    "softsign", "hardtanh", "hardswish", "hardsigmoid", "glu",
}  # fmt: skip
_KEEPING_A_WEIGHT = {"T", "mT", "t", "transpose", "permute", "view", "reshape", "to", "mul", "div"}
_CLAMPS = {"clamp", "clamp_min", "clip", "maximum"}  # A ReLU written by hand, if the least result is 0.


@dataclass(eq=False)
class Output:
    """What one call of a layer gave."""

    unit_axis: int
    is_open: bool = True  # An activation function may still follow.
    is_reached: bool = False  # By a backward pass.
    operation: str = ""
    count: int = 0
    total: float = 0.0
    squares: float = 0.0
    active: NDArray[np.bool_] | None = None  # For each unit of a ReLU, whether any sample made it positive.
    saturated: int | None = None

    def reach(self, grads: object) -> None:
        self.is_reached = True

    @np.errstate(all="ignore")
    def measure(self, operation: str, result: Any) -> None:
        values = wide(result)
        self.operation, self.count = operation, math.prod(values.shape)
        self.total, self.squares = values.sum().item(), sum_of_squares(values)
        if operation in RECTIFIERS and values.ndim:
            units = values.swapaxes(self.unit_axis if abs(self.unit_axis) < values.ndim else -1, 0)
            self.active = np.array((units.reshape(len(units), -1) != 0).any(1).tolist(), np.bool_)
        elif operation in SQUASHERS:
            low, high = SQUASHERS[operation]
            self.saturated = ((values < low) | (values > high)).sum().item()
        if result.grad_fn is not None:
            result.grad_fn.register_prehook(self.reach)


class Activations:
    def __init__(self, library: Any, weights: Weights) -> None:
        self.library, self.weights = library, weights
        self.outputs: dict[Weight, list[Output]] = {}
        self.made_from: ByIdentity[list[Output]] = ByIdentity()  # For a tensor, the products that it follows from.
        self.stands_for: ByIdentity[Weight] = ByIdentity()  # Such as `w.T` and `w * mask`.

    def hear(self, name: str, inputs: list[Any], result: Any) -> None:
        result = next(instances_in(result, self.library.Tensor), None)
        if result is None or not inputs or self.weights.values.is_lazy(result):
            return
        earlier = [output for tensor in inputs for output in self.made_from.get(tensor) or () if output.is_open]
        is_lookup = name == "__getitem__" and len(inputs) > 1 and self.weights.is_weight(inputs[0])
        if name in PRODUCTS or is_lookup:
            for output in earlier:
                output.is_open = False
            self.begin_outputs(name, inputs, result)
        elif earlier:
            self.follow(name.strip("_"), list(dict.fromkeys(earlier))[-8:], inputs, result)
        elif name in _KEEPING_A_WEIGHT and result is not inputs[0] and (weights := self.weights_among(inputs[:1])):
            self.stands_for.set(result, weights[0])
        for tensor in instances_in(inputs, self.library.nn.Parameter) if result is not inputs[0] else ():
            if tensor.ndim > 1 and result.requires_grad:
                self.weights.of(
                    tensor
                )  # So that one which is only added, as positions are, has its place in the order.

    def weights_among(self, inputs: list[Any]) -> list[Weight]:
        """A bias is no weight here. Nor is an input that requires grad, where the layer has an nn.Parameter."""
        found = [weight for tensor in inputs if (weight := self.stands_for.get(tensor))]
        leaves = [tensor for tensor in inputs if self.weights.is_weight(tensor)]
        leaves = [each for each in leaves if isinstance(each, self.library.nn.Parameter)] or leaves
        matrices = [each for each in leaves if each.ndim > 1] or (leaves[:1] if len(inputs) > 1 and not found else [])
        return found + [weight for tensor in matrices if (weight := self.weights.of(tensor))]

    def begin_outputs(self, name: str, inputs: list[Any], result: Any) -> None:
        can_be_read = result.is_floating_point() and not result.is_meta and result.numel()
        if can_be_read and (weights := self.weights_among(inputs)):
            output = Output(unit_axis=1 if name.startswith("conv") else -1)
            output.measure(name.strip("_").replace("getitem", "indexing"), result)
            self.made_from.set(result, [output])
            for weight in weights:
                self.outputs[weight] = [*self.outputs.get(weight, ())[-MOST_OUTPUTS:], output]

    def follow(self, name: str, outputs: list[Output], inputs: list[Any], result: Any) -> None:
        if not result.is_floating_point() or not result.numel():
            return
        if name in _CLAMPS and result.detach().min().item() == 0:
            name = "relu"
        if name in ACTIVATION_FUNCTIONS:
            for output in outputs:
                output.measure(name, result)
                output.is_open = False
            return
        is_bias = name in ("add", "radd") and any(self.weights.is_weight(each) and each.ndim < 2 for each in inputs)
        if is_bias and outputs[-1].count == result.numel() and outputs[-1].operation in ("matmul", "mm", "einsum"):
            outputs[-1].measure(outputs[-1].operation, result)
        self.made_from.set(result, outputs)


def spread_of(outputs: list[Output]) -> float:
    count = sum(each.count for each in outputs)
    mean, squares = sum(each.total for each in outputs) / count, sum(each.squares for each in outputs) / count
    return math.sqrt(max(squares - mean * mean, 0.0)) if math.isfinite(squares) else squares


def stuck_share_of(outputs: list[Output]) -> float | None:
    last = outputs[-1]
    if math.isnan(last.total):
        return None
    if last.active is not None:
        alike = [each.active for each in outputs if each.active is not None and len(each.active) == len(last.active)]
        return float(1 - np.any(alike, axis=0).mean())
    if last.saturated is not None:
        return sum(each.saturated or 0 for each in outputs) / sum(each.count for each in outputs)
    return None
