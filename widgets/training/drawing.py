"""A row of charts for each statistic: over the iterations for each run, and then by layer at one iteration.

The charts of a row share a scale. The backdrop is drawn once, and a small overlay for each stop of the slider.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from tensorkit.drawing.svg import WIDTH, Box, Markup, column, paragraph, shortened, tag, text_width
from tensorkit.explain.recording.layers.progress import Sample, Statistics
from tensorkit.explain.training.facts import Training, evenly
from tensorkit.explain.training.text import (
    MEANINGS,
    TITLES,
    filled,
    layer_form,
    layer_numbers,
    what_is_shown,
)
from tensorkit.explain.wording import counted

from .scales import HEIGHT, Scale, Shares, powers_for, round_step, scale_for_losses

AXIS, GAP, BY_LAYER = 54, 14, 260
HEADER, ROW = 20, HEIGHT + 26
LEFT = WIDTH - BY_LAYER  # of the charts by layer
MOST_LINES = 10  # over the iterations
MOST_DOTS = 24
SHADES = 8
MOST_MARKS = 5

Points = Iterable[tuple[float, float | None]]  # Each is an x in pixels, and a value.


class Drawing:
    def __init__(self, trainings: Sequence[Training]) -> None:
        self.trainings, self.is_pair = trainings, len(trainings) > 1
        self.width = (LEFT - AXIS) / len(trainings) - GAP  # of a chart over the iterations
        self.last = max(1, *(training.iterations - 1 for training in trainings))
        self.columns = max(1, *(len(training.layers) for training in trainings))
        self.scales = dict(self.choose_scales())
        self.statistics = list(self.scales)[1:]
        self.tops = {name: HEADER * self.is_pair + 18 + ROW * position for position, name in enumerate(self.scales)}
        self.bottom = max(self.tops.values()) + HEIGHT

    def choose_scales(self) -> Iterator[tuple[str, Scale]]:
        curves = [curve for training in self.trainings for curve in training.losses.values()]
        losses = [loss for curve in curves for _, loss in curve]
        yield "loss", scale_for_losses(losses, [loss for curve in curves for _, loss in curve[:1]])
        everything = [each for run in self.trainings for sample in run.samples for each in run.statistics(sample)]
        first = [each for run in self.trainings for each in run.statistics(run.samples[0])]
        for name in "spread", "stuck", "gradient", "update":
            if values := _known(everything, name):
                yield name, Shares(0, 1) if name == "stuck" else powers_for(values, _known(first, name))

    # Where things are

    def x_of_iteration(self, run: int, iteration: float) -> float:
        return round(AXIS + run * (self.width + GAP) + self.width * iteration / self.last, 1)

    def x_of_layer(self, position: float) -> float:
        return round(LEFT + BY_LAYER * (position + 0.5) / self.columns, 1)

    def shade(self, run: int, position: int) -> str:
        deepest = len(self.trainings[run].layers) - 1
        return f"run{run} shade{round((SHADES - 1) * position / deepest) if deepest else SHADES - 1}"

    def line(self, name: str, points: Points, style: str, has_dots: bool = False, key: str | None = None) -> Markup:
        """It breaks where a value is unknown. A nan or inf is a red dot, on a level of its own."""
        scale, top = self.scales[name], self.tops[name]
        steps, dots, broken, is_joined = [], [], [], False
        for x, value in points:
            if value is not None and math.isfinite(value):
                at = f"{x:g} {top + scale.y(value):g}"
                steps.append(f"L{at}" if is_joined else f"M{at}h0")
                dots.append(f"M{at}h0")
            elif value is not None:
                broken.append(f"M{x:g} {top + scale.y(value):g}h0")
            is_joined = value is not None and math.isfinite(value)
        paths = [(f"curve {style}", steps), (f"points {style}", dots * has_dots), ("points broken", broken)]
        return Markup("".join(tag("path", style=each, d="".join(d), data_keys=key) for each, d in paths if d))

    # What never changes

    def drawn(self, iteration: int) -> Box:
        marks = [*self.headers(), *self.frames(), *self.curves(), *self.findings(), *self.bottom_axes()]
        overlay = tag("g", self.overlay(iteration), style="at-iteration")
        charts = Box(
            WIDTH, self.bottom + 32, tag("g", *marks, overlay, *self.layer_targets(iteration), style="training")
        )
        return column([charts, paragraph(what_is_shown(self.trainings, MOST_LINES), WIDTH, "small", "muted")], gap=6)

    def headers(self) -> Iterator[Markup]:
        for run, training in enumerate(self.trainings if self.is_pair else ()):
            x = self.x_of_iteration(run, 0)
            yield tag("path", style=f"points run{run} shade5 of-run", d=f"M{x + 5:g} 8h0")
            yield tag("text", shortened(training.title, self.width - 14), style="code bold", x=x + 14, y=12)

    def frames(self) -> Iterator[Markup]:
        for name, top in self.tops.items():
            ticks = self.scales[name].ticks()
            yield tag("text", TITLES[name], style="small bold", x=AXIS, y=top - 6)
            for y, label in ticks.items():
                yield tag("text", label, style="small muted tick", x=AXIS - 5, y=top + y + 4)
            spans = [(self.x_of_iteration(run, 0), self.width) for run in range(len(self.trainings))]
            for left, width in spans + [(LEFT, BY_LAYER)] * (name != "loss"):
                yield tag("path", style="rules", d="".join(f"M{left:g} {top + y:g}h{width:g}" for y in ticks))
                area = tag("rect", style="chart", x=left, y=top, width=width, height=HEIGHT)
                say = f"{MEANINGS[name]} Click to go to an iteration."
                yield area if left == LEFT else tag("g", area, style="over-time", data_say=say)

    def curves(self) -> Iterator[Markup]:
        for run, training in enumerate(self.trainings):
            for number, curve in enumerate(training.losses.values()):
                points = [(self.x_of_iteration(run, iteration), loss) for iteration, loss in curve]
                yield self.line("loss", points, f"run{run} shade{5 - 2 * number}", has_dots=len(points) == 1)
            for name in self.statistics:
                yield from self.lines_over_time(run, name)

    def lines_over_time(self, run: int, name: str) -> Iterator[Markup]:
        training = self.trainings[run]
        layers = [pair for pair in enumerate(training.layers) if name != "stuck" or pair[1].stuck_as]
        for position, layer in evenly(layers, MOST_LINES):
            samples = [sample for sample in training.samples if layer in sample.layers]
            points = [(self.x_of_iteration(run, each.iteration), getattr(each.layers[layer], name)) for each in samples]
            yield self.line(name, points, self.shade(run, position), len(points) == 1, f"layer{position}")

    def findings(self) -> Iterator[Markup]:
        """A numbered line through the charts where each begins, and a list of them beside the loss."""
        marks = [(run, mark) for run, training in enumerate(self.trainings) for mark in training.marks]
        shown = sorted(marks, key=lambda pair: self.trainings[pair[0]].marks.index(pair[1]))[:MOST_MARKS]
        top, taken = self.tops["loss"], list[float]()
        more = f", of which {len(shown)} are shown" * (len(shown) < len(marks))
        yield tag(
            "text",
            counted(len(marks), "finding") + more if marks else "No findings",
            style="small bold",
            x=LEFT,
            y=top - 6,
        )
        for number, (run, mark) in enumerate(shown, 1):
            x, y = self.x_of_iteration(run, mark.iteration), top + 15 * number - 7
            lower = 15 * sum(abs(x - other) < 15 for other in taken)
            taken.append(x)
            beside = x + 9 if mark.iteration < self.last / 2 else x - 9
            whose = f"{self.trainings[run].title}: " * self.is_pair
            rule = tag("path", style="onset", d=self.through_charts(x))
            yield tag("g", rule, _badge(number, beside, top + 8 + lower), style="finding", data_keys=f"finding{number}")
            title = tag(
                "text", shortened(whose + mark.title, BY_LAYER - 20, "small"), style="small", x=LEFT + 20, y=y + 4
            )
            say = f"{whose}{mark.title}, first seen at iteration {mark.iteration:,}. {mark.message}"
            yield tag(
                "g", _badge(number, LEFT + 7, y), title, style="finding", data_say=say, data_keys=f"finding{number}"
            )

    def through_charts(self, x: float) -> str:
        return "".join(f"M{x:g} {top}v{HEIGHT}" for top in self.tops.values())

    def bottom_axes(self) -> Iterator[Markup]:
        y, step = self.bottom + 14, max(round(round_step(self.last, 2 if self.is_pair else 5)), 1)
        for run in range(len(self.trainings)):
            for iteration in range(0, self.last + 1, step):
                x, label = self.x_of_iteration(run, iteration), f"{iteration:,}"
                x = min(x, self.x_of_iteration(run, self.last) + 4 - text_width(label, "small") / 2)
                yield tag("text", label, style="small muted centred", x=x, y=y)
            yield tag("text", "iteration", style="small centred", x=self.x_of_iteration(run, self.last / 2), y=y + 15)
        for position in range(self.columns) if self.statistics else ():
            deepest = max(self.trainings, key=lambda training: len(training.layers))
            if position in evenly(range(self.columns), 12 if self.columns <= 12 else 5):
                label = str(1 + round(position * (deepest.layer_count - 1) / max(self.columns - 1, 1)))
                x = min(self.x_of_layer(position), WIDTH - text_width(label, "small") / 2)
                yield tag("text", label, style="small muted centred", x=x, y=y)
        if self.statistics:
            yield tag("text", "layer, from input to output", style="small centred", x=LEFT + BY_LAYER / 2, y=y + 15)

    def layer_targets(self, iteration: int) -> Iterator[Markup]:
        width = BY_LAYER / self.columns
        for position, (form, numbers) in enumerate(zip(self.forms(), self.numbers(iteration), strict=True)):
            left = self.x_of_layer(position - 0.5)
            area = "".join(f"M{left:g} {self.tops[name]}h{width:.1f}v{HEIGHT}H{left:g}z" for name in self.statistics)
            yield tag("path", style="layer", d=area, data_say=filled(form, numbers), data_keys=f"layer{position}")

    def forms(self) -> list[list[str]]:
        """For each column, the words around its numbers. With two runs, one's sentence follows the other's."""
        forms: list[list[str]] = [[""] for _ in range(self.columns if self.statistics else 0)]
        for training in self.trainings:
            for form, layer in zip(forms, training.layers, strict=False):
                first, *rest = layer_form(layer, f"In {training.title}, " * self.is_pair)
                form[-1:] = [f"{form[-1]} {first}".lstrip(), *rest]
        return forms

    # What the slider changes

    def numbers(self, iteration: int) -> list[list[str]]:
        columns: list[list[str]] = [[] for _ in range(self.columns if self.statistics else 0)]
        for training in self.trainings:
            sample = training.sample_at(iteration)
            for numbers, layer, each in zip(columns, training.layers, training.statistics(sample), strict=False):
                numbers += layer_numbers(layer, sample.iteration, each)
        return columns

    def overlay(self, iteration: int) -> Markup:
        samples = [training.sample_at(iteration) for training in self.trainings]
        marks = []
        for run, sample in enumerate(samples):
            marks.append(tag("path", style="cursor", d=self.through_charts(self.x_of_iteration(run, sample.iteration))))
            for name in self.statistics:
                marks.append(self.by_layer(run, sample, name))
        if self.statistics:
            shown = dict.fromkeys(f"{sample.iteration:,}" for sample in samples)
            words = f"By layer, at iteration{'s' * (len(shown) > 1)} {' and '.join(shown)}"
            y = self.tops[self.statistics[0]] - 6
            marks.append(tag("text", shortened(words, BY_LAYER, "small"), style="small bold", x=LEFT, y=y))
        return Markup("".join(marks))

    def by_layer(self, run: int, sample: Sample, name: str) -> Markup:
        values = [getattr(each, name) for each in self.trainings[run].statistics(sample)]
        points = [(self.x_of_layer(position), value) for position, value in enumerate(values) if value is not None]
        return self.line(name, points, f"run{run} shade5", has_dots=len(points) <= MOST_DOTS)


def _known(statistics: list[Statistics], name: str) -> list[float]:
    return [value for each in statistics if (value := getattr(each, name)) is not None]


def _badge(number: int, x: float, y: float) -> Markup:
    return Markup(
        tag("circle", cx=x, cy=y, r=7) + tag("text", str(number), style="small centred numeral", x=x, y=y + 4)
    )
