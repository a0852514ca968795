"""AttentionView: its arguments, what it says, and its size."""

import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest

import tensorkit
from tensorkit.explain.attention.describing import Options, describe_attention
from tensorkit_widgets import AttentionView


def weights_of(*shape):
    numbers = np.random.default_rng(0).random(shape, dtype=np.float32)
    return numbers / numbers.sum(-1, keepdims=True)


def described(subject, *inputs, **options):
    return describe_attention(subject, inputs, {}, Options(**options))


def words_in(view):
    return [each.text for each in ElementTree.fromstring(view.to_svg()).iterfind(".//{*}text")]


@pytest.mark.parametrize(
    ("shape", "options", "index", "names"),
    [
        ((3, 4), {}, (), "query, key"),
        ((2, 3, 4), {"head": 1}, 1, "head, query, key"),
        ((2, 3, 4), {"axes": "batch query key", "batch_index": 1}, 1, "batch, query, key"),
        ((2, 5, 3, 4), {"head": -1, "batch_index": 1}, (1, 4), "batch, head, query, key"),
        ((2, 5, 3, 4), {"axes": "layer, head, query, key", "layer": 1}, (1, 0), "layer, head, query, key"),
        ((3, 2, 5, 3, 4), {"layer": 2, "head": 3}, (2, 0, 3), "layer, batch, head, query, key"),
    ],
)
def test_it_says_which_axis_it_took_for_what(torch, shape, options, index, names):
    weights = weights_of(*shape)
    for given in weights, torch.tensor(weights, requires_grad=True):
        attention = described(given, **options)
        assert (attention.heads[attention.opened].cells == weights[index]).all()
        assert f"The axes of shape {shape} were taken as ({names})." in attention.layers[0].axes


def test_a_list_has_a_layer_in_each_item(torch):
    view = AttentionView([torch.tensor(weights_of(1, 2, 3, 3)).bfloat16(), weights_of(4, 3, 5)], "a b c")
    assert repr(view).startswith("layer 0: 2 heads, 3 queries by 3 keys\nlayer 1: 4 heads, 3 queries by 5 keys")


def test_keys_may_come_before_queries():
    assert (described(weights_of(3, 4).T, axes="key query").heads[0, 0].cells == weights_of(3, 4)).all()


def test_tensors_on_the_simulated_gpu_are_read(request):
    was_on = tensorkit.devices.registry.simulating
    request.addfinalizer(lambda: tensorkit.cuda.simulate(was_on))
    tensorkit.cuda.simulate()
    weights = weights_of(2, 3, 3)
    assert repr(AttentionView(tensorkit.tensor(weights, device="cuda"))) == repr(AttentionView(weights))
    x, attend = tensorkit.tensor(weights), lambda x: (x @ x.mT).softmax(-1) @ x
    assert repr(AttentionView(attend, x.cuda())) == repr(AttentionView(attend, x))


@pytest.mark.parametrize(
    ("tokens", "shown"),
    [
        ("a b  c", ("a", "b", "c")),
        ("a \n", ("a", "␣", "↵")),
        (np.arange(3), ("0", "1", "2")),
        ([["x", "", "\0"]], ("x", '""', r"\x00")),
    ],
)
def test_tokens_are_words_characters_or_ids(tokens, shown):
    assert described(weights_of(3, 3), tokens).tokens[0] == (shown, shown)


def test_tokens_stay_text():
    tokens = ["<b>&", "{weight}", "{{"]
    assert [
        words_in(AttentionView(weights_of(3, 3), tokens, step=step)).count(token)
        for step in (None, "weights")
        for token in tokens
    ] == [2] * 6


def test_each_sequence_keeps_its_tokens_even_if_they_are_equally_long(torch):
    model, source, target = (
        torch.nn.Transformer(4, 2, 1, 1, 4, batch_first=True),
        torch.randn(1, 2, 4),
        torch.randn(1, 2, 4),
    )
    french, english = ("le", "chat"), ("the", "cat")
    both = described(model, (source, target), tokens=french, key_tokens=english)
    assert list(both.tokens.values()) == [(english, english), (french, french), (french, english)]
    assert described(model, source, target, "le chat").tokens[2] == (french, None)


def attention_with(torch, change, dim=-1):
    return lambda x: change(x @ x.T, torch.ones(3, 3).triu(1).bool()).softmax(dim) @ x


@pytest.mark.parametrize(
    ("change", "step", "said"),
    [
        (lambda s, mask: s, "scale", "No scaling was seen"),
        (lambda s, mask: s / 2, "scale", "multiplied by 1/√4 = 0.5."),
        (lambda s, mask: s / 4, "scale", "multiplied by 0.25. The usual scale would be 1/√4 = 0.5."),
        (lambda s, mask: s, "mask", "No key is masked for query 0. The scores stay as they are."),
        (lambda s, mask: s.masked_fill(mask, -1e9), "mask", "2 of the 3 keys are masked"),
        (lambda s, mask: s.masked_fill(mask, 1e-9), "mask", "changed by the model (masked_fill), but not by enough"),
        (lambda s, mask: s.masked_fill(mask | ~mask, -math.inf), "softmax", "the weights are nan"),
        (lambda s, mask: s.masked_fill(mask | ~mask, -1e9), "softmax", "the masked keys get all the weight"),
    ],
)
def test_each_step_says_what_happened(torch, change, step, said):
    x = torch.arange(12.0).view(3, 4) / 10
    assert said in repr(AttentionView(attention_with(torch, change), x, query=0, step=step))


