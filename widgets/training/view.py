"""`TrainingView(report)`"""

import sys

from tensorkit.drawing.still import Frame
from tensorkit.explain.diagnosis.report import Report
from tensorkit.explain.training.facts import Training, stops_of, training_of
from tensorkit.explain.training.text import iteration_text, summary
from tensorkit.explain.wording import kind_of

from ..argument_names import titles_of
from ..diagnosis import magic
from ..panels import PictureWithPanel
from .drawing import Drawing

HOW = "Train inside `with explain.diagnose() as report:`, or in a cell that begins with `%%diagnose report`."


class TrainingView(PictureWithPanel):
    """The loss of a diagnosed run, and each layer's activations, gradient and update.

        with explain.diagnose() as report:
            train(model)
        TrainingView(report)

    `TrainingView(a, b)` puts two runs side by side on the same scales. `TrainingView()` shows the latest `%%diagnose`.
    """

    _stylesheets = ("training.css",)

    def __init__(self, *reports: Report) -> None:
        titles = titles_of(sys._getframe(1), "TrainingView", reports, "run") or ["%%diagnose"]
        if len(reports) > 2:
            raise ValueError(f"TrainingView shows one run, or two side by side, not {len(reports)}.")
        trainings = [_training(title, each) for title, each in zip(titles, reports or [_latest()], strict=True)]
        super().__init__()
        drawing, stops = Drawing(trainings), stops_of(trainings)
        self._panel = {
            "kind": "iterations",
            "last": drawing.last,
            "forms": drawing.forms(),
            "stops": [_stop(drawing, iteration) for iteration in stops],
        }
        self._show([Frame(drawing.drawn(stops[0]), iteration_text(trainings, stops[0]))], text=summary(trainings))


def _latest() -> Report:
    if magic.latest_report is None:
        raise TypeError(f"TrainingView needs a report, and no %%diagnose cell has run. {HOW}")
    return magic.latest_report


def _training(title: str, report: object) -> Training:
    if not isinstance(report, Report):
        raise TypeError(f"TrainingView takes the report of a diagnosis, not {kind_of(report)}. {HOW}")
    findings = [(each.kind.replace("-", " ").capitalize(), each.message, each.update) for each in report.findings]
    if not report._run.progress.samples:
        raise ValueError(f"There is no training to show: {title} saw no backward pass finish. {HOW}")
    return training_of(title, report._run, findings)


def _stop(drawing: Drawing, iteration: int) -> dict[str, object]:
    return {
        "iteration": iteration,
        "overlay": str(drawing.overlay(iteration)),
        "sentence": iteration_text(drawing.trainings, iteration),
        "numbers": [" ".join(numbers) for numbers in drawing.numbers(iteration)],
    }
