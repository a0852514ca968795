"""Tools that work on a module's parameters or inputs."""

from ...namespaces import attribute_hooks
from . import rnn
from .clip_grad import clip_grad_norm_, clip_grad_value_
from .vectors import parameters_to_vector, vector_to_parameters

__all__ = ["clip_grad_norm_", "clip_grad_value_", "parameters_to_vector", "rnn", "vector_to_parameters"]

__getattr__, __dir__ = attribute_hooks(globals())
