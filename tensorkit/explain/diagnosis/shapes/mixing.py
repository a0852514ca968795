"""One sample's prediction depends on the other samples in its batch.

Contrastive losses, graph networks and batch norm mix samples on purpose, with products and averages. So a finding
needs the first operation that mixes them to be one that usually does so by accident.
"""

from typing import NamedTuple

from ...recording.dataflow import LOSSES, RESHAPES, ancestors, descendants, origin, selected_from
from ...recording.run import Mixing, Operation, Value
from ..evidence import Evidence, first, grouped, is_pairwise, last, made_by
from ..findings import Finding, Places, caller_of, finding
from ..lessons import KEEPDIM, LAYERS, REDUCING, RESHAPING, Lesson
from ..phrases import described, on
from .normalizing import REDUCTIONS, why_not_batch_norm

_ALONG_A_DIM = {"softmax", "log_softmax", "normalize", "cumsum", "layer_norm", "gumbel_softmax", "logsumexp"}
_SEQUENCE_LAYERS = {"RNN", "GRU", "LSTM", "MultiheadAttention"}


class Cause(NamedTuple):
    what: str
    fix: str
    lesson: Lesson
    places: Places


def check(evidence: Evidence) -> Finding | None:
    for experiments in grouped(evidence.run.mixings, lambda each: each.backward):
        if prediction := _prediction(experiments[0]):
            findings = [_accident(each, prediction) for each in _along_the_batch(evidence, experiments, prediction)]
            if findings and all(findings):  # Whichever axis holds the samples, they mix.
                return findings[0]
    return None


def _prediction(experiment: Mixing) -> Value | None:
    """What the loss function is given. Or, without one, the last value that is more than one number."""
    reached = set(descendants([experiment.input]))
    steps = [each for each in ancestors([experiment.backward.loss]) if each in reached]
    results = [each.outputs[0] for each in steps if each.outputs]
    found = first(each.inputs[0] for each in steps if each.name in LOSSES) or last(
        each for each in results if each.size > 1
    )
    return found if found and found.shape else None


def _along_the_batch(evidence: Evidence, experiments: list[Mixing], prediction: Value) -> list[Mixing]:
    """The experiments whose axis may be that of the samples."""
    input, rows = experiments[0].input, prediction.shape[0]
    for lookahead in evidence.run.lookaheads:
        if lookahead.input is input and lookahead.shift:
            return [each for each in experiments if each.axis != lookahead.axis]
    is_sequence = len(input.shape) > 2 or (len(input.shape) == 2 and not input.is_float)
    if is_sequence and (prediction.shape[:2] == input.shape[:2] or rows == input.shape[0] * input.shape[1]):
        possible = experiments if len(experiments) == 2 else []  # There is a prediction for each position.
    else:
        possible = [each for each in experiments if input.shape[each.axis] == rows]
    return [each for each in possible if each.axis == 0] if _is_batched(experiments[0]) else possible


def _is_batched(experiment: Mixing) -> bool:
    """Whether the input's first axis comes from a DataLoader, or from picking rows of the data."""
    input = origin(experiment.input, {"to", "float", "long", "cuda", "unsqueeze"})
    source = input.source
    if source and source.name == "stack" and source.argument(1, "dim", 0) == 0:
        row = source.inputs[0].source
        return bool(row and row.name == "__getitem__" and not isinstance(row.args[1], tuple))
    if source and source.name == "__getitem__" and isinstance(source.args[1], Value):
        return True
    # Consecutive rows could also be a stretch of time. But then a state would be handed on from the stretch before.
    whole = selected_from(input)
    layers = [each for each in experiment.mixed if each.name in ("RNN", "GRU", "LSTM")]
    has_a_state = any(each.argument(1, "hx") is not None for each in layers)
    return bool(layers) and not has_a_state and whole.shape[0] >= 2 * input.shape[0]


