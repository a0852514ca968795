"""Attention: each query gets an average of the values, weighted by how well their keys match it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from ...boundary import public
from ...core import dtypes
from ...core.graph import Gradients
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...errors.lines import warn
from ...hints import Array, Namespace, Shape
from ...ops import checks
from ...ops.indexing.joining import cat
from ...ops.pointwise.softmax import SoftmaxBackward0, SoftmaxBackwardDataBackward0
from ...ops.tables import FromTable, table
from ...overrides import dispatch
from .linear_functions import linear
from .padding import pad
from .regularization import dropout

__all__ = ["multi_head_attention_forward", "scaled_dot_product_attention"]

allowed_kernels = ContextVar("allowed_kernels", default=frozenset(["FLASH_ATTENTION", "MATH"]))  # See nn/attention.py.


class SafeSoftmaxBackward0(SoftmaxBackward0):
    """Softmax, except that a query which may look at nothing gets zeros instead of nan."""

    def forward(self, xp: Namespace, input: Array) -> Array:
        return xp.where(input == -math.inf, 0, super().forward(xp, input))


class CausalPenalty(FromTable):
    """-inf where a key comes later than the query, and otherwise 0."""

    @table
    def values(self, xp: Namespace) -> Array:
        queries, keys = self.metadata.shape
        return xp.where(xp.arange(keys) > xp.arange(queries)[:, None], -math.inf, 0).astype(self.metadata.numpy_dtype)


def _penalty_for(hidden: Tensor, dtype: dtypes.dtype) -> Tensor:
    """What to add to the scores. After a softmax, -inf is a weight of 0."""
    return hidden.new_zeros(hidden.shape, dtype=dtype).masked_fill_(hidden, -math.inf)


def _weights(query: Tensor, key: Tensor, penalty: Tensor | None, scale: float) -> Tensor:
    """How much each query takes of each value."""
    scores = query @ key.mT * scale
    return apply(SafeSoftmaxBackward0(-1), scores if penalty is None else scores.add_(penalty))


class ScaledDotProductFlashAttentionForCpuBackward0(Op):
    """Attention as one node. The weights are by far its largest part, so they are not saved but computed again."""

    scalars, is_predictable = ("scale",), True

    def prepare(self) -> None:
        super().prepare()
        # `backward` gives the three gradients together, as they share most of their work.
        self.is_differentiable, self.differentiable = True, range(3)
        self.needed_inputs = [(edge, name, at) for edge in range(3) for at, name in enumerate(self.input_names[:4])]

    def rule(self, query: Metadata, key: Metadata, *others: Metadata) -> Metadata:
        self.max, self.sum = self.backend.xp.max_and_sum_along((*query.shape[:3], key.shape[2]), 3)
        return query.preserved

    def forward(self, xp: Namespace, query: Array, key: Array, value: Array, penalty: Array, scale: float) -> Array:
        scores = query @ key.swapaxes(2, 3)
        scores *= scale
        scores += penalty
        highest = self.max(scores)
        weights = xp.exp(scores - xp.where(highest == -math.inf, 0, highest))
        return weights @ value / xp.maximum(self.sum(weights), 1)  # The sum is below 1 only if all keys are hidden.

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        if (grad := grads[0]) is None:
            return [None] * 3
        query, key, value, grad = map(_widened, (values["query"], values["key"], values["value"], grad))
        weights = _weights(query, key, values["penalty"], values["scale"])
        grad_scores = apply(SoftmaxBackwardDataBackward0(-1), grad @ value.mT, weights)
        return [grad_scores @ key * values["scale"], grad_scores.mT @ query * values["scale"], weights.mT @ grad]


def _widened(input: Tensor) -> Tensor:
    return input.float() if input._metadata.dtype._is_half else input


def _is_one_node(query: Metadata, key: Metadata, value: Metadata, mask: Tensor | None) -> bool:
    """Whether PyTorch's fused kernel takes these. Its result has the query's strides, and any other is contiguous."""
    if not (query.ndim == key.ndim == 4 and key.shape == value.shape and query.numel and key.numel):
        return False
    if mask is not None:
        sizes = zip(reversed(mask.shape), (key.shape[2], *reversed(query.shape[:3])), strict=False)
        if mask.requires_grad or mask.ndim not in (2, 4) or any(size not in (1, full) for size, full in sizes):
            return False
    same_sizes = (query.shape[0], query.shape[3]) == (key.shape[0], key.shape[3])
    return same_sizes and query.strides[3] == key.strides[3] == value.strides[3] == 1


def _check_operands(query: Metadata, key: Metadata, value: Metadata, mask: Tensor | None) -> None:
    checks.same_dtype("Expected query, key, and value to have the same dtype", query=query, key=key, value=value)
    checks.floating(query, "expected scalar type Float for attention")
    if min(query.ndim, key.ndim, value.ndim) < 2:
        raise RuntimeError("Expected query, key, and value to all be at least 2 dimensional: (..., step, feature)")
    if mask is not None and mask.dtype not in (dtypes.bool_, dtypes.float32, query.dtype):
        raise RuntimeError(
            "Expected attn_mask dtype to be bool or float or to match query dtype\n"
            f"The mask is {mask.dtype._name}. If it marks the keys to keep with 1, convert it with .bool()."
        )


def _for_each_head(shared: Tensor, heads: int) -> Tensor:
    """In grouped-query attention, neighboring heads of queries share one head of keys and values."""
    if heads % shared.size(-3):
        raise RuntimeError(
            "Number of heads in key and value must divide the number of heads in query, "
            f"but {shared.size(-3)} does not divide {heads}"
        )
    return shared if shared.size(-3) == heads else shared.repeat_interleave(heads // shared.size(-3), -3)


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
    enable_gqa: bool = False,
) -> Tensor:
    """For each query, the values averaged by how well their keys match it. A new tensor.

    In a boolean mask, True marks what *may* be looked at. A mask of floats is added to the scores.

    >>> F.scaled_dot_product_attention(zeros(2, 1), zeros(2, 1), tensor([[2.0], [4.0]]), is_causal=True)
    tensor([[2.],
            [3.]])
    """
    queries = query._metadata
    _check_operands(queries, key._metadata, value._metadata, attn_mask)
    if not 0 <= dropout_p <= 1:
        raise RuntimeError(f"dropout probability has to be between 0 and 1, but got {dropout_p}")
    is_one_node = dropout_p == 0 and _is_one_node(queries, key._metadata, value._metadata, attn_mask)
    if enable_gqa:
        key, value = _for_each_head(key, query.size(-3)), _for_each_head(value, query.size(-3))
    is_one_node = is_one_node and key.shape[1] == queries.shape[1] and "FLASH_ATTENTION" in allowed_kernels.get()
    if not is_one_node and "MATH" not in allowed_kernels.get() and not query.is_cuda:  # A GPU has further kernels.
        raise RuntimeError("No available kernel for these arguments. Add SDPBackend.MATH to those in sdpa_kernel.")
    scale = max(queries.shape[-1], 1) ** -0.5 if scale is None else checks.number(scale)

    penalty = attn_mask
    if attn_mask is not None and attn_mask.dtype is dtypes.bool_:
        penalty = _penalty_for(~attn_mask, queries.dtype)
    if is_causal:
        if attn_mask is not None and not is_one_node:
            raise RuntimeError("Explicit attn_mask should not be set when is_causal=True")
        causal = apply(CausalPenalty(queries.new((queries.shape[-2], key.shape[-2]))))
        penalty = causal if penalty is None else penalty + causal

    if is_one_node:
        op = ScaledDotProductFlashAttentionForCpuBackward0()
        return apply(op, query, key, value, 0 if penalty is None else penalty, scale)
    weights = dropout(_weights(_widened(query), _widened(key), penalty, scale), dropout_p)
    return (weights @ _widened(value)).to(queries.dtype)


# Several heads


def as_penalties(dtype: dtypes.dtype, **masks: Tensor | None) -> list[Tensor | None]:
    """The masks of the layers, where True marks what is *hidden*, as floats to add to the scores."""
    check_masks(masks)
    return [each if each is None or each.is_floating_point() else _penalty_for(each, dtype) for each in masks.values()]


def check_masks(masks: dict[str, Tensor | None]) -> None:
    given = {name: each for name, each in masks.items() if each is not None}
    for name, each in given.items():
        if each.dtype is not dtypes.bool_ and not each.is_floating_point():
            raise AssertionError(
                f"only bool and floating types of {name} are supported\n"
                f"It is {each.dtype._name}. Convert it with .bool(), so that True marks what is hidden."
            )
    if len({each.dtype for each in given.values()}) > 1:
        warn(f"Support for mismatched {' and '.join(given)} is deprecated. Give both masks the same dtype.")


def _check_sequences(query: Tensor, key: Tensor, value: Tensor, features: int, heads: int) -> None:
    if query.ndim not in (2, 3) or not query.ndim == key.ndim == value.ndim:
        raise AssertionError(
            f"query, key and value must be all 2D or all 3D, not {query.ndim}D, {key.ndim}D and {value.ndim}D"
        )
    if query.shape[-1] != features:
        raise AssertionError(
            f"was expecting embedding dimension of {features}, but got {query.shape[-1]}\n"
            f"Attention was made for {features} features, which lie along the last axis of query {list(query.shape)}."
        )
    if features % heads:
        raise AssertionError(f"embed_dim must be divisible by num_heads, but they are {features} and {heads}")
    if key.shape[:-1] != value.shape[:-1]:
        raise AssertionError(f"Each key needs a value, but key is {list(key.shape)} and value is {list(value.shape)}")
    if query.shape[1:-1] != key.shape[1:-1]:
        raise RuntimeError(
            f"query has a batch of {query.shape[1]}, but key has {key.shape[1]}\n"
            "Inputs are (step, batch, feature), unless the layer was made with batch_first=True."
        )


def _joined_penalty(pairs: Tensor | None, padding: Tensor | None, shape: Shape, is_batched: bool) -> Tensor | None:
    """One penalty for scores of this shape, from those for pairs of a query and a key, and for whole keys."""
    batch, heads, queries, keys = shape
    if pairs is not None:
        allowed = (queries, keys), (batch * heads, queries, keys)
        if pairs.shape not in allowed:
            error = RuntimeError if pairs.ndim == 2 or (pairs.ndim == 3 and is_batched) else AssertionError
            raise error(
                f"The shape of the {pairs.ndim}D attn_mask is {list(pairs.shape)}, but should be one of {allowed}."
            )
        pairs = pairs if pairs.ndim == 2 else pairs.reshape(shape)
    if padding is None:
        return pairs
    if padding.shape != (wanted := (batch, keys) if is_batched else (keys,)):
        raise AssertionError(f"key_padding_mask is {list(padding.shape)}, but should be {wanted}.")
    padding = padding.reshape(batch, 1, 1, keys)
    return padding if pairs is None else pairs + padding


def _project(inputs: Sequence[Tensor], weight: Any, bias: Tensor | None) -> Sequence[Tensor]:
    """`weight` is a matrix for each of the three inputs. If they are stacked, self-attention needs only one product."""
    if isinstance(weight, Tensor):
        if inputs[0] is inputs[1] is inputs[2]:
            return linear(inputs[0], weight, bias).chunk(3, -1)
        weight = weight.chunk(3)
    if weight is None or any(each is None for each in weight):
        raise AssertionError("Give in_proj_weight, or with use_separate_proj_weight the weights for q, k and v")
    return list(map(linear, inputs, weight, [None] * 3 if bias is None else bias.chunk(3)))


def _split_heads(sequence: Tensor, heads: int) -> Tensor:
    """From (step, batch, feature) to (batch, head, step, feature)."""
    return sequence.unflatten(2, (heads, -1)).permute(1, 2, 0, 3)


def _with_step(sequence: Tensor, step: Tensor) -> Tensor:
    """One more step at the end, which is the same throughout the batch."""
    return cat([sequence, step.expand(*sequence.shape[:2], 1, sequence.shape[3])], 2)


@public
def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: Tensor | None,
    bias_v: Tensor | None,
    add_zero_attn: bool,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: bool = True,
    key_padding_mask: Tensor | None = None,
    need_weights: bool = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: bool = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: Tensor | None = None,
    static_v: Tensor | None = None,
    average_attn_weights: bool = True,
    is_causal: bool = False,
) -> tuple[Tensor, Tensor | None]:
    """What `nn.MultiheadAttention` computes, for (step, batch, feature) inputs: new tensors of output and weights.

    >>> x, no_extras = ones(2, 4), (None, None, None, False, 0.0)
    >>> F.multi_head_attention_forward(x, x, x, 4, 2, ones(12, 4), *no_extras, eye(4), None)[1]
    tensor([[0.5000, 0.5000],
            [0.5000, 0.5000]])
    """
    _check_sequences(query, key, value, embed_dim_to_check, num_heads)
    padding, pairs = as_penalties(query.dtype, key_padding_mask=key_padding_mask, attn_mask=attn_mask)
    if is_causal and attn_mask is None:
        raise RuntimeError("Need attn_mask if specifying the is_causal hint. It only says that the mask is causal.")
    is_causal = is_causal and padding is None and not need_weights  # Only then is the hint trusted over the mask.
    is_batched = query.ndim == 3

    separate = q_proj_weight, k_proj_weight, v_proj_weight
    projected = _project((query, key, value), separate if use_separate_proj_weight else in_proj_weight, in_proj_bias)
    queries, keys, values = (_split_heads(each if is_batched else each.unsqueeze(1), num_heads) for each in projected)
    batch, _, steps, head_dim = queries.shape
    if (bias_k is None) != (bias_v is None) or not (bias_k is None or static_k is static_v is None):
        raise AssertionError("bias_k and bias_v go together, and not with static_k or static_v")
    keys = keys if static_k is None else static_k.unflatten(0, (batch, num_heads))
    values = values if static_v is None else static_v.unflatten(0, (batch, num_heads))
    shape = batch, num_heads, steps, keys.shape[2]
    penalty = _joined_penalty(None if is_causal else pairs, padding, shape, is_batched)

    if bias_k is not None and bias_v is not None:
        keys = _with_step(keys, _split_heads(bias_k, num_heads))
        values = _with_step(values, _split_heads(bias_v, num_heads))
    if add_zero_attn:
        keys, values = _with_step(keys, keys.new_zeros(())), _with_step(values, values.new_zeros(()))
    if penalty is not None and (added := keys.shape[2] - shape[3]):
        penalty = pad(penalty, (0, added))  # No mask hides the added steps.

    dropout_p, weights = dropout_p if training else 0.0, None
    if need_weights:  # A query that may look at nothing gets nan here, and zeros in the other case.
        scores = queries / math.sqrt(head_dim) @ keys.mT
        if penalty is not None:
            if not dispatch.state.autocast:
                checks.same_dtype("Input dtypes must be the same", query=scores, mask=penalty)
            scores += penalty
        weights = dropout(scores.softmax(-1), dropout_p)
        averages = weights @ values
        weights = weights.mean(1) if average_attn_weights else weights.view_as(scores)
    else:
        averages = scaled_dot_product_attention(queries, keys, values, penalty, dropout_p, is_causal)
    output = linear(averages.permute(2, 0, 1, 3).flatten(2).contiguous(), out_proj_weight, out_proj_bias)
    if is_batched:
        return output, weights
    return output.squeeze(1), None if weights is None else weights.squeeze(0)
