"""The model is measured while dropout or batch norm is in training mode."""

from ...recording.dataflow import LOSSES, descendants
from ...recording.operations import READERS
from ...recording.run import ModeSwitch, ModuleCall
from ..evidence import Evidence, is_under
from ..findings import Finding, finding, on
from ..source_lines import enclosing_no_grad, named_but_not_called
from .layers import Switchable, is_sampled_on_purpose, switchables

_HARM = {
    "dropout": "Dropout zeroes units at random, so the result is noisy, and usually worse than the model really is.",
    "batch norm": "Batch norm uses this batch's statistics, and mixes them into those that it keeps for later.",
}


def check(evidence: Evidence) -> Finding | None:
    by_line: dict[object, list[Switchable]] = {}
    for each in switchables(evidence.operations):
        if each.is_on and each.model_call and each.model_call.training:
            by_line.setdefault((each.model_call.stack, each.model_call.layer), []).append(each)
    for found in by_line.values():
        calls = list(dict.fromkeys(each.model_call for each in found if each.model_call))
        what = max(each.what for each in found)
        if any(each.operation in evidence.feeding_a_loss for each in found):
            continue
        calls = [each for each in calls if _is_after_training(evidence, each)]
        if calls and _is_measured(calls[0], what) and not is_sampled_on_purpose(calls):
            return _finding(evidence, calls[0], what)
    return None


def _is_after_training(evidence: Evidence, call: ModuleCall) -> bool:
    if call.grad_enabled and call.window in evidence.run.incomplete_windows:
        return False  # Its backward pass may have gone unseen.
    own = [each for each in evidence.run.parameters if is_under(each, call.layer)]
    is_trained = any(each in evidence.updated or each.has_moved for each in own) and call.passes > 0
    return is_trained or any(each.was_loaded for each in own) or (not call.layer.made_at and not call.grad_enabled)


def _is_measured(call: ModuleCall, what: str) -> bool:
    """Samples are often drawn from a generator with batch norm as it is. That is no measurement."""
    later = descendants(call.outputs, lambda each: not each.call or each.call.layer.kind.endswith("Loss"))
    names = {each.name for each in later}
    if names & {"multinomial", "sample"} and call.grad_enabled:
        return False
    return bool(names & ({*LOSSES, "eq", "ne", "argmax", "sub"} | (READERS if what == "dropout" else set())))


def _finding(evidence: Evidence, call: ModuleCall, what: str) -> Finding:
    uncalled = named_but_not_called("eval", evidence.files)
    recent = [each for each in evidence.run.all(ModeSwitch) if each.passes == call.passes]
    return finding(
        "evaluated-in-training-mode",
        f"`{call.layer.path}` is in training mode when it is called {on(call)}, and that result is measured and not "
        f"trained on. {_HARM[what]}",
        "Call `eval()` on it before measuring, and `train()` before training goes on.",
        "17-evaluating-and-saving",
        [
            (uncalled, "names `eval` without calling it"),
            (call, "runs the model"),
            (evidence.latest(recent, call), "is the last change of mode before it"),
            (enclosing_no_grad(call.stack), "turns off the graph, but not dropout or batch norm"),
            *((place, "leads there") for place in call.stack[1:2]),
        ],
        call,
    )
