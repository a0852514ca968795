"""Random tensors. With one seed they hold the numbers that PyTorch draws on a CPU."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Unpack

from ... import shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.graph import requires_grad
from ...core.in_place import apply_
from ...core.metadata import Metadata
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types import type_info
from ...devices import registry
from ...hints import Ints, Number, Operand
from ...random import Generator
from .. import checks
from ..creation.options import OptionsWithFormat, OptionsWithOut, finish, requested, requested_like
from ..keywords import also_named
from ..out import deliver
from . import draws
from .draws import weakly

__all__ = [
    "bernoulli",
    "multinomial",
    "normal",
    "rand",
    "rand_like",
    "randint",
    "randint_like",
    "randn",
    "randn_like",
    "randperm",
]


@public
def rand(
    *sizes: Ints, size: Ints | None = None, generator: Generator | None = None, **options: Unpack[OptionsWithOut]
) -> Tensor:
    """A new tensor of numbers spread evenly from 0 up to, but not including, 1.

    >>> rand(3, generator=manual_seed(42))
    tensor([0.8823, 0.9150, 0.3829])
    """
    metadata = requested(shapes.variadic(sizes, size), **options)
    return finish(apply(draws.Uniform(metadata, weakly(generator)), 0, 1), options)


@public
def randn(
    *sizes: Ints, size: Ints | None = None, generator: Generator | None = None, **options: Unpack[OptionsWithOut]
) -> Tensor:
    """A new tensor from the bell curve with mean 0 and standard deviation 1.

    >>> randn(3, generator=manual_seed(42))
    tensor([0.3367, 0.1288, 0.2345])
    """
    metadata = requested(shapes.variadic(sizes, size), **options)
    return finish(apply(draws.Normal(metadata, weakly(generator)), 0, 1), options)


def _bounds(given: Sequence[Any]) -> tuple[int, ...]:
    """Read `high`, or `low, high`. A `high` of None is left out."""
    if len(given) not in (1, 2) or isinstance(given[0], (tuple, list)) or isinstance(given[-1], (tuple, list)):
        raise TypeError(
            "received an invalid combination of arguments: write it like randint(10, (3,)) or randint(1, 7, (3,))"
        )
    low = 0 if len(given) == 1 else shapes.whole(given[0], "low")
    if given[-1] is None:
        return (low,)
    if low >= (high := shapes.whole(given[-1], "high")):
        raise RuntimeError(f"random_ expects 'from' to be less than 'to', but got from={low} >= to={high}")
    return low, high


@public
def randint(
    low: Any = None,
    high: Any = None,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[OptionsWithOut],
) -> Tensor:
    """A new tensor of integers from `low` (0 if left out) up to, but not including, `high`.

    >>> randint(1, 7, (5,), generator=manual_seed(42))
    tensor([1, 6, 5, 5, 1])
    """
    *bounds, shape = [each for each in (low, high, size) if each is not None] or [None]
    metadata = requested(shapes.sequence(shape), dtypes.int64, **options)
    return finish(apply(draws.Integers(metadata, weakly(generator)), *_bounds(bounds)), options)


@public
def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of 0 to n - 1, shuffled.

    >>> randperm(5, generator=manual_seed(42))
    tensor([2, 4, 3, 0, 1])
    """
    metadata = requested((shapes.whole(n, "n"),), dtypes.int64, **options)
    return finish(apply(draws.Permutation(metadata, weakly(generator))), options)


