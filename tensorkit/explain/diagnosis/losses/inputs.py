"""Logits, probabilities and log-probabilities: a function is given one kind, and takes another."""

from typing import NamedTuple

from ...recording.dataflow import LOSSES, REARRANGING, ancestors, origin
from ...recording.run import Operation, Value
from ..evidence import Evidence, grouped, is_pairwise, made_by, weights_of
from ..findings import Finding, Places, finding
from ..lessons import LOGITS
from ..phrases import described, range_of

_GIVE_PROBABILITIES = {"softmax", "sigmoid"}
_GIVE_LOGS = {"log", "log_softmax", "logsumexp", "logsigmoid", "log_sigmoid", "log1p", "softplus"}
_TAKE_LOGITS = {
    "cross_entropy", "binary_cross_entropy_with_logits", "softmax", "log_softmax", "sigmoid", "logsigmoid",
    "log_sigmoid", "logsumexp", "gumbel_softmax", "multilabel_soft_margin_loss", "soft_margin_loss",
}  # fmt: skip
_TAKE_LOGS = {"nll_loss", "kl_div", "ctc_loss"}
_TAKE_PROBABLE_TARGETS = {"cross_entropy", "binary_cross_entropy_with_logits", "multilabel_soft_margin_loss", "kl_div"}
_KEEP_THE_KIND = REARRANGING | {"dropout", "clamp", "interpolate", "mean", "stack", "avg_pool2d", "max_pool2d"}
_USE_LOG_SOFTMAX = "Apply `log_softmax` to the raw scores first, along the axis of the classes."


class Mismatch(NamedTuple):
    given: Value
    what: str
    harm: str
    fix: str
    is_one_step_too_many: bool = False  # Then the line to change is the one that made what is given.


def check(evidence: Evidence) -> Finding | None:
    relevant = [each for each in evidence.operations if _matters(evidence, each)]
    for operation, *_ in grouped(relevant, _kind_of_call):
        if any(each.is_learned for each in operation.inputs) and (mismatch := _mismatch(operation)):
            return _finding(operation, mismatch)
    return None


def _kind_of_call(operation: Operation) -> object:
    """One line can run a function several times, through the layers of a model."""
    return operation.name, operation.stack, operation.call and operation.call.layer


def _matters(evidence: Evidence, operation: Operation) -> bool:
    if operation.name in LOSSES and (operation.error or evidence.is_training):
        return True
    return operation in evidence.feeding_a_loss


def _mismatch(operation: Operation) -> Mismatch | None:
    name, given = operation.name, operation.inputs[0]
    if "cross_entropy" in name and operation.inputs[1].requires_grad and not given.is_learned:
        what = "is given the targets first and the predictions second"
        return Mismatch(
            operation.inputs[1], what, "It is not symmetric, so it measures something else.", "Swap the two."
        )
    if name in _TAKE_LOGITS or _begins_a_softmax(operation):
        return _not_logits(operation, given) or _wrong_target(operation)
    if name in _TAKE_LOGS:
        return _not_logs(operation, given) or _wrong_target(operation)
    return _not_probabilities(operation, given)


def _begins_a_softmax(operation: Operation) -> bool:
    return operation.name == "exp" and any(each.name == "sum" for each in operation.outputs[0].uses)


def _not_logits(operation: Operation, given: Value) -> Mismatch | None:
    if _are_probabilities(given, operation):
        role = "begins a softmax, which takes" if operation.name == "exp" else "takes"
        return Mismatch(
            given,
            f"{role} logits, and is given probabilities, {range_of(given)}",
            "It squashes them a second time, so the model can never be confident, and its gradients are small.",
            "Pass the raw scores, without the softmax or sigmoid before it.",
            is_one_step_too_many=True,
        )
    # A softmax of log-probabilities gives the same probabilities again. A sigmoid of them does not.
    if operation.name == "binary_cross_entropy_with_logits" and _are_logs(given):
        return Mismatch(
            given,
            f"takes logits, and is given log-probabilities, {range_of(given)}",
            "Those are never positive, so the model can never predict more than 50%.",
            "Pass the raw scores.",
            is_one_step_too_many=True,
        )
    return None


def _not_probabilities(operation: Operation, given: Value) -> Mismatch | None:
    if operation.name == "binary_cross_entropy" and (given.low < 0 or given.high > 1):
        what = f"takes probabilities, and is given numbers {range_of(given)}"
        fix = "Use `binary_cross_entropy_with_logits` or `BCEWithLogitsLoss` on the raw scores."
        return Mismatch(given, what, "It refuses anything outside 0 to 1.", fix)
    if operation.name in ("binary_cross_entropy", "log") and (scores := _clamped_scores(given)):
        what = f"takes probabilities, and is given raw scores, {range_of(scores)}, that are only clamped into range"
        harm = "A clamped score gets no gradient, so the worst mistakes are never corrected."
        return Mismatch(given, what, harm, "Apply `sigmoid` or `softmax` first, or use a loss that takes logits.")
    if (
        operation.name == "poisson_nll_loss"
        and operation.argument(2, "log_input", True)
        and given.made_with in ("exp", "softplus")
    ):
        what = f"takes the logarithms of rates, and is given rates, {range_of(given)}"
        return Mismatch(given, what, "It applies `exp` a second time.", "Pass `log_input=False`, or the raw scores.")
    divisor = operation.inputs[-1].source
    is_normalizing = operation.name == "div" and divisor and divisor.name == "sum" and divisor.inputs[0] is given
    if is_normalizing and _are_logs(given):  # as Categorical does with its `probs`
        what = f"treats log-probabilities, {range_of(given)}, as probabilities, and divides them by their sum"
        harm = "That gives the least likely class the largest share."
        return Mismatch(given, what, harm, "Pass them as `logits=`, or use `softmax` in place of `log_softmax`.")
    return None


