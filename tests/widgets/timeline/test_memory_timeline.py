"""MemoryTimeline: its bytes against ones worked out by hand, and against the simulated GPU's counters."""

import contextlib
import importlib
import weakref

import numpy as np
import pytest
from devices.gpus import simulated  # noqa: F401

import tensorkit
from tensorkit.core.op import Plan
from tensorkit.explain.timeline import history
from tensorkit.explain.timeline.text import snapshot_text
from tensorkit.observer import listeners
from tensorkit_widgets import MemoryTimeline

BATCH, WIDTH, DEPTH = 512, 16, 6
ACTIVATION = BATCH * WIDTH * 4
PARAMETERS = DEPTH * (WIDTH * WIDTH + WIDTH) * 4
SAVED = "saved activations"
PHASES = "forward", "backward"


def network(torch, device="cpu"):
    torch.manual_seed(0)
    layers = [each for _ in range(DEPTH) for each in (torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU())]
    return torch.nn.Sequential(*layers).to(device), torch.randn(BATCH, WIDTH).to(device)


def finished(view):
    assert "could not be followed" not in repr(view)
    return view


def one_pass(model, x, context=contextlib.nullcontext):
    model.zero_grad()
    with MemoryTimeline() as view:
        with context():
            loss = model(x).sum()
        loss.backward()
    return finished(view)


def most_saved(view):
    return view._timeline().most[3]


def said(view):
    return [snapshot_text(each) for each in view._timeline().snapshots]


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_each_kind_has_the_bytes_that_arithmetic_gives(torch, device):
    model, x = network(torch, device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    with MemoryTimeline() as view:
        model(x).sum().backward()
        optimizer.step()
    assert finished(view).at_end == {
        "parameters": PARAMETERS,
        "gradients": PARAMETERS,
        "optimizer state": PARAMETERS,
        SAVED: 0,
        "the rest": ACTIVATION,
    }
    assert most_saved(view) == DEPTH * ACTIVATION
    assert view.peak == sum(view.at_peak.values()) > PARAMETERS + (DEPTH + 1) * ACTIVATION
    phases = [each.moment.phase for each in view._timeline().snapshots]
    assert list(dict.fromkeys(filter(None, phases))) == ["forward", "backward", "step"]


def test_earlier_tensors_count_from_the_start_if_they_are_used(torch):
    model, x = network(torch)
    optimizer = torch.optim.Adam(model.parameters())
    model(x).sum().backward()
    optimizer.step()
    unused = torch.zeros(100_000)
    with MemoryTimeline() as view:
        optimizer.zero_grad()
        model(x)
    start, steps = finished(view)._timeline().snapshots[0], 2 * DEPTH * 4
    assert start.sizes == [PARAMETERS, PARAMETERS, 2 * PARAMETERS + steps, 0, ACTIVATION]
    assert view.at_end["gradients"] == 0
    assert view.peak < unused.nbytes


def test_a_graph_from_before_the_block_is_counted_as_it_is_freed(torch):
    model, x = network(torch)
    loss = model(x).sum()
    with MemoryTimeline() as view:
        loss.backward()
    assert finished(view)._timeline().snapshots[0].sizes[3] == DEPTH * ACTIVATION
    assert view.at_end[SAVED] == 0


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_shared_storage_counts_once_and_as_long_as_any_view_lives(torch, device):
    with MemoryTimeline() as view:
        x = torch.zeros(1000, device=device)
        views = [x.view(10, 100).t(), x.expand(5, 1000), x.detach(), x[:1]]
        x.add_(1)
        del x, views[:3]
    assert finished(view).peak == view.at_end["the rest"] == 4000


def test_data_from_python_and_numpy_is_counted(torch):
    array = np.zeros(1000, np.float32)
    with MemoryTimeline() as view:
        kept = [torch.from_numpy(array), torch.from_numpy(array), torch.tensor([1.0] * 10)]
    assert finished(view).peak == 4040
    assert len(kept) == 3


def test_it_agrees_with_the_simulated_gpus_counters(simulated):  # noqa: F811
    before, readings = tensorkit.cuda.memory_allocated(), []
    model, x = network(tensorkit, "cuda")
    optimizer = tensorkit.optim.Adam(model.parameters())
    for layer in model:
        layer.register_forward_hook(lambda *_: readings.append(tensorkit.cuda.memory_allocated() - before))
    tensorkit.cuda.reset_peak_memory_stats()
    with MemoryTimeline() as view:
        for _ in range(2):
            optimizer.zero_grad()
            model(x).sum().backward()
            optimizer.step()
    timeline = finished(view)._timeline()
    after_relu = [each.total for each in timeline.snapshots if each.moment.operation == "relu"]
    assert [total - ACTIVATION for total in after_relu] == readings[::2]
    assert sum(view.at_end.values()) == tensorkit.cuda.memory_allocated() - before
    assert view.peak == tensorkit.cuda.max_memory_allocated() - before
    assert "Counted on cuda:0 (simulated)" in repr(view)
    assert "On cpu the peak was" in repr(view)


@pytest.mark.parametrize("kind", ["convolution", "transformer", "LSTM"])
def test_its_peak_is_the_simulated_gpus(simulated, kind):  # noqa: F811
    nn, before = tensorkit.nn, tensorkit.cuda.memory_allocated()
    model, shape = {
        "convolution": (nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.MaxPool2d(2)), (4, 3, 12, 12)),
        "transformer": (nn.TransformerEncoderLayer(16, 2, 32), (10, 4, 16)),
        "LSTM": (nn.LSTM(16, 16), (5, 4, 16)),
    }[kind]
    tensorkit.cuda.reset_peak_memory_stats()
    with MemoryTimeline() as view, MemoryTimeline(device="cpu") as on_host:
        model.cuda()(tensorkit.ones(shape).cuda())[0].sum().backward()
    assert finished(view).peak == tensorkit.cuda.max_memory_allocated() - before
    assert "Counted on cpu" in repr(on_host)


