"""The exercises of the lesson "Sharing memory with NumPy"."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [torch.tensor([0.5, -1.0, 2.0]), torch.arange(6).reshape(2, 3), mixed(torch, 3, 1).double()],
    hints=[
        "`numpy()` gives an array, but on the tensor's own memory. You need a copy as well.",
        "Either `clone()` the tensor first, or `copy()` the array afterward.",
    ],
)
def record(weights: Tensor) -> NDArray[Any]:
    return weights.numpy().copy()


@record.mistake("`numpy()` shares, so the record would change with the weights. Add a `copy()`.")
def _(weights: Tensor) -> NDArray[Any]:
    return weights.numpy()


@record.mistake("The clone is safe. Now turn it into an array with `numpy()`.")
def _(weights: Tensor) -> Tensor:
    return weights.clone()


@record.mistake("`clone()` is a tensor's method. An array's is called `copy()`.")
def _(weights: Tensor) -> Any:
    return weights.numpy().clone()  # type: ignore[attr-defined]


def _of_three_dtypes(torch: Any) -> list[NDArray[Any]]:
    return [
        np.array([0.5, 1.5]),
        np.array([[1, 2], [3, 4]]),
        np.array([0.25, 4.0, 8.0], dtype=np.float32),
        np.array([[-0.1, 70000.5]]),
        np.array([0, 255], dtype=np.uint8),
    ]


@exercise(
    inputs=_of_three_dtypes,
    hints=["Which of the three functions always copies?", "`torch.tensor` takes a `dtype=`."],
)
def own_floats(array: NDArray[Any]) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)


@own_floats.mistake("An array that is `float32` already needs no converting, so nothing copied it. Use `torch.tensor`.")
def _(array: NDArray[Any]) -> Tensor:
    return torch.from_numpy(array).float()


@own_floats.mistake("That is a copy, but it keeps the array's dtype. Ask for `torch.float32`.")
def _(array: NDArray[Any]) -> Tensor:
    return torch.tensor(array)


def _signed(torch: Any) -> list[NDArray[Any]]:
    return [
        np.array([[-1.5, -2.0], [3.0, -4.0], [-5.0, 6.0]]),
        np.array([[2, -1, -3], [-7, 4, -2]]),
        np.array([[0.25, -1.0], [-0.25, 0.5], [0.0, -3.0], [300.0, 1.0]], dtype=np.float32),
        np.array([[-2.0]]),
    ]


@exercise(
    inputs=_signed,
    hints=[
        "Every step from `array` to the write has to share memory: the conversion, the slice and the method.",
        "Use `torch.from_numpy`, select `[:, 0]`, and call `clamp_` with `min=0`.",
    ],
)
def floor_column(array: NDArray[Any]) -> None:
    torch.from_numpy(array)[:, 0].clamp_(min=0)


@floor_column.mistake("Only tensors have `clamp_`. Make a tensor on the array's memory first.")
def _(array: NDArray[Any]) -> None:
    array[:, 0].clamp_(min=0)  # type: ignore[attr-defined]


@floor_column.mistake("One step made new memory, as `torch.tensor`, a change of dtype and `clamp` without `_` all do.")
def _(array: NDArray[Any]) -> None:
    torch.tensor(array)[:, 0].clamp_(min=0)


@floor_column.mistake("That clamps every column. Select the first one before you write.")
def _(array: NDArray[Any]) -> None:
    torch.from_numpy(array).clamp_(min=0)


@floor_column.mistake("That is the first row. The first column is `[:, 0]`.")
def _(array: NDArray[Any]) -> None:
    torch.from_numpy(array)[0].clamp_(min=0)


@floor_column.mistake("`max=0` lowers the positive numbers. To raise the negative ones, give `min=0`.")
def _(array: NDArray[Any]) -> None:
    torch.from_numpy(array)[:, 0].clamp_(max=0)


@floor_column.mistake("The array is right, so just leave out the `return`.")
def _(array: NDArray[Any]) -> Tensor:
    return torch.from_numpy(array)[:, 0].clamp_(min=0)


@exercise(
    inputs=lambda torch: [
        np.arange(12, dtype=np.uint8).reshape(2, 2, 3),
        np.arange(24.0).reshape(2, 4, 3),
        np.array([[[0.5, 0.25, 0.75], [0.0, 1.0, 0.125]]], dtype=np.float32),
    ],
    hints=[
        "The channels are the last axis, and reversing them gives red, green, blue.",
        "Convert it and then `flip` axis 2. Or take `photo[:, :, ::-1]`, and `copy()` it before you convert it.",
    ],
)
def to_rgb(photo: NDArray[Any]) -> Tensor:
    return torch.from_numpy(photo).flip(2)


@to_rgb.mistake("Reversing the array gave it a negative stride. `copy()` it before you convert it.")
def _(photo: NDArray[Any]) -> Tensor:
    return torch.from_numpy(photo[:, :, ::-1])


@to_rgb.mistake("That turns the photo upside down. The channels are axis 2.")
def _(photo: NDArray[Any]) -> Tensor:
    return torch.from_numpy(photo[::-1].copy())


@to_rgb.mistake("That mirrors the photo from left to right. The channels are axis 2.")
def _(photo: NDArray[Any]) -> Tensor:
    return torch.from_numpy(photo).flip(1)


@to_rgb.mistake("The order is right. Now `copy()` the array and turn it into a tensor.")
def _(photo: NDArray[Any]) -> NDArray[Any]:
    return photo[:, :, ::-1]


def _signals(torch: Any) -> list[NDArray[Any]]:
    return [
        np.arange(1.0, 7.0).reshape(3, 2),
        np.arange(1.0, 7.0, dtype=np.float32).reshape(2, 3),
        np.array([[-0.1, 2.5]]),
        np.array([[-1.5], [0.25], [3.0]], dtype=np.float32),
    ]


@exercise(
    inputs=_signals,
    hints=[
        "With the old sensor, one call in the loop happened to copy. Which, and why does it not copy now?",
        "All the tensors in `readings` read the memory of `buffer`. `stack` copies, but only at the end.",
        "Copy each reading as it arrives, whatever its dtype.",
    ],
)
def collect(signal: NDArray[Any]) -> Tensor:
    buffer = np.zeros_like(signal[0])
    readings = []
    for row in signal:
        buffer[:] = row
        readings.append(torch.tensor(buffer, dtype=torch.float32))
    return torch.stack(readings)


@collect.mistake("Each reading is a copy now, but the old sensor's are `float64`. Convert them as well.")
def _(signal: NDArray[Any]) -> Tensor:
    return torch.stack([torch.tensor(row) for row in signal])
