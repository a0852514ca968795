"""The widget under a `%%trace` cell: one frame for each step, in the cell and in the functions that it called."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from tensorkit.drawing.still import Frame
from tensorkit.drawing.svg import column, text
from tensorkit.explain.tracing.scenes import Scene
from tensorkit.explain.tracing.steps import Listing, Step, where_it_raised
from tensorkit.explain.wording import counted

from ..picture import Picture
from .drawing import draw_scene, omissions
from .listing import badge_of, draw_listing

MOST_BYTES = 1_300_000  # Of frames. With the still picture and the text, the output stays under 2 MB.
HEIGHT = 540  # Pixels, of a frame that has grids and arrows.
MOST_TOLD = 40  # Steps in the text form.


@dataclass(frozen=True, eq=False)
class Stop:
    """A step, with what came before it in the same call, or in the cell."""

    step: Step
    caller: "Stop | None"
    position: int  # Among the steps under that caller.
    earlier: Scene
    latest: Mapping[int, Step]  # The last step so far of each line.
    rank: int  # How often its line, or that of a caller, has run.

    @property
    def callers(self) -> list["Stop"]:
        """The outermost first."""
        return [*self.caller.callers, self.caller] if self.caller else []


class TraceView(Picture):
    """Steps through the `lines` of a cell. `opening` is how things stood before the first step."""

    _stylesheets = ("trace.css",)

    def __init__(self, lines: Sequence[str], steps: Sequence[Step], opening: Scene) -> None:
        super().__init__()
        self._listing = Listing("the cell", 1, tuple(lines))
        if not steps:
            nothing = Frame(text("There are no steps.", "prose", "muted"), "The cell has no code to run.")
            self._show([nothing], "Trace of 0 steps")
            return
        stops = list(_stops(steps, None, opening))
        end = next(stop for stop in reversed(stops) if stop.step is where_it_raised(steps[-1]))
        frames = self._frames(stops, end)
        numbers = {stop: number for number, stop in enumerate(frames)}
        if any(stop.caller for stop in frames):
            self._send_scene(callers=[stop.caller and numbers[stop.caller] for stop in frames])
        self._show(list(frames.values()), _plain_text(lines, steps), start=numbers[end] if end.step.has_raised else 0)
        self._still = frames[end]  # With no stepper, the end tells the most: every line has its badge.
        things = [thing for shelf in steps[-1]._scene.shelves for thing in shelf.things]
        self._watch({name: None for thing in things if thing.role == "named" for name in thing.names})

    def _frames(self, stops: Sequence[Stop], end: Stop) -> dict[Stop, Frame]:
        """As many steps as fit, in the order in which they are listed."""
        drawn, size = {}, 0
        hues: dict[str, str] = {}
        for stop in _by_importance(stops, end):
            drawn[stop] = frame = self._frame(stop, hues)
            size += len(json.dumps(frame.drawing.markup)) + len(frame.sentence)
            if size > MOST_BYTES and end in drawn:
                break
        frames = {}
        previous: dict[Stop | None, int] = {}
        cut = Counter(stop.caller for stop in stops if stop not in drawn)
        for stop in filter(drawn.__contains__, stops):
            gap = stop.position - previous.get(stop.caller, -1) - 1
            before = f"There is no room to draw the {counted(gap, 'step')} before this one. " if gap else ""
            after = f" There is no room to draw {counted(cut[stop], 'step')} of its calls." if cut[stop] else ""
            frames[stop] = Frame(drawn[stop].drawing, before + drawn[stop].sentence + after)
            previous[stop.caller] = stop.position
        return frames

    def _frame(self, stop: Stop, hues: dict[str, str]) -> Frame:
        step = stop.step
        listing = draw_listing(step._listing or self._listing, step, stop.latest, [each.step for each in stop.callers])
        where = f"Line {step.line}, in {step.function}" if step.function else f"Line {step.line}"
        scene = draw_scene(step, stop.earlier, hues, room=HEIGHT - listing.height)
        return Frame(column([listing, scene], gap=16), f"{where}: {step.reason}")


def _stops(steps: Sequence[Step], caller: Stop | None, earlier: Scene) -> Iterator[Stop]:
    """Each step, followed by those inside it."""
    latest: dict[int, Step] = {}
    runs: Counter[tuple[str, int]] = Counter()
    for position, step in enumerate(steps):
        is_another_call = step._opens or (position and step._listing != steps[position - 1]._listing)
        latest = {step.line: step} if is_another_call else {**latest, step.line: step}
        runs[step.function, step.line] += 1
        rank = 1 if step.skipped or step.is_lost else runs[step.function, step.line]
        stop = Stop(step, caller, position, earlier, latest, max(rank, caller.rank if caller else 0))
        yield stop
        yield from _stops(step.inner, stop, Scene())
        earlier = step._scene


def _by_importance(stops: Sequence[Stop], end: Stop) -> list[Stop]:
    """Each line's first iteration comes before any line's later ones, and a caller before what it called."""
    order = sorted(stops, key=lambda stop: (stop.rank, len(stop.callers)))
    # The last step comes early enough to be sure of its place. The first ones come before it, to choose the colors.
    return list(dict.fromkeys(chain(order[:4], end.callers, [end], order)))


def _plain_text(lines: Sequence[str], steps: Sequence[Step]) -> str:
    told = list(_told(Listing("the cell", 1, tuple(lines)), steps, indent=""))
    if len(told) > MOST_TOLD:
        told[MOST_TOLD - 10 : -10] = [f"     ... {counted(len(told) - MOST_TOLD, 'step')} ..."]
    return "\n".join([f"Trace of {counted(len(steps), 'step')}", *told, omissions(steps[-1]._scene)]).strip()


def _told(cell: Listing, steps: Sequence[Step], indent: str) -> Iterator[str]:
    for step in steps:
        listing = step._listing or cell
        words = listing.lines[step.line - listing.first].strip()
        yield f"{indent}{step.line:>3}  {words}\n{indent}     {badge_of(step)}: {step.reason}"
        yield from _told(cell, step.inner, f"{indent}     |")
