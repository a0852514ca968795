"""The first layers get next to no gradient."""

import ast
import math
from collections import Counter

from ...recording.dataflow import ancestors
from ...recording.run import Backward, Parameter
from ..evidence import Evidence, initialized_at, made_by, names_of, weights_of
from ..findings import Finding, finding
from ..source_lines import enclosing

VANISHED = 1e-4  # of the largest gradient in the model


def check(evidence: Evidence) -> Finding | None:
    passes = [each for each in evidence.learning_from if each.stack == next(iter(evidence.learning_from)).stack]
    if len(passes) < 3:
        return None
    steps = ancestors([passes[0].loss])
    learning = evidence.learning_from[passes[0]]
    weights = list(
        dict.fromkeys(each for step in steps for each in weights_of(step) if len(each.shape) > 1 and each in learning)
    )
    if len(weights) < 3:
        return None
    first, shares = weights[0], [_share(each, weights[0]) for each in passes]
    vanished = [each for each in weights if _share(passes[0], each) < VANISHED]
    # Adam scales small gradients up, unless they are smaller than its eps.
    has_learnt = _change_in(first) > 1e-3 and max(shares) > 1e-7
    if max(shares) >= VANISHED or len(vanished) < 2 or has_learnt or not any(shares):
        return None
    squashing = Counter(made_by(each.outputs[0]) for each in steps if each.name in ("sigmoid", "tanh"))
    activation = next((place for place, _ in squashing.most_common(1)), None)
    is_sigmoid = sum(each.name == "sigmoid" for each in steps) > 2
    middle = weights[len(weights) // 2]
    initialized, made = initialized_at(middle), middle.made_at
    is_own_scale = initialized != made or not middle.layer
    return finding(
        "gradients-vanish",
        f"The gradient of {names_of([first])} had a typical size of {passes[0].gradients[first].after:.1e}, and stayed "
        f"near nothing at every watched pass. {len(vanished)} of the {len(weights)} weight matrices began that way. "
        "Each layer shrinks what passes through it, so these layers hardly learn.",
        "Use ReLU in place of sigmoid, with Kaiming initialization, or add normalization or residual connections."
        if is_sigmoid
        else "Initialize weights at the scale of Kaiming or Xavier, or add normalization or residual connections.",
        "15-surprising-gradients",
        [
            (initialized if is_own_scale and not is_sigmoid else None, "sets the scale of the weights"),
            (activation, "shrinks the gradient at each layer"),
            (initialized, "makes the weights"),
            (made and (enclosing(made, ast.For) or (middle.made and middle.made.stack[-1])), "sets the depth"),
            (middle.made and middle.made.stack[-1], "makes the model"),
        ],
    )


def _share(backward: Backward, parameter: Parameter) -> float:
    # With no bias to compare them with, all the gradients may have vanished together.
    most = max(0.01 * backward.loss.largest, *(each.after for each in backward.gradients.values()))
    return (
        backward.gradients[parameter].after / most if parameter in backward.gradients and 0 < most < math.inf else 1.0
    )


def _change_in(parameter: Parameter) -> float:
    return math.dist(parameter.first_values, parameter.last_values) / (math.hypot(*parameter.first_values) or 1)
