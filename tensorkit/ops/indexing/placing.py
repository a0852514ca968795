"""More ways to write many values at once: by a mask, slice by slice, or combining those that meet in one place."""

from __future__ import annotations

from ... import layouts, shapes
from ...boundary import public
from ...core import dtypes, strides
from ...core.in_place import apply_
from ...core.op import apply
from ...core.tensor import Tensor
from ...data_types.type_info import limits
from ...hints import Array, Namespace
from .. import checks
from ..out import check_no_overlap, deliver
from .advanced import write
from .gather_scatter import Scattering
from .selection import add_at, count_true

__all__ = ["index_copy", "masked_scatter", "scatter_reduce"]


@public
def masked_scatter_(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """`masked_scatter`, in place.

    >>> zeros(3).masked_scatter_(tensor([True, False, True]), tensor([1.0, 2.0]))
    tensor([1., 0., 2.])
    """
    checks.same_dtype("masked_scatter: expected self and source to have same dtypes", self=self, source=source)
    if mask.dtype is not dtypes.bool_:
        raise RuntimeError(f"masked_scatter_ only supports boolean masks, but got mask with dtype {mask.dtype._name}")
    mask = mask.expand(self.shape)
    if (count := count_true(mask)) > source.numel():
        raise RuntimeError(
            f"Number of elements of source < number of ones in mask\nThere are {source.numel()} for {count} places."
        )
    write(self if self.ndim else self.view(1), [mask if self.ndim else mask.view(1)], source.reshape(-1)[:count])
    return self


@public
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """A copy in which the places where the mask is true get the elements of `source`, one after another.

    >>> masked_scatter(zeros(2, 2), tensor([False, True]), tensor([1.0, 2.0, 3.0]))
    tensor([[0., 1.],
            [0., 2.]])
    """
    whole = input.expand(strides.broadcast(input.shape, mask.shape))
    return masked_scatter_(whole.clone(memory_format=layouts.contiguous_format), mask, source)


@public
def index_copy_(self: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """`index_copy`, in place.

    >>> zeros(3).index_copy_(0, tensor([2]), tensor([7.0]))
    tensor([0., 0., 7.])
    """
    dim, target = shapes.wrap_dim(dim, self.ndim), self if self.ndim else self.view(1)
    if index.ndim > 1:
        raise IndexError(f"index_copy_(): Index should have dimension 1 or 0 (got {index.ndim})")
    if index.dtype is not dtypes.int64:
        raise RuntimeError(f"index_copy_(): Expected a long tensor for index, but got {index.dtype._old_name}")
    checks.same_dtype("index_copy_(): self and source expected to have the same dtype", self=self, source=source)
    expected = [*target.shape[:dim], index.numel(), *target.shape[dim + 1 :]]
    if (list(source.shape) or [1]) != expected:
        error = IndexError if source.ndim != self.ndim or source.size(dim) != index.numel() else RuntimeError
        raise error(
            f"index_copy_(): source needs a slice for each index, so shape {expected}, not {list(source.shape)}"
        )
    if not self.is_meta:
        checks.indices_within(index, target.shape[dim], dim, IndexError, allow_negative=False)
    write(target, [*[None] * dim, index.view(-1)], source)
    return self


@public
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy in which slice `index[i]` along `dim` is slice i of `source`.

    >>> index_copy(zeros(2, 3), 1, tensor([2, 0]), tensor([[1.0, 2.0], [3.0, 4.0]]))
    tensor([[2., 0., 1.],
            [4., 0., 3.]])
    """
    return deliver(index_copy_(input.clone(memory_format=layouts.contiguous_format), dim, index, source), out)


class ScatterReduceBackward0(Scattering):
    """Elements that tie for the largest or the smallest share its gradient."""

    reduce: str
    include_self: bool

    def write(self, xp: Namespace, input: Array, subscript: tuple[Array, ...], values: Array) -> None:
        if not self.include_self:
            lowest, highest = limits(self.result.dtype)
            neutral = {"prod": 1, "amax": lowest, "amin": highest}.get(self.reduce, 0)
            input[subscript] = xp.scalar(input.dtype, neutral)
        if self.reduce in ("amax", "amin"):
            input[...] = self.extremes(xp, input, subscript, values)
        elif self.reduce == "prod":
            xp.multiply.at(input, subscript, values)
        else:
            add_at(xp, input, subscript, values)
        if self.reduce == "mean":
            counts = xp.zeros(input.shape, "int64")
            add_at(xp, counts, subscript, xp.ones((), "int64"))
            counts = xp.maximum(counts + int(self.include_self), 1)
            input[...] = input / counts if self.result.dtype.is_floating_point else input // counts

    def extremes(self, xp: Namespace, input: Array, subscript: tuple[Array, ...], values: Array) -> Array:
        """Sort all the candidates by place, and within a place so that its winner is last. A nan always wins."""
        every = xp.arange(input.size)
        places = xp.concatenate([every, every.reshape(input.shape)[subscript].ravel()])
        values = xp.concatenate([input.ravel(), values.ravel()])
        keys = values if self.reduce == "amax" else -values if self.result.dtype.is_floating_point else ~values
        order = xp.argsort(keys, kind="stable")
        order = order[xp.argsort(places[order], kind="stable")]
        return values[order[xp.searchsorted(places[order], every, "right") - 1]].reshape(input.shape)

    def grad_input(self, grad: Tensor, input: Tensor, index: Tensor, src: Tensor, result: Tensor) -> Tensor:
        share = self.shares(grad, input, index, src, result)[0]
        is_replaced = index.new_zeros(input.shape, dtype=dtypes.bool_).scatter(self.dim, index, not self.include_self)
        return share.masked_fill(is_replaced, 0)

    def grad_src(self, grad: Tensor, input: Tensor, index: Tensor, src: Tensor, result: Tensor) -> Tensor:
        return self.shares(grad, input, index, src, result)[1]

    def shares(self, grad: Tensor, input: Tensor, index: Tensor, src: Tensor, result: Tensor) -> tuple[Tensor, Tensor]:
        """The gradients of the input and of `src`."""

        def at_places(whole: Tensor) -> Tensor:
            return whole.gather(self.dim, index)

        def count(own: Tensor, arriving: Tensor) -> Tensor:
            return own.long().scatter_add(self.dim, index, arriving.long())

        if self.reduce == "sum":
            return grad, at_places(grad)
        if self.reduce == "mean":
            each = grad / count(input.new_full(input.shape, self.include_self), src.new_ones(src.shape)).clamp(min=1)
            return each, at_places(each)
        if self.reduce == "prod":  # Each factor gets the product of the others, which no division by 0 could give.
            input = input if self.include_self else input.scatter(self.dim, index, 1)
            zeros = count(input == 0, src == 0)
            own, arriving = input.masked_fill(input == 0, 1), src.masked_fill(src == 0, 1)
            product = grad * scatter_reduce(own, self.dim, index, arriving, "prod")
            return (
                (product / own).masked_fill(zeros > (input == 0), 0),
                (at_places(product) / arriving).masked_fill(at_places(zeros) > (src == 0), 0),
            )
        own, arriving = input == result, src == at_places(result)
        each = grad / count(own, arriving)
        return each * own, at_places(each) * arriving


def _reducing(dim: int, reduce: str, include_self: bool) -> ScatterReduceBackward0:
    reduce = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    if reduce not in ("sum", "prod", "mean", "amax", "amin"):
        raise RuntimeError(f"reduce argument must be either sum, prod, mean, amax or amin, got {reduce}")
    return ScatterReduceBackward0(shapes.whole(dim, "dim"), reduce, bool(include_self))


@public
def scatter_reduce(
    input: Tensor,
    dim: int,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
    out: Tensor | None = None,
) -> Tensor:
    """Like `scatter`, but values that meet are combined: by "sum", "prod", "mean", "amax" or "amin". A copy.

    With `include_self=False`, the old value of a place takes no part if others arrive there.

    >>> scatter_reduce(zeros(2), 0, tensor([1, 1, 0]), tensor([1.0, 2.0, 4.0]), "amax")
    tensor([4., 2.])
    """
    return deliver(apply(_reducing(dim, reduce, include_self), *checks.tensors([input, index, src])), out)


@public
def scatter_reduce_(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """`scatter_reduce`, in place.

    >>> zeros(2).scatter_reduce_(0, tensor([1, 1]), tensor([1.0, 2.0]), "mean", include_self=False)
    tensor([0.0000, 1.5000])
    """
    check_no_overlap(input, checks.tensors([index, src]), same_is_safe=False)
    return apply_(_reducing(dim, reduce, include_self), input, index, src)
