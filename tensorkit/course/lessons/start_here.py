"""The exercise of the start page."""

from typing import Any

from tensorkit import Tensor
from tensorkit.course import exercise


def _numbers(torch: Any) -> list[Tensor]:
    return [torch.tensor([1, 2, 3]), torch.tensor([0.5, -4.0])]


@exercise(inputs=_numbers, hints=["Arithmetic on a tensor applies to every number in it.", "Multiply `x` by 2."])
def double(x: Tensor) -> Tensor:
    return x * 2


@double.mistake("That adds 2. Doubling multiplies by 2.")
def _(x: Tensor) -> Tensor:
    return x + 2


@double.mistake("`**` raises to a power. One star multiplies.")
def _(x: Tensor) -> Tensor:
    return x**2


@double.mistake("Nearly: `2.0` turns integers into floats. Write `2`, with no decimal point.")
def _(x: Tensor) -> Tensor:
    return x * 2.0
