"""The exercises of the lesson "A tiny GPT"."""

import math
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.mixed_values import mixed


def _embeddings(torch: Any) -> list[tuple[Any, ...]]:
    def layer(table: Tensor) -> Any:
        return torch.nn.Embedding.from_pretrained(table, freeze=False)

    tokens = torch.tensor([[1.0, 2], [3, 4], [5, 6]])
    positions = torch.tensor([[10.0, 10], [20, 20], [30, 30], [40, 40]])
    return [
        (torch.tensor([[2, 0, 2]]), layer(tokens), layer(positions)),
        (torch.tensor([[1, 3], [0, 0], [3, 2]]), layer(mixed(torch, 4, 3)), layer(mixed(torch, 4, 3) * 10)),
    ]


@exercise(
    inputs=_embeddings,
    hints=[
        "`token_embedding(idx)` looks up every token, and has the shape `(B, T, C)`.",
        "Every sequence has the positions `torch.arange(T)`. Their rows have the shape `(T, C)`, which broadcasts.",
    ],
)
def embed(idx: Tensor, token_embedding: Any, position_embedding: Any) -> Any:
    positions = torch.arange(idx.size(1), device=idx.device)
    return token_embedding(idx) + position_embedding(positions)


@embed.mistake("The position embedding is read by where a token stands, not by which token it is.")
def _(idx: Tensor, token_embedding: Any, position_embedding: Any) -> Any:
    return token_embedding(idx) + position_embedding(idx)


@embed.mistake("The sequence can be shorter than the position table. Take only its first `T` rows.")
def _(idx: Tensor, token_embedding: Any, position_embedding: Any) -> Any:
    return token_embedding(idx) + position_embedding.weight


@embed.mistake("`len(idx)` is the size of the batch. The number of positions is `idx.size(1)`.")
def _(idx: Tensor, token_embedding: Any, position_embedding: Any) -> Any:
    return token_embedding(idx) + position_embedding(torch.arange(len(idx)))


def _layers(torch: Any) -> list[tuple[Any, ...]]:
    """Any four different layers will show whether they are called in the right order."""
    nn = torch.nn
    return [(mixed(torch, 1, 2, 3), nn.LayerNorm(3), nn.Linear(3, 3), nn.LayerNorm(3, eps=1.0), nn.Linear(3, 3))]


@exercise(
    inputs=_layers,
    hints=[
        "Write one line for each half of the formula. Each normalizes, calls a layer, and adds what it began with.",
        "The first line is `h = x + attn(ln_1(x))`. The second does the same to `h`, with `ln_2` and `mlp`.",
    ],
)
def block_forward(x: Tensor, ln_1: Any, attn: Any, ln_2: Any, mlp: Any) -> Any:
    h = x + attn(ln_1(x))
    return h + mlp(ln_2(h))


@block_forward.mistake("The residual connections are missing. Add each half's input to its result.")
def _(x: Tensor, ln_1: Any, attn: Any, ln_2: Any, mlp: Any) -> Any:
    return mlp(ln_2(attn(ln_1(x))))


@block_forward.mistake("The second residual connection adds `h`, not `x`.")
def _(x: Tensor, ln_1: Any, attn: Any, ln_2: Any, mlp: Any) -> Any:
    return x + mlp(ln_2(x + attn(ln_1(x))))


@block_forward.mistake("The MLP should work on what attention has read. Give it `ln_2(h)`, not `ln_2(x)`.")
def _(x: Tensor, ln_1: Any, attn: Any, ln_2: Any, mlp: Any) -> Any:
    return x + attn(ln_1(x)) + mlp(ln_2(x))


@block_forward.mistake("That normalizes after each sum, as the first transformer did. Normalize only a layer's input.")
def _(x: Tensor, ln_1: Any, attn: Any, ln_2: Any, mlp: Any) -> Any:
    h = ln_1(x + attn(x))
    return ln_2(h + mlp(h))


