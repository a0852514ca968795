"""A training run in words."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..recording.layers.progress import Sample, Statistics, WeightLayer
from ..wording import counted, listed
from .facts import Training

WORTH_SAYING = 100  # A ratio between the first layer's gradient and the last's.

TITLES = {
    "loss": "Loss",
    "spread": "Spread of activations",
    "stuck": "Dead or saturated",
    "gradient": "Size of gradient",
    "update": "Update over weight",
}
MEANINGS = {
    "loss": "The number that backward() was called on.",
    "spread": "The standard deviation of each layer's output, after its activation function if it has one.",
    "stuck": "After ReLU, the share of units that gave 0 for every sample of the batch. After tanh or sigmoid, the "
    "share of outputs where the derivative is under 2% of its peak.",
    "gradient": "The root mean square of each weight's gradient, straight after the backward pass and so before any "
    "clipping.",
    "update": "The norm of the change that the next update made to each weight, over the norm of that weight.",
}


def number(value: float | None) -> str:
    if value is None:
        return "unknown"
    if not math.isfinite(value) or not value or 0.01 <= abs(value) < 999.5:
        return f"{value:.3g}"
    digits, power = f"{value:.1e}".split("e")
    return f"{digits}e{int(power)}"


def percent(share: float | None) -> str:
    if share is None:
        return "unknown"
    return f"{share:.1%}" if 0 < share < 0.005 or 0.995 <= share < 1 else f"{share:.0%}"


def layer_form(layer: WeightLayer, prefix: str) -> list[str]:
    """What pointing at a layer says, as the words that come before, between and after its `layer_numbers`."""
    shape = "×".join(map(str, layer.shape)) or "one number"
    form = [f"{prefix}{layer.name} ({shape}) at iteration "]
    form += [f": the spread after {layer.output} is "] * bool(layer.output)
    form += [f", the share that is {layer.stuck_as} is "] * bool(layer.stuck_as)
    return [
        *form,
        f"{',' if layer.output else ':'} the gradient's size is ",
        ", and the update over the weight is ",
        ".",
    ]


def layer_numbers(layer: WeightLayer, iteration: int, statistics: Statistics) -> list[str]:
    numbers = [f"{iteration:,}"]
    numbers += [number(statistics.spread)] * bool(layer.output)
    numbers += [percent(statistics.stuck)] * bool(layer.stuck_as)
    return [*numbers, number(statistics.gradient), number(statistics.update)]


def filled(form: Sequence[str], numbers: Sequence[str]) -> str:
    return "".join(words + value for words, value in zip(form, [*numbers, ""], strict=True))


def iteration_text(trainings: Sequence[Training], iteration: int) -> str:
    sentences = []
    for training in trainings:
        sample = training.sample_at(iteration)
        start = f"In {training.title}, at" if len(trainings) > 1 else "At"
        losses = [number(sample.losses[place]) for place in training.losses if place in sample.losses]
        loss = f"the loss is {losses[0]}" if len(losses) == 1 else f"the losses are {listed(losses)}"
        sentences.append(f"{start} iteration {sample.iteration:,}, {loss if losses else 'the loss is unknown'}.")
        sentences += _across_layers(training, sample)
    return " ".join(sentences)


def _across_layers(training: Training, sample: Sample) -> list[str]:
    pairs = list(zip(training.layers, training.statistics(sample), strict=True))
    gradients = [(layer.name, each.gradient) for layer, each in pairs if each.gradient is not None]
    stuck = [(each.stuck, layer) for layer, each in pairs if each.stuck]
    sentences = []
    if broken := sum(not math.isfinite(size) for _, size in gradients):
        sentences.append(f"The gradient is nan or inf in {counted(broken, 'layer')} of {len(gradients)}.")
    elif len(gradients) > 1:
        (first_name, first), (last_name, last) = gradients[0], gradients[-1]
        sentences.append(f"The gradient's size is {number(last)} in {last_name} and {number(first)} in {first_name}.")
        if first and last and (ratio := max(first / last, last / first)) >= WORTH_SAYING:
            change = "shrinks" if first < last else "grows"
            sentences.append(f"On its way back it {change} by a factor of {number(ratio)}.")
    if stuck:
        share, layer = max(stuck, key=lambda pair: pair[0])
        sentences.append(f"The highest {layer.stuck_as} share is {percent(share)}, in {layer.name}.")
    return sentences


def what_is_shown(trainings: Sequence[Training], most_lines: int) -> str:
    notes = []
    for training in trainings:
        note = f"measured at {len(training.samples):,} of {counted(training.iterations, 'iteration')}"
        if training.layer_count > len(training.layers):
            first = "the first " * training.has_more_layers
            note += f"; {len(training.layers)} of {first}{training.layer_count} layers are shown"
        elif not training.layers:
            note += "; no weight was found"
        notes.append(f"{training.title}: {note}." if len(trainings) > 1 else f"{note.capitalize()}.")
    is_thinned = any(len(training.layers) > most_lines for training in trainings)
    lines = f"Lines follow {most_lines} of the layers" if is_thinned else "Each line is a layer"
    return " ".join([f"{lines}, from the first (light) to the last (dark).", *notes])


def summary(trainings: Sequence[Training]) -> str:
    """The text form. It leaves out the statistics, whose last digits depend on the machine."""
    lines = []
    for training in trainings:
        names = listed([layer.name for layer in training.layers])
        counts = f"{counted(training.iterations, 'iteration')}, {counted(training.layer_count, 'layer')}"
        lines.append(f"{training.title}: {counts}{': ' if names else ''}{names}")
        lines += [f"  {mark.title}, from iteration {mark.iteration:,}" for mark in training.marks]
    return "\n".join(lines)
