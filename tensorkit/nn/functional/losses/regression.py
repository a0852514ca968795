"""Losses that measure how far each prediction is from a target of the same shape."""

from __future__ import annotations

from ....boundary import public
from ....core import strides
from ....core.metadata import Metadata
from ....core.op import apply
from ....core.tensor import Tensor
from ....errors.lines import warn
from ....hints import Array, Namespace, Shape
from ....ops import checks
from .reduction import Loss, chosen_reduction, reduce_losses

__all__ = ["huber_loss", "l1_loss", "mse_loss", "smooth_l1_loss"]


def have_one_shape(input: Tensor, target: Tensor) -> bool:
    return checks.tensor(input)._metadata.shape == checks.tensor(target)._metadata.shape


def _broadcast(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    if have_one_shape(input, target):
        return input, target
    warn(
        f"Using a target size ({target.shape}) that is different to the input size ({input.shape}). They will be "
        "broadcast, so (N, 1) against (N,) compares every prediction with every target. squeeze() or unsqueeze() one."
    )
    shape = strides.broadcast(input.shape, target.shape)
    return input.expand(shape), target.expand(shape)


def _weighted(losses: Tensor, weight: Tensor) -> Tensor:
    if weight.shape != losses.shape:
        raise ValueError(f"Weights and input must have the same size, not {weight.shape} and {losses.shape}")
    return losses * weight


def _reduce_weighted(losses: Tensor, weight: Tensor, reduction: str) -> Tensor:
    losses = _weighted(losses, weight)
    return losses.sum() / weight.sum() if reduction == "mean" else reduce_losses(losses, reduction)


class MseLossBackward0(Loss):
    function = "mse_loss"

    def forward(self, xp: Namespace, input: Array, target: Array) -> Array:
        errors = input - target
        return self.reduced(xp, errors * errors)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad) * 2 * (input - target)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad) * 2 * (target - input)


@public
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean of the squared errors. A new tensor.

    >>> F.mse_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(4.5000)
    """
    input, target = _broadcast(input, target)
    reduction = chosen_reduction(reduction, size_average, reduce)
    if weight is not None:
        return _reduce_weighted((input - target) ** 2, weight, reduction)
    return apply(MseLossBackward0(reduction), input, target)


@public
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The mean of the absolute errors. A new tensor.

    >>> F.l1_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(1.5000)
    """
    input, target = _broadcast(input, target)
    losses, reduction = (input - target).abs(), chosen_reduction(reduction, size_average, reduce)
    return reduce_losses(losses, reduction) if weight is None else _reduce_weighted(losses, weight, reduction)


class SmoothL1LossBackward0(Loss):
    function = "smooth_l1_loss"
    scalars = ("beta",)

    def forward(self, xp: Namespace, input: Array, target: Array, beta: float) -> Array:
        error = abs(input - target)
        return self.reduced(xp, xp.where(error < beta, error * error / (2 * beta), error - beta / 2))

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, beta: float) -> Tensor:
        return self.share(grad) * ((input - target) / beta).clamp(-1, 1)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor, beta: float) -> Tensor:
        return -self.grad_input(grad, input, target, beta)


@public
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """Like the squared error up to `beta`, and like the absolute error beyond it. A new tensor.

    >>> F.smooth_l1_loss(tensor([1.0, 2.0]), tensor([1.5, 5.0]), reduction="none")
    tensor([0.1250, 2.5000])
    """
    if beta < 0:
        raise RuntimeError("smooth_l1_loss does not support negative values for beta.")
    if not beta:
        return l1_loss(input, target, size_average, reduce, reduction)
    op = SmoothL1LossBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(op, *_broadcast(input, target), checks.number(beta))


class HuberLossBackward0(Loss):
    function = "huber_loss"
    scalars = ("delta",)

    def result_strides(self, input: Metadata, target: Metadata) -> Shape | None:
        return input.preserved.strides

    def forward(self, xp: Namespace, input: Array, target: Array, delta: float) -> Array:
        error = abs(input - target)
        losses = xp.where(error < delta, error * error / 2, delta * (error - delta / 2))
        return self.reduced(xp, losses)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, delta: float) -> Tensor:
        return self.share(grad) * (input - target).clamp(-delta, delta)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor, delta: float) -> Tensor:
        return self.share(grad) * (target - input).clamp(-delta, delta)


@public
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    """Half the squared error up to `delta`, and a straight line beyond. A new tensor.

    >>> F.huber_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(1.2500)
    """
    if delta <= 0:
        raise RuntimeError("huber_loss does not support non-positive values for delta.")
    inputs, reduction = (*_broadcast(input, target), checks.number(delta)), chosen_reduction(reduction)
    if weight is not None:  # Unlike the mean of mse_loss, this one does not divide by the total weight.
        return reduce_losses(_weighted(apply(HuberLossBackward0("none"), *inputs), weight), reduction)
    return apply(HuberLossBackward0(reduction), *inputs)
