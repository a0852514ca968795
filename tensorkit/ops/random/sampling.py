"""Random tensors. With one seed they hold the numbers that PyTorch draws on a CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import numpy as np

from ... import _tensor, shapes, type_info
from ...autograd.grad_mode import no_grad
from ...boundary import public
from ...core import dtypes, strides
from ...core.tensor import Tensor
from ...devices import carefully
from ...errors import dtype_errors
from ...hints import Array, Ints, Operand, Shape
from ...random import Generator, chosen
from .. import checks
from ..creation import from_data
from ..creation.factories import Fill, OptionsWithFormat, OptionsWithOut, create, create_like
from ..indexing.filling import Erasing
from ..out import deliver
from ..unported import writes
from ..unported.history import is_tracked, record
from ..unported.node import Node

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

_PIECE = 2**16  # elements. Normals are drawn 16 at a time, so it must be a multiple of that.


def _drawing(draw: Callable[[Tensor], Array]) -> Fill:
    """Fill a tensor from one row of draws, in the order that its elements lie in memory."""

    def fill(tensor: Tensor) -> None:
        in_order = tensor._array.transpose(strides.memory_order(tensor._geometry))
        drawn = draw(tensor).reshape(in_order.shape).astype(in_order.dtype)
        in_order[...] = tensor._backend.from_host(drawn, "random")

    return fill


def _in_pieces(fill: Fill) -> Fill:
    """The same numbers, a piece at a time, as drawing takes several times the memory of what is drawn."""

    def fill_pieces(tensor: Tensor) -> None:
        if tensor.numel() < 2 * _PIECE or not tensor.is_contiguous():
            fill(tensor)
        else:
            for piece in tensor.detach().view(-1).tensor_split([*range(_PIECE, tensor.numel() - _PIECE + 1, _PIECE)]):
                fill(piece)

    return fill_pieces


def _floats_only(name: str, dtype: dtypes.dtype) -> None:
    if not dtype.is_floating_point:
        raise NotImplementedError(
            f"\"{name}\" not implemented for '{dtype._old_name}'\nFor random integers, use randint()."
        )


def _uniform(low: float, high: float, generator: Generator | None) -> Fill:
    low, high = checks.number(low), checks.number(high)
    if not low <= high:
        raise RuntimeError(f"uniform_ expects to return a [from, to) range, but found from={low} > to={high}")

    def draw(tensor: Tensor) -> Array:
        _floats_only("uniform", tensor.dtype)
        fractions = chosen(generator, tensor).uniforms(tensor.numel(), tensor.dtype is dtypes.float64)
        start, stop = np.array([low, high], fractions.dtype)
        values = (fractions.astype("float64") * (stop - start) + start).astype(tensor.dtype._numpy)
        is_rounded_up_to_the_end = values == np.array(high, values.dtype)
        return np.where(is_rounded_up_to_the_end, np.array(low, values.dtype), values)

    return _in_pieces(_drawing(draw))


def _normal(mean: float, std: float, generator: Generator | None) -> Fill:
    mean, std = checks.number(mean), checks.number(std)
    if not std >= 0:
        raise RuntimeError(f"normal expects std >= 0.0, but found std {std}")

    def draw(tensor: Tensor) -> Array:
        _floats_only("normal", tensor.dtype)
        if tensor.numel() >= 16 and tensor.is_contiguous():
            return chosen(generator, tensor).normals_in_blocks(tensor.numel(), tensor.dtype) * std + mean
        return chosen(generator, tensor).normals_in_pairs(tensor.numel()) * std + mean

    return _in_pieces(_drawing(draw))


def _integers(low: int, high: int | None, generator: Generator | None) -> Fill:
    """With no `high`, up to the last integer before the dtype starts to skip some."""
    low = shapes.whole(low, "low")
    if high is not None and low >= shapes.whole(high, "high"):
        raise RuntimeError(f"random_ expects 'from' to be less than 'to', but got from={low} >= to={high}")

    def draw(tensor: Tensor) -> Array:
        dtype = tensor.dtype
        if dtype.is_floating_point:
            lowest, highest = -type_info.finfo(dtype).max, int(2 / type_info.finfo(dtype).eps)
        else:
            lowest, highest = (
                (0, 1) if dtype is dtypes.bool_ else (type_info.iinfo(dtype).min, type_info.iinfo(dtype).max)
            )
        end = highest + 1 if high is None else int(high)
        if low < lowest or (end - 1 > highest and not dtype.is_floating_point):
            raise RuntimeError(f"the range {low} to {end - 1} is out of bounds for {dtype._name}")
        is_wide = dtype.itemsize == 8 if high is None and not low else end - low >= 2**28
        return chosen(generator, tensor).below(end - low, tensor.numel(), is_wide) + low

    return _in_pieces(_drawing(draw))


@public
def rand(
    *sizes: Ints, size: Ints | None = None, generator: Generator | None = None, **options: Unpack[OptionsWithOut]
) -> Tensor:
    """A new tensor of numbers spread evenly from 0 up to, but not including, 1.

    >>> rand(3, generator=manual_seed(42))
    tensor([0.8823, 0.9150, 0.3829])
    """
    return create(shapes.spread_or_packed(sizes, size), _uniform(0, 1, generator), **options)


@public
def randn(
    *sizes: Ints, size: Ints | None = None, generator: Generator | None = None, **options: Unpack[OptionsWithOut]
) -> Tensor:
    """A new tensor from the bell curve with mean 0 and standard deviation 1.

    >>> randn(3, generator=manual_seed(42))
    tensor([0.3367, 0.1288, 0.2345])
    """
    return create(shapes.spread_or_packed(sizes, size), _normal(0, 1, generator), **options)


def _bounds(given: list[Any]) -> tuple[int, int]:
    if len(given) not in (1, 2) or any(isinstance(each, Sequence) for each in given):
        raise TypeError(
            "received an invalid combination of arguments: write it like randint(10, (3,)) or randint(1, 7, (3,))"
        )
    return (0, given[0]) if len(given) == 1 else (given[0], given[1])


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
    return create(shapes.sequence(shape), _integers(*_bounds(bounds), generator), dtypes.int64, **options)


@public
def randperm(n: int, *, generator: Generator | None = None, **options: Unpack[OptionsWithOut]) -> Tensor:
    """A new vector of 0 to n - 1, shuffled.

    >>> randperm(5, generator=manual_seed(42))
    tensor([2, 4, 3, 0, 1])
    """
    return create(
        (shapes.whole(n, "n"),),
        _drawing(lambda new: chosen(generator, new).shuffled(len(new))),
        dtypes.int64,
        **options,
    )


@public
def rand_like(input: Tensor, *, generator: Generator | None = None, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor from `rand`, with the shape, dtype and device of `input`.

    >>> rand_like(zeros(2, 3)).shape
    torch.Size([2, 3])
    """
    return create_like(input, _uniform(0, 1, generator), **options)


