"""The model is trained while it is in evaluation mode."""

import ast

from ...recording.dataflow import ancestors
from ...recording.run import Backward, ModeSwitch, ModuleCall
from ..evidence import Evidence, is_under, latest
from ..findings import Finding, finding
from ..lessons import MODES
from ..phrases import ADD_PARENTHESES, on
from ..source_lines import enclosing, named_but_not_called
from .layers import switchables

_HARM = {
    "dropout": "Dropout is off, so it does nothing against overfitting.",
    "batch norm": "Batch norm neither uses the batch's statistics nor updates its own.",
}


def check(evidence: Evidence) -> Finding | None:
    # A part that is put in evaluation mode by itself is frozen on purpose. The whole model is not.
    turned_off: dict[ModuleCall, str] = {}
    for each in switchables(evidence.training_operations):
        if each.model_call and not (each.is_on or each.model_call.training):
            turned_off[each.model_call] = max(each.what, turned_off.get(each.model_call, ""))
    if not turned_off:
        return None
    calls: list[ModuleCall] = []
    for backward in evidence.learning_from:
        calls += [each for each in _calls_trained_by(evidence, backward) if each in turned_off]
        if len({each.passes for each in calls}) > 1:
            call, what = calls[0], turned_off[calls[0]]
            return None if _keeps_old_statistics(evidence, call, what) else _finding(evidence, call, what)
    return None


def _calls_trained_by(evidence: Evidence, backward: Backward) -> list[ModuleCall]:
    in_the_graph = ancestors([backward.loss], lambda value: value.requires_grad)
    calls = dict.fromkeys(each.call.outermost for each in in_the_graph if each.call)
    updated = evidence.learning_from[backward]
    return [call for call in calls if any(is_under(each, call.layer) for each in updated)]


def _keeps_old_statistics(evidence: Evidence, call: ModuleCall, what: str) -> bool:
    """Fine-tuning often does, from its first step on."""
    is_pretrained = any(each.was_loaded for each in evidence.run.parameters if is_under(each, call.layer))
    return what == "batch norm" and is_pretrained and not call.passes


def _finding(evidence: Evidence, call: ModuleCall, what: str) -> Finding:
    earlier = [each for each in evidence.run.all(ModeSwitch) if each.training and each.layer is call.layer]
    uncalled = named_but_not_called({"train"}, evidence.files)
    since = f"It was put in that mode {on(call.switched)}." if call.switched else "It was so when the diagnosis began."
    return finding(
        "trained-in-evaluation-mode",
        f"`{call.layer.path}` is in evaluation mode when it is trained {on(call)}, as first seen at backward pass "
        f"{call.passes + 1:,}. {since} {_HARM[what]}",
        ADD_PARENTHESES if uncalled else "Call `train()` at the start of each epoch, or straight after evaluating.",
        MODES,
        [
            (uncalled, "names `train` without calling it"),
            (call, "runs the model"),
            (call.switched, "puts it in evaluation mode"),
            (latest(earlier, call), "put it in training mode, but only earlier"),
            (enclosing(call.place, ast.For), "begins the loop"),
        ],
        call,
    )
