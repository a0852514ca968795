"""Linear algebra, under the names that PyTorch's `linalg` gives it."""

from .namespaces import attribute_hooks
from .ops.contractions import matrix_power
from .ops.decompositions import LinAlgError, cholesky, det, solve, svd
from .ops.decompositions import inverse as inv
from .ops.norms import matrix_norm, vector_norm
from .ops.norms import vector_or_matrix_norm as norm
from .ops.products import cross_along as cross
from .ops.products import matmul
from .ops.spectra import eigh, eigvalsh, lstsq, matrix_rank, pinv, qr, svdvals

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "norm",
    "pinv",
    "qr",
    "solve",
    "svd",
    "svdvals",
    "vector_norm",
]

__getattr__, __dir__ = attribute_hooks(globals())
