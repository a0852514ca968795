"""An operation refused its operands. Say where each got its shape or its dtype."""

from ...recording.dataflow import RESHAPES, ancestors
from ...recording.places import Place
from ...recording.run import Failure, Operation, Value
from ...wording import clipped, full_stopped, listed
from ..evidence import Evidence, made_by, weights_of
from ..findings import Finding, Where, finding, on


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    operation = next((each for each in reversed(evidence.operations) if each.error), None)
    if not operation or not operation.inputs or operation.error.partition("\n")[0] not in failure.message:
        return None
    data = [each for each in operation.inputs if not each.memory.parameter]
    is_about_dtypes = any(
        word in failure.message.partition("\n")[0].lower()
        for word in ("dtype", "scalar type", "for 'long'", "input type")
    )
    makers = [_dtype_maker(each) if is_about_dtypes else _shape_maker(each) for each in data[:2]]
    described = [each.dtype if is_about_dtypes else str(each.shape) for each in operation.inputs[:3]]
    places: list[tuple[Where, str]] = [
        (each.made_at, "sets the sizes that this layer expects") for each in weights_of(operation)[:1]
    ]
    sources = [
        (made_by(maker), f"makes the {'dtype ' + maker.dtype if is_about_dtypes else 'shape ' + str(maker.shape)}")
        for maker in makers
    ]
    if resizing := _resizes_the_batch(operation):
        sources.insert(
            0,
            (
                resizing.place,
                f"changes the number of rows, from {resizing.inputs[0].shape[0]} to {resizing.outputs[0].shape[0]}",
            ),
        )
    elif resizing := _squeezes_the_batch(operation):
        sources.insert(0, (resizing.place, "also removes the batch axis, when there is only one sample"))
    places = [*sources, *places] if is_about_dtypes or resizing else [*places, *sources]
    raised: tuple[Place, str] = operation.place, "raises the error"
    places.insert(min(len(places), 2) if weights_of(operation) or resizing else 0, raised)
    return finding(
        "dtype-mismatch" if is_about_dtypes else "shape-mismatch",
        f"`{operation.name.strip('_')}` {on(operation)} is given {listed(described)}, and raises: "
        f"{full_stopped(clipped(operation.error.partition(chr(10))[0], 200))}",
        "Convert one of them where it is made, as with `.float()` or `.long()`."
        if is_about_dtypes
        else "Make the sizes agree where they are set. Each layer must take as many features as the one before it "
        "gives.",
        "error-clinic",
        places,
        operation,
    )


def _shape_maker(value: Value) -> Value:
    """Go back through the operations that keep a shape, or only flatten it."""
    while (source := value.source) and source.inputs and not source.inputs[0].memory.parameter:
        is_layer = any(len(each.shape) > 1 for each in weights_of(source))
        if is_layer or (source.inputs[0].shape != value.shape and source.name != "flatten"):
            break
        value = source.inputs[0]
    return value


def _dtype_maker(value: Value) -> Value:
    while value.source and (
        same := [each for each in value.source.inputs if each.dtype == value.dtype and not each.parameter]
    ):
        value = same[0]
    return value


def _resizes_the_batch(operation: Operation) -> Operation | None:
    """A `view(-1, n)` with the wrong n raises nothing itself. It makes another number of rows."""
    rows = {each.shape[0] for each in operation.inputs if each.shape and not each.memory.parameter}
    for each in reversed(ancestors(operation.inputs)) if len(rows) > 1 else ():
        old, new = (each.inputs[0].shape, each.outputs[0].shape) if each.name in RESHAPES else ((), ())
        if old and new and old[0] != new[0] and {old[0], new[0]} == rows:
            return each
    return None


def _squeezes_the_batch(operation: Operation) -> Operation | None:
    squeezes = [each for each in ancestors(operation.inputs) if each.name == "squeeze" and len(each.args) == 1]
    return next((each for each in squeezes if not each.kwargs and each.inputs[0].shape[:1] == (1,)), None)
