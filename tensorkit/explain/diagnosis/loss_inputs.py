"""Logits, probabilities and log-probabilities: a function is given one kind, and takes another."""

from ..recording.dataflow import REARRANGING, ancestors, origin
from ..recording.run import Operation, Value
from .evidence import Evidence, made_by
from .findings import Finding, finding, on

_KINDS = {
    "softmax": "probabilities",
    "sigmoid": "probabilities",
    "log_softmax": "log-probabilities",
    "logsigmoid": "log-probabilities",
}
_LOGS = {"log", "log_softmax", "logsumexp", "logsigmoid", "log1p", "softplus"}
_TAKE_LOGITS = {
    "cross_entropy",
    "binary_cross_entropy_with_logits",
    "softmax",
    "log_softmax",
    "sigmoid",
    "logsigmoid",
    "logsumexp",
}
_TAKE_LOGS = {"nll_loss", "kl_div"}
_HARMLESS = REARRANGING | {"dropout", "clamp"}


def check(evidence: Evidence) -> Finding | None:
    examined = set()
    for operation in evidence.operations:
        if operation.name not in _TAKE_LOGITS | _TAKE_LOGS | {"binary_cross_entropy"} or operation.stack in examined:
            continue
        is_loss = operation.name.endswith(("entropy", "logits", "loss", "div"))
        if not any(each.is_learned for each in operation.inputs) or not (
            operation in evidence.feeding_a_loss or operation.error or (is_loss and evidence.is_training)
        ):
            continue
        examined.add(operation.stack)
        if found := _mismatch(operation):
            return found
    return None


def _kind_of(value: Value, operation: Operation | None = None) -> tuple[str, Value]:
    """What a value is, by what made it or else by its sums."""
    source = origin(value, _HARMLESS)
    if source.source and source.source.name in _KINDS:
        return _KINDS[source.source.name], source
    if operation and value.low >= 0 and _are_ones(operation.facts.get("sums")):
        return "probabilities", source
    has_a_log = any(each.name in _LOGS for each in ancestors([value])[-15:])
    return "log-probabilities" if has_a_log else "logits" if source.source else "", source


def _are_ones(extremes: tuple[float, float] | None) -> bool:
    return extremes is not None and all(abs(each - 1) < 0.01 for each in extremes)


def _mismatch(operation: Operation) -> Finding | None:
    name, given = operation.name, operation.inputs[0]
    kind, source = _kind_of(given, operation)
    target = operation.inputs[1] if len(operation.inputs) > 1 else None
    if name.startswith(("cross_", "binary_")) and target and target.requires_grad and not given.is_learned:
        return _finding(
            operation,
            target,
            "is given the targets first and the predictions second",
            "It is not symmetric, so it measures something else.",
            "Pass the predictions first.",
        )
    if name in _TAKE_LOGITS and kind == "probabilities":
        return _finding(
            operation,
            source,
            f"takes logits, and is given probabilities, from {given.low:.2g} to {given.high:.2g}",
            "It squashes them a second time, so the model can never be confident, and its gradients are small.",
            f"Pass the raw scores: remove the `{source.source.name if source.source else 'softmax'}` before it.",
        )
    if name in _TAKE_LOGS and kind in ("probabilities", "logits"):
        harm = (
            "The loss has no lower bound, and falls by making every score large."
            if kind == "logits"
            else "Without the logarithm, a confident mistake costs hardly more than a small one."
        )
        fix = "Use `cross_entropy` on the raw scores, or " if name == "nll_loss" else ""
        return _finding(
            operation,
            source,
            f"takes log-probabilities, and is given {kind}, from {given.low:.2g} to {given.high:.2g}",
            harm,
            f"{fix}{'apply' if fix else 'Apply'} `log_softmax` to the raw scores first.",
        )
    if name == "binary_cross_entropy" and not (given.has_nan or 0 <= given.low <= given.high <= 1):
        return _finding(
            operation,
            source,
            f"takes probabilities, and is given numbers from {given.low:.2g} to {given.high:.2g}",
            "It refuses those.",
            "Use `binary_cross_entropy_with_logits` or `BCEWithLogitsLoss` on the raw scores.",
        )
    if name == "kl_div" and target and not target.has_nan:
        takes_logs, is_log = bool(operation.kwargs.get("log_target")), target.low < 0
        if takes_logs != is_log and (is_log or target.high > 0):
            wanted = "log-probabilities" if takes_logs else "probabilities"
            return _finding(
                operation,
                origin(target),
                f"takes {wanted} as its target, and is given numbers from {target.low:.2g} to {target.high:.2g}",
                "The result is not a divergence.",
                f"Pass {wanted} as the target, or change `log_target`.",
            )
    is_over_classes = _are_ones(operation.facts.get("sums_of_exp"))
    if (
        name == "nll_loss"
        and source.source
        and source.source.name == "log_softmax"
        and given.is_finite
        and given.size == source.size
        and not is_over_classes
    ):
        return _finding(
            operation,
            source,
            "is given a `log_softmax` along another axis than that of the classes",
            "The probabilities of one sample's classes do not add up to 1.",
            "Take `log_softmax` along the axis of the classes.",
        )
    return None


def _finding(operation: Operation, source: Value, what: str, harm: str, fix: str) -> Finding:
    is_extra = source.source and source.source.name in _KINDS
    maker = [(made_by(source), "makes what it is given"), (source.source, "computes it")]
    loss = [
        (operation, "takes it"),
        (
            made_by(operation.outputs[0]) if operation.outputs else operation.call and operation.call.layer.made_at,
            "chooses the loss",
        ),
    ]
    return finding(
        "wrong-kind-of-scores",
        f"`{operation.name}` {on(operation)} {what}. {harm}",
        fix,
        "16-training-a-network",
        [maker[0], *loss[::-1], maker[1]] if is_extra else [*loss, *maker[::-1]],
        operation,
    )
