"""What every derivative here starts from: one recorded call of the function, which gradients can be sent back through.

A transform differentiates with respect to stand-ins for its arguments. So it needs no `requires_grad` from the caller,
and writes no `.grad`. Its results keep their history only if that leads to something outside, such as a model's
weight or the stand-in of an enclosing transform. That is how transforms nest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..autograd import gradients
from ..autograd.grad_mode import inference_mode, is_grad_enabled
from ..core.backward import oldest_first
from ..core.graph import AccumulateGrad, Node, edge_to
from ..core.tensor import Tensor
from ..ops.creation.factories import zeros_like
from . import trees


class Recording:
    def __init__(self, name: str, func: Callable[..., Any], arguments: tuple[Any, ...], has_aux: bool) -> None:
        self.name, self.is_connected = name, is_grad_enabled()
        with inference_mode(False):  # This turns recording on, whatever the caller's mode.
            self.inputs = [self._stand_in(each) for each in trees.leaves(arguments)]
            self.output, self.aux = func(*trees.rebuilt(arguments, self.inputs)), None
        if has_aux:
            if not (isinstance(self.output, tuple) and len(self.output) == 2):
                raise RuntimeError(f"{name}: output of function f should be a tuple: (output, aux) if has_aux is True")
            self.output, self.aux = self.output
        self.outputs = trees.leaves(self.output)
        if not self.outputs:
            raise RuntimeError(f"{name}: Expected f to be a function that has non-empty output")
        for each in self.outputs:
            if not isinstance(each, Tensor):
                raise RuntimeError(f"{name}: Expected f to return only Tensors, got {type(each)}")
        self.leads_outside = self.is_connected and any(self._lead_outside(self.outputs))

    def _stand_in(self, value: Any) -> Tensor:
        if not isinstance(value, Tensor):
            raise ValueError(f"{self.name}: Thing passed to transform API must be Tensor, got {type(value)}")
        if self.is_connected and value.requires_grad:
            return value.view_as(value)
        return (value.clone() if value.is_inference() else value).detach().requires_grad_()

    def _lead_outside(self, values: Sequence[Any]) -> list[bool]:
        """For each value, whether its history reaches a leaf that is not one of our stand-ins."""
        edges, own = [edge_to(each) for each in values], set(map(id, self.inputs))
        nodes = oldest_first([edge for edge in edges if edge])
        outside: set[Node] = {
            each for each in nodes if isinstance(each, AccumulateGrad) and id(each.variable) not in own
        }
        for node in nodes:
            if any(edge and edge.node in outside for edge in node.edges):
                outside.add(node)
        return [edge is not None and edge.node in outside for edge in edges]

    def released(self, tree: Any) -> Any:
        """Results as the caller gets them: without any history that matters only to this transform."""
        values = trees.leaves(tree)
        kept = self._lead_outside(values) if is_grad_enabled() else [False] * len(values)
        return trees.rebuilt(
            tree,
            [
                each.detach() if isinstance(each, Tensor) and each.requires_grad and not keep else each
                for each, keep in zip(values, kept, strict=True)
            ],
        )

    def pull_back(
        self, outputs: Sequence[Tensor], cotangents: Sequence[Tensor], retain_graph: bool = True
    ) -> list[Tensor]:
        """The gradient of each input, given those of some outputs. It is zero for an input that they do not use."""
        pairs = [pair for pair in zip(outputs, cotangents, strict=True) if pair[0].requires_grad]
        if not pairs:
            return [zeros_like(each) for each in self.inputs]
        roots, seeds = zip(*pairs, strict=True)
        create_graph = is_grad_enabled() and (self.leads_outside or any(each.requires_grad for each in seeds))
        found = gradients.grad(roots, self.inputs, seeds, retain_graph or create_graph, create_graph, allow_unused=True)
        return [zeros_like(input) if each is None else each for each, input in zip(found, self.inputs, strict=True)]
