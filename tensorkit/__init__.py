"""Learn how tensors and autograd really work: PyTorch's API, on NumPy, in source that is meant to be read.

Each module below lists its public names in `__all__`.
"""

# ruff: noqa: F403
from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi
from typing import TYPE_CHECKING

from . import autograd as autograd
from . import boundary as _boundary
from . import cuda as cuda
from . import linalg as linalg
from . import methods as _methods  # noqa: F401 (it gives Tensor its methods)
from . import namespaces as _namespaces
from . import old_paths as _old_paths
from . import random as random
from . import return_types as return_types
from .autograd.anomaly import is_anomaly_enabled as is_anomaly_enabled
from .autograd.grad_mode import *
from .autograd.tracking import detach as detach
from .autograd.tracking import detach_ as detach_
from .core.tensor import Tensor as Tensor
from .data_types.default import *
from .data_types.names import *
from .data_types.promotion import *
from .devices import device as device
from .devices.registry import get_default_device as get_default_device
from .devices.registry import set_default_device as set_default_device
from .errors import missing_modules as _missing_modules
from .layouts import *
from .ops.attributes.predicates import *
from .ops.attributes.printing import *
from .ops.comparison.comparisons import *
from .ops.comparison.sorting import *
from .ops.creation.casts import *
from .ops.creation.factories import *
from .ops.creation.from_data import *
from .ops.creation.interop import *
from .ops.creation.matrices import *
from .ops.creation.ranges import *
from .ops.deprecated.typed_tensors import *
from .ops.indexing.advanced import *
from .ops.indexing.filling import *
from .ops.indexing.gather_scatter import *
from .ops.indexing.joining import *
from .ops.indexing.placing import *
from .ops.indexing.rearranging import *
from .ops.indexing.searching import *
from .ops.linalg.added_products import *
from .ops.linalg.contractions import *
from .ops.linalg.decompositions import *
from .ops.linalg.eig_svd import *
from .ops.linalg.einsum import *
from .ops.linalg.products import *
from .ops.linalg.triangular import *
from .ops.pointwise.activations import *
from .ops.pointwise.arithmetic import *
from .ops.pointwise.clamp_where import *
from .ops.pointwise.division import *
from .ops.pointwise.exp_log import *
from .ops.pointwise.inverse_hyperbolic import *
from .ops.pointwise.logic import *
from .ops.pointwise.powers import *
from .ops.pointwise.rounding import *
from .ops.pointwise.signs import *
from .ops.pointwise.special import *
from .ops.pointwise.trigonometry import *
from .ops.random.counts import *
from .ops.random.sampling import *
from .ops.reductions.cumulative import *
from .ops.reductions.min_max import *
from .ops.reductions.norms import *
from .ops.reductions.statistics import *
from .ops.reductions.sums import *
from .ops.reductions.variance import *
from .ops.settings import *
from .ops.threads import *
from .ops.views.broadcasting import *
from .ops.views.reshaping import *
from .ops.views.restriding import *
from .ops.views.slicing import *
from .ops.views.splitting import *
from .ops.views.transposing import *
from .overrides import _C as _C
from .random import Generator as Generator
from .random import default_generator as default_generator
from .random import get_rng_state as get_rng_state
from .random import initial_seed as initial_seed
from .random import manual_seed as manual_seed
from .random import seed as seed
from .random import set_rng_state as set_rng_state
from .shapes import Size as Size

if TYPE_CHECKING:  # these load on first use, which editors cannot see
    from . import accelerator as accelerator
    from . import amp as amp
    from . import backends as backends
    from . import compiler as compiler
    from . import distributions as distributions
    from . import func as func
    from . import jit as jit
    from . import nn as nn
    from . import optim as optim
    from . import overrides as overrides
    from . import serialization as serialization
    from . import testing as testing
    from . import utils as utils
    from .amp import GradScaler as GradScaler
    from .amp import autocast as autocast
    from .amp import get_autocast_dtype as get_autocast_dtype
    from .amp import is_autocast_enabled as is_autocast_enabled
    from .compiler import compile as compile
    from .func import vmap as vmap
    from .nn.functional import celu as celu
    from .nn.functional import cosine_similarity as cosine_similarity
    from .nn.functional import hardshrink as hardshrink
    from .nn.functional import pairwise_distance as pairwise_distance
    from .nn.functional import prelu as prelu
    from .nn.functional import selu as selu
    from .nn.functional import threshold as threshold
    from .ops.deprecated.range import range as range
    from .serialization import load as load
    from .serialization import save as save

_boundary.name_functions(globals())
_old_paths.install()
_missing_modules.install()

__version__: str

newaxis = None  # x[:, newaxis] is x[:, None]

_SUBMODULES = """
    accelerator amp autograd backends compiler course cuda distributions explain func jit linalg nn optim overrides
    random return_types serialization testing utils
"""
_LOADED_ON_FIRST_USE = {
    "amp": "GradScaler autocast get_autocast_dtype is_autocast_enabled",
    "compiler": "compile",
    "func": "vmap",
    "nn.functional": "celu cosine_similarity hardshrink pairwise_distance prelu selu threshold",
    "ops.deprecated.range": "range",
    "ops.version": "__version__",
    "serialization": "load save",
}
_lazy_names = {name: module for module, names in _LOADED_ON_FIRST_USE.items() for name in names.split()}

if not TYPE_CHECKING:  # editors follow the imports above instead
    # `import *` leaves Python's own `compile` and `range` alone.
    __all__ = sorted({*_namespaces.re_exported(globals()), *_lazy_names} - {"__version__", "compile", "range"})

__getattr__, __dir__ = _namespaces.attribute_hooks(globals(), _SUBMODULES.split(), _lazy_names)
