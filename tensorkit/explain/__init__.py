"""Facts about live tensors, as plain data. Nothing here needs Jupyter, and looking changes nothing.

It reads tensorkit's tensors, PyTorch's tensors and NumPy's arrays alike, and never imports PyTorch.
"""

from .footprints import shares_memory
from .promotions import promotion
from .recording import record
from .tracing import trace

__all__ = ["promotion", "record", "shares_memory", "trace"]
