"""The exercises of the lesson "Broadcasting"."""

from typing import Any

from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _roads(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([0, 4, 10]), torch.tensor([1, 7])),
        (torch.tensor([2.5, 8.0]), torch.tensor([0.0, 3.0, 9.0, 12.0])),
        (torch.tensor([1, 5, 6]), torch.tensor([2, 3, 9])),
        (torch.tensor([-1.5]), torch.tensor([-4.0, -1.5, 0.25])),
        (torch.tensor([3, -2]), torch.tensor([-1])),
    ]


@exercise(
    inputs=_roads,
    hints=[
        "A column with a row gives a table of every pair. Which of the two should be the column?",
        "Give `towns` the shape (towns, 1) with `unsqueeze`, subtract `stations`, and finish with `abs()`.",
    ],
)
def distances(towns: Tensor, stations: Tensor) -> Tensor:
    return (towns.unsqueeze(1) - stations).abs()


@distances.mistake("Two rows are paired off one to one. For every pair, make `towns` a column first.")
def _(towns: Tensor, stations: Tensor) -> Tensor:
    return (towns - stations).abs()


@distances.mistake("That has a row for each station. It is `towns` that should become the column.")
def _(towns: Tensor, stations: Tensor) -> Tensor:
    return (towns - stations.unsqueeze(1)).abs()


@distances.mistake("The pairs are right, but some differences are negative. Finish with `abs()`.")
def _(towns: Tensor, stations: Tensor) -> Tensor:
    return towns.unsqueeze(1) - stations


@distances.mistake("Every pair is there, but a distance is never negative. Finish with `abs()`.")
def _(towns: Tensor, stations: Tensor) -> Tensor:
    return stations - towns.unsqueeze(1)


def _tints(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.ones(3, 3, 3), torch.tensor([1.0, 0.5, 0.0])),
        (torch.arange(24.0).reshape(3, 2, 4), torch.tensor([0.5, 2.0, 1.0])),
        (mixed(torch, 3, 1, 2), torch.tensor([1.5, -1.0, 0.25])),
    ]


@exercise(
    inputs=_tints,
    hints=[
        "Lined up on the right, the 3 of `gains` meets the width. It has to meet the channels.",
        "`gains` needs the shape (3, 1, 1). Use `reshape`, or `unsqueeze` twice.",
    ],
)
def tint(image: Tensor, gains: Tensor) -> Tensor:
    return image * gains.reshape(3, 1, 1)


@tint.mistake("Lined up on the right, the gains meet the width. Add axes of size 1 after them.")
def _(image: Tensor, gains: Tensor) -> Tensor:
    return image * gains


@tint.mistake("Shape (3, 1) lines the gains up with the rows. They need one more axis of size 1.")
def _(image: Tensor, gains: Tensor) -> Tensor:
    return image * gains.unsqueeze(1)


@tint.mistake("`*=` changes the caller's image. Use `*`, which makes a new one.")
def _(image: Tensor, gains: Tensor) -> Tensor:
    image *= gains.reshape(3, 1, 1)
    return image


def _batches(torch: Any) -> list[Tensor]:
    return [
        torch.tensor([[[0.0, 2.0], [4.0, 10.0]], [[5.0, 6.0], [9.0, 8.0]]]),
        torch.arange(24.0).reshape(3, 2, 4) ** 2,
        mixed(torch, 1, 3, 2),
        mixed(torch, 2, 1, 3),
    ]


@exercise(
    inputs=_batches,
    hints=[
        "You need one mean for each image, so reduce over both the rows and the columns: `dim=(1, 2)`.",
        "With `keepdim=True` the means have shape (count, 1, 1), which lines up with the batch.",
    ],
)
def level(images: Tensor) -> Tensor:
    return images - images.mean(dim=(1, 2), keepdim=True)


@level.mistake("The means are right, but they line up with the width. Add `keepdim=True`.")
def _(images: Tensor) -> Tensor:
    return images - images.mean(dim=(1, 2))


@level.mistake("That subtracts the mean of the whole batch. Each image needs its own, so give `mean` a `dim`.")
def _(images: Tensor) -> Tensor:
    return images - images.mean()


