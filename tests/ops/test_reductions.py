"""Long sums stay accurate, and operations with several results give fresh tensors with the right history."""

import math
import platform

import numpy as np
import pytest
from oracle import pytorch

import tensorkit as torch
from tensorkit.devices.summation import total

LONG_SUMS = [
    ((1_000_003,), (0,)),
    ((1_000_003, 2), (0,)),
    ((2, 1_000_003), (1,)),
    ((5000, 48), (0,)),
    ((5000, 48), (1,)),
    ((300, 500, 2), (1,)),
    ((35, 3, 28, 28), (0, 2, 3)),
    ((3, 40_000), (0,)),
]


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(("shape", "dims"), LONG_SUMS, ids=str)
def test_long_float32_sums_do_not_drift(shape, dims, transposed):
    values = np.random.default_rng(0).uniform(0.1, 0.11, shape).astype("float32", "F" if transposed else "C")
    for keepdim in (False, True):
        exact, found = values.sum(dims, "float64", keepdims=keepdim), torch.from_numpy(values).sum(dims, keepdim)
        assert found.shape == exact.shape
        np.testing.assert_allclose(found.numpy(), exact, rtol=4e-7)


def test_a_long_expanded_axis_does_not_drift():
    assert torch.full((3,), 0.1).expand(1_000_000, 3).sum().item() == pytest.approx(300_000, rel=1e-7)


@pytest.mark.parametrize("shape", [(2,), (128,), (8, 16), (1, 5), (40, 48), (3, 40, 9)], ids=str)
def test_a_sum_needs_no_copy_and_has_no_negative_zero(shape):
    for dim in range(len(shape)):
        found = total(np.full(shape, -0.0, "float32"), (dim,), keepdim=True)
        assert found.base is None
        assert found.flags.c_contiguous
        assert not np.signbit(found).any()


def test_a_sum_of_the_most_dims():
    assert torch.ones(*[1] * 63, 2000).sum(-1, keepdim=True).item() == 2000


def test_a_long_norm():
    assert torch.full((300, 1000), 0.1).norm().item() == pytest.approx(math.sqrt(3000), rel=1e-6)


def test_only_the_values_of_unique_have_a_history():
    values, inverse, counts = torch.tensor([3.0, 1.0, 3.0], requires_grad=True).unique(True, True, True)
    assert (values.tolist(), inverse.tolist(), counts.tolist()) == ([1, 3], [1, 0, 1], [1, 2])
    assert [each.requires_grad for each in (values, inverse, counts)] == [True, False, False]
    with pytest.raises(NotImplementedError, match="derivative for 'unique'"):
        values.sum().backward()


def test_sizes_that_depend_on_values_are_not_remembered():
    assert [torch.tensor(each).unique().shape for each in ([1, 1], [1, 2])] == [(1,), (2,)]
    assert [torch.tensor(each).bincount().tolist() for each in ([0, 0], [0, 2])] == [[2], [1, 0, 1]]
    with pytest.raises(RuntimeError, match="non-negative"):
        torch.tensor([0, -1]).bincount()


def test_one_einsum_equation_serves_any_shapes_and_strides():
    for rows, inner in (2, 3), (3, 3), (3, 1):
        a, b = torch.arange(rows * inner).view(rows, inner), torch.arange(inner * 3).view(inner, 3)
        for left in a, a.t().contiguous().t():
            assert torch.einsum("ij,jk->ik", left, b).tolist() == (a @ b).tolist()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="PyTorch's order differs")
@pytest.mark.parametrize("count", [600, 4400])
def test_the_last_digit_of_a_loss_over_many_examples(count):
    def loss(library, seed):
        library.manual_seed(seed)
        return library.nn.functional.nll_loss(library.rand(count, 3), library.randint(3, (count,))).item()

    assert [loss(torch, seed) for seed in range(20)] == [loss(pytorch(), seed) for seed in range(20)]
