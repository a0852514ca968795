"""Building objects from a pickle. It can name any function to call, so only the names in `_allowed` are honoured."""

from __future__ import annotations

import io
import pickle
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from .. import devices, shapes
from ..core import dtypes, strides
from ..core.storage import UntypedStorage
from ..core.strides import Geometry
from ..core.tensor import Tensor, on_storage
from ..nn.parameter import Parameter


class Damaged(Exception):
    """Its message finishes the sentence "The file cannot be loaded: ..."."""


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
        raise Damaged(f"a tensor has the impossible {geometry}")
    length, available = strides.span(geometry), stored.storage.nbytes() // stored.dtype.itemsize
    if length and offset + length > available:
        raise Damaged(f"a tensor with {geometry} reaches outside its storage of {available} elements")
    if len(hooks_and_notes) > 1 and hooks_and_notes[1]:
        raise Damaged("it holds a lazily negated or conjugated tensor, which tensorkit does not offer")
    return on_storage(stored.storage, stored.dtype, geometry).requires_grad_(requires_grad)


def _with_attributes(tensor: Tensor, attributes: Any) -> Tensor:
    if attributes and any(hasattr(Tensor, name) or name.startswith("_") for name in attributes):
        raise Damaged(f"it sets the attributes {list(attributes)} on a tensor")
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


class Unpickler(pickle._Unpickler):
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
        fix = "If this is a whole model, save model.state_dict() instead, and load that with load_state_dict()."
        if module.startswith("numpy"):
            fix = "Convert NumPy's values before saving them, with tensor(...) or float(...)."
        elif name.endswith("Storage") or name.startswith("_rebuild"):
            fix = "It holds a kind of tensor (complex, sparse or of another dtype) that tensorkit does not offer."
        raise pickle.UnpicklingError(
            f"Weights only load failed. Unsupported global: {full_name}\n"
            f"tensorkit loads only tensors, containers and plain values, because anything else could run code.\n{fix}"
        )

    def load_build(self) -> None:
        """The one attribute that a file may set is the `_metadata` of a state_dict."""
        stack = vars(self)["stack"]
        target, state = stack[-2:]
        if type(target) is not OrderedDict or list(state) != ["_metadata"]:
            raise Damaged(f"it sets attributes on a {type(target).__name__}")
        vars(target).update(stack.pop())

    dispatch[pickle.BUILD[0]] = load_build

    def persistent_load(self, pid: Any) -> _Stored:
        _, kind, key, location, count = pid
        dtype = dtypes.parse(_plain(kind))
        if key not in self.storages:
            self.storages[key] = self.read_storage(key, shapes.whole(count, "count") * dtype.itemsize, location)
        return _Stored(self.storages[key], dtype)
