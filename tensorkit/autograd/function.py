"""Operations that learners define themselves, with a derivative of their own."""

from __future__ import annotations

import inspect
import itertools
import weakref
from collections.abc import Sequence
from typing import Any, ClassVar

from ..core.basic_ops import Full
from ..core.grad_mode import state
from ..core.graph import BackwardCall, Gradients, Node, edge_to, requires_grad
from ..core.in_place import rebase_history
from ..core.metadata import Metadata
from ..core.op import apply
from ..core.tensor import Tensor
from ..errors import autograd_errors
from ..errors.lines import learners_line
from .grad_mode import no_grad


class FunctionCtx:
    """The `ctx` that carries things from `forward` to `backward`. Anything but tensors can be set as an attribute."""

    def __init__(self, node: FunctionNode, needs_input_grad: tuple[bool, ...]) -> None:
        self.needs_input_grad = needs_input_grad
        self._node: Any = weakref.proxy(node)  # the node holds this object
        self._to_save: tuple[Tensor | None, ...] = ()
        self._dirty: tuple[Tensor, ...] = ()
        self._non_differentiable: tuple[Tensor, ...] = ()
        self._materialize_grads = True

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        """Keep tensors for `backward`, which will refuse to run if they have been overwritten."""
        for index, each in enumerate(tensors):
            if each is not None and not isinstance(each, Tensor):
                raise TypeError(
                    f"save_for_backward can only save variables, but argument {index} is of type "
                    f"{type(each).__name__}\n"
                    "Keep other values as attributes, as in ctx.scale = scale."
                )
        self._to_save = tensors

    @property
    def saved_tensors(self) -> tuple[Any, ...]:
        if self._node.released_by:
            raise autograd_errors.second_backward(self._node)
        return tuple(self._node.unpack(with_history=True).values())

    def mark_dirty(self, *tensors: Tensor) -> None:
        """Declare the inputs that `forward` changed in place. It must also return them."""
        self._dirty = tensors

    def mark_non_differentiable(self, *tensors: Tensor) -> None:
        self._non_differentiable = tensors

    def set_materialize_grads(self, value: bool) -> None:
        """With False, a result that nothing used gets None for its gradient instead of zeros."""
        self._materialize_grads = value


class FunctionNode(Node):
    """The grad_fn of what a `Function` returns."""

    function: ClassVar[type[Function]]

    def __init__(self, args: Sequence[Any]) -> None:
        self.takes_tensor = [isinstance(each, Tensor) for each in args]
        self.ctx = FunctionCtx(self, tuple(getattr(each, "requires_grad", False) is True for each in args))
        self.is_recorded = state.grad_enabled and requires_grad(*args)
        edges = [edge_to(each) for each in itertools.compress(args, self.takes_tensor)] if self.is_recorded else []
        super().__init__(None, edges, learners_line())

    def adopt(self, args: Sequence[Any], returned: Sequence[Any]) -> list[Any]:
        """Become the grad_fn of what `forward` returned, and save what it asked for."""
        ctx, results = self.ctx, list(returned)
        if not all(_is_among(each, returned) for each in ctx._dirty):
            raise RuntimeError("Some elements marked as dirty during the forward method were not returned as output.")
        self.result_count = len(results)
        self.result_metadata: dict[int, Metadata] = {}
        for index, result in enumerate(results):
            if isinstance(result, Tensor):
                results[index] = self._adopt_one(result, index, _is_among(result, args))
                self.result_metadata[index] = result._metadata
        if self.is_recorded:
            for number, each in enumerate(ctx._to_save):
                self._keep(f"tensor {number}", each)
        ctx._to_save = ctx._dirty = ctx._non_differentiable = ()
        return results

    def _adopt_one(self, result: Tensor, index: int, is_input: bool) -> Tensor:
        differentiable = result.is_floating_point() and not _is_among(result, self.ctx._non_differentiable)
        if _is_among(result, self.ctx._dirty):
            result._counter.bump(result)
            if self.is_recorded and differentiable:
                if result.requires_grad and (result if result._base is None else result._base).is_leaf:
                    raise autograd_errors.write_to_leaf(through_view=result._base is not None)
                rebase_history(result, self, index)
            return result
        if not (self.is_recorded and differentiable):
            return result.detach() if result.requires_grad else result
        if is_input:  # the caller's tensor keeps its own history
            result = result.view(result.shape)
        if result._base is not None:
            result._creation_mode, result._edge_version = "custom_function", result._counter.value
        self.attach(result, index)
        return result

    def _keep(self, name: str, tensor: Tensor | None) -> None:
        if tensor is not None and tensor._edge is not None and tensor._edge.node is self:
            self.save_result(tensor, name, tensor._edge.index)
        else:
            self.save(name, tensor)

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        grads = list(grads)
        for index, metadata in self.result_metadata.items():
            if grads[index] is None and self.ctx._materialize_grads:
                grads[index] = apply(Full(metadata.new()), 0)
        returned = self.function.backward(self.ctx, *grads)
        results = list(returned) if isinstance(returned, tuple) else [returned]
        expected = len(self.takes_tensor)
        if len(results) < expected or any(each is not None for each in results[expected:]):
            raise RuntimeError(
                f"function {self.name()} returned an incorrect number of gradients (expected {expected}, "
                f"got {len(results)})\n"
                "backward() returns one value for each argument of forward(): its gradient, or None."
            )
        for position, (result, is_tensor) in enumerate(zip(results, self.takes_tensor, strict=False), 1):
            if result is not None and not is_tensor:
                raise RuntimeError(
                    f"function {self.name()} returned a gradient different than None at position {position}, "
                    "but the corresponding forward input was not a Variable"
                )
            if result is not None and not isinstance(result, Tensor):
                raise RuntimeError(f"expected Variable or None (got {type(result).__name__}) from {self.name()}")
        return list(itertools.compress(results, self.takes_tensor))

    def release(self, call: BackwardCall) -> None:
        """The node stays usable: only reading `ctx.saved_tensors` again is refused."""
        self.saved, self.versions, self.released_by = {}, {}, self.released_by or call

    def __getattr__(self, name: str) -> Any:
        """In PyTorch the grad_fn is the ctx."""
        return getattr(object.__getattribute__(self, "ctx"), name)


