"""The exercises of the lesson "On to PyTorch"."""

from typing import Any

import numpy as np

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.device_exercises import device_exercise, devices_for
from tensorkit.course.mixed_values import mixed


def first_line(problem: Exception) -> str:
    """How an error begins. For those in the lesson, it is all that PyTorch says."""
    return f"{type(problem).__name__}: {str(problem).splitlines()[0]}"


def _layers_and_images(torch: Any) -> list[tuple[Any, Tensor]]:
    return [
        (torch.nn.Linear(6, 4), torch.arange(30.0).reshape(5, 2, 3)),
        (torch.nn.Linear(4, 2), torch.arange(4.0).reshape(1, 2, 2)),
        (torch.nn.Linear(3, 1), mixed(torch, 2, 3, 1)),
    ]


@exercise(
    inputs=_layers_and_images,
    hints=[
        "`mat2` is 6x4, so the layer wants rows of 6. `mat1` is 10x3: five images of 2 by 3, taken as ten rows of 3.",
        "Give each image one row, with `images.flatten(1)` or `images.reshape(len(images), -1)`.",
    ],
)
def logits_of(layer: Any, images: Tensor) -> Any:
    return layer(images.flatten(1))


@logits_of.mistake("The layer reads the last axis, which is still just one row of an image. Merge the last two axes.")
def _(layer: Any, images: Tensor) -> Any:
    return layer(images)


@logits_of.mistake("`flatten()` merges the batch axis as well. Keep that one, with `flatten(1)`.")
def _(layer: Any, images: Tensor) -> Any:
    return layer(images.flatten())


@logits_of.mistake("Those sizes suit only one batch. Take them from `images`.")
def _(layer: Any, images: Tensor) -> Any:
    return layer(images.reshape(-1, 6))


def _tables(torch: Any) -> list[tuple[Any, Tensor]]:
    rows = [[[0.5, 1.0, 2.0], [1.5, 0.0, 0.0]], [[1.0, 1.0, 1.0], [0.0, 2.0, 2.0], [3.0, 0.5, 0.0]]]
    rows += [[[-1.5, 0.25, 2.0, 0.0]], [[-0.5, 1.0], [2.5, 2.0]]]
    return [(torch.nn.Linear(len(table[0]) - 1, 3), torch.tensor(table, dtype=torch.float64)) for table in rows]


@exercise(
    inputs=_tables,
    hints=[
        "Double is `float64`, which is the table. Float is `float32`, which is the layer's weight.",
        "Cast the features with `float()`. Then the loss will ask for Long labels: `long()`.",
    ],
)
def loss_of(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer(table[:, :-1].float()), table[:, -1].long())


@loss_of.mistake("The features are still Double. Cast them with `float()`.")
def _(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer(table[:, :-1]), table[:, -1].long())


@loss_of.mistake("One error down. This one is about the labels, and Long means `int64`.")
def _(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer(table[:, :-1].float()), table[:, -1])


@loss_of.mistake("The features are right. But labels are integers, so they need `long()`, not `float()`.")
def _(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer(table[:, :-1].float()), table[:, -1].float())


@loss_of.mistake("Int is `int32`, and labels must be `int64`. Cast them with `long()`.")
def _(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer(table[:, :-1].float()), table[:, -1].int())


@loss_of.mistake("That runs, but it changes the caller's layer. Cast the data, not the model.")
def _(layer: Any, table: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(layer.double()(table[:, :-1]), table[:, -1].long())


@exercise(
    inputs=lambda torch: [torch.tensor(x, requires_grad=True) for x in ([0.0, 1.0], [-1.0, 0.5, 2.0], [[0.25, -0.75]])],
    hints=[
        "Which line made the output of `tanh`, and which line then wrote to it?",
        "`y += 1` is the culprit. `y = y + 1` leaves the saved tensor alone.",
    ],
)
def squash(x: Tensor) -> Tensor:
    y = x * 2
    y -= 1
    y = y.tanh()
    return y + 1


@squash.mistake("The write that matters comes after `tanh`, because it is the output that was saved.")
def _(x: Tensor) -> Tensor:
    y = (x * 2 - 1).tanh()
    y += 1
    return y


@squash.mistake("`detach()` silences the error by giving up the gradient. Make a new tensor instead of writing.")
def _(x: Tensor) -> Tensor:
    return (x * 2 - 1).tanh().detach() + 1


@exercise(
    inputs=lambda torch: [(False, False), (True, False), (False, True), (True, True)],
    hints=["Ask about the devices in order of preference, and return at the first yes.", "The names are lower case."],
)
def device_name(has_cuda: bool, has_mps: bool) -> str:
    if has_cuda:
        return "cuda"
    return "mps" if has_mps else "cpu"


@device_name.mistake("That leaves a Mac's GPU idle.")
def _(has_cuda: bool, has_mps: bool) -> str:
    return "cuda" if has_cuda else "cpu"


@device_name.mistake("Go by the arguments, not by this computer: the check plays four different ones.")
def _(has_cuda: bool, has_mps: bool) -> str:
    return "cpu"


@device_name.mistake("Ask about `has_cuda` first.")
def _(has_cuda: bool, has_mps: bool) -> str:
    return "mps" if has_mps else "cuda" if has_cuda else "cpu"


@device_name.mistake('There is no device called "gpu". An NVIDIA GPU is "cuda".')
def _(has_cuda: bool, has_mps: bool) -> str:
    return "gpu" if has_cuda else "mps" if has_mps else "cpu"


def _batches(torch: Any) -> list[tuple[Any, Any, str]]:
    return [
        (np.array([[0, 51], [255, 102]], dtype=np.uint8), np.array([3, 7], dtype=np.int64), "cpu"),
        (np.array([[204, 0, 153]], dtype=np.uint8), np.array([1], dtype=np.int64), devices_for(torch)[-1]),
    ]


@device_exercise(
    inputs=_batches,
    hints=[
        "Print the dtype of `pixels`, and of `pixels / 255`. Whose rules does that division follow?",
        "NumPy divides integers into `float64`. Cast to `float32` before the tensor goes to the device.",
    ],
    check_sharing=False,
)
def to_batch(pixels: Any, labels: Any, device: str) -> tuple[Tensor, Tensor]:
    images = torch.from_numpy(pixels / 255).float()
    return images.to(device), torch.from_numpy(labels).to(device)


@to_batch.mistake("The images are right, but the labels must stay `int64`.")
def _(pixels: Any, labels: Any, device: str) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(pixels / 255).float().to(device), torch.from_numpy(labels).float().to(device)
