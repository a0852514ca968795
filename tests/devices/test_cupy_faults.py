"""Where CuPy 14.0 fails or gives a wrong answer, the simulated GPU does too, and tensorkit still gives PyTorch's."""

import math

import numpy as np
import pytest
from oracle import pytorch

import tensorkit as torch
from tensorkit.devices.gpu.imitation import bus

inf, nan = math.inf, math.nan
FLOATS = ["float16", "bfloat16", "float32", "float64"]
INTEGERS = ["uint8", "int8", "int16", "int32", "int64"]


def assert_as_on_pytorchs_cpu(code, dtype="float32"):
    """`code` makes its tensors with `t`. Comparing text tells -0.0 from 0.0, and finds a nan equal to itself."""

    def run(library, device):
        def t(values, kind=dtype):
            return library.tensor(values, dtype=getattr(library, kind), device=device)

        def gradients(function, *inputs):
            leaves = [each.requires_grad_() for each in inputs]
            return library.autograd.grad(function(*leaves).sum(), leaves)

        names = {"torch": library, "F": library.nn.functional, "inf": inf, "nan": nan}
        found = eval(code, {**names, "t": t, "gradients": gradients, "i": t([1, 1, 0], "int64")})
        results = found if isinstance(found, tuple) else [found]
        assert {each.device.type for each in results} == {device}
        return [f"{each.dtype} {list(each.shape)} {each.tolist()}" for each in results]

    assert run(torch, "cuda") == run(pytorch(), "cpu")


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS])
@pytest.mark.parametrize(
    "code",
    [
        "t([5, 0]).index_add(0, i, t([1, 2, 3]))",
        "t([[5, 0], [1, 0]]).t()[0].scatter_add_(0, i, t([1, 2, 3]))",
        "t([5, 0]).index_put_((i,), t([1, 2, 3]), accumulate=True)",
        "t([5, 0, 1]).index_put((i > 0,), t([1, 2]), accumulate=True)",
        "t(5).scatter(0, i[2:], 1, reduce='add')",
    ],
)
def test_integers_accumulate(code, dtype, gpu):
    assert_as_on_pytorchs_cpu(code, dtype)


def test_negative_and_huge_integers_accumulate_exactly(gpu):
    assert_as_on_pytorchs_cpu("t([-5, 2**62]).index_add(0, i, t([1, -(2**63), 3]), alpha=-1)", "int64")


DIVIDENDS = "t([1, 1e9, 5, -5, 0, -0.0, -4, 7.5, inf, nan])[:, None]"
DIVISORS = "t([0.1, 7, -7, 2, inf, -inf, 0, nan])"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "code",
    [
        "{a} // {b}",
        "{a} % {b}",
        "{a} // 0.1, {a} % 7, 1e9 % {b}, 1 // {b}",
        "{a}.div({b}, rounding_mode='floor')",
        "{a}.floor_divide_(0.1), {a}.remainder_(7), {a}.div_(0.1, rounding_mode='floor')",
        "torch.remainder({a}, {b}, out=t([]))",
        "gradients(torch.remainder, t([1, 1e9, 5]), t([0.1, 7, inf]))",
    ],
)
def test_floats_divide_with_the_right_remainder(code, dtype, gpu):
    assert_as_on_pytorchs_cpu(code.format(a=DIVIDENDS, b=DIVISORS), dtype)


@pytest.mark.parametrize("dtype", [*INTEGERS[1:], *FLOATS])
def test_every_dtype_rounds_its_quotient_down(dtype, gpu):
    assert_as_on_pytorchs_cpu("t([7, -7])[:, None] // t([2, -2]), t([7, -7])[:, None] % t([2, -2])", dtype)


@pytest.mark.parametrize(
    ("rows", "dtype"),
    [
        ("[[1, 0], [0, 1], [1, 0]]", "bool"),
        ("[[100, 0], [-100, 0], [100, 0], [0, 5]]", "int8"),
        ("[[inf, 2], [inf, 1], [inf, 2], [0, 0]]", "float32"),
        ("[[1, 2]] * 500", "float16"),
    ],
)
@pytest.mark.parametrize("dim", [0, 1])
def test_unique_rows_and_columns(rows, dtype, dim, gpu):
    assert_as_on_pytorchs_cpu(f"t({rows}).unique(return_inverse=True, return_counts=True, dim={dim})", dtype)