@exercise(
    inputs=lambda torch: [
        (torch.tensor([[1.0, 3.0, 0.0, 2.0]]), 1.0, 2),
        (mixed(torch, 2, 5), 2.0, 3),
        (mixed(torch, 3, 2), 0.5, 1),
    ],
    hints=[
        "The last column of `logits.topk(k).values` is the lowest logit to keep in each row.",
        "Slice that column with `[:, -1:]`, so that it broadcasts. Fill whatever is below it with `-math.inf`.",
        "Then divide by the temperature, and take the softmax along each row.",
    ],
)
def top_k_probabilities(logits: Tensor, temperature: float, k: int) -> Tensor:
    lowest_kept = logits.topk(k).values[:, -1:]
    return (logits.masked_fill(logits < lowest_kept, -math.inf) / temperature).softmax(dim=-1)


@top_k_probabilities.mistake("Each row has its own cutoff, so keep those as a column: `[:, -1:]`.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    hidden = logits < logits.topk(k).values[:, -1]
    return (logits.masked_fill(hidden, -math.inf) / temperature).softmax(dim=-1)


@top_k_probabilities.mistake("That keeps only `k - 1` tokens. Hide the logits below the lowest to keep, with `<`.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    hidden = logits <= logits.topk(k).values[:, -1:]
    return (logits.masked_fill(hidden, -math.inf) / temperature).softmax(dim=-1)


@top_k_probabilities.mistake("A logit of 0 still gets a probability. Fill with `-math.inf`.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    return (logits.masked_fill(logits < logits.topk(k).values[:, -1:], 0) / temperature).softmax(dim=-1)


@top_k_probabilities.mistake("Those rows no longer add up to 1. Mask the logits before the softmax.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    return (logits / temperature).softmax(dim=-1).masked_fill(logits < logits.topk(k).values[:, -1:], 0)


@top_k_probabilities.mistake("Those have lost their places. Keep a column for every token, with 0 for those left out.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    return (logits.topk(k).values / temperature).softmax(dim=-1)


@top_k_probabilities.mistake("Divide the logits by the temperature, before the softmax.")
def _(logits: Tensor, temperature: float, k: int) -> Tensor:
    return logits.masked_fill(logits < logits.topk(k).values[:, -1:], -math.inf).softmax(dim=-1) / temperature


@exercise(
    inputs=lambda torch: [(2, 32, 10), (3, 12, 1), (12, 768, 1024)],
    hints=[
        "In each block, each token leaves one key and one value.",
        "Over all the heads, a key has `n_embd` numbers, and so has a value.",
    ],
)
def cache_bytes(n_layer: int, n_embd: int, length: int) -> int:
    numbers = 2 * n_layer * length * n_embd  # A key and a value for each token, in each block.
    return 4 * numbers


@cache_bytes.mistake("That is half of it. The cache holds both keys and values.")
def _(n_layer: int, n_embd: int, length: int) -> int:
    return 4 * n_layer * n_embd * length


@cache_bytes.mistake("That is how many numbers it holds. Each takes 4 bytes.")
def _(n_layer: int, n_embd: int, length: int) -> int:
    return 2 * n_layer * n_embd * length


@cache_bytes.mistake("Queries are not kept. Only the newest token's is ever needed.")
def _(n_layer: int, n_embd: int, length: int) -> int:
    return 12 * n_layer * n_embd * length


def _steps(torch: Any) -> list[tuple[Tensor, ...]]:
    calls: list[tuple[Tensor, ...]] = []
    for batch, heads, past in [(1, 1, 2), (2, 2, 3), (1, 2, 0)]:
        q, k, v = mixed(torch, 3, batch, heads, 1, 2) / 2
        past_k, past_v = mixed(torch, 2, batch, heads, past, 2)
        calls.append((q, k, v, past_k, past_v))
    return calls


@exercise(
    inputs=_steps,
    hints=[
        "The output is the first token's value. With one query and three keys, what does the causal mask look like?",
        "`is_causal=True` lets query 0 read only key 0. But this query is the newest token: it has no future to hide.",
    ],
)
def cached_attention(q: Tensor, k: Tensor, v: Tensor, past_k: Tensor, past_v: Tensor) -> Tensor:
    k = torch.cat([past_k, k], dim=2)
    v = torch.cat([past_v, v], dim=2)
    return torch.nn.functional.scaled_dot_product_attention(q, k, v)


@cached_attention.mistake("Now the new token reads only itself. It should read the cache too.")
def _(q: Tensor, k: Tensor, v: Tensor, past_k: Tensor, past_v: Tensor) -> Tensor:
    return torch.nn.functional.scaled_dot_product_attention(q, k, v)
