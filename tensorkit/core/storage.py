"""What views share: one flat block of bytes, and a counter of the writes to it."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, NamedTuple

from ..devices import Backend
from ..errors import write_errors
from ..errors.lines import Line, learners_line
from ..hints import Array
from .grad_mode import state

if TYPE_CHECKING:
    from ..declarations import StorageMethods, Tensor
else:
    StorageMethods = object  # tensorkit/methods.py adds them.


class UntypedStorage(StorageMethods):
    """The bytes under a tensor. They know nothing of shapes, and are freed when the last tensor on them goes.

    >>> tensor([1, 2], dtype=int16).untyped_storage().tolist()
    [1, 0, 2, 0]
    """

    _shared_outside = False  # Once NumPy can see the bytes, they have to stay where they are.
    _read_only = _pinned = False

    def __init__(self, memory: Array, backend: Backend) -> None:
        self._bytes, self._backend = memory, backend
        # The tensors that have an array over these bytes, in case `resize_` has to move them. The key is a tensor's
        # id, which Python soon gives to another, and so the dead do not accumulate.
        self._readers: dict[int, weakref.ref[Tensor]] = {}


class Write(NamedTuple):
    """Where and how a tensor was overwritten, for the error message."""

    line: Line
    tensor_id: int
    through_view: bool
    in_grad_mode: bool


class Version:
    """A tensor's values between two writes. Whoever saves the tensor for later holds on to this too."""

    __slots__ = ("number", "overwritten_by")
    number: int
    overwritten_by: Write | None


class VersionCounter:
    """A tensor shares it with its views and with `detach()`. A write to any of them adds one.

    `.data` and NumPy reach the same memory without this counter, so their writes go unnoticed.
    """

    def __init__(self) -> None:
        self.value, self.is_inference = 0, False
        self._saved: Version | None = None

    def save(self) -> Version:
        if self._saved is None:
            if self.is_inference:
                raise write_errors.inference_tensor_saved()
            version = Version()
            version.number, version.overwritten_by = self.value, None
            self._saved = version
        return self._saved

    def bump(self, tensor: Tensor) -> None:
        self.value += 1
        if self._saved is not None:  # Only then is it worth finding the learner's line.
            through_view = tensor._base is not None
            write = Write(learners_line(), id(tensor), through_view, state.grad_enabled)
            self._saved.overwritten_by = write
            self._saved = None
