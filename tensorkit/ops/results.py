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


def _as_tensor(array: Any, metadata: Metadata) -> Tensor:
    return wrap(metadata.backend.copy_as(metadata.backend.xp.asarray(array), metadata), metadata)


class SeveralResults(Op):
    """Its rule and its `forward` each give a tuple. If it has a derivative, it defines `backward` itself."""

    saved_results: ClassVar[tuple[str, ...]] = ()  # The names under which `backward` gets the results.

    def prepare(self) -> None:
        self.backend = self.choose_backend()
        self.results: Any = self.rule(*self.inputs)
        self.is_differentiable = type(self).backward is not Op.backward
        self.differentiable = range(len(self.inputs) - len(self.scalars))
        nbytes = sum(each.nbytes for each in self.results)
        self.kernel = self.backend.guard_memory(self.with_casts(self.forward), self.inputs, nbytes)

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        return tuple(map(_as_tensor, _computed(self, inputs), self.results))

    def link(self, node: Node, result: Sequence[Tensor]) -> None:
        node.result_count = len(result)
        for index, each in enumerate(result):
            node.attach(each, index)
        for index, name in enumerate(self.saved_results):
            node.save_result(result[index], name, index)


class ValueDependent(SeveralResults):
    """The results' sizes depend on the values, as for `unique`. So the rule declares only their dtypes, with shape ()."""

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        pairs = zip(_computed(self, inputs), self.results, strict=True)
        return tuple(_as_tensor(array, declared.new(tuple(array.shape))) for array, declared in pairs)
