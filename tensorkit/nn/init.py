"""Filling weights with starting values. Each filler works in place, outside the graph, and returns its tensor."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Callable
from typing import Any

from ..boundary import public
from ..core.tensor import Tensor
from ..errors.lines import warn
from ..namespaces import attribute_hooks
from ..ops.linalg.eig_svd import qr
from ..ops.random.sampling import randperm
from ..random import Generator

__all__ = [
    "calculate_gain",
    "constant_",
    "dirac_",
    "eye_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "normal_",
    "ones_",
    "orthogonal_",
    "sparse_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
    "zeros_",
]


@public
def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with one value, in place.

    >>> nn.init.constant_(empty(2), 0.5)
    tensor([0.5000, 0.5000])
    """
    tensor.detach().fill_(val)
    return tensor


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with zeros, in place.

    >>> nn.init.zeros_(empty(2))
    tensor([0., 0.])
    """
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Fill with ones, in place.

    >>> nn.init.ones_(empty(2))
    tensor([1., 1.])
    """
    return constant_(tensor, 1)


@public
def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Fill evenly between `a` and `b`, in place.

    >>> nn.init.uniform_(empty(2), -1, 1, manual_seed(0))
    tensor([-0.0075,  0.5364])
    """
    tensor.detach().uniform_(a, b, generator=generator)
    return tensor


@public
def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Fill from a bell curve, in place.

    >>> nn.init.normal_(empty(2), 0, 0.02, manual_seed(0))
    tensor([ 0.0308, -0.0059])
    """
    tensor.detach().normal_(mean, std, generator=generator)
    return tensor


@public
def trunc_normal_(
    tensor: Tensor,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    generator: Generator | None = None,
) -> Tensor:
    """Fill from the part of a bell curve between `a` and `b`, in place. Those are values, not multiples of `std`.

    >>> nn.init.trunc_normal_(empty(2), a=-1, b=1, generator=manual_seed(0))
    tensor([ 0.4033, -0.2934])
    """
    if a > b:
        raise RuntimeError(f"trunc_normal_ expects a <= b, but they are {a} and {b}")
    if not a - 2 * std <= mean <= b + 2 * std:
        warn("mean is more than 2 std from [a, b] in nn.init.trunc_normal_, so only a far tail is left.")
    if tensor.is_meta:  # It has no values to check.
        return tensor
    share_within = (math.erf((b - mean) / std / math.sqrt(2)) - math.erf((a - mean) / std / math.sqrt(2))) / 2

    def propose() -> tuple[Tensor, Tensor]:
        """New values for all the elements, and which of them to reject."""
        values = tensor.new_empty(tensor.shape)
        if share_within > 0.3:
            values.normal_(mean, std, generator=generator)
            return values, (values < a) | (values > b)
        # Few draws would fall within. So draw evenly, and keep each in proportion to the curve's height there.
        values.uniform_(a, b, generator=generator)
        peak = min(max(mean, a), b)
        log_height = (((peak - mean) / std) ** 2 - ((values - mean) / std) ** 2) / 2
        return values, values.new_empty(values.shape).uniform_(generator=generator).log() > log_height

    values, rejected = propose()
    while rejected.any():
        others, rejected_again = propose()
        values, rejected = others.where(rejected, values), rejected & rejected_again
    tensor.detach().copy_(values)
    return tensor


_LINEAR = "linear", "conv1d", "conv2d", "conv3d", "conv_transpose1d", "conv_transpose2d", "conv_transpose3d"
_GAINS = {**dict.fromkeys(_LINEAR, 1), "sigmoid": 1, "tanh": 5 / 3, "relu": math.sqrt(2), "selu": 3 / 4}


