"""Autograd's errors name the learner's own lines."""

import gc
import runpy
import textwrap
import weakref

import pytest
from IPython.core.interactiveshell import InteractiveShell

import tensorkit as torch


@pytest.fixture
def message_from(tmp_path):
    def run(code):
        script = tmp_path / "lesson.py"
        script.write_text(textwrap.dedent(code).lstrip(), encoding="utf-8")
        with pytest.raises(RuntimeError) as caught:
            runpy.run_path(str(script), {"torch": torch, "w": torch.ones(2, requires_grad=True)})
        return str(caught.value)

    return run


def test_both_culprits_are_named_and_the_first_write_is_the_one_blamed(message_from):
    message = message_from("""
        y = w.exp()
        y += 1
        y *= 2
        y.sum().backward()
    """)
    assert "[torch.FloatTensor [2]] is at version 2; expected version 0" in message
    assert "saved by        lesson.py, line 1:  y = w.exp()\n  overwritten by  lesson.py, line 2:  y += 1\n" in message
    assert "through" not in message
    assert "clone()" in message


@pytest.mark.parametrize(
    ("saver", "writer", "words"),
    [
        ("y.sin()", "y[0] = 5", "came through a view"),
        ("y[:1].sin()", "y.add_(1)", "the write went to its base"),
        ("y.sin()", "y.detach().zero_()", "such as a detach()"),
        ("y.sin()", "with torch.no_grad(): y -= 1", "Call backward() before this update"),
        ("y.sin()", "torch.add(torch.ones(2), 1, out=y.detach())", "such as a detach()"),
    ],
)
def test_the_route_of_the_write_is_told(message_from, saver, writer, words):
    message = message_from(f"y = w * 1\nz = {saver}\n{writer}\nz.sum().backward()")
    assert f"line 3:  {writer}" in message
    assert words in message


def test_a_notebook_is_told_cell_and_line():
    shell = InteractiveShell.instance()
    try:
        cells = [
            "import tensorkit as torch\ny = torch.ones(2, requires_grad=True).exp()",
            "y += 1",
            "y.sum().backward()",
        ]
        first = shell.execution_count
        error = [shell.run_cell(cell, store_history=True) for cell in cells][-1].error_in_exec
        assert f"Cell In[{first}], line 2:  y = torch.ones" in str(error)
        assert f"Cell In[{first + 1}], line 1:  y += 1" in str(error)
    finally:
        InteractiveShell.clear_instance()


def test_a_second_backward_in_a_loop_names_the_line_that_reaches_back(message_from):
    message = message_from("""
        scale = w * w
        for step in range(2):
            offset = w + 1
            loss = (offset + scale).sum()
            loss.backward()
    """)
    assert "saved by      lesson.py, line 1:  scale = w * w" in message
    assert "freed by      lesson.py, line 5:  loss.backward()" in message
    assert "reached from  lesson.py, line 4:" in message
    assert "an earlier iteration of the loop" in message


def test_backward_twice_on_one_result_suggests_retain_graph(message_from):
    message = message_from("y = (w * w).sum()\ny.backward()\ny.backward()")
    assert "line 2:  y.backward()\nRun the forward pass again, or pass retain_graph=True" in message


@pytest.mark.filterwarnings("ignore:Anomaly")
def test_anomaly_detection_names_the_forward_line(message_from):
    message = message_from("""
        with torch.autograd.detect_anomaly():
            root = (w - 1).sqrt()
            (root * 0).sum().backward()
    """)
    assert "'SqrtBackward0' returned nan" in message
    assert "line 2:  root = (w - 1).sqrt()" in message
    assert not torch.is_anomaly_enabled()


def test_the_grad_of_a_non_leaf_warns_at_the_learners_line():
    with pytest.warns(UserWarning, match=r"computed \(MulBackward0\).*retain_grad") as caught:
        assert (torch.ones(1, requires_grad=True) * 2).grad is None
    assert caught[0].filename == __file__


def test_an_error_in_a_hook_keeps_the_hooks_frame():
    def broken(grad):
        raise KeyError("mine")

    w = torch.ones((), requires_grad=True)
    w.register_hook(broken)
    with pytest.raises(KeyError) as caught:
        w.backward()
    assert caught.traceback[-1].name == "broken"


def test_remembering_a_line_keeps_no_variables_alive():
    def forward():
        local = torch.ones(1)
        return weakref.ref(local), torch.ones(1, requires_grad=True).exp().add_(1)

    reference, result = forward()
    gc.collect()
    assert reference() is None
    assert result.grad_fn.line[0] is forward.__code__
