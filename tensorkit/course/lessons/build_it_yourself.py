"""The exercises of the lesson "Build it yourself"."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.autograd.freeing import free_in_turn
from tensorkit.course import exercise


@dataclass(frozen=True, eq=False)
class Geometry:
    """The lesson's class over again. The learner's is another class, so it is compared by what it holds."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    def __eq__(self, other: Any) -> bool:
        return all(getattr(other, name, None) == mine for name, mine in vars(self).items())


def _slices(torch: Any) -> list[tuple[Geometry, int, int, int]]:
    return [
        (Geometry((5,), (1,), 0), 1, 4, 1),
        (Geometry((4, 3), (3, 1), 0), 1, 3, 1),
        (Geometry((6, 2), (2, 1), 0), 0, 6, 2),
        (Geometry((7, 2, 2), (1, 14, 7), 5), 2, 7, 2),
        (Geometry((9, 1), (2, 5), 3), 4, 6, 5),
        (Geometry((8,), (3,), 1), 0, 7, 3),
    ]


@exercise(
    inputs=_slices,
    hints=[
        "Only the first size, the first stride and the offset change. `row` shows how to walk to a row.",
        "One step of the slice is `step` of the old steps. It has `len(range(start, stop, step))` rows.",
        "To replace the first item of a tuple, write `(first, *old[1:])`.",
    ],
)
def take(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    shape = (len(range(start, stop, step)), *x.shape[1:])
    strides = (x.strides[0] * step, *x.strides[1:])
    return Geometry(shape, strides, x.offset + start * x.strides[0])


def _rows(x: Geometry, count: int, step: int, offset: int) -> Geometry:
    return Geometry((count, *x.shape[1:]), (x.strides[0] * step, *x.strides[1:]), offset)


@take.mistake("`start` counts rows, and the offset counts locations. Each row that you skip is one stride long.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    return _rows(x, len(range(start, stop, step)), step, x.offset + start)


@take.mistake("`x` may be a view already. Add to its offset, and do not start again from 0.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    return _rows(x, len(range(start, stop, step)), step, start * x.strides[0])


@take.mistake("`2:7:2` has three rows: 2, 4 and 6. Let `len(range(start, stop, step))` count them.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    return _rows(x, (stop - start) // step, step, x.offset + start * x.strides[0])


@take.mistake("To skip rows, the first stride has to grow too.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    return _rows(x, len(range(start, stop, step)), 1, x.offset + start * x.strides[0])


@take.mistake("That puts a tuple inside a tuple. A `*` spreads its items out, as in `(9, *old[1:])`.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    right: Any = _rows(x, len(range(start, stop, step)), step, x.offset + start * x.strides[0])
    return Geometry((right.shape[0], right.shape[1:]), (right.strides[0], right.strides[1:]), right.offset)


@take.mistake("The numbers are right, but the shape and the strides should be tuples. `tuple(...)` makes one.")
def _(x: Geometry, start: int, stop: int, step: int) -> Geometry:
    right = _rows(x, len(range(start, stop, step)), step, x.offset + start * x.strides[0])
    shape: Any = list(right.shape)
    strides: Any = list(right.strides)
    return Geometry(shape, strides, right.offset)


@exercise(
    inputs=lambda torch: [
        (Geometry((3,), (1,), 0), 2),
        (Geometry((2, 2), (1, 4), 6), 5),
        (Geometry((1, 3, 2), (0, 2, 7), 1), 1),
    ],
    hints=[
        "How far through the storage should a step along the new axis move?",
        "Put `count` in front of the shape, and 0 in front of the strides.",
    ],
)
def stretch(x: Geometry, count: int) -> Geometry:
    return Geometry((count, *x.shape), (0, *x.strides), x.offset)


@stretch.mistake("That stride leads to locations after the end of `x`. Every step has to land on the same ones.")
def _(x: Geometry, count: int) -> Geometry:
    return Geometry((count, *x.shape), (x.shape[0] * x.strides[0], *x.strides), x.offset)


@stretch.mistake("A stride of 1 moves along the storage. Every step has to land on the same locations.")
def _(x: Geometry, count: int) -> Geometry:
    return Geometry((count, *x.shape), (1, *x.strides), x.offset)


@stretch.mistake("There is one stride for each axis, so the new axis needs one too.")
def _(x: Geometry, count: int) -> Geometry:
    return Geometry((count, *x.shape), x.strides, x.offset)


@stretch.mistake("The first element has not moved, so keep the offset of `x`.")
def _(x: Geometry, count: int) -> Geometry:
    return Geometry((count, *x.shape), (0, *x.strides), 0)


class Value:
    """The lesson's class over again, but one that notices a pass which follows every path, or never ends."""

    MOST_VISITS = 50
    MOST_VISITS_TO_A_LEAF = 50_000  # A right answer may look at a leaf once for each of its thousands of uses.

    def __init__(self, number: float, edges: Sequence[tuple[Value, float]] = ()) -> None:
        self.number, self.grad, self._edges, self._visits = number, 0.0, edges, 0
        self._formula = ""

    def written(self, formula: str) -> Value:
        """Say how it was computed, for the verdict on an answer that fails here."""
        self._formula = f"{formula} = "
        return self

    @property
    def edges(self) -> Sequence[tuple[Value, float]]:
        self._visits += 1
        if self._visits > (self.MOST_VISITS if self._edges else self.MOST_VISITS_TO_A_LEAF):
            raise RuntimeError("One value was visited again and again, so the check stopped your function.")
        return self._edges

    def __add__(self, other: Value) -> Value:
        return Value(self.number + other.number, [(self, 1.0), (other, 1.0)])

    def __mul__(self, other: Value) -> Value:
        return Value(self.number * other.number, [(self, other.number), (other, self.number)])

    def __repr__(self) -> str:
        return f"{self._formula}{self.number}"


free_in_turn(Value, "_edges")


def count_uses(root: Value) -> Counter[Value]:
    uses: Counter[Value] = Counter()
    unseen = [root]
    while unseen:
        receivers = [receiver for receiver, _ in unseen.pop().edges]
        unseen += [receiver for receiver in dict.fromkeys(receivers) if receiver not in uses]
        uses.update(receivers)
    return uses


def _graphs(torch: Any) -> list[tuple[Value, Value]]:
    x = Value(2.0).written("x")
    h = Value(2.0) * x
    y = Value(-1.5).written("y")
    doubled = x
    for _ in range(8):
        doubled = doubled + doubled
    return [
        (((x * Value(3.0) + Value(1.0)) * Value(4.0)).written("(x * 3 + 1) * 4"), x),
        ((x * (x + Value(3.0))).written("x * (x + 3)"), x),
        ((h * h + Value(3.0) * h).written("h * h + 3 * h (with h = 2 * x)"), x),
        ((y * x * y + x * Value(0.25)).written("y * x * y + x * 0.25 (with x = 2)"), y),
        (doubled.written("x added to itself 8 times over"), x),
        (sum([x] * 3000, start=x).written("x + x + ... + x"), x),  # Deeper than Python lets a recursion go.
    ]


@exercise(
    inputs=_graphs,
    hints=[
        "Begin with `waiting_for = count_uses(root)`, `sums = {root: 1.0}` and `ready = [root]`.",
        "The loop is `while ready:`. Take `value = ready.pop()`, and go through "
        "`for receiver, derivative in value.edges:`.",
        "Add with `sums[receiver] = sums.get(receiver, 0.0) + sums[value] * derivative`. Then take 1 from "
        "`waiting_for[receiver]`, and append `receiver` to `ready` if that leaves 0.",
    ],
)
def gradient(root: Value, leaf: Value) -> float:
    waiting_for = count_uses(root)
    sums = {root: 1.0}
    ready = [root]
    while ready:
        value = ready.pop()
        for receiver, derivative in value.edges:
            sums[receiver] = sums.get(receiver, 0.0) + sums[value] * derivative
            waiting_for[receiver] -= 1
            if waiting_for[receiver] == 0:
                ready.append(receiver)
    return sums[leaf]


def _faulty_pass(root: Value, leaf: Value, fault: str) -> float:
    waiting_for, sums, ready = count_uses(root), {root: 1.0}, [root]
    while ready:
        for receiver, derivative in (value := ready.pop()).edges:
            term = derivative if fault == "no chain" else sums[value] * derivative
            sums[receiver] = term if fault == "overwrites" else sums.get(receiver, 0.0) + term
            waiting_for[receiver] -= 1
            if fault == "never waits" or not waiting_for[receiver]:
                ready.append(receiver)
    return sums[leaf]


@gradient.mistake("A second contribution replaces the first. Where paths meet, gradients add.")
def _(root: Value, leaf: Value) -> float:
    return _faulty_pass(root, leaf, "overwrites")


@gradient.mistake("That value is not in your dict until a gradient arrives. `sums.get(receiver, 0.0)` starts at 0.")
def _(root: Value, leaf: Value) -> float:
    first_receiver, _ = root.edges[0]
    return {root: 1.0}[first_receiver]


@gradient.mistake("That sends the derivative alone. Multiply it by the gradient that has reached this value.")
def _(root: Value, leaf: Value) -> float:
    return _faulty_pass(root, leaf, "no chain")


@gradient.mistake(
    "Does `pop()` take each value off the list? "
    "A value must wait until it has all of its gradient, and then pass it on just once."
)
def _(root: Value, leaf: Value) -> float:
    return _faulty_pass(root, leaf, "never waits")


@exercise(
    inputs=lambda torch: [
        (torch.tensor([0.3, -1.1, 2.6], requires_grad=True), 0.5),
        (torch.tensor([[14.0, 26.0], [-8.0, 1.0]], requires_grad=True), 10),
        (torch.tensor([[-0.4, 0.1, -2.9]], requires_grad=True), 0.25),
    ],
    hints=[
        "`forward` returns `(x / step).round() * step`. The backward pass needs nothing saved.",
        "`backward` returns one thing for each argument of `forward`. `step` wants no gradient, so it gets `None`.",
        "`backward` is `return grad, None`, and `snap` is `return Snap.apply(x, step)`.",
    ],
)
def snap(x: Tensor, step: float) -> Any:
    class Snap(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, x: Tensor, step: float) -> Tensor:
            return (x / step).round() * step

        @staticmethod
        def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
            return grad, None

    return Snap.apply(x, step)


def _with_backward(torch: Any, result: Tensor, backward: Any, *inputs: Any) -> Any:
    """`result`, as if a Function with this `backward(grad)` had made it from the inputs."""

    class Snap(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(ctx: Any, *inputs: Any) -> Tensor:
            return result.detach().clone()

        @staticmethod
        def backward(ctx: Any, grad: Tensor) -> Any:
            return backward(grad)

    return Snap.apply(*inputs)


@snap.mistake("That is the true gradient of rounding, so your `backward` was not used. Call `Snap.apply`.")
def _(x: Tensor, step: float) -> Tensor:
    return (x / step).round() * step


@snap.mistake("The derivative is 1, but `backward` returns the derivative times `grad`.")
def _(x: Tensor, step: float) -> Any:
    return _with_backward(torch, (x / step).round() * step, lambda grad: (grad * 0 + 1, None), x, step)


@snap.mistake("`backward` returns two things, one for each argument of `forward`: a tensor, and then `None`.")
def _(x: Tensor, step: float) -> Any:
    return _with_backward(torch, (x / step).round() * step, lambda grad: grad, x, step)


@snap.mistake("Python's own `round` does not take a tensor. Use the method, as in `x.round()`.")
def _(x: Any, step: float) -> Any:
    return round(x / step) * step


@snap.mistake("That always rounds down. `round()` goes to the nearest.")
def _(x: Tensor, step: float) -> Any:
    return _with_backward(torch, (x / step).floor() * step, lambda grad: (grad, None), x, step)


@snap.mistake("That rounds to integers. Divide by `step`, round, and multiply by `step` again.")
def _(x: Tensor, step: float) -> Any:
    return _with_backward(torch, x.round(), lambda grad: (grad, None), x, step)


@exercise(
    inputs=lambda torch: [
        torch.tensor([0.0, 1.0, -2.0], requires_grad=True),
        torch.tensor([[0.5, -0.5], [3.0, 2.0]], dtype=torch.float64, requires_grad=True),
        torch.tensor([[-5.5], [6.25]], requires_grad=True),
    ],
    hints=[
        "In the author's test, every element of `grad` is 1. Which mistake would that hide?",
        "`backward` never uses its argument. The chain rule multiplies `grad` by the derivative.",
    ],
)
def softplus(x: Tensor) -> Any:
    class Softplus(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, x: Tensor) -> Tensor:
            ctx.save_for_backward(x)
            return (1 + x.exp()).log()

        @staticmethod
        def backward(ctx: Any, grad: Tensor) -> Any:
            (x,) = ctx.saved_tensors
            return grad * (1 / (1 + (-x).exp()))

    return Softplus.apply(x)


@softplus.mistake("That passes `grad` on as it came. Keep the derivative as well, and multiply the two.")
def _(x: Tensor) -> Any:
    return _with_backward(torch, (1 + x.exp()).log(), lambda grad: grad, x)
