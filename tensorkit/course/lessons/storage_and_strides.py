"""The exercises of the lesson "Storage and strides"."""

from typing import Any

from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _elements(torch: Any) -> list[tuple[Tensor, int, int]]:
    x = torch.arange(100, 120).reshape(4, 5)
    return [
        (x, 2, 3),
        (x.t(), 3, 1),
        (x[1:, 2:], 1, 2),
        (x[1::2, ::2], 1, 1),
        (x[1:, 1:].t(), 0, 2),
        (x[2].expand(3, 5), 2, 0),
        (x[3:, ::2], 0, 2),
    ]


@exercise(
    inputs=_elements,
    hints=[
        "Start at `x.storage_offset()`. Then take `i` steps along axis 0 and `j` steps along axis 1.",
        "One step along axis 0 moves `x.stride(0)` locations.",
    ],
)
def slot(x: Tensor, i: int, j: int) -> int:
    return x.storage_offset() + i * x.stride(0) + j * x.stride(1)


@slot.mistake("A view need not begin at location 0. Add its offset.")
def _(x: Tensor, i: int, j: int) -> int:
    return i * x.stride(0) + j * x.stride(1)


@slot.mistake("The shape gives the steps only for a contiguous tensor. Ask for the strides.")
def _(x: Tensor, i: int, j: int) -> int:
    return x.storage_offset() + i * x.shape[1] + j


@slot.mistake("That suits a new tensor. A view has strides and an offset of its own: ask it for them.")
def _(x: Tensor, i: int, j: int) -> int:
    return i * x.shape[1] + j


@slot.mistake("A step across is not always one location. Multiply `j` by its stride too.")
def _(x: Tensor, i: int, j: int) -> int:
    return x.storage_offset() + i * x.stride(0) + j


@slot.mistake("4 and 1 are the strides of the lesson's `x`. Every tensor has its own: ask `x.stride()`.")
def _(x: Tensor, i: int, j: int) -> int:
    return x.storage_offset() + i * 4 + j


@exercise(
    inputs=lambda torch: [
        torch.arange(24).reshape(1, 2, 4, 3),
        torch.arange(120).reshape(2, 5, 3, 4),
        mixed(torch, 3, 2, 2, 1),
    ],
    hints=[
        "The axes keep their meanings and change places, so this is a job for `permute`.",
        "The old axes are count 0, height 1, width 2 and channels 3. List those numbers in the new order.",
    ],
)
def channels_first(photos: Tensor) -> Tensor:
    return photos.permute(0, 3, 1, 2)


@channels_first.mistake("That is the ruined flag again: `reshape` and `view` keep the row-major order. Use `permute`.")
def _(photos: Tensor) -> Tensor:
    count, height, width, channels = photos.shape
    return photos.reshape(count, channels, height, width)


@channels_first.mistake("The channels are in place, but the height and the width have been swapped.")
def _(photos: Tensor) -> Tensor:
    return photos.transpose(1, 3)


@channels_first.mistake("You listed where each axis goes. `permute` wants to know where each axis comes from.")
def _(photos: Tensor) -> Tensor:
    return photos.permute(0, 2, 3, 1)


@channels_first.mistake("`permute` alone is enough. Making it contiguous copies.")
def _(photos: Tensor) -> Tensor:
    return photos.permute(0, 3, 1, 2).contiguous()


def _layouts(torch: Any) -> list[Tensor]:
    x = torch.arange(1, 13).reshape(3, 4)
    return [
        x.t(),
        x,
        x[:, ::2],
        x.reshape(2, 3, 2).permute(2, 0, 1),
        mixed(torch, 5),
        x[1:],
        x[0].expand(2, 4),
        x[:1, :1],
    ]


@exercise(
    inputs=_layouts,
    hints=[
        "Only one call in this lesson always copies, and only one can flatten any tensor by itself.",
        "Use both `reshape(-1)` and `clone()`.",
    ],
)
def flat_copy(x: Tensor) -> Tensor:
    return x.reshape(-1).clone()


@flat_copy.mistake("`view` cannot flatten a transposed tensor, or its clone. `reshape` can.")
def _(x: Tensor) -> Tensor:
    return x.clone().view(-1)


@flat_copy.mistake("`reshape` and `flatten` copy only when they must. `clone()` always does.")
def _(x: Tensor) -> Tensor:
    return x.reshape(-1)


@flat_copy.mistake("`contiguous()` copies nothing if the tensor is contiguous already. `clone()` always copies.")
def _(x: Tensor) -> Tensor:
    return x.contiguous().view(-1)


@flat_copy.mistake("`resize_` ignores the strides, so it gives the storage's order and not the row-major order.")
def _(x: Tensor) -> Tensor:
    return x.clone().resize_(x.numel())


def _songs(torch: Any) -> list[Tensor]:
    song = torch.tensor([1, -1, 2, -2, 3, -3, 4, -4])
    return [song, torch.tensor([0.5, 0.1, 0.6, 0.2, 0.7, 0.3]), song[2:], torch.tensor([-0.25, 0.5])]


@exercise(
    inputs=_songs,
    hints=[
        "`view` keeps the row-major order. Into rows of what length does left, right, left, right fall naturally?",
        "First make one row for each moment, with its left and right sample. Then swap the two axes.",
    ],
)
def split_stereo(samples: Tensor) -> Tensor:
    return samples.view(-1, 2).t()


@split_stereo.mistake("Now each column is a channel. One more step turns the columns into rows.")
def _(samples: Tensor) -> Tensor:
    return samples.view(-1, 2)


@split_stereo.mistake("`stack`, `contiguous` and `clone` copy. A `view` and then a transpose need no copy.")
def _(samples: Tensor) -> Tensor:
    return samples.view(-1, 2).t().contiguous()


@split_stereo.mistake("`samples` may be a view that starts part of the way into its storage. Its offset need not be 0.")
def _(samples: Tensor) -> Tensor:
    return samples.as_strided((2, len(samples) // 2), (1, 2), 0)
