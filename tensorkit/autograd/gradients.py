"""The two ways to ask for gradients: `backward` adds them into `.grad`, and `grad` returns them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ..boundary import public
from ..core.backward import BackwardPass, oldest_first
from ..core.basic_ops import Full
from ..core.graph import AccumulateGrad, Edge, Gradients, Node, edge_to, requires_grad
from ..core.op import apply
from ..core.tensor import Tensor
from ..devices.backend import on_two_devices
from ..errors import autograd_errors
from ..errors.lines import warn
from .grad_mode import set_grad_enabled

Tensors: TypeAlias = "Tensor | Iterable[Tensor]"
Seeds: TypeAlias = "Tensor | Iterable[Tensor | None] | None"


class PartialPass(BackwardPass):
    """Goes only as far as the `targets`."""

    captured: dict[Node, Gradients] | None = None  # If set, it gets the targets' gradients, and no `.grad` does.

    def __init__(self, roots: Sequence[Edge], targets: Sequence[Edge], retain_graph: bool, create_graph: bool) -> None:
        super().__init__(retain_graph, create_graph)
        self.targets = {edge.node for edge in targets}
        self.useful = set(self.targets)
        for node in oldest_first(roots):
            if any(self.useful_edges(node)):
                self.useful.add(node)

    def useful_edges(self, node: Node) -> list[bool]:
        return [edge is not None and edge.node in self.useful for edge in node.edges]

    def run_node(self, node: Node, grads: Gradients, wanted: Sequence[object] = ()) -> Gradients:
        if node not in self.useful:
            return []
        wanted = self.useful_edges(node)
        if self.captured is not None and node in self.targets:
            self.captured[node] = grads  # Hooks write their replacements into this very list.
            if not any(wanted):
                if hooks := node.variable._hooks if type(node) is AccumulateGrad else node.tensor_hooks:
                    hooks.call(grads)
                return []
        return super().run_node(node, grads, wanted)


@public
def backward(
    tensors: Tensors,
    grad_tensors: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    grad_variables: Seeds = None,
    inputs: Tensors | None = None,
) -> None:
    """Add the gradient of `tensors` into the `.grad` of every leaf, or only of `inputs`.

    >>> w = tensor(3.0, requires_grad=True)
    >>> autograd.backward([w * w, w * 10])
    >>> w.grad
    tensor(16.)
    """
    if grad_variables is not None:
        warn("`grad_variables` is deprecated. Use `grad_tensors` instead.", FutureWarning)
        if grad_tensors is not None:
            raise RuntimeError("`grad_tensors` and `grad_variables` are one argument under two names. Give only one.")
        grad_tensors = grad_variables
    _backward(as_tuple(tensors, "tensors"), grad_tensors, retain_graph, create_graph, inputs)


@public
def backward_method(
    self: Tensor,
    gradient: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensors | None = None,
) -> None:
    """Add this tensor's gradient into the `.grad` of every leaf that it was computed from.

    >>> w = tensor([1.0, 2.0], requires_grad=True)
    >>> (w * w).sum().backward()
    >>> w.grad
    tensor([2., 4.])
    """
    _backward((self,), gradient, retain_graph, create_graph, inputs)


def _backward(
    outputs: tuple[Tensor, ...], given: Seeds, retain_graph: bool | None, create_graph: bool, inputs: Tensors | None
) -> None:
    seeds, roots = _seeds(outputs, given), _roots(outputs)
    targets = [] if inputs is None else _targets(chosen := as_tuple(inputs, "inputs"))
    if inputs is not None:
        for each in chosen:
            each.retain_grad()
    if create_graph:
        warn(
            "Using backward() with create_graph=True will create a reference cycle between a leaf and its .grad. "
            "Prefer autograd.grad(), or set .grad to None afterward.",
            once=True,
        )
    modes = bool(create_graph if retain_graph is None else retain_graph), bool(create_graph)
    (PartialPass(roots, targets, *modes) if targets else BackwardPass(*modes)).run(roots, seeds)


@public
def grad(
    outputs: Tensors,
    inputs: Tensors,
    grad_outputs: Seeds = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    is_grads_batched: bool = False,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """The gradient of `outputs` with respect to each of `inputs`, as a tuple. No leaf's `.grad` changes.

    >>> x = tensor(2.0, requires_grad=True)
    >>> (derivative,) = autograd.grad(x**3, x, create_graph=True)
    >>> derivative.item(), autograd.grad(derivative, x)
    (12.0, (tensor(12.),))
    """
    if not only_inputs:
        warn("only_inputs argument is deprecated and is ignored now. To fill `.grad`, use backward().", FutureWarning)
    if materialize_grads and allow_unused is False:
        raise ValueError("Expected allow_unused to be True or not passed when materialize_grads=True")
    outputs, inputs = as_tuple(outputs, "outputs"), as_tuple(inputs, "inputs")
    retain_graph = bool(create_graph if retain_graph is None else retain_graph)
    compute = _batched_gradients if is_grads_batched else _gradients
    results = compute(outputs, inputs, grad_outputs, retain_graph, bool(create_graph))
    for index, input in enumerate(inputs):
        if results[index] is None and materialize_grads:
            results[index] = input.new_zeros(input.shape, requires_grad=create_graph)
        elif results[index] is None and not allow_unused:
            raise RuntimeError(
                f"The differentiated Tensor at index {index} appears to not have been used in the graph.\n"
                "No recorded path leads from it to the outputs. "
                "Pass allow_unused=True to get None for it, or materialize_grads=True to get zeros."
            )
    return tuple(results)


def _gradients(
    outputs: tuple[Tensor, ...], inputs: tuple[Tensor, ...], given: Seeds, retain_graph: bool, create_graph: bool
) -> Gradients:
    seeds, roots, targets = _seeds(outputs, given), _roots(outputs), _targets(inputs)
    partial = PartialPass(roots, targets, retain_graph, create_graph)
    captured = partial.captured = {}
    partial.run(roots, seeds)
    return [captured[edge.node][edge.index] if edge.node in captured else None for edge in targets]


def _batched_gradients(
    outputs: tuple[Tensor, ...], inputs: tuple[Tensor, ...], given: Seeds, retain_graph: bool, create_graph: bool
) -> Gradients:
    """One backward pass for each row of the seeds."""
    seeds = as_tuple(given, "gradients", allow_none=True)
    counts = {len(each) if each is not None and each.ndim else 0 for each in seeds}
    if len(counts) != 1 or not (count := counts.pop()):
        raise ValueError("With is_grads_batched=True, each output needs a batch of grad_outputs, all of one length")
    passes = [
        _gradients(outputs, inputs, [each[row] for each in seeds], retain_graph or row < count - 1, create_graph)
        for row in range(count)
    ]
    with set_grad_enabled(create_graph):
        return [None if rows[0] is None else _stacked(rows) for rows in zip(*passes, strict=True)]


def _stacked(rows: Sequence[Tensor]) -> Tensor:
    """`stack` is in ops/, which builds on this package."""
    whole = rows[0].new_empty(len(rows), *rows[0].shape)
    for index, row in enumerate(rows):
        whole[index] = row
    return whole


def as_tuple(given: Any, name: str, allow_none: bool = False) -> tuple[Any, ...]:
    """Read an argument that is one tensor or several."""
    if isinstance(given, Tensor):
        return (given,)
    given = given.values() if isinstance(given, Mapping) else given
    items = tuple(given) if isinstance(given, Iterable) else (given,)
    for item in items:
        if not isinstance(item, Tensor) and not (allow_none and item is None):
            allowed = "either Tensors or None" if allow_none else "Tensors only"
            raise TypeError(f"{name} can be {allowed}, but got {type(item).__name__}")
    return items


def _roots(outputs: tuple[Tensor, ...]) -> list[Edge]:
    edges = [edge_to(each) for each in outputs]
    if None in edges:
        raise autograd_errors.nothing_requires_grad(edges.index(None))
    return [edge for edge in edges if edge]


def _targets(inputs: tuple[Tensor, ...]) -> list[Edge]:
    edges = [edge_to(each) for each in inputs]
    if not edges:
        raise RuntimeError("`inputs` argument cannot be empty: name the tensors whose gradients you want")
    if None in edges:
        raise RuntimeError(
            f"One of the differentiated Tensors does not require grad: input {edges.index(None)}.\n"
            "Call requires_grad_() on it before the forward pass."
        )
    return [edge for edge in edges if edge]


def _seeds(outputs: tuple[Tensor, ...], given: Seeds) -> list[Tensor | None]:
    """The gradient that each output starts with: the one given, or 1 for a single number."""
    seeds = [None] * len(outputs) if given is None else list(as_tuple(given, "gradients", allow_none=True))
    if len(seeds) != len(outputs):
        raise RuntimeError(f"got {len(outputs)} tensors and {len(seeds)} gradients; give one gradient for each")
    for index, (output, seed) in enumerate(zip(outputs, seeds, strict=True)):
        if seed is None and output._metadata.numel != 1 and requires_grad(output):
            raise autograd_errors.needs_a_seed(output.shape)
        if seed is not None and seed.shape != output.shape:
            raise RuntimeError(
                f"Mismatch in shape: grad_output[{index}] has a shape of {seed.shape} "
                f"and output[{index}] has a shape of {output.shape}.\nIt needs one weight for each element."
            )
        if seed is not None and seed._backend is not output._backend:
            raise on_two_devices([output._metadata, seed._metadata])
        seeds[index] = apply(Full(output._metadata.preserved), 1) if seed is None else seed.to(output.dtype)
    return seeds
