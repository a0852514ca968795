"""View operations, typed as code and applied to a geometry. The code is parsed and never run."""

import ast
import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import shapes
from ...core import strides
from ...core.strides import Geometry
from ...hints import Shape
from ...ops.creation.interop import from_numpy
from ..inspect.values import unravel
from ..wording import counted

MOST_AXES, MOST_STEPS, MOST_ELEMENTS, LONGEST_CODE = 8, 40, 2**32, 200
PROPERTIES = ("T", "mT")
METHODS = (
    *("t", "transpose", "permute", "movedim", "view", "unflatten", "squeeze", "unsqueeze", "expand", "narrow"),
    *("select", "diagonal", "unfold", "as_strided", "reshape", "flatten", "contiguous"),
)


@dataclass(frozen=True)
class State:
    """Where some steps have led. A copy is never really made: it remembers the state that it was copied from."""

    geometry: Geometry
    length: int  # The number of locations in the storage.
    steps: tuple[str, ...] = ()
    copied_from: "State | None" = None

    def location_of(self, index: Shape) -> int:
        return self.geometry.offset + sum(i * stride for i, stride in zip(index, self.geometry.strides, strict=True))

    def location_read_at(self, position: int) -> int:
        return self.location_of(unravel(position, self.geometry.shape))

    def original_location(self, location: int) -> int:
        """The location of the learner's own storage that has this location's value."""
        source = self.copied_from
        return location if source is None else source.original_location(source.location_read_at(location))


class StepError(ValueError):
    """An operation raised. Those before it led to the state `reached`, and `remaining` is the code from it on."""

    def __init__(self, message: str, reached: State, remaining: list[ast.expr]) -> None:
        super().__init__(message)
        self.reached = reached
        self.remaining = "".join(map(_code_of, remaining)).lstrip(".")
        self.view = _shape_to_view(remaining[0])


def after(state: State, code: str) -> State:
    """The state after one or more operations, such as `t()` or `[1:].view(-1)`. A ValueError says what is wrong."""
    steps = _parse(code)
    for position, step in enumerate(steps):
        try:
            state = _take(state, step)
        except (RuntimeError, IndexError, TypeError, OverflowError, MemoryError) as error:
            message = f"{_code_of(step).lstrip('.')} raises {type(error).__name__}: {error}"
            raise StepError(message, state, steps[position:]) from None
        shape = state.geometry.shape
        if len(shape) > MOST_AXES or math.prod(shape) > MOST_ELEMENTS:
            raise ValueError(f"At most {MOST_AXES} axes and {MOST_ELEMENTS:,} elements can be explored.")
        if len(state.steps) > MOST_STEPS:
            raise ValueError(f"At most {MOST_STEPS} operations can be applied. Undo some first.")
    return state


def strided_code(geometry: Geometry) -> str:
    return "as_strided({}, {}, {})".format(*geometry)


def with_geometry(state: State, shape: str, steps: str, offset: str) -> State:
    """The state after typing a shape, strides and an offset."""
    sizes, leaps, start = (
        read_integers(shape, "shape"),
        read_integers(steps, "strides"),
        read_integers(offset, "offset"),
    )
    if len(start) != 1:
        raise ValueError("The offset is one integer: the location of the first element.")
    if len(sizes) != len(leaps):
        has = counted(len(sizes), "axis", "axes")
        raise ValueError(
            f"Each axis needs one stride, but the shape has {has} and you gave {counted(len(leaps), 'stride')}."
        )
    if min((*sizes, *leaps, *start)) < 0:
        raise ValueError("Sizes, strides and the offset cannot be negative: a tensor only walks forwards.")
    geometry = Geometry(sizes, leaps, start[0])
    if 0 not in sizes and (last := geometry.offset + strides.span(geometry) - 1) >= state.length:
        raise ValueError(
            f"The last element would be location {last}, but the storage has {counted(state.length, 'location')}."
        )
    return state if geometry == state.geometry else after(state, strided_code(geometry))


def read_integers(typed: str, name: str) -> Shape:
    try:
        if len(typed) <= LONGEST_CODE:
            return tuple(map(int, typed.strip().strip("()[]").replace(",", " ").split()))
    except ValueError:
        pass
    raise ValueError(f"Write the {name} as integers, such as {'4' if name == 'offset' else '2, 3'}.")


