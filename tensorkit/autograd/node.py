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
import inspect
import itertools
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, dataclass_transform

from .. import _tensor, shapes
from ..dtypes import dtype
from ..hints import Shape
from ..lines import Line
from ..observer import Listener, listeners, tell
from ..state import state
from ..versions import Watch
from . import complaints
from .hooks import Hooks, RemovableHandle

if TYPE_CHECKING:
    from .._tensor import Tensor

Gradients: TypeAlias = "list[Tensor | None]"
Derivative: TypeAlias = "tuple[Callable[..., Tensor | None], tuple[str, ...]]"  # a formula, and the values it needs

_NOTHING: dict[str, Any] = {}
clock = itertools.count()


class Edge:
    """Where a tensor's gradient goes (result number `index` of `node`), and the form that it must arrive in."""

    __slots__ = ("__weakref__", "dtype", "index", "node", "shape")

    node: Node
    index: int
    shape: Shape
    dtype: dtype

    def fit(self, grad: Tensor, sender: Node) -> Tensor:
        """Undo broadcasting and promotion, so that no derivative has to."""
        if not shapes.fits_into(self.shape, grad.shape):
            raise complaints.invalid_gradient(sender, sender.edges.index(self), grad.shape, self.shape)
        grad = grad.sum_to_size(self.shape)
        return grad if grad._dtype is self.dtype else grad.to(self.dtype)


class BackwardPass:
    """When and where the learner called backward."""

    def __init__(self, line: Line) -> None:
        self.line, self.sequence_number = line, next(clock)


def _parameters(method: Callable[..., Any]) -> tuple[str, ...]:
    """A method's parameter names, without the first two (`self`, and `xp` or `grad`)."""
    return method.__code__.co_varnames[2 : method.__code__.co_argcount]


