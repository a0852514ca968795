"""DeviceView, on the simulated GPU."""

import gc
import io
import logging
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest
from explain.libraries import import_pytorch

import tensorkit as torch
from tensorkit.explain.devices.text import about_resident, about_transfers
from tensorkit.observer import listeners
from tensorkit_widgets import DeviceView


@pytest.fixture(autouse=True)
def _simulated_gpu():
    was_on = torch.devices.registry.simulating
    gc.collect()
    torch.cuda.simulate()
    yield
    torch.cuda.simulate(was_on)


def rows(view):
    return [(each.code, each.cause, each.to_gpu, each.count, each.nbytes) for each in view.transfers]


def test_each_storage_is_drawn_once_where_it_lies():
    x = torch.arange(8.0)
    w = torch.ones(2, device="cuda", requires_grad=True)
    (w * 3).sum().backward()
    lines = repr(DeviceView(x=x, tail=x[4:], a=x.numpy(), pinned=x[:1].pin_memory(), w=w)).splitlines()
    assert lines[:3] == [
        "Host memory, cpu",
        "  x, tail and a: float32 (8,), 32 bytes: [0., 1., 2., 3., 4., 5., ...]",
        "  pinned: float32 (1,), 4 bytes, pinned: [0.]",
    ]
    assert lines[3].startswith("GPU memory, cuda:0 (simulated): ") and lines[3].endswith(" of 1 GiB in use")
    assert lines[4:6] == ["  w: float32 (2,), 8 bytes: [1., 1.]", "  w.grad: float32 (2,), 8 bytes: [3., 3.]"]


def test_a_block_records_moves_and_hidden_transfers(capsys):
    x = torch.ones(2, 3)
    with DeviceView() as view:
        y = x.to("cuda")
        y = y.to("cuda") * 2
        for _ in range(3):
            y.sum().item()
        if y[0, 0] > 1:
            print(y)
        float(y[0, 0])
        y.tolist()
        y.cpu()
    x.cuda()
    assert rows(view) == [
        ('y = x.to("cuda")', "to", True, 1, 24),
        ("y.sum().item()", "item", False, 3, 12),
        ("if y[0, 0] > 1:", "if", False, 1, 1),
        ("print(y)", "print", False, 1, 24),
        ("float(y[0, 0])", "number", False, 1, 4),
        ("y.tolist()", "tolist", False, 1, 24),
        ("y.cpu()", "to", False, 1, 24),
    ]
    assert [each.is_hidden for each in view.transfers] == [False, True, True, True, True, True, False]
    assert "  y: float32 (2, 3)" in repr(view)
    assert "1 transfer (24 bytes) to the GPU and 8 transfers (89 bytes) to the host. 7 were hidden" in repr(view)


def test_saving_loading_and_comparing_are_hidden_transfers():
    y, file = torch.ones(3, device="cuda"), io.BytesIO()
    with DeviceView(y=y) as view:
        torch.save(y, file)
        back = torch.load(io.BytesIO(file.getvalue()))
        torch.equal(y, back), torch.allclose(y, back)
    assert [row[1:] for row in rows(view)] == [("save", False, 1, 12), ("load", True, 1, 12), ("compare", False, 2, 2)]
    assert "4 were hidden in saving, loading and a comparison." in repr(view)
    assert ["Python first waits" in about_transfers(each) for each in view.transfers] == [True, False, True]


def test_a_0d_cpu_operand_is_no_transfer():
    y, two = torch.ones(3, device="cuda"), torch.tensor(2.0)
    with DeviceView(y=y, two=two) as view:
        y * two
    assert view.transfers == () and "Nothing crossed." in view.to_svg()
    assert "can use it with no transfer" in about_resident(view._facts.host.residents[0], view._facts.host)


def test_tensorkits_own_transfers_are_drawn_as_such_and_not_counted():
    y, index = torch.ones(3, device="cuda"), torch.zeros(1, dtype=torch.int64, device="cuda")
    with DeviceView(y=y) as view:
        y[index] = torch.rand(1, device="cuda")
    assert view.transfers == () and "Nothing crossed" not in view.to_svg()
    assert "  to the GPU, tensorkit's own, for random numbers: 4 bytes\n" in repr(view)
    assert "asked for no transfers, but tensorkit made 3 transfers (20 bytes) of its own, for random" in repr(view)
    with view:
        y[index].item()
    assert "1 was hidden in item(). tensorkit also made 2 transfers (16 bytes) of its own, for checking." in repr(view)


def test_tensorkits_own_transfers_give_up_their_room_first():
    y = torch.ones(1, device="cuda")
    with DeviceView(y=y) as view:
        exec("for _ in range(9): y.new_empty(99).uniform_()\n" + "y.item()\n" * 12, {"y": y})
    assert repr(view).count("hidden in item(): 4 bytes") == 12 and "no room for 1 more arrow" in repr(view)


