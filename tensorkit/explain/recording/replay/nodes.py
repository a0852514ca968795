"""Reading a node of either library, without running any of the learner's code."""

import re
import weakref
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeAlias

from ....core.graph import AccumulateGrad, Node, Packed
from ....core.in_place import CopySlices
from ....core.op import Op
from ....core.tensor import Tensor
from ....errors.lines import Line
from ...inspect.autograd_state import version_of
from ...inspect.footprints import Array
from .readings import Allowance, Reading, read

AnyNode: TypeAlias = Any  # A grad_fn of either library.
Key: TypeAlias = tuple[bool, int]  # Tells a node from the others of its graph, and does not keep it alive.


# PyTorch frees a chain of nodes that Python has seen by recursion. A much longer one would then crash the kernel.
MOST_NODES_OF_PYTORCH = 40_000


class TooManyNodes(ValueError):
    pass


class End(NamedTuple):
    """Result number `place` of `node`."""

    node: AnyNode
    place: int


class Operand(NamedTuple):
    """Something that a node took or saved."""

    name: str  # The parameter that it filled, or "result".
    reading: Reading | None  # None if it has been overwritten, freed, or packed by a hook.
    tensor: weakref.ref[Array] | None = None  # None for a Python number.
    version: int | None = None
    version_now: int | None = None
    overwritten_by: Line | None = None
    is_packed: bool = False  # It would take the learner's code to get it back.
    is_freed: bool = False


def is_leaf(node: AnyNode) -> bool:
    return type(node).__name__ == "AccumulateGrad"


def key_of(node: AnyNode) -> Key:
    """PyTorch's nodes allow no weak reference."""
    return (True, id(node.variable)) if is_leaf(node) else (False, node._sequence_nr())


def end_of(tensor: Array) -> End | None:
    """Which result of which node a computed tensor is. A stale view is left stale, and gives None."""
    if isinstance(tensor, Tensor):
        is_stale = tensor._base is not None and tensor._edge_version != tensor._counter.value
        return None if is_stale or tensor._edge is None else End(tensor._edge.node, tensor._edge.index)
    try:
        return None if tensor.grad_fn is None else End(tensor.grad_fn, tensor.output_nr)
    except RuntimeError:
        return None


def inputs_of(node: AnyNode) -> list[AnyNode]:
    if isinstance(node, Node):
        return [edge.node for edge in node.edges if edge]
    return [each for each, _ in node.next_functions if each is not None]


def backward_order(roots: Sequence[AnyNode]) -> tuple[list[AnyNode], list[AnyNode]]:
    """The operations in the order that the engine runs them, and the leaves."""
    uses = dict.fromkeys(roots, 0)
    unseen = list(uses)
    while unseen:
        if len(uses) > MOST_NODES_OF_PYTORCH and not isinstance(roots[0], Node):
            raise TooManyNodes(
                f"A graph of PyTorch's can be read up to {MOST_NODES_OF_PYTORCH:,} nodes, and this one has more. "
                "Draw an earlier tensor, or cut the graph with detach()."
            )
        for each in inputs_of(unseen.pop()):
            if each in uses:
                uses[each] += 1
            else:
                uses[each] = 1
                unseen.append(each)
    operations: list[AnyNode] = []
    leaves: list[AnyNode] = []
    for node in uses:
        (leaves if is_leaf(node) else operations).append(node)
    if all(isinstance(root, Node) for root in roots):  # A node is always newer than its inputs.
        return sorted(operations, key=lambda node: -node.sequence_number), leaves
    return _newest_ready_first(operations, uses), leaves


def _newest_ready_first(operations: list[AnyNode], uses: dict[AnyNode, int]) -> list[AnyNode]:
    ranks = {node: (-node._sequence_nr(), number) for number, node in enumerate(operations)}
    ready, ordered = sorted(rank for node, rank in ranks.items() if not uses[node]), []
    while ready:
        ordered.append(operations[heappop(ready)[1]])
        for each in inputs_of(ordered[-1]):
            uses[each] -= 1
            if not uses[each] and each in ranks:
                heappush(ready, ranks[each])
    return ordered


