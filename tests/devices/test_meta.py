"""The meta device, and choosing a device for a block."""

import copy
import threading
import tracemalloc

import pytest
from oracle import assert_agrees

import tensorkit as torch
import tensorkit_widgets as widgets
from tensorkit import explain, nn

SETUP = """
import copy
m, c = torch.ones(2, 3, device="meta"), torch.ones(2, 3)
w, i = torch.ones(2, 3, device="meta", requires_grad=True), torch.zeros(2, dtype=torch.int64, device="meta")
F = torch.nn.functional
"""
SAME_TEXT = """
m, m[0, 0], i, m > 0, w, w * 2, m.double(), m[:0], torch.nn.Parameter(m), f"{m.sum()}", m.untyped_storage()
m.is_meta, m.is_cuda, m.is_cpu, m.get_device(), m.type(), isinstance(m, torch.FloatTensor), c.t().to("meta").stride()
m.data_ptr(), m[1].data_ptr(), m.untyped_storage().nbytes(), m.resize_(5, 5).untyped_storage().nbytes()
m + c[0, 0], m[i], m[[0, 1]], m[c > 0], m.copy_(c), m.add_(m[0].clone())._version, m.half().sigmoid_(), i // i
m.sort(), m.max(1), m.split(2, 1), torch.linalg.svd(m).S, m.histc(4), m.quantile(0.5), copy.deepcopy(w)
m.repeat_interleave(i, 0, output_size=5), F.one_hot(i, 4), F.cross_entropy(m, i), F.binary_cross_entropy(m, m)
m.multinomial(2), m.multinomial(5, True), torch.normal(m, m), m.bernoulli(), torch.randperm(4, device="meta")
[torch.autograd.grad(y.sum(), w) for y in (w.prod(), w.cumprod(0), w[i], w + w + w, torch.cdist(w, w))]
torch.randn(10**6, 10**6, device="meta").t().reshape(-1), torch.zeros_like(m, device="cpu"), m.new_tensor([1])
"""
IN_A_BLOCK = """
torch.ones(1), torch.tensor([1]), torch.as_tensor(c), torch.arange(2), torch.tril_indices(2, 2), torch.randint(3, (2,))
torch.zeros_like(c), c.new_zeros(1), torch.Tensor([2]), torch.FloatTensor([2]), c[[0]], torch.ones(1, device="cpu")
torch.get_default_device(), torch.normal(0, 1, (2,)).device, torch.nn.BatchNorm1d(2).running_mean
"""


def runs_and_agrees(code):
    exec(code, {"torch": torch})  # Two errors would agree too.
    assert_agrees(code)


@pytest.mark.parametrize("code", SAME_TEXT.strip().splitlines())
def test_it_shows_what_pytorch_shows(code):
    runs_and_agrees(f"{SETUP}[str(each[:] if isinstance(each, tuple) else each) for each in [{code}]]")


@pytest.mark.parametrize("code", IN_A_BLOCK.strip().splitlines())
def test_a_block_reaches_the_factories_that_it_reaches_in_pytorch(code):
    runs_and_agrees(f"{SETUP}with torch.device('meta'):\n    text = str([{code}])\ntext")


@pytest.mark.parametrize(
    ("code", "error", "phrase"),
    [
        ("m.sum().item(); bool(m.sum()); int(i[0]); m[i[0]]; F.one_hot(i)", RuntimeError, r"item\(\) cannot be called"),
        ("m.tolist(); m.cpu(); c.copy_(m); m.numpy(force=True)", NotImplementedError, "Cannot copy out of meta"),
        ("m.numpy()", TypeError, "can't convert meta device type tensor"),
        ("m + c; c + m.sum(); c @ m.t(); c.add_(m); torch.cat([m, c])", RuntimeError, "not on the expected device"),
        ("m.nonzero(); m.unique(); m[m > 0]; i.bincount()", NotImplementedError, "shape depends on the values"),
        ("m.repeat_interleave(i, 0)", RuntimeError, "without output_size"),
        ("setattr(c, 'data', m)", RuntimeError, "incompatible tensor type"),
    ],
)
def test_whatever_needs_values_is_refused(code, error, phrase):
    exec(SETUP, names := {"torch": torch})
    for each in code.split("; "):
        with pytest.raises(error, match=phrase):
            eval(each, names)


def test_a_huge_model_trains_with_no_memory_and_draws_no_numbers():
    before = torch.get_rng_state()
    tracemalloc.start()
    try:
        with torch.device("meta"):
            model = nn.Sequential(nn.Embedding(50_000, 4096), nn.TransformerEncoderLayer(4096, 32, 16384))
            tokens = torch.randint(4096, (1024, 64))
        optimizer = torch.optim.AdamW(model.parameters())
        nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        twin = copy.deepcopy(model)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert all(each.grad.is_meta and each.grad.shape == each.shape for each in model.parameters())
    assert sum(each.numel() for each in twin.state_dict().values()) > 400e6
    assert peak < 2**24
    assert torch.equal(torch.get_rng_state(), before)


def test_blocks_nest_and_end_even_on_an_error():
    meta = torch.device("meta")
    with meta as entered:
        with pytest.raises(ZeroDivisionError), torch.device("cpu"):
            with meta:
                assert torch.ones(1).is_meta
            assert torch.ones(1).is_cpu
            raise ZeroDivisionError
        assert entered is meta
        assert torch.ones(1).is_meta
    assert torch.ones(1).is_cpu


def test_each_thread_has_its_own_default():
    seen = []

    def work():
        seen.append(torch.ones(1).device.type)
        torch.set_default_device("meta")
        seen.append(torch.ones(1).device.type)

    with torch.device("meta"):
        (thread := threading.Thread(target=work)).start()
        thread.join()
    assert (*seen, torch.ones(1).device.type) == ("cpu", "meta", "cpu")


def test_the_graph_is_drawn_with_shapes_and_no_values():
    w = torch.ones(2, 3, device="meta", requires_grad=True)
    with explain.record():
        loss = (w * w).sum()
        loss.backward()
    for text in repr(widgets.GraphView(loss)), repr(widgets.GraphView(w.exp().sum())):
        assert "unknown, shape (2, 3)" in text
        assert "On the meta device" in text


def test_a_trace_says_why_it_draws_nothing():
    (step,) = explain.trace("y = x * 2", {"x": torch.ones(2, device="meta")}).steps
    assert step.reason == "y is now a tensor on the meta device, which has no memory to draw."


def test_pictures_of_memory_say_why_they_cannot_draw_it():
    x = torch.ones(2, 3, device="meta")
    for draw in (
        lambda: widgets.MemoryView(x=x),
        lambda: widgets.StrideExplorer(x),
        lambda: widgets.BroadcastView(x, 2),
        lambda: widgets.PromotionView("+", x, 2),
        lambda: widgets.DeviceView(model=nn.Linear(3, 2, device="meta")),
    ):
        with pytest.raises(TypeError, match=r"on the meta device: it has the shape \(2, 3\)"):
            draw()
