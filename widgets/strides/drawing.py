"""The drawing of a StrideExplorer: the code, the tensor, its walk through the storage, and the verdict on a view."""

import math
from collections.abc import Callable, Collection
from itertools import pairwise

from tensorkit.drawing.grids import Behavior, ellipsis, grid, hue, name_tag
from tensorkit.drawing.svg import WIDTH, Box, Markup, column, flow, framed, paragraph, place, tag, text_width
from tensorkit.explain.inspect.footprints import Index
from tensorkit.explain.inspect.values import Cell, Sample
from tensorkit.explain.strides import text as stride_text
from tensorkit.explain.strides.text import Verdict
from tensorkit.explain.strides.view_steps import State
from tensorkit.explain.wording import counted, listed, subscripted

ROOM = WIDTH - 20
MOST_READS, MOST_LANES, MOST_LOCATIONS = 64, 10, 32
LANE_HEIGHT, RADIUS, GAP_WIDTH = 25, 9, 14

Read = tuple[Index, int]


def draw_strides(
    state: State, names: tuple[str, str], values: Sample, text_at: Callable[[int], str], verdict: Verdict
) -> Box:
    """`names` are those of the learner's tensor and of the present one. `text_at` gives the value in a location."""
    code = stride_text.code_lines(state, *names)
    parts = [
        column([paragraph(line, WIDTH, "code", style) for line, style in zip(code, ("bold", "muted"), strict=False)]),
        _tensor(state, names[1], values),
        _Walk(state, names[1], text_at).draw(),
        _verdict(verdict),
    ]
    return column(parts[not state.steps :], gap=12)


def _tensor(state: State, name: str, values: Sample) -> Box:
    seen = set()

    def behave(each: Cell) -> Behavior:
        location = state.location_of(each.index)
        style = "ghost" if location in seen else ""
        seen.add(location)
        return Behavior((f"slot{location}",), stride_text.reading(state, name, each.index), style=style)

    shape, strides, offset = state.geometry
    lines = [f"shape   {shape}", f"strides {strides}", f"offset  {offset}", stride_text.formula(state)]
    if not values.is_whole:
        lines.append(f"{values.drawn} of {math.prod(shape):,} elements are drawn")
    facts = column([paragraph(line, WIDTH, "code", "muted") for line in lines])
    return column([name_tag(name, hue(0)), flow([grid(values, hue(0), behave), facts], gap=24, leading=8)], gap=6)


def _verdict(verdict: Verdict) -> Box:
    lines = [paragraph(verdict.headline, ROOM, "code", "bold"), paragraph(verdict.reason, ROOM)]
    return framed(column(lines, gap=2), "possible" if verdict.is_possible else "impossible", least_width=WIDTH)


