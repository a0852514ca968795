"""A layer that the optimizer holds has no part in the loss."""

import ast
from collections import Counter

from ...recording.dataflow import descendants
from ...recording.run import Layer, Operation, Parameter
from ..evidence import Evidence, first, has_graph, last, switches_grad
from ..findings import Finding, Places, finding
from ..lessons import MISSING_GRADIENTS
from ..phrases import by_number, names_of, on
from ..source_lines import enclosing

KIND, LESSON = "layer-unused", MISSING_GRADIENTS


def check(evidence: Evidence) -> Finding | None:
    if len(evidence.backwards) < 2 or not evidence.updated:
        return None
    templates = _templates(evidence)
    unused = []
    for each in evidence.starved:
        is_stepped = each in evidence.optimizer_of and evidence.optimizer_of[each].steps
        is_template = each.layer and templates.intersection(each.layer.lineage)
        if is_stepped and not (is_template or each.was_loaded or evidence.feeding_a_loss.intersection(each.uses)):
            unused.append(each)
    if not unused:
        return None
    uses = [each for each in unused[0].uses if each.name != "Parameter" and not switches_grad(each)]
    if use := first(filter(has_graph, uses)):
        return _dropped(unused, use)
    works_only_in_evaluation = any(each.call and each.passes for each in uses)  # as an extra head may
    return None if works_only_in_evaluation else _never_called(evidence, unused)


def _templates(evidence: Evidence) -> set[Layer]:
    """nn.TransformerEncoder copies the layer that it is given, and a model often keeps the original."""
    random_starts = {each.first_values for each in evidence.updated if len(set(each.first_values)) > 1}
    originals = [each.layer for each in evidence.starved if each.layer and each.first_values in random_starts]
    called = {each.layer for each in evidence.calls}
    return {each.parent for each in originals if each.parent and each.parent not in called}


def _dropped(unused: list[Parameter], use: Operation) -> Finding:
    dead_end = last(each for each in descendants(use.outputs) if each.outputs and each.passes == use.passes) or use
    data = [each for each in use.inputs if not each.parameter]
    next_reader = first(reader for each in data for reader in each.uses if reader.time > use.time)
    return finding(
        KIND,
        f"A result is computed {on(use)} that never reaches the loss. So no gradient comes back to "
        f"{names_of(unused)}, and {by_number(unused, 'it never learns', 'they never learn')}.",
        "Pass that result on to the next layer, or into the loss. If it is not needed, remove the layer.",
        LESSON,
        [
            (dead_end, "makes a result that nothing uses"),
            (next_reader, "goes on with the layer's input, not its result"),
            (use, "uses the layer"),
            (unused[0].made_at, "makes the weights"),
        ],
    )


def _never_called(evidence: Evidence, unused: list[Parameter]) -> Finding:
    layer, them = unused[0].layer, by_number(unused, "it", "them")
    return finding(
        KIND,
        f"The optimizer holds {names_of(unused)}, but no watched forward pass uses {them}, and no gradient ever "
        f"reached {them}. The model is smaller than it looks.",
        "Call the layer in `forward`, or remove it." if layer else f"Use {them} in the model, or remove {them}.",
        LESSON,
        [(unused[0].made_at, f"makes {them}"), *(_calls_beside(evidence, layer) if layer else [])],
    )


def _calls_beside(evidence: Evidence, layer: Layer) -> Places:
    """Where its call is missing. Another layer of its kind that is called twice may be standing in for it."""
    calls = [each for each in evidence.calls if each.passes == 1 and each.layer.parent is layer.parent]
    counts = Counter(each.layer for each in calls)
    repeated = last(each for each in calls if counts[each.layer] > 1 and each.layer.kind == layer.kind)
    places: Places = [(repeated, f"calls `{repeated.layer.path}` once more")] if repeated else []
    loop = enclosing(calls[-1].place, ast.For) if calls and layer.parent and layer.parent.kind == "ModuleList" else None
    places.append((loop, "loops over the layers beside it"))
    return places + [(each, "is in the forward pass that leaves it out") for each in reversed(calls)]
