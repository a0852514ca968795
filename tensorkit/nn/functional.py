"""The layers and losses as plain functions, which hold no parameters. Import it as `F`."""

from __future__ import annotations

import math

from .. import dtypes
from .._tensor import Tensor
from ..boundary import public
from ..lines import warn
from ..namespaces import attribute_hooks
from ..ops import checks
from ..ops.activations import sigmoid, tanh
from ..ops.classification import cross_entropy, nll_loss
from ..ops.convolution import conv1d, conv2d
from ..ops.enlarging import conv_transpose2d, interpolate
from ..ops.lookup import embedding, one_hot
from ..ops.losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from ..ops.normalization import batch_norm, group_norm, layer_norm
from ..ops.padding import pad
from ..ops.patches import unfold
from ..ops.pooling import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_max_pool2d,
    avg_pool1d,
    avg_pool2d,
    max_pool1d,
    max_pool2d,
)
from ..ops.rectifiers import elu, gelu, hardtanh, leaky_relu, logsigmoid, relu6, silu, softplus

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
    if bias is None or not checks.tensor(input).ndim or weight.ndim != 2:
        product = checks.tensor(input).matmul(weight.t())
        return product if bias is None else product + bias
    if input.ndim == 2:
        return bias.addmm(input, weight.t())
    rows = input.reshape(math.prod(input.shape[:-1]), input.shape[-1])
    return bias.addmm(rows, weight.t()).view((*input.shape[:-1], len(weight)))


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


def _drop(input: Tensor, blank: Tensor, p: float, inplace: bool) -> Tensor:
    checks.floating(input, f"result type Float can't be cast to the desired output type {input.dtype._old_name}")
    # Scaling the survivors up keeps the average as it was, so nothing needs to change for evaluation.
    mask = blank.zero_() if p == 1 else blank.bernoulli_(1 - p).div_(1 - p)
    return input.mul_(mask) if inplace else input * mask


@public
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Set each element to 0 with probability `p`, and scale the rest up. A new tensor, or the input if not training.

    >>> _ = manual_seed(0)
    >>> F.dropout(ones(6))
    tensor([0., 0., 2., 0., 0., 0.])
    """
    if not (checks.dropout_probability(p) and training and checks.tensor(input).numel()):
        return input
    return _drop(input, input._blank_like(), p, inplace)


@public
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Like `dropout`, but on whole channels. A new tensor, or the input if not training.

    >>> F.dropout2d(ones(1, 2, 1, 1), p=1.0).sum()
    tensor(0.)
    """
    if not (checks.dropout_probability(p) and training and checks.tensor(input).numel()):
        return input
    return _drop(input, input.new_empty(len(input), input.size(1), *[1] * (input.ndim - 2)), p, inplace)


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
    x1, x2 = x1.expand_as(both := x1.detach() + x2.detach()), x2.expand_as(both)
    return (normalize(x1, 2, dim, eps) * normalize(x2, 2, dim, eps)).sum(dim)


def attention_weights(scores: Tensor) -> Tensor:
    """Softmax, except that a query which may look at nothing gets zeros instead of nan."""
    blind = (scores == -math.inf).all(-1, keepdim=True)
    return scores.masked_fill(blind, 0).softmax(-1).masked_fill(blind, 0)


@public
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """For each query, the values averaged by how well their keys match it. A new tensor.

    >>> F.scaled_dot_product_attention(zeros(2, 1), zeros(2, 1), tensor([[2.0], [4.0]]), is_causal=True)
    tensor([[2.],
            [3.]])
    """
    scores = query @ key.mT * (query.size(-1) ** -0.5 if scale is None else scale)
    if is_causal:
        if attn_mask is not None:
            raise RuntimeError("Explicit attn_mask should not be set when is_causal=True")
        attn_mask = scores.new_ones(scores.shape[-2:], dtype=bool).tril()
    if attn_mask is not None:
        scores = scores + attn_mask if attn_mask.is_floating_point() else scores.masked_fill(~attn_mask, -math.inf)
    return dropout(attention_weights(scores), dropout_p) @ value


__getattr__, __dir__ = attribute_hooks(globals())
