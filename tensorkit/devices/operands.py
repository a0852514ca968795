"""Bringing an operation's inputs to the one device and the one dtype in which it computes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..hints import Cast
from .backend import Backend, on_two_devices
from .cpu import CPU

if TYPE_CHECKING:
    from ..declarations import Metadata, dtype


def shared_backend(inputs: Sequence[Metadata], scalars_may_move: bool = False) -> Backend:
    """If `scalars_may_move`, a 0-d tensor on the CPU is as good as a number: it goes along with the instruction."""
    tensors = [each for each in inputs if not each.is_number]
    backends = {each.backend for each in tensors if each.ndim or each.backend is not CPU or not scalars_may_move}
    if len(backends) > 1:
        raise on_two_devices(tensors)
    return backends.pop() if backends else CPU


def cast_between(given: dtype, wanted: dtype) -> Cast | None:
    """16-bit floats are computed in float32, and rounded once, at the end."""
    if wanted._is_half:
        return lambda array: array.astype(wanted._numpy, copy=False).astype("float32")
    return None if given is wanted else lambda array: array.astype(wanted._numpy)


def cast_of_scalar(scalar: Metadata, wanted: dtype, backend: Backend, as_array: bool) -> Cast | None:
    """A number, or a 0-d tensor from the CPU, also has to become one of the device's arrays."""
    if not scalar.is_number and scalar.backend is backend:
        return cast_between(scalar.dtype, wanted)
    convert: Cast = functools.partial(backend.xp.scalar, wanted._numpy)
    if scalar.is_number and wanted.is_floating_point and not as_array:
        convert = wanted._numpy.type
    return (lambda number: convert(number).astype("float32")) if wanted._is_half else convert
