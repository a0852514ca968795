"""Sums and losses agree with PyTorch to the last digit, which is what `print(loss.item())` shows."""

import math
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


@pytest.mark.parametrize("exponent", [2, 3, -1, -2, -0.5])
def test_everyday_powers(exponent):
    values = np.random.default_rng(0).uniform(0.1, 9, 500).astype("float32")
    assert (tensorkit.tensor(values) ** exponent).tolist() == (pytorch().tensor(values) ** exponent).tolist()


def test_exponentials_and_other_powers_are_the_nearest_float32():
    x = tensorkit.arange(1.0, 30.0)
    assert str(x.exp()[11]) == "tensor(162754.7969)"
    assert x.exp().tolist() == [np.float32(math.exp(each)) for each in x.tolist()]
    assert (x**1.5).tolist() == [np.float32(each**1.5) for each in x.tolist()]
    assert (1.5**x).tolist() == [np.float32(1.5**each) for each in x.tolist()]


def test_the_gradient_of_binary_cross_entropy():
    def gradient(torch):
        torch.manual_seed(0)
        chances = torch.rand(300, requires_grad=True)
        torch.nn.functional.binary_cross_entropy(chances, torch.rand(300).round()).backward()
        return chances.grad.tolist()

    assert gradient(tensorkit) == gradient(pytorch())


def test_batch_norm_of_images():
    def normalized(torch):
        torch.manual_seed(0)
        return torch.nn.BatchNorm2d(3)(torch.rand(4, 3, 4, 4) * 20 + 5).tolist()

    assert normalized(tensorkit) == normalized(pytorch())
