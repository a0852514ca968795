"""Losses for picking one class out of several. The classes lie along axis 1, or axis 0 for a single example."""

from __future__ import annotations

import functools
import math

from ...boundary import public
from ...core import dtypes
from ...core.basic_ops import Full
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import summation
from ...errors import dtype_errors
from ...hints import Array, Namespace, Shape
from ...ops import checks
from .loss import chosen_reduction, reduce_losses


def _true_classes(xp: Namespace, target: Array) -> tuple[Array, ...]:
    """The key that picks each example's score for its true class."""
    if target.ndim <= 1:
        return (xp.arange(len(target)), target) if target.ndim else (target,)
    batch, *pixels = xp.indices(target.shape, sparse=True)
    return batch, target, *pixels


class NllLossBackward0(Op):
    """Picks each example's log-probability of its true class, times a factor. Nothing else gets a gradient."""

    reduction: str
    is_weighted: bool  # If not, every factor is 1.

    def rule(self, input: Metadata, target: Metadata, factors: Metadata) -> Metadata:
        return input.new(target.shape if self.reduction == "none" else ())

    def forward(self, xp: Namespace, input: Array, target: Array, factors: Array) -> Array:
        losses = -input[_true_classes(xp, target)]
        if self.is_weighted:
            losses = xp.where(factors != 0, losses * factors, 0)
        if self.reduction == "none":
            return losses
        is_ordered = losses.ndim == 1 and summation.has_known_order(losses)
        # PyTorch sets the first loss aside, and adds it last.
        total = summation.in_runs(losses[1:]) + losses[0] if is_ordered else losses.sum(dtype="float64")
        if self.reduction == "sum":
            return total
        return total / (factors.sum(dtype="float64") if self.is_weighted else factors.size)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, factors: Tensor) -> Tensor:
        return apply(
            NllLossBackwardBackward0(self.reduction, self.is_weighted, self.input_shape), grad, target, factors
        )


class NllLoss2DBackward0(NllLossBackward0):
    """With a class for each pixel."""


class NllLossBackwardBackward0(Op):
    """The derivative of nll_loss as one operation."""

    reduction: str
    is_weighted: bool
    shape: Shape

    def rule(self, upstream: Metadata, target: Metadata, factors: Metadata) -> Metadata:
        return upstream.new(self.shape)

    def forward(self, xp: Namespace, upstream: Array, target: Array, factors: Array) -> Array:
        result, share = xp.zeros(self.shape, upstream.dtype), -upstream
        if self.reduction == "mean":
            share = share / (factors.sum() if self.is_weighted else factors.size)
        result[_true_classes(xp, target)] = xp.where(factors != 0, share * factors, 0) if self.is_weighted else share
        return result

    def grad_upstream(self, grad: Tensor, target: Tensor, factors: Tensor) -> Tensor:
        return apply(NllLossBackward0(self.reduction, self.is_weighted), grad, target, factors)


@functools.lru_cache(maxsize=1024)
def _count_classes(input: Metadata, target: Metadata) -> int:
    """It also checks that there is one class number for each example."""
    shape, given = input.shape, target.shape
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
    return shape[axis]


def _check_weight(weight: Tensor | None, classes: int) -> None:
    if weight is not None and weight.shape != (classes,):
        raise RuntimeError(
            f"weight tensor should be defined either for all {classes} classes or no classes, "
            f"but its shape is {list(weight.shape)}"
        )


def _all_count(target: Tensor, classes: int, ignore_index: int) -> bool:
    """Whether every target is sure to be a class, and none is to be ignored."""
    if 0 <= ignore_index < classes or not target._metadata.numel:
        return False
    largest, smallest = checks.extremes(target)
    return smallest >= 0 and largest < classes


def _nll_loss(input: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int, reduction: str) -> Tensor:
    scores, labels = input._metadata, target._metadata
    _check_weight(weight, classes := _count_classes(scores, labels))
    target = target if labels.dtype is dtypes.int64 else target.long()
    kind = NllLossBackward0 if scores.ndim <= 2 else NllLoss2DBackward0
    if weight is None and _all_count(target, classes, ignore_index):
        return apply(kind(reduction, False), input, target, apply(Full(labels.new(dtype=scores.dtype)), 1))
    counted, read = target != ignore_index, labels.backend.xp.read
    if not read(counted._array.all(), "check"):
        target = target.where(counted, 0)
    for extreme in checks.extremes(target) if labels.numel else ():
        if not 0 <= extreme < classes:
            raise IndexError(
                f"Target {extreme} is out of bounds.\n"
                f"With {classes} scores for each example, the classes are 0 to {classes - 1}."
            )
    factors = (counted if weight is None else weight.detach()[target] * counted).to(scores.dtype)
    if reduction == "mean" and not read(factors._array.any(), "check"):  # the mean of nothing
        return apply(kind("sum", True), input, target, factors) + math.nan
    return apply(kind(reduction, True), input, target, factors)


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
    return _nll_loss(checks.tensor(input), checks.tensor(target), weight, ignore_index, reduction)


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
    axis = 1 if checks.tensor(input)._metadata.ndim > 1 else 0
    logs = input.log_softmax(axis)
    if input._metadata.shape != checks.tensor(target)._metadata.shape and not label_smoothing:
        return _nll_loss(logs, target, weight, ignore_index, reduction)
    _check_weight(weight, classes := input.size(axis))
    weighted = logs if weight is None else logs * weight.view(classes, *[1] * (input.ndim - 2))
    if input.shape == target.shape:
        checks.floating(target, "Expected floating point type for target with class probabilities")
        if ignore_index >= 0:
            raise RuntimeError("ignore_index is not supported for floating point target")
        losses = -(weighted * (target * (1 - label_smoothing) + label_smoothing / classes)).sum(axis)
        return losses.sum() / losses.numel() if reduction == "mean" else reduce_losses(losses, reduction)
    # Smoothing mixes in the loss against a target that is uniform over the classes.
    sharp = _nll_loss(logs, target, weight, ignore_index, reduction)
    counted = target != ignore_index
    even = -weighted.sum(axis).where(counted, 0) / classes
    total = counted.sum() if weight is None else weight[target[counted]].sum()
    even = even.sum() / total if reduction == "mean" else reduce_losses(even, reduction)
    return (1 - label_smoothing) * sharp + label_smoothing * even