def test_a_softmax_along_the_wrong_axis_is_named(torch):
    view = AttentionView(attention_with(torch, lambda s, mask: s, dim=0), torch.randn(3, 4))
    assert "The softmax runs along the queries" in repr(view)


def test_a_weight_that_underflows_is_not_masked(torch):
    x = torch.tensor([[100.0], [-100.0], [1.0]])
    head = described(attention_with(torch, lambda s, mask: s.masked_fill(mask, -math.inf)), x).heads[0, 0]
    assert (head.cells[1] == 0).tolist() == [True, False, True]
    assert head.is_hidden[1].tolist() == [False, False, True]


def test_bare_weights_are_never_called_masked():
    words = words_in(AttentionView(np.eye(3)))
    assert "exactly 0" in words
    assert "masked" not in words
    assert "do not sum to 1" in repr(AttentionView(np.ones((3, 3))))


def test_the_still_picture_has_the_numbers_of_its_step(torch):
    x = torch.tensor([[1.0, 0.0], [1.0, 2.0]])
    words = words_in(AttentionView(lambda x: (x @ x.T / 4).softmax(1) @ x, x, "a b", query=1, step="weighted sum"))
    start = words.index("v[1]") + 1
    assert words[start : start + 8] == ["0", "a", "1.00", "0.250", "0.250", "0.269", "1.00", "0"]
    assert words[start + 16 : start + 20] == ["sum of weight × v", "1.00", "1.00", "1.46"]


def test_a_big_model_makes_a_picture_of_bounded_size():
    weights = np.broadcast_to(weights_of(150, 150), (12, 1, 12, 150, 150))
    attention = described(weights, layer=3, query=-1)
    assert attention.heads[3, 0].kept == range(86, 150)
    assert attention.heads[0, 0].cells[0, 0] == weights[0, 0, 0, :6, :6].max()
    assert attention.heads[0, 0].block == (6, 6)
    assert sum(head.cells.size for head in attention.heads.values()) < 170_000


def test_layers_and_heads_past_the_limit_can_be_asked_for():
    assert "Of 40 layers, 4 to 39 are shown" in repr(AttentionView([np.eye(2)] * 40, layer=-1))
    assert "head 19: The largest" in repr(AttentionView(weights_of(20, 2, 2), head=19))


def test_a_lessons_picture_is_small_enough_to_be_kept_in_a_notebook():
    tensorkit.manual_seed(0)
    model = tensorkit.nn.TransformerEncoder(tensorkit.nn.TransformerEncoderLayer(32, 4, 8, batch_first=True), 4)
    view = AttentionView(model, 4 * tensorkit.randn(1, 32, 32), "x" * 32, mask=tensorkit.ones(32, 32).triu(1).bool())
    assert "<script" in view._repr_mimebundle_()[0]["text/html"]
    json.dumps(view._panel, allow_nan=False)


def attend(x):
    return (x @ x.mT).softmax(-1) @ x


@pytest.mark.parametrize(
    ("args", "options", "error", "said"),
    [
        ((np.ones(3),), {}, ValueError, "2 to 5 dimensions"),
        ((np.ones((0, 3)),), {}, ValueError, "no weights"),
        ((np.eye(2) * 1j,), {}, TypeError, "real numbers"),
        (((np.ones((2, 2)), np.eye(2)),), {}, ValueError, "only its second item"),
        (("words",), {}, TypeError, "given a str"),
        (([np.eye(2), None],), {}, TypeError, "need_weights=False"),
        ((np.broadcast_to(np.float32(0), (20_000, 20_000)),), {}, ValueError, "Pass a slice"),
        ((np.eye(2), "one two three"), {}, ValueError, "3 words or 13 characters, but the attention has 2 queries"),
        ((np.eye(2), "ab"), {"tokens": "ab"}, TypeError, "twice"),
        ((np.eye(2),), {"key_tokens": "abc"}, ValueError, "key_tokens has"),
        ((np.eye(2),), {"axes": "head key"}, ValueError, "must name query and key"),
        ((np.eye(2),), {"head": 1}, IndexError, "there is 1 head"),
        ((np.eye(2),), {"query": "a"}, TypeError, "as an int"),
        ((np.eye(2),), {"step": "mask"}, ValueError, "pass the model"),
        ((np.eye(2),), {"token": "ab"}, TypeError, "no option token="),
        ((attend,), {}, TypeError, "needs an input"),
        ((attend, np.eye(2)), {}, TypeError, "needs a tensor"),
        ((attend, tensorkit.ones(2, 3, 4)), {"batch_index": 2}, IndexError, "the batch has 2 items"),
    ],
)
def test_bad_arguments_are_refused(args, options, error, said):
    with pytest.raises(error, match=said):
        AttentionView(*args, **options)
