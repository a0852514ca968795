"""The exercises of the lesson "Convolutions"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [
        (torch.arange(9.0).reshape(3, 3), torch.tensor([[1.0, 2.0], [0.0, -1.0]])),
        (mixed(torch, 4, 5), mixed(torch, 2, 3)),
        (mixed(torch, 3, 2), mixed(torch, 3, 1)),
    ],
    hints=[
        "Unfold axis 0 by the kernel's height and axis 1 by its width, each with a step of 1.",
        "The windows have four axes, and the last two have the kernel's shape. So `windows * kernel` broadcasts.",
        "Sum the products over those two axes, with `sum(dim=(2, 3))`.",
    ],
)
def convolve(image: Tensor, kernel: Tensor) -> Tensor:
    height, width = kernel.shape
    windows = image.unfold(0, height, 1).unfold(1, width, 1)
    return (windows * kernel).sum(dim=(2, 3))


def _windows(image: Tensor, kernel: Tensor) -> Tensor:
    return image.unfold(0, kernel.shape[0], 1).unfold(1, kernel.shape[1], 1)


@convolve.mistake("Axes 0 and 1 say which window it is. Sum inside each window, over axes 2 and 3.")
def _(image: Tensor, kernel: Tensor) -> Tensor:
    return (_windows(image, kernel) * kernel).sum(dim=(0, 1))


@convolve.mistake("Those are the products. Add up each window's, over axes 2 and 3.")
def _(image: Tensor, kernel: Tensor) -> Tensor:
    return _windows(image, kernel) * kernel


@convolve.mistake("That adds up all the windows together. Give `sum` the two axes that lie inside a window.")
def _(image: Tensor, kernel: Tensor) -> Tensor:
    return (_windows(image, kernel) * kernel).sum()


@convolve.mistake("The numbers are right. Give them the shape of the grid of windows, `windows.shape[:2]`.")
def _(image: Tensor, kernel: Tensor) -> Tensor:
    return (_windows(image, kernel) * kernel).sum(dim=(2, 3)).flatten()


@convolve.mistake("That is the mathematicians' convolution. PyTorch's does not flip the kernel.")
def _(image: Tensor, kernel: Tensor) -> Tensor:
    return (_windows(image, kernel) * kernel.flip(0, 1)).sum(dim=(2, 3))


@exercise(
    inputs=lambda torch: [(5, 3, 1, 0, 1), (8, 3, 2, 1, 1), (12, 4, 1, 0, 3), (28, 5, 3, 2, 2), (7, 1, 4, 3, 2)],
    hints=[
        "Work out two lengths first: that of the padded axis, and the span of one window.",
        "The span is `dilation * (kernel_size - 1) + 1`. In Python, `//` divides and rounds down.",
    ],
)
def output_size(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    span = dilation * (kernel_size - 1) + 1
    return (size + 2 * padding - span) // stride + 1


@output_size.mistake("Subtract the whole span, with its `+ 1` inside the parentheses.")
def _(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    return (size + 2 * padding - dilation * (kernel_size - 1) + 1) // stride + 1


@output_size.mistake("The padding goes on both sides, so it counts twice.")
def _(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    return (size + padding - dilation * (kernel_size - 1) - 1) // stride + 1


@output_size.mistake("That counts the steps. Add 1 for the window that you start with.")
def _(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    return (size + 2 * padding - dilation * (kernel_size - 1) - 1) // stride


@output_size.mistake("Dilation widens the gaps between the weights, and there are only `kernel_size - 1` of those.")
def _(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    return (size + 2 * padding - dilation * kernel_size) // stride + 1


@output_size.mistake("Only whole steps count. Divide with `//`, which rounds down.")
def _(size: int, kernel_size: int, stride: int, padding: int, dilation: int) -> Any:
    return (size + 2 * padding - dilation * (kernel_size - 1) - 1) / stride + 1


@exercise(
    inputs=lambda torch: [(3, 8, 5), (1, 4, 3), (6, 2, 1)],
    hints=[
        "The weight has the shape `(out_channels, in_channels, kernel_size, kernel_size)`.",
        "There is also one bias for each output channel.",
    ],
)
def count_parameters(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * in_channels * kernel_size**2 + out_channels


@count_parameters.mistake("Each output channel has a bias of its own.")
def _(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * in_channels * kernel_size**2 + 1


@count_parameters.mistake("Those are the weights. Each output channel has a bias too.")
def _(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * in_channels * kernel_size**2


@count_parameters.mistake("Each filter has a kernel for every input channel.")
def _(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * kernel_size**2 + out_channels


@count_parameters.mistake("A kernel is a square, with `kernel_size` weights along each side.")
def _(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * in_channels * kernel_size + out_channels


@count_parameters.mistake("A filter has one bias, however many channels it reads.")
def _(in_channels: int, out_channels: int, kernel_size: int) -> Any:
    return out_channels * in_channels * (kernel_size**2 + 1)


@exercise(
    inputs=lambda torch: [(4, 6), (7, 9)],
    result_inputs=lambda torch, height, width: [mixed(torch, 2, 1, height, width)],
    hints=[
        "The layers are `nn.Conv2d(1, 4, 3)`, `nn.ReLU()`, `nn.MaxPool2d(2)`, `nn.Flatten()` and an `nn.Linear`.",
        "The convolution takes 2 from the height and the width. The pooling halves them, and rounds down.",
        "The linear layer gets 4 channels of `(height - 2) // 2` rows and `(width - 2) // 2` columns.",
    ],
)
def make_cnn(height: int, width: int) -> Any:
    rows, columns = (height - 2) // 2, (width - 2) // 2
    return torch.nn.Sequential(
        torch.nn.Conv2d(1, 4, 3),
        torch.nn.ReLU(),
        torch.nn.MaxPool2d(2),
        torch.nn.Flatten(),
        torch.nn.Linear(4 * rows * columns, 10),
    )


def _cnn(nn: Any, features: int) -> Any:
    return nn.Sequential(nn.Conv2d(1, 4, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(features, 10))


@make_cnn.mistake("With no padding, the convolution takes 2 from the height and the width before they are halved.")
def _(height: int, width: int) -> Any:
    return _cnn(torch.nn, 4 * (height // 2) * (width // 2))


@make_cnn.mistake("That is the size of one feature map. `Flatten` lays out all 4 channels.")
def _(height: int, width: int) -> Any:
    return _cnn(torch.nn, ((height - 2) // 2) * ((width - 2) // 2))


@make_cnn.mistake("That is the size before the pooling, which halves the height and the width.")
def _(height: int, width: int) -> Any:
    return _cnn(torch.nn, 4 * (height - 2) * (width - 2))


@make_cnn.mistake("Pooling drops an odd last row or column. Round each size down before you multiply them.")
def _(height: int, width: int) -> Any:
    return _cnn(torch.nn, (height - 2) * (width - 2))


@exercise(
    inputs=lambda torch: [mixed(torch, 2, 4), mixed(torch, 4, 6), mixed(torch, 6, 2)],
    hints=[
        "`reshape` keeps row-major order, so it takes four pixels in a row for a window.",
        "`unfold` makes real windows. For pooling, their size and their step are both 2.",
    ],
)
def max_pool(image: Tensor) -> Tensor:
    windows = image.unfold(0, 2, 2).unfold(1, 2, 2)
    return windows.amax(dim=(2, 3))


@max_pool.mistake("Those windows overlap. In pooling, the step is the window's size.")
def _(image: Tensor) -> Tensor:
    return image.unfold(0, 2, 1).unfold(1, 2, 1).amax(dim=(2, 3))


@max_pool.mistake("That shape works, but the axes that lie inside a window are now 1 and 3.")
def _(image: Tensor) -> Tensor:
    height, width = image.shape
    return image.reshape(height // 2, 2, width // 2, 2).amax(dim=(2, 3))
