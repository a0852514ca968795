"""Bringing an operation's inputs to the one device and dtype in which it computes, and checking their memory."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..hints import Cast
from .backend import Backend, on_two_devices
from .cpu import CPU

if TYPE_CHECKING:
    from ..declarations import Metadata, Tensor, dtype


def shared_backend(inputs: Sequence[Metadata], zero_dim_may_move: bool = False) -> Backend:
    """If `zero_dim_may_move`, a 0-d tensor on the CPU is as good as a number: it goes along with the instruction."""
    tensors = [each for each in inputs if not each.is_number]
    backends = {each.backend for each in tensors if each.ndim or each.backend is not CPU or not zero_dim_may_move}
    if len(backends) > 1:
        raise on_two_devices(tensors)
    return backends.pop() if backends else CPU


def cast_between(given: dtype, wanted: dtype) -> Cast | None:
    """16-bit floats are computed in float32, and rounded once, at the end."""
    if wanted._is_half:
        return lambda array: array.astype(wanted._numpy, copy=False).astype("float32")
    return None if given is wanted else lambda array: array.astype(wanted._numpy)


def cast_of_zero_dim(input: Metadata, wanted: dtype, backend: Backend, as_array: bool) -> Cast | None:
    """A number, or a 0-d tensor from the CPU, also has to become one of the device's arrays."""
    if not input.is_number and input.backend is backend:
        return cast_between(input.dtype, wanted)
    convert: Cast = functools.partial(backend.xp.scalar, wanted._numpy)
    if input.is_number and wanted.is_floating_point and not as_array:
        convert = wanted._numpy.type
    return (lambda number: convert(number).astype("float32")) if wanted._is_half else convert


def overlap(target: Tensor, source: Tensor, same_is_safe: bool = True) -> bool:
    """Whether a write could change elements that it has yet to read. Like PyTorch, look only at solid blocks."""
    ours, theirs = target._metadata, source._metadata
    if not (ours.numel and theirs.numel and ours.is_dense and theirs.is_dense):
        return False
    start, other_start = target._offset * ours.dtype.itemsize, source._offset * theirs.dtype.itemsize
    if (start, ours.nbytes, ours.strides) == (other_start, theirs.nbytes, theirs.strides):
        return not same_is_safe
    return start < other_start + theirs.nbytes and other_start < start + ours.nbytes
