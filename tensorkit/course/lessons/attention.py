"""The exercises of the lesson "Attention"."""

import math
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _queries_and_keys(torch: Any) -> list[tuple[Tensor, Tensor]]:
    q = torch.tensor([[[1.0, 0, 2, 0], [0, 1, 0, -1]]])
    k = torch.tensor([[[2.0, 0, 0, 0], [0, 4, 0, 2], [1, 1, 1, 1]]])
    return [(q, k), (mixed(torch, 2, 4, 3), mixed(torch, 2, 1, 3))]


@exercise(
    inputs=_queries_and_keys,
    hints=[
        "`@` multiplies the last two axes, and treats the first as a batch. It needs `(B, T, d)` and `(B, d, S)`.",
        "`k.transpose(-2, -1)` swaps only the last two axes. `d` is `q.size(-1)`, and you divide by its square root.",
    ],
)
def scaled_scores(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))


@scaled_scores.mistake("Those are the attention weights. Return the scores, before the softmax.")
def _(q: Tensor, k: Tensor) -> Tensor:
    return (q @ k.transpose(-2, -1) / math.sqrt(q.size(-1))).softmax(dim=-1)


@scaled_scores.mistake("Those are the dot products. Now divide them by the square root of `d`.")
def _(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.transpose(-2, -1)


@scaled_scores.mistake("Divide by the square root of `d`, not by `d` itself.")
def _(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.transpose(-2, -1) / q.size(-1)


@scaled_scores.mistake("That divides by the root of the number of queries. `d` is the size of the last axis.")
def _(q: Tensor, k: Tensor) -> Tensor:
    return q @ k.transpose(-2, -1) / math.sqrt(q.size(1))


@scaled_scores.mistake("That has a row for each key. Put the queries on the left of the product.")
def _(q: Tensor, k: Tensor) -> Tensor:
    return k @ q.transpose(-2, -1) / math.sqrt(q.size(-1))


def _padded(torch: Any) -> list[tuple[Tensor, Tensor]]:
    is_padding = torch.tensor([[False, False, True], [False, True, True]])
    return [
        (mixed(torch, 2, 2, 3), is_padding),
        (mixed(torch, 1, 3, 4), torch.tensor([[True, False, False, False]])),
    ]


@exercise(
    inputs=_padded,
    hints=[
        "Fill the scores of the padding with `-math.inf`, and then take the softmax along the keys.",
        "Every query of a sequence hides the same keys, so the mask needs the shape `(B, 1, S)`: use `unsqueeze`.",
    ],
)
def padded_weights(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.masked_fill(is_padding.unsqueeze(1), -math.inf).softmax(dim=-1)


@padded_weights.mistake("That reads only the padding. `masked_fill` fills where the mask is `True`.")
def _(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.masked_fill(~is_padding.unsqueeze(1), -math.inf).softmax(dim=-1)


@padded_weights.mistake("A score of 0 still gets a weight. Fill with `-math.inf`.")
def _(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.masked_fill(is_padding.unsqueeze(1), 0).softmax(dim=-1)


@padded_weights.mistake("Those rows no longer add up to 1. Mask the scores first, and take the softmax afterward.")
def _(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.softmax(dim=-1).masked_fill(is_padding.unsqueeze(1), 0)


@padded_weights.mistake("Broadcasting lined the mask's batch axis up with the queries. Give it the shape `(B, 1, S)`.")
def _(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.masked_fill(is_padding, -math.inf).softmax(dim=-1)


@padded_weights.mistake("Those are the masked scores. A softmax along the keys turns them into weights.")
def _(scores: Tensor, is_padding: Tensor) -> Tensor:
    return scores.masked_fill(is_padding.unsqueeze(1), -math.inf)


@exercise(
    inputs=lambda torch: [
        (torch.arange(18).view(1, 3, 6), 2),
        (mixed(torch, 2, 4, 6), 3),
        (mixed(torch, 3, 1, 2), 1),
    ],
    hints=[
        "Begin with `B, T, C = x.shape`. Then cut the last axis into two axes, and leave the others where they are.",
        "`view` gives `(B, T, n_head, C // n_head)`, and `transpose` swaps the two axes in the middle.",
    ],
)
def split_heads(x: Tensor, n_head: int) -> Tensor:
    B, T, C = x.shape
    return x.view(B, T, n_head, C // n_head).transpose(1, 2)


@split_heads.mistake("That cuts the sequence, not the channels. Make two axes of the last one, and then transpose.")
def _(x: Tensor, n_head: int) -> Tensor:
    B, T, C = x.shape
    return x.view(B, n_head, T, C // n_head)


@split_heads.mistake("The channels are cut correctly. Now move the heads in front of the positions.")
def _(x: Tensor, n_head: int) -> Tensor:
    B, T, C = x.shape
    return x.view(B, T, n_head, C // n_head)


@split_heads.mistake("The numbers are right, but no copy is needed here. Leave out `contiguous()`.")
def _(x: Tensor, n_head: int) -> Tensor:
    B, T, C = x.shape
    return x.view(B, T, n_head, C // n_head).transpose(1, 2).contiguous()


@exercise(
    inputs=lambda torch: [torch.arange(12).view(1, 2, 3, 2), mixed(torch, 2, 3, 4, 2), mixed(torch, 2, 2, 1, 3)],
    hints=[
        "Begin with `B, H, T, d = y.shape`. Two axes can be merged only when they are side by side.",
        "`transpose` gives `(B, T, H, d)`. Then `reshape` merges the last two axes, with a copy if it needs one.",
    ],
    check_sharing=False,
)
def merge_heads(y: Tensor) -> Tensor:
    B, H, T, d = y.shape
    return y.transpose(1, 2).reshape(B, T, H * d)


@merge_heads.mistake("The shape is right, but each row mixes several positions. Transpose before you reshape.")
def _(y: Tensor) -> Tensor:
    B, H, T, d = y.shape
    return y.reshape(B, T, H * d)


@merge_heads.mistake("No view can read the heads in that order. Use `reshape`, or call `contiguous()` first.")
def _(y: Tensor) -> Tensor:
    B, H, T, d = y.shape
    return y.transpose(1, 2).view(B, T, H * d)


def _sequences(torch: Any) -> list[tuple[Tensor, Tensor, Tensor]]:
    equal_scores = (torch.zeros(1, 2, 1), torch.zeros(1, 2, 1), torch.tensor([[[2.0], [4.0]]]))
    q, k, v = mixed(torch, 3, 2, 4, 3) / 2
    return [equal_scores, (q, k, v), (q[0], k[0], v[0]), (q[None], k[None], v[None])]


@exercise(
    inputs=_sequences,
    hints=[
        "Each query's weights should add up to 1. Do they? Print `weights.sum(dim=-1)`.",
        "In `(T, T)`, axis 1 is the keys. Which axis is it in `(B, T, T)`? Count from the end, so that both work.",
    ],
)
def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    T, d = q.shape[-2:]
    future = torch.ones(T, T, dtype=torch.bool).triu(1)
    scores = q @ k.transpose(-2, -1) / math.sqrt(d)
    return scores.masked_fill(future, -math.inf).softmax(dim=-1) @ v


@causal_attention.mistake("That is right for `(B, T, d)` alone. Count from the end, so that any batch axes work.")
def _(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    T, d = q.shape[-2:]
    future = torch.ones(T, T, dtype=torch.bool).triu(1)
    scores = q @ k.transpose(-2, -1) / math.sqrt(d)
    return scores.masked_fill(future, -math.inf).softmax(dim=2) @ v


@causal_attention.mistake("Now every position reads the future. The mask was right, so put it back.")
def _(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return torch.nn.functional.scaled_dot_product_attention(q, k, v)
