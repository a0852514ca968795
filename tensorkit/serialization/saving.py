"""Writing a file that PyTorch can read, without having PyTorch."""

from __future__ import annotations

import io
import os
import pickle
import shutil
import struct
import sys
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

from .. import copying, devices, shapes
from ..boundary import public
from ..core import dtypes
from ..core.storage import UntypedStorage
from ..core.tensor import Tensor
from ..nn.parameter import Parameter, is_lazy
from ..storage import TypedStorage

_ALIGNMENT = 64  # As in PyTorch's files, so that a record can be mapped into memory and used where it lies.


class _Global:
    """Stands for a name in PyTorch, which the pickle has to mention although it cannot be imported here."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def __call__(self) -> None:
        """Never called, but pickle wants a callable."""


class _Pickler(pickle._Pickler):
    """The pickler that is written in Python, because only it can be made to write any name."""

    def __init__(self, file: IO[bytes], protocol: int) -> None:
        super().__init__(file, protocol)
        self.storages: dict[UntypedStorage, tuple[str, dtypes.dtype]] = {}

    def save(self, obj: Any, save_persistent_id: bool = True) -> None:
        base: Any = super()
        if isinstance(obj, dtypes.dtype):
            obj = _Global("torch", obj._name)
        elif isinstance(obj, str) and type(obj).__name__ == "TorchVersion":
            obj = str(obj)  # Checkpoints often record `torch.__version__`, whose class a reader need not have.
        if isinstance(obj, _Global):
            vars(self)["write"](f"c{obj.module}\n{obj.name}\n".encode())
        else:
            base.save(obj, save_persistent_id)

    def persistent_id(self, obj: Any) -> Any:
        """A storage's bytes stay out of the pickle, which holds only the key of their record in the zip."""
        if not isinstance(obj, TypedStorage | UntypedStorage):
            return None
        key, dtype = self.storages.setdefault(obj.untyped(), (str(len(self.storages)), obj.dtype))
        if dtype is not obj.dtype and obj.nbytes():
            raise RuntimeError("Cannot save multiple tensors that view the same data as different types. clone() one.")
        return "storage", _Global("torch", f"{obj.dtype._old_name}Storage"), key, str(obj.device), obj.size()

    def reducer_override(self, obj: Any) -> Any:
        """How PyTorch is to rebuild the object: a function, and its arguments."""
        if isinstance(obj, Tensor) and not is_lazy(obj):
            return _parameter_reduction(obj) if issubclass(type(obj), Parameter) else _tensor_reduction(obj)
        if isinstance(obj, shapes.Size):
            return _Global("torch", "Size"), (tuple(obj),)
        if isinstance(obj, devices.device):
            return _Global("torch", "device"), (str(obj),)
        return NotImplemented


def _parameter_reduction(parameter: Tensor) -> tuple[Any, ...]:
    arguments: tuple[Any, ...] = parameter.data, parameter.requires_grad, OrderedDict()  # Hooks are not saved.
    if state := copying.state_of(parameter):
        return _Global("torch._utils", "_rebuild_parameter_with_state"), (*arguments, state)
    return _Global("torch._utils", "_rebuild_parameter"), arguments


def _tensor_reduction(tensor: Tensor) -> tuple[Any, ...]:
    layout = tuple(tensor.shape), tensor.stride(), tensor.requires_grad
    reduction: tuple[Any, ...]
    if tensor._backend is devices.META:
        reduction = _Global("torch._utils", "_rebuild_meta_tensor_no_storage"), (tensor.dtype, *layout)
    else:
        place = TypedStorage(tensor.untyped_storage(), tensor.dtype), tensor.storage_offset()
        reduction = _Global("torch._utils", "_rebuild_tensor_v2"), (*place, *layout, OrderedDict())
    if not (state := copying.state_of(tensor)) and type(tensor) is Tensor:
        return reduction
    cls = _Global("torch", "Tensor") if type(tensor) is Tensor else type(tensor)
    return _Global("torch._tensor", "_rebuild_from_type_v2"), (reduction[0], cls, reduction[1], state)


@public
def save(
    obj: Any,
    f: str | os.PathLike[str] | IO[bytes],
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
    _disable_byteorder_record: bool = False,
) -> None:
    """Write tensors, or containers of them, in PyTorch's format. A view is saved with all of its storage.

    >>> import io
    >>> file = io.BytesIO()
    >>> save({"w": ones(2)}, file)
    >>> load(io.BytesIO(file.getvalue()))
    {'w': tensor([1., 1.])}
    """
    if not isinstance(f, str | os.PathLike) and not hasattr(f, "write"):
        raise AttributeError("expected 'f' to be string, path, or a file-like object. The order is save(obj, path).")
    if pickle_module is not pickle:
        raise NotImplementedError("save() does not offer another pickle_module than Python's own pickle.")
    if not _use_new_zipfile_serialization:
        raise NotImplementedError(
            "save() does not offer _use_new_zipfile_serialization=False, the format of PyTorch 1.5 and earlier."
        )
    pickled = io.BytesIO()
    pickler = _Pickler(pickled, pickle_protocol)
    pickler.dump(obj)
    records: dict[str, Any] = {"data.pkl": pickled.getvalue(), "version": b"3\n"}
    if not _disable_byteorder_record:
        records["byteorder"] = sys.byteorder.encode()
    records |= {f"data/{key}": storage for storage, (key, _) in pickler.storages.items()}
    if isinstance(f, str | os.PathLike):
        _replace(Path(os.path.realpath(f)), records)
    else:
        _write(f, records)


def _write(file: IO[bytes], records: dict[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in records.items():
            if isinstance(content, UntypedStorage):  # A GPU's come to the CPU one at a time, and ours are not copied.
                content = content._backend.to_host(content._bytes, "save").data
            with archive.open(_aligned(f"archive/{name}", archive.start_dir), "w", force_zip64=True) as record:
                record.write(content)


def _aligned(name: str, position: int) -> zipfile.ZipInfo:
    """A record's header, padded so that its content starts at a round address."""
    info = zipfile.ZipInfo(name)
    header = 30 + len(name) + 4 + 20  # The fixed part, the name, the padding's own tag and length, and 64-bit sizes.
    padding = -(position + header) % _ALIGNMENT
    info.extra = struct.pack("<2sH", b"FB", padding) + bytes(padding)
    return info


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
