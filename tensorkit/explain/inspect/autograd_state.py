"""Asking a tensor of either library about its autograd state, where the plain attribute might raise or warn."""

from collections.abc import Mapping
from typing import Any

from ...core.tensor import Tensor
from .footprints import Array, is_tensor


def version_of(tensor: Array) -> int | None:
    try:
        return int(tensor._version)
    except RuntimeError:  # A tensor made in inference mode counts no versions.
        return None


class Unknown:
    """Stands in for the grad_fn of a view that refuses to give it, as some do once their base has been written to."""


def node_of(tensor: Array) -> Any:
    """The tensor's grad_fn, which is None for a leaf."""
    try:
        return tensor.grad_fn
    except RuntimeError:
        return Unknown()


def grad_of(tensor: Array) -> Array | None:
    """`.grad`, without the warning that a computed tensor gives."""
    if isinstance(tensor, Tensor):
        return tensor._grad
    return tensor.grad if node_of(tensor) is None or tensor.retains_grad else None


def with_gradients(objects: Mapping[str, Array]) -> dict[str, Array]:
    """The objects, each followed by its `.grad` if it has one that is not already among them."""
    found, present = {}, set(map(id, objects.values()))
    for name, array in objects.items():
        found[name] = array
        if is_tensor(array) and (grad := grad_of(array)) is not None and id(grad) not in present:
            present.add(id(found.setdefault(f"{name}.grad", grad)))
    return found
