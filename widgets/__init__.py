"""Pictures of what your own code did, for JupyterLab. They read tensorkit, PyTorch and NumPy alike."""

from .broadcast_view import BroadcastView
from .device_view import DeviceView
from .graph_view import GraphView
from .memory_view import MemoryView
from .picture import static_pictures
from .promotion_view import PromotionView
from .stride_explorer import StrideExplorer
from .trace_magic import register_trace_magic as _register_trace_magic
from .work_buttons import RestoreButton, SaveButton

__all__ = [
    "BroadcastView",
    "DeviceView",
    "GraphView",
    "MemoryView",
    "PromotionView",
    "RestoreButton",
    "SaveButton",
    "StrideExplorer",
    "static_pictures",
]

_register_trace_magic()
