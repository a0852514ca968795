"""Keeping gradients small. `foreach` only chooses how PyTorch loops over them, so it changes nothing here."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from types import GeneratorType

from ...autograd.gradients import as_tuple
from ...boundary import public
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...ops.creation.from_data import tensor
from ...ops.indexing.joining import stack


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    return [each.grad.detach() for each in as_tuple(parameters, "parameters") if each.grad is not None]


@public
def get_total_norm(
    tensors: Tensor | Iterable[Tensor],
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """The norm of all their elements together. A new tensor, outside the graph.

    >>> nn.utils.get_total_norm([tensor([3.0]), tensor([4.0])])
    tensor(5.)
    """
    norms = [each.detach().norm(float(norm_type)) for each in as_tuple(tensors, "tensors")]
    if not norms:
        return tensor(0.0)
    total = stack([each.to(norms[0].device) for each in norms]).norm(float(norm_type))
    if error_if_nonfinite and not total.isfinite():
        raise RuntimeError(f"The total norm of the gradients is non-finite ({total.item()}), so it cannot be clipped.")
    return total


@public
def clip_grads_with_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, total_norm: Tensor, foreach: bool | None = None
) -> None:
    """Scale the gradients by `max_norm / total_norm`, in place, if that makes them smaller.

    >>> w = zeros(1, requires_grad=True)
    >>> w.grad = tensor([4.0])
    >>> nn.utils.clip_grads_with_norm_([w], 1.0, tensor(8.0))
    >>> w.grad
    tensor([0.5000])
    """
    factor = (float(max_norm) / (total_norm.detach() + 1e-6)).clamp(max=1.0)
    for each in _gradients(parameters):
        each.mul_(factor.to(each.device))


@public
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """Scale all the gradients down together, in place, until their norm is at most `max_norm`. Returns the old norm.

    >>> w = zeros(2, requires_grad=True)
    >>> w.grad = tensor([3.0, 4.0])
    >>> nn.utils.clip_grad_norm_([w], 1.0), w.grad
    (tensor(5.), tensor([0.6000, 0.8000]))
    """
    listed = as_tuple(parameters, "parameters")
    if not listed and isinstance(parameters, GeneratorType):
        warn("`parameters` is an empty generator, so nothing is clipped. Call model.parameters() anew each time.")
    total = get_total_norm(_gradients(listed), norm_type, error_if_nonfinite)
    clip_grads_with_norm_(listed, max_norm, total)
    return total


def clip_grad_norm(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
    foreach: bool | None = None,
) -> Tensor:
    """The old spelling of `clip_grad_norm_`. It too works in place."""
    warnings.warn("`clip_grad_norm` is now deprecated in favor of `clip_grad_norm_`.", FutureWarning, stacklevel=2)
    return clip_grad_norm_(parameters, max_norm, norm_type, error_if_nonfinite, foreach)


@public
def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float, foreach: bool | None = None) -> None:
    """Clamp each element of each gradient, in place.

    >>> w = zeros(2, requires_grad=True)
    >>> w.grad = tensor([0.5, -4.0])
    >>> nn.utils.clip_grad_value_([w], 1.0)
    >>> w.grad
    tensor([ 0.5000, -1.0000])
    """
    for each in _gradients(parameters):
        each.clamp_(-clip_value, clip_value)
