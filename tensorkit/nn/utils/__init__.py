"""Tools that work on a module's parameters or inputs."""

from ...missing import module_getattr
from . import rnn
from .clip_grad import clip_grad_norm_, clip_grad_value_
from .vectors import parameters_to_vector, vector_to_parameters

__all__ = ["clip_grad_norm_", "clip_grad_value_", "parameters_to_vector", "rnn", "vector_to_parameters"]

__getattr__ = module_getattr(globals())
