"""The exercises of the lesson "Tensors"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _batches(torch: Any) -> list[Tensor]:
    return [torch.zeros(2, 3, 4), torch.zeros(5, 2, 2), torch.zeros(1, 4, 6), torch.zeros(3, 7, 1)]


@exercise(
    inputs=_batches,
    hints=[
        "`images.shape` has three items: the number of images, of rows and of columns.",
        "Multiply the last two. They are `images.shape[1]` and `images.shape[2]`.",
    ],
)
def pixels_per_image(images: Tensor) -> int:
    return images.shape[1] * images.shape[2]


@pixels_per_image.mistake("That counts the pixels of the whole batch, not of one image.")
def _(images: Tensor) -> int:
    return images.numel()


@pixels_per_image.mistake("Axis 0 counts the images. The rows and the columns are axes 1 and 2.")
def _(images: Tensor) -> int:
    return images.shape[0] * images.shape[1]


@pixels_per_image.mistake("`len` is the size of axis 0, which is the number of images.")
def _(images: Tensor) -> int:
    return len(images)


@pixels_per_image.mistake("That is the number of rows. Each row has a pixel for every column.")
def _(images: Tensor) -> int:
    return images.shape[1]


@pixels_per_image.mistake("Those are the rows and the columns of one image. Multiply them.")
def _(images: Tensor) -> Any:
    return images.shape[1:]


@exercise(
    inputs=lambda _: [(10, 5), (3, 4), (1, 3), (2.5, 2), (0.75, 7)],
    hints=[
        "You know how many numbers you want, and both ends are included. Is that `arange` or `linspace`?",
        "`torch.linspace` takes the first number, the last number and the count.",
    ],
)
def fence_posts(length: float, count: int) -> Tensor:
    return torch.linspace(0, length, count)


@fence_posts.mistake("`arange` stops before its end, so the far end has no post. `linspace` includes both ends.")
def _(length: float, count: int) -> Tensor:
    return torch.arange(0, length, length / count)


@fence_posts.mistake("The third argument of `arange` is a step. It is `linspace` that takes a count.")
def _(length: float, count: int) -> Tensor:
    return torch.arange(0, length, count)


@fence_posts.mistake("`linspace` counts the posts, not the gaps between them.")
def _(length: float, count: int) -> Tensor:
    return torch.linspace(0, length, count + 1)


def _images(torch: Any) -> list[Tensor]:
    return [
        torch.zeros(2, 3),
        torch.ones(3, 2, dtype=torch.float64),
        torch.zeros(2, 2, 2, dtype=torch.float16),
        mixed(torch, 1, 4),
    ]


@exercise(
    inputs=_images,
    hints=[
        "The functions that end in `_like` take both the shape and the dtype from a tensor.",
        "`torch.full_like` takes the tensor to imitate, and then the value.",
    ],
)
def grey_card(image: Tensor) -> Tensor:
    return torch.full_like(image, 0.5)


@grey_card.mistake("You took the shape from `image`, but not the dtype. A `_like` function takes both.")
def _(image: Tensor) -> Tensor:
    return torch.full(image.shape, 0.5)


@grey_card.mistake("`fill_` paints over the caller's image. Make a new tensor.")
def _(image: Tensor) -> Tensor:
    return image.fill_(0.5)


@grey_card.mistake("The shape and the dtype are right, but 0 is black. Mid-gray is 0.5.")
def _(image: Tensor) -> Tensor:
    return torch.zeros_like(image)


@exercise(
    inputs=lambda _: [(8, 0), (12, 1), (5, 2), (1, 77), (30, 2024)],
    hints=[
        "It takes two lines: one sets the seed, and one draws the numbers.",
        "`torch.randint(low, high, shape)` never gives `high` itself.",
        "A shape with one axis is written `(count,)`, with the comma.",
    ],
)
def roll_dice(count: int, seed: int) -> Tensor:
    torch.manual_seed(seed)
    return torch.randint(1, 7, (count,))


@roll_dice.mistake("This die never shows a 6: `randint` stops before its upper end.")
def _(count: int, seed: int) -> Tensor:
    torch.manual_seed(seed)
    return torch.randint(1, 6, (count,))


@roll_dice.mistake("This die runs from 0 to 5. It should run from 1 to 6.")
def _(count: int, seed: int) -> Tensor:
    torch.manual_seed(seed)
    return torch.randint(0, 6, (count,))


@roll_dice.mistake("Use the `seed` that you were given, so that another seed gives other rolls.")
def _(count: int, seed: int) -> Tensor:
    torch.manual_seed(0)
    return torch.randint(1, 7, (count,))


def _votes(torch: Any) -> list[Tensor]:
    return [
        torch.tensor([12, 5, 3]),
        torch.tensor([1, 1, 2, 4]),
        torch.tensor([0, 700, 2, 298, 1]),
        torch.tensor([9, 1]),
    ]


@exercise(
    inputs=_votes,
    hints=[
        "The division is fine. Print `result.dtype`.",
        "`zeros_like` takes its dtype from `votes`, and an integer tensor drops the fraction of whatever it is given.",
        "Pass `dtype=torch.float32` to `zeros_like`.",
    ],
)
def shares(votes: Tensor) -> Tensor:
    total = sum(votes.tolist())
    result = torch.zeros_like(votes, dtype=torch.float32)
    for party in range(len(votes)):
        result[party] = votes[party].item() / total
    return result


@shares.mistake("Each share is less than 1, and something drops its fraction.")
def _(votes: Tensor) -> Tensor:
    return torch.zeros_like(votes)


@shares.mistake("Nearly: you asked for float64, which is also what Python's `float` means. Ask for `torch.float32`.")
def _(votes: Tensor) -> Tensor:
    return votes.double() / votes.sum()
