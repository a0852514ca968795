"""An operation is a rule, a computation and a derivative. `apply` is the one path that runs them.

    class MmBackward0(Op):
        def rule(self, input, other):             # on metadata: what will the result be like, or what is wrong?
            return input.new((input.shape[0], other.shape[1]))

        def forward(self, xp, input, other):      # on arrays; `xp` is NumPy or CuPy
            return input @ other

        def grad_input(self, grad, other):        # on tensors, so that it can be differentiated in turn
            return grad @ other.t()

Each differentiable input has a `grad_` method, whose parameters say what must be saved: inputs by name, or `result`.
So `other` is saved only if `input` needs a gradient. The class has the name that PyTorch shows in `grad_fn`.

For small tensors the rule takes longer than the arithmetic. But its answer is the same whenever the inputs'
metadata is, so `plan` remembers it.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, dataclass_transform

from ..devices import CPU, Backend, on_two_devices, quiet
from ..hints import Array, Shape
from .dtypes import dtype
from .grad_mode import state
from .graph import Gradients, Node, record
from .metadata import Metadata, describe_number
from .tensor import Tensor, blank

Cast: TypeAlias = Callable[[Any], Array]

_array_of = operator.attrgetter("_array")
_long_plans = itertools.count(1)


def apply(op: Op, *inputs: Any) -> Tensor:
    """Run an operation on tensors and numbers: find its plan, compute, and record."""
    signature: list[Any] = [op]
    needs_grad = False
    for each in inputs:
        if isinstance(each, Tensor):
            signature.append(each._metadata)
            if each._requires_grad or ((base := each._base) is not None and base._requires_grad):
                needs_grad = True
        else:
            signature.append(type(each))
    planned = plan(*signature)
    result: Tensor = planned.run(inputs)
    if needs_grad and planned.is_differentiable and state.grad_enabled:
        planned.link(record(planned, inputs), result)
    return result


@functools.lru_cache(maxsize=4096)
def plan(op: Op, *inputs: Any) -> Op:
    """A copy of the operation that knows its inputs' metadata, its result's, and how to compute one from the other."""
    if len(inputs) > 100 and next(_long_plans) % 32 == 0:
        plan.cache_clear()  # Stacking an ever longer list would otherwise fill the cache with ever larger plans.
    planned = object.__new__(type(op))
    for name in op.settings:
        setattr(planned, name, getattr(op, name))
    planned.inputs = tuple([describe_number(each) if isinstance(each, type) else each for each in inputs])
    planned.prepare()
    return planned


def conformed(array: Array, metadata: Metadata, inputs: Sequence[Any]) -> Array:
    """The rule decides. An array of another dtype or other strides is copied, and so is one that shares memory."""
    if not metadata.shape:
        array = metadata.backend.xp.asarray(array)  # NumPy gives a scalar in place of a 0-d array.
    if array.strides != metadata.byte_strides or array.dtype is not metadata.numpy_dtype or array.base is not None:
        return metadata.backend.copy_as(array, metadata)
    for each in inputs:
        if isinstance(each, Tensor) and each._array is array:
            return metadata.backend.copy_as(array, metadata)
    return array


def cast_between(given: dtype, wanted: dtype) -> Cast | None:
    """16-bit floats are computed in float32, and rounded once, at the end."""
    if wanted._is_half:
        return lambda array: array.astype(wanted._numpy, copy=False).astype("float32")
    return None if given is wanted else lambda array: array.astype(wanted._numpy)


def _parameters(method: Callable[..., Any]) -> tuple[str, ...]:
    """A method's parameters after the first two, which are `self` and either `xp` or `grad`."""
    return method.__code__.co_varnames[2 : method.__code__.co_argcount]


