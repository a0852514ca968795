"""Trading time for memory: keep only a function's inputs, and run it again when the backward pass needs the rest.

There are two ways. The reentrant one records nothing at first, and later runs a backward pass inside the backward
pass. The newer one records the graph as usual, but its nodes hold placeholders in place of their saved tensors.
"""

from __future__ import annotations

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..amp.autocast_mode import as_it_is_now
from ..autograd.function import Function, FunctionNode
from ..autograd.grad_mode import enable_grad, is_grad_enabled
from ..autograd.gradients import backward
from ..autograd.graph import saved_tensors_hooks
from ..core.graph import Gradients, Node, requires_grad
from ..core.tensor import Tensor
from ..errors.lines import learners_line, warn
from ..namespaces import attribute_hooks
from ..random import default_generator, gpu_generator

__all__ = ["CheckpointError", "checkpoint", "checkpoint_sequential"]

Context = contextlib.AbstractContextManager[Any]


class CheckpointError(RuntimeError):
    """A function did something else when it was run again."""


def noop_context_fn() -> tuple[Context, Context]:
    return contextlib.nullcontext(), contextlib.nullcontext()


def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    context_fn: Callable[[], tuple[Context, Context]] = noop_context_fn,
    determinism_check: str = "default",
    debug: bool = False,
    early_stop: bool = True,
    **kwargs: Any,
) -> Any:
    """`function(*args, **kwargs)`, without keeping what it computes on the way. The backward pass calls it again.

    It then gets the same random numbers, unless you pass `preserve_rng_state=False`. `context_fn` gives one context
    manager for each of the two calls. With `early_stop`, the second ends as soon as it has what is needed.

    >>> def block(x):
    ...     print("running")
    ...     return x.sin().sin()
    >>> y = utils.checkpoint.checkpoint(block, ones(2, requires_grad=True), use_reentrant=False)
    running
    >>> y.sum().backward()
    running
    """
    preserve_rng_state = kwargs.pop("preserve_rng_state", True)
    if _is_reentrant(use_reentrant, "checkpoint"):
        if kwargs:
            raise ValueError(f"Unexpected keyword arguments: {', '.join(kwargs)}\nThey need use_reentrant=False.")
        if context_fn is not noop_context_fn or debug:
            raise ValueError("Passing `context_fn` or `debug` is only supported when use_reentrant=False.")
        if not requires_grad(*args):
            warn(
                "None of the inputs have requires_grad=True. Gradients will be None, even for the weights that the "
                "function uses. Pass use_reentrant=False to get them."
            )
        return CheckpointFunction.apply(function, _Conditions(preserve_rng_state), *args)
    if debug:
        raise NotImplementedError("tensorkit does not offer debug=True in checkpoint")
    if determinism_check not in ("default", "none"):
        raise ValueError(f"determinism_check should be one of ['default', 'none'], but got {determinism_check!r}")
    first_context, second_context = context_fn()
    if not is_grad_enabled():
        with first_context:
            return function(*args, **kwargs)
    conditions = _Conditions(preserve_rng_state, second_context)
    rerun = _Rerun(functools.partial(function, **kwargs), args, conditions, early_stop, determinism_check == "default")
    with saved_tensors_hooks(rerun.placeholder_for, rerun.value_of), first_context:
        result = function(*args, **kwargs)
    rerun.first_call_has_ended = True
    return result


def checkpoint_sequential(
    functions: Any, segments: int, input: Any, use_reentrant: bool | None = None, **kwargs: Any
) -> Any:
    """Run layers one after another, in `segments` groups. Each group is a checkpoint, except the last.

    >>> layers = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2), nn.ReLU())
    >>> utils.checkpoint.checkpoint_sequential(layers, 2, ones(2), use_reentrant=False).shape
    torch.Size([2])
    """
    use_reentrant = _is_reentrant(use_reentrant, "checkpoint_sequential")
    if unexpected := kwargs.keys() - {"preserve_rng_state"}:
        raise ValueError(f"Unexpected keyword arguments: {', '.join(sorted(unexpected))}")
    layers = list(functions)
    if not 1 <= segments <= len(layers):
        raise ValueError(f"segments must be between 1 and the number of layers, {len(layers)}, not {segments}")
    size = len(layers) // segments
    for group in range(segments - 1):
        run_group = functools.partial(_in_turn, layers[group * size : (group + 1) * size])
        input = checkpoint(run_group, input, use_reentrant=use_reentrant, **kwargs)
    return _in_turn(layers[(segments - 1) * size :], input)


def _in_turn(layers: list[Callable[[Any], Any]], input: Any) -> Any:
    for layer in layers:
        input = layer(input)
    return input


def _is_reentrant(use_reentrant: bool | None, name: str) -> bool:
    if use_reentrant is None:
        warn(
            f"torch.utils.checkpoint.{name}: the use_reentrant parameter should be passed explicitly. "
            "It is True for now, but False has fewer limits."
        )
    return use_reentrant is None or use_reentrant


