"""Why an operation refused its operands. Each check looks for its clash, so none is reported that is not there."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..wording import clipped, counted, full_stopped, listed
from .axes.given import Given
from .axes.rules import CONVOLUTIONS, ELEMENTWISE
from .facts import Failure, Step, TensorFacts
from .origins import Origins

_DTYPE_WORDS = ("dtype", "scalar type", "input type", "not implemented for", "scalartype")


class Clash(NamedTuple):
    sentence: str
    sizes: Sequence[tuple[TensorFacts, int]]  # Each is an axis of an operand.


def explain_failure(given: Given, error: Exception, steps: Sequence[Step]) -> Failure:
    message, origins = str(error).partition("\n")[0], Origins(steps)
    sentences = _devices(given, message, origins) or _dtypes(given, message, origins) or _sizes(given, origins)
    sentences = sentences or _operands(given, origins)
    words = f"{type(error).__name__}: {clipped(message, 240)}" if message else type(error).__name__
    return Failure(given.step, full_stopped(words), sentences, origins.named)


def _operands(given: Given, origins: Origins) -> list[str]:
    """With no clash to point to, say what it was given."""
    shapes: dict[str, list[str]] = {}
    for each in [each for each in dict.fromkeys(given.step.inputs) if not each.is_stored][:4]:
        shapes.setdefault(origins.of_tensor(each), []).append(str(each.shape))
    sides = [f"{listed(found)} from {origin}" for origin, found in shapes.items()]
    return [f"It is given {', and '.join(sides)}."] if sides else []


def _devices(given: Given, message: str, origins: Origins) -> list[str]:
    by_device = {each.device: each for each in reversed(given.step.inputs) if each.shape}
    if len(by_device) < 2 or not any(word in message.lower() for word in ("device", "meta", "cuda")):
        return []
    sides = [f"The one on {device} comes from {origins.of_device(each)}." for device, each in by_device.items()]
    return ["Its operands are on different devices.", *sides]


def _dtypes(given: Given, message: str, origins: Origins) -> list[str]:
    if not given.step.inputs or not any(word in message.lower() for word in _DTYPE_WORDS):
        return []
    by_dtype: dict[str, TensorFacts] = {}
    for each in given.step.inputs[:1] if given.name == "embedding" else given.step.inputs:
        by_dtype.setdefault(each.dtype, each)
    sides = [f"The {dtype} comes from {origins.of_dtype(each)}." for dtype, each in by_dtype.items()]
    return [f"It is given {listed(list(by_dtype))}.", *sides]


def _sizes(given: Given, origins: Origins) -> list[str]:
    try:
        clash = _CHECKS[given.name](given)
    except (LookupError, TypeError, AttributeError):  # There is no check for such a call.
        return []
    if not clash:
        return []
    sides = [f"The {tensor.shape[dim]} {origins.of_size(tensor, dim)}." for tensor, dim in clash.sizes]
    return [clash.sentence, *dict.fromkeys(sides)]


def _against_weight(x: TensorFacts, dim: int, weight: TensorFacts, weight_dim: int, noun: str) -> Clash | None:
    wanted, got = weight.shape[weight_dim], x.shape[dim]
    sentence = f"It takes {counted(wanted, noun)}, but its input {x.shape} has {got} on axis {dim % len(x.shape)}."
    return Clash(sentence, [(x, dim), (weight, weight_dim)]) if wanted != got else None


def linear(given: Given) -> Clash | None:
    return _against_weight(given.first, -1, given.tensor(1, "weight"), -1, "feature")


def convolution(given: Given) -> Clash | None:
    x, weight, count = given.first, given.tensor(1, "weight"), int(given.name[-2])
    if len(x.shape) not in (count + 1, count + 2):
        return None
    channels, groups = -1 - count, given.argument(6, "groups", default=1)
    if "transpose" in given.name:
        return _against_weight(x, channels, weight, 0, "channel")
    if groups > 1 and weight.shape[1] * groups != x.shape[channels]:
        wanted = f"{groups} groups of {counted(weight.shape[1], 'channel')}"
        return Clash(
            f"It takes {wanted}, but its input {x.shape} has {x.shape[channels]}.", [(x, channels), (weight, 1)]
        )
    return (groups == 1 and _against_weight(x, channels, weight, 1, "channel")) or _kernel(given, x, weight, count)


def _kernel(given: Given, x: TensorFacts, weight: TensorFacts, count: int) -> Clash | None:
    padding = given.argument(4, "padding", default=0)
    for dim in range(-count, 0):
        if x.shape[dim] + 2 * (padding if isinstance(padding, int) else padding[dim]) < weight.shape[dim]:
            sentence = (
                f"Its kernel of size {weight.shape[dim]} does not fit in the {x.shape[dim]} of its input {x.shape}."
            )
            return Clash(sentence, [(x, dim), (weight, dim)])
    return None


def normalization(given: Given) -> Clash | None:
    return _against_weight(given.first, 1, given.step.inputs[1], 0, "channel")


def layer_norm(given: Given) -> Clash | None:
    x, wanted = given.first, tuple(given.argument(1, "normalized_shape"))
    dims = [dim for dim in range(-len(wanted), 0) if x.shape[dim] != wanted[dim]]
    sentence = f"Its normalized_shape is {wanted}, but its input {x.shape} ends in {x.shape[-len(wanted) :]}."
    return Clash(sentence, [(x, dims[0])]) if dims else None


def whole_layer(given: Given) -> Clash | None:
    """A recurrent or attention layer's first weight multiplies its first input."""
    x, (name, weight) = given.first, next(iter(given.step.call.weights.items()))
    if not weight.shape or x.shape[-1] == weight.shape[-1]:
        return _first_state(given) if given.name in ("RNN", "GRU", "LSTM") else None
    wanted = f"{counted(weight.shape[-1], 'feature')} (its {name} is {weight.shape})"
    return Clash(f"It takes {wanted}, but its input {x.shape} has {x.shape[-1]} on its last axis.", [(x, -1)])