@dataclass_transform()
class Op:
    """Annotated attributes of a subclass, such as `dim: int`, are its settings: the arguments of its constructor.

    Each new setting needs a new plan. So a number that varies, like the `alpha` of `add`, is no setting but a scalar:
    one of the last inputs, named in `scalars`. The rule sees only whether it is a bool, an int or a float.
    """

    scalars: ClassVar[tuple[str, ...]] = ()
    ufunc: ClassVar[str] = ""  # A function of `xp` that can write the same result straight into existing memory.
    is_predictable = False  # No value can change what kind of array `forward` gives, so checking the first will do.
    node_name: ClassVar[str] = ""  # PyTorch's name for its node, which by default is that of the class.

    # Read from the subclass's definition
    settings: ClassVar[tuple[str, ...]] = ()
    input_names: ClassVar[tuple[str, ...]] = ()
    derivatives: ClassVar[tuple[tuple[Callable[..., Any], tuple[str, ...]], ...]] = ()  # A formula and what it needs.
    differentiable: Sequence[int] = ()  # The positions of the inputs that get an edge.
    needed_inputs: Sequence[tuple[int, str, int]] = ()  # For which edge, under which name, from which position.
    needs_result = False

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
        self.kernel = self.make_kernel(self.forward, self.result.nbytes)
        self.conforms = False  # Whether `forward` is known to give just what the rule says.

    def choose_backend(self) -> Backend:
        tensors = [each for each in self.inputs if not each.is_number]
        if len({each.backend for each in tensors}) > 1:
            raise on_two_devices(tensors)
        return tensors[0].backend if tensors else CPU

    def cast_for(self, position: int) -> Cast | None:
        input = self.inputs[position]
        return None if input.is_number else cast_between(input.dtype, self.compute_dtype() or input.dtype)

    def reader_for(self, position: int) -> Callable[[Any], Any]:
        """A function from an input to what `forward` gets for it."""
        cast = self.cast_for(position)
        if self.inputs[position].is_number:
            return cast or (lambda number: number)
        return (lambda tensor: cast(tensor._array)) if cast else _array_of

    def make_kernel(self, forward: Callable[..., Array], nbytes: int) -> Callable[[Sequence[Any]], Array]:
        """`forward` as a function of the inputs."""
        xp, readers = self.backend.xp, [self.reader_for(position) for position in range(len(self.inputs))]
        kernel: Callable[[Sequence[Any]], Array]
        if readers == [_array_of]:  # Most calls take one or two tensors as they are, and a loop would slow those down.
            kernel = lambda inputs: forward(xp, inputs[0]._array)
        elif readers == [_array_of, _array_of]:
            kernel = lambda inputs: forward(xp, inputs[0]._array, inputs[1]._array)
        elif len(readers) == 2:
            kernel = lambda inputs: forward(xp, readers[0](inputs[0]), readers[1](inputs[1]))
        else:
            kernel = lambda inputs: forward(xp, *map(operator.call, readers, inputs))
        return self.backend.guard_memory(kernel, self.inputs, nbytes)

    @property
    def input_shape(self) -> Shape:
        """The first input's shape, which a derivative can use without saving the input."""
        return self.inputs[0].shape

    # Running

    def run(self, inputs: Sequence[Any]) -> Any:
        array = quiet().run(self.kernel, inputs)
        if not self.conforms:
            given, array = array, conformed(array, self.result, inputs)
            self.conforms = array is given and self.is_predictable
        result = blank(Tensor)  # This is `wrap`, written out because every operation passes here.
        result._array, result._metadata = array, self.result
        if state.inference:
            result._counter.is_inference = True
        return result

    def link(self, node: Node, result: Any) -> None:
        node.attach(result)
        if self.needs_result:
            node.save_result(result)

    def backward(self, grads: Gradients, wanted: Sequence[object], values: Mapping[str, Any]) -> Gradients:
        grad = grads[0]
        results: Gradients = []
        for formula, needs in self.derivatives:
            if grad is None or not wanted[len(results)]:
                results.append(None)
            elif len(needs) == 1:  # The commonest case, and a plain call is quicker.
                results.append(formula(self, grad, values[needs[0]]))
            else:
                results.append(formula(self, grad, *map(values.get, needs)) if needs else formula(self, grad))
        return results

    # Reading a subclass's definition. This part is only Python's machinery, and you can skip it.

    def __init_subclass__(cls) -> None:
        cls.settings += tuple(
            name for name, hint in inspect.get_annotations(cls).items() if "ClassVar" not in str(hint)
        )
        named = _parameters(cls.forward) or _parameters(getattr(cls, "forward_", cls.forward))
        cls.input_names = vars(cls).get("input_names") or named or cls.input_names
        formulas = {position: getattr(cls, f"grad_{name}", None) for position, name in enumerate(cls.input_names)}
        cls.differentiable = tuple(position for position, formula in formulas.items() if formula)
        cls.derivatives = tuple((formula, _parameters(formula)) for formula in formulas.values() if formula)
        needs = [(number, name) for number, (_, names) in enumerate(cls.derivatives) for name in names]
        cls.needs_result = any(name == "result" for _, name in needs)
        cls.needed_inputs = tuple(
            (number, name, cls.input_names.index(name))
            for number, name in needs
            if name not in ("result", *cls.scalars)
        )
        cls.node_name = vars(cls).get("node_name", cls.__name__)

    if not TYPE_CHECKING:  # Type checkers work the constructor out from the settings.

        @staticmethod
        @functools.lru_cache(maxsize=4096, typed=True)
        def __new__(cls, *values, **named):
            """Equal settings give the very same object, which makes it a quick key for `plan`."""
            op = object.__new__(cls)
            for name, value in (*zip(cls.settings, values, strict=False), *named.items()):
                if any(isinstance(each, float) for each in (value if isinstance(value, tuple) else [value])):
                    raise TypeError(f"argument '{name}' must be int, not float")  # As keys, 0.0 and -0.0 are one.
                setattr(op, name, value)
            return op
