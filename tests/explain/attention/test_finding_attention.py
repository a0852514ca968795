"""Finding the attention in a model. What is found is held to what the library itself computes."""

import copy
import math
import types

import numpy as np
import pytest
from explain.libraries import import_pytorch

from tensorkit.explain.attention.finding import layers_from_model

BATCH, HEADS, QUERIES, KEYS, FEATURES = 2, 3, 5, 6, 4


def found(model, *args, item=0, **kwargs):
    layers, gaps = layers_from_model(model, args, kwargs, item, None)
    assert gaps == []
    return layers


def stacked(layer, read=lambda head: head.cells):
    return np.stack([read(head) for head in layer.heads])


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, np.array(theirs.tolist()), atol=2e-5)


@pytest.fixture
def qkv(torch):
    torch.manual_seed(0)
    return [torch.randn(BATCH, HEADS, length, FEATURES) for length in (QUERIES, KEYS, KEYS)]


def in_place(t, q, k, v, keep):
    scores = q @ k.mT
    scores /= 2
    scores.masked_fill_(~keep, -math.inf)
    return t.nn.Softmax(dim=-1)(scores) @ v


def by_assignment(t, q, k, v, keep):
    scores = q @ k.mT / 2
    scores[:, :, ~keep] = -math.inf
    return scores.softmax(3) @ v


def row_by_row(t, q, k, v, keep):
    scores = q @ k.mT / np.float32(2)
    for row in range(QUERIES):
        scores[:, :, row][..., row + 1 :] = -math.inf
    return scores.softmax(3) @ v


def with_exp(t, q, k, v, keep):
    scores = (q @ k.mT / 2).masked_fill(~keep, -math.inf)
    powers = (scores - scores.max(-1, keepdim=True).values).exp()
    return powers / powers.sum(-1, keepdim=True) @ v


def with_bmm(t, q, k, v, keep):
    scores = t.bmm(q.flatten(0, 1), k.flatten(0, 1).transpose(1, 2)).view(BATCH, HEADS, QUERIES, KEYS) * 0.5
    weights = scores.masked_fill(~keep, -1e9).view(-1, QUERIES, KEYS).softmax(-1)
    return t.bmm(weights, v.flatten(0, 1))


def with_baddbmm(t, q, k, v, keep):
    scores = t.baddbmm(keep.float().log(), q.flatten(0, 1), k.flatten(0, 1).mT, alpha=0.5)
    return scores.softmax(-1) @ v.flatten(0, 1)


def heads_last(t, q, k, v, keep):
    scores = t.einsum("bhid,bhjd->ijbh", q, k) / t.sqrt(t.tensor(4.0))
    return t.einsum("ijbh,bhjd->bhid", scores.masked_fill(~keep[:, :, None, None], -math.inf).softmax(1), v)


def head_by_head(t, q, k, v, keep):
    return [(q[:, h] @ k[:, h].mT / 2).masked_fill(~keep, -1e9).softmax(-1) @ v[:, h] for h in range(HEADS)]


def summed_by_head(t, q, k, v, keep):
    weights = (q @ k.mT / 2).masked_fill(~keep, -1e9).softmax(-1)
    return [weights[:, h] @ v[:, h] for h in range(HEADS)]