def _accident(experiment: Mixing, prediction: Value) -> Finding | None:
    mixed, before_prediction = set(experiment.mixed), set(ancestors([prediction]))
    for operation in experiment.mixed:
        if operation not in before_prediction or any(each.source in mixed for each in operation.inputs):
            continue
        cause = (
            _reshape(experiment, operation)
            or _batch_first(operation)
            or _wrong_dim(experiment, operation, prediction)
            or _no_keepdim(operation)
        )
        if cause:
            return _finding(operation, cause)
    return None


def _finding(operation: Operation, cause: Cause) -> Finding:
    return finding(
        "samples-mix",
        "What the model says of one sample depends on the others in its batch: when those were changed, its result "
        f"changed too. {cause.what}",
        cause.fix,
        cause.lesson,
        [*cause.places, (made_by(operation.outputs[0]), "mixes them"), (operation, "runs it"), *caller_of(operation)],
        operation,
    )


def _reshape(experiment: Mixing, operation: Operation) -> Cause | None:
    before = ancestors(operation.inputs)
    reshape = first(each for each in experiment.shuffled if each.name in RESHAPES and each in before)
    if not reshape:
        return None
    return Cause(
        f"{described(reshape)} turns shape {reshape.inputs[0].shape} into {reshape.outputs[0].shape}, "
        "and a row then holds parts of several samples.",
        "Move the batch axis to the front with `transpose` or `permute` before reshaping.",
        RESHAPING,
        [(reshape, "reshapes"), (reshape.inputs[0].source, "makes its input")],
    )


def _batch_first(operation: Operation) -> Cause | None:
    input = operation.inputs[0]
    if operation.name not in _SEQUENCE_LAYERS or len(input.shape) != 3 or 1 in input.shape[:2] or not operation.call:
        return None
    layer = operation.call.layer
    is_batch_first = bool(layer.settings.get("batch_first"))
    return Cause(
        f"The {layer.kind} that runs {on(operation)} has `batch_first={is_batch_first}`, so it reads axis "
        f"{int(is_batch_first)} of its input {input.shape} as the sequence. That axis holds the samples.",
        f"Make the layer with `batch_first={not is_batch_first}`, or transpose its input.",
        LAYERS.as_nearest(),
        [(layer.made_at, "makes the layer"), (operation, "calls it"), (input.source, "makes its input")],
    )


def _wrong_dim(experiment: Mixing, operation: Operation, prediction: Value) -> Cause | None:
    input = operation.inputs[0]
    if sum(size > 1 for size in input.shape) < 2 or is_pairwise(input):
        return None
    # An average that is only subtracted again is batch norm by hand. One that replaces its input is pooling.
    is_pooling = operation.name in REDUCTIONS and _is_on_every_path(operation, experiment.input, prediction)
    what = f"{described(operation)} works along the axis of the samples, in a tensor of shape {input.shape}."
    if not (operation.name in _ALONG_A_DIM or is_pooling or _is_softmax_by_hand(operation)):
        if not (reason := why_not_batch_norm(operation, set(experiment.mixed), prediction)):
            return None
        what += f" {reason}"
    return Cause(what, "Use the axis of the classes, features or positions. That is often `dim=-1`.", REDUCING, [])


def _no_keepdim(operation: Operation) -> Cause | None:
    if operation.name not in ("div", "sub") or is_pairwise(operation.inputs[0]):
        return None
    for value in operation.inputs:
        if value.source and value.made_with in REDUCTIONS and 0 < len(value.shape) < len(operation.outputs[0].shape):
            what = f"{described(value.source)} drops its axis, so its result lines up with the wrong one."
            return Cause(what, "Pass `keepdim=True`.", KEEPDIM, [(value.source, "drops the axis")])
    return None


def _is_softmax_by_hand(operation: Operation) -> bool:
    if operation.name == "sub" and operation.inputs[-1].made_with in ("max", "amax"):  # as in (x - x.amax(0)).exp()
        return operation.inputs[-1].size > 1 and [each.name for each in operation.outputs[0].uses] == ["exp"]
    return operation.name == "sum" and origin(operation.inputs[0]).made_with == "exp"


def _is_on_every_path(operation: Operation, input: Value, prediction: Value) -> bool:
    around = ancestors([prediction], lambda value: value.source is not operation)
    return not any(input in each.inputs for each in around)
