"""Losses for picking one class out of several. The classes lie along axis 1, or axis 0 for a single example."""

from __future__ import annotations

import functools

from ....boundary import public
from ....core import dtypes
from ....core.metadata import Metadata
from ....core.op import Op, apply
from ....core.tensor import Tensor
from ....devices import summation
from ....devices.meta import META
from ....errors import dtype_errors
from ....hints import Array, Namespace, Shape
from ....ops import checks
from ....ops.pointwise.softmax import LogSoftmaxBackward0
from ....ops.tables import table
from .reduction import chosen_reduction, reduce_losses

__all__ = ["cross_entropy", "nll_loss"]


class AtTrueClasses(Op):
    """Its inputs end in the target and, unless every example counts once, in a factor for each example."""

    reduction: str
    is_predictable = True

    def prepare(self) -> None:
        super().prepare()
        self.needed_inputs = [each for each in self.needed_inputs if each[2] < len(self.inputs)]

    @table
    def examples(self, xp: Namespace) -> Array:
        """Index arrays for the target's axes. With the target after the first, they pick the true classes' scores."""
        return tuple(xp.indices(self.inputs[1].shape, sparse=True)) if self.inputs[1].ndim else ()


def _given(*tensors: Tensor | None) -> list[Tensor]:
    return [each for each in tensors if each is not None]


class NllLossBackward0(AtTrueClasses):
    """Picks each example's log-probability of its true class, times a factor. Nothing else gets a gradient."""

    def rule(self, input: Metadata, target: Metadata, factors: Metadata | None = None) -> Metadata:
        return input.new(target.shape if self.reduction == "none" else ())

    def forward(self, xp: Namespace, input: Array, target: Array, factors: Array = None) -> Array:
        examples = self.examples
        losses = -input[*examples[:1], target, *examples[1:]]
        if factors is not None:
            losses = xp.where(factors, losses * factors, xp.constant(0, input.dtype))
        if self.reduction == "none":
            return losses
        is_ordered = losses.ndim == 1 and summation.has_known_order(losses)
        # PyTorch sets the first loss aside, and adds it last.
        total = summation.in_runs(losses[1:]) + losses[0] if is_ordered else losses.sum(dtype="float64")
        if self.reduction == "mean":
            total = total / (target.size if factors is None else xp.add.reduce(factors, None, "float64"))
        return xp.asarray(total, self.result.numpy_dtype)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, factors: Tensor | None) -> Tensor:
        return apply(NllLossBackwardBackward0(self.reduction, self.input_shape), grad, *_given(target, factors))


class NllLoss2DBackward0(NllLossBackward0):
    """With a class for each pixel."""


class NllLossBackwardBackward0(AtTrueClasses):
    """The derivative of nll_loss as one operation."""

    shape: Shape

    def rule(self, upstream: Metadata, target: Metadata, factors: Metadata | None = None) -> Metadata:
        return upstream.new(self.shape)

    def forward(self, xp: Namespace, upstream: Array, target: Array, factors: Array = None) -> Array:
        result, share, examples = xp.zeros(self.shape, upstream.dtype), -upstream, self.examples
        if self.reduction == "mean":
            share = share / (target.size if factors is None else factors.sum())
        if factors is not None:
            share = xp.where(xp.logical_not(factors), 0, share * factors)
        result[*examples[:1], target, *examples[1:]] = share
        return result

    def grad_upstream(self, grad: Tensor, target: Tensor, factors: Tensor | None) -> Tensor:
        return apply(NllLossBackward0(self.reduction), grad, *_given(target, factors))


class ClassWeights(Op):
    """The weight of each example's true class."""

    dtype: dtypes.dtype
    is_predictable = True

    def rule(self, weight: Metadata, target: Metadata) -> Metadata:
        return target.new(dtype=self.dtype)

    def forward(self, xp: Namespace, weight: Array, target: Array) -> Array:
        return weight.take(target)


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
    if weight is not None and weight._metadata.shape != (classes,):
        raise RuntimeError(
            f"weight tensor should be defined either for all {classes} classes or no classes, "
            f"but its shape is {list(weight.shape)}"
        )


def _all_count(target: Tensor, classes: int, ignore_index: int) -> bool:
    """Whether every target is sure to be a class, and none is to be ignored."""
    if target._metadata.backend is META:  # It has no values to check.
        return True
    if 0 <= ignore_index < classes or not target._metadata.numel:
        return False
    largest, smallest = checks.extremes(target)
    return smallest >= 0 and largest < classes


def _without_ignored(target: Tensor, classes: int, ignore_index: int) -> tuple[Tensor, Tensor]:
    """The target with class 0 in the places to ignore, and a mask of the other places."""
    counted = target != ignore_index
    if target.is_meta:
        return target, counted
    if not target._backend.xp.read(counted._array.all(), "check"):
        target = target.where(counted, 0)
    for extreme in checks.extremes(target) if target._metadata.numel else ():
        if not 0 <= extreme < classes:
            raise IndexError(
                f"Target {extreme} is out of bounds.\n"
                f"With {classes} scores for each example, the classes are 0 to {classes - 1}."
            )
    return target, counted


def _nll_loss(input: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int, reduction: str) -> Tensor:
    scores, labels = input._metadata, target._metadata
    _check_weight(weight, classes := _count_classes(scores, labels))
    target = target if labels.dtype is dtypes.int64 else target.long()
    kind = NllLossBackward0 if scores.ndim <= 2 else NllLoss2DBackward0
    factors = None
    if not _all_count(target, classes, ignore_index):
        target, counted = _without_ignored(target, classes, ignore_index)
        factors = (
            counted.to(scores.dtype) if weight is None else apply(ClassWeights(scores.dtype), weight, target) * counted
        )
    elif weight is not None:
        factors = apply(ClassWeights(scores.dtype), weight, target)
    op = kind(reduction)
    losses = apply(op, input, target) if factors is None else apply(op, input, target, factors)
    # PyTorch takes other numbers of axes as an image, and gives the losses their shape back with a view.
    return losses.view(labels.shape) if reduction == "none" and scores.ndim not in (1, 2, 4) else losses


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
    logs = apply(LogSoftmaxBackward0(axis), input)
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
