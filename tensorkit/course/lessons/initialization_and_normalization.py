"""The exercises of the lesson "Initialization and normalization"."""

from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


@exercise(
    inputs=lambda torch: [(8, 2), (3, 5), (1, 4)],
    hints=[
        "A weight has a row for each output. Draw it with `torch.randn(fan_out, fan_in)`.",
        "`randn` has a standard deviation of 1. Multiply by the one that you want: the square root of `2 / fan_in`.",
    ],
)
def kaiming_weight(fan_in: int, fan_out: int) -> Any:
    return torch.randn(fan_out, fan_in) * (2 / fan_in) ** 0.5


@kaiming_weight.mistake("`2 / fan_in` is the variance. Multiply by its square root, the standard deviation.")
def _(fan_in: int, fan_out: int) -> Any:
    return torch.randn(fan_out, fan_in) * 2 / fan_in


@kaiming_weight.mistake("That suits a layer with no ReLU. ReLU halves the mean square, so double the variance.")
def _(fan_in: int, fan_out: int) -> Any:
    return torch.randn(fan_out, fan_in) / fan_in**0.5


@kaiming_weight.mistake("Each output is a sum of `fan_in` products, so that is the number to divide by.")
def _(fan_in: int, fan_out: int) -> Any:
    return torch.randn(fan_out, fan_in) * (2 / fan_out) ** 0.5


@kaiming_weight.mistake("A linear layer's weight has a row for each output: its shape is `(fan_out, fan_in)`.")
def _(fan_in: int, fan_out: int) -> Any:
    return torch.randn(fan_in, fan_out) * (2 / fan_in) ** 0.5


@kaiming_weight.mistake("`rand` is never negative, so its mean is not 0. Use `randn`.")
def _(fan_in: int, fan_out: int) -> Any:
    return torch.rand(fan_out, fan_in) * (2 / fan_in) ** 0.5


def _activations(torch: Any, *shapes: tuple[int, ...]) -> list[tuple[Tensor, Tensor, Tensor, float]]:
    """With an `eps` that is large enough to show in the result."""
    calls = []
    for shape, eps in zip(shapes, [0.01, 0.5, 0.1], strict=True):
        gamma, beta = torch.arange(shape[-1]) + 2.0, mixed(torch, shape[-1])
        calls.append((mixed(torch, *shape), gamma, beta, eps))
    return calls


@exercise(
    inputs=lambda torch: _activations(torch, (3, 2), (4, 4), (2, 1)),
    hints=[
        "Each column is one feature. Its mean over the batch is `x.mean(dim=0)`.",
        "The variance is `x.var(dim=0, correction=0)`. Add `eps` to it before you take the square root.",
    ],
)
def batch_norm(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    mean = x.mean(dim=0)
    variance = x.var(dim=0, correction=0)
    return gamma * (x - mean) / (variance + eps).sqrt() + beta


@batch_norm.mistake("By default `var` divides by one less than the batch size. Pass `correction=0`.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(dim=0)) / (x.var(dim=0) + eps).sqrt() + beta


@batch_norm.mistake("Add `eps` to the variance, inside the square root.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(dim=0)) / (x.std(dim=0, correction=0) + eps) + beta


@batch_norm.mistake("Divide by the standard deviation, which is the square root of the variance.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(dim=0)) / (x.var(dim=0, correction=0) + eps) + beta


@batch_norm.mistake("That is one mean and one variance for the whole tensor. Each feature needs its own: `dim=0`.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean()) / (x.var(correction=0) + eps).sqrt() + beta


@exercise(
    inputs=lambda torch: _activations(torch, (2, 3), (4, 4), (2, 3, 2)),
    hints=[
        "It is batch norm along another axis. The last axis is `dim=-1`, however many there are.",
        "Give `mean` and `var` `keepdim=True`, so that each result lines up with the row that it came from.",
    ],
)
def layer_norm(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    mean = x.mean(dim=-1, keepdim=True)
    variance = x.var(dim=-1, keepdim=True, correction=0)
    return gamma * (x - mean) / (variance + eps).sqrt() + beta


@layer_norm.mistake("Pass `keepdim=True`, or the rows' means line up with the columns.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(dim=-1)) / (x.var(dim=-1, correction=0) + eps).sqrt() + beta


@layer_norm.mistake("`dim=1` is the last axis only of a matrix. Use `dim=-1`.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(1, keepdim=True)) / (x.var(1, keepdim=True, correction=0) + eps).sqrt() + beta


@layer_norm.mistake("That is batch norm. Layer norm takes the mean and the variance along the last axis.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(dim=0)) / (x.var(dim=0, correction=0) + eps).sqrt() + beta


@layer_norm.mistake("By default `var` divides by one less than the number of features. Pass `correction=0`.")
def _(x: Tensor, gamma: Tensor, beta: Tensor, eps: float) -> Tensor:
    return gamma * (x - x.mean(-1, keepdim=True)) / (x.var(-1, keepdim=True) + eps).sqrt() + beta


def _branches(torch: Any) -> list[tuple[Tensor, list[Any]]]:
    return [
        (mixed(torch, 2, 3).requires_grad_(), [torch.nn.Linear(3, 3), torch.nn.Tanh()]),
        (mixed(torch, 1, 2), [torch.nn.Linear(2, 2) for _ in range(3)]),
    ]


@exercise(
    inputs=_branches,
    hints=[
        "Loop over the branches. Each one gets the `x` that the one before it left.",
        "In the loop, write `x = x + branch(x)`.",
    ],
)
def residual_forward(x: Tensor, branches: Any) -> Tensor:
    for branch in branches:
        x = x + branch(x)
    return x


@residual_forward.mistake("That is a plain chain. Add each branch's result to its input.")
def _(x: Tensor, branches: Any) -> Tensor:
    for branch in branches:
        x = branch(x)
    return x


@residual_forward.mistake("That is one connection around the whole chain. Each branch needs its own.")
def _(x: Tensor, branches: Any) -> Any:
    return x + torch.nn.Sequential(*branches)(x)


@residual_forward.mistake("Every branch got the first `x`. Each should get the sum so far.")
def _(x: Tensor, branches: Any) -> Any:
    return x + sum(branch(x) for branch in branches)


@residual_forward.mistake("`+=` overwrites the tensor that the branch saved for backward. Write `x = x + ...`.")
def _(x: Tensor, branches: Any) -> Tensor:
    for branch in branches:
        x += branch(x)
    return x


@exercise(
    inputs=lambda torch: [(mixed(torch, 2, 3), torch.nn.Linear(3, 3)), (mixed(torch, 1, 2), torch.nn.Linear(2, 2))],
    hints=[
        "Which numbers of `x` were lost? Which function does that to a number?",
        "`inplace=True` writes the result over `x`, and the residual connection needs `x` as it was.",
    ],
)
def residual_block(x: Tensor, linear: Any) -> Any:
    hidden = torch.nn.functional.relu(x)
    return x + linear(hidden)


@residual_block.mistake("The result is still short of the negative numbers. Only the branch should go through ReLU.")
def _(x: Tensor, linear: Any) -> Any:
    x = x.relu()
    return x + linear(x)


@residual_block.mistake("Keep the ReLU in the branch. Without a nonlinearity, a stack of blocks is one linear layer.")
def _(x: Tensor, linear: Any) -> Any:
    return x + linear(x)
