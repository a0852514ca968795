"""OperationView: what each element of a result is made from, and where its gradient goes."""

import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any, Self

from tensorkit.drawing.still import Frame
from tensorkit.drawing.svg import footnoted
from tensorkit.explain.inspect.footprints import is_tensor
from tensorkit.explain.operation.describing import describe_operation
from tensorkit.explain.operation.naming import named_in
from tensorkit.explain.operation.sentences.overview import backward_summary, example, forward_summary, plain_text
from tensorkit.explain.operation.sentences.pointing import backward_cells, forward_cells

from ..argument_names import argument_names
from ..panels import PictureWithPanel
from .drawing import Drawing


class OperationView(PictureWithPanel):
    """Draw `function(*args, **kwargs)`: any operation, a module, or a function of your own.

    Point at an element of the result to light the elements that it was made from, or at an input to see all that it
    reaches. The backward tab shows where the gradient goes. The function runs once, on copies of your tensors.
    """

    _stylesheets = ("operation.css",)

    def __init__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        named = _learners_names(sys._getframe(1), function, args, kwargs)
        facts = describe_operation(function, args, kwargs, {id(tensor): name for name, tensor in named.items()})
        super().__init__(_panel={"kind": "operation", "labels": ["forward", "backward"]})
        self._facts, self._gpu_note = facts, facts.device_note
        self._drawings = [Drawing(facts, forward_cells(facts), False), Drawing(facts, backward_cells(facts), True)]
        summaries = forward_summary(facts), backward_summary(facts)
        self._frames = [Frame(each.draw(), summary) for each, summary in zip(self._drawings, summaries, strict=True)]
        self._open_tab(0)
        self._watch({name: tensor for name, tensor in named.items() if name.isidentifier()})

    def show_backward(self) -> Self:
        """Open on the backward tab, which is then the still picture too: `OperationView(f, x).show_backward()`."""
        self._open_tab(1)
        return self

    def _open_tab(self, tab: int) -> None:
        drawing, summary = self._drawings[tab], self._frames[tab].sentence
        self._show(self._frames, plain_text(self._facts, bool(tab), summary), start=tab)
        # Nobody can point at a still picture, so it has one element pointed at already.
        if place := example(self._facts, drawing.cells):
            still = drawing.draw(pointed=place)
            self._still = Frame(footnoted(still, self._gpu_note), f"{summary} For example: {drawing.cells[place].say}")


def _learners_names(caller: FrameType, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The tensors that the learner has a name for. One in a list, or the owner of a method, needs a variable."""
    values = {"": function, **{str(position): value for position, value in enumerate(args)}, **kwargs}
    inner = [getattr(function, "__self__", None), *(each for _, each in named_in("", [args, kwargs], 4))]
    values = {**values, **{f"inner {position}": value for position, value in enumerate(inner)}}
    named: dict[str, Any] = {}
    for key, name in argument_names(caller, "OperationView", values).items():
        if name and is_tensor(values[key]) and not any(values[key] is each for each in named.values()):
            named.setdefault(name, values[key])
    return named
