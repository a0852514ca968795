"""Writing a file that PyTorch can read, without having PyTorch."""

from __future__ import annotations

import io
import os
import pickle
import shutil
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

from .. import devices, shapes
from ..boundary import public
from ..core import dtypes
from ..core.storage import UntypedStorage
from ..core.tensor import Tensor
from ..errors.lines import warn
from ..nn.modules.module import Module
from ..nn.parameter import Parameter
from ..storage import TypedStorage


class _Global:
    """Stands for a name in PyTorch, which the pickle has to mention although it cannot be imported here."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def __call__(self) -> None:
        """Never called, but pickle wants a callable."""


class _Pickler(pickle._Pickler):
    """The pickler that is written in Python, because only it can be made to write any name."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, protocol=2)
        self.storages: dict[UntypedStorage, tuple[str, dtypes.dtype]] = {}

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        base: Any = super()
        if isinstance(obj, dtypes.dtype):
            obj = _Global("torch", obj._name)
        if isinstance(obj, _Global):
            vars(self)["write"](f"c{obj.module}\n{obj.name}\n".encode())
        else:
            base.save(obj, save_persistent_id)

    def persistent_id(self, obj: Any) -> Any:
        """A storage's bytes stay out of the pickle, which holds only the key of their record in the zip."""
        if not isinstance(obj, TypedStorage):
            return None
        key, dtype = self.storages.setdefault(obj.untyped(), (str(len(self.storages)), obj.dtype))
        if dtype is not obj.dtype:
            raise RuntimeError("Cannot save multiple tensors that view the same data as different types. clone() one.")
        return "storage", _Global("torch", f"{dtype._old_name}Storage"), key, str(obj.device), obj.size()

    def reducer_override(self, obj: Any) -> Any:
        """How PyTorch is to rebuild the object: a function, and its arguments."""
        no_hooks: OrderedDict[int, Any] = OrderedDict()
        if isinstance(obj, Parameter):
            return _Global("torch._utils", "_rebuild_parameter"), (obj.data, obj.requires_grad, no_hooks)
        if isinstance(obj, Tensor):
            storage = TypedStorage(obj.untyped_storage(), obj.dtype)
            geometry = obj.storage_offset(), tuple(obj.shape), obj.stride()
            return _Global("torch._utils", "_rebuild_tensor_v2"), (storage, *geometry, obj.requires_grad, no_hooks)
        if isinstance(obj, shapes.Size):
            return _Global("torch", "Size"), (tuple(obj),)
        if isinstance(obj, devices.device):
            return _Global("torch", "device"), (str(obj),)
        if isinstance(obj, Module):
            warn("This saves a whole module, which tensorkit will not load. Save model.state_dict() instead.")
        return NotImplemented


@public
def save(obj: Any, f: str | os.PathLike[str] | IO[bytes]) -> None:
    """Write tensors, or containers of them, in PyTorch's format. A view is saved with all of its storage.

    >>> import io
    >>> file = io.BytesIO()
    >>> save({"w": ones(2)}, file)
    >>> load(io.BytesIO(file.getvalue()))
    {'w': tensor([1., 1.])}
    """
    if not isinstance(f, str | os.PathLike) and not hasattr(f, "write"):
        raise AttributeError("expected 'f' to be string, path, or a file-like object. The order is save(obj, path).")
    pickled = io.BytesIO()
    pickler = _Pickler(pickled)
    pickler.dump(obj)
    records: dict[str, Any] = {"data.pkl": pickled.getvalue(), "byteorder": sys.byteorder, "version": "3\n"}
    for storage, (key, _) in pickler.storages.items():
        records[f"data/{key}"] = storage._backend.to_host(storage._bytes, "save").data
    if isinstance(f, str | os.PathLike):
        _replace(Path(os.path.realpath(f)), records)
    else:
        _write(f, records)


def _write(file: IO[bytes], records: dict[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in records.items():
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), content)


def _replace(path: Path, records: dict[str, Any]) -> None:
    """Write beside the target and then swap, so that a failure leaves any old file whole."""
    if not path.parent.is_dir():
        raise RuntimeError(f"Parent directory {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise RuntimeError(f"File {path} cannot be opened: it is a folder or a device.")
    draft = path.with_name(f".{os.urandom(6).hex()}.saving")
    try:
        with draft.open("xb") as file:
            _write(file, records)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise RuntimeError(
            f"File {path} could not be written: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
