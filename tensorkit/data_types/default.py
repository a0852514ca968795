"""The dtype that Python's floats become."""

from ..core import dtypes
from ..core.dtypes import dtype
from ..core.op import plans

__all__ = ["get_default_dtype", "set_default_dtype"]


def get_default_dtype() -> dtype:
    """The dtype that Python floats become.

    >>> get_default_dtype()
    torch.float32
    """
    return dtypes.default


def set_default_dtype(d: dtype) -> None:
    """Choose the dtype that Python floats become from now on.

    >>> set_default_dtype(float64)
    >>> tensor([0.5]).dtype
    torch.float64
    >>> set_default_dtype(float32)
    """
    if not isinstance(d, dtype) or not d.is_floating_point:
        raise TypeError(f"only floating-point types are supported as the default type, and {d!r} is not one")
    dtypes.default = d
    plans.clear()  # Some rules would now answer differently.
