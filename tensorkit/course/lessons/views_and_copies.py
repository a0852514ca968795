"""The exercises of the lesson "Views and copies"."""

from typing import Any

from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _images(torch: Any) -> list[Tensor]:
    images = [torch.arange(1, rows * columns + 1).reshape(rows, columns) for rows, columns in [(4, 4), (3, 5), (5, 3)]]
    return [*images, mixed(torch, 6, 7)]


@exercise(
    inputs=_images,
    hints=[
        "Slices give views. You need one slice for the rows and one for the columns.",
        "`1:-1` leaves out the first position and the last, whatever the length.",
    ],
)
def inside(image: Tensor) -> Tensor:
    return image[1:-1, 1:-1]


@inside.mistake("The border has four sides, and you trimmed only the top and the bottom.")
def _(image: Tensor) -> Tensor:
    return image[1:-1]


@inside.mistake("`image[a][b]` slices the rows twice. Put both slices in one pair of brackets.")
def _(image: Tensor) -> Tensor:
    return image[1:-1][1:-1]


@inside.mistake("`1:3` suits only one size of image. Count the end from the back.")
def _(image: Tensor) -> Tensor:
    return image[1:3, 1:3]


@inside.mistake("Slices alone are enough: `clone()` and lists of positions both copy.")
def _(image: Tensor) -> Tensor:
    return image[1:-1, 1:-1].clone()


@exercise(
    inputs=_images,
    hints=[
        "A write to `image`, or to a view of it, changes the caller's image. Write to something else.",
        "Clone the image, set row 0 of the clone to 0, and return the clone.",
    ],
)
def dark_top(image: Tensor) -> Tensor:
    result = image.clone()
    result[0] = 0
    return result


@dark_top.mistake("Neither `result = image` nor `image[:]` makes a copy. `clone()` does.")
def _(image: Tensor) -> Tensor:
    result = image[:]
    result[0] = 0
    return result


@dark_top.mistake("The copy came too late. Clone first, and then write.")
def _(image: Tensor) -> Tensor:
    image[0] = 0
    return image.clone()


@dark_top.mistake("Keep the top row, but fill it with zeros.")
def _(image: Tensor) -> Tensor:
    return image[1:].clone()


def _readings(torch: Any) -> list[tuple[Tensor, float]]:
    return [
        (torch.tensor([3, 12, 7, 40]), 10),
        (torch.tensor([[9, 2, 5], [1, 8, 6]]), 5),
        (torch.tensor([0.5, 2.5, -4.0]), 2),
        (mixed(torch, 2, 3), -1.5),
        (torch.tensor([-9, 0, 3]), 4),
    ]


@exercise(
    inputs=_readings,
    hints=[
        "`readings > limit` is a mask that is True where a reading is too high.",
        "Put the mask in the brackets on the left of `=`, so that the write goes straight to `readings`.",
    ],
)
def cap(readings: Tensor, limit: int) -> None:
    readings[readings > limit] = limit


@cap.mistake("Did the write go to a copy? Reading `readings[mask]` makes one, and so do `clamp` and arithmetic.")
def _(readings: Tensor, limit: int) -> None:
    too_high = readings[readings > limit]
    too_high[:] = limit


@cap.mistake("You returned a capped copy, and the caller's tensor never saw it.")
def _(readings: Tensor, limit: int) -> Tensor:
    return readings.clamp(max=limit)


@cap.mistake("That raises the low readings. It is the high ones that need changing.")
def _(readings: Tensor, limit: int) -> None:
    readings[readings < limit] = limit


@cap.mistake("The readings are right, so just leave out the `return`.")
def _(readings: Tensor, limit: int) -> Tensor:
    readings[readings > limit] = limit
    return readings


def _walks(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([0, 0]), torch.tensor([[1, 0], [0, 2], [3, 1]])),
        (torch.tensor([5.0, 1.0, 2.0]), torch.tensor([[0.5, 0.0, -1.0], [1.0, 1.0, 1.0]])),
        (torch.tensor([-1.5]), torch.tensor([[-0.25]])),
    ]


@exercise(
    inputs=_walks,
    hints=[
        "How many storages do the tensors in `visited` read? Outside the function, try it with `MemoryView`.",
        "`+=` writes to the memory that `position` already has, and `append` stores the tensor, not its values.",
        "Each stop needs memory of its own. `position + move` puts its result in new memory.",
    ],
)
def walk(start: Tensor, moves: Tensor) -> list[Tensor]:
    position = start
    visited = []
    for move in moves:
        position = position + move
        visited.append(position)
    return visited


@walk.mistake("That is one bug fixed. But `position` begins as another name for `start`, and `+=` writes to it.")
def _(start: Tensor, moves: Tensor) -> list[Tensor]:
    return [start.add_(move).clone() for move in moves]


@walk.mistake("`start` is safe now. But every item of `visited` is still the same tensor.")
def _(start: Tensor, moves: Tensor) -> list[Tensor]:
    position = start.clone()
    return [position.add_(move) for move in moves]
