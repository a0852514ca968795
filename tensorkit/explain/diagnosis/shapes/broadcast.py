"""Two tensors with the same elements differ by an axis of size 1, and every prediction meets every target."""

import math

import numpy as np

from ....hints import Shape
from ...recording.dataflow import LOSSES, REARRANGING, ancestors, descendants, origin
from ...recording.places import Place
from ...recording.run import Operation, Value
from ..evidence import Evidence, by_line, first, made_by
from ..findings import Finding, caller_of, finding
from ..lessons import BROADCASTING
from ..phrases import described

_COMBINING = {"sub", "add", "mul", "div", "eq", "ne", "isclose"}
_ELEMENTWISE = _COMBINING | REARRANGING | {
    "rsub", "neg", "pow", "square", "abs", "exp", "log", "sqrt", "clamp", "relu", "where", "min", "max", "minimum",
    "maximum", "lt", "le", "gt", "ge", "long", "int", "type", "sigmoid", "softplus", "logsigmoid", "add_", "sub_",
    "mul_", "div_", "sum", "mean",
}  # fmt: skip
_MEASURING = {"abs", "pow", "square", "float", "to"}
_TOTALS = LOSSES | {"sum", "mean", "norm", "count_nonzero"}
_ADDING_AN_AXIS = {"unsqueeze", "__getitem__", "view", "reshape"}
_TURNING = {"t", "T", "mT", "transpose", "permute"}
_MAKING_PAIRS = {"matmul", "mm", "einsum", "cdist", "eye"}


def check(evidence: Evidence) -> Finding | None:
    combining = [each for each in evidence.operations if each.name in _COMBINING or each.name in LOSSES]
    for operation, *_ in by_line(filter(_outer_shape, combining)):
        is_about_a_model = evidence.is_training or any(each.is_learned for each in operation.inputs)
        total = _averaged_by(operation) if is_about_a_model else None
        if total and (_is_a_plain_error(evidence, operation, total) or not _is_deliberate(operation)):
            return _finding(operation, total in evidence.feeding_a_loss)
    return None


def _without_ones(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def _outer_shape(operation: Operation) -> Shape | None:
    """As (N, 1) and (N,) make (N, N): both have the same sizes, but an axis of size 1 sets them apart."""
    if len(operation.inputs) < 2 or operation.error:
        return None
    one, other = (each.shape for each in operation.inputs[:2])
    if one == other or _without_ones(one) != _without_ones(other):
        return None
    try:
        shape = np.broadcast_shapes(one, other)
    except ValueError:
        return None
    return shape if math.prod(shape) > math.prod(one) else None


def _is_a_plain_error(evidence: Evidence, operation: Operation, total: Operation) -> bool:
    """Nobody wants the mean error of every prediction against every target, however the axis came to be there."""
    one, other = operation.inputs[:2]
    if operation.name not in ("sub", "eq", "ne") or one.is_learned == other.is_learned:
        return False
    if one.memory.parameter or other.memory.parameter or len(_without_ones(one.shape)) != 1:
        return False
    is_plain = total in descendants(operation.outputs, lambda each: each.name in _MEASURING and len(each.inputs) == 1)
    is_the_loss = any(each.loss.source is total for each in evidence.backwards)
    return is_plain and (is_the_loss or total not in evidence.feeding_a_loss)


def _is_deliberate(operation: Operation) -> bool:
    """Pairs are made on purpose by adding the axis on the spot, or by comparing something with itself."""
    longer, shorter = sorted(operation.inputs[:2], key=lambda each: len(each.shape), reverse=True)
    one, other = origin(longer), origin(shorter)
    if one.memory is other.memory or (one.source and one.source is other.source):
        return True
    if operation.name in LOSSES:
        return False
    if longer.memory.parameter or shorter.memory.parameter:  # Its axes are not those of samples.
        return True
    if longer.shape == (*shorter.shape, 1) and len(_without_ones(shorter.shape)) == 1:  # A column, and a flat tensor.
        maker = longer.source
        if not (maker and maker.name in _ADDING_AN_AXIS and maker.inputs[0].shape == shorter.shape):
            return False
        return maker.place == operation.place or longer.is_learned == shorter.is_learned
    return operation.name not in ("sub", "eq", "ne") or any(
        _is_shaped_for(operation, each) for each in (longer, shorter)
    )


def _is_shaped_for(operation: Operation, value: Value) -> bool:
    """Whether an axis was added or moved just before, in the same function."""
    maker = value.source
    if not maker or maker.name not in _ADDING_AN_AXIS | _TURNING or not maker.inputs:
        return False
    is_nearby = maker.stack[1:] == operation.stack[1:] and abs(maker.place.line - operation.place.line) < 4
    return is_nearby and maker.inputs[0].size == value.size


def _averaged_by(operation: Operation) -> Operation | None:
    """The operation that makes one number of all the pairs, if nothing but arithmetic comes between."""
    later = descendants(operation.outputs, _keeps_all_pairs)
    if any(map(_brings_in_other_pairs, later[:6])):
        return None
    for each in (operation, *later):
        if each.name in _TOTALS and each.outputs and each.outputs[0].size == 1 and each.outputs[0].is_learned:
            return each
        if each.name == "numpy" and operation.name in ("eq", "ne", "sub") and each.inputs[0].is_learned:
            return each  # NumPy does the averaging.
    return None


def _keeps_all_pairs(operation: Operation) -> bool:
    """Picking some pairs out, by index, mask or size, shows that they were wanted."""
    if operation.name == "__getitem__":
        return len(operation.inputs) == 1
    if operation.name in ("min", "max"):
        return len(operation.inputs) == 2
    return operation.name in _ELEMENTWISE


def _brings_in_other_pairs(operation: Operation) -> bool:
    """As `a @ b.T` does in a table of squared distances."""
    return any(each.name in _MAKING_PAIRS for each in ancestors(operation.inputs, _is_square))


def _is_square(value: Value) -> bool:
    return len(value.shape) == 2 and value.shape[0] == value.shape[1] > 1


def _shaped_at(value: Value) -> Place | None:
    """Go back to where a tensor got all its axes but the first."""
    while value.source:
        earlier = first(each for each in value.source.inputs if len(each.shape) == len(value.shape))
        if not earlier or earlier.shape[1:] != value.shape[1:] or earlier.parameter:
            return value.source.place
        value = earlier
    return made_by(value)


def _finding(operation: Operation, is_a_loss: bool) -> Finding:
    one, other = operation.inputs[:2]
    longer, shorter = sorted((one, other), key=lambda each: len(each.shape), reverse=True)
    if len(longer.shape) == len(shorter.shape) + 1 and 1 in longer.shape:
        dim = -1 if longer.shape[-1] == 1 else longer.shape.index(1)
        how = f"`.squeeze({dim})` on the one of shape {longer.shape}, or `.unsqueeze({dim})` on the other"
    else:
        how = "`.reshape_as(...)` on one of them"
    harm = "loss then no longer ties a prediction to" if is_a_loss else "metric is then not about each sample and"
    return finding(
        "accidental-broadcast",
        f"{described(operation)} combines shapes {one.shape} and {other.shape}, which makes {_outer_shape(operation)}: "
        f"every sample is paired with every other. The {harm} its own target.",
        f"Give both the same shape: {how}.",
        BROADCASTING,
        [
            (operation, "broadcasts"),
            (_shaped_at(longer), f"makes the shape {longer.shape}"),
            *caller_of(operation),
            (_shaped_at(shorter), f"makes the shape {shorter.shape}"),
        ],
        operation,
    )
