"""Derivatives as functions: `grad(f)` is the function that gives f's gradient."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from ..autograd.grad_mode import is_grad_enabled, set_grad_enabled
from ..core.tensor import Tensor
from ..ops.creation.factories import ones_like, zeros_like
from ..ops.indexing.joining import stack
from . import batching, trees
from .recording import Recording

Function: TypeAlias = Callable[..., Any]
Positions: TypeAlias = int | tuple[int, ...]


def _record(
    name: str, func: Function, argnums: Positions, has_aux: bool, args: Any, kwargs: Any
) -> tuple[Recording, Any]:
    """Record a call as a function of the arguments at `argnums`. Give those too: their gradients have their form."""
    numbers = argnums if isinstance(argnums, tuple) else (argnums,)
    if not numbers or not all(isinstance(each, int) for each in numbers):
        raise RuntimeError(f"argnums must be int or Tuple[int, ...], and not empty, got: {argnums!r}")
    for each in numbers:
        if not -len(args) <= each < len(args):
            raise RuntimeError(f"Got argnum={each}, but only {len(args)} positional inputs")
    positions = [each % len(args) for each in numbers]
    if len(set(positions)) < len(positions):
        raise RuntimeError(f"argnums elements must be unique, got {argnums}")

    def of_chosen(*stand_ins: Any) -> Any:
        replaced = dict(zip(positions, stand_ins, strict=True))
        return func(*[replaced.get(position, each) for position, each in enumerate(args)], **kwargs)

    chosen = tuple(args[position] for position in positions)
    return Recording(name, of_chosen, chosen, has_aux), chosen if isinstance(argnums, tuple) else chosen[0]


def grad_and_value(func: Function, argnums: Positions = 0, has_aux: bool = False) -> Function:
    """Like `grad`, but the new function gives the gradient and then what `func` returned.

    >>> func.grad_and_value(square)(tensor(3.0))
    (tensor(6.), tensor(9.))
    """

    @functools.wraps(func, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        call, chosen = _record("grad", func, argnums, has_aux, args, kwargs)
        if not isinstance(call.output, Tensor):
            raise RuntimeError(
                f"grad: Expected f(*args) to return a Tensor, got {type(call.output)}\n"
                "To return more than the loss, pass has_aux=True."
            )
        if call.output.ndim:
            raise RuntimeError(
                f"grad: Expected f(*args) to return a scalar Tensor, got shape {list(call.output.shape)}\n"
                "Reduce it to one number, or use jacrev or vjp."
            )
        gradient = trees.rebuilt(chosen, call.pull_back([call.output], [ones_like(call.output)]))
        return call.released((gradient, (call.output, call.aux) if has_aux else call.output))

    return differentiated


def grad(func: Function, argnums: Positions = 0, has_aux: bool = False) -> Function:
    """The function that gives the gradient of `func` with respect to the arguments at `argnums`.

    With `has_aux`, `func` returns a pair: the number to differentiate, and anything else, which is passed on.

    >>> func.grad(func.grad(lambda x: x**3))(tensor(2.0))
    tensor(12.)
    """
    with_value = grad_and_value(func, argnums, has_aux)

    @functools.wraps(func, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        gradient, value = with_value(*args, **kwargs)
        return (gradient, value[1]) if has_aux else gradient

    return differentiated


def vjp(func: Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`func(*primals)`, and a function from a gradient of that result to the gradients of the `primals`.

    >>> result, pull_back = func.vjp(square, tensor([1.0, 2.0]))
    >>> pull_back(tensor([1.0, 10.0]))
    (tensor([ 2., 40.]),)
    """
    call = Recording("vjp", func, primals, has_aux)
    for each in call.outputs:
        if not each.is_floating_point():
            raise RuntimeError(f"vjp: All outputs of f must be floating-point, got one of dtype {each.dtype}")

    def pull_back(cotangents: Any, retain_graph: bool = True, create_graph: bool | None = None) -> Any:
        if not trees.have_one_form(cotangents, call.output):
            raise RuntimeError(
                "Expected pytree structure of cotangents to be the same as that of the function's result"
            )
        with set_grad_enabled(is_grad_enabled() if create_graph is None else create_graph):
            found = call.pull_back(call.outputs, trees.spread(cotangents, call.output) or [], retain_graph)
            return call.released(trees.rebuilt(primals, found))

    output, aux = call.released((call.output, call.aux))
    return (output, pull_back, aux) if has_aux else (output, pull_back)


