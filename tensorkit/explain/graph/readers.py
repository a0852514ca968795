"""What can be learnt from the nodes of each library. PyTorch's give their structure, and tensorkit's everything."""

import re
import weakref
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Any, NamedTuple, TypeAlias

from ...core.graph import Node, edge_to
from ...core.tensor import Tensor
from ..inspect.autograd_state import version_of
from ..inspect.footprints import Array
from ..recording.passes import Operand, computing_node, op_of, saved_by
from ..recording.readings import read

AnyNode: TypeAlias = Any  # A grad_fn of either library.


class End(NamedTuple):
    """Result number `place` of `node`."""

    node: AnyNode
    place: int


def end_of_root(tensor: Array) -> End | None:
    """Where a backward pass from this tensor would start."""
    if isinstance(tensor, Tensor):
        edge = edge_to(tensor)
        return End(edge.node, edge.index) if edge else None
    return None if tensor.grad_fn is None else End(tensor.grad_fn, tensor.output_nr)


def end_of(tensor: Array) -> End | None:
    """The same for a computed tensor that merely has a name. A stale view is left stale, and gives None."""
    if isinstance(tensor, Tensor):
        is_stale = tensor._base is not None and tensor._edge_version != tensor._counter.value
        return None if is_stale or tensor._edge is None else End(tensor._edge.node, tensor._edge.index)
    try:
        return end_of_root(tensor)
    except RuntimeError:
        return None


def inputs_of(node: AnyNode) -> list[AnyNode]:
    if isinstance(node, Node):
        return [edge.node for edge in node.edges if edge]
    return [each for each, _ in node.next_functions if each is not None]


def is_leaf(node: AnyNode) -> bool:
    return type(node).__name__ == "AccumulateGrad"


def backward_order(roots: Sequence[AnyNode]) -> tuple[list[AnyNode], list[AnyNode]]:
    """The operations in the order that the engine runs them, and the leaves."""
    uses = dict.fromkeys(roots, 0)
    unseen = list(uses)
    while unseen:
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


def has_overwritten_value(node: AnyNode) -> bool:
    return isinstance(node, Node) and any(each.overwritten_by for each in computing_node(node).versions.values())


def what_it_saved(node: AnyNode) -> tuple[list[Operand], bool]:
    """A node's saved values, and whether they have been freed, in which case only their names are left."""
    if not isinstance(node, Node):
        return _saved_by_pytorch(node)
    if not node.freed:
        return saved_by(node), False
    inner = computing_node(node)
    names = [name for number, name, _ in op_of(node).needed_inputs if inner.edges[number] is not None]
    names += ["result"] * op_of(node).needs_result
    return [Operand(name, None) for name in dict.fromkeys(names or ["values"])], True


def _saved_by_pytorch(node: AnyNode) -> tuple[list[Operand], bool]:
    saved, is_freed = [], False
    for name in (each.removeprefix("_raw_saved_") for each in dir(node) if each.startswith("_raw_saved_")):
        try:
            held = getattr(node, f"_raw_saved_{name}")
            if getattr(held, "unpack_hook", True) is not None:  # Unpacking it might run the learner's code.
                saved.append(Operand(name, None))
            elif (value := getattr(node, f"_saved_{name}")) is not None:
                saved.append(Operand(name, read(value), weakref.ref(value), version_of(value), version_of(value)))
        except RuntimeError as error:
            versions = re.search(r"is at version (\d+); expected version (\d+)", str(error))
            saved.append(
                Operand(name, None, None, int(versions[2]), int(versions[1])) if versions else Operand(name, None)
            )
            is_freed |= "freed" in str(error)
    return saved, is_freed
