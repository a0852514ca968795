"""Neural networks: modules, layers and losses."""

# ruff: noqa: F403
from typing import TYPE_CHECKING

from .. import namespaces as _namespaces
from .. import old_paths as _old_paths
from . import attention as attention
from . import functional as functional
from . import init as init
from . import parameter as parameter
from . import utils as utils
from .modules.activations import *
from .modules.attention import *
from .modules.batchnorm import *
from .modules.cells import *
from .modules.containers import *
from .modules.convolution import *
from .modules.dropout import *
from .modules.embedding import *
from .modules.lazy import *
from .modules.linear import *
from .modules.losses import *
from .modules.margin_losses import *
from .modules.module import *
from .modules.normalization import *
from .modules.pooling import *
from .modules.recurrent import *
from .modules.reshaping import *
from .modules.resizing import *
from .modules.smooth_activations import *
from .modules.transformer import *
from .parameter import Buffer as Buffer
from .parameter import Parameter as Parameter
from .parameter import UninitializedBuffer as UninitializedBuffer
from .parameter import UninitializedParameter as UninitializedParameter

_old_paths.complete_imported_modules()

if not TYPE_CHECKING:  # editors follow the imports above instead
    __all__ = [*_namespaces.re_exported(globals()), "attention", "functional", "init", "parameter", "utils"]

__getattr__, __dir__ = _namespaces.attribute_hooks(globals())
