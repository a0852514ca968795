"""Wherever CuPy differs from NumPy, tensorkit still gives PyTorch's answer, and the imitation differs likewise."""

import numpy as np
import pytest

import tensorkit as torch


def on_gpu(values, dtype=None):
    return torch.tensor(values, dtype=dtype, device="cuda")


@pytest.mark.parametrize(
    "code",
    [
        "x[[3]]",
        "x[i] = 1",
        "x.take(i)",
        "x.gather(0, i)",
        "x.index_select(0, i)",
        "x.scatter(0, i, 1)",
        "x.index_add(0, i, x[:1])",
    ],
)
def test_an_index_out_of_range_does_not_wrap_round(code, gpu):
    with pytest.raises((IndexError, RuntimeError), match="index 3 is out of bounds"):
        exec(code, {"x": on_gpu([1.0, 2.0, 3.0]), "i": on_gpu([3])})


def test_an_overlap_that_is_not_refused_reads_the_old_values(gpu):
    x = torch.arange(2_000_000, device="cuda")[::2]
    expected = x.clone()[:-1]
    x[1:] = x[:-1]
    assert torch.equal(x[1:], expected)


def test_one_of_the_writes_to_a_repeated_index_wins(gpu):
    x = on_gpu([0, 0])
    x[[1, 1]] = on_gpu([5, 7])
    assert x.tolist() in ([0, 5], [0, 7])


@pytest.mark.parametrize("function", [torch.linalg.inv, torch.linalg.cholesky, lambda a: torch.linalg.solve(a, a)])
def test_an_unfit_matrix_raises_rather_than_giving_numbers(function, gpu):
    with pytest.raises(torch.linalg.LinAlgError):
        function(on_gpu([[0.0, 0.0], [0.0, -1.0]]))


def test_a_result_follows_its_inputs_layout(gpu):
    assert (torch.ones(2, 3, device="cuda").t() + 1).stride() == (1, 3)


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.int16, torch.bfloat16])
def test_adding_at_repeated_indices_works_in_small_dtypes(dtype, gpu):
    totals = on_gpu([0, 0], dtype).index_add(0, on_gpu([1, 1]), on_gpu([1, 1], dtype))
    assert totals.tolist() == [0, 1 if dtype is torch.bool else 2]


def test_integers_follow_pytorchs_rules(gpu):
    with pytest.raises(RuntimeError, match="negative integer powers"):
        on_gpu([2]) ** -1
    assert (on_gpu([1, -1, 2]) ** on_gpu([-1])).tolist() == [1, -1, 0]
    assert (on_gpu([200], torch.uint8) + 300).tolist() == [244]
    assert on_gpu([200, 200], torch.uint8).sum().dtype is torch.int64
    assert on_gpu([2**60 + 1]).floor().tolist() == [2**60 + 1]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("a + np.ones(3)", TypeError),
        ("np.ones(3) + a", TypeError),
        ("a * np.array(2.0)", TypeError),
        ("np.asarray(a)", TypeError),
        ("np.sin(a)", TypeError),
        ("a[:2] = [3, 4]", ValueError),
        ("a[:] = np.ones(3)", ValueError),
        ("a[1:] = a[:-1]", NotImplementedError),
        ("a.sum(where=a > 0)", TypeError),
        ("a.max(initial=0)", TypeError),
        ("cupy.maximum.reduce(a)", AttributeError),
        ("cupy.add.at(a.astype('uint8'), np.array([0]), 1)", TypeError),
        ("cupy.errstate", AttributeError),
        ("a.flags.writeable", AttributeError),
        ("a.ctypes", AttributeError),
    ],
)
def test_the_imitation_refuses_what_cupy_refuses(code, error, simulated):
    with pytest.raises(error):
        exec(code, {"np": np, "cupy": simulated.cupy, "a": simulated.cupy.arange(3.0)})


def test_the_imitation_has_cupys_quiet_surprises(simulated):
    cupy = simulated.cupy
    a = cupy.arange(3.0)
    with simulated.open_bus():
        assert a[np.array([4])].tolist() == [1.0]
    assert type(a[0]) is type(a.sum()) is type(a * np.float32(2)) is type(a)
    assert (cupy.ones((2, 3)).transpose() + 1).flags.c_contiguous
