"""Autograd's errors. Each starts with the phrase that PyTorch uses, then says what happened and what to do."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from .lines import Line, describe

if TYPE_CHECKING:
    from ..declarations import BackwardCall, Node, Tensor, Version


def _lines(**labeled: Line | None) -> str:
    width = max(map(len, labeled))
    return "".join(
        f"\n  {label.replace('_', ' ').ljust(width)}  {describe(line)}" for label, line in labeled.items() if line
    )


def overwritten(node: Node, saved: Tensor, version: Version) -> RuntimeError:
    write, metadata, route = version.overwritten_by, saved._metadata, ""
    assert write is not None
    if write.tensor_id != (saved._alias_of[0] if saved._alias_of else id(saved)):
        if write.through_view:
            route = "The write came through a view. "
        elif saved._base is not None and write.tensor_id == id(saved._base):
            route = "The saved tensor is a view, and the write went to its base. "
        else:
            route = "The write came through another tensor on the same memory, such as a detach(). "
        route += "They share one version counter, so a write to any element counts.\n"
    fix = "Make a new tensor instead (y = y + 1 for y += 1), or clone() the value before one of these lines uses it."
    if not write.in_grad_mode:
        fix = (
            "no_grad() does not make a write safe. Call backward() before this update, "
            "or redo the forward pass after it."
        )
    kind = f"torch{'.cuda' * (metadata.backend.device.type == 'cuda')}.{metadata.dtype._old_name}Tensor"
    return RuntimeError(
        "one of the variables needed for gradient computation has been modified by an inplace operation: "
        f"[{kind} {list(metadata.shape)}] is at version {saved._counter.value}; "
        f"expected version {version.number} instead.\n"
        f"{node.name()} saved this value to use in its derivative, and it has since been overwritten."
        f"{_lines(saved_by=node.line, overwritten_by=write.line)}\n{route}{fix}"
    )


def second_backward(node: Node, graph: Collection[Node] = (), this_call: BackwardCall | None = None) -> RuntimeError:
    earlier, join = node.released_by, None
    fix = "Run the forward pass again, or pass retain_graph=True to the first backward() if you do need it twice."
    if earlier and this_call and (join := _joins_old_step(graph, earlier)):
        step = "an earlier iteration of the loop" if this_call.line == earlier.line else "that earlier step"
        fix = (
            f"The last of these lines uses a value from {step}, with its history still attached.\n"
            "detach() that value, or compute it afresh each time. retain_graph=True is rarely the fix."
        )
    return RuntimeError(
        "Trying to backward through the graph a second time.\n"
        f"A backward pass frees the saved values that it has used, and those of {node.name()} are gone."
        f"{_lines(saved_by=node.line, freed_by=earlier.line if earlier else None, reached_from=join)}\n{fix}"
    )


def _joins_old_step(graph: Collection[Node], earlier: BackwardCall) -> Line | None:
    """The first line, run after the earlier pass, that took an input from the graph which that pass used up."""
    joins = [
        node
        for node in graph
        if node.sequence_number > earlier.sequence_number
        and any(edge is not None and edge.node.released_by is earlier for edge in node.edges)
    ]
    return min(joins, key=lambda node: node.sequence_number).line if joins else None


def write_to_leaf(through_view: bool) -> RuntimeError:
    return RuntimeError(
        f"{'a view of ' if through_view else ''}a leaf Variable that requires grad is being used in an "
        "in-place operation.\n"
        "A leaf is where gradients are collected, so autograd cannot let a recorded step overwrite it.\n"
        "To update it, write inside `with torch.no_grad():`. To compute with it, work on a clone()."
    )


def view_older_than_history() -> RuntimeError:
    return RuntimeError(
        "a leaf Variable that requires grad is being used in an in-place operation.\n"
        "This view was taken before its base required grad, so it has no history. Take the view again."
    )


def view_cannot_follow(view: Tensor, is_being_written: bool) -> RuntimeError:
    event = (
        "is being modified inplace"
        if is_being_written
        else "its base or another view of its base has been modified inplace"
    )
    if view._creation_mode in ("no_grad", "inference"):
        return RuntimeError(
            f"A view was created in {view._creation_mode} mode and {event} with grad mode enabled.\n"
            "The view was not recorded, so it is unclear whether the write should be.\n"
            "Take the view and write to it on the same side of the `with` block, or use a clone() of the view."
        )
    subject = "This tensor"
    if edge := view._edge:
        function = getattr(edge.node, "function", None)  # A custom Function goes by its own name here.
        subject = f"Output {edge.index} of {function.__name__ if function else edge.node.name()}"
    if view._creation_mode == "multi_output":
        return RuntimeError(
            f"{subject} is a view and {event}. It comes from a function that returns multiple views.\n"
            "The pieces from split(), chunk(), unbind() and a for loop share one node, which a write cannot rewrite.\n"
            "Take the piece by indexing (x[0], x[:2]), or clone() it, or compute a new tensor instead of writing."
        )
    return RuntimeError(
        f"{subject} is a view and {event}. This view was created inside a custom Function.\n"
        "Rebuilding its history would skip your backward(). Return a clone() from forward()."
    )


def nothing_requires_grad(index: int) -> RuntimeError:
    return RuntimeError(
        f"element {index} of tensors does not require grad and does not have a grad_fn\n"
        "Nothing was recorded on the way to this tensor. Either no input has requires_grad=True, "
        "or the graph was cut:\n"
        "by no_grad(), detach(), item(), numpy(), tensor(...) around a tensor, or an integer result such as argmax().\n"
        "If it is itself a gradient, it needs create_graph=True, and must not be a constant."
    )


def not_floating(opening: str, tensor: Tensor) -> RuntimeError:
    return RuntimeError(
        f"{opening} dtype can require gradients\n"
        f"This one is {tensor.dtype._name}, which has no derivatives. Write 1.0 for 1, or convert it with .float()."
    )


def needs_a_seed(shape: Sequence[int]) -> RuntimeError:
    return RuntimeError(
        "grad can be implicitly created only for scalar outputs\n"
        f"A backward pass starts from one number, and this tensor has shape {list(shape)}.\n"
        "Reduce it first, as in y.sum().backward(), or give a weight for each element: y.backward(ones_like(y))."
    )


def invalid_gradient(node: Node, index: int, got: Sequence[int], expected: Sequence[int]) -> RuntimeError:
    return RuntimeError(
        f"Function {node.name()} returned an invalid gradient at index {index} - "
        f"got {list(got)} but expected shape compatible with {list(expected)}\n"
        f"Each gradient must have the shape that its input had.{_lines(forward=node.line)}"
    )


def nan_gradient(node: Node, index: int) -> RuntimeError:
    return RuntimeError(
        f"Function '{node.name()}' returned nan values in its {index}th output.\n"
        f"This is the first derivative in the backward pass to give nan.{_lines(forward=node.line)}\n"
        "Look for 0/0, 0*inf, or the root or log of a number that is not positive, "
        "even in a branch that where() discards."
    )
