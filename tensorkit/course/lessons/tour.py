"""The exercises of the tour."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _tables(torch: Any) -> list[Tensor]:
    return [
        torch.tensor([[1.0, 2.0, 6.0], [10.0, 20.0, 60.0]]),
        torch.tensor([[1.0, 3.0], [4.0, 8.0], [5.0, 9.0]]),
        mixed(torch, 1, 4),
    ]


@exercise(
    inputs=_tables,
    hints=[
        "A write to `table`, or to any view of it, changes the caller's table.",
        "Clone the table, set `[:, 0]` of the clone to 0, and return the clone.",
    ],
)
def hide_first_column(table: Tensor) -> Tensor:
    hidden = table.clone()
    hidden[:, 0] = 0
    return hidden


@hide_first_column.mistake(
    "Neither a new name nor a slice makes a copy. `clone()` returns one: name it, and write to that."
)
def _(table: Tensor) -> Tensor:
    hidden = table[:]
    hidden[:, 0] = 0
    return hidden


@hide_first_column.mistake("That is `table` itself, as it came. Return the copy that you wrote to.")
def _(table: Tensor) -> Tensor:
    return table


@hide_first_column.mistake("`[0]` is the first row. The first column is `[:, 0]`.")
def _(table: Tensor) -> Tensor:
    hidden = table.clone()
    hidden[0] = 0
    return hidden


@hide_first_column.mistake("That is the second column. Indices count from 0.")
def _(table: Tensor) -> Tensor:
    hidden = table.clone()
    hidden[:, 1] = 0
    return hidden


def _squares(torch: Any) -> list[Tensor]:
    return [torch.tensor([[1.0, 3.0], [10.0, 30.0]]), torch.tensor([[2.0, 2.0, 4.0], [1.0, 3.0, 6.0], [5.0, 0.0, 0.0]])]


@exercise(
    inputs=lambda torch: [
        *_squares(torch),
        torch.tensor([[1.0, 1.0, 2.0]]),
        torch.tensor([[-1.0, 0.5, 3.0], [0.25, 0.5, 0.75]]),
    ],
    hints=[
        "`table.sum(dim=1)` has a total for each row. What is its shape, and which axis of `table` will it meet?",
        "The totals must be a column, of shape (rows, 1). `keepdim=True` gives that.",
    ],
)
def row_shares(table: Tensor) -> Tensor:
    return table / table.sum(dim=1, keepdim=True)


@row_shares.mistake("The totals lined up with the columns, because shapes line up from the right. Keep their axis.")
def _(table: Tensor) -> Tensor:
    return table / table.sum(dim=1)


@row_shares.mistake("Those are the totals of the columns. `dim=1` adds along each row.")
def _(table: Tensor) -> Tensor:
    return table / table.sum(dim=0, keepdim=True)


@row_shares.mistake("That is the total of the whole table. Each row needs its own.")
def _(table: Tensor) -> Tensor:
    return table / table.sum()


@row_shares.mistake("The shares are right, but `/=` works in place. Use `/`, which makes new memory.")
def _(table: Tensor) -> Tensor:
    table /= table.sum(dim=1, keepdim=True)
    return table


def _rides(torch: Any) -> list[tuple[float, Tensor, Tensor]]:
    return [
        (1.0, torch.tensor([1.0, 2.0]), torch.tensor([3.0, 6.0])),
        (4.0, torch.tensor([2.0, 1.0, 3.0]), torch.tensor([5.0, 3.0, 8.0])),
        (-0.5, torch.tensor([2.5]), torch.tensor([1.25])),
        (2.5, torch.tensor([0.5, 4.0, 1.5]), torch.tensor([3.0, 7.5, 4.25])),
    ]


@exercise(
    inputs=_rides,
    hints=[
        "Begin with `rate = torch.tensor(guess, requires_grad=True)`.",
        "The loss is `((rate * km - paid) ** 2).mean()`.",
        "Call `loss.backward()`. It returns nothing, and leaves the derivative in `rate.grad`.",
    ],
)
def slope(guess: float, km: Tensor, paid: Tensor) -> Any:
    rate = torch.tensor(guess, requires_grad=True)
    loss = ((rate * km - paid) ** 2).mean()
    loss.backward()
    return rate.grad


@slope.mistake("Call `loss.backward()`, which returns None, and then return `rate.grad`. Only a leaf gets a `.grad`.")
def _(guess: float, km: Tensor, paid: Tensor) -> Any:
    return torch.tensor(guess, requires_grad=True).grad


@slope.mistake("Make `rate` with `requires_grad=True`, and work out the loss from `rate`, not from `guess`.")
def _(guess: float, km: Tensor, paid: Tensor) -> None:
    ((guess * km - paid) ** 2).mean().backward()


@slope.mistake("Here, the one number is the mean of the squares. Take `.mean()` before `backward()`.")
def _(guess: float, km: Tensor, paid: Tensor) -> None:
    ((torch.tensor(guess, requires_grad=True) * km - paid) ** 2).backward()


@slope.mistake("That is the rate. The derivative is in its `.grad`.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return torch.tensor(guess, requires_grad=True)


@slope.mistake("That is the loss. Its derivative is in the `.grad` of the rate, after `backward()`.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return ((torch.tensor(guess, requires_grad=True) * km - paid) ** 2).mean()


@slope.mistake("That is the derivative of the sum of the squared errors. Take their mean.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return (2 * (guess * km - paid) * km).sum()


@slope.mistake("That squares the mean of the errors. Square each error first, and then take the mean.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return 2 * (guess * km - paid).mean() * km.mean()


@slope.mistake("That is the derivative of the mean absolute error. Square the errors with `** 2`, in place of `abs()`.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return ((guess * km - paid).sign() * km).mean()


@slope.mistake("`loss_at` knows only the ride of 2 km. Work out a new loss from `km` and `paid`.")
def _(guess: float, km: Tensor, paid: Tensor) -> Tensor:
    return torch.tensor(4 * (2 * guess - 6))


@slope.mistake("The number is right. Leave out `item()`, so that it stays a tensor.")
def _(guess: float, km: Tensor, paid: Tensor) -> float:
    return float((2 * (guess * km - paid) * km).mean().item())


def _forecasts(torch: Any) -> list[tuple[NDArray[np.float32], Tensor]]:
    return [
        (np.array([[283.0], [293.0], [303.0]], dtype=np.float32), torch.tensor([10.0, 20.0, 30.0])),
        (np.array([[275.0], [270.0]], dtype=np.float32), torch.tensor([1.0, -6.0])),
        (np.array([[280.5], [268.0], [290.0], [271.0]], dtype=np.float32), torch.tensor([9.0, -5.5, 13.0, 6.25])),
        (np.array([[265.0]], dtype=np.float32), torch.tensor([-2.5])),
    ]


@exercise(
    inputs=_forecasts,
    hints=[
        "There are two bugs. Which memory does `-=` write to? And what is the shape of `forecast - measured`?",
        "`forecast = forecast - 273` puts its result in new memory.",
        "(N, 1) with (N,) broadcasts to (N, N). `forecast[:, 0]` has shape (N,).",
    ],
)
def forecast_error(kelvin: NDArray[np.float32], measured: Tensor) -> Tensor:
    forecast = torch.from_numpy(kelvin) - 273
    return (forecast[:, 0] - measured).abs().mean()


@forecast_error.mistake("There are two bugs: one in the shapes, and one in the memory.")
def _(kelvin: NDArray[np.float32], measured: Tensor) -> Tensor:
    return (torch.from_numpy(kelvin).sub_(273) - measured).abs().mean()


@forecast_error.mistake("The array is safe now. But every forecast is still compared with every measurement.")
def _(kelvin: NDArray[np.float32], measured: Tensor) -> Tensor:
    return (torch.from_numpy(kelvin) - 273 - measured).abs().mean()


@forecast_error.mistake("The shapes are right now. But `from_numpy` shares memory, and `-=` writes to it.")
def _(kelvin: NDArray[np.float32], measured: Tensor) -> Tensor:
    return (torch.from_numpy(kelvin).sub_(273)[:, 0] - measured).abs().mean()


@forecast_error.mistake("`[0]` is the first day's forecast alone. `[:, 0]` takes every day's.")
def _(kelvin: NDArray[np.float32], measured: Tensor) -> Tensor:
    return (torch.from_numpy(kelvin)[0] - 273 - measured).abs().mean()
