"""What an OperationView says: its arithmetic, its summaries and its gradients."""

import math
import re

import numpy as np
import pytest

from tensorkit.explain.operation.describing import describe_operation
from tensorkit.explain.operation.sentences.overview import backward_summary, footnotes, forward_summary
from tensorkit.explain.operation.sentences.pointing import backward_cells, forward_cells


def function_of(torch, code):
    return eval(f"lambda x, y=None: ({code})", {"torch": torch, "F": torch.nn.functional})


def facts_of(torch, code, x=((1.0, 2, 3), (4, 5, 6)), y=None):
    return describe_operation(function_of(torch, code), [torch.tensor(each) for each in (x, y) if each is not None], {})


def said(facts, *index):
    return forward_cells(facts)[len(facts.inputs), index].say


@pytest.mark.parametrize(
    ("code", "index", "sentence"),
    [
        ("x.sum(0)", (1,), "result[1] = x[0, 1] + x[1, 1] = 2 + 5 = 7."),
        ("x.mean(0)", (1,), "result[1] = (x[0, 1] + x[1, 1]) / 2 = (2 + 5) / 2 = 3.5."),
        ("x.argmax(0)", (1,), "result[1] = argmax(x[0, 1], x[1, 1]) = argmax(2, 5) = 1."),
        ("x.prod(0)", (1,), "result[1] = x[0, 1] × x[1, 1] = 2×5 = 10."),
        ("x.relu()", (0, 1), "result[0, 1] = max(0, x[0, 1]) = max(0, 2) = 2."),  # It only looks like a copy.
        ("x.clamp(max=100)", (0, 1), "result[0, 1] = min(x[0, 1], 100) = min(2, 100) = 2."),
        ("x * 2", (0, 1), "result[0, 1] = x[0, 1] × 2 = 2×2 = 4."),  # And not 2 + 2, or 2 ** 2.
        ("x >= 3", (0, 1), "result[0, 1] = x[0, 1] >= 3 = 2 >= 3 = False."),
        ("1 - (x[0] - x[1]) / 7", (0,), "result[0] = 1 − (x[0, 0] − x[1, 0]) / 7 = 1 − (1 − 4) / 7 ≈ 1.429."),
        ("x.t()", (2, 0), "result[2, 0] = 3 is the same memory as x[0, 2]."),
        ("x.flip(0)", (0, 0), "result[0, 0] = 4 is a copy of x[1, 0]."),
        ("x.erf()", (0, 0), "result[0, 0] = 0.8427. It is made from x[0, 0] = 1."),
        ("x + 1e8 - 1e8", (1, 2), "result[1, 2] = 8. It is made from x[1, 2] = 6."),  # In float32 it is not 6.
        ("(x * 40).to(torch.uint8) + 100", (1, 2), "result[1, 2] = 84. It is made from x[1, 2] = 6."),
    ],
)
def test_a_sentence(torch, code, index, sentence):
    assert said(facts_of(torch, code), *index).startswith(sentence)


@pytest.mark.parametrize(
    "code",
    [
        "x @ y.t()",
        "torch.einsum('ij,ji->', x, y.t())",
        "F.linear(x, y, y[:, 0]).relu()",
        "F.conv1d(x[None], y[None, :, :2], padding=1, dilation=2)",
        "F.conv_transpose1d(x[None], y[:, None], stride=2)",
        "F.avg_pool1d(x, 2, padding=1)",
        "F.max_pool1d(x, 2, 1)",
        "x.softmax(0), x.log_softmax(1)",
        "F.batch_norm(x, None, None, y[0], y[1], training=True)",
        "F.batch_norm(x, y[0], y[1].exp())",
        "F.layer_norm(x, (3,))",
        "F.mse_loss(x, y)",
        "-(x - y) ** 2 / (1 + y.exp()), (-x) ** 2",
        "(x @ y.t()).softmax(1) @ y",
    ],
)
def test_python_gets_the_real_value_from_the_written_arithmetic(torch, code):
    facts = facts_of(torch, code, *np.random.default_rng(1).normal(size=(2, 2, 3)).astype(np.float32))
    for (at, index), origin in facts.origins.items():
        python = origin.arithmetic.in_numbers.replace("×", "*").replace("−", "-")
        assert eval(python, vars(math).copy()) == pytest.approx(facts.tensors[at].values[index], rel=0.01, abs=0.003)


