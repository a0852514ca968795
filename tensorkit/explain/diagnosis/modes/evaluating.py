"""The model is measured while dropout or batch norm is in training mode."""

from ...recording.run import ModeSwitch, ModuleCall
from ..evidence import Evidence, grouped, is_under, latest
from ..findings import Finding, caller_of, finding
from ..lessons import MODES
from ..phrases import ADD_PARENTHESES, on
from ..source_lines import enclosing_no_grad, named_but_not_called
from .layers import Switchable, is_measured, is_sampled_on_purpose, switchables

_HARM = {
    "dropout": "Dropout zeroes units at random, so the result is noisy, and usually worse than the model really is.",
    "batch norm": "Batch norm uses this batch's statistics, and mixes them into those that it keeps for later.",
}


def check(evidence: Evidence) -> Finding | None:
    active = [each for each in switchables(evidence.operations) if each.is_on]
    for found in grouped(active, _model_and_line):
        if any(each.operation in evidence.feeding_a_loss for each in found):
            continue
        calls = list(dict.fromkeys(each.model_call for each in found if each.model_call))
        calls = [each for each in calls if each.training and _is_after_training(evidence, each)]
        what = "dropout" if any(each.what == "dropout" for each in found) else "batch norm"
        if not calls or is_sampled_on_purpose(calls):
            continue
        may_be_a_generator = what == "batch norm" and len(evidence.run.optimizers) > 1
        if is_measured(calls[0].outputs, what, needs_targets=may_be_a_generator or _is_a_critic(evidence, calls[0])):
            return _finding(evidence, calls[0], what)
    return None


def _model_and_line(found: Switchable) -> object:
    call = found.model_call
    return (call.layer, call.stack, call.training) if call else None


def _is_a_critic(evidence: Evidence, call: ModuleCall) -> bool:
    """Whether it judges another optimizer's network. Its scores are then often logged as they come."""
    judges = any(value.requires_grad for each in evidence.calls if each.layer is call.layer for value in each.inputs)
    return judges and len(evidence.run.optimizers) > 1


def _is_after_training(evidence: Evidence, call: ModuleCall) -> bool:
    if call.grad_enabled and call.window in evidence.run.incomplete_windows:
        return False  # Its backward pass may have gone unseen.
    own = [each for each in evidence.run.parameters if is_under(each, call.layer)]
    # A layer with no parameters is the outermost call when its model's `forward` is called by name.
    is_trained = call.layer.is_copy or any(
        each in evidence.updated or each.has_moved for each in own or evidence.updated
    )
    is_from_before = not call.layer.made_at and not call.grad_enabled
    return (is_trained and call.passes > 0) or any(each.was_loaded for each in own) or is_from_before


def _finding(evidence: Evidence, call: ModuleCall, what: str) -> Finding:
    uncalled = named_but_not_called({"eval"}, evidence.files)
    recent = [each for each in evidence.run.all(ModeSwitch) if each.passes == call.passes]
    return finding(
        "evaluated-in-training-mode",
        f"`{call.layer.path}` is in training mode when it is called {on(call)}, and that result is measured and not "
        f"trained on. {_HARM[what]}",
        ADD_PARENTHESES
        if uncalled
        else "Call `eval()` on the model before measuring, and `train()` before training goes on.",
        MODES,
        [
            (uncalled, "names `eval` without calling it"),
            (call, "runs the model"),
            (latest(recent, call), "is the last change of mode before it"),
            (enclosing_no_grad(call.stack), "turns off the graph, but not dropout or batch norm"),
            *caller_of(call),
        ],
        call,
    )
