"""Tools that work on a module's parameters or inputs."""

from ...namespaces import attribute_hooks
from . import rnn
from .clip_grad import clip_grad_norm as clip_grad_norm  # Old notebooks use it, but completion does not offer it.
from .clip_grad import clip_grad_norm_, clip_grad_value_, clip_grads_with_norm_, get_total_norm
from .init import skip_init
from .vectors import parameters_to_vector, vector_to_parameters
from .weight_hooks import remove_spectral_norm, remove_weight_norm, spectral_norm, weight_norm

__all__ = [
    "clip_grad_norm_",
    "clip_grad_value_",
    "clip_grads_with_norm_",
    "get_total_norm",
    "parameters_to_vector",
    "remove_spectral_norm",
    "remove_weight_norm",
    "rnn",
    "skip_init",
    "spectral_norm",
    "vector_to_parameters",
    "weight_norm",
]

__getattr__, __dir__ = attribute_hooks(globals())
