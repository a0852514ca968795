"""The exercises of the lesson "Gradients and graphs"."""

from collections.abc import Callable
from typing import Any, TypeAlias

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise

Curve: TypeAlias = Callable[[Any], Any]


def _cube(x: Any) -> Any:
    return x**3


def _falling_line(x: Any) -> Any:
    return 7 - 4 * x


def _reciprocal(x: Any) -> Any:
    return 1 / x


@exercise(
    inputs=lambda torch: [
        (_cube, 2.0, 0.001),
        (_falling_line, 1.0, 0.01),
        (_reciprocal, 0.5, 0.0001),
        (_cube, -1.5, 0.25),
    ],
    hints=[
        "Call `f` twice: at `x` plus the small step, and at `x`.",
        "Subtract the old output from the new one, and divide the whole difference by the step.",
    ],
)
def slope(f: Curve, x: float, eps: float) -> Any:
    return (f(x + eps) - f(x)) / eps


@slope.mistake("That is the change in the output. Divide it by the change in the input.")
def _(f: Curve, x: float, eps: float) -> Any:
    return f(x + eps) - f(x)


@slope.mistake("The sign is wrong. Subtract the old output from the new one.")
def _(f: Curve, x: float, eps: float) -> Any:
    return (f(x) - f(x + eps)) / eps


@slope.mistake("Division comes before subtraction, so the difference needs parentheses.")
def _(f: Curve, x: float, eps: float) -> Any:
    return f(x + eps) - f(x) / eps


@slope.mistake("That is the central difference, which is more accurate. Here, only increase `x`.")
def _(f: Curve, x: float, eps: float) -> Any:
    return (f(x + eps) - f(x - eps)) / (2 * eps)


@slope.mistake("That is the derivative of `area`. Call `f`, which can be any function.")
def _(f: Curve, x: float, eps: float) -> Any:
    return ((x + eps) ** 2 - x**2) / eps


@slope.mistake("The step is not always 0.001. Use the third argument.")
def _(f: Curve, x: float, eps: float) -> Any:
    return (f(x + 0.001) - f(x)) / 0.001


@exercise(
    inputs=lambda torch: [(2.0, 3.0, 10.0), (4.0, 5.0, 13.0), (1.5, 2.0, 3.0), (-0.5, 2.5, 1.75)],
    hints=[
        "Work out `error` first, because the derivative of the last operation depends on it.",
        "The three local derivatives are `km`, 1 and `2 * error`.",
    ],
)
def rate_gradient(rate: float, km: float, paid: float) -> float:
    error = rate * km - paid
    return km * 1 * (2 * error)


@rate_gradient.mistake("That is the derivative with respect to `error`. Continue back through `rate * km`.")
def _(rate: float, km: float, paid: float) -> float:
    return 2 * (rate * km - paid)


@rate_gradient.mistake("That is the loss itself. You want its derivative.")
def _(rate: float, km: float, paid: float) -> float:
    return (rate * km - paid) ** 2


@rate_gradient.mistake("The chain rule multiplies the local derivatives. You added them.")
def _(rate: float, km: float, paid: float) -> float:
    return km + 1 + 2 * (rate * km - paid)


@rate_gradient.mistake("The derivative of `rate * km` with respect to `rate` is `km`, not `rate`.")
def _(rate: float, km: float, paid: float) -> float:
    return rate * 2 * (rate * km - paid)


@rate_gradient.mistake("The last derivative is −8 only for the ride in the table. Compute `error` yourself.")
def _(rate: float, km: float, paid: float) -> float:
    return km * -8


@rate_gradient.mistake("That is half of it. The derivative of `error**2` is `2 * error`.")
def _(rate: float, km: float, paid: float) -> float:
    return km * (rate * km - paid)


@exercise(
    inputs=lambda torch: [(_cube, 2.0), (_falling_line, 1.0), (_reciprocal, 0.5), (_cube, -1.5), (_reciprocal, -4.0)],
    hints=[
        "Begin by making a tensor from `number`, with `requires_grad=True`.",
        "Call `backward()` on what `f` gives for that tensor. The derivative is then in the tensor's `.grad`.",
    ],
)
def exact_slope(f: Curve, number: float) -> Any:
    x = torch.tensor(number, requires_grad=True)
    f(x).backward()
    return x.grad