class _Conditions:
    """What the second call must have in common with the first: the random numbers, and autocast."""

    def __init__(self, preserve_rng_state: bool, *contexts: Context) -> None:
        generators = (default_generator, gpu_generator) if preserve_rng_state else ()
        self.random_states = {generator: generator.get_state() for generator in generators}
        self.contexts = [as_it_is_now("cpu"), as_it_is_now("cuda"), *contexts]

    @contextlib.contextmanager
    def restored(self) -> Iterator[None]:
        with enable_grad(), contextlib.ExitStack() as stack:
            for generator, state in self.random_states.items():
                stack.callback(generator.set_state, generator.get_state())
                generator.set_state(state)
            for context in self.contexts:
                stack.enter_context(context)
            yield


# The reentrant way


class CheckpointFunction(Function):
    @staticmethod
    def forward(ctx: Any, function: Callable[..., Any], conditions: _Conditions, *args: Any) -> Any:
        ctx.call, ctx.conditions = function, conditions
        ctx.others = [None if isinstance(each, Tensor) else each for each in args]
        ctx.save_for_backward(*[each if isinstance(each, Tensor) else None for each in args])
        return function(*args)

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        # New leaves end the inner pass, and collect the gradients that the outer pass takes further.
        saved = ctx.saved_tensors
        leaves = [None if each is None else each.detach().requires_grad_(each.requires_grad) for each in saved]
        with ctx.conditions.restored():
            result = ctx.call(
                *[other if leaf is None else leaf for leaf, other in zip(leaves, ctx.others, strict=True)]
            )
        outputs = result if isinstance(result, tuple) else (result,)
        pairs = [pair for pair in zip(outputs, grads, strict=True) if requires_grad(pair[0])]
        if not pairs:
            raise RuntimeError("none of output has requires_grad=True, this checkpoint() is not necessary")
        backward([output for output, _ in pairs], [grad for _, grad in pairs])
        return None, None, *[None if leaf is None else leaf.grad for leaf in leaves]


class CheckpointFunctionBackward(FunctionNode):
    function = CheckpointFunction

    def backward(self, grads: Gradients, wanted: Sequence[object]) -> Gradients:
        if wanted is not self.edges:  # Only a full pass asks for the edges as they are.
            raise RuntimeError(
                "When use_reentrant=True, torch.utils.checkpoint is incompatible with .grad() or backward(inputs=...)\n"
                "Its inner backward pass would add into every weight's .grad. Pass use_reentrant=False."
            )
        return super().backward(grads, wanted)


CheckpointFunction._node_class = CheckpointFunctionBackward


# The way with placeholders


class Checkpoint(Node):
    """It is in no graph. Saving the inputs as a node does means that writes are noticed, and that checkpoints nest."""


class _Placeholder:
    def __init__(self, tensor: Tensor) -> None:
        self.description = _described(tensor)
        self.value: Tensor | None = None  # It is here only from the second call until its node has used it.


def _described(tensor: Tensor) -> str:
    return f"{tensor.dtype} of shape {list(tensor.shape)} on {tensor.device}"


class _HasEnough(BaseException):
    """Ends the second call early. It is no Exception, so that the function does not catch it by accident."""


class _Rerun:
    """The second call saves the same tensors in the same order, so each finds its placeholder by counting."""

    def __init__(
        self, function: Callable[..., Any], args: Sequence[Any], conditions: _Conditions, early_stop: bool, checks: bool
    ) -> None:
        self.function, self.conditions, self.early_stop, self.checks = function, conditions, early_stop, checks
        self.placeholders: list[weakref.ref[_Placeholder]] = []  # Their nodes hold them.
        self.first_call_has_ended = False
        self.inputs = Checkpoint(None, (), learners_line())
        for position, each in enumerate(args):
            self.inputs.save(f"argument {position}", each)

    def placeholder_for(self, tensor: Tensor) -> _Placeholder:
        self.placeholders.append(weakref.ref(placeholder := _Placeholder(tensor)))
        return placeholder

    def value_of(self, placeholder: _Placeholder) -> Tensor:
        if placeholder.value is None:
            self._fill_placeholders(self._run_again())
        value, placeholder.value = placeholder.value, None
        assert value is not None
        return value

    def _run_again(self) -> list[Tensor]:
        saved: list[Tensor] = []

        def keep(tensor: Tensor) -> Tensor:
            saved.append(tensor.detach())
            if self.early_stop and len(saved) == len(self.placeholders):
                raise _HasEnough
            return saved[-1]

        args = self.inputs.unpack().values()
        with self.conditions.restored(), saved_tensors_hooks(keep, lambda kept: kept), contextlib.suppress(_HasEnough):
            self.function(*args)
        values = saved.copy()
        saved.clear()  # The exception's traceback may still refer to this list.
        return values

    def _fill_placeholders(self, values: list[Tensor]) -> None:
        advice = "The function must do the same at each call, so it may not depend on anything that has changed since."
        wanted = len(self.placeholders)
        if len(values) < wanted or (len(values) > wanted and self.first_call_has_ended):
            raise CheckpointError(
                "A different number of tensors was saved during the original forward and recomputation: "
                f"{wanted}, and then {len(values)}.\n{advice}"
            )
        for reference, value in zip(self.placeholders, values, strict=False):
            if (placeholder := reference()) is None:
                continue
            if self.checks and placeholder.description != _described(value):
                raise CheckpointError(
                    "Recomputed values have different metadata than during the forward pass: "
                    f"{placeholder.description} has become {_described(value)}.\n{advice}"
                )
            placeholder.value = value


__getattr__, __dir__ = attribute_hooks(globals())
