"""The exercises of the lesson "Indexing and shapes". Views come later, so a view and a copy are equally right."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _counting(torch: Any, *shape: int) -> Any:
    return torch.arange(torch.Size(shape).numel()).reshape(shape)


@exercise(
    inputs=lambda torch: [
        _counting(torch, 2, 4, 4),
        _counting(torch, 3, 2, 6),
        _counting(torch, 1, 5, 3),
        mixed(torch, 2, 1, 7),
    ],
    hints=[
        "There are three axes, so write three slices with commas between them.",
        "`:` keeps a whole axis, and `::2` keeps every second position.",
    ],
    check_sharing=False,
)
def thumbnails(images: Tensor) -> Tensor:
    return images[:, ::2, ::2]


@thumbnails.mistake("The first slice is for axis 0, so you dropped every second image. Begin with `:` to keep them.")
def _(images: Tensor) -> Tensor:
    return images[::2, ::2]


@thumbnails.mistake("`:2` means the first two. For every second one, write two colons: `::2`.")
def _(images: Tensor) -> Tensor:
    return images[:, :2, :2]


@thumbnails.mistake("The rows are right. The columns need a slice of their own.")
def _(images: Tensor) -> Tensor:
    return images[:, ::2]


@thumbnails.mistake("Each new pair of brackets starts again at axis 0. Put the slices in one pair, with commas.")
def _(images: Tensor) -> Tensor:
    return images[:][::2][::2]


def _labelled(torch: Any) -> list[tuple[Tensor, Tensor, int]]:
    return [
        (_counting(torch, 4, 2, 2), torch.tensor([3, 1, 3, 0]), 3),
        (_counting(torch, 3, 2, 3), torch.tensor([2, 0, 0]), 2),
        (_counting(torch, 3, 2, 2), torch.tensor([0, 2, 0]), 1),
        (mixed(torch, 5, 1, 2), torch.tensor([0, 0, 9, 1, 0]), 0),
        (mixed(torch, 1, 2, 3), torch.tensor([7]), 7),
    ]


@exercise(
    inputs=_labelled,
    hints=[
        "Make a mask with one True or False for each image.",
        "The mask comes from `labels`, and goes in the brackets of `images`.",
    ],
    check_sharing=False,
)
def images_of(images: Tensor, labels: Tensor, digit: int) -> Tensor:
    return images[labels == digit]


@images_of.mistake("That is the image at position `digit`, whatever it shows. Ask `labels` which ones you need.")
def _(images: Tensor, labels: Tensor, digit: int) -> Tensor:
    return images[digit]


@images_of.mistake("That compares the pixels with `digit`. Compare the labels.")
def _(images: Tensor, labels: Tensor, digit: int) -> Tensor:
    return images[images == digit]


@images_of.mistake("The mask is right. Now use it to pick from `images`.")
def _(images: Tensor, labels: Tensor, digit: int) -> Tensor:
    return labels == digit


@images_of.mistake("That always picks the threes. Compare the labels with `digit`.")
def _(images: Tensor, labels: Tensor, digit: int) -> Tensor:
    return images[labels == 3]


def _scored(torch: Any) -> list[tuple[Tensor, Tensor]]:
    return [
        (torch.tensor([[10, 70, 20], [55, 15, 30], [5, 35, 60]]), torch.tensor([1, 2, 0])),
        (torch.tensor([[80, 20], [40, 60], [75, 25]]), torch.tensor([0, 1, 1])),
        (mixed(torch, 2, 4), torch.tensor([2, 3])),
        (mixed(torch, 1, 3), torch.tensor([0])),
    ]


@exercise(
    inputs=_scored,
    hints=[
        "You want the pairs (0, `labels[0]`), (1, `labels[1]`), and so on. That takes two index tensors.",
        "The rows are `torch.arange(len(labels))`, and the columns are `labels`.",
    ],
    check_sharing=False,
)
def true_scores(scores: Tensor, labels: Tensor) -> Tensor:
    return scores[torch.arange(len(labels)), labels]


@true_scores.mistake("`:` takes all those columns from every row. To pair each row with one column, list the rows too.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return scores[:, labels]


@true_scores.mistake("A single index tensor picks whole rows. The labels should pick the columns.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return scores[labels]


@true_scores.mistake("The two indices are the wrong way around. The images are axis 0, so the labels go second.")
def _(scores: Tensor, labels: Tensor) -> Tensor:
    return scores[labels, torch.arange(len(labels))]


def _pairs(torch: Any) -> list[tuple[Tensor, Tensor]]:
    pairs = [(_counting(torch, *shape), _counting(torch, *shape) + 50) for shape in [(3, 2, 2), (1, 2, 3)]]
    return [*pairs, (mixed(torch, 2, 3, 1), -mixed(torch, 2, 3, 1))]


@exercise(
    inputs=_pairs,
    hints=[
        "The result has three axes, like the inputs. Which of `cat` and `stack` keeps the number of axes?",
        "It is the columns that grow, and in a batch they are axis 2.",
    ],
    check_sharing=False,
)
def two_digit_numbers(tens: Tensor, ones: Tensor) -> Tensor:
    return torch.cat([tens, ones], dim=2)


@two_digit_numbers.mistake("That makes a longer batch of the same images. Use `dim=` to choose the axis that grows.")
def _(tens: Tensor, ones: Tensor) -> Tensor:
    return torch.cat([tens, ones])


@two_digit_numbers.mistake("That puts one digit above the other. In a batch, axis 1 is the rows.")
def _(tens: Tensor, ones: Tensor) -> Tensor:
    return torch.cat([tens, ones], dim=1)


@two_digit_numbers.mistake("`stack` adds an axis. `cat` makes an existing one longer.")
def _(tens: Tensor, ones: Tensor) -> Tensor:
    return torch.stack([tens, ones], dim=2)


@two_digit_numbers.mistake("The digits have changed places. The first tensor in the list goes on the left.")
def _(tens: Tensor, ones: Tensor) -> Tensor:
    return torch.cat([ones, tens], dim=2)


@exercise(
    inputs=lambda torch: [
        _counting(torch, 2, 1, 2, 3),
        _counting(torch, 1, 1, 2, 3),
        _counting(torch, 3, 1, 3, 2),
        mixed(torch, 2, 1, 1, 3),
        mixed(torch, 2, 1, 4, 1),
    ],
    hints=[
        "Print the shape after each line, for a batch of 2 and for a batch of 1.",
        "With no argument, `squeeze` removes every axis of size 1. Name the one that you mean.",
        "`reshape` never transposes an image: it keeps the row-major order. Swap the last two axes with `transpose`.",
    ],
    check_sharing=False,
)
def prepare(scans: Tensor) -> Tensor:
    upright = scans.transpose(2, 3)
    return upright.squeeze(1)


@prepare.mistake("There are two bugs: one scrambles every image, and one strikes only a batch of one.")
def _(scans: Tensor) -> Tensor:
    return scans.reshape(-1, 1, scans.shape[3], scans.shape[2]).squeeze()


@prepare.mistake("A batch of one is safe now. But the numbers are still in their old order.")
def _(scans: Tensor) -> Tensor:
    return scans.reshape(-1, scans.shape[3], scans.shape[2])


@prepare.mistake("The images are the right way around now. But a batch of one still loses its batch axis.")
def _(scans: Tensor) -> Tensor:
    return scans.squeeze().transpose(-2, -1)


@prepare.mistake("The batch axis is safe, but the rows and columns are still swapped. They are the last two axes.")
def _(scans: Tensor) -> Tensor:
    return scans.squeeze(1)
