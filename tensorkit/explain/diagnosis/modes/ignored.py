"""Dropout does not follow its model's mode."""

from ...recording.run import ModuleCall
from ..evidence import Evidence, made_by
from ..findings import Finding, finding, on
from .layers import Switchable, is_sampled_on_purpose, switchables


def check(evidence: Evidence) -> Finding | None:
    found = switchables(evidence.operations)
    for each in found:
        call, model_call = each.operation.call, each.model_call
        if not (call and model_call) or each.is_on == model_call.training:
            continue
        if each.is_on:
            # A layer that the learner has switched on by itself is meant to be on.
            is_switched_alone = (
                call.switched
                and call.switched.training
                and model_call.switched
                and call.switched.time > model_call.switched.time
            )
            calls = [
                other
                for other in evidence.run.all(ModuleCall)
                if other.stack == model_call.stack and not other.parent and not other.training
            ]
            return None if is_switched_alone or is_sampled_on_purpose(calls) else _stays_on(each, call, model_call)
        is_ever_on = any(other.is_on and other.operation.place == each.operation.place for other in found)
        if (
            call.training
            and not call.layer.is_builtin
            and not is_ever_on
            and each.what == "dropout"
            and each.operation in evidence.feeding_a_loss
        ):
            return finding(
                "mode-ignored",
                f"Dropout {on(each.operation)} is given `training=False` while its model is being trained, "
                "so it never drops anything.",
                "Pass `training=self.training`.",
                "17-evaluating-and-saving",
                [(each.operation, "calls dropout")],
            )
    return None


def _stays_on(found: Switchable, call: ModuleCall, model_call: ModuleCall) -> Finding:
    if call.layer.is_builtin:
        why = "`eval()` reaches only the layers that are registered in the model when it is called."
        fix = "Make the layer in `__init__`, as an attribute or in an `nn.ModuleList`, and call `model.eval()`."
    else:
        why = "A function does not know the model's mode unless it is told."
        fix = "Make it depend on `self.training`, as in `F.dropout(x, p, training=self.training)`, or use a layer."
    return finding(
        "mode-ignored",
        f"`{model_call.layer.path}` is in evaluation mode {on(model_call)}, but {found.what} {on(found.operation)} "
        f"still works as in training. {why} So the results of evaluation change with chance or with the batch.",
        fix,
        "17-evaluating-and-saving",
        [
            (made_by(found.operation.outputs[0]), "ignores the mode"),
            (found.operation, "runs it"),
            (model_call.switched, "sets evaluation mode"),
        ],
        found.operation,
    )
