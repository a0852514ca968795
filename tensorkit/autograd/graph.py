"""Reaching into the graph: how its nodes keep their saved tensors."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from ..core import grad_mode
from ..core.grad_mode import state
from ..core.graph import AccumulateGrad, Packed, edge_to
from ..core.graph import Node as Node
from ..core.tensor import Tensor
from ..namespaces import attribute_hooks
from .grad_mode import no_grad

__all__ = ["Node", "save_on_cpu", "saved_tensors_hooks"]

__getattr__, __dir__ = attribute_hooks(globals())


class saved_tensors_hooks:
    """In this block a node keeps `pack_hook(tensor)`, and later `unpack_hook` turns that into a tensor again.

    What is packed is not checked for later writes. Where blocks are nested, only the innermost is used.

    >>> w = tensor([1.0, 2.0], requires_grad=True)
    >>> with autograd.graph.saved_tensors_hooks(lambda saved: saved.tolist(), tensor):
    ...     loss = (w**2).sum()
    >>> autograd.grad(loss, w)
    (tensor([2., 4.]),)
    """

    def __init__(self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> None:
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook
        self._outer: list[Callable[[Node, Tensor], Packed] | None] = []

    def __enter__(self) -> None:
        self._outer.append(state.pack)
        grad_mode.pack_was_used = True
        state.pack = lambda node, tensor: _PackedByHook(self, node, tensor)

    def __exit__(self, *exception: object) -> None:
        state.pack = self._outer.pop()


class save_on_cpu(saved_tensors_hooks):
    """Keep saved tensors in main memory, and move each back to its device for the backward pass.

    >>> w = tensor(3.0, requires_grad=True)
    >>> with autograd.graph.save_on_cpu():
    ...     autograd.grad(w * w, w)
    (tensor(6.),)
    """

    def __init__(self, pin_memory: bool = False, device_type: str = "cuda") -> None:
        if device_type != "cuda":
            raise ValueError(f"tensorkit does not offer device_type={device_type!r}. Its one accelerator is 'cuda'.")

        def pack(tensor: Tensor) -> Any:
            return tensor.cpu().pin_memory() if pin_memory and tensor.is_cuda else tensor.cpu(), tensor.device

        super().__init__(pack, lambda packed: packed[0].to(packed[1]))


class _PackedByHook(Packed):
    """The hooks look after the values. The tensor's place in the graph is kept here, for second derivatives."""

    def __init__(self, hooks: saved_tensors_hooks, node: Node, tensor: Tensor) -> None:
        edge, version = edge_to(tensor), tensor._counter.value
        self.result_index = edge.index if edge and edge.node is node else None
        self.edge = edge if self.result_index is None else None  # An edge back to the node would make a cycle.
        with no_grad():
            self.data, self.unpack_hook = hooks.pack_hook(tensor), hooks.unpack_hook
        if tensor._counter.value != version:
            raise RuntimeError("A saved tensor pack hook is modifying its input in place.\nChange a copy instead.")

    def unpack(self, node: Node) -> Tensor:
        given = self.unpack_hook(self.data)
        if not isinstance(given, Tensor):
            raise TypeError(
                f"Output of saved tensor unpack_hook expected to be a Tensor, not {type(given).__name__}\n"
                "It has to undo what pack_hook did."
            )
        tensor = given._alias(given._metadata, given._offset)
        if self.result_index is not None:
            node.attach(tensor, self.result_index)
        elif self.edge and isinstance(self.edge.node, AccumulateGrad):
            tensor._requires_grad, tensor._leaf_edge = True, weakref.ref(self.edge)
        elif self.edge:
            tensor._requires_grad, tensor._edge = True, self.edge
        return tensor
