"""The exercises of the lesson "Dtypes and promotion", and its picture of a clock."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def draw_clock(start: int, steps: int) -> None:
    """Draw `start + steps` in uint8 as a walk around a clock."""
    end, hour = (torch.tensor(start, dtype=torch.uint8) + steps).item(), 2 * np.pi / 256
    axes: Any = plt.figure(figsize=(3.2, 3.2)).add_subplot(projection="polar")
    axes.set(theta_zero_location="N", theta_direction=-1, ylim=(0, 1), yticks=[])
    axes.set_xticks(np.arange(0, 256, 32) * hour, map(str, range(0, 256, 32)))
    axes.grid(alpha=0.25)
    axes.plot(np.linspace(start, start + steps, 200) * hour, np.full(200, 0.88), color="#e06c0b", linewidth=3)
    for value, color in [(start, "#0072b2"), (end, "#e06c0b")]:
        axes.plot(value * hour, 0.88, "o", color=color, markersize=9)
        axes.text(value * hour, 0.66, str(value), color=color, ha="center", va="center", weight="bold")
    axes.text(0, 0, f"{start} + {steps} = {end}", ha="center", va="top", backgroundcolor="white")
    plt.show()


def _photographs(torch: Any) -> list[tuple[Tensor, int]]:
    return [
        (torch.tensor([10, 120, 190, 240], dtype=torch.uint8), 60),
        (torch.tensor([[0, 25], [130, 255]], dtype=torch.uint8), -40),
        (torch.tensor([0, 1, 254], dtype=torch.uint8), 300),
        (torch.tensor([[255, 128, 3]], dtype=torch.uint8), -300),
        (torch.tensor([0, 127, 254, 255], dtype=torch.uint8), 1),
    ]


@exercise(
    inputs=_photographs,
    hints=[
        "Once a sum has wrapped around, nothing can tell 44 from 300. Make room before you add.",
        "There are four steps: cast to a wider dtype, add, clamp, and cast back with `.to(torch.uint8)`.",
    ],
)
def brighten(image: Tensor, amount: int) -> Tensor:
    return (image.long() + amount).clamp(0, 255).to(torch.uint8)


@brighten.mistake("The sum had wrapped around before the clamp. Add and clamp in a wider dtype, then cast back.")
def _(image: Tensor, amount: int) -> Tensor:
    return (image + amount).clamp(0, 255)


@brighten.mistake("The numbers are right. Now cast them back.")
def _(image: Tensor, amount: int) -> Tensor:
    return (image.long() + amount).clamp(0, 255)


@brighten.mistake("The numbers are right. Now cast them back from floats.")
def _(image: Tensor, amount: int) -> Tensor:
    return (image.float() + amount).clamp(0, 255)


@brighten.mistake("A negative amount can take a pixel below 0, and that wraps around too.")
def _(image: Tensor, amount: int) -> Tensor:
    return (image.long() + amount).clamp(max=255).to(torch.uint8)


@exercise(
    inputs=lambda torch: [
        torch.tensor([0.0, 0.25, 0.999, 1.0]),
        torch.tensor([[0.01, 0.2], [0.65, 0.85]]),
        torch.tensor([[0.001, 0.003, 0.123, 0.555, 0.997]]),
    ],
    hints=["Scale while the numbers are still floats.", "Multiply by 255, then `round()`, and cast last."],
)
def to_pixels(image: Tensor) -> Tensor:
    return (image * 255).round().to(torch.uint8)


@to_pixels.mistake("A cast drops the fraction, so 254.7 becomes 254. Round first.")
def _(image: Tensor) -> Tensor:
    return (image * 255).to(torch.uint8)


@to_pixels.mistake("The cast came first, and turned everything below 1 into 0. Cast last.")
def _(image: Tensor) -> Tensor:
    return image.to(torch.uint8) * 255


@to_pixels.mistake("`round()` gives whole numbers, but they are still floats. Cast them.")
def _(image: Tensor) -> Tensor:
    return (image * 255).round()


@to_pixels.mistake("Rounding came first, and left only 0 and 1. Scale, then round.")
def _(image: Tensor) -> Tensor:
    return (image.round() * 255).to(torch.uint8)


@to_pixels.mistake("White is 255. Scale by 256, and it wraps around to black.")
def _(image: Tensor) -> Tensor:
    return (image * 256).round().long().to(torch.uint8)


def _answers(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([3, 1, 4, 1]), torch.tensor([3, 7, 4, 1])),
        (torch.tensor([0, 2, 2, 5, 9]), torch.tensor([0, 2, 8, 6, 3])),
        (torch.tensor([4, 0, 7]), torch.tensor([0, 7, 4])),
        (torch.tensor([6]), torch.tensor([6])),
    ]


@exercise(
    inputs=_answers,
    hints=[
        "`guesses == labels` is a mask. As a number, True is 1 and False is 0.",
        "The mean of ones and zeros is the fraction of ones. Cast the mask with `.float()` first.",
    ],
)
def accuracy(guesses: Tensor, labels: Tensor) -> Tensor:
    return (guesses == labels).float().mean()


@accuracy.mistake("A mask is `bool`. Cast it to a float before you take the mean.")
def _(guesses: Tensor, labels: Tensor) -> Tensor:
    return (guesses == labels).mean()


@accuracy.mistake("`//` rounds down, so every fraction below 1 becomes 0. Use `/`.")
def _(guesses: Tensor, labels: Tensor) -> Tensor:
    return (guesses == labels).sum() // len(labels)


@accuracy.mistake("That is the number of right answers. Divide it by the number of all answers.")
def _(guesses: Tensor, labels: Tensor) -> Tensor:
    return (guesses == labels).sum()


@accuracy.mistake("Python's `float` means `float64`. Use `.float()` or `torch.float32`.")
def _(guesses: Tensor, labels: Tensor) -> Tensor:
    return (guesses == labels).double().mean()


@accuracy.mistake("The accuracy is right. Leave out `item()`, so that it stays a tensor.")
def _(guesses: Tensor, labels: Tensor) -> Any:
    return (guesses == labels).float().mean().item()


def _tables(torch: Any) -> list[tuple[NDArray[Any], Tensor]]:
    return [
        (np.array([[1.0, 2.0], [3.0, 4.0]]), torch.tensor([[0.5], [2.0]])),
        (np.array([[1, 0, 2]]), torch.tensor([[0.5], [0.25], [1.5]])),
        (np.array([[1.5, 2.0]], dtype=np.float32), torch.tensor([[2.0], [0.5]], dtype=torch.float64)),
        (np.array([[-0.1, 2.5], [1.0, -3.0], [0.5, 0.0]]), mixed(torch, 2, 3)),
        (np.array([[200], [3]], dtype=np.uint8), mixed(torch, 1, 2).double()),
    ]


@exercise(
    inputs=_tables,
    hints=[
        "Make a tensor from the array, and cast it before the product.",
        "`.to(weights.dtype)` casts to whatever dtype the weights have.",
    ],
)
def apply_weights(table: NDArray[Any], weights: Tensor) -> Tensor:
    return torch.from_numpy(table).to(weights.dtype) @ weights


@apply_weights.mistake("Both sides of `@` need one dtype. The weights can have any, so cast to `weights.dtype`.")
def _(table: NDArray[Any], weights: Tensor) -> Tensor:
    return torch.from_numpy(table) @ weights


@apply_weights.mistake("Cast the table to suit the weights, and leave the weights as they are.")
def _(table: NDArray[Any], weights: Tensor) -> Tensor:
    return torch.from_numpy(table).double() @ weights.double()


@apply_weights.mistake("The weights are not always `float32`. Ask them, with `weights.dtype`.")
def _(table: NDArray[Any], weights: Tensor) -> Tensor:
    return torch.from_numpy(table).float() @ weights.float()


def _frames(torch: Any) -> list[tuple[Tensor, Tensor, int]]:
    cases: list[tuple[Any, Any, int]] = [
        ([90, 91, 140, 200], [89, 90, 138, 199], 20),
        ([10, 200, 50, 50], [90, 20, 52, 47], 20),
        ([0, 255, 128], [250, 3, 129], 30),
        ([[100, 100, 100], [100, 100, 100]], [[110, 90, 111], [89, 109, 95]], 10),
        ([7, 7, 200, 0], [7, 8, 199, 0], 0),
        ([0, 255, 20, 250], [201, 0, 220, 100], 200),
    ]
    return [(torch.tensor(a, dtype=torch.uint8), torch.tensor(b, dtype=torch.uint8), limit) for a, b, limit in cases]


@exercise(
    inputs=_frames,
    hints=[
        "Look at `later - earlier` in a cell of its own. What is 89 − 90 on a clock with 256 hours?",
        "The function does cast, but too late. Cast before the subtraction.",
    ],
)
def count_changed(before: Tensor, after: Tensor, threshold: int) -> Tensor:
    change = (after.float() - before.float()).abs()
    return (change > threshold).sum()


@count_changed.mistake("No more false alarms. But a pixel that gets much darker has changed too: keep the `abs()`.")
def _(before: Tensor, after: Tensor, threshold: int) -> Tensor:
    return (after.float() - before.float() > threshold).sum()


@count_changed.mistake("`int8` has a sign, but it is still a clock with 256 hours. Use a wider dtype.")
def _(before: Tensor, after: Tensor, threshold: int) -> Tensor:
    return ((after.to(torch.int8) - before.to(torch.int8)).abs() > threshold).sum()
