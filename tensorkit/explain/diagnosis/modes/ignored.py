"""Dropout does not follow its model's mode."""

from ...recording.run import ModeSwitch, ModuleCall, Operation
from ..evidence import Evidence, by_line, grouped, made_by
from ..findings import Finding, caller_of, finding
from ..lessons import MODES
from ..phrases import on
from .layers import Switchable, is_measured, is_sampled_on_purpose, switchables

KIND = "mode-ignored"
_HARM = "So the results of evaluation change with chance or with the batch."


def check(evidence: Evidence) -> Finding | None:
    for found in grouped(switchables(evidence.operations), lambda each: each.operation.place):
        problem = _on_in_evaluation(evidence, found) or _never_on(evidence, found) or _without_a_mode(evidence, found)
        if problem:
            return problem
    return None


def _on_in_evaluation(evidence: Evidence, found: list[Switchable]) -> Finding | None:
    for each in found:
        call, model_call = each.operation.call, each.model_call
        if not (call and model_call and each.is_on) or model_call.training:
            continue
        repeats = [other for other in evidence.calls if other.stack == model_call.stack and not other.parent]
        repeats = [other for other in repeats if not other.training]
        if _is_switched_on_alone(call, model_call) or is_sampled_on_purpose(repeats):
            return None
        return _stays_on(each, call, model_call)
    return None


def _is_switched_on_alone(call: ModuleCall, model_call: ModuleCall) -> bool:
    own, models = call.switched, model_call.switched
    return bool(own and models and own.training and own.time > models.time)


def _stays_on(found: Switchable, call: ModuleCall, model_call: ModuleCall) -> Finding:
    places = [(made_by(found.operation.outputs[0]), "ignores the mode"), (found.operation.place, "runs it")]
    switch: ModeSwitch | None = model_call.switched
    if not call.layer.is_builtin:
        why = "A function does not know the model's mode unless it is told."
        fix = "Make it depend on `self.training`, as in `F.dropout(x, p, training=self.training)`, or use a layer."
    elif switch and call.layer.made_at != found.operation.place and model_call.layer in call.layer.lineage:
        why, fix = "The change of mode did not reach that layer.", "Call `model.eval()`, which reaches every layer."
        places.insert(0, (switch.place, "sets the mode"))
    else:
        why = "`eval()` reaches only the layers that are registered in the model when it is called."
        fix = "Make the layer in `__init__`, as an attribute or in an `nn.ModuleList`, and call `model.eval()`."
    return finding(
        KIND,
        f"`{model_call.layer.path}` is in evaluation mode {on(model_call)}, but {found.what} {on(found.operation)} "
        f"still works as in training. {why} {_HARM}",
        fix,
        MODES,
        [*places, (switch, "sets evaluation mode")],
        found.operation,
    )


def _never_on(evidence: Evidence, found: list[Switchable]) -> Finding | None:
    if any(each.is_on or each.what != "dropout" for each in found):
        return None
    for each in found:
        call = each.operation.call
        is_training = call and call.training and call.outermost.training and each.operation in evidence.feeding_a_loss
        if call and is_training and not call.layer.is_builtin:
            return finding(
                KIND,
                f"Dropout {on(each.operation)} is given `training=False` while its model is being trained. It never "
                "drops anything, so it does nothing against overfitting.",
                "Pass `training=self.training`.",
                MODES,
                [(each.operation, "calls dropout")],
            )
    return None


def _without_a_mode(evidence: Evidence, found: list[Switchable]) -> Finding | None:
    """A model that is a plain function has no mode. Its evaluation is a call whose result is only measured."""
    active = [each.operation for each in found if each.is_on and each.what == "dropout" and not each.operation.call]
    if not evidence.feeding_a_loss.intersection(active):
        return None
    for operation, *others in by_line(active):
        if _is_one_evaluation(evidence, operation, others) and is_measured(operation.outputs, "dropout"):
            return finding(
                KIND,
                f"Dropout {on(operation)} is on in training, and also when the result is only measured. {_HARM}",
                "Give the function a `training` argument, and drop units only when it is true.",
                MODES,
                [(operation, "drops units"), *caller_of(operation)],
                operation,
            )
    return None


def _is_one_evaluation(evidence: Evidence, operation: Operation, others: list[Operation]) -> bool:
    is_trained_on = evidence.feeding_a_loss.intersection([operation, *others])
    is_repeated = sum(each.passes == operation.passes for each in others) > 3  # as in Monte Carlo dropout
    return not (operation.grad_enabled or is_trained_on or is_repeated)