def _first_state(given: Given) -> Clash | None:
    x, state, batch = given.first, given.step.inputs[1], 0 if given.batch_first else 1
    if len(x.shape) != 3 or len(state.shape) != 3 or x.shape[batch] == state.shape[1]:
        return None
    sizes = f"{x.shape[batch]} on axis {batch} of its input {x.shape}, but {state.shape[1]} in its state {state.shape}"
    return Clash(f"With batch_first={given.batch_first}, the batch size is {sizes}.", [(x, batch), (state, 1)])


def matmul(given: Given) -> Clash | None:
    left, right = given.step.inputs[-2:]
    inner = -2 if len(right.shape) > 1 else -1
    if left.shape[-1] == right.shape[inner]:
        return _broadcast([left, right], skipped=2)
    sizes = f"{left.shape[-1]} columns on the left, and {right.shape[inner]} rows on the right"
    return Clash(f"{left.shape} @ {right.shape} has {sizes}. They must be equal.", [(left, -1), (right, inner)])


def attention(given: Given) -> Clash | None:
    query, key, value = given.first, given.tensor(1, "key"), given.tensor(2, "value")
    if query.shape[-1] != key.shape[-1]:
        sentence = f"The query {query.shape} and the key {key.shape} must end in the same size."
        return Clash(sentence, [(query, -1), (key, -1)])
    sentence = f"The key {key.shape} and the value {value.shape} must have the same length."
    return Clash(sentence, [(key, -2), (value, -2)]) if key.shape[-2] != value.shape[-2] else None


def _broadcast(operands: Sequence[TensorFacts], skipped: int = 0) -> Clash | None:
    for dim in range(-1 - skipped, -1 - max(len(each.shape) for each in operands), -1):
        by_size = {each.shape[dim]: each for each in operands if len(each.shape) >= -dim and each.shape[dim] != 1}
        if len(by_size) > 1:
            a, b, *_ = by_size.values()
            sizes = f"lined up from the right, {a.shape[dim]} meets {b.shape[dim]}"
            return Clash(f"{a.shape} and {b.shape} do not broadcast: {sizes}.", [(a, dim), (b, dim)])
    return None


def joining(given: Given) -> Clash | None:
    first, *others = given.argument(0, "tensors")
    free = None if given.name == "stack" else given.argument(1, "dim", "axis", default=0) % len(first.shape)
    rule = "must have the same shape" if free is None else f"may differ only on axis {free}"
    for other in (each for each in others if len(each.shape) == len(first.shape)):
        for dim, (a, b) in enumerate(zip(first.shape, other.shape, strict=True)):
            if a != b and dim != free:
                sentence = f"{first.shape} and {other.shape} {rule}, but on axis {dim} they have {a} and {b}."
                return Clash(sentence, [(first, dim), (other, dim)])
    return None


def reshape(given: Given) -> Clash | None:
    x, wanted = given.first, tuple(given.numbers_from(1, "shape", "size"))
    has, needs = math.prod(x.shape), math.prod(size for size in wanted if size != -1)
    if wanted.count(-1) > 1 or needs <= 0 or (has % needs == 0 if -1 in wanted else has == needs):
        return None
    amount = f"a multiple of {needs:,}" if -1 in wanted else f"{needs:,}"
    sentence = f"Its input {x.shape} has {counted(has, 'element')}, but the shape {wanted} needs {amount}."
    return Clash(sentence, [(x, dim) for dim, size in enumerate(x.shape) if size > 1])


def embedding(given: Given) -> Clash | None:
    numbers, table = given.first.numbers, given.tensor(1, "weight")
    if not numbers or (numbers.low >= 0 and numbers.high < table.shape[0]):
        return None
    bad = numbers.low if numbers.low < 0 else numbers.high
    rows = f"{counted(table.shape[0], 'row')}, numbered from 0"
    return Clash(f"It is given the index {bad:.0f}, but has only {rows}.", [(table, 0)])


def class_loss(given: Given) -> Clash | None:
    scores, target = given.first, given.tensor(1, "target")
    if len(scores.shape) < 2 or scores.shape[0] == target.shape[0]:
        return None
    sentence = f"The input {scores.shape} and the target {target.shape} must start with the same batch size."
    return Clash(sentence, [(scores, 0), (target, 0)])


_CHECKS: dict[str, Callable[[Given], Clash | None]] = {
    **dict.fromkeys(ELEMENTWISE, lambda given: _broadcast(given.step.inputs)),
    **dict.fromkeys(CONVOLUTIONS, convolution),
    **dict.fromkeys(["batch_norm", "instance_norm", "group_norm"], normalization),
    **dict.fromkeys(["layer_norm", "rms_norm"], layer_norm),
    **dict.fromkeys(["RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell", "MultiheadAttention"], whole_layer),
    **dict.fromkeys(["matmul", "mm", "bmm", "mv", "addmm", "baddbmm"], matmul),
    **dict.fromkeys(["cat", "concat", "concatenate", "stack"], joining),
    **dict.fromkeys(["view", "reshape"], reshape),
    **dict.fromkeys(["cross_entropy", "nll_loss"], class_loss),
    "linear": linear,
    "embedding": embedding,
    "scaled_dot_product_attention": attention,
}
