"""The statistics as plain data of bounded size. A layer is a weight, with what the forward pass computes from it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ....hints import Shape
from ..places import NOWHERE, Place

MOST_SAMPLES = 96
MOST_LAYERS = 500


@dataclass(eq=False)
class WeightLayer:
    shape: Shape
    place: Place = NOWHERE  # The learner's line that first used the weight.
    name: str = ""
    output: str = ""  # The operation whose result is measured: the activation function, if the layer has one.
    stuck_as: str = ""  # "dead" after a ReLU, "saturated" after tanh or sigmoid.


@dataclass(slots=True)
class Statistics:
    """One layer at one iteration. What could not be measured is None."""

    spread: float | None = None  # The standard deviation of all its activations.
    stuck: float | None = None  # The share of its units that are dead, or of its activations that are saturated.
    gradient: float | None = None  # The root mean square, straight after the backward pass.
    update: float | None = None  # The norm of the change that followed, over the norm of the weight.


@dataclass(eq=False)
class Sample:
    iteration: int
    updates: int  # How many came before it.
    losses: dict[Place, float] = field(default_factory=dict)
    layers: dict[WeightLayer, Statistics] = field(default_factory=dict)


@dataclass
class BackwardLine:
    """A line that starts backward passes."""

    fills_grad: bool  # False for autograd.grad.
    first: int  # iteration
    last: int


@dataclass
class Progress:
    """An iteration ends when a line that has started a backward pass in it starts another."""

    iterations: int = 0
    lines: dict[Place, BackwardLine] = field(default_factory=dict)
    layers: list[WeightLayer] = field(default_factory=list)  # In the order of their first use.
    samples: list[Sample] = field(default_factory=list)
    has_more_layers: bool = False

    def add(self, sample: Sample) -> None:
        """When there are too many, drop the one whose neighbors are closest together."""
        samples = self.samples
        samples.append(sample)
        if len(samples) > MOST_SAMPLES:
            del samples[min(range(1, MOST_SAMPLES), key=lambda i: samples[i + 1].iteration - samples[i - 1].iteration)]
