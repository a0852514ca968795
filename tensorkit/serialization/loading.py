"""Reading a file of PyTorch's. A pickle can name any function to call, so only the names in `_allowed` are honoured."""

from __future__ import annotations

import io
import os
import pickle
import pickletools
import sys
import zipfile
from collections import Counter, OrderedDict
from collections.abc import Callable, Mapping
from typing import IO, Any, ClassVar, NamedTuple

import numpy as np

from .. import _tensor, devices, dtypes, shapes, strides
from .._tensor import Tensor
from ..boundary import public
from ..nn.parameter import Parameter
from ..storage import UntypedStorage
from ..strides import Geometry

MapLocation = devices.DeviceLike | Mapping[str, str] | Callable[[Any, str], Any]

_ZIP = b"PK\x03\x04"
_OLD_FORMAT = b"\x80\x02\x8a\x0a"
_MOST_EXPANSION = 1000  # a record may be this many times larger than the file; PyTorch does not compress at all


class _Damaged(Exception):
    pass


class _Stored(NamedTuple):
    storage: UntypedStorage
    dtype: dtypes.dtype


class _Name(NamedTuple):
    """What the pickle gets for a name. A tuple, so that it cannot set attributes on anything of ours."""

    meaning: Any

    def __call__(self, *args: Any) -> Any:
        return self.meaning(*map(_plain, args))


def _plain(value: Any) -> Any:
    return value.meaning if isinstance(value, _Name) else value


def _rebuild_tensor(
    stored: _Stored, offset: int, size: Any, stride: Any, requires_grad: bool, *hooks_and_notes: Any
) -> Tensor:
    geometry = Geometry(
        shapes.check_sizes(shapes.sequence(size)), shapes.sequence(stride), shapes.whole(offset, "offset")
    )
    if len(size) != len(stride) or min((offset, *stride)) < 0:
        raise _Damaged(f"a tensor has the impossible {geometry}")
    length, available = strides.span(geometry), stored.storage.nbytes() // stored.dtype.itemsize
    if length and offset + length > available:
        raise _Damaged(f"a tensor with {geometry} reaches outside its storage of {available} elements")
    if len(hooks_and_notes) > 1 and hooks_and_notes[1]:
        raise _Damaged("it holds a lazily negated or conjugated tensor, which tensorkit does not offer")
    return _tensor.on_storage(stored.storage, stored.dtype, geometry).requires_grad_(requires_grad)


def _with_attributes(tensor: Tensor, attributes: Any) -> Tensor:
    if attributes and any(hasattr(Tensor, name) or name.startswith("_") for name in attributes):
        raise _Damaged(f"it sets the attributes {list(attributes)} on a tensor")
    vars(tensor).update(attributes or {})
    return tensor


_allowed: dict[str, Any] = {
    "torch._utils._rebuild_tensor_v2": _rebuild_tensor,
    "torch._utils._rebuild_parameter": lambda data, requires_grad, hooks: Parameter(data, requires_grad),
    "torch._utils._rebuild_parameter_with_state": lambda data, requires_grad, hooks, state: _with_attributes(
        Parameter(data, requires_grad), state
    ),
    "torch._tensor._rebuild_from_type_v2": lambda build, kind, args, state: _with_attributes(build(*args), state),
    "torch.Tensor": None,
    "torch.Size": shapes.Size,
    "torch.device": devices.device,
    "collections.OrderedDict": OrderedDict,
    "collections.Counter": Counter,
    "_codecs.encode": lambda text, encoding: text.encode("latin1"),
    "builtins.set": set,
    "builtins.complex": complex,
    "builtins.bytes": lambda: b"",
    "builtins.bytearray": lambda data=b"": bytearray(memoryview(data)),
    **{f"torch.{each._old_name}Storage": each for each in dtypes.ALL},
}


class _Unpickler(pickle._Unpickler):
    """The unpickler that is written in Python, because only it can be told what may be given a state."""

    dispatch: ClassVar[Any] = pickle._Unpickler.dispatch.copy()

    def __init__(self, pickled: bytes, read_storage: Callable[[str, int, str], UntypedStorage]) -> None:
        super().__init__(io.BytesIO(pickled), encoding="utf-8")
        self.read_storage = read_storage
        self.storages: dict[str, UntypedStorage] = {}

    def find_class(self, module: str, name: str) -> Any:
        full_name = f"{'builtins' if module == '__builtin__' else module}.{name}"
        if module == "torch" and name in [each._name for each in dtypes.ALL]:
            return dtypes.named(name)
        if full_name in _allowed:
            return _Name(_allowed[full_name])
        cure = "If this is a whole model, save model.state_dict() instead, and load that with load_state_dict()."
        if module.startswith("numpy"):
            cure = "Convert NumPy's values before saving them, with tensor(...) or float(...)."
        elif name.endswith("Storage") or name.startswith("_rebuild"):
            cure = "It holds a kind of tensor (complex, sparse or of another dtype) that tensorkit does not offer."
        raise pickle.UnpicklingError(
            f"Weights only load failed. Unsupported global: {full_name}\n"
            f"tensorkit loads only tensors, containers and plain values, because anything else could run code.\n{cure}"
        )

    def load_build(self) -> None:
        *_, target, state = vars(self)["stack"]
        if type(target) is not OrderedDict or list(state) != ["_metadata"]:
            raise _Damaged(f"it sets attributes on a {type(target).__name__}")
        vars(target).update(vars(self)["stack"].pop())

    dispatch[pickle.BUILD[0]] = load_build

    def persistent_load(self, pid: Any) -> _Stored:
        _, kind, key, location, count = pid
        dtype = dtypes.parse(_plain(kind))
        if key not in self.storages:
            self.storages[key] = self.read_storage(key, shapes.whole(count, "count") * dtype.itemsize, location)
        return _Stored(self.storages[key], dtype)


