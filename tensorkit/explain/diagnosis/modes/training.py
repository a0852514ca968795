"""The model is trained while it is in evaluation mode."""

import ast

from ...recording.dataflow import ancestors
from ...recording.run import ModeSwitch
from ..evidence import Evidence, is_under
from ..findings import Finding, finding, on
from ..source_lines import enclosing, named_but_not_called
from .layers import Switchable, switchables

_HARM = {
    "dropout": "Dropout is off, so it does nothing against overfitting.",
    "batch norm": "Batch norm neither uses the batch's statistics nor updates its own.",
}


def check(evidence: Evidence) -> Finding | None:
    off = {each.operation: each for each in switchables(evidence.training_operations) if not each.is_on}
    found: list[Switchable] = []
    for backward, updated in evidence.learning_from.items() if off else ():
        for operation in ancestors([backward.loss], lambda value: value.requires_grad):
            # A part that is put in evaluation mode by itself is frozen on purpose. The whole model is not.
            call = off[operation].model_call if operation in off else None
            if call and not call.training and any(is_under(each, call.layer) for each in updated):
                found.append(off[operation])
        if len({each.operation.passes for each in found}) > 1:
            return _finding(evidence, max(found, key=lambda each: each.what))
    return None


def _finding(evidence: Evidence, first: Switchable) -> Finding | None:
    call = first.model_call
    assert call
    is_pretrained = any(each.was_loaded for each in evidence.run.parameters if is_under(each, call.layer))
    if first.what == "batch norm" and is_pretrained and not call.passes:  # Fine-tuning often keeps the old statistics.
        return None
    earlier = [each for each in evidence.run.all(ModeSwitch) if each.training and each.layer is call.layer]
    return finding(
        "trained-in-evaluation-mode",
        f"`{call.layer.path}` is in evaluation mode when it is trained {on(call)}, from backward pass "
        f"{call.passes + 1} on. `eval()` was called {on(call.switched)}. {_HARM[first.what]}",
        "Call `train()` at the start of each epoch, or straight after evaluating.",
        "17-evaluating-and-saving",
        [
            (named_but_not_called("train", evidence.files), "names `train` without calling it"),
            (call, "runs the model"),
            (call.switched, "puts it in evaluation mode"),
            (evidence.latest(earlier, call), "put it in training mode, but only earlier"),
            (enclosing(call.place, ast.For), "begins the loop"),
        ],
        call,
    )
