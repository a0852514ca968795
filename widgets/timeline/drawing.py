"""Timelines as stacked areas, side by side on one scale."""

import itertools
from typing import TypeVar

from tensorkit.drawing.svg import (
    WIDTH,
    Box,
    Markup,
    column,
    flow,
    paragraph,
    place,
    row,
    shortened,
    tag,
    text,
    text_width,
)
from tensorkit.explain.timeline.blocks import Kind
from tensorkit.explain.timeline.following import Timeline
from tensorkit.explain.timeline.text import MEANINGS, UNITS, in_units, snapshot_text, what_is_counted
from tensorkit.explain.wording import counted

AXIS, GAP, HEIGHT, HEADROOM, STRIP = 68, 16, 220, 18, 18
STEP_SHARE = 0.3  # The most width that steps take, as a share of what everything else takes.
LEAST_TARGET = 5  # pixels, for the pointer and the arrow keys

Value = TypeVar("Value")

ABBREVIATIONS = {"forward": "fwd", "backward": "bwd"}
HUES = {
    Kind.PARAMETERS: "hue0",
    Kind.GRADIENTS: "hue3",
    Kind.OPTIMIZER_STATE: "hue2",
    Kind.SAVED_ACTIVATIONS: "hue5",
    Kind.THE_REST: "hue7",
}


def draw(timelines: dict[str, Timeline]) -> Box:
    """The keys are the titles. One timeline needs none."""
    top = max(max(timeline.peak.total for timeline in timelines.values()), 4)
    width = (WIDTH - AXIS - GAP * (len(timelines) - 1)) / len(timelines)
    charts = [_Chart(timeline, width, top).drawn() for timeline in timelines.values()]
    parts = [_legend(), row([_axis(top), row(charts, GAP)])]
    if len(timelines) > 1:
        titles = [Box(width, 16, text(shortened(name, width), style="bold").markup) for name in timelines]
        parts.insert(1, place([(row(titles, GAP), AXIS, 4)]))
    whole = column([*parts, paragraph(what_is_counted(list(timelines.values())), WIDTH, "small", "muted")], gap=8)
    return Box(whole.width, whole.height, tag("g", whole.markup, style="timeline"))


def _legend() -> Box:
    entries = []
    for kind in Kind:
        swatch = Box(12, 12, tag("path", style=f"stacked {HUES[kind]}", d="M0 0h12v12h-12z", data_keys=kind.name))
        entry = row([swatch, text(kind.words, "small")], gap=5, align=0.5)
        entries.append(Box(entry.width, 14, tag("g", entry.markup, data_say=MEANINGS[kind], data_keys=kind.name)))
    return place([(flow(entries, WIDTH - AXIS, gap=14), AXIS, 0)])


