"""The first layers get next to no gradient."""

import ast
import math
from collections import Counter

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Parameter
from ..evidence import Evidence, by_line, first, initialized_at, made_by, weights_behind
from ..findings import Finding, finding
from ..lessons import VANISHING
from ..phrases import names_of
from ..source_lines import enclosing

VANISHED = 1e-4  # of the largest gradient in the model


def check(evidence: Evidence) -> Finding | None:
    passes = first(by_line(evidence.learning_from)) or []
    if len(passes) < 3:
        return None
    learning = evidence.learning_from[passes[0]]
    weights = [each for each in weights_behind([passes[0].loss]) if len(each.shape) > 1 and each in learning]
    vanished = [each for each in weights if 0 < _share(passes[0], each) < VANISHED]
    if len(weights) < 3 or len(vanished) < 2:  # A gradient of exactly 0 is that of a branch that starts switched off.
        return None
    largest = max(_share(each, weights[0]) for each in passes)
    # Adam scales small gradients up, unless they are smaller than its eps.
    has_learned = _change_in(weights[0]) > 1e-3 and largest > 1e-7
    return _finding(passes[0], weights, len(vanished)) if 0 < largest < VANISHED and not has_learned else None


def _share(backward: Backward, parameter: Parameter) -> float:
    # With no bias to compare them with, all the gradients may have vanished together.
    most = max(0.01 * backward.loss.largest, *(each.after for each in backward.gradients.values()))
    if parameter not in backward.gradients or not 0 < most < math.inf:
        return 1.0
    return backward.gradients[parameter].after / most


def _change_in(parameter: Parameter) -> float:
    return math.dist(parameter.first_values, parameter.last_values) / (math.hypot(*parameter.first_values) or 1)


def _finding(backward: Backward, weights: list[Parameter], vanished: int) -> Finding:
    squashing = [each for each in ancestors([backward.loss]) if each.name in ("sigmoid", "tanh")]
    activation = first(place for place, _ in Counter(made_by(each.outputs[0]) for each in squashing).most_common(1))
    has_sigmoids = sum(each.name == "sigmoid" for each in squashing) > 2
    size = backward.gradients[weights[0]].after
    middle = weights[len(weights) // 2]
    initialized = initialized_at(middle)
    has_own_scale = initialized != middle.made_at or not middle.layer
    start = "Use ReLU in place of sigmoid" if has_sigmoids else "Use Kaiming or Xavier initialization"
    return finding(
        "gradients-vanish",
        f"The gradient of {names_of(weights[:1])} had a typical size of {size:.1e}, and stayed near nothing at every "
        f"watched pass. {vanished} of the {len(weights)} weight matrices began that way. "
        "Backpropagation multiplies by a small derivative at each layer, so the first layers hardly learn.",
        f"{start}, or add normalization or residual connections.",
        VANISHING,
        [
            (initialized if has_own_scale and not has_sigmoids else None, "sets the scale of the weights"),
            (activation, "shrinks the gradient at each layer"),
            (initialized, "makes the weights"),
            (enclosing(middle.made_at, ast.For) if middle.made_at else None, "sets the depth"),
            (middle.made.stack[-1] if middle.made else None, "makes the model"),
        ],
    )