@public
def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """How much larger weights should be to make up for what an activation takes away.

    >>> nn.init.calculate_gain("relu")
    1.4142135623730951
    """
    if nonlinearity == "leaky_relu":
        slope = 0.01 if param is None else param
        return math.sqrt(2 / (1 + slope**2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"Unsupported nonlinearity {nonlinearity}")
    return _GAINS[nonlinearity]


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    """How many inputs feed one output, and how many outputs one input feeds. Custom layers call it by this name."""
    if len(tensor.shape) < 2:
        raise ValueError(
            "Fan in and fan out can not be computed for tensor with fewer than 2 dimensions, such as a bias"
        )
    return math.prod(tensor.shape[1:]), len(tensor) * math.prod(tensor.shape[2:])


def _xavier_std(tensor: Tensor, gain: float) -> float:
    fan_in, fan_out = _calculate_fan_in_and_fan_out(tensor)
    return gain * math.sqrt(2 / max(fan_in + fan_out, 1))


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    if mode.lower() not in ("fan_in", "fan_out"):
        raise ValueError(f"Mode {mode} not supported, please use fan_in or fan_out")
    fan_in, fan_out = _calculate_fan_in_and_fan_out(tensor)
    fan = fan_in if mode.lower() == "fan_in" else fan_out
    return calculate_gain(nonlinearity, a) / math.sqrt(max(fan, 1))


@public
def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Fill evenly, in place, at a scale that suits both the inputs and the outputs.

    >>> nn.init.xavier_uniform_(empty(1, 2), generator=manual_seed(0))
    tensor([[-0.0106,  0.7586]])
    """
    bound = math.sqrt(3) * _xavier_std(tensor, gain)
    return uniform_(tensor, -bound, bound, generator)


@public
def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Generator | None = None) -> Tensor:
    """Fill from a bell curve, in place, at a scale that suits both the inputs and the outputs.

    >>> nn.init.xavier_normal_(empty(1, 2), generator=manual_seed(0))
    tensor([[ 1.2582, -0.2396]])
    """
    return normal_(tensor, 0, _xavier_std(tensor, gain), generator)


@public
def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Fill evenly, in place, at a scale that keeps the variance steady through a relu.

    >>> nn.init.kaiming_uniform_(empty(1, 2), generator=manual_seed(0))
    tensor([[-0.0130,  0.9291]])
    """
    bound = math.sqrt(3) * _kaiming_std(tensor, a, mode, nonlinearity)
    return uniform_(tensor, -bound, bound, generator)


@public
def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Generator | None = None,
) -> Tensor:
    """Fill from a bell curve, in place, at a scale that keeps the variance steady through a relu.

    >>> nn.init.kaiming_normal_(empty(1, 2), generator=manual_seed(0))
    tensor([[ 1.5410, -0.2934]])
    """
    return normal_(tensor, 0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


@public
def eye_(tensor: Tensor) -> Tensor:
    """Make a matrix the identity, in place.

    >>> nn.init.eye_(empty(1, 2))
    tensor([[1., 0.]])
    """
    if tensor.ndim != 2:
        raise ValueError("Only tensors with 2 dimensions are supported")
    tensor.detach().zero_().fill_diagonal_(1)
    return tensor


@public
def orthogonal_(tensor: Tensor, gain: float = 1, generator: Generator | None = None) -> Tensor:
    """Fill with random rows (or columns, if they are fewer) of length `gain` at right angles, in place.

    >>> nn.init.orthogonal_(empty(2, 5)).norm(dim=1).allclose(ones(2))
    True
    """
    if tensor.ndim < 2:
        raise ValueError("Only tensors with 2 or more dimensions are supported")
    drawn = tensor.new_empty(len(tensor), tensor.shape[1:].numel()).normal_(generator=generator)
    is_wide = drawn.shape[0] < drawn.shape[1]
    Q, R = qr(drawn.t() if is_wide else drawn)
    basis = Q * R.diagonal().sign() * gain
    tensor.detach().copy_((basis.t() if is_wide else basis).reshape(tensor.shape))
    return tensor


@public
def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """Make a convolution's weight pass each channel through unchanged, in place.

    >>> nn.init.dirac_(empty(1, 1, 3))
    tensor([[[0., 1., 0.]]])
    """
    if tensor.ndim not in (3, 4, 5):
        raise ValueError("Only tensors with 3, 4, or 5 dimensions are supported")
    if len(tensor) % groups:
        raise ValueError(f"dim 0 must be divisible by groups, but they are {len(tensor)} and {groups}")
    centers = tensor.detach().zero_()[:, :, *[size // 2 for size in tensor.shape[2:]]]
    centers.unflatten(0, (groups, -1)).diagonal(0, 1, 2).fill_(1)
    return tensor


@public
def sparse_(tensor: Tensor, sparsity: float, std: float = 0.01, generator: Generator | None = None) -> Tensor:
    """Fill a matrix from a bell curve, and then set this fraction of each column to 0, in place.

    >>> nn.init.sparse_(empty(4, 2), 0.75).count_nonzero(0)
    tensor([1, 1])
    """
    if tensor.ndim != 2:
        raise ValueError("Only tensors with 2 dimensions are supported")
    for column in normal_(tensor, 0, std, generator).detach().t():
        column[randperm(len(column))[: math.ceil(sparsity * len(column))]] = 0
    return tensor


def _old_spelling(fill: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Old notebooks leave out the underscore. That still works, with a warning, but completion does not offer it."""
    old = fill.__name__.removesuffix("_")

    @functools.wraps(fill)
    def warn_and_fill(*args: Any, **kwargs: Any) -> Tensor:
        warnings.warn(f"`nn.init.{old}` is now deprecated in favor of `nn.init.{old}_`.", FutureWarning, stacklevel=2)
        return fill(*args, **kwargs)

    return warn_and_fill


constant = _old_spelling(constant_)
dirac = _old_spelling(dirac_)
eye = _old_spelling(eye_)
kaiming_normal = _old_spelling(kaiming_normal_)
kaiming_uniform = _old_spelling(kaiming_uniform_)
normal = _old_spelling(normal_)
orthogonal = _old_spelling(orthogonal_)
sparse = _old_spelling(sparse_)
uniform = _old_spelling(uniform_)
xavier_normal = _old_spelling(xavier_normal_)
xavier_uniform = _old_spelling(xavier_uniform_)

__getattr__, __dir__ = attribute_hooks(globals())
