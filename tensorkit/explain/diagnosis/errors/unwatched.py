"""An error came in a step that was not watched closely. The same line in an earlier step shows what it is given."""

from ...recording.dataflow import LOSSES, RESHAPES, selected_from
from ...recording.run import Failure, Operation
from ..evidence import Evidence, first, made_by, weights_of
from ..findings import Finding, Places, finding, raiser_of
from ..lessons import ERRORS, SECOND_BACKWARD
from ..phrases import first_line, on
from .operands import ABOUT_INDICES, ABOUT_SHAPES, shape_maker


def explain(evidence: Evidence, failure: Failure) -> Finding | None:
    if failure.was_watched or failure.kind not in ("RuntimeError", "IndexError", "ValueError") or not failure.stack:
        return None
    if "a second time" in failure.message:
        return _second_backward(evidence, failure)
    on_its_line = [each for each in evidence.training_operations if each.place == failure.stack[0]]
    if ABOUT_INDICES.search(failure.message):
        lookup = first(each for each in on_its_line if each.name in LOSSES or each.name == "embedding")
        return _wrong_index(failure, lookup) if lookup else None
    fitting = [each for each in on_its_line if each.passes == on_its_line[0].passes and _has_sizes_to_fit(each)]
    return _wrong_shape(failure, fitting) if fitting and ABOUT_SHAPES.search(failure.message) else None


def _second_backward(evidence: Evidence, failure: Failure) -> Finding:
    others = [each for each in evidence.run.losses if each != failure.stack[0]]
    return finding(
        "second-backward",
        f"The backward pass {on(failure.stack[0])} needs a part of the graph that an earlier one has freed. That step "
        "was not watched closely, so which part is not known.",
        "Add the losses up and call `backward()` once, or call `.detach()` on what is carried over.",
        SECOND_BACKWARD,
        [*raiser_of(failure), *((each, "also runs a backward pass") for each in reversed(others))],
    )


def _has_sizes_to_fit(operation: Operation) -> bool:
    is_indexing = operation.name == "__getitem__"
    return operation.name in RESHAPES or (sum(bool(each.shape) for each in operation.inputs) > 1 and not is_indexing)


def _what_happened(failure: Failure) -> str:
    return f"The code {on(failure.stack[0])} ran well in earlier steps, and then raised: {first_line(failure.message)}"


def _wrong_index(failure: Failure, lookup: Operation) -> Finding:
    table, indices = lookup.inputs[:2] if lookup.name in LOSSES else lookup.inputs[1::-1]
    return finding(
        "index-out-of-range",
        f"{_what_happened(failure)} So one batch has an index that the earlier ones did not.",
        "Find the lowest and highest index in all of the data, and make the layer large enough for them.",
        ERRORS,
        [
            (made_by(shape_maker(table)), "sets how many there may be"),
            (made_by(selected_from(indices)), "makes the indices"),
            *raiser_of(failure),
        ],
    )


def _wrong_shape(failure: Failure, operations: list[Operation]) -> Finding:
    places: Places = raiser_of(failure)
    for operation in operations:
        makers = [shape_maker(each) for each in operation.inputs if each.shape and not each.memory.parameter]
        places += [(made_by(each), f"made the shape {each.shape} in an earlier step") for each in reversed(makers)]
        places += [(each.made_at, "makes the layer") for each in weights_of(operation)[:1]]
    return finding(
        "shape-mismatch",
        f"{_what_happened(failure)} That step was not watched closely, so which size changed is not known.",
        "Take sizes from the batch itself, as with `len(x)`. The last batch of an epoch is often smaller.",
        ERRORS,
        places,
    )
