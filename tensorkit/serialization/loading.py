"""Reading a file of PyTorch's: checking the zip, and putting each storage on its device."""

from __future__ import annotations

import os
import pickle
import pickletools
import struct
import sys
import zipfile
from collections.abc import Callable, Mapping
from mmap import ACCESS_COPY
from mmap import mmap as memory_map
from typing import IO, Any

import numpy as np

from .. import devices
from ..boundary import public
from ..copying import blank_storage
from ..core.storage import UntypedStorage
from .rebuilding import Damaged
from .unpickling import Unpickler

MapLocation = devices.DeviceLike | Mapping[str, str] | Callable[[Any, str], Any]

_ZIP = b"PK\x03\x04"
_OLD_FORMAT = b"\x80\x02\x8a\x0a"
_PIECE = 2**20
_MOST_EXPANSION = 1000  # a record may be this many times larger than the file; PyTorch does not compress at all


@public
def load(
    f: str | os.PathLike[str] | IO[bytes],
    map_location: MapLocation = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    **pickle_load_args: Any,
) -> Any:
    """Read what `save` wrote, here or in PyTorch. Tensors that shared a storage share it again.

    It builds only tensors, containers and plain values. `weights_only=False` adds whole modules and NumPy's values,
    but never imports or calls what the file names. With `mmap`, each part of the file is read when it is first used.

    >>> import io
    >>> file = io.BytesIO()
    >>> save(arange(3), file)
    >>> load(io.BytesIO(file.getvalue()), map_location="cpu")
    tensor([0, 1, 2])
    """
    if pickle_module not in (None, pickle):
        raise NotImplementedError("load() does not offer another pickle_module than Python's own pickle.")
    if unknown := pickle_load_args.keys() - {"encoding", "errors", "fix_imports"}:
        raise TypeError(f"load() got an unexpected keyword argument '{min(unknown)}'")
    options = {"weights_only": pickle_module is None if weights_only is None else weights_only, **pickle_load_args}
    if not isinstance(f, str | os.PathLike):
        if mmap:
            raise ValueError("f must be a file path in order to use the mmap argument")
        if not hasattr(f, "seek"):
            raise AttributeError(
                f"load() needs a path or a file that can seek, not {type(f).__name__}. Wrap bytes in io.BytesIO."
            )
        return _read(f, "The file", map_location, False, **options)
    with open(f, "rb") as file:
        return _read(file, os.fspath(f), map_location, bool(mmap), **options)


def _check_is_zip(file: IO[bytes], name: str) -> None:
    start = file.tell()
    opening = file.read(4)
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


def _read(file: IO[bytes], name: str, map_location: MapLocation, mapped: bool, **options: Any) -> Any:
    _check_is_zip(file, name)
    try:
        with zipfile.ZipFile(file) as archive:
            return _Archive(file, archive, map_location, mapped).unpickle(**options)
    except _CannotHold as error:
        raise RuntimeError(*error.args) from None
    except Exception as error:
        if isinstance(error, pickle.UnpicklingError) and "Weights only" in str(error):
            raise
        reason = error if isinstance(error, Damaged) else f"it is cut off or damaged ({type(error).__name__}: {error})"
        raise RuntimeError(f"{name} cannot be loaded: {reason}.") from None


class _CannotHold(RuntimeError):
    """The device or the memory is lacking. The file is sound, so this is not reworded as damage."""


