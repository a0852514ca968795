"""The links, the arithmetic and the derivatives of each element that is drawn."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..inspect.footprints import shares_memory
from ..wording import listed, subscripted
from .arithmetic import Calculator
from .capture import Capture, Given
from .excerpts import kept_indices
from .facts import OperationFacts, Origin, Place
from .gradients import Backward
from .links import Links, is_affordable, needed_steps
from .tape import Snapshot, Step
from .windows import Window, is_inside, window_of

MOST_SOURCES = 1200  # With more elements than this in the inputs, only the drawn ones are followed.
MOST_REACHED = 40_000  # Elements of the results.
FEWEST_CELLS = 100
TOO_BIG = (
    "The links are not shown, because tensors of this size would take too long to follow. Try a slice of the input."
)


class Tracer:
    def __init__(self, capture: Capture, inputs: Sequence[Given], results: Sequence[Any]) -> None:
        self.capture = capture
        self.slots: list[Any] = [*(given.slot for given in inputs), *map(capture.slots.get, results)]
        self._inputs = [given.before for given in inputs if given.before]
        self._results = [capture.shadow.read(result) for result in results]
        wanted = [*self._results, *(snapshot for _, snapshot in capture.escapes)]
        self._steps = needed_steps(capture.steps, wanted, capture.shadow.count)

    def traced(self, facts: OperationFacts, backward: Backward | None) -> OperationFacts:
        size = sum(each.ids.size for each in self._inputs)
        follows_all = size <= MOST_SOURCES and is_affordable(self._steps, size)
        if not follows_all and not is_affordable(self._steps, sum(len(each.drawn) for each in facts.inputs)):
            facts = _with_fewer_cells(facts)
            if not is_affordable(self._steps, sum(len(each.drawn) for each in facts.inputs)):
                return replace(facts, no_links=TOO_BIG)
        sources: dict[int, Place] = {}
        for at, (tensor, snapshot) in enumerate(zip(facts.inputs, self._inputs, strict=True)):
            for index in np.ndindex(tensor.shape) if follows_all else tensor.drawn:
                sources[int(snapshot.ids[index])] = at, index
        links = Links(self.capture.library, self._steps, np.array(list(sources), np.int64), self.capture.shadow.count)
        if sum(links.is_reached(result.ids).sum() for result in self._results) > MOST_REACHED:
            return replace(facts, no_links=TOO_BIG)
        origins = self._origins(facts, links, sources)
        if backward:
            origins = {place: self._with_derivatives(place, origin, backward) for place, origin in origins.items()}
        facts = replace(
            facts,
            origins=origins,
            reach=self._reach(facts, links, list(sources.values())),
            follows_all=len(sources) == size,
            doubts=(*self._escapes(links), *links.doubts, *self._overlaps()),
        )
        for step in self._steps:
            facts = self._with_window(facts, step)
        return facts

    def _origins(self, facts: OperationFacts, links: Links, sources: dict[int, Place]) -> dict[Place, Origin]:
        names = {number: subscripted(facts.tensors[at].name, index) for number, (at, index) in sources.items()}
        calculator = Calculator(self.capture.shadow, links, names.get)
        places = list(sources.values())
        origins = {}
        for at, snapshot in enumerate(self._results, start=len(self._inputs)):
            drawn = facts.tensors[at].drawn
            ids = np.array([snapshot.ids[index] for index in drawn], np.int64)
            for index, element, reached, as_value in zip(drawn, ids.tolist(), *links.behind(ids), strict=True):
                values = tuple(places[column] for column in np.flatnonzero(as_value).tolist())
                choosers = tuple(places[column] for column in np.flatnonzero(reached & ~as_value).tolist())
                arithmetic = calculator.arithmetic(element) if values else None
                if arithmetic and arithmetic.copy_of is not None:
                    origins[at, index] = Origin(values, choosers, copy_of=sources[arithmetic.copy_of])
                else:
                    origins[at, index] = Origin(values, choosers, arithmetic=arithmetic)
        return origins

    def _reach(self, facts: OperationFacts, links: Links, places: list[Place]) -> dict[Place, tuple[Place, ...]]:
        """For each drawn element of an input, every element of the results that it reaches, drawn or not."""
        reach: dict[Place, tuple[Place, ...]] = {}
        for at, tensor in enumerate(facts.inputs):
            reach |= dict.fromkeys(((at, index) for index in tensor.drawn), ())
        for at, snapshot in enumerate(self._results, start=len(self._inputs)):
            is_reached = links.is_reached(snapshot.ids).reshape(snapshot.ids.shape)
            targets = [(at, tuple(index)) for index in np.argwhere(is_reached).tolist()]
            reached, _ = links.behind(snapshot.ids[is_reached])
            for place, column in zip(places, reached.T, strict=True):
                if place in reach:
                    reach[place] += tuple(targets[row] for row in np.flatnonzero(column).tolist())
        return reach

    def _with_derivatives(self, place: Place, origin: Origin, backward: Backward) -> Origin:
        number = place[0] - len(self._inputs)
        if not backward.results[number].requires_grad:
            return origin
        position = int(np.ravel_multi_index(place[1], self._results[number].ids.shape))
        found = backward.derivatives(number, position) if origin.values else {}
        rows = [found.get(slot) for slot in self.slots]
        derivatives = {}
        for at, index in origin.values:
            if self.slots[at] in backward.gradients:
                derivatives[at, index] = 0.0 if (row := rows[at]) is None else float(row[index])
        return replace(origin, derivatives=derivatives)

    def _escapes(self, links: Links) -> list[str]:
        ways = list(
            dict.fromkeys(way for way, snapshot in self.capture.escapes if links.is_reached(snapshot.ids).any())
        )
        if not ways:
            return []
        return [
            f"Links may be missing: values left the tensors through {listed(ways)}, and were not followed from there."
        ]

    def _overlaps(self) -> list[str]:
        """Each input is copied by itself, so a write to one does not show in another that shares its memory."""
        given = list(self.capture.given.values())
        for written in filter(self.capture.was_written, given):
            if any(other is not written and shares_memory(other.original, written.original) for other in given):
                return ["Your real result may differ: it writes to an input that shares memory with another."]
        return []

    def _with_window(self, facts: OperationFacts, step: Step) -> OperationFacts:
        window = window_of(step)
        at = self._input_number(step.operands[0]) if window else None
        if not window or at is None or facts.tensors[at].window:
            return facts
        shape, made = facts.tensors[at].shape, step.made[0].ids.shape
        if not all(result.shape == made for result in facts.results):
            return facts
        weight = self._input_number(step.operands[1]) if window.kind == "conv" else None
        origins = {}
        for place, origin in facts.origins.items():
            under = {spot for spot in window.covers(place[1]) if is_inside(spot, shape)}
            linked = {index[-len(window.size) :] for tensor, index in origin.values if tensor == at}
            if not (linked == under if facts.follows_all and place[0] == len(self._inputs) else linked <= under):
                return facts
            origins[place] = _with_padding(origin, window, place, (at, shape), weight)
        tensors = [replace(each, window=window) if number == at else each for number, each in enumerate(facts.tensors)]
        return replace(facts, tensors=tuple(tensors), origins=origins)

    def _input_number(self, operand: Snapshot) -> int | None:
        return next((at for at, each in enumerate(self._inputs) if np.array_equal(each.ids, operand.ids)), None)


def _with_padding(origin: Origin, window: Window, place: Place, image: Place, weight: int | None) -> Origin:
    """`image` is the number and the shape of the input that the window slides over."""
    (at, shape), dims = image, len(window.size)
    channels = dict.fromkeys(index[:-dims] for tensor, index in origin.values if tensor == at)
    kernels = dict.fromkeys(index[:-dims] for tensor, index in origin.values if tensor == weight)
    padding, idle = [], []
    for spot, in_kernel in zip(window.covers(place[1]), np.ndindex(window.size), strict=True):
        if window.is_padding(spot, shape):
            padding += [(at, (*channel, *spot)) for channel in channels]
            idle += [(weight, (*kernel, *in_kernel)) for kernel in kernels if weight is not None]
    return replace(origin, padding=tuple(padding), idle_weights=tuple(idle))


def _with_fewer_cells(facts: OperationFacts) -> OperationFacts:
    kept = kept_indices([tensor.shape for tensor in facts.tensors], FEWEST_CELLS)
    return replace(facts, tensors=tuple(replace(each, kept=k) for each, k in zip(facts.tensors, kept, strict=True)))
