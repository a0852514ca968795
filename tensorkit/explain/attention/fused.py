"""Calls that keep their steps to themselves. The steps are computed again, in NumPy, from the same arguments."""

import inspect
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...nn.functional.attention import multi_head_attention_forward, scaled_dot_product_attention
from ...nn.modules.attention import MultiheadAttention
from .axes import heads_of_item, item_of, item_sentence
from .facts import Calculation, Floats, Method, floats_of

Found = tuple[Iterator[Calculation], str]  # The heads of one batch item, and a sentence on the axes.

_SIGNATURES = {
    "scaled_dot_product_attention": inspect.signature(scaled_dot_product_attention),
    "multi_head_attention_forward": inspect.signature(multi_head_attention_forward),
    "MultiheadAttention": inspect.signature(MultiheadAttention.forward),
}
FUSED = frozenset(_SIGNATURES)
_HELD_BY_THE_MODULE = (
    "num_heads", "in_proj_weight", "in_proj_bias", "q_proj_weight", "k_proj_weight", "v_proj_weight", "bias_k",
    "bias_v", "add_zero_attn", "training", "batch_first",
)  # fmt: skip


def arguments_of(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], module: Any) -> dict[str, Any]:
    """A call's arguments by name. Those of the layer are filled up to be those of the function that it calls."""
    owner = [module] if name == "MultiheadAttention" else []
    bound = _SIGNATURES[name].bind(*owner, *args, **kwargs)
    bound.apply_defaults()
    if not owner:
        return bound.arguments
    held = {key: getattr(module, key) for key in _HELD_BY_THE_MODULE}
    return {**bound.arguments, **held, "dropout_p": module.dropout}


