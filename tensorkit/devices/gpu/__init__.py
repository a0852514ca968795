"""The GPU: a real one through CuPy, and a simulated one. Each is imported only when it is first asked for."""

from .backend import Gpu, OutOfMemoryError

__all__ = ["Gpu", "OutOfMemoryError"]
