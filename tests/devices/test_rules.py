"""Mixing devices, memory, random numbers, and what is said when there is no GPU."""

import doctest
import io
import subprocess
import sys
import types

import pytest

import tensorkit as torch
from tensorkit import nn, observer
from tensorkit.devices.gpu import nvidia


def test_the_error_says_which_operand_is_where(gpu):
    with pytest.raises(RuntimeError) as caught:
        torch.ones(2, 3, device="cuda") + torch.ones(3)
    assert "operand 1, of shape [2, 3], is on cuda:0" in str(caught.value)
    assert "operand 2, of shape [3], is on cpu\nMove one" in str(caught.value)


@pytest.mark.parametrize(
    "code",
    [
        "c.add_(g[0])",
        "c[0].add_(g[0])",
        "g.add_(c)",
        "torch.add(g, g, out=c)",
        "torch.sum(g, out=c[0])",
        "g[[0, 1]] = c",
        "g.masked_fill(c > 0, 1)",
        "torch.stack([g, c])",
    ],
)
def test_mixing_is_refused_and_changes_nothing(code, gpu):
    c, g = torch.ones(2), torch.ones(2, device="cuda")
    with pytest.raises(RuntimeError, match="on the same device"):
        exec(code, {"torch": torch, "c": c, "g": g})
    assert (c.tolist(), g.tolist(), c._version, g._version) == ([1, 1], [1, 1], 0, 0)


def test_gradients_find_their_way_back_to_the_cpu(gpu):
    scale, row = torch.tensor(2.0, requires_grad=True), torch.ones(3, requires_grad=True)
    g = torch.zeros(2, 3, device="cuda")
    g[0] = row
    (g * scale).sum().backward()
    assert (scale.grad.item(), row.grad.tolist(), row.grad.device.type) == (3, [2, 2, 2], "cpu")


def test_a_seed_on_the_wrong_device_is_refused(gpu):
    with pytest.raises(RuntimeError, match="on the same device"):
        torch.ones(2, device="cuda", requires_grad=True).backward(torch.ones(2))


def test_a_convnet_trains_as_on_the_cpu_and_its_data_stays_put(gpu):
    class Counter(observer.Listener):
        def transfer(self, tensor, target, nbytes, cause):
            moves.append((cause, nbytes <= 8))

    losses, moves = [], []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.GELU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(18, 3)
        model = nn.Sequential(*layers).to(device)
        images, labels = torch.randn(6, 1, 8, 8).to(device), torch.randint(3, (6,)).to(device)
        optimizer = torch.optim.AdamW(model.parameters(), 0.01)
        observer.listeners.append(Counter())
        try:
            for _ in range(5):
                optimizer.zero_grad()
                loss = nn.functional.cross_entropy(model(images), labels)
                loss.backward()
                optimizer.step()
        finally:
            observer.listeners.pop()
        losses.append(loss.item())
    assert losses[1] == pytest.approx(losses[0], rel=1e-3)
    assert set(moves) == {("check", True)}  # tensorkit's own, of one number each


def test_saving_keeps_the_device_and_map_location_changes_it(gpu):
    base, file = torch.arange(4.0, device="cuda"), io.BytesIO()
    torch.save([base, base[2:]], file)
    whole, part = torch.load(io.BytesIO(file.getvalue()))
    part.zero_()
    assert (whole.is_cuda, whole.tolist()) == (True, [0, 1, 0, 0])
    assert not torch.load(io.BytesIO(file.getvalue()), map_location="cpu")[0].is_cuda


def test_old_tensor_types(gpu):
    g = torch.cuda.FloatTensor([1, 2])
    assert (isinstance(g, torch.cuda.FloatTensor), isinstance(g, torch.FloatTensor)) == (True, False)
    assert torch.ones(1).type(torch.cuda.LongTensor).type() == "torch.cuda.LongTensor"


def test_the_gpu_has_its_own_repeatable_stream(gpu):
    torch.manual_seed(0)
    drawn, on_cpu = torch.randn(20, device="cuda"), torch.rand(1)
    torch.cuda.manual_seed(0)
    assert torch.equal(drawn, torch.randn(20, device="cuda"))
    assert on_cpu.item() == pytest.approx(0.4963, abs=1e-4)
    assert not torch.equal(drawn.cpu(), torch.randn(20, generator=torch.manual_seed(0)))
    with pytest.raises(RuntimeError, match="Expected a 'cuda' device type for generator"):
        torch.rand(1, device="cuda", generator=torch.Generator())


