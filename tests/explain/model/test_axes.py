"""An axis is followed rightly or is unknown. All sizes here are equal, so no rule can pass by matching them."""

import math
import random

import numpy as np
import pytest
from explain.libraries import written_for
from explain.model import models

import tensorkit
from tensorkit.explain.model.axes.factors import InputAxis
from tensorkit.explain.model.axes.names import dim_name
from tensorkit.explain.model.listening import describe_model

torch = tensorkit  # Each case is run with this name bound to either library.


def names_after(function, x, names="a b c"):
    facts, error = describe_model(function, (x,), {})
    assert (error, facts.notes) == (None, [])
    named = {InputAxis(facts.inputs[0].name, dim): name for dim, name in enumerate(names.split())}
    return [", ".join(dim_name(dim, named) for dim in tensor.dims) for _, tensor in facts.outputs]


CASES = [
    (lambda x: x.permute(2, 0, 1).movedim(0, 1).mT, "a, b, c"),
    (lambda x: x.flatten(0, 1).relu().view(4, 4, 4), "a, b, c"),
    (lambda x: x.transpose(0, 1).reshape(16, 4), "b × a, c"),
    (lambda x: x.view(4, 4, 2, 2).transpose(1, 2), "a, groups of 2 (c), b, within a group (c)"),
    (lambda x: x[:3, 0, :2].reshape(2, 3), "unknown, unknown"),
    (lambda x: x[None, ..., 1:3][:, -1], "size 1 only, b, c"),
    (lambda x: x[:, torch.arange(4)], "a, unknown, c"),
    (lambda x: x[x[:, 0, 0] > -9], "unknown, unknown, unknown"),
    (lambda x: torch.where(x[0].sum(1, keepdim=True).expand(4, 4) * torch.eye(4) != 0)[0], "unknown"),
    (lambda x: x.sum(1), "a, c"),
    (lambda x: x.max(dim=-1, keepdim=True)[0].squeeze(2), "a, b"),
    (lambda x: x.norm(2, 0), "b, c"),
    (lambda x: x @ x.transpose(1, 2), "a, b, b"),
    (lambda x: torch.einsum("...ij,...kj->k...i", x, x), "b, a, b"),
    (lambda x: x + x.transpose(0, 1), "a lined up with b, b lined up with a, c"),
    (lambda x: torch.ones(4, 4, 4) * x.mean(0), "unknown, b, c"),
    (lambda x: torch.stack(x.unbind(1), 2), "a, c, pieces from stack"),
    (lambda x: torch.cat([x, x.transpose(1, 2)], 1), "a, joined pieces from cat, c lined up with b"),
    (lambda x: x.repeat(2, 1, 1), "copies from repeat × a, b, c"),
    (lambda x: x.sort(1)[0], "a, places from sort, c"),
    (lambda x: x.unfold(1, 2, 1), "a, b, c, places in a window from unfold"),
    (lambda x: torch.nn.functional.unfold(x[None], 2), "unknown, unknown, unknown"),
    (lambda x: x.diagonal(), "unknown, unknown"),
    (lambda x: torch.nn.functional.conv1d(x, torch.ones(4, 4, 1)), "a, channels from conv1d, c"),
    (lambda x: torch.nn.functional.scaled_dot_product_attention(x, x, x), "a, b, c"),
    (lambda x: x[:1].view(1, 4, 2, 2).transpose(1, 2).reshape(2, 4, 2).reshape(1, 2, 8)[..., 0], "a, groups of 2 (c)"),
    (lambda x: torch.nn.functional.conv1d(x, torch.ones(4, 4, 4)).view(4, -1), "a, channels from conv1d × c"),
    (lambda x: x[:1, 0].view(1, 1, 4), "unknown, unknown, c"),
]


@pytest.mark.parametrize(("function", "expected"), CASES, ids=[expected for _, expected in CASES])
def test_axes_after(torch, function, expected):
    assert names_after(written_for(torch, function), torch.randn(4, 4, 4)) == [expected]


@pytest.mark.parametrize(("batch_first", "batch", "time"), [(True, "a", "b"), (False, "b", "a")])
def test_recurrent_and_attention_layers_go_by_batch_first(torch, batch_first, batch, time):
    x, lstm = torch.randn(4, 4, 4), torch.nn.LSTM(4, 4, 4, batch_first=batch_first)
    state = f"layers and directions from LSTM, {batch}, features from LSTM"
    assert names_after(lstm, x) == ["a, b, features from LSTM", state, state]
    attention = torch.nn.MultiheadAttention(4, 4, batch_first=batch_first)
    weights = names_after(lambda x: attention(x, x, x, average_attn_weights=False), x)[1]
    assert weights == f"{batch}, heads from MultiheadAttention, {time}, {time}"


def test_the_batch_is_told_from_the_heads(torch):
    model, tokens = models.gpt(torch, layers=1, width=16, heads=4, batch=4, length=4)
    facts, _ = describe_model(model, (tokens,), {})
    [softmax] = [step for step in facts.steps if step.name == "softmax"]
    named = {InputAxis("tokens", 0): "batch", InputAxis("tokens", 1): "time"}
    heads = "groups of 4 (features from blocks.0.attn.qkv)"
    assert [dim_name(dim, named) for dim in softmax.outputs[0].dims] == ["batch", heads, "time", "time"]


def random_shape(size, chance):
    shape = []
    while size > 1:
        shape.append(chance.choice([each for each in range(1, size + 1) if size % each == 0]))
        size //= shape[-1]
    return shape


def test_random_reshapes_and_transposes_against_where_the_elements_really_go():
    chance, checked = random.Random(0), 0
    for _ in range(150):
        shape = chance.choice([(4, 4, 4), (6, 6, 2), (1, 4, 4), (2, 1, 6)])

        results = []

        def shuffle(x, results=results):
            for _ in range(3):
                x = x.permute(chance.sample(range(x.ndim), x.ndim)).reshape(random_shape(x.numel(), chance))
            results.append(x.numpy())
            return x

        facts, _ = describe_model(shuffle, (tensorkit.arange(math.prod(shape)).view(shape),), {})
        factors = [factor for dim in facts.outputs[0][1].dims for factor in dim]
        places = np.unravel_index(results[0].reshape([factor.size for factor in factors]), shape)
        for at, factor in enumerate(factors):
            for source in factor.axis.inputs:
                digit = places[source.dim] // factor.stride % factor.size
                assert (digit == np.indices(digit.shape)[at]).all()
                checked += 1
    assert checked > 300  # Calling every axis unknown would pass otherwise.
