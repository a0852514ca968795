"""Neural networks: modules, layers and losses."""

# ruff: noqa: F403
from ..missing import module_getattr as _module_getattr
from . import functional as functional
from . import init as init
from . import utils as utils
from .modules.activations import *
from .modules.attention import *
from .modules.containers import *
from .modules.dropout import *
from .modules.enlarging import *
from .modules.images import *
from .modules.lazy import *
from .modules.linear import *
from .modules.losses import *
from .modules.module import *
from .modules.normalization import *
from .modules.recurrent import *
from .modules.reshaping import *
from .modules.transformer import *
from .parameter import Parameter as Parameter

__getattr__ = _module_getattr(globals())
