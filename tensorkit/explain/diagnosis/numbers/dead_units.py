"""Nearly all the units of a layer are stuck where their activation function is flat."""

import numpy as np

from ...recording.dataflow import origin
from ...recording.run import Operation, Parameter
from ..evidence import Evidence, first, grouped, initialized_at, made_by, weights_of
from ..findings import Finding, Places, beginning_at, finding
from ..lessons import STUCK_UNITS
from ..phrases import described
from ..rates import lines_setting_rate

NEARLY_ALL, HARDLY_ANY = 0.9, 0.02
MOST, MANY_LAYERS = 0.6, 3  # In a deep network, a lesser share at each layer does as much harm.
RECENT = 12  # calls, which in a long run is two windows
LEAST_SAMPLES, LEAST_UNITS = 16, 4
LARGE_INPUT = 20


def check(evidence: Evidence) -> Finding | None:
    activations = [each for each in evidence.training_operations if _follows_a_trained_layer(evidence, each)]
    layers = [calls for calls in grouped(filter(_is_hidden, activations), _weights_before) if _has_samples(calls)]
    saturated = [calls for calls in layers if calls[0].facts.get("saturated", 0) >= MOST]
    for calls in layers:
        share, first_share = _share_stuck(calls[-RECENT:]), _share_stuck(calls[:1])
        is_one_of_many = calls in saturated and len(saturated) >= MANY_LAYERS and share >= MOST
        if is_one_of_many or (share >= NEARLY_ALL and first_share >= NEARLY_ALL * 0.9):
            return _finding(evidence, calls[-1], _stuck_in_words(calls[-1], share), is_from_the_start=True)
        # A tanh that saturates while it learns has merely become sure of itself.
        if share >= NEARLY_ALL and "active" in calls[0].facts:
            found = _finding(evidence, calls[-1], _stuck_in_words(calls[-1], share), is_from_the_start=False)
            return beginning_at(_first_stuck(evidence, calls[-1]), found)
        positive = max(each.facts.get("positive", 1) for each in (calls[0], *calls[-RECENT:]))
        if positive < HARDLY_ANY:
            return _finding(evidence, calls[-1], f"over {1 - HARDLY_ANY:.0%} of the outputs were 0", True)
    return None


def _has_samples(calls: list[Operation]) -> bool:
    return sum(each.outputs[0].size for each in calls[-RECENT:]) // calls[-1].outputs[0].shape[-1] >= LEAST_SAMPLES


def _stuck_in_words(activation: Operation, share: float) -> str:
    if "active" in activation.facts:
        return f"{share:.0%} of the units gave 0 for every recent sample"
    return f"{share:.0%} of the outputs were at the flat ends of the curve"


def _first_stuck(evidence: Evidence, activation: Operation) -> int:
    """The updates before this layer was first measured to be stuck."""
    weights = _weights_before(activation)
    names, shapes = {each.path.removesuffix(".weight") for each in weights}, {each.shape for each in weights}
    is_in_a_module = any(each.layer for each in weights)
    for sample in evidence.run.progress.samples:
        stuck = [layer for layer, each in sample.layers.items() if (each.stuck or 0) >= NEARLY_ALL]
        if any((layer.name in names) if is_in_a_module else (layer.shape in shapes) for layer in stuck):
            return sample.updates
    return activation.updates


def _follows_a_trained_layer(evidence: Evidence, operation: Operation) -> bool:
    if not operation.facts.keys() & {"active", "saturated"} or not operation.inputs[0].is_finite:
        return False
    return any(each in evidence.updated for each in _weights_before(operation))


def _weights_before(activation: Operation) -> tuple[Parameter, ...]:
    source = origin(activation.inputs[0]).source
    if source and source.name in ("add", "sub"):  # x @ w + b
        return (*weights_of(source.inputs[0].source), *weights_of(source))
    return tuple(weights_of(source))


def _is_hidden(activation: Operation) -> bool:
    """Whether it is a layer with a few units, and its result goes into another."""
    value = activation.outputs[0]
    if len(value.shape) < 2:
        return False
    units = len(activation.facts["active"]) if "active" in activation.facts else value.shape[-1]
    for _ in range(5):
        use = first(each for each in value.uses if each.outputs)
        if not use or weights_of(use):
            return bool(use) and units >= LEAST_UNITS
        value = use.outputs[0]
    return False


def _share_stuck(calls: list[Operation]) -> float:
    if "saturated" in calls[-1].facts:
        return float(min(each.facts.get("saturated", 0) for each in calls))
    units = len(calls[-1].facts["active"])
    active = [each.facts["active"] for each in calls if len(each.facts.get("active", ())) == units]
    return float(1 - np.any(active, axis=0).mean())


def _finding(evidence: Evidence, activation: Operation, what: str, is_from_the_start: bool) -> Finding:
    is_dead, weights = "active" in activation.facts, _weights_before(activation)
    if is_from_the_start:
        since, causes = (
            "It was so from the first pass.",
            _first_values(activation, weights[::-1] if is_dead else weights),
        )
        fix = "Standardize the inputs, and start with small weights and a bias near 0, as the layers do by default."
    else:
        update = next(each for each in evidence.updates if each.gradients.keys() & weights)
        since, causes = "That came about during training.", lines_setting_rate(update, evidence.files)
        fix = "Lower the learning rate, or use a leaky ReLU."
    return finding(
        "dead-units" if is_dead else "saturated-units",
        f"After {described(activation)}, {what}. {since} The derivative there is "
        f"{'zero' if is_dead else 'nearly zero'}, so those units stop learning.",
        fix,
        STUCK_UNITS,
        [*causes[:2], (made_by(activation.outputs[0]), "is the activation function"), *causes],
    )


def _first_values(activation: Operation, weights: tuple[Parameter, ...]) -> Places:
    """Large data is the likeliest cause, then values that the learner chose, and last a layer's defaults."""
    product = origin(activation.inputs[0]).source
    inputs = product.inputs if product else []
    large = first(origin(each) for each in inputs if not each.is_learned and each.largest > LARGE_INPUT)
    chosen = [each for each in weights if not each.layer or initialized_at(each) != each.made_at]
    places: Places = [(large.source, "makes large inputs")] if large else []
    for each in dict.fromkeys([*chosen, *weights]):
        places.append((initialized_at(each), "sets the layer's first values"))
    return places
