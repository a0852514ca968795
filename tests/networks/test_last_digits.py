"""Sums and losses agree with PyTorch to the last digit, which is what `print(loss.item())` shows."""

import platform

import numpy as np
import pytest
from oracle import pytorch

import tensorkit

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="PyTorch's order differs")

SHAPES = [(3,), (7,), (40,), (2000,), (32768,), (300, 2), (300, 5), (64, 33), (17, 100), (3, 40, 9), (5, 1, 20)]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_sums_and_means(shape, dtype):
    values = np.random.default_rng(0).normal(size=shape).astype(dtype)
    ours, theirs = tensorkit.tensor(values), pytorch().tensor(values)
    for dim in (None, *range(len(shape))):
        assert ours.sum(dim).tolist() == theirs.sum(dim).tolist()
        assert ours.mean(dim, keepdim=True).tolist() == theirs.mean(dim, keepdim=True).tolist()


@pytest.mark.parametrize("count", [5, 16, 37, 300])
@pytest.mark.parametrize("name", ["mse_loss", "l1_loss", "nll_loss"])
def test_losses(name, count):
    def loss(torch, seed):
        torch.manual_seed(seed)
        target = torch.randint(3, (count,)) if name == "nll_loss" else torch.rand(count, 3)
        return getattr(torch.nn.functional, name)(torch.rand(count, 3), target).item()

    assert [loss(tensorkit, seed) for seed in range(10)] == [loss(pytorch(), seed) for seed in range(10)]
