"""Facts about live tensors, as plain data. Nothing here needs Jupyter, and looking changes nothing.

It reads tensorkit's tensors, PyTorch's tensors and NumPy's arrays alike, and never imports PyTorch.

Each topic has a folder, and imports no other topic. They share `recording/`, `inspect/` and `wording.py`.
"""

from .diagnosis.running import diagnose
from .dtypes.promotions import promotion
from .inspect.footprints import shares_memory
from .recording.replay.recorder import record
from .tracing.running import trace

__all__ = ["diagnose", "promotion", "record", "shares_memory", "trace"]
