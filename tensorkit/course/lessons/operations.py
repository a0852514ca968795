"""The exercises of the lesson "Operations"."""

from typing import Any

from tensorkit import Tensor
from tensorkit.course import exercise


def _sounds(torch: Any) -> list[tuple[Tensor, float]]:
    return [
        (torch.tensor([0.1, -0.3, 0.8, -0.9]), 2.0),
        (torch.tensor([[0.2, -0.5, 0.0], [0.4, 0.1, -0.2]]), 3.0),
        (torch.tensor([3.0, -0.5, 1.5, -4.0]), 0.5),
        (torch.tensor([0.25]), -1.5),
    ]


@exercise(
    inputs=_sounds,
    hints=[
        "Both steps have to work in place, so look for the forms that end in an underscore.",
        "Call `mul_` with the gain, and then `clamp_` with `min` and `max`.",
    ],
)
def turn_up(sound: Tensor, gain: float) -> None:
    sound.mul_(gain)
    sound.clamp_(min=-1, max=1)


@turn_up.mistake("`sound * gain` and `sound.mul(gain)` make new tensors. Use the forms that end in an underscore.")
def _(sound: Tensor, gain: float) -> None:
    sound = (sound * gain).clamp(min=-1, max=1)


@turn_up.mistake("You returned a new tensor. The forms that end in an underscore change `sound` itself.")
def _(sound: Tensor, gain: float) -> Tensor:
    return (sound * gain).clamp(min=-1, max=1)


@turn_up.mistake("The gain is applied, but the result is not clamped. Clamp last, with `clamp_` and its underscore.")
def _(sound: Tensor, gain: float) -> None:
    sound.mul_(gain)
    sound.clamp(min=-1, max=1)


@turn_up.mistake("The samples are right, so just leave out the `return`.")
def _(sound: Tensor, gain: float) -> Tensor:
    return sound.mul_(gain).clamp_(min=-1, max=1)


def _ranges(torch: Any) -> list[tuple[Tensor, float, float]]:
    return [
        (torch.tensor([1, 3, 4, 6, 9]), 3, 6),
        (torch.tensor([[0.5, -2.0, 7.0], [2.0, 1.5, -0.5]]), 0, 2),
        (torch.tensor([8, 9]), 1, 5),
        (torch.tensor([-3, -2, -2, -1, 0, 2]), -2, -1),
        (torch.tensor([[2.0, 1.75], [2.25, 2.0]]), 2, 2),
        (torch.tensor([0.25, 0.5, 1.0, 1.5, 1.75]), 0.5, 1.5),
    ]


@exercise(
    inputs=_ranges,
    hints=[
        "Make one mask for `low` and one for `high`. An element has to pass both tests.",
        "Join the masks with `&`, each in its own parentheses. The sum of a mask counts its True elements.",
    ],
)
def count_between(x: Tensor, low: int, high: int) -> Tensor:
    return ((x >= low) & (x <= high)).sum()


