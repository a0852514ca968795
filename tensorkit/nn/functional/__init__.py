"""The layers and losses as plain functions, which hold no parameters. Import it as `F`.

Most come from `ops/`. Those defined here are a line or two over a tensor's own methods.
"""

from __future__ import annotations

import math

from ...boundary import public
from ...core import dtypes
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...namespaces import attribute_hooks
from ...ops import checks
from ...ops.pointwise.activations import sigmoid, tanh
from ...ops.views.broadcasting import broadcast_tensors
from .activation import elu, gelu, hardtanh, leaky_relu, logsigmoid, relu6, silu, softplus
from .attention import scaled_dot_product_attention
from .classification import cross_entropy, nll_loss
from .convolution import conv1d, conv2d
from .embeddings import embedding, one_hot
from .interpolation import interpolate
from .loss import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from .normalization import batch_norm, group_norm, layer_norm
from .padding import pad
from .patches import unfold
from .pooling import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_max_pool2d,
    avg_pool1d,
    avg_pool2d,
    max_pool1d,
    max_pool2d,
)
from .regularization import dropout, dropout2d
from .transposed_convolution import conv_transpose2d

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_max_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "conv_transpose2d",
    "cosine_similarity",
    "cross_entropy",
    "dropout",
    "dropout2d",
    "elu",
    "embedding",
    "gelu",
    "group_norm",
    "hardtanh",
    "huber_loss",
    "interpolate",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "logsigmoid",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "normalize",
    "one_hot",
    "pad",
    "relu",
    "relu6",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "smooth_l1_loss",
    "softmax",
    "softplus",
    "tanh",
    "unfold",
]


@public
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`. A new tensor.

    >>> F.linear(ones(1, 3), ones(2, 3), tensor([10.0, 20.0]))
    tensor([[13., 23.]])
    """
    if input.dtype is not weight.dtype or (bias is not None and bias.dtype is not weight.dtype):
        _refuse_mixed_dtypes(input, weight, bias)
    if bias is None or not input.ndim or weight.ndim != 2:
        product = input.matmul(weight.t())
        return product if bias is None else product + bias
    if input.ndim == 2:
        return bias.addmm(input, weight.t())
    rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1])
    return bias.addmm(rows, weight.t()).view((*input.shape[:-1], len(weight)))


def _refuse_mixed_dtypes(input: Tensor, weight: Tensor, bias: Tensor | None) -> None:
    """The product would refuse them too, but it knows its operands only as a and b."""
    if bias is None:
        checks.same_dtype("expected m1 and m2 to have the same dtype", input=input, weight=weight)
    else:
        checks.same_dtype("mat1 and mat2 must have the same dtype", input=input, weight=weight)
        checks.same_dtype("self and mat2 must have the same dtype", bias=bias, weight=weight)


@public
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """Each element, or 0 where it is negative. A new tensor, unless `inplace`.

    >>> F.relu(tensor([-1.0, 2.0]))
    tensor([0., 2.])
    """
    return input.relu_() if inplace else input.relu()


def _class_dim(name: str, input: Tensor, dim: int | None) -> int:
    if dim is None:
        warn(f"Implicit dimension choice for {name} has been deprecated. Say which axis holds the classes, with dim=.")
        return 0 if input.ndim in (0, 1, 3) else 1
    return dim


@public
def softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """Turn scores into probabilities that add up to 1 along `dim`. A new tensor.

    >>> F.softmax(tensor([1.0, 1.0]), dim=0)
    tensor([0.5000, 0.5000])
    """
    return input.softmax(_class_dim("softmax", input, dim), dtype)


@public
def log_softmax(input: Tensor, dim: int | None = None, *, dtype: dtypes.dtype | None = None) -> Tensor:
    """The logarithm of `softmax`. A new tensor.

    >>> F.log_softmax(tensor([1.0, 1.0]), dim=0)
    tensor([-0.6931, -0.6931])
    """
    return input.log_softmax(_class_dim("log_softmax", input, dim), dtype)


@public
def normalize(input: Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Tensor:
    """Scale each vector along `dim` to length 1. A new tensor.

    >>> F.normalize(tensor([[3.0, 4.0]]))
    tensor([[0.6000, 0.8000]])
    """
    return input / input.norm(p, dim, keepdim=True).clamp(min=eps)


@public
def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`. A new tensor.

    >>> F.cosine_similarity(tensor([[1.0, 0.0]]), tensor([[1.0, 1.0]]))
    tensor([0.7071])
    """
    x1, x2 = broadcast_tensors(x1, x2)
    return (normalize(x1, 2, dim, eps) * normalize(x2, 2, dim, eps)).sum(dim)


__getattr__, __dir__ = attribute_hooks(globals())
