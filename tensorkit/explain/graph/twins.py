"""The operation behind a node of either library. tensorkit has a class named after each of PyTorch's nodes."""

import functools
from types import SimpleNamespace
from typing import Any

from ...autograd.node_methods import pytorchs_names
from ...core.basic_ops import Reduction
from ...core.graph import Node
from ...core.op import Op
from ..recording.replay.nodes import AnyNode, computing_node, op_of, shape_at

_UNKNOWN = object()  # A formula that needs such a setting is not shown.
_OPTIONS = {"alpha": 1, "beta": 1, "value": 1, "eps": None}  # With another value, tensorkit may use another class.
_REDUCTIONS = {0: "none", 1: "mean", 2: "sum"}


@functools.cache
def _classes() -> dict[str, type[Op]]:
    found: dict[str, type[Op]] = {}
    pending = [Op]
    for kind in pending:  # which grows as we go
        pending += [each for each in kind.__subclasses__() if each.__module__.startswith("tensorkit.")]
        if kind.node_name == kind.__name__:
            found[kind.node_name] = kind
    return found


def class_of(node: AnyNode) -> type[Op]:
    """It is `Op` itself, with no inputs or derivatives, for a node that tensorkit does not know."""
    if isinstance(node, Node):
        return type(op_of(node))
    kind = Op if is_custom(node) else _classes().get(node.name(), Op)
    return kind if len(kind.differentiable) in (0, len(node.next_functions)) else Op


def is_custom(node: AnyNode) -> bool:
    """Whether a node of PyTorch's belongs to a custom Function."""
    return hasattr(type(node), "saved_tensors")


def input_name(node: AnyNode, edge: int) -> str:
    kind = class_of(node)
    differentiable = op_of(node).differentiable if isinstance(node, Node) else kind.differentiable
    position = differentiable[edge] if differentiable else edge
    return kind.input_names[position] if position < len(kind.input_names) else f"input {position}"


def our_name(node: AnyNode, saved_name: str) -> str:
    """What tensorkit's derivative calls a saved value."""
    if isinstance(node, Node) or class_of(node) is Op:
        return "result" if saved_name == "result0" else saved_name
    ours = {theirs: name for name, theirs in pytorchs_names(class_of(node)).items()}
    return (ours | {"result0": "result"}).get(saved_name, saved_name)


def twin_of(node: AnyNode) -> tuple[Op, dict[str, Any]]:
    """The operation and its scalars. For a node of PyTorch's, it has just enough to read a formula from."""
    if isinstance(node, Node):
        return op_of(node), computing_node(node).scalars
    twin: Any = object.__new__(class_of(node))
    for name, default in _OPTIONS.items():
        if name not in twin.scalars and _saved_number(node, name) not in (default, _UNKNOWN):
            return Op(), {}
    shapes = [shape_at(node, edge) for edge in range(len(node.next_functions))]
    known = next((shape for shape in shapes if shape is not None), ())
    twin.inputs = [SimpleNamespace(shape=known if shape is None else shape) for shape in shapes]
    for name in twin.settings:
        setattr(twin, name, _setting(node, name, len(known)))
    twin.axis = getattr(twin, "dim", _UNKNOWN)
    scalars = {name: value for name in twin.scalars if (value := _saved_number(node, name)) is not _UNKNOWN}
    return twin, scalars


def _setting(node: AnyNode, name: str, ndim: int) -> object:
    if name == "dims" and (hasattr(node, "_saved_dims") or issubclass(class_of(node), Reduction)):
        dims = getattr(node, "_saved_dims", getattr(node, "_saved_dim", None))  # With none given, it is over all.
        dims = (dims,) if isinstance(dims, int) else dims or range(ndim)
        return tuple(_signed(dim) % max(1, ndim) for dim in dims)
    if name == "keepdim":
        return getattr(node, "_saved_keepdim", False)
    value = _saved_number(node, name)
    if name == "reduction":
        return _REDUCTIONS.get(value, _UNKNOWN)
    return _signed(value) if type(value) is int else value


def _saved_number(node: AnyNode, name: str) -> Any:
    if hasattr(type(node), f"_raw_saved_{name}"):  # A tensor, whose unpacking might run a hook.
        return _UNKNOWN
    value = getattr(node, f"_saved_{name}", _UNKNOWN)
    return value if value is None or isinstance(value, int | float) else _UNKNOWN


def saved_numbers(node: AnyNode) -> dict[str, int | float]:
    """The inputs of a node of PyTorch's that were Python numbers, such as the exponent of `x ** 2`."""
    kind = class_of(node)
    numbers = {name: _saved_number(node, name) for _, name, _ in kind.needed_inputs}
    return {name: value for name, value in numbers.items() if isinstance(value, int | float)}


def _signed(dim: int) -> int:
    """PyTorch gives -1 as 2 ** 64 - 1."""
    return dim - 2**64 if dim >= 2**63 else dim
