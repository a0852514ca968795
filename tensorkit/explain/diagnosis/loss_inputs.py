"""Logits, probabilities and log-probabilities: a function is given one kind, and takes another."""

from typing import NamedTuple

from ..recording.dataflow import LOSSES, REARRANGING, ancestors, origin
from ..recording.run import Operation, Value
from .evidence import Evidence, made_by
from .findings import Finding, Places, finding, on

_GIVE_PROBABILITIES = {"softmax", "sigmoid"}
_GIVE_LOGS = {"log", "log_softmax", "logsumexp", "logsigmoid", "log1p", "softplus"}
_TAKE_LOGITS = {
    "cross_entropy", "binary_cross_entropy_with_logits", "softmax", "log_softmax", "sigmoid", "logsigmoid", "logsumexp",
}  # fmt: skip
_TAKE_LOGS = {"nll_loss", "kl_div", "ctc_loss"}
_KEEP_THE_KIND = REARRANGING | {"dropout", "clamp", "interpolate", "mean", "stack", "avg_pool2d", "max_pool2d"}


class Mismatch(NamedTuple):
    given: Value
    what: str
    harm: str
    fix: str


def check(evidence: Evidence) -> Finding | None:
    examined = set()
    for operation in evidence.operations:
        is_loss = operation.name in LOSSES
        matters = operation in evidence.feeding_a_loss or (is_loss and (operation.error or evidence.is_training))
        if matters and (key := (operation.name, operation.stack)) not in examined:
            examined.add(key)
            if any(each.is_learned for each in operation.inputs) and (mismatch := _mismatch(operation)):
                return _finding(operation, mismatch)
    return None


def _mismatch(operation: Operation) -> Mismatch | None:
    name, given, target = operation.name, operation.inputs[0], operation.inputs[:2][-1]
    if "cross_entropy" in name and target.requires_grad and not given.is_learned:
        what = "is given the targets first and the predictions second"
        return Mismatch(target, what, "It is not symmetric, so it measures something else.", "Swap the two.")
    if name in _TAKE_LOGITS and _are_probabilities(given, operation):
        return Mismatch(
            given,
            f"takes logits, and is given probabilities, {_range(given)}",
            "It squashes them a second time, so the model can never be confident, and its gradients are small.",
            "Pass the raw scores, without the softmax or sigmoid before it.",
        )
    if name == "binary_cross_entropy" and (given.low < 0 or given.high > 1):
        fix = "Use `binary_cross_entropy_with_logits` or `BCEWithLogitsLoss` on the raw scores."
        return Mismatch(given, f"takes probabilities, and is given numbers {_range(given)}", "It refuses those.", fix)
    if name in _TAKE_LOGS:
        return _not_logs(operation, given) or (_wrong_target(operation, target) if name == "kl_div" else None)
    return None


def _not_logs(operation: Operation, given: Value) -> Mismatch | None:
    fix = "Apply `log_softmax` to the raw scores first, along the axis of the classes."
    start, source = "takes log-probabilities, and is given", origin(given, _KEEP_THE_KIND)
    if _are_probabilities(given, operation):
        harm = "Without the logarithm, a confident mistake costs hardly more than a small one."
        return Mismatch(given, f"{start} probabilities, {_range(given)}", harm, fix)
    if source.source and not any(each.name in _GIVE_LOGS for each in ancestors([given])[-15:]):
        harm = "The loss has no lower bound, and falls by making every score large."
        return Mismatch(given, f"{start} logits, {_range(given)}", harm, fix)
    is_whole_log_softmax = source.made_with == "log_softmax" and given.is_finite and given.size == source.size
    if operation.name == "nll_loss" and is_whole_log_softmax and not _are_ones(operation.facts.get("sums_of_exp")):
        harm = "The probabilities of one sample's classes do not add up to 1."
        return Mismatch(given, "is given a `log_softmax` along another axis than that of the classes", harm, fix)
    return None


def _wrong_target(operation: Operation, target: Value) -> Mismatch | None:
    takes_logs = bool(operation.argument(5, "log_target"))
    if not (target.high > 0 if takes_logs else target.low < 0):
        return None
    wanted = "log-probabilities" if takes_logs else "probabilities"
    what = f"takes {wanted} as its target, and is given numbers {_range(target)}"
    return Mismatch(target, what, "The result is not a divergence.", f"Pass {wanted}, or change `log_target`.")


def _are_probabilities(value: Value, taker: Operation) -> bool:
    """By what made them, or by their sums."""
    source = origin(value, _KEEP_THE_KIND)
    if not 0 <= value.low <= value.high <= 1 or not source.source:
        return False
    is_by_hand = source.made_with in ("div", "rdiv", "reciprocal") and any(
        each.name == "exp" for each in ancestors([source])[-4:]
    )
    return source.made_with in _GIVE_PROBABILITIES or is_by_hand or _are_ones(taker.facts.get("sums"))


def _are_ones(extremes: tuple[float, float] | None) -> bool:
    return extremes is not None and all(abs(each - 1) < 0.01 for each in extremes)


def _range(value: Value) -> str:
    return f"from {value.low:.2g} to {value.high:.2g}"


def _finding(operation: Operation, mismatch: Mismatch) -> Finding:
    source = origin(mismatch.given, _KEEP_THE_KIND)
    layer = operation.call.layer if operation.call and operation.call.layer.is_builtin else None
    making: Places = [(made_by(source), "makes what it is given")]
    taking: Places = [(operation, "takes it"), (layer.made_at if layer else None, "chooses the loss")]
    is_one_too_many = 0 <= source.low <= source.high <= 1 or source.made_with == "log_softmax"
    return finding(
        "wrong-kind-of-scores",
        f"`{operation.name}` {on(operation)} {mismatch.what}. {mismatch.harm}",
        mismatch.fix,
        "16-training-a-network",
        [*making, *taking[::-1], (source.source, "computes it")]
        if is_one_too_many
        else [*taking, (source.source, "computes it"), *making],
        operation,
    )
