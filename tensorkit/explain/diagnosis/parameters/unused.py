"""A layer that the optimizer holds has no part in the loss."""

from collections import Counter

from ...recording.dataflow import descendants
from ...recording.run import ModuleCall, Operation, Parameter
from ..evidence import Evidence, names_of
from ..findings import Finding, Where, finding, on
from .cut import starved


def check(evidence: Evidence) -> Finding | None:
    if len(evidence.backwards) < 2 or not evidence.updated:
        return None
    # nn.TransformerEncoder copies the layer that it is given, and a model often keeps the original.
    copied = {each.first_values for each in evidence.updated if len(set(each.first_values)) > 1}
    templates = {each.layer.parent for each in evidence.run.parameters if each.layer and each.first_values in copied}
    unused = [
        each
        for each in starved(evidence)
        if not each.was_loaded and not any(use in evidence.feeding_a_loss for use in each.uses)
        if not (
            each.layer
            and {*each.layer.lineage} & {layer for layer in templates if layer and not _is_called(evidence, layer)}
        )
        if each in evidence.optimizer_of and evidence.optimizer_of[each].steps
    ]
    if not unused:
        return None
    # Working only in evaluation, as an extra head may, is no fault. Being computed while training and then dropped is.
    runs = [
        use for use in unused[0].uses if any(value.requires_grad for value in use.outputs) and use.name != "Parameter"
    ]
    if runs:
        return _dropped(unused, runs[0])
    return None if any(use.call and use.passes for use in unused[0].uses) else _never_called(evidence, unused)


def _is_called(evidence: Evidence, layer: object) -> bool:
    return any(call.layer is layer for call in evidence.run.all(ModuleCall))


def _dropped(unused: list[Parameter], use: Operation) -> Finding:
    last = [use, *(each for each in descendants(use.outputs) if each.outputs and each.passes == use.passes)][-1]
    return finding(
        "layer-unused",
        f"{names_of(unused)} are used {on(use)}, but that result never reaches the loss. They get no gradient, "
        "so they never learn.",
        "Pass that result on to the next layer, or into the loss. If it is not needed, remove the layer.",
        "16-training-a-network",
        [
            (last, "makes a result that nothing uses"),
            (_next_reader(use), "goes on with the layer's input, not its result"),
            (use, "uses the layer"),
            (unused[0].made_at, "makes the layer"),
        ],
    )


def _next_reader(use: Operation) -> Operation | None:
    data = [value for value in use.inputs if not value.parameter]
    return next((each for value in data for each in value.uses if each.time > use.time), None)


def _never_called(evidence: Evidence, unused: list[Parameter]) -> Finding:
    layer = unused[0].layer
    places: list[tuple[Where, str]] = [(unused[0].made_at, "makes the layer")]
    if layer:
        calls = [
            each for each in evidence.run.all(ModuleCall) if each.passes == 1 and each.layer.parent is layer.parent
        ]
        counts = Counter(each.layer for each in calls)
        twice = [each for each in calls if counts[each.layer] > 1 and each.layer.kind == layer.kind]
        places += [(each, f"calls `{each.layer.path}` once more") for each in twice[-1:]]
        places += [(each, "is in the forward pass that leaves it out") for each in calls[::-1]]
    return finding(
        "layer-unused",
        f"The optimizer holds {names_of(unused)}, but no watched forward pass uses them, and they never got a "
        "gradient. The model is smaller than it looks.",
        "Call the layer in `forward`, or remove it.",
        "16-training-a-network",
        places,
    )
