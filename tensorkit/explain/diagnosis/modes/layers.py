"""The operations that behave one way in training and another in evaluation."""

from typing import NamedTuple

from ...recording.dataflow import descendants
from ...recording.run import ModuleCall, Operation, Value


class Switchable(NamedTuple):
    operation: Operation
    what: str  # "dropout" or "batch norm"
    is_on: bool

    @property
    def model_call(self) -> ModuleCall | None:
        return self.operation.call and self.operation.call.outermost


def switchables(operations: list[Operation]) -> list[Switchable]:
    return [found for each in operations if not each.error and (found := _as_switchable(each))]


def _as_switchable(operation: Operation) -> Switchable | None:
    name, call = operation.name, operation.call
    if "dropout" in name and operation.argument(1, "p", 0.5):
        return Switchable(operation, "dropout", bool(operation.argument(2, "training", "alpha" not in name)))
    if name == "batch_norm" and isinstance(operation.argument(1, "running_mean"), Value):
        return Switchable(operation, "batch norm", bool(operation.argument(5, "training", False)))
    if name == "scaled_dot_product_attention" and operation.argument(4, "dropout_p", 0):
        return Switchable(operation, "dropout", True)
    if (
        call
        and name == call.layer.kind
        and call.layer.settings.get("dropout")
        and call.layer.settings.get("num_layers") != 1
    ):
        return Switchable(operation, "dropout", call.training)
    is_mask = name.startswith("bernoulli") or (
        name in ("rand", "rand_like")
        and any(each.name in ("gt", "lt", "ge", "le") for each in operation.outputs[0].uses)
    )
    if (
        is_mask
        and call
        and any(each.name == "mul" and each.outputs[0].is_learned for each in descendants(operation.outputs)[:5])
    ):
        return Switchable(operation, "dropout", True)
    return None


def is_sampled_on_purpose(calls: list[ModuleCall]) -> bool:
    """Monte Carlo dropout runs one input several times, or several copies of it, and combines the results."""
    first = calls[0]
    if any(
        each.source and each.source.name in ("repeat", "expand", "repeat_interleave", "tile") for each in first.inputs
    ):
        return True
    repeats = [each for each in calls if each.passes == first.passes and _given(each) == _given(first)]
    if len(repeats) < 2:
        return False
    return len(repeats) > 4 or bool(set(descendants(repeats[0].outputs)) & set(descendants(repeats[1].outputs)))


def _given(call: ModuleCall) -> list[tuple[object, float, float]]:
    return [(each.memory, each.low, each.high) for each in call.inputs]
