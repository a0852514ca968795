"""When memory is taken, shared and freed."""

import subprocess
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
from oracle import pytorch

import tensorkit as torch


def test_a_storage_goes_with_its_last_user():
    base = torch.zeros(4, 4)
    storage, row, array = weakref.ref(base.untyped_storage()), base[0].detach(), base[1].numpy()
    memory = weakref.ref(base._array)
    del base
    assert storage() is row.untyped_storage()
    del row
    assert storage() is None
    assert memory() is not None
    del array
    assert memory() is None


def test_a_storage_forgets_views_that_are_gone():
    base = torch.zeros(4)
    for _ in range(1000):
        base[0]
    assert len(base.untyped_storage()._readers) < 100


def test_every_kind_of_view_follows_a_resize():
    base = torch.arange(4.0)
    views = [base[1:], base.detach(), base.data, base.view(2, 2).t(), base.view(torch.int32)]
    base.resize_(1000).zero_()
    assert not any(each.any() for each in views)


@pytest.mark.parametrize(
    ("code", "temporaries"), [("y += x", 0), ("torch.add(x, y, out=y)", 0), ("y[:] = x + y", 1), ("y[[0, 1]] = 2", 0)]
)
def test_which_writes_need_a_temporary(code, temporaries):
    names = {"torch": torch, "x": torch.ones(10**6), "y": torch.ones(10**6)}
    tracemalloc.start()
    try:
        exec(code, names)
        assert round(tracemalloc.get_traced_memory()[1] / 4e6) == temporaries
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore:TypedStorage")
def test_a_typed_storage_reads_and_writes_elements():
    x = torch.tensor([[1, 2], [3, 4]])
    x.t().storage()[1] = 7
    assert (
        repr(x[1].storage()) == " 1\n 7\n 3\n 4\n[torch.storage.TypedStorage(dtype=torch.int64, device=cpu) of size 4]"
    )


def test_arange_rounds_as_pytorch_does_on_x86():
    assert f"{torch.arange(-1, 1, 0.1)[10]:.4e}" == "-2.9802e-09"


def test_dlpack_shares_with_pytorch_both_ways():
    ours, theirs = torch.zeros(2, 3), pytorch().zeros(2)
    pytorch().from_dlpack(ours.t())[2, 0] = 5
    torch.from_dlpack(theirs)[1] = 7
    assert (ours[0].tolist(), theirs.tolist()) == ([0, 0, 5], [0, 7])


def test_a_random_state_passes_to_pytorch_and_back():
    theirs = pytorch().Generator()
    ours = torch.Generator().manual_seed(3)
    torch.randn(5, generator=ours)
    theirs.set_state(pytorch().from_numpy(ours.get_state().numpy()))
    assert torch.randn(3, generator=ours).tolist() == pytest.approx(pytorch().randn(3, generator=theirs).tolist())
    copy = torch.Generator().set_state(torch.from_numpy(theirs.get_state().numpy()))
    assert torch.rand(3, generator=copy).tolist() == pytorch().rand(3, generator=theirs).tolist()


def test_matplotlib_plots_a_tensor_as_it_stands():
    from matplotlib.figure import Figure

    x, axes = torch.linspace(0, 1, 5), Figure().subplots()
    (line,) = axes.plot(x, x**2)
    axes.scatter(x, x, c=x), axes.bar(torch.arange(5), x), axes.hist(x), axes.imshow(torch.eye(3))
    np.testing.assert_allclose(line.get_xydata()[:, 1], [0, 0.0625, 0.25, 0.5625, 1])


def test_importing_loads_numpy_and_little_else():
    code = "import sys, tensorkit; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout.split()
    )
    assert "numpy" in loaded
    assert not loaded & {"torch", "cupy", "IPython", "matplotlib", "ml_dtypes", "numpy.random", "tensorkit.explain"}


@pytest.mark.parametrize(
    "code", ["arange(3_000_001)", "arange(-3, 3, 2e-6)", "linspace(-1, 2, 3_000_001)", "logspace(0, 1, 3_000_001)"]
)
def test_a_long_range_needs_little_more_than_its_own_memory(code):
    tracemalloc.start()
    try:
        values = eval(code, vars(torch))
        assert tracemalloc.get_traced_memory()[1] < 2 * values.nbytes
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(values.numpy(), eval(code, vars(pytorch())).numpy(), rtol=1e-6, atol=3e-7)