def _ticks(top: int) -> range:
    """Round numbers of bytes, in the unit that suits `top`."""
    unit = next((size for _, size in UNITS if top >= 4 * size), 1)
    steps = (unit * digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return range(0, top + 1, next(step for step in steps if top < 6 * step))


def _y(nbytes: int, top: int) -> float:
    return round(HEADROOM + HEIGHT * (1 - nbytes / top), 1)


def _axis(top: int) -> Box:
    labels = []
    for tick in _ticks(top):
        words = in_units(tick).replace("bytes", "B") if tick else "0"
        labels.append(tag("text", words, style="small muted timeline-tick", x=AXIS - 6, y=_y(tick, top) + 4))
    return Box(AXIS, HEADROOM + HEIGHT, Markup("".join(labels)))


class _Chart:
    def __init__(self, timeline: Timeline, width: float, top: int) -> None:
        self.timeline, self.width, self.top = timeline, width, top
        is_ending_shown = timeline.snapshots[-1].number == timeline.ending.number
        self.snapshots = timeline.snapshots + [timeline.ending] * (not is_ending_shown)
        self.edges = self.column_edges()

    def column_edges(self) -> list[float]:
        """An optimizer makes many small operations, which would crowd out the rest. So their columns are narrower."""
        is_step = [snapshot.moment.phase == "step" for snapshot in self.snapshots]
        narrow = min(1, STEP_SHARE * is_step.count(False) / max(is_step.count(True), 1))
        edges = [0.0, *itertools.accumulate(narrow if each else 1 for each in is_step)]
        return [round(self.width * edge / edges[-1], 1) for edge in edges]

    def middle(self, position: int) -> float:
        return round((self.edges[position] + self.edges[position + 1]) / 2, 1)

    def drawn(self) -> Box:
        lines = "".join(f"M0 {_y(tick, self.top):g}H{self.width:g}" for tick in _ticks(self.top))
        marks = [tag("path", style="timeline-grid", d=lines), *self.bands(), self.peak(), *self.targets()]
        area = Box(self.width, HEADROOM + HEIGHT).overlaid(*marks)
        return column([area, self.phases(), paragraph(self.caption(), self.width, "small", "muted")], gap=3)

    def bands(self) -> list[Markup]:
        bands = []
        for kind in Kind:
            if any(snapshot.sizes[kind] for snapshot in self.snapshots):
                upper, lower = self.levels(kind + 1), self.levels(kind)
                there = "".join(f"V{y:g}H{right:g}" for y, _, right in upper)
                back = "".join(f"V{y:g}H{left:g}" for y, left, _ in reversed(lower))
                outline = f"M0 {upper[0][0]:g}{there}{back}z"
                bands.append(tag("path", style=f"stacked {HUES[kind]}", d=outline, data_keys=kind.name))
        return bands

    def levels(self, kinds: int) -> list[tuple[float, float, float]]:
        """The top of the first few kinds, as flat steps: each a height, a left end and a right end."""
        heights = [_y(sum(snapshot.sizes[:kinds]), self.top) for snapshot in self.snapshots]
        return [(y, self.edges[start], self.edges[stop]) for y, start, stop in _runs(heights)]

    def peak(self) -> Markup:
        peak = self.timeline.peak
        y, words = _y(peak.total, self.top), f"peak {in_units(peak.total)}"
        half = text_width(words, "small") / 2
        x = min(max(self.middle(self.snapshots.index(peak)), half), self.width - half)
        line = tag("path", style="peak-mark", d=f"M0 {y:g}H{self.width:g}")
        return Markup(line + tag("text", words, style="small bold centred", x=x, y=y - 5))

    def targets(self) -> list[Markup]:
        """Where columns are too narrow to point at, neighbors share a target, which tells of the fullest."""
        targets, start = [], 0
        for stop in range(1, len(self.edges)):
            if self.edges[stop] - self.edges[start] >= LEAST_TARGET or stop == len(self.snapshots):
                targets.append(self.target(range(start, stop)))
                start = stop
        return targets

    def target(self, group: range) -> Markup:
        position = max(group, key=lambda each: self.snapshots[each].total)
        left, right = self.edges[group.start], self.edges[group.stop]
        area = tag("path", d=f"M{left:g} {HEADROOM}H{right:g}v{HEIGHT}H{left:g}z")
        rule = tag("path", style="now", d=f"M{self.middle(position):g} {HEADROOM}v{HEIGHT}")
        return tag("g", area, rule, style="moment", data_say=snapshot_text(self.snapshots[position]))

    def phases(self) -> Box:
        if self.timeline.stride > 1 and self.timeline.phase_changes * 6 > len(self.snapshots):
            return Box(0, 0)  # They change faster than the columns do.
        marks = []
        for phase, start, stop in _runs([snapshot.moment.phase for snapshot in self.snapshots]):
            left, width = self.edges[start], self.edges[stop] - self.edges[start]
            if phase:
                marks.append(tag("rect", style=f"phase {phase}", x=left, width=max(width - 1, 0.5), height=STRIP))
            label = phase if text_width(phase, "small") <= width else ABBREVIATIONS.get(phase, "")
            if label and text_width(label, "small") <= width:
                marks.append(tag("text", label, style="small centred", x=left + width / 2, y=13))
        return Box(self.width, STRIP).overlaid(*marks)

    def caption(self) -> str:
        timeline = self.timeline
        words = counted(timeline.operations, "operation")
        if timeline.passes > 1:
            words += f", {timeline.passes:,} backward passes"
        return words + (f". Each column is the fullest of {timeline.stride:,}." if timeline.stride > 1 else " →")


def _runs(values: list[Value]) -> list[tuple[Value, int, int]]:
    """Each stretch of equal values, with where it starts and stops."""
    runs, start = [], 0
    for value, equals in itertools.groupby(values):
        stop = start + len(list(equals))
        runs.append((value, start, stop))
        start = stop
    return runs
