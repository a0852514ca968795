"""The exercises of the lesson "In-place writes and autograd"."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise

Action: TypeAlias = Callable[[Tensor], object]


def _scores(torch: Any) -> list[Tensor]:
    return [torch.tensor(scores, requires_grad=True) for scores in ([0.0, 1.0], [2.0, -1.0, 0.5])]


@exercise(
    inputs=_scores,
    hints=[
        "Look up `exp` in the table. What does it save, and which line writes there?",
        "`/=` writes to the memory of `weights`. A plain `/` makes a new tensor.",
    ],
)
def shares(scores: Tensor) -> Tensor:
    weights = scores.exp()
    return weights / weights.sum()


@shares.mistake("The total depends on the scores too. Keep it in the graph: no `item()`, `detach()` or `.data`.")
def _(scores: Tensor) -> Tensor:
    weights = scores.exp()
    return weights / weights.sum().detach()


@shares.mistake("The error has gone because the graph has. Stay in the graph, and divide into a new tensor.")
def _(scores: Tensor) -> Tensor:
    weights = scores.exp().detach()
    return weights / weights.sum()


@shares.mistake("`exp` saved its result, and the division wrote over it. Divide into a new tensor.")
def _(scores: Tensor) -> Tensor:
    weights = scores.exp()
    weights /= weights.sum()
    return weights


def add_one(x: Tensor) -> None:
    x += 1


def double_a_copy(x: Tensor) -> None:
    x.clone().mul_(2)


def multiply_the_end_by_one(x: Tensor) -> None:
    x[1:].mul_(1)


def add_one_and_undo_it(x: Tensor) -> None:
    x += 1
    x -= 1


def _actions(torch: Any) -> list[tuple[Action, Tensor]]:
    return [
        (add_one, torch.ones(2)),
        (double_a_copy, torch.ones(2)),
        (multiply_the_end_by_one, torch.ones(3)),
        (double_a_copy, torch.ones(2).add_(1)),
        (add_one_and_undo_it, torch.ones(2)),
    ]


@exercise(
    inputs=_actions,
    hints=["Do what a node does: note something before, and compare it afterward.", "That something is `x._version`."],
)
def writes_to(action: Action, x: Tensor) -> bool:
    before = x._version
    action(x)
    return x._version != before


@writes_to.mistake("Comparing the numbers misses a write that leaves them the same. Compare versions.")
def _(action: Action, x: Tensor) -> bool:
    before = x.clone()
    action(x)
    return not torch.equal(x, before)


@writes_to.mistake("`x` may have been written to before you got it. Note its version before the call.")
def _(action: Action, x: Tensor) -> bool:
    action(x)
    return x._version > 0


@writes_to.mistake("What you compare is always equal. `before = x` is only a second name: keep `x._version` itself.")
def _(action: Action, x: Tensor) -> bool:
    before = x
    action(x)
    return x._version != before._version


@writes_to.mistake("That is the wrong way round: a write makes the versions differ.")
def _(action: Action, x: Tensor) -> bool:
    before = x._version
    action(x)
    return x._version == before


@writes_to.mistake("An action may write more than once. Any change of version counts.")
def _(action: Action, x: Tensor) -> bool:
    before = x._version
    action(x)
    return x._version == before + 1


@writes_to.mistake("`action` never ran. Call `action(x)` between your two looks at the version.")
def _(action: Action, x: Tensor) -> bool:
    before = x._version
    return x._version != before


def _areas(torch: Any) -> list[tuple[Tensor, int]]:
    return [
        (torch.tensor([4.0, 9.0, 25.0], requires_grad=True), 1),
        (torch.tensor([1.0, 16.0], requires_grad=True), 0),
        (torch.tensor([0.25, 2.0, 0.5, 7.0], requires_grad=True), 3),
    ]


@exercise(
    inputs=_areas,
    hints=[
        "`sqrt` saves its result, so you may not write to that.",
        "A clone has memory of its own, and gradients still flow through it.",
        "Clone the roots, and set one element of the clone to 0.",
    ],
)
def roots_but_one(areas: Tensor, position: int) -> Tensor:
    roots = areas.sqrt().clone()
    roots[position] = 0
    return roots


@roots_but_one.mistake("`areas` is the caller's leaf. Write to a clone.")
def _(areas: Tensor, position: int) -> Tensor:
    areas[position] = 0
    return areas.sqrt()


@roots_but_one.mistake("You need new memory, but the same graph: `clone()` with no `detach()`.")
def _(areas: Tensor, position: int) -> Tensor:
    roots = areas.sqrt().detach().clone()
    roots[position] = 0
    return roots


@roots_but_one.mistake("`.data` hid the write, so `sqrt` divided by your 0. Write to a clone.")
def _(areas: Tensor, position: int) -> Tensor:
    roots = areas.sqrt()
    roots.data[position] = 0
    return roots


@roots_but_one.mistake("The write landed on the result that `sqrt` saved. Clone after the root, and write to that.")
def _(areas: Tensor, position: int) -> Tensor:
    roots = areas.sqrt()
    roots[position] = 0
    return roots


@roots_but_one.mistake("A root's derivative at 0 is infinite, and that times 0 is `nan`. Take the roots first.")
def _(areas: Tensor, position: int) -> Tensor:
    return (areas * (torch.arange(len(areas)) != position)).sqrt()


def _accounts(torch: Any) -> list[tuple[Tensor, Tensor, int]]:
    return [
        (torch.tensor(start, requires_grad=True), torch.tensor(growth, requires_grad=True), years)
        for start, growth, years in [(100.0, 1.5, 2), (8.0, 0.5, 4), (3.0, 2.0, 1), (-2.5, 1.1, 3)]
    ]


@exercise(
    inputs=_accounts,
    hints=[
        "Begin with the list `[start]`.",
        "For each year, append the list's last item times `growth`. That is a new tensor, so nothing is overwritten.",
        "`torch.stack` joins a list of 0-d tensors, and keeps their graphs.",
    ],
)
def balances(start: Tensor, growth: Tensor, years: int) -> Tensor:
    table = [start]
    for _ in range(years):
        table.append(table[-1] * growth)
    return torch.stack(table)


@balances.mistake("`torch.tensor` and `item()` take the numbers and drop their graphs. Use `torch.stack`.")
def _(start: Tensor, growth: Tensor, years: int) -> Tensor:
    return torch.tensor([(start * growth**year).item() for year in range(years + 1)])


@balances.mistake("`*=` writes to `start`, which is a leaf. A plain `*` makes a new tensor.")
def _(start: Tensor, growth: Tensor, years: int) -> Tensor:
    table = [start]
    for _ in range(years):
        start *= growth
        table.append(start)
    return torch.stack(table)


@balances.mistake("The table should begin with `start` itself, and then have one balance for each year.")
def _(start: Tensor, growth: Tensor, years: int) -> Tensor:
    return start * growth ** torch.arange(1, years + 1)


@balances.mistake("Each product saved a view of the table, and the next write invalidated it. Clone, or use a list.")
def _(start: Tensor, growth: Tensor, years: int) -> Tensor:
    table = torch.zeros(years + 1)
    table[0] = start
    for year in range(years):
        table[year + 1] = table[year] * growth
    return table


@balances.mistake("That is still a Python list. Join it with `torch.stack`.")
def _(start: Tensor, growth: Tensor, years: int) -> list[Tensor]:
    return [start * growth**year for year in range(years + 1)]


@balances.mistake(
    "`*=` writes to one tensor, so the list holds that tensor again and again. A plain `*` makes a new one."
)
def _(start: Tensor, growth: Tensor, years: int) -> Tensor:
    balance = start.clone()
    table = [balance]
    for _ in range(years):
        balance *= growth
        table.append(balance)
    return torch.stack(table)


def _days(torch: Any) -> list[tuple[Tensor, list[list[float]], Tensor]]:
    return [
        (torch.tensor(2.0, requires_grad=True), [[1, 2], [5, 4]], torch.tensor([[4.0, 7.0], [10.0, 7.0]])),
        (torch.tensor(1.5, requires_grad=True), [[3], [1], [8]], torch.tensor([[5.0], [4.0], [11.0]])),
        (torch.tensor(-0.5, requires_grad=True), [[0.3, 300.1, 2.7]], torch.tensor([[1.25, -150.0, 0.5]])),
    ]


@exercise(
    inputs=_days,
    hints=[
        "The `+=` is innocent: an addition saves nothing. What does `rate * km` save?",
        "When `backward()` runs, which day's kilometers are in the memory that the first day's product saved?",
        "`as_tensor` shares the array's memory. `torch.tensor` copies it.",
    ],
)
def total_loss(rate: Tensor, days: list[list[float]], receipts: Tensor) -> Tensor:
    buffer = np.zeros(len(days[0]), dtype=np.float32)
    loss = torch.tensor(0.0)
    for day, paid in zip(days, receipts, strict=True):
        buffer[:] = day
        km = torch.tensor(buffer)
        loss += ((rate * km - paid) ** 2).sum()
    return loss


@total_loss.mistake("It is the gradient that you would get if every product had saved the last day's kilometers.")
def _(rate: Tensor, days: list[list[float]], receipts: Tensor) -> Tensor:
    buffer = np.zeros(len(days[0]), dtype=np.float32)
    loss = torch.tensor(0.0)
    for day, paid in zip(days, receipts, strict=True):
        buffer[:] = day
        loss = loss + ((rate * torch.from_numpy(buffer) - paid) ** 2).sum()
    return loss
