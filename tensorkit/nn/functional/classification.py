"""Losses for picking one class out of several. The classes lie along axis 1, or axis 0 for a single example."""

from __future__ import annotations

import math

from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...devices import summation
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.unported.apply import apply, as_result
from ...ops.unported.node import Node
from .loss import chosen_reduction, reduce_losses


def _true_classes(xp: Namespace, target: Array) -> tuple[Array, ...]:
    """The key that picks each example's score for its true class."""
    if target.ndim <= 1:
        return (xp.arange(len(target)), target) if target.ndim else (target,)
    batch, *pixels = xp.indices(target.shape, sparse=True)
    return batch, target, *pixels


class NllLossBackward0(Node):
    """Picks each example's log-probability of its true class, times a factor. Nothing else gets a gradient."""

    reduction: str

    def forward(self, xp: Namespace, input: Array, target: Array, factors: Array) -> Array:
        losses = xp.where(factors != 0, -input[_true_classes(xp, target)] * factors, 0)
        if self.reduction == "none":
            return losses
        is_ordered = losses.ndim == 1 and summation.has_known_order(losses)
        # PyTorch sets the first loss aside, and adds it last.
        total = summation.in_runs(losses[1:]) + losses[0] if is_ordered else losses.sum(dtype="float64")
        return (total / factors.sum(dtype="float64") if self.reduction == "mean" else total).astype(input.dtype)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, factors: Tensor) -> Tensor:
        return apply(NllLossBackwardBackward0(self.reduction, self.input_shape), grad, target, factors)


class NllLoss2DBackward0(NllLossBackward0):
    """With a class for each pixel."""


class NllLossBackwardBackward0(Node):
    """The derivative of nll_loss as one operation."""

    reduction: str
    shape: Shape

    def forward(self, xp: Namespace, upstream: Array, target: Array, factors: Array) -> Array:
        result = xp.zeros(self.shape, upstream.dtype)
        share = upstream / factors.sum() if self.reduction == "mean" else upstream
        result[_true_classes(xp, target)] = xp.where(factors != 0, -share * factors, 0)
        return result

    def grad_upstream(self, grad: Tensor, target: Tensor, factors: Tensor) -> Tensor:
        return apply(NllLossBackward0(self.reduction), grad, target, factors)


def _check(input: Tensor, target: Tensor, weight: Tensor | None) -> int:
    """Gives the number of classes."""
    shape, given = input._array.shape, target._array.shape
    if not shape:
        raise ValueError("Expected 1 or more dimensions (got 0)")
    axis = min(len(shape) - 1, 1)
    expected = shape[:axis] + shape[axis + 1 :]
    if shape[:axis] != given[:axis]:
        raise ValueError(f"Expected input batch_size ({shape[0]}) to match target batch_size ({(*given, 0)[0]}).")
    if given != expected:
        phrase = (
            "0D or 1D target tensor expected, multi-target not supported"
            if len(shape) <= 2
            else f"Expected target size {list(expected)}"
        )
        raise RuntimeError(
            f"{phrase}\nScores of shape {list(shape)} have their classes along axis {axis}, so the target "
            f"needs shape {list(expected)}, with one class number each. It has {list(given)}."
        )
    if target.dtype not in (dtypes.int64, dtypes.uint8):
        raise RuntimeError(
            f"expected target dtype to be Long or Byte, but got {target.dtype._old_name}\n"
            "That is: expected scalar type Long. The targets are class numbers, so convert them with .long()."
        )
    if not input.dtype.is_floating_point:
        raise dtype_errors.not_implemented("nll_loss", input.dtype)
    _check_weight(weight, shape[axis])
    return int(shape[axis])


def _check_weight(weight: Tensor | None, classes: int) -> None:
    if weight is not None and weight.shape != (classes,):
        raise RuntimeError(
            f"weight tensor should be defined either for all {classes} classes or no classes, "
            f"but its shape is {list(weight.shape)}"
        )


@public
def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability of the true class, averaged. `input` comes from `log_softmax`. A new tensor.

    >>> F.nll_loss(tensor([[-0.1, -2.4], [-3.0, -0.05]]), tensor([0, 0]), reduction="none")
    tensor([0.1000, 3.0000])
    """
    reduction = chosen_reduction(reduction, size_average, reduce)
    classes = _check(checks.tensor(input), checks.tensor(target), weight)
    target = target if target.dtype is dtypes.int64 else target.long()
    counted, xp = target._array != ignore_index, target._backend.xp
    if not xp.read(counted.all(), "check"):
        target = target.where(target != ignore_index, 0)
    for extreme in checks.extremes(target) if counted.size else ():
        if not 0 <= extreme < classes:
            raise IndexError(
                f"Target {extreme} is out of bounds.\n"
                f"With {classes} scores for each example, the classes are 0 to {classes - 1}."
            )
    factors = as_result(xp.asarray(counted), input.dtype, target._backend)
    if weight is not None:
        factors = (weight.detach()[target] * factors).to(input.dtype)
    kind = NllLossBackward0 if input._array.ndim <= 2 else NllLoss2DBackward0
    if reduction == "mean" and not xp.read(factors._array.any(), "check"):  # the mean of nothing
        return apply(kind("sum"), input, target, factors) + math.nan
    return apply(kind(reduction), input, target, factors)


@public
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`log_softmax` and then `nll_loss`, so give it raw scores. The target may also be probabilities. A new tensor.

    >>> F.cross_entropy(tensor([[2.0, 0.0, 0.0]]), tensor([0]))
    tensor(0.2395)
    """
    reduction = chosen_reduction(reduction, size_average, reduce)
    if not 0 <= label_smoothing <= 1:
        raise RuntimeError(f"label_smoothing must be between 0.0 and 1.0. Got: {label_smoothing}")
    axis = 1 if checks.tensor(input)._array.ndim > 1 else 0
    logs = input.log_softmax(axis)
    if input._array.shape != checks.tensor(target)._array.shape and not label_smoothing:
        return nll_loss(logs, target, weight, None, ignore_index, None, reduction)
    _check_weight(weight, classes := input.size(axis))
    weighted = logs if weight is None else logs * weight.view(classes, *[1] * (input.ndim - 2))
    if input.shape == target.shape:
        checks.floating(target, "Expected floating point type for target with class probabilities")
        if ignore_index >= 0:
            raise RuntimeError("ignore_index is not supported for floating point target")
        losses = -(weighted * (target * (1 - label_smoothing) + label_smoothing / classes)).sum(axis)
        return losses.sum() / losses.numel() if reduction == "mean" else reduce_losses(losses, reduction)
    # Smoothing mixes in the loss against a target that is spread evenly over the classes.
    sharp = nll_loss(logs, target, weight, ignore_index=ignore_index, reduction=reduction)
    counted = target != ignore_index
    even = -weighted.sum(axis).where(counted, 0) / classes
    total = counted.sum() if weight is None else weight[target[counted]].sum()
    even = even.sum() / total if reduction == "mean" else reduce_losses(even, reduction)
    return (1 - label_smoothing) * sharp + label_smoothing * even
