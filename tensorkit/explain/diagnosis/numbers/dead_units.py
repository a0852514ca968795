"""Nearly all the units of a layer are stuck where their activation function is flat."""

import numpy as np

from ...recording.dataflow import origin
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, initialized_at, made_by, weights_of
from ..findings import Finding, Where, finding, on
from ..source_lines import setting_of_rate

NEARLY_ALL = 0.9
RECENT = 16  # calls


def check(evidence: Evidence) -> Finding | None:
    by_layer: dict[tuple[Parameter, ...], list[Operation]] = {}
    for operation in evidence.training_operations:
        if operation.facts.keys() & {"active", "saturated"} and operation.inputs[0].is_finite:
            weights = _weights_before(operation)
            if weights and any(each in evidence.updated for each in weights) and _is_hidden(operation):
                by_layer.setdefault(weights, []).append(operation)
    for weights, calls in by_layer.items():
        samples = sum(each.outputs[0].size for each in calls[-RECENT:]) // calls[-1].outputs[0].shape[-1]
        if samples >= 16 and (share := _stuck(calls[-RECENT:])) >= NEARLY_ALL:
            is_from_the_start = _stuck(calls[:1]) >= NEARLY_ALL * 0.9
            # A tanh that saturates while it learns has merely become sure of itself.
            if is_from_the_start or "active" in calls[0].facts:
                return _finding(evidence, weights, calls[-1], share, is_from_the_start)
    return None


def _weights_before(operation: Operation) -> tuple[Parameter, ...]:
    source = origin(operation.inputs[0]).source
    found = weights_of(source)
    if source and source.name in ("add", "sub"):  # x @ w + b
        found = [*weights_of(source.inputs[0].source), *found]
    return tuple(found)


def _is_hidden(operation: Operation) -> bool:
    """Whether it is a layer with a few units, and its result goes into another."""
    value = operation.outputs[0]
    for _ in range(5):
        if not value.uses or not value.uses[0].outputs or len(value.shape) < 2:
            return False
        if weights_of(value.uses[0]):
            return len(operation.facts.get("active", range(operation.outputs[0].shape[-1]))) >= 4
        value = value.uses[0].outputs[0]
    return False


def _stuck(calls: list[Operation]) -> float:
    if "saturated" in calls[-1].facts:
        return float(min(each.facts.get("saturated", 0) for each in calls))
    alike = [
        each.facts["active"] for each in calls if len(each.facts.get("active", ())) == len(calls[-1].facts["active"])
    ]
    return float(1 - np.any(alike, axis=0).mean())


def _finding(
    evidence: Evidence, weights: tuple[Parameter, ...], call: Operation, share: float, is_from_the_start: bool
) -> Finding:
    is_dead = "active" in call.facts
    what = "units gave 0 for every recent sample" if is_dead else "outputs are at the flat ends of the curve"
    update = next(each for each in evidence.updates if weights[0] in each.gradients or weights[-1] in each.gradients)
    setter = update.optimizer.made if update.optimizer and update.optimizer.made else update
    product = origin(call.inputs[0]).source
    data = next(
        (origin(each) for each in (product.inputs if product else ()) if not each.is_learned and each.largest > 20),
        None,
    )
    starts: list[tuple[Where, str]] = [
        (initialized_at(each), "sets its first values") for each in (weights[::-1] if is_dead else weights)
    ]
    starts.sort(key=lambda each: each[0] in [weight.made_at for weight in weights if weight.layer])
    starts.insert(0, (data.source if data else None, "makes large inputs"))
    rate: list[tuple[Where, str]] = [
        (setting_of_rate(setter.place), "sets the learning rate"),
        (setter, "uses the rate"),
    ]
    return finding(
        "dead-units" if is_dead else "saturated-units",
        f"After `{call.name}` {on(call)}, {share:.0%} of the {what}. "
        + ("It was so from the first pass." if is_from_the_start else "That came about during training.")
        + " The derivative there is zero or nearly so, and those units stop learning.",
        "Standardize the inputs, and start with small weights and a bias near 0, as the layers do by default."
        if is_from_the_start
        else "Lower the learning rate, or use a leaky ReLU.",
        "15-surprising-gradients",
        [*(starts if is_from_the_start else rate), (made_by(call.outputs[0]), "is the activation function")],
    )
