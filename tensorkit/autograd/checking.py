"""Checking derivatives against finite differences."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from ..boundary import public
from ..core import dtypes, strides
from ..core.tensor import Tensor
from ..errors.lines import warn
from ..random import Generator
from .functional import jacobian_blocks
from .grad_mode import enable_grad
from .gradients import as_tuple, grad


class GradcheckError(RuntimeError):
    """A derivative disagrees with its finite difference."""


@public
def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    fast_mode: bool = False,
    masked: bool | None = None,
) -> bool:
    """Check autograd's derivatives of `func(*inputs)` against central differences. The inputs should be float64.

    Every value is always compared, and nothing else is. So the arguments from `nondet_tol` on change nothing, except
    that those which ask for forward mode are refused.

    >>> autograd.gradcheck(sin, tensor([0.5, 2.0], dtype=float64, requires_grad=True))
    True
    """
    _refuse_forward_mode(check_forward_ad=check_forward_ad, check_batched_forward_grad=check_batched_forward_grad)
    if not check_backward_ad:
        raise AssertionError("Expected at least one of check_forward_ad or check_backward_ad to be True")
    args = _arguments(inputs)
    varied = _varied(args)
    if not varied:
        raise ValueError("gradcheck expects at least one input tensor to require gradient, but none does")
    if any(each.dtype is not dtypes.float64 for each in varied):
        warn("An input requires gradient and is not a double precision floating point: rounding will swamp `eps`.")
    if any(strides.has_internal_overlap(each._geometry) for each in varied):
        raise RuntimeError("An input has a dimension with stride 0, so its elements cannot be perturbed one at a time.")

    def evaluate() -> list[Tensor]:
        return [each for each in as_tuple(func(*args), "outputs") if each.is_floating_point()]

    with enable_grad():
        analytical = [jacobian_blocks(output, varied) for output in evaluate()]
        for position, input in enumerate(varied):
            for index, numerical in enumerate(_numerical_jacobians(evaluate, input, eps)):
                claimed = analytical[index][position].view(numerical.shape)
                if claimed.double().allclose(numerical, rtol, atol):
                    continue
                if not raise_exception:
                    return False
                raise GradcheckError(
                    f"Jacobian mismatch for output {index} with respect to input {position},\n"
                    f"numerical:{numerical.t()}\nanalytical:{claimed.t()}\n"
                    "Each row is one input element. The first matrix was measured, and the second came from backward."
                )
    return True


@public
def gradgradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    grad_outputs: Tensor | Sequence[Tensor] | None = None,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    gen_non_contig_grad_outputs: bool = False,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_fwd_over_rev: bool = False,
    check_rev_over_rev: bool = True,
    fast_mode: bool = False,
    masked: bool = False,
) -> bool:
    """Check second derivatives, by running `gradcheck` on the backward pass of `func`.

    >>> autograd.gradgradcheck(sin, tensor([0.5, 2.0], dtype=float64, requires_grad=True))
    True
    """
    _refuse_forward_mode(check_fwd_over_rev=check_fwd_over_rev)
    if not check_rev_over_rev:
        raise AssertionError("Expected at least one of check_fwd_over_rev or check_rev_over_rev to be True")
    args = _arguments(inputs)

    def differentiable_outputs() -> list[Tensor]:
        with enable_grad():
            return [each for each in as_tuple(func(*args), "outputs") if each.requires_grad]

    if grad_outputs is None:
        private = Generator()  # so that checking does not move the learner's random numbers
        grad_outputs = [_random_like(each, private, gen_non_contig_grad_outputs) for each in differentiable_outputs()]
    seeds = as_tuple(grad_outputs, "grad_outputs")

    def backward_pass(*perturbed_in_place: Any) -> tuple[Tensor, ...]:
        return grad(differentiable_outputs(), _varied(args), seeds, create_graph=True, materialize_grads=True)

    return gradcheck(backward_pass, (*args, *seeds), eps=eps, atol=atol, rtol=rtol, raise_exception=raise_exception)


def _refuse_forward_mode(**wanted: bool) -> None:
    if name := next((name for name, value in wanted.items() if value), None):
        raise NotImplementedError(f"tensorkit does not offer {name}=True, since it has no forward mode")


def _random_like(output: Tensor, generator: Generator, with_gaps: bool) -> Tensor:
    values = output.new_empty((*output.shape, 1 + with_gaps), device="cpu").uniform_(-1, 1, generator=generator)
    return values.to(output)[..., 0].detach().requires_grad_()


def _arguments(inputs: Tensor | Sequence[Any]) -> tuple[Any, ...]:
    return tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,)


def _varied(args: Sequence[Any]) -> list[Tensor]:
    return [each for each in args if isinstance(each, Tensor) and each.requires_grad]


def _numerical_jacobians(evaluate: Callable[[], list[Tensor]], input: Tensor, eps: float) -> list[Tensor]:
    """For each output, a matrix with a row for each of its elements and a column for each of the input's."""
    matrices = [each.new_zeros(each.numel(), input.numel(), dtype=dtypes.float64) for each in evaluate()]
    values = input.data  # writes through .data leave the version alone
    for column, index in enumerate(itertools.product(*map(range, input.shape))):
        original, sides = values[index].item(), []
        try:
            for change in (eps, -eps):
                values[index] = original + change
                sides.append([each.detach().to(dtypes.float64, copy=True) for each in evaluate()])
        finally:
            values[index] = original
        for matrix, above, below in zip(matrices, *sides, strict=True):
            matrix[:, column] = (above - below).flatten() / (2 * eps)
    return matrices
