"""New tensors, random draws and rearrangements, at the sizes where they change their way of computing."""

import gc
import pickle
import weakref

import pytest
from oracle import pytorch

import tensorkit as torch
from tensorkit.core.op import plans
from tensorkit.nn import functional as F

DRAWS = [
    "randn(1), randn(4), randn(0), randn(15), randn(2)",
    "randn(16), randn(5, 7), randn(31, dtype=float64), randn(131_075)",
    "randn_like(empty(5, 7).t()), empty(6, 8)[:, ::2].normal_(3, 0.1), randn(1)",
    "empty(35).normal_(0, 0.1), empty(35).normal_(2)",
    "rand(9), empty(4, 5).t().uniform_(-2, 3), empty(9, dtype=float64).uniform_(1, 5)",
    "randint(-5, 5, (9,)), randint(2**40, (3,)), empty(4, dtype=int64).random_(), randperm(9)",
    "bernoulli(rand(4, 5)), empty(4, 5).t().bernoulli_(rand(4)), multinomial(rand(3, 4), 5, True)",
    "poisson(rand(4, 5).t() * 9), poisson(rand(200, dtype=float64) * 300), poisson(tensor([0, 10, 1e6])), rand(1)",
    "normal(rand(4, 5), rand(5)), normal(rand(20), 2.0), normal(1.0, rand(3))",
]
ARRANGEMENTS = [
    *(f"{name}_indices({sizes})" for name in ("tril", "triu") for sizes in ("3, 5, 1", "5, 3, -2", "2, 2, 9", "0, 3")),
    *(f"diag_embed(arange(6).view(2, 3), {offset})" for offset in (-4, -1, 0, 2)),
    *(f"isin(arange({count}), arange(0, {count}, 3), invert=True)" for count in (9, 900)),
    *(f"eye({sizes})" for sizes in ("2, 5", "5, 2", "3, 0")),
    "arange(12).view(3, 4).t().roll((1, -7, 2), (0, 1, 0))",
    "searchsorted(arange(24).view(2, 3, 4), arange(0, 24, 2).view(2, 3, 2), right=True)",
]


@pytest.mark.parametrize("code", DRAWS)
def test_draws_follow_pytorchs_stream(code):
    results = []
    for library in (torch, pytorch()):
        library.manual_seed(3)
        results.append([each.numpy() for each in eval(f"{code}, rand(1)", dict(vars(library)))])
    for ours, theirs in zip(*results, strict=True):
        torch.testing.assert_close(ours, theirs, rtol=1e-12 if ours.dtype == "int64" else 1e-5, atol=1e-5)


@pytest.mark.parametrize("code", ARRANGEMENTS)
def test_arrangements_agree_with_pytorch(code):
    ours, theirs = (eval(code, dict(vars(library))) for library in (torch, pytorch()))
    assert (ours.shape, ours.tolist()) == (tuple(theirs.shape), theirs.tolist())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_rounding_never_takes_a_uniform_to_its_end(dtype):
    assert torch.rand(50_000, dtype=dtype, generator=torch.Generator()).max() < 1


def test_neither_a_plan_nor_a_graph_keeps_a_generator_alive():
    generator = torch.Generator()
    torch.randn(3, generator=generator)
    redrawn = (torch.ones(3, requires_grad=True) * 2).uniform_(generator=generator)
    reference = weakref.ref(generator)
    del generator
    gc.collect()
    assert reference() is None
    redrawn.sum().backward()


def test_a_generator_does_not_inherit_the_stream_of_one_that_is_gone():
    draws = [torch.rand(2, generator=torch.Generator().manual_seed(seed % 2)).tolist() for seed in range(6)]
    assert draws[0] != draws[1]
    assert draws == draws[:2] * 3


def test_a_pickled_generator_carries_on_with_its_spare_normal():
    generator = torch.Generator().manual_seed(1)
    torch.randn(3, generator=generator)
    twin = pickle.loads(pickle.dumps(generator))
    assert torch.equal(torch.randn(4, generator=twin), torch.randn(4, generator=generator))


def test_a_refused_call_draws_nothing():
    before = torch.get_rng_state()
    with pytest.raises(RuntimeError, match="require gradients"):
        torch.randint(5, (3,), requires_grad=True)
    with pytest.raises(RuntimeError, match="leaf"):
        torch.ones(3, requires_grad=True).normal_()
    with pytest.raises(RuntimeError, match="probability"):
        torch.bernoulli(torch.tensor([0.5, 2.0]))
    assert torch.equal(torch.get_rng_state(), before)


def test_numbers_that_vary_need_no_new_plans():
    def call_with(number):
        torch.full((3,), number), torch.linspace(0, number, 4), torch.empty(3).uniform_(0, number)
        torch.normal(0, number, (3,)), F.dropout(torch.ones(3), number)

    call_with(0.25)
    misses = plans.misses
    call_with(0.75)
    assert plans.misses == misses
