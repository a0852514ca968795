"""The operations that behave one way in training and another in evaluation."""

from typing import NamedTuple

from ...recording.dataflow import LOSSES, descendants
from ...recording.operations import READERS
from ...recording.run import ModuleCall, Operation, Value
from ..evidence import first

_MEASURING = LOSSES | {"eq", "ne", "argmax", "sub"}


class Switchable(NamedTuple):
    operation: Operation
    what: str  # "dropout" or "batch norm"
    is_on: bool

    @property
    def model_call(self) -> ModuleCall | None:
        return self.operation.call and self.operation.call.outermost


def switchables(operations: list[Operation]) -> list[Switchable]:
    found = [_as_switchable(each) for each in operations if not each.error]
    return [each for each in found if each]


def _as_switchable(operation: Operation) -> Switchable | None:
    name, call = operation.name, operation.call
    if "dropout" in name and operation.argument(1, "p", 0.5):
        return Switchable(operation, "dropout", bool(operation.argument(2, "training", "alpha" not in name)))
    if name == "batch_norm" and isinstance(operation.argument(1, "running_mean"), Value):
        return Switchable(operation, "batch norm", bool(operation.argument(5, "training", False)))
    if name == "scaled_dot_product_attention" and operation.argument(4, "dropout_p", 0):
        return Switchable(operation, "dropout", True)
    if call and name == call.layer.kind and call.layer.settings.get("dropout"):  # A recurrent or attention layer.
        return None if call.layer.settings.get("num_layers") == 1 else Switchable(operation, "dropout", call.training)
    return Switchable(operation, "dropout", True) if _is_dropout_by_hand(operation) else None


def _is_dropout_by_hand(operation: Operation) -> bool:
    """Whether it makes a random mask that multiplies a result of the model."""
    is_uniform = operation.name in ("rand", "rand_like")
    is_compared = is_uniform and any(each.name in ("gt", "lt", "ge", "le") for each in operation.outputs[0].uses)
    if not (is_compared or operation.name.startswith("bernoulli")):
        return False
    products = [each for each in descendants(operation.outputs)[:5] if each.name == "mul"]
    masking = [each for each in products if each.outputs[0].is_learned]
    # Outside a module, a mask that is kept for good is more likely to prune weights or to pick samples.
    return any(operation.call or each.stack[1:] == operation.stack[1:] != () for each in masking)


def is_sampled_on_purpose(calls: list[ModuleCall]) -> bool:
    """Monte Carlo dropout runs one input several times, or several copies of it, and combines the results."""
    call = calls[0]
    if any(each.made_with in ("repeat", "expand", "repeat_interleave", "tile") for each in call.inputs):
        return True
    repeats = [each for each in calls if each.passes == call.passes and _given(each) == _given(call)]
    if len(repeats) < 2:
        return False
    after_one, after_another = descendants(repeats[0].outputs), set(descendants(repeats[1].outputs))
    meeting = first(each for each in after_one if each in after_another)
    if meeting:  # Two results that are only compared show a learner who wonders why they differ.
        return meeting.name in ("stack", "cat", "add", "add_", "__setitem__") or len(repeats) > 4
    is_scored_alone = any(each.name in LOSSES or each.name == "eq" for each in after_one)
    return len(repeats) > 4 and not is_scored_alone


def is_measured(results: list[Value], what: str, needs_targets: bool = False) -> bool:
    """A generator's samples are often drawn with batch norm as it is, and given to a critic or averaged."""

    def leads_on(operation: Operation) -> bool:
        if what == "dropout":
            return True
        is_a_statistic = operation.name in ("mean", "std", "var") and operation.inputs[0] in results
        return not is_a_statistic and (not operation.call or operation.call.layer.kind.endswith("Loss"))

    later = descendants(results, leads_on)
    if any(each.name == "multinomial" and each.grad_enabled for each in later):
        return False
    return any(each.name in (_MEASURING if needs_targets else _MEASURING | READERS) for each in later)


def _given(call: ModuleCall) -> list[tuple[object, float, float]]:
    return [(each.memory, each.low, each.high) for each in call.inputs]
