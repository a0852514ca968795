"""Small questions about what a tensor is."""

from __future__ import annotations

from ...boundary import public
from ...core.storage import UntypedStorage
from ...core.tensor import Tensor
from ...rewording import for_learner
from ...storage import TypedStorage
from .. import checks

__all__ = ["is_complex", "is_floating_point", "is_storage", "is_tensor", "numel", "typename"]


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
    if isinstance(obj, Tensor):
        return str(obj.type())
    return f"{type(obj).__module__}.{type(obj).__qualname__}".removeprefix("builtins.")


def numel(input: Tensor) -> int:
    """How many elements the tensor has.

    >>> numel(zeros(2, 3))
    6
    """
    try:  # The wrapper of `public` would double the time.
        return input._metadata.numel
    except AttributeError as error:
        raise for_learner(error, numel, (input,), {}) from None


@public
def is_floating_point(input: Tensor) -> bool:
    """Whether the dtype is one of the four floating-point ones.

    >>> is_floating_point(tensor([1, 2]))
    False
    """
    return input._metadata.dtype.is_floating_point


def is_tensor(obj: object) -> bool:
    """Whether something is a Tensor.

    >>> is_tensor([1, 2])
    False
    """
    return isinstance(obj, Tensor)
