"""Learn how tensors and autograd really work: PyTorch's API, on NumPy, in source that is meant to be read.

Each module below lists its public names in `__all__`.
"""

# ruff: noqa: F403
from ._tensor import Tensor as Tensor  # isort: skip (it has to be first, as it loads the operations)

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi
from typing import TYPE_CHECKING

from . import autograd as autograd
from . import cuda as cuda
from . import linalg as linalg
from . import namespaces as _namespaces
from . import random as random
from . import return_types as return_types
from .autograd.anomaly import is_anomaly_enabled as is_anomaly_enabled
from .autograd.grad_mode import *
from .autograd.tracking import detach as detach
from .autograd.tracking import detach_ as detach_
from .devices import device as device
from .devices.registry import get_default_device as get_default_device
from .devices.registry import set_default_device as set_default_device
from .dtype_names import *
from .layouts import *
from .ops.activations import *
from .ops.advanced import *
from .ops.arithmetic import *
from .ops.axes import *
from .ops.broadcasting import *
from .ops.casts import *
from .ops.choosing import *
from .ops.comparisons import *
from .ops.contractions import *
from .ops.creation import *
from .ops.cumulative import *
from .ops.decompositions import *
from .ops.division import *
from .ops.einstein import *
from .ops.extremes import *
from .ops.filling import *
from .ops.from_data import *
from .ops.gathering import *
from .ops.interop import *
from .ops.joining import *
from .ops.legacy import *
from .ops.logic import *
from .ops.norms import *
from .ops.parts import *
from .ops.powers import *
from .ops.products import *
from .ops.ranges import *
from .ops.rearranging import *
from .ops.reductions import *
from .ops.relayout import *
from .ops.reshaping import *
from .ops.rounding import *
from .ops.sampling import *
from .ops.searching import *
from .ops.sorting import *
from .ops.spectra import *
from .ops.spread import *
from .ops.statistics import *
from .ops.status import *
from .ops.trigonometry import *
from .printing import *
from .promotion import *
from .random import *
from .random import Generator as Generator
from .shapes import Size as Size
from .threads import *

if TYPE_CHECKING:  # these load on first use, which editors cannot see
    from . import accelerator as accelerator
    from . import backends as backends
    from . import distributions as distributions
    from . import nn as nn
    from . import optim as optim
    from . import testing as testing
    from . import utils as utils
    from .nn.functional import cosine_similarity as cosine_similarity
    from .ops.inclusive import range as range
    from .serialization import load as load
    from .serialization import save as save

__version__ = "0.1.0"

newaxis = None  # x[:, newaxis] is x[:, None]

if not TYPE_CHECKING:  # editors follow the imports above instead
    # Not `range`, so that `import *` leaves Python's own alone.
    __all__ = [*_namespaces.re_exported(globals()), "cosine_similarity", "load", "save"]

__getattr__, __dir__ = _namespaces.attribute_hooks(
    globals(),
    submodules=(
        "accelerator", "autograd", "backends", "course", "cuda", "distributions", "explain", "linalg", "nn", "optim",
        "random", "return_types", "testing", "utils",
    ),
    lazy_names={
        "cosine_similarity": "nn.functional",
        "load": "serialization",
        "range": "ops.inclusive",
        "save": "serialization",
    },
)  # fmt: skip
