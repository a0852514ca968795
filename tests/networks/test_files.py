"""Saving and loading, in PyTorch's format."""

import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from oracle import pytorch

import tensorkit
from tensorkit import load, save
from tensorkit.serialization import saving

DTYPES = "float64 float32 float16 bfloat16 int64 int32 int16 int8 uint8 bool"


def sample(torch):
    grid = torch.arange(12.0).view(3, 4)
    return {
        "grid": grid,
        "view": grid.t()[1:, ::2],
        "dtypes": [torch.arange(3).to(getattr(torch, name)) for name in DTYPES.split()],
        "odd": (torch.tensor(7), torch.zeros(0, 2), torch.ones(1).expand(3), torch.ones(1, requires_grad=True)),
        "parameter": torch.nn.Parameter(torch.ones(2)),
        "state": torch.nn.BatchNorm1d(2).state_dict(),
        "plain": [None, True, 2**70, 0.5, "é", b"\xff", {1}, grid.shape, grid.dtype, grid.device],
    }


def assert_is_the_sample(loaded):
    assert repr(loaded) == repr(sample(tensorkit))
    assert (loaded["view"].stride(), loaded["view"].storage_offset()) == ((1, 8), 1)
    loaded["grid"][0, 1] = -1
    assert loaded["view"][0, 0] == -1


def written(value, torch=tensorkit):
    torch.save(value, file := io.BytesIO())
    return file.getvalue()


