"""The layers and losses as plain functions, which hold no parameters. Import it as `F`."""

# ruff: noqa: F403
from typing import TYPE_CHECKING

from ... import boundary as _boundary
from ... import namespaces as _namespaces
from ...ops.pointwise.activations import sigmoid as sigmoid
from ...ops.pointwise.activations import tanh as tanh
from .activation import *
from .adaptive_pooling import *
from .attention import *
from .convolution import *
from .distance import *
from .embeddings import *
from .interpolation import *
from .linear_functions import *
from .losses.classification import *
from .losses.likelihood import *
from .losses.margin import *
from .losses.regression import *
from .normalization import *
from .padding import *
from .patches import *
from .pooling import *
from .regularization import *
from .smooth_activation import *
from .transposed_convolution import *

_boundary.name_functions(globals())

if not TYPE_CHECKING:  # editors follow the imports above instead
    __all__ = _namespaces.re_exported(globals())

__getattr__, __dir__ = _namespaces.attribute_hooks(globals())