def test_memory_is_counted_until_the_last_view_goes(gpu):
    before = torch.cuda.memory_allocated()
    x = torch.zeros(1000, device="cuda")
    view = x[:2].detach()
    del x
    assert torch.cuda.memory_allocated() - before == 4096
    del view
    assert torch.cuda.memory_allocated() == before < torch.cuda.max_memory_allocated()


def test_running_out_is_a_clear_error_and_life_goes_on(gpu):
    with pytest.raises(torch.cuda.OutOfMemoryError, match="CUDA out of memory"):
        torch.empty(torch.cuda.get_device_properties().total_memory + 1, dtype=torch.uint8, device="cuda")
    assert torch.ones(2, device="cuda").sum().item() == 2


def test_a_small_capacity_runs_out_in_the_middle_of_work(simulated):
    torch.cuda.simulate(capacity=torch.cuda.memory_allocated() + 10_000)
    x = torch.ones(1500, device="cuda")
    for work in (x.exp, x.clone, lambda: torch.cat([x, x]), torch.ones(1500).cuda):
        with pytest.raises(torch.cuda.OutOfMemoryError, match="Simulated GPU has a total capacity"):
            work()
    assert x.add_(1)[0].item() == 2


def test_dlpack_shares_device_memory(gpu):
    x = torch.zeros(3, device="cuda")
    torch.from_dlpack(x)[1] = 5
    if gpu == "real":
        torch.devices.registry.gpu().cupy.from_dlpack(x)[2] = 7
    assert x.tolist() == [0, 5, 7 if gpu == "real" else 0]


def test_a_loader_pins_its_batches(gpu):
    data = torch.utils.data.TensorDataset(torch.ones(4, 2))
    assert next(iter(torch.utils.data.DataLoader(data, 2, pin_memory=True)))[0].is_pinned()


def test_only_a_real_gpu_gives_timings(gpu):
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record(), end.record(), torch.cuda.synchronize()
    if gpu == "real":
        assert start.elapsed_time(end) >= 0
    else:
        with pytest.raises(RuntimeError, match="simulated, so it has no timings"):
            start.elapsed_time(end)


@pytest.mark.parametrize("name", [name for name in torch.cuda.__all__ if not name.endswith("Error")])
def test_docstring_example(name, simulated):
    if name == "BFloat16Tensor":
        pytest.importorskip("ml_dtypes")
    text = getattr(torch.cuda, name).__doc__
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, dict(vars(torch)), name, None, 0)
    )
    assert (failed, bool(tried)) == (0, True)


def cupy_whose_device_count_is(count_or_status, fails):
    def count():
        if fails:
            raise type("CUDARuntimeError", (RuntimeError,), {"status": count_or_status})("status")
        return count_or_status

    return types.SimpleNamespace(cuda=types.SimpleNamespace(runtime=types.SimpleNamespace(getDeviceCount=count)))


@pytest.mark.parametrize(
    ("cupy", "words"),
    [
        (None, "CuPy is not installed"),
        (cupy_whose_device_count_is(35, fails=True), "driver is missing or too old"),
        (cupy_whose_device_count_is(100, fails=True), "there is no GPU device"),
        (cupy_whose_device_count_is(0, fails=False), "there is no GPU device"),
    ],
)
def test_asking_for_a_missing_gpu_says_what_is_missing(cupy, words, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(nvidia, "find", nvidia.find.__wrapped__)
    assert (torch.cuda.is_available(), torch.cuda.device_count(), torch.cuda.memory_allocated()) == (False, 0, 0)
    with pytest.raises(AssertionError, match=f"(?s)Torch not compiled with CUDA enabled.*{words}.*cuda.simulate"):
        torch.ones(1).cuda()


def test_the_environment_variable_switches_the_simulation_on(monkeypatch):
    monkeypatch.setenv("TENSORKIT_SIMULATE_GPU", "1")
    code = "import tensorkit; print(tensorkit.cuda.get_device_name())"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8").stdout.strip()
        == "Simulated GPU"
    )
