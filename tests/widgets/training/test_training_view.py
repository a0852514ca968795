"""TrainingView: what it says, where it marks findings, and its bounds."""

import math
import re
from xml.etree import ElementTree

import pytest
from IPython.core.error import UsageError

import tensorkit
from tensorkit import explain
from tensorkit.explain.recording import windows
from tensorkit.explain.training.text import filled
from tensorkit_widgets import TrainingView
from tensorkit_widgets.diagnosis import magic
from tensorkit_widgets.training.scales import powers_for


@pytest.fixture(autouse=True)
def short_windows(monkeypatch):
    monkeypatch.setattr(windows, "FIRST_PASSES", 6)


def chain(torch, factor, depth, steps=1):
    """Each layer multiplies by `factor`, and its input is scaled back to 1, so gradients are powers of `factor`."""
    weights = [torch.full((1, 1), factor, requires_grad=True) for _ in range(depth)]
    with explain.diagnose(library=torch.__name__) as report:
        for _ in range(steps):
            h = torch.ones(1, 1)
            for w in weights:
                h = (h - h.detach() + 1) @ w
            h.sum().backward()
    return report


def line_fit(torch, steps, rate=lambda step: 0.01, data=lambda step: 1.0):
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    with explain.diagnose(library=torch.__name__) as report:
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = rate(step)
            optimizer.zero_grad()
            (model(torch.full((2, 1), data(step))) - 5).square().mean().backward()
            optimizer.step()
    return report


def onset(view, title):
    return int(re.search(rf"{title}, from iteration (\d+)", repr(view))[1])


def test_vanishing_and_exploding_gradients_side_by_side(torch):
    small, large = chain(torch, 0.1, 5), chain(torch, 10.0, 5)
    view = TrainingView(small, large)
    assert view._still.sentence == (
        "In small, at iteration 0, the loss is 0.1. The gradient's size is 1 in weights[4] and 1.0e-4 in weights[0]. "
        "On its way back it shrinks by a factor of 1.0e4. "
        "In large, at iteration 0, the loss is 10. The gradient's size is 1 in weights[4] and 1.0e4 in weights[0]. "
        "On its way back it grows by a factor of 1.0e4."
    )
    # On one scale, the two lines end at the same point, and begin equally far below and above it.
    curves = re.findall(r'class="curve run\d shade5" d="([^"]*)"', view._panel["stops"][0]["overlay"])
    falling, rising = ([float(y) for y in re.findall(r" ([\d.]+)", each)] for each in curves[1::2])
    assert falling[-1] == rising[-1]
    assert falling[0] - falling[-1] == pytest.approx(rising[-1] - rising[0], abs=0.2)
    assert falling[0] - rising[0] > 50


def test_findings_are_marked_where_they_begin():
    late_nan = line_fit(tensorkit, 60, data=lambda step: math.nan if step == 40 else 1.0)
    assert onset(TrainingView(late_nan), "Nan or inf") == 40
    diverging = line_fit(tensorkit, 60, rate=lambda step: 0.01 if step < 40 else 1.0)
    assert 40 <= onset(TrainingView(diverging), "Loss diverges") <= 42


def test_units_that_die_are_marked_where_they_die():
    nn = tensorkit.nn
    model, x = nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 1)), tensorkit.randn(16, 2)
    optimizer = tensorkit.optim.SGD(model.parameters(), lr=0.01)
    with explain.diagnose(library="tensorkit") as report:
        for step in range(110):
            model[0].bias.data -= 100 * (step == 16)
            optimizer.zero_grad()
            (model(x) - 1).square().mean().backward()
            optimizer.step()
    view = TrainingView(report)
    assert onset(view, "Dead units") == 16
    sentences = {stop["iteration"]: stop["sentence"] for stop in view._panel["stops"]}
    assert sentences[16].endswith("The highest dead share is 100%, in model.0.")
    assert "100%" not in sentences[14]


def test_a_deep_network_is_summarized():
    view = TrainingView(chain(tensorkit, 1.0, 100))
    assert "60 of 100 layers are shown" in view._still.drawing.markup
    last = filled(view._panel["forms"][-1], view._panel["stops"][0]["numbers"][-1].split())
    assert last.startswith("weights[99] (1×1) at iteration 0: the spread after matmul is 0, the gradient's size is 1,")


def test_a_later_leap_does_not_flatten_the_first_iteration():
    scale = powers_for([1e-2, 1, 1e30, math.inf, 0], first=[1e-2, 1])
    assert scale.ticks()[scale.y(1e30)] == "≥1e6"
    assert (scale.ticks()[scale.y(math.nan)], scale.ticks()[scale.y(0)]) == ("nan/inf", "0")


def test_names_stay_text_and_the_picture_is_valid():
    model = tensorkit.nn.ModuleDict({"<b>&": tensorkit.nn.Linear(1, 1)})
    model.forward = lambda x: model["<b>&"](x)
    with explain.diagnose(library="tensorkit") as report:
        model(tensorkit.ones(1, 1)).sum().backward()
    view = TrainingView(report, report)
    assert "model.&lt;b&gt;&amp;" in view._still.drawing.markup
    assert "run 2" in "".join(ElementTree.fromstring(view.to_svg()).itertext())


def test_the_magic_hands_over_its_report(shell, monkeypatch):
    monkeypatch.setattr(magic, "get_ipython", lambda: shell)
    monkeypatch.setattr(magic, "latest_report", None)
    magic.register_diagnose_magic()
    with pytest.raises(TypeError, match="no %%diagnose cell has run"):
        TrainingView()
    shell.run_cell("import tensorkit\nw = tensorkit.ones(1, requires_grad=True)")
    shell.run_cell("%%diagnose before --steps 9\n(w * 2).backward()")
    assert repr(TrainingView()) == "%%diagnose: 1 iteration, 1 layer: w"
    assert shell.user_ns["before"] is magic.latest_report
    assert isinstance(shell.run_cell("%%diagnose a b\n1").error_in_exec, UsageError)


def test_bad_input_is_refused():
    with explain.diagnose(library="tensorkit") as report, pytest.raises(RuntimeError, match="has not ended"):
        TrainingView(report)
    with pytest.raises(ValueError, match="report saw no backward pass"):
        TrainingView(report)
    with pytest.raises(TypeError, match="not a list"):
        TrainingView([0.5, 0.4])
    with pytest.raises(ValueError, match="not 3"):
        TrainingView(report, report, report)