@dataclass_transform()
class Node:
    input_names: ClassVar[tuple[str, ...]] = ()
    differentiable: ClassVar[tuple[int, ...]] = ()  # the positions of the inputs that have a derivative
    derivatives: ClassVar[tuple[Derivative, ...]] = ()
    needed_inputs: ClassVar[tuple[tuple[int, str, int], ...]] = ()  # (which derivative, name, position)
    saves_inputs: ClassVar[bool] = False
    needs_result: ClassVar[bool] = False

    edges: Sequence[Edge | None] = ()  # one for each differentiable input; None where no gradient is wanted
    result_count = 1
    saved: dict[str, Any] = _NOTHING
    watches: dict[str, Watch] = _NOTHING
    freed = False
    sequence_number = -1
    line: Line | None = None  # the learner's line that ran the operation
    spent_by: BackwardPass | None = None  # the first pass that went through here without retain_graph

    # Rarely used, so made on demand.
    has_hooks = False
    result_hooks: dict[int, Hooks] | None = None
    retainers: dict[int, weakref.ref[Tensor]] | None = None
    hooks_before: Hooks | None = None
    hooks_after: Hooks | None = None

    def __init_subclass__(cls) -> None:
        if any(not each.startswith("ClassVar") for each in inspect.get_annotations(cls).values()):
            cls.__doc__ = cls.__doc__ or cls.__name__  # spares dataclass the slow job of writing one
            dataclasses.dataclass(cls, eq=False, repr=False)
        cls.input_names = cls.__dict__.get("input_names") or _parameters(cls.forward) or cls.input_names
        formulas = {index: getattr(cls, f"grad_{name}", None) for index, name in enumerate(cls.input_names)}
        cls.differentiable = tuple(index for index, formula in formulas.items() if formula)
        cls.derivatives = tuple((formula, _parameters(formula)) for formula in formulas.values() if formula)
        needs = [(index, name) for index, (_, names) in enumerate(cls.derivatives) for name in names]
        cls.needed_inputs = tuple(
            (index, name, cls.input_names.index(name)) for index, name in needs if name != "result"
        )
        cls.needs_result = len(cls.needed_inputs) < len(needs)
        for _, name in needs:
            cls.saves_inputs |= name != "result"
            setattr(cls, "_saved_self" if name == "input" else f"_saved_{name}", _saved_property(name))

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    # Recording

    def connect(self, edges: Sequence[Edge | None], line: Line | None) -> None:
        self.edges, self.line, self.sequence_number = edges, line, next(clock)

    def save_inputs(self, inputs: Sequence[Any]) -> None:
        """Keep what the wanted derivatives need. No copy is made, so each tensor's version is watched."""
        edges, saved, watches = self.edges, {}, {}
        for index, name, position in self.needed_inputs:
            if edges[index] is not None or len(edges) == 1:
                value = saved[name] = inputs[position]
                if isinstance(value, _tensor.Tensor):
                    watches[name] = value._counter.watch()
        self.saved, self.watches = saved, watches

    def save(self, name: str, tensor: Tensor) -> None:
        if self.saved is _NOTHING:
            self.saved, self.watches = {name: tensor}, {name: tensor._counter.watch()}
        else:
            self.saved[name], self.watches[name] = tensor, tensor._counter.watch()

    def save_result(self, result: Tensor, name: str = "result", index: int = 0) -> None:
        """A result points at its node, so a node that held its result would never be freed. It holds an alias."""
        if result._strides is None:  # a fresh result is no more than its array
            alias = _tensor.wrap(result._array, result._dtype, result._backend)
        else:
            alias = result.detach()
        alias._counter, alias._stands_for = result._counter, (id(result), index)
        self.save(name, alias)

    def edge_for(self, result: Tensor, index: int = 0) -> Edge:
        edge = Edge()
        edge.node, edge.index = self, index
        edge.shape, edge.dtype = result._array.shape, result._dtype
        if listeners:
            tell(Listener.result, edge, result)
        return edge

    def attach(self, result: Tensor, index: int = 0) -> None:
        """Become the `grad_fn` of a tensor."""
        result._edge, result._requires_grad = self.edge_for(result, index), True

    # Going backward

    @property
    def input_shape(self) -> Shape:
        """The first input's shape, which is known without saving the input."""
        edge = self.edges[0]
        assert edge is not None
        return edge.shape

    def unpack(self) -> Mapping[str, Any]:
        """The saved values, checked to be neither freed nor overwritten."""
        if self.freed:
            raise complaints.second_backward(self)
        watches = self.watches
        for name in watches:
            if watches[name].line is not None:
                raise complaints.overwritten(self, self.saved[name], watches[name])
        return self._with_histories() if state.grad_enabled else self.saved

    def _with_histories(self) -> dict[str, Any]:
        """A higher derivative that uses a saved result has to pass through this node again."""
        values = dict(self.saved)
        for name, value in self.saved.items():
            if isinstance(value, _tensor.Tensor) and value._stands_for is not None:
                values[name] = value.detach()
                self.attach(values[name], value._stands_for[1])
        return values

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        """From the gradient of each result, the gradient of each input for which `wanted` is true."""
        values = self.saved and self.unpack()
        grad = grads[0]
        results: Gradients = []
        for formula, needs in self.derivatives:
            if grad is None or not wanted[len(results)]:
                results.append(None)
            elif not needs:
                results.append(formula(self, grad))
            elif len(needs) == 1:
                results.append(formula(self, grad, values[needs[0]]))
            else:
                results.append(formula(self, grad, *map(values.get, needs)))
        return results

    def spend(self, backward_pass: BackwardPass) -> None:
        """Let go of the saved values. A node that saved nothing can be used any number of times."""
        self.spent_by = self.spent_by or backward_pass
        if self.saved:
            self.saved, self.freed = _NOTHING, True

    # What PyTorch shows of a grad_fn

    def name(self) -> str:
        return type(self).__name__

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        return tuple((None, 0) if edge is None else (edge.node, edge.index) for edge in self.edges)

    def register_prehook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_outputs)` before this node runs. It may return replacements."""
        self.hooks_before, self.has_hooks = Hooks() if self.hooks_before is None else self.hooks_before, True
        return self.hooks_before.add(hook)

    def register_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Call `hook(grad_inputs, grad_outputs)` after this node has run. It may return new `grad_inputs`."""
        self.hooks_after, self.has_hooks = Hooks() if self.hooks_after is None else self.hooks_after, True
        return self.hooks_after.add(hook)

    def retain_grad_of(self, tensor: Tensor, index: int) -> None:
        self.retainers, self.has_hooks = {**(self.retainers or {}), index: weakref.ref(tensor)}, True

    def hooks_of_result(self, index: int) -> Hooks:
        self.result_hooks, self.has_hooks = self.result_hooks or {}, True
        return self.result_hooks.setdefault(index, Hooks())

    def __call__(self, *grads: Tensor | None) -> Any:
        results = tuple(self.backward(list(grads), self.edges))
        return results[0] if len(results) == 1 else results or ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"


def _saved_property(name: str) -> property:
    def read(node: Node) -> Any:
        value = node.unpack().get(name)
        return _tensor.Tensor._of_number(value) if isinstance(value, int | float) else value

    return property(read)