@public
def load(
    f: str | os.PathLike[str] | IO[bytes], map_location: MapLocation = None, *, weights_only: bool | None = None
) -> Any:
    """Read what `save` wrote, here or in PyTorch. Tensors that shared a storage share it again.

    It builds only tensors, containers and plain values, whatever `weights_only` says, and runs nothing from the file.

    >>> import io
    >>> file = io.BytesIO()
    >>> save(arange(3), file)
    >>> load(io.BytesIO(file.getvalue()), map_location="cpu")
    tensor([0, 1, 2])
    """
    if not isinstance(f, str | os.PathLike):
        if not hasattr(f, "seek"):
            raise AttributeError(
                f"load() needs a path or a file that can seek, not {type(f).__name__}. Wrap bytes in io.BytesIO."
            )
        return _read(f, "The file", map_location)
    with open(f, "rb") as file:
        return _read(file, os.fspath(f), map_location)


def _read(file: IO[bytes], name: str, map_location: MapLocation) -> Any:
    start, opening, size = file.tell(), file.read(4), file.seek(0, os.SEEK_END)
    if not opening:
        hint = " It is at its end: call seek(0) first." if start else ""
        raise EOFError(f"{name} has nothing to read.{hint}")
    if opening == _OLD_FORMAT:
        raise RuntimeError(
            f"{name} is in the format of PyTorch 1.5 and earlier. Load it in PyTorch, and save it again."
        )
    if opening != _ZIP:
        file.seek(0)
        if file.read(4) == _ZIP:
            raise pickle.UnpicklingError(f"{name} has been read already, and is not at its start: call seek(0) first.")
        raise pickle.UnpicklingError(f"{name} was not written by save(): it is not a zip, and starts with {opening!r}.")
    try:
        with zipfile.ZipFile(file) as archive:
            return _Archive(archive, size, map_location).unpickle()
    except _NoDevice:
        raise
    except Exception as error:
        if isinstance(error, pickle.UnpicklingError) and "Weights only" in str(error):
            raise
        reason = error if isinstance(error, _Damaged) else f"it is cut off or damaged ({type(error).__name__}: {error})"
        raise RuntimeError(f"{name} cannot be loaded: {reason}.") from None


class _NoDevice(RuntimeError):
    pass


class _Archive:
    def __init__(self, archive: zipfile.ZipFile, size: int, map_location: MapLocation) -> None:
        self.archive, self.map_location = archive, map_location
        self.records = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        if sum(each.file_size for each in archive.infolist()) > size * _MOST_EXPANSION:
            raise _Damaged(f"it would expand to over {_MOST_EXPANSION} times its size")
        if "constants.pkl" in self.records:
            raise _Damaged("it is a TorchScript program, which tensorkit does not offer")

    def read(self, name: str, nbytes: int | None = None) -> bytes:
        if name not in self.records:
            raise _Damaged(f"it has no record '{name}', so it is incomplete or is some other kind of zip")
        if nbytes not in (None, found := self.records[name].file_size):
            raise _Damaged(f"the record '{name}' has {found} bytes, where {nbytes} are expected")
        devices.CPU.check_room(found)
        return self.archive.read(self.records[name])

    def unpickle(self) -> Any:
        if "byteorder" in self.records and self.read("byteorder") != sys.byteorder.encode():
            raise _Damaged("it was written on a machine with the other byte order")
        pickled = self.read("data.pkl")
        for _ in pickletools.genops(pickled):  # checks each stated length against the data, and builds nothing
            pass
        return _Unpickler(pickled, self.storage).load()

    def storage(self, key: str, nbytes: int, location: str) -> UntypedStorage:
        storage = UntypedStorage(np.frombuffer(self.read(f"data/{key}", nbytes), np.uint8).copy(), devices.CPU)
        target = self.map_location
        if isinstance(target, Mapping):
            target = target.get(location)
        elif callable(target):
            chosen = target(storage, location)
            target = None if chosen is None else chosen.device
        try:
            backend = devices.backend_for(location if target is None else target)
        except (AssertionError, RuntimeError, TypeError) as error:
            raise _NoDevice(
                "Attempting to deserialize object on a CUDA device or another that is not here "
                f"({target or location}).\n"
                f"Pass map_location='cpu'. {str(error).splitlines()[0]}"
            ) from None
        return UntypedStorage(backend.from_host(storage._bytes), backend)
