"""Short draws come from words that were fetched ahead. Nothing may show that."""

import copy
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tensorkit

DRAWS = [
    lambda torch, n, g: torch.rand(n, generator=g),
    lambda torch, n, g: torch.rand(n, generator=g, dtype=torch.float64),
    lambda torch, n, g: torch.randn(n, generator=g),
    lambda torch, n, g: torch.randn(n, generator=g, dtype=torch.float64),
    lambda torch, n, g: torch.empty(n).normal_(1, 0.1, generator=g),
    lambda torch, n, g: torch.empty(n).uniform_(-1, 1, generator=g),
    lambda torch, n, g: torch.randint(10, (n,), generator=g),
    lambda torch, n, g: torch.randint(2**40, (n,), generator=g),
    lambda torch, n, g: torch.randperm(n, generator=g),
]


def test_mixed_draws_and_the_state_between_them_are_pytorchs():
    torch = pytest.importorskip("torch")
    ours, theirs = (each.Generator().manual_seed(3) for each in (tensorkit, torch))
    choices = random.Random(0)
    for step in range(600):
        draw, count = choices.choice(DRAWS), choices.choice([0, 1, 3, 16, 35, 128, 255, 257, 496, 497, 513, 700])
        np.testing.assert_allclose(draw(tensorkit, count, ours).numpy(), draw(torch, count, theirs).numpy(), atol=1e-5)
        if step % 97 == 0:
            twister = slice(0, 5016)
            assert ours.get_state()[twister].tolist() == theirs.get_state()[twister].tolist()


@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g)), lambda g: tensorkit.Generator().set_state(g.get_state())],
)
def test_a_duplicate_made_in_the_middle_of_a_batch_carries_on_alike(duplicate):
    generator, untouched = (tensorkit.Generator().manual_seed(1) for _ in range(2))
    for each in generator, untouched:
        tensorkit.randn(35, generator=each)
    first, second, third = (
        tensorkit.randn(40, generator=each) for each in (duplicate(generator), generator, untouched)
    )
    assert first.tolist() == second.tolist() == third.tolist()


def test_threads_share_out_the_stream():
    generator = tensorkit.Generator().manual_seed(1)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda _: tensorkit.rand(50, generator=generator), range(2000)))
    whole = tensorkit.rand(100_000, generator=generator.manual_seed(1))
    assert tensorkit.cat(parts).sort().values.equal(whole.sort().values)
