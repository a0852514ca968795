"""Operations that do not fit the usual pattern of one result, whose shape follows from the inputs' shapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any, ClassVar, cast

from ..core.graph import record
from ..core.metadata import Metadata
from ..core.op import Op, Plan, apply, match_rule
from ..core.tensor import Tensor, wrap
from ..devices import CPU, META, memory_guard, meta, quiet
from ..hints import Shape

apply_several = cast(Callable[..., tuple[Tensor, ...]], apply)  # the same function, for the sake of type checkers


class SeveralResultsPlan(Plan):
    op: SeveralResults

    def prepare(self) -> None:
        results = self.results = self.op.results
        self.kernel = self.kernel_for(self.op.forward, sum(each.nbytes for each in results))
        if self.op.backend is META:
            self.kernel = lambda inputs: [META.empty(each) for each in results]

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        arrays = quiet().run(self.kernel, inputs)
        return tuple(map(wrap, map(match_rule, arrays, self.results, repeat(inputs)), self.results))

    def run_and_record(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        results = self.run(inputs)
        node = record(self, inputs)
        node.result_count = self.op.float_count
        for index in range(node.result_count):
            node.attach(results[index], index)
        for index, name in enumerate(self.op.saved_results):
            node.save_result(results[index], name, index)
        return results


class SeveralResults(Op):
    """Its rule and its `forward` each give a tuple. Only floats have a gradient, and they must come first.

    If there are several of those, it defines `backward` itself. No array may be in the tuple twice.
    """

    saved_results: ClassVar[tuple[str, ...]] = ()  # The names under which `backward` gets the results.
    plan_class = SeveralResultsPlan

    def prepare(self) -> None:
        self.backend = self.choose_backend()
        results: Any = self.rule(*self.inputs)
        self.results: tuple[Metadata, ...] = results
        self.result = self.results[0]
        self.float_count = sum(each.dtype.is_floating_point for each in self.results)
        if type(self).backward is not Op.backward:
            self.differentiable = range(len(self.inputs) - len(self.scalars))
        self.is_differentiable = bool(self.differentiable and self.float_count)


class ValueDependentPlan(SeveralResultsPlan):
    op: ValueDependent

    def run(self, inputs: Sequence[Any]) -> tuple[Tensor, ...]:
        if self.op.backend is META:
            raise meta.shape_depends_on_values()
        arrays = quiet().run(self.kernel, inputs)
        if self.op.backend is CPU:  # The plan could not know how much this would be.
            memory_guard.count(sum(array.nbytes for array in arrays))
        results = [self.op.sized(declared, array.shape) for array, declared in zip(arrays, self.results, strict=True)]
        return tuple(map(wrap, map(match_rule, arrays, results, repeat(inputs)), results))


class ValueDependent(SeveralResults):
    """The results' sizes depend on the values, as for `unique`. So the rule gives their dtypes, with the shape ()."""

    plan_class = ValueDependentPlan

    def sized(self, declared: Metadata, shape: Shape) -> Metadata:
        return declared.new(shape)
