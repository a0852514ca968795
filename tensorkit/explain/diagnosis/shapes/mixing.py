"""One sample's prediction depends on the other samples in its batch.

Contrastive losses, graph networks and batch norm mix samples on purpose, with products and averages. So a finding
needs the first operation that mixes them to be one that usually does so by accident.
"""

from ...recording.dataflow import LOSSES, RESHAPES, ancestors, descendants, origin
from ...recording.run import Mixing, Operation, Value
from ..evidence import Evidence, made_by, weights_of
from ..findings import Finding, Where, finding, on

_ALONG_A_DIM = {"softmax", "log_softmax", "normalize", "cumsum", "layer_norm", "gumbel_softmax", "logsumexp"}
_REDUCTIONS = {"mean", "sum", "max", "amax", "min", "std", "var", "norm"}
_SEQUENCE_LAYERS = {"RNN", "GRU", "LSTM", "MultiheadAttention"}
_PRODUCTS = {"matmul", "mm", "einsum", "linear", "cosine_similarity", "cdist"}


def check(evidence: Evidence) -> Finding | None:
    for backward in dict.fromkeys(each.backward for each in evidence.run.mixings):
        experiments = [each for each in evidence.run.mixings if each.backward is backward]
        prediction = _prediction(experiments[0])
        candidates = _along_the_batch(evidence, experiments, prediction) if prediction else []
        findings = [_accident(each, prediction) for each in candidates if prediction]
        if findings and all(findings):
            return findings[0]
    return None


def _prediction(experiment: Mixing) -> Value | None:
    """The last value before the loss that still has a row for each sample."""
    reached = set(descendants([experiment.input]))
    steps = [each for each in ancestors([experiment.backward.loss]) if each in reached]
    named = [each.inputs[0] for each in steps if each.name in LOSSES]
    values = named or [value for each in steps for value in each.outputs[:1] if value.size > 1][-1:]
    return values[0] if values and values[0].shape else None


def _along_the_batch(evidence: Evidence, experiments: list[Mixing], prediction: Value) -> list[Mixing]:
    """The experiments whose axis may be that of the samples."""
    input = experiments[0].input
    for lookahead in evidence.run.lookaheads:
        if lookahead.input is input and lookahead.shift:
            return [each for each in experiments if each.axis != lookahead.axis]
    is_sequence = len(input.shape) > 2 or (len(input.shape) == 2 and not input.is_float)
    is_for_each_place = is_sequence and (
        prediction.shape[:2] == input.shape[:2] or prediction.shape[0] == input.shape[0] * input.shape[1]
    )
    if not is_for_each_place:
        return [each for each in experiments if input.shape[each.axis] == prediction.shape[0]][
            : 1 if _is_batched(input) else None
        ] or []
    if _is_batched(input):
        return [each for each in experiments if each.axis == 0]
    return experiments if len(experiments) == 2 else []


def _is_batched(input: Value) -> bool:
    """Whether its first axis comes from a DataLoader, or from picking rows at random."""
    source = origin(input, {"to", "float", "long", "cuda", "unsqueeze"}).source
    if source and source.name == "stack":
        return (
            source.argument(1, "dim", 0) == 0
            and len({each.source and each.source.name for each in source.inputs}) == 1
            and _picks_rows(source.inputs[0].source)
        )
    return bool(source and source.name == "__getitem__" and isinstance(source.args[1], Value))


def _picks_rows(operation: Operation | None) -> bool:
    return bool(operation and operation.name == "__getitem__" and not isinstance(operation.args[1], tuple))


def _accident(experiment: Mixing, prediction: Value) -> Finding | None:
    mixed = set(experiment.mixed)
    before_prediction = set(ancestors([prediction]))
    for operation in experiment.mixed:
        is_first = not any(each.source in mixed for each in operation.inputs)
        if is_first and operation in before_prediction and (cause := _cause(experiment, operation, prediction)):
            what, fix, places = cause
            return finding(
                "samples-mix",
                f"{what} When other samples of the batch were changed, a sample's own prediction changed too. So what "
                "the model says of one sample depends on which others happen to be beside it.",
                fix,
                "03-operations",
                places,
                operation,
            )
    return None


def _cause(
    experiment: Mixing, operation: Operation, prediction: Value
) -> tuple[str, str, list[tuple[Where, str]]] | None:
    name, input = operation.name, operation.inputs[0]
    places: list[tuple[Where, str]] = [(made_by(operation.outputs[0]), "mixes them"), (operation, "runs it")]
    before = ancestors(operation.inputs)
    if reshape := next((each for each in experiment.shuffled if each.name in RESHAPES and each in before), None):
        return (
            f"`{reshape.name}` {on(reshape)} turns shape {reshape.inputs[0].shape} into {reshape.outputs[0].shape}, "
            "and a row then holds parts of several samples.",
            "Move the batch axis to the front with `transpose` or `permute` before reshaping.",
            [(reshape, "reshapes"), (reshape.inputs[0].source, "makes its input"), *places],
        )
    if name in _SEQUENCE_LAYERS and len(input.shape) == 3 and 1 not in input.shape[:2] and operation.call:
        layer = operation.call.layer
        is_batch_first = bool(layer.settings.get("batch_first"))
        return (
            f"This {name} has `batch_first={is_batch_first}`, so it reads axis {int(is_batch_first)} of its input "
            f"{input.shape} as the sequence. That axis holds the samples.",
            f"Make it with `batch_first={not is_batch_first}`, or transpose its input.",
            [*places, (input.source, "makes its input")],
        )
    fix = "Use the axis of the classes, features or positions. That is often `dim=-1`."
    has_other_axes = sum(size > 1 for size in input.shape) > 1
    is_softmax_by_hand = name == "sum" and origin(input).source and origin(input).source.name == "exp"  # type: ignore[union-attr]
    is_the_only_path = name in _REDUCTIONS and _is_on_every_path(operation, experiment.input, prediction)
    if (name in _ALONG_A_DIM or is_softmax_by_hand or is_the_only_path) and has_other_axes and not _is_pairwise(input):
        return (
            f"`{name}` {on(operation)} works along the axis of the samples, in a tensor of shape {input.shape}.",
            fix,
            places,
        )
    dropped_axis = [
        each.source
        for each in operation.inputs
        if each.source and each.source.name in _REDUCTIONS and len(each.shape) < len(operation.outputs[0].shape)
    ]
    if name in ("div", "sub") and dropped_axis and not _is_pairwise(input):
        return (
            f"`{dropped_axis[0].name}` {on(dropped_axis[0])} drops its axis, so its result lines up with the wrong "
            f"axis {on(operation)}.",
            "Pass `keepdim=True`.",
            [(dropped_axis[0], "drops the axis"), *places],
        )
    return None


def _is_on_every_path(operation: Operation, input: Value, prediction: Value) -> bool:
    around = ancestors([prediction], lambda value: value.source is not operation)
    return not any(input in each.inputs for each in around)


def _is_pairwise(scores: Value) -> bool:
    """Whether a matrix compares two sets of samples, as in a contrastive loss."""
    product = next((each for each in reversed(ancestors([scores])) if each.name in _PRODUCTS), None)
    return len(scores.shape) == 2 and bool(product) and not weights_of(product)
