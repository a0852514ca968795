"""An operation refused its operands. Say where each got its shape, its dtype or its range."""

import re

from ...recording.dataflow import LOSSES, ancestors, selected_from
from ...recording.run import Failure, Operation, Value
from ...wording import listed
from ..evidence import Evidence, first, last, made_by, weights_of
from ..findings import Finding, Places, finding
from ..lessons import ERRORS
from ..phrases import described, first_line, range_of

ABOUT_DTYPES = re.compile(r"dtype|scalar type|for 'long'|input type|result type", re.IGNORECASE)
ABOUT_INDICES = re.compile(r"target \S+ is out of bounds|index out of range in self", re.IGNORECASE)
ABOUT_SHAPES = re.compile(r"shape|size|dim|channels|elements|features|\dD\b", re.IGNORECASE)


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    operation = last(each for each in evidence.operations if each.error)
    if not operation or not operation.inputs:
        return None
    error = operation.error.partition("\n")[0]
    if error not in failure.message:  # The program caught that one.
        return None
    if ABOUT_INDICES.search(error) and len(operation.inputs) > 1:
        return _wrong_index(operation)
    if ABOUT_DTYPES.search(error):
        return _wrong_dtype(operation)
    return _wrong_shape(operation) if ABOUT_SHAPES.search(error) else None


def _finding(kind: str, operation: Operation, given: str, fix: str, places: Places) -> Finding:
    message = f"{described(operation)} is given {given}, and raises an error: {first_line(operation.error)}"
    return finding(kind, message, fix, ERRORS, places, operation)


def _data(operation: Operation) -> list[Value]:
    return [each for each in operation.inputs if not each.memory.parameter][:2]


def _wrong_index(operation: Operation) -> Finding:
    is_a_loss = operation.name in LOSSES
    table, indices = operation.inputs[:2] if is_a_loss else operation.inputs[1::-1]
    count = table.shape[1 if is_a_loss and len(table.shape) > 1 else 0]
    things = "classes" if is_a_loss else "rows"
    return _finding(
        "index-out-of-range",
        operation,
        f"indices {range_of(indices)} for {count:,} {things}",
        f"Indices must run from 0 to {count - 1:,}. Make the layer with more {things}, or shift the indices.",
        [
            (made_by(shape_maker(table)), f"sets the number of {things}"),
            (made_by(selected_from(indices)), "makes the indices"),
            (operation, "raises the error"),
        ],
    )


def _wrong_dtype(operation: Operation) -> Finding:
    makers = [_dtype_maker(each) for each in _data(operation)]
    places: Places = [(made_by(each), f"makes the dtype {each.dtype}") for each in makers]
    places.insert(2 if weights_of(operation) else 0, (operation, "raises the error"))
    places += [(each.made_at, "makes the layer") for each in weights_of(operation)[:1]]
    dtypes = listed([each.dtype for each in operation.inputs[:2]])
    fix = "Convert the tensor where it is made, as with `.float()` or `.long()`."
    return _finding("dtype-mismatch", operation, dtypes, fix, places)


def _dtype_maker(value: Value) -> Value:
    while value.source:
        earlier = first(each for each in value.source.inputs if each.dtype == value.dtype and not each.parameter)
        if not earlier:
            break
        value = earlier
    return value


def _wrong_shape(operation: Operation) -> Finding:
    weight, data = first(weights_of(operation)), _data(operation)
    makers = [shape_maker(each) for each in data]
    sources: Places = [(made_by(each), f"makes the shape {each.shape}") for each in makers]
    expecting: Places = [(weight.made_at if weight else None, "sets the sizes that this layer expects")]
    raising: Places = [(operation, "raises the error")]
    if batch := _resizes_the_batch(operation) or _squeezes_the_batch(operation):
        places = [*batch, *sources[:1], *raising, *expecting, *sources]
    elif weight and len(data) > 1 and "hidden" in operation.error:  # A recurrent layer refuses its state.
        places = [sources[1], *expecting, *raising]
    elif weight:
        places = [*expecting, *sources[:1], *raising, *sources]
    else:
        places = [*raising, *sources]
    shapes = listed([str(each.shape) for each in data or operation.inputs[:2]])
    given = f"shape {shapes}" if len(data) == 1 else f"shapes {shapes}"
    fix = "Make the sizes agree where they are set."
    if weight and data:
        given += f" for a weight of shape {weight.shape}"
        fix += " Each layer must take as many features as the one before it gives."
    return _finding("shape-mismatch", operation, given, fix, places)


def shape_maker(value: Value) -> Value:
    """Go back through the operations that keep a shape, only flatten it, or only pick a batch."""
    while value.source and value.source.inputs:
        source, whole = value.source, selected_from(value)
        is_a_layer = any(len(each.shape) > 1 for each in weights_of(source))
        if whole is not value and whole.source:
            value = whole
        elif is_a_layer or source.inputs[0].memory.parameter:
            break
        elif source.inputs[0].shape == value.shape or (source.name == "flatten" and len(value.shape) > 1):
            value = source.inputs[0]
        else:
            break
    return value


def _resizes_the_batch(operation: Operation) -> Places:
    """A `view(-1, n)` with the wrong n raises nothing itself. It makes another number of rows, as a wrong index can."""
    rows = {each.shape[0] for each in _data(operation) if each.shape}
    if len(rows) < 2:
        return []
    for each in reversed(ancestors(operation.inputs)):
        if each.inputs and each.outputs and not each.inputs[0].memory.parameter:
            old, new = each.inputs[0].shape, each.outputs[0].shape
            if {*old[:1], *new[:1]} == rows:
                return [(each, f"changes the number of rows, from {old[0]} to {new[0]}")]
    return []


def _squeezes_the_batch(operation: Operation) -> Places:
    for each in ancestors(operation.inputs):
        has_no_dim = len(each.args) == 1 and not each.kwargs
        if each.name == "squeeze" and has_no_dim and each.inputs[0].shape[:1] == (1,):
            return [(each, "also removes the batch axis, when there is only one sample")]
    return []
