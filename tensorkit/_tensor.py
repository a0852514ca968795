"""Temporary."""

from .core.metadata import describe
from .core.tensor import wrap as new_wrap


def wrap(array, dtype, backend):
    return new_wrap(array, describe(dtype, array.shape, backend))


def allocate(shape, dtype, backend, layout=None):
    metadata = describe(dtype, tuple(shape), backend, layout)
    return new_wrap(backend.empty(metadata), metadata)


def alias(tensor, geometry, dtype=None):
    return tensor._alias(tensor._metadata.new(tuple(geometry.shape), dtype, geometry.strides), geometry.offset)


def point_at(tensor, geometry):
    tensor._point_at(
        tensor._get_storage(), tensor._metadata.new(tuple(geometry.shape), None, geometry.strides), geometry.offset
    )


def blank_like(tensor):
    return new_wrap(tensor._backend.empty(tensor._metadata.preserved), tensor._metadata.preserved)
