"""The tuples with named parts that some operations return."""

from __future__ import annotations

from typing import Any, NamedTuple

from .core.tensor import Tensor
from .namespaces import attribute_hooks

__all__ = [
    "aminmax",
    "cummax",
    "cummin",
    "histogram",
    "kthvalue",
    "linalg_eigh",
    "linalg_lstsq",
    "linalg_qr",
    "linalg_slogdet",
    "linalg_svd",
    "max",
    "median",
    "min",
    "mode",
    "nanmedian",
    "slogdet",
    "sort",
    "svd",
    "topk",
]


def _shown(result: Any) -> str:
    parts = ",\n".join(f"{name}={value!r}" for name, value in result._asdict().items())
    return f"torch.return_types.{type(result).__name__}(\n{parts})"


class _ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class max(_ValuesAndIndices):
    pass


class min(_ValuesAndIndices):
    pass


class median(_ValuesAndIndices):
    pass


class nanmedian(_ValuesAndIndices):
    pass


class sort(_ValuesAndIndices):
    pass


class topk(_ValuesAndIndices):
    pass


class kthvalue(_ValuesAndIndices):
    pass


class mode(_ValuesAndIndices):
    pass


class cummax(_ValuesAndIndices):
    pass


class cummin(_ValuesAndIndices):
    pass


class aminmax(NamedTuple):
    min: Tensor
    max: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class histogram(NamedTuple):
    hist: Tensor
    bin_edges: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class svd(NamedTuple):
    U: Tensor
    S: Tensor
    V: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class linalg_svd(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class linalg_eigh(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class linalg_qr(NamedTuple):
    Q: Tensor
    R: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class slogdet(NamedTuple):
    sign: Tensor
    logabsdet: Tensor

    def __repr__(self) -> str:
        return _shown(self)


class linalg_slogdet(slogdet):
    pass


class linalg_lstsq(NamedTuple):
    solution: Tensor
    residuals: Tensor
    rank: Tensor
    singular_values: Tensor

    def __repr__(self) -> str:
        return _shown(self)


__getattr__, __dir__ = attribute_hooks(globals())
