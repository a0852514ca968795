"""Running the learner's function exactly once, and keeping the operations that it calls.

Each tensor from outside is swapped for a copy on its way into an operation, so no write can reach the learner's own.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from ..inspect.footprints import is_tensor
from ..recording.nested import ByIdentity, instances_in, replaced
from ..recording.tape import Slot
from .randomness import Generators
from .tape import Shadow, Snapshot, Step, all_in, values_of

MOST_ELEMENTS = 6_000_000  # Read or made, by all the operations together.
MOST_STEPS = 3000

# They hand values to Python, NumPy or autograd, where no operation is heard.
_ESCAPES = {
    "item", "tolist", "numpy", "__array__", "__dlpack__", "__float__", "__int__", "__index__", "__bool__",
    "__contains__", "equal", "allclose", "is_nonzero", "backward", "grad",
}  # fmt: skip
_WRITERS = {"__setitem__", "__iand__", "__ior__", "__ixor__", "__ifloordiv__", "__ipow__"}
_FLAG_SETTERS = {"requires_grad_", "detach_", "__set__"}


@dataclass
class Given:
    """A tensor that the function did not make."""

    original: Any
    copy: Any
    slot: Slot
    before: Snapshot | None  # None if the tape had been given up.


class Capture:
    """`library` is the module tensorkit or torch."""

    def __init__(self, library: Any) -> None:
        self.library = library
        self.given: dict[int, Given] = {}
        self.steps: list[Step] = []
        self.shadow = Shadow()
        self.generators = Generators(library)
        self.slots: ByIdentity[Slot] = ByIdentity()
        self.aliases: dict[Slot, Any] = {}  # Tensors over known memory that no operation gave, as Parameter(x) is.
        self.escapes: list[tuple[str, Snapshot]] = []
        self.has_own_backward = False
        self.gap = ""  # Why the tape was given up, if it was.
        self._size = 0

    def run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args, kwargs = replaced((args, kwargs), self.library.Tensor, self.stand_in)
        args, kwargs = replaced((args, kwargs), np.ndarray, np.copy)
        mode = type("Capturing", (self.library.overrides.TorchFunctionMode,), {"__torch_function__": _hand_over})()
        mode.hear = self._hear  # Not in the class, which would keep the learner's tensors until the next collection.
        # A mode does not hear what tensorkit's own modules call, so this call is made from no module.
        call = FunctionType(_call.__code__, {})
        with mode:
            return call(self._heard_form(function), args, kwargs)

    def _heard_form(self, function: Any) -> Any:
        """In tensorkit, a method such as `x.sum` is heard only if it was looked up while a mode was open."""
        owner, members = getattr(function, "__self__", None), vars(self.library.Tensor)
        plain = getattr(function, "__func__", function) if is_tensor(owner) else function
        for name, member in members.items():
            if getattr(member, "real", None) is plain:
                return getattr(owner if is_tensor(owner) else self.library.Tensor, name)
        return function

    def stand_in(self, tensor: Any) -> Any:
        """The tensor itself if the function made it, and otherwise its copy."""
        if id(tensor) in self.given:
            return self.given[id(tensor)].copy
        if self.slots.get(tensor):
            return tensor
        if self._guarded(self.shadow.knows, tensor) is not False:
            self.aliases[self.slots.set(tensor, Slot())] = tensor
            return tensor
        with self.library.enable_grad():
            copy = copy_with_strides(tensor.detach()).detach().requires_grad_(tensor.requires_grad)
            copy = copy if tensor.is_leaf else copy_with_strides(copy)
        before = self._guarded(self.shadow.write, copy) if self._has_room_for([copy]) else None
        self.given[id(tensor)] = Given(tensor, copy, self.slots.set(copy, Slot()), before)
        return copy

    def was_written(self, given: Given) -> bool:
        if self.gap or not given.before:
            return values_of(given.copy).tobytes() != values_of(given.original).tobytes()
        return not np.array_equal(self.shadow.read(given.copy).ids, given.before.ids)

    def _hear(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        name = getattr(func, "__name__", "")
        if name == "__hash__":
            return func(*args, **kwargs)
        if name == "__get__":
            name = getattr(func.__self__, "__name__", "")
            if name == "grad" and id(args[0]) in self.given and self.stand_in(args[0]).grad is None:
                return func(*args)
        originals = all_in((args, kwargs), self.library.Tensor)
        args, kwargs = replaced((args, kwargs), self.library.Tensor, self.stand_in)
        tensors = all_in((args, kwargs), self.library.Tensor)
        result = self._record(name, func, args, kwargs, tensors)
        # After `self.count += 1`, the learner's module must still hold the learner's tensor.
        return next((original for original, copy in zip(originals, tensors, strict=True) if copy is result), result)

    def _record(self, name: str, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any], tensors: list[Any]) -> Any:
        devices = {tensor.device for tensor in tensors} | {kwargs.get("device") or "cpu"}
        self.generators.notice(devices, kwargs.get("generator"))
        if _is_question(name, func):
            return func(*args, **kwargs)
        states = self.generators.states()
        step = self._guarded(self._begin, name, func, args, kwargs, tensors) if self._has_room_for(tensors) else None
        result = func(*args, **kwargs)
        results = list(instances_in(result, self.library.Tensor))
        slots = [self.slots.get(each) or self.slots.set(each, Slot()) for each in results]
        if step and self._has_room_for(results):
            step.returned, step.random_states = slots, self.generators.moved_since(states)
            self._guarded(self._finish, step, tensors, results)
        return result

    def _begin(self, name: str, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any], tensors: list[Any]) -> Step:
        operands = [self.shadow.read(tensor) for tensor in tensors]
        if name in _ESCAPES:
            self.escapes += [(f"{name.strip('_')}()", operand) for operand in operands]
        for cut in all_in(args, slice):
            bounds = filter(is_tensor, (cut.start, cut.stop, cut.step))
            self.escapes += [("a slice's bound", self.shadow.read(self.stand_in(bound))) for bound in bounds]
        grad_enabled = self.library.is_grad_enabled()
        if name == "register_hook" or (not grad_enabled and _is_inside_custom_function()):
            self.has_own_backward = True
        args, kwargs = replaced((args, kwargs), self.library.Tensor, self.slots.get)
        return Step(name, func, args, kwargs, grad_enabled, operands)

    def _finish(self, step: Step, tensors: list[Any], results: list[Any]) -> None:
        targets = _targets(step)
        for position, (tensor, slot) in enumerate(zip(tensors, step.slots, strict=True)):
            # Batch norm writes to its running statistics, though its name does not say so.
            if slot in targets or values_of(tensor).tobytes() != step.operands[position].values.tobytes():
                step.written.append(position)
        if step.name == "__set__":
            step.written.clear()
        is_picking = any(map(self.shadow.is_picked, tensors)) or any(map(_is_one_integer, step.operands[1:]))
        step.made = [self.shadow.write(tensors[position]) for position in step.written]
        for position, result in enumerate(results):
            is_view = self.shadow.knows(result)
            if not any(result is tensor for tensor in tensors) and (is_picking or not is_view):
                step.new.append(position)
                step.made.append(self.shadow.pick(result) if is_view else self.shadow.write(result))
        if results or step.made or step.name == "__set__":
            self.steps.append(step)

    def _has_room_for(self, tensors: list[Any]) -> bool:
        self._size += sum(tensor.numel() for tensor in tensors)
        if not self.gap and self._size > MOST_ELEMENTS:
            self.gap = f"its operations handle more than {MOST_ELEMENTS:,} elements. Try a slice of the input"
        if not self.gap and len(self.steps) >= MOST_STEPS:
            self.gap = f"it runs more than {MOST_STEPS:,} operations"
        return not self.gap

    def _guarded(self, read: Callable[..., Any], *args: Any) -> Any:
        """A tensor that we cannot read ends the tape, but not the learner's function."""
        try:
            return read(*args)
        except (TypeError, ValueError, RuntimeError):
            self.gap = self.gap or "one of its tensors is not an ordinary dense tensor of real numbers"
            return None


