"""What TrainingView shows of a run: bounded selections from its recording."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from ..recording.layers.progress import Progress, Sample, Statistics, WeightLayer
from ..recording.places import Place
from ..recording.run import Run

MOST_LAYERS = 60
MOST_LOSSES = 3
MOST_READINGS = 2000  # Layers times stops of the slider.

Item = TypeVar("Item")


class Mark(NamedTuple):
    """A finding, and the iteration at which it begins."""

    title: str
    message: str
    iteration: int


@dataclass(frozen=True)
class Training:
    title: str
    iterations: int
    losses: dict[Place, list[tuple[float, float]]]  # For each line that calls backward: iterations with their losses.
    layers: list[WeightLayer]  # Those that are shown,
    layer_count: int  # of so many.
    has_more_layers: bool  # Than were measured.
    samples: list[Sample]
    marks: list[Mark]

    def sample_at(self, iteration: int) -> Sample:
        """The latest that is not after it."""
        position = bisect.bisect_right(self.samples, iteration, key=lambda sample: sample.iteration)
        return self.samples[max(position - 1, 0)]

    def statistics(self, sample: Sample) -> list[Statistics]:
        return [sample.layers.get(layer) or Statistics() for layer in self.layers]


def training_of(title: str, run: Run, findings: Sequence[tuple[str, str, int]]) -> Training:
    """Each of the `findings` is a title, a message, and the number of updates before its first sign."""
    progress = run.progress
    measured = {layer for sample in progress.samples for layer in sample.layers}
    layers = [layer for layer in progress.layers if layer in measured]
    return Training(
        title=title,
        iterations=progress.iterations,
        losses=_losses(run),
        layers=evenly(layers, MOST_LAYERS),
        layer_count=len(layers),
        has_more_layers=progress.has_more_layers,
        samples=progress.samples,
        marks=[Mark(name, message, _iteration_after(update, run)) for name, message, update in findings],
    )


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, with the first and the last among them."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]


def stops_of(trainings: Sequence[Training]) -> list[int]:
    """The iterations that the slider stops at."""
    measured = sorted({sample.iteration for training in trainings for sample in training.samples})
    layers = sum(len(training.layers) for training in trainings)
    stops = set(evenly(measured, MOST_READINGS // max(layers, 50)))
    for training in trainings:
        for mark in training.marks:
            stops.add(measured[min(bisect.bisect_left(measured, mark.iteration), len(measured) - 1)])
    return sorted(stops)


def _losses(run: Run) -> dict[Place, list[tuple[float, float]]]:
    progress = run.progress
    places = [place for place in progress.lines if place in run.losses and run.losses[place].count]
    places = [place for place in places if progress.lines[place].fills_grad] or places
    longest = sorted(places, key=lambda place: -run.losses[place].count)[:MOST_LOSSES]
    return {place: _curve(run, progress, place) for place in places if place in longest}


def _curve(run: Run, progress: Progress, place: Place) -> list[tuple[float, float]]:
    series, line = run.losses[place], progress.lines[place]
    # A run that was ended early has one more loss than backward passes.
    pace = max((line.last - line.first) / max(series.count - 1, 1), 1)
    points = {line.first + number * series.stride * pace: loss for number, loss in enumerate(series.points)}
    points[line.first + (series.count - 1) * pace] = series.last
    points |= {sample.iteration: sample.losses[place] for sample in progress.samples if place in sample.losses}
    return sorted(point for point in points.items() if point[0] <= line.last + 0.5)


def _iteration_after(updates: int, run: Run) -> int:
    """The first iteration that had so many updates before it. Between samples, updates are taken to come evenly."""
    known = {run.updates: run.progress.iterations}
    known |= {sample.updates: sample.iteration for sample in reversed(run.progress.samples)}
    counts = sorted(known)
    iteration = np.interp(updates, counts, [known[count] for count in counts])
    return min(round(float(iteration)), run.progress.iterations - 1)
