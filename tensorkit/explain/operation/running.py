"""One call of a function, with the tensors that went in and came out, and their names."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inspect.footprints import is_tensor
from ..inspect.values import require_readable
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
    """`names` are the learner's own for some tensors, by id. When the block ends, the random state is put back."""
    if not callable(function):
        raise TypeError(
            f"The first argument must be a function or a module, not {kind_of(function)}. "
            "Pass it without calling it, as in OperationView(torch.sum, x, dim=0)."
        )
    around = naming.surroundings(function)
    labelled = [*zip(naming.argument_labels(function, args), args, strict=True), *kwargs.items()]
    if is_tensor(getattr(function, "__self__", None)):
        labelled.insert(0, ("input", function.__self__))
    passed = [pair for label, value in labelled for pair in naming.named_in(label, value)]
    nearby = passed + [pair for name, value in around.items() for pair in naming.named_in(name, value)]
    tensors = [pair for name, value in nearby for pair in naming.tensors_of(name, value)]
    known = {id(tensor): name for name, tensor in reversed(tensors)} | dict(names)
    library = naming.library_for(function, [tensor for _, tensor in tensors], around)
    arguments = [value for _, value in passed if is_tensor(value)]
    _require_usable(library, arguments, tensors, known)

    capture = Capture(library)
    try:
        for tensor in arguments:
            capture.stand_in(tensor)
        with _attributes_kept([value for _, value in nearby if naming.is_module(value)]):
            returned = capture.run(function, tuple(args), dict(kwargs))
        results = _results(capture, returned)
        labels = naming.distinct([known.get(key, "tensor") for key in capture.given])
        inputs = dict(zip(labels, capture.given.values(), strict=True))
        written = [name for name, given in inputs.items() if capture.was_written(given)]
        results = results or {f"{name} after": inputs[name].copy for name in written}
        if not results and isinstance(returned, np.ndarray | np.generic):
            raise TypeError(f"OperationView follows tensors, but the function returned {kind_of(returned)}.")
        if not results:
            raise TypeError(
                f"The function must return a tensor, or several, but it returned {kind_of(returned)}. "
                "OperationView follows tensors only, so leave out any .item(), .tolist() or .numpy() at the end."
            )
        results = dict(zip(naming.distinct([*inputs, *results])[len(inputs) :], results.values(), strict=True))
        text = naming.call_text(function, args, kwargs, dict(zip(capture.given, labels, strict=True)))
        given = [capture.given[key] for key in dict.fromkeys(map(id, arguments))]
        unnamed = [name for name, key in zip(labels, capture.given, strict=False) if key not in known]
        yield Call(capture, text, inputs, given, results, unnamed, written)
    finally:
        capture.generators.put_back()


def _require_usable(library: Any, arguments: list[Any], tensors: list[tuple[str, Any]], names: dict[int, str]) -> None:
    for name, tensor in tensors:
        if type(tensor).__name__.startswith("Uninitialized"):
            raise ValueError(f"{name} belongs to a lazy module and has no values yet. Call the module once first.")
    for tensor in arguments:
        if not isinstance(tensor, library.Tensor):
            raise TypeError("The tensors must all come from one library, but some are tensorkit's and some PyTorch's.")
        _require_real(tensor, names[id(tensor)])


def _require_real(tensor: Any, name: str) -> None:
    if require_readable(tensor, name).dtype.startswith("complex"):
        raise TypeError(f"OperationView draws real numbers, but {name} is complex.")


def _results(capture: Capture, returned: Any) -> dict[str, Any]:
    results = {name: value for name, value in naming.named_in("result", returned) if is_tensor(value)}
    for name, tensor in results.items():
        _require_real(tensor, name)
    # `result[0][1]` would be hard to tell from `result[0, 1]`.
    renamed = {
        name.replace("result.", "").replace("[", "_").replace("]", "").replace("'", ""): name for name in results
    }
    return {short: capture.stand_in(results[name]) for short, name in renamed.items()}


@contextlib.contextmanager
def _attributes_kept(modules: list[Any]) -> Iterator[None]:
    """A module may update a statistic by assignment, as in `self.mean = 0.9 * self.mean + 0.1 * x.mean()`."""
    parts = [part for module in modules for part in module.modules()]
    tables = [table for part in parts for table in (vars(part), part._buffers, part._parameters)]
    saved = [dict(table) for table in tables]
    try:
        yield
    finally:
        for table, contents in zip(tables, saved, strict=True):
            table.clear()
            table.update(contents)