def _clamped_scores(given: Value) -> Value | None:
    """A layer's results that are forced to lie between 0 and 1."""
    clamp = origin(given).source
    if not clamp or clamp.name not in ("clamp", "clip"):
        return None
    scores, top = origin(clamp.inputs[0]), clamp.argument(2, "max")
    is_up_to_one = isinstance(top, int | float) and 0.99 <= top <= 1
    is_raw = scores.made_with in ("linear", "matmul", "add") and weights_of(scores.source)
    return scores if is_up_to_one and is_raw and (scores.low < 0 or scores.high > 1) else None


def _not_logs(operation: Operation, given: Value) -> Mismatch | None:
    start, source = "takes log-probabilities, and is given", _unscaled(given)
    if _are_probabilities(given, operation):
        harm = "Without the logarithm, a confident mistake costs hardly more than a small one."
        return Mismatch(given, f"{start} probabilities, {range_of(given)}", harm, _USE_LOG_SOFTMAX, True)
    if source.source and not any(each.name in _GIVE_LOGS for each in ancestors([given])[-15:]):
        harm = "The loss then has no lower bound, and falls by making every score large."
        return Mismatch(given, f"{start} logits, {range_of(given)}", harm, _USE_LOG_SOFTMAX)
    source = origin(given, _KEEP_THE_KIND)
    is_whole_log_softmax = source.made_with == "log_softmax" and given.is_finite and given.size == source.size
    adds_up = _are_ones(operation.facts.get("sums_of_exp"))
    if operation.name == "nll_loss" and is_whole_log_softmax and not adds_up and not is_pairwise(source):
        what = "is given a `log_softmax` along another axis than that of the classes"
        harm = "One sample's probabilities then do not add up to 1, and depend on the other samples or positions."
        return Mismatch(given, what, harm, "Give `log_softmax` the `dim` of the classes. That is often -1.", True)
    return None


def _wrong_target(operation: Operation) -> Mismatch | None:
    target = operation.inputs[:2][-1]
    if operation.name not in _TAKE_PROBABLE_TARGETS or not target.is_float:
        return None
    if operation.name == "kl_div" and operation.argument(5, "log_target"):
        wanted, is_wrong = "log-probabilities", target.high > 0
    else:
        wanted, is_wrong = "probabilities", target.low < 0 or (target.high > 1.001 and operation.name != "kl_div")
    if not is_wrong or operation.error:
        return None
    what = f"takes {wanted} as its target, and is given numbers {range_of(target)}"
    harm = "The loss is then not lowest where the prediction matches the target."
    return Mismatch(target, what, harm, f"Turn the targets into {wanted} first.")


def _unscaled(value: Value) -> Value:
    """Go back through what keeps scores of one kind, such as a reshape or a division by a temperature."""
    value = origin(value, _KEEP_THE_KIND)
    while value.source and value.source.name in ("div", "mul", "add") and len(value.source.inputs) == 1:
        value = origin(value.source.inputs[0], _KEEP_THE_KIND)
    return value


def _are_probabilities(value: Value, taker: Operation) -> bool:
    """By what made them, or by their sums."""
    source = _unscaled(value)
    if not source.source or value.low < 0 or not 0 <= source.low <= source.high <= 1:
        return False
    if source.made_with in _GIVE_PROBABILITIES:
        return value.high <= 1 or source.made_with == "softmax"
    follows_an_exp = any(each.name == "exp" for each in ancestors([source])[-4:])
    is_by_hand = follows_an_exp and source.made_with in ("div", "rdiv", "reciprocal")
    return is_by_hand or _are_ones(taker.facts.get("sums"))


def _are_logs(value: Value) -> bool:
    return origin(value, _KEEP_THE_KIND).made_with in ("log_softmax", "logsigmoid", "log_sigmoid")


def _are_ones(extremes: tuple[float, float] | None) -> bool:
    return extremes is not None and all(abs(each - 1) < 0.01 for each in extremes)


def _finding(operation: Operation, mismatch: Mismatch) -> Finding:
    source = _unscaled(mismatch.given)
    is_a_layer = operation.call and operation.call.layer.is_builtin
    choosing = (operation.call.layer.made_at if operation.call and is_a_layer else None, "chooses the function")
    making, computing = (made_by(source), "makes those numbers"), (source.source, "computes those numbers")
    taking = (operation, "takes them")
    places: Places = [taking, choosing, computing, making]
    if mismatch.is_one_step_too_many:
        places = [making, choosing, taking, computing]
    message = f"{described(operation)} {mismatch.what}. {mismatch.harm}"
    return finding("wrong-kind-of-scores", message, mismatch.fix, LOGITS, places, operation)
