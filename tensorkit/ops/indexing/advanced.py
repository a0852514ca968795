"""Reading and writing through index tensors and masks."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...boundary import public
from ...core import dtypes, strides
from ...core.graph import Gradients
from ...core.in_place import Overwrite, apply_
from ...core.metadata import Metadata
from ...core.op import Op, apply
from ...core.tensor import Tensor
from ...devices import CPU
from ...errors import dtype_errors
from ...errors.lines import warn
from ...hints import Array, Cast, Namespace
from .. import checks
from ..creation.casts import beside
from ..out import check_not_read_from, deliver, warn_if_expanded
from ..results import ValueDependent, apply_several
from .selection import Key, Selection, add_at, count_true, read_key, selection_for

__all__ = ["index_put", "index_put_", "masked_select", "nonzero", "take"]

MASKS = (dtypes.bool_, dtypes.uint8)


def checked_dtype(index: Tensor) -> Tensor:
    dtype = index._metadata.dtype
    if dtype is dtypes.int64 or dtype is dtypes.bool_ or dtype is dtypes.int32:
        return index
    if dtype is dtypes.uint8:
        warn("indexing with dtype uint8 is now deprecated, please use a dtype bool instead.")
        return index.bool()
    raise IndexError(
        "tensors used as indices must be long, int, byte or bool tensors\n"
        f"This one is {dtype._name}. Convert it with .long()."
    )


class Indexing(Op):
    """It moves elements about without computing, so 16-bit floats need no conversion."""

    is_predictable = True

    def cast_for(self, position: int) -> Cast | None:
        return None


class WithKey(Indexing):
    """Any number of index tensors follow the named inputs. They are all saved for the derivatives."""

    selection: Selection

    def prepare(self) -> None:
        first = len(self.input_names)
        self.index_names = [f"index {number}" for number in range(len(self.inputs) - first)]
        self.differentiable = range(first)
        self.needed_inputs = [
            (edge, name, first + number) for number, name in enumerate(self.index_names) for edge in range(first)
        ]
        super().prepare()

    def saved_key(self, saved: Mapping[str, Any]) -> Key:
        names = iter(self.index_names)
        return [None if each is None else saved[next(names)] for each in self.selection.key]


def _run(run: Callable[..., Tensor], op: WithKey, inputs: list[Tensor], indices: list[Tensor]) -> Tensor:
    try:
        return run(op, *inputs, *indices)
    except IndexError:
        op.selection.check_bounds(indices)  # Put NumPy's error into PyTorch's words.
        raise


class IndexBackward0(WithKey):
    """An element that was read several times gets the sum of their gradients."""

    def rule(self, input: Metadata, *indices: Metadata) -> Metadata:
        # NumPy's `take` is quicker than a subscript, but would first copy an input that is not contiguous.
        is_one_index = len(indices) == 1 and not self.selection.counts
        self.can_take = is_one_index and input.is_contiguous and self.backend is CPU
        return self.selection.result

    def forward(self, xp: Namespace, input: Array, *indices: Array) -> Array:
        if self.can_take:
            return input.take(indices[0], self.selection.place)
        return input[self.selection.subscript(xp, indices)]

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        if grads[0] is None or not wanted[0]:
            return [None]
        selection, indices = read_key(self.inputs[0], self.saved_key(values))
        return [apply(IndexBackwardBackward0(selection), grads[0], *indices)]


class IndexBackwardBackward0(WithKey):
    """Add each element into zeros, at the place that it was read from."""

    node_name = "IndexPutBackward0"

    def rule(self, input: Metadata, *indices: Metadata) -> Metadata:
        return input.new(self.selection.input.shape)

    def forward(self, xp: Namespace, input: Array, *indices: Array) -> Array:
        whole, subscript = xp.zeros(self.result.shape, input.dtype), self.selection.subscript(xp, indices)
        if self.selection.is_one_mask:  # No place comes twice.
            whole[subscript] += input
        else:
            add_at(xp, whole, subscript, input)
        return whole

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        return [None if grads[0] is None or not wanted[0] else read(grads[0], self.saved_key(values))]


def read(input: Tensor, key: Key) -> Tensor:
    selection, indices = read_key(input._metadata, key)
    return _run(apply, IndexBackward0(selection), [input], indices)


class IndexPutBackward0(WithKey, Overwrite):
    accumulate: bool
    keeps_layout = True

    def rule(self, input: Metadata, values: Metadata, *indices: Metadata) -> Metadata:
        if not strides.fits_into(values.shape, shape := self.selection.result.shape):
            raise RuntimeError(
                f"shape mismatch: value tensor of shape {list(values.shape)} cannot be broadcast to indexing result "
                f"of shape {list(shape)}"
            )
        self.is_masked_fill = self.selection.is_one_mask and values.numel == 1 and not self.accumulate
        if values.dtype is not input.dtype and not self.is_masked_fill:
            raise RuntimeError(
                f"Index put requires the source and destination dtypes match, got {input.dtype._old_name} for the "
                f"destination and {values.dtype._old_name} for the source.\n"
                f"Convert the value with {dtype_errors.cast_to(input.dtype)}."
            )
        return super().rule()

    def forward_(self, xp: Namespace, input: Array, values: Array, *indices: Array) -> None:
        if self.is_masked_fill:  # There is no need to find the places.
            later_axes = input.ndim - self.selection.place - indices[0].ndim
            xp.copyto(input, values.reshape(()), "unsafe", indices[0].reshape(indices[0].shape + (1,) * later_axes))
        elif self.accumulate:
            add_at(xp, input, self.selection.subscript(xp, indices), values)
        else:
            input[self.selection.subscript(xp, indices)] = values

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        if (grad := grads[0]) is None:
            return [None, None]
        key, grad_input = self.saved_key(values), grad if wanted[0] else None
        if wanted[0] and not self.accumulate:  # The old values have no effect where they were overwritten.
            grad_input = index_put(grad, key, grad.new_zeros(()))
        return [grad_input, read(grad, key) if wanted[1] else None]


def _checked_key(indices: Key) -> Key:
    if not isinstance(indices, tuple | list) or all(each is None for each in indices):
        raise TypeError("argument 'indices' must be a tuple of Tensors, one for each axis")
    return [None if each is None else checked_dtype(checks.tensor(each)) for each in indices]


def _is_masked_fill(key: Key, values: Tensor, accumulate: bool) -> bool:
    if accumulate or values._metadata.numel != 1:
        return False
    return [each._metadata.dtype for each in key if each is not None] == [dtypes.bool_]


def write(input: Tensor, key: Key, values: Tensor, accumulate: bool = False) -> Tensor:
    is_masked_fill = _is_masked_fill(key, values, accumulate)
    selection, indices = read_key(input._metadata, key, not is_masked_fill or values._metadata.ndim > 1)
    values = beside(values, input)
    warn_if_expanded("index_put_", input)
    if not is_masked_fill:
        check_not_read_from(input, [values, *indices], same_is_safe=False)
    return _run(apply_, IndexPutBackward0(selection, accumulate), [input, values], indices)


@public
def index_put(input: Tensor, indices: Key, values: Tensor, accumulate: bool = False) -> Tensor:
    """A copy with `[indices] = values` done to it, or `+=` with `accumulate`.

    >>> index_put(zeros(3), (tensor([0, 0, 2]),), tensor(1.0), accumulate=True)
    tensor([2., 0., 1.])
    """
    key = _checked_key(indices)
    selection, tensors = read_key(input._metadata, key, not _is_masked_fill(key, values, accumulate) or values.ndim > 1)
    return _run(apply, IndexPutBackward0(selection, bool(accumulate)), [input, beside(values, input)], tensors)


@public
def index_put_(input: Tensor, indices: Key, values: Tensor, accumulate: bool = False) -> Tensor:
    """`index_put`, in place.

    >>> zeros(3).index_put_((tensor([0, 2]),), tensor([5.0, 7.0]))
    tensor([5., 0., 7.])
    """
    return write(input, _checked_key(indices), values, bool(accumulate))


class MaskedSelectBackward0(Indexing):
    count: int  # How many elements of the mask are true, before it is broadcast.

    def rule(self, input: Metadata, mask: Metadata) -> Metadata:
        self.shape = strides.broadcast(mask.shape, input.shape)
        return input.new((self.count * math.prod(self.shape) // max(mask.numel, 1),))

    def forward(self, xp: Namespace, input: Array, mask: Array) -> Array:
        if input.shape != mask.shape:
            input, mask = xp.broadcast_arrays(input, mask)
        return input[xp.mask_as_key(mask, self.result.numel)]

    def grad_input(self, grad: Tensor, input: Tensor, mask: Tensor) -> Tensor:
        flat_mask, zeros = mask.expand(self.shape).reshape(-1), grad.new_zeros(math.prod(self.shape))
        selection = selection_for(zeros._metadata, (flat_mask._metadata,), self.result.shape)
        return apply(IndexPutBackward0(selection, False), zeros, grad, flat_mask).view(self.shape)


@public
def masked_select(input: Tensor, mask: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of the elements where the mask is true, as one row. The mask is broadcast.

    >>> x = tensor([[1, 5], [7, 2]])
    >>> masked_select(x, x > 3)
    tensor([5, 7])
    """
    if mask.dtype is not dtypes.bool_:
        raise RuntimeError(f"masked_select: expected BoolTensor for mask, not {mask.dtype}. Make it with a comparison.")
    return deliver(apply(MaskedSelectBackward0(count_true(mask)), checks.tensor(input), mask), out)


