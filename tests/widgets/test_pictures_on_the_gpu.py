"""What the widgets make of tensors on the simulated GPU."""

import base64
import gc

import pytest

import tensorkit as torch
from tensorkit import explain
from tensorkit.course import Exercise
from tensorkit.devices.gpu.simulated import SIMULATED
from tensorkit_widgets import BroadcastView, DeviceView, GraphView, MemoryView, PromotionView, StrideExplorer
from tensorkit_widgets.tracing.view import TraceView


@pytest.fixture(autouse=True)
def _simulated_gpu():
    was_on = torch.devices.registry.simulating
    torch.cuda.simulate()
    yield
    torch.cuda.simulate(was_on)


@pytest.fixture
def fetched(monkeypatch):
    """The size in bytes of every array that is copied off the GPU, whoever asked."""
    sizes, to_host = [], SIMULATED.to_host
    monkeypatch.setattr(SIMULATED, "to_host", lambda array, *why: sizes.append(array.nbytes) or to_host(array, *why))
    return sizes


def traced(x):
    lines = ["v = x[1]", "v.data += 1", "v -= 1", "c = v.clone()"]
    steps = explain.trace("\n".join(lines), {"x": x.detach()}).steps
    return TraceView(lines, steps, steps[0]._scene)


def recorded(x):
    with explain.record():
        loss = (x.t() * 2).sum()
        torch.autograd.grad(loss, x)
    return GraphView(loss)


PICTURES = {
    "memory": lambda x: MemoryView(x=x, col=x[:, 1]),
    "trace": traced,
    "dry run": lambda x: GraphView((x.t() * 2).sum()),
    "recording": recorded,
    "broadcast": lambda x: BroadcastView(x, x[0], "*"),
    "broadcast backward": lambda x: BroadcastView(x[:, :1], x[0], "/", backward=True),
    "broadcast 0-d": lambda x: BroadcastView(x, x[1, 1], "-", backward=True),
    "broadcast clash": lambda x: BroadcastView(x, x[0, :2]),
    "broadcast empty": lambda x: BroadcastView(x[:0], x[0], "*", backward=True),
    "matmul": lambda x: BroadcastView(x, x.t(), "@"),
    "matmul backward": lambda x: BroadcastView(x[:2], x[0], "@", backward=True),
    "strides": lambda x: StrideExplorer(x).apply("t().contiguous()"),
    "promotion": lambda x: PromotionView("add", x, x[1, 1]),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_of_the_gpu_has_the_cpus_facts_and_says_that_it_is_simulated(name, dtype):
    on_cpu, on_gpu = (
        PICTURES[name](torch.arange(1, 13, dtype=dtype, device=device).view(3, 4).requires_grad_())
        for device in ("cpu", "cuda")
    )
    facts = repr(on_gpu).removesuffix("\nOn a GPU: cuda:0 (simulated)").replace("cuda:0 (simulated)", "cpu")
    assert facts == repr(on_cpu)
    assert "cuda:0 (simulated)" in on_gpu.to_svg() and "cuda" not in on_cpu.to_svg()
    assert all("cuda:0 (simulated)" in str(frame) for frame in on_gpu._scene["frames"])


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_leaves_a_big_storage_on_the_gpu_and_makes_no_transfer(name, fetched):
    x = torch.ones(1024, 1024, device="cuda", requires_grad=True)
    with DeviceView(x=x) as view:
        PICTURES[name](x)
    assert view.transfers == ()
    assert 0 < sum(fetched) < x.nbytes / 10


def test_a_dry_run_across_devices_is_not_counted():
    gc.collect()  # Earlier pictures may still hold memory.
    w = torch.ones(1000, requires_grad=True)
    loss = (w.cuda() * 2).sum().cpu()
    torch.cuda.reset_peak_memory_stats()
    with DeviceView(w=w) as view:
        graph = GraphView(loss)
    assert "w.grad = [2, 2, 2, …]" in repr(graph) and "simulated" in graph.to_svg()
    assert view.transfers == () and torch.cuda.max_memory_allocated() == torch.cuda.memory_allocated()


def test_a_full_gpu_has_no_dry_run():
    gc.collect()  # Earlier pictures may still hold memory.
    w = torch.ones(1000, device="cuda", requires_grad=True)
    loss = (w * w).sum()
    torch.cuda.simulate(capacity=torch.cuda.memory_allocated() + 1024)
    assert "The GPU has no room for a dry run" in repr(GraphView(loss))


def test_a_nan_is_found_beyond_the_numbers_that_are_fetched():
    w = torch.arange(99.0, -2, -1, device="cuda").requires_grad_()
    assert "with nan" in repr(GraphView(w.sqrt().sum()))


def test_tracing_on_the_gpu():
    scope = {"x": torch.ones(3), "big": torch.ones(1000, device="cuda"), "bump": lambda t: t.data.add_(1)}
    source = "y = x.cuda()\nz = y.to('cuda')\nv = y[1:]\nbump(y)\nbig.data += 1\nbig[0] = 5"
    steps = explain.trace(source, scope).steps
    assert [step.kind for step in steps] == ["copy", "alias", "view", "write", "write", "write"]
    assert "to move them from cpu to cuda:0 (simulated)" in steps[0].reason


def test_sharing_and_editing_on_the_gpu():
    x = torch.arange(6.0)
    y = x.cuda()
    pairs = (y, y[::2]), (y[::2], y[1::2]), (x, y), (x.numpy(), y)
    assert [explain.shares_memory(a, b) for a, b in pairs] == [True, False, False, False]
    with DeviceView(y=y) as view:
        MemoryView(y=y)._edit('["y", [1]]', "7")
    assert view.transfers == () and (y[1].item(), x[1].item()) == (7, 1)


def test_operands_on_two_devices():
    x = torch.ones(2)
    for host in x, x.numpy():
        assert "the devices differ: cpu and cuda:0 (simulated)" in repr(BroadcastView(host, x.cuda()))
    assert "devices differ" not in repr(BroadcastView(x[0], x.cuda()))
    with pytest.raises(ValueError, match="on two devices"):
        PromotionView("add", x, x.cuda())
    assert explain.promotion("mul", x.cuda(), 3).result.tolist() == [3, 3]


def test_an_exercise_check_is_not_counted_and_its_picture_says_simulated():
    exercise = Exercise(lambda x: x * 2, inputs=lambda torch: [torch.ones(2).cuda().requires_grad_()])
    with DeviceView() as view:
        wrong, right = exercise.check(lambda x: x * 3), exercise.check(lambda x: x + x)
        misplaced = exercise.check(lambda x: x.cpu() * 2)
    assert view.transfers == () and right and not wrong
    assert misplaced.message == "Your result is on cpu, but should be on cuda:0."
    image = wrong._repr_html_().partition("base64,")[2].partition('"')[0]
    assert b"On a GPU: cuda:0 (simulated)" in base64.b64decode(image)
