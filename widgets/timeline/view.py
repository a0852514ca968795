"""`with MemoryTimeline() as view:`"""

from __future__ import annotations

import re
import sys
from typing import Self

from tensorkit.drawing.still import Frame
from tensorkit.drawing.svg import text
from tensorkit.explain.timeline.blocks import Kind
from tensorkit.explain.timeline.following import Following, Timeline
from tensorkit.explain.timeline.text import comparison, summary, what_is_counted
from tensorkit.explain.wording import kind_of

from ..argument_names import titles_of
from ..picture import Picture
from .drawing import draw

MOST_TIMELINES = 4
HOW = "Write `with MemoryTimeline() as view:` above the code, and look at `view` after the block."


class MemoryTimeline(Picture):
    """The bytes that tensors take up after each operation of a `with` block, stacked by what they are for.

        with MemoryTimeline() as view:
            loss_function(model(x), y).backward()
            optimizer.step()
        view

    It counts one `device`: by default the GPU, if the block uses one. `MemoryTimeline(a, b)` puts up to four finished
    timelines side by side on one scale.
    """

    _stylesheets = ("timeline.css",)

    def __init__(self, *timelines: MemoryTimeline, device: object = None) -> None:
        _check(timelines, device)
        super().__init__()
        self._device = None if device is None else str(device).replace("cpu:0", "cpu")
        self._following: Following | None = None
        self._timelines: dict[str, Timeline] = {}
        self._is_comparison = bool(timelines)
        if timelines:
            titles = titles_of(sys._getframe(1), "MemoryTimeline", timelines, "timeline")
            self._draw({title: each._timeline() for title, each in zip(titles, timelines, strict=True)})
        else:
            self._show([Frame(text("No block has ended yet.", "prose"), HOW)], text=f"No block has ended yet. {HOW}")

    def __enter__(self) -> Self:
        if self._is_comparison or self._following:
            raise RuntimeError(
                "This timeline is in use. Make a new one for the block: `with MemoryTimeline() as view:`"
            )
        self._timelines = {}
        following = Following()
        following.begin()
        self._following = following
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        following, self._following = self._following, None
        if following:
            self._draw({"": following.end(self._device, error.__name__ if error else "")})

    @property
    def peak(self) -> int:
        """The most bytes that were alive at once. A storage counts once, however many tensors share it."""
        return self._timeline().peak.total

    @property
    def at_peak(self) -> dict[str, int]:
        """The bytes of "parameters", "gradients", "optimizer state", "saved activations" and "the rest" at the peak."""
        return {kind.words: self._timeline().peak.sizes[kind] for kind in Kind}

    @property
    def at_end(self) -> dict[str, int]:
        """The same, for what was still alive when the block ended."""
        return {kind.words: self._timeline().ending.sizes[kind] for kind in Kind}

    def _timeline(self) -> Timeline:
        if not self._timelines:
            raise RuntimeError(f"This timeline's block has not ended. {HOW}")
        if len(self._timelines) > 1:
            raise ValueError("This is a comparison of several timelines. Use one of those instead.")
        return next(iter(self._timelines.values()))

    def _draw(self, timelines: dict[str, Timeline]) -> None:
        self._timelines = timelines
        sentence = comparison(timelines) if len(timelines) > 1 else summary(self._timeline())
        self._show([Frame(draw(timelines), sentence)], text=f"{sentence}\n{what_is_counted(list(timelines.values()))}")


def _check(timelines: tuple[object, ...], device: object) -> None:
    for each in timelines:
        if not isinstance(each, MemoryTimeline):
            raise TypeError(f"MemoryTimeline takes only other timelines, to compare them, not {kind_of(each)}. {HOW}")
    if len(timelines) > MOST_TIMELINES:
        raise ValueError(f"At most {MOST_TIMELINES} timelines fit side by side, not {len(timelines)}.")
    if timelines and device is not None:
        raise ValueError("A finished timeline has its device already. Pass device= to the one that follows the block.")
    if device is not None and not re.fullmatch(r"cpu(:0)?|meta|(cuda|mps|xpu)(:\d+)?", str(device)):
        raise ValueError(f"device must be a device such as 'cpu' or 'cuda', not {device!r}")
