"""One call of a function, with the tensors that went in and came out, and their names."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inspect.footprints import is_tensor
from ..inspect.naming import is_module
from ..inspect.values import require_readable
from ..recording.forward.undoing import Undoing
from ..wording import kind_of
from . import naming
from .capture import Capture, Given


@dataclass(frozen=True)
class Call:
    capture: Capture
    text: str
    inputs: dict[str, Given]  # The arguments come first.
    arguments: list[Given]
    results: dict[str, Any]
    unnamed: list[str]  # The inputs that it found where we could not, or made unheard.
    written: list[str]  # The inputs that it changed in place, or rather whose copies it did.


@contextlib.contextmanager
def called(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any], names: Mapping[int, str]) -> Iterator[Call]:
    """`names` are the learner's own for some tensors, by id. When the block ends, all is put back."""
    if not callable(function):
        raise TypeError(
            f"The first argument must be a function or a module, not {kind_of(function)}. "
            "Pass it without calling it, as in OperationView(torch.sum, x, dim=0)."
        )
    around = naming.surroundings(function)
    labeled = [*zip(naming.argument_labels(function, args), args, strict=True), *kwargs.items()]
    if is_tensor(getattr(function, "__self__", None)):
        labeled.insert(0, ("input", function.__self__))
    passed = [pair for label, value in labeled for pair in naming.named_in(label, value)]
    nearby = passed + [pair for name, value in around.items() for pair in naming.named_in(name, value)]
    arguments = [value for _, value in passed if is_tensor(value)]
    library = naming.library_for(function, naming.tensors_in(nearby), around)
    _require_usable(library, passed, nearby)
    capture = Capture(library)
    with Undoing(library) as undoing:
        undoing.keep_global_state()
        undoing.callback(capture.generators.put_back)
        for module in filter(is_module, (value for _, value in nearby)):
            undoing.keep_module(module)
        known = {id(tensor): name for name, tensor in reversed(naming.tensors_in(nearby))} | dict(names)
        for tensor in arguments:
            capture.stand_in(tensor)
        given = list(capture.given.values())
        results = _results(capture, capture.run(function, tuple(args), dict(kwargs)))

        labels = dict(
            zip(capture.given, naming.distinct([known.get(key, "tensor") for key in capture.given]), strict=True)
        )
        inputs = {labels[key]: each for key, each in capture.given.items()}
        written = [name for name, each in inputs.items() if capture.was_written(each)]
        results = results or {f"{name} after": inputs[name].copy for name in written}
        results = dict(zip(naming.distinct([*inputs, *results])[len(inputs) :], results.values(), strict=True))
        unnamed = [name for key, name in labels.items() if key not in known]
        yield Call(capture, naming.call_text(function, args, kwargs, labels), inputs, given, results, unnamed, written)


def _require_usable(library: Any, passed: naming.Named, nearby: naming.Named) -> None:
    for name, tensor in naming.tensors_in(nearby):
        if type(tensor).__name__.startswith("Uninitialized"):
            raise ValueError(f"{name} belongs to a lazy module and has no values yet. Call the module once first.")
    for name, tensor in naming.tensors_in(passed):
        if not isinstance(tensor, library.Tensor):
            raise TypeError("The tensors must all come from one library, but some are tensorkit's and some PyTorch's.")
        _require_real(tensor, name)


def _require_real(tensor: Any, name: str) -> None:
    if require_readable(tensor, name).dtype.startswith("complex"):
        raise TypeError(f"OperationView draws real numbers, but {name} is complex.")


def _results(capture: Capture, returned: Any) -> dict[str, Any]:
    """There are none if the function only wrote to its inputs."""
    results = {}
    for code, value in naming.named_in("result", returned):
        if is_tensor(value):
            _require_real(value, code)
            # An element of `result[0]` would be hard to tell from one of `result`.
            name = code.removeprefix("result.").replace("[", "_").replace("]", "").replace("'", "")
            results[name] = capture.stand_in(value)
    if results or (returned is None and any(map(capture.was_written, capture.given.values()))):
        return results
    if isinstance(returned, np.ndarray | np.generic):
        raise TypeError(f"OperationView follows tensors, but the function returned {kind_of(returned)}.")
    raise TypeError(
        f"The function must return a tensor, or several, but it returned {kind_of(returned)}."
        + " Leave out any .item() or .tolist() at its end." * (returned is not None)
    )
