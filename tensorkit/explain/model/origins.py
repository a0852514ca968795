"""Going back through the operations, to where a size, a dtype or a device came from."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .axes.factors import Dim, Factor
from .axes.names import input_axis_name
from .facts import Step, TensorFacts


def located(step: Step) -> str:
    """Such as "conv2 (Cell In[3], line 7)". For a built-in layer, the line that matters is the one that calls it."""
    line = (step.call.parent and step.call.line) if step.call.is_layer else step.line
    return f"{step.label} ({line.place})" if line else step.label


class Origins:
    """Each answer is some words. `named` collects the operations that they speak of."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.named: list[Step] = []

    def of_tensor(self, tensor: TensorFacts) -> str:
        if tensor.maker:
            self.named.append(tensor.maker)
            return located(tensor.maker)
        if tensor.name == tensor.role:
            return f"the {tensor.role}"
        return f"the {tensor.role} {tensor.name}" if tensor.name else "a tensor that no recorded operation made"

    def of_dtype(self, tensor: TensorFacts) -> str:
        return self.of_tensor(_earliest(tensor, lambda each: each.dtype == tensor.dtype))

    def of_device(self, tensor: TensorFacts) -> str:
        return self.of_tensor(_earliest(tensor, lambda each: each.device == tensor.device))

    def of_size(self, tensor: TensorFacts, at: int) -> str:
        """The rest of a sentence that begins with the size."""
        dim = tensor.dims[at]
        first = _earliest(tensor, lambda each: any(_is_same(other, dim) for other in each.dims)) if dim else tensor
        if len(dim) > 1:
            parts = ", ".join(f"{factor.size} from {self._of_factor(factor)}" for factor in dim)
            product = " × ".join(str(factor.size) for factor in dim)
            return f"is {product}, merged by {self.of_tensor(first)}: {parts}"
        if first.maker:
            return f"comes from {self.of_tensor(first)}"
        place = at % len(tensor.dims) if first is tensor else [_is_same(each, dim) for each in first.dims].index(True)
        return f"is axis {place} of {self.of_tensor(first)}"

    def _of_factor(self, factor: Factor) -> str:
        axis = factor.axis
        if axis.step is not None:
            self.named.append(self.steps[axis.step])
            source = self.steps[axis.step].label
        elif axis.inputs:
            source = input_axis_name(axis.inputs[0], {})
        else:
            source = axis.meaning or "a tensor that no recorded operation made"
        return source if factor.is_whole else f"splitting the {axis.size} of {source}"


def _is_same(earlier: Dim, later: Dim) -> bool:
    """The later one may have been lined up with more of the inputs' axes since."""
    return list(map(_as_first_made, earlier)) == list(map(_as_first_made, later))


def _as_first_made(factor: Factor) -> Factor:
    return factor._replace(axis=replace(factor.axis, inputs=factor.axis.inputs[:1]))


def _earliest(tensor: TensorFacts, has_it_too: Callable[[TensorFacts], bool]) -> TensorFacts:
    while tensor.maker and (earlier := next(filter(has_it_too, tensor.maker.inputs), None)):
        tensor = earlier
    return tensor
