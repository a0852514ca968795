"""A forward pass that raises: which sizes clash, and where each came from."""

import re

import pytest
from explain.libraries import written_for
from explain.model import models

import tensorkit
from tensorkit.explain.model.listening import describe_model
from tensorkit.explain.model.text import summary

torch = tensorkit  # Each case is run with this name bound to either library.


def said_of(model, *inputs):
    facts, error = describe_model(model, inputs, {})
    assert error is not None and facts.notes == []
    assert facts.failure.step is facts.steps[-1]
    return re.sub(r" \(\w+\.py, line \d+\)", "", summary(facts))


def test_a_linear_layer_after_flatten(torch):
    assert said_of(*models.wrong_flatten(torch)).startswith(
        "The forward pass fails in fc. It takes 400 features, but its input (4, 256) has 256 on axis 1. "
        "The 256 is 16 × 4 × 4, merged by flatten: 16 from conv2, 4 from pool, 4 from pool. "
        "The 400 is axis 1 of the parameter fc.weight. RuntimeError: mat1 and mat2"
    )


CASES = {
    "cat": (
        lambda x: torch.cat([torch.nn.functional.max_pool1d(x, 2).relu(), x], 1),
        "may differ only on axis 1, but on axis 2 they have 2 and 4. The 2 comes from max_pool1d. "
        "The 4 is axis 2 of the input x.",
    ),
    "broadcast": (lambda x: x + x.transpose(1, 2), "4 meets 3. The 4 is axis 2 of the input x. The 3 is axis 1 of"),
    "channels": (
        lambda x: torch.nn.functional.conv1d(x.repeat(1, 2, 1)[:, :5], torch.ones(1, 2, 1)),
        "It takes 2 channels, but its input (2, 5, 4) has 5 on axis 1. "
        "The 5 comes from getitem. The 2 comes from ones.",
    ),
    "view": (lambda x: x.view(-1, 5), "has 24 elements, but the shape (-1, 5) needs a multiple of 5. The 2 is axis 0"),
    "matmul": (lambda x: x @ x, "has 4 columns on the left, and 3 rows on the right."),
    "dtype": (
        lambda x: x.double().relu() @ torch.ones(4, 4),
        "The float64 comes from double. The float32 comes from ones.",
    ),
    "index": (lambda x: torch.nn.Embedding(3, 2)(torch.tensor([3])), "given the index 3, but has only 3 rows"),
    "state": (
        lambda x: torch.nn.GRU(4, 5)(x, torch.zeros(1, 2, 5)),
        "With batch_first=False, the batch size is 3 on axis 1 of its input (2, 3, 4), but 2 in its state",
    ),
    # The sizes agree here, so no clash may be claimed.
    "strides": (lambda x: x.transpose(0, 1).view(-1), "fails in view. It is given (3, 2, 4) from transpose. Runtime"),
    "python": (lambda x: x.relu().shape[7], "fails in <lambda>. IndexError"),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_said(torch, case):
    function, expected = CASES[case]
    assert expected in said_of(written_for(torch, function), torch.randn(2, 3, 4))


def test_an_error_that_the_model_catches_is_not_blamed_for_a_later_one(torch):
    layer = torch.nn.Linear(9, 2)

    def forward(x):
        with pytest.raises(RuntimeError):
            layer(x)
        return x.view(5)

    assert said_of(forward, torch.randn(2, 3)).startswith("The forward pass fails in view.")
