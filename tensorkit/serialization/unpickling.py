"""Building objects from a pickle, with a check on each step that could run code."""

from __future__ import annotations

import io
import pickle
from collections import OrderedDict
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn

import numpy as np

from .. import shapes
from ..core import dtypes
from ..core.storage import UntypedStorage
from ..core.tensor import Tensor
from ..data_types.parsing import parse_dtype
from ..storage import TypedStorage
from . import allowed
from .rebuilding import Damaged

# What a file may mention, but not call. A kind of storage stands for its dtype.
_VALUES: dict[str, Any] = {
    "torch.Tensor": Tensor,
    "torch.storage.UntypedStorage": dtypes.uint8,
    **{f"torch.{each._old_name}Storage": each for each in dtypes.ALL},
}


class Unpickler(pickle._Unpickler):
    """The unpickler that is written in Python, because only its steps can be replaced."""

    dispatch: ClassVar[Any] = pickle._Unpickler.dispatch.copy()
    stack: list[Any]

    def __init__(
        self,
        pickled: bytes,
        read_storage: Callable[[str, int, str], UntypedStorage],
        weights_only: bool,
        **options: Any,
    ) -> None:
        super().__init__(io.BytesIO(pickled), **{"encoding": "utf-8", **options})
        self.read_storage, self.weights_only = read_storage, weights_only
        self.functions = allowed.FUNCTIONS if weights_only else allowed.FUNCTIONS | allowed.MORE_FUNCTIONS
        self.storages: dict[str, UntypedStorage] = {}
        self.may_call: list[Any] = []
        self.may_create: list[Any] = []  # The classes whose instances the file may make and give attributes.

    def find_class(self, module: str, name: str) -> Any:
        full_name = (
            f"builtins.{'range' if name == 'xrange' else name}" if module == "__builtin__" else f"{module}.{name}"
        )
        if module == "torch" and name in [each._name for each in dtypes.ALL]:
            return dtypes.named(name)
        if full_name in _VALUES:
            return _VALUES[full_name]
        if found := self.functions.get(full_name):
            self.may_call.append(found)
        elif found := allowed.vouched_for(full_name):
            self.may_call.append(found)
            self.may_create.append(found)
        elif not self.weights_only and (found := allowed.part_of_a_model(module, name)):
            self.may_create.append(found)
        else:
            self.refuse(full_name)
        return found

    def refuse(self, name: str) -> NoReturn:
        if name.startswith("torch") and (name.endswith("Storage") or "._rebuild" in name):
            advice = "It holds a kind of tensor (complex, sparse or of another dtype) that tensorkit does not offer."
        elif name.startswith("torch.nn."):
            advice = "It holds a whole model of PyTorch's. There, save model.state_dict() instead."
        elif not self.weights_only:
            advice = (
                "Even with weights_only=False, tensorkit imports and calls nothing that a file names. If this is the "
                "class of a model, define or import it first. If you trust it, use serialization.add_safe_globals."
            )
        else:
            better = "Convert NumPy's values with tensor(...) or float(...) before saving them"
            if not name.startswith("numpy"):
                better = "If this is a whole model, save model.state_dict() instead"
            advice = (
                "load() builds only tensors, containers and plain values, because anything else could run code.\n"
                f"{better}. Or, if you trust the file, pass weights_only=False."
            )
        raise pickle.UnpicklingError(f"Weights only load failed. Unsupported global: {name}\n{advice}")

    def check_among(self, permitted: list[Any], thing: Any) -> None:
        if not any(thing is each for each in permitted):
            self.refuse(f"{getattr(thing, '__module__', '')}.{getattr(thing, '__name__', type(thing).__name__)}")

    def load_reduce(self) -> None:
        """Call a function."""
        self.check_among(self.may_call, self.stack[-2])
        _STEPS[pickle.REDUCE[0]](self)

    def load_newobj(self) -> None:
        """Make an instance, without running its `__init__`."""
        self.check_among(self.may_create, self.stack[-2])
        _STEPS[pickle.NEWOBJ[0]](self)

    def load_build(self) -> None:
        """Set an object's attributes."""
        target, state = self.stack[-2:]
        is_state_dict = type(target) is OrderedDict and list(state) == ["_metadata"]
        is_plain = isinstance(target, np.ndarray | np.dtype | SimpleNamespace)
        if not (is_state_dict or is_plain or type(target) in self.may_create):
            raise Damaged(f"it sets attributes on a {type(target).__name__}")
        _STEPS[pickle.BUILD[0]](self)

    def load_unusual(self) -> None:
        raise Damaged("it makes an object in a way that save() does not")

    dispatch |= {pickle.REDUCE[0]: load_reduce, pickle.NEWOBJ[0]: load_newobj, pickle.BUILD[0]: load_build}
    dispatch |= dict.fromkeys(pickle.INST + pickle.OBJ + pickle.NEWOBJ_EX, load_unusual)
    dispatch |= dict.fromkeys(pickle.EXT1 + pickle.EXT2 + pickle.EXT4, load_unusual)

    def persistent_load(self, pid: Any) -> TypedStorage:
        _, kind, key, location, count = pid
        dtype = parse_dtype(kind)
        if key not in self.storages:
            self.storages[key] = self.read_storage(key, shapes.whole(count, "count") * dtype.itemsize, location)
        return TypedStorage(self.storages[key], dtype)


_STEPS: Any = pickle._Unpickler.dispatch