def test_no_grad_saves_nothing(torch):
    model, x = network(torch)
    with MemoryTimeline() as with_graph:
        model(x).sum()
    with MemoryTimeline() as without, torch.no_grad():
        model(x)
    assert (most_saved(with_graph), most_saved(without)) == (DEPTH * ACTIVATION, 0)
    assert without.peak == PARAMETERS + 3 * ACTIVATION  # The batch, and one layer's input and output.
    assert f"KiB in without ({without.peak / with_graph.peak:.0%} of that)" in repr(MemoryTimeline(with_graph, without))


def test_a_smaller_batch_saves_less_and_has_the_same_parameters(torch):
    model, x = network(torch)
    big, small = one_pass(model, x), one_pass(model, x[: BATCH // 4])
    assert most_saved(small) * 4 == most_saved(big)
    assert small.at_peak["parameters"] == big.at_peak["parameters"]


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_checkpoint_saves_its_input_and_computes_the_rest_again(torch, is_reentrant):
    checkpoint = importlib.import_module(f"{torch.__name__}.utils.checkpoint").checkpoint
    model, x = network(torch)
    with MemoryTimeline() as view:
        h = model[:2](x)
        for start in 2, 6:
            h = checkpoint(model[start : start + 4], h, use_reentrant=is_reentrant)
        loss = h.sum()
        del h
        loss.backward()
    snapshots = finished(view)._timeline().snapshots
    saved = {phase: max(each.sizes[3] for each in snapshots if each.moment.phase == phase) for phase in PHASES}
    assert saved == {"forward": 2 * ACTIVATION, "backward": 4 * ACTIVATION}
    assert view.at_end["parameters"] == view.at_end["gradients"] == PARAMETERS * 5 / 6


def test_autocast_saves_activations_of_half_the_size_and_copies_of_the_weights(torch):
    model, x = network(torch)
    plain, mixed = one_pass(model, x), one_pass(model, x, lambda: torch.autocast("cpu", dtype=torch.bfloat16))
    assert most_saved(mixed) == (DEPTH + 1) * ACTIVATION / 2 + (DEPTH - 1) * WIDTH * WIDTH * 2
    assert mixed.peak < 0.7 * plain.peak


def summing(model, x, keep, has_backward):
    with MemoryTimeline() as view:
        total = 0
        for _ in range(5):
            loss = model(x).sum()
            if has_backward:
                loss.backward()
            total += keep(loss)
            del loss
    return finished(view)


def test_a_sum_of_losses_keeps_every_graph_that_backward_has_not_freed(torch):
    model, x = network(torch)
    kept, dropped = summing(model, x, lambda loss: loss, False), summing(model, x, lambda loss: loss.item(), False)
    assert (kept.at_end[SAVED], dropped.at_end[SAVED]) == (5 * DEPTH * ACTIVATION, 0)
    assert "The graph behind total keeps them." in repr(kept)
    assert "total" not in repr(dropped)


def test_after_backward_a_sum_of_losses_keeps_only_nodes(torch):
    model, x = network(torch)
    model(x).sum().backward()
    kept, dropped = summing(model, x, lambda loss: loss, True), summing(model, x, lambda loss: loss.item(), True)
    assert kept.peak - dropped.peak == 4  # total itself
    assert f"total holds on to the graphs of earlier iterations: {5 * (3 * DEPTH + 2)} nodes" in repr(kept)


def test_retain_graph_keeps_what_was_saved(torch):
    model, x = network(torch)
    with MemoryTimeline() as view:
        loss = model(x).sum()
        loss.backward(retain_graph=True)
    assert finished(view).at_end[SAVED] == DEPTH * ACTIVATION


def test_pointing_gives_the_line_and_the_largest_tensors_by_name(torch):
    model, x = network(torch)
    w = torch.ones(WIDTH, 4096, requires_grad=True)
    with MemoryTimeline() as view:
        hidden = model(x)
        wide = hidden[:8] @ w
        wide.sum().backward()
    words = "\n".join(said(view))
    assert "w (256 KiB, 16×4096 float32); w.grad (256 KiB, 16×4096 float32); wide, a result of mm on line" in words
    assert "the output of model[0] (32 KiB, 512×16 float32)" in words
    assert "wide = hidden[:8] @ w" in words


def test_it_holds_nothing_alive_and_changes_no_number(torch):
    model, x = network(torch)
    model(x).sum().backward()
    expected = model[0].weight.grad.tolist()
    model.zero_grad()
    with MemoryTimeline() as view:
        result = model(x)
        reference = weakref.ref(result)
        result.sum().backward()
        del result
        assert reference() is None
    assert model[0].weight.grad.tolist() == expected
    references = [weakref.ref(each) for each in (model, x, model[0].weight)]
    del model, x
    assert [each() for each in references] == [None] * 3
    assert finished(view).peak


def test_autograd_still_notices_a_write(torch):
    with pytest.raises(RuntimeError, match="modified by an inplace operation"), MemoryTimeline():
        torch.ones(3, requires_grad=True).exp().add_(1).sum().backward()


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_an_exception_ends_it_cleanly(torch, error):
    run = Plan.run
    with pytest.raises(error), MemoryTimeline() as view:
        torch.zeros(1000)
        raise error
    torch.zeros(100_000)
    assert view.peak == 4000
    assert f"ended by {error.__name__}" in repr(view)
    assert (Plan.run, listeners) == (run, [])


def test_a_long_loop_keeps_its_peak_in_a_picture_of_bounded_size(torch, monkeypatch):
    monkeypatch.setattr(history, "MOST_WAITING", 300)
    monkeypatch.setattr(history, "LEAST_WAITING", 100)
    late = torch.zeros(250)
    with MemoryTimeline() as view:
        for step in range(2500):
            torch.zeros(9999 if step == 1234 else 10)
        late.add_(1)
    timeline = finished(view)._timeline()
    assert view.peak == 4 * 9999 + 1000
    assert (timeline.operations, timeline.stride, len(timeline.snapshots)) == (2501, 8, 313)


def test_bad_input_is_refused():
    with MemoryTimeline() as view:
        with pytest.raises(RuntimeError, match="has not ended"):
            view.peak  # noqa: B018
        with pytest.raises(RuntimeError, match="in use"), view:
            pass
    assert (view.peak, repr(view).splitlines()[0]) == (0, "No tensor was made or used on cpu.")
    with pytest.raises(TypeError, match="cannot draw a module"):
        MemoryTimeline(tensorkit.nn.Linear(1, 1))
    with pytest.raises(ValueError, match="At most 4"):
        MemoryTimeline(*[view] * 5)
    with pytest.raises(ValueError, match="not 'gpu'"):
        MemoryTimeline(device="gpu")
    with pytest.raises(ValueError, match="comparison"):
        MemoryTimeline(view, view).peak  # noqa: B018
