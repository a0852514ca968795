"""An operation is a rule, a computation and a derivative. `apply` is the one path that runs them.

    class MmBackward0(Op):
        def rule(self, input, other):             # on metadata: what will the result be like, or what is wrong?
            return input.new((input.shape[0], other.shape[1]))

        def forward(self, xp, input, other):      # on arrays; `xp` is NumPy or CuPy
            return input @ other

        def grad_input(self, grad, other):        # on tensors, so that it can be differentiated in turn
            return grad @ other.t()

        def grad_other(self, grad, input):
            return input.t() @ grad

Each differentiable input has a `grad_` method, whose parameters say what must be saved: inputs by name, or `result`.
So `other` is saved only if `input` needs a gradient. The class has the name that PyTorch shows in `grad_fn`.

For small tensors the rule takes longer than the arithmetic. But its answer is the same whenever the inputs'
metadata is, so a `Plan` remembers it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias, dataclass_transform

from ..devices import Backend, quiet
from ..devices.operands import cast_between, shared_backend
from ..hints import Array, Cast, Namespace, Shape
from ..planning.cache import PlanCache
from ..planning.definitions import Definition
from . import grad_mode
from .dtypes import dtype
from .grad_mode import state
from .graph import Gradients, record, requires_grad
from .metadata import Metadata, describe_number
from .tensor import Tensor, blank

Kernel: TypeAlias = Callable[[Sequence[Any]], Array]

plans = PlanCache()
_array_of = operator.attrgetter("_array")


def apply(op: Op, *inputs: Any) -> Tensor:
    """Run an operation on tensors and numbers: find its plan, compute, and record."""
    needs_grad = False
    try:
        branch = plans.tree[op]  # Dictionaries within dictionaries, one level for each input.
        for each in inputs:
            if isinstance(each, Tensor):
                branch = branch[each._metadata]
                own = each._requires_grad  # A view may have None, and then its base decides.
                if own or (own is None and each._base._requires_grad):
                    needs_grad = True
            else:
                branch = branch[type(each)]
        plan = branch[None]
    except KeyError:
        plan = None
    if plan is None:  # This is the first call of its kind.
        plan, needs_grad = plan_for(op, *map(key_for, inputs)), requires_grad(*inputs)
    is_recorded = needs_grad and plan.is_differentiable and state.grad_enabled
    result: Tensor = plan.run_and_record(inputs) if is_recorded else plan.run(inputs)
    return result


def key_for(input: object) -> Metadata | type:
    """All that a plan may know of an input."""
    return input._metadata if isinstance(input, Tensor) else type(input)


def plan_for(op: Op, *keys: Any) -> Plan:
    """Run the rule on a copy of the operation, which from then on knows its inputs' metadata and its result's."""
    plan: Plan | None = plans.find((op, *keys))
    if plan is None:
        copy = object.__new__(type(op))
        for name in op.settings:
            setattr(copy, name, getattr(op, name))
        copy.inputs = tuple([describe_number(each) if isinstance(each, type) else each for each in keys])
        copy.prepare()
        plans.add((op, *keys), plan := copy.plan_class(copy))
    return plan


class Plan:
    """How to run one kind of call. Views and writes have subclasses of their own."""

    def __init__(self, op: Op) -> None:
        # What every call reads is copied here. Python reads one class's attributes much faster than those of hundreds.
        self.op, self.result, self.is_differentiable = op, op.result, op.is_differentiable
        self.differentiable, self.scalar_positions = op.differentiable, op.scalar_positions
        self.needed_inputs, self.needs_result = op.needed_inputs, op.needs_result
        self.matches_rule = False  # Whether `forward` is known to give just what the rule says.
        self.prepare()

    def prepare(self) -> None:
        kernel, asarray = self.kernel_for(self.op.forward, self.result.nbytes), self.op.backend.xp.asarray
        self.kernel: Kernel = kernel if self.result.ndim else lambda inputs: asarray(kernel(inputs))

    def kernel_for(self, forward: Callable[..., Array], nbytes: int) -> Kernel:
        """`forward` as a function of the inputs."""
        op = self.op
        unwrappers = [unwrapper_for(input, op.cast_for(position)) for position, input in enumerate(op.inputs)]
        return op.backend.guard_memory(make_kernel(forward, op.backend.xp, unwrappers), op.inputs, nbytes)

    def run(self, inputs: Sequence[Any]) -> Any:
        array = quiet().run(self.kernel, inputs)  # That is `kernel(inputs)`, with NumPy's warnings off.
        if not self.matches_rule:
            given, array = array, match_rule(array, self.result, inputs)
            self.matches_rule = array is given and self.op.is_predictable
        result = blank(Tensor)  # This is `wrap`, written out because every operation passes here.
        result._array, result._metadata = array, self.result
        if grad_mode.inference_was_used and state.inference:
            result._counter.is_inference = True
        return result

    def run_and_record(self, inputs: Sequence[Any]) -> Any:
        result = self.run(inputs)
        node = record(self, inputs)
        node.attach(result)
        if self.needs_result:
            node.save_result(result)
        return result


def match_rule(array: Array, metadata: Metadata, inputs: Sequence[Any]) -> Array:
    """The rule decides. An array of another dtype or other strides is copied, and so is one that shares memory."""
    if not metadata.shape:
        array = metadata.backend.xp.asarray(array)  # NumPy gives a scalar in place of a 0-d array.
    if array.strides != metadata.byte_strides or array.dtype is not metadata.numpy_dtype or array.base is not None:
        return metadata.backend.copy_as(array, metadata)
    for each in inputs:
        if isinstance(each, Tensor) and each._array is array:
            return metadata.backend.copy_as(array, metadata)
    return array


def unwrapper_for(input: Metadata, cast: Cast | None) -> Callable[[Any], Any]:
    """A function from an input to what `forward` gets for it."""
    if input.is_number:
        return cast or (lambda number: number)
    return (lambda tensor: cast(tensor._array)) if cast else _array_of


def make_kernel(forward: Callable[..., Array], xp: Namespace, unwrappers: list[Callable[[Any], Any]]) -> Kernel:
    """Call `forward` on the inputs' arrays. The last line would do for all, but is slow beside small arithmetic."""
    match unwrappers:
        case [first] if first is _array_of:
            return lambda inputs: forward(xp, inputs[0]._array)
        case [first, second] if first is second is _array_of:
            return lambda inputs: forward(xp, inputs[0]._array, inputs[1]._array)
        case [first, second] if first is _array_of:
            return lambda inputs: forward(xp, inputs[0]._array, second(inputs[1]))
        case [first]:
            return lambda inputs: forward(xp, first(inputs[0]))
        case [first, second]:
            return lambda inputs: forward(xp, first(inputs[0]), second(inputs[1]))
        case [first, second, third]:
            return lambda inputs: forward(xp, first(inputs[0]), second(inputs[1]), third(inputs[2]))
    return lambda inputs: forward(xp, *map(operator.call, unwrappers, inputs))


