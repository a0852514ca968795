"""Parameters get gradients, and were left out of the optimizer or of an update by hand.

That is also a way to freeze a network. So each case here needs a sign of an accident.
"""

from ...recording.dataflow import LOSSES, ancestors
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, first, initialized_at, last, switches_grad, weights_of
from ..findings import Finding, caller_of, finding
from ..lessons import THE_LOOP, UNMOVED_WEIGHTS
from ..phrases import by_number, names_of
from ..source_lines import listing

_TAKE_A_BATCH_FIRST = ("matmul", "mm", "linear", "__getitem__", "split")


def check(evidence: Evidence) -> Finding | None:
    inputs = {value.parameter for call in evidence.calls if not call.parent for value in call.inputs}
    in_evaluation = {call.layer for call in evidence.calls if not call.training}
    forgotten = []
    for each in evidence.left_out:
        seems_frozen = not each.made or each.was_loaded or each in inputs or each.layer in in_evaluation
        if not seems_frozen and (_was_unfrozen(evidence, each) or _looks_meant_to_learn(evidence, each)):
            forgotten.append(each)
    return _finding(evidence, forgotten) if forgotten and evidence.updates else None


def _was_unfrozen(evidence: Evidence, parameter: Parameter) -> bool:
    """Whether it was told to require grad after the last optimizer was made."""
    switch = last(filter(switches_grad, parameter.uses))
    optimizer = last(each.made for each in evidence.run.optimizers if each.made)
    was_trained_frozen = switch and any(each.time < switch.time for each in evidence.feeding_a_loss & {*parameter.uses})
    return bool(parameter.layer and was_trained_frozen and switch and optimizer and optimizer.time < switch.time)


def _looks_meant_to_learn(evidence: Evidence, parameter: Parameter) -> bool:
    if parameter.layer:
        return _follows_a_trained_layer(evidence, parameter) or _is_a_random_table(evidence, parameter)
    # Data can require grad too: for a saliency map, a penalty on the gradient, or for no reason.
    is_data = not parameter.is_nn_parameter and any(_treats_as_data(use, parameter) for use in parameter.uses)
    return not (is_data or parameter.is_differentiated)


def _follows_a_trained_layer(evidence: Evidence, parameter: Parameter) -> bool:
    """Early layers are often left as they are. A random layer after one that learns is seldom meant to be."""
    use = first(each for each in parameter.uses if each in evidence.feeding_a_loss)
    before = ancestors(use.inputs, lambda value: value.requires_grad) if use else []
    return any(each.layer and each in evidence.updated for operation in before for each in weights_of(operation))


def _is_a_random_table(evidence: Evidence, parameter: Parameter) -> bool:
    """An embedding is frozen to keep pretrained vectors. With its default values, and by itself, it was forgotten."""
    are_all_tables = all(each.layer and each.layer.kind == "Embedding" for each in evidence.left_out)
    return are_all_tables and bool(parameter.writes) and initialized_at(parameter) == parameter.made_at


def _treats_as_data(use: Operation, parameter: Parameter) -> bool:
    if use.name == "grad":
        return any(not reader.is_write for gradient in use.outputs for reader in gradient.uses)
    is_batch = use.name in _TAKE_A_BATCH_FIRST and use.inputs[0].parameter is parameter and len(parameter.shape) > 1
    return is_batch or use.name in LOSSES


def _finding(evidence: Evidence, forgotten: list[Parameter]) -> Finding:
    update, parameter = evidence.updates[0], forgotten[0]
    choice = update.optimizer.made if update.optimizer else update
    listed_at = listing({each.name for each in evidence.updated}, parameter.name, evidence.files)
    unfreezing = last(filter(switches_grad, parameter.uses)) if parameter.layer else None
    them = by_number(forgotten, "it", "them")
    return finding(
        "parameters-not-optimized",
        f"Gradients reach {names_of(forgotten)}, but no update includes {them}. The other parameters learn, and this "
        "part of the model stays as it began.",
        f"Add {them} to the {'optimizer' if update.optimizer else 'update'}. To keep a parameter fixed on purpose, say "
        "so with `requires_grad_(False)`.",
        UNMOVED_WEIGHTS if update.optimizer else THE_LOOP,
        [
            (listed_at, "lists the others"),
            (choice, f"leaves {them} out"),
            *caller_of(choice),
            (unfreezing, f"unfreezes {them}"),
            (parameter.made_at, f"makes {them}"),
            (update, "updates the others"),
        ],
    )
