"""What PyTorch's `grad_fn` offers beyond its name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, cast

from ..core.backward import accumulate
from ..core.basic_ops import Full
from ..core.graph import AccumulateGrad, Node
from ..core.metadata import describe
from ..core.op import Op, apply
from ..core.tensor import Tensor
from ..data_types.parsing import parse_dtype
from .handles import RemovableHandle
from .hooks import NodeHooks

# Where PyTorch has another name for a saved value than our derivative's parameter.
_PYTORCHS_NAMES = {
    "BmmBackward0": {"other": "mat2"},
    "ConvolutionBackward0": {"input": "input"},
    "DotBackward0": {"other": "tensor"},
    "MaxPool2DWithIndicesBackward0": {"indices": "result1"},
    "MmBackward0": {"other": "mat2"},
    "MvBackward0": {"other": "vec"},
    "NativeBatchNormBackward0": {"input": "input"},
    "NativeLayerNormBackward0": {"input": "input"},
}


def pytorchs_names(op: type[Op]) -> dict[str, str]:
    return {"input": "self", "upstream": "grad_output"} | _PYTORCHS_NAMES.get(op.node_name, {})


def shown(node: Node) -> Node:
    """In PyTorch each operation's node has a class of its own. Ours gets one when a learner first sees it."""
    if type(node) is Node and node.op is not None:
        kind: Any = type(node.op)
        node.__class__ = _class_for(kind)
    return node


@functools.cache
def _class_for(op: type[Op]) -> type[Node]:
    names = [*(name for _, needs in op.derivatives for name in needs), *(name for _, name, _ in op.needed_inputs)]
    names += getattr(op, "saved_results", ())
    renamed = pytorchs_names(op)
    saved = {f"_saved_{renamed.get(name, name)}": _saved_value(name) for name in names}
    saved |= {f"_saved_{name}": _setting(name) for name in op.settings if name in ("dim", "dim0", "dim1", "keepdim")}
    return type(op.node_name, (Node,), {"__slots__": (), **saved})


def _saved_value(name: str) -> property:
    """For `grad_fn._saved_other` and the like. As in PyTorch, the 2 of `x * 2` shows as a tensor."""

    def read(node: Node) -> Any:
        value = node.unpack(with_history=True).get(name)
        if isinstance(value, int | float) and name not in node.scalars:
            return apply(Full(describe(parse_dtype(type(value)), ())), value)
        return value

    return property(read)


def _setting(name: str) -> property:
    return property(lambda node: getattr(node.op, name))


def _hooks_of(node: Node) -> NodeHooks:
    node.hooks = node.hooks or NodeHooks()
    return node.hooks


class NodeMethods:
    @property
    def next_functions(self: Any) -> tuple[tuple[Node | None, int], ...]:
        return tuple((None, 0) if edge is None else (shown(edge.node), edge.index) for edge in self.edges)

    @property
    def metadata(self: Any) -> dict[Any, Any]:
        """A dictionary for your own notes on this node."""
        if not hasattr(self, "_notes"):
            setattr(self, "_notes", {})  # noqa: B010
        return cast(dict[Any, Any], self._notes)

    def _sequence_nr(self: Any) -> int:
        return int(self.sequence_number)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def register_prehook(self: Any, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_outputs)` before this node runs. It may return replacements."""
        return _hooks_of(self).prehooks.add(hook)

    def register_hook(self: Any, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_inputs, grad_outputs)` after this node has run. It may return new `grad_inputs`."""
        return _hooks_of(self).posthooks.add(hook)

    def __call__(self: Any, *grads: Tensor | None) -> Any:
        if isinstance(self, AccumulateGrad):
            if grads[0] is not None:
                accumulate(self.variable, grads[0])
            return ()
        results = tuple(self.backward(list(grads), self.edges))
        return results[0] if len(results) == 1 else results
