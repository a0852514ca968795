"""Losses that ask how likely the target is under a predicted distribution."""

from __future__ import annotations

import math

from .... import memory_order
from ....boundary import public
from ....core import dtypes
from ....core.basic_ops import Full
from ....core.grad_mode import state
from ....core.metadata import Metadata
from ....core.op import apply
from ....core.tensor import Tensor
from ....errors.lines import warn
from ....hints import Array, Namespace, Shape
from ....ops import checks
from .reduction import Loss, chosen_reduction, reduce_losses
from .regression import have_one_shape

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "gaussian_nll_loss",
    "kl_div",
    "poisson_nll_loss",
]


def _weights(weight: Tensor | None, input: Tensor) -> Tensor:
    if weight is not None and weight.requires_grad and state.grad_enabled:
        raise RuntimeError("A loss is not differentiable with respect to its weights. detach() them.")
    if weight is None:
        return apply(Full(input._metadata.new(())), 1)
    return weight.to(input.dtype).expand(input.shape)


def _check_probabilities(name: str, tensor: Tensor) -> None:
    largest, smallest = checks.extremes(tensor) if tensor.numel() and not tensor.is_meta else (0, 0)
    if not (smallest >= 0 and largest <= 1):
        raise RuntimeError(f"all elements of {name} should be between 0 and 1\nFor raw scores, use BCEWithLogitsLoss.")


class BinaryCrossEntropyBackward0(Loss):
    """Logarithms stop at -100, so that a confident mistake costs a lot but not inf."""

    function = "binary_cross_entropy"

    def result_strides(self, input: Metadata, target: Metadata) -> Shape | None:
        return input.preserved.strides

    def forward(self, xp: Namespace, input: Array, target: Array, weight: Array) -> Array:
        if_true, if_false = xp.maximum(xp.log(input), -100), xp.maximum(xp.log1p(-input), -100)
        return self.reduced(xp, ((target - 1) * if_false - target * if_true) * weight)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, weight: Tensor) -> Tensor:
        return self.share(grad * (input - target) / (input * (1 - input)).clamp(min=1e-12) * weight)

    def grad_target(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.share(grad) * weight * ((-input).log1p() - input.log())


@public
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The loss for yes-or-no targets, given the predicted probabilities of yes. A new tensor.

    >>> F.binary_cross_entropy(tensor([0.9, 0.5]), tensor([1.0, 0.0]), reduction="none")
    tensor([0.1054, 0.6931])
    """
    if not have_one_shape(input, target):
        raise ValueError(
            f"Using a target size ({target.shape}) that is different to the input size ({input.shape}) is deprecated.\n"
            "squeeze() or unsqueeze() one of them."
        )
    if input.dtype is not target.dtype:
        phrase = f"Found dtype {target.dtype._old_name} but expected {input.dtype._old_name}"
        checks.same_dtype(phrase, input=input, target=target)
    _check_probabilities("input", input)
    _check_probabilities("target", target)
    op = BinaryCrossEntropyBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(op, input, target, _weights(weight, input))


class BinaryCrossEntropyWithLogitsBackward0(Loss):
    function = "binary_cross_entropy_with_logits"

    def compute_dtype(self) -> dtypes.dtype:
        """The target's, as in PyTorch."""
        common, target = super().compute_dtype(), self.inputs[1]
        if not target.dtype.is_floating_point:
            raise RuntimeError(
                f"result type {common._old_name} can't be cast to the desired output type {target.dtype._old_name}\n"
                "The targets must be floats, 0.0 and 1.0. Convert them with .float()."
            )
        return target.dtype

    def result_strides(self, input: Metadata, target: Metadata) -> Shape | None:
        return memory_order.for_elementwise(target.shape, [target])

    def forward(self, xp: Namespace, input: Array, target: Array, weight: Array, pos_weight: Array) -> Array:
        softplus = xp.logaddexp(0, -input)  # -log(sigmoid(input)), without the overflow
        return self.reduced(xp, ((1 - target) * input + (1 + (pos_weight - 1) * target) * softplus) * weight)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, weight: Tensor, pos_weight: Tensor) -> Tensor:
        derivative = (1 + (pos_weight - 1) * target) * input.sigmoid() - pos_weight * target
        return self.share(derivative * grad * weight)

    def grad_target(self, grad: Tensor, input: Tensor, weight: Tensor, pos_weight: Tensor) -> Tensor:
        softplus = (-input).relu() + (-input.abs()).exp().log1p()
        return self.share(grad) * weight * ((pos_weight - 1) * softplus - input)


@public
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`binary_cross_entropy` of `sigmoid(input)`, computed so that large scores do no harm. A new tensor.

    >>> F.binary_cross_entropy_with_logits(tensor([200.0, 0.0]), tensor([0.0, 1.0]), reduction="none")
    tensor([200.0000,   0.6931])
    """
    if not have_one_shape(input, target):
        raise ValueError(
            f"Target size ({target.shape}) must be the same as input size ({input.shape})\n"
            "squeeze() or unsqueeze() one."
        )
    op = BinaryCrossEntropyWithLogitsBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(op, input, target, _weights(weight, input), _weights(pos_weight, input))


@public
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """How far the log-probabilities `input` are from the probabilities `target`. A new tensor.

    The divergence of the textbooks is `reduction="batchmean"`.

    >>> F.kl_div(tensor([[0.5, 0.5]]).log(), tensor([[1.0, 0.0]]), reduction="batchmean")
    tensor(0.6931)
    """
    if log_target:
        losses = target.exp() * (target - input)
    else:
        losses = target * target.masked_fill(target == 0, 1).log() - target * input
    if size_average is not None or reduce is not None:
        return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))
    if reduction == "batchmean":
        return losses.sum() / (len(input) if input.ndim else 1)
    if reduction == "mean":
        warn("reduction='mean' divides by the number of elements. The KL divergence is reduction='batchmean'.")
    return reduce_losses(losses, chosen_reduction(reduction))


@public
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The loss for targets that are counts, given the predicted rates or their logarithms. A new tensor.

    >>> F.poisson_nll_loss(tensor([1.0]), tensor([2.0]))
    tensor(0.7183)
    """
    losses = input.exp() - target * input if log_input else input - target * (input + eps).log()
    if full:  # Stirling's formula for log(target!), which no prediction can change
        losses += (target * target.log() - target + (2 * math.pi * target).log() / 2).where(target > 1, 0)
    return reduce_losses(losses, chosen_reduction(reduction, size_average, reduce))


@public
def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Tensor | float, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """The loss for a predicted mean and variance: an error costs less where the variance is high. A new tensor.

    >>> F.gaussian_nll_loss(tensor([1.0]), tensor([3.0]), tensor([1.0]))
    tensor(2.)
    """
    var = var if isinstance(var, Tensor) else input.new_full(input.shape, var)
    if not var.is_meta and (var < 0).any():
        raise ValueError("var has negative entry/entries")
    if var.shape != input.shape and var.shape == input.shape[:-1]:
        var = var.unsqueeze(-1)
    differing = [size for size, wanted in zip(var.shape, input.shape, strict=False) if size != wanted]
    if var.ndim != input.ndim or differing not in ([], [1]):
        raise ValueError(f"var is of incorrect size: {list(var.shape)}, for an input of {list(input.shape)}")
    var = var + (eps - var.detach()).clamp(min=0)  # at least eps, but a smaller one still gets its gradient
    losses = 0.5 * (var.log() + (input - target) ** 2 / var)
    return reduce_losses(losses + math.log(2 * math.pi) / 2 if full else losses, chosen_reduction(reduction))
