"""Describing a sample: its quantiles, commonest value, histogram and covariance."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ... import layouts, return_types, shapes
from ...boundary import public
from ...core import dtypes
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...hints import Array, Ints, Namespace, Operand
from .. import checks
from ..comparison.sorting import ValueSelection
from ..creation.ranges import linspace
from ..out import deliver, deliver_all
from .cumulative import cummax

__all__ = ["corrcoef", "cov", "histc", "histogram", "kthvalue", "mode", "nanmean", "nanmedian", "nansum", "quantile"]


@public
def nansum(
    input: Tensor,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The sum of the elements that are not nan. A new tensor.

    >>> nansum(tensor([1.0, nan, 2.0]))
    tensor(3.)
    """
    return deliver(input.masked_fill(input.isnan(), 0).sum(dim, keepdim, dtype=dtype), out)


@public
def nanmean(
    input: Tensor,
    dim: Ints | None = None,
    keepdim: bool = False,
    *,
    dtype: dtypes.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The mean of the elements that are not nan. A new tensor.

    >>> nanmean(tensor([1.0, nan, 2.0]))
    tensor(1.5000)
    """
    checks.floating(input, "nanmean(): expected input to have floating point or complex dtype")
    return deliver(nansum(input, dim, keepdim, dtype=dtype) / (~input.isnan()).sum(dim, keepdim), out)


@public
def quantile(
    input: Tensor,
    q: Operand,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    interpolation: str = "linear",
    out: Tensor | None = None,
) -> Tensor:
    """The value below which a fraction `q` of the elements lie. Several `q` add a first axis. A new tensor.

    >>> quantile(tensor([0.0, 10.0, 20.0]), tensor([0.25, 0.5]))
    tensor([ 5., 10.])
    """
    checks.floating(input, "quantile() input tensor must be either float or double dtype")
    fractions = q.to(input) if isinstance(q, Tensor) else input.new_full((), q)
    if not input.numel():
        raise RuntimeError("quantile() input tensor must be non-empty")
    if fractions.ndim > 1 or checks.ever(~((fractions >= 0) & (fractions <= 1))):
        raise RuntimeError(f"quantile() q must be a scalar or 1D tensor in the range [0, 1], not {fractions.tolist()}")
    ordered = (input.flatten() if dim is None or not input.ndim else input.movedim(dim, -1)).sort().values
    ranks = fractions.flatten() * (ordered.shape[-1] - 1)
    below, above = ordered[..., ranks.floor().long()], ordered[..., ranks.ceil().long()]
    choices = {"lower": below, "higher": above, "nearest": ordered[..., ranks.round().long()]}
    if interpolation in ("linear", "midpoint"):
        result = below.lerp(above, ranks - ranks.floor() if interpolation == "linear" else 0.5)
    elif interpolation in choices:
        result = choices[interpolation]
    else:
        raise RuntimeError(
            f"quantile() interpolation must be linear, lower, higher, midpoint or nearest, not {interpolation}"
        )
    result = result.masked_fill(ordered[..., -1:].isnan(), math.nan).movedim(-1, 0)
    if keepdim and input.ndim:
        result = result.view(-1, *[1] * input.ndim) if dim is None else result.unsqueeze(dim % input.ndim + 1)
    return deliver(result if fractions.ndim else result.squeeze(0), out)


class KthvalueBackward0(ValueSelection):
    pass


class ModeBackward0(ValueSelection):
    pass


def _select(
    kind: type[ValueSelection], input: Tensor, indices: Tensor, dim: int, keepdim: bool
) -> tuple[Tensor, Tensor]:
    indices = (indices if keepdim else indices.squeeze(dim)).clone(memory_format=layouts.contiguous_format)
    return apply(kind(dim, bool(keepdim)), input, indices), indices


@public
def kthvalue(
    input: Tensor, k: int, dim: int = -1, keepdim: bool = False, *, out: Sequence[Tensor] | None = None
) -> return_types.kthvalue:
    """The k-th smallest element along `dim`, counting from 1, and its index. New tensors.

    >>> kthvalue(tensor([30, 10, 20]), 2).values
    tensor(20)
    """
    dim, order = shapes.wrap_dim(dim, input.ndim), input.argsort(dim)
    length = input.shape[dim] if input.ndim else 1
    if not 1 <= shapes.whole(k, "k") <= length:
        raise RuntimeError(f"kthvalue(): selected number k out of range for dimension {dim}, which has {length}")
    return return_types.kthvalue(
        *deliver_all(
            _select(KthvalueBackward0, input, order.narrow(dim, k - 1, 1) if input.ndim else order, dim, keepdim), out
        )
    )


class NanmedianBackward1(ValueSelection):
    pass


@public
def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """The `median` of the elements that are not nan; with `dim`, the values and their indices. New tensors.

    >>> nanmedian(tensor([1.0, nan, 3.0, 2.0]))
    tensor(2.)
    """
    if dim is None:
        numbers = input if input.is_meta else input.masked_select(~input.isnan())
        return deliver(numbers.median(), out)
    dim, order = shapes.wrap_dim(dim, input.ndim), input.argsort(dim)
    if input.ndim and not input.shape[dim]:
        raise IndexError(f"nanmedian(): Expected reduction dim {dim} to have non-zero size.")
    middle = ((~input.isnan()).sum(dim, keepdim=True) - 1).clamp(min=0) // 2
    results = _select(NanmedianBackward1, input, order.gather(dim, middle), dim, keepdim)
    return return_types.nanmedian(*deliver_all(results, out))


@public
def mode(
    input: Tensor, dim: int = -1, keepdim: bool = False, *, out: Sequence[Tensor] | None = None
) -> return_types.mode:
    """The commonest element along `dim` (the smallest, if several tie) and its last index. New tensors.

    >>> mode(tensor([3, 1, 3, 2])).values
    tensor(3)
    """
    dim, (ordered, order) = shapes.wrap_dim(dim, input.ndim), input.detach().sort(dim)
    if input.ndim:
        if not input.shape[dim]:
            raise IndexError(f"mode(): Expected reduction dim {dim} to have non-zero size.")
        places = order.new_ones(order.shape).cumsum(dim)
        run_starts = cummax(places * (ordered != ordered.roll(1, dim)), dim).values.clamp(min=1)
        order = order.gather(dim, (places - run_starts).argmax(dim, keepdim=True))
    return return_types.mode(*deliver_all(_select(ModeBackward0, input, order, dim, keepdim), out))


class BinIndices(Op):
    """The bin that each element falls in, given the edges between the bins."""

    def rule(self, input: Metadata, edges: Metadata) -> Metadata:
        return input.new(dtype=dtypes.int64)

    def forward(self, xp: Namespace, input: Array, edges: Array) -> Array:
        return xp.searchsorted(edges, input, "right")


@public
def histogram(
    input: Tensor,
    bins: int | Tensor = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
    out: Sequence[Tensor] | None = None,
) -> return_types.histogram:
    """How many elements fall in each bin, and the bins' edges. The last bin includes its right edge. New tensors.

    >>> histogram(tensor([0.0, 1.0, 4.0]), 2).hist
    tensor([2., 1.])
    """
    checks.floating(input, "histogram() needs floating point input")
    values = input.detach().flatten()
    if isinstance(bins, Tensor):
        if range is not None:
            raise TypeError("histogram() takes the bins' edges or a range, not both")
        if bins.ndim != 1 or len(bins) < 2:
            raise RuntimeError(f"histogram() needs a vector of at least two edges, not shape {list(bins.shape)}")
        edges = bins.detach().clone()
    else:
        has_values = len(values) and not values.is_meta
        low, high = range or ((values.min().item(), values.max().item()) if has_values else (0, 1))
        if bins <= 0 or not -math.inf < low <= high < math.inf:
            raise RuntimeError(f"histogram() needs bins > 0 and a finite, rising range, not {bins} and [{low}, {high}]")
        margin = 0.5 * (low == high)
        edges = linspace(low - margin, high + margin, bins + 1, dtype=input.dtype, device=input.device)
    inside = (values >= edges[0]) & (values <= edges[-1])
    places = apply(BinIndices(), values, edges[1:-1])
    amounts = values.new_ones(len(values)) if weight is None else weight.detach().flatten()
    counts = values.new_zeros(len(edges) - 1).index_add_(0, places, amounts.where(inside, 0))
    return return_types.histogram(
        *deliver_all((counts / counts.sum() / (edges[1:] - edges[:-1]) if density else counts, edges), out)
    )


@public
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0, *, out: Tensor | None = None) -> Tensor:
    """The counts of `histogram`. If `min` equals `max`, the bins span the data. A new tensor.

    >>> histc(tensor([1.0, 2.0, 1.0]), bins=4, min=0, max=3)
    tensor([0., 2., 1., 0.])
    """
    if min == max and input.numel() and not input.is_meta:
        min, max = input.min().item(), input.max().item()
    return deliver(histogram(input, bins, range=(min - (min == max), max + (min == max))).hist, out)


@public
def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    """The covariance of each pair of rows. A row is a variable, and a column an observation. A new tensor.

    `fweights` says how often each observation was made, and `aweights` how much it counts.

    >>> cov(tensor([[0, 1, 2], [2, 1, 0]]))
    tensor([[ 1., -1.],
            [-1.,  1.]])
    """
    if input.ndim > 2:
        raise RuntimeError(f"cov(): expected input to have two or fewer dimensions but got {input.ndim}")
    rows = input if input.ndim == 2 else input.reshape(1, -1)
    if fweights is None and aweights is None:
        centered = rows - rows.sum(1, keepdim=True) / rows.shape[1]
        return (centered @ centered.t() / max(rows.shape[1] - correction, 0)).squeeze()
    counts, importance = _weights("fweights", fweights, rows, False), _weights("aweights", aweights, rows, True)
    weights = counts * importance
    if not (total := weights.sum()) and rows.shape[1]:
        raise RuntimeError("cov(): weights sum to zero, can't be normalized")
    centered = rows - (rows * weights).sum(1, keepdim=True) / total
    freedom = total - correction * (weights * importance).sum() / total
    return (centered @ (centered * weights).t() / freedom.clamp(min=0)).squeeze()


def _weights(name: str, given: Tensor | None, rows: Tensor, are_floats: bool) -> Tensor:
    if given is None:
        return rows.new_ones(rows.shape[1], dtype=dtypes.int64)
    fits = given.ndim <= 1 and given.numel() == rows.shape[1] and given.is_floating_point() == are_floats
    if not fits or checks.ever(given < 0):
        kind = "float" if are_floats else "integer"
        raise RuntimeError(f"cov(): {name} needs one {kind} for each of {rows.shape[1]} observations, and none below 0")
    return given


@public
def corrcoef(input: Tensor) -> Tensor:
    """The correlation of each pair of rows. A new tensor.

    >>> corrcoef(tensor([[0, 1, 2], [4, 2, 0]]))
    tensor([[ 1., -1.],
            [-1.,  1.]])
    """
    covariance = cov(input)
    if not covariance.ndim:
        return covariance / covariance
    std = covariance.diagonal().sqrt()
    return (covariance / std[:, None] / std).clamp(-1, 1)
