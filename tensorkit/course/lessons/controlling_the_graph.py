"""The exercises of the lesson "Controlling the graph"."""

import re
from functools import partial
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import Exercise, Verdict, exercise
from tensorkit.course.checking.trials import Function, library_of
from tensorkit.course.mixed_values import mixed


def opening_of(problem: Exception) -> str:
    """The first phrase of an error's message, which tensorkit and PyTorch have in common."""
    return f"{type(problem).__name__}: {re.split(r'[:.(]', str(problem))[0].strip()} ..."


def _values(torch: Any) -> list[tuple[Tensor, float]]:
    return [
        (torch.tensor([1.0, -2.0]), 0.1),
        (torch.tensor([[1, 2], [3, 4]]), 2),
        (torch.tensor([0.5], dtype=torch.float64), 0.01),
        (torch.tensor([[3], [-1]]), -0.5),
        (torch.tensor([1.5, -0.25]), 1),
    ]


@exercise(
    inputs=_values,
    hints=[
        "Once a tensor requires grad, arithmetic on it is recorded, and the result is not a leaf.",
        "Cast, then multiply, and call `requires_grad_()` last, on the whole result.",
    ],
)
def make_parameter(values: Tensor, scale: float) -> Tensor:
    return (values.float() * scale).requires_grad_()


@make_parameter.mistake("The multiplication came after `requires_grad_()`, so it was recorded. Call that last.")
def _(values: Tensor, scale: float) -> Tensor:
    return values.float().clone().requires_grad_() * scale


@make_parameter.mistake("Call `requires_grad_()` last. Here the product is recorded, and `values` can change.")
def _(values: Tensor, scale: float) -> Tensor:
    return values.float().requires_grad_() * scale


@make_parameter.mistake("It is a leaf, but it does not require grad. Finish with `requires_grad_()`.")
def _(values: Tensor, scale: float) -> Tensor:
    return values.float() * scale


@make_parameter.mistake("`values` can hold integers. Cast to `float32` before you call `requires_grad_()`.")
def _(values: Tensor, scale: float) -> Tensor:
    return (values * scale).requires_grad_()


def _batches(torch: Any) -> list[tuple[Tensor, Tensor, bool]]:
    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    pairs = [
        (x, torch.tensor([0.5, -1.0], requires_grad=True)),
        (mixed(torch, 1, 3).requires_grad_(), mixed(torch, 3, 2).requires_grad_()),
    ]
    return [(*pair, training) for pair in pairs for training in (True, False)]


class _GradModeExercise(Exercise):
    """Other checks begin with recording on, where switching it on looks just like putting it back."""

    def _judge(self, answer: Function) -> Verdict:
        verdict, library = super()._judge(answer), library_of(answer)
        if not verdict:
            return verdict

        def keeps_recording_off(x: Tensor, weights: Tensor, training: bool) -> bool:
            with library.no_grad():
                answer(x, weights, training)
                return not library.is_grad_enabled()

        if all(keeps_recording_off(*arguments) for arguments in _batches(library)):
            return verdict
        problem = "Right values, but when it is called under `no_grad`, your function leaves recording switched on."
        return Verdict("wrong", f"{problem} A `with` line puts back whichever mode it found.", hints=self._hints)


@partial(
    _GradModeExercise,
    inputs=_batches,
    hints=["One of the four context managers takes a flag.", "Use it in a `with` line, which restores the mode."],
)
def run_model(x: Tensor, weights: Tensor, training: bool) -> Tensor:
    with torch.set_grad_enabled(training):
        return x @ weights


@run_model.mistake("That records every time, even when `training` is false.")
def _(x: Tensor, weights: Tensor, training: bool) -> Tensor:
    return x @ weights


@run_model.mistake("That never records, so the model could not be trained.")
def _(x: Tensor, weights: Tensor, training: bool) -> Tensor:
    with torch.no_grad():
        return x @ weights


@run_model.mistake("Without `with`, the grad mode stays as you set it.")
def _(x: Tensor, weights: Tensor, training: bool) -> Tensor:
    torch.set_grad_enabled(training)
    return x @ weights


@run_model.mistake("That freezes the caller's weights. Switch the grad mode instead.")
def _(x: Tensor, weights: Tensor, training: bool) -> Tensor:
    return x @ weights.requires_grad_(training)


def _losses(torch: Any) -> list[list[Tensor]]:
    w = torch.tensor(1.0, requires_grad=True)
    squares = [[(w - target) ** 2 for target in targets] for targets in ([2.0, 3.0, 4.0], [0.5, 2.5], [1.25])]
    return [*squares, [w * factor for factor in (-3.0, 0.5, 0.5, 1.0)]]