def jvp(func: Function, primals: Any, tangents: Any, *, strict: bool = False, has_aux: bool = False) -> tuple[Any, ...]:
    """`func(*primals)`, and how fast it changes as the `primals` move along the `tangents`.

    PyTorch has a forward mode for this. Here a backward pass is itself differentiated, which gives the same.

    >>> func.jvp(square, (tensor(3.0),), (tensor(10.0),))
    (tensor(9.), tensor(60.))
    """
    if not isinstance(primals, tuple):
        raise RuntimeError(f"jvp: Expected primals to be a tuple, not {type(primals).__name__}")
    if not trees.have_one_form(primals, tangents):
        raise RuntimeError("jvp: Expected primals and tangents to have the same python structure")
    directions = trees.spread(tangents, primals) or []
    if not directions or not all(isinstance(each, Tensor) for each in (*trees.leaves(primals), *directions)):
        raise RuntimeError("jvp: Expected primals and tangents to only contain Tensors, and at least one")
    call = Recording("jvp", func, primals, has_aux)
    if strict and not all(each.requires_grad for each in call.outputs):
        raise RuntimeError("jvp: The output of f is independent of the inputs. This is not allowed with strict=True.")
    moving = [each for each in call.outputs if each.is_floating_point()]
    # The backward pass is linear in its seeds. So its own derivative does not depend on them, and zeros will do.
    backward = Recording("jvp", lambda *seeds: call.pull_back(moving, seeds), tuple(map(zeros_like, moving)), False)
    found = iter(backward.pull_back(backward.outputs, directions))
    rates = [next(found) if each.is_floating_point() else zeros_like(each) for each in call.outputs]
    call.inputs += backward.inputs  # Neither's stand-ins matter to the caller.
    output, changes, aux = call.released((call.output, trees.rebuilt(call.output, rates), call.aux))
    return (output, changes, aux) if has_aux else (output, changes)


def jacrev(func: Function, argnums: Positions = 0, *, has_aux: bool = False, chunk_size: int | None = None) -> Function:
    """The function that gives the derivative of each element of the result by each element of the arguments.

    It takes one backward pass for each element of the result.

    >>> func.jacrev(square)(tensor([1.0, 2.0]))
    tensor([[2., 0.],
            [0., 4.]])
    """
    batching.check_chunk_size("jacrev", chunk_size)

    @functools.wraps(func, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        call, chosen = _record("jacrev", func, argnums, has_aux, args, kwargs)
        blocks = [trees.rebuilt(chosen, _jacobians(call, output)) for output in call.outputs]
        jacobian = trees.rebuilt(call.output, blocks)
        return call.released((jacobian, call.aux) if has_aux else jacobian)

    return differentiated


def _jacobians(call: Recording, output: Tensor) -> list[Tensor]:
    """That of one output with respect to each input."""
    if not output.is_floating_point():
        raise RuntimeError(f"jacrev: All outputs of f must be floating-point, got one of dtype {output.dtype}")
    if not output.numel():
        return [input.new_zeros((*output.shape, *input.shape)) for input in call.inputs]
    rows = []
    for index in range(output.numel()):
        seed = output.new_zeros(output.numel())
        seed[index] = 1
        rows.append(call.pull_back([output], [seed.view(output.shape)]))
    return [stack(each).view((*output.shape, *each[0].shape)) for each in zip(*rows, strict=True)]


def jacfwd(func: Function, argnums: Positions = 0, has_aux: bool = False, *, randomness: str = "error") -> Function:
    """The same as `jacrev`. PyTorch finds it column by column in forward mode, which tensorkit does not have.

    >>> func.jacfwd(square)(tensor([3.0]))
    tensor([[6.]])
    """
    batching.check_randomness(randomness)
    by_rows = jacrev(func, argnums, has_aux=has_aux)

    @functools.wraps(func, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        if randomness == "different":
            raise NotImplementedError("tensorkit does not offer randomness='different' in jacfwd: it runs func once")
        start = batching.random_state()
        jacobian = by_rows(*args, **kwargs)
        if randomness == "error":
            batching.refuse_draws_since(start)
        return jacobian

    return differentiated


def hessian(func: Function, argnums: Positions = 0) -> Function:
    """The function that gives all the second derivatives.

    >>> func.hessian(prod)(tensor([2.0, 3.0]))
    tensor([[0., 1.],
            [1., 0.]])
    """
    return jacfwd(jacrev(func, argnums), argnums)
