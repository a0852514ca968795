"""The widget under a `%%trace` cell: one frame for each step."""

import json
from collections.abc import Sequence
from itertools import chain

from tensorkit.drawing.still import Frame
from tensorkit.drawing.svg import column, text
from tensorkit.explain.tracing.steps import Step
from tensorkit.explain.tracing.scenes import Scene
from tensorkit.explain.wording import counted

from ..picture import Picture
from .drawing import badge_of, draw_listing, draw_scene, omissions

MOST_BYTES = 1_300_000  # Of frames. With the still picture and the text, the output stays under 2 MB.
MOST_TOLD = 40  # Steps in the text form.


class TraceView(Picture):
    """Steps through the `lines` of a cell. `opening` is how things stood before the first step."""

    _stylesheets = ("trace.css",)

    def __init__(self, lines: Sequence[str], steps: Sequence[Step], opening: Scene) -> None:
        super().__init__()
        self._lines, self._steps, self._opening = lines, steps, opening
        frames = self._frames() or [
            Frame(text("There are no steps.", "prose", "muted"), "The cell has no code to run.")
        ]
        self._show(frames, _plain_text(lines, steps), start=-1 if steps and steps[-1].has_raised else 0)
        self._still = frames[-1]  # With no stepper, the end tells the most: every line has its badge.
        things = [thing for step in steps[-1:] for shelf in step._scene.shelves for thing in shelf.things]
        self._watch({name: None for thing in things if thing.role == "named" for name in thing.names})

    def _frames(self) -> list[Frame]:
        """As many steps as fit: the last, then each line's first turns before any line's later ones."""
        steps, drawn, size = self._steps, {}, 0
        hues: dict[str, str] = {}
        for position in _by_importance(steps):
            drawn[position] = frame = self._frame(position, hues)
            size += len(json.dumps(frame.drawing.markup)) + len(frame.sentence)
            if size > MOST_BYTES:
                break
        frames, previous = [], -1
        for position, frame in sorted(drawn.items()):
            gap = position - previous - 1
            notice = f"There is no room to draw the {counted(gap, 'step')} before this one. " if gap else ""
            frames.append(Frame(frame.drawing, notice + frame.sentence))
            previous = position
        return frames

    def _frame(self, position: int, hues: dict[str, str]) -> Frame:
        step = self._steps[position]
        latest = {each.line: each for each in self._steps[: position + 1]}
        earlier = self._steps[position - 1]._scene if position else self._opening
        drawing = column([draw_listing(self._lines, step, latest), draw_scene(step, earlier, hues)], gap=16)
        return Frame(drawing, f"Line {step.line}: {step.reason}")


def _by_importance(steps: Sequence[Step]) -> list[int]:
    turns: dict[int, int] = {}
    ranks = []
    for step in steps:
        turns[step.line] = turns.get(step.line, 0) + 1
        ranks.append(1 if step.skipped or step.is_lost else turns[step.line])
    order = sorted(range(len(steps)), key=ranks.__getitem__)
    # The last step comes early enough to be sure of its place. The first ones come before it, to choose the colours.
    return list(dict.fromkeys(chain(order[:4], [len(steps) - 1] if steps else [], order)))


def _plain_text(lines: Sequence[str], steps: Sequence[Step]) -> str:
    told = [f"{step.line:>3}  {lines[step.line - 1].strip()}\n     {badge_of(step)}: {step.reason}" for step in steps]
    if len(told) > MOST_TOLD:
        told[MOST_TOLD - 10 : -10] = [f"     ... {counted(len(told) - MOST_TOLD, 'step')} ..."]
    return "\n".join(
        [f"Trace of {counted(len(steps), 'step')}", *told, omissions(steps[-1]._scene) if steps else ""]
    ).strip()
