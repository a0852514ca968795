"""What ModelView draws, and what it refuses."""

import gc
import math
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest
from explain.model import models

from tensorkit.explain.model.numbers import read_numbers
from tensorkit.explain.model.outline.linking import outline
from tensorkit.explain.model.text import about_node, title
from tensorkit_widgets import ModelView


def links_in(box):
    name = lambda node: " ".join(filter(None, title(node))) if node.kind not in ("entry", "exit") else node.kind
    return [f"{name(link.source)} > {name(link.target)}" for link in box.links]


def box_of(view, name):
    return next(
        node for node in outline(view._facts).walk() if node.kind != "entry" and node.steps and name in title(node)
    )


def words_in(view):
    return " ".join(ElementTree.fromstring(view.to_svg()).itertext())


@pytest.mark.parametrize("make", models.WORKING)
def test_every_operation_is_in_one_box_and_the_output_is_the_real_one(torch, make):
    model, *inputs = make(torch)
    view = ModelView(model, *inputs)
    assert (view.error, view._facts.notes) == (None, [])
    assert [step for node in outline(view._facts).inside for step in node.steps] == view._facts.steps
    assert f"{sum(each.numel() for each in model.parameters()):,} parameters" in repr(view).splitlines()[0]
    result = model(*inputs)
    first = next(iter(result.values())) if isinstance(result, dict) else result[0] if type(result) is tuple else result
    assert view._facts.outputs[0][1].numbers.std == pytest.approx(first.std().item(), rel=1e-4)


def test_twelve_blocks_are_drawn_once_with_their_residual_paths(torch):
    view = ModelView(*models.gpt(torch))
    assert "blocks.0-11 Block ×12 → (2, 10, 32)" in repr(view)
    assert links_in(box_of(view, "Block"))[:4] == [
        "entry > ln1 LayerNorm",
        "ln1 LayerNorm > attn Attention",
        "entry > add",
        "attn Attention > add",
    ]
    assert "It shares wte.weight with wte." in about_node(box_of(view, "head"), view._facts, {})
    assert "drawn: blocks.7" in words_in(view.choose("blocks.7.mlp"))


def test_blocks_that_are_wired_differently_are_not_repeats(torch):
    class Block(torch.nn.Module):
        def __init__(self, is_residual):
            super().__init__()
            self.is_residual = is_residual

        def forward(self, x):
            y = x.relu()
            return y.exp() + (x if self.is_residual else y)

    text = repr(ModelView(torch.nn.Sequential(Block(True), Block(True), Block(False)), torch.ones(2)))
    assert "0-1 Block ×2" in text and "2 Block →" in text


def test_a_loop_is_folded_and_says_that_its_weights_are_the_same(torch):
    view = ModelView(*models.unrolled(torch))
    [loop] = [node for node in outline(view._facts).inside if node.copies]
    assert about_node(loop, view._facts, {}).startswith(
        "9 repeats of the same operations on the same shapes, each taking something from the one before. "
        "All use the same 50 parameters."
    )


def test_functional_calls_a_module_called_twice_and_a_branch_on_data(torch):
    view = ModelView(*models.siamese(torch))
    assert {"encode.weight > T", "scale > mul", "gt(0) > bool → True", "relu > output[0]"} <= {
        *links_in(outline(view._facts))
    }
    assert "encode Linear call 2/2" in repr(view)


def test_a_value_is_read_before_an_in_place_activation_overwrites_it(torch):
    model, x = torch.nn.Sequential(torch.nn.ReLU(inplace=True)), torch.tensor([-2.0, 3.0])
    [step] = ModelView(model, x)._facts.steps
    assert (step.inputs[0].numbers.low, step.outputs[0].numbers.low, x.tolist()) == (-2, 0, [-2, 3])


def test_a_block_that_makes_a_nan_is_not_hidden_among_its_repeats(torch):
    model, tokens = models.gpt(torch, layers=4)
    model.blocks[2].ln2.weight.data[0] = math.nan
    text = repr(ModelView(model, tokens))
    assert "blocks.2 Block →" in text and "The first result with a nan is that of blocks.2.ln2" in text