@dataclass_transform()
class Op(Definition):
    """Annotated attributes of a subclass, such as `dim: int`, are its settings: the arguments of its constructor.

    Each new setting needs a new plan. So a number that varies, like the `alpha` of `add`, is no setting but a scalar:
    one of the last inputs, named in `scalars`. The rule sees only whether it is a bool, an int or a float.
    """

    ufunc: ClassVar[str] = ""  # A function of `xp` that can write the same result straight into existing memory.
    is_predictable = False  # No value can change what kind of array `forward` gives, so checking the first will do.
    plan_class = Plan

    # Known once it is planned
    inputs: tuple[Metadata, ...]
    backend: Backend
    result: Metadata

    # What a subclass defines

    def rule(self, *args: Any, **kwargs: Any) -> Metadata:
        raise NotImplementedError

    def forward(self, *args: Any, **kwargs: Any) -> Array:
        raise NotImplementedError

    def compute_dtype(self) -> dtype | None:
        """The dtype that the tensors are converted to before `forward` sees them. None leaves each as it is."""
        return None

    # Planning

    def prepare(self) -> None:
        self.backend = self.choose_backend()
        self.result = self.rule(*self.inputs)
        self.is_differentiable = bool(self.differentiable) and self.result.dtype.is_floating_point

    def choose_backend(self) -> Backend:
        return shared_backend(self.inputs)

    def cast_for(self, position: int) -> Cast | None:
        input = self.inputs[position]
        return None if input.is_number else cast_between(input.dtype, self.compute_dtype() or input.dtype)

    @property
    def input_shape(self) -> Shape:
        """The first input's shape, which a derivative can use without saving the input."""
        return self.inputs[0].shape

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        grad = grads[0]
        results: Gradients = []
        for formula, needs in self.derivatives:
            if grad is None or not wanted[len(results)]:
                results.append(None)
            elif not needs:
                results.append(formula(self, grad))
            elif len(needs) == 1:  # A plain call is quicker than one with a star.
                results.append(formula(self, grad, values[needs[0]]))
            else:
                results.append(formula(self, grad, *map(values.get, needs)))
        return results
