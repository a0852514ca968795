"""Asking about GPUs. tensorkit has no GPU back end, so code that asks first runs on the CPU."""

from .missing import module_getattr


def is_available() -> bool:
    """Whether tensors can be put on a GPU.

    >>> "cuda" if cuda.is_available() else "cpu"
    'cpu'
    """
    return False


__getattr__ = module_getattr(globals())
