"""A GPU tensor's values, left where they are until a picture has picked the few that it draws."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.strides import Geometry
from ...core.tensor import Tensor, on_storage
from .footprints import Array, Footprint


class GpuNumbers:
    """Stands in for a NumPy array. Slicing, `broadcast_to` and `moveaxis` move nothing, and `np.asarray` copies.

    NumPy works out the views on an outline: an array that has the GPU's addresses, and so must never be read.
    """

    def __init__(self, tensor: Array, place: Footprint, dtype: np.dtype[Any]) -> None:
        self._tensor, self._place, self.dtype = tensor, place, dtype
        self.shape, self.strides, self.ndim = place.shape, place.byte_strides, len(place.shape)

    def __getitem__(self, index: tuple[Any, ...]) -> "GpuNumbers":
        """Takes only what makes a view: numbers, slices, None and `...`."""
        return self._viewed(self._place.outline()[index if ... in index else (*index, ...)])

    def __array_function__(self, function: Callable[..., Any], _types: object, args: Sequence[Any], kwargs: Any) -> Any:
        if function not in (np.broadcast_to, np.moveaxis):
            return NotImplemented
        return self._viewed(function(self._place.outline(), *args[1:], **kwargs))

    def _viewed(self, outline: Array) -> "GpuNumbers":
        address = outline.__array_interface__["data"][0]
        place = replace(self._place, shape=outline.shape, byte_strides=outline.strides, address=address)
        return GpuNumbers(self._tensor, place, self.dtype)

    def __array__(self, dtype: object = None, copy: object = None) -> np.ndarray[Any, Any]:
        place, tensor = self._place, self._tensor
        if 0 in place.shape:
            return np.empty(place.shape, self.dtype)
        strides = tuple(stride // place.itemsize for stride in place.byte_strides)
        geometry = Geometry(place.shape, strides, (place.address - place.storage.start) // place.itemsize)
        if isinstance(tensor, Tensor):
            return tensor._backend.to_host(on_storage(tensor.untyped_storage(), tensor.dtype, geometry)._array)
        part = tensor.detach().as_strided(*geometry).cpu()
        return np.asarray(part.float() if place.dtype == "bfloat16" else part).astype(self.dtype)
