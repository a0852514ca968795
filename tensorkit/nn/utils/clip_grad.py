"""Keeping gradients small."""

from __future__ import annotations

from collections.abc import Iterable

from ...autograd.gradients import as_tuple
from ...boundary import public
from ...core.tensor import Tensor
from ...ops.creation.from_data import tensor
from ...ops.indexing.joining import stack


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    return [each.grad.detach() for each in as_tuple(parameters, "parameters") if each.grad is not None]


@public
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> Tensor:
    """Scale all the gradients down together, in place, until their norm is at most `max_norm`. Returns the old norm.

    >>> w = zeros(2, requires_grad=True)
    >>> w.grad = tensor([3.0, 4.0])
    >>> nn.utils.clip_grad_norm_([w], 1.0), w.grad
    (tensor(5.), tensor([0.6000, 0.8000]))
    """
    grads = _gradients(parameters)
    if not grads:
        return tensor(0.0)
    norms = stack([each.norm(float(norm_type)) for each in grads])
    total = norms.norm(float(norm_type))  # the same as the norm of all their elements together
    if error_if_nonfinite and not total.isfinite():
        raise RuntimeError(f"The total norm of the gradients is non-finite ({total.item()}), so it cannot be clipped.")
    factor = (max_norm / (total + 1e-6)).clamp(max=1.0)
    for each in grads:
        each.mul_(factor)
    return total


@public
def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Clamp each element of each gradient, in place.

    >>> w = zeros(2, requires_grad=True)
    >>> w.grad = tensor([0.5, -4.0])
    >>> nn.utils.clip_grad_value_([w], 1.0)
    >>> w.grad
    tensor([ 0.5000, -1.0000])
    """
    for each in _gradients(parameters):
        each.clamp_(-clip_value, clip_value)
