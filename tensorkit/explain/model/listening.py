"""`describe_model`: run the forward pass, and note each module call and operation in it."""

from __future__ import annotations

import traceback
from collections import Counter
from typing import Any

from ..recording.forward.running import MOST_OPERATIONS, Arguments, ForwardListener, Hearing, Keywords, run_forward
from ..recording.nested import ByIdentity, instances_in, replaced
from ..recording.places import is_learners
from ..recording.run import ModuleCall, Operation
from ..wording import clipped
from . import captions
from .arguments import named_inputs, tensors_in
from .axes.given import Given
from .axes.rules import follow_axes
from .clashes import explain_failure
from .facts import Call, Failure, Line, ModelFacts, Step, TensorFacts
from .tensors import Tensors

_READERS = {"item", "tolist", "numpy", "__array__", "__float__", "__int__", "__bool__"}


def describe_model(model: Any, args: Arguments, kwargs: Keywords) -> tuple[ModelFacts, Exception | None]:
    """The facts, and the error that the model raised, if any."""
    notes = _Notes(model)
    forward = run_forward(model, args, kwargs, notes)
    gaps = list(forward.run.gaps)
    if forward.is_cut_short:
        gaps.append(f"The forward pass was stopped after {MOST_OPERATIONS:,} operations and module calls.")
    failure = notes.failure(forward.error) if forward.error else None
    _drop_tracebacks(forward.error)
    return ModelFacts(notes.root, notes.steps, notes.inputs, notes.outputs, failure, gaps), forward.error


