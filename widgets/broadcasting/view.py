"""BroadcastView: how two shapes meet, and where the gradient goes."""

import sys
from typing import Any

from tensorkit.drawing.still import Frame
from tensorkit.explain.broadcasting.facts import describe_broadcast
from tensorkit.explain.broadcasting.text import backward_summary, forward_summary, plain_text
from tensorkit.explain.inspect.footprints import gpu_note

from ..argument_names import argument_names, number_name, operand_names
from ..panels import PictureWithPanel
from ..picture import require_flag
from .drawing import draw_backward, draw_forward


class BroadcastView(PictureWithPanel):
    """Draw `a op b`: the shapes lined up from the right, the cells that are read again, and the result.

    Point at a cell of the result to see its two sources or, with `op="@"`, its row and its column. If shapes mismatch,
    the picture shows where, and what would fix it. `backward=True` opens on the tab that shows the gradients.
    """

    _stylesheets = ("broadcast.css",)

    def __init__(self, a: Any, b: Any, op: str = "+", *, backward: bool = False) -> None:
        require_flag("backward", backward)
        names = argument_names(sys._getframe(1), "BroadcastView", {"a": a, "b": b})
        facts = describe_broadcast(a, b, op, operand_names(names["a"] or number_name(a), names["b"] or number_name(b)))
        frames = [Frame(draw_forward(facts), forward_summary(facts))]
        if facts.result is not None:
            frames.append(Frame(draw_backward(facts), backward_summary(facts)))
        elif backward:
            frames = [Frame(frames[0].drawing, f"{facts.problem} With no result, there is no backward pass.")]
        has_tabs = len(frames) > 1
        tabs = {"kind": "tabs", "labels": ["forward", "backward"]} if has_tabs else {}
        super().__init__(_panel={**tabs, "description": facts.advice})
        self._gpu_note = gpu_note(a, b)
        self._show(frames, plain_text(facts, backward and has_tabs), start=int(backward and has_tabs))
        self._watch({name: operand for name, operand in zip(names.values(), (a, b), strict=True) if name})
