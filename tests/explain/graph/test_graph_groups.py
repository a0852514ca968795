"""GraphView on whole networks: its groups, its pages and the gradients that can be read on them."""

import contextlib
import re

import numpy as np
import pytest
from explain.graph import graph_models as models
from explain.libraries import import_pytorch

import tensorkit
from tensorkit import explain
from tensorkit.explain.graph.describing import describe_graph
from tensorkit.explain.recording.replay import nodes
from tensorkit_widgets import GraphView
from tensorkit_widgets.graph import view as view_module
from tensorkit_widgets.graph.book import Extract

FIRST_PAGES = {
    models.mlp: {"model[0]", "model[1](…)", "model[2]", "model[0].weight", "x"},
    models.deep: {"model[0]", "model[2] … model[37]", "model[38]", "model[39](…)"},
    models.rnn: {"model.out"},
    models.resnet: {"model[0](…)", "model[1] … model[3]", "model[6]"},
    models.lstm: {"model.out"},
    models.gpt: {"model.embed.weight", "model.head"},
}


@pytest.fixture(autouse=True)
def first_page_only(monkeypatch):
    monkeypatch.setattr(view_module, "FOR_A_NOTEBOOK", Extract(0, 0))


def titles(page):
    return [card.title for card in page.graph.cards]


def every_page(view):
    return view._book.nearest_pages()


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("build", FIRST_PAGES)
def test_a_network_fits_and_every_gradient_can_be_reached(torch, build, is_recorded):
    torch.manual_seed(0)
    model, x = build(torch)
    with explain.record() if is_recorded else contextlib.nullcontext():
        loss = model(x).pow(2).sum()
        if is_recorded:
            loss.backward()
    view = GraphView(loss)
    if not is_recorded:
        assert all(each.grad is None for each in model.parameters())
        loss.backward()
    pages = every_page(view)
    assert pages[0].drawing.layout.height <= 700
    assert FIRST_PAGES[build] <= set(titles(pages[0]))
    assert max(page.drawing.layout.height for page in pages) <= 860
    assert max(page.drawing.layout.width for page in pages) <= 700
    operations = [card for page in pages for card in page.graph.cards if card.kind == "operation"]
    assert len(operations) == view._book.graph.operation_count
    readable = {title: reading for page in pages for tensors in page.tensors.values() for title, reading in tensors}
    for name, parameter in model.named_parameters("model"):
        title = f"The gradient of {re.sub(r'[.]([0-9]+)', lambda found: f'[{found[1]}]', name)} in this pass"
        np.testing.assert_allclose(readable[title].numbers, parameter.grad.tolist(), rtol=1e-4, atol=1e-4)


def test_a_loop_is_named_after_its_line(torch):
    model, x = models.rnn(torch)
    with explain.record():
        loss = model(x).sum()
    page = GraphView(loss)._book.first
    assert titles(page)[2:5] == ["iteration 12", "iterations 2 to 11", "iteration 1"]
    assert page.graph.cards[3].about == "They ran in `for t in range(12):`."


def test_a_layer_that_is_called_again_and_again(torch):
    m, x = torch.nn.Linear(2, 2), torch.ones(1, 2)
    assert "m.bias.grad = [12, 12]" in repr(GraphView(sum(m(x).sum() for _ in range(12))))


def test_a_layers_output_is_recomputed_only_from_what_is_known(torch):
    model, x = models.mlp(torch)
    loss = model(x).sum()

    def output():
        graph = describe_graph([loss], scope={"model": model, "layer": model[0]})
        return next(card.values[0] for card in graph.cards if card.label == "model[0](…)")

    assert output().is_recomputed
    np.testing.assert_allclose(output().reading.numbers, model[0](x).tolist(), atol=1e-6)
    with torch.no_grad():
        model[2].weight.zero_()
    assert output().reading is None


def test_using_a_parameter_is_not_taken_for_calling_its_layer(torch):
    layer = torch.nn.Linear(2, 2)
    assert "layer(…)" not in repr(GraphView(layer.weight.pow(2).sum() + layer.bias.sum()))


def test_trouble_inside_a_group_is_told_on_the_first_page(torch):
    model, x = models.deep(torch)
    loss = model(x).sum()
    with torch.no_grad():
        model[20].weight.add_(1)
    assert "would stop at model[20](…), inside model[2] … model[37], with an error" in repr(GraphView(loss))


@pytest.mark.parametrize("limit", [1, 2, 3, 7, 80])
def test_limit_is_the_most_operations_outside_groups(limit):
    y = tensorkit.ones(1, requires_grad=True).sin().cos().exp().log().tanh().sqrt().neg()
    kinds = [card.kind for card in GraphView(y, limit=limit)._book.first.graph.cards]
    assert kinds.count("operation") == min(limit, 7)


def test_many_leaves_and_many_results_open_too(torch):
    ws = [torch.ones(30, requires_grad=True) for _ in range(40)]
    pages = every_page(GraphView(torch.stack(torch.stack(ws).unbind(1)).sum()))
    assert {f"ws[{number}]" for number in range(40)} <= {title for page in pages for title in titles(page)}
    assert max(page.drawing.layout.height for page in pages) <= 860


def test_a_dry_run_of_pytorch_runs_no_code_of_the_learners():
    pytorch, calls = import_pytorch(), []

    class Mine(pytorch.autograd.Function):
        forward = staticmethod(lambda ctx, x: ctx.mark_dirty(x) or x.mul_(2))
        backward = staticmethod(lambda ctx, grad: calls.append("backward") or grad * 2)

    w = pytorch.ones(2, requires_grad=True)
    whole, part = Mine.apply(w * 1), w * 1
    Mine.apply(part[:1])
    y = whole + part
    y.retain_grad()
    for register in w.register_hook, y.register_hook, y.grad_fn.register_prehook, y.grad_fn.register_hook:
        register(lambda *_: calls.append("hook"))
    assert "It is not known what would go into w.grad." in repr(GraphView(y.sum()))
    assert (calls, w.grad, y.grad) == ([], None, None)


def test_a_graph_that_pytorch_could_not_free_afterward_is_refused(monkeypatch):
    monkeypatch.setattr(nodes, "MOST_NODES_OF_PYTORCH", 3)
    w = import_pytorch().ones(1, requires_grad=True)
    y = w + 1 + 1 + 1 + 1 + 1
    with explain.record():
        y.backward()
    assert w.grad.item() == 1
    with pytest.raises(ValueError, match="up to 3 nodes"):
        GraphView(y)


def test_recording_pytorch_changes_nothing_and_leaves_nothing():
    pytorch = import_pytorch()
    layer, x = pytorch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True).eval(), pytorch.randn(1, 3, 4)
    mask = pytorch.randn(3, 3)
    with pytorch.no_grad():
        expected = layer(x, mask)
        with explain.record():
            pytorch.testing.assert_close(layer(x, mask), expected, rtol=0, atol=0, equal_nan=True)
    y = pytorch.ones(1, requires_grad=True).exp()
    y += 1
    with pytest.raises(RuntimeError, match="inplace"), explain.record():
        y.backward()
    assert "The pass stopped at exp(…), with an error. ExpBackward0 saved" in repr(GraphView(y))
    assert not pytorch.overrides._get_current_function_mode_stack()
    assert not pytorch.nn.modules.module._global_forward_hooks
    assert len(y.grad_fn.register_hook(print).hooks_dict_ref()) == 1