@public
def randn_like(input: Tensor, *, generator: Generator | None = None, **options: Unpack[OptionsWithFormat]) -> Tensor:
    """A new tensor from `randn`, with the shape, dtype and device of `input`.

    >>> randn_like(zeros(2, 3)).shape
    torch.Size([2, 3])
    """
    return create_like(input, _normal(0, 1, generator), **options)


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
    return create_like(
        input, _integers(*_bounds([each for each in (low, high) if each is not None]), generator), **options
    )


class UniformBackward0(Erasing):
    pass


class NormalBackward0(Erasing):
    pass


class RandomBackward0(Erasing):
    pass


class ExponentialBackward0(Erasing):
    pass


class BernoulliBackward0(Erasing):
    pass


def _redraw(node: Node, target: Tensor, fill: Fill) -> Tensor:
    writes.check_no_overlap(target)
    return writes.write(node, target, (), lambda: carefully(target._backend, target.numel(), fill, target))


@public
def uniform_(self: Tensor, low: float = 0, to: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with numbers spread evenly from `low` up to `to`, in place.

    >>> empty(3).uniform_(-1, 1, generator=manual_seed(42))
    tensor([ 0.7645,  0.8300, -0.2343])
    """
    return _redraw(UniformBackward0(), self, _uniform(low, to, generator))


@public
def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill from a bell curve, in place.

    >>> empty(3).normal_(100, 15, generator=manual_seed(42))
    tensor([105.0504, 101.9321, 103.5169])
    """
    return _redraw(NormalBackward0(), self, _normal(mean, std, generator))


@public
def random_(self: Tensor, *bounds: int | None, to: int | None = None, generator: Generator | None = None) -> Tensor:
    """Fill with integers, in place: `random_(high)`, `random_(low, high)`, or any that the dtype holds exactly.

    >>> empty(4).random_(10, generator=manual_seed(42))
    tensor([2., 7., 6., 4.])
    """
    given = [*bounds] if to is None else [*bounds, to]
    return _redraw(RandomBackward0(), self, _integers(*_bounds(given or [None]), generator))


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
    fill = _drawing(lambda target: -np.log1p(-chosen(generator, target).uniforms(target.numel(), True)) / float(lambd))
    return _redraw(ExponentialBackward0(), self, fill)


def _coins(p: Operand, shape: Shape, generator: Generator | None) -> Fill:
    chances = (
        p.detach().expand(shape)
        if isinstance(p, Tensor)
        else from_data.tensor(float(checks.number(p)), dtype=float, device="cpu")
    )
    if not chances.is_floating_point():
        raise dtype_errors.not_implemented("bernoulli", chances.dtype)
    if not ((chances >= 0) & (chances <= 1)).all():
        raise RuntimeError("bernoulli expects p to be in [0, 1]: each element is a probability")
    is_double, values = chances.dtype is dtypes.float64, chances._backend.to_host(chances.double()._array, "random")

    def draw(target: Tensor) -> Array:
        in_order = np.broadcast_to(values, shape).transpose(strides.memory_order(target._geometry))
        return chosen(generator, target).uniforms(in_order.size, is_double) < in_order.reshape(-1)

    return _drawing(draw)


def _untraceable(node: Node, result: Tensor, *parameters: Operand) -> Tensor:
    """A draw stays in the graph, but passes back a gradient of 0."""
    if is_tracked(*parameters):
        record(node, parameters, result)
    return result


@public
def bernoulli(
    input: Tensor, p: float | None = None, *, generator: Generator | None = None, out: Tensor | None = None
) -> Tensor:
    """A new tensor of coin flips: each element is 1 with the probability in `input`, or with `p`, and otherwise 0.

    >>> bernoulli(tensor([0.0, 0.5, 1.0]), generator=manual_seed(42))
    tensor([0., 0., 1.])
    """
    fill = _coins(input if p is None else p, input._array.shape, generator)
    result = create(input.shape, fill, input.dtype if out is None else out.dtype, input._backend)
    return deliver(_untraceable(BernoulliBackward0(), result, input), out)


@public
def bernoulli_(self: Tensor, p: Operand = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill with coin flips that give 1 with probability `p`, in place.

    >>> empty(4).bernoulli_(tensor([0.0, 1.0, 1.0, 0.0]))
    tensor([0., 1., 1., 0.])
    """
    return _redraw(BernoulliBackward0(), self, _coins(p, self.shape, generator))


class NormalBackward1(Erasing):
    """With a tensor for the mean, the standard deviation or both."""

    input_names = ("input", "std")
    grad_std = Erasing.grad_input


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
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if size is not None:
        return create(shapes.sequence(size), _normal(checks.number(mean), checks.number(std), generator), **options)
    out = options.pop("out", None)
    if not tensors or options:
        raise TypeError(
            "normal() received an invalid combination of arguments: give a size, or else a tensor for mean or std"
        )
    if bool((std < 0).any() if isinstance(std, Tensor) else std < 0):
        raise RuntimeError("normal expects all elements of std >= 0.0")
    shape = strides.broadcast(*[each.shape for each in tensors])
    spread = 1 if isinstance(std, Tensor) else std
    result = create(shape, _normal(0, spread, generator), tensors[0].dtype, tensors[0]._backend)
    with no_grad():
        result = ((result * std if isinstance(std, Tensor) else result) + mean).to(result.dtype).contiguous()
    return deliver(_untraceable(NormalBackward1(), result, mean, std), out)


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
    weights = checks.tensor(input).detach()
    checks.floating(weights, "multinomial only supports floating-point dtypes for input")
    if weights.ndim not in (1, 2):
        raise RuntimeError(f"prob_dist must be 1 or 2 dim, but its shape is {list(weights.shape)}")
    if shapes.whole(num_samples, "num_samples") <= 0:
        raise RuntimeError("cannot sample n_sample <= 0 samples")
    if not replacement and num_samples > weights.shape[-1]:
        raise RuntimeError("cannot sample n_sample > prob_dist.size(-1) samples without replacement")
    if not (weights.isfinite() & (weights >= 0)).all():
        raise RuntimeError(
            "probability tensor contains either `inf`, `nan` or element < 0\n"
            "Turn scores into probabilities with softmax()."
        )
    if not weights.sum(-1).all():
        raise RuntimeError("invalid multinomial distribution (sum of probabilities <= 0)")
    if not replacement or num_samples == 1:  # a race, which each index wins in proportion to its weight
        return deliver(
            (weights / exponential_(_tensor.blank_like(weights), generator=generator)).topk(num_samples).indices, out
        )

    def draw(result: Tensor) -> Array:
        rows = np.atleast_2d(weights._backend.to_host(weights._array, "random")).cumsum(-1)
        return np.array(
            [np.searchsorted(row / row[-1], chosen(generator, result).uniforms(num_samples, True)) for row in rows]
        )

    return create((*weights.shape[:-1], num_samples), _drawing(draw), dtypes.int64, weights._backend, out=out)