@level.mistake("`dim=0` averages across the images. Name the axes that should disappear: the rows and the columns.")
def _(images: Tensor) -> Tensor:
    return images - images.mean(dim=0, keepdim=True)


@level.mistake("That takes a mean for each column of each image. Reduce over two axes at once, with a tuple.")
def _(images: Tensor) -> Tensor:
    return images - images.mean(dim=1, keepdim=True)


@level.mistake("That takes a mean for each row of each image. Reduce over two axes at once, with a tuple.")
def _(images: Tensor) -> Tensor:
    return images - images.mean(dim=2, keepdim=True)


def _games(torch: Any) -> list[tuple[Tensor, int]]:
    return [
        (torch.tensor([8, 2, 1]), 2),
        (torch.tensor([5, 3]), 4),
        (torch.tensor([0, 4, 7, 2]), 1),
        (torch.tensor([6]), 3),
    ]


@exercise(
    inputs=_games,
    hints=[
        "Every row needs memory of its own. Which of `expand` and `repeat` copies?",
        "`repeat` takes a count for each axis: `players` times down, and once across.",
        "Give the result a name, add 1 to its element `[-1, 0]`, and return it.",
    ],
)
def deal(stock: Tensor, players: int) -> Tensor:
    table = stock.repeat(players, 1)
    table[-1, 0] += 1
    return table


@deal.mistake("With `expand`, every row is `stock` itself, so the extra piece went everywhere. Use `repeat`.")
def _(stock: Tensor, players: int) -> Tensor:
    table = stock.expand(players, -1)
    table[-1, 0] += 1
    return table


@deal.mistake("`stock` is safe, but the expanded rows still share one set of locations. Use `repeat`.")
def _(stock: Tensor, players: int) -> Tensor:
    table = stock.clone().expand(players, -1)
    table[-1, 0] += 1
    return table


@deal.mistake("`repeat` takes how many times to repeat, and not the final shape. Across, once is enough.")
def _(stock: Tensor, players: int) -> Tensor:
    table = stock.repeat(players, len(stock))
    table[-1, 0] += 1
    return table


@deal.mistake("The rows are right. Now give the last player the extra piece.")
def _(stock: Tensor, players: int) -> Tensor:
    return stock.repeat(players, 1)


@deal.mistake("With one count, `repeat` makes one long row. Give it a count for each axis: down, and then across.")
def _(stock: Tensor, players: int) -> Tensor:
    table = stock.repeat(players)
    table[-1, 0] += 1
    return table


@deal.mistake("The last player got an extra piece of every kind. Pick the column as well as the row.")
def _(stock: Tensor, players: int) -> Tensor:
    table = stock.repeat(players, 1)
    table[-1] += 1
    return table


def _fares(torch: Any) -> list[tuple[Tensor, Tensor, Tensor]]:
    return [
        (
            torch.tensor([[2.0, 10.0], [7.0, 12.0], [11.0, 20.0]]),
            torch.tensor([[2.0], [0.5]]),
            torch.tensor([10.0, 19.0, 33.0]),
        ),
        (torch.tensor([[1.0, 4.0], [6.0, 8.0]]), torch.tensor([[3.0], [0.25]]), torch.tensor([7.0, 18.0])),
        (torch.tensor([[3.5, 9.0]]), torch.tensor([[1.5], [0.25]]), torch.tensor([9.75])),
    ]


@exercise(
    inputs=_fares,
    hints=[
        "Print `misses.shape`. There should be one miss for each trip.",
        "`estimates` is a column and `paid` is not. Make their shapes equal before you subtract.",
    ],
)
def average_miss(trips: Tensor, rates: Tensor, paid: Tensor) -> Tensor:
    estimates = (trips @ rates).squeeze(1)
    misses = estimates - paid
    return misses.abs().mean()


@average_miss.mistake("The pairs are right now. But that is the total of the misses, and not their average.")
def _(trips: Tensor, rates: Tensor, paid: Tensor) -> Tensor:
    return ((trips @ rates).squeeze(1) - paid).abs().sum()


@average_miss.mistake("Misses in opposite directions cancel in the mean. Take their absolute values first.")
def _(trips: Tensor, rates: Tensor, paid: Tensor) -> Tensor:
    return ((trips @ rates).squeeze(1) - paid).mean().abs()