class _Walk:
    """The storage on one line, and under it the row-major order. It starts a new lane whenever it cannot go forward."""

    def __init__(self, state: State, name: str, text_at: Callable[[int], str]) -> None:
        self.state, self.name, self.text_at = state, name, text_at
        self.reads: list[Read] = []
        self.locations: set[int] = set()
        is_small = state.length <= MOST_LOCATIONS and self._fits(range(state.length))
        for read in stride_text.reading_order(state, MOST_READS):
            if _lanes([*self.reads, read])[-1] >= MOST_LANES or not (
                is_small or self._fits({*self.locations, read[1]})
            ):
                break
            self.reads.append(read)
            self.locations.add(read[1])
        for location in range(
            min(state.length, MOST_LOCATIONS)
        ):  # Any room that is left goes to locations that are not read.
            if is_small or self._fits({*self.locations, location}):
                self.locations.add(location)

    def _layout(self, locations: Collection[int], pitch: float | None = None) -> tuple[dict[int, float], float, float]:
        """The left edge of each location, the distance from one to the next, and the width of them all."""
        words = [each for location in locations for each in (self.text_at(location), str(location))]
        pitch = pitch or max([24, *(text_width(each, "small") + 7 for each in words)])
        lefts, x, expected = {}, 0.0, 0
        for location in sorted(locations):
            lefts[location] = x + GAP_WIDTH * (location > expected)
            x, expected = lefts[location] + pitch, location + 1
        return lefts, pitch, x + GAP_WIDTH * (expected < self.state.length)

    def _fits(self, locations: Collection[int]) -> bool:
        return self._layout(locations)[2] <= ROOM

    def draw(self) -> Box:
        _, tight, width = self._layout(self.locations)
        roomy = min(tight * 1.2 + 20, tight + (ROOM - width) / max(1, len(self.locations)))
        lefts, pitch, _ = self._layout(self.locations, math.floor(roomy * 10) / 10)
        font = "code" if pitch >= tight * 1.2 else "small"
        pieces = [(self._location(location, pitch - 2, font), left, 0.0) for location, left in lefts.items()]
        gaps = [left - GAP_WIDTH for location, left in lefts.items() if location and location - 1 not in lefts]
        if lefts and max(lefts) < self.state.length - 1:
            gaps.append(max(lefts.values()) + pitch)
        pieces += [(ellipsis(GAP_WIDTH), left - 1, 0.0) for left in gaps]
        pieces.append((self._path({location: left + pitch / 2 - 1 for location, left in lefts.items()}), 0, 44))
        return framed(column([place(pieces), paragraph(self._caption(), ROOM, "prose", "muted")], 4), least_width=WIDTH)

    def _location(self, location: int, width: float, font: str) -> Box:
        readers = [subscripted(self.name, index) for index, at in self.reads if at == location]
        if len(self.reads) == math.prod(self.state.geometry.shape):
            readers_text = (
                f"{self.name} reads it as {listed(readers)}." if readers else f"{self.name} does not read it."
            )
        else:
            readers_text = f"Among the readings drawn, it is {listed(readers) or 'not read'}."
        box = tag("rect", width=width, height=24, rx=3)
        value = tag("text", self.text_at(location), style=font, x=width / 2, y=16)
        say = f"Location {location} holds {self.text_at(location)}".rstrip(".") + f". {readers_text}"
        drawn = tag("g", box, value, style="cell slot", data_keys=f"slot{location}", data_say=say)
        return Box(width, 40, drawn).overlaid(
            tag("text", str(location), style="small muted centred", x=width / 2, y=37)
        )

    def _path(self, centers: dict[int, float]) -> Box:
        lanes = _lanes(self.reads)
        points = [
            (centers[location], RADIUS + 2 + lane * LANE_HEIGHT)
            for (_, location), lane in zip(self.reads, lanes, strict=True)
        ]
        lines, stops = [], []
        for (x0, y0), (x1, y1) in pairwise(points):
            if y0 == y1:
                lines.append(tag("path", style="shaft", d=f"M{x0:g} {y0}H{x1:g}"))
                lines.append(tag("path", style="solid", d=f"M{x1 - RADIUS:g} {y1}l-5 -3v6z"))
            else:
                lines.append(tag("path", style="shaft dotted", d=f"M{x0:g} {y0}V{(y0 + y1) / 2:g}H{x1:g}V{y1}"))
        for number, ((index, location), (x, y)) in enumerate(zip(self.reads, points, strict=True), start=1):
            disc = tag("rect", x=x - RADIUS, y=y - RADIUS, width=2 * RADIUS, height=2 * RADIUS, rx=RADIUS)
            label = tag("text", str(number), style="small centred", x=x, y=y + 4)
            say = stride_text.reading(self.state, self.name, index)
            stops.append(tag("g", disc, label, style="stop", data_keys=f"slot{location}", data_say=say))
        drawn = tag("g", *lines, *stops, style=hue(0)) if points else Markup()
        return Box(0, (lanes[-1] + 1) * LANE_HEIGHT if lanes else 0, drawn)

    def _caption(self) -> str:
        count = math.prod(self.state.geometry.shape)
        storage = (
            f"{'New storage' if self.state.copied_from else 'Storage'} of {counted(self.state.length, 'location')}"
        )
        if len(self.locations) < self.state.length:
            storage += f", {len(self.locations)} of them drawn"
        which = "" if len(self.reads) == count else f"the first {len(self.reads)} elements of "
        return f"{storage}. The circles number {which}{self.name} in row-major order." if count else f"{storage}."


def _lanes(reads: list[Read]) -> list[int]:
    lanes = [0] if reads else []
    for (_, before), (_, location) in pairwise(reads):
        lanes.append(lanes[-1] + (location <= before))
    return lanes