def shape_at(node: AnyNode, number: int) -> tuple[int, ...] | None:
    """The shape of the input on edge `number`."""
    if isinstance(node, Node):
        edge = node.edges[number]
        return edge.metadata.shape if edge else None
    source, place = node.next_functions[number]
    try:
        return tuple(source._input_metadata[place].shape)
    except (AttributeError, RuntimeError):
        return None


def computing_node(node: Node) -> Node:
    """The node that saves values and has the derivative: itself, unless it stands for a write through a view."""
    return node.write if isinstance(node, CopySlices) else node


def op_of(node: Node) -> Op:
    """The operation that a node ran. For a leaf or a custom Function, one with no inputs or derivatives."""
    return computing_node(node).op or Op()


def saved_by(node: AnyNode, allowance: Allowance | None) -> list[Operand]:
    """What a node holds for its derivative. With no `allowance` the values are not read."""
    if not isinstance(node, Node):
        return _saved_by_pytorch(node, allowance)
    inner = computing_node(node)
    if node.freed:
        names = [name for number, name, _ in op_of(node).needed_inputs if inner.edges[number] is not None]
        names += ["result"] * op_of(node).needs_result
        return [Operand(name, None, is_freed=True) for name in dict.fromkeys(names or ["values"])]
    saved = []
    for name, value in inner.saved.items():
        if (version := inner.versions.get(name)) is not None:
            line = version.overwritten_by.line if version.overwritten_by else None
            reading = allowance.read(value) if allowance and not line else None
            saved.append(Operand(name, reading, weakref.ref(value), version.number, value._counter.value, line))
        elif isinstance(value, Packed):
            saved.append(Operand(name, None, is_packed=True))
        elif isinstance(value, int | float):
            saved.append(Operand(name, read(value)))
    return saved


def _saved_by_pytorch(node: AnyNode, allowance: Allowance | None) -> list[Operand]:
    saved = []
    for name in [each.removeprefix("_raw_saved_") for each in dir(type(node)) if each.startswith("_raw_saved_")]:
        try:
            saved += _unpacked(node, name, allowance)
        except RuntimeError as error:
            if versions := re.search(r"is at version (\d+); expected version (\d+)", str(error)):
                saved.append(Operand(name, None, None, int(versions[2]), int(versions[1])))
            else:
                saved.append(Operand(name, None, is_freed="freed" in str(error)))
    return saved


def _unpacked(node: AnyNode, name: str, allowance: Allowance | None) -> list[Operand]:
    """One of PyTorch's `_saved_` attributes, which may hold several tensors."""
    held = getattr(node, f"_raw_saved_{name}")
    if any(getattr(each, "unpack_hook", True) is not None for each in _several(held)):
        return [Operand(name, None, is_packed=True)]
    is_custom = name == "tensors" and hasattr(type(node), "saved_tensors")
    saved = []
    for tensor in _several(node.saved_tensors if is_custom else getattr(node, f"_saved_{name}")):
        version, reading = version_of(tensor), allowance.read(tensor) if allowance else None
        saved.append(Operand(name, reading, weakref.ref(tensor), version, version))
    return saved


def _several(held: Any) -> list[Any]:
    return [each for each in (held if isinstance(held, tuple) else [held]) if each is not None]


def has_hooks(node: AnyNode) -> bool:
    """Whether a hook is known to be on this node or on its results. Of PyTorch's nodes, only a leaf's tells."""
    if not isinstance(node, Node):
        tensor = node.variable if is_leaf(node) else None
        return tensor is not None and bool(tensor._backward_hooks or tensor._post_accumulate_grad_hooks)
    on_tensors = node.variable._hooks if isinstance(node, AccumulateGrad) else node.tensor_hooks
    if on_tensors and (any(on_tensors.hooks.values()) or on_tensors.after_accumulation):
        return True
    return bool(node.hooks and (node.hooks.prehooks or node.hooks.posthooks))
