"""Pictures of what your own code did, for JupyterLab. They read tensorkit, PyTorch and NumPy alike."""

from .memory_view import MemoryView
from .picture import static_pictures

__all__ = ["MemoryView", "static_pictures"]
