"""Writing into existing memory: in-place operations and `out=`. A write that is refused changes nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from ... import _tensor
from ...core.grad_mode import state
from ...core.in_place import check_writable as check_writable
from ...core.in_place import check_write as check_allowed
from ...core.in_place import rewrite_history
from ...core.tensor import Tensor
from ...devices import carefully
from ...devices.transfers import common_backend
from ..out import check_no_overlap as check_no_overlap
from ..out import check_not_read_from as check_not_read_from
from ..out import reshape_in_storage as reshape_in_storage
from ..out import warn_if_expanded as warn_if_expanded
from . import history
from .history import record
from .node import Node


def write(node: Node, target: Tensor, others: Sequence[Any], perform: Callable[[], object]) -> Tensor:
    """Have `perform` change the target's memory, and do autograd's bookkeeping around it."""
    if tracked := check_allowed(target, others):
        made = record(node, (target, *others))
        if "input" in made.saved:
            made.save("input", target.clone())
            made.connect(made.edges, made.line)
    perform()
    target._counter.bump(target, state.grad_enabled)
    if tracked:
        rewrite_history(target, made)
        if node.needs_result:
            made.save_result(target)
    return target


class Overwrite(Node):
    """An operation whose `forward` changes its first array. The form that is not in place gives it a copy."""

    keeps_layout: ClassVar[bool] = False

    def run(self, target: Tensor, others: Sequence[Tensor]) -> None:
        xp = common_backend([target, *others]).xp
        # A GPU writes many elements at once, so it must not be reading them at the same time.
        arrays = [
            each._array.copy() if each._storage is target._storage is not None else each._array for each in others
        ]
        carefully(target._backend, target._array.size, self.forward, xp, target._array, *arrays)


def overwrite(node: Overwrite, target: Tensor, *others: Tensor) -> Tensor:
    common_backend([target, *others])
    return write(node, target, others, lambda: node.run(target, others))


def overwrite_copy(node: Overwrite, input: Tensor, *others: Tensor) -> Tensor:
    result = _tensor.blank_like(input) if node.keeps_layout else input.new_empty(input.shape)
    result._array[...] = input._array
    node.run(result, others)
    if result.dtype.is_floating_point and history.is_tracked(input, *others):
        record(node, (input, *others), result)
    return result
