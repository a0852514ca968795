"""Further losses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..boundary import public
from ..hints import Array, Namespace
from ..lines import warn
from .apply import apply
from .losses import Loss, _broadcast, _floating_dtype, chosen_reduction, reduce_losses

if TYPE_CHECKING:
    from .._tensor import Tensor


class HuberLossBackward0(Loss):
    delta: float

    def forward(self, xp: Namespace, input: Array, target: Array) -> Array:
        error = abs(input - target)
        losses = xp.where(error < self.delta, error * error / 2, self.delta * (error - self.delta / 2))
        return self.reduced(xp, losses)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad, input) * (input - target).clamp(-self.delta, self.delta)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad, input) * (target - input).clamp(-self.delta, self.delta)


@public
def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    """Half the squared error up to `delta`, and a straight line beyond. A new tensor.

    >>> F.huber_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(1.2500)
    """
    if delta <= 0:
        raise RuntimeError("huber_loss does not support non-positive values for delta.")
    node = HuberLossBackward0(chosen_reduction(reduction), delta)
    return apply(node, *_broadcast(input, target), dtype=_floating_dtype("huber_loss", input, target))


@public
def kl_div(input: Tensor, target: Tensor, *, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """How far the log-probabilities `input` are from the probabilities `target`. A new tensor.

    The divergence of the textbooks is `reduction="batchmean"`.

    >>> F.kl_div(tensor([[0.5, 0.5]]).log(), tensor([[1.0, 0.0]]), reduction="batchmean")
    tensor(0.6931)
    """
    if log_target:
        losses = target.exp() * (target - input)
    else:
        losses = target * target.masked_fill(target == 0, 1).log() - target * input
    if reduction == "batchmean":
        return losses.sum() / (len(input) if input.ndim else 1)
    if reduction == "mean":
        warn("reduction='mean' divides by the number of elements. The KL divergence is reduction='batchmean'.")
    return reduce_losses(losses, chosen_reduction(reduction))