def test_layers_in_a_plain_list_are_drawn_and_pointed_out(torch):
    class Forgetful(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layers = [torch.nn.Linear(2, 3, bias=False), torch.nn.Linear(3, 1, bias=False)]

        def forward(self, x):
            return self.layers[1](self.layers[0](x.requires_grad_()))

    view = ModelView(Forgetful(), torch.ones(2))
    assert links_in(outline(view._facts))[:2] == ["x > requires_grad_", "requires_grad_ > Linear"]
    assert "parameters() leaves out Linear.weight and Linear#2.weight." in repr(view)


def test_a_padding_mask_is_followed_into_a_transformer_layer_in_evaluation(torch):
    layer = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval()
    with torch.no_grad():
        view = ModelView(layer, torch.ones(1, 2, 4), src_key_padding_mask=torch.tensor([[False, True]]))
    assert "masked_fill_(-inf) > self_attn MultiheadAttention" in links_in(outline(view._facts))


def test_gpt2_on_the_meta_device(torch):
    with torch.device("meta"):
        model, tokens = models.gpt(torch, 12, 768, 12, 50257, batch=8, length=1024)
    text = repr(ModelView(model, tokens))
    assert "124,439,808 parameters" in text and "output → (8, 1024, 50257)" in text


def test_statistics_are_those_of_the_finite_elements(torch):
    values = np.random.default_rng(0).normal(1000, 2, (7, 3, 100, 90)).astype(np.float32)
    values[0, 0, 0, :4] = math.nan, math.inf, -math.inf, 0
    numbers, finite = read_numbers(torch.tensor(values)), values[np.isfinite(values)].astype(np.float64)
    assert (numbers.mean, numbers.std, numbers.high) == pytest.approx((finite.mean(), finite.std(ddof=1), finite.max()))
    assert (numbers.zeros, numbers.nans, numbers.infinities, numbers.index) == (1, 1, 2, "[0, :, ::4, ::3]")
    np.testing.assert_array_equal(numbers.matrices, values[0, :, ::4, ::3])


def test_every_keyword_goes_to_the_model_even_axes(torch):
    view = ModelView(lambda model, axes: model.sum(axes), model=torch.ones(2, 3), axes=1)
    assert "output → (2,)" in repr(view)
    assert "rows" in words_in(view.name_axes(model="rows columns"))


def test_names_stay_text(torch):
    model = torch.nn.Sequential()
    model.add_module("<b>&{0}", torch.nn.ReLU())
    view = ModelView(model, torch.ones(2)).name_axes("<script>").choose("<b>&{0}")
    assert "<b>&{0}" in words_in(view) and "<script>" in words_in(view)
    assert "<script>" not in str(view._scene) and "<b>" not in str(view._scene)


def test_it_keeps_no_tensor_or_module_alive(torch):
    model, x = models.wrong_flatten(torch)
    view, references = ModelView(model, x), [weakref.ref(model), weakref.ref(x)]
    del model, x
    gc.collect()
    assert isinstance(view.error, RuntimeError) and [each() for each in references] == [None, None]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda model, x: ModelView(x), "ModelView cannot draw a tensor.*GraphView"),
        (lambda model, x: ModelView("model", x), "ModelView takes a module and its inputs"),
        (lambda model, x: ModelView(type(model), x), "not its class"),
        (lambda model, x: ModelView(model), "missing a required argument"),
        (lambda model, x: ModelView(model, x, axes="a b"), "name_axes"),
        (lambda model, x: ModelView(model, x).name_axes("batch"), "needs 2 names"),
        (lambda model, x: ModelView(model, x).name_axes("batch", "features"), "one string for each input tensor"),
        (lambda model, x: ModelView(model, x).name_axes(mask="a b"), "no input tensor named mask"),
        (lambda model, x: ModelView(model, x).choose("9"), "no module named '9'"),
    ],
)
def test_mistakes_are_named(torch, mistake, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mistake(*models.mlp(torch))
