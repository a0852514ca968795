"""Element-wise operations where they choose a way to compute: long arrays, `out=`, and numbers that vary."""

import math

import numpy as np
import pytest
from oracle import pytorch

import tensorkit as torch
from tensorkit.core.op import plans
from tensorkit.nn import functional as F


def test_erf_in_float32_is_within_one_unit_in_the_last_place():
    sizes = np.concatenate([np.linspace(0, 5, 100_001), np.geomspace(1e-30, 1e30, 20_000)])
    values = np.concatenate([sizes, -sizes]).astype("float32")
    exact = np.array([math.erf(each) for each in values.tolist()])
    error = abs(torch.tensor(values).erf().numpy() - exact)
    assert (error <= np.spacing(abs(exact).astype("float32"))).all()


def test_erf_of_special_values():
    assert str(torch.tensor([0.0, -0.0, math.inf, -math.inf, math.nan]).erf().tolist()) == "[0.0, -0.0, 1.0, -1.0, nan]"
    assert torch.tensor(0.3, dtype=torch.float64).erf().item() == math.erf(0.3)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int8", "bool"])
@pytest.mark.parametrize("choices", ["a, b", "zero, b", "a, zero", "a[0], b[:, :1]", "a.T.T, b[0, 0]", "zero, b[0, 0]"])
def test_where_with_a_long_mask_passes_every_bit_through(choices, dtype):
    random = np.random.default_rng(0)
    pool = [0.0, -0.0, 1.5, math.inf, math.nan] if "float" in dtype else [0, 1, -3]
    a, b = random.choice(pool, (2, 40, 50)).astype(dtype)
    mask = random.random((40, 50)) < 0.5
    chosen, other = eval(choices, {"a": a, "b": b, "zero": np.zeros((), dtype)})
    result = torch.where(torch.tensor(mask), torch.tensor(chosen), torch.tensor(other))
    assert result.numpy().tobytes() == np.where(mask, chosen, other).tobytes()


@pytest.mark.parametrize(
    "code",
    [
        *("x.exp()", "x.abs().log()", "x.sin()", "x.cos()", "x.relu()", "F.gelu(x)", "F.gelu(x, approximate='tanh')"),
        *("x.softmax(-1)", "x.log_softmax(2)", "x.softmax(1)", "x.transpose(0, 2).softmax(-1)", "F.leaky_relu(x)"),
        "x.masked_fill(x > 2, -math.inf).softmax(-1)",
    ],
)
def test_long_arrays_agree_with_pytorch(code):
    values = np.random.default_rng(0).normal(size=(30, 40, 10)).astype("float32")

    def run(library):
        x = library.tensor(values, requires_grad=True)
        result = eval(code, {"x": x, "F": library.nn.functional, "math": math})
        result.backward(library.tensor(values[::-1].copy()).view(result.shape))
        return result.stride(), result.detach().numpy(), x.grad.numpy()

    for ours, theirs in zip(run(torch), run(pytorch()), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=5e-6)


def test_out_counts_as_a_write():
    x, out = torch.tensor([1.0, 4.0]), torch.zeros(4)
    torch.sqrt(x, out=out[::2])
    assert (out.tolist(), out._version) == ([1, 0, 2, 0], 1)


@pytest.mark.parametrize("code", ["torch.where(x > 0, x, 300)", "x.clamp(max=300)", "x.clamp_(-300, 0)"])
def test_a_number_that_is_selected_has_to_fit_on_every_call(code):
    names = {"torch": torch, "x": torch.ones(2, dtype=torch.int8)}
    eval(code.replace("300", "100"), names)
    with pytest.raises(RuntimeError, match="without overflow"):
        eval(code, names)


@pytest.mark.parametrize("name", ["SGD", "Adam", "AdamW", "RMSprop", "Adagrad", "Adadelta"])
def test_a_learning_rate_that_changes_needs_no_new_plan(name):
    w = torch.ones(3, requires_grad=True)
    optimizer = getattr(torch.optim, name)([w], weight_decay=0.1)
    plans_made = []
    for step in range(1, 6):
        optimizer.param_groups[0]["lr"] = 0.1 / step
        optimizer.zero_grad()
        F.leaky_relu(w, 0.1 / step).sum().backward()
        optimizer.step()
        plans_made.append(plans.misses)
    assert plans_made[1] == plans_made[-1]


def test_a_logical_write_through_a_view_stops_the_gradient_there():
    w = torch.ones(3, requires_grad=True)
    y = w * 2
    y[:1].logical_not_()
    y.sum().backward()
    assert w.grad.tolist() == [0, 2, 2]