@exercise(
    inputs=_losses,
    hints=["`item()` gives the Python number in a 0-d tensor.", "Add up those numbers, and divide by `len(losses)`."],
)
def average_loss(losses: list[Tensor]) -> float:
    return sum(loss.item() for loss in losses) / len(losses)


@average_loss.mistake("A sum of tensors is a tensor, and this one holds every graph. Use `item()`.")
def _(losses: list[Tensor]) -> Any:
    return sum(losses) / len(losses)


@average_loss.mistake("That is the total. Divide it by the number of losses.")
def _(losses: list[Tensor]) -> float:
    return sum(loss.item() for loss in losses)


@average_loss.mistake("`detach()` lets go of the graphs, but gives a tensor. Finish with `item()`.")
def _(losses: list[Tensor]) -> Any:
    return sum(loss.detach() for loss in losses) / len(losses)


def _levels(torch: Any) -> list[tuple[Tensor, Tensor, float]]:
    return [
        (torch.tensor(level, requires_grad=True), torch.tensor(gain, requires_grad=True), reading)
        for level, gain, reading in [(1.0, 0.25, 3.0), (4.0, 0.75, -2.0), (-1.5, 0.1, 0.25)]
    ]


@exercise(
    inputs=_levels,
    hints=[
        "Keep the value of the old level, and drop its history. `detach()` returns a new tensor, so keep its result.",
        "`level` appears twice in the formula. Begin with `level = level.detach()`.",
    ],
)
def next_level(level: Tensor, gain: Tensor, reading: float) -> Tensor:
    level = level.detach()
    return level + gain * (reading - level)


@next_level.mistake("The old level is still attached, so the next `backward()` would reach the previous iteration.")
def _(level: Tensor, gain: Tensor, reading: float) -> Tensor:
    return level + gain * (reading - level)


@next_level.mistake("That cuts the path to `gain` too. Detach the old level, not the new one.")
def _(level: Tensor, gain: Tensor, reading: float) -> Tensor:
    return (level + gain * (reading - level)).detach()


@next_level.mistake("`level` is used twice, and the path through the parentheses is still open.")
def _(level: Tensor, gain: Tensor, reading: float) -> Tensor:
    return level.detach() + gain * (reading - level)


@next_level.mistake("`level` is used twice, and the first use is still attached.")
def _(level: Tensor, gain: Tensor, reading: float) -> Tensor:
    return level + gain * (reading - level.detach())


def _examples(torch: Any) -> list[tuple[Tensor, Tensor, float, int]]:
    return [
        (torch.tensor([[1.0], [2.0]]), torch.tensor([2.0, 4.0]), 0.5, 4),
        (torch.tensor([[1.0, 0.0], [1.0, 2.0]]), torch.tensor([1.25, 2.75]), 0.5, 6),
        (torch.tensor([[1.0, -0.5], [-2.0, 1.5], [0.5, 1.0]]), torch.tensor([3.25, -7.5, 0.75]), 0.25, 3),
        (torch.tensor([[1.0]]), torch.tensor([1.5]), 1.0, 3),
        (torch.tensor([[2.0]]), torch.tensor([-0.5]), 4.0, 2),
    ]


@exercise(
    inputs=_examples,
    hints=[
        "Print `best` at the end of every iteration. Does it change only when the `if` says so?",
        "`detach()` cuts the graph but shares the memory, and every update writes to that memory.",
        "Follow `detach()` with `clone()`.",
    ],
)
def train_best(x: Tensor, y: Tensor, lr: float, steps: int) -> tuple[Tensor | None, float]:
    weights: Any = torch.zeros(x.shape[1], requires_grad=True)
    best, lowest = None, float("inf")
    for _ in range(steps):
        loss = (x @ weights - y).abs().mean()
        if loss.item() < lowest:
            best, lowest = weights.detach().clone(), loss.item()
        loss.backward()
        with torch.no_grad():
            weights -= lr * weights.grad
        weights.grad = None
    return best, lowest


@train_best.mistake("A clone has memory of its own, but it is still in the graph. Keep the `detach()` as well.")
def _(x: Tensor, y: Tensor, lr: float, steps: int) -> tuple[Tensor | None, float]:
    weights: Any = torch.zeros(x.shape[1], requires_grad=True)
    best, lowest = None, float("inf")
    for _ in range(steps):
        loss = (x @ weights - y).abs().mean()
        if loss.item() < lowest:
            best, lowest = weights.clone(), loss.item()
        loss.backward()
        with torch.no_grad():
            weights -= lr * weights.grad
        weights.grad = None
    return best, lowest