class TakeBackward0(Indexing):
    def rule(self, input: Metadata, index: Metadata) -> Metadata:
        if index.dtype is not dtypes.int64:
            raise RuntimeError(f"take(): Expected a long tensor for index, but got {index.dtype._old_name}")
        return input.new(index.shape)

    def forward(self, xp: Namespace, input: Array, index: Array) -> Array:
        checks.bounds(xp, index, input.size, 0, IndexError, allow_negative=True)
        return input.reshape(-1)[index]

    def grad_input(self, grad: Tensor, input: Tensor, index: Tensor) -> Tensor:
        return index_put(grad.new_zeros(input.numel()), (index,), grad, accumulate=True).view(input.shape)


@public
def take(input: Tensor, index: Tensor, *, out: Tensor | None = None) -> Tensor:
    """A copy of the elements at these positions of the flattened tensor, in the shape of `index`.

    >>> take(tensor([[1, 2], [3, 4]]), tensor([3, 0]))
    tensor([4, 1])
    """
    return deliver(apply(TakeBackward0(), checks.tensor(input), checks.tensor(index)), out)


class Nonzero(ValueDependent):
    """Gives a row of indices for each axis."""

    def rule(self, input: Metadata) -> Any:
        return (input.new((), dtypes.int64),)

    def forward(self, xp: Namespace, input: Array) -> Array:
        if self.backend is CPU and input.ndim:  # NumPy's `argwhere` does just this, with more ado.
            return (xp.array(input.nonzero()),)
        return (xp.argwhere(input.astype(bool, copy=False)).transpose(),)


@public
def nonzero(input: Tensor, *, as_tuple: bool = False, out: Tensor | None = None) -> Any:
    """The indices of the elements that are not 0: a row for each element, or a tensor for each axis. New tensors.

    >>> nonzero(tensor([[0, 5], [7, 0]]))
    tensor([[0, 1],
            [1, 0]])
    """
    if as_tuple and out is not None:
        raise TypeError("nonzero does not support the out kwarg when as_tuple is True")
    (rows,) = apply_several(Nonzero(), input.view(1) if not input._metadata.ndim and as_tuple else input)
    # As in PyTorch, the result is laid out column by column, and yet it does not count as a view.
    metadata = rows._metadata
    found = rows._alias(metadata.new(metadata.shape[::-1], strides=metadata.strides[::-1]), 0)
    return found.unbind(1) if as_tuple else deliver(found, out)
