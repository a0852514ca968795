"""The values that a node keeps from the forward pass, to use in its derivative."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _tensor
from ..state import state
from . import complaints

if TYPE_CHECKING:
    from .._tensor import Tensor
    from .node import Node


class SavedInput:
    """No copy is made: this is the tensor itself, and a watch on the version it had."""

    __slots__ = ("tensor", "watch")

    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor
        self.watch = tensor._counter.watch()

    def unpack(self, node: Node) -> Tensor:
        if self.watch.line is not None:
            raise complaints.overwritten(node, self.tensor, self.watch, id(self.tensor))
        return self.tensor


class SavedResult:
    """A result points at its node, so a node that held its result would never be freed. It holds only the memory."""

    __slots__ = ("array", "backend", "counter", "dtype", "index", "original_id", "strides", "watch")

    def __init__(self, tensor: Tensor, index: int = 0) -> None:
        self.array, self.strides = tensor._array, tensor._strides
        self.dtype, self.backend = tensor._dtype, tensor._backend
        self.counter, self.watch = tensor._counter, tensor._counter.watch()
        self.index, self.original_id = index, id(tensor)

    def unpack(self, node: Node) -> Tensor:
        tensor = _tensor.wrap(self.array, self.dtype, self.backend)
        tensor._strides, tensor._counter = self.strides, self.counter
        if self.watch.line is not None:
            raise complaints.overwritten(node, tensor, self.watch, self.original_id)
        if state.grad_enabled:  # a higher derivative has to pass through this node again
            node.attach(tensor, self.index)
        return tensor
