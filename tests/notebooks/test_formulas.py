"""The formulas that lessons 10 to 20 typeset, and the terms that they teach."""

import re

import pytest
from notebooks.running import read

from tensorkit.course.lesson_files import find_lesson, lesson_paths

TERMS = {
    "10-": [
        *["derivative", "finite differences", "loss", "chain rule", "partial derivative", "gradient"],
        *["computational graph", "forward pass", "backward pass", "backpropagation"],
    ],
    "11-": ["parameters", "mean squared error", "gradient descent", "learning rate", "iteration"],
    "15-": ["Jacobian", "vector-Jacobian product", "subgradient"],
    "16-": [
        *["linear layer", "batch", "nonlinearity", "activation function", "hidden units"],
        *["logits", "softmax", "cross-entropy", "optimizer", "epoch"],
    ],
    "17-": ["dropout", "Batch normalization", "overfitting"],
}


def prose(path):
    return "\n\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("lesson", TERMS)
def test_the_standard_terms_are_introduced_in_bold(lesson):
    text = prose(find_lesson(lesson))
    assert [term for term in TERMS[lesson] if f"**{term}**" not in text] == []


def test_every_formula_is_closed():
    for path in lesson_paths():
        without_code = re.sub(r"```.*?```|`[^`]*`", "", prose(path), flags=re.DOTALL)
        for formula in re.findall(r"\$\$(.*?)\$\$", without_code, re.DOTALL):
            assert formula.count("{") == formula.count("}"), (path.name, formula)
        assert without_code.count("$$") % 2 == 0, path.name


def test_the_derivatives_that_use_a_saved_input_or_result(torch):
    derivatives = {
        torch.square: lambda x, y: 2 * x,
        torch.log: lambda x, y: 1 / x,
        torch.sin: lambda x, y: x.cos(),
        torch.sqrt: lambda x, y: 1 / (2 * y),
        torch.exp: lambda x, y: y,
        torch.tanh: lambda x, y: 1 - y**2,
        torch.nn.functional.softplus: lambda x, y: 1 / (1 + (-x).exp()),
    }
    for f, derivative in derivatives.items():
        x = torch.tensor(0.7, requires_grad=True)
        f(x).backward()
        assert torch.allclose(x.grad, derivative(x, f(x))), f


def test_two_linear_layers_are_one(torch):
    torch.manual_seed(0)
    first, second, x = torch.nn.Linear(3, 4), torch.nn.Linear(4, 2), torch.rand(5, 3)
    weight, bias = second.weight @ first.weight, first.bias @ second.weight.t() + second.bias
    assert torch.allclose(second(first(x)), x @ weight.t() + bias, atol=1e-6)


def test_softmax_and_cross_entropy(torch):
    logits, labels = torch.tensor([[2.0, 0.0, -1.0], [0.5, 1.5, 3.0]]), torch.tensor([0, 1])
    p = logits.exp() / logits.exp().sum(dim=1, keepdim=True)
    assert torch.allclose(logits.softmax(dim=1), p)
    assert torch.allclose(torch.nn.functional.cross_entropy(logits, labels), -(p[0, 0].log() + p[1, 1].log()) / 2)


def test_a_step_with_momentum_is_nine_tenths_of_the_last_plus_the_usual_update(torch):
    w = torch.tensor(1.0, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1, momentum=0.9)
    for derivative in (3, 5):
        (derivative * w).backward()
        optimizer.step()
        optimizer.zero_grad()
        assert w.grad is None
    assert w.item() == pytest.approx(1 - 0.3 - (0.9 * 0.3 + 0.5))


def test_dropout_divides_what_it_keeps(torch):
    torch.manual_seed(0)
    y = torch.nn.Dropout(0.75)(torch.full((1000,), 3.0))
    assert set(y.tolist()) == {0, 3 / (1 - 0.75)}
    assert 700 < (y == 0).sum() < 800


def test_batch_normalization(torch):
    norm, x = torch.nn.BatchNorm1d(1, eps=0.5), torch.tensor([[1.0], [2.0], [6.0]])
    torch.nn.init.constant_(norm.weight, 2)
    torch.nn.init.constant_(norm.bias, 7)
    variance = ((x - x.mean()) ** 2).mean()
    assert torch.allclose(norm(x), 2 * (x - x.mean()) / (variance + 0.5).sqrt() + 7)


def test_the_gradient_of_a_non_leaf_is_none_with_a_warning(torch):
    w = torch.ones(2, requires_grad=True) * 0.1
    (w**2).sum().backward()
    with pytest.warns(UserWarning, match="a Tensor that is not a leaf Tensor"):
        assert w.grad is None
