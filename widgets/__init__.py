"""Pictures of what your own code did, for JupyterLab. They read tensorkit, PyTorch and NumPy alike."""

from .attention.view import AttentionView
from .broadcasting.view import BroadcastView
from .devices.view import DeviceView
from .diagnosis.magic import register_diagnose_magic as _register_diagnose_magic
from .dtypes.view import PromotionView
from .graph.view import GraphView
from .memory.view import MemoryView
from .model.view import ModelView
from .operation.view import OperationView
from .picture import static_pictures
from .strides.explorer import StrideExplorer
from .timeline.view import MemoryTimeline
from .tracing.magic import register_trace_magic as _register_trace_magic
from .training.view import TrainingView
from .work.buttons import RestoreButton, SaveButton

__all__ = [
    "AttentionView",
    "BroadcastView",
    "DeviceView",
    "GraphView",
    "MemoryTimeline",
    "MemoryView",
    "ModelView",
    "OperationView",
    "PromotionView",
    "RestoreButton",
    "SaveButton",
    "StrideExplorer",
    "TrainingView",
    "static_pictures",
]

_register_trace_magic()
_register_diagnose_magic()
