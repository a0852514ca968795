"""PyTorch's file format: a zip of each storage's bytes, and one pickle that says how tensors read them."""

from .loading import load
from .saving import save

__all__ = ["load", "save"]