def _hand_over(mode: Any, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    return mode.hear(func, args, kwargs or {})


def _call(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


def copy_with_strides(tensor: Any) -> Any:
    """`clone` would close the gaps of a slice, and then a `view` would work that fails on the real tensor."""
    shape, strides = tuple(tensor.shape), tensor.stride()
    span = 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    if 0 in shape or 0 in strides or not tensor.numel() < span <= MOST_ELEMENTS:
        return tensor.clone()
    return tensor.new_zeros(span).as_strided(shape, strides).copy_(tensor)


def _is_question(name: str, func: Any) -> bool:
    if getattr(func, "__name__", "") == "__get__":
        return name not in ("T", "mT", "H", "mH", "data", "real")
    return name in ("dim", "size", "numel", "__len__", "stride", "is_contiguous", "is_floating_point")


def _targets(step: Step) -> list[Slot]:
    """The tensors that the call says it writes to."""
    is_in_place = step.name.endswith("_") and not step.name.endswith("__") and step.name not in _FLAG_SETTERS
    if is_in_place or step.name in _WRITERS or step.kwargs.get("inplace"):
        return step.slots[:1]
    return all_in(step.kwargs.get("out"), Slot)


def _is_one_integer(operand: Snapshot) -> bool:
    return operand.values.ndim == 0 and operand.values.dtype.kind in "iu"


def _is_inside_custom_function() -> bool:
    """No mode hears `Function.apply`, only the operations of its `forward`."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not _call.__code__:
        if str(frame.f_globals.get("__name__")).endswith(".autograd.function"):
            return True
        frame = frame.f_back
    return False