SPELLINGS = {
    "plain": lambda t, q, k, v, keep: (q @ k.transpose(-2, -1) / 2).masked_fill(keep == 0, -math.inf).softmax(-1) @ v,
    "scaled first": lambda t, q, k, v, keep: t.softmax(t.matmul(q * 0.5, k.mT) + keep.float().log(), dim=-1) @ v,
    "both scaled": lambda t, q, k, v, keep: t.where(keep, (q / 4) @ (2 * k).permute(0, 1, 3, 2), -1e9).softmax(-1) @ v,
    "masked first": lambda t, q, k, v, keep: ((q @ k.mT).masked_fill(~keep, -1e4) / 2).softmax(-1) @ v,
    "additive": lambda t, q, k, v, keep: (
        ((1 - keep.float()) * -10000 + 0.5 * (q @ k.mT)).double().softmax(-1).float() @ v
    ),
    "einsum": lambda t, q, k, v, keep: t.einsum(
        "... i j, ... j d -> ... i d", (t.einsum("...id,...jd", [q, k]) / 2).where(keep, -math.inf).softmax(-1), v
    ),
    "transposed": lambda t, q, k, v, keep: v.mT @ (k @ q.mT / 2).masked_fill(~keep.T, -math.inf).softmax(-2),
    "fused": lambda t, q, k, v, keep: t.nn.functional.scaled_dot_product_attention(q, k, v, keep),
} | {
    each.__name__: each
    for each in (
        in_place,
        by_assignment,
        row_by_row,
        with_exp,
        with_bmm,
        with_baddbmm,
        heads_last,
        head_by_head,
        summed_by_head,
    )
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_steps(torch, qkv, spelling):
    (q, k, v), keep = qkv, torch.ones(QUERIES, KEYS).tril().bool()
    [layer] = found(lambda *vectors: SPELLINGS[spelling](torch, *vectors, keep), q, k, v, item=1)
    weights = (q @ k.mT / 2).masked_fill(~keep, -math.inf).softmax(-1)
    assert_close(stacked(layer), weights[1])
    assert_close(stacked(layer, lambda head: head.steps.scores), (q @ k.mT)[1])
    assert_close(stacked(layer, lambda head: head.steps.results), (weights @ v)[1])
    for head in layer.heads:
        assert head.steps.method.scale == pytest.approx(0.5)
        assert head.steps.method.softmax_along == "keys"
        assert head.is_hidden.tolist() == head.steps.is_changed.tolist() == (~keep).tolist()


@pytest.mark.parametrize("case", ["plain", "causal", "floats", "scale", "grouped", "hidden row"])
def test_the_fused_function_is_recomputed_as_pytorch_computes_it(torch, case):
    def call(library):
        library.manual_seed(1)
        q, k = library.randn(2, 4, 5, 8), library.randn(2, 2 if case == "grouped" else 4, 6, 8)
        options = {
            "causal": {"is_causal": True},
            "floats": {"attn_mask": library.randn(2, 1, 5, 6)},
            "scale": {"scale": 0.1},
            "grouped": {"enable_gqa": True},
            "hidden row": {"attn_mask": library.ones(5, 6).tril(-1).bool()},
        }.get(case, {})
        # With these values, the result is the weights.
        return (
            library.nn.functional.scaled_dot_product_attention,
            (q, k, library.eye(6).expand(*k.shape[:3], 6)),
            options,
        )

    function, args, options = call(import_pytorch())
    expected = function(*args, **options)
    function, args, options = call(torch)
    assert_close(stacked(found(function, *args, item=1, **options)[0]), expected[1])


@pytest.mark.parametrize(
    "settings",
    [{}, {"batch_first": True}, {"kdim": 3, "vdim": 7, "bias": False}, {"add_bias_kv": True, "add_zero_attn": True}],
    ids=str,
)
@pytest.mark.parametrize("masks", ["none", "padding", "both", "by head", "unbatched"])
def test_the_layer_is_recomputed_as_it_computes_itself(torch, settings, masks):
    torch.manual_seed(0)
    layer = torch.nn.MultiheadAttention(8, 2, **settings)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    inputs = [torch.randn(3, *shape) for shape in ((5, 8), (6, layer.kdim), (6, layer.vdim))]
    inputs = [
        each[2] if masks == "unbatched" else each if layer.batch_first else each.transpose(0, 1) for each in inputs
    ]
    padding = torch.arange(6) >= torch.tensor([[6], [5], [3]])
    options = {
        "padding": {"key_padding_mask": padding},
        "both": {"key_padding_mask": padding, "attn_mask": torch.ones(5, 6).triu(1).bool()},
        "by head": {"attn_mask": torch.randn(6, 5, 6)},
        "unbatched": {"key_padding_mask": padding[2]},
    }.get(masks, {})
    weights = layer(*inputs, average_attn_weights=False, **options)[1]
    [ours] = found(layer, *inputs, item=-1, need_weights=False, **options)
    assert_close(stacked(ours), weights if masks == "unbatched" else weights[-1])
    assert (stacked(ours, lambda head: head.is_hidden) == (stacked(ours) == 0)).all()


def test_a_subclass_of_the_layer_is_found(torch):
    class Mine(torch.nn.MultiheadAttention):
        def forward(self, x):
            return super().forward(x, x, x, average_attn_weights=False)

    layer, x = Mine(8, 2, batch_first=True), torch.randn(2, 5, 8)
    assert_close(stacked(found(layer, x)[0]), layer(x)[1][0])


@pytest.mark.parametrize("training", [True, False])
def test_a_transformer_has_its_three_kinds_of_attention(torch, training):
    model = torch.nn.Transformer(8, 2, 2, 1, 16, dropout=0.0, batch_first=True).train(training)
    source, target = torch.randn(2, 4, 8), torch.randn(2, 4, 8)
    padding = torch.tensor([[False, False, False, True]] * 2)
    with torch.set_grad_enabled(training):
        layers = found(
            model, source, target, tgt_mask=model.generate_square_subsequent_mask(4), src_key_padding_mask=padding
        )
    assert [(layer.name, layer.query_input, layer.key_input) for layer in layers] == [
        ("encoder.layers.0.self_attn", 0, 0),
        ("encoder.layers.1.self_attn", 0, 0),
        ("decoder.layers.0.self_attn", 1, 1),
        ("decoder.layers.0.multihead_attn", 1, 0),
    ]
    first = model.encoder.layers[0].self_attn(source, source, source, padding, average_attn_weights=False)[1]
    assert_close(stacked(layers[0]), first[0])
    assert [int(layer.heads[0].is_hidden.sum()) for layer in layers] == [4, 4, 6, 0]


def single_heads(torch, side_by_side):
    class Head(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.project, self.dropout = torch.nn.Linear(4, 12), torch.nn.Dropout(0.5)

        def forward(self, x):
            q, k, v = self.project(x).chunk(3, -1)
            self.weights = (q @ k.mT).softmax(-1)
            return self.dropout(self.weights) @ v

    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.parts, self.norm = torch.nn.ModuleList(Head() for _ in range(3)), torch.nn.BatchNorm1d(5)

        def forward(self, x):
            x = self.norm(x)
            if side_by_side:
                return torch.cat([part(x) for part in self.parts], -1)
            for part in self.parts:
                x = x + part(x)
            return x

    return Model()


def test_modules_side_by_side_are_heads_and_modules_in_a_row_are_layers(torch):
    model, x = single_heads(torch, True), torch.randn(2, 5, 4)
    [layer] = found(model, x)
    model(x)
    assert layer.name == "parts"
    assert_close(stacked(layer), torch.stack([part.weights[0] for part in model.parts]))
    assert [each.name for each in found(single_heads(torch, False), x)] == ["parts.0", "parts.1", "parts.2"]


def test_dropout_is_shown_only_where_it_acts(torch):
    model, x = single_heads(torch, True), torch.randn(2, 5, 4)
    head = found(model, x)[0].heads[0]
    assert set((head.steps.final_weights / head.weights).round(3).ravel()) == {0, 2}
    assert found(model.eval(), x)[0].heads[0].steps.method.after_softmax == ()


def test_looking_changes_nothing(torch):
    model, x = single_heads(torch, True), torch.randn(2, 5, 4)
    before, random_state = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    found(model, x)
    assert all(torch.equal(before[name], each) for name, each in model.state_dict().items())
    assert torch.equal(random_state, torch.get_rng_state())
    assert model.training
    assert not hasattr(model.parts[0], "weights")


CLASSIFIERS = {
    "linear": lambda m, x: m.linear(x).softmax(-1),
    "tied": lambda m, x: (x @ m.linear.weight.T).softmax(-1),
    "plain matrix": lambda m, x: (x @ m.matrix + 1).softmax(-1),
    "gate": lambda m, x: (x @ m.linear.weight).softmax(-1) @ x,
    "soft embedding": lambda m, x: (x @ m.linear.weight.T).softmax(-1) @ m.linear.weight,
}


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifiers_softmax_is_not_attention(torch, kind):
    parts = types.SimpleNamespace(linear=torch.nn.Linear(4, 4), matrix=torch.randn(4, 4))
    with pytest.raises(ValueError, match="No attention was found"):
        found(lambda x: CLASSIFIERS[kind](parts, x), torch.randn(4, 4))


def test_a_softmax_straight_after_attention_is_not_a_second_layer(torch):
    assert len(found(lambda x: ((x @ x.T).softmax(-1) @ x).softmax(-1), torch.randn(4, 4))) == 1


def test_weights_that_are_only_returned_have_no_sum(torch):
    q, k = torch.randn(3, 4), torch.randn(5, 4)
    [layer] = found(lambda q, k: (q @ k.T).softmax(1), q, k)
    assert_close(layer.heads[0].cells, (q @ k.T).softmax(1))
    assert layer.heads[0].steps.value_features == 0


def test_a_learned_query_pools_a_sequence(torch):
    query, x = torch.nn.Parameter(torch.randn(4)), torch.randn(2, 5, 4)
    [layer] = found(lambda x: (x @ query).softmax(1).unsqueeze(1) @ x, x, item=1)
    assert_close(stacked(layer)[0, 0], (x @ query).softmax(1)[1])


def test_the_models_own_error_is_raised(torch):
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        found(lambda x: x @ x, torch.ones(2, 3))
