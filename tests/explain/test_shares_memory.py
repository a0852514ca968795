import subprocess
import sys

import numpy as np
import pytest
from explain.libraries import import_pytorch
from hypothesis import given
from hypothesis import strategies as st

import tensorkit
from tensorkit.explain import shares_memory

CASES = {
    "x, x": True,
    "x, x[1]": True,
    "x[0], x[1]": False,
    "x[:, 0], x[1]": True,
    "x[:, ::2], x[:, 1::2]": False,
    "x, x.t()": True,
    "x, x.t().reshape(-1)": False,
    "x, x.clone()": False,
    "x, x.detach()": True,
    "x, x[x > 3]": False,
    "x[1, 2], x[:, 2]": True,
    "x, x[:0]": False,
    "x[:0], x[:0]": False,
    "torch.zeros(0), torch.zeros(0)": False,
    "x[0].expand(5, 4), x[1]": False,
    "x[0].expand(5, 4), x[0, 3]": True,
    "x, x.numpy()": True,
    "x[0], x.numpy()[::-1][0]": False,
    "x[2], x.numpy()[::-1][0]": True,
    "x[0, 1], x.numpy().view('uint8')[0, 15:16]": True,
    "x[0, 1], x.numpy().view('uint8')[0, 16:]": False,
    "x, torch.from_numpy(x.numpy()[1:])": True,
}


@pytest.mark.parametrize(("pair", "expected"), CASES.items())
def test_known_pairs(torch, pair, expected):
    a, b = eval(pair, {"x": torch.arange(12).reshape(3, 4), "torch": torch})
    assert shares_memory(a, b) is expected
    assert shares_memory(b, a) is expected


slices = st.builds(slice, st.integers(0, 6), st.integers(0, 7), st.integers(1, 3))


@given(first=st.tuples(slices, slices), second=st.tuples(slices, slices))
def test_it_agrees_with_writing_to_one_and_reading_the_other(torch, first, second):
    x = torch.zeros(6, 6)
    a, b = x[first], x.t()[second]
    a.fill_(1)
    assert shares_memory(a, b) == bool(b.any())


def test_sharing_holds_between_tensorkit_and_pytorch():
    array = np.arange(6)
    ours, theirs = tensorkit.from_numpy(array), import_pytorch().from_numpy(array)
    assert shares_memory(ours[:3], theirs[2:])
    assert not shares_memory(ours[:3], theirs[3:])


def test_other_values_are_refused_by_name(torch):
    with pytest.raises(TypeError, match="the second argument is a list"):
        shares_memory(torch.ones(2), [1, 2])
    with pytest.raises(TypeError, match=r"the first argument is a NumPy scalar \(float64\)"):
        shares_memory(np.ones(2)[0], torch.ones(2))


def test_tensors_without_plain_memory_are_refused():
    pytorch = import_pytorch()
    for odd in (pytorch.eye(2).to_sparse(), pytorch.ones(2, device="meta")):
        with pytest.raises(TypeError, match="ordinary dense tensor"):
            shares_memory(odd, odd)


def test_the_facts_and_checks_need_neither_jupyter_nor_pytorch():
    code = "import sys, tensorkit.explain.memory.text, tensorkit.course; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"torch", "IPython", "anywidget", "tensorkit_widgets"} & set(loaded)