def _is_among(tensor: Tensor, others: Sequence[Any]) -> bool:
    return any(tensor is each for each in others)  # `in` would compare elements


class Function:
    """Subclass this with static `forward` and `backward` methods, and call `apply`.

    >>> class Cube(autograd.Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         ctx.save_for_backward(x)
    ...         return x**3
    ...
    ...     @staticmethod
    ...     def backward(ctx, grad):
    ...         (x,) = ctx.saved_tensors
    ...         return grad * 3 * x**2
    >>> x = tensor(2.0, requires_grad=True)
    >>> Cube.apply(x).backward()
    >>> x.grad
    tensor(12.)
    """

    _node_class: ClassVar[type[FunctionNode]]

    def __init_subclass__(cls) -> None:
        namespace = {"function": cls, "__module__": __name__}
        cls._node_class = type(f"{cls.__name__}Backward", (FunctionNode,), namespace)

    @staticmethod
    def forward(*args: Any, **kwargs: Any) -> Any:
        """Compute the result. It runs under `no_grad`, and takes `ctx` first unless there is a `setup_context`."""
        raise NotImplementedError("You must implement the forward function for custom autograd.Function.")

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> Any:
        """Optional: fill in `ctx` here, and leave it out of `forward`."""

    @staticmethod
    def backward(ctx: Any, *grad_outputs: Any) -> Any:
        """From one gradient for each result, return one for each argument of `forward` (None where there is none)."""
        raise NotImplementedError("You must implement the backward function for custom autograd.Function.")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name = type(self).__name__
        raise RuntimeError(
            "Legacy autograd function with non-static forward method is deprecated.\n"
            f"Mark forward and backward with @staticmethod, and call {name}.apply(x) in place of {name}()(x)."
        )

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward`, and record it as one node."""
        takes_ctx = cls.setup_context is Function.setup_context
        if kwargs or not takes_ctx:
            bound = inspect.signature(cls.forward).bind(*[None] * takes_ctx, *args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args[takes_ctx:], bound.kwargs
        node = cls._node_class(args)
        returned = _run_forward(cls, node.ctx, takes_ctx, args, kwargs)
        results = node.adopt(args, returned if isinstance(returned, tuple) else (returned,))
        return tuple(results) if isinstance(returned, tuple) else results[0]


@no_grad()
def _run_forward(function: type[Function], ctx: FunctionCtx, takes_ctx: bool, args: Any, kwargs: Any) -> Any:
    returned = function.forward(*[ctx] * takes_ctx, *args, **kwargs)
    function.setup_context(ctx, args, returned)
    return returned
