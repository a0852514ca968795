"""Losses that compare each prediction with a target of the same shape."""

from __future__ import annotations

from ... import promotion
from ...boundary import public
from ...core import dtypes, strides
from ...core.grad_mode import state
from ...core.tensor import Tensor
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Namespace
from ...ops import checks
from ...ops.unported.apply import apply
from ...ops.unported.node import Node


class Loss(Node):
    reduction: str

    def reduced(self, xp: Namespace, losses: Array) -> Array:
        if self.reduction == "none":
            return losses
        count = losses.size if self.reduction == "mean" else 1
        return (xp.total(losses, tuple(range(losses.ndim))) / count).astype(losses.dtype)

    def share(self, grad: Tensor, input: Tensor) -> Tensor:
        """The gradient of each element's own loss."""
        return grad / input.numel() if self.reduction == "mean" else grad


def chosen_reduction(reduction: str, size_average: bool | None = None, reduce: bool | None = None) -> str:
    """`size_average` and `reduce` are the old way to say it, and they win."""
    if size_average is not None or reduce is not None:
        reduction = "sum" if size_average is False else "mean"
        if reduce is False:
            reduction = "none"
        warn(f"size_average and reduce args will be deprecated, please use reduction='{reduction}' instead.")
    if reduction not in ("none", "mean", "sum"):
        raise ValueError(f"{reduction} is not a valid value for reduction. Use 'mean', 'sum' or 'none'.")
    return reduction


def reduce_losses(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return losses.mean() if reduction == "mean" else losses.sum()


def _broadcast(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    if checks.tensor(input).shape == checks.tensor(target).shape:
        return input, target
    warn(
        f"Using a target size ({target.shape}) that is different to the input size ({input.shape}). They will be "
        "broadcast, so (N, 1) against (N,) compares every prediction with every target. squeeze() or unsqueeze() one."
    )
    shape = strides.broadcast(input.shape, target.shape)
    return input.expand(shape), target.expand(shape)


def _floating_dtype(name: str, input: Tensor, target: Tensor) -> dtypes.dtype:
    if not (dtype := promotion.result_type(input, target)).is_floating_point:
        raise dtype_errors.not_implemented(name, dtype)
    return dtype


class MseLossBackward0(Loss):
    def forward(self, xp: Namespace, input: Array, target: Array) -> Array:
        return self.reduced(xp, (input - target) ** 2)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad, input) * 2 * (input - target)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad, input) * 2 * (target - input)


@public
def mse_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The mean of the squared errors. A new tensor.

    >>> F.mse_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(4.5000)
    """
    node = MseLossBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(node, *_broadcast(input, target), dtype=_floating_dtype("mse_loss", input, target))


@public
def l1_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The mean of the absolute errors. A new tensor.

    >>> F.l1_loss(tensor([1.0, 2.0]), tensor([1.0, 5.0]))
    tensor(1.5000)
    """
    input, target = _broadcast(input, target)
    return reduce_losses((input - target).abs(), chosen_reduction(reduction, size_average, reduce))


class SmoothL1LossBackward0(Loss):
    beta: float

    def forward(self, xp: Namespace, input: Array, target: Array) -> Array:
        error = abs(input - target)
        return self.reduced(xp, xp.where(error < self.beta, error * error / (2 * self.beta), error - self.beta / 2))

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return self.share(grad, input) * ((input - target) / self.beta).clamp(-1, 1)

    def grad_target(self, grad: Tensor, input: Tensor, target: Tensor) -> Tensor:
        return -self.grad_input(grad, input, target)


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
    node = SmoothL1LossBackward0(chosen_reduction(reduction, size_average, reduce), beta)
    return apply(node, *_broadcast(input, target), dtype=_floating_dtype("smooth_l1_loss", input, target))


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


def _weights(weight: Tensor | None, input: Tensor) -> Tensor:
    if weight is not None and weight.requires_grad and state.grad_enabled:
        raise RuntimeError("A loss is not differentiable with respect to its weights. detach() them.")
    return input.new_ones(()) if weight is None else weight.to(input.dtype).expand(input.shape)


class BinaryCrossEntropyBackward0(Loss):
    """Logarithms stop at -100, so that a confident mistake costs a lot but not inf."""

    def forward(self, xp: Namespace, input: Array, target: Array, weight: Array) -> Array:
        if_true, if_false = xp.maximum(xp.log(input), -100), xp.maximum(xp.log1p(-input), -100)
        return self.reduced(xp, ((target - 1) * if_false - target * if_true) * weight)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, weight: Tensor) -> Tensor:
        return self.share(grad * (input - target) / (input * (1 - input)).clamp(min=1e-12) * weight, input)

    def grad_target(self, grad: Tensor, input: Tensor, weight: Tensor) -> Tensor:
        return self.share(grad, input) * weight * ((-input).log1p() - input.log())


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
    if checks.tensor(input).shape != checks.tensor(target).shape:
        raise ValueError(
            f"Using a target size ({target.shape}) that is different to the input size ({input.shape}) is deprecated.\n"
            "squeeze() or unsqueeze() one of them."
        )
    checks.same_dtype(
        f"Found dtype {target.dtype._old_name} but expected {input.dtype._old_name}", input=input, target=target
    )
    for name, each in ("input", input), ("target", target):
        if not ((each >= 0) & (each <= 1)).all():
            raise RuntimeError(
                f"all elements of {name} should be between 0 and 1\nFor raw scores, use BCEWithLogitsLoss."
            )
    node = BinaryCrossEntropyBackward0(chosen_reduction(reduction, size_average, reduce))
    dtype = _floating_dtype("binary_cross_entropy", input, target)
    return apply(node, input, target, _weights(weight, input), dtype=dtype)


class BinaryCrossEntropyWithLogitsBackward0(Loss):
    def forward(self, xp: Namespace, input: Array, target: Array, weight: Array, pos_weight: Array) -> Array:
        surprise = xp.logaddexp(0, -input)  # -log(sigmoid(input)), without the overflow
        return self.reduced(xp, ((1 - target) * input + (1 + (pos_weight - 1) * target) * surprise) * weight)

    def grad_input(self, grad: Tensor, input: Tensor, target: Tensor, weight: Tensor, pos_weight: Tensor) -> Tensor:
        slope = (1 + (pos_weight - 1) * target) * input.sigmoid() - pos_weight * target
        return self.share(slope * grad * weight, input)

    def grad_target(self, grad: Tensor, input: Tensor, weight: Tensor, pos_weight: Tensor) -> Tensor:
        surprise = (-input).relu() + (-input.abs()).exp().log1p()
        return self.share(grad, input) * weight * ((pos_weight - 1) * surprise - input)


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
    if checks.tensor(input).shape != checks.tensor(target).shape:
        raise ValueError(
            f"Target size ({target.shape}) must be the same as input size ({input.shape})\n"
            "squeeze() or unsqueeze() one."
        )
    dtype = _floating_dtype("binary_cross_entropy_with_logits", input, target)
    if not target.is_floating_point():
        raise RuntimeError(
            f"result type {dtype._old_name} can't be cast to the desired output type {target.dtype._old_name}\n"
            "The targets must be floats, 0.0 and 1.0. Convert them with .float()."
        )
    node = BinaryCrossEntropyWithLogitsBackward0(chosen_reduction(reduction, size_average, reduce))
    return apply(node, input, target, _weights(weight, input), _weights(pos_weight, input), dtype=target.dtype)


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
