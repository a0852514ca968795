"""Recognizing another library's GPU array, such as CuPy's, without importing that library."""

from collections.abc import Iterable

FROM_DLPACK = "That array is on a GPU. Make a tensor of it first: from_dlpack(array) shares its memory."


def is_gpu_array(value: object) -> bool:
    return hasattr(type(value), "__cuda_array_interface__") and hasattr(value, "__cuda_array_interface__")


def has_gpu_array(arguments: Iterable[object]) -> bool:
    """Looks inside lists and tuples too, one level deep."""
    return any(any(map(is_gpu_array, each if isinstance(each, list | tuple) else [each])) for each in arguments)
