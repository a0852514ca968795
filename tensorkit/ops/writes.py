"""Writing into existing memory: in-place operations and `out=`. A write that is refused changes nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from .. import strides
from ..autograd import history
from ..autograd.history import record
from ..autograd.node import Node
from ..devices import carefully
from ..hints import Shape
from ..lines import warn
from ..state import state
from ..strides import Geometry
from . import checks
from .transfers import common_backend

if TYPE_CHECKING:
    from .._tensor import Tensor


def write(node: Node, target: Tensor, others: Sequence[Any], perform: Callable[[], object]) -> Tensor:
    """Have `perform` change the target's memory, and do autograd's bookkeeping around it."""
    if tracked := check_allowed(target, others):
        history.record(node, (target, *others))
        if "input" in node.saved:  # the derivative needs the values that are about to go
            node.save("input", target.clone())
            node.connect(node.edges, node.line)  # a node must be newer than anything that it uses
    perform()
    history.count_write(target)
    if tracked:
        history.rewrite(target, node)
        if node.needs_result:
            node.save_result(target)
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
    result = input._blank_like() if node.keeps_layout else input.new_empty(input.shape)
    result._array[...] = input._array
    node.run(result, others)
    if result._dtype.is_floating_point and history.is_tracked(input, *others):
        record(node, (input, *others), result)
    return result


def check_allowed(target: Tensor, others: Sequence[Any]) -> bool:
    """Refuse a write that autograd could not follow. Returns whether it has to be recorded."""
    check_writable(target)
    tracked = target._dtype.is_floating_point and history.is_tracked(target, *others)
    if tracked:
        history.check_write_is_recordable(target)
        for each in others:
            history.edge_to(each)  # raises for a view whose history cannot be rebuilt
    return tracked


def check_writable(target: Tensor) -> None:
    if target._counter.is_inference and not state.inference:
        raise RuntimeError(
            "Inplace update to inference tensor outside InferenceMode is not allowed.\nUpdate a clone()."
        )
    if target._storage is not None and target._storage._read_only:
        raise RuntimeError("This tensor shares a NumPy array that is read-only. Write to a clone() instead.")


def check_no_overlap(target: Tensor, sources: Sequence[Tensor] = (), same_is_safe: bool = True) -> None:
    """Refuse a write whose result would depend on the order in which elements are written."""
    if target._strides is not None and strides.repeats_elements(target._geometry):
        raise RuntimeError(
            "unsupported operation: more than one element of the written-to tensor refers to a single "
            "memory location.\n"
            f"Its strides are {target.stride()}: along a stride of 0, as from expand(), "
            "all elements are the same one.\n"
            "Write to a clone(), or make it with repeat()."
        )
    check_not_read_from(target, sources, same_is_safe)


def warn_if_expanded(name: str, target: Tensor) -> None:
    if target._strides is not None and strides.repeats_elements(target._geometry):
        warn(f"Use of {name} on expanded tensors is deprecated: each write shows in several places. clone() it first.")


def check_not_read_from(target: Tensor, sources: Sequence[Tensor], same_is_safe: bool = True) -> None:
    for source in sources:
        shares_storage = source is target or (source._storage is target._storage is not None)
        if shares_storage and _overlap(target, source, same_is_safe):
            raise RuntimeError(
                "unsupported operation: some elements of the input tensor and the written-to tensor "
                "refer to a single memory location.\n"
                "The write would change elements that it has yet to read. Read from a clone() instead."
            )


def _overlap(target: Tensor, source: Tensor, same_is_safe: bool) -> bool:
    ours, theirs = target._geometry, source._geometry
    if not (target.numel() and source.numel() and strides.is_dense(ours) and strides.is_dense(theirs)):
        return False  # like PyTorch, look only at solid blocks
    (start, end), (other_start, other_end) = (
        (each._offset * each.element_size(), each._offset * each.element_size() + each.nbytes)
        for each in (target, source)
    )
    if (start, end, ours.strides) == (other_start, other_end, theirs.strides):
        return not same_is_safe
    return start < other_end and other_start < end


def into_out(
    out: Tensor, shape: Shape, inputs: Sequence[Tensor], perform: Callable[[], object], layout: Shape | None = None
) -> Tensor:
    """Check an `out=` tensor and give it the result's shape, then have `perform` write to it."""
    if history.is_tracked(checks.tensor(out), *inputs):
        raise RuntimeError(
            "functions with out=... arguments don't support automatic differentiation, "
            "but one of the arguments requires grad.\nUse the returned tensor instead, or work under no_grad()."
        )
    common_backend([out, *inputs])
    check_writable(out)
    check_no_overlap(out, inputs)
    if out.shape != shape:
        if any(out is each for each in inputs):
            raise RuntimeError(f"output with shape {list(out.shape)} doesn't match the broadcast shape {list(shape)}")
        if out.numel():
            warn(
                f"An output with one or more elements was resized since it had shape {list(out.shape)}, and the "
                f"result has shape {list(shape)}. This is deprecated: pass a tensor of that shape, or an empty one."
            )
        reshape_in_storage(out, Geometry(shape, layout or strides.row_major(shape), out._offset))
    perform()
    history.count_write(out)
    return out


def deliver(result: Tensor, out: Tensor | None, may_cast: bool = False) -> Tensor:
    """Return the result, or copy it into `out` if there is one."""
    if out is None:
        return result
    if may_cast:
        checks.can_store(result._dtype, checks.tensor(out)._dtype)
    elif checks.tensor(out)._dtype is not result._dtype:
        raise RuntimeError(f"Expected out tensor to have dtype {result.dtype}, but got {out.dtype} instead")
    return into_out(out, result.shape, [result], lambda: state.quietly(out._array.__setitem__, ..., result._array))


def deliver_all(results: Sequence[Tensor], out: Sequence[Tensor] | None) -> Sequence[Tensor]:
    if out is None:
        return results
    if not isinstance(out, tuple | list) or len(out) != len(results):
        raise TypeError(f"argument 'out' must be a tuple of {len(results)} tensors")
    for result, each in zip(results, out, strict=True):
        deliver(result, checks.tensor(each).new_empty(0))  # a rehearsal, so that a wrong dtype leaves all untouched
    return [deliver(result, each) for result, each in zip(results, out, strict=True)]


def reshape_in_storage(tensor: Tensor, geometry: Geometry) -> None:
    """Give a tensor another geometry, and first grow its storage if that would reach past the end."""
    storage, length = tensor.untyped_storage(), strides.span(geometry)
    needed = (geometry.offset + length) * tensor.element_size()
    if length and needed > storage.nbytes():
        storage._grow(needed)
    tensor._point_at(storage, tensor._dtype, geometry)
