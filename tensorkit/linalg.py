"""Linear algebra, under the names that PyTorch's `linalg` gives it."""

from .boundary import name_functions
from .namespaces import attribute_hooks
from .ops.linalg.contractions import matrix_power, multi_dot, vecdot
from .ops.linalg.decompositions import LinAlgError, cholesky, det, solve, svd
from .ops.linalg.decompositions import inverse as inv
from .ops.linalg.eig_svd import eigh, eigvalsh, lstsq, matrix_rank, pinv, qr, svdvals
from .ops.linalg.products import cross_along as cross
from .ops.linalg.products import matmul
from .ops.linalg.triangular import linalg_slogdet as slogdet
from .ops.linalg.triangular import solve_triangular
from .ops.reductions.norms import matrix_norm, vector_norm
from .ops.reductions.norms import vector_or_matrix_norm as norm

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
    "multi_dot",
    "norm",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "vecdot",
    "vector_norm",
]

name_functions(globals(), prefix="linalg_")

__getattr__, __dir__ = attribute_hooks(globals())
