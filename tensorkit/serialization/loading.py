"""Reading a file of PyTorch's: checking the zip, and putting each storage on its device."""

from __future__ import annotations

import os
import pickle
import pickletools
import sys
import zipfile
from collections.abc import Callable, Mapping
from typing import IO, Any

import numpy as np

from .. import devices
from ..boundary import public
from ..core.storage import UntypedStorage
from .unpickling import Damaged, Unpickler

MapLocation = devices.DeviceLike | Mapping[str, str] | Callable[[Any, str], Any]

_ZIP = b"PK\x03\x04"
_OLD_FORMAT = b"\x80\x02\x8a\x0a"
_MOST_EXPANSION = 1000  # a record may be this many times larger than the file; PyTorch does not compress at all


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


def _read(file: IO[bytes], name: str, map_location: MapLocation) -> Any:
    _check_is_zip(file, name)
    size = file.seek(0, os.SEEK_END)
    try:
        with zipfile.ZipFile(file) as archive:
            return _Archive(archive, size, map_location).unpickle()
    except _NoDevice:
        raise
    except Exception as error:
        if isinstance(error, pickle.UnpicklingError) and "Weights only" in str(error):
            raise
        reason = error if isinstance(error, Damaged) else f"it is cut off or damaged ({type(error).__name__}: {error})"
        raise RuntimeError(f"{name} cannot be loaded: {reason}.") from None


class _NoDevice(RuntimeError):
    """The file is sound, so this is not reworded as damage."""


class _Archive:
    def __init__(self, archive: zipfile.ZipFile, size: int, map_location: MapLocation) -> None:
        self.archive, self.map_location = archive, map_location
        self.records = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        if sum(each.file_size for each in archive.infolist()) > size * _MOST_EXPANSION:
            raise Damaged(f"it would expand to over {_MOST_EXPANSION} times its size")
        if "constants.pkl" in self.records:
            raise Damaged("it is a TorchScript program, which tensorkit does not offer")

    def read(self, name: str, nbytes: int | None = None) -> bytes:
        if name not in self.records:
            raise Damaged(f"it has no record '{name}', so it is incomplete or is some other kind of zip")
        if nbytes not in (None, found := self.records[name].file_size):
            raise Damaged(f"the record '{name}' has {found} bytes, where {nbytes} are expected")
        devices.CPU.check_room(found)
        return self.archive.read(self.records[name])

    def unpickle(self) -> Any:
        if "byteorder" in self.records and self.read("byteorder") != sys.byteorder.encode():
            raise Damaged("it was written on a machine with the other byte order")
        pickled = self.read("data.pkl")
        for _ in pickletools.genops(pickled):  # checks each stated length against the data, and builds nothing
            pass
        return Unpickler(pickled, self.storage).load()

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
        return UntypedStorage(backend.from_host(storage._bytes, "load"), backend)
