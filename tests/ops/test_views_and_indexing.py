"""Indexing in a loop must not fill the caches, and its quicker ways must give the same answers."""

import numpy as np
import pytest

import tensorkit as torch
from tensorkit.core.basic_ops import SliceBackward0
from tensorkit.core.metadata import describe
from tensorkit.core.op import plans


def cache_misses():
    return [plans.misses, *(each.cache_info().misses for each in (describe, SliceBackward0.__new__))]


@pytest.mark.parametrize(
    "code",
    [
        "x[i]",
        "x[i, 1]",
        "x[i : i + 4, ::2]",
        "x.narrow(0, i, 4)",
        "x.as_strided((2,), (1,), i)",
        "x[i] = i",
        "x[i : i + 4] = x[-4:]",
        "x[torch.tensor([i, 0])]",
        "w[i].sum().backward()",
        "w[i : i + 4].sum().backward()",
    ],
)
def test_a_new_index_needs_no_new_plan(code):
    names = {"torch": torch, "x": torch.zeros(100, 3), "w": torch.zeros(100, 3, requires_grad=True)}
    for i in (1, 2):  # The second backward pass adds to `.grad`.
        exec(code, {**names, "i": i})
    before = cache_misses()
    for i in range(3, 90):
        exec(code, {**names, "i": i})
    assert cache_misses() == before


@pytest.mark.parametrize("cut", [list, lambda x: x.split(2)], ids=["iterate", "split"])
def test_many_pieces_share_one_plan(cut):
    x = torch.arange(5001)
    before = cache_misses()
    pieces = cut(x)
    assert max(np.subtract(cache_misses(), before)) < 6
    assert pieces[-1].item() == 5000


@pytest.mark.parametrize("size", [3, 500])
@pytest.mark.parametrize(
    "code",
    [
        "x[index] = 1",
        "x[index] = values",
        "x.index_put_((index,), values, accumulate=True)",
        "x.index_add_(0, index, values)",
        "x.scatter_add_(0, index, values)",
    ],
)
def test_a_bad_index_at_the_end_leaves_everything_unwritten(code, size):
    x, index = torch.zeros(4), torch.tensor([1] * size + [4])
    with pytest.raises((IndexError, RuntimeError), match="index 4 is out of bounds for dimension 0 with size 4"):
        exec(code, {"x": x, "index": index, "values": torch.ones(size + 1)})
    assert (x.tolist(), x._version) == ([0, 0, 0, 0], 0)


@pytest.mark.parametrize("count", [3, 200])
@pytest.mark.parametrize(
    "read",
    [
        lambda w, index: w[:, index],
        lambda w, index: w[:, index - 5],
        lambda w, index: w.index_select(1, index),
        lambda w, index: w.gather(1, index.expand(4, -1)),
    ],
    ids=["subscript", "negative", "index_select", "gather"],
)
def test_repeated_indices_add_up_their_gradients(read, count):
    index, w = torch.arange(count) ** 2 % 5, torch.zeros(4, 5, requires_grad=True)
    upstream = torch.arange(4.0 * count).view(4, count)
    read(w, index).backward(upstream)
    assert w.grad.tolist() == (upstream.numpy() @ np.eye(5)[index.numpy()]).tolist()