class _Archive:
    def __init__(self, file: IO[bytes], archive: zipfile.ZipFile, map_location: MapLocation, mapped: bool) -> None:
        self.archive, self.map_location = archive, map_location
        self.records = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        self.total = sum(each.file_size for each in archive.infolist())
        if self.total > file.seek(0, os.SEEK_END) * _MOST_EXPANSION:
            raise Damaged(f"it would expand to over {_MOST_EXPANSION} times its size")
        if "constants.pkl" in self.records:
            raise Damaged("it is a TorchScript program, which tensorkit does not offer")
        # Writes to a tensor on this mapping change a private copy of the page, and never the file.
        self.mapping = memory_map(file.fileno(), 0, access=ACCESS_COPY) if mapped else None
        self.is_room_checked = mapped

    def find(self, name: str, nbytes: int | None = None) -> zipfile.ZipInfo:
        if name not in self.records:
            raise Damaged(f"it has no record '{name}', so it is incomplete or is some other kind of zip")
        if nbytes not in (None, found := self.records[name].file_size):
            raise Damaged(f"the record '{name}' has {found} bytes, where {nbytes} are expected")
        return self.records[name]

    def read(self, name: str) -> bytes:
        _check_room(devices.CPU, (record := self.find(name)).file_size)
        return self.archive.read(record)

    def unpickle(self, **options: Any) -> Any:
        if "byteorder" in self.records and self.read("byteorder") != sys.byteorder.encode():
            raise Damaged("it was written on a machine with the other byte order")
        pickled = self.read("data.pkl")
        for _ in pickletools.genops(pickled):  # checks each stated length against the data, and builds nothing
            pass
        return Unpickler(pickled, self.storage, **options).load()

    def storage(self, key: str, nbytes: int, location: str) -> UntypedStorage:
        record, target = self.find(f"data/{key}", nbytes), self.map_location
        if callable(target):
            on_cpu = self.on_cpu(record)
            chosen = target(on_cpu, location)
            return _moved(on_cpu, _backend(location)) if chosen is None else chosen.untyped()
        target = target.get(location) if isinstance(target, Mapping) else target
        backend = _backend(location if target is None else target)
        if backend is devices.META:
            return blank_storage(nbytes, backend)
        if backend is devices.CPU and not self.is_room_checked:  # Refuse at once, and not after reading most of it.
            _check_room(backend, self.total)
            self.is_room_checked = True
        return _moved(self.on_cpu(record), backend)

    def on_cpu(self, record: zipfile.ZipInfo) -> UntypedStorage:
        """The bytes go straight into the storage, a piece at a time, so that they are never in memory twice."""
        if (mapped := self.mapped(record)) is not None:
            return mapped
        _check_room(devices.CPU, record.file_size)
        storage = blank_storage(record.file_size, devices.CPU)
        with self.archive.open(record) as source:
            for start in range(0, record.file_size, _PIECE):
                piece = storage._bytes[start : start + _PIECE]
                piece[:] = np.frombuffer(source.read(len(piece)), np.uint8, len(piece))
        return storage

    def mapped(self, record: zipfile.ZipInfo) -> UntypedStorage | None:
        """None if it has to be read after all: it is compressed, or lies at an odd address, as 0.1.0 could put it."""
        if self.mapping is None or record.compress_type != zipfile.ZIP_STORED:
            return None
        start = record.header_offset + 30 + sum(struct.unpack_from("<HH", self.mapping, record.header_offset + 26))
        if start % 8:
            return None
        return UntypedStorage(np.frombuffer(self.mapping, np.uint8, record.file_size, start), devices.CPU)


def _check_room(backend: devices.Backend, nbytes: int) -> None:
    try:
        backend.check_room(nbytes)
    except RuntimeError as error:
        first, _, rest = str(error).partition("\n")
        raise _CannotHold(
            f"{first}\nThe file does not fit. map_location='meta' loads only its shapes, and mmap=True reads each part "
            f"when it is used.\n{rest.partition('Is one of the sizes')[0].strip()}"
        ) from None


def _backend(target: devices.DeviceLike) -> devices.Backend:
    try:
        return devices.backend_for(target)
    except (AssertionError, RuntimeError, TypeError) as error:
        raise _CannotHold(
            f"Attempting to deserialize object on a CUDA device or another that is not here ({target}).\n"
            f"Pass map_location='cpu'. {str(error).splitlines()[0]}"
        ) from None


def _moved(storage: UntypedStorage, backend: devices.Backend) -> UntypedStorage:
    if backend is devices.CPU:
        return storage
    _check_room(backend, storage.nbytes())
    return UntypedStorage(backend.from_host(storage._bytes, "load"), backend)