@public
def rand_like(input: Tensor, *, generator: Generator | None = None, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor from `rand`, with the shape, dtype and device of `input`.

    >>> rand_like(zeros(2, 3)).shape
    torch.Size([2, 3])
    """
    return finish(apply(draws.Uniform(requested_like(input, **options), weakly(generator)), 0, 1), options)


@public
def randn_like(input: Tensor, *, generator: Generator | None = None, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor from `randn`, with the shape, dtype and device of `input`.

    >>> randn_like(zeros(2, 3)).shape
    torch.Size([2, 3])
    """
    return finish(apply(draws.Normal(requested_like(input, **options), weakly(generator)), 0, 1), options)


@public
def randint_like(
    input: Tensor,
    low: int | None = None,
    high: int | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[OptionsWithFormat],
) -> Tensor:
    """A new tensor from `randint`, with the shape, dtype and device of `input`.

    >>> randint_like(zeros(4), 10, generator=manual_seed(42))
    tensor([2., 7., 6., 4.])
    """
    bounds = _bounds([each for each in (low, high) if each is not None])
    return finish(apply(draws.Integers(requested_like(input, **options), weakly(generator)), *bounds), options)


@public
@also_named(**{"from": "low"})
def uniform_(self: Tensor, low: float = 0, to: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with numbers spread evenly from `low` up to `to`, in place.

    >>> empty(3).uniform_(-1, 1, generator=manual_seed(42))
    tensor([ 0.7645,  0.8300, -0.2343])
    """
    low, to = checks.number(low), checks.number(to)
    if not low <= to:
        raise RuntimeError(f"uniform_ expects to return a [from, to) range, but found from={low} > to={to}")
    dtype = self._metadata.dtype
    if dtype.is_floating_point and max(-low, to, to - low) > type_info.largest(dtype):
        raise RuntimeError(f"uniform_: the range from {low} to {to} is out of bounds for {dtype}. Use a wider dtype.")
    return apply_(draws.UniformBackward0(self._metadata, weakly(generator)), self, low, to)


def _std(given: Any) -> Number:
    if not (std := checks.number(given)) >= 0:
        raise RuntimeError(f"normal expects std >= 0.0, but found std {std}")
    return std


@public
def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill from a bell curve, in place.

    >>> empty(3).normal_(100, 15, generator=manual_seed(42))
    tensor([105.0504, 101.9321, 103.5169])
    """
    op = draws.NormalBackward0(self._metadata, weakly(generator))
    return apply_(op, self, checks.number(mean), _std(std))


@public
@also_named(**{"from": "low"})
def random_(
    self: Tensor, *bounds: int | None, low: int | None = None, to: int | None = None, generator: Generator | None = None
) -> Tensor:
    """Fill with integers, in place: `random_(high)`, `random_(low, high)`, or any that the dtype holds exactly.

    >>> empty(4).random_(10, generator=manual_seed(42))
    tensor([2., 7., 6., 4.])
    """
    op = draws.RandomBackward0(self._metadata, weakly(generator))
    if low is not None:
        return apply_(op, self, *_bounds([low, *bounds, to]))
    return apply_(op, self, *_bounds((bounds or [None]) if to is None else [*bounds, to]))


@public
def exponential_(self: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with waiting times for events that come at the rate `lambd`, in place.

    >>> empty(3).exponential_(generator=manual_seed(42))
    tensor([0.0599, 0.0650, 0.1319])
    """
    if not checks.number(lambd) > 0:
        raise RuntimeError(f"exponential_ expects lambda > 0.0, but found lambda={lambd}")
    checks.floating(
        self, "Exponential distribution is a continuous probability distribution. dtype must be a floating point"
    )
    return apply_(draws.ExponentialBackward0(self._metadata, weakly(generator)), self, float(lambd))


def _coin_flips(result: Metadata, p: Operand, generator: Generator | None) -> tuple[draws.Redraw, Operand]:
    """The operation, and `p` as that wants it."""
    if isinstance(p, Tensor):
        p = p.detach() if p._metadata.shape == result.shape else p.detach().expand(result.shape)
    else:
        p = float(checks.number(p))
        draws.check_probability(p, p)
    return draws.BernoulliBackward0(result, weakly(generator)), p


@public
def bernoulli(
    input: Tensor, p: float | None = None, *, generator: Generator | None = None, out: Tensor | None = None
) -> Tensor:
    """A new tensor of coin flips: each element is 1 with the probability in `input`, or with `p`, and otherwise 0.

    >>> bernoulli(tensor([0.0, 0.5, 1.0]), generator=manual_seed(42))
    tensor([0., 0., 1.])
    """
    result = input._metadata.new(dtype=None if out is None else out.dtype)
    op, probability = _coin_flips(result, input if p is None else p, generator)
    return deliver(apply(op, input, probability), out)


@public
def bernoulli_(self: Tensor, p: Operand = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill with coin flips that give 1 with probability `p`, in place.

    >>> empty(4).bernoulli_(tensor([0.0, 1.0, 1.0, 0.0]))
    tensor([0., 1., 1., 0.])
    """
    op, probability = _coin_flips(self._metadata, p, generator)
    return apply_(op, self, probability)


@public
def normal(
    mean: Operand = 0.0,
    std: Operand = 1.0,
    size: Sequence[int] | None = None,
    *,
    generator: Generator | None = None,
    **options: Unpack[OptionsWithOut],
) -> Tensor:
    """A new tensor from bell curves. `mean` and `std` are numbers, with a `size`, or tensors that give the shape.

    >>> normal(tensor([0.0, 100.0]), 1.0, generator=manual_seed(42))
    tensor([  0.3367, 100.1288])
    """
    if size is not None:
        metadata = requested(shapes.sequence(size), None, registry.default, **options)  # As in PyTorch.
        return finish(apply(draws.Normal(metadata, weakly(generator)), checks.number(mean), _std(std)), options)
    tensors = [each._metadata for each in (mean, std) if isinstance(each, Tensor)]
    out = options.pop("out", None)
    if not tensors or options:
        raise TypeError(
            "normal() received an invalid combination of arguments: give a size, or else a tensor for mean or std"
        )
    if checks.ever(std < 0) if isinstance(std, Tensor) else std < 0:
        raise RuntimeError("normal expects all elements of std >= 0.0")
    draw = draws.Normal(tensors[0].new(strides.broadcast(*[each.shape for each in tensors])), weakly(generator))
    noise, scale = (apply(draw, 0, 1), std) if isinstance(std, Tensor) else (apply(draw, 0, _std(std)), 1)
    shift = mean if isinstance(mean, Tensor) else checks.number(mean)
    return deliver(apply(draws.NormalBackward1(), shift, scale, noise), out)


def _check_weights(weights: Tensor) -> None:
    largest, smallest = checks.extremes(weights) if weights._metadata.numel else (0, 0)
    if not (smallest >= 0 and largest < math.inf):
        raise RuntimeError(
            "probability tensor contains either `inf`, `nan` or element < 0\n"
            "Turn scores into probabilities with softmax()."
        )
    if smallest == 0 and not weights.sum(-1).all():
        raise RuntimeError("invalid multinomial distribution (sum of probabilities <= 0)")


@public
def multinomial(
    input: Tensor,
    num_samples: int,
    replacement: bool = False,
    *,
    generator: Generator | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A new tensor of indices, drawn from each row in proportion to its weights.

    >>> multinomial(tensor([0.1, 0.0, 0.9]), 5, replacement=True, generator=manual_seed(42))
    tensor([0, 0, 2, 0, 2])
    """
    like = checks.tensor(input)._metadata
    checks.floating(like, "multinomial only supports floating-point dtypes for input")
    if like.ndim not in (1, 2):
        raise RuntimeError(f"prob_dist must be 1 or 2 dim, but its shape is {list(like.shape)}")
    if shapes.whole(num_samples, "num_samples") <= 0:
        raise RuntimeError("cannot sample n_sample <= 0 samples")
    if not replacement and num_samples > like.shape[-1]:
        raise RuntimeError("cannot sample n_sample > prob_dist.size(-1) samples without replacement")
    weights = input.detach() if requires_grad(input) else input
    if not weights.is_meta:
        _check_weights(weights.float() if like.dtype._is_half else weights)
    if not replacement or num_samples == 1:  # a race, which each index wins in proportion to its weight
        times = apply(draws.Exponential(like.preserved, weakly(generator)), 1.0)
        return deliver((weights / times).topk(num_samples).indices, out)
    metadata = requested((*like.shape[:-1], int(num_samples)), dtypes.int64, like.backend, out=out)
    return deliver(apply(draws.Multinomial(metadata, weakly(generator)), weights), out)
