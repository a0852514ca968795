"""Operations that do not fit the usual pattern of one result, whose shape follows from the inputs' shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, ClassVar, cast

from ..core.graph import record
from ..core.metadata import Metadata
from ..core.op import Op, apply, conformed
from ..core.tensor import Tensor, wrap
from ..devices import CPU, META, memory_guard, meta, quiet
from ..hints import Shape

apply_several = cast(Callable[..., tuple[Tensor, ...]], apply)  # the same function, for the sake of type checkers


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
        self.kernel = self.make_kernel(self.forward, nbytes)
        if self.backend is META:
            self.kernel = lambda inputs: [META.empty(each) for each in self.results]

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        arrays = quiet().run(self.kernel, inputs)
        return tuple(map(wrap, map(conformed, arrays, self.results, repeat(inputs)), self.results))

    def run_and_record(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        results = self.run(inputs)
        node = record(self, inputs)
        node.result_count = self.float_count
        for index in range(self.float_count):
            node.attach(results[index], index)
        for index, name in enumerate(self.saved_results):
            node.save_result(results[index], name, index)
        return results


class ValueDependent(SeveralResults):
    """The results' sizes depend on the values, as for `unique`. So the rule gives their dtypes, with the shape ()."""

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        if self.backend is META:
            raise meta.shape_depends_on_values()
        arrays = quiet().run(self.kernel, inputs)
        if self.backend is CPU:  # The plan could not know how much this would be.
            memory_guard.count(sum(array.nbytes for array in arrays))
        results = [self.sized(declared, array.shape) for array, declared in zip(arrays, self.results, strict=True)]
        return tuple(map(wrap, map(conformed, arrays, results, repeat(inputs)), results))

    def sized(self, declared: Metadata, shape: Shape) -> Metadata:
        return declared.new(shape)
