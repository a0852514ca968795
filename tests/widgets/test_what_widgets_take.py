"""MemoryView names its arguments and takes modules. A widget given the wrong thing says which widget wants it."""

import re

import numpy as np
import pytest

import tensorkit
import tensorkit_widgets
from tensorkit_widgets import BroadcastView, GraphView, MemoryView, PromotionView, StrideExplorer, suggestions


def height_of(view):
    return int(re.search(r'height="(\d+)"', view.to_svg())[1])


def language_model(torch, layers):
    nn = torch.nn
    model = nn.Sequential(nn.Embedding(50, 8), *(nn.Linear(8, 8) for _ in range(layers)), nn.Linear(8, 50, bias=False))
    model[-1].weight = model[0].weight
    return model


def test_names_come_from_the_call(torch):
    x = torch.zeros(2, 2)
    view = MemoryView(x, x[:, 1], x + 1, x, row=x[0])
    assert view._facts.names == ("x", "x[:, 1]", "(x + 1)", "x (argument 4)", "row")
    parts = x.unbind()
    assert repr(MemoryView(parts)).endswith("parts[0] and parts[1] have no element in common.")
    assert MemoryView(*parts)._facts.names == ("argument 1", "argument 2")
    assert MemoryView(x[0], x=x[1])._facts.names == ("x[0]", "x")


def test_a_tiny_layer_gets_grids_that_can_be_edited_and_that_follow_it(torch):
    layer = torch.nn.Linear(2, 1)
    view = MemoryView(layer, w=layer.weight.detach())
    assert "layer.weight and w share storage A." in repr(view)
    view._edit('["layer.bias", [0]]', "7")
    assert layer.bias.item() == 7
    layer(torch.ones(2)).backward()
    view.live = True
    assert "layer.weight.grad = [[1., 1.]]" in repr(view)


@pytest.mark.parametrize("layers", [1, 40])
def test_tied_weights_come_first_and_are_counted_once(torch, layers):
    model = language_model(torch, layers)
    model(torch.tensor([1])).sum().backward()
    view, nbytes = MemoryView(model), 4 * sum(each.numel() for each in model.parameters())
    assert f"model[0].weight and model[{layers + 1}].weight are one tensor under 2 names." in repr(view)
    assert f"{2 * layers + 1} storages of {nbytes:,} bytes in all. Gradients take {nbytes:,} bytes more." in repr(view)
    assert ("no room for 60 of the names" in repr(view)) == (layers == 40)
    assert height_of(view) < 750


def test_a_state_dict_shares_the_models_memory_and_buffers_are_listed(torch):
    model = torch.nn.Sequential(torch.nn.Linear(9, 9), torch.nn.BatchNorm1d(9))
    saved = model.state_dict()
    assert "model[0].weight and saved['0.weight'] share storage A." in repr(MemoryView(model, saved))
    assert "In all, 7 storages are shared." in repr(MemoryView(model, saved))
    assert re.search(r"model\[1\].running_mean: .*No two of these share", repr(MemoryView(model)), re.DOTALL)


def test_of_too_many_objects_those_that_share_are_drawn():
    arrays = {f"a{i}": np.zeros(1) for i in range(14)}
    assert "a13 and last share storage" in repr(MemoryView(**arrays, last=arrays["a13"][:]))


def test_a_notebook_full_of_big_tensors_gets_the_table():
    scope = {f"a{i}": np.linspace(0, 1, 400).reshape(20, 20) for i in range(9)}
    view = eval("MemoryView()", {"MemoryView": MemoryView, **scope})
    assert "The 9 names lead to 9 storages of 28,800 bytes" in repr(view)
    assert height_of(view) < 400


def test_a_module_with_nothing_to_draw(torch):
    with pytest.raises(TypeError, match=r"no parameters and no buffers to draw\. ModelView"):
        MemoryView(torch.nn.ReLU())
    with pytest.raises(TypeError, match="weight has no memory until the first forward pass"):
        MemoryView(torch.nn.LazyLinear(2))


def test_a_widget_says_which_widget_wants_it(torch):
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for make in (GraphView, StrideExplorer, BroadcastView, lambda model: PromotionView("add", 1, model)):
        with pytest.raises(TypeError, match=r"cannot draw a module: .* ModelView\(model, x\) draws"):
            make(model)
    with pytest.raises(TypeError, match=r"MemoryView cannot draw a function: .* OperationView\(function, x\)"):
        MemoryView(f=torch.relu)
    with pytest.raises(TypeError, match=r"cannot draw an optimizer: .* TrainingView"):
        MemoryView(optimizer)


def test_a_report_is_sent_to_the_training_view():
    with tensorkit.explain.diagnose() as report:
        pass
    with pytest.raises(TypeError, match=r"GraphView cannot draw a report: .* TrainingView\(report\)"):
        GraphView(report)


def test_every_widget_is_in_the_table():
    assert set(tensorkit_widgets.__all__) - set(suggestions.USES) == {"RestoreButton", "SaveButton", "static_pictures"}