def _parse(code: str) -> list[ast.expr]:
    """The operations in order, each as it would be applied to a tensor called `_`."""
    code = code.strip()
    advice = "Write an operation such as t(), view(3, -1) or [1:, ::2]."
    try:
        node = (
            ast.parse(f"_{'' if code[0] in '.[' else '.'}{code}", mode="eval").body
            if len(code) <= LONGEST_CODE
            else None
        )
    except (IndexError, SyntaxError, ValueError):
        raise ValueError(advice) from None
    steps: list[ast.expr] = []
    while not isinstance(node, ast.Name):
        link = node.func if isinstance(node, ast.Call) else node
        if node is None or not isinstance(link, ast.Attribute if link is not node else ast.Attribute | ast.Subscript):
            raise ValueError(advice)
        steps.insert(0, node)
        node, link.value = link.value, ast.Name("_")
    return steps


def _code_of(step: ast.expr) -> str:
    return ast.unparse(step)[1:]


def _shape_to_view(step: ast.expr) -> Shape | None:
    """The shape that this step asks for, if it is a call of `view`."""
    if isinstance(step, ast.Call) and ast.unparse(step.func) == "_.view" and not step.keywords:
        with contextlib.suppress(ValueError):
            return read_integers(", ".join(map(ast.unparse, step.args)), "shape")
    return None


def _take(state: State, step: ast.expr) -> State:
    # The real operation runs on a stand-in, whose memory is never touched.
    stand_in = from_numpy(np.empty(state.length, "uint8")).as_strided(*state.geometry)
    steps = (*state.steps, _code_of(step))
    if isinstance(step, ast.Subscript):
        result = stand_in[_index(step.slice)]
    elif isinstance(step, ast.Attribute) and step.attr in PROPERTIES:
        result = getattr(stand_in, step.attr)
    elif isinstance(step, ast.Call) and isinstance(step.func, ast.Attribute) and step.func.attr in METHODS:
        name, arguments = step.func.attr, [_literal(each) for each in step.args]
        options = {str(each.arg): _literal(each.value) for each in step.keywords}
        if (shape := _shape_of_copy(state.geometry, name, arguments, options)) is not None:
            return State(Geometry(shape, strides.row_major(shape)), math.prod(shape), steps, copied_from=state)
        result = getattr(stand_in, name)(*arguments, **options)
    else:
        offered = ", ".join([*(f"{name}()" for name in METHODS), *PROPERTIES])
        raise ValueError(f"{_code_of(step)[1:]} is not an operation on offer. Begin with [ or with one of {offered}.")
    geometry = Geometry(tuple(result.shape), tuple(result.stride()), result.storage_offset())
    return State(geometry, state.length, steps, state.copied_from)


def _shape_of_copy(geometry: Geometry, name: str, arguments: list[Any], options: dict[str, Any]) -> Shape | None:
    """The shape of the result, if this call has to copy."""
    if name not in ("reshape", "flatten", "contiguous"):
        return None
    # One element, stretched, takes any shape without a copy, so the call can be checked at no cost.
    one = from_numpy(np.empty((), "uint8"))
    if name == "contiguous":
        one.contiguous(*arguments, **options)
        return None if strides.is_contiguous(geometry) else geometry.shape
    shape = shapes.integers(getattr(one.expand(geometry.shape), name)(*arguments, **options).shape)
    return None if strides.view(geometry, shape) else shape


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"Only plain numbers can be used here, and {ast.unparse(node)} is not one.") from None


def _index(node: ast.expr) -> Any:
    if isinstance(node, ast.Tuple):
        return tuple(_index_item(each) for each in node.elts)
    return _index_item(node)


def _index_item(node: ast.expr) -> Any:
    if isinstance(node, ast.Slice):
        return slice(*(None if part is None else _literal(part) for part in (node.lower, node.upper, node.step)))
    item = _literal(node)
    if type(item) is not int and item not in (None, ...):
        raise ValueError("Only integers, slices, None and ... give views. A list or a mask makes a copy.")
    return item


def examples(geometry: Geometry) -> list[str]:
    """Operations that are worth trying on this geometry."""
    shape, ndim = geometry.shape, len(geometry.shape)
    rotated = ", ".join(map(str, [*range(1, ndim), 0]))
    wanted = {
        "t()": ndim == 2,
        "transpose(0, 1)": ndim > 2,
        f"permute({rotated})": ndim > 2,
        **dict.fromkeys(["[0]", "[1:]", "[::2]"], ndim > 0),
        **dict.fromkeys(["[:, 0]", "[:, 1:]", "[:, ::2]", "diagonal()"], ndim > 1),
        "unsqueeze(0)": True,
        "squeeze()": 1 in shape,
        f"expand(2{', -1' * ndim})": True,
        "unfold(0, 2, 1)": ndim > 0 and shape[0] > 1,
        "view(-1)": True,
        "view(2, -1)": math.prod(shape) % 2 == 0,
        "reshape(-1)": True,
        "contiguous()": True,
    }
    return [code for code, is_wanted in wanted.items() if is_wanted]
