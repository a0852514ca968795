"""Operations that do not fit the usual pattern of one result, whose shape follows from the inputs' shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ..core.graph import Node
from ..core.metadata import Metadata
from ..core.op import Op
from ..core.tensor import Tensor, wrap
from ..devices import quiet


def _computed(op: Op, inputs: Sequence[Any]) -> Any:
    return quiet().run(op.kernel, *[each._array if isinstance(each, Tensor) else each for each in inputs])


def _as_tensor(array: Any, metadata: Metadata, inputs: Sequence[Any]) -> Tensor:
    """As for a single result, the rule decides: an array that does not conform, or is not fresh, is copied."""
    if not metadata.shape:
        array = metadata.backend.xp.asarray(array)
    must_copy = (
        array.strides != metadata.byte_strides or array.dtype is not metadata.numpy_dtype or array.base is not None
    )
    for each in inputs:
        if isinstance(each, Tensor) and each._array is array:
            must_copy = True
    return wrap(metadata.backend.copy_as(array, metadata) if must_copy else array, metadata)


class SeveralResults(Op):
    """Its rule and its `forward` each give a tuple. Only floats have a gradient, and they must come first.

    If there are several of those, it defines `backward` itself. No array may be in the tuple twice.
    """

    saved_results: ClassVar[tuple[str, ...]] = ()  # The names under which `backward` gets the results.

    def prepare(self) -> None:
        self.backend = self.choose_backend()
        results: Any = self.rule(*self.inputs)
        self.results: tuple[Metadata, ...] = results
        self.float_count = sum(each.dtype.is_floating_point for each in self.results)
        if type(self).backward is not Op.backward:
            self.differentiable = range(len(self.inputs) - len(self.scalars))
        self.is_differentiable = bool(self.differentiable and self.float_count)
        nbytes = sum(each.nbytes for each in self.results)
        self.kernel = self.backend.guard_memory(self.with_casts(self.forward), self.inputs, nbytes)

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        pairs = zip(_computed(self, inputs), self.results, strict=True)
        return tuple([_as_tensor(array, metadata, inputs) for array, metadata in pairs])

    def link(self, node: Node, result: Sequence[Tensor]) -> None:
        node.result_count = self.float_count
        for index, each in enumerate(result[: self.float_count]):
            node.attach(each, index)
        for index, name in enumerate(self.saved_results):
            node.save_result(result[index], name, index)


class ValueDependent(SeveralResults):
    """The results' sizes depend on the values, as for `unique`. So the rule gives their dtypes, with the shape ()."""

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        pairs = zip(_computed(self, inputs), self.results, strict=True)
        return tuple([_as_tensor(array, declared.new(tuple(array.shape)), inputs) for array, declared in pairs])