@count_between.mistake("Make two masks, put each in its own parentheses, and join them with `&`.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return (low <= x <= high).sum()


@count_between.mistake("`low` and `high` themselves count too: use `>=` and `<=`.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return ((x > low) & (x < high)).sum()


@count_between.mistake("Every number passes at least one of the tests. You need both: `&`, not `|`.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return ((x >= low) | (x <= high)).sum()


@count_between.mistake("That adds up the elements. To count them, add up the mask.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return x[(x >= low) & (x <= high)].sum()


@count_between.mistake("That is the right mask. Now count its True elements with `sum()`.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return (x >= low) & (x <= high)


@count_between.mistake("The count is right. Leave out the `float()`: `sum` takes a mask as it is.")
def _(x: Tensor, low: int, high: int) -> Tensor:
    return ((x >= low) & (x <= high)).float().sum()


def _races(torch: Any) -> list[Tensor]:
    return [
        torch.tensor([[70, 71, 69], [58, 75, 72], [64, 63, 65], [66, 60, 61]]),
        torch.tensor([[9, 9, 8, 9], [5, 6, 5, 6], [7, 7, 8, 7], [3, 9, 9, 9], [6, 6, 6, 7]]),
        torch.tensor([[9.5], [9.25], [9.75]]),
        torch.tensor([[1.0, 1.0, 9.5], [4.0, 4.0, 4.0], [3.5, 3.5, 3.75], [0.5, 6.0, 6.0], [2.0, 8.0, 1.25]]),
    ]


@exercise(
    inputs=_races,
    hints=[
        "First get one total for each runner. Which axis has to disappear?",
        "`topk` takes `largest=False`, and the row numbers are its `indices`.",
    ],
)
def podium(laps: Tensor) -> Tensor:
    return laps.sum(dim=1).topk(3, largest=False).indices


@podium.mistake("Those are the slowest three. In a race the lowest total wins: pass `largest=False`.")
def _(laps: Tensor) -> Tensor:
    return laps.sum(dim=1).topk(3).indices


@podium.mistake("That ranks the laps. `dim` names the axis that disappears, and the runners must stay.")
def _(laps: Tensor) -> Tensor:
    return laps.sum(dim=0).topk(3, largest=False).indices


@podium.mistake("Those are the winning times. The runners' row numbers are the `indices`.")
def _(laps: Tensor) -> Tensor:
    return laps.sum(dim=1).topk(3, largest=False).values


@podium.mistake("`topk` gives a pair of values and indices. Return only its `indices`.")
def _(laps: Tensor) -> Any:
    return laps.sum(dim=1).topk(3, largest=False)


@podium.mistake("That ranks all the runners, in the right order. Keep only the first three.")
def _(laps: Tensor) -> Tensor:
    return laps.sum(dim=1).sort().indices


def _shopping(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([[1, 0, 2], [0, 3, 1]]), torch.tensor([[2, 5, 3], [4, 4, 1]])),
        (torch.tensor([[1, 2], [3, 0], [1, 1]]), torch.tensor([[2, 5], [4, 4], [1, 9], [3, 3]])),
        (torch.tensor([[0.5, 1.25]]), torch.tensor([[2.5, 0.75], [1.0, 3.5]])),
        (torch.tensor([[2], [5]]), torch.tensor([[3]])),
    ]


@exercise(
    inputs=_shopping,
    hints=[
        "One bill is the dot product of a customer's row with a shop's row.",
        "`@` pairs rows on the left with columns on the right, so the shops have to become columns.",
        "Transpose `prices`. Shapes (customers, fruits) and (fruits, shops) give (customers, shops).",
    ],
)
def bills(baskets: Tensor, prices: Tensor) -> Tensor:
    return baskets @ prices.transpose(0, 1)


@bills.mistake("`*` is elementwise, so it cannot pair every customer with every shop. That takes `@`.")
def _(baskets: Tensor, prices: Tensor) -> Tensor:
    return baskets * prices


@bills.mistake("`@` pairs each basket with a column of `prices`, but each shop is a row. Transpose `prices`.")
def _(baskets: Tensor, prices: Tensor) -> Tensor:
    return baskets @ prices


@bills.mistake("That has a row for each shop. The tensor on the left of `@` supplies the rows.")
def _(baskets: Tensor, prices: Tensor) -> Tensor:
    return prices @ baskets.t()


@bills.mistake("`reshape` gives the right shape, but mixes up the shops' prices. Transpose them.")
def _(baskets: Tensor, prices: Tensor) -> Tensor:
    return baskets @ prices.reshape(prices.shape[1], -1)


def _scored(torch: Any) -> list[tuple[Tensor, Tensor]]:
    # With the first shapes the wrong axis gives a wrong answer to explain, and not an error.
    return [
        (torch.tensor([[0.3, 0.5, 0.2], [0.1, 0.3, 0.6], [0.1, 0.2, 0.7]]), torch.tensor([1, 2, 2])),
        (torch.tensor([[0.6, 0.4], [0.9, 0.1]]), torch.tensor([0, 1])),
        (torch.tensor([[0.2, 0.7, 0.1]]), torch.tensor([1])),
        (
            torch.tensor([[-3.0, -1.0, -2.0], [-0.5, -4.0, 0.25], [2.0, -5.0, 1.0], [0.0, 0.5, 3.0], [1.0, 7.0, 2.0]]),
            torch.tensor([1, 0, 0, 1, 2]),
        ),
    ]


@exercise(
    inputs=_scored,
    hints=[
        "Print `choices`. There should be one for each photo, so which axis has to disappear?",
        "`scores.numel()` counts every score of every photo. What should the hits be divided by?",
    ],
)
def accuracy(scores: Tensor, labels: Tensor) -> Tensor:
    choices = scores.argmax(dim=1)
    hits = choices == labels
    return hits.sum() / len(labels)


@accuracy.mistake("That divides by the number of animals. There is one choice for each photo.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return (scores.argmax(dim=1) == labels).sum() / scores.shape[1]


@accuracy.mistake("The choices are right now. But the hits are divided by the number of scores, and not of photos.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return (scores.argmax(dim=1) == labels).sum() / scores.numel()


@accuracy.mistake("The division is right now. But `dim=0` picks a photo for each animal, not an animal for each photo.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return (scores.argmax(dim=0) == labels).sum() / len(labels)


@accuracy.mistake("With a `dim`, `max` gives a pair of values and indices. `argmax` gives only the indices.")
def _(scores: Tensor, labels: Tensor) -> Any:
    choices: Any = scores.max(dim=1)
    return (choices == labels).sum() / len(labels)