def dot_product_heads(call: Mapping[str, Any], batch: int | None, batch_index: int) -> Found:
    """For `F.scaled_dot_product_attention`."""
    queries, keys, values = (floats_of(call[name]) for name in ("query", "key", "value"))
    if call["enable_gqa"]:
        keys, values = (each.repeat(queries.shape[-3] // each.shape[-3], axis=-3) for each in (keys, values))
    shape = queries.shape[-2], keys.shape[-2]
    penalties = [_causal(shape)] if call["is_causal"] else []
    if call["attn_mask"] is not None:
        penalties.append(_penalty(call["attn_mask"], true_hides=False))
    scale = queries.shape[-1] ** -0.5 if call["scale"] is None else float(call["scale"])
    method = Method(scale, fused_in="scaled_dot_product_attention", unseen_dropout=call["dropout_p"])
    leading = np.broadcast_shapes(queries.shape[:-2], keys.shape[:-2], values.shape[:-2])
    indices, sentence = heads_of_item(leading, batch, batch_index)
    vectors = [np.broadcast_to(each, leading + each.shape[-2:]) for each in (queries, keys, values)]
    penalties = [np.broadcast_to(each, leading + shape) for each in penalties]
    heads = (_attend(method, [each[i] for each in vectors], [each[i] for each in penalties], 0.0) for i in indices)
    return heads, sentence


def multi_head_heads(call: Mapping[str, Any], batch_index: int) -> Found:
    """For `nn.MultiheadAttention`. Its weights are shown for each head, where it would return their mean."""
    is_batched, batch_axis = call["query"].ndim == 3, 0 if call.get("batch_first") else 1
    batch = call["query"].shape[batch_axis] if is_batched else 1
    item, count = item_of(batch, batch_index), call["num_heads"]
    index = (*[slice(None)] * batch_axis, item) if is_batched else ...
    queries, keys, values = (_projected(call, which, index, item) for which in range(3))
    penalties = _layer_penalties(call, (count, queries.shape[1], keys.shape[1]), item)
    keys, values = _with_added(call, keys, "bias_k"), _with_added(call, values, "bias_v")
    added = [(0, 0), (0, 0), (0, keys.shape[1] - penalties.shape[2])]
    penalties = np.pad(penalties, added)  # No mask hides the added keys.
    if _trusts_hint(call):
        penalties = penalties + _causal(penalties.shape[1:])
    dropout = call["dropout_p"] if call["training"] else 0.0
    method = Method(queries.shape[2] ** -0.5, fused_in="MultiheadAttention", unseen_dropout=dropout)
    if_all_masked = math.nan if call["need_weights"] else 0.0
    heads = (_attend(method, [queries[i], keys[i], values[i]], [penalties[i]], if_all_masked) for i in range(count))
    layout = "(batch, sequence, feature)" if batch_axis == 0 else "(sequence, batch, feature)"
    sentence = f"MultiheadAttention reads its input as {layout}." if is_batched else ""
    return heads, sentence + item_sentence(batch, item)


def _attend(method: Method, vectors: list[Floats], penalties: list[Floats], if_all_masked: float) -> Calculation:
    queries, keys, values = vectors
    scores = queries @ keys.T * method.scale
    for penalty in penalties:
        scores += penalty
    highest = scores.max(1, keepdims=True)
    weights = np.exp(scores - highest)
    weights /= weights.sum(1, keepdims=True)
    weights[highest[:, 0] == -np.inf] = if_all_masked
    return Calculation(method, queries, keys, values, scores, weights, weights)


def _penalty(mask: Any, true_hides: bool, index: Any = ...) -> Floats:
    """A mask as numbers to add to the scores."""
    numbers = floats_of(mask, index)
    if mask.is_floating_point():
        return numbers
    return np.where(numbers == true_hides, np.float32(-np.inf), np.float32(0))


def _causal(shape: tuple[int, ...]) -> Floats:
    return np.triu(np.full(shape, -np.inf, np.float32), 1)


def _trusts_hint(call: Mapping[str, Any]) -> bool:
    """Whether the layer takes `is_causal=True` at its word, and does not read `attn_mask`."""
    return bool(call["is_causal"] and call["key_padding_mask"] is None and not call["need_weights"])


def _layer_penalties(call: Mapping[str, Any], shape: tuple[int, int, int], item: int) -> Floats:
    pairs, padding = call["attn_mask"], call["key_padding_mask"]
    total: Floats = np.zeros(shape[2], np.float32)
    if pairs is not None and not _trusts_hint(call):
        total = total + _penalty(pairs, True, slice(item * shape[0], (item + 1) * shape[0]) if pairs.ndim == 3 else ...)
    if padding is not None:
        total = total + _penalty(padding, True, item if padding.ndim == 2 else ...)
    return np.broadcast_to(total, shape)


def _projected(call: Mapping[str, Any], which: int, index: Any, item: int) -> Floats:
    """The queries (0), keys (1) or values (2) of one batch item, as (head, sequence, feature)."""
    name, heads, width = ("query", "key", "value")[which], call["num_heads"], call["query"].shape[-1]
    if (static := call.get(f"static_{name[0]}")) is not None:
        return floats_of(static, slice(item * heads, (item + 1) * heads))
    part = slice(which * width, (which + 1) * width)
    is_separate = call.get("use_separate_proj_weight") or call["in_proj_weight"] is None
    weight = floats_of(call[f"{name[0]}_proj_weight"]) if is_separate else floats_of(call["in_proj_weight"], part)
    vectors = floats_of(call[name], index) @ weight.T
    if call["in_proj_bias"] is not None:
        vectors += floats_of(call["in_proj_bias"], part)
    return vectors.reshape(len(vectors), heads, -1).swapaxes(0, 1)


def _with_added(call: Mapping[str, Any], vectors: Floats, bias: str) -> Floats:
    """`add_bias_kv` and `add_zero_attn` each put one more key and value at the end."""
    parts = [vectors]
    if call[bias] is not None:
        parts.append(floats_of(call[bias]).reshape(len(vectors), 1, -1))
    if call["add_zero_attn"]:
        parts.append(np.zeros_like(vectors[:, :1]))
    return np.concatenate(parts, axis=1)