@exact_slope.mistake("`backward()` returns nothing. Call it, then return the `.grad` of the input tensor.")
def _(f: Curve, number: float) -> Any:
    return f(torch.tensor(number, requires_grad=True)).backward()


@exact_slope.mistake("Make the tensor with `requires_grad=True`, before `f` uses it.")
def _(f: Curve, number: float) -> Any:
    x = torch.tensor(number)
    f(x).backward()
    return x.grad


@exact_slope.mistake("That is the value of `f`. Its derivative is in the `.grad` of the input.")
def _(f: Curve, number: float) -> Any:
    return f(torch.tensor(number, requires_grad=True))


@exercise(
    inputs=lambda torch: [(2.0, 3.0, 10.0, 1.0, 1.0), (3.0, 2.0, 5.0, 4.0, 9.0), (-0.5, 2.5, 1.75, 0.5, 4.25)],
    hints=[
        "`rate` reaches the loss by two paths, one for each ride.",
        "Each path is the chain from the earlier exercise. Add their gradients.",
    ],
)
def two_rides(rate: float, km1: float, paid1: float, km2: float, paid2: float) -> float:
    return km1 * 2 * (rate * km1 - paid1) + km2 * 2 * (rate * km2 - paid2)


@two_rides.mistake("Derivatives multiply along one path. The gradients from different paths add.")
def _(rate: float, km1: float, paid1: float, km2: float, paid2: float) -> float:
    return km1 * 2 * (rate * km1 - paid1) * km2 * 2 * (rate * km2 - paid2)


@two_rides.mistake("Each path also goes back through `rate * km`, whose derivative is that ride's distance.")
def _(rate: float, km1: float, paid1: float, km2: float, paid2: float) -> float:
    return 2 * (rate * km1 - paid1) + 2 * (rate * km2 - paid2)


@two_rides.mistake("That is one long ride. Each ride has an error of its own, so find each one's gradient.")
def _(rate: float, km1: float, paid1: float, km2: float, paid2: float) -> float:
    return (km1 + km2) * 2 * (rate * (km1 + km2) - (paid1 + paid2))


def _receipts(torch: Any) -> list[tuple[Tensor, Tensor, Tensor, float]]:
    cases = [
        ([2.0, 2.0, 2.0], [3.0, 1.0, 2.0], [10.0, 1.0, 4.0], 100.0),
        ([1.0, -3.0], [2.0, 0.5], [3.0, 1.0], 0.5),
        ([-0.5], [2.5], [1.75], 3.0),
    ]
    return [
        (torch.tensor(rates, requires_grad=True), torch.tensor(kms), torch.tensor(paid), strength)
        for rates, kms, paid, strength in cases
    ]


@exercise(
    inputs=_receipts,
    hints=[
        "Print `misfit` and `penalty`. Which of them has a `grad_fn`?",
        "`item()` gives a Python number, which remembers nothing of where it came from. Keep the penalty a tensor.",
    ],
)
def penalised_loss(rates: Tensor, kms: Tensor, receipts: Tensor, strength: float) -> Tensor:
    misfit = ((rates * kms - receipts) ** 2).sum()
    penalty = (rates**2).sum()
    return misfit + strength * penalty


@penalised_loss.mistake("Now neither part leads back to `rates`. A gradient cannot pass through a Python number.")
def _(rates: Tensor, kms: Tensor, receipts: Tensor, strength: float) -> Any:
    return ((rates * kms - receipts) ** 2).sum().item() + strength * (rates**2).sum().item()


@penalised_loss.mistake("Without its `sum()` the penalty is a vector, and so is the loss.")
def _(rates: Tensor, kms: Tensor, receipts: Tensor, strength: float) -> Tensor:
    return ((rates * kms - receipts) ** 2).sum() + strength * rates**2
