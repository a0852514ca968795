"""A node is one recorded operation: what its inputs came from, what it saved, and how to differentiate it.

Each operation is a small subclass with PyTorch's name for it:

    class MulBackward0(Node):
        def forward(self, xp, input, other):
            return input * other

        def grad_input(self, grad, other):
            return grad * other

        def grad_other(self, grad, input):
            return grad * input

`forward` works on arrays. Each differentiable input has a `grad_` method, which works on tensors and so can be
differentiated in turn. The parameters after `grad` say what must be saved: inputs by name, or `result`. So `other` is
saved only if `input` needs a gradient. Annotated attributes, such as `dim: int`, become the constructor's arguments.
"""

from __future__ import annotations

import dataclasses
import itertools
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias, dataclass_transform

from .. import _tensor
from ..hints import Shape
from ..lines import Line
from . import complaints
from .hooks import Hooks, RemovableHandle
from .saved import SavedInput, SavedResult

if TYPE_CHECKING:
    from .._tensor import Tensor

Gradients: TypeAlias = "Sequence[Tensor | None]"

_clock = itertools.count()


class Edge:
    """Where a tensor's gradient goes (result number `index` of `node`), and the form that it must arrive in."""

    __slots__ = ("backend", "dtype", "index", "node", "shape")

    def __init__(self, node: Node, index: int, tensor: Tensor) -> None:
        self.node, self.index = node, index
        self.shape: Shape = tensor._array.shape
        self.dtype, self.backend = tensor._dtype, tensor._backend


class BackwardPass:
    """When and where the learner called backward."""

    def __init__(self, line: Line) -> None:
        self.line, self.sequence_number = line, next(_clock)


class Derivative(NamedTuple):
    position: int  # of the input, among all of forward's
    formula: Callable[..., Tensor | None]
    needs: tuple[str, ...]


def _parameters(method: Callable[..., Any]) -> tuple[str, ...]:
    """A method's parameter names, without the first two (`self`, and `xp` or `grad`)."""
    return method.__code__.co_varnames[2 : method.__code__.co_argcount]


@dataclass_transform()
class Node:
    input_names: ClassVar[tuple[str, ...]] = ()
    derivatives: ClassVar[tuple[Derivative, ...]] = ()

    edges: Sequence[Edge | None] = ()  # one for each differentiable input; None where no gradient is wanted
    result_count = 1
    saved: dict[str, Any] | None = None
    freed = False
    sequence_number = -1
    line: Line | None = None  # the learner's line that ran the operation
    spent_by: BackwardPass | None = None  # the first pass that went through here without retain_graph

    # Rarely used, so made on demand.
    result_hooks: dict[int, Hooks] | None = None
    retainers: dict[int, weakref.ref[Tensor]] | None = None
    hooks_before: Hooks | None = None
    hooks_after: Hooks | None = None

    def __init_subclass__(cls) -> None:
        if cls.__dict__.get("__annotations__"):
            cls.__doc__ = cls.__doc__ or cls.__name__  # spares dataclass the slow job of writing one
            dataclasses.dataclass(cls, eq=False, repr=False)
        cls.input_names = cls.__dict__.get("input_names") or _parameters(cls.forward) or cls.input_names
        formulas = [getattr(cls, f"grad_{name}", None) for name in cls.input_names]
        cls.derivatives = tuple(Derivative(i, each, _parameters(each)) for i, each in enumerate(formulas) if each)
        for name in {name for each in cls.derivatives for name in each.needs}:
            setattr(cls, "_saved_self" if name == "input" else f"_saved_{name}", _saved_property(name))

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    # Recording

    def connect(self, edges: Sequence[Edge | None], line: Line | None) -> None:
        self.edges, self.line, self.sequence_number = edges, line, next(_clock)

    def save_inputs(self, inputs: Sequence[Any]) -> None:
        """Keep what the wanted derivatives need. The result does not exist yet, so it gets an empty place."""
        saved: dict[str, Any] = {}
        for derivative, edge in zip(self.derivatives, self.edges, strict=False):
            if edge is not None:
                for name in derivative.needs:
                    value = None if name == "result" else inputs[self.input_names.index(name)]
                    saved[name] = SavedInput(value) if isinstance(value, _tensor.Tensor) else value
        if saved:
            self.saved = saved

    def save_result(self, result: Tensor) -> None:
        if self.saved and "result" in self.saved:
            self.saved["result"] = SavedResult(result)

    def attach(self, result: Tensor, index: int = 0) -> None:
        """Become the `grad_fn` of a tensor."""
        result._edge = Edge(self, index, result)
        result._requires_grad = True

    # Going backward

    @property
    def input_shape(self) -> Shape:
        """The first input's shape, which is known without saving the input."""
        edge = self.edges[0]
        assert edge is not None
        return edge.shape

    def unpack(self) -> dict[str, Any]:
        """The saved values, checked to be neither freed nor overwritten."""
        if self.freed:
            raise complaints.second_backward(self)
        values = dict(self.saved or ())
        for name, value in values.items():
            if isinstance(value, (SavedInput, SavedResult)):
                values[name] = value.unpack(self)
        return values

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        """From the gradient of each result, the gradient of each input for which `wanted` is true."""
        values, grad = self.unpack(), grads[0]
        results = []
        for (_, formula, needs), is_wanted in zip(self.derivatives, wanted, strict=False):
            results.append(formula(self, grad, *map(values.get, needs)) if is_wanted and grad is not None else None)
        return results

    def free(self) -> None:
        """Let go of the saved values. A node that saved nothing can be used any number of times."""
        if self.saved:
            self.saved, self.freed = None, True

    # What PyTorch shows of a grad_fn

    def name(self) -> str:
        return type(self).__name__

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        return tuple((None, 0) if edge is None else (edge.node, edge.index) for edge in self.edges)

    def register_prehook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_outputs)` before this node runs. It may return replacements."""
        self.hooks_before = self.hooks_before or Hooks()
        return self.hooks_before.add(hook)

    def register_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_inputs, grad_outputs)` after this node has run. It may return new `grad_inputs`."""
        self.hooks_after = self.hooks_after or Hooks()
        return self.hooks_after.add(hook)

    def __call__(self, *grads: Tensor | None) -> Any:
        results = tuple(self.backward(grads, self.edges))
        return results[0] if len(results) == 1 else results or ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"


def _saved_property(name: str) -> property:
    def read(node: Node) -> Any:
        value = node.unpack().get(name)
        return _tensor.Tensor._of_number(value) if isinstance(value, int | float) else value

    return property(read)
