"""The first weights of a deep network are too large, so numbers grow at every layer, forward or backward."""

import itertools
import math

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Operation, Parameter
from ..evidence import Evidence, first, grouped, initialized_at, made_by, weights_of
from ..findings import Finding, finding
from ..lessons import VANISHING
from ..phrases import names_of

LEAST_LAYERS = 4
FORWARD_GROWTH, BACKWARD_GROWTH = 1000, 30
MOST_LAYERS = 0.75  # The growth must be spread over this share of them.


def check(evidence: Evidence) -> Finding | None:
    backward = first(evidence.learning_from)
    if not backward or evidence.run.passes < 2:
        return None
    steps = ancestors([backward.loss], lambda value: value.requires_grad)
    layers = [calls[0] for calls in grouped(filter(_weight_of, steps), _weight_of)]
    weights = [each for each in map(_weight_of, layers) if each and each in backward.gradients]
    if len(weights) < LEAST_LAYERS or any(each.was_loaded for each in weights):
        return None
    what = _growing_outputs(layers) or _growing_gradients(evidence, backward, weights)
    if not what:
        return None
    squashing = [each for each in steps if "saturated" in each.facts]
    saturated = sum(each.facts["saturated"] for each in squashing) / max(len(squashing), 1)
    if saturated > 0.5:
        what += f" And {saturated:.0%} of the outputs of `{squashing[0].name}` were at the flat ends of its curve."
    middle = weights[len(weights) // 2]
    return finding(
        "gradients-explode",
        f"{what} Large initial weights multiply the numbers at each layer, so no one learning rate suits them all.",
        "Start with smaller weights: Xavier initialization for tanh, or Kaiming for ReLU. Or add normalization.",
        VANISHING,
        [
            (initialized_at(middle), "sets the scale of the weights"),
            (middle.made_at, "makes the weights"),
            (made_by(layers[len(layers) // 2].outputs[0]) if middle.made_at else None, "uses them"),
            (backward, "computes the gradients"),
        ],
    )


def _weight_of(operation: Operation) -> Parameter | None:
    is_a_product = operation.name.startswith(("linear", "matmul", "mm", "addmm", "conv"))
    return first(each for each in weights_of(operation) if len(each.shape) > 1) if is_a_product else None


def _grows(sizes: list[float], factor: float) -> bool:
    rises = [new > old for old, new in itertools.pairwise(sizes)]
    return 0 < factor * sizes[0] < sizes[-1] < math.inf and sum(rises) >= MOST_LAYERS * len(rises)


def _growing_outputs(layers: list[Operation]) -> str:
    sizes = [each.outputs[0].largest for each in layers]
    if not _grows(sizes, FORWARD_GROWTH) or sizes[-1] < FORWARD_GROWTH:
        return ""
    return (
        f"The activations explode: in the first forward pass, the largest grew from {sizes[0]:.3g} after the first "
        f"layer to {sizes[-1]:.3g} after the last of {len(layers)}."
    )


def _growing_gradients(evidence: Evidence, backward: Backward, weights: list[Parameter]) -> str:
    hidden, losses = weights[:-1], evidence.run.losses.get(backward.place)
    sizes = [backward.gradients[each].after for each in reversed(hidden)]
    if not _grows(sizes, BACKWARD_GROWTH) or not losses or not losses.points or losses.last < losses.points[0] / 10:
        return ""
    if any("norm" in each.name for each in ancestors([backward.loss])):  # Then smaller weights would not help.
        return ""
    factor = float(f"{sizes[-1] / sizes[0]:.2g}")
    return (
        f"The gradient explodes: in the first backward pass, that of {names_of(hidden[:1])} was about "
        f"{factor:,.0f} times as large as that of {names_of(hidden[-1:])}."
    )
