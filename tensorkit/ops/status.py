"""Small questions about what a tensor is."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import _tensor
from ..boundary import public
from ..storage import TypedStorage, UntypedStorage
from . import checks

if TYPE_CHECKING:
    from .._tensor import Tensor


__all__ = ["is_complex", "is_storage", "typename"]


def is_leaf(self: Tensor) -> bool:
    """Whether this tensor has no recorded history. Only leaves collect a `.grad`.

    >>> ones(4, requires_grad=True).view(2, 2).is_leaf
    False
    """
    return self.grad_fn is None


def retains_grad(self: Tensor) -> bool:
    """Whether `retain_grad()` has been called on this non-leaf.

    >>> ones(1).retains_grad
    False
    """
    return self._edge is not None and self._edge.index in (self._edge.node.retainers or ())


def is_cpu(self: Tensor) -> bool:
    """Whether the storage is in main memory.

    >>> ones(1).is_cpu
    True
    """
    return self.device.type == "cpu"


@public
def is_complex(input: Tensor) -> bool:
    """Whether the dtype is a complex one, of which tensorkit has none.

    >>> is_complex(ones(1))
    False
    """
    return checks.tensor(input).dtype._numpy.kind == "c"


def is_storage(obj: object) -> bool:
    """Whether this is a storage.

    >>> is_storage(ones(1)), is_storage(ones(1).untyped_storage())
    (False, True)
    """
    return isinstance(obj, TypedStorage | UntypedStorage)


def typename(obj: object) -> str:
    """A tensor's `type()`, or the name of anything else's class.

    >>> typename(ones(1)), typename(1)
    ('torch.FloatTensor', 'int')
    """
    if isinstance(obj, _tensor.Tensor):
        return str(obj.type())
    return f"{type(obj).__module__}.{type(obj).__qualname__}".removeprefix("builtins.")
