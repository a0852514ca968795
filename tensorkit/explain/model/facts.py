"""What one forward pass did, as plain data. Nothing here holds a tensor or a module."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...hints import Shape
from .axes.factors import Dims
from .numbers import Numbers


class Line(NamedTuple):
    place: str  # Such as "Cell In[3], line 7".
    code: str


@dataclass(eq=False)
class Weight:
    """A parameter. Tied weights are one of these, with several names."""

    names: list[str]
    shape: Shape | None  # None in a lazy layer that has not run.
    requires_grad: bool
    uses: list[Step] = field(default_factory=list)

    @property
    def size(self) -> int:
        return 0 if self.shape is None else math.prod(self.shape)


@dataclass(eq=False, repr=False)
class TensorFacts:
    """What a tensor held between two writes. One that is "outside" was neither passed in nor seen to be made."""

    shape: Shape
    dtype: str
    device: str
    dims: Dims
    numbers: Numbers | None
    role: Literal["result", "input", "parameter", "buffer", "outside"] = "result"
    name: str = ""
    maker: Step | None = None
    weight: Weight | None = None
    uses: list[Step] = field(default_factory=list)

    @property
    def is_stored(self) -> bool:
        return self.role not in ("result", "input")

    @property
    def has_nan(self) -> bool:
        return bool(self.numbers and self.numbers.nans)


@dataclass(eq=False, repr=False)
class Step:
    """An operation. They are numbered from 0, in the order in which they ran."""

    number: int
    name: str
    call: Call
    line: Line | None
    inputs: list[TensorFacts]
    outputs: list[TensorFacts] = field(default_factory=list)
    code: str = ""  # The call with all its arguments: "softmax(·, dim=-1)".
    caption: str = ""  # The same, as short as a box needs it.
    reading: str = ""  # What Python got from `item()` or `if`.
    is_in_place: bool = False

    @property
    def label(self) -> str:
        """The learner knows the operation inside a built-in layer by that layer's name."""
        return self.call.label if self.call.is_layer or self.name == "raise" else self.name.strip("_")


@dataclass(eq=False, repr=False)
class Call:
    """A call of a module, or of the function that was given in a model's place."""

    kind: str
    name: str  # Within the module that calls it.
    path: str  # As `named_modules` has it.
    parent: Call | None
    line: Line | None
    inputs: list[TensorFacts]
    is_layer: bool = False  # It is built in, and has no modules inside.
    settings: str = ""
    training: bool | None = None
    weights: dict[str, Weight] = field(default_factory=dict)  # Its children's too.
    calls: list[Call] = field(default_factory=list)  # All the calls of this same module.
    children: list[Call | Step] = field(default_factory=list)
    outputs: list[TensorFacts] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"layer {self.path} ({self.kind})" if self.path.isdigit() else self.path or self.kind

    def walk(self) -> Iterator[Call]:
        yield self
        for child in self.children:
            if isinstance(child, Call):
                yield from child.walk()


@dataclass
class Failure:
    step: Step
    error: str  # Its type, and the first line of its message.
    sentences: list[str]  # What clashes, and where each side came from.
    sources: list[Step]  # The operations that those sentences name.


@dataclass(repr=False)
class ModelFacts:
    root: Call
    steps: list[Step]
    inputs: list[TensorFacts]
    outputs: list[tuple[str, TensorFacts]]
    failure: Failure | None
    notes: list[str]  # What could not be recorded.