@pytest.mark.parametrize(
    "code",
    [
        "i[:0].bincount(), i[:0].bincount(minlength=2), i[:0].bincount(t([]), 2)",
        "t([]).unique_consecutive(return_inverse=True, return_counts=True)",
        "t([]).unique(return_inverse=True, return_counts=True)",
        "gradients(lambda w: F.embedding(i[:0], w, scale_grad_by_freq=True), t([[1], [2]]))",
    ],
)
def test_counting_nothing(code, gpu):
    assert_as_on_pytorchs_cpu(code)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "code",
    [
        "t([1]).fill_(-0.0), t([1]).new_full((2,), -0.0), torch.full_like(t([1]), -0.0), t([[1]]).fill_diagonal_(-0.0)",
        "t(-0.0), t([-0.0]), t(-0.0).cpu().to(i.device), t([1]).fill_(t(-0.0).cpu())",
        "t([1]) * -0.0, t([1]) / -0.0, t([1]) * t(-0.0).cpu(), t([1]).where(i > 0, -0.0)",
        "t([1, 2, 3]).masked_fill(i > 0, -0.0), t([1, 2]).index_fill(0, i, -0.0), t([1, 2]).scatter(0, i, -0.0)",
        "t([nan, inf, -inf, 1]).nan_to_num(-0.0, -0.0, -0.0)",
    ],
)
def test_zero_keeps_its_sign(code, dtype, gpu):
    assert_as_on_pytorchs_cpu(code, dtype)


def test_a_storage_keeps_the_sign_of_zero(gpu):
    x = torch.ones(2, device="cuda")
    with pytest.warns(UserWarning, match="TypedStorage"):
        torch.errors.lines._said.clear()
        x.storage()[1] = -0.0
    assert str(x.tolist()) == "[1.0, -0.0]"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "code",
    [
        "{x} ** 0.5, {x} ** -0.5, {x}.pow_(0.5), torch.pow({x}, -0.5, out=t([]))",
        "{x} ** t([0.5] * 5), {x} ** 2, {x} ** 3, {x} ** -1, {x} ** -2, {x} ** 0",
        "gradients(lambda x: x**0.5, {x}) + gradients(lambda x: x**1.5, {x})",
        "t([2.675, -2.675, 0.285, 1.005, 0.5, inf]).round(decimals=2), t([2.675]).round_(decimals=2)",
        "t([250, 350, -1234.5]).round(decimals=-2), t([0.5, 1.5]).round(decimals=0)",
    ],
)
def test_roots_and_rounding(code, dtype, gpu):
    assert_as_on_pytorchs_cpu(code.format(x="t([-inf, -0.0, 0, 4, inf])"), dtype)


@pytest.mark.parametrize("batch", [(), (2,)])
@pytest.mark.parametrize(
    "code",
    [
        "inv(a)",
        "solve(a, a)",
        "solve(a, a, left=False)",
        "matrix_power(a, -2)",
        "cholesky(a)",
        "cholesky(a, upper=True)",
        "eigh(a * nan)",
        "eigvalsh(a * nan)",
    ],
)
def test_a_failed_decomposition_raises(code, batch, gpu):
    for library, device in (pytorch(), "cpu"), (torch, "cuda"):
        singular = library.ones(*batch, 3, 3, device=device)
        with pytest.raises(library.linalg.LinAlgError):
            eval(f"linalg.{code}", {"linalg": library.linalg, "a": singular, "nan": nan})


def test_an_inverse_that_overflows_is_no_failure(gpu):
    assert_as_on_pytorchs_cpu("torch.linalg.solve(t([[1e-30]]), t([1e30]))")


@pytest.mark.parametrize("code", ["x.sort()", "x.argsort()", "x.topk(1)", "x.median()", "x.unique()", "isin(x[:1], x)"])
def test_a_sort_that_runs_out_of_memory_says_so(code, simulated):
    x = torch.ones(1000, device="cuda")
    torch.cuda.simulate(capacity=torch.cuda.memory_allocated() + 1024)
    with pytest.raises(torch.cuda.OutOfMemoryError, match=r"CUDA out of memory\. Tried to allocate \d"):
        eval(code, {"x": x, "isin": torch.isin})


@pytest.mark.parametrize(
    ("code", "wrong"),
    [
        ("a([1.0]) // 0.1", "[10.0]"),
        ("a([1e9], 'float32') % 7", "[64.0]"),
        ("a([5.0]) % inf", "[nan]"),
        ("a([-inf]) ** 0.5", "[inf]"),
        ("cupy.round(a([2.675], 'float32'), 2) * 100", "[267.0]"),
        ("(x := a([1.0]), x.fill(-0.0))[0]", "[0.0]"),
        ("a(-0.0)", "0.0"),
        ("cupy.linalg.inv(a([[0.0]]))", "[[0.0]]"),
        ("cupy.add.at(a([1], 'int64'), a([0]), a([1]))", "TypeError"),
        ("cupy.bincount(a([], 'int64'))", "ValueError"),
        ("cupy.unique(a([[True]]), axis=0)", "NotImplementedError"),
    ],
)
def test_the_imitation_has_the_fault(code, wrong, simulated):
    cupy = simulated.cupy
    with bus.opened(), np.errstate(invalid="ignore"):
        try:
            found = eval(code, {"cupy": cupy, "a": lambda *args: cupy.asarray(np.array(*args)), "inf": inf}).tolist()
        except (TypeError, ValueError, NotImplementedError) as error:
            found = type(error).__name__
    assert str(found) == wrong
