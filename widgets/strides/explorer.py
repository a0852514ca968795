"""StrideExplorer: change a tensor's shape, strides and offset, and watch how it reads its storage."""

import functools
import json
import sys
from collections.abc import Sequence
from typing import Any

from tensorkit import shapes
from tensorkit.core.strides import Geometry
from tensorkit.drawing.still import Frame
from tensorkit.explain.inspect.footprints import Array, footprint, gpu_note, is_tensor
from tensorkit.explain.inspect.values import (
    MOST_BLOCKS,
    MOST_COLUMNS,
    MOST_ROWS,
    Sample,
    columns_that_fit,
    excerpt,
    number_at,
    require_readable,
    short_text,
    values_text,
)
from tensorkit.explain.strides import text as stride_text
from tensorkit.explain.strides import view_steps
from tensorkit.explain.strides.text import Verdict
from tensorkit.explain.strides.view_steps import MOST_AXES, State, StepError
from tensorkit.explain.wording import kind_of
from tensorkit.hints import Shape

from ..argument_names import argument_names
from ..panels import PictureWithPanel
from .drawing import draw_strides


class StrideExplorer(PictureWithPanel):
    """Try view operations on a tensor, or type a shape, strides and an offset, and see the order in which it is read.

    The tensor itself never changes. `view` is the shape that the picture first asks about: could `view()` give it?
    """

    _stylesheets = ("strides.css",)

    def __init__(self, x: Array, *, view: int | Sequence[int] = -1) -> None:
        if not is_tensor(x):
            raise TypeError(f"StrideExplorer needs a tensor, not {kind_of(x)}. Make one with tensor() or from_numpy().")
        place = require_readable(x, "the tensor")
        self._view = shapes.integers(view, "view")
        if max(x.ndim, len(self._view)) > MOST_AXES:
            raise ValueError(f"At most {MOST_AXES} axes can be explored.")
        caller = sys._getframe(1)
        stand_in = "given" if "x" in caller.f_globals else "x"
        self._source = argument_names(caller, "StrideExplorer", {"x": x})["x"] or stand_in
        self._tensor: Array = x.detach()  # It keeps to this storage, whatever becomes of x.
        geometry = Geometry(tuple(x.shape), tuple(x.stride()), x.storage_offset())
        self._states = [State(geometry, len(place.storage) // place.itemsize)]
        super().__init__()
        self._gpu_note = gpu_note(x)
        self._move_to(self._states, self._view)
        self._watch({self._source: x})

    @property
    def code(self) -> str:
        """An expression that makes the present tensor from the one that was given."""
        return self._source + "".join(self._states[-1].steps)

    def apply(self, operation: str) -> "StrideExplorer":
        """Apply an operation such as "t()" or "[1:, ::2]", as the Apply button does. Returns the widget.

        Code that begins with the given tensor's name, such as "x[0]", starts again from that tensor.
        """
        if not isinstance(operation, str):
            raise TypeError(f'An operation is text, such as "t()", not {kind_of(operation)}.')
        self._move_to([*self._states, self._result_of(operation.strip())], self._view)
        return self

    def _result_of(self, code: str) -> State:
        for state in (self._states[0], self._states[-1]):
            name = self._name_of(state)
            if code == name:
                return state
            if code.startswith((f"{name}.", f"{name}[")):
                return view_steps.after(state, code.removeprefix(name))
        return view_steps.after(self._states[-1], code)

    def undo(self) -> "StrideExplorer":
        """Take back the last change. Returns the widget."""
        if len(self._states) == 1:
            raise ValueError("There is nothing to undo.")
        self._move_to(self._states[:-1], self._view)
        return self

    def _edit(self, target: str, typed: str) -> None:
        try:
            if target == "apply":
                self.apply(typed)
            elif target == "undo":
                self.undo()
            elif target == "view":
                self._move_to(self._states, view_steps.read_integers(typed, "shape"))
                self._say(self._panel["description"])  # The verdict again, so that a screen reader announces it.
            else:
                state = view_steps.with_geometry(self._states[-1], *json.loads(typed))
                self._move_to(self._states if state is self._states[-1] else [*self._states, state], self._view)
        except StepError as failure:
            self._stop_at(failure, is_typed=target == "apply")
        except ValueError as error:
            self._refuse(f"{error} Nothing was changed.")

    def _stop_at(self, failure: StepError, is_typed: bool) -> None:
        """Draw the tensor that refused, and ask about the view that it refused, so that the picture shows why."""
        has_moved = failure.reached != self._states[-1]
        if is_typed:
            view = failure.view if failure.view is not None and len(failure.view) <= MOST_AXES else self._view
            self._move_to([*self._states, failure.reached] if has_moved else self._states, view, failure.remaining)
        outcome = f"The picture shows {self.code}, just before that step." if has_moved else "Nothing was changed."
        self._refuse(f"{failure}\n{outcome}")

    def _name_of(self, state: State) -> str:
        if not state.steps:
            return self._source
        return "z" if self._source.startswith("y") else "y"

    def _move_to(self, states: list[State], view: Shape, operation: str = "") -> None:
        """Draw the last of these states and, only if that works, make them the widget's own."""
        if self._tensor is None:
            raise ValueError("This StrideExplorer has been closed. Make a new one.")
        state, place = states[-1], footprint(self._tensor)
        name = self._name_of(state)

        @functools.cache
        def value_in(location: int) -> Any:
            return number_at(
                self._tensor, place, place.storage.start + state.original_location(location) * place.itemsize
            )

        def values_in(columns: int) -> Sample:
            most = MOST_BLOCKS, MOST_ROWS, min(MOST_COLUMNS, columns)
            return excerpt(state.geometry.shape, lambda at: [value_in(state.location_of(i)) for i in at], most)

        values = values_in(columns_that_fit(values_in(MOST_COLUMNS)))
        verdict = stride_text.view_verdict(state, name, view)
        drawing = draw_strides(
            state, (self._source, name), values, lambda location: short_text(value_in(location)), verdict
        )
        self._states, self._view = states, view
        self._panel = {**_panel_for(states, view, verdict), "operation": operation}
        text = stride_text.plain_text(state, self._source, name, values_text(values), verdict)
        self._show([Frame(drawing, stride_text.summary(state, self._source, name))], text)

    def close(self) -> None:
        """Take the widget off the page, and let go of the tensor."""
        self._tensor = None
        super().close()


def _panel_for(states: list[State], view: Shape, verdict: Verdict) -> dict[str, object]:
    state = states[-1]
    fields = {"shape": state.geometry.shape, "strides": state.geometry.strides, "view": view}
    return {
        "kind": "strides",
        **{name: ", ".join(map(str, numbers)) for name, numbers in fields.items()},
        "offset": state.geometry.offset,
        "examples": view_steps.examples(state.geometry),
        "can_view": verdict.is_possible,
        "description": str(verdict),
        "can_undo": len(states) > 1,
        "changes": len(states),  # So that the fields are reset even by a step that leaves the geometry as it was.
    }