def rewritten(content, change):
    """The same zip, with each record passed through `change(name, bytes)`. None drops the record."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            if (record := change(name.partition("/")[2], old.read(name))) is not None:
                new.writestr(name, record)
    return file.getvalue()


def test_a_file_comes_back_whole(tmp_path):
    save(sample(tensorkit), tmp_path / "größe 1.pt")
    assert_is_the_sample(load(str(tmp_path / "größe 1.pt")))


def test_a_file_from_version_0_1_still_loads():
    assert_is_the_sample(load(Path(__file__).with_name("written_by_0.1.0.pt")))


def test_pytorch_loads_ours():
    assert_is_the_sample(pytorch().load(io.BytesIO(written(sample(tensorkit))), weights_only=True))


def test_we_load_pytorchs():
    assert_is_the_sample(load(io.BytesIO(written(sample(pytorch()), pytorch()))))


@pytest.mark.parametrize("target", ["cpu", tensorkit.device("cpu"), {"cuda:7": "cpu"}, lambda storage, place: storage])
def test_map_location_brings_tensors_from_a_gpu_that_is_not_here(target):
    content = rewritten(written(tensorkit.ones(2)), lambda _, data: data.replace(b"\x03\0\0\0cpu", b"\x06\0\0\0cuda:7"))
    with pytest.raises(RuntimeError, match="map_location='cpu'"):
        load(io.BytesIO(content))
    assert repr(load(io.BytesIO(content), map_location=target)) == "tensor([1., 1.])"


class MakesAFile:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "wb")


@pytest.mark.parametrize("weights_only", [None, True, False])
def test_nothing_in_a_file_is_run(tmp_path, weights_only):
    with pytest.raises(pickle.UnpicklingError, match=r"Unsupported global: .*open"):
        load(io.BytesIO(written(MakesAFile(tmp_path / "made"))), weights_only=weights_only)
    assert list(tmp_path.iterdir()) == []


def test_a_whole_module_is_refused_with_the_fix():
    content = written(tensorkit.nn.Linear(1, 1))
    with pytest.raises(pickle.UnpicklingError, match=r"save model\.state_dict\(\)"):
        load(io.BytesIO(content))


def test_pytorchs_whole_module_and_old_format_are_refused():
    torch, old = pytorch(), io.BytesIO()
    with pytest.raises(pickle.UnpicklingError, match=r"save model\.state_dict\(\)"):
        load(io.BytesIO(written(torch.nn.Linear(1, 1), torch)))
    torch.save(torch.ones(1), old, _use_new_zipfile_serialization=False)
    with pytest.raises(RuntimeError, match=r"format of PyTorch 1\.5"):
        load(io.BytesIO(old.getvalue()))


def test_a_file_cut_off_anywhere_is_refused():
    content = written(tensorkit.ones(5))
    for length in range(4, len(content)):
        with pytest.raises(RuntimeError, match="cut off"):
            load(io.BytesIO(content[:length]))


def test_a_changed_byte_is_noticed():
    content = written(tensorkit.full((4,), 65, dtype=tensorkit.uint8))
    with pytest.raises(RuntimeError, match="damaged"):
        load(io.BytesIO(content.replace(b"AAAA", b"AAAB")))


def numpys_zip():
    np.savez(file := io.BytesIO(), a=np.ones(2))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "error", "phrase"),
    [
        (b"", EOFError, "nothing to read"),
        (b"<html>Not found", pickle.UnpicklingError, "not a zip"),
        (pickle.dumps({"a": 1}), pickle.UnpicklingError, "not a zip"),
        (b"\x80\x02\x8a\x0a" + bytes(20), RuntimeError, "save it again"),
        (numpys_zip(), RuntimeError, "other kind of zip"),
        (written(np.float64(1)), pickle.UnpicklingError, "Convert NumPy's values"),
    ],
    ids=["empty", "web page", "plain pickle", "old", "npz", "NumPy scalar"],
)
def test_a_foreign_file_is_named_for_what_it_is(content, error, phrase):
    with pytest.raises(error, match=phrase):
        load(io.BytesIO(content))


def test_a_file_that_was_read_already_is_to_be_rewound():
    file = io.BytesIO(written(tensorkit.arange(3)))
    load(file)
    with pytest.raises(pickle.UnpicklingError, match=r"read already.*seek\(0\)"):
        load(file)
    file.seek(0)
    assert load(file).tolist() == [0, 1, 2]


def test_rewinding_is_not_advised_where_it_cannot_help():
    file = io.BytesIO(b"<html>Not found")
    file.read(2)
    with pytest.raises(pickle.UnpicklingError, match="not a zip"):
        load(file)


HUGE = b"\x8a\x06\0\0\0\0\0\x01"  # 2**40, as a pickle spells it


@pytest.mark.parametrize(
    ("record", "change", "phrase"),
    [
        ("data/0", lambda data: None, "no record 'data/0'"),
        ("data/0", lambda data: data[:-4], "has 88 bytes, where 92 are expected"),
        ("byteorder", lambda data: b"big" if data == b"little" else b"little", "byte order"),
        ("data.pkl", lambda data: data.replace(b"K\x17t", HUGE + b"t"), "has 92 bytes"),
        ("data.pkl", lambda data: data.replace(b"K\x17\x85", HUGE + b"\x85"), "outside its storage"),
        ("data.pkl", lambda data: data.replace(b"K\x01\x85", b"K\x02\x85"), "outside its storage"),
        ("data.pkl", lambda data: data.replace(b"K\x01\x85", b"J\xff\xff\xff\xff\x85"), "impossible"),
    ],
    ids=["no data", "short data", "byte order", "huge storage", "huge size", "long stride", "negative stride"],
)
def test_an_inconsistent_file_is_refused(record, change, phrase):
    content = rewritten(written(tensorkit.ones(23)), lambda name, data: change(data) if name == record else data)
    with pytest.raises(RuntimeError, match=phrase):
        load(io.BytesIO(content))


def test_a_save_that_fails_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def disk_fills_up(file, records):
        file.write(b"PK")
        raise OSError(28, "No space left on device")

    save(tensorkit.ones(2), path := tmp_path / "model.pt")
    with pytest.raises(TypeError, match="generator"):
        save([tensorkit.zeros(2), (each for each in "ab")], path)
    monkeypatch.setattr(saving, "_write", disk_fills_up)
    with pytest.raises(RuntimeError, match="No space left"):
        save(tensorkit.zeros(2), path)
    assert load(path).tolist() == [1, 1]
    assert list(tmp_path.iterdir()) == [path]


def test_saving_where_no_file_can_be_says_why(tmp_path):
    with pytest.raises(RuntimeError, match="does not exist"):
        save(1, tmp_path / "absent" / "model.pt")
    with pytest.raises(RuntimeError, match="folder"):
        save(1, tmp_path)