@pytest.mark.parametrize(
    ("code", "summary"),
    [
        ("x.sum(0)", "the 2 elements of x along dim 0. The shape loses dim 0: (2, 3) becomes (3,)."),
        ("x.sum(1, keepdim=True)", "along dim 1. The shape keeps dim 1, with size 1: (2, 3) becomes (2, 1)."),
        ("x.softmax(-1)", "the 3 elements of x along dim 1. The shape stays the same."),
        ("x.reshape(3, 2)", "Read row by row, they come in the same order."),
        ("x.t()", "Read row by row, they come in another order. It is a view of x"),
        ("torch.cat([x, y], 1)", "x and y are joined along dim 1, whose size becomes 3 + 3 = 6."),
        ("torch.stack([x, y], 1)", "x and y are stacked along a new dim 1"),
        ("x.masked_fill(y > 0, -1)", "Each element of result is one element of x, or else -1, as chosen by y."),
        ("torch.einsum('ij,kj->ik', x, y)", "j is not in the result, so it is summed over."),
        ("F.max_pool1d(x, 2, 1, 1)", "A window of 2 slides over x with stride 1 and padding 1, and stops in 4 places."),
        ("F.max_pool1d(x, 3)", "and stops in 1 place."),
    ],
)
def test_a_summary(torch, code, summary):
    assert summary in forward_summary(facts_of(torch, code, y=[[0.0, 1, 0], [1, 0, 0]]))


def test_einsum_puts_its_letters_on_the_axes(torch):
    facts = describe_operation(torch.einsum, ["...ij,kj", torch.ones(2, 2, 3), torch.ones(4, 3)], {})
    assert [tensor.letters for tensor in facts.tensors] == [("", "i", "j"), ("k", "j"), ("", "i", "k")]


def test_a_window_lights_its_padding(torch):
    image, kernel = torch.zeros(1, 1, 4, 4), torch.zeros(1, 1, 2, 2)
    settings = {"stride": 2, "padding": 1, "dilation": 2}
    cell = forward_cells(describe_operation(torch.nn.functional.conv2d, [image, kernel], settings))[2, (0, 0, 0, 1)]
    assert {index[2:] for at, index in cell.lit if at == 0} == {(-1, 1), (-1, 3), (1, 1), (1, 3)}
    assert {index[2:] for _, index in cell.pale} == {(0, 0), (0, 1)}
    assert "2 cells of padding" in cell.say


def test_no_window_is_drawn_if_the_links_go_beyond_it(torch):
    assert not facts_of(torch, "F.max_pool1d(x, 2, 1, 1).flip(1)").tensors[0].window


@pytest.mark.parametrize("code", ["x @ y.t()", "x.amax(1)", "x.softmax(1) + y.detach()", "x[[0, 0]].mul_(y)"])
def test_the_gradients_are_autograds(torch, code):
    values = np.random.default_rng(2).normal(size=(2, 2, 3))
    facts = facts_of(torch, code, *values)
    inputs = [torch.tensor(each, requires_grad=True) for each in values]
    function_of(torch, code)(*inputs).backward(torch.tensor(facts.results[0].gradient))
    for shown, tensor in zip(facts.inputs, inputs, strict=True):
        assert shown.gradient is None if tensor.grad is None else np.allclose(shown.gradient, tensor.grad.numpy())
    assert ("set to 1, 2, 3" in backward_summary(facts)) == ("softmax" in code)


def test_the_losers_of_a_max_are_read_but_get_no_gradient(torch):
    cells = backward_cells(facts_of(torch, "x.amax(1)"))
    assert set(cells[1, (0,)].pale) == {(0, (0, 0)), (0, (0, 1))}
    assert "goes to x.grad[0, 2], unchanged" in cells[1, (0,)].say


def test_a_gradient_adds_up_over_the_uses_of_an_element(torch):
    say = backward_cells(facts_of(torch, "x[0, 0] * x[1]"))[0, (0, 0)].say
    assert say.startswith("x.grad[0, 0] = 1×4 + 1×5 + 1×6 = 15.")


def test_why_there_is_no_gradient(torch):
    assert backward_summary(facts_of(torch, "x.argmax()")) == "result has no gradient, because its dtype is int64."
    assert "not part of a computational graph" in backward_summary(facts_of(torch, "x.detach() * 2"))
    with torch.no_grad():
        assert "gradients were turned off" in backward_summary(facts_of(torch, "x * 2"))


def test_the_rows_in_use_of_a_big_embedding_are_drawn(torch):
    facts = describe_operation(torch.nn.Embedding(1000, 4), [torch.tensor([700, 31])], {})
    assert facts.tensors[1].kept[0] == (31, 700)
    assert re.search(r"is a copy of weight\[700, 2\]\. The choice was made by input\[0\] = 700", said(facts, 0, 2))
    assert "Only the elements that are drawn were followed." in footnotes(facts)


def test_what_is_too_big_is_summarized(torch):
    facts = describe_operation(torch.relu, [torch.ones(900, 900)], {})
    assert sum(len(tensor.drawn) for tensor in facts.tensors) < 200
    assert forward_summary(facts).startswith("The links are not shown")
    assert said(facts, 899, 899) == "result[899, 899] = 1. Its links are not known."
