"""The exercises of the lesson "Fitting a line by hand", and its map of the descent."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import tensorkit as torch
from tensorkit.course import exercise

Tensor = Any  # The answers use `.grad` as a learner would, without first ruling out None.


def draw_descent(loss_of: Callable[[float, float], Any], path: Sequence[tuple[float, float]]) -> None:
    """Draw a path of (rate, fee) on the contours of the loss, above the loss curve, and print its ends."""
    rates, fees = np.linspace(-2, 6, 41), np.linspace(-2, 7, 46)
    heights = np.array([[float(loss_of(float(rate), float(fee))) for rate in rates] for fee in fees])
    losses = [float(loss_of(*place)) for place in path]
    # Side by side, the two plots would shrink in a narrow window.
    figure = plt.figure(figsize=(4, 5.2 if len(path) > 1 else 2.8), layout="constrained")
    land = figure.add_subplot(min(2, len(path)), 1, 1)
    contours = land.contour(rates, fees, heights, levels=[0.3, 1, 3, 10, 30, 100], colors="#999999", linewidths=0.8)
    land.clabel(contours, fmt="%g")
    land.plot(*zip(*path, strict=True), ".-", color="#e06c0b", linewidth=0.8, markersize=4)
    land.plot(*path[0], "o", color="#e06c0b")
    row, column = np.unravel_index(heights.argmin(), heights.shape)
    land.plot(rates[column], fees[row], "*", color="#0072b2", markersize=12)
    land.set(xlabel="rate", ylabel="fee", xlim=(rates[0], rates[-1]), ylim=(fees[0], fees[-1]))
    if len(path) > 1:
        print(f"In {len(path) - 1} iterations the loss went from {losses[0]:.3g} to {losses[-1]:.3g}.")
        curve = figure.add_subplot(2, 1, 2)
        curve.semilogy(losses, color="#e06c0b")
        curve.locator_params(axis="x", integer=True)
        curve.set(xlabel="iteration", ylabel="loss")
    plt.show()


def _columns(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([[1.0], [4.0], [5.0]], requires_grad=True), torch.tensor([2.0, 4.0, 8.0])),
        (torch.tensor([[0.5], [-1.0]], requires_grad=True), torch.tensor([1.0, -3.0])),
        (torch.tensor([[-2.5]], requires_grad=True), torch.tensor([0.25])),
    ]


@exercise(
    inputs=_columns,
    hints=[
        "What is the shape of `predicted - actual`? You want one error for each of the N examples.",
        "`predicted.squeeze(1)` has shape (N,). Subtract, square, and take the mean.",
    ],
)
def mean_squared_error(predicted: Tensor, actual: Tensor) -> Tensor:
    return ((predicted.squeeze(1) - actual) ** 2).mean()


@mean_squared_error.mistake("(N, 1) and (N,) broadcast to (N, N), which compares every prediction with every target.")
def _(predicted: Tensor, actual: Tensor) -> Tensor:
    return ((predicted - actual) ** 2).mean()


@mean_squared_error.mistake("Square first. In a mean of plain errors, too much and too little cancel out.")
def _(predicted: Tensor, actual: Tensor) -> Tensor:
    return (predicted.squeeze(1) - actual).mean() ** 2


@mean_squared_error.mistake("That is the sum. A mean does not grow with the number of examples.")
def _(predicted: Tensor, actual: Tensor) -> Tensor:
    return ((predicted.squeeze(1) - actual) ** 2).sum()


@mean_squared_error.mistake("Leave out `item()`. A loss must stay a tensor, so that it has a `backward()`.")
def _(predicted: Tensor, actual: Tensor) -> Tensor:
    return ((predicted.squeeze(1) - actual) ** 2).mean().item()


def _leaf(torch: Any, value: Any, grad: Any) -> Tensor:
    leaf = torch.tensor(value, requires_grad=True)
    leaf.grad = None if grad is None else torch.tensor(grad)
    return leaf


def _parameters(torch: Any) -> list[tuple[list[Tensor], float]]:
    return [
        ([_leaf(torch, 1.0, -4.0), _leaf(torch, 0.0, 2.0)], 0.1),
        ([_leaf(torch, [1.0, 2.0], [3.0, -1.0])], 0.5),
        ([_leaf(torch, [[-1.5], [0.5]], [[0.25], [-7.0]]), _leaf(torch, -2.0, 0.0), _leaf(torch, [3.0], [1.5])], 2.0),
    ]


@exercise(
    inputs=_parameters,
    hints=[
        "Loop over the parameters inside `with torch.no_grad():`.",
        "`-=` writes to the caller's tensor. `=` would only rebind the name in your loop, and `[:] =` needs an axis.",
    ],
)
def step(parameters: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for parameter in parameters:
            parameter -= lr * parameter.grad


@step.mistake("`p = p - ...` makes a new tensor and rebinds the name `p` to it. Write in place, with `-=`.")
def _(parameters: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for parameter in parameters:
            parameter = parameter - lr * parameter.grad


@step.mistake("That is a step uphill. Subtract the gradient.")
def _(parameters: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for parameter in parameters:
            parameter += lr * parameter.grad


@step.mistake("That is a step of the whole gradient. Scale it by `lr`.")
def _(parameters: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for parameter in parameters:
            parameter -= parameter.grad


@step.mistake("Writing in place is right. It just must not be recorded.")
def _(parameters: list[Tensor], lr: float) -> None:
    for parameter in parameters:
        parameter -= lr * parameter.grad


@step.mistake("That puts new tensors in the list, and leaves the leaves behind. Write in place, with `-=`.")
def _(parameters: list[Tensor], lr: float) -> None:
    with torch.no_grad():
        for i, parameter in enumerate(parameters):
            parameters[i] = parameter - lr * parameter.grad


def _rides(torch: Any) -> list[tuple[Tensor, list[tuple[float, float]]]]:
    return [
        (_leaf(torch, 2.0, None), [(3.0, 10.0), (1.0, 1.0)]),
        (_leaf(torch, 1.0, 50.0), [(2.0, 5.0), (4.0, 9.0), (1.0, 3.0)]),
        (_leaf(torch, -0.5, -3.0), [(2.5, 1.75)]),
    ]


@exercise(
    inputs=_rides,
    hints=[
        "`backward()` adds to `.grad`, so the sum takes care of itself. What must be there at the start?",
        "Set `rate.grad = None` once, before the loop.",
    ],
)
def gather_gradient(rate: Tensor, rides: list[tuple[float, float]]) -> None:
    rate.grad = None
    for km, paid in rides:
        ((rate * km - paid) ** 2).backward()


@gather_gradient.mistake("The old gradient is still in the sum. Zero it first.")
def _(rate: Tensor, rides: list[tuple[float, float]]) -> None:
    for km, paid in rides:
        ((rate * km - paid) ** 2).backward()


@gather_gradient.mistake("Zeroing inside the loop keeps only the last ride. Do it once, before the loop.")
def _(rate: Tensor, rides: list[tuple[float, float]]) -> None:
    for km, paid in rides:
        rate.grad = None
        ((rate * km - paid) ** 2).backward()


@gather_gradient.mistake("A new leaf has no gradient to fill with zeros. `rate.grad = None` works either way.")
def _(rate: Tensor, rides: list[tuple[float, float]]) -> None:
    rate.grad.zero_()


def _falls(torch: Any) -> list[tuple[Tensor, Tensor, float, int]]:
    return [
        (torch.tensor([0.5, 1.0, 1.5]), torch.tensor([1.2, 5.0, 11.0]), 0.1, 3),
        (torch.tensor([1.0, 2.0]), torch.tensor([0.8, 3.3]), 0.02, 25),
        (torch.tensor([2.5]), torch.tensor([30.5]), 0.01, 1),
    ]


@exercise(
    inputs=_falls,
    hints=[
        "Make `a` once, before the loop, with `requires_grad=True`.",
        "The loss is `((a * t**2 - distance) ** 2).mean()`.",
        "In each iteration: forward pass, backward pass, update under `no_grad`, zero the gradient. Return `a.item()`.",
    ],
)
def fit_fall(t: Tensor, distance: Tensor, lr: float, steps: int) -> Any:
    a: Tensor = torch.tensor(0.0, requires_grad=True)
    for _ in range(steps):
        loss = ((a * t**2 - distance) ** 2).mean()
        loss.backward()
        with torch.no_grad():
            a -= lr * a.grad
        a.grad = None
    return a.item()


@fit_fall.mistake("The gradients are accumulating. Zero `a.grad` in every iteration.")
def _(t: Tensor, distance: Tensor, lr: float, steps: int) -> Any:
    a: Tensor = torch.tensor(0.0, requires_grad=True)
    for _ in range(steps):
        ((a * t**2 - distance) ** 2).mean().backward()
        with torch.no_grad():
            a -= lr * a.grad
    return a.item()


@fit_fall.mistake("Did you write `a = a - ...` under `no_grad`? That makes a new tensor that does not require grad.")
def _(t: Tensor, distance: Tensor, lr: float, steps: int) -> Any:
    a: Tensor = torch.tensor(0.0, requires_grad=True)
    for _ in range(steps):
        ((a * t**2 - distance) ** 2).mean().backward()
        with torch.no_grad():
            a = a - lr * a.grad
    return a.item()


@fit_fall.mistake("That minimizes the sum of the squared errors, so each step is too long. Take their mean.")
def _(t: Tensor, distance: Tensor, lr: float, steps: int) -> Any:
    a: Tensor = torch.tensor(0.0, requires_grad=True)
    for _ in range(steps):
        ((a * t**2 - distance) ** 2).sum().backward()
        with torch.no_grad():
            a -= lr * a.grad
        a.grad = None
    return a.item()


@fit_fall.mistake("The loop is right. Finish with `a.item()`.")
def _(t: Tensor, distance: Tensor, lr: float, steps: int) -> Any:
    a: Tensor = torch.tensor(0.0, requires_grad=True)
    for _ in range(steps):
        ((a * t**2 - distance) ** 2).mean().backward()
        with torch.no_grad():
            a -= lr * a.grad
        a.grad = None
    return a


def _examples(torch: Any) -> list[tuple[Tensor, Tensor, float, int]]:
    return [
        (torch.tensor([[1.0, 1.0], [2.0, 1.0], [3.0, 1.0]]), torch.tensor([5.0, 7.0, 9.0]), 0.05, 4),
        (torch.tensor([[1.0, 0.0, 2.0], [0.5, -1.0, 1.0]]), torch.tensor([3.0, -2.0]), 0.1, 20),
        (torch.tensor([[-1.5]]), torch.tensor([2.25]), 0.2, 1),
    ]


@exercise(
    inputs=_examples,
    hints=[
        "Print `weights.grad` just before the update.",
        "All four parts of the loop are there. Compare their order with `descend`.",
    ],
)
def train(x: Tensor, y: Tensor, lr: float, steps: int) -> Any:
    weights: Tensor = torch.zeros(x.shape[1], requires_grad=True)
    for _ in range(steps):
        loss = ((x @ weights - y) ** 2).mean()
        loss.backward()
        with torch.no_grad():
            weights -= lr * weights.grad
        weights.grad.zero_()
    return weights


@train.mistake("The weights move now, but the gradients accumulate. Zero them, but after the update.")
def _(x: Tensor, y: Tensor, lr: float, steps: int) -> Any:
    weights: Tensor = torch.zeros(x.shape[1], requires_grad=True)
    for _ in range(steps):
        ((x @ weights - y) ** 2).mean().backward()
        with torch.no_grad():
            weights -= lr * weights.grad
    return weights


@train.mistake("Before the first `backward()` there is no gradient to fill with zeros. Zero it after the update.")
def _(x: Tensor, y: Tensor, lr: float, steps: int) -> Any:
    weights: Tensor = torch.zeros(x.shape[1], requires_grad=True)
    weights.grad.zero_()
