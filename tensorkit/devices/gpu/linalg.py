"""A GPU's `xp.linalg`. Unless it is told to check, CuPy answers an impossible request with meaningless numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...hints import Array

if TYPE_CHECKING:
    from .backend import Gpu


class GpuLinalg:
    def __init__(self, gpu: Gpu, errstate: Callable[..., Any]) -> None:
        self._gpu, self._errstate = gpu, errstate
        linalg = gpu.cupy.linalg
        self.det, self.slogdet, self.qr = linalg.det, linalg.slogdet, linalg.qr  # These cannot fail.

    def _checked(self, name: str, matrix: Array, *others: Any) -> Any:
        """CuPy then reads back whether it failed, and raises NumPy's LinAlgError."""
        with self._errstate(linalg="raise"), self._gpu.crossing("check", 1):
            return getattr(self._gpu.cupy.linalg, name)(matrix, *others)

    def inv(self, matrix: Array) -> Array:
        return self._checked("inv", matrix)

    def eigh(self, matrix: Array, triangle: str) -> Any:
        return self._checked("eigh", matrix, triangle)

    def svd(self, matrix: Array, full_matrices: bool) -> Any:
        return self._checked("svd", matrix, full_matrices)

    def solve(self, matrix: Array, right: Array) -> Array:
        batch = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
        matrix, right = (self._gpu.cupy.broadcast_to(each, batch + each.shape[-2:]) for each in (matrix, right))
        return self._checked("solve", matrix, right)

    def cholesky(self, matrix: Array, upper: bool) -> Array:
        lower = self._checked("cholesky", matrix.swapaxes(-1, -2) if upper else matrix)
        return lower.swapaxes(-1, -2) if upper else lower
