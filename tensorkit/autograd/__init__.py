"""Automatic differentiation: operations record a graph, and `backward` walks it in reverse."""

from ..namespaces import attribute_hooks
from . import freeing as _freeing  # noqa: F401
from . import functional, graph
from .anomaly import detect_anomaly, set_detect_anomaly
from .checking import gradcheck, gradgradcheck
from .function import Function
from .grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled
from .gradients import backward, grad
from .variable import Variable

__all__ = [
    "Function",
    "Variable",
    "backward",
    "detect_anomaly",
    "enable_grad",
    "functional",
    "grad",
    "gradcheck",
    "gradgradcheck",
    "graph",
    "inference_mode",
    "no_grad",
    "set_detect_anomaly",
    "set_grad_enabled",
]

__getattr__, __dir__ = attribute_hooks(globals())
