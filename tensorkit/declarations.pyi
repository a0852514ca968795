"""Names that a lower layer mentions in its annotations, although a higher one defines them.

Only type checkers and editors read this file, so nothing can call upwards through it.
"""

from .autograd.hooks import NodeHooks as NodeHooks
from .autograd.hooks import TensorHooks as TensorHooks
from .core.dtypes import dtype as dtype
from .core.graph import BackwardCall as BackwardCall
from .core.graph import Edge as Edge
from .core.graph import Gradients as Gradients
from .core.graph import Node as Node
from .core.metadata import Metadata as Metadata
from .core.op import Op as Op
from .core.storage import Version as Version
from .core.tensor import Tensor as Tensor
from .devices import device as device
from .methods import TensorMethods as TensorMethods
from .nn.modules.module import Module as Module
from .storage import StorageMethods as StorageMethods