class _Notes(ForwardListener):
    def __init__(self, model: Any) -> None:
        self.model = model
        self.steps: list[Step] = []
        self.inputs: list[TensorFacts] = []
        self.outputs: list[tuple[str, TensorFacts]] = []
        self.step_of: dict[Operation, Step] = {}
        self.call_of: dict[ModuleCall | None, Call] = {}
        self.files: dict[Call, str] = {}  # Of each one's forward method.
        self.paths: ByIdentity[str] = ByIdentity()
        self.calls_of: ByIdentity[list[Call]] = ByIdentity()
        self.unregistered: Counter[str] = Counter()  # Modules that have no name, by their kind.
        self.running: Given | None = None  # The operation that has begun and not returned.
        self.failed_call: Call | None = None  # The innermost that raised, unless the pass went on afterward.

    def begin(self, hearing: Hearing, args: Arguments, kwargs: Keywords) -> None:
        self.hearing, self.tensors, self.tensor_type = hearing, Tensors(hearing), hearing.library.Tensor
        for name, given in named_inputs(self.model, args, kwargs).items():
            found = [self.tensors.add_input(*each) for each in tensors_in(name, given, self.tensor_type)]
            self.inputs += [each for each in dict.fromkeys(found) if each not in self.inputs]
        function = getattr(self.model, "forward", self.model)
        kind = getattr(self.model, "__name__", type(self.model).__name__)
        self.root = self.call_of[None] = Call(kind, "", "", None, captions.first_line(function), self.inputs)
        self.files[self.root] = captions.file_of_forward(self.model)
        if isinstance(owner := getattr(self.model, "__self__", self.model), hearing.library.nn.Module):
            self.note_paths(owner, "")
            self.root.weights = self.tensors.survey(owner, "")

    def end(self, result: Any) -> None:
        self.outputs = [(name, self.facts_of(each)) for name, each in tensors_in("output", result, self.tensor_type)]
        self.root.outputs = [facts for _, facts in self.outputs]

    # Modules

    def before_call(self, call: ModuleCall, module: Any, args: Arguments, kwargs: Keywords) -> None:
        self.running = self.failed_call = None
        parent = self.call_of[call.parent]
        is_root = module is self.model and not call.parent
        found = self.call_of[call] = self.root if is_root else self.add_call(parent, module, (args, kwargs))
        found.is_layer = call.layer.is_builtin and (not module._modules or found.kind == "MultiheadAttention")
        found.training = module.training
        found.calls = self.calls_of.get(module) or self.calls_of.set(module, [])
        found.calls.append(found)
        self.files[found] = captions.file_of_forward(module)
        self.note_contents(found, module)

    def add_call(self, parent: Call, module: Any, arguments: Any) -> Call:
        if self.paths.get(module) is None:  # The model does not have it registered.
            kind = type(module).__name__
            self.unregistered[kind] += 1
            self.note_paths(module, kind if self.unregistered[kind] == 1 else f"{kind}#{self.unregistered[kind]}")
        path, inputs = self.paths.get(module) or "", self.facts_in(arguments)
        line = captions.running_line(self.files[parent])
        name = path.removeprefix(f"{parent.path}.")
        call = Call(type(module).__name__, name, path, parent, line, inputs)
        parent.children.append(call)
        return call

    def note_paths(self, root: Any, prefix: str) -> None:
        for path, module in root.named_modules(prefix=prefix):
            if self.paths.get(module) is None:
                self.paths.set(module, path)

    def note_contents(self, call: Call, module: Any) -> None:
        call.weights = self.tensors.survey(module, call.path)
        call.settings = clipped(module.extra_repr(), 200) if call.is_layer else ""

    def after_call(self, call: ModuleCall, module: Any, args: Arguments, kwargs: Keywords, result: Any) -> None:
        found = self.call_of[call]
        if any(weight.shape is None for weight in found.weights.values()):
            self.note_contents(found, module)  # A lazy layer knows its sizes by now.
        found.outputs = self.facts_in(result)
        if not found.children:
            self.pass_through(found, result)

    def pass_through(self, call: Call, result: Any) -> None:
        """A module such as nn.Identity runs no operation, yet the tensor's path goes through it."""
        step = Step(len(self.steps), "identity", call, None, call.outputs, code="no operation", caption="no operation")
        self.add_step(step)
        for (_, tensor), old in zip(tensors_in("", result, self.tensor_type), call.outputs, strict=True):
            step.outputs.append(self.tensors.add(self.hearing.value_of(tensor), tensor, old.dims, step))
        call.outputs = step.outputs

    def call_failed(self, call: ModuleCall) -> None:
        self.failed_call = self.failed_call or self.call_of[call]

    # Operations

    def before_operation(self, operation: Operation, args: Arguments, kwargs: Keywords) -> None:
        self.running = self.failed_call = None
        args, kwargs = replaced((args, kwargs), self.tensor_type, self.facts_of)
        inputs = list(instances_in((args, kwargs), TensorFacts, 4))
        call = self.call_of[operation.call]
        step = Step(len(self.steps), operation.name, call, captions.running_line(self.files[call]), inputs)
        step.code, step.caption = captions.call_text(step.name, args, kwargs), captions.caption(step.name, args, kwargs)
        batch_first = bool(operation.call and operation.call.layer.settings.get("batch_first"))
        self.running = Given(step, args, kwargs, batch_first)

    def after_operation(self, operation: Operation, args: Arguments, kwargs: Keywords, result: Any) -> None:
        given, self.running = self.running, None
        if not given or not (operation.outputs or operation.name in _READERS):
            return
        step = self.step_of[operation] = given.step
        step.is_in_place = operation.is_write
        if operation.name in _READERS:
            step.reading = f"{result:.4g}" if type(result) is float else clipped(" ".join(str(result).split()), 24)
        self.add_step(step)
        results = instances_in(args[0] if operation.name == "__setitem__" else result, self.tensor_type)
        for given.output, (value, tensor) in enumerate(zip(operation.outputs, results, strict=False)):
            given.shape = value.shape
            step.outputs.append(self.tensors.add(value, tensor, follow_axes(given), step))

    def add_step(self, step: Step) -> None:
        self.steps.append(step)
        step.call.children.append(step)
        weights = [each.weight for each in step.inputs if each.weight]
        if step.call.is_layer and step.name == step.call.kind:  # The whole layer counts as one operation.
            weights += step.call.weights.values()
        for tensor in dict.fromkeys(step.inputs):
            tensor.uses.append(step)
        for weight in dict.fromkeys(weights):
            weight.uses.append(step)

    # Tensors

    def facts_in(self, nest: Any) -> list[TensorFacts]:
        return [self.facts_of(tensor) for _, tensor in tensors_in("", nest, self.tensor_type)]

    def facts_of(self, tensor: Any) -> TensorFacts:
        value = self.hearing.value_of(tensor)
        if known := self.tensors.by_value.get(value):
            return known
        if value.source is None:
            return self.tensors.add_stored(value, tensor)
        return self.tensors.add_rewritten(value, tensor, self.step_of.get(value.source) or self.unheard(value.source))

    def unheard(self, operation: Operation) -> Step:
        """Compiled code cannot be heard. Its node in the computational graph says what it was given."""
        inputs = [known for value in operation.inputs if (known := self.tensors.by_value.get(value))]
        step = self.step_of[operation] = Step(
            len(self.steps), operation.name, self.call_of[operation.call], None, inputs
        )
        step.code = step.caption = operation.name
        self.hearing.source.run.note_gap(f"{step.name} stands for operations that could not be recorded one by one.")
        self.add_step(step)
        return step

    def failure(self, error: Exception) -> Failure:
        call = self.failed_call or self.root
        if not (given := self.running) or given.step.call is not call:  # It was Python that raised, as `assert` does.
            step = Step(len(self.steps), "raise", call, _line_of(error), call.inputs if call.is_layer else [])
            step.code = step.caption = f"raise {type(error).__name__}"
            given = Given(step, (), {})
        self.add_step(given.step)
        return explain_failure(given, error, self.steps)


def _drop_tracebacks(error: BaseException | None) -> None:
    """Their frames would keep the model and the whole pass in memory."""
    while error and error.__traceback__:
        error.__traceback__, error = None, error.__cause__ or error.__context__


def _line_of(error: Exception) -> Line | None:
    places = [(frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(error.__traceback__)]
    return next((captions.line_at(*place) for place in reversed(places) if is_learners(place[0])), None)
