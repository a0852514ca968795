"""Linear algebra, under the names that PyTorch's `linalg` gives it."""

from .missing import module_getattr
from .ops.decompositions import LinAlgError, cholesky, det, solve, svd
from .ops.decompositions import inverse as inv
from .ops.norms import vector_or_matrix_norm as norm
from .ops.products import cross_along as cross
from .ops.products import matmul

__all__ = ["LinAlgError", "cholesky", "cross", "det", "inv", "matmul", "norm", "solve", "svd"]

__getattr__ = module_getattr(globals())
