"""What saving and loading do with memory, and the arguments that PyTorch has no equal outcome for."""

import io
import pickle
import tracemalloc

import pytest
from networks.test_as_torch import printed_by
from oracle import pytorch

import tensorkit as torch
from tensorkit import nn
from tensorkit.devices import memory_limit

MIB = 2**20


def peak_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_second_copy_is_made(tmp_path):
    big, path = torch.ones(32 * MIB, dtype=torch.uint8), tmp_path / "big.pt"
    assert peak_of(lambda: torch.save(big, path)) < MIB
    assert 32 * MIB < peak_of(lambda: torch.load(path)) < 36 * MIB
    assert peak_of(lambda: torch.load(path, mmap=True)) < MIB
    assert peak_of(lambda: torch.load(path, map_location="meta")) < MIB


def test_many_small_tensors_that_cannot_fit_are_refused_at_once(tmp_path, monkeypatch):
    torch.save([torch.ones(MIB, dtype=torch.uint8) for _ in range(12)], path := tmp_path / "many.pt")
    monkeypatch.setattr(memory_limit, "tightest", lambda: memory_limit.Allowance(400 * MIB, 40 * MIB))
    with pytest.raises(RuntimeError, match=r"(?s)can't allocate memory.*The file does not fit"):
        torch.load(path)
    assert torch.load(path, map_location="meta")[11].shape == (MIB,)
    assert torch.load(path, mmap=True)[11][-1] == 1


@pytest.mark.parametrize("writer", ["tensorkit", "PyTorch"])
def test_a_mapped_file_is_read_by_both_and_never_written(tmp_path, writer):
    library = torch if writer == "tensorkit" else pytorch()
    library.save([library.arange(3).byte(), library.zeros(0), library.arange(3.0).double()], path := tmp_path / "a.pt")
    for reader in {torch, library, pytorch()}:
        _, _, last = reader.load(path, mmap=True)
        assert (last.tolist(), last.data_ptr() % 64) == ([0, 1, 2], 0)
        last.add_(1)


def test_attributes_pass_between_the_libraries():
    for writer, reader in (torch, pytorch()), (pytorch(), torch):
        things = [writer.ones(1), writer.nn.Parameter(writer.ones(1)), writer.ones(1, device="meta")]
        for each in things:
            each._no_decay = True
        writer.save(things, file := io.BytesIO())
        loaded = reader.load(io.BytesIO(file.getvalue()))
        assert [(type(each).__name__, each._no_decay) for each in loaded] == [
            ("Tensor", True),
            ("Parameter", True),
            ("Tensor", True),
        ]


class Calls:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("call", [(nn.Linear, (1, 1)), (torch.ones, (1,)), (print, ("run",))])
def test_what_a_whole_model_may_hold_is_still_not_called(call):
    torch.save(Calls(*call), file := io.BytesIO())
    with pytest.raises(pickle.UnpicklingError, match="Even with weights_only=False"):
        torch.load(io.BytesIO(file.getvalue()), weights_only=False)


def test_a_checkpoint_can_record_the_version():
    code = """
        import io, tensorkit.as_torch, torch
        torch.save(torch.__version__, file := io.BytesIO())
        print(torch.load(io.BytesIO(file.getvalue())) == str(torch.__version__))
    """
    assert printed_by(code) == "True\n"


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_each_pickle_protocol_comes_back(protocol):
    torch.save({"w": torch.ones(1), "s": {1}}, file := io.BytesIO(), pickle_protocol=protocol)
    assert repr(torch.load(io.BytesIO(file.getvalue()))) == "{'w': tensor([1.]), 's': {1}}"


@pytest.mark.parametrize("option", [{"pickle_module": io}, {"_use_new_zipfile_serialization": False}])
def test_other_formats_are_refused_by_name(option):
    with pytest.raises(NotImplementedError, match=next(iter(option))):
        torch.save(1, io.BytesIO(), **option)
