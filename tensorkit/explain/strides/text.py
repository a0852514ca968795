"""What a picture of strides says: the index arithmetic, the order of reading, and whether a view is possible."""

import math
from dataclasses import dataclass

from ... import shapes
from ...core import strides
from ...hints import Shape
from ..inspect.footprints import Index
from ..inspect.values import unravel
from ..wording import counted, full_stopped, subscripted
from .view_steps import State, strided_code


@dataclass(frozen=True)
class Verdict:
    is_possible: bool
    headline: str
    reason: str

    def __str__(self) -> str:
        return f"{self.headline}. {self.reason}"


def arithmetic(state: State, name: str, index: Index) -> str:
    terms = "".join(f" + {i}×{stride}" for i, stride in zip(index, state.geometry.strides, strict=True))
    working = f"{state.geometry.offset}{terms} = " if index else ""
    return f"{subscripted(name, index)} is location {working}{state.location_of(index)}"


def formula(state: State) -> str:
    letters = "ijklmnpq"[: len(state.geometry.shape)]
    terms = "".join(f" + {letter}×{stride}" for letter, stride in zip(letters, state.geometry.strides, strict=True))
    return f"location of [{', '.join(letters) or '()'}] = {state.geometry.offset}{terms}"


def code_lines(state: State, source: str, name: str) -> list[str]:
    """Code that makes the present tensor and, for a view, the same in one call."""
    lines = [f"{name} = {source}{''.join(state.steps)}"]
    is_one_call = len(state.steps) == 1 and "as_strided" in state.steps[0]
    if state.steps and not state.copied_from and not is_one_call:
        lines.append(f"# the same as {source}.{strided_code(state.geometry)}")
    return lines


def summary(state: State, source: str, name: str) -> str:
    shape = state.geometry.shape
    if 0 in shape:
        return f"{name} has no elements, so it reads no location."
    sentences = [_order(state, name), f"{arithmetic(state, name, tuple(size - 1 for size in shape))}."]
    if state.copied_from:
        step = state.steps[len(state.copied_from.steps)].lstrip(".")
        sentences.append(f"{step} had to copy, so this is a new storage, and a write here would not reach {source}.")
    return " ".join(sentences)


def _order(state: State, name: str) -> str:
    if strides.is_contiguous(state.geometry):
        return f"{name} is contiguous: reading it row by row walks straight through the storage."
    if strides.has_internal_overlap(state.geometry):
        return f"{name} is not contiguous: a stride of 0 reads the same locations again."
    moving = strides.from_axes([(size, stride) for size, stride in state.geometry.axes if size > 1], 0)
    (length, step), *other_runs = strides.runs(moving)
    if not other_runs:
        return f"{name} is not contiguous: reading it row by row skips locations, in equal steps of {step}."
    leap = state.location_read_at(length) - state.location_read_at(length - 1)
    return f"{name} is not contiguous: reading it row by row takes unequal steps, such as {step:+} and {leap:+}."


def view_verdict(state: State, name: str, wanted: Shape) -> Verdict:
    call = f"{name}.view({', '.join(map(str, wanted)) or '()'})"
    try:
        shape = shapes.resolve(wanted, state.geometry.shape)
    except RuntimeError as error:
        reason = str(error).splitlines()[-1]
        return Verdict(False, f"{call} is impossible", full_stopped(reason[0].upper() + reason[1:]))
    if found := strides.view(state.geometry, shape):
        reason = f"Shape {shape} with strides {found.strides} reads the same locations in order, so nothing is copied."
        if not strides.is_contiguous(state.geometry):
            reason += " A view needs equal steps along each axis, not a contiguous tensor."
        return Verdict(True, f"{call} is possible", reason)
    return Verdict(False, f"{call} is impossible", _uneven_steps(state, shape))


def _uneven_steps(state: State, shape: Shape) -> str:
    """Two steps along one axis of `shape` that differ: its first, and the one that crosses the end of a run."""
    blocks = [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]  # The elements that one step passes over.
    end = 1
    for length, _ in strides.runs(state.geometry):
        end *= length
        if end not in blocks:
            break
    dim = next(dim for dim, block in enumerate(blocks) if block < end)

    def step(start: int) -> str:
        here, there = state.location_read_at(start), state.location_read_at(start + blocks[dim])
        return f"from location {here} to {there} ({there - here:+})"

    return (
        f"Axis {dim} of {shape} would have to step {step(0)}, and also {step(end - blocks[dim])}. "
        "An axis has only one stride. reshape() would copy instead."
    )


def reading(state: State, name: str, index: Index) -> str:
    shape = state.geometry.shape
    position = sum(i * step for i, step in zip(index, strides.row_major(shape), strict=True))
    return (
        f"{arithmetic(state, name, index)}. In row-major order it is number {position + 1:,} of {math.prod(shape):,}."
    )


def reading_order(state: State, most: int) -> list[tuple[Index, int]]:
    """The first elements, row by row, each with its location."""
    shape = state.geometry.shape
    return [(unravel(at, shape), state.location_read_at(at)) for at in range(min(most, math.prod(shape)))]


def plain_text(state: State, source: str, name: str, values: str, verdict: Verdict) -> str:
    shape, steps, offset = state.geometry
    order = [str(location) for _, location in reading_order(state, 24)] + ["..."] * (math.prod(shape) > 24)
    return "\n".join(
        [
            *code_lines(state, source, name)[: bool(state.steps)],
            f"{name}: shape {shape}, stride {steps}, offset {offset}, "
            f"on a storage of {counted(state.length, 'location')}",
            f"  values {values}",
            f"  reads locations {', '.join(order) or '(none)'}",
            summary(state, source, name),
            str(verdict),
        ]
    )