def test_a_module_is_followed_across_and_gradients_cross_back():
    model, x = torch.nn.Linear(3, 2), torch.ones(3, requires_grad=True)
    with DeviceView(model=model) as view:
        model.to("cuda")
        loss = model(x.cuda()).sum()
        loss.backward()
    assert rows(view)[::2] == [('model.to("cuda")', "to", True, 2, 32), ("loss.backward()", "backward", False, 1, 12)]
    assert repr(view).index("GPU memory") < repr(view).index("model.weight.grad")


def test_printing_in_a_library_is_put_on_the_learners_line():
    y = torch.ones(2, device="cuda")
    with DeviceView() as view:
        logging.makeLogRecord({"msg": "%s", "args": (y,)}).getMessage()
    assert [each.code[:21] for each in view.transfers] == ["logging.makeLogRecord"]


def test_a_long_loop_is_summed_up_by_line():
    y = torch.ones((), device="cuda")
    with DeviceView(y=y) as view:
        for _ in range(50_000):
            y.item(), y.item()
    assert rows(view) == [("y.item(), y.item()", "item", False, 100_000, 400_000)]
    assert "100,000 × 4 bytes = 390.6 KiB" in view.to_svg() and len(view.to_svg()) < 10_000


def test_what_is_left_out_is_said():
    parts = [torch.ones(size, device="cuda") for size in range(1, 10)]
    with DeviceView(parts=parts) as view:
        exec("parts[0].item()\n" * 20, {"parts": parts})
    assert "No room for parts[1], parts[2] and parts[3]: 36 bytes." in repr(view)
    assert "There is no room for 8 more arrows: 8 transfers (32 bytes)." in repr(view)
    assert len(view.transfers) == 20


def test_a_long_list_is_counted_in_full_or_said_to_be_cut():
    parts = [torch.ones(1, device="cuda") for _ in range(600)]
    assert "and 115 more are on the GPU" in repr(DeviceView(parts=parts[:120]))
    assert "Only the first 500 names were looked at." in repr(DeviceView(parts=parts))


def test_a_crowded_picture_keeps_what_the_transfers_name():
    crowd, small = [torch.ones(9) for _ in range(9)], torch.ones(1, device="cuda")  # noqa: F841
    with DeviceView() as view:
        back = small.cpu()  # noqa: F841
    assert "  back: float32 (1,)" in repr(view) and "No room for crowd[5]" in repr(view)


def test_an_error_surfaces_and_ends_the_recording():
    x = torch.ones(2)
    with pytest.raises(RuntimeError, match="same device"), DeviceView() as view:
        x.cuda() + x
    assert len(view.transfers) == 1 and not listeners


def test_nested_blocks_and_a_second_use():
    x = torch.ones(2)
    with DeviceView() as outer:
        x.cuda()
        with DeviceView() as inner:
            x.cuda()
        with pytest.raises(RuntimeError, match="already recording"), outer:
            pass
    assert (len(outer.transfers), len(inner.transfers)) == (2, 1)
    with outer:
        pass
    assert "The block made no transfers." in repr(outer)


def test_it_holds_no_gpu_memory():
    before, x = torch.cuda.memory_allocated(), torch.ones(1000, device="cuda")
    with DeviceView(x=x, both=[x, x[1:]]) as view:
        x.cpu()
    reference = weakref.ref(x)
    del x
    assert reference() is None and torch.cuda.memory_allocated() == before
    assert "4,000 bytes" in repr(view)


def test_wrong_arguments_and_odd_names():
    pair = torch.ones(2)
    assert repr(DeviceView(pair)) == repr(DeviceView(pair=pair))
    with pytest.raises(TypeError, match="n is an int with no tensor in it"):
        DeviceView(n=3)
    with pytest.raises(TypeError, match="words has dtype"):
        DeviceView(words=np.array(["a"]))
    picture = ElementTree.fromstring(DeviceView(**{"<b>&": torch.ones(1), "_x": np.ones(1)}).to_svg())
    assert {"<b>&", "_x"} <= set(picture.itertext())


def test_with_no_gpu_it_says_how_to_simulate_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert "There is no GPU here. tensorkit.cuda.simulate()" in repr(DeviceView(x=torch.ones(1)))


def test_pytorch_tensors_are_drawn_but_not_heard():
    with DeviceView() as view:
        theirs = import_pytorch().ones(2)  # noqa: F841
    assert "theirs: float32 (2,), 8 bytes: [1., 1.]" in repr(view) and "not PyTorch's" in repr(view)
