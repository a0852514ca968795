"""Losses that want the right answer to win by a margin, and pay little or nothing for more than that."""

from __future__ import annotations

from collections.abc import Callable

from ....boundary import public
from ....core.metadata import Metadata
from ....core.op import apply
from ....core.tensor import Tensor
from ....hints import Array, Namespace, Shape
from ..distance import pairwise_distance
from ..smooth_activation import logsigmoid
from .reduction import Loss, chosen_reduction, reduce_losses

__all__ = [
    "cosine_embedding_loss",
    "hinge_embedding_loss",
    "margin_ranking_loss",
    "multi_margin_loss",
    "multilabel_soft_margin_loss",
    "soft_margin_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]


def _check_same_ndim(**tensors: Tensor) -> None:
    if len({each.ndim for each in tensors.values()}) > 1:
        found = ", ".join(f"{name} is {list(each.shape)}" for name, each in tensors.items())
        raise RuntimeError(f"The tensors are expected to have the same number of dimensions, but {found}")


@public
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Wants `input1` to be the higher where the target is 1, and `input2` where it is -1. A new tensor.

    >>> F.margin_ranking_loss(tensor([1.0]), tensor([3.0]), tensor([1.0]))
    tensor(2.)
    """
    _check_same_ndim(input1=input1, input2=input2, target=target)
    losses = (-target * (input1 - input2) + margin).clamp_min(0)
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))


@public
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Wants distances to be small where the target is 1, and at least `margin` where it is -1. A new tensor.

    >>> F.hinge_embedding_loss(tensor([0.25, 0.25]), tensor([1, -1]), reduction="none")
    tensor([0.2500, 0.7500])
    """
    losses = (margin - input).clamp_min(0).where(target != 1, 0) + input.where(target != -1, 0)
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))


@public
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Wants two vectors to point the same way where the target is 1, and apart where it is -1. A new tensor.

    >>> F.cosine_embedding_loss(tensor([[1.0, 0.0]]), tensor([[1.0, 1.0]]), tensor([1]))
    tensor(0.2929)
    """
    if target.ndim > 1 or not input1.ndim == input2.ndim == target.ndim + 1:
        raise RuntimeError(
            "cosine_embedding_loss takes 2D inputs with a 1D target, or 1D inputs with a 0D target, but the inputs "
            f"are {list(input1.shape)} and {list(input2.shape)}, and the target is {list(target.shape)}"
        )
    square1, square2 = ((each * each).sum(-1) + 1e-12 for each in (input1, input2))
    cosine = (input1 * input2).sum(-1) / (square1 * square2).sqrt()
    losses = (1 - cosine).where(target == 1, 0) + (cosine - margin).clamp_min(0).where(target == -1, 0)
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))


@public
def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """Wants the negative to be `margin` further from the anchor than the positive is. A new tensor.

    With `swap`, it has to be as far from the positive too.

    >>> F.triplet_margin_with_distance_loss(zeros(1), ones(1), ones(1), distance_function=dist)
    tensor(1.)
    """
    if margin <= 0:
        raise ValueError(f"margin must be greater than 0, got {margin}")
    _check_same_ndim(anchor=anchor, positive=positive, negative=negative)
    distance = pairwise_distance if distance_function is None else distance_function
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = far.minimum(distance(positive, negative))
    return reduce_losses((margin + near - far).clamp_min(0), chosen_reduction(reduction))


@public
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`triplet_margin_with_distance_loss`, where the distance is the `p`-norm. A new tensor.

    >>> F.triplet_margin_loss(zeros(1, 2), ones(1, 2), tensor([[0.0, 2.0]]))
    tensor(0.4142)
    """
    return triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=lambda x1, x2: pairwise_distance(x1, x2, p, eps),
        margin=margin,
        swap=swap,
        reduction=chosen_reduction(reduction, size_average, reduce),
    )


@public
def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The loss of a support vector machine: how far the true class is from beating each other one. A new tensor.

    >>> F.multi_margin_loss(tensor([[2.0, 1.5]]), tensor([0]))
    tensor(0.2500)
    """
    if p not in (1, 2):
        raise ValueError(f"only p == 1 and p == 2 supported, not {p}")
    if input.ndim not in (1, 2) or target.ndim > 1 or target.numel() != input.shape[:-1].numel():
        raise RuntimeError(f"inconsistent target size: {list(target.shape)}, for scores of shape {list(input.shape)}")
    if weight is not None and weight.shape != input.shape[-1:]:
        raise RuntimeError(f"inconsistent weight size: {list(weight.shape)}, for {input.shape[-1]} classes")
    scores, true_class = input.reshape(-1, input.shape[-1]), target.reshape(-1, 1)
    shortfalls = (margin - scores.gather(1, true_class) + scores).relu().scatter(1, true_class, 0) ** p
    losses = (shortfalls if weight is None else shortfalls * weight[true_class]).mean(1).view(target.shape)
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))


class SoftMarginLossBackward0(Loss):
    function = "soft_margin_loss"

    def result_strides(self, input: Metadata, target: Metadata) -> Shape | None:
        return super().result_strides(input, input)

    def forward(self, xp: Namespace, input: Array, target: Array) -> Array:
        return self.reduced(xp, xp.log1p(xp.exp(-input * target)))

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad) * -target * (-input * target).sigmoid()


@public
def soft_margin_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The logistic loss, for raw scores and targets of 1 or -1. A new tensor.

    >>> F.soft_margin_loss(tensor([2.0]), tensor([1.0]))
    tensor(0.1269)
    """
    op = SoftMarginLossBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(op, input, target.to(input.dtype).expand(input.shape))


@public
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The logistic loss for targets of 1 or 0, averaged over the labels along the last axis. A new tensor.

    >>> F.multilabel_soft_margin_loss(tensor([[2.0, -2.0]]), tensor([[1, 0]]))
    tensor(0.1269)
    """
    by_label = -(target * logsigmoid(input) + (1 - target) * logsigmoid(-input))
    losses = (by_label if weight is None else by_label * weight).sum(-1) / input.shape[-1]
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))
